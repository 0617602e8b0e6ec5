"""A table's columns of text, as the user's options refer to them."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.cells import find_decimal, header_key, is_gap, lone_number, to_number

Names = str | Sequence[str]


@cache
def human_genes() -> frozenset[str]:
    """The symbols of human genes, present and former, in capitals."""
    lines = Path(__file__).with_name("human_genes.txt").read_text(encoding="ascii").splitlines()
    return frozenset(symbol for line in lines if line[0] != "#" for symbol in line.split())


def listed(names: Names | None) -> list[str]:
    """The values of an option that may be repeated. In Python, one value needs no list."""
    if names is None:
        return []
    return [str(names)] if pd.api.types.is_scalar(names) else list(map(str, names))


def is_named(column: str, name: str) -> bool:
    """Whether this is what a user named, in whatever case and punctuation."""
    return (header_key(column) or column) == (header_key(name) or name)


def find_column(columns: Iterable[str], name: str, asked_by: str) -> str:
    """The column that a user named, in whatever case and punctuation."""
    columns = list(columns)
    found = [c for c in columns if c == name]
    found = found or [c for c in columns if is_named(c, name)]
    if len(found) != 1:
        raise InputError(
            f"{asked_by}: there is no column {name!r}, only {name_some(columns, most=20)}."
        )
    return found[0]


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
