"""The rows below a table's header, as columns of text and columns of numbers."""

import re
from array import array
from collections.abc import Callable

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables._fast import read_regular
from lymphlib.io.tables.cells import is_gap, is_number, to_number
from lymphlib.io.tables.layout import PEEK, Layout

MOST_VALUES, MOST_TEXT_CELLS = 500_000_000, 30_000_000


def read_columns(
    layout: Layout,
    clean: Callable[[str], str | None],
    text_at: list[int],
    numbers_at: list[int],
    decimal: str = ".",
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The text at some places, after `clean`; the numbers at others, with NaN for gaps; notes."""
    most = MOST_VALUES if numbers_at else MOST_TEXT_CELLS
    most_rows = most // len(numbers_at or text_at)
    regular = read_regular(layout, clean, text_at, numbers_at, decimal, most_rows)
    if regular:
        return *regular, list(layout.notes)

    width, texts, values, remarks = len(layout.header), [], array("d"), []
    for row in layout.rows():
        measured = [row[at] for at in numbers_at if at < len(row)]
        if _is_remark(row, measured if numbers_at else None, width):
            remarks.append(" ".join(filter(str.strip, row[:PEEK]))[:80])
            continue
        if len(measured) < len(numbers_at) or any(map(str.strip, row[width:])):
            raise InputError(
                f"In {layout.name}, the row of {row[0]} has {len(row)} fields, but the header has "
                f"{width}. Is the file cut off, or does a cell hold an unquoted separator?"
            )
        numbers: list = [to_number(cell, decimal) for cell in measured]
        if None in numbers:
            at = numbers_at[numbers.index(None)]
            fault = not_a_number(layout.name, row[at], row[0], layout.header[at])
            raise InputError(f"{fault} If the column holds no expression, give --ignore.")
        values.fromlist(numbers)
        texts.append([row[at] if at < len(row) else "" for at in text_at])
        if len(texts) > most_rows:
            raise InputError(f"{layout.name} is past the limit of {most:,} cells.")
    text = map_cells(clean, np.array(texts, dtype=object).reshape(len(texts), len(text_at)))
    notes = [f"Left out rows that hold only text: {name_some(remarks)}."] if remarks else []
    return text, np.frombuffer(values).reshape(len(texts), len(numbers_at)), layout.notes + notes


def map_cells(change: Callable[[str], object], cells: np.ndarray) -> np.ndarray:
    """Change each cell, with one call for each distinct one. None stays None."""
    codes, distinct = pd.factorize(cells.ravel())
    return np.array([*map(change, distinct), None], dtype=object)[codes].reshape(cells.shape)


def check_value_count(count: int, name: str) -> None:
    """Refuse to spread a list into a table that is too large."""
    if count > MOST_VALUES:
        raise InputError(f"{name} is past the limit of {MOST_VALUES:,} values.")


def not_a_number(name: str, cell: str, row: object, column: object) -> str:
    """The message for text among numbers."""
    cure = "Correct it, or give --decimal." if is_number(cell) else "Correct it, or leave it empty."
    return f"In {name}, {cell[:40]!r} (row {row}, column {column}) is not a number. {cure}"


def _is_remark(row: list[str], measured: list[str] | None, width: int) -> bool:
    """Whether a row is a footnote or a subtitle. `measured` is None in a table of text alone."""
    if measured is None:
        return len(row) == 1 < width and not re.fullmatch(r"[\w.-]+", row[0].strip())
    has_words = len(measured) > 1 and not all(map(is_gap, measured))
    is_odd = has_words or len(row) != width or not row[0].strip()
    return is_odd and not any(map(is_number, measured))
