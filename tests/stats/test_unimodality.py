import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kurtosis, skew

from lymphlib.stats.unimodality import dip, dip_test, unimodal_clouds, unimodal_density


@given(st.integers(0, 1000), st.integers(1, 4))
def test_any_values_get_a_density_with_one_peak(seed, n_peaks):
    rng = np.random.default_rng(seed)
    density = unimodal_density(rng.normal(size=40) + 10 * rng.integers(n_peaks, size=40))
    top = density.argmax()
    assert density.sum() == pytest.approx(1)
    assert (np.diff(density[: top + 1]) >= 0).all()
    assert (np.diff(density[top:]) <= 0).all()


def test_clouds_keep_the_variances_and_shapes_but_lose_the_gap():
    rng = np.random.default_rng(0)
    two_peaks = rng.normal(0, 0.1, 500) + np.arange(500) % 2
    points = np.column_stack([rng.random(500), rng.exponential(size=500), two_peaks])
    points -= points.mean(axis=0)
    clouds = unimodal_clouds(points, 20, rng)
    np.testing.assert_allclose(np.cov(clouds[0].T, ddof=0), np.diag(points.var(axis=0)), atol=1e-9)
    assert kurtosis(clouds[..., 0], axis=None) == pytest.approx(-1.2, abs=0.15)
    assert np.abs(skew(clouds[..., 1], axis=1)).mean() > 1.2
    assert dip_test(points[:100, 2], rng)[1] < 0.01 < dip_test(clouds[0, :100, 2], rng)[1]


def test_the_dip_is_that_of_hartigans_algorithm():
    frozen = json.loads((Path(__file__).parent / "frozen/dip.json").read_text())
    np.testing.assert_allclose(dip(np.array(frozen["rows"])), frozen["dips"], rtol=0.06)


def test_two_equal_heaps_have_the_greatest_dip():
    assert dip(np.repeat([[0.0, 1.0]], 10, axis=1)) == pytest.approx(0.25)
