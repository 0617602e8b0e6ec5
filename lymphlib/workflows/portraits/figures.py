"""The figures of the report of `lymphlib portraits`."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from lymphlib import portraits as method
from lymphlib.style import short_label
from lymphlib.workflows.reports.blocks import ONE_COLUMN, TWO_COLUMNS, Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def spot_map(spots: "method.Spots") -> Plot:
    return Plot(
        "spots",
        lambda figure: method.plot_spots(spots, figure.subplots()),
        (ONE_COLUMN, 2.9),
        caption="The spots, on a map of each node's highest value in any sample.",
        alt="A square map with outlined and lettered patches.",
    )


def spot_profiles(spots: "method.Spots", labels: pd.Series) -> Plot:
    return Plot(
        "spot_profiles",
        lambda figure: method.plot_spot_profiles(spots.profiles, labels, figure.subplots()),
        (TWO_COLUMNS, max(1 + 0.125 * len(spots.genes), 2) + _room_for(labels)),
        caption="Each spot's expression in each sample.",
        alt="A heat map of spots by samples.",
    )


def gene_set_profiles(profiles: pd.DataFrame, labels: pd.Series) -> Plot:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots(profiles.shape[1], sharex=True, squeeze=False)
        for ax, (name, profile) in zip(axes.flat, profiles.items(), strict=True):
            method.plot_profile(profile, labels, ax)
            ax.set_title(short_label(name, 90))
            ax.label_outer()

    return Plot(
        "gene_set_profiles",
        draw,
        (TWO_COLUMNS, 0.7 + profiles.shape[1] + _room_for(labels)),
        caption="The gene set Z-score (GSZ) of the spots' leading sets, in each sample.",
        alt="For each gene set, a bar per sample.",
    )


def group_portraits(comparison: "method.GroupComparison") -> Plot:
    n_groups = len(comparison.sizes)
    return Plot(
        "group_portraits",
        lambda figure: method.plot_group_portraits(comparison, figure),
        (TWO_COLUMNS, 2.4 if n_groups == 2 else 3.2 * math.ceil(n_groups / 5)),
        caption="Each group's mean portrait, and how it differs from the other samples'.",
        alt="Square portraits of the groups, with red and blue patches.",
    )


def group_spots(comparison: "method.GroupComparison") -> Plot:
    width = ONE_COLUMN if len(comparison.sizes) <= 3 else TWO_COLUMNS
    n_spots = 0 if comparison.spots is None else comparison.spots["spot"].nunique()
    return Plot(
        "group_spots",
        lambda figure: method.plot_group_spots(comparison, figure.subplots()),
        (width, max(0.135 * n_spots, 1.9) + 1 + _room_for(comparison.compared)),
        caption="The spots' differences between the groups. A dot marks q < 0.05.",
        alt="A heat map of spots by groups.",
    )


def group_gene_sets(comparison: "method.GroupComparison") -> Plot:
    return Plot(
        "group_gene_sets",
        lambda figure: method.plot_group_gene_sets(comparison, figure.subplots()),
        (
            min(4.5 + 0.45 * len(comparison.sizes), TWO_COLUMNS),
            4.2 + _room_for(comparison.compared),
        ),
        caption="The gene sets that separate the groups best. A dot marks q < 0.05.",
        alt="A heat map of gene sets by groups.",
    )


def volcanoes(comparison: "method.GroupComparison", groups: pd.Index) -> Plot:
    columns, rows = min(len(groups), 2), math.ceil(len(groups) / 2)

    def draw(figure: "Figure") -> None:
        for place, group in enumerate(groups, start=1):
            method.plot_volcano(comparison, group, figure.add_subplot(rows, columns, place))

    return Plot(
        "volcano",
        draw,
        (ONE_COLUMN * columns, 2.7 * rows),
        caption="Every gene's effect and P value, with those at q < 0.05 in colour."
        + (
            " The table of differences has the other groups."
            if len(groups) < len(comparison.compared)
            else ""
        ),
        alt="A scatter plot of genes in the shape of a V.",
    )


def _room_for(names: pd.Series | pd.Index) -> float:
    """The inches that long names of groups take below a figure."""
    return 0.06 * max(max(len(short_label(name)) for name in names.unique()) - 10, 0)
