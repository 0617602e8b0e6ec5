"""Fisher's exact test within strata, for thousands of 2 × 2 tables at once.

Given its margins and an odds ratio, a table's first cell has Fisher's noncentral hypergeometric
distribution. Over strata, the test is of the sum of those cells (Birch 1964), as in R's
``mantelhaen.test(exact = TRUE)``. With one stratum it is Fisher's own test.

References
----------
Birch (1964). The detection of partial association, I: the 2 × 2 case. Journal of the Royal
Statistical Society B 26, 313–324.

Heyse (2011). A false discovery rate procedure for categorical data. Recent Advances in
Biostatistics, 43–58.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lymphlib.stats.multiple_testing import q_values

TESTS_AT_ONCE = 256
ROUNDING = 1e-7
WIDEST_LOG_ODDS, HALVINGS = 20.0, 30  # Bisection finds a log odds ratio to 7 decimals.


class Tables(NamedTuple):
    """Counts of tumours, as tests × strata: with both traits, the first, the second, and in all."""

    both: np.ndarray
    first: np.ndarray
    second: np.ndarray
    total: np.ndarray

    def only(self, tests: np.ndarray) -> "Tables":
        return Tables(*(counts[tests] for counts in self))

    def cross_products(self) -> tuple[np.ndarray, np.ndarray]:
        """Mantel and Haenszel's terms: their sums over strata are in the ratio of the odds."""
        both, first, second, total = self
        size = np.maximum(total, 1)
        return both * (total - first - second + both) / size, (first - both) * (
            second - both
        ) / size


def fisher_tails(tables: Tables, log_odds: np.ndarray | float = 0) -> tuple[np.ndarray, np.ndarray]:
    """The chances of at most, and of at least, as many tumours with both traits as there are."""
    observed = tables.both.sum(axis=1)
    at_most, at_least = np.ones((2, len(observed)))
    for tests, chances in _distributions(tables, log_odds):
        count = np.arange(chances.shape[1])
        at_most[tests] = chances.sum(axis=1, where=count <= observed[tests, None])
        at_least[tests] = chances.sum(axis=1, where=count >= observed[tests, None])
    return at_most, at_least


def discrete_q_values(
    p: np.ndarray, tables: Tables, log_odds: np.ndarray | float = 0
) -> np.ndarray:
    """Benjamini and Hochberg's q, in Heyse's form for counts. Each `p` is a doubled tail.

    The usual form expects every test to give P ≤ t with the chance t. A test of rare events can
    give only a few P values, and perhaps no small one, so this form takes each test's real chance.
    An excess is judged against `log_odds` where that is above 0, and a deficit where it is below.
    """
    levels, level_of = np.unique(p, return_inverse=True)
    expected = np.zeros(len(levels) + 1)  # The tests that chance puts between two levels.
    for side, bound in [(1, np.minimum), (-1, np.maximum)]:
        for _, chances in _distributions(tables, bound(log_odds, 0)):
            from_the_end = chances[:, ::side]
            possible_p = 2 * from_the_end.cumsum(axis=1)
            counts = (from_the_end > 0) & (possible_p <= 1 + ROUNDING)
            places = np.searchsorted(levels * (1 + ROUNDING), possible_p[counts])
            expected += np.bincount(places, from_the_end[counts], len(expected))
    return np.maximum(q_values(expected.cumsum()[level_of] / max(len(p), 1)), p)


def odds_ratios(tables: Tables) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The odds ratio by conditional maximum likelihood, and the ends of its exact 95% interval.

    With an empty cell the ratio is 0 or infinite, and the interval has one finite end. Where the
    margins allow only one table, the ratio is NaN.
    """
    concordant, discordant = (terms.sum(axis=1) for terms in tables.cross_products())
    # From a rough ratio, the chances near the observed count are far from underflow.
    rough = np.log((concordant + 0.5) / (discordant + 0.5))
    observed = tables.both.sum(axis=1)
    shifts = np.zeros((3, len(rough)))
    for tests, chances in _distributions(tables, rough[:, None]):
        excess = np.arange(chances.shape[1]) - observed[tests, None]
        shifts[0, tests] = _shift_until(chances, excess, 0)
        shifts[1, tests] = _shift_until(chances, excess >= 0, 0.025)
        shifts[2, tests] = _shift_until(chances, excess > 0, 0.975)
    ratio, low, high = np.exp(rough + shifts)
    is_least, is_most = concordant == 0, discordant == 0
    ratio = np.select([is_least & is_most, is_least, is_most], [np.nan, 0, np.inf], ratio)
    return ratio, np.where(is_least, 0, low), np.where(is_most, np.inf, high)


def _shift_until(chances: np.ndarray, values: np.ndarray, mean: float) -> np.ndarray:
    """The change in each row's log odds ratio at which its rising `values` have this mean."""
    with np.errstate(divide="ignore"):
        logs = np.log(chances)
    shift, step = np.zeros(len(chances)), WIDEST_LOG_ODDS
    for _ in range(HALVINGS):
        shifted = _as_chances(logs + np.outer(shift, np.arange(logs.shape[1])))
        step /= 2
        shift += np.where((shifted * values).sum(axis=1) < mean, step, -step)
    return shift


def _distributions(
    tables: Tables, log_odds: np.ndarray | float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Some tests of like size at a time, with the chances that 0, 1, 2, ... tumours have both."""
    odds = log_odds + np.zeros(tables.total.shape)
    log_factorial = np.append(0, np.log(np.arange(1, tables.total.max(initial=0) + 1)).cumsum())
    by_size = np.argsort(np.minimum(tables.first, tables.second).sum(axis=1), kind="stable")
    for start in range(0, len(by_size), TESTS_AT_ONCE):
        tests = by_size[start : start + TESTS_AT_ONCE]
        chances = np.empty(0)
        for stratum in range(odds.shape[1]):
            _, first, second, total = (counts[tests, stratum, None] for counts in tables)
            both = np.arange(np.minimum(first, second).max() + 1)
            logs = both * odds[tests, stratum, None]
            for cell in [both, first - both, second - both, total - first - second + both]:
                logs -= np.where(cell < 0, np.inf, log_factorial.take(cell, mode="clip"))
            here = _as_chances(logs)
            chances = np.array(list(map(np.convolve, chances, here))) if stratum else here
        yield tests, chances


def _as_chances(logs: np.ndarray) -> np.ndarray:
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
