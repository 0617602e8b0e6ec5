"""What no tree can show: every tumour's events, and every pair's finding."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap

from lymphlib.style import GREEN, INK, PINK, YELLOW
from lymphlib.trees.beyond.pairs import EXCLUSIVE, LARGEST_Q, TOGETHER, EventPairs
from lymphlib.trees.counts import binary_table
from lymphlib.trees.plots import current_axes, label_of

PALE = "#F0F0F0"
DEEPEST_Q = 1e-6
PAIR_COLOURS = LinearSegmentedColormap.from_list("pairs", [PINK, PALE, GREEN])


def plot_oncoprint(events: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A row per event and a column per tumour, sorted by the first event, then the second, and on.

    Present events are dark, and gaps yellow. Each label gives the share of called tumours.
    """
    ax = ax or current_axes()
    events = binary_table(events)
    cells = events.fillna(-1).to_numpy().T
    cells = cells[:, np.lexsort(-cells[::-1])]
    colours = ListedColormap([YELLOW, PALE, INK])
    ax.imshow(cells, cmap=colours, vmin=-1, vmax=1, aspect="auto", interpolation="none")
    ax.hlines(np.arange(len(cells) + 1) - 0.5, -0.5, len(events) - 0.5, color="white", lw=1.2)
    labels = [f"{label_of(event)}  {share:.0%}" for event, share in events.mean().items()]
    ax.set_yticks(range(len(cells)), labels, parse_math=False)
    gaps = "; yellow is a gap" if (cells < 0).any() else ""
    ax.set(xticks=[], xlabel=f"{len(events):,} tumours{gaps}")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_pairs(pairs: EventPairs, ax: Axes | None = None, *, most: int = 30) -> Axes:
    """A square for each pair of the `most` commonest events, coloured by its finding."""
    ax = ax or current_axes()
    sign = pairs.table["finding"].map({TOGETHER: 1, EXCLUSIVE: -1, "": 0})
    strength = sign * -np.log10(pairs.table["q"].clip(lower=DEEPEST_Q))
    square = pairs.square(strength).iloc[:most, :most]
    lower = np.where(np.tri(len(square), k=-1, dtype=bool), square, np.nan)
    limit = -np.log10(DEEPEST_Q)
    centres = np.arange(len(square))
    ax.pcolormesh(centres, centres, lower, cmap=PAIR_COLOURS, clim=(-limit, limit), ec="w", lw=0.5)
    for marker, found, label in [("+", lower > 0, "Together"), ("_", lower < 0, "Exclusive")]:
        rows, columns = np.nonzero(found)
        ax.plot(columns, rows, marker, color=INK, markersize=4, mew=0.9, label=label)
    ax.legend(loc="upper right", title=f"q ≤ {LARGEST_Q}", frameon=False, handletextpad=0)
    labels = [label_of(event) for event in square]
    ax.set_xticks(centres, labels, rotation=90, parse_math=False)
    ax.set_yticks(centres, labels, parse_math=False)
    ax.set_ylim(len(square) - 0.5, -0.5)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax
