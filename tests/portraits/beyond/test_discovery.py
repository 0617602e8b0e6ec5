from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from benchmarks.subtype_rates import (
    CONTINUA,
    PLANTED,
    finds_groups,
    modules,
    programmes,
    reports_subtypes,
    uneven_noise,
)
from lymphlib import InputError
from lymphlib.datasets import load_lenz
from lymphlib.portraits import analyse, discover_subtypes, force_subtypes, load_map, remove_batches
from lymphlib.portraits.beyond.consensus_null import random_mixtures
from lymphlib.portraits.beyond.refits import match_groups
from lymphlib.portraits.beyond.separation import has_border, null_p, tightest_clusters


def portrayed(X, **settings):
    return analyse(X, n_subtypes=None, **settings)


@pytest.fixture(scope="module")
def found(toy):
    return discover_subtypes(portrayed(toy.X, size=12), n_refits=5)


def test_at_most_a_tenth_of_continua_get_subtypes():
    outcomes = [reports_subtypes(kind, 40, seed) for kind in CONTINUA for seed in range(8)]
    assert np.mean(outcomes) <= 0.1


@pytest.mark.parametrize("kind", [kind for kind in PLANTED if "3 SD, and" not in kind])
def test_planted_groups_are_found_in_their_number(kind):
    """Without the kind that lies at the limit of the search, as the manual's table shows."""
    assert finds_groups(kind, 90, seed=0)


def test_a_few_noisy_samples_are_no_subtype():
    outcomes = []
    for rng in np.random.default_rng(0).spawn(80):
        X = uneven_noise(24, rng) + rng.normal(8, 2, 600)
        outcomes.append(discover_subtypes(portrayed(X), n_refits=1).n_subtypes > 0)
    assert np.mean(outcomes) <= 0.1


def test_groups_under_stronger_gradients_are_stable_and_new_samples_get_theirs(tmp_path):
    rng, groups = np.random.default_rng(0), np.arange(300) % 3
    X = modules(groups, 4) + programmes(300, rng) + rng.normal(size=(300, 600))
    X = pd.DataFrame(X + rng.normal(8, 2, 600))
    found = discover_subtypes(portrayed(X[:150]), n_refits=5)
    assert found.samples["stability"].mean() > 0.95

    found.map.save(tmp_path / "map.npz")
    new = analyse(X[150:], on=load_map(tmp_path / "map.npz"))
    subtypes = pd.concat([found.samples, new.samples])["subtype"].fillna("")
    assert adjusted_rand_score(subtypes, groups) > 0.98
    by_plain_distance = replace(found.map.centroids, axes=None).assign(new.portraits)["subtype"]
    assert adjusted_rand_score(by_plain_distance, groups[150:]) < 0.98


