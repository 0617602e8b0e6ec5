import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from lymphlib.errors import InputError
from lymphlib.mixture import (
    NotConverged,
    TwoSpeciesMixture,
    example_parameters,
    fitting,
    simulate_effects,
)
from lymphlib.mixture.categories import Limits

# Typed from equation 3 of the paper, so that a slip in the library's own table would show.
SIGNS = np.array([[0, 1, -1, 1, -1, 0, 0, 1, -1], [0, 1, -1, -1, 1, 1, -1, 0, 0]]).T
UNCORRELATED = [0, 5, 6, 7, 8]


def log_joint(values, weights, means, covariances):
    parts = zip(weights, means, covariances, strict=True)
    return np.array([np.log(w) + multivariate_normal(m, c).logpdf(values) for w, m, c in parts])


def awkward(seed, n_pairs=300):
    """Heavy tails, a shift and a correlation: nothing like the model, so its bounds bind."""
    rng = np.random.default_rng(seed)
    return rng.standard_t(2, (n_pairs, 2)) @ [[1, rng.normal()], [0, 1]] + rng.normal(size=2)


def best_nearby(model, values):
    """What a general optimiser reaches from the fit, on a likelihood written afresh."""
    floor = np.diag((model.min_sd * model.noise_) ** 2)
    roots = np.linalg.cholesky(model.covariances_ - floor + 1e-12 * np.eye(2))
    start = np.column_stack([np.log(model.weights_), model.means_, roots[:, [0, 1, 1], [0, 0, 1]]])
    low, high = np.full((2, 9, 6), np.inf) * [[[-1]], [[1]]]
    edges = SIGNS * model.min_effect * model.noise_
    low[:, 1:3] = np.where(SIGNS < 0, -np.inf, edges)
    high[:, 1:3] = np.where(SIGNS > 0, np.inf, edges)
    low[UNCORRELATED, 4] = high[UNCORRELATED, 4] = 0

    def loss(flat):
        table = flat.reshape(9, 6)
        roots[:, [0, 1, 1], [0, 0, 1]] = table[:, 3:]
        covariances = floor + roots @ roots.mT
        gaps = values - table[:, None, 1:3]
        distances = ((gaps @ np.linalg.inv(covariances)) * gaps).sum(axis=2)
        heights = softmax(table[:, 0]) / (2 * np.pi * np.sqrt(np.linalg.det(covariances)))
        return -logsumexp(np.log(heights)[:, None] - distances / 2, axis=0).sum()

    bounds = list(zip(low.ravel(), high.ravel(), strict=True))
    return -minimize(loss, start.ravel(), method="SLSQP", bounds=bounds, tol=1e-9).fun


def test_recovers_known_parameters():
    truth = example_parameters(5)
    fit = TwoSpeciesMixture().fit(simulate_effects(truth, 65_000, random_state=0)[0])
    errors = (fit.summary() - truth).abs().max()
    assert errors["weight"] < 0.005
    assert errors["correlation"] < 0.12
    assert errors.drop(["weight", "correlation"]).max() < 0.05


@pytest.mark.parametrize("separation", [6, 30])
def test_finds_categories_when_most_genes_change(separation):
    truth = example_parameters(separation).assign(weight=1 / 9)
    effects, categories = simulate_effects(truth, 2000, random_state=0)
    fit = TwoSpeciesMixture().fit(effects)
    assert (fit.predict(effects) == categories).mean() > 0.97
    assert_allclose(fit.summary()["sd human"], truth["sd human"], rtol=0.2)


def test_likelihood_and_posterior_match_scipy(model, effects):
    joint = log_joint(effects, model.weights_, model.means_, model.covariances_)
    assert model.log_likelihood_ == pytest.approx(logsumexp(joint, axis=0).sum(), rel=1e-12)
    assert model.score(effects) * len(effects) == pytest.approx(model.log_likelihood_)
    assert_allclose(model.predict_proba(effects), softmax(joint, axis=0).T, atol=1e-12)
    table = model.categorise(effects)
    assert_array_equal(table["category"], joint.argmax(axis=0))
    assert_allclose(table["probability"], softmax(joint, axis=0).max(axis=0))


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_constraints_hold_exactly_and_the_likelihood_never_falls(seed):
    fit = TwoSpeciesMixture().fit(awkward(seed))
    assert (fit.means_[SIGNS == 0] == 0).all()
    assert (fit.means_ * SIGNS >= 0).all()
    assert (fit.covariances_[UNCORRELATED, 0, 1] == 0).all()
    assert_array_equal(fit.covariances_, fit.covariances_.mT)
    assert fit.weights_.sum() == pytest.approx(1)
    assert (np.diff(fit.history_) > -1e-9).all()


