"""Columns of numbers that stand among the samples or the genes, but are neither.

A gene's length or GC content can have any name, so it is known by being unlike its neighbours.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.expression.draft import Draft, ends
from lymphlib.io.tables.features import are_among
from lymphlib.io.tables.names import (
    GENE_ID,
    NUMBERED,
    is_descriptive,
    is_gene,
    is_trait,
    numbered_alike,
)

FEWEST_GENES, SAMPLED_GENES = 15, 300
ENDS = 50  # Traits are pasted before the genes or after them.
WORDS = re.compile(r"\D*[a-z ]\D*")  # No digit, and not in capitals as symbols are.
STATISTICS: list[Callable] = [np.mean, np.median, np.max, np.min, np.sum, partial(np.std, ddof=1)]


def leave_out_strays(draft: Draft) -> None:
    """Leave out what is plainly no gene or no sample, and ask about what may not be."""
    for what, find in [("gene", _stray_genes), ("sample", _stray_samples)]:
        names = draft.names(what)
        plain, doubtful = np.array(find(draft.table)) & ~are_among(names, draft.hints.keep)
        if doubtful.any():
            raise InputError(
                f"In {draft.name}, these are unlike the other {what}s: "
                f"{name_some(names[doubtful], 8)}. Give --ignore '{names[doubtful][0]}' to leave "
                "one out, or --keep with its name if it belongs. A star stands for any text."
            )
        line = "row" if (what == "gene") == (draft.genes_in == "rows") else "column"
        draft.leave_out(what, plain, f"unlike the {what}s", noun=line)


def _stray_samples(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which are unlike the samples in both name and values; and which in only one of them.

    A cohort's samples are numbered alike. One that is so numbered may be of poor quality, and is
    doubted only if its values have nothing in common with the others'.
    """
    in_series, unnumbered = numbered_alike(table.index)
    some = table.iloc[:, :: max(1, table.shape[1] // SAMPLED_GENES)]
    is_foreign = is_odd = is_second = np.zeros(len(table), dtype=bool)
    if len(table) >= 3 and table.shape[1] >= FEWEST_GENES:
        is_foreign, is_odd = _compare(some, in_series if in_series.any() else ~in_series)
        is_foreign |= _are_summaries(some.to_numpy())
        is_second = _in_second_block(some, is_foreign | (is_odd & ~in_series))
    odd_values = is_foreign | (is_odd & ~in_series)
    odd_name = unnumbered & (in_series.sum() >= max(3, 0.8 * np.sum(~odd_values)))
    return odd_name & odd_values, (odd_name ^ odd_values) | is_second


def _compare(some: pd.DataFrame, typical: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have nothing in common with the `typical` ones, and which are merely odd."""
    low, high = some.T.quantile([0.1, 0.9]).to_numpy()
    overlaps = np.searchsorted(np.sort(low[typical]), high, side="right")
    overlaps -= np.searchsorted(np.sort(high[typical]), low) + typical
    spread, usual_spread = high - low, np.nanmedian((high - low)[typical])
    is_whole = _are_whole(some.to_numpy())
    is_unlike = (spread > 4 * usual_spread) | (spread < usual_spread / 4)
    is_unlike |= is_whole != (is_whole[typical].mean() > 0.5)

    # Genes keep much the same order in every sample, unless they were centred.
    ranks = some.rank(axis=1, pct=True)
    ranks = _unit(ranks.sub(ranks.mean(axis=1), axis=0).fillna(0).to_numpy())
    spearman = np.sum(ranks * _unit(ranks[typical].sum(axis=0) - ranks * typical[:, None]), axis=1)
    usual, chance = np.median(spearman[typical]), 1 / np.sqrt(some.shape[1])
    follows = spearman > max(usual / 2, 2 * chance)
    is_alone = (np.abs(spearman) < usual / 3) & (usual > 0.7 + chance)
    for at in np.flatnonzero(is_alone):  # A small subtype is unlike the average, but not alone.
        is_alone[at] = np.delete(np.abs(ranks @ ranks[at]), at).max() < usual / 2
    # An average of the others lacks the noise that each of them has.
    is_average = (1 - spearman < (1 - usual) / 6) & (1 - usual > chance / 20)
    is_foreign = is_alone | ((overlaps <= 0) & ~follows)
    return is_foreign, is_average | (is_unlike & ~follows)


def _are_summaries(rows: np.ndarray) -> np.ndarray:
    """Which of the first and last few rows are, up to rounding, a statistic of the rest."""
    found, rows = np.zeros(len(rows), dtype=bool), rows[:, ~np.isnan(rows).any(axis=0)]
    for at in ends(len(rows), 3):
        rest = rows[:at] if 2 * at >= len(rows) else rows[at + 1 :]
        values, genes = np.unique(rows[at], return_index=True)  # Any row shares its zeros.
        if len(rest) >= 3 and len(values) >= FEWEST_GENES:
            rounding = np.ptp(np.quantile(np.unique(rest[0]), [0.25, 0.75])) / 200
            statistics = [statistic(rest[:, genes], axis=0) for statistic in STATISTICS]
            found[at] = np.isclose(statistics, values, atol=rounding).mean(axis=1).max() > 0.9
    return found


def _in_second_block(some: pd.DataFrame, odd: np.ndarray) -> np.ndarray:
    """Where each sample has several columns, such as counts and FPKM, all but the first kind.

    Among counts, any number of columns of fractions are such a block, as groups' means are.
    """
    values = some.to_numpy()
    are_shares = ~((values < 0) | (values > 1)).any(axis=1)
    kinds = _are_whole(values) + 2 * are_shares
    sizes = Counter(kinds[~odd].tolist())
    are_blocks = len(set(sizes.values())) == 1 and min(sizes.values()) > 1
    are_fractions = np.sum(values % 1 > 0, axis=1) > np.sum(values > 0, axis=1) / 3
    among_counts = are_fractions & (_are_whole(values).mean() > 0.5)
    return ~odd & (among_counts | (are_blocks & (kinds != next(iter(sizes), 0))))


def _stray_genes(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which are traits by their names; and which are unknown, with odd values or spelling."""
    some = table.iloc[:, :: max(1, table.shape[1] // SAMPLED_GENES)]
    whole_share = _are_whole(some.to_numpy().T).mean()
    are_fractions = np.mean(some.to_numpy() % 1 > 0) > 0.5
    high, lowest = np.nanquantile(some, 0.95), some.min()
    are_positive = lowest.median() >= 0 and lowest[list(map(is_gene, some))].min() >= 0
    have_titles = some.columns.str.contains(" ").mean() > 0.5
    # A word is odd among ids and capitals, unless words name genes in the middle too.
    capitals = np.mean([name.isupper() or bool(GENE_ID.fullmatch(name)) for name in some])
    middle = table.columns[ENDS:-ENDS][:5000]
    words_are_odd = capitals > 0.7 and not any(map(WORDS.fullmatch, middle))
    plain, doubtful = np.zeros((2, table.shape[1]), dtype=bool)
    for at in ends(table.shape[1], ENDS):
        name, values = table.columns[at], table.to_numpy()[:, at]
        can_tell = len(values) >= 6 and len(set(values)) > 1
        is_other_kind = can_tell and abs(_are_whole(values) - whole_share) > 0.8
        is_centred = are_positive and np.mean(values < 0) > 0.25  # As a principal component is.
        if is_trait(name):
            is_a_genes = is_gene(name) or (have_titles and " " in name)
            plain[at] = is_other_kind or is_descriptive(name) or not is_a_genes
        elif NUMBERED.match(name):  # Most genes that our list lacks have a number, as DV200 has.
            is_far = are_fractions and np.nanmedian(values) > high
            doubtful[at] = (is_centred or (is_other_kind and is_far)) and not is_gene(name)
        else:
            is_word = words_are_odd and bool(WORDS.fullmatch(name))
            towers = np.nanmin(values) > 10 * high > 0  # As a patient's number does over counts.
            doubtful[at] = (is_centred or is_other_kind or is_word or towers) and not is_gene(name)
    # If most names hold a trait's word, it is part of how the genes are named.
    return plain & (plain.sum() < min(table.shape[1], 2 * ENDS) / 2), doubtful


def _are_whole(rows: np.ndarray) -> np.ndarray:
    return ~(rows > np.floor(rows)).any(axis=-1)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
