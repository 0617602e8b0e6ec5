"""Remove a known batch effect."""

import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, name_some
from lymphlib.portraits.tables import Table, as_table
from lymphlib.stats.alignment import align_to

LEAST_IN_BATCH = 3  # One sample would become the cohort's mean, and two each other's mirror image.


def remove_batches(
    X: Table, batch: pd.Series | ArrayLike, *, skip_small: bool = False
) -> pd.DataFrame:
    """Shift each batch so that every gene has the same mean in all. `X` is on a log scale.

    Whatever else differs between the batches goes too, so each should hold a like mix of patients.
    A batch of under three samples is refused, or with `skip_small` left as it is.

    >>> ll.portraits.remove_batches([[1], [2], [3], [7], [8], [9]], list("aaabbb"))[0].tolist()
    [4.0, 5.0, 6.0, 4.0, 5.0, 6.0]
    """
    table = as_table(X, gaps=True)
    batch = align_to(table.index, batch, "batches")
    if batch.isna().any():
        raise InputError(f"These samples have no batch: {name_some(table.index[batch.isna()])}.")
    members = batch.groupby(batch, observed=True).indices
    small = [name for name, rows in members.items() if len(rows) < LEAST_IN_BATCH]
    if small and not skip_small:
        raise InputError(
            f"A batch needs at least {LEAST_IN_BATCH} samples for its shift to be told from "
            f"theirs, and these have fewer: {name_some(small)}. Join them, or leave them out."
        )
    values, overall = table.to_numpy().copy(), table.mean().to_numpy()
    for rows in members.values():
        if len(rows) >= LEAST_IN_BATCH:
            values[rows] -= table.iloc[rows].mean().to_numpy() - overall
    return pd.DataFrame(values, table.index, table.columns, copy=False)
