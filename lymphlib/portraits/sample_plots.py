"""Pictures of the samples: heat maps, profiles, trees, networks and consensus."""

from collections.abc import Hashable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from lymphlib.portraits.consensus import Consensus
from lymphlib.portraits.similarity import SampleGraph
from lymphlib.stats.alignment import align_to
from lymphlib.style import EXPRESSION_COLOURS, GREY, colours_for, short_label

Colours = Mapping[Hashable, str] | None
LETTERS_PER_INCH = 15
MARKERS = "osD^vPX"


def plot_samples(
    points: pd.DataFrame, groups: pd.Series, ax: Axes | None = None, *, colours: Colours = None
) -> Axes:
    """The first two columns, such as independent components, with a colour and shape per group."""
    ax = ax or plt.gca()
    members = _members(points.index, groups)
    colours = colours or colours_for(members)
    marks = []
    for turn, (group, rows) in enumerate(members.items()):
        x, y = points.to_numpy()[rows, :2].T
        marker = MARKERS[turn % len(MARKERS)]
        marks.append(ax.scatter(x, y, 16, colours[group], marker=marker, linewidths=0, zorder=2))
    # Above the axes, where it covers no sample.
    names = [short_label(group) for group in members]
    columns = min(len(names), max(36 // (max(map(len, names)) + 4), 1))
    legend = ax.legend(
        marks,
        names,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        handletextpad=0.1,
        columnspacing=0.6,
        borderaxespad=0,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    ax.set(xlabel=points.columns[0], ylabel=points.columns[1])
    return ax


def plot_graph(
    graph: SampleGraph, groups: pd.Series, ax: Axes | None = None, *, colours: Colours = None
) -> Axes:
    """A neighbour-joining tree or a correlation network. Its directions mean nothing."""
    ax = ax or plt.gca()
    lines = [graph.positions[list(edge)] for edge in graph.graph.edges]
    alpha = 0.9 if len(lines) < 2 * len(graph.samples) else 0.3
    ax.add_collection(LineCollection(lines, colors=GREY, linewidths=0.4, alpha=alpha))
    points = pd.DataFrame(graph.positions[: len(graph.samples)], graph.samples)
    plot_samples(points, groups, ax, colours=colours)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    return ax


def plot_profile(
    profile: pd.Series,
    groups: pd.Series,
    ax: Axes | None = None,
    *,
    label: str = "GSZ",
    colours: Colours = None,
) -> Axes:
    """A bar for each sample, group by group: a GSZ or a spot's profile."""
    ax = ax or plt.gca()
    members = _members(profile.index, groups)
    colours = colours or colours_for(members)
    start = 0
    for group, rows in members.items():
        edges = np.arange(start, start + len(rows) + 1) - 0.5
        start += len(rows)
        ax.stairs(profile.iloc[rows], edges, fill=True, color=colours[group])
    _name_groups(ax, members, "x")
    ax.set(xlabel="Samples", ylabel=label, xlim=(-0.5, start - 0.5))
    return ax


def plot_spot_profiles(profiles: pd.DataFrame, groups: pd.Series, ax: Axes | None = None) -> Axes:
    """The spots' profiles as a heat map, with the samples group by group."""
    ax = ax or plt.gca()
    members = _members(profiles.index, groups)
    values = profiles.to_numpy()[np.concatenate(list(members.values()))].T
    _heat_map(ax, values, float(np.quantile(np.abs(values), 0.99)), "Mean log fold change")
    _name_groups(ax, members, "x")
    ax.set_yticks(range(len(values)), profiles.columns, fontsize=8)
    ax.set(xlabel="Samples", ylabel="Spot")
    return ax


def plot_correlation_map(
    correlations: pd.DataFrame, groups: pd.Series, ax: Axes | None = None
) -> Axes:
    """The pairwise correlation map, with the samples group by group."""
    ax = ax or plt.gca()
    members = _members(correlations.index, groups)
    order = np.concatenate(list(members.values()))
    _heat_map(ax, correlations.to_numpy()[np.ix_(order, order)], 1, "Correlation")
    _name_groups(ax, members, "x")
    _name_groups(ax, members, "y")
    ax.set(xlabel="Samples", ylabel="Samples", aspect="equal")
    return ax


def plot_consensus(consensus: Consensus, k: int, ax: Axes | None = None) -> Axes:
    """The consensus matrix for `k` clusters, from white (never together) to blue (always)."""
    ax = ax or plt.gca()
    order = consensus.orders[k]
    ax.imshow(consensus.matrices[k].loc[order, order], cmap="Blues", vmin=0, vmax=1)
    ax.set(xticks=[], yticks=[], xlabel="Samples", ylabel="Samples", title=f"k = {k}")
    ax.spines[:].set_visible(True)
    return ax


def plot_consensus_cdf(cdf: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The curves of `Consensus.cdf`. Sharp clusters give one that is flat in the middle."""
    ax = ax or plt.gca()
    shades = plt.get_cmap("viridis")(np.linspace(0, 0.85, cdf.shape[1]))
    for (k, curve), shade in zip(cdf.items(), shades, strict=True):
        ax.plot(curve, color=shade, label=f"k = {k}")
    ax.set(xlabel="Consensus", ylabel="Share of pairs at or below", xlim=(0, 1), ylim=(0, 1))
    ax.legend(fontsize=9)
    return ax


def _members(samples: pd.Index, groups: pd.Series) -> dict[Hashable, np.ndarray]:
    groups = align_to(samples, groups, "groups")
    members = dict(groups.groupby(groups, observed=True).indices)
    if groups.isna().any():
        members["No group"] = np.flatnonzero(groups.isna())
    return members


def _heat_map(ax: Axes, values: np.ndarray, limit: float, label: str) -> None:
    image = ax.imshow(
        values, EXPRESSION_COLOURS, vmin=-limit, vmax=limit, aspect="auto", interpolation="nearest"
    )
    ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.03, 1)), label=label)


def _name_groups(ax: Axes, members: dict[Hashable, np.ndarray], side: str) -> None:
    sizes = np.array([len(rows) for rows in members.values()])
    ends = np.cumsum(sizes) - 0.5
    axis, rule = (ax.xaxis, ax.axvline) if side == "x" else (ax.yaxis, ax.axhline)
    names = [short_label(group, 20) for group in members]
    axis.set_ticks(ends - sizes / 2, names, parse_math=False)
    # A name that is wider than its group would run into its neighbour's.
    room = (
        LETTERS_PER_INCH * ax.bbox.width / ax.figure.dpi * np.diff(ends - sizes / 2) / sizes.sum()
    )
    lengths = np.array([len(name) + 1 for name in names])
    if side == "x" and ((lengths[1:] + lengths[:-1]) / 2 > room).any():
        axis.set_tick_params(labelrotation=90)
    axis.set_tick_params(length=0)
    for end in ends[:-1]:
        rule(end, color="black", linewidth=0.6)
