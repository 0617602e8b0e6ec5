"""A table's columns of text, as the user's options refer to them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.cells import find_decimal, header_key, is_gap, lone_number, to_number

Names = str | Sequence[str]


def listed(names: Names | float | None) -> list[str]:
    """The values of an option that may be repeated. In Python, one value needs no list."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return list(map(str, names))
    return [] if names is None else [str(names)]


def is_named(column: str, name: str) -> bool:
    """Whether this is what a user named, in whatever case and punctuation."""
    return (header_key(column) or column) == (header_key(name) or name)


def are_among(names: Collection[str], wanted: Names | None) -> np.ndarray:
    """Which names a user means, in any case. A star stands for any text.

    >>> are_among(["S1_FPKM", "S1", "GC (%)"], ["*_fpkm", "gc (%)"]).tolist()
    [True, False, True]
    """
    if not wanted:
        return np.zeros(len(names), dtype=bool)
    choices = (re.escape(name).replace(r"\*", ".*") for name in listed(wanted))
    pattern = re.compile("|".join(choices), re.IGNORECASE)
    return np.array([bool(pattern.fullmatch(name)) for name in names], dtype=bool)


def find_column(columns: Collection[str], name: str, asked_by: str) -> str:
    """The column that a user named, in whatever case and punctuation."""
    found = [name] if name in columns else [c for c in columns if is_named(c, name)]
    if len(found) != 1:
        raise InputError(f"{asked_by}: there is no column {name!r}, only {name_some(columns, 20)}.")
    return found[0]


def only_one(found: list[str], role: str, answer: str, among: Iterable[str] = ()) -> str:
    """The column that fills a role. If two could, or none `among` them all, the user is asked."""
    if len(found) == 1:
        return found[0]
    choices = name_some((column or "the row names" for column in found or among), 12)
    doubt = "could be" if found else "is not plainly any of"
    raise InputError(f"{role} {doubt} {choices}. {answer}")


def says(column: pd.Series, value: str) -> pd.Series:
    """Which cells hold this value, in any case. The numbers 1 and 1.0 are the same.

    >>> says(pd.Series(["chop", "R-CHOP", None]), "CHOP").tolist()
    [True, False, False]
    """
    return column.map(_comparable, na_action="ignore") == _comparable(value)


def as_covariate(column: pd.Series) -> pd.Series:
    """The column as numbers if it holds only numbers and gaps, and otherwise as it is."""
    known = column.dropna()
    mark = find_decimal(map(str, known), separator=",", name=str(column.name))
    numbers = {cell: to_number(str(cell), mark) for cell in known.unique()}
    words = [cell for cell, number in numbers.items() if number is None]
    if not words:
        return column.map(numbers).astype(float).replace([-np.inf, np.inf], np.nan)
    if len(numbers) - len(words) > 5:
        raise InputError(
            f"{column.name} holds numbers, but also {name_some(words, 3)}. Correct or empty those."
        )
    return column


def in_one_case(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Values that differ only in letter case or a full stop take their commonest spelling."""
    cells = cells.copy()
    for name, column in cells.items():
        usual: dict[str, str] = {}
        spellings = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        spelled = {cell: usual.setdefault(_folded(cell), cell) for cell in spellings.index}
        if changed := [f"{cell} as {new}" for cell, new in spelled.items() if cell != new]:
            notes.append(f"In {name}, read {name_some(changed)}.")
            cells[name] = column.map(spelled)
    return cells


def _folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().removesuffix(".")


def _comparable(cell: object) -> object:
    text = str(cell)
    number = None if is_gap(text) else lone_number(text)
    return _folded(text) if number is None else number
