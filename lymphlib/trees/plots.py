"""Trees drawn from left to right, with a line for each event."""

import warnings
from collections.abc import Mapping
from itertools import cycle

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from lymphlib.genome import is_arm_event
from lymphlib.style import GREEN, GREY, INK, PINK, RED, SKY, YELLOW, short_label
from lymphlib.trees import model, support
from lymphlib.trees.counts import ROOT

GROUP_COLOURS = [GREEN, PINK, SKY, RED, YELLOW]
FAINT = "#B4B4B4"
# Lengths are in ems, so that a drawing follows the size of its text.
ROW, LEAST_INDENT, MOST_INDENT, COLUMN = 1.75, 2.0, 4.5, 3.9
FORK = 0.6  # The rows that a hidden node's label takes, between two tips.
HEADINGS = {"probability": "Prob.", "pair_support": "Pair", "direction_support": "Dir.", "q": "q"}


def plot_tree(
    edges: pd.DataFrame,
    groups: list[list[str]],
    ax: Axes | None,
    colours: Mapping[str, str] | None,
    part: tuple[int, int],
) -> Axes:
    """A branching as an outline of boxes and arrows; the other trees with lengths to scale."""
    ax = ax or current_axes()
    if colours is None:
        paired = zip([group for group in groups if len(group) > 1], cycle(GROUP_COLOURS))
        colours = {event: colour for group, colour in paired for event in group}
    events = [event for group in groups for event in group]
    rows = _rows(edges, events)
    # Each part gets as many of the labels as any other, and is cut midway between two of them.
    lines = np.unique(list(rows.values()))
    cuts = np.concatenate([[lines[0] - 0.6], (lines[:-1] + lines[1:]) / 2, [lines[-1] + 0.6]])
    number, n_parts = part
    top, bottom = (cuts[len(lines) * end // n_parts] for end in [number - 1, number])
    ax.set(ylim=(bottom, top), yticks=[])
    if len(events) == len(edges):
        _draw_outline(edges, rows, ax, colours)
    else:
        _draw_to_scale(edges, events, rows, ax, colours)
    return ax


def inches_needed(
    edges: pd.DataFrame, events: list[str], font_size: float, n_parts: int = 1
) -> tuple[float, float]:
    """The width and height of a figure in which the text of a part of the tree keeps its size."""
    if len(events) == len(edges):
        width = _outline_width(edges, LEAST_INDENT) + COLUMN * len(_columns(edges))
    else:
        width = max(map(text_width, edges["child"])) + 30
    n_rows = (max(_rows(edges, events).values()) + 1) / n_parts
    return (width + 3) * font_size / 72, (ROW * (n_rows + 1) + 9) * font_size / 72


def current_axes() -> Axes:
    import matplotlib.pyplot as plt  # Slow to import, and a report brings its own axes.

    return plt.gca()


def label_of(event: str) -> str:
    return event.replace("-", "−") if is_arm_event(event) else short_label(event)


def text_width(text: str) -> float:
    """In ems, with a box's padding."""
    font = FontProperties(size=10)
    with warnings.catch_warnings(action="ignore"):  # A letter that the font lacks has a width too.
        width = text_to_path.get_text_width_height_descent(label_of(text), font, ismath=False)[0]
    return width / 10 + 0.8


def _rows(edges: pd.DataFrame, events: list[str]) -> dict[str, float]:
    """Each node's line. A fork has its own, between two tips, where no edge can cross its label."""
    if len(events) == len(edges):
        return {node: row for row, node in enumerate([ROOT, *edges["child"]])}
    children = model.children(edges)
    last_tip: dict[str, str] = {}
    fork_after = {}
    for node, below in reversed(children.items()):
        last_tip[node] = last_tip[below[-1]] if below else node
        if len(below) > 1:
            fork_after[last_tip[below[len(below) // 2 - 1]]] = node
    rows, row = {}, 0.0
    for tip in [node for node in edges["child"] if node in events]:
        rows[tip] = row
        if tip in fork_after:
            rows[fork_after[tip]] = row + (1 + FORK) / 2
            row += FORK
        row += 1
    return {ROOT: rows[children[ROOT][0]]} | rows


def _draw_outline(
    edges: pd.DataFrame, rows: dict[str, float], ax: Axes, colours: Mapping[str, str]
) -> None:
    """Each event is indented under its parent, and its edge's figures stand on its line."""
    columns, levels = _columns(edges), _levels(edges)
    width, height = _size_in_points(ax)
    least_width = _outline_width(edges, LEAST_INDENT) + COLUMN * len(columns)
    size = min(
        mpl.rcParams["font.size"], width / least_width, height / (ROW * np.ptp(ax.get_ylim()))
    )
    spare = (width / size - least_width) / max(levels.values())
    indent = min(LEAST_INDENT + spare, MOST_INDENT)
    table_start = _outline_width(edges, indent)

    for node, level in levels.items():
        _box(ax, node, (level * indent, rows[node]), colours.get(node, GREY), size)
    styles = _line_styles(edges)
    heads = support.has_direction(edges)
    for parent, child, style, head in zip(
        edges["parent"], edges["child"], styles, heads, strict=True
    ):
        stem, start, row = levels[parent] * indent + 0.6, levels[child] * indent, rows[child]
        ax.plot([stem, stem, start - 0.3 * head], [rows[parent], row, row], **style)
        if head:
            ax.plot(start - 0.4, row, ">", color=style["color"], markersize=0.5 * size, mew=0)
        ax.plot([start, table_start], [row, row], color="#E4E4E4", lw=0.5, zorder=0)
    is_doubtful = support.is_doubtful(edges)
    for place, column in enumerate(columns, start=1):
        x = table_start + place * COLUMN
        text: dict = {"ha": "right", "size": 0.9 * size}
        ax.annotate(HEADINGS[column], (x, min(ax.get_ylim())), va="bottom", weight="bold", **text)
        for child, value, faint in zip(edges["child"], edges[column], is_doubtful, strict=True):
            colour = "#707070" if faint else INK
            ax.annotate(_figure(column, value), (x, rows[child]), va="center", color=colour, **text)

    ax.set(xlim=(-0.2, width / size), xticks=[])
    ax.spines[:].set_visible(False)
    key = ["Prob.: probability given the parent."]
    if "pair_support" in edges:
        key.append("Pair, Dir.: support for the pair, and for its direction.")
    if not heads.all():
        key.append("No arrowhead: no direction is shown by these data.")
    ax.set_xlabel("\n".join(key + _key(edges)), loc="left", size=0.9 * size)


def _draw_to_scale(
    edges: pd.DataFrame,
    events: list[str],
    rows: dict[str, float],
    ax: Axes,
    colours: Mapping[str, str],
) -> None:
    depths, clades = model.depths(edges), model.clades(edges, events)
    width, height = _size_in_points(ax)
    size = min(mpl.rcParams["font.size"], height / (ROW * np.ptp(ax.get_ylim())))
    beside: dict = {"textcoords": "offset points", "va": "center"}
    for edge, style in zip(edges.itertuples(), _line_styles(edges), strict=True):
        left, right, row = depths[edge.parent], depths[edge.child], rows[edge.child]
        ax.plot([left, left, right], [rows[edge.parent], row, row], **style)
        if edge.child in events:
            _box(ax, edge.child, (right, row), colours.get(edge.child, GREY), size)
            continue
        has_support = "support" in edges and clades[edge.child] != clades[ROOT]
        label = f"{edge.child}, {edge.support:.0%}" if has_support else edge.child
        ax.plot(right, row, "o", color=INK, markersize=2.5)
        ax.annotate(label, (right, row), (4, 0), size=0.875 * size, **beside)
    ax.annotate(ROOT, (0, rows[ROOT]), (-5, 0), size=size, ha="right", **beside)
    ax.plot(0, rows[ROOT], "o", color=INK, markersize=4)

    deepest = max(depths.values()) or 1
    margins = size * np.array([text_width(ROOT), max(map(text_width, [*events, "node 9, 99%"]))])
    before, after = margins * deepest / max(width - margins.sum(), width / 4)
    ax.set(xlim=(-before, deepest + after))
    ax.set_xticks([tick for tick in ax.get_xticks() if 0 <= tick <= deepest + after])
    ax.spines[["left", "top", "right"]].set_visible(False)
    ax.spines["bottom"].set_bounds(0, deepest + after)
    ax.set_xlabel("\n".join(["Distance from the root (−ln probability)", *_key(edges)]), size=size)


def _line_styles(edges: pd.DataFrame) -> list[dict]:
    styles = []
    for faint, thick in zip(support.is_doubtful(edges), support.is_one_event(edges), strict=True):
        if faint:
            styles.append({"color": FAINT, "lw": 0.9, "ls": (0, (2, 1.5)), "zorder": 1})
        else:
            styles.append({"color": INK, "lw": 2.8 if thick else 1, "solid_capstyle": "butt"})
    return styles


def _key(edges: pd.DataFrame) -> list[str]:
    key = []
    if support.is_doubtful(edges).any():
        key.append("Faint: could be chance." if "q" in edges else "Faint: under 50% support.")
    if support.is_one_event(edges).any():
        key.append("Thick: probably one event twice.")
    return key


def _columns(edges: pd.DataFrame) -> list[str]:
    return [column for column in HEADINGS if column in edges]


def _figure(column: str, value: float) -> str:
    if np.isnan(value):
        return ""
    if column == "q":
        return "<.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:.2f}" if column == "probability" else f"{value:.0%}"


def _levels(edges: pd.DataFrame) -> dict[str, int]:
    levels = {ROOT: 0}
    for parent, child, _ in model.edge_list(edges):
        levels[child] = levels[parent] + 1
    return levels


def _outline_width(edges: pd.DataFrame, indent: float) -> float:
    return max(level * indent + text_width(node) for node, level in _levels(edges).items())


def _size_in_points(ax: Axes) -> np.ndarray:
    """The room for the drawing. Constrained layout will stretch lone axes over their figure."""
    size = np.array(ax.bbox.size) * 72 / ax.figure.dpi
    figure, cell = ax.get_figure(root=True), ax.get_subplotspec()
    if figure and figure.get_constrained_layout() and cell and cell.get_geometry()[:2] == (1, 1):
        margins = mpl.rcParams["font.size"] * np.array([2, 7])
        return np.maximum(size, np.array(ax.figure.bbox.size) * 72 / figure.dpi - margins)
    return size


def _box(ax: Axes, node: str, place: tuple[float, float], colour: str, size: float) -> None:
    """A label whose left edge is at `place`."""
    tint = tuple(0.75 + 0.25 * channel for channel in to_rgb(colour))
    ax.annotate(
        label_of(node),
        place,
        (0.25 * size, 0),
        textcoords="offset points",
        va="center",
        fontsize=size,
        parse_math=False,
        zorder=4,
        bbox={"boxstyle": "round,pad=0.22", "facecolor": tint, "edgecolor": colour, "lw": 0.8},
    )
