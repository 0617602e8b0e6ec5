"""Allow for the number of tests."""

import numpy as np
from numpy.typing import ArrayLike

SIGNIFICANT = 0.05  # A test counts as a finding where its q is below this.


def q_values(p: ArrayLike) -> np.ndarray:
    """Benjamini and Hochberg's q for each P value, in an array of the same shape.

    Of the tests with q below 0.05, at most 5% are expected to be false discoveries. A missing P
    is no test: it isn't counted, and its q is missing.

    >>> ll.stats.q_values([0.01, 0.04, 0.03, float("nan")]).tolist()
    [0.03, 0.04, 0.04, nan]
    """
    flat = np.asarray(p, dtype=float).ravel()
    n_tests = np.count_nonzero(~np.isnan(flat))
    order = np.argsort(flat)[:n_tests]  # Missing values sort last.
    scaled = flat[order] * n_tests / np.arange(1, n_tests + 1)
    q = np.full(len(flat), np.nan)
    q[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q.reshape(np.shape(p))
