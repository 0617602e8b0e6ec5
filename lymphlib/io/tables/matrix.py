"""Large tables of numbers beside a few columns of text."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.io.tables.cells import header_key, is_gap, is_number, tidy
from lymphlib.io.tables.columns import read_columns
from lymphlib.io.tables.layout import PEEK, Layout
from lymphlib.io.tables.names import count_genes, is_descriptive, names_genes, names_samples


@dataclass(frozen=True)
class Matrix:
    """A table as it lies in its file: `values` under `columns`, beside the `text` columns.

    The fields from `genes_in` on hold what the file or its format states. `measure` is the word
    that stands over the values, and `title` the text above the header.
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

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Matrix":
        """A copy of a DataFrame's numbers. Its index is the first column of text."""
        numeric = np.array(
            [
                pd.api.types.is_numeric_dtype(kind) and not _describes(str(name), first=at == 0)
                for at, (name, kind) in enumerate(frame.dtypes.items())
            ],
            dtype=bool,
        )
        if not numeric.any():
            raise InputError("The table has no column of numbers.")
        text = frame.loc[:, ~numeric].rename(columns=str)
        if text.empty or not isinstance(frame.index, pd.RangeIndex):
            text.insert(0, frame.index.name or "", frame.index, allow_duplicates=True)
        text = text.astype(str).where(text.notna(), "").reset_index(drop=True)
        values = frame.loc[:, numeric].to_numpy(dtype=float, na_value=np.nan, copy=True)
        columns = [str(name) for name in frame.columns[numeric]]
        return cls(values, columns, text, [], measure=columns[0] if len(columns) == 1 else "")


def read_matrix(layout: Layout, decimal: str | None = None, skip_columns: int = 0) -> Matrix:
    """Read the rest of a table whose header has been found. Gaps become NaN.

    The first `skip_columns` columns are text, whatever they hold.
    """
    header = layout.header
    preview = [row for row in layout.first_rows if any(map(is_number, row[1:PEEK]))]
    numeric = _numeric_columns(header, preview or layout.first_rows)
    numeric[:skip_columns] = False
    if not numeric.any():
        raise InputError(f"{layout.name} has no column of numbers under a header.")
    at = np.flatnonzero(numeric).tolist()
    cells = (row[column] for row in preview for column in at[:PEEK] if column < len(row))
    mark, text_at = layout.decimal(decimal, cells), np.flatnonzero(~numeric).tolist()
    labels, values, notes = read_columns(layout, tidy, text_at, at, mark)
    if not len(values):
        raise InputError(f"{layout.name} has no rows of numbers.")
    text = pd.DataFrame(labels, columns=[header[column] for column in text_at], dtype=object)
    starts_with_names = not numeric[0] and not is_descriptive(header[0])
    columns = [header[column] for column in at]
    title = " ".join(" ".join(row[:PEEK]) for row in layout.head[: max(0, layout.start - 1)])
    measure = columns[0] if len(columns) == 1 else header[0]
    return Matrix(values, columns, text, notes, starts_with_names, measure=measure, title=title)


def _describes(name: str, first: bool) -> bool:
    """Whether a column's name says that it holds no expression, even if it holds numbers."""
    is_id = names_samples(name) and (first or header_key(name).endswith("id"))
    return is_id or is_descriptive(name) or names_genes(name)


def _numeric_columns(header: list[str], rows: list[list[str]]) -> np.ndarray:
    ends = zip(rows[0], rows[-1], strict=False)
    at_both_ends = [is_number(first) and is_number(last) for first, last in ends]

    def holds_numbers(at: int) -> bool:
        if _describes(header[at], first=at == 0):
            return False
        if at < len(at_both_ends) and at_both_ends[at]:  # Most columns, settled at little cost.
            return True
        cells = (row[at] for row in rows if at < len(row) and not is_gap(row[at]))
        first = list(islice(cells, 5))
        return bool(header[at] or (at and first)) and 2 * sum(map(is_number, first)) >= len(first)

    numeric = np.array([holds_numbers(at) for at in range(len(header))])
    stems = [re.sub(r"\d+$", "#", name) for name in header[:PEEK]]
    is_like_the_others = stems[0].endswith("#") and stems[0] in stems[1:]
    if numeric[0] and not count_genes(header[:1]) and not is_like_the_others:
        numeric[0] = not _are_ids(rows)
    return numeric


def _are_ids(rows: list[list[str]]) -> bool:
    """Whether the first column's numbers are names: whole, distinct, and unlike the rest."""
    first = [row[0].strip() for row in rows]
    if not all(cell.isdigit() for cell in first) or len(set(first)) < len(first):
        return False
    all_whole = all(cell.strip("- ").isdigit() for row in rows for cell in row[1:5])
    return not all_whole or first == sorted(first, key=int)
