"""Bring counts, linear values and cycles to log2. The first table sets the details."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genes import LARGEST_LOG
from lymphlib.io.expression.scales import some_values

DEPTH_GENES = 5_000
EVEN_DEPTHS = 0.2  # The root mean square of log2 depth.
LAST_CYCLE = 40
Logs = tuple[list[pd.DataFrame], str]  # The tables as logs, and how they were taken.


def log_counts(tables: Sequence[pd.DataFrame], even_out: bool, unless_even: bool) -> Logs:
    """Take log2(x + 1). First `even_out` the depths, perhaps `unless_even` already."""
    if any((table.to_numpy() < 0).any() for table in tables):
        raise InputError("Counts can't be negative. Is the scale linear, or log?")
    how = "counts or whole numbers; took log2(x + 1)"
    if even_out:
        depths, n_genes = _depths(tables)
        # So much a normalised cohort's samples differ anyway, and more when told from few genes.
        tolerance = EVEN_DEPTHS + 1 / np.sqrt(n_genes)
        if not unless_even or any(np.mean(np.log2(d) ** 2) > tolerance**2 for d in depths):
            tables = [table / d[:, None] for table, d in zip(tables, depths, strict=True)]
            how = "counts; evened out the samples' depths, then took log2(x + 1)"
    return [np.log2(table + 1) for table in tables], how


def log_linear(tables: Sequence[pd.DataFrame]) -> Logs:
    """Take log2, with a floor or a shift where the values need one."""
    lowest = np.nanmin(tables[0].to_numpy())
    if lowest < 0:
        # Background subtraction leaves negative values, whose size shows what is only noise.
        some = some_values(tables[0].to_numpy())
        floor = max(1, round(-np.median(some[some < 0]))) if some.min() < 0 else 1
        how = f"linear, partly negative; raised values to at least {floor}, then log2"
        return [np.log2(np.maximum(table, floor)) for table in tables], how
    if lowest == 0:
        how = "linear, with zeros; took log2(x + 1)"
        return [np.log2(np.maximum(table, 0) + 1) for table in tables], how
    return [np.log2(table.mask(table <= 0, lowest)) for table in tables], "linear; took log2"


def turn_cycles(tables: Sequence[pd.DataFrame]) -> Logs:
    """A cycle fewer is a doubling more, so cycles are log2 already, but upside down."""
    # Differences of Ct can be negative, and no log may pass the largest that the methods accept.
    lowest = min(np.nanmin(table.to_numpy()) for table in tables)
    last = min(LAST_CYCLE, math.floor(LARGEST_LOG + lowest))
    return [last - table for table in tables], f"Ct, where higher means less; took {last} - Ct"


def housekeeping_levels(table: pd.DataFrame, genes: pd.Index) -> pd.Series:
    """Each sample's mean log over those of the genes that all samples have."""
    means = table.loc[:, genes].dropna(axis=1).mean(axis=1)
    if means.isna().any():
        raise InputError(f"No housekeeping gene is measured in all samples: {name_some(genes)}.")
    return means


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
