"""Fisher's exact test against any odds ratio, for thousands of 2 × 2 tables at once."""

import numpy as np


def fisher_tails(
    both: np.ndarray, first: np.ndarray, second: np.ndarray, total: np.ndarray, log_odds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chances of at most, and of at least, `both` tumours with two events, for many pairs.

    This is Fisher's noncentral hypergeometric distribution, which SciPy takes one pair at a time.
    """
    log_factorial = np.append(0, np.log(np.arange(1, total.max(initial=0) + 1)).cumsum())
    at_most, at_least = np.ones((2, len(both)))
    rarer, commoner = np.minimum(first, second), np.maximum(first, second)
    for size in np.unique(rarer):
        rows, k = np.flatnonzero(rarer == size), np.arange(size + 1)
        only_commoner = commoner[rows, None] - k
        neither = total[rows, None] - size - only_commoner
        logs = k * log_odds[rows, None] - log_factorial[k] - log_factorial[size - k]
        logs -= log_factorial[only_commoner] + log_factorial[np.maximum(neither, 0)]
        logs[neither < 0] = -np.inf
        chances = np.exp(logs - logs.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        at_most[rows] = chances.sum(axis=1, where=k <= both[rows, None])
        at_least[rows] = chances.sum(axis=1, where=k >= both[rows, None])
    return at_most, at_least
