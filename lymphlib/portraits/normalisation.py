"""Quantile normalisation, logs and gene centring, as steps that remember their cohort."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from lymphlib.errors import InputError, name_some
from lymphlib.genes import LARGEST_LOG
from lymphlib.portraits.tables import Table, blocks, estimator_input, positions, require_width

LEAST_MEASURED = 0.5  # Of a gene's samples, and of a sample's genes.
LEAST_SHARED = 0.8  # Of the training genes, in a new table.


class Normaliser(TransformerMixin, BaseEstimator):
    """Prepare expression for a map: the paper's three steps, in its order.

    `fit` learns the common distribution and each gene's mean, so that `transform` treats every
    later sample, even one alone, as it treated the training cohort. Genes that are constant, or
    missing in most training samples, are left out. Other gaps get the gene's mean.

    Parameters
    ----------
    quantile
        Give all samples one distribution. Tied values share the mean of their quantiles.
    log
        Take log2, for a linear signal. Without it, values that can't be logs are refused.
    centre
        Subtract each gene's mean, which leaves log fold changes.

    Attributes
    ----------
    quantiles_ : ndarray
        The common distribution, in ascending order.
    means_ : Series
        The mean of each gene that was kept, after the first two steps.

    References
    ----------
    Hopp and others (2013), section 2.1; Bolstad and others (2003) for the quantiles.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"BCL6": [1, 8], "IRF4": [2, 4], "MYC": [3, 6]})
    >>> ll.portraits.Normaliser(centre=False).fit_transform(X)
       BCL6  IRF4  MYC
    0   2.5   4.0  5.5
    1   5.5   2.5  4.0
    """

    def __init__(self, *, quantile: bool = True, log: bool = False, centre: bool = True) -> None:
        self.quantile = quantile
        self.log = log
        self.centre = centre

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Table, y: object = None) -> "Normaliser":
        """Learn the common distribution and the genes' means from samples × genes."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Table, y: object = None) -> pd.DataFrame:
        """Fit, and return the normalised training cohort."""
        table = estimator_input(X, gaps=True, least_samples=2, least_genes=2)
        self.n_features_in_ = table.shape[1]
        raw = table.to_numpy()
        varies = np.fmax.reduce(raw) > np.fmin.reduce(raw)
        kept = np.flatnonzero(varies & (np.isnan(raw).mean(axis=0) <= 1 - LEAST_MEASURED))
        if len(kept) < 2:
            raise InputError("Almost every gene is constant, or has gaps in most samples.")
        self._check_values(table, kept)
        total = np.zeros(len(kept))
        for block in blocks(*raw.shape):
            for row in np.sort(raw[block].take(kept, axis=1)):
                total += _stretch(row[~np.isnan(row)], len(kept))
        self.quantiles_ = total / len(raw)
        values = self._rescale(raw, kept)
        means = [np.nanmean(values[:, part], axis=0) for part in blocks(*values.T.shape)]
        self.means_ = pd.Series(np.concatenate(means), table.columns[kept])
        return self._finish(values, table.index)

    def transform(self, X: Table) -> pd.DataFrame:
        """Normalise samples as the training cohort was. Genes are matched by name."""
        check_is_fitted(self)
        table = estimator_input(X, gaps=True)
        if not isinstance(X, pd.DataFrame):
            require_width(table, getattr(self, "n_features_in_", table.shape[1]), self)
        return self._finish(self._rescale(table.to_numpy(), self.check(table)), table.index)

    def check(self, table: pd.DataFrame) -> np.ndarray:
        """Refuse a table that can't be normalised; else give each gene's column in it, or −1."""
        check_is_fitted(self)
        columns = positions(self.means_.index, table)
        if (columns >= 0).mean() < LEAST_SHARED:
            raise InputError(
                f"The table lacks {(columns < 0).sum():,} of the {len(columns):,} training genes: "
                f"{name_some(self.means_.index[columns < 0])}. At least {LEAST_SHARED:.0%} must "
                "be there. Is it from the same platform, with the same kind of names?"
            )
        self._check_values(table, columns)
        return columns

    def _check_values(self, table: pd.DataFrame, columns: np.ndarray) -> None:
        raw, used = table.to_numpy(), np.isin(np.arange(table.shape[1]), columns)
        measured = (~np.isnan(raw) & used).sum(axis=1)
        gappy = measured < LEAST_MEASURED * len(columns)
        if gappy.any():
            raise InputError(
                f"These samples have gaps in most genes: {name_some(table.index[gappy])}."
            )
        low = np.fmin.reduce(raw, axis=1, where=used, initial=np.inf)
        high = np.fmax.reduce(raw, axis=1, where=used, initial=-np.inf)
        flat = low == high
        if flat.any():
            raise InputError(
                f"These samples have one value for all genes: {name_some(table.index[flat])}."
            )
        if self.log and low.min() <= 0:
            raise InputError(
                f"Values go down to {low.min():g}, which has no log. "
                "Raise them to a floor, or add 1 to counts."
            )
        largest = max(high.max(), -low.min())
        if not self.log and largest > LARGEST_LOG:
            raise InputError(
                f"Values reach {largest:,.0f}, so they aren't on a log scale. Take log2 first."
            )

    def _rescale(self, raw: np.ndarray, columns: np.ndarray) -> np.ndarray:
        # Each gene's values lie together in memory, which is how the map reads them.
        values = np.empty((len(raw), len(columns)), order="F")
        for block in blocks(*raw.shape):
            rows = raw[block].take(columns, axis=1)
            rows[:, columns < 0] = np.nan
            if self.quantile:
                for row in rows:
                    measured = ~np.isnan(row)
                    row[measured] = _match_quantiles(row[measured], self.quantiles_)
            values[block] = np.log2(rows) if self.log else rows
        return values

    def _finish(self, values: np.ndarray, samples: pd.Index) -> pd.DataFrame:
        means = self.means_.to_numpy()
        np.copyto(values, means, where=np.isnan(values))
        if self.centre:
            values -= means
        return pd.DataFrame(values, samples, self.means_.index, copy=False)


def _stretch(ordered: np.ndarray, length: int) -> np.ndarray:
    """The same distribution at `length` evenly spaced quantiles."""
    if len(ordered) == length:
        return ordered
    return np.interp(np.linspace(0, len(ordered) - 1, length), np.arange(len(ordered)), ordered)


def _match_quantiles(values: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    _, tie, counts = np.unique(values, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(_stretch(quantiles, len(values)), np.cumsum(counts) - counts)
    return (sums / counts)[tie]
