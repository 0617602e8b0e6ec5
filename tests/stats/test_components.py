import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from lymphlib.stats.components import principal_components


@given(st.integers(0, 1000), st.integers(5, 30), st.integers(3, 30))
def test_wide_and_long_tables_give_the_components_of_scikit_learn(seed, n_points, n_dimensions):
    points = np.random.default_rng(seed).normal(3, 1, (n_points, n_dimensions))
    exact = PCA(3, svd_solver="full").fit(points)
    scores, axes = principal_components(points, 3)
    assert_allclose(np.abs(scores), np.abs(exact.transform(points)), atol=1e-6)
    assert_allclose(np.abs(axes.T), np.abs(exact.components_), atol=1e-6)
    assert (scores.max(axis=0) >= -scores.min(axis=0)).all()


def test_points_on_a_line_have_one_component_and_then_zeros():
    scores, axes = principal_components(np.outer([0, 1, 5], [3, 4, 0]), 4)
    assert_allclose(scores[:, 0], [-10, -5, 15])
    assert not scores[:, 1:].any()
    assert not axes[:, 1:].any()


def test_copies_of_one_point_have_no_component():
    assert not principal_components(np.ones((4, 3)), 2)[0].any()
