"""The parts of Wright's figures. Each draws the samples in the order given."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.image import AxesImage

from lymphlib.style import EXPRESSION_COLOURS, SUBTYPE_COLOURS, colours_for, short_label

MANY_SAMPLES = 1000
CORNERS = np.array([[-0.5, -0.4], [0.5, -0.4], [0.5, 0.4], [-0.5, 0.4]])


def plot_probabilities(
    calls: pd.DataFrame, ax: Axes | None = None, *, classes: tuple[str, str] = ("ABC", "GCB")
) -> Axes:
    """Each sample's probability of either class, with the 90% line."""
    ax = ax or _current_axes()
    p_first, colours = calls[f"p_{classes[0]}".lower()], colours_for(classes)
    for name, p in zip(classes, [p_first, 1 - p_first], strict=True):
        style = ".-" if len(p) < MANY_SAMPLES else "-"
        ax.plot(
            np.arange(len(p)),
            100 * p,
            style,
            ms=3,
            color=colours[name],
            label=short_label(name, 16),
        )
    ax.axhline(90, color="black", linestyle=":", linewidth=0.8)
    ax.set(ylabel="Probability (%)", xlim=(-0.5, len(calls) - 0.5), ylim=(-4, 104))
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)
    return ax


def plot_calls(
    labels: pd.DataFrame, ax: Axes | None = None, *, classes: tuple[str, str] = ("ABC", "GCB")
) -> Axes:
    """A coloured strip for each column of subtype labels."""
    ax = ax or _current_axes()
    for name, colour in (SUBTYPE_COLOURS | colours_for(classes)).items():
        samples, strips = np.nonzero(labels.to_numpy() == name)
        if len(samples):
            boxes = np.column_stack([samples, strips])[:, None] + CORNERS
            strip = PolyCollection(boxes, color=colour, linewidth=0, label=name)
            strip.set_rasterized(len(labels) >= MANY_SAMPLES)
            ax.add_collection(strip)
    ax.set_yticks(range(labels.shape[1]), labels.columns.map(short_label), parse_math=False)
    ax.set(xlim=(-0.5, len(labels) - 0.5), ylim=(labels.shape[1] - 0.5, -0.5))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def plot_heatmap(values: pd.DataFrame, ax: Axes | None = None, *, limit: float = 2) -> AxesImage:
    """Centred expression with a row per gene. Returns the image, for a colour bar."""
    ax = ax or _current_axes()
    image = ax.imshow(
        values.T,
        aspect="auto",
        cmap=EXPRESSION_COLOURS,
        vmin=-limit,
        vmax=limit,
        interpolation="nearest",
    )
    genes = values.columns.map(short_label)
    ax.set_yticks(range(len(genes)), genes, fontsize=8, parse_math=False)
    ax.set_xticks([])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return image


def _current_axes() -> Axes:
    import matplotlib.pyplot as plt  # Slow to import, and a report has no need of it.

    return plt.gca()
