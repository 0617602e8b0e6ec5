from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import lymphlib as ll
from lymphlib.datasets import fetch


@pytest.fixture(scope="module")
def study(effects):
    """Simulated: twelve samples a species, whose groups differ as `effects` says."""
    rng = np.random.default_rng(0)
    samples = [f"Sample{n}" for n in range(12)]
    labels = pd.DataFrame({"kind": ["abc", "GCB"] * 6}, samples)
    shifts = {name: np.outer([3, 0] * 6, column.round()) for name, column in effects.items()}
    dogs, patients = (
        pd.DataFrame(rng.normal(8, 0.4, shift.shape) + shift, samples, effects.index)
        for shift in shifts.values()
    )
    return dogs, patients, labels


def opposed(found):
    return list(found.index[(found["category"] == 3) & (found["probability"] >= 0.9)])


def with_errors(effects):
    return effects.assign(animal_se=0.1, human_se=0.1)


def test_from_one_table(cli, effects):
    found = cli("mixture", with_errors(effects[["human", "animal"]]))
    assert [found.index.name, *found] == ["gene", "category", "probability", "meaning"]
    assert opposed(found) == list(effects.index[:60])
    assert found["meaning"].iloc[[0, -1]].tolist() == [
        "up in the animal and down in humans",
        "unchanged in both",
    ]
    assert "60 changed in opposite ways" in found.attrs["said"]


def test_noise_alone_is_no_finding(cli, effects):
    found = cli("mixture", with_errors(effects[60:]))
    assert "Of the 440 genes, none changes" in found.attrs["said"]


def test_bare_effects_are_refused(cli, effects):
    assert "no standard errors" in cli("mixture", effects, fails=True)


def test_ratios(cli, effects):
    assert "ratios" in cli("mixture", 2**effects, fails=True)
    found = cli("mixture", 2**effects, "--scale", "linear", "--min-effect", 0)
    assert_frame_equal(found, cli("mixture", effects, "--min-effect", 0))


def test_the_papers_model_calls_no_genes_opposed_whose_signs_agree():
    """A long, thin cloud of opposed genes reaches across the axis."""
    rng = np.random.default_rng(0)
    values = rng.normal(0, 0.1, (1000, 2))
    values[:200] = rng.normal([1, -0.4], [0.1, 0.4], (200, 2))
    effects = pd.DataFrame(values, columns=["animal", "human"]).add_prefix("G", axis=0)
    result = ll.workflows.mixture(effects, min_effect=0)
    genes, agree = result.table, effects.prod(axis=1) > 0
    is_opposed = genes["category"].isin([3, 4]) & (genes["probability"] >= 0.9)
    assert (is_opposed & agree).any()
    assert f" {(is_opposed & ~agree).sum()} changed in opposite ways" in " ".join(result.findings())
    assert genes["meaning"][is_opposed & agree].str.startswith("unclear").all()


def test_errors_in_one_table_or_in_two(cli, effects):
    errors = np.where(np.arange(500) < 30, 2, 0.1)
    found = cli("mixture", effects.assign(animal_se=errors, human_se=errors))
    assert opposed(found) == list(effects.index[30:60])
    limma = pd.DataFrame({"logFC": effects["animal"], "t": effects["animal"] / errors})
    deseq = pd.DataFrame({"log2FoldChange": effects["human"], "lfcSE": errors})
    apart = cli("mixture", "--animal-effects", limma[::-1], "--human-effects", deseq)
    assert_frame_equal(apart, found)


def test_columns_and_decimal(cli, effects):
    effects.set_axis(["y", "x"], axis=1).to_csv("comma.csv", sep=";", decimal=",")
    found = cli(
        "mixture", "comma.csv", "--columns", "y", "x", "--decimal", "comma", "--min-effect", 0
    )
    assert opposed(found) == list(effects.index[:60])


def test_min_effect(cli, effects):
    assert not cli("mixture", with_errors(effects), "--min-effect", 50)["category"].any()
    papers = cli("mixture", effects, "--min-effect", 0)
    assert (
        papers["category"].tolist() == ll.TwoSpeciesMixture().fit(effects).predict(effects).tolist()
    )
    assert "under random labels too" in papers.attrs["said"]


def test_from_expression_and_orthologs(cli, effects, study):
    dogs, patients, labels = study
    pairs = pd.DataFrame({"dog": "DOG" + dogs.columns, "human": dogs.columns}).set_index("dog")
    tables = ["--animal", dogs.add_prefix("dog"), labels[::-1], "--human", 2**patients.T, labels]
    assert opposed(cli("mixture", *tables, "--orthologs", pairs)) == list(effects.index[:60])
    assert "ortholog" in cli("mixture", *tables, fails=True)
    assert "--groups" in cli("mixture", *tables, "--groups", "x", "y", fails=True)


def test_groups_and_their_column(cli, study):
    dogs, patients, labels = study
    labels = pd.DataFrame({"relapse": [1, 0] * 6, "male": [1, 1, 0, 0] * 3}, labels.index)
    tables = ["--animal", dogs, labels, "--human", patients, labels, "--groups", 0, 1]
    assert "--group-column" in cli("mixture", *tables, fails=True)
    found = cli("mixture", *tables, "--group-column", "Relapse", "--genes-in", "columns")
    assert set(found["category"][:60]) == {4}


