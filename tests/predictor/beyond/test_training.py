import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ttest_ind

import lymphlib as ll
from lymphlib.predictor.beyond import training
from lymphlib.predictor.beyond.caller import call_samples

CLASSES = ("a", "b")


def simulated(seed, n_first, n_second, difference, n_genes=300):
    """The first 20 genes are higher in class a, and the next 20 in class b."""
    labels = pd.Series(np.repeat(CLASSES, [n_first, n_second]))
    shifts = difference * np.repeat([1, -1, 0], [20, 20, n_genes - 40])
    noise = np.random.default_rng(seed).normal(size=(len(labels), n_genes))
    return pd.DataFrame(noise + np.outer(labels == "a", shifts)).add_prefix("G"), labels


def train(X, labels, patients=None):
    return training.train(X, labels, CLASSES, X.index.to_series() if patients is None else patients)


def test_held_out_scores_are_those_of_a_plain_refit_in_each_fold():
    X, labels = simulated(0, 12, 18, 0.8)
    is_first, folds = (labels == "a").to_numpy(), np.arange(30) % 5
    found = training.held_out_scores(X.to_numpy(), np.array([~is_first, is_first]), folds)[1]
    for fold in range(5):
        first, second = (folds != fold) & is_first, (folds != fold) & ~is_first
        t = pd.Series(ttest_ind(X[first], X[second]).statistic, X.columns)
        up, down = t.nlargest(14).index, t.nsmallest(14).index
        levelled = X.sub((X[up].mean(axis=1) + X[down].mean(axis=1)) / 2, axis=0)
        score = levelled[up.union(down)] @ t[up.union(down)]
        high, low = score[first].mean(), score[second].mean()
        expected = (score - (high + low) / 2) / ((high - low) / 2)
        np.testing.assert_allclose(found[folds == fold], expected[folds == fold])


def test_shuffled_labels_of_real_patients_do_not_beat_chance():
    X = ll.datasets.load_rosenwald().expression.iloc[:36, :200]
    rng = np.random.default_rng(0)
    shuffled = [pd.Series(rng.permutation(["a"] * 6 + ["b"] * 30), X.index) for _ in range(40)]
    runs = [train(X, labels) for labels in shuffled]
    assert sum(run.beats_chance for run in runs) <= 2
    assert np.mean([run.error for run in runs]) == pytest.approx(0.5, abs=0.1)


def test_a_patients_replicates_do_not_vouch_for_each_other():
    X, labels = simulated(0, 8, 8, 0)
    patients = pd.Series(np.repeat(range(16), 3))
    X, labels = X.loc[patients].reset_index(drop=True), labels[patients].reset_index(drop=True)
    assert train(X, labels).beats_chance
    assert not train(X, labels, patients).beats_chance


def test_paired_samples_are_told_apart():
    X, labels = simulated(0, 10, 10, 2)
    assert train(X, labels, pd.Series(np.tile(range(10), 2))).beats_chance


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_shuffles_keep_patients_whole(seed):
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.repeat(range(15), rng.integers(1, 4, 15)))
    is_first = patient < 5
    shuffled = training._shuffle(is_first, patient, rng)
    table = pd.DataFrame({"first": shuffled}).groupby(patient)
    assert (table.nunique() == 1).all(axis=None)
    assert table["first"].first().sum() == 5


@pytest.mark.parametrize("n_first", [10, 30])
def test_the_probabilities_of_a_weak_predictor_are_not_too_sure(n_first):
    """By the training samples' own scores, nearly every call would be certain."""
    sure, right = [], []
    for seed in range(8):
        X, labels = simulated(seed, n_first, 60 - n_first, 0.45, n_genes=1000)
        model = train(X, labels).model
        new, truth = simulated(100 + seed, 50, 50, 0.45, n_genes=1000)
        calls = call_samples(model, new[model.genes], X[model.genes], is_training_cohort=True).calls
        sure.append(np.maximum(calls["p_a"], 1 - calls["p_a"]).mean())
        right.append(((calls["p_a"] > 0.5) == (truth == "a")).mean())
    assert np.mean(sure) == pytest.approx(np.mean(right), abs=0.07)


def test_the_order_of_samples_and_their_levels_change_nothing():
    X, labels = simulated(0, 10, 20, 1)
    other = train(X.add(np.arange(30) / 10, axis=0)[::-1], labels)
    pd.testing.assert_frame_equal(other.held_out, train(X, labels).held_out, atol=1e-4)


def test_a_class_needs_five_patients():
    with pytest.raises(ll.InputError, match="4 patients of a"):
        train(*simulated(0, 4, 20, 1))


def test_genes_that_vary_little_can_still_be_chosen():
    X, labels = simulated(0, 20, 20, 2, n_genes=6000)
    X.iloc[:, :40] /= 3
    assert set(train(X, labels).model.genes) <= set(X.columns[:40])
