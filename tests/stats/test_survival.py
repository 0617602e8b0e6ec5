import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines.statistics import multivariate_logrank_test
from scipy.stats import binomtest

import lymphlib as ll
from lymphlib.stats import compare_survival
from lymphlib.stats.survival import _logrank_test

SAMPLES = pd.DataFrame(
    {
        "time": [1, 2, 2, 3, 4, 6, 7, 9, 2, 5, 6, 6, 8, 10, 11, 12],
        "event": [1, 1, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 0],
    }
)
GROUPS = pd.Series(["ABC"] * 8 + ["GCB"] * 8)


def test_matches_r():
    # survival 3.5.3: survfit(conf.type = "log-log"), survdiff and coxph.
    result = compare_survival(SAMPLES, GROUPS[::-1])
    rates = result.rates[["survival", "low", "high"]] / 100
    expected = [[0.46875, 0.1199286222, 0.7628556679], [0.75, 0.3148071137, 0.9308983171]]
    np.testing.assert_allclose(rates, expected, rtol=1e-6)
    assert result.logrank_p == pytest.approx(0.06811540486)
    ratio = result.hazard_ratios.loc["ABC", ["ratio", "low", "high"]]
    np.testing.assert_allclose(ratio, [3.392753097, 0.8321514696, 13.83254611], rtol=1e-4)


def test_numbers_at_risk_are_those_still_followed():
    times = [0, 2, 4.5, 10, 20]
    counted = [[(SAMPLES["time"][g == GROUPS] >= t).sum() for t in times] for g in ["ABC", "GCB"]]
    assert compare_survival(SAMPLES, GROUPS).at_risk(times).to_numpy().tolist() == counted


def test_no_rate_is_given_past_the_follow_up():
    rates = compare_survival(SAMPLES, GROUPS, horizon=15).rates["survival"]
    assert rates["ABC"] == 0  # Everyone has died, so the rate is known.
    assert np.isnan(rates["GCB"])


def test_a_group_without_deaths_has_no_hazard_ratio():
    groups = GROUPS.mask(GROUPS.index >= 14, "Other")
    result = compare_survival(SAMPLES, groups)
    assert result.hazard_ratios["ratio"].isna().to_dict() == {"ABC": False, "Other": True}
    assert "not estimable" in repr(result)


@pytest.mark.filterwarnings("ignore")
def test_ratios_that_cant_be_fitted_leave_the_curves_and_the_test():
    groups = GROUPS.mask(GROUPS.index.isin([5, 13]), "Other")
    result = compare_survival(SAMPLES, groups, strata=groups == "Other")
    without = compare_survival(SAMPLES, groups.mask(groups == "Other"))
    assert result.hazard_ratios["ratio"].isna().all()
    assert len(result.curves) == 3
    assert result.logrank_p == pytest.approx(without.logrank_p)


def test_where_none_or_all_have_died_the_interval_is_the_exact_binomial_one():
    early = compare_survival(SAMPLES.assign(event=GROUPS == "ABC"), GROUPS, horizon=9).rates
    none_of_three, all_of_eight = binomtest(3, 3).proportion_ci(), binomtest(0, 8).proportion_ci()
    np.testing.assert_allclose(early[["low", "high"]] / 100, [all_of_eight, none_of_three])


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_the_logrank_test_equals_lifelines(seed):
    rng = np.random.default_rng(seed)
    time, group, event = rng.integers(0, 9, 40), np.arange(40) % 3, rng.random(40) < 0.7
    patients = pd.DataFrame({"time": time, "group": group, "event": 1.0 * event, "stratum": 0})
    expected = multivariate_logrank_test(time, group, event).p_value
    assert _logrank_test(patients) == pytest.approx(expected)


def test_group_names_stay_text():
    result = compare_survival(SAMPLES, GROUPS.replace("ABC", "<b>$\\bad$"))
    assert "<b>" not in result._repr_html_()
    figure, ax = plt.subplots()
    ll.stats.plot_survival(result, ax)
    figure.canvas.draw()
    assert "<b>$\\bad$" in [text.get_text() for text in ax.texts]
    plt.close(figure)


@pytest.mark.parametrize(
    ("samples", "groups", "message"),
    [
        (SAMPLES.assign(event=SAMPLES["time"]), GROUPS, "must be 0 or 1"),
        (SAMPLES.assign(time=-1), GROUPS, "negative"),
        (SAMPLES.assign(event=0), GROUPS, "No patient has an event"),
        (SAMPLES.drop(columns="time"), GROUPS, "column.*time"),
        (SAMPLES, ["ABC"] * 16, "two groups"),
    ],
)
def test_bad_input_is_named(samples, groups, message):
    with pytest.raises(ll.InputError, match=message):
        compare_survival(samples, groups)
