"""The parts that a report is made of. All of their text is plain text, and is shown as such."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Journals' widths of one column and of two, in inches. Text of 7 points is legible at either.
ONE_COLUMN, TWO_COLUMNS = 3.5, 7.2


@dataclass(frozen=True)
class Plot:
    """A figure, shown on the page and saved as ``<command>_<name>.svg`` and ``.pdf``.

    `draw` fills an empty figure of `size` inches. If it raises `InputError`, the page gives the
    reason in the figure's place. `alt` says what is to be seen, for those who can't see it.
    """

    name: str
    draw: Callable[["Figure"], object]
    size: tuple[float, float]
    caption: str
    alt: str


@dataclass(frozen=True)
class Listing:
    """A table, with every row and column. A wide one is split, so that it prints whole."""

    table: pd.DataFrame
    caption: str


@dataclass(frozen=True)
class Gallery:
    """Small PNG pictures, each above its whole name."""

    pictures: Sequence[tuple[str, bytes]]
    caption: str


Block = str | Plot | Listing | Gallery


@dataclass(frozen=True)
class Section:
    """A heading and its blocks. A block of text is a paragraph."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Methods:
    """Sentences for a manuscript's methods, and the full references of the work that they cite."""

    text: str
    references: Sequence[str] = ()

    def __add__(self, other: "Methods") -> "Methods":
        references = dict.fromkeys([*self.references, *other.references])
        return Methods(f"{self.text} {other.text}".strip(), list(references))
