import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import lymphlib as ll
from lymphlib.trees.clades import edge_table
from lymphlib.trees.likelihood_search import Search
from lymphlib.trees.model import log_probabilities


def fit(search, topology, clade):
    if clade.bit_count() == 1:
        return search.leaves[clade.bit_length() - 1]
    half = max(c for c in topology if c != clade and c & clade == c)
    return search.join(fit(search, topology, half), fit(search, topology, clade - half))


@pytest.mark.needs("kidney.rda")
def test_kidney_equals_oncomodel_1_0():
    tree = ll.likelihood_tree(ll.datasets.load_kidney())
    assert tree.log_likelihood == pytest.approx(-594.1011574, abs=1e-6)
    tips = tree.edges.set_index("child")["probability"]
    assert tips[["-14|-14q", "+7|+7q"]].tolist() == pytest.approx([0.59016393, 0.23376623])


@pytest.mark.needs("dlbclass_699_163drivers.tsv", "dlbclass_tableS1_merged.tsv")
def test_lymphomas_equal_oncomodel_1_0():
    events = ll.io.events_from_table(ll.datasets.load_dlbclass().drivers)
    seven = events[["-6q", "+6p", "+3q", "+18q", "+18p", "-17p", "+13q"]]
    assert ll.likelihood_tree(seven).log_likelihood == pytest.approx(-2427.742, abs=1e-3)


@given(seed=st.integers(0, 10**6), n_events=st.integers(1, 9), n_tumours=st.integers(1, 60))
def test_closed_form_equals_the_sum_over_hidden_states(random_table, seed, n_events, n_tumours):
    tree = ll.likelihood_tree(random_table(seed, n_events, n_tumours), n_starts=2)
    assert tree.log_probabilities().sum() == pytest.approx(tree.log_likelihood, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_contraction_finds_what_a_numerical_optimiser_does(random_table, all_topologies, seed):
    events = random_table(seed, 5)
    topology = all_topologies(5)[13 * seed]
    edges = edge_table(dict.fromkeys(topology, 0.5), events.columns, [])

    def loss(probability):
        return -log_probabilities(edges.assign(probability=probability), events, 0, 0).sum()

    best = minimize(loss, edges["probability"], bounds=[(1e-6, 1 - 1e-9)] * len(edges))
    search = Search(events.to_numpy(dtype=bool))
    assert search.log_likelihood(fit(search, topology, 31)) == pytest.approx(-best.fun, abs=1e-4)


@pytest.mark.parametrize("seed", range(15))
def test_search_finds_the_best_of_all_trees(random_table, all_topologies, seed):
    events = random_table(seed, 6)
    search = Search(events.to_numpy(dtype=bool))
    best = max(search.log_likelihood(fit(search, tree, 63)) for tree in all_topologies(6))
    assert ll.likelihood_tree(events).log_likelihood == pytest.approx(best)


def test_known_groups_have_full_support(known_edges):
    events = ll.trees.simulate_tumours(known_edges, 3000, random_state=0)
    tree = ll.likelihood_tree(events, n_resamples=10)
    assert tree.groups() == {"A": ["A", "B", "D", "C"], "E": ["E", "F"]}
    assert (tree.support_for(["E", "F"]), tree.support_for(["A", "E"])) == (1, 0)
    assert tree.support_for(["E", "F"], ["A", "E"]) == 0


def test_exclusive_events_hang_from_the_root():
    edges = ll.likelihood_tree(pd.DataFrame(np.eye(4))).edges
    assert edges["parent"].tolist() == ["root"] * 4
    assert edges["probability"].tolist() == [0.25] * 4


def test_no_starts_is_refused(tumours):
    with pytest.raises(ll.InputError, match="starts"):
        ll.likelihood_tree(tumours, n_starts=0)
