"""A table of expression on its way from a file's cells to logs by gene."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.tables.features import Names
from lymphlib.io.tables.text import FilePath

SAMPLED_VALUES = 200_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Hints:
    """What a user has said of a table. Each is a parameter of `read_expression`."""

    genes_in: str | None = None
    scale: str | None = None
    annotation: FilePath | pd.Series | None = None
    decimal: str | None = None
    ignore: Names = ()
    keep: Names = ()
    sample_column: Names = ()
    value_column: str | None = None
    missing: Names | float | None = None


@dataclass
class Draft:
    """At first `table` holds the file's columns of numbers, and `text` its other columns. Once it
    is labelled, `table` is samples × genes. Each stage changes the draft, and adds to its `notes`.

    `corner` is the header's first cell, or that of a long table's values, and `title` is the
    text around it. The later fields hold what the format states, or what a stage has found.
    """

    name: str
    hints: Hints
    table: pd.DataFrame
    text: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    corner: str = ""
    title: str = ""
    genes_in: str = ""
    scale: str = ""
    housekeeping: list[str] = field(default_factory=list)
    numbered_probes: bool = False
    has_transcripts: bool = False

    def names(self, what: str) -> pd.Index:
        """The name of each "sample", or of each "gene"."""
        return self.table.index if what == "sample" else self.table.columns

    def note_unused(self, headers: Iterable[str]) -> None:
        """Name the file's columns that play no part."""
        unused = name_some(filter(None, headers), 12)
        if unused:
            self.notes.append(f"Set aside columns that aren't expression: {unused}.")

    def leave_out(self, what: str, marked: np.ndarray, why: str, noun: str = "") -> None:
        """Drop the `marked` samples or genes. A note names them, perhaps by another `noun`."""
        if marked.all():
            raise InputError(f"{self.name} holds no values under a sample's and a gene's name.")
        if marked.any():
            some = name_some((name or "(blank)" for name in self.names(what)[marked]), 8)
            self.notes.append(f"Left out {counted(marked.sum(), noun or what)} {why}: {some}.")
            self.table = self.table.loc[~marked] if what == "sample" else self.table.loc[:, ~marked]
            self.leave_out_empty()

    def leave_out_empty(self) -> None:
        """Drop the samples and genes that have only gaps."""
        for what, across in [("sample", 1), ("gene", 0)]:
            self.leave_out(what, np.isnan(self.table.to_numpy()).all(axis=across), "with no values")


def some_values(table: pd.DataFrame) -> np.ndarray:
    """The measured values of evenly spaced genes."""
    some = table.to_numpy()[:, :: max(1, table.size // SAMPLED_VALUES)]
    return some[~np.isnan(some)]


def ends(length: int, most: int) -> set[int]:
    """The first and the last few places of a list."""
    return {*range(length)[:most], *range(length)[-most:]}
