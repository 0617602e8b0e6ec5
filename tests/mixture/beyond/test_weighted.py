import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import ndtr, softmax

from lymphlib import datasets, stats
from lymphlib.errors import InputError
from lymphlib.mixture import categorise_genes, chance_inflation, effects_with_errors
from lymphlib.mixture.beyond import weighted
from lymphlib.mixture.categories import SIGNS, SPECIES

UNIT_ERRORS = {"animal_se": 1, "human_se": 1}


def planted(seed, shift=7.0, n_genes=2000, n_each=40):
    """Simulated: genes of unequal noise, `n_each` of which are in each changed category."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(9), [n_genes - 8 * n_each] + [n_each] * 8)
    errors = rng.lognormal(-1.5, 0.7, (n_genes, 2))
    effects = errors * (shift * SIGNS[truth] + rng.normal(size=(n_genes, 2)))
    columns = [*SPECIES, "animal_se", "human_se"]
    return pd.DataFrame(np.hstack([effects, errors]), columns=columns), truth


def n_sure(found):
    return ((found.genes["category"] > 0) & (found.genes["probability"] >= 0.9)).sum()


def from_patients(halves):
    tables = [effects_with_errors(X, labels) for X, labels in halves]
    effects = pd.concat(tables, axis=1).set_axis(
        ["animal", "animal_se", "human", "human_se"], axis=1
    )
    inflation = {s: chance_inflation(*half) for s, half in zip(SPECIES, halves, strict=True)}
    return effects, inflation


@pytest.mark.parametrize("seed", range(2))
def test_planted_categories_are_found_and_their_probabilities_are_not_too_high(seed):
    effects, truth = planted(seed)
    genes = categorise_genes(effects).genes
    right = genes["category"] == truth
    assert right[truth > 0].mean() > 0.95
    assert right.mean() >= genes["probability"].mean() - 0.005


def test_the_same_effect_counts_only_where_its_error_is_small():
    effects, _ = planted(0)
    effects.loc[0], effects.loc[1] = [1, 1, 0.1, 0.1], [1, 1, 1, 1]
    effects.loc[2] = [1, 1, 1000, np.inf]
    genes = categorise_genes(effects).genes
    assert genes["category"][:2].tolist() == [1, 0]
    assert genes["probability"][2] == pytest.approx(0.84, abs=0.05)  # The share of all genes.


@pytest.mark.parametrize("share_changed", [0.2, 0.5])
def test_probabilities_mean_what_they_say_where_the_animals_are_few(share_changed):
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 9, 6000) * (rng.random(6000) < share_changed)
    errors = rng.lognormal(0, 0.4, (6000, 2)) * [0.3, 0.12]
    values = SIGNS[truth] * rng.uniform(0.3, 1.2, errors.shape) + rng.normal(0, errors)
    effects = pd.DataFrame(np.hstack([values, errors]), columns=[*SPECIES, "animal_se", "human_se"])
    genes = categorise_genes(effects).genes
    genes["right"] = genes["category"] == truth
    for _, kind in genes.groupby(np.count_nonzero(SIGNS[genes["category"]], axis=1)):
        assert kind["probability"].mean() <= kind["right"].mean() + 0.1
        assert kind["right"][kind["probability"] >= 0.9].mean() >= 0.85


def test_a_weak_rise_in_the_animal_is_not_denied_amid_widespread_change():
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 1.6, (2000, 2))
    scores[:15] = rng.normal([3.5, 7], 0.2, (15, 2))
    genes = categorise_genes(pd.DataFrame(scores, columns=SPECIES).assign(**UNIT_ERRORS)).genes
    assert set(genes["meaning"][:15]) == {"up in both"}


@pytest.mark.parametrize(("shift", "spread"), [(0, 1), (0.6, 1), (0, 1.4)])
def test_noise_that_all_genes_share_is_no_sure_change(shift, spread):
    scores = np.random.default_rng(0).normal(shift, spread, (3000, 2))
    assert (
        n_sure(categorise_genes(pd.DataFrame(scores, columns=SPECIES).assign(**UNIT_ERRORS))) <= 1
    )


@pytest.mark.parametrize("columns", [SPECIES, [*SPECIES, "human_se"]])
def test_bare_effects_are_refused(columns):
    with pytest.raises(InputError, match=r"no standard errors.*animal_se"):
        categorise_genes(planted(0)[0][columns])


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([0.1, 2]))
def test_no_category_contradicts_a_sign(seed, min_effect):
    rng = np.random.default_rng(seed)
    values = rng.standard_t(2, (200, 2)) @ [[1, rng.normal()], [0, 1]] + rng.normal(0, 2, 2)
    effects = pd.DataFrame(values.round(1), columns=SPECIES)
    effects = effects.assign(human_se=0.3, animal_se=1)
    genes = categorise_genes(effects, min_effect=min_effect).genes
    signs = SIGNS[genes["category"]]
    assert ((signs == 0) | (signs == np.sign(genes[SPECIES]))).all(axis=None)
    assert genes["probability"].between(0, 1, inclusive="right").all()


def test_units_and_the_order_of_the_groups_change_nothing():
    effects, _ = planted(1, shift=4)
    expected = categorise_genes(effects).genes["category"]
    mirrored = categorise_genes(effects * [-1000, -1, 1000, 1]).genes["category"]
    assert_array_equal(mirrored, np.array([0, 2, 1, 4, 3, 6, 5, 8, 7])[expected])


def test_em_finds_the_weights_that_a_general_optimiser_finds(monkeypatch):
    monkeypatch.setattr(weighted, "TOLERANCE", 1e-12)
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(300, 2)) + 3 * SIGNS[rng.integers(9, size=300)]
    signs = np.array([0, 1, -1])
    densities = np.exp(-((scores.T[:, :, None] - 3 * signs) ** 2) / 2)
    each = np.array([densities[0][:, a] * densities[1][:, h] for a, h in SIGNS])

    def loss(logits):
        imagined = 1 / 9 + weighted.UNCHANGED_BEFOREHAND * np.eye(9)[0]
        return -np.log(softmax(logits) @ each).sum() - imagined @ np.log(softmax(logits))

    joint = softmax(minimize(loss, np.zeros(9)).x)[:, None] * each
    found = weighted.fit_posterior(*(weighted.Kernels(d, signs) for d in densities))
    assert_allclose(found, joint / joint.sum(axis=0), atol=1e-4)


def test_errors_give_the_p_values_of_the_moderated_t(study):
    X, labels, _ = study
    X = (X * np.random.default_rng(0).lognormal(0, 0.5, 300))[:6].copy()
    X.iloc[0, 0] = np.nan
    table = effects_with_errors(X, labels)
    expected = stats.moderated_t_test(X, labels).query("group == 'ABC'")
    assert_allclose(table["effect"], expected["effect"])
    assert_allclose(2 * ndtr(-table["effect"].abs() / table["se"]), expected["p"])


def test_shared_noise_raises_the_inflation_and_true_effects_do_not():
    rng = np.random.default_rng(0)
    labels, noise = pd.Series(["ABC", "GCB"] * 30), pd.DataFrame(rng.normal(size=(60, 2000)))
    assert chance_inflation(noise + 5 * np.c_[labels == "ABC"], labels) < 1.1
    assert chance_inflation(noise + np.outer(rng.normal(size=60), noise.loc[0]), labels) > 1.7


@pytest.mark.parametrize("seed", [0, 5])
def test_real_patients_with_random_labels_have_hardly_a_changed_gene(seed):
    X = datasets.load_rosenwald().expression.sample(frac=1, random_state=seed)
    halves = [(half, ["ABC", "GCB"] * (len(half) // 2)) for half in (X[: 14 + 20 * seed], X[120:])]
    effects, inflation = from_patients(halves)
    assert n_sure(categorise_genes(effects, inflation=inflation)) <= 0.001 * len(effects)
    assert n_sure(categorise_genes(effects)) <= 0.001 * len(effects)


@pytest.mark.needs("rosenwald_patients.csv")
def test_real_patients_with_true_labels_have_hundreds():
    cohort = datasets.load_rosenwald(labels=True)
    X, labels = cohort.expression, cohort.samples["subtype"]
    effects, inflation = from_patients([(X[::2], labels), (X[1::2], labels)])
    assert n_sure(categorise_genes(effects, inflation=inflation)) > 200
    assert n_sure(categorise_genes(effects)) > 200


@pytest.mark.parametrize("error", [0, -1, np.nan])
def test_an_impossible_error_is_named(error):
    effects = planted(0)[0].rename(index={3: "LMO2"})
    effects.loc["LMO2", "human_se"] = error
    with pytest.raises(InputError, match=r"human_se must be above 0.*LMO2"):
        categorise_genes(effects)