def test_copies_of_a_sample_are_no_further_evidence(cli, study):
    dogs, patients, labels = study
    once = cli("mixture", "--animal", dogs, labels, "--human", patients, labels)
    dogs, patients, labels = (
        pd.concat([table.add_suffix(copy, axis=0) for copy in "abc"])
        for table in (dogs, patients, pd.DataFrame(labels).assign(whose=labels.index + "x"))
    )
    tables = ["--animal", dogs, labels, "--human", patients, labels, "--patient", "whose"]
    thrice = cli("mixture", *tables)
    assert thrice["category"].equals(once["category"])
    assert (thrice["probability"] - once["probability"]).abs().max() < 0.02


def test_annotation_of_each_species(cli, effects, study):
    dogs, patients, labels = study
    probes = [f"{1000 + n}_at" for n in range(500)]
    symbols = pd.DataFrame({"Gene Symbol": effects.index}, pd.Index(probes, name="ID"))
    tables = ["--animal", dogs.set_axis(probes, axis=1), labels, "--animal-annotation", symbols]
    tables += ["--human", patients.set_axis(probes, axis=1), labels, "--annotation", symbols]
    assert opposed(cli("mixture", *tables)) == list(effects.index[:60])


def test_where_applies_to_the_species_that_has_the_column(cli, effects, study):
    dogs, patients, labels = study
    others = (16 - patients).add_prefix("Other", axis=0)  # Their effects cancel the patients'.
    both = pd.concat(
        [labels.assign(arm="CHOP"), labels.add_prefix("Other", axis=0).assign(arm="R")]
    )
    tables = ["--animal", dogs, labels, "--human", pd.concat([patients, others]), both]
    assert not opposed(cli("mixture", *tables))
    assert opposed(cli("mixture", *tables, "--where", "arm=chop")) == list(effects.index[:60])
    assert "no column 'site'" in cli("mixture", *tables, "--where", "site=node", fails=True)


def test_one_species_as_results_and_the_other_as_expression(effects, study):
    _, patients, labels = study
    dogs = pd.DataFrame({"logFC": effects["animal"], "SE": 0.1})
    result = ll.workflows.mixture(animal_effects=dogs, human=(patients, labels))
    assert opposed(result.table) == list(effects.index[:60])
    methods = result.methods()
    assert "animal effects were divided by the standard errors given" in methods.text
    assert [reference.split()[0] for reference in methods.references] == ["Su", "Smyth", "Stephens"]


@pytest.mark.needs("GSE10846.Expression.txt", "GSE10846.Metadata.txt")
def test_genes_that_fall_in_both_are_not_called_opposed(cli):
    X = ll.read_expression(fetch("GSE10846.Expression.txt"))
    labels = fetch("GSE10846.Metadata.txt")
    found = cli("mixture", "--animal", X[150:], labels, "--human", X[:150], labels)
    assert set(found.loc[["MME", "LMO2", "MYBL1"], "category"]) == {2}


def test_the_report(cli, effects):
    cli("mixture", with_errors(effects), "--report", "out")
    assert {path.name for path in Path("out").iterdir()} == {
        "mixture.html",
        "mixture_categories.csv",
        "mixture_categories.svg",
        "mixture_categories.pdf",
        "mixture_components.csv",
        "mixture_effects.csv",
    }
    page = Path("out/mixture.html").read_text(encoding="utf-8")
    assert page.index("Of the 500 genes, 60 change") < page.index("Human Genomics")
    components = pd.read_csv("out/mixture_components.csv", index_col=0)
    assert components.loc[3, "mean human"] == pytest.approx(effects["human"][:60].mean(), 1e-4)


@pytest.mark.parametrize(
    "option", [["--where", "a=b"], ["--orthologs", "dog"], ["--groups", "a", "b"]]
)
def test_an_option_that_would_do_nothing_is_refused(cli, effects, option):
    assert f"{option[0]} goes with" in cli("mixture", effects, *option, fails=True)


def test_each_species_is_given_once(cli, effects):
    assert "either" in cli("mixture", fails=True)
    assert "either" in cli("mixture", "--animal-effects", effects, fails=True)
    assert "either" in cli("mixture", effects, "--human-effects", effects, fails=True)


@pytest.mark.needs("camo_hb.rda", "camo_hb.group.rda", "camo_mb.rda", "camo_mb.group.rda")
def test_genes_that_clearly_rise_in_burnt_mice_and_people_are_up_in_both():
    mice, people = ll.datasets.load_burns("mouse"), ll.datasets.load_burns("human")
    result = ll.workflows.mixture(
        animal=(mice.expression.filter(regex="^[CM]"), mice.samples),
        human=(people.expression.filter(regex="^[CM]"), people.samples),
        groups=("burn", "control"),
    )
    rises = result.effects.eval("animal > 3 * animal_se and human > 3 * human_se")
    assert rises.sum() > 40
    assert set(result.table["meaning"][rises]) == {"up in both"}
    assert (result.table.loc[["MMP8", "CD177"], "probability"] >= 0.9).all()
