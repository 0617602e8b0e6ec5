import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import linregress

from lymphlib import datasets
from lymphlib.errors import InputError
from lymphlib.mixture import average_probes, gene_effects, one_to_one, pair_effects

ANIMAL = pd.Series({"a": 1.0, "b": 2.0, "c": 3.0, "d": np.nan})
HUMAN = pd.Series({"D": 40.0, "C": 30.0, "B": 20.0, "A": 10.0})


def orthologs(*pairs):
    return pd.DataFrame([list(pair) for pair in pairs], columns=["animal", "human"])


def test_effects_match_least_squares_with_gaps_and_other_labels(study):
    X, labels, _ = study
    X, labels = X.iloc[:, :5].copy(), labels.copy()
    X.iloc[2, 1], labels.iloc[0] = np.nan, "Unclassified"
    table = gene_effects(X, labels[::-1])
    for gene in X:
        values = X[gene].iloc[1:].dropna()
        line = linregress(labels[values.index] == "ABC", values)
        expected = [line.intercept, line.slope, line.slope / line.stderr, line.pvalue]
        assert_allclose(table.loc[gene], expected)


def test_a_group_of_one(study):
    with pytest.raises(InputError, match="ABC has 1 sample"):
        gene_effects(study[0], ["ABC"] + ["GCB"] * 15)


def test_probes_are_averaged_and_ambiguous_ones_left_out():
    X = pd.DataFrame({"p": [1, 2], "q": [3, np.nan], "shared": [9, 9], "unknown": [7, 7]})
    genes = pd.Series(["A", "A", "A", "A", "B"], ["p", "p", "q", "shared", "shared"])
    averaged = average_probes(X, genes)
    assert list(averaged) == ["A"]
    assert_allclose(averaged["A"], [2, np.nan])


def test_no_probe_has_a_gene():
    with pytest.raises(InputError, match="None of the probes"):
        average_probes(pd.DataFrame({"p": [1]}), pd.Series({"q": "A"}))


def test_pairs_follow_the_human_order_without_gaps_or_unmatched_genes():
    pairs = pair_effects(ANIMAL, HUMAN, orthologs("aA", "aA", "cC", "dD", "eE"))
    assert list(pairs.itertuples()) == [("C", 3, 30), ("A", 1, 10)]


def test_a_second_partner_disqualifies_a_gene_even_if_it_was_not_measured():
    assert list(pair_effects(ANIMAL, HUMAN, orthologs("aA", "zA", "bB", "bZ", "cC")).index) == ["C"]


def test_unmatched_names():
    with pytest.raises(InputError, match="same kind of names"):
        pair_effects(ANIMAL, HUMAN)


def test_a_gene_measured_twice():
    with pytest.raises(InputError, match="animal genes occur more than once: a"):
        pair_effects(pd.concat([ANIMAL, ANIMAL]), HUMAN, orthologs("aA"))


def test_orthologs_without_the_columns():
    with pytest.raises(InputError, match="no column animal"):
        one_to_one(pd.DataFrame({"dog": ["a"], "human": ["A"]}))


def test_an_unknown_animal():
    with pytest.raises(InputError, match="not for cat"):
        datasets.load_homologene("cat")


@pytest.mark.needs("homologeneData.rda", "humanid_hgu133plus2_id.rda")
def test_lenz_probes_reach_dog_and_mouse_orthologs():
    probes = datasets.load_probe_genes()
    assert probes.loc["204249_s_at"].tolist() == [4005, "LMO2"]
    genes = average_probes(datasets.load_lenz().expression, probes["symbol"]).columns
    assert genes.isin(one_to_one(datasets.load_homologene("dog"))["human"]).sum() == 1464
    assert one_to_one(datasets.load_homologene()).set_index("human").at["LMO2", "animal"] == "Lmo2"
