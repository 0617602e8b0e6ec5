import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

from lymphlib import InputError
from lymphlib.datasets import load_lenz, load_rosenwald
from lymphlib.portraits import analyse


def flagged(result):
    return result.samples.index[result.samples["outlier"]].tolist()


def test_planted_groups_are_the_subtypes(toy):
    samples = toy.result.samples
    assert samples.columns.tolist() == ["subtype", "stability", "outlier"]
    assert adjusted_rand_score(samples["subtype"], toy.groups) == 1
    assert (samples["stability"] == 1).all()


def test_contamination_is_found_and_its_genes_leave_the_map(toy):
    assert flagged(toy.result) == toy.contaminated
    assert toy.markers.isin(toy.result.outliers.genes).mean() >= 0.9
    assert not toy.result.map.som.nodes_.index.isin(toy.result.outliers.genes).any()


def test_correction_can_be_declined(toy):
    result = analyse(toy.X, size=20, correct=False)
    assert flagged(result) == toy.contaminated
    assert len(result.map.som.nodes_) == 900


def test_clean_cohort_has_no_outlier_and_gets_the_largest_map_that_it_fills(toy):
    result = analyse(toy.new)
    assert flagged(result) == []
    assert result.map.som.size_ == 30


@pytest.mark.parametrize("n_samples", [10, 30, 100])
def test_noise_has_no_outlier(n_samples):
    assert flagged(analyse(np.random.default_rng(0).normal(size=(n_samples, 2000)), size=20)) == []


def test_failed_array_is_flagged_without_costing_the_subtypes_their_genes(toy):
    X = toy.new.copy()
    X.loc["S10"] = np.random.default_rng(0).permutation(X.loc["S10"])
    result = analyse(X, size=20)
    assert flagged(result) == ["S10"]
    assert not result.outliers.genes.isin(X.columns[:180]).any()


def test_gaps_and_constant_genes_leave_the_subtypes(toy):
    X = toy.X.mask(np.random.default_rng(0).random(toy.X.shape) < 0.05).assign(floor=1.0)
    result = analyse(X, size=20)
    assert adjusted_rand_score(result.samples["subtype"], toy.groups) == 1
    assert flagged(result) == toy.contaminated


def test_training_patients_get_their_own_results_on_the_frozen_map(toy):
    again = analyse(toy.X, on=toy.result.map)
    assert again.portraits.equals(toy.result.portraits)
    assert_frame_equal(again.samples, toy.result.samples)


@pytest.mark.parametrize(
    "rows", [slice(None), slice(20), slice(45, 46)], ids=["all", "pure", "one"]
)
def test_new_patients_get_their_group(toy, rows):
    new = analyse(toy.new.iloc[rows, 850::-1], on=toy.result.map)
    assert new.samples["subtype"].equals(toy.result.samples["subtype"].iloc[rows])
    assert flagged(new) == []


def test_new_kind_of_contamination_is_flagged_on_the_frozen_map(toy):
    patient = toy.new.iloc[:1].copy()
    patient.iloc[0, 500:560] += 5
    assert flagged(analyse(patient, on=toy.result.map)) == ["S00"]


def test_batch_is_refused_until_it_is_recentred(toy):
    batch = toy.new + np.random.default_rng(5).normal(0, 1, 900)
    with pytest.raises(InputError, match="differ as a group"):
        analyse(batch, on=toy.result.map)
    result = analyse(batch, on=toy.result.map, recentre=True)
    assert result.samples["subtype"].equals(toy.result.samples["subtype"])
    assert flagged(result) == []


def test_real_batch_is_refused_and_the_same_batch_is_not():
    X = load_lenz().expression
    frozen = analyse(X.iloc[181::2], size=20, n_resamples=10).map
    assert len(analyse(X.iloc[182::2], on=frozen).samples) == 116
    with pytest.raises(InputError, match="differ as a group"):
        analyse(X.iloc[:181], on=frozen)


def test_recentring_a_few_patients_is_refused(toy):
    with pytest.raises(InputError, match="20 or more"):
        analyse(toy.new.iloc[:5], on=toy.result.map, recentre=True)


def test_new_patients_that_are_not_logged_are_refused(toy):
    with pytest.raises(InputError, match="log scale"):
        analyse(2**toy.new, on=toy.result.map)


def test_transposed_table_is_refused(toy):
    with pytest.raises(InputError, match="samples in rows"):
        analyse(toy.X.T)


def test_too_few_samples_are_refused(toy):
    with pytest.raises(InputError, match="at least 8"):
        analyse(toy.X.iloc[:5])


def test_samples_that_differ_only_in_brightness_are_refused():
    X = pd.DataFrame(np.add.outer(np.arange(10.0), np.arange(100) / 16))
    with pytest.raises(InputError, match="nothing to map"):
        analyse(X)


@pytest.mark.parametrize("seed", range(8))
def test_modules_far_larger_than_a_spot_each_give_a_subtype(seed):
    groups = np.kron(np.eye(4), np.ones((12, 100)))
    X = 2 * groups + np.random.default_rng(seed).normal(size=groups.shape)
    subtypes = analyse(X, n_resamples=2).samples["subtype"]
    assert adjusted_rand_score(subtypes, groups.argmax(axis=1)) == 1


@pytest.mark.parametrize("seed", range(4))
def test_contamination_of_quiet_genes_in_a_real_cohort_makes_a_spot(seed):
    X, rng = load_rosenwald().expression.copy(), np.random.default_rng(seed)
    markers = rng.choice(X.std().nsmallest(1500).index, 200, replace=False)
    victims = rng.choice(X.index, 3, replace=False)
    X.loc[victims, markers] += 4
    outliers = analyse(X, n_subtypes=None, correct=False).outliers
    assert outliers.samples.loc[victims, "outlier"].all()
    assert np.isin(markers, outliers.genes).mean() > 0.9


def test_outliers_that_differ_widely_take_only_a_fifth_of_the_genes_off_the_map(toy):
    X = toy.new.copy()
    X.iloc[:3, 200:560] += 5 * np.kron(np.eye(3), np.ones(120))
    X.iloc[0, 200:240] += 6
    result = analyse(X, size=20, n_subtypes=None)
    assert flagged(result) == ["S00", "S01", "S02"]
    assert result.outliers.screen.genes["spot"].isin(result.outliers.spots).mean() > 0.25
    assert len(result.map.som.nodes_) == 720
    assert X.columns[200:240].isin(result.outliers.genes).all()
