import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lymphlib.portraits import compare_with_null, null_cohort
from lymphlib.portraits.beyond.consensus_null import random_mixtures


def test_null_keeps_means_and_covariance(toy):
    values = toy.X.to_numpy()[:, :100]
    rotated = null_cohort(values)
    np.testing.assert_allclose(rotated.mean(axis=0), values.mean(axis=0))
    np.testing.assert_allclose(np.cov(rotated.T), np.cov(values.T), atol=1e-10)
    assert not np.allclose(rotated, values, atol=1)


def test_null_tells_groups_from_a_smooth_cloud(toy):
    settings = {"k": 3, "n_null": 19, "n_resamples": 30}
    assert compare_with_null(toy.result.portraits, **settings).p[3] == 0.05
    rng = np.random.default_rng(0)
    clouds = [rng.normal(size=(50, 3)) @ rng.normal(size=(3, 40)) for _ in range(25)]
    p = [compare_with_null(c, **settings, random_state=rng).p[3] for c in clouds]
    assert np.mean(p) == pytest.approx(0.525, abs=0.17)  # Uniform, within three standard errors.


@given(st.integers(0, 1000), st.integers(1, 6))
def test_null_clouds_keep_the_covariance(seed, n_rows):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n_rows, 4))
    cloud = random_mixtures(rows, 7, rng)
    np.testing.assert_allclose(cloud.T @ cloud, rows.T @ rows, atol=1e-9)
    np.testing.assert_allclose(cloud.mean(axis=0), 0, atol=1e-9)
