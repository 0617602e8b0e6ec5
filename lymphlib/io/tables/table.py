"""Small tables, read as text: clinical data, events, effects, annotation."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse, islice

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.io.tables.cells import as_word, header_key, is_gap, is_number, to_number
from lymphlib.io.tables.columns import map_cells, not_a_number, read_columns
from lymphlib.io.tables.features import find_column
from lymphlib.io.tables.layout import Layout, find_layout
from lymphlib.io.tables.text import FilePath, Source, load


@dataclass(frozen=True, eq=False)
class Reading:
    """What a reader hands to a workflow: a labelled table, and what was done to get it."""

    values: pd.DataFrame
    notes: list[str]

    def with_attrs(self, **facts: object) -> pd.DataFrame:
        """The table as the public readers return it, with the notes and `facts` in its attrs."""
        self.values.attrs = {"notes": self.notes, **facts}
        return self.values


@dataclass(frozen=True)
class Table:
    """`cells` holds text, with None for gaps. For a file, `decimal` finds some cells' mark.

    `legend` is any text of a clinical table's file that codes death as 0, against custom.
    """

    name: str
    cells: pd.DataFrame
    notes: list[str]
    decimal: Callable[[Sequence[str]], str] | None = None
    legend: str = ""

    def columns_like(self, pattern: str) -> list[str]:
        """The columns whose `header_key` matches a regular expression."""
        return [name for name in self.cells if re.fullmatch(pattern, header_key(name))]

    def column(self, name: str) -> str:
        """The column that a user named, in whatever case and punctuation."""
        return find_column(self.cells, name, self.name)

    def name_in_file(self, column: str) -> str:
        """A column's name without the number that tells it from an earlier one of that name."""
        plain = re.sub(r" \(\d+\)$", "", column)
        return plain if plain in self.cells else column

    def only_rows(self, chosen: pd.Series | np.ndarray) -> "Table":
        """The rows at which `chosen` is true."""
        return replace(self, cells=self.cells[chosen])

    def numeric_columns(self) -> list[str]:
        """The columns in which most values are numbers."""
        filled = {name: column.dropna() for name, column in self.cells.items()}
        values = {name: list(islice(filterfalse(is_gap, v), 50)) for name, v in filled.items()}
        return [name for name, v in values.items() if 2 * sum(map(is_number, v)) > len(v)]

    def numbers(self, columns: list[str], labels: Iterable[object]) -> pd.DataFrame:
        """These columns as numbers. `labels` names the rows, in the result and in a message."""
        text = self.cells[columns].set_axis(pd.Index(labels)).fillna("")
        cells = text.to_numpy()
        mark = self.decimal(cells.flat[:50_000]) if self.decimal else "."
        values = map_cells(partial(to_number, decimal=mark), cells)
        wrong = np.argwhere(np.equal(values, np.array(None)))
        if len(wrong):
            row, at = wrong[0]
            raise InputError(not_a_number(self.name, cells[row, at], text.index[row], columns[at]))
        return pd.DataFrame(values.astype(float), text.index, columns)


def read_table(source: FilePath | pd.DataFrame | Source, decimal: str | None = None) -> Table:
    """Read a file's table as text, without its empty rows and columns."""
    source = source if isinstance(source, Source) else load(source)
    frame = source.content
    if not isinstance(frame, pd.DataFrame):
        return table_from(find_layout(source), decimal)
    if not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(allow_duplicates=True)
    cells = map_cells(as_word, frame.astype(str).where(frame.notna(), "").to_numpy())
    return Table(source.name, _named(cells, list(map(str, frame.columns))), [])


def table_from(layout: Layout, decimal: str | None = None, only: Sequence[str] = ()) -> Table:
    """Read the rest of a table whose header has been found: all its columns, or `only` some."""
    at = [at for at, column in enumerate(layout.header) if column in only or not only]
    cells, _, notes = read_columns(layout, as_word, at, [])
    header = [layout.header[column] for column in at]
    return Table(layout.name, _named(cells, header), notes, partial(layout.decimal, decimal))


def _named(cells: np.ndarray, header: list[str]) -> pd.DataFrame:
    """Number the repeats of a column's name, and leave out columns with neither name nor cells."""
    used = [at for at, name in enumerate(header) if name or any(cells[:, at])]
    names = pd.Series(header, dtype=object)[used]
    repeat = names.groupby(names).cumcount()
    names = names.where(repeat == 0, names + " (" + (repeat + 1).astype(str) + ")")
    return pd.DataFrame(cells[:, used], columns=list(names), dtype=object)
