"""Tests between two groups of samples, for all genes at once."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from lymphlib.errors import InputError, counted
from lymphlib.stats.alignment import align_to

# Per gene: the number of measured samples, their mean, and their sum of squared deviations.
Moments = tuple[np.ndarray, np.ndarray, np.ndarray]


def moments(values: np.ndarray) -> Moments:
    """Count, mean and sum of squares of each column, leaving gaps out."""
    gaps = np.isnan(values)
    count = len(values) - gaps.sum(axis=0, dtype=float)
    deviations = np.where(gaps, 0.0, values)
    mean = deviations.sum(axis=0) / np.maximum(count, 1)
    deviations -= mean
    deviations[gaps] = 0
    squares = np.einsum("ij,ij->j", deviations, deviations)
    # A constant such as 0.1 leaves rounding error, which would pass for a tiny variance.
    squares[squares <= count * (1e-12 * mean) ** 2] = 0
    return count, mean, squares


def t_statistic(
    first: Moments, second: Moments, *, equal_var: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """Student's (pooled) or Welch's t, and its degrees of freedom.

    t is NaN for a gene that varies in neither group, or has fewer than two values in one.
    """
    (n1, mean1, squares1), (n2, mean2, squares2) = first, second
    with np.errstate(divide="ignore", invalid="ignore"):
        if equal_var:
            freedom = n1 + n2 - 2.0
            variance = (squares1 + squares2) / freedom * (1 / n1 + 1 / n2)
        else:
            part1, part2 = squares1 / (n1 * (n1 - 1)), squares2 / (n2 * (n2 - 1))
            variance = part1 + part2
            freedom = variance**2 / (part1**2 / (n1 - 1) + part2**2 / (n2 - 1))
        testable = (variance > 0) & (n1 > 1) & (n2 > 1)
        return np.where(testable, (mean1 - mean2) / np.sqrt(variance), np.nan), freedom


def t_p_value(t: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    """The two-sided P value of t."""
    return 2 * special.stdtr(freedom, -np.abs(t))


def t_test(
    X: pd.DataFrame,
    labels: pd.Series | ArrayLike,
    groups: tuple[Hashable, Hashable] = ("ABC", "GCB"),
    *,
    equal_var: bool = True,
) -> pd.DataFrame:
    """Test each gene: the `difference` of means (first group minus second), `t` and `p`.

    Samples with any other label are left out, and so are gaps.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"IRF4": [3, 5, 0, 2]})
    >>> ll.stats.t_test(X, ["ABC", "ABC", "GCB", "GCB"]).round(2)
          difference     t     p
    IRF4         3.0  2.12  0.17
    """
    first, second = (moments(part) for part in split_groups(X, labels, groups))
    t, freedom = t_statistic(first, second, equal_var=equal_var)
    difference = np.where((first[0] > 0) & (second[0] > 0), first[1] - second[1], np.nan)
    return pd.DataFrame({"difference": difference, "t": t, "p": t_p_value(t, freedom)}, X.columns)


def rank_sum_test(
    X: pd.DataFrame,
    labels: pd.Series | ArrayLike,
    groups: tuple[Hashable, Hashable] = ("ABC", "GCB"),
) -> pd.DataFrame:
    """Wilcoxon's rank-sum test of each gene, by the normal approximation with ties corrected.

    `auc` is the chance that a sample of the first group exceeds one of the second.
    """
    from scipy.stats import mannwhitneyu  # Slow to import, and no command needs it.

    first, second = split_groups(X, labels, groups)
    test = mannwhitneyu(first, second, method="asymptotic", nan_policy="omit")
    pairs = (~np.isnan(first)).sum(axis=0) * (~np.isnan(second)).sum(axis=0)
    return pd.DataFrame({"auc": test.statistic / pairs, "p": test.pvalue}, X.columns)


def split_groups(
    X: pd.DataFrame, labels: pd.Series | ArrayLike, groups: tuple[Hashable, Hashable]
) -> list[np.ndarray]:
    """The rows of `X` in each of the two groups."""
    labels = align_to(X.index, labels, "labels")
    values = X.to_numpy(dtype=float)
    parts = [values[labels.isin([group]).to_numpy()] for group in groups]
    for group, part in zip(groups, parts, strict=True):
        if len(part) < 2:
            raise InputError(f"Group {group} has {counted(len(part), 'sample')}; a test needs 2.")
    return parts
