import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lymphlib.stats import q_values


@given(st.lists(st.floats(0, 1), min_size=1))
def test_q_equals_scipys_and_ignores_gaps(p):
    np.testing.assert_allclose(q_values([np.nan, *p])[1:], stats.false_discovery_control(p))
