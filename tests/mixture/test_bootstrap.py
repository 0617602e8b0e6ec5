import numpy as np
import pytest
from numpy.testing import assert_allclose

from lymphlib.errors import InputError
from lymphlib.mixture import (
    TwoSpeciesMixture,
    bootstrap_mixture,
    example_parameters,
    simulate_effects,
)


@pytest.fixture(scope="module")
def separated():
    effects, _ = simulate_effects(example_parameters(12), 2000, random_state=0)
    return TwoSpeciesMixture().fit(effects)


def test_errors_match_the_closed_forms_of_separate_clusters(separated):
    result = bootstrap_mixture(separated, 80, random_state=0)
    fit, errors = result.estimates, result.standard_errors
    counts = fit["weight"] * 2000
    assert_allclose(errors["weight"], np.sqrt(counts * (1 - fit["weight"])) / 2000, rtol=0.3)
    assert_allclose(errors["mean human"][1:7], (fit["sd human"] / np.sqrt(counts))[1:7], rtol=0.3)
    assert errors.loc[0, "mean human"] == 0
    assert result.summary().loc[0, "correlation"] == "–"
    assert "80 resamples" in repr(result)


def test_one_resample_is_refused(separated):
    with pytest.raises(InputError, match="at least 2"):
        bootstrap_mixture(separated, 1)
