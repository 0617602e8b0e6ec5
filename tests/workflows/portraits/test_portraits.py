import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import lymphlib as ll
from lymphlib.workflows.portraits.subtypes import sample_likeness

QUICK = ["--size", 6, "--resamples", 2]


@pytest.fixture(scope="module")
def noise():
    values = np.random.default_rng(0).normal(8, 1, (20, 400))
    return pd.DataFrame(values).add_prefix("S", axis=0).add_prefix("G")


@pytest.fixture
def patients(three_groups):
    """A diagnosis with twelve levels, of which each group holds four; and columns of no account."""
    rng, turn = np.random.default_rng(0), np.arange(36)
    columns = {
        "diagnosis": [f"kind {number // 3}" for number in turn],
        "first": np.where(turn < 12, "yes", "no"),
        "centre": np.where(turn % 2, "north", "south"),
        "age": rng.permutation(36) + 40,
        "note": [f"biopsy {letter}{number}" for number, letter in enumerate("ab" * 18)],
        "os_months": rng.exponential(40, 36).round(1) + 1,
        "os_status": rng.choice(["dead", "alive"], 36),
    }
    return pd.DataFrame(columns, three_groups.index.rename("sample"))


def write_sets():
    sets = {"FIRST": range(50), "SPREAD": range(0, 150, 10)}
    lines = [f"{name}\t\t" + "\t".join(f"gene{n}" for n in genes) for name, genes in sets.items()]
    Path("sets.gmt").write_text("\n".join(lines))
    return "sets.gmt"


def saved(name):
    return pd.read_csv(f"out/portraits_{name}.csv", index_col=0, keep_default_na=False)


def page():
    return Path("out/portraits.html").read_text()


def test_noise_gets_no_subtypes_but_all_the_rest(cli, noise):
    found = cli("portraits", noise.T, "--report", "out", "--save-map", "m.npz")
    assert [found.index.name, *found] == ["sample", "subtype", "stability", "outlier"]
    assert found[["subtype", "stability"]].isna().all(axis=None)
    assert not found["outlier"].any()
    assert "No subtypes were found" in found.attrs["said"]
    assert page().count("data:image/png") == 20
    assert "resamples" not in page()
    assert len(saved("spot_summary")) == saved("spots").shape[1]
    again = ll.workflows.portraits(noise.iloc[:2], map="m.npz")
    assert again.table["subtype"].isna().all()
    assert "has no subtypes" in again.findings()[1]
    assert again.sections()[1].blocks == ["These samples have no subtypes."]


def test_forced_subtypes_are_marked_wherever_they_go(cli, noise):
    found = cli("portraits", noise, "--force-subtypes", 3, *QUICK, "--save-map", "m.npz")
    assert set(found["subtype"]) == {"1 (forced)", "2 (forced)", "3 (forced)"}
    assert "no evidence" in found.attrs["said"]
    assert "were forced" in cli("portraits", noise.iloc[:1], "--map", "m.npz").attrs["said"]


def test_the_data_choose_the_number_up_to_the_limit(cli, three_groups):
    found = cli("portraits", three_groups, *QUICK, "--seed", 1, "--jobs", 1)
    assert found["subtype"].tolist() == [1] * 12 + [2] * 12 + [3] * 12
    limited = cli("portraits", three_groups, *QUICK, "--subtypes", 2)
    assert limited["subtype"].value_counts().tolist() == [24, 12]
    assert "A higher --subtypes would also divide subtype 1" in limited.attrs["said"]


