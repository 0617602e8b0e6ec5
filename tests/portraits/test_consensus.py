import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage

from lymphlib import InputError, consensus_cluster
from lymphlib.portraits.consensus import _cluster_draws, _consensus, _cut

KS = [2, 3, 4, 5, 6]


def test_same_draws_give_the_output_of_consensus_cluster_plus():
    frozen = json.loads((Path(__file__).parent / "frozen/consensus.json").read_text())
    clusters = _cluster_draws(1 - np.corrcoef(frozen["data"]), KS, np.array(frozen["draws"]))
    result = _consensus([clusters], KS, pd.RangeIndex(25))
    np.testing.assert_allclose(list(result.matrices.values()), frozen["matrices"], atol=1e-6)
    np.testing.assert_array_equal(result.labels.T, frozen["labels"])


@given(st.integers(0, 1000), st.integers(7, 70), st.sampled_from(["single", "average"]))
def test_cut_agrees_with_scipy(seed, n, method):
    tree = linkage(np.random.default_rng(seed).normal(size=(n, 3)), method)
    for ours, theirs in zip(_cut(tree, KS), cut_tree(tree, KS).T, strict=True):
        np.testing.assert_array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


def test_clear_groups_have_no_ambiguous_pair(toy):
    result = consensus_cluster(toy.result.portraits, n_resamples=60)
    assert result.labels[3].tolist() == [1] * 20 + [2] * 20 + [3] * 20
    apart = 1200 / 1770
    assert result.summary().loc[3, ["ambiguous", "area"]].tolist() == pytest.approx([0, apart])
    assert result.cdf()[3].iloc[[0, 99, 100]].tolist() == pytest.approx([apart, apart, 1])


def test_a_cluster_of_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3, 50))[[0] * 10 + [1] * 10 + [2]] + rng.normal(0, 0.2, (21, 50))
    assert consensus_cluster(X, 3, n_resamples=50).summary().loc[3, "sizes"] == "10, 10, 1"


def test_any_number_of_jobs_gives_one_result(toy):
    one, two = (consensus_cluster(toy.result.portraits, n_resamples=120, n_jobs=n) for n in (1, 2))
    assert one.matrices[5].equals(two.matrices[5])


BAD = {
    "k_of_one": ({"k": 1}, "k must be"),
    "k_above_the_samples": ({"k": 49}, "48 samples"),
    "fraction_in_percent": ({"fraction": 80}, "fraction"),
    "no_resamples": ({"n_resamples": 0}, "at least 1"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_setting_is_refused(toy, case):
    settings, message = BAD[case]
    with pytest.raises(InputError, match=message):
        consensus_cluster(toy.result.portraits, **settings)


def test_flat_portrait_is_refused(toy):
    with pytest.raises(InputError, match="no correlation: S03"):
        consensus_cluster(toy.result.portraits.mul(toy.X.index != "S03", axis=0))
