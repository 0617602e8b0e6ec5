import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from scipy.stats import t as student

from lymphlib import io
from lymphlib.errors import InputError

GENES = pd.Index([f"GENE{n}" for n in range(12)], name="gene")
EFFECT, ERROR = np.linspace(-2, 2.5, 12), np.linspace(0.2, 0.9, 12)
SCORE = EFFECT / ERROR
P = 2 * norm.sf(np.abs(SCORE))
# Made-up results, under the headers that each tool writes.
TOOLS = {
    "limma": {"logFC": EFFECT, "AveExpr": 7, "t": SCORE, "P.Value": P, "adj.P.Val": 0.9, "B": 1},
    "DESeq2": {
        "baseMean": 50,
        "log2FoldChange": EFFECT,
        "lfcSE": ERROR,
        "stat": SCORE,
        "pvalue": P,
        "padj": 0.9,
    },
    "edgeR": {"logFC": EFFECT, "logCPM": 5, "F": SCORE**2, "PValue": P, "FDR": 0.9},
    "plain": {"effect": EFFECT, "SE": ERROR},
    "t alone": {"logFC": EFFECT, "t": SCORE},
}


def results(tool):
    return pd.DataFrame(TOOLS[tool], GENES)


@pytest.mark.parametrize("tool", TOOLS)
def test_one_species_table_as_r_writes_it(save, tool):
    with_blank_corner = results(tool).to_csv(index_label="")
    without_corner = results(tool).to_csv(sep="\t", index_label=False)
    for text in (with_blank_corner, without_corner):
        table = io.read_species_effects(save(text), "human")
        assert list(table.index) == list(GENES)
        assert_allclose(table[["human", "human_se"]].T, [EFFECT, ERROR])


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("header", ["{species}_{name}", "{name}.{species}", "{name} ({species})"])
def test_two_tools_side_by_side(tool, header):
    dog = results(tool).rename(columns=lambda name: header.format(species="dog", name=name))
    human = results("DESeq2")[::-1].set_axis(GENES)
    human = human.rename(columns=lambda name: header.format(species="Human", name=name))
    table = io.read_effects(human.join(dog))
    assert list(table) == ["animal", "animal_se", "human", "human_se"]
    assert_allclose(table.T, [EFFECT, ERROR, EFFECT[::-1], ERROR[::-1]])


def test_errors_follow_the_columns_that_the_user_names():
    merged = results("limma").join(results("plain") * 2).rename(columns={"t": "t.x"})
    merged = merged.rename(columns={"logFC": "logFC.x", "effect": "logFC.y", "SE": "SE.y"})
    table = io.read_effects(merged, columns=("logFC.y", "logFC.x"))
    assert_allclose(table[["animal_se", "human_se"]].T, [2 * ERROR, ERROR])
    assert "Did not use AveExpr, P.Value" in " ".join(table.attrs["notes"])


def test_few_samples_widen_the_error_to_match_the_p_value():
    p = 2 * student.sf(np.abs(SCORE), 4)
    table = io.read_species_effects(results("limma").assign(**{"P.Value": p}), "animal")
    assert_allclose(2 * norm.sf((table["animal"] / table["animal_se"]).abs()), p)


def test_extreme_and_missing_p_values():
    table = results("edgeR")
    table.loc[GENES[:4], "PValue"] = [0, 1, np.nan, 1]
    table.loc["GENE3", "logFC"] = 0
    found = io.read_species_effects(table, "human")
    scores = (found["human"] / found["human_se"]).abs()
    assert scores["GENE0"] == pytest.approx(norm.isf(P[4:].min() / 4))
    assert scores[["GENE1", "GENE3"]].max() < 0.1
    assert "GENE2" not in found.index
    assert "GENE2" in found.attrs["notes"][-1]


def test_two_columns_that_could_be_the_error():
    table = pd.DataFrame({"dog": EFFECT, "human": EFFECT, "dog SE": 1, "dog SEM": 2}, GENES)
    with pytest.raises(InputError, match="could be dog SE, dog SEM"):
        io.read_effects(table)
    assert_allclose(io.read_effects(table, ignore="dog SEM")["animal_se"], 1)


def simulated_tests(degrees, threshold=0.0):
    """Made-up results of a t test of whether an effect is larger than `threshold`."""
    rng = np.random.default_rng(0)
    errors = rng.uniform(0.1, 0.5, 600)
    effects = errors * (rng.standard_t(degrees, 600) + 9 * (np.arange(600) < 30))
    beyond, behind = (np.abs(effects) - threshold) / errors, (np.abs(effects) + threshold) / errors
    p = student.sf(beyond, degrees) + student.sf(behind, degrees)
    table = pd.DataFrame({"logFC": effects, "t": np.sign(effects) * beyond.clip(0), "P.Value": p})
    return table.add_prefix("GENE", axis=0)


def scores_of(table):
    found = io.read_species_effects(table, "human")
    return (found["human"] / found["human_se"]).abs()


@pytest.mark.parametrize("degrees", [4, 40])
def test_a_rounded_p_of_zero_is_no_certainty(degrees):
    table = simulated_tests(degrees)
    rounded = table.round({"P.Value": 2})
    is_zero = rounded["P.Value"] == 0
    assert_allclose(scores_of(rounded.drop(columns="t"))[is_zero], norm.isf(0.005 / 2))
    assert_allclose(scores_of(rounded)[is_zero], scores_of(table)[is_zero], rtol=0.03)


