"""The exact test within strata, against SciPy, R and brute force."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lymphlib.trees.beyond.exact_test import Tables, discrete_q_values, fisher_tails, odds_ratios

CELLS = st.lists(st.integers(0, 40), min_size=4, max_size=4)


def tables(*tests):
    """Each test is a list of strata, and each of those its four cells."""
    a, b, c, d = np.moveaxis(np.array(tests), 2, 0)
    return Tables(a, a + b, a + c, a + b + c + d)


@given(cells=CELLS, log_odds=st.floats(-2, 2))
def test_tails_equal_scipys(cells, log_odds):
    cells[3] += 1
    table = tables([cells])
    both, first, second, total = np.ravel(table)
    at_most, at_least = fisher_tails(table, log_odds)
    known = stats.nchypergeom_fisher(total, first, second, np.exp(log_odds))
    assert at_most[0] == pytest.approx(known.cdf(both), abs=1e-8)
    assert at_least[0] == pytest.approx(known.sf(both - 1), abs=1e-8)


@pytest.mark.parametrize("cells", [[8, 3, 4, 9], [0, 9, 7, 5], [6, 0, 2, 30], [900, 40, 70, 2000]])
def test_odds_ratio_and_interval_equal_scipys(cells):
    known = stats.contingency.odds_ratio(np.reshape(cells, (2, 2)))
    expected = [known.statistic, *known.confidence_interval()]
    assert np.ravel(odds_ratios(tables([cells]))) == pytest.approx(expected, rel=1e-5)


def test_strata_equal_the_exact_mantelhaen_test_of_r_4_2():
    strata = tables([[8, 3, 4, 9], [2, 1, 6, 11], [5, 0, 2, 3], [0, 0, 0, 0]])
    assert fisher_tails(strata)[1] == pytest.approx([0.004313758102])
    # R's own search stops at about three digits.
    assert np.ravel(odds_ratios(strata)) == pytest.approx([6.4429, 1.4893, 35.733], rel=1e-3)


@given(tests=st.lists(CELLS, min_size=1, max_size=6))
def test_discrete_q_equals_its_definition_and_is_at_most_the_usual_q(tests):
    table = tables(*[[[a, b, c, d + 1]] for a, b, c, d in tests])
    p = np.minimum(2 * np.min(fisher_tails(table), axis=0), 1)
    expected_below = np.zeros(len(p))
    for _, first, second, total in np.array(table)[:, :, 0].T:
        known, counts = stats.hypergeom(total, first, second), np.arange(first + 1)
        tails = known.pmf(counts).cumsum(), known.pmf(counts[::-1]).cumsum()
        for tail in tails:
            expected_below += [tail[2 * tail <= level * (1 + 1e-7)].max(initial=0) for level in p]
    ranks = stats.rankdata(p, "max")
    expected = [(expected_below / ranks)[p >= level].min() for level in p]
    q = discrete_q_values(p, table)
    assert q == pytest.approx(np.maximum(expected, p))
    assert (q <= stats.false_discovery_control(p) * (1 + 1e-6)).all()


def test_tests_that_can_never_pass_cost_nothing():
    table = tables([[12, 8, 18, 62]], *[[[0, 1, 1, 98]]] * 500)
    p = np.minimum(2 * np.min(fisher_tails(table), axis=0), 1)
    assert discrete_q_values(p, table)[0] == p[0] > 0.05 / 501