def test_a_full_report(cli, three_groups, patients):
    long_names = "DLBCL_case_with_a_very_long_name_" + three_groups.index
    X, patients = three_groups.set_axis(long_names), patients.set_axis(long_names)
    options = ["--groups", "FIRST", "--gene-sets", write_sets(), "--adjust", "age", "--horizon", 2]
    found = cli(
        "portraits",
        X,
        "--clinical",
        patients,
        *options,
        "--size",
        4,
        "--resamples",
        2,
        "--report",
        "out",
    )

    assert all(f'alt="">{name}<' in page() for name in long_names)
    assert long_names[-1] in Path("out/portraits_explorer.html").read_text()
    assert "Smyth GK" in page()

    differences = saved("differences")
    assert {"group", "effect", "p", "q"} < set(differences)
    up = differences.query("group == 'yes' and q < 0.05 and effect > 0").index
    assert set(up) == set(X.columns[:50])
    assert saved("group_gene_sets").query("q < 0.05").index.unique().tolist() == ["FIRST"]
    assert saved("group_subtypes").loc["yes"].tolist() == [12, 0, 0]
    assert saved("group_survival")["horizon_years"].tolist() == [2, 2]
    assert len(saved("survival")) == 3

    spots, genes = saved("spot_summary"), saved("genes")
    assert spots.index.tolist() == saved("spots").columns.tolist()
    assert set(spots["gene_set"]) == {"FIRST", "none"}
    assert not set(spots.index) & set(found["subtype"].astype(str))
    assert (saved("gene_sets")["overlap"] > 0).all()
    ranked = genes[genes["spot"] == "A"]
    assert ranked["r"].astype(float).is_monotonic_decreasing
    assert ", ".join(ranked.index[:5]) == spots.loc["A", "leading_genes"]


def test_every_clinical_column_is_tested_or_named(cli, three_groups, patients):
    result = ll.workflows.portraits(three_groups, clinical=patients, size=6, resamples=1)
    tests = result.tables()["clinical"]
    assert tests.index.tolist() == ["diagnosis", "first", "centre", "age"]
    assert (tests["q"] < 0.001).tolist() == [True, True, False, False]
    assert re.search("not tested.*: note", " ".join(result.notes))
    findings = " ".join(result.findings())
    assert "Subtype 1 coincides with first = yes" in findings
    assert "coincides with diagnosis" in findings
    assert "centre" not in findings


def test_a_batch_is_named_and_can_be_removed(cli, noise):
    batch = pd.DataFrame({"run": ["early"] * 8 + ["late"] * 12}, noise.index)
    X = noise + np.outer(batch["run"] == "early", np.random.default_rng(1).normal(0, 1, 400))
    said = cli("portraits", X, "--clinical", batch, *QUICK).attrs["said"]
    assert "Subtype 2 coincides with run = early" in said
    found = cli("portraits", X, "--clinical", batch, "--batch", "run", *QUICK)
    assert found["subtype"].isna().all()
    assert "none were tested against the clinical table" in found.attrs["said"]
    options = ["--clinical", batch, "--batch", "run", "--groups", "run"]
    assert "shares no batch" in cli("portraits", X, *options, fails=True)


