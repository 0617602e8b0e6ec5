"""The designs that people have, on simulated cohorts whose answer is known."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lymphlib as ll

FIRST = [f"G{number}" for number in range(30)]


def table(values):
    return pd.DataFrame(values).add_prefix("S", axis=0).add_prefix("G")


def noise(n_samples, n_genes=150, seed=0):
    return np.random.default_rng(seed).normal(size=(n_samples, n_genes))


def compare(values, columns, **options):
    X = table(values)
    clinical = pd.DataFrame(columns, X.index.rename("sample"))
    return ll.workflows.portraits(
        X, clinical=clinical, groups="arm", size=5, resamples=1, **options
    )


def found(result, name="differences"):
    return set(result.tables()[name].query("q < 0.05").index)


@pytest.fixture
def sets(tmp_path):
    others = [f"G{number}" for number in range(100, 130)]
    (tmp_path / "sets.gmt").write_text(
        "\t".join(["FIRST", "", *FIRST]) + "\n" + "\t".join(["OTHERS", "", *others])
    )
    return tmp_path / "sets.gmt"


def test_groups_that_differ_only_in_depth_differ_in_nothing(sets):
    rng, is_deep = np.random.default_rng(0), np.arange(24) < 12
    means = np.outer(np.where(is_deep, 6, 1), rng.lognormal(0.5, 2, 1500))
    counts = rng.poisson(means * rng.gamma(10, 0.1, means.shape))
    result = compare(counts, {"arm": np.where(is_deep, "deep", "shallow")}, gene_sets=sets)
    assert not found(result) | found(result, "group_spots") | found(result, "group_gene_sets")
    assert result.analysis.expression.shape[1] < 750
    assert result.table["subtype"].isna().all()
    assert "voom" in result.methods().text
    assert "came nearest" in result.findings()[-1]


@pytest.mark.parametrize("option", ["patient", "batch", "adjust"])
def test_pairs_show_what_the_patients_differences_hide(option):
    donor, is_late = np.arange(16) // 2, np.arange(16) % 2
    values = 9 + 2 * noise(8, seed=1)[donor] + 0.3 * noise(16)
    values[:, :30] += is_late[:, None]
    columns = {"arm": np.where(is_late, "late", "early"), "line": [f"L{n}" for n in donor]}
    genes = found(compare(values, columns, **{option: "line"}))
    assert len(genes ^ set(FIRST)) <= 4


def test_replicates_give_a_patient_one_vote():
    patient = np.arange(36) // 3
    values = 8 + noise(12, seed=1)[patient] + 0.2 * noise(36)
    result = compare(values, {"arm": np.where(patient % 2, "a", "b"), "patient_id": patient})
    assert not found(result) | found(result, "group_spots")
    assert "36 samples are from 12 patients" in result.methods().text


def test_many_genes_that_rise_dont_make_the_others_fall():
    values = 8 + 2 * noise(1, seed=1) + 0.5 * noise(30)
    values[15:, :30] += 2
    result = compare(values, {"arm": ["a"] * 15 + ["b"] * 15})
    assert len(found(result) ^ set(FIRST)) <= 4
    assert "one direction" not in result.findings()[-1]
    values[15:] += 3
    assert "one direction" in compare(values[12:18], {"arm": list("aaabbb")}).findings()[-1]


@pytest.mark.parametrize("option", ["batch", "adjust"])
def test_a_difference_that_is_all_batch_is_none_in_genes_spots_and_sets(sets, option):
    is_north = np.arange(40) < 20
    values = 8 + 0.5 * noise(40)
    values[is_north, :30] += 3
    columns = {
        "arm": np.where(is_north ^ (np.arange(40) % 5 == 0), "a", "b"),
        "centre": np.where(is_north, "N", "S"),
    }
    assert (ll.stats.moderated_t_test(table(values), columns["arm"])["q"][:30] < 0.05).all()
    result = compare(values, columns, gene_sets=sets, **{option: "centre"})
    assert not found(result) | found(result, "group_spots") | found(result, "group_gene_sets")


def test_a_covariate_that_equals_the_groups_is_named_and_left_out():
    result = compare(8 + noise(6), {"arm": list("aaabbb"), "drug": list("xxxyyy")}, adjust="drug")
    assert "can't be told from drug" in result.findings()[-1]


def test_three_against_three_get_genes_and_sets_once_without_a_map(cli, sets):
    X = table(8 + 0.4 * noise(6))
    X.iloc[3:, :30] += 3
    clinical = pd.DataFrame({"arm": list("aaabbb")}, X.index.rename("sample"))
    options = [X, "--clinical", clinical, "--groups", "arm", "--gene-sets", sets]
    genes = cli("portraits", *options, "--report", "out")
    assert len(genes) == 150
    assert set(genes.index[:30]) == set(FIRST)
    assert genes[["group", "against"]].drop_duplicates().to_numpy().tolist() == [["b", "a"]]
    page = Path("out/portraits.html").read_text()
    assert f"higher in b: the genes {genes.index[0]}, " in page
    assert "the gene set FIRST" in page
    assert "self-organising" not in page
    assert "at least 8" in cli("portraits", *options, "--save-map", "m.npz", fails=True)