@pytest.mark.parametrize("threshold", [0.14, 0.58])
@pytest.mark.parametrize("rows", [60, 600])
def test_a_test_against_a_threshold_is_refused_by_name(threshold, rows):
    with pytest.raises(InputError, match="TREAT"):
        scores_of(simulated_tests(80, threshold).nsmallest(rows, "P.Value"))


def test_edgers_test_against_a_threshold_is_refused_by_name():
    with pytest.raises(InputError, match="glmTreat"):
        scores_of(results("edgeR").assign(**{"unshrunk.logFC": EFFECT}))


@pytest.mark.parametrize("digits", [1, 2, 3])
def test_rounding_makes_no_ordinary_test_look_like_treat(digits):
    assert len(scores_of(simulated_tests(500).round({"t": digits, "P.Value": digits + 1}))) == 600


def test_a_column_of_decimals_names_no_genes():
    with pytest.raises(InputError, match="no column of genes"):
        io.read_species_effects(
            results("limma").assign(AveExpr=7.5).drop(columns="B").reset_index(drop=True), "human"
        )


def test_a_row_of_totals_is_left_out():
    table = results("limma")
    totalled = pd.concat([table, table.sum().to_frame("Total").T])
    assert_allclose(io.read_species_effects(totalled, "human").T, [EFFECT, ERROR])


def test_one_species_table_in_the_place_of_two():
    with pytest.raises(InputError, match="--animal-effects"):
        io.read_effects(results("limma"))


RATIOS = {"plain": 2**EFFECT, "signed": np.sign(EFFECT) * 2 ** np.abs(EFFECT)}


@pytest.mark.parametrize("kind", RATIOS)
def test_ratios_are_asked_about_and_then_logged(kind):
    table = pd.DataFrame({"animal": RATIOS[kind], "human": EFFECT}, GENES)
    with pytest.raises(InputError, match=r"no value of animal .* ratios .* --scale linear"):
        io.read_effects(table)
    assert_allclose(io.read_effects(table, scale="linear").T, [EFFECT, EFFECT])
    assert_allclose(io.read_effects(table, scale="log")["animal"], RATIOS[kind])


def test_the_error_of_a_ratio_moves_to_the_log_scale():
    table = pd.DataFrame({"ratio": 2**EFFECT, "se": 0.01 * 2**EFFECT}, GENES)
    found = io.read_species_effects(table, "human", scale="linear")
    assert_allclose(found["human_se"], np.log2(1.01), rtol=0.01)


@pytest.mark.parametrize(("scale", "message"), [("linear", "not ratios"), ("ct", "can't be ct")])
def test_a_scale_that_does_not_fit(scale, message):
    with pytest.raises(InputError, match=message):
        io.read_effects(pd.DataFrame({"animal": EFFECT, "human": EFFECT}, GENES), scale=scale)


def test_a_letter_in_a_name_does_not_make_an_effect_a_statistic():
    table = pd.DataFrame({"mouse T cells": EFFECT, "human T cells": -EFFECT}, GENES)
    assert_allclose(io.read_effects(table).T, [EFFECT, -EFFECT])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"P.Value": "<0.001"}, "'<0.001' .* P.Value.* not a number"),
        ({"logFC": "(1.5)"}, "logFC.* not a number"),
        ({"t": np.nan}, "column t is empty"),
    ],
)
def test_a_damaged_column_is_named_and_not_passed_over(change, message):
    with pytest.raises(InputError, match=message):
        io.read_species_effects(results("limma").assign(**change), "human")


def test_an_error_is_not_taken_for_the_other_species():
    with pytest.raises(InputError, match="--columns"):
        io.read_effects(pd.DataFrame({"human": EFFECT, "se": ERROR}, GENES))


EFFECTS = {
    "plain": "gene,animal,human\nMME,1.5,-2\nSEPT2,0.25,3\n",
    "swapped": "Human logFC;Dog logFC;Symbol\n-2;1,5;mme\n3;0,25;2-Sep\n",
    "a row per species": ",MME,SEPT2\nanimal,1.5,0.25\nhuman,-2,3\n",
    "gaps and repeats": "gene,animal,human\nMME,1,-2\nMYC,,1\nMME,2,-2\nSEPT2,0.25,3\n",
}


@pytest.mark.parametrize("form", EFFECTS)
def test_every_form_gives_the_same_effects(save, form):
    table = io.read_effects(save(EFFECTS[form]))
    assert table.to_dict() == {
        "animal": {"MME": 1.5, "SEPT2": 0.25},
        "human": {"MME": -2, "SEPT2": 3},
    }


def test_species_are_never_told_by_their_order(save):
    path = save("gene,x,y\nMME,1,2\n")
    with pytest.raises(InputError, match="--columns"):
        io.read_effects(path)
    assert io.read_effects(path, columns=("y", "x")).loc["MME"].tolist() == [2, 1]


def test_orthologs(save):
    pairs = io.read_orthologs(save("Human gene name\tMouse gene name\nMME\tMme\nMYC\t\n"))
    assert pairs.to_dict("records") == [{"animal": "Mme", "human": "MME"}]


def test_statistics_alone_are_no_effects():
    with pytest.raises(InputError, match="--columns"):
        io.read_effects(pd.DataFrame({"dog_t": SCORE, "human_t": SCORE}, GENES))


def test_a_lone_effect_has_the_tables_p_value_whatever_it_is_called():
    table = pd.DataFrame({"log2FC (ABC vs GCB)": EFFECT, "P value": P}, GENES)
    assert_allclose(io.read_species_effects(table, "human")["human_se"], ERROR)
