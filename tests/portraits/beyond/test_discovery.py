from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from benchmarks.subtype_rates import (
    CURVED,
    NO_GROUPS,
    PLANTED,
    REPLICATES,
    finds_groups,
    has_gap,
    logs,
    modules,
    programmes,
    purity,
    without_groups,
)
from lymphlib import InputError, workflows
from lymphlib.datasets import load_breast_cancers, load_golub, load_lenz, load_sarcomas
from lymphlib.portraits import analyse, discover_subtypes, force_subtypes, load_map, remove_batches
from lymphlib.portraits.beyond import discovery, divisions
from lymphlib.portraits.beyond.discovery import match_groups


def portrayed(X, **settings):
    return analyse(X, n_subtypes=None, **settings)


@pytest.fixture(autouse=True)
def fewer_null_clouds(monkeypatch):
    """P allows for their number, and the benchmark of rates uses them all."""
    monkeypatch.setattr(discovery, "N_NULL", 30)


@pytest.fixture(scope="module")
def found(toy):
    return discover_subtypes(portrayed(toy.X, size=12), n_refits=5)


@pytest.mark.parametrize("kind", [kind for kind in NO_GROUPS if kind != CURVED])
def test_at_most_a_tenth_of_each_kind_of_cloud_gets_subtypes(kind):
    outcomes = [without_groups(kind, 30, seed, size=4).n_subtypes > 0 for seed in range(10)]
    assert np.mean(outcomes) <= 0.1


def test_curved_gradients_are_divided_but_mostly_graded_as_continua():
    found = [without_groups(CURVED, 48, seed, size=4) for seed in range(4)]
    verdicts = pd.concat([each.divisions.dropna(subset="dip") for each in found])["verdict"]
    assert all(each.n_subtypes for each in found)
    assert (verdicts == "possible continuum").mean() >= 0.75


@pytest.mark.parametrize("kind", [kind for kind in PLANTED if "twenty" not in kind])
def test_planted_groups_are_found_in_their_number(kind):
    assert finds_groups(kind, 60, seed=0, size=4)


@pytest.mark.parametrize(
    ("load", "least"),
    [
        pytest.param(
            load_golub, 0.9, marks=pytest.mark.needs("golub_leukemia.tab", "Dbio_GPL80.rda")
        ),
        pytest.param(load_breast_cancers, 0.55, marks=pytest.mark.needs("sorlie_breast.RData")),
        pytest.param(load_sarcomas, 0.45, marks=pytest.mark.needs("nakayama_sarcoma.RData")),
    ],
)
def test_real_subtypes_follow_the_accepted_classes(load, least):
    """With no subtypes, the purities would be 0.65, 0.38 and 0.2."""
    cohort = load()
    found = workflows.portraits(cohort.expression, genes_in="columns", size=10, resamples=1)
    assert purity(found.table["subtype"], cohort.samples["diagnosis"]) >= least


def test_replicates_are_subtypes_only_if_their_patients_are_unknown():
    analysis = portrayed(NO_GROUPS[REPLICATES](24, np.random.default_rng(0)), size=4)
    assert discover_subtypes(analysis, n_refits=1).n_subtypes > 0
    assert discover_subtypes(analysis, patients=np.arange(24) // 3).n_subtypes == 0


def test_a_patients_two_samples_can_be_of_two_subtypes(toy):
    X = toy.new.iloc[:40]
    found = discover_subtypes(portrayed(X, size=8), patients=np.arange(40) % 20, n_refits=1)
    assert adjusted_rand_score(found.samples["subtype"], toy.groups[:40]) == 1
    assert sum(map(int, found.divisions.loc["all", "sizes"].split(" and "))) == 20


def test_a_handful_of_loud_genes_make_no_subtype(monkeypatch):
    rng = np.random.default_rng(0)
    X = logs(0.6 * programmes(60, rng), rng)
    X[::2, :6] += 10
    analysis = portrayed(X, size=4, quantile=False)
    assert discover_subtypes(analysis).n_subtypes == 0
    monkeypatch.setattr(divisions, "N_LOUDEST", 1)
    assert discover_subtypes(analysis, n_refits=1).n_subtypes == 2


def test_genes_raised_one_way_from_a_flat_level_are_not_taken_for_a_trend():
    X = np.random.default_rng(0).normal(8, 1, (40, 400))
    X[:10, :80] += 4
    assert has_gap(discover_subtypes(portrayed(X, size=4), n_refits=1))


@pytest.mark.parametrize("levels", [0, 2], ids=["log ratios", "log signal"])
def test_quantile_normalisation_makes_no_subtypes_of_a_strong_gradient(levels):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 300)) + np.outer(rng.uniform(-2, 2, 120), rng.normal(size=300))
    assert discover_subtypes(portrayed(X + rng.normal(0, levels, 300), size=4)).n_subtypes == 0


