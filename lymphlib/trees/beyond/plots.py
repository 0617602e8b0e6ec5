"""What no tree can show: every tumour's events, every pair, and each event's odds or hazard."""

from collections.abc import Hashable, Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, NullFormatter

from lymphlib.style import GREEN, GREY, INK, PINK, YELLOW, colours_for, short_label
from lymphlib.trees.beyond.one_event import copy_number_sign
from lymphlib.trees.beyond.pairs import EXCLUSIVE, TOGETHER, EventPairs
from lymphlib.trees.counts import binary_table
from lymphlib.trees.plots import current_axes, label_of
from lymphlib.trees.support import LARGEST_Q

PALE = "#F0F0F0"
# Paul Tol's muted colours, which differ from those of the groups.
KIND_COLOURS = {
    "Missense": "#117733",
    "Nonsense": "#882255",
    "Frameshift": "#332288",
    "Splice site": "#999933",
    "In frame": "#44AA99",
    "Other": "#AA4499",
    "Several": INK,
    "Gain": "#CC6677",
    "Loss": "#88CCEE",
    "Present": INK,
    "Not called": YELLOW,
}
TRACK_SHADES = ["Purples", "copper_r", "Greys", "YlGnBu"]
MOST_SHADES, KEY_COLUMNS = 6, 4
DEEPEST_EXCESS = 4
PAIR_COLOURS = LinearSegmentedColormap.from_list("pairs", [PINK, PALE, GREEN])


def plot_oncoprint(
    events: pd.DataFrame,
    ax: Axes | None = None,
    *,
    variants: pd.DataFrame | None = None,
    groups: pd.Series | None = None,
    tracks: pd.DataFrame | None = None,
) -> Axes:
    """A row per event and a column per tumour, sorted by the first event, then the second, and on.

    The colour is the kind of change: a gain, a loss, or the `kind` that `variants` gives for a
    `tumour` and an `event`. Gaps are yellow. Each label gives the share of called tumours. With
    `groups`, the tumours are sorted by group first. The groups and each column of `tracks` get a
    row at the top.
    """
    ax = ax or current_axes()
    events = binary_table(events)
    keys = list(-events.fillna(-1).to_numpy().T[::-1])
    if groups is not None:
        keys.append(groups.reindex(events.index).rank(method="dense").to_numpy())
    events = events.iloc[np.lexsort(keys)]

    rows: list[tuple[str, pd.Series, Mapping[Hashable, str]]] = []
    if groups is not None:
        rows.append((str(groups.name), groups, colours_for(sorted(groups.dropna().unique()))))
    for (name, column), shades in zip(pd.DataFrame(tracks).items(), cycle(TRACK_SHADES)):
        rows.append((str(name), *_shaded(column, shades)))
    kinds = _kinds(events, variants)
    seen = set(kinds.to_numpy().ravel())
    places = np.append(np.arange(-len(rows), 0) - 0.5, np.arange(events.shape[1]))
    for place, (_, values, colours) in zip(places, rows, strict=False):
        _draw_row(ax, place, values.reindex(events.index), colours, "white")
    for place, event in enumerate(events):
        _draw_row(ax, place, kinds[event], KIND_COLOURS, PALE)

    labels = [short_label(name) for name, _, _ in rows]
    labels += [f"{label_of(event)}  {share:.0%}" for event, share in events.mean().items()]
    ax.set_yticks(places, labels, parse_math=False)
    ax.set(xticks=[], xlim=(0, len(events)), ylim=(places[-1] + 0.5, places[0] - 0.5))
    used: Mapping = {kind: colour for kind, colour in KIND_COLOURS.items() if kind in seen}
    keys_by_name = [("Change", used), *((name, colours) for name, _, colours in rows)]
    _draw_key(ax, keys_by_name, f"{len(events):,} tumours")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_pairs(pairs: EventPairs, ax: Axes | None = None, *, most: int = 30) -> Axes:
    """A square for each pair of the `most` commonest events, with a mark on those that pass.

    The colour is the excess of tumours with both events over the shuffles, in standard deviations.
    """
    ax = ax or current_axes()
    table = pairs.table

    def triangle(values: pd.Series) -> np.ndarray:
        square = pairs.square(values).to_numpy()[:most, :most]
        return np.where(np.tri(len(square), k=-1, dtype=bool), square, np.nan)

    is_one_event = table["note"] != ""
    excess = (table["both"] - table["expected"]) / table["sd"].where(table["sd"] > 0)
    cells = triangle(excess.mask(is_one_event).fillna(0))
    centres = np.arange(len(cells))
    limits = (-DEEPEST_EXCESS, DEEPEST_EXCESS)
    mesh = ax.pcolormesh(centres, centres, cells, cmap=PAIR_COLOURS, clim=limits, ec="w", lw=0.5)
    marks = [
        ("+", table["finding"] == TOGETHER, INK, f"Together, q ≤ {LARGEST_Q}"),
        ("_", table["finding"] == EXCLUSIVE, INK, f"Exclusive, q ≤ {LARGEST_Q}"),
    ]
    if is_one_event.any():
        marks.append(("x", is_one_event, GREY, "One event twice"))
    for marker, is_marked, colour, label in marks:
        rows, columns = np.nonzero(triangle(is_marked) == 1)
        ax.plot(columns, rows, marker, color=colour, markersize=4, mew=0.9, label=label)
    ax.legend(loc="upper right", frameon=False, handletextpad=0)
    bar = ax.figure.colorbar(mesh, ax=ax, shrink=0.5, extend="both")
    bar.set_label("Excess of tumours with both (SD)")
    if bar.solids:
        bar.solids.set(rasterized=False, edgecolor="face")
    labels = [label_of(event) for event in pairs.events.columns[:most]]
    ax.set_xticks(centres, labels, rotation=90, parse_math=False)
    ax.set_yticks(centres, labels, parse_math=False)
    ax.set_ylim(len(cells) - 0.5, -0.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_forest(rows: pd.DataFrame, ax: Axes, axis_label: str) -> None:
    """Each row's `ratio` from `low` to `high`, in its `colour`, between its `label` and `text`.

    The mark is filled if `q` passes. An arrowhead at the edge stands for a ratio of 0 or infinity.
    """
    ends = rows[["ratio", "low", "high"]].to_numpy()
    finite = np.append(ends[np.isfinite(ends) & (ends > 0)], 1)
    left, right = max(finite.min() / 1.5, 1e-3), min(finite.max() * 1.5, 1e3)
    for place, row in enumerate(rows.itertuples()):
        ratio, low, high = np.clip([row.ratio, row.low, row.high], left, right)
        marker = {left: "<", right: ">"}.get(ratio, "o")
        fill = row.colour if row.q <= LARGEST_Q else "white"
        ax.plot([low, high], [place, place], color=row.colour, lw=1.2)
        ax.plot(ratio, place, marker, color=row.colour, mfc=fill, markersize=4.5, clip_on=False)
    ax.axvline(1, color=GREY, lw=0.8, zorder=0)
    ax.set(xscale="log", xlim=(left, right), ylim=(len(rows) - 0.5, -0.5), xlabel=axis_label)
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if right / left < 300 else (1,)))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.set_yticks(range(len(rows)), rows["label"], parse_math=False)
    beside = ax.secondary_yaxis("right")
    beside.set_ticks(range(len(rows)), rows["text"])
    for axes in [ax, beside]:
        axes.tick_params(axis="y", length=0, pad=6)
        axes.spines[["left", "right"]].set_visible(False)