def test_two_groups_that_a_gradient_stretches_stay_two():
    rng, groups = np.random.default_rng(0), np.arange(200) % 2
    X = rng.normal(size=(200, 400))
    X[:, :80] += 2.5 * (groups[:, None] == np.arange(80) // 40)
    X[:, 200:] += np.outer(rng.normal(size=200), rng.normal(size=200))
    analysis = portrayed(X)
    assert (
        adjusted_rand_score(tightest_clusters(analysis.portraits.to_numpy(), 2, rng), groups) < 0.1
    )
    subtypes = discover_subtypes(analysis, n_refits=1).samples["subtype"]
    assert adjusted_rand_score(subtypes, groups) == 1


def test_outliers_join_the_subtype_that_they_are_like(toy, found):
    assert found.samples.index[found.samples["outlier"]].tolist() == toy.contaminated
    assert adjusted_rand_score(found.samples["subtype"], toy.groups) == 1
    assert (found.samples["stability"] == 1).all()
    assert found.refits.tolist() == [3] * 5
    assert found.borders[["first", "second"]].sum(axis=1).tolist() == ["12", "13", "23"]


def test_no_more_subtypes_than_were_asked_for(toy):
    assert discover_subtypes(portrayed(toy.new, size=12), 2, n_refits=1).n_subtypes == 2


def test_a_failed_array_is_in_no_subtype(toy):
    X = toy.new.copy()
    X.loc["S10"] = np.random.default_rng(0).permutation(X.loc["S10"])
    samples = discover_subtypes(portrayed(X, size=12), n_refits=2).samples
    assert samples.index[samples["subtype"].isna()].tolist() == ["S10"]
    assert samples["stability"].isna().equals(samples["subtype"].isna())


def test_forced_subtypes_of_noise_are_marked_and_unstable():
    noise = np.random.default_rng(0).normal(size=(40, 400))
    samples = force_subtypes(portrayed(noise), 4, n_refits=10).samples
    assert set(samples["subtype"]) == {f"{number} (forced)" for number in range(1, 5)}
    assert samples["stability"].median() < 0.7
    assert analyse(noise).samples["stability"].median() > 0.9  # With the map held fixed.


def test_stability_foretells_the_whole_analysis_on_most_of_the_samples():
    rng = np.random.default_rng(1)
    X = pd.DataFrame(
        rng.normal(size=(50, 300)) + rng.normal(size=(50, 4)) @ rng.normal(size=(4, 300))
    )
    whole = force_subtypes(portrayed(X, size=10), 4).samples
    agreement = []
    for _ in range(10):
        part = force_subtypes(portrayed(X.sample(40, random_state=rng), size=10), 4, n_refits=1)
        original = pd.factorize(whole["subtype"][part.samples.index])[0]
        again = match_groups(pd.factorize(part.samples["subtype"])[0], original)
        agreement.append(np.mean(again == original))
    assert whole["stability"].mean() == pytest.approx(np.mean(agreement), abs=0.1)
    assert np.mean(agreement) < 0.9


@pytest.mark.parametrize("count", [2, 5])
def test_the_forced_number_is_given_whatever_the_spots_offer(toy, count):
    assert force_subtypes(portrayed(toy.new, size=10), count, n_refits=1).n_subtypes == count


def test_impossible_numbers_are_refused(found):
    with pytest.raises(InputError, match="2 to 20 subtypes, not 21"):
        force_subtypes(found, 21)
    with pytest.raises(InputError, match="at least 2"):
        discover_subtypes(found, 1)


def test_new_samples_get_their_subtype_unless_they_are_of_a_new_kind(toy, found):
    assert analyse(toy.new, on=found.map).samples["subtype"].equals(found.samples["subtype"])
    new_kind = toy.new.iloc[:3].copy()
    new_kind.iloc[:, :60] -= 2
    new_kind.iloc[:, 300:360] += 2
    samples = analyse(new_kind, on=found.map).samples
    assert samples[["subtype", "stability"]].isna().all(axis=None)


def test_lenzs_subtypes_are_his_batches_and_go_with_them():
    X = load_lenz().expression.iloc[::3, ::3]
    is_chop = np.arange(414)[::3] < 181
    subtypes = discover_subtypes(portrayed(X, size=20), n_refits=1).samples["subtype"]
    assert adjusted_rand_score(subtypes.fillna(""), is_chop) > 0.95
    assert discover_subtypes(portrayed(remove_batches(X, is_chop), size=20)).n_subtypes == 0


def test_a_batch_that_is_tiny_or_unknown_is_refused(toy):
    with pytest.raises(InputError, match="have fewer: b"):
        remove_batches(toy.X, ["a"] * 58 + ["b"] * 2)
    with pytest.raises(InputError, match="no batch: S59"):
        remove_batches(toy.X, ["a"] * 59 + [None])


def test_a_tight_group_beside_a_scattered_one_needs_only_a_shallow_valley():
    rng = np.random.default_rng(0)
    tight, other = rng.normal(size=(2, 200, 6))
    other[:, 0] = 9 + 3 * other[:, 0]
    assert not has_border(tight, other, 0.01)
    assert has_border(tight, other * [1, 3, 3, 3, 3, 3], 0.01)


def test_the_two_arms_of_a_horseshoe_have_no_border():
    angles = np.linspace(-2.6, 2.6, 400)
    points = np.column_stack([np.sin(angles), np.cos(angles)])
    assert not has_border(points[:200], points[200:], 0.01)


def test_the_null_is_calibrated_on_cuts_of_noise():
    rng, p = np.random.default_rng(0), []
    for _ in range(60):
        points = rng.normal(size=(20, 8))
        labels = tightest_clusters(points, 2, rng)
        p.append(null_p(points[labels == 0], points[labels == 1], 15, rng))
    assert 0.35 < np.mean(p) < 0.65
    assert np.mean(np.array(p) < 0.01) <= 0.05


@given(st.integers(0, 1000), st.integers(1, 6))
def test_null_clouds_keep_the_covariance(seed, n_rows):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n_rows, 4))
    cloud = random_mixtures(rows, 7, rng)
    np.testing.assert_allclose(cloud.T @ cloud, rows.T @ rows, atol=1e-9)
    np.testing.assert_allclose(cloud.mean(axis=0), 0, atol=1e-9)


@pytest.mark.parametrize(
    ("refit", "matched"),
    [
        ([1, 1, 1, 0, 0], [0, 0, 0, 1, 1]),
        ([0, 0, 0, 0, 0], [0, 0, 0, 0, 0]),
        ([2, 2, 0, 1, 1], [0, 0, -1, 1, 1]),
        ([-1] * 5, [-1] * 5),
    ],
    ids=["renamed", "merged", "split", "none found"],
)
def test_a_refits_groups_take_each_number_once(refit, matched):
    assert match_groups(np.array(refit), np.array([0, 0, 0, 1, 1])).tolist() == matched
