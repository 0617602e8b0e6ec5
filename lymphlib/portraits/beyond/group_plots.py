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
from lymphlib.portraits.beyond.group_genes import SIGNIFICANT
from lymphlib.portraits.beyond.groups import GroupComparison
from lymphlib.portraits.plots import plot_portrait
from lymphlib.style import BLUE, EXPRESSION_COLOURS, GREY, RED

MOST_COLUMNS = 5
MOST_SETS = 16
NAMED_GENES = 5


def plot_group_portraits(
    comparison: GroupComparison, figure: Figure | SubFigure | None = None
) -> Figure | SubFigure:
    """Each group's mean portrait and, below it, its difference from the rest, on one scale."""
    n_groups = len(comparison.sizes)
    bands = math.ceil(n_groups / MOST_COLUMNS)
    columns = math.ceil(n_groups / bands)
    if figure is None:
        side = min(6 / columns, 2)
        size = (side * columns + 1, (2 * side + 0.5) * bands)
        figure = plt.figure(figsize=size, layout="constrained")
    axes = figure.subplots(2 * bands, columns, squeeze=False)
    limit = float(np.quantile(np.abs(comparison.differences), 0.99))
    for turn, (group, n_samples) in enumerate(comparison.sizes.items()):
        band, column = divmod(turn, columns)
        upper, lower = axes[2 * band : 2 * band + 2, column]
        title = f"{textwrap.fill(str(group), 16)}\nn = {n_samples:,}"
        plot_portrait(comparison.means.iloc[turn], upper, title=title, limit=limit)
        plot_portrait(comparison.differences.iloc[turn], lower, limit=limit)
        if column == 0:
            upper.set_ylabel("Mean")
            lower.set_ylabel("Minus the rest")
    for ax in axes.flat:
        ax.set_visible(bool(ax.images))
    figure.colorbar(axes[0, 0].images[0], ax=axes, label="Log fold change", shrink=0.8 / bands)
    return figure


def plot_group_spots(comparison: GroupComparison, ax: Axes | None = None) -> Axes:
    """Every spot's difference between each group and the rest. A dot marks q < 0.05."""
    letters = sorted(comparison.spots["spot"].unique(), key=lambda letter: (len(letter), letter))
    tests = comparison.spots.set_index(["spot", "group"])
    ax = _plot_effects(tests, letters, ax, "Log fold change against the rest")
    ax.set_ylabel("Spot")
    return ax


def plot_group_gene_sets(comparison: GroupComparison, ax: Axes | None = None) -> Axes:
    """The gene sets with the lowest P values in each group, 16 in all. A dot marks q < 0.05."""
    tests = comparison.gene_sets
    if tests is None:
        raise InputError("This comparison has no gene sets. Give `compare_groups` some.")
    places = tests.groupby("group").cumcount().sort_values(kind="stable")
    names = tests["gene_set"][places.index].unique()[:MOST_SETS].tolist()
    ax = _plot_effects(tests.set_index(["gene_set", "group"]), names, ax, "GSZ against the rest")
    labels = [textwrap.fill(str(name).replace("_", " "), 44) for name in names]
    ax.set_yticks(range(len(names)), labels, fontsize=7, parse_math=False)
    ax.set_ylabel("Gene set")
    return ax


def plot_volcano(comparison: GroupComparison, group: Hashable, ax: Axes | None = None) -> Axes:
    """Each gene's effect in one group, against its P. Genes with q < 0.05 are coloured."""
    genes = comparison.genes[comparison.genes["group"] == group].dropna()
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
        names = "\n".join(genes["gene"][shown].head(NAMED_GENES).map(str))
        label = ax.text(x, 0.99, names, transform=ax.transAxes, ha=side, va="top")
        label.set(color=colour, fontsize=8, parse_math=False)
    reach = 1.05 * genes["effect"].abs().max()
    ax.set(xlim=(-reach, reach), ylim=(0, height.max() * (1.5 if passed.any() else 1.05)))
    ax.set(xlabel="Log fold change against the rest", ylabel="−log₁₀ P")
    ax.set_title(str(group), parse_math=False)
    return ax


def _plot_effects(tests: pd.DataFrame, rows: list, ax: Axes | None, label: str) -> Axes:
    """A heat map of the effects in `tests`, which is indexed by what was tested and by group."""
    ax = ax or plt.gca()
    effects = tests["effect"].unstack().loc[rows]
    passed = tests["q"].unstack().loc[rows] < SIGNIFICANT
    limit = effects.abs().max(axis=None)
    image = ax.imshow(
        effects, EXPRESSION_COLOURS, vmin=-limit, vmax=limit, aspect="auto", interpolation="none"
    )
    ax.figure.colorbar(image, ax=ax, label=label)
    y, x = np.nonzero(passed.to_numpy())
    ax.scatter(x, y, 16, "black", edgecolors="white", linewidths=0.6)
    groups = [textwrap.fill(str(group), 16) for group in effects.columns]
    ax.set_xticks(range(len(groups)), groups, parse_math=False)
    if len(groups) * max(map(len, groups)) > 24:
        for tick in ax.get_xticklabels():
            tick.set(rotation=40, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(rows)), map(str, rows), fontsize=8, parse_math=False)
    ax.set_xlabel(f"Group (dot: q < {SIGNIFICANT})")
    ax.tick_params(length=0)
    return ax
