from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lymphlib import InputError
from lymphlib import portraits as method

SETS = {"of x": [f"G{i}" for i in range(60)], "others": [f"G{i}" for i in range(300, 340)]}


@pytest.fixture(scope="module")
def planted(toy):
    return method.compare_groups(toy.result, toy.groups, gene_sets=SETS)


def test_planted_genes_spots_and_sets_are_found(toy, planted):
    genes = planted.genes.query("group == 'x' and effect > 0")
    assert set(genes["gene"].head(60)) == set(SETS["of x"])
    assert genes["effect"].head(60).mean() == pytest.approx(2, abs=0.2)
    spot = planted.spots.query("group == 'x' and effect > 0").iloc[0]
    assert toy.result.spots.genes[spot["spot"]].isin(SETS["of x"]).mean() > 0.9
    assert planted.gene_sets.query("q < 0.001 and effect > 0").iloc[:, :2].values.tolist() == [
        ["of x", "x"]
    ]
    assert planted.summary().loc["x", "genes up"] == (genes["q"] < 0.05).sum()


def test_means_and_differences_are_the_plain_ones(toy):
    groups = pd.Series(["a"] * 5 + ["b"] * 20 + ["c"] * 30 + ["d"] + [None] * 4, toy.X.index)
    found, portraits = method.compare_groups(toy.result, groups[::-1]), toy.result.portraits
    np.testing.assert_allclose(found.means.loc["a"], portraits[:5].mean())
    expected = portraits[:5].mean() - portraits[5:56].mean()
    np.testing.assert_allclose(found.differences.loc["a"], expected, atol=1e-12)
    assert found.untested == ["d"]
    assert found.summary()["samples"].to_dict() == {"a": 5, "b": 20, "c": 30}
    row = found.spots.iloc[0]
    score = toy.result.expression[toy.result.spots.genes[row["spot"]]].mean(axis=1)
    assert row["effect"] == pytest.approx(score[:5].mean() - score[5:55].mean())


@pytest.mark.parametrize("size", [4, 30])
def test_a_spot_gets_the_larger_of_students_and_welchs_p(toy, size):
    is_first = np.random.default_rng(0).permutation(60) < size
    found = method.compare_groups(toy.result, is_first).spots.query("group").set_index("spot")
    sizes = np.array([size, 60 - size])
    alike_freedom = (1 / sizes).sum() ** 2 / (1 / sizes**2 / (sizes - 1)).sum()
    for spot, genes in toy.result.spots.genes.items():
        score = toy.result.expression[genes].mean(axis=1)
        student, welch = (
            stats.ttest_ind(score[is_first], score[~is_first], equal_var=v) for v in (True, False)
        )
        expected = max(student.pvalue, 2 * stats.t.sf(abs(welch.statistic), alike_freedom))
        assert found.loc[spot, "p"] == pytest.approx(expected)


@pytest.mark.parametrize("sizes", [(30, 30), (4, 56), (10, 20, 30)])
def test_random_groups_find_hardly_anything_among_correlated_genes(toy, sizes):
    sets = {f"set {i}": [f"G{j}" for j in range(i, i + 30)] for i in range(0, 900, 30)}
    findings = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        factors = np.repeat(rng.normal(size=(60, 30)), 30, axis=1)  # r = 0.5 within each set.
        X = pd.DataFrame(factors + rng.normal(size=(60, 900)), toy.X.index, toy.X.columns)
        groups = rng.permutation(np.repeat(range(len(sizes)), sizes))
        found = method.compare_groups(replace(toy.result, expression=X), groups, gene_sets=sets)
        findings.append([t["q"].min() < 0.05 for t in (found.genes, found.spots, found.gene_sets)])
    assert np.sum(findings, axis=0).max() <= 5  # Two of forty are expected, at most.


@pytest.mark.parametrize(
    ("groups", "cause"),
    [(range(60), "limit is 50"), (["a"] * 59 + ["b"], "b has 1"), ([None] * 60, "no sample")],
)
def test_refusals(toy, groups, cause):
    with pytest.raises(InputError, match=cause):
        method.compare_groups(toy.result, groups)


