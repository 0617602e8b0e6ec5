"""Bring counts, linear values and cycles to log2, in place. The first table sets the details."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.expression.scales import some_values

DEPTH_GENES = 5_000
EVEN_DEPTHS = 0.2  # The root mean square of log2 depth.
LAST_CYCLE = 40


def log_counts(tables: Sequence[pd.DataFrame], even_out: bool, unless_even: bool) -> str:
    """Take log2(x + 1), and say how. First `even_out` the depths, perhaps `unless_even` already."""
    arrays = [own_values(table) for table in tables]
    if min(map(np.nanmin, arrays)) < 0:
        raise InputError("Counts can't be negative. Is the scale linear, or log?")
    how = "counts or whole numbers; took log2(x + 1)"
    if even_out:
        depths, n_genes = _depths(tables)
        # So much a normalised cohort's samples differ anyway, and more when told from few genes.
        tolerance = EVEN_DEPTHS + 1 / np.sqrt(n_genes)
        if not unless_even or any(np.mean(np.log2(d) ** 2) > tolerance**2 for d in depths):
            for array, of_samples in zip(arrays, depths, strict=True):
                array /= of_samples[:, None]
            how = "counts; evened out the samples' depths, then took log2(x + 1)"
    for array in arrays:
        array += 1
        np.log2(array, out=array)
    return how


def log_linear(tables: Sequence[pd.DataFrame]) -> str:
    """Take log2, with a floor or a shift where the values need one, and say how."""
    arrays = [own_values(table) for table in tables]
    lowest = np.nanmin(arrays[0])
    if lowest < 0:
        # Background subtraction leaves negative values, whose size shows what is only noise.
        some = some_values(arrays[0])
        floor = max(1, round(-np.median(some[some < 0]))) if some.min() < 0 else 1
        shift, how = 0, f"linear, partly negative; raised values to at least {floor}, then log2"
    elif lowest == 0:
        floor, shift, how = 0, 1, "linear, with zeros; took log2(x + 1)"
    else:
        floor, shift, how = lowest, 0, "linear; took log2"
    for array in arrays:
        array[array <= (floor if lowest < 0 else 0)] = floor
        array += shift
        np.log2(array, out=array)
    return how


def turn_cycles(tables: Sequence[pd.DataFrame]) -> str:
    """A cycle fewer is a doubling more, so cycles are log2 already, but upside down."""
    for table in tables:
        np.subtract(LAST_CYCLE, table.to_numpy(), out=own_values(table))
    return f"Ct, where higher means less; took {LAST_CYCLE} - Ct"


def level_by_housekeeping(table: pd.DataFrame, genes: pd.Index, level: float | None) -> float:
    """Shift each sample's logs until these genes' mean is `level`, or else the cohort's mean."""
    means = table.loc[:, genes].dropna(axis=1).mean(axis=1)
    if means.isna().any():
        raise InputError(f"No housekeeping gene is measured in all samples: {name_some(genes)}.")
    level = means.mean() if level is None else level
    own_values(table)[:] -= (means.to_numpy() - level)[:, None]
    return level


def own_values(table: pd.DataFrame) -> np.ndarray:
    """The array behind a table that we made from one array, to change without a large copy."""
    values = table.to_numpy()
    values.flags.writeable = True  # Under copy-on-write, pandas hands out read-only views.
    return values


def _depths(tables: Sequence[pd.DataFrame]) -> tuple[list[np.ndarray], int]:
    """Each sample's median ratio to the first table's average sample, over well-counted genes.

    Unlike the total count, it isn't moved by a few abundant genes, such as immunoglobulins.
    Also returns the number of genes used.
    """
    first = tables[0]
    usable = (first.to_numpy() > 0).mean(axis=0) >= 0.5
    for table in tables:
        usable &= first.columns.isin(table.columns[~table.columns.duplicated(keep=False)])
    totals = np.sum(first.to_numpy(), axis=0, where=first.to_numpy() > 0)
    genes = first.columns[usable][np.argsort(-totals[usable], kind="stable")[:DEPTH_GENES]]
    if genes.empty:
        raise InputError("No gene is counted in most samples, so their depths are unknown.")
    counts = [table.loc[:, genes] for table in tables]
    logs = [np.log(table.where(table > 0)) for table in counts]
    depths = [np.exp((table - logs[0].mean()).median(axis=1)) for table in logs]
    for found in depths:
        if found.isna().any():
            raise InputError(
                f"These samples have no counts: {name_some(found.index[found.isna()])}."
            )
    return [found.to_numpy() for found in depths], len(genes)