@pytest.mark.parametrize("min_effect", [0, 1.5])
@pytest.mark.parametrize("seed", range(6))
def test_a_general_optimiser_finds_nothing_better(seed, min_effect):
    values = awkward(seed)
    fit = TwoSpeciesMixture(min_effect=min_effect).fit(values)
    assert best_nearby(fit, values) == pytest.approx(fit.log_likelihood_, abs=1e-5)


def peaks_of(values, fit):
    """The log-likelihood that each start reaches, in the units of the values."""
    pairs, limits = values / fit.noise_, Limits(fit.min_sd)
    starts = [fitting.start(pairs, cut, limits) for cut in fitting.CUTS]
    peaks = [fitting.climb(start, pairs, limits, 1e-12, 1000)[1][-1] for start in starts]
    return np.array(peaks) - len(pairs) * np.log(fit.noise_).sum()


def test_the_default_fit_is_the_highest_peak_that_any_start_reaches():
    winners = set()
    for seed in range(8):
        fit = TwoSpeciesMixture().fit(awkward(seed))
        peaks = peaks_of(awkward(seed), fit)
        assert fit.log_likelihood_ == pytest.approx(peaks.max())
        winners.add(peaks.argmax())
    assert len(winners) == len(fitting.CUTS)  # No one start would have done.


@pytest.mark.parametrize("seed", range(20, 25))
def test_a_chance_gain_does_not_carve_up_one_cloud_of_unchanged_genes(seed):
    effects = np.random.default_rng(seed).normal(size=(2000, 2))
    effects[:200] += [10, -10]
    called = TwoSpeciesMixture().fit(effects).predict(effects)
    assert (called[200:] == 0).mean() > 0.7


@pytest.mark.needs(
    "GSE10846.Metadata.txt",
    "homologeneData.rda",
    "humanid_hgu133plus2_id.rda",
    "immgen_17aug_commonRNA_normalized.txt.gz",
    "immgen_rnaRowLabels.txt",
)
def test_real_effects_get_the_highest_peak_though_it_starts_out_behind(mouse_and_human):
    fit = TwoSpeciesMixture().fit(mouse_and_human)
    lower, _, highest = sorted(peaks_of(mouse_and_human.to_numpy(), fit))
    assert fit.log_likelihood_ == pytest.approx(highest)
    assert highest > lower + 10


def test_that_optimiser_does_improve_a_fit_stopped_early():
    fit = TwoSpeciesMixture(tol=1e-2).fit(awkward(0))
    assert best_nearby(fit, awkward(0)) > fit.log_likelihood_ + 0.1


def test_those_cases_include_a_correlated_mean_held_at_zero():
    assert any((TwoSpeciesMixture().fit(awkward(seed)).means_[1:5] == 0).any() for seed in range(6))


def test_min_effect_keeps_means_away_from_zero():
    fit = TwoSpeciesMixture(min_effect=2).fit(awkward(0))
    assert (fit.means_ * SIGNS / fit.noise_)[SIGNS != 0].min() == pytest.approx(2)


@settings(max_examples=10)
@given(st.integers(0, 100), st.floats(-6, 6), st.integers(0, 1))
def test_rescaling_one_species_changes_no_category(seed, power, species):
    values = awkward(seed)
    rescaled = values * np.where(np.arange(2) == species, 10**power, 1)
    expected = TwoSpeciesMixture().fit(values).predict(values)
    assert_array_equal(TwoSpeciesMixture().fit(rescaled).predict(rescaled), expected)


