"""Large tables of numbers beside a few columns of text."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.io.expression.hints import Hints
from lymphlib.io.tables.cells import header_key, is_gap, is_number, tidy
from lymphlib.io.tables.columns import read_columns
from lymphlib.io.tables.layout import PEEK, Layout
from lymphlib.io.tables.names import (
    are_among,
    count_genes,
    is_descriptive,
    names_genes,
    names_samples,
)

ENDS = 2500  # What describes the rows of a very wide table stands among its first or last columns.


@dataclass(frozen=True)
class Matrix:
    """A table as it lies in its file: `values` under `columns`, beside the `text` columns.

    The fields from `genes_in` on hold what the file or its format states. `measure` is the word
    that stands over the values, `title` the text above the header, and `used` the
    headers that a long table had.
    """

    values: np.ndarray
    columns: list[str]
    text: pd.DataFrame
    notes: list[str]
    starts_with_names: bool = True
    genes_in: str | None = None
    scale: str | None = None
    housekeeping: tuple[str, ...] = ()
    measure: str = ""
    title: str = ""
    used: tuple[str, ...] = ()

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, hints: Hints) -> "Matrix":
        """A copy of a DataFrame's numbers. Its index is the first column of text."""
        numeric = np.array(list(map(pd.api.types.is_numeric_dtype, frame.dtypes)), dtype=bool)
        numeric &= ~_are_labels(list(map(str, frame.columns)), hints)
        if not numeric.any():
            raise InputError("The table has no column of numbers.")
        text = frame.loc[:, ~numeric].rename(columns=str)
        if text.empty or not isinstance(frame.index, pd.RangeIndex):
            text.insert(0, frame.index.name or "", frame.index, allow_duplicates=True)
        text = text.astype(str).where(text.notna(), "").reset_index(drop=True)
        values = frame.loc[:, numeric].to_numpy(dtype=float, na_value=np.nan, copy=True)
        columns = [str(name) for name in frame.columns[numeric]]
        return cls(values, columns, text, [], measure=columns[0] if len(columns) == 1 else "")


def read_matrix(layout: Layout, hints: Hints, skip_columns: int = 0) -> Matrix:
    """Read the rest of a table whose header has been found. Gaps become NaN.

    The first `skip_columns` columns are text, whatever they hold.
    """
    header = layout.header
    preview = [row for row in layout.first_rows if any(map(is_number, row[1:PEEK]))]
    numeric = _numeric_columns(layout, preview or layout.first_rows, hints)
    numeric[:skip_columns] = False
    if not numeric.any():
        raise InputError(f"{layout.name} has no column of numbers under a header.")
    at = np.flatnonzero(numeric).tolist()
    cells = (row[column] for row in preview for column in at[:PEEK] if column < len(row))
    mark, text_at = layout.decimal(hints.decimal, cells), np.flatnonzero(~numeric).tolist()
    labels, values, notes = read_columns(layout, tidy, text_at, at, mark)
    if not len(values):
        raise InputError(f"{layout.name} has no rows of numbers.")
    text = pd.DataFrame(labels, columns=[header[column] for column in text_at], dtype=object)
    starts_with_names = not numeric[0] and not is_descriptive(header[0])
    starts_with_names &= not are_among(header[:1], hints.ignore).any()
    columns = [header[column] for column in at]
    title = " ".join(" ".join(row[:PEEK]) for row in layout.head[: max(0, layout.start - 1)])
    measure = columns[0] if len(columns) == 1 else header[0]
    return Matrix(values, columns, text, notes, starts_with_names, measure=measure, title=title)


def _are_labels(header: list[str], hints: Hints) -> np.ndarray:
    """Which columns hold no expression, by their names or by what the user said."""
    labels = np.zeros(len(header), dtype=bool)
    places = range(len(header))
    for at in {*places[:ENDS], *places[-ENDS:]}:
        name = header[at]
        is_id = names_samples(name) and (at == 0 or header_key(name).endswith("id"))
        labels[at] = is_id or is_descriptive(name) or names_genes(name)
    labels &= ~(are_among(header, hints.keep) | are_among(header, hints.value_column))
    return labels | are_among(header, hints.ignore) | are_among(header, hints.sample_column)


def _numeric_columns(layout: Layout, rows: list[list[str]], hints: Hints) -> np.ndarray:
    """Which columns are measurements: those whose first few cells are mostly numbers."""
    header = layout.header

    def holds_numbers(at: int) -> bool:
        cells = (row[at] for row in rows if at < len(row) and not is_gap(row[at]))
        first = list(islice(cells, 5))
        return bool(header[at] or (at and first)) and 2 * sum(map(is_number, first)) >= len(first)

    numeric = ~_are_labels(header, hints)
    top, bottom = rows[0], rows[-1]
    for at in np.flatnonzero(numeric).tolist():
        if not (at < min(len(top), len(bottom)) and is_number(top[at]) and is_number(bottom[at])):
            numeric[at] = holds_numbers(at)
    if numeric[0] and not are_among(header[:1], hints.keep).any():
        numeric[0] = not _starts_with_ids(layout, rows, has_text=not numeric.all())
    return numeric


def _starts_with_ids(layout: Layout, rows: list[list[str]], has_text: bool) -> bool:
    """Whether the first column's numbers are names: whole, distinct, and unlike the rest."""
    corner, first = layout.header[0], [row[0].strip() for row in rows]
    if not all(cell.isdigit() for cell in first) or len(set(first)) < len(first):
        return False
    stems = [re.sub(r"\d+$", "#", name) for name in layout.header[:PEEK]]
    if count_genes([corner]) or (stems[0].endswith("#") and stems[0] in stems[1:]):
        return False
    all_whole = all(cell.strip("- ").isdigit() for row in rows for cell in row[1:5])
    if not corner or not all_whole or first == sorted(first, key=int):
        return True
    if has_text:
        return False
    raise InputError(
        f"In {layout.name}, the numbers of the first column could be names or counts. If they name "
        f"samples, give --sample-column '{corner}'; if genes, call the column 'gene'; and if they "
        f"are counts, give --keep '{corner}'."
    )
