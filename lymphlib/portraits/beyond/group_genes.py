"""Differential genes, with a check on shuffled groups that the t test's P values can be trusted.

Expression has long tails. In a small group, one odd sample gives some genes a tiny P value, and
Benjamini and Hochberg's q then promises more than it keeps. Shuffling shows when that is so.
"""

from functools import partial

import numpy as np
import pandas as pd

from lymphlib.stats.moderated import moderated_t_test
from lymphlib.stats.multiple_testing import q_values
from lymphlib.stats.resampling import Seed, resample

SIGNIFICANT = 0.05
SHUFFLES = 60
MOST_FOOLED = 7  # Of the shuffles. A sound test expects 3 at most, and exceeds 7 once in 100.
# The mean of a group with this many samples, and this share of all, is close enough to normal.
LARGE_GROUP, LARGE_SHARE = 30, 0.1


def differential_genes(
    X: pd.DataFrame,
    labels: pd.Series,
    batch: pd.Series | None,
    random_state: Seed,
    n_jobs: int | None,
) -> tuple[pd.DataFrame, bool]:
    """The table of `moderated_t_test`, and whether its `q` had to be taken from the shuffles."""
    tests = moderated_t_test(X, labels, batch=batch)
    sizes = labels.value_counts()
    all_large = sizes.min() >= max(LARGE_GROUP, LARGE_SHARE * sizes.sum())
    if all_large or not (tests["q"] < SIGNIFICANT).any():
        return tests, False

    # Without the groups' own means, a shuffle that resembles the true groups finds nothing either.
    residuals = X.to_numpy()[labels.notna()]
    labels = labels.dropna()
    batch = None if batch is None else batch.loc[labels.index]
    for group in labels.unique():
        rows = (labels == group).to_numpy()
        np.subtract(residuals, rows @ residuals / rows.sum(), out=residuals, where=rows[:, None])
    p = tests["p"].to_numpy()
    task = partial(_shuffle, pd.DataFrame(residuals, labels.index, copy=False), labels, batch, p)
    rounds = resample(
        task, SHUFFLES, label="Shuffles", batch_size=15, random_state=random_state, n_jobs=n_jobs
    )
    if sum(fooled for fooled, _ in rounds) <= MOST_FOOLED:
        return tests, False
    shuffled_p = sum(as_small for _, as_small in rounds) / (SHUFFLES * len(p))
    return tests.assign(q=q_values(np.maximum(p, shuffled_p))), True


def _shuffle(
    X: pd.DataFrame,
    labels: pd.Series,
    batch: pd.Series | None,
    p: np.ndarray,
    rng: np.random.Generator,
    size: int,
) -> tuple[int, np.ndarray]:
    """How many shuffles find some gene, and how many of their P values are as small as each `p`."""
    within = labels.groupby(np.zeros(len(labels)) if batch is None else batch, observed=True)
    fooled, small = 0, []
    for _ in range(size):
        tests = moderated_t_test(X, within.transform(rng.permutation), batch=batch)
        fooled += int((tests["q"] < SIGNIFICANT).any())
        small.append(tests["p"][tests["p"] < SIGNIFICANT])  # Larger ones can't change a finding.
    return fooled, np.searchsorted(np.sort(np.concatenate(small)), p, side="right")