def test_swapping_the_groups_mirrors_the_categories(model, effects):
    mirrored = np.array([0, 2, 1, 4, 3, 6, 5, 8, 7])[model.predict(effects)]
    assert_array_equal(TwoSpeciesMixture().fit(-effects).predict(-effects), mirrored)


def test_columns_are_found_by_name(model, effects):
    shuffled = effects[["human", "animal"]].rename(columns=str.title).assign(note="x")
    assert_array_equal(TwoSpeciesMixture().fit(shuffled).means_, model.means_)
    named_dog = effects[["human", "animal"]].rename(columns={"animal": "dog"})
    assert_array_equal(model.predict(named_dog), model.predict(effects))


def test_no_component_collapses_onto_repeated_points_or_an_outlier():
    values = np.vstack([np.random.default_rng(0).normal(size=(300, 2)), [[5, 5]] * 9, [[90, -90]]])
    fit = TwoSpeciesMixture().fit(values)
    narrowest = np.linalg.eigvalsh(fit.covariances_ / np.outer(fit.noise_, fit.noise_)).min()
    assert narrowest == pytest.approx(fit.min_sd**2)
    assert fit.predict([[5, 5], [90, -90]]).tolist() == [1, 3]


@pytest.mark.parametrize("n_pairs", [50, 500, 5000])
def test_pure_noise_is_all_category_zero(n_pairs):
    noise = np.random.default_rng(0).normal(size=(n_pairs, 2))
    fit = TwoSpeciesMixture().fit(noise)
    assert not fit.predict(noise).any()
    assert_allclose(fit.covariances_[0], np.diag((noise**2).mean(axis=0)))


def test_a_spike_of_unexpressed_genes_does_not_capture_category_zero(model, effects):
    silent = effects[:3000].assign(animal=0.0)
    fit = TwoSpeciesMixture().fit(pd.concat([effects, silent], ignore_index=True))
    assert_allclose(fit.means_, model.means_)
    assert fit.n_pairs_ == len(effects)


def test_zeros_from_rounding_are_kept(effects):
    assert TwoSpeciesMixture().fit(effects.round(1)).n_pairs_ == len(effects)


def test_samples_follow_the_fit(model):
    drawn, categories = model.sample(200_000, random_state=0)
    assert_allclose(np.bincount(categories) / len(drawn), model.weights_, atol=0.003)
    assert_allclose(drawn.groupby(categories).mean(), model.means_, atol=0.03)
    assert_allclose(drawn[categories == 1].cov(), model.covariances_[1], atol=0.01)


def test_an_unconverged_fit_is_an_error_and_leaves_no_result(effects):
    unfinished = TwoSpeciesMixture(max_iter=1)
    with pytest.raises(NotConverged, match="did not converge in 1 steps"):
        unfinished.fit(effects)
    assert not hasattr(unfinished, "weights_")


def refused(effects, message):
    with pytest.raises(InputError, match=message):
        TwoSpeciesMixture().fit(effects)


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_gaps_are_named(effects, gap):
    with_gap = effects.rename(index={7: "LMO2"})
    with_gap.loc["LMO2", "human"] = gap
    refused(with_gap, "missing or infinite for LMO2")


def test_a_repeated_gene_is_named(effects):
    refused(effects.rename(index={1: "LMO2", 2: "LMO2"}), "more than once: LMO2")


@pytest.mark.parametrize("count", [0, 49])
def test_too_few_pairs(effects, count):
    refused(effects[:count], f"Too few pairs: there are {count}")


def test_a_constant_species(effects):
    refused(effects.assign(animal=0.0), "Every animal effect is 0")


def test_text_for_a_number(effects):
    refused(effects.assign(animal="high"), "must be numbers")


def test_wrong_shapes():
    refused(np.ones((100, 3)), "two columns")
    refused(np.ones(100), "must be a table")


def test_an_absurd_effect_is_named(effects):
    refused(pd.concat([effects, effects[:1].set_axis(["IGHM"]) * 1e9]), "IGHM.*log scale")


def test_impossible_settings(effects):
    with pytest.raises(InputError, match="min_sd"):
        TwoSpeciesMixture(min_sd=0).fit(effects)
