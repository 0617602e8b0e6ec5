"""`lymphlib trees` against groups, survival, panels and patients. Simulated, but for DLBclass."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lymphlib as ll
from lymphlib.datasets import fetch
from lymphlib.workflows.trees import report

GENES = ["MYD88", "TP53", "EZH2", "BCL2", "PIM1", "KMT2D"]
GENES += ["CREBBP", "B2M", "SOCS1", "CD79B", "BTG1", "SGK1"]


def simulated(chance, seed=0, n=300):
    draws = np.random.default_rng(seed).random((n, len(GENES)))
    return pd.DataFrame(draws < chance, columns=GENES).astype(int).add_prefix("T", axis=0)


def clinical(calls, hazard=1.0, **columns):
    rng = np.random.default_rng(1)
    death, end = rng.exponential(5, len(calls)) / hazard, rng.uniform(2, 10, len(calls))
    survival = {
        "os_years": np.minimum(death, end),
        "os_status": np.where(death < end, "Dead", "Alive"),
    }
    return pd.DataFrame(survival | columns, calls.index).rename_axis("sample")


def maf(calls):
    rows = calls.stack()[lambda has: has == 1].index.to_frame(
        name=["Tumor_Sample_Barcode", "Hugo_Symbol"]
    )
    return rows.assign(Variant_Classification="Missense_Mutation").reset_index(drop=True)


def run(events, **options):
    return ll.workflows.trees(events, resamples=2, **options)


def passing(by_group):
    rows = by_group[(by_group["q"] <= 0.05) & (by_group["odds_ratio"] > 1)]
    return set(zip(rows["event"], rows["group"], strict=True))


@pytest.fixture(scope="module")
def two_panels():
    """Independent genes. Each panel lacks four of them."""
    calls = simulated(0.3)
    calls.iloc[:150, :4] = calls.iloc[150:, -4:] = 0
    return calls, clinical(calls, panel=np.repeat(["A", "B"], 150))


def test_a_group_with_more_mutations_wins_only_its_own_gene():
    subtype = np.repeat(["ABC", "GCB"], 300)
    chance = np.where(subtype == "ABC", 0.4, 0.15)[:, None] * np.ones(len(GENES))
    chance[:, GENES.index("EZH2")] = np.where(subtype == "ABC", 0, 0.3)
    calls = simulated(chance, n=600)
    result = run(calls, clinical=pd.DataFrame({"call": subtype}, calls.index), groups="call")
    table = result.by_group.set_index(["event", "group"])
    assert table.loc[("EZH2", "GCB"), "frequency"] == calls["EZH2"][300:].mean()
    assert (
        1 < table.loc[("EZH2", "GCB"), "low"] < table.loc[("EZH2", "GCB"), "odds_ratio"] == np.inf
    )
    assert "Commoner where call is GCB than in the rest: EZH2" in " ".join(result.findings())
    no_own_gene = run(
        calls.drop(columns="EZH2"), clinical=clinical(calls, call=subtype), groups="call"
    )
    assert passing(no_own_gene.by_group) == set()
    assert "Nearest to passing" in no_own_gene.findings()[0]


def test_survival_by_event_finds_the_harmful_gene_and_adjusts_away_its_proxy():
    calls = simulated(0.3).assign(MEF2B=lambda table: (np.arange(len(table)) < 3).astype(int))
    patients = clinical(
        calls, 3.0 ** calls["TP53"], stage=calls["TP53"] * (1 - calls["B2M"] * calls["PIM1"])
    )
    table = run(calls, clinical=patients).tables()["event_survival"]
    assert list(table.index[table["q"] <= 0.05]) == ["TP53"]
    assert table.loc["TP53", "low"] < 3 < table.loc["TP53", "high"]
    assert list(table.index[table["q"].isna()]) == ["MEF2B"]
    adjusted = run(calls, clinical=patients, adjust="stage").event_survival.table
    outcomes = pd.DataFrame(
        {"time": patients["os_years"], "event": patients["os_status"] == "Dead"}
    )
    expected = ll.stats.cox_regression(outcomes, calls[["TP53"]].join(patients["stage"])).loc[
        "TP53"
    ]
    assert adjusted.loc["TP53", "hazard_ratio"] == pytest.approx(expected["ratio"], rel=1e-3)


def test_two_panels_are_a_question_and_then_give_no_pairs(two_panels):
    calls, patients = two_panels
    with pytest.raises(ll.InputError, match="--batch panel"):
        run(maf(calls), clinical=patients, sequenced="all")
    assert len(run(calls, clinical=patients, batch="none").pairs.summary()) > 10
    result = run(maf(calls), clinical=patients, batch="panel", sequenced="all")
    assert result.pairs.summary().empty
    assert result.tree.events["MYD88"].mean() == calls["MYD88"][150:].mean()
    assert "stratified by panel" in result.methods().text


def test_a_batch_explains_neither_groups_nor_survival(two_panels):
    calls, patients = two_panels
    is_a = patients["panel"] == "A"
    subtype = np.where(is_a ^ (np.arange(300) % 5 == 0), "ABC", "GCB")
    calls = calls.assign(PIM1=simulated(np.where(is_a, 0.7, 0.1)[:, None], seed=1)["PIM1"])
    patients = clinical(calls, np.where(is_a, 4, 1), panel=patients["panel"], call=subtype)
    pooled, within = (
        run(calls, clinical=patients, groups="call", batch=b) for b in ["none", "panel"]
    )
    assert ("PIM1", "ABC") in passing(pooled.by_group)
    assert pooled.event_survival.table.loc["PIM1", "q"] <= 0.05
    assert passing(within.by_group) == set()
    assert within.event_survival.table["q"].min() > 0.05
    with pytest.raises(ll.InputError, match="No batch holds two groups"):
        run(calls, clinical=patients, groups="panel", batch="panel")


@pytest.mark.parametrize("name", ["TCGA-AA-{:04}-01{}-11D", "P{}_biopsy{}"])
def test_each_patient_counts_once(name):
    calls = simulated(0.3, n=40)
    thrice = pd.concat(calls.set_axis([name.format(i, copy) for i in range(40)]) for copy in "ABC")
    patients = (
        None if "TCGA" in name else pd.DataFrame({"patient_id": [*calls.index] * 3}, thrice.index)
    )
    found = run(maf(thrice), clinical=patients).pairs.table
    assert set(found["tumours"]) == {calls.any(axis=1).sum()}
    assert (found["finding"] == "").all()


def test_patients_without_a_row_are_a_question_only_where_they_could_matter():
    calls = simulated(0.06)
    patients = clinical(calls)
    with pytest.raises(ll.InputError, match=f"no row for {(~calls.any(axis=1)).sum()} patients"):
        run(maf(calls), clinical=patients)
    everyone = run(maf(calls), clinical=patients, sequenced="all")
    assert everyone.tree.events[GENES].mean().equals(calls.mean())
    assert set(everyone.event_survival.table["patients"]) == {300}
    listed = run(maf(calls), clinical=patients, sequenced="listed")
    assert len(listed.tree.events) == calls.any(axis=1).sum()
    assert len(run(maf(simulated(0.6)[:150]), clinical=patients).tree.events) == 150


def test_only_edges_that_pass_make_a_branch():
    calls = simulated(0.3)
    result = run(calls, clinical=clinical(calls))
    assert (result.branch_events, result.survival, set(result.branches)) == ({}, None, {"none"})
    assert "branch" not in result.methods().text.replace("branching", "")
    calls["CD79B"] *= calls["MYD88"]
    calls = calls.assign(
        **{"-6q": calls["B2M"][::-1].to_numpy(), "6q21:DEL": calls["B2M"][::-1].to_numpy()}
    )
    for top in [None, 14]:
        result = run(calls, clinical=clinical(calls), top=top)
        assert result.branch_events == {"branch 1": ["MYD88", "CD79B"]}
    assert result.branches.eq("branch 1").equals(calls["MYD88"] == 1)
    assert result.survival.q > result.survival.comparison.logrank_p
    assert "% for branch 1" in result.survival.finding()
    assert "Together: MYD88 with CD79B. 1 pair is set aside" in " ".join(result.findings())


def test_the_readers_options_and_classifys_output_are_taken(cli, rosenwald):
    subtypes = cli("classify", rosenwald[0])
    calls = simulated(0.1, n=len(subtypes)).set_axis(subtypes.index)
    calls["EZH2"] = (subtypes["call"] == "GCB").astype(int)
    rows = maf(calls).set_index("Hugo_Symbol").assign(Variant_Classification="Odd")
    options = ["--also-count", "Odd", "--call-column", "none", "--sequenced", "all"]
    found = cli("trees", rows, "--clinical", subtypes, "--groups", "call", *options)
    assert "is GCB than in the rest: EZH2 (100% against 0%)" in found.attrs["said"]


def test_the_report_has_every_table_and_figure(cli):
    calls = simulated(0.3).astype(float)
    calls["CD79B"] *= calls["MYD88"]
    calls.iloc[:20, 0] = np.nan
    long_name = "Activated B-cell-like diffuse large B-cell lymphoma"
    subtype = np.where(simulated(0.5, seed=2)["PIM1"], long_name, "GCB")
    patients = clinical(calls, call=subtype, age=np.arange(300) % 50, centre=["x", "y"] * 150)
    patients = patients.rename(columns={"os_years": "t", "os_status": "s"})
    survival = ["--time", "t", "--event", "s", "--time-unit", "years", "--dead", "Dead"]
    options = ["--groups", "call", "--batch", "centre", "--adjust", "age", "--adjust", "call"]
    options += ["--horizon", 2, "--resamples", 2, "--report", "out"]
    cli("trees", calls[[*GENES[:6], "CD79B"]], "--clinical", patients, *survival, *options)
    saved = {path.name.removeprefix("trees_") for path in Path("out").iterdir()}
    both = ["groups", "event_survival", "group_survival", "survival", "pairs"]
    tables = [*both, "edges", "tumours", "held_out", "adjusted", "group_adjusted"]
    figures = [*both, "tree", "oncoprint", "fit", "distance", "likelihood"]
    assert {f"{name}.csv" for name in tables} | {f"{name}.svg" for name in figures} <= saved
    assert list(pd.read_csv("out/trees_groups.csv"))[:2] == ["event", "group"]
    assert len(pd.read_csv("out/trees_pairs.csv")) == 21
    assert pd.read_csv("out/trees_tumours.csv")["MYD88"].isna().sum() == 20
    page = Path("out/trees.html").read_text()
    assert all(words in page for words in ["Strona", "held-out", "called for both", "2 years"])
    for name in ["oncoprint", "pairs"]:
        assert "<image" not in Path(f"out/trees_{name}.svg").read_text()
    for name in ["oncoprint", "groups", "group_survival"]:
        assert ll.style.PALETTE[0].lower() in Path(f"out/trees_{name}.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": "same"}, "2 to 50 values"),
        ({"groups": "number"}, "2 to 50 values"),
        ({"batch": "number"}, "No two tumours"),
        ({"sequenced": "all"}, "list of mutations"),
        ({"adjust": "label"}, "too rare to adjust"),
    ],
)
def test_columns_that_cannot_serve_are_refused(options, message):
    calls = simulated(0.3)
    patients = clinical(
        calls, same="x", number=np.arange(300) / 7, label=[f"x{i % 150}" for i in range(300)]
    )
    with pytest.raises(ll.InputError, match=message):
        run(calls, clinical=patients, **options)


@pytest.mark.needs("dlbclass_699_163drivers.tsv", "dlbclass_tableS1_merged.tsv")
def test_dlbclass_gives_the_known_genes_of_abc_and_gcb():
    tables = {"clinical": fetch("dlbclass_tableS1_merged.tsv"), "time_unit": "years"}
    result = run(fetch("dlbclass_699_163drivers.tsv"), groups="COO", **tables)
    known = {(gene, "ABC") for gene in ["MYD88", "CD79B", "PIM1", "PRDM1", "ETV6", "TBL1XR1"]}
    known |= {(gene, "GCB") for gene in ["EZH2", "BCL2", "TNFRSF14", "GNA13", "CREBBP", "SGK1"]}
    assert known <= passing(result.by_group)
    assert "MYD88 with MYD88" not in " ".join(result.findings())
    trees = report.tree_plots("tree", result.tree, {}, "")
    assert len(trees) > 1
    assert max(plot.size[1] for plot in trees) <= 9
