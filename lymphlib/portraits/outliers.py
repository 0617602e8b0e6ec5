"""Outlier samples, and the rare spots that betray them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lymphlib.errors import counted
from lymphlib.portraits.spots import Spots
from lymphlib.portraits.tables import Table, as_table, blocks, positions
from lymphlib.stats.result import Result

EXTREME = 4  # Robust standard deviations from a gene's median.
RARE = 0.1  # What more of the samples share is a subtype, not an outlier.
LEAST_GENES = 10
LEAST_SHARE = 0.25  # Of a spot's genes.
MOST_LEFT_OUT = 0.2  # Of all genes.
MOST_RESCALING = 1.5  # Arrays differ in contrast, but a larger difference is itself suspect.
SD_PER_IQR = 0.7413


@dataclass(frozen=True, repr=False, eq=False)
class Outliers(Result):
    """What `find_outliers` found.

    Attributes
    ----------
    samples : DataFrame
        For every sample: whether it is an `outlier`, its number of `extreme_genes`, and the
        letters of its outlier `spots`.
    spots : list
        The letters of the outlier spots.
    genes : Index
        Their genes, and others that are extreme in most of the same samples and in few besides.
        Leave these out, and train again. They are at most a fifth of all genes: an outlier that
        differs more widely is another kind of sample, and its most extreme genes are taken.
    screen : Screen
        The same test, for later samples.
    """

    samples: pd.DataFrame
    spots: list[str]
    genes: pd.Index
    screen: "Screen"

    def heading(self) -> str:
        return (
            f"{counted(self.samples['outlier'].sum(), 'outlier sample')}; "
            f"{counted(len(self.spots), 'outlier spot')} with {counted(len(self.genes), 'gene')}"
        )

    def summary(self) -> pd.DataFrame:
        return self.samples.loc[self.samples["outlier"], ["extreme_genes", "spots"]]


@dataclass(frozen=True, repr=False, eq=False)
class Screen:
    """What is usual in a cohort.

    `genes` has each gene's `median` and `spread`, and its rare `spot` or "". `contrast` is the
    usual interquartile range of a sample, and `limit` the most extreme genes that it may have.
    """

    genes: pd.DataFrame
    contrast: float
    limit: float

    def apply(self, table: pd.DataFrame) -> Outliers:
        """Judge samples × genes, on a log scale and not normalised."""
        extreme = _extreme(table, self.genes, self.contrast)
        counts = extreme.sum(axis=1)
        flags = pd.DataFrame(index=table.index)
        for letter in sorted(set(self.genes["spot"]) - {""}):
            inside = extreme[:, self.genes["spot"] == letter]
            # A failed array is extreme everywhere, which says nothing about any one spot.
            least_share = np.maximum(LEAST_SHARE, 3 * counts / extreme.shape[1])
            flags[letter] = (inside.sum(axis=1) >= LEAST_GENES) & (
                inside.mean(axis=1) >= least_share
            )
        letters = [" ".join(flags.columns[row]) for row in flags.to_numpy(dtype=bool)]
        outlier = (counts > self.limit) | flags.any(axis=1)
        samples = pd.DataFrame({"outlier": outlier, "extreme_genes": counts, "spots": letters})
        spots = list(flags.columns[flags.any().to_numpy(dtype=bool)])
        return Outliers(samples, spots, self.genes.index[self.genes["spot"].isin(spots)], self)


def find_outliers(X: Table, spots: Spots, genes: pd.Index | None = None) -> Outliers:
    """Find samples with values that few others share.

    A value is extreme if it lies four robust standard deviations from its gene's median. A spot
    that at most a tenth of the samples show is an *outlier spot* if a quarter of its genes, and
    at least ten, are extreme in one of them. That sample is an outlier. So is one with over
    twice as many extreme genes as the cohort's 90th percentile, plus ten, wherever they lie.

    Parameters
    ----------
    X
        Samples × genes on a log scale, *before* quantile normalisation, which would cap the
        very values that we look for. Each sample is only shifted and scaled.
    spots
        The overexpression spots of the same samples.
    genes
        The genes to look at; by default all.
    """
    table = as_table(X, gaps=True, least_samples=2)
    genes = table.columns if genes is None else genes.intersection(table.columns, sort=False)
    quartiles = np.vstack([_quartiles(rows) for rows in _rows(table, genes)])
    contrast = float(np.median(quartiles[:, 2] - quartiles[:, 0]))
    shift, scale = _level(quartiles, contrast)
    values, columns = table.to_numpy(), positions(genes, table)
    parts = [
        _quartiles(((values[:, columns[block]] - shift) * scale).T)
        for block in blocks(len(genes), len(table))
    ]
    low, median, high = np.vstack(parts).T
    # A quiet gene's spread may be near zero by chance, or because of a floor.
    spread = SD_PER_IQR * (high - low)
    spread = np.maximum(spread, np.median(spread[spread > 0]) if (spread > 0).any() else 1)
    usual = pd.DataFrame({"median": median, "spread": spread, "spot": ""}, genes)
    extreme = _extreme(table, usual, contrast)
    most = max(RARE * len(table), 1)
    for letter, members in spots.genes.items():
        inside = genes.isin(members)
        if inside.any():
            carriers = extreme[:, inside].mean(axis=1) >= LEAST_SHARE
            if max(carriers.sum(), spots.shown[letter].sum()) <= most:
                usual.loc[inside, "spot"] = letter
    limit = 2 * np.quantile(extreme.sum(axis=1), 1 - RARE, method="lower") + LEAST_GENES
    first = Screen(usual, contrast, float(limit)).apply(table)
    # A spot is at most 2% of the map, so it may hold only the core of a contamination.
    loose = ~usual["spot"].isin(first.spots) & (extreme.sum(axis=0) <= most)
    for letter in first.spots:
        carriers = [letter in letters.split() for letters in first.samples["spots"]]
        usual.loc[loose & (extreme[carriers].mean(axis=0) > 0.5), "spot"] = letter
    found = Screen(usual, contrast, float(limit)).apply(table) if first.spots else first
    extremity = table[found.genes].std() / usual.loc[found.genes, "spread"]
    farthest = extremity.nlargest(int(MOST_LEFT_OUT * len(genes))).index
    return replace(found, genes=found.genes[found.genes.isin(farthest)])


def _rows(table: pd.DataFrame, genes: pd.Index) -> Iterator[np.ndarray]:
    """Blocks of samples, with these genes in order and gaps for those that the table lacks."""
    values, columns = table.to_numpy(), positions(genes, table)
    for block in blocks(*values.shape):
        yield np.where(columns < 0, np.nan, values[block].take(columns, axis=1))


def _extreme(table: pd.DataFrame, usual: pd.DataFrame, contrast: float) -> np.ndarray:
    median, reach = usual["median"].to_numpy(), EXTREME * usual["spread"].to_numpy()
    parts = []
    for rows in _rows(table, usual.index):
        shift, scale = _level(_quartiles(rows), contrast)
        parts.append(np.abs((rows - shift) * scale - median) > reach)
    return np.vstack(parts)


def _level(quartiles: np.ndarray, contrast: float) -> tuple[np.ndarray, np.ndarray]:
    """The shift and the scale that bring each sample to the usual level and contrast."""
    low, median, high = quartiles.T[:, :, None]
    scale = np.divide(contrast, high - low, out=np.ones_like(low), where=high > low)
    return median, scale.clip(1 / MOST_RESCALING, MOST_RESCALING)


def _quartiles(rows: np.ndarray) -> np.ndarray:
    """Of each row, without its gaps. Many times faster than ``np.nanquantile``."""
    last = np.maximum((~np.isnan(rows)).sum(axis=1, keepdims=True) - 1, 0)
    ranks = np.rint(last * np.array([0.25, 0.5, 0.75])).astype(int)
    return np.take_along_axis(np.sort(rows, axis=1), ranks, axis=1)