def test_copies_of_two_samples_are_two_subtypes():
    X = np.repeat(np.random.default_rng(0).normal(8, 1, (2, 200)), 10, axis=0)
    assert discover_subtypes(portrayed(X, size=4), n_refits=1).n_subtypes == 2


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
        adjusted_rand_score(
            KMeans(2, n_init=10, random_state=0).fit_predict(analysis.portraits), groups
        )
        < 0.1
    )
    subtypes = discover_subtypes(analysis, n_refits=1).samples["subtype"]
    assert adjusted_rand_score(subtypes, groups) == 1


def test_outliers_join_the_subtype_that_they_are_like(toy, found):
    assert found.samples.index[found.samples["outlier"]].tolist() == toy.contaminated
    assert adjusted_rand_score(found.samples["subtype"], toy.groups) == 1
    assert (found.samples["stability"] == 1).all()
    assert (len(found.refits), found.refits.median()) == (5, 3)
    assert found.borders[["first", "second"]].sum(axis=1).tolist() == ["12", "13", "23"]
    assert sorted(found.divisions["verdict"]) == ["gap"] * 2 + ["one cloud"] * 3


def test_no_more_subtypes_than_were_asked_for(toy):
    found = discover_subtypes(portrayed(toy.new, size=12), 2, n_refits=1)
    assert found.n_subtypes == 2
    assert found.divisions.loc["1", "verdict"] == "beyond the limit"


def test_subtypes_that_refits_seldom_part_are_both_unstable(toy, monkeypatch):
    parted, merged = np.arange(60) // 20, np.arange(60) // 40
    monkeypatch.setattr(discovery, "resample", lambda *_, **__: [parted] * 4 + [merged] * 16)
    found = discover_subtypes(portrayed(toy.new, size=12))
    assert found.samples["stability"].tolist() == [0.2] * 40 + [1] * 20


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
    for table, low, high in [(X, 0.95, 1), (remove_batches(X, is_chop), -0.1, 0.1)]:
        subtypes = discover_subtypes(portrayed(table, size=10), 2, n_refits=1).samples["subtype"]
        assert low <= adjusted_rand_score(subtypes.fillna(""), is_chop) <= high


def test_a_batch_that_is_tiny_or_unknown_is_refused(toy):
    with pytest.raises(InputError, match="have fewer: b"):
        remove_batches(toy.X, ["a"] * 58 + ["b"] * 2)
    with pytest.raises(InputError, match="no batch: S59"):
        remove_batches(toy.X, ["a"] * 59 + [None])


@pytest.mark.parametrize(
    ("refit", "matched"),
    [
        ([1, 1, 1, 0, 0], [0, 0, 0, 1, 1]),
        ([0, 0, 0, 0, 0], [-1] * 5),
        ([2, 2, 0, 1, 1], [0, 0, 0, 1, 1]),
        ([0, 0, 1, 1, 1], [0, 0, 1, 1, 1]),
    ],
    ids=["renamed", "merged", "split", "one moved"],
)
def test_a_refits_groups_take_the_subtype_that_they_set_apart(refit, matched):
    assert match_groups(np.array(refit), np.array([0, 0, 0, 1, 1])).tolist() == matched
