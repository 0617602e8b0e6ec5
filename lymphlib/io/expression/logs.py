"""Bring counts, linear values and cycles to log2 by gene. The first table sets the details."""

import math

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.genes import LARGEST_LOG, add_repeats, average_repeats
from lymphlib.io.expression.draft import Draft, some_values
from lymphlib.io.tables.symbols import name_repeats

DEPTH_GENES = 5_000
EVEN_DEPTHS = 0.2  # The root mean square of log2 depth.
LAST_CYCLE = 40
Logs = tuple[list[pd.DataFrame], str]  # The tables as logs, and how they were taken.


def add_up_reads(draft: Draft) -> None:
    """Rows of one gene share its reads if they are counts or transcripts, and else are probes.

    A probe that holds only zeros has measured nothing, and would dilute the others.
    """
    table = draft.table
    if not table.columns.has_duplicates:
        return
    if draft.scale == "counts" or (draft.scale == "linear" and draft.has_transcripts):
        draft.notes.append(f"Added up the repeats of {name_repeats(table.columns)}.")
        draft.table = add_repeats(table)
    else:
        is_empty = (table == 0).all().to_numpy()
        is_spare = is_empty & table.columns.isin(table.columns[~is_empty])
        draft.leave_out("gene", is_spare, "with nothing but zeros", noun="repeat")


def take_logs(drafts: list[Draft], even_depths: bool, keep_even_counts: bool) -> None:
    """Convert the tables of each scale alike, then average the probes of each gene."""
    steps = {
        "log": lambda tables: (tables, "log, used as it is"),
        "linear": _log_linear,
        "counts": lambda tables: _log_counts(tables, even_depths, keep_even_counts),
        "ct": _turn_cycles,
    }
    for scale in {draft.scale for draft in drafts}:
        alike = [draft for draft in drafts if draft.scale == scale]
        tables, how = steps[scale]([draft.table for draft in alike])
        for draft, table in zip(alike, tables, strict=True):
            draft.table = table
            draft.notes.append(f"Scale: {how}.")
    level = None
    for draft in drafts:
        genes = draft.table.columns.intersection(draft.housekeeping)
        if len(genes):
            levels = draft.table.loc[:, genes].dropna(axis=1).mean(axis=1)
            if levels.isna().any():
                raise InputError(f"No housekeeping gene is in all samples: {name_some(genes)}.")
            level = levels.mean() if level is None else level
            draft.table = draft.table.sub(levels - level, axis=0)
            draft.notes.append(f"Scaled each sample by {counted(len(genes), 'housekeeping gene')}.")
        if draft.table.columns.has_duplicates:
            draft.notes.append(f"Averaged the repeats of {name_repeats(draft.table.columns)}.")
            draft.table = average_repeats(draft.table)
        gaps = np.isnan(draft.table.to_numpy()).sum()
        if gaps:
            draft.notes.append(f"The table has {counted(gaps, 'gap')}. No gap counts as zero.")


def _log_counts(tables: list[pd.DataFrame], even_out: bool, unless_even: bool) -> Logs:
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


def _log_linear(tables: list[pd.DataFrame]) -> Logs:
    """Take log2, with a floor or a shift where the values need one."""
    lowest = np.nanmin(tables[0].to_numpy())
    if lowest < 0:
        # Background subtraction leaves negative values, whose size shows what is only noise.
        some = some_values(tables[0])
        floor = max(1, round(-np.median(some[some < 0]))) if some.min() < 0 else 1
        how = f"linear, partly negative; raised values to at least {floor}, then log2"
        return [np.log2(np.maximum(table, floor)) for table in tables], how
    if lowest == 0:
        how = "linear, with zeros; took log2(x + 1)"
        return [np.log2(np.maximum(table, 0) + 1) for table in tables], how
    return [np.log2(table.mask(table <= 0, lowest)) for table in tables], "linear; took log2"


def _turn_cycles(tables: list[pd.DataFrame]) -> Logs:
    """A cycle fewer is a doubling more, so cycles are log2 already, but upside down."""
    # Differences of Ct can be negative, and no log may pass the largest that the methods accept.
    lowest = min(np.nanmin(table.to_numpy()) for table in tables)
    last = min(LAST_CYCLE, math.floor(LARGEST_LOG + lowest))
    return [last - table for table in tables], f"Ct, where higher means less; took {last} - Ct"


def _depths(tables: list[pd.DataFrame]) -> tuple[list[np.ndarray], int]:
    """Each sample's median ratio to the first table's average sample, over well-counted genes.

    Unlike the total count, it isn't moved by a few abundant genes, such as immunoglobulins.
    Also returns the number of genes used.
    """
    first = tables[0]
    usable = (first.to_numpy() > 0).mean(axis=0) >= 0.5
    for table in tables:
        usable &= first.columns.isin(table.columns)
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
