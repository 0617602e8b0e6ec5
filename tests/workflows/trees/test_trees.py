"""`lymphlib trees`, end to end. The tumours are simulated unless a test needs a file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from skbio import TreeNode

import lymphlib as ll
from lymphlib.datasets import fetch
from lymphlib.genome import ACROCENTRIC

CHAIN = {("root", "+3q"), ("+3q", "+18q"), ("root", "-6q")}
EVIDENCE = ["q", "pair_support", "direction_support", "note"]


def edges(table):
    return set(zip(table.index, table["child"], strict=True))


@pytest.fixture(scope="module")
def burdened():
    """Genes that share only their tumours' burden, but for CD79B, which needs MYD88."""
    rng = np.random.default_rng(0)
    genes = ["MYD88", "TP53", "EZH2", "BCL2", "PIM1", "KMT2D", "CREBBP", "B2M", "SOCS1"]
    chance = rng.gamma(2, 0.5, (400, 1)) * np.linspace(0.4, 0.15, len(genes))
    table = pd.DataFrame(rng.random(chance.shape) < chance, columns=genes).astype(int)
    return table.assign(CD79B=table["MYD88"] * (rng.random(400) < 0.6)).add_prefix("T", axis=0)


@pytest.fixture(scope="module")
def all_arms():
    """Signed calls by chance, in proportion to length, but for many gains of 18p. No X."""
    lengths = ll.genome.arm_limits()["length"].drop([*ACROCENTRIC, "Xp", "Xq", "Yp", "Yq"])
    rng = np.random.default_rng(0)
    is_hit = rng.random((200, len(lengths))) < lengths.to_numpy() / 1e9
    calls = pd.DataFrame(is_hit * rng.choice([-1, 1], is_hit.shape), columns=lengths.index)
    calls.loc[:60, "18p"] = 1
    return calls.add_prefix("T", axis=0)


def test_trees_from_calls(cli, chain):
    found = cli("trees", chain.assign(TP53=0))
    assert [found.index.name, *found] == ["parent", "child", "probability", "support", *EVIDENCE]
    assert edges(found) == CHAIN
    expected = chain["+18q"].sum() / chain["+3q"].sum()
    assert found.loc["+3q", "probability"] == pytest.approx(expected, rel=1e-5)
    assert "no tumour has: TP53" in found.attrs["said"]


def test_every_form_of_events_gives_the_same_tree(cli, chain):
    expected = cli("trees", chain)
    signed = pd.DataFrame({"3q": chain["+3q"], "18q": 2 * chain["+18q"], "6q": -chain["-6q"]})
    words = {"+3q": "enh(3q)", "+18q": "enh(18q21)", "-6q": "dim(6q)"}
    strings = chain.apply(
        lambda row: " ".join(map(words.get, row.index[row > 0])) or "normal", axis=1
    )
    spans = {
        "+3q": (3, 95e6, 195e6, 0.5),
        "+18q": (18, 20e6, 75e6, 0.5),
        "-6q": (6, 65e6, 170e6, -1),
    }
    rows = [(t, *spans[e][:3], spans[e][3] * call) for (t, e), call in chain.stack().items()]
    segments = pd.DataFrame(rows, columns=["ID", "chrom", "start", "end", "seg.mean"]).set_index(
        "ID"
    )
    graded = (2 * chain).set_axis(["3Q.AMP", "18q+", "del(6q)"], axis=1).T
    for table in [signed, strings.to_frame("cgh"), segments, graded]:
        pd.testing.assert_frame_equal(cli("trees", table, "--genome", "hg19"), expected)
    assert "--genome" in cli("trees", segments, fails=True)


def test_only_the_true_edge_passes(cli, burdened):
    found = cli("trees", burdened)
    assert edges(found[found["q"] <= 0.05]) == {("MYD88", "CD79B")}
    assert "stable for MYD88 → CD79B." in found.attrs["said"]


