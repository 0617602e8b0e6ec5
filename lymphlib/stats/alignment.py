"""Put one value per sample in the order of a table's rows."""

import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, name_some, require_unique


def align_to(samples: pd.Index, values: pd.Series | ArrayLike, what: str) -> pd.Series:
    """Order `values` like `samples`: by label for a Series, by position for anything else."""
    if not isinstance(values, pd.Series):
        values = pd.Series(values)
        if len(values) != len(samples):
            raise InputError(f"There are {len(samples)} samples but {len(values)} {what}.")
        return values.set_axis(samples)
    if values.index.equals(samples):
        return values
    require_unique(values.index, f"samples of the {what}")
    absent = samples.difference(values.index, sort=False)
    if len(absent):
        raise InputError(f"The {what} lack these samples: {name_some(absent)}.")
    return values.loc[samples]
