from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from lymphlib import InputError
from lymphlib.datasets import fetch
from lymphlib.stats import moderated_t_test
from lymphlib.stats.counts import _in_the_middle, library_sizes, lowess

FROZEN = Path(__file__).parent / "frozen"
COUNTS = pd.read_csv(FROZEN / "voom_counts.csv", index_col=0).T.reset_index(drop=True)
SAMPLES = pd.read_csv(FROZEN / "voom_samples.csv")
PAIRED = {
    "patients": SAMPLES["patient"],
    "batch": SAMPLES["run"],
    "covariates": SAMPLES[["purity"]],
}
REPLICATES = {"patients": SAMPLES["patient"]}


@pytest.mark.parametrize(
    ("case", "groups", "model"),
    [
        ("unpaired", "visit", {}),
        ("paired", "visit", PAIRED),
        ("replicates", "arm", REPLICATES),
        ("three", "three", {}),
        ("paired_logs", "visit", PAIRED),
        ("gappy_logs", "visit", PAIRED),
        ("replicate_logs", "arm", REPLICATES),
    ],
)
def test_equals_voom_on_counts_and_limma_trend_on_logs(case, groups, model):
    X, method = (np.log2(COUNTS + 1), "limma-trend") if "logs" in case else (COUNTS, "voom")
    if case == "gappy_logs":
        X = X.mask(np.arange(X.size).reshape(X.shape) % 23 == 4)
    ours = moderated_t_test(X, SAMPLES[groups], method=method, **model).query("group == 'b'")
    theirs = pd.read_csv(FROZEN / "voom_output.csv", index_col=0).loc[case]
    assert ours["gene"].tolist() == theirs["gene"].tolist()
    figures = ["effect", "t", "p"]
    np.testing.assert_allclose(ours[figures], theirs[figures], rtol=1e-5, atol=1e-7)


@pytest.mark.needs("airway_rawcounts.csv", "airway_metadata.csv")
def test_the_airway_cells_get_vooms_genes():
    counts = pd.read_csv(fetch("airway_rawcounts.csv"), index_col=0).T
    samples = pd.read_csv(fetch("airway_metadata.csv"), index_col=0)
    tests = moderated_t_test(counts, samples["dex"], patients=samples["celltype"], method="voom")
    expected = (FROZEN / "airway_voom.txt").read_text().split()
    assert set(tests.query("q < 0.05")["gene"]) == set(expected)


def test_a_few_abundant_genes_dont_change_a_librarys_size():
    counts = np.random.default_rng(0).poisson(100, (2, 500)).astype(float)
    counts[1, :5] *= 100
    first, second = library_sizes(counts)
    assert second / first == pytest.approx(1, abs=0.02)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=30))
def test_trimming_goes_by_mean_ranks(values):
    ranks, n_cut = rankdata(values), int(0.3 * len(values))
    expected = (n_cut + 1 <= ranks) & (ranks <= len(values) - n_cut)
    assert _in_the_middle(np.array(values), 0.3).tolist() == expected.tolist()


def test_lowess_follows_a_line_past_an_outlier():
    x = np.linspace(0, 1, 60)
    y = 2 * x + np.random.default_rng(0).normal(0, 0.01, 60) + 9 * (np.arange(60) == 30)
    anchors, curve = lowess(x, y)
    np.testing.assert_allclose(curve, 2 * anchors, atol=0.02)


@pytest.mark.parametrize(
    ("counts", "cause"), [(COUNTS - 1, "negative"), (COUNTS.clip(0, 1), "10 counts")]
)
def test_what_are_no_counts_is_refused(counts, cause):
    with pytest.raises(InputError, match=cause):
        moderated_t_test(counts, SAMPLES["visit"], method="voom")
