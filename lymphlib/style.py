"""One look for every figure and number. The colours are Okabe and Ito's colour-blind-safe set."""

import colorsys
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, count

BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
RED, SKY, YELLOW, GREY, INK = "#D55E00", "#56B4E9", "#F0E442", "#8C8C8C", "#222222"

# Blue and orange are kept for ABC and GCB, as in Wright's figures.
SUBTYPE_COLOURS = {"ABC": BLUE, "GCB": ORANGE, "Unclassified": GREY, "Type III": GREEN}
FIXED_COLOURS = SUBTYPE_COLOURS | {"No group": GREY, "No subtype": GREY}
PALETTE = [GREEN, PINK, INK, RED, SKY, GREY, YELLOW]
EXPRESSION_COLOURS = "RdBu_r"
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def colours_for(groups: Iterable[Hashable]) -> dict[Hashable, str]:
    """Give each subtype its fixed colour, and every other group a colour of its own.

    The colours go by the groups' names and not by their order, so that two figures agree.
    """
    groups = list(dict.fromkeys(groups))
    # Grey is never spare, so it moves no colour if one figure shows the samples without a group.
    taken = {GREY, *(FIXED_COLOURS.get(str(group)) for group in groups)}
    spare = (colour for colour in chain(PALETTE, _further_colours()) if colour not in taken)
    by_name = sorted(groups, key=str)
    colours = {group: FIXED_COLOURS.get(str(group)) or next(spare) for group in by_name}
    return {group: colours[group] for group in groups}


def short_label(name: object, most: int = 24) -> str:
    """A name that fits a figure. It loses its middle, as names often differ at their ends.

    >>> ll.style.short_label("Diffuse large B-cell lymphoma, relapsed")
    'Diffuse larg…a, relapsed'
    """
    text = str(name)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def _further_colours() -> Iterator[str]:
    """Steps of the golden angle round the colour wheel never return to a hue."""
    for step in count():
        shade = colorsys.hls_to_rgb((0.75 + 0.382 * step) % 1, (0.35, 0.5, 0.65)[step % 3], 0.6)
        yield "#" + "".join(f"{round(255 * channel):02X}" for channel in shade)


def number(value: float) -> str:
    """Three significant digits, as a journal would print them.

    >>> [ll.style.number(x) for x in (43, 87.61, 2.3, 5720.4, 6.5e-6)]
    ['43', '87.6', '2.3', '5,720', '6.5 × 10⁻⁶']
    """
    if abs(value) >= 100:
        text = f"{value:,.0f}"
    elif value == 0 or abs(value) >= 1e-3:
        text = f"{value:.3g}"
    else:
        mantissa, exponent = f"{value:.1e}".split("e")
        text = f"{mantissa} × 10{str(int(exponent)).translate(SUPERSCRIPTS)}"
    return text.replace("-", "−")


def figure_settings() -> dict:
    """The book's style, as matplotlib's ``rcParams``."""
    from cycler import cycler

    return {
        "figure.figsize": (7, 4),
        "figure.constrained_layout.use": True,
        "font.size": 10,
        "axes.titlesize": 10.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "legend.frameon": False,
        "pdf.fonttype": 42,  # TrueType, which journals ask for, and not Type 3.
    }


def use() -> None:
    """Apply the book's style to matplotlib's figures and pandas' tables."""
    import matplotlib as mpl
    import pandas as pd

    mpl.rcParams.update(figure_settings())
    pd.set_option("display.precision", 3, "display.max_rows", 30, "display.max_colwidth", 90)
