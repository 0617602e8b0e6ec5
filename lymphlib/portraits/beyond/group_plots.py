"""Pictures of a `GroupComparison`."""

import math
import textwrap
from collections.abc import Hashable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from lymphlib.errors import InputError, name_some
from lymphlib.portraits.beyond.groups import GroupComparison
from lymphlib.portraits.plots import plot_portrait
from lymphlib.stats.multiple_testing import SIGNIFICANT
from lymphlib.style import BLUE, EXPRESSION_COLOURS, GREY, RED, short_label

MOST_COLUMNS = 5
MOST_SETS = 16
NAMED_GENES = 5


def plot_group_portraits(
    comparison: GroupComparison, figure: Figure | SubFigure | None = None
) -> Figure | SubFigure:
    """Each group's mean portrait and, below it, its difference from the rest, on one scale.

    Two groups have one difference, which stands beside them.
    """
    means, differences = comparison.means, comparison.differences
    if means is None or differences is None:
        raise InputError("This comparison has no map. Give `compare_groups` an analysis.")
    bands = math.ceil(len(means) / MOST_COLUMNS)
    rows, columns = (1, 3) if len(means) == 2 else (2 * bands, math.ceil(len(means) / bands))
    if figure is None:
        side = min(6 / columns, 2)
        figure = plt.figure(
            figsize=(side * columns + 1, side * rows + 0.5 * bands), layout="constrained"
        )
    axes = figure.subplots(rows, columns, squeeze=False)
    limit = float(np.quantile(np.abs(differences), 0.99))
    for turn, (group, n_samples) in enumerate(comparison.sizes.items()):
        band, column = divmod(turn, columns)
        upper = axes[2 * band, column]
        title = f"{_wrapped(group)}\nn = {n_samples:,}"
        plot_portrait(means.iloc[turn], upper, title=title, limit=limit)
        if rows > 1:
            lower = axes[2 * band + 1, column]
            plot_portrait(differences.iloc[turn], lower, limit=limit)
            if column == 0:
                upper.set_ylabel("Mean")
                lower.set_ylabel("Minus the rest")
    if rows == 1:
        plot_portrait(differences.iloc[1], axes[0, 2], title="Second minus first", limit=limit)
    for ax in axes.flat:
        ax.set_visible(bool(ax.images))
    figure.colorbar(axes[0, 0].images[0], ax=axes, label="Log fold change", shrink=0.8 / bands)
    return figure


def plot_group_spots(comparison: GroupComparison, ax: Axes | None = None) -> Axes:
    """Every spot's difference between each group and the rest. A dot marks q < 0.05."""
    if comparison.spots is None:
        raise InputError("This comparison has no map. Give `compare_groups` an analysis.")
    letters = sorted(comparison.spots["spot"].unique(), key=lambda letter: (len(letter), letter))
    tests = comparison.spots.set_index(["spot", "group"])
    ax = _plot_effects(comparison, tests, letters, ax, "Log fold change")
    ax.set_ylabel("Spot")
    return ax


def plot_group_gene_sets(comparison: GroupComparison, ax: Axes | None = None) -> Axes:
    """The gene sets with the lowest P values in each group, 16 in all. A dot marks q < 0.05."""
    tests = comparison.gene_sets
    if tests is None:
        raise InputError("This comparison has no gene sets. Give `compare_groups` some.")
    places = tests.groupby("group").cumcount().sort_values(kind="stable")
    names = tests["gene_set"][places.index].unique()[:MOST_SETS].tolist()
    ax = _plot_effects(comparison, tests.set_index(["gene_set", "group"]), names, ax, "GSZ")
    labels = [textwrap.fill(short_label(name, 80).replace("_", " "), 44) for name in names]
    ax.set_yticks(range(len(names)), labels, fontsize=7, parse_math=False)
    ax.set_ylabel("Gene set")
    return ax


def plot_volcano(comparison: GroupComparison, group: Hashable, ax: Axes | None = None) -> Axes:
    """Each gene's effect in one group, against its P. Genes with q < 0.05 are coloured."""
    genes = comparison.genes[comparison.genes["group"] == group].dropna(subset="p")
    if genes.empty:
        tested = name_some(comparison.genes["group"].unique())
        raise InputError(f"The group {group} was not tested. These were: {tested}.")
    ax = ax or plt.gca()
    height = -np.log10(genes["p"].clip(lower=1e-300))
    passed = genes["q"] < SIGNIFICANT
    lower, higher = passed & (genes["effect"] < 0), passed & (genes["effect"] > 0)
    for shown, colour in [(~passed, GREY), (lower, BLUE), (higher, RED)]:
        # As vectors, tens of thousands of points would make a file of megabytes.
        ax.scatter(genes["effect"][shown], height[shown], 5, colour, lw=0, rasterized=True)
    # The leading genes are listed above the points, since names beside them would collide.
    for shown, colour, x, side in [(lower, BLUE, 0.02, "left"), (higher, RED, 0.98, "right")]:
        leading = genes.get("symbol", genes["gene"])[shown].head(NAMED_GENES)
        names = "\n".join(short_label(name, 20) for name in leading)
        label = ax.text(x, 0.99, names, transform=ax.transAxes, ha=side, va="top")
        label.set(color=colour, fontsize=8, parse_math=False)
    reach = 1.05 * genes["effect"].abs().max()
    ax.set(xlim=(-reach, reach), ylim=(0, height.max() * (1.5 if passed.any() else 1.05)))
    ax.set(xlabel="Log fold change", ylabel="−log₁₀ P")
    others = comparison.design.groups.drop(group)
    against = short_label(others[0], 40) if len(others) == 1 else "the rest"
    ax.set_title(textwrap.fill(f"{short_label(group, 40)} against {against}", 48), parse_math=False)
    return ax


def _wrapped(group: Hashable) -> str:
    return textwrap.fill(short_label(group, 32), 16)


def _plot_effects(
    comparison: GroupComparison, tests: pd.DataFrame, rows: list, ax: Axes | None, label: str
) -> Axes:
    """A heat map of the effects in `tests`, which is indexed by what was tested and by group."""
    ax = ax or plt.gca()
    effects = tests["effect"].unstack().loc[rows, comparison.compared]
    passed = tests["q"].unstack().loc[rows, comparison.compared] < SIGNIFICANT
    limit = effects.abs().max(axis=None)
    image = ax.imshow(
        effects, EXPRESSION_COLOURS, vmin=-limit, vmax=limit, aspect="auto", interpolation="none"
    )
    bar = ax.figure.colorbar(image, ax=ax)
    bar.set_label(f"{label} against {short_label(comparison.against, 16)}", parse_math=False)
    y, x = np.nonzero(passed.to_numpy())
    ax.scatter(x, y, 16, "black", edgecolors="white", linewidths=0.6)
    groups = [_wrapped(group) for group in effects.columns]
    ax.set_xticks(range(len(groups)), groups, parse_math=False)
    if len(groups) > 1 and len(groups) * max(map(len, groups)) > 24:  # Slanted, on one line each.
        groups = [short_label(group) for group in effects.columns]
        ax.set_xticks(range(len(groups)), groups, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(rows)), map(str, rows), fontsize=8, parse_math=False)
    ax.set_xlabel(f"Group (dot: q < {SIGNIFICANT})")
    ax.tick_params(length=0)
    return ax