def test_a_patients_samples_count_once_against_the_clinical_table(three_groups, patients):
    twice = patients.assign(patient_id=np.arange(36) // 2).iloc[:, [-1, 1, 3]]
    result = ll.workflows.portraits(three_groups, clinical=twice, size=6, resamples=1)
    assert result.tables()["clinical"]["patients"].to_dict() == {"first": 18, "age": 18}


def test_a_subtype_of_tcgas_normals_is_said_to_be(three_groups):
    barcodes = [f"TCGA-AB-{1000 + n}-{'11' if n < 12 else '01'}A" for n in range(36)]
    result = ll.workflows.portraits(three_groups.set_axis(barcodes), size=6, resamples=1)
    assert "Subtype 1 coincides with tissue = normal" in " ".join(result.findings())


def test_where_gives_the_result_of_those_samples_alone(cli, three_groups, patients):
    chosen = cli("portraits", three_groups, "--clinical", patients, "--where", "first=no", *QUICK)
    assert chosen.equals(cli("portraits", three_groups.iloc[12:], *QUICK))
    assert chosen["subtype"].nunique() == 2


def test_a_saved_map_takes_a_linear_sample_in_another_case(cli, three_groups):
    trained = cli("portraits", three_groups, *QUICK, "--save-map", "maps/m.npz")
    sample = (2 ** three_groups.iloc[[20]]).rename(columns=str.title)
    found = cli("portraits", sample, "--map", "maps/m.npz", "--report", "out")
    assert found["subtype"].equals(trained["subtype"][20:21])
    assert "saved self-organising map" in page()


def test_a_shifted_batch_needs_recentring_on_a_saved_map(cli, three_groups):
    trained = cli("portraits", three_groups, *QUICK, "--save-map", "m.npz")
    shifted = three_groups + np.random.default_rng(1).normal(0, 1, 150)
    assert "differ as a group" in cli("portraits", shifted, "--map", "m.npz", fails=True)
    found = cli("portraits", shifted, "--map", "m.npz", "--recentre")
    assert found["subtype"].equals(trained["subtype"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--map", "m.npz", "--size", 9], "own --size"),
        (["--map", "m.npz", "--force-subtypes", 2], "own --force-subtypes"),
        (["--map", "absent.npz"], "absent.npz"),
        (["--recentre"], "needs --map"),
        (["--subtypes", 3, "--force-subtypes", 3], "not both"),
        (["--force-subtypes", 0], "from 2 to 20"),
        (["--subtypes", 99], "from 2 to 20"),
        (["--groups", "diagnosis"], "needs --clinical"),
        (["--batch", "run"], "needs --clinical"),
    ],
)
def test_options_that_cant_work_are_refused(cli, three_groups, options, message):
    assert message in cli("portraits", three_groups, *options, fails=True)


def test_z_scores_with_a_long_tail_are_not_logged(cli, three_groups):
    scores = (three_groups - three_groups.mean()) / three_groups.std()
    scores.iloc[3, 7] = 47.3
    found = cli("portraits", scores.T, *QUICK)
    assert "Scale: log" in found.attrs["said"]
    assert found["subtype"].value_counts().tolist() == [12, 12, 12]


def test_gene_sets_in_columns_are_read_by_their_headers(cli, three_groups):
    sets = {"SET_A": range(50), "SET_B": range(50, 100)}
    table = pd.DataFrame({name: ["na", *(f"GENE{n}" for n in sets[name])] for name in sets})
    table.to_csv("sets.gmx", sep="\t", index=False)
    said = cli("portraits", three_groups, "--gene-sets", "sets.gmx", *QUICK).attrs["said"]
    assert set(re.findall(r"richest in (\w+)", said)) == set(sets)


def test_ensembl_ids_meet_a_collection_given_by_name(three_groups, monkeypatch):
    ids = [f"ENSG{number:011d}" for number in range(150)]
    symbols = pd.Series(three_groups.columns, ids)
    collections = {"hallmark": {"FIRST": list(symbols[:50])}}
    monkeypatch.setattr(ll.datasets, "load_ensembl_symbols", lambda: symbols)
    monkeypatch.setattr(ll.datasets, "load_gene_sets", collections.get)
    X = three_groups.set_axis([f"{gene}.7" for gene in ids], axis=1)
    result = ll.workflows.portraits(X, gene_sets="hallmark", size=6, resamples=1)
    named = result.tables()["spot_summary"].query("gene_set == 'FIRST'")
    assert set(named["leading_genes"].iloc[0].split(", ")) < set(symbols[:50])
    assert "GENE7" in result.explorer().page


def test_gene_sets_of_other_names_point_to_annotation(cli, three_groups):
    Path("sets.gmt").write_text("SET\t\tMME\tMYC\n")
    assert "--annotation" in cli("portraits", three_groups, "--gene-sets", "sets.gmt", fails=True)


def test_a_large_cohorts_report_correlates_only_some_samples():
    portraits = pd.DataFrame(np.random.default_rng(0).normal(size=(4_000, 9)))
    figure = Figure()
    sample_likeness(portraits, pd.Series("all", portraits.index)).draw(figure)
    assert figure.axes[1].images[0].get_array().shape == (500, 500)
