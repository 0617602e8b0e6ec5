from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lymphlib as ll

GROUPS = ["--groups", "ALL", "AML"]


def cohort(seed, n_all, n_aml, other_platform=False):
    """Simulated logs. Sixty of 300 genes differ, and another platform has scales of its own."""
    rng = np.random.default_rng(seed)
    names = pd.Index([f"P{seed}_{n}" for n in range(n_all + n_aml)], name="sample")
    labels = pd.DataFrame({"kind": ["ALL"] * n_all + ["aml"] * n_aml}, names)
    shifts = np.outer(labels["kind"] == "ALL", np.repeat([2, -2, 0], [30, 30, 240]))
    X = pd.DataFrame(rng.normal(shifts, 1), names).add_prefix("GENE")
    if other_platform:
        X = (X * rng.uniform(0.7, 1.3, 300) + rng.normal(0, 2, 300)).iloc[:, ::2]
    return X + 12, labels


@pytest.fixture
def train(cli):
    X, labels = cohort(0, 20, 20)
    X.to_csv("cohort.csv")
    labels.to_csv("labels.csv")
    return ["--train", "cohort.csv", "labels.csv", *GROUPS]


@pytest.mark.parametrize(("n_all", "n_aml"), [(15, 15), (30, 6)])
def test_a_mixed_cohort_of_another_platform(cli, train, n_all, n_aml):
    X, labels = cohort(1, n_all, n_aml, other_platform=True)
    calls = cli("classify", 2 ** X.rename(columns=str.lower), *train, "--clinical", labels)
    assert list(calls) == ["score", "p_all", "call"]
    assert calls["call"].tolist() == labels["kind"].str.upper().tolist()
    assert "agree with the column kind for 100%" in calls.attrs["said"]


def test_one_class_of_another_platform_is_refused_with_or_without_a_reference(cli, train):
    X, _ = cohort(1, 30, 0, other_platform=True)
    assert "only ALL or only AML" in cli("classify", X, *train, fails=True)
    assert "unlike the" in cli("classify", X, *train, "--reference", "cohort.csv", fails=True)


def test_the_training_cohort_as_the_reference_for_a_few_patients(cli, train):
    X, _ = cohort(1, 3, 0)
    assert "as --reference" in cli("classify", X, *train, fails=True)
    X.iloc[0] = 12
    calls = cli("classify", X, *train, "--reference", "cohort.csv")
    assert calls["call"].fillna("failed").tolist() == ["failed", "ALL", "ALL"]


def test_one_table_in_which_some_samples_have_labels():
    X, labels = cohort(0, 20, 20)
    result = ll.workflows.classify(X, train=(X, labels[::2]), groups=("ALL", "AML"))
    assert result.table["call"].tolist() == labels["kind"].str.upper().tolist()


def test_labels_that_mean_nothing_give_no_call(cli):
    X, labels = cohort(0, 20, 20)
    labels["kind"] = ["ALL", "AML"] * 20
    calls = cli("classify", cohort(1, 15, 15)[0], "--train", X, labels, *GROUPS, "--report", "out")
    assert calls.isna().all(axis=None)
    assert "no sample is called" in calls.attrs["said"]
    assert "were matched" not in Path("out/classify.html").read_text(encoding="utf-8")


def test_the_report_has_the_genes_and_the_error_by_patient(cli):
    X, labels = cohort(0, 20, 20)
    labels["donor"] = np.repeat(range(20), 2)
    options = [*GROUPS, "--patient", "donor", "--report", "out"]
    cli("classify", cohort(1, 15, 15)[0], "--train", X, labels, *options)
    genes = pd.read_csv("out/classify_genes.csv", index_col=0)
    numbers = genes.index.str.removeprefix("GENE").astype(int)
    assert genes["higher_in"].tolist() == ["ALL" if n < 30 else "AML" for n in numbers]
    page = Path("out/classify.html").read_text(encoding="utf-8")
    assert "0 of 20 ALL and 0 of 20 AML" in page
    assert "40 samples of 20 patients" in page
    assert "Rosenwald and others" not in page


def test_the_training_table_has_its_own_scale_and_probes(cli):
    X, labels = cohort(0, 20, 20)
    symbols = pd.DataFrame({"Gene Symbol": X.columns}, [f"{n}_at" for n in range(300)])
    cycles = (40 - X).set_axis(symbols.index, axis=1)
    new, truth = cohort(1, 15, 15)
    options = ["--train", cycles, labels.assign(copy=labels["kind"]), *GROUPS]
    assert "--train-scale" in cli("classify", new, *options, fails=True)
    options += ["--train-scale", "ct", "--train-annotation", symbols, "--group-column", "kind"]
    assert cli("classify", new, *options)["call"].tolist() == truth["kind"].str.upper().tolist()


def test_a_failed_array_in_training_is_named_and_can_be_left_out(cli):
    X, labels = cohort(0, 20, 20, other_platform=True)
    X.loc["P0_3"] = X.loc["P0_3"].to_numpy()[::-1]
    arguments = ["classify", cohort(1, 15, 15)[0], "--train", X, labels, *GROUPS]
    assert "--ignore 'P0_3'" in cli(*arguments, fails=True)
    assert "0 of 19 ALL" in cli(*arguments, "--ignore", "P0_3").attrs["said"]


def test_a_panel_of_five_genes_with_gaps():
    X, labels = cohort(0, 40, 40)
    X = X.iloc[:, 27:32].copy()
    X.iloc[0, 0] = np.nan
    calls = ll.workflows.classify(X, train=(X, labels), groups=("ALL", "AML")).table["call"]
    assert (calls == labels["kind"].str.upper()).mean() > 0.85


def test_bad_input_names_its_option(cli, train):
    X, _ = cohort(1, 15, 15)
    assert "--groups goes with --train" in cli("classify", X, *GROUPS, fails=True)
    assert "--groups" in cli("classify", X, *train[:3], fails=True)
    assert "--train-annotation" in cli("classify", X.add_prefix("X"), *train, fails=True)


@pytest.mark.needs("golub_leukemia.tab")
def test_half_of_golubs_leukaemias_predict_the_other_half():
    golub = ll.datasets.load_golub()
    X, labels = golub.expression.iloc[:, ::2], golub.samples
    calls = ll.workflows.classify(X[1::2], train=(X[::2], labels), groups=("ALL", "AML")).table
    right = calls["call"] == labels["diagnosis"][1::2]
    assert right.sum() >= 30
    assert (calls["call"].isin(["ALL", "AML"]) & ~right).sum() <= 1
