from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lymphlib import InputError
from lymphlib.stats import adjust_hazards, compare_survival

FROZEN = Path(__file__).parent / "frozen"


@pytest.fixture
def patients():
    return pd.read_csv(FROZEN / "cox_patients.csv")


def test_ratios_and_the_check_of_proportional_hazards_equal_rs(patients):
    ours = adjust_hazards(patients, patients["group"], patients[["age", "ipi"]], reference="GCB")
    theirs = pd.read_csv(FROZEN / "cox_r.csv", index_col=0)
    np.testing.assert_allclose(ours.ratios, theirs.drop("model"), rtol=1e-4)
    whole_model = theirs.loc["model", ["p", "p_proportional"]]
    np.testing.assert_allclose([ours.groups_p, ours.proportional_p], whole_model, rtol=1e-4)
    assert ours.patients == 117
    assert list(ours.ratios.index[[0, 2, 3]]) == [
        "ABC against GCB",
        "age, per unit",
        "ipi: high against low",
    ]


def test_within_strata_the_tests_and_ratios_equal_rs(patients):
    patients = patients.dropna()
    groups, strata = patients["group"], patients["ipi"]
    crude = compare_survival(patients, groups, strata=strata)
    ours = adjust_hazards(patients, groups, patients[["age"]], reference="GCB", strata=strata)
    ratios = [crude.hazard_ratios["ratio"]["ABC"], ours.ratios["ratio"].iloc[0]]
    found = [crude.logrank_p, *ratios, ours.groups_p, ours.proportional_p]
    np.testing.assert_allclose(found, pd.read_csv(FROZEN / "strata_r.csv")["figures"], rtol=1e-4)


def test_groups_that_only_follow_a_covariate_seldom_pass():
    passed = not_proportional = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        risk = rng.normal(size=60)
        groups = pd.Series(np.where(risk + rng.normal(size=60) > 0, "a", "b"))
        samples = pd.DataFrame({"time": rng.exponential(np.exp(-risk)).round(2), "event": 1})
        found = adjust_hazards(samples, groups, pd.DataFrame({"risk": risk}), reference="a")
        passed += found.groups_p < 0.05
        not_proportional += found.proportional_p < 0.05
    assert max(passed, not_proportional) <= 3  # Chance exceeds this once in 200 tries.


@pytest.mark.parametrize(
    ("values", "message"),
    [(1.0, "same for all"), ([f"p{i}" for i in range(120)], "too many"), (np.nan, "Too few")],
)
def test_a_covariate_that_cant_be_used_is_refused(patients, values, message):
    covariates = patients.assign(other=values)[["other"]]
    with pytest.raises(InputError, match=message):
        adjust_hazards(patients, patients["group"], covariates, reference="GCB")
