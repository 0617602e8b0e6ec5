"""Split a table's columns into those of numbers and those of text."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.io.expression.draft import Draft, Hints, ends
from lymphlib.io.tables.cells import header_key, is_gap, is_number, tidy
from lymphlib.io.tables.columns import read_columns
from lymphlib.io.tables.features import are_among
from lymphlib.io.tables.layout import PEEK, Layout
from lymphlib.io.tables.names import count_genes, is_descriptive, names_genes, names_samples

ENDS = 2500  # In a very wide table, columns of text stand among the first or the last.


def from_frame(frame: pd.DataFrame, hints: Hints, name: str) -> Draft:
    """A copy of a DataFrame's numbers. Its index is the first column of text."""
    frame = frame.set_axis(list(map(str, frame.columns)), axis=1)
    numeric = np.array(list(map(pd.api.types.is_numeric_dtype, frame.dtypes)), dtype=bool)
    numeric &= ~_are_labels(list(frame.columns), hints)
    if not numeric.any():
        raise InputError(f"{name} has no column of numbers.")
    text = frame.loc[:, ~numeric].copy()
    if text.empty or not isinstance(frame.index, pd.RangeIndex):
        text.insert(0, str(frame.index.name or ""), frame.index, allow_duplicates=True)
    text = text.astype(str).where(text.notna(), "").reset_index(drop=True)
    values = frame.loc[:, numeric].to_numpy(dtype=float, na_value=np.nan, copy=True)
    table = pd.DataFrame(values, columns=frame.columns[numeric], copy=False)
    return Draft(name, hints, table, text, corner=text.columns[0])


def read_matrix(layout: Layout, hints: Hints, n_labels: int = 0) -> Draft:
    """Read the rest of a table whose header has been found. Gaps become NaN.

    The first `n_labels` columns are text, whatever they hold.
    """
    header = pd.Index(layout.header)
    preview = [row for row in layout.first_rows if any(map(is_number, row[1:PEEK]))]
    numeric = _are_numeric(layout.header, preview or layout.first_rows)
    numeric &= ~_are_labels(layout.header, hints)
    numeric[:n_labels] = False
    if numeric[0] and preview and not are_among(header[:1], hints.keep).any():
        numeric[0] = not _starts_with_ids(layout, preview, has_text=not numeric.all())
    # A table that was saved twice has its rows' numbers again, under "X" or "Unnamed: 0".
    if not header[0] and len(preview) > 2 and all(row[0] == row[1] for row in preview):
        numeric[1] = False
    if not numeric.any():
        raise InputError(f"{layout.name} has no column of numbers under a header.")
    text_at, at = np.flatnonzero(~numeric).tolist(), np.flatnonzero(numeric).tolist()
    cells = [row[column] for row in preview for column in at[:PEEK] if column < len(row)]
    mark = layout.decimal(hints.decimal, cells)
    labels, values, notes = read_columns(layout, tidy, text_at, at, mark)
    if not len(values):
        raise InputError(f"{layout.name} has no rows of numbers.")
    table = pd.DataFrame(values, columns=header[numeric], copy=False)
    text = pd.DataFrame(labels, columns=header[~numeric], dtype=object)
    title = " ".join(" ".join(row[:PEEK]) for row in layout.head[: max(0, layout.start - 1)])
    # The notes quote the footnotes, which may state the scale as a title does.
    return Draft(layout.name, hints, table, text, notes, header[0], " ".join([title, *notes]))


def _are_labels(header: list[str], hints: Hints) -> np.ndarray:
    """Which columns hold no expression, by their names or by what the user said."""
    labels = np.zeros(len(header), dtype=bool)
    for at in ends(len(header), ENDS):
        name = header[at]
        is_id = names_samples(name) and (at == 0 or header_key(name).endswith("id"))
        labels[at] = is_id or is_descriptive(name) or names_genes(name)
    labels &= ~(are_among(header, hints.keep) | are_among(header, hints.value_column))
    return labels | are_among(header, hints.ignore) | are_among(header, hints.sample_column)


def _are_numeric(header: list[str], rows: list[list[str]]) -> np.ndarray:
    """Which columns start and end with a number, or have mostly numbers in their first cells."""

    def holds_numbers(at: int) -> bool:
        if all(at < len(row) and is_number(row[at]) for row in (rows[0], rows[-1])):
            return True
        first = list(islice((row[at] for row in rows if at < len(row) and not is_gap(row[at])), 5))
        return bool(header[at] or (at and first)) and 2 * sum(map(is_number, first)) >= len(first)

    numeric = np.ones(len(header), dtype=bool)
    for at in ends(len(header), ENDS):
        numeric[at] = holds_numbers(at)
    return numeric


def _starts_with_ids(layout: Layout, rows: list[list[str]], has_text: bool) -> bool:
    """Whether the first column's numbers are names: whole, distinct, and unlike the rest."""
    corner, first = layout.header[0], [row[0].strip() for row in rows]
    if not all(map(str.isdigit, first)) or len(set(first)) < len(first):
        return False
    stems = [re.sub(r"\d+$", "#", name) for name in layout.header[:PEEK]]
    if count_genes([corner]) or (stems[0].endswith("#") and stems[0] in stems[1:]):
        return False
    all_whole = all(cell.strip("- ").isdigit() for row in rows for cell in row[1:5])
    are_ids = not corner or not all_whole or first == sorted(first, key=int)
    if are_ids or has_text:
        return are_ids
    raise InputError(
        f"In {layout.name}, the numbers of the first column could be names or counts. If they name "
        f"samples, give --sample-column '{corner}'; if genes, call the column 'gene'; and if they "
        f"are counts, give --keep '{corner}'."
    )
