"""Cox models fitted all at once, against R's coxph (see freeze_cox_each.R)."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lymphlib as ll

PATIENTS = pd.read_csv(Path(__file__).with_name("cox_each_patients.csv"))
COXPH = pd.read_csv(Path(__file__).with_name("cox_each_coxph.csv"), index_col=[0, 1])
MODELS = {
    "alone": {},
    "adjusted": {"covariates": PATIENTS[["age", "stage"]]},
    "stratified": {"covariates": PATIENTS[["age"]], "strata": PATIENTS["site"]},
}


@pytest.mark.parametrize("model", MODELS)
def test_equals_coxph_with_ties_gaps_and_separation(model):
    expected = COXPH.loc[model].copy()
    # R warns, and prints the point at which it gave up.
    assert expected.loc["never_dies", "ratio"] < 1e-6
    expected.loc["never_dies", ["ratio", "low", "high", "p"]] = [0, np.nan, np.nan, np.nan]
    found = ll.stats.cox_by_feature(PATIENTS, PATIENTS[expected.index], **MODELS[model])
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_carriers_who_all_die_first_have_an_infinite_ratio():
    samples = pd.DataFrame({"time": range(1, 41), "event": 1})
    found = ll.stats.cox_by_feature(samples, pd.DataFrame({"first": samples["time"] <= 3})).iloc[0]
    assert found["ratio"] == np.inf
    assert found[["low", "high", "p"]].isna().all()
    assert found["p_score"] < found["p_likelihood_ratio"] < 1e-4


def test_a_feature_that_adds_nothing_has_no_figures():
    features = PATIENTS[["stage", "site"]].assign(constant=1, unknown=np.nan)
    found = ll.stats.cox_by_feature(PATIENTS, features, PATIENTS[["stage"]], PATIENTS["site"])
    assert found.isna().all(axis=None)


def test_a_repeated_or_separating_covariate_leaves_the_features_ratio_sound():
    features, never_dies = PATIENTS[["harmful"]], PATIENTS["never_dies"]
    covariates = PATIENTS[["age", "never_dies"]].assign(months=12 * PATIENTS["age"])
    found = ll.stats.cox_by_feature(PATIENTS, features, covariates)
    expected = ll.stats.cox_by_feature(PATIENTS[never_dies == 0], features, PATIENTS[["age"]])
    np.testing.assert_allclose(found.iloc[:, :-1], expected.iloc[:, :-1], rtol=1e-4)


@given(seed=st.integers(0, 10**6), n=st.integers(1, 25))
def test_swapping_carriers_and_others_inverts_any_ratio(seed, n):
    rng = np.random.default_rng(seed)
    samples = pd.DataFrame({"time": rng.integers(6, size=n), "event": rng.integers(2, size=n)})
    has = rng.random(n) < 0.3
    found = ll.stats.cox_by_feature(samples, pd.DataFrame({"has": has, "lacks": ~has}))
    with np.errstate(divide="ignore"):
        np.testing.assert_allclose(found["ratio"]["has"], 1 / found["ratio"]["lacks"], rtol=1e-4)
    assert not 0 < found["ratio"]["has"] < 1e-4
