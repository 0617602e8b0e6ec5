import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from lymphlib import call_cell_of_origin, read_expression
from lymphlib.datasets import fetch


def test_the_command_prints_the_librarys_calls(cli, rosenwald):
    X, _ = rosenwald
    found, expected = cli("classify", X.T), call_cell_of_origin(X)
    assert [found.index.name, *found] == ["sample", "score", "p_abc", "call"]
    pd.testing.assert_frame_equal(found, expected, rtol=1e-5, check_dtype=False)
    assert "genes in rows" in found.attrs["said"]


def test_log_linear_and_counts_give_the_same_calls(cli, rosenwald):
    X, _ = rosenwald
    logged = cli("classify", X)
    assert cli("classify", 2**X)["call"].equals(logged["call"])
    assert cli("classify", (2 ** (X + 5)).round())["call"].equals(logged["call"])
    rng = np.random.default_rng(0)
    counted = cli("classify", (2**X).mul(rng.uniform(1, 10, len(X)), axis=0).apply(rng.poisson))
    # Counting adds noise, so calls at the 90% line may move.
    assert (counted["call"] == logged["call"]).mean() > 0.95
    assert not (counted["call"] + logged["call"]).isin(["ABCGCB", "GCBABC"]).any()


@pytest.mark.parametrize("n_genes", [22, 400])
def test_logs_of_raw_counts_give_the_calls_of_the_counts(cli, rosenwald, n_genes):
    rng = np.random.default_rng(0)
    X = rosenwald[0].iloc[:, :n_genes]
    counts = (2**X).mul(2 ** rng.normal(0, 1, len(X)), axis=0).apply(rng.poisson)
    logged = cli("classify", np.log2(counts + 1).round(2))
    np.testing.assert_allclose(logged["p_abc"], cli("classify", counts)["p_abc"], atol=0.02)


def test_a_sample_that_cannot_be_called_has_empty_cells(cli, rosenwald):
    X = rosenwald[0].copy()
    X.iloc[0, :20] = np.nan
    calls = cli("classify", X)
    assert calls.iloc[0].isna().all()
    assert "not called 1." in calls.attrs["said"]


def test_where_leaves_samples_out_before_they_set_the_scale(cli, rosenwald):
    X = rosenwald[0]
    clinical = pd.DataFrame({"diagnosis": np.resize(["DLBCL", "FL"], len(X))}, X.index)
    kept = cli("classify", X, "--clinical", clinical, "--where", "diagnosis=DLBCL")
    pd.testing.assert_frame_equal(kept, cli("classify", X[::2]))


def test_the_options_for_reading(cli, rosenwald):
    X = rosenwald[0].iloc[:40, :22]
    probes = [f"probe_{n}" for n in range(22)]
    X.set_axis(probes, axis=1).T.to_csv("probes.csv", sep=";", decimal=",")
    annotation = pd.DataFrame({"symbol": X.columns}, pd.Index(probes, name="probe"))
    options = ["--genes-in", "rows", "--scale", "log", "--decimal", "comma"]
    found = cli("classify", "probes.csv", "--annotation", annotation, *options)
    pd.testing.assert_frame_equal(found, cli("classify", X))


def test_counts_against_linear_values_are_corrected_or_refused(cli, rosenwald):
    linear = 2 ** rosenwald[0].iloc[:, :22]
    patients, reference = linear[:30], linear[30:]
    expected = cli("classify", patients, "--reference", reference)
    counts = (7 * patients).round()
    found = cli("classify", counts, "--reference", reference)
    np.testing.assert_allclose(found["p_abc"], expected["p_abc"], atol=0.01)
    by_length = (counts * 2 ** np.random.default_rng(0).normal(0, 1.2, 22)).round()
    assert "unlike the" in cli("classify", by_length, "--reference", reference, fails=True)
    assert "1 sample can't show" in cli(
        "classify", counts[:1], "--reference", reference, fails=True
    )
    assert len(cli("classify", counts[:1], "--reference", reference, "--scale", "linear")) == 1


def test_ct_values_give_the_calls_of_the_logs(cli, rosenwald):
    X = rosenwald[0].iloc[:60, :22]
    assert "Ct" in cli("classify", 38 - X, fails=True)
    found = cli("classify", 38 - X, "--scale", "ct")
    pd.testing.assert_frame_equal(found, cli("classify", X), rtol=1e-4)


def test_an_arrays_own_numbers_are_not_entrez_ids(cli, rosenwald):
    numbered = rosenwald[0].T.set_axis(pd.RangeIndex(600, 600 + rosenwald[0].shape[1]))
    assert "--annotation" in cli("classify", numbered.rename_axis("ID_REF"), fails=True)


def test_renamed_lower_case_and_shared_symbols(cli, rosenwald):
    X, _ = rosenwald
    renamed = X.rename(columns={"LRMP": "IRAG2", "IGHM": "IGHD /// IGHM"}).rename(columns=str.lower)
    pd.testing.assert_frame_equal(cli("classify", renamed), cli("classify", X))


def test_one_patient_against_a_reference(cli, rosenwald):
    counts = (2 ** rosenwald[0]).round()
    assert "reference" in cli("classify", counts.iloc[:1], fails=True)
    alone = cli("classify", 3 * counts.iloc[:1].T, "--reference", counts)
    together = cli("classify", counts, "--scale", "counts")
    # Only the 1 that is added before taking logs tells the two depths apart.
    pd.testing.assert_frame_equal(alone, together.iloc[:1], rtol=5e-3)


def test_survival_is_told(cli, rosenwald):
    X, samples = rosenwald
    assert "--time-unit" in cli("classify", X, "--clinical", samples, fails=True)
    said = cli("classify", X, "--clinical", samples[::-1], "--time-unit", "years").attrs["said"]
    assert "138 deaths among 240" in said
    assert "log-rank" in said


def test_survival_options_without_a_clinical_table(cli, rosenwald):
    assert "--clinical" in cli("classify", rosenwald[0], "--time-unit", "days", fails=True)


def test_a_table_without_the_genes(cli, three_groups):
    assert "0 of the predictor's genes" in cli("classify", three_groups, fails=True)


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"pandas", "numpy"}),
        (["classify", "X.csv"], {"sklearn", "scipy", "matplotlib", "IPython", "nbformat"}),
    ],
)
def test_start_up_imports_nothing_heavy(tmp_path, rosenwald, arguments, unwanted):
    rosenwald[0].to_csv(tmp_path / "X.csv")
    code = "import sys, lymphlib.cli as c; c.main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, *arguments]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert not unwanted & set(run.stdout.decode().split())


@pytest.mark.needs("GSE10846.Expression.txt", "GSE10846.Metadata.txt")
def test_lenz_as_it_lies(cli):
    labels = fetch("GSE10846.Metadata.txt")
    calls = cli("classify", fetch("GSE10846.Expression.txt"), "--clinical", labels)["call"]
    called = calls[calls != "Unclassified"]
    assert (called == pd.read_csv(labels, sep="\t")["dlbcl.type"][called.index]).mean() > 0.9


@pytest.mark.needs("shipp_orange_DLBCL.tab", "Dbio_GPL80.rda")
def test_shipp_as_it_lies(cli):
    table = fetch("shipp_orange_DLBCL.tab")
    calls = cli("classify", table)
    assert list(calls.index) == list(range(1, 78))
    assert "Used 14" in calls.attrs["said"]
    named = read_expression(table, annotation=fetch("Dbio_GPL80.rda"))
    assert np.array_equal(named["MME"], read_expression(table)["J03779_at"])
