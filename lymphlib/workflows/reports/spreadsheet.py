"""Tables as CSV that is safe to open in a spreadsheet."""

import re

import pandas as pd

# A spreadsheet would run such text as a formula. Arm events such as +3q call nothing.
FORMULA = re.compile(r"(?![+-](\d\d?|X|Y)[pq]$)[=+\-@\t\r]")


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which a name that could run as a formula starts with an apostrophe.

    >>> print(as_csv(pd.DataFrame({"x": [-1.5, 2]}, pd.Index(["=A1", "-6q"], name="name"))), end="")
    name,x
    '=A1,-1.5
    -6q,2
    """
    table = table.reset_index(allow_duplicates=True).rename(columns=_as_text)
    for position, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            table.isetitem(position, table.iloc[:, position].map(_as_text))
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
