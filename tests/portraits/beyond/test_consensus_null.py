import numpy as np
import pytest

from lymphlib.portraits import compare_with_null, null_cohort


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
