"""The checks on a table of tumours × events that the readers and the trees share."""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, require_unique


def as_numbers(table: pd.DataFrame, problem: str = "is not a number") -> pd.DataFrame:
    """The table as floats, with gaps kept, once its labels are known to be sound."""
    table = pd.DataFrame(table).rename(columns=str)
    if table.empty:
        raise InputError(f"The table has {len(table)} tumours and {table.shape[1]} events.")
    require_unique(table.index, "tumours")
    require_unique(table.columns, "events")
    is_numeric = all(map(pd.api.types.is_numeric_dtype, table.dtypes))
    numbers = (table if is_numeric else table.apply(pd.to_numeric, errors="coerce")).astype(float)
    refuse_cells(~np.isfinite(numbers) & table.notna(), problem)
    return numbers


def refuse_cells(wrong: pd.DataFrame, problem: str) -> None:
    """Name the first cell that is `wrong`, if there is one."""
    rows, columns = np.nonzero(wrong.to_numpy())
    if len(rows):
        more = f" ({len(rows) - 1:,} more like it.)" if len(rows) > 1 else ""
        event, tumour = wrong.columns[columns[0]], wrong.index[rows[0]]
        raise InputError(f"The call of {event} in tumour {tumour} {problem}.{more}")
