"""How noisy a species' effects are: each gene's own error, and what shared noise adds to all."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from lymphlib.stats.moderated import shrink_variances
from lymphlib.stats.two_groups import moments, split_groups

N_CONTRASTS = 500


def effects_with_errors(
    X: pd.DataFrame,
    labels: pd.Series | ArrayLike,
    groups: tuple[Hashable, Hashable] = ("ABC", "GCB"),
) -> pd.DataFrame:
    """Each gene's `effect` (the first group's mean minus the second's), and its error `se`.

    The error is that of Smyth's moderated t, widened so that effect / se is a normal score with
    the same P value. Gaps, and samples with any other label, are left out.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"IRF4": [3, 5, 0, 2], "MME": [1, 3, 7, 9]})
    >>> ll.mixture.effects_with_errors(X, ["ABC", "ABC", "GCB", "GCB"]).round(2)
          effect    se
    IRF4     3.0  1.83
    MME     -6.0  2.42
    """
    first, second = split_groups(X, labels, groups)
    (n1, mean1, squares1), (n2, mean2, squares2) = moments(first), moments(second)
    effect = np.where(n1 * n2 > 0, mean1 - mean2, np.nan)
    squares, freedom = squares1 + squares2, n1 + n2 - 2
    # A gene that one group lacks, or with no effect at all, divides by zero.
    with np.errstate(divide="ignore", invalid="ignore"):
        # A constant gene, such as an unexpressed one, says nothing of the noise.
        variances = np.where(squares > 0, squares / freedom, np.nan)
        variances, freedom = shrink_variances(variances, freedom)
        error = np.sqrt(variances * (1 / n1 + 1 / n2))
        tail = special.stdtr(freedom, -np.abs(effect) / error)
        widened = np.abs(effect / special.ndtri(tail))
    error = np.where(np.isfinite(widened), np.maximum(error, widened), error)
    return pd.DataFrame({"effect": effect, "se": error}, X.columns)


def chance_inflation(
    X: pd.DataFrame,
    labels: pd.Series | ArrayLike,
    groups: tuple[Hashable, Hashable] = ("ABC", "GCB"),
) -> float:
    """How much wider than their errors the effects of unchanged genes can spread by chance.

    Genes rise and fall together, so a split that happens to follow one shared pattern moves
    thousands at once. We compare the samples within their groups in 500 random ways, and return
    the widest root-mean-square score. It is about 1 for independent genes.

    >>> import numpy as np, pandas as pd
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 5000)))
    >>> round(ll.mixture.chance_inflation(X, ["ABC", "GCB"] * 10), 1)
    1.0
    """
    generator = np.random.default_rng(0)  # Fixed, so that the same data give the same answer.
    first, second = split_groups(X, labels, groups)
    residuals = np.nan_to_num(np.vstack([part - moments(part)[1] for part in (first, second)]))
    lengths = np.linalg.norm(residuals, axis=0)
    varying = lengths > 1e-9 * lengths.max()
    # Each varying gene gets a variance of 1, so a contrast of length 1 gives its score.
    residuals = residuals[:, varying] / lengths[varying] * np.sqrt(len(residuals) - 2)
    draws = [generator.normal(size=(len(part), N_CONTRASTS)) for part in (first, second)]
    contrasts = np.vstack([draw - draw.mean(axis=0) for draw in draws])
    contrasts /= np.linalg.norm(contrasts, axis=0)
    spreads = np.linalg.norm(contrasts.T @ residuals, axis=1) / np.sqrt(max(varying.sum(), 1))
    return max(float(spreads.max()), 1.0)