def _kinds(events: pd.DataFrame, variants: pd.DataFrame | None) -> pd.DataFrame:
    """Tumours × events: the kind of change, or an empty text."""
    by_sign = {1: "Gain", -1: "Loss", 0: "Present"}
    kinds = pd.DataFrame(
        {event: by_sign[copy_number_sign(event)] for event in events}, events.index
    )
    if variants is not None and variants["kind"].notna().any():
        rows = variants.loc[variants["event"].isin(events.columns), ["tumour", "event", "kind"]]
        rows = rows.astype(object).fillna("Other").drop_duplicates()
        rows["kind"] = rows["kind"].mask(
            rows.duplicated(["tumour", "event"], keep=False), "Several"
        )
        kinds.update(rows.drop_duplicates().pivot(index="tumour", columns="event", values="kind"))
    return kinds.where(events == 1, "").mask(events.isna(), "Not called")


def _shaded(column: pd.Series, shades: str) -> tuple[pd.Series, dict[Hashable, str]]:
    """A track's values and their colours. Many numbers become quartiles, and rare texts "other"."""
    is_numeric = pd.api.types.is_numeric_dtype(column)
    if is_numeric:
        many = column.nunique() > MOST_SHADES
        classes = pd.qcut(column, 4, labels=False, duplicates="drop") if many else column
        limits = column.groupby(classes).agg(["min", "max"]).map("{:.4g}".format)
        names = limits["min"].mask(
            limits["min"] != limits["max"], limits["min"] + "–" + limits["max"]
        )
        column, levels = classes.map(names), list(names)
    else:
        rare = column.value_counts().index[MOST_SHADES:]
        column = column.mask(column.isin(rare), "other")
        levels = sorted(column.dropna().unique())
    colours = colormaps[shades](np.linspace(0.25, 0.95, len(levels)))
    return column, dict(zip(levels, map(to_hex, colours), strict=True))


def _draw_key(ax: Axes, keys: list[tuple[str, Mapping]], title: str) -> None:
    """Below the axes: each name in bold, followed by its colours."""
    patches = []
    for name, colours in keys:
        patches.append(Patch(visible=False, label=short_label(name, 20)))
        patches += [Patch(color=colour, label=short_label(v, 20)) for v, colour in colours.items()]
    below: dict = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "frameon": False}
    legend = ax.legend(handles=patches, title=title, ncols=KEY_COLUMNS, handlelength=0.8, **below)
    for patch, text in zip(patches, legend.get_texts(), strict=True):
        text.set(parse_math=False, weight="normal" if patch.get_visible() else "bold")


def _draw_row(ax: Axes, place: float, values: pd.Series, colours: Mapping, ground: str) -> None:
    """Neighbours of one colour are one rectangle, which keeps the drawing small."""
    band = (place - 0.42, 0.84)
    ax.broken_barh([(0, len(values))], band, color=ground, lw=0)
    for value in values.dropna().unique():
        if value in colours:
            changes = np.flatnonzero(np.diff(values.isin([value]), prepend=False, append=False))
            runs = [(start, end - start) for start, end in changes.reshape(-1, 2)]
            ax.broken_barh(runs, band, color=colours[value], lw=0)
