import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from lymphlib import InputError
from lymphlib.stats import proportion_interval


@given(st.integers(0, 500), st.integers(1, 500))
def test_wilsons_interval_equals_scipys(count, others):
    for hits in [count, count + others]:
        expected = binomtest(hits, count + others).proportion_ci(method="wilson")
        found = proportion_interval(hits, count + others)
        assert found == pytest.approx((100 * expected.low, 100 * expected.high))


def test_a_count_above_its_total_is_refused():
    with pytest.raises(InputError, match="not a proportion"):
        proportion_interval(3, 2)