def test_a_tree_of_burden_alone_is_said_to_be_chance(cli, burdened):
    found = cli("trees", burdened.drop(columns="CD79B"))
    assert found.loc[found["q"].notna(), "support"].max() > 0.6
    assert "should not be interpreted" in found.attrs["said"]


def test_top_keeps_the_other_events_for_the_burden(cli, burdened):
    twins = burdened.assign(CD79B=burdened["MYD88"])
    found = cli("trees", twins, "--top", 2)
    assert set(found["child"]) == {"MYD88", "CD79B"}
    assert found["q"].min() < 0.001
    assert "only 2 events" in cli("trees", twins[["MYD88", "CD79B"]]).attrs["said"]


@pytest.mark.parametrize("model", ["branching", "distance", "likelihood"])
def test_each_model_is_printed_and_written_as_newick(cli, burdened, model):
    options = ["--model", model, "--resamples", 3, "--newick", "tree.nwk"]
    found = cli("trees", burdened, *options, "--top", 8)
    expected = getattr(ll, f"{model}_tree")(ll.trees.commonest_events(burdened, 8))
    assert edges(found) == edges(expected.edges.set_index("parent"))
    assert "CD79B" in set(found.loc[found["q"] <= 0.05, "child"])
    read = TreeNode.read("tree.nwk")
    assert read.find("CD79B").depth() == pytest.approx(expected.depths()["CD79B"], abs=1e-6)
    assert "--overwrite" in cli("trees", burdened, *options, fails=True)
    cli("trees", burdened, *options, "--top", 3, "--overwrite")
    assert "B2M" not in Path("tree.nwk").read_text()


def test_seed_moves_support_and_jobs_move_nothing(cli, burdened):
    first = cli("trees", burdened, "--resamples", 50)
    assert first.equals(cli("trees", burdened, "--resamples", 50, "--jobs", 1))
    assert not first["support"].equals(
        cli("trees", burdened, "--resamples", 50, "--seed", 1)["support"]
    )


@pytest.mark.parametrize("signed", [False, True])
def test_a_gap_costs_no_tumour_and_is_never_zero(cli, chain, signed):
    gappy = chain.astype(float)
    gappy.iloc[:200, 2] = np.nan
    if signed:
        gappy = (gappy * [1, 1, -1]).set_axis(["3q", "18q", "6q"], axis=1)
    found = cli("trees", gappy).set_index("child")["probability"]
    assert found["+3q"] == pytest.approx(chain["+3q"].mean(), rel=1e-5)
    assert found["-6q"] == pytest.approx(chain["-6q"][200:].mean(), rel=1e-5)


def test_blanks_for_zeros_are_refused(cli, chain):
    assert "write 0" in cli("trees", chain.where(chain > 0), fails=True)


def test_an_event_called_in_a_few_tumours_is_left_out(cli, chain):
    found = cli("trees", chain.assign(TP53=chain["+3q"][:9]))
    assert edges(found) == CHAIN
    assert "under 10 tumours: TP53" in found.attrs["said"]


def test_min_grade_sets_what_is_present(cli, chain):
    graded = chain * 2
    graded.iloc[:100] = 1
    found = cli("trees", graded, "--min-grade", 2).set_index("child")["probability"]
    assert found["+3q"] == pytest.approx(chain["+3q"][100:].sum() / 300, rel=1e-5)


def test_all_variants_keeps_silent_ones(cli):
    rows = [("TP53", "T1", "Missense_Mutation"), ("EZH2", "T2", "Silent")]
    header = ["Hugo_Symbol", "Tumor_Sample_Barcode", "Variant_Classification"]
    pd.DataFrame(rows, columns=header).to_csv("calls.maf", sep="\t", index=False)
    assert cli("trees", "calls.maf")["probability"].tolist() == [0.5]
    assert set(cli("trees", "calls.maf", "--all-variants")["child"]) == {"TP53", "EZH2"}


def test_events_in_and_decimal_reach_the_reader(cli, chain):
    unnamed = chain.set_axis(["a", "b", "c"], axis=1).T.rename(columns=str.lower)
    found = cli("trees", unnamed, "--events-in", "rows", "--decimal", "point")
    assert edges(found) == {("root", "a"), ("a", "b"), ("root", "c")}


