"""Survival curves."""

from collections.abc import Hashable, Mapping

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lymphlib.stats.survival import SurvivalComparison
from lymphlib.style import colours_for, number, short_label

LONGEST_BESIDE = 14  # A longer name takes a line of its own, above its numbers at risk.


def plot_survival(
    result: SurvivalComparison,
    ax: Axes | None = None,
    *,
    until: float | None = None,
    colours: Mapping[Hashable, str] | None = None,
    bands: bool = True,
) -> Axes:
    """Kaplan-Meier curves with 95% bands and censoring marks, up to `until` years.

    The numbers at risk stand below the axis. They are also the legend, which so covers no curve.
    """
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.gca()
    colours = colours or colours_for(result.curves)
    until = until or _end_of_axis(result)
    for group, curve in result.curves.items():
        colour = colours[group]
        ax.step(curve.index, curve["survival"], where="post", color=colour, label=str(group))
        ax.plot(curve.loc[curve["censored"] > 0, "survival"], "|", color=colour, markersize=5)
        if bands:
            low, high = curve["low"], curve["high"]
            ax.fill_between(curve.index, low, high, step="post", color=colour, alpha=0.12, lw=0)

    unit, per_year = ("Years", 1) if until > 2 else ("Months", 12)
    locator = MaxNLocator(6, steps=[1, 2, 5, 10] if unit == "Years" else [1, 3, 6, 10])
    ticks = np.asarray(locator.tick_values(0, until * per_year))
    times = ticks[ticks <= until * per_year] / per_year
    ax.set_xticks(times, [f"{time * per_year:g}" for time in times])
    ax.set(xlim=(0, until), ylim=(0, 102), xlabel=unit)
    ax.set_ylabel(f"{result.endpoint} (%)", parse_math=False)
    _write_at_risk(ax, result, times, colours)
    return ax


def lines_per_group(result: SurvivalComparison) -> int:
    """How many lines each group takes below the axis, for choosing a figure's height."""
    return 1 if all(len(str(group)) <= LONGEST_BESIDE for group in result.curves) else 2


def _end_of_axis(result: SurvivalComparison) -> float:
    """The end of follow-up; past ten years, only while a tenth of the patients are followed."""
    times = np.concatenate([curve.index for curve in result.curves.values()])
    return min(times.max(), max(10, result.horizon, np.quantile(times, 0.9))) or result.horizon


def _write_at_risk(
    ax: Axes, result: SurvivalComparison, times: np.ndarray, colours: Mapping[Hashable, str]
) -> None:
    size = rcParams["font.size"]

    def write(text: str, time: float, row: float, shift: float, ha: str, colour: str) -> None:
        ax.annotate(
            text,
            (time, 0),
            (shift * size, -(4.6 + 1.3 * row) * size),
            textcoords="offset points",
            ha=ha,
            color=colour,
            fontsize=0.9 * size,
            annotation_clip=False,
            parse_math=False,
        )

    write("At risk", 0, 0, -1.6, "right", "black")
    write(f"log-rank P = {number(result.logrank_p)}", ax.get_xlim()[1], 0, 0, "right", "black")
    lines = lines_per_group(result)
    for position, (group, counts) in enumerate(result.at_risk(times).iterrows()):
        first_row, row = 1 + lines * position, lines * (position + 1)
        write("■", 0, first_row, -1.6, "right", colours[group])
        if lines == 1:
            write(str(group), 0, row, -2.8, "right", "black")
        else:
            write(short_label(group, 52), 0, first_row, -1, "left", "black")
        for time, count in counts.items():
            write(str(count), time, row, 0, "center", "black")