def test_plots_keep_names_as_text_and_mark_what_passed(toy):
    groups = toy.groups.replace("x", r"$\nothing$").astype("category")
    found = method.compare_groups(toy.result, groups, gene_sets=SETS)
    figure = method.plot_group_portraits(found)
    assert figure.axes[0].get_title() == "$\\nothing$\nn = 20"
    _, axes = plt.subplots(1, 3)
    dots = method.plot_group_spots(found, axes[0]).collections[0].get_offsets()
    assert len(dots) == (found.spots["q"] < 0.05).sum()
    assert method.plot_group_gene_sets(found, axes[1]).get_yticklabels()[0].get_text() == "of x"
    leading = method.plot_volcano(found, r"$\nothing$", axes[2]).texts[1].get_text().split()
    assert len(set(leading) & set(SETS["of x"])) == 5
    figure.canvas.draw()
    axes[0].figure.canvas.draw()


def test_spot_genes_are_ranked_by_their_correlation_with_its_profile(toy):
    spots, ranked = toy.result.spots, method.ranked_genes(toy.result).query("spot == 'A'")
    plain = toy.result.expression[spots.genes["A"]].corrwith(spots.profiles["A"])
    assert ranked["gene"].tolist() == plain.sort_values(ascending=False).index.tolist()
    np.testing.assert_allclose(ranked["r"], plain[ranked["gene"]])


@pytest.mark.parametrize("names", [["of x", "others"], ["others"]])
def test_every_spot_has_a_row(toy, names):
    spots, sets = toy.result.spots, {name: SETS[name] for name in names}
    table = method.describe_spots(toy.result, method.enrich(spots.genes, sets, toy.X.columns))
    assert table.index.tolist() == list(spots.genes)
    assert set(table["gene_set"]) == {"none", *names} - {"others"}
    assert table.loc["A", "leading_genes"].split(", ")[0] in spots.genes["A"]


@pytest.mark.parametrize("keyword", ["batch", "patients"])
def test_with_pairs_the_test_of_a_spot_is_the_paired_one(toy, keyword):
    found = method.compare_groups(toy.result, ["a", "b"] * 30, **{keyword: np.arange(60) // 2})
    row = found.spots.iloc[0]
    profile = toy.result.expression[toy.result.spots.genes[row["spot"]]].mean(axis=1)
    assert row["p"] == pytest.approx(stats.ttest_rel(profile[::2], profile[1::2]).pvalue)


def test_a_group_that_is_a_batch_is_refused(toy):
    with pytest.raises(InputError, match="shares no batch"):
        method.compare_groups(toy.result, toy.groups, batch=toy.groups == "x")


def test_long_tails_in_a_small_group_are_no_finding_but_planted_genes_still_are(toy):
    groups, findings = ["few"] * 4 + ["many"] * 56, []
    for seed in range(12):
        X = pd.DataFrame(np.random.default_rng(seed).standard_t(3, (60, 900)), toy.X.index)
        found = method.compare_groups(replace(toy.result, expression=X), groups)
        findings.append([found.q_from_shuffles, found.genes["q"].min() < 0.05])
    t_test_fooled, still_fooled = np.sum(findings, axis=0)
    assert t_test_fooled >= 6
    assert still_fooled <= 2
    X.iloc[:4, :50] += 8
    genes = method.compare_groups(replace(toy.result, expression=X), groups).genes
    assert (genes.query("group == 'few' and q < 0.05")["gene"] < 50).sum() >= 45


@pytest.mark.parametrize("size", [3, 10])
def test_with_normal_noise_q_stays_that_of_the_t_test(toy, size):
    groups = ["a"] * size + ["b"] * (60 - size)
    X = pd.DataFrame(np.random.default_rng(size).normal(size=(60, 900)), toy.X.index)
    X.iloc[:size, :50] += 5
    found = method.compare_groups(replace(toy.result, expression=X), groups)
    assert not found.q_from_shuffles
    assert found.summary().loc["a", "genes up"] >= 48
