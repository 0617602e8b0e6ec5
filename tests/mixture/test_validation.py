import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal
from scipy.stats import ttest_ind

from lymphlib.errors import InputError
from lymphlib.mixture import KMeansClassifier, gene_evidence, leave_one_out, paper_rules

BOTH = "Categories 1–4"


@pytest.fixture(scope="module")
def result(study):
    return leave_one_out(*study)


def test_the_rules_find_the_planted_genes_and_call_every_patient(study, result):
    genes = study[0].columns
    assert set(genes[:15]) <= set(result.intersection(BOTH))
    # Categories 3 and 4 are truly empty here, and overfit a few of the human-only genes.
    assert result.selected[BOTH][genes[15:30]].to_numpy().mean() < 0.5
    assert set(genes[:30]) <= set(result.intersection("Categories 1–6"))
    assert set(result.intersection("FDR 0.00001")) < set(result.union("FDR 0.00001"))
    assert result.errors.tolist() == [0, 0, 0, 0]
    assert result.table(BOTH).to_numpy().tolist() == [[8, 0], [0, 8]]


def test_q_values_match_benjamini_and_hochberg_by_hand(study):
    X, labels, _ = study
    p = ttest_ind(X[labels == "ABC"], X[labels == "GCB"]).pvalue
    scaled = p * len(p) / (p.argsort().argsort() + 1)
    assert_allclose(gene_evidence(*study)["q"], [scaled[p >= each].min() for each in p])


def test_a_fold_is_the_analysis_of_the_other_patients(study, result):
    X, labels, animal = study
    evidence = gene_evidence(X.drop("P3"), labels, animal)
    for name, rule in paper_rules().items():
        assert_series_equal(result.selected[name].loc["P3"], rule(evidence), check_names=False)


def test_no_fold_sees_its_patient_even_through_starting_values(study, result):
    X, labels, animal = study
    X, labels = X.copy(), labels.copy()
    X.loc["P0"], labels["P0"] = np.random.default_rng(0).normal(0, 50, 300), "GCB"
    altered = leave_one_out(X, labels, animal)
    assert_frame_equal(altered.parameters.loc["P0"], result.parameters.loc["P0"], check_exact=True)
    assert not altered.parameters.loc["P1"].equals(result.parameters.loc["P1"])
    for rule in paper_rules():
        assert_series_equal(altered.selected[rule].loc["P0"], result.selected[rule].loc["P0"])


def test_genes_chosen_from_noise_do_not_predict(study):
    X, labels, animal = study
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=X.shape), X.index, X.columns)
    rules = {"top 20": lambda evidence: evidence["p"].rank() <= 20}
    assert leave_one_out(noise, labels, animal, rules=rules).errors["top 20"] >= 5


def test_orthologs_other_labels_and_a_constant_gene(study):
    X, labels, animal = study
    orthologs = pd.DataFrame({"animal": X.columns.str.lower(), "human": X.columns})
    labels = labels.mask(labels.index == "P0", "Unclassified").astype("category")
    found = leave_one_out(X.assign(G99=1.0), labels, animal.rename(str.lower), orthologs)
    assert list(found.calls.index) == list(X.index[1:])
    assert "G0" in found.intersection(BOTH)
    assert "G99" not in found.union("FDR 0.01")


def test_a_fold_that_selects_no_gene_makes_no_call(study):
    found = leave_one_out(*study, rules={"none": lambda evidence: evidence["q"] < 0})
    assert found.table("none").loc["ABC"].to_dict() == {"ABC": 0, "GCB": 0, "No gene selected": 8}
    assert found.summary().loc["none", ["errors", "folds with none"]].tolist() == [16, 16]


def test_a_group_too_small_to_leave_one_out(study):
    with pytest.raises(InputError, match="ABC has 2 sample"):
        leave_one_out(study[0], ["ABC"] * 2 + ["GCB"] * 14, study[2])


def test_gaps_are_named(study):
    with pytest.raises(InputError, match="gaps: G5"):
        leave_one_out(study[0].assign(G5=[np.nan] + [1] * 15), *study[1:])


def test_a_repeated_patient_is_named(study):
    with pytest.raises(InputError, match=r"more than once: P0"):
        leave_one_out(study[0].rename(index={"P1": "P0"}), *study[1:])


def test_humans_alone_give_what_the_human_rules_give_beside_an_animal(study, result):
    alone = leave_one_out(*study[:2])
    assert list(alone.calls) == ["FDR 0.00001", "FDR 0.01"]
    assert_frame_equal(alone.calls, result.calls[list(alone.calls)])
    assert list(alone.union("FDR 0.01")) == list(result.union("FDR 0.01"))
    assert alone.parameters.empty


def test_one_odd_array_ruins_a_start_from_the_furthest_pair(study):
    X, labels, _ = study
    X = X.copy()
    X.loc["P0"] += np.random.default_rng(0).normal(0, 2.5, 300)
    every_gene = {"all": lambda evidence: evidence["q"] <= 1}
    furthest = KMeansClassifier(init="furthest")
    assert leave_one_out(X, labels, rules=every_gene, classifier=furthest).errors["all"] >= 7