def test_where_picks_by_the_files_own_traits_or_by_the_clinical_table(cli, chain):
    kind = pd.Series(["DLBC"] * 200 + ["COAD"] * 100, chain.index, name="Type")
    expected = cli("trees", chain[:200])
    assert cli("trees", chain.join(kind), "--where", "Type=DLBC").equals(expected)
    assert cli("trees", chain, "--clinical", kind.to_frame(), "--where", "Type=DLBC").equals(
        expected
    )


def test_nonrandom_finds_the_planted_arm_though_x_was_not_measured(cli, all_arms):
    assert cli("trees", all_arms, "--select", "nonrandom")["child"].tolist() == ["+18p"]


def test_nonrandom_refuses_chosen_events(cli, chain, all_arms):
    gains = (all_arms > 0).astype(int).add_prefix("+")
    for chosen in [chain, all_arms.iloc[:, -12:], gains]:
        assert "means nothing" in cli("trees", chosen, "--select", "nonrandom", fails=True)


@pytest.mark.parametrize("n_genes", [250, 2100])
def test_a_list_of_every_gene_is_cut_to_the_commonest(cli, n_genes):
    calls = pd.DataFrame(np.random.default_rng(0).random((60, n_genes)) < 0.1).astype(int)
    table = calls.add_prefix("T", axis=0).add_prefix("G")
    found = cli("trees", table, "--events-in", "columns", "--resamples", 5)
    assert set(found["child"]) == set(ll.trees.commonest_events(table, 30))
    assert "--top" in found.attrs["said"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"model": "best"}, "not 'best'"), ({"select": "x"}, "not 'x'"), ({"resamples": 0}, "not 0")],
)
def test_bad_keywords_are_refused(chain, options, message):
    with pytest.raises(ll.InputError, match=message):
        ll.workflows.trees(chain, **options)


def test_a_group_of_two_patients_gives_no_finding_on_survival(chain):
    times = np.append([0.01, 0.02], np.random.default_rng(0).uniform(1, 5, 298))
    site = ["brain"] * 2 + ["node", "gut"] * 149
    patients = pd.DataFrame({"os_years": times, "os_status": "Dead", "site": site}, chain.index)
    result = ll.workflows.trees(chain, clinical=patients, groups="site", resamples=5)
    assert set(result.group_survival.comparison.rates.index) == {"node", "gut"}


@pytest.mark.parametrize(
    ("shape", "model"), [((3, 2), "likelihood"), ((30, 1), "branching"), ((30, 2), "branching")]
)
def test_tiny_tables_give_a_report(chain, shape, model):
    table = (
        chain[chain["+3q"] == 1].sort_values("+18q", ascending=False).iloc[: shape[0], : shape[1]]
    )
    result = ll.workflows.trees(table, model=model, resamples=5)
    assert "The tree</h" in result._repr_html_()


@pytest.mark.needs("dlbclass_699_163drivers.tsv")
def test_dlbclass_as_it_lies(cli):
    found = cli("trees", fetch("dlbclass_699_163drivers.tsv"), "--select", "arms")
    assert len(found) == 20
    assert "699 tumours × 163 events" in found.attrs["said"]
    assert {("root", "+18q"), ("+18q", "+3q")} <= edges(found)


@pytest.mark.needs("tcga_DLBC.CNV.rda")
def test_tcgas_normals_halve_no_frequency():
    tumours = ll.datasets.load_tcga_segments()
    expected = ll.io.events_from_segments(tumours, genome="hg19")
    both = pd.concat([tumours, ll.datasets.load_tcga_segments(normals=True)])
    for source in [both, fetch("tcga_DLBC.CNV.rda")]:
        found = ll.workflows.trees(source, genome="hg19", top=5, resamples=5).tree.events
        assert len(found) == 48
        assert found.mean().equals(expected[found.columns].mean())
