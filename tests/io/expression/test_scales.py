import numpy as np
import pandas as pd
import pytest

from lymphlib import InputError, read_expression
from lymphlib.datasets import load_lenz, load_rosenwald
from lymphlib.io import read_alike


def cohort(level=8.0, spread=2.0, genes=300):
    rng = np.random.default_rng(1)
    values = rng.normal(level, spread, genes) + rng.normal(0, 0.7, (30, genes))
    return pd.DataFrame(values).add_prefix("Sample", axis=0).add_prefix("gene")


@pytest.mark.parametrize("genes", [22, 300])
@pytest.mark.parametrize(("level", "spread"), [(8, 2), (0, 0), (3, 1.5), (25, 2)])
def test_linear_values_give_back_their_logs(level, spread, genes):
    logs = cohort(level, spread, genes)
    stated = "log" if level > 18 else None  # So high, a panel's logs could be Ct values.
    np.testing.assert_array_equal(read_expression(logs, scale=stated), logs)
    np.testing.assert_allclose(read_expression(2**logs), logs, atol=1e-12)


@pytest.mark.parametrize("load", [load_lenz, load_rosenwald])
def test_real_cohorts_on_either_scale(load):
    logs = load().expression.iloc[:, :1100]
    for table in [logs, 2**logs]:
        np.testing.assert_allclose(read_expression(table, genes_in="columns"), logs, atol=1e-9)


def test_tpm_with_zeros_matches_its_usual_log():
    logs = cohort(2, 3).clip(lower=0)
    np.testing.assert_array_equal(read_expression(logs), logs)
    np.testing.assert_allclose(read_expression(2**logs - 1), logs, atol=1e-12)


def test_counts_lose_their_depth_but_keep_an_abundant_gene():
    logs = cohort(11, 1)
    logs.iloc[:10, 0] = 22  # It would take most of those samples' totals.
    rng = np.random.default_rng(2)
    counts = (2**logs).mul(rng.uniform(0.3, 3, 30), axis=0).apply(rng.poisson)
    found = read_expression(counts)
    assert found.attrs["scale"] == "counts"
    assert (found - logs).mean(axis=1).std() < 0.08


def test_estimated_counts_lose_their_depth_too():
    logs, rng = cohort(7, 3), np.random.default_rng(2)
    counts = (2**logs).mul(rng.uniform(0.3, 3, 30), axis=0).apply(rng.poisson)
    shared_reads = rng.random(counts.shape).round(2) * (counts > 0) * (np.arange(300) % 2)
    found = read_expression(counts + shared_reads)
    assert found.attrs["scale"] == "counts"
    assert (found - logs).median(axis=1).std() < 0.08


@pytest.mark.parametrize("digits", ["%.1f", "%.2f", "%.3g"])
def test_rounded_tpm_are_no_counts(save, digits):
    tpm = 2 ** cohort(6, 4).clip(lower=0) - 1
    assert read_expression(save(tpm.to_csv(float_format=digits))).attrs["scale"] == "linear"


def test_a_patients_counts_are_scaled_to_the_reference():
    counts = (2 ** cohort(12, 1)).round()
    reference, deeper = read_alike([counts, counts.iloc[:1] * 5])
    np.testing.assert_allclose(deeper, reference.iloc[:1])


def test_a_patients_zero_does_not_change_the_conversion():
    linear = 2 ** cohort(2, 2)
    patient = linear.iloc[:1].copy()
    patient.iloc[0, 0] = 0
    reference, found = read_alike([linear, patient])
    np.testing.assert_allclose(found.iloc[0, 1:], reference.iloc[0, 1:])
    assert found.iloc[0, 0] == reference.min(axis=None)


def test_negative_signal_is_raised_to_the_size_of_the_noise():
    signal = pd.DataFrame({"MME": [-30, -50, -70, 20], "MYC": [64, 128, 256, 1024]})
    assert (2 ** read_expression(signal)).round().min().tolist() == [50, 64]


def test_counts_against_logs_are_refused():
    with pytest.raises(InputError, match="counts and another logs"):
        read_alike([cohort(), (2 ** cohort()).round()])


def test_a_slip_among_logs_does_not_make_them_linear():
    logs = cohort()
    logs.iloc[3, 5] = 812.5
    with pytest.raises(InputError, match=r"apart from gene5.*--scale"):
        read_expression(logs)


def test_logged_samples_among_linear_ones_are_refused():
    mixed = 2 ** cohort()
    mixed.iloc[4] = cohort().iloc[4]
    with pytest.raises(InputError, match="look logged or blank: Sample4"):
        read_expression(mixed)


def test_a_sample_without_counts_is_refused():
    counts = (2 ** cohort()).round()
    counts.iloc[2] = 0
    with pytest.raises(InputError, match="no counts: Sample2"):
        read_expression(counts, keep="Sample2")


@pytest.mark.parametrize("seed", range(10))
def test_a_panel_of_low_linear_values_is_not_taken_for_logs(seed):
    logs = np.random.default_rng(seed).normal(np.linspace(-1, 1.5, 22), 0.9, (40, 22))
    linear = pd.DataFrame(2**logs).add_prefix("Sample", axis=0).add_prefix("gene")
    try:
        assert read_expression(linear).attrs["scale"] == "linear"
    except InputError as error:
        assert "--scale" in str(error)
    assert read_expression(np.log2(8 * linear + 1)).attrs["scale"] == "log"


@pytest.mark.parametrize("top", [1, 100])
def test_shares_are_a_question(top):
    shares = top / (1 + 2 ** cohort(0, 2))
    with pytest.raises(InputError, match=f"between 0 and {top}.*--scale"):
        read_expression(shares)
    np.testing.assert_array_equal(read_expression(shares, scale="log"), shares)
