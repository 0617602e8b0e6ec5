"""The test of pairs, and the evidence that it gives a tree's edges. All tumours are simulated."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import rc_context
from matplotlib.figure import Figure

import lymphlib as ll
from lymphlib.trees.plots import FAINT, inches_needed
from lymphlib.trees.tree import branch_name


def uneven(seed, n_tumours=400, n_events=12):
    """Independent events, in tumours of very different burdens."""
    rng = np.random.default_rng(seed)
    chance = rng.gamma(1.5, 1 / 1.5, (n_tumours, 1)) * rng.uniform(0.1, 0.45, n_events)
    return pd.DataFrame(rng.random(chance.shape) < chance).astype(int).add_prefix("e")


def with_q(events, fit=ll.branching_tree, **options):
    return fit(events, **options).with_evidence(ll.trees.event_pairs(events, n_resamples=256))


def found(events, **options):
    table = ll.trees.event_pairs(events, n_resamples=256, **options).summary()
    return {(*sorted([row.first, row.second]), row.finding) for row in table.itertuples()}


@pytest.mark.parametrize(("n_tumours", "gaps"), [(100, 0), (700, 0), (700, 0.2), (3000, 0)])
def test_burden_alone_passes_hardly_any_edge(n_tumours, gaps):
    passes = []
    for seed in range(100, 110):
        events = uneven(seed, n_tumours)
        events = events.mask(np.random.default_rng(seed + 50).random(events.shape) < gaps)
        passes += list(with_q(events).edges["q"].dropna() <= 0.05)
    assert len(passes) > 80
    assert np.mean(passes) <= 0.05


@pytest.mark.parametrize("seed", range(5))
def test_a_true_pair_is_found_and_makes_no_others_exclusive(seed):
    events = uneven(seed, 1500)
    events["child"] = events["e0"] * (np.arange(len(events)) % 5 > 0)
    assert found(events) == {("child", "e0", "together")}


@pytest.mark.parametrize("seed", range(5))
def test_an_exclusive_pair_is_the_strongest_finding(seed):
    events = uneven(seed, 1200)
    events["e2"] *= 1 - events["e1"]
    best = ll.trees.event_pairs(events, n_resamples=256).table.iloc[0]
    assert ({best["first"], best["second"]}, best["finding"]) == ({"e1", "e2"}, "exclusive")


def test_edges_of_a_known_tree_pass(known_edges):
    edges = with_q(ll.trees.simulate_tumours(known_edges, 600, random_state=1)).edges
    assert edges["q"].isna().equals(edges["parent"] == "root")
    assert (edges["q"].dropna() <= 0.05).all()


@pytest.mark.parametrize("fit", [ll.distance_tree, ll.likelihood_tree])
def test_under_hidden_nodes_only_a_true_pair_passes(fit):
    events = uneven(0, n_events=8)
    events["child"] = events["e0"] * (np.arange(len(events)) % 5 > 0)
    edges = with_q(events, fit).edges
    assert set(edges.loc[edges["q"] <= 0.05, "child"]) == {"e0", "child"}


def test_untested_events_count_toward_burden():
    events = uneven(0).assign(twin=lambda table: table["e0"])
    alone = ll.trees.event_pairs(events[["e0", "twin"]])
    among_all = ll.trees.event_pairs(events, tested=["e0", "twin"])
    assert (alone.table["finding"].item(), among_all.table["finding"].item()) == ("", "together")
    with pytest.raises(ll.InputError, match="no event called TP53"):
        ll.trees.event_pairs(events, tested=["TP53"])


def test_copy_number_and_mutations_each_keep_their_own_burden():
    names = ["+1q", "-9p21.3", "18Q21.32.AMP", "MYC gain", "del(6q)", "CDKN2A loss", "+Xp", "-2p"]
    changes = uneven(0, 1000, 8)
    named = changes.set_axis(names, axis=1).join(uneven(1, 1000, 8))
    assert found(named) == set()
    assert len(found(changes.add_prefix("x").join(uneven(1, 1000, 8)))) > 20


def test_a_pair_is_tested_within_batches():
    events = uneven(0, 800)
    chance = np.repeat([0.05, 0.7], 400)[:, None]
    events[["e0", "e1"]] = (np.random.default_rng(1).random((800, 2)) < chance).astype(int)
    events["e3"] = events["e2"] * (events.index % 5 > 0)
    batch = pd.Series(np.repeat(["first", "second"], 400))
    assert ("e0", "e1", "together") in found(events)
    assert found(events, batch=batch) == {("e2", "e3", "together")}
    with pytest.raises(ll.InputError, match="no batch"):
        found(events, batch=batch[1:])


def test_pairs_on_one_chromosome_are_marked():
    events = uneven(0)
    kept = np.arange(len(events)) % 7 > 0
    arms = {"+7p": events["e0"], "7q+": events["e0"] * kept, "-7p": 1 - events["e0"]}
    arms |= {"-8p": events["e1"], "+8q": events["e1"] * kept, "+17q": events["e2"]}
    events = events.drop(columns=["e0", "e1", "e2"]).assign(**arms)
    notes = with_q(events).edges.set_index("child")["note"]
    assert notes[notes != ""].to_dict() == {
        "7q+": "probably one event: whole chromosome",
        "+8q": "probably one event: isochromosome",
    }
    assert ("+7p", "-7p", "exclusive") not in found(events)


def test_a_firm_pair_can_have_no_direction(tumours):
    twin = tumours["E"].mask(tumours.index < 20, 1 - tumours["E"])
    edges = ll.branching_tree(tumours.assign(twin=twin), n_resamples=500).edges
    pair = edges[edges["parent"].isin(["E", "twin"]) & edges["child"].isin(["E", "twin"])].iloc[0]
    assert pair["pair_support"] > 0.95
    assert pair["direction_support"] == pytest.approx(pair["support"] / pair["pair_support"])
    assert pair["direction_support"] < 0.9


def test_figure_draws_failures_faint_and_only_firm_arrowheads():
    events = uneven(0, n_events=8)
    events["child"] = events["e0"] * (np.arange(len(events)) % 3 > 0)
    events["twin"] = events["e1"]
    tree = with_q(events, n_resamples=200)
    lines = tree.plot(Figure().subplots()).lines
    assert sum(line.get_color() == FAINT for line in lines) == (tree.edges["q"] > 0.05).sum() > 0
    from_root = (tree.edges["parent"] == "root").sum()
    assert sum(line.get_marker() == ">" for line in lines) == from_root + 1  # Not the twins'.


@pytest.mark.parametrize(
    ("fit", "n_events", "n_parts"),
    [(ll.branching_tree, 30, 1), (ll.distance_tree, 30, 2)],
)
def test_trees_are_legible_on_a_page_and_name_every_node(fit, n_events, n_parts):
    tree = with_q(uneven(0, n_events=n_events).add_prefix("HIST1H"), fit, n_resamples=20)
    width, height = inches_needed(tree.edges, list(tree.events), 8, n_parts)
    assert width <= 7.2
    assert height <= 9
    shown = []
    for part in range(1, n_parts + 1):
        with rc_context({"font.size": 8}):
            ax = tree.plot(
                Figure((width, height), layout="constrained").subplots(), part=(part, n_parts)
            )
            ax.figure.draw_without_rendering()
        bottom, top = ax.get_ylim()
        texts = [text for text in ax.texts if text.get_text() and top < text.xy[1] < bottom]
        assert min(text.get_fontsize() for text in texts) >= 7
        boxes = [text.get_window_extent() for text in texts]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
        shown += [text.get_text().partition(",")[0] for text in texts]
    assert all(shown.count(node) == 1 for node in tree.edges["child"])


def test_a_branch_is_named_after_what_most_of_its_tumours_have():
    calls = pd.DataFrame({"A": [1, 1, 0, 0, 0], "B": [0, 1, 1, 0, 0], "C": [0, 0, 0, 1, 1]})
    assert branch_name(calls[:3]) == "A"
    assert branch_name(calls[2:]) == "C"
    assert branch_name(calls) == "A or C"


@given(seed=st.integers(0, 10**6))
def test_no_branch_is_named_after_what_most_of_its_tumours_lack(seed):
    events = uneven(seed, 150)
    for name, members in events.groupby(ll.branching_tree(events).assign()):
        if name not in ["mixed", "none"]:
            assert members[name.split(" or ")].any(axis=1).mean() > 0.5
