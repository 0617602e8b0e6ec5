"""The maximum-weight branching of Desper and others: every event has one event as its parent.

References
----------
Desper, Jiang, Kallioniemi, Moch, Papadimitriou and Schäffer (1999). Inferring tree models for
oncogenesis from comparative genome hybridization data. Journal of Computational Biology 6, 37–51.

Szabo and Boucher (2002). Estimating an oncogenetic tree when false negatives and positives are
present. Mathematical Biosciences 176, 219–236.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.stats.resampling import Seed, resample
from lymphlib.trees.counts import (
    ROOT,
    PairCounts,
    by_node,
    pair_counts,
    resampled_counts,
    tree_input,
    with_root,
)
from lymphlib.trees.edmonds import heaviest_branchings
from lymphlib.trees.tree import Tree

METHODS = ["edmonds", "greedy"]
NUDGE = 1e-10  # Settles ties: above rounding error, and below any real difference of weights.
CELLS_PER_BATCH = 100_000  # Keeps a batch's weights in the processor's cache.
ABSENT = -1


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BranchingTree(Tree):
    """What `branching_tree` found: a `Tree` whose nodes are all events.

    Attributes
    ----------
    weight
        The sum of the edges' weights.
    resampled_parents
        Resamples × events: the parent's position in ``["root", *events]``, or -1 where the
        resample lacks the event.
    """

    weight: float
    resampled_parents: np.ndarray

    def parent_support(self) -> pd.DataFrame:
        """The share of resamples in which each node (rows) is the parent of each event."""
        nodes = pd.Index([ROOT, *self.events.columns], name="parent")
        shares = [(self._resamples() == node).mean(axis=0) for node in range(len(nodes))]
        return pd.DataFrame(shares, nodes, self.events.columns.rename("child"))

    def support_for(self, group: Iterable[str], *others: Iterable[str]) -> float:
        """The share of resamples in which each of these groups of events forms a subtree."""
        parents = self._resamples()
        has_all = np.ones(len(parents), dtype=bool)
        for inside in map(self._members, [group, *others]):
            parent_is_inside = np.isin(parents, 1 + np.flatnonzero(inside))
            has_one_way_in = (~parent_is_inside[:, inside]).sum(axis=1) == 1
            has_no_way_out = ~parent_is_inside[:, ~inside].any(axis=1)
            is_complete = (parents[:, inside] != ABSENT).all(axis=1)
            has_all &= has_one_way_in & has_no_way_out & is_complete
        return float(has_all.mean())

    def with_errors(self) -> "BranchingTree":
        """The same edges, with error rates and corrected probabilities (Szabo and Boucher).

        A tree rules out a child without its parent, and real tumours have many. This model puts
        them down to wrong calls, and takes the `false_positive` and `false_negative` rates at
        which the events' fitted frequencies come closest to the observed ones.
        """
        from lymphlib.trees.error_rates import fit_error_rates

        nodes = pd.Index([ROOT, *self.events.columns])
        parents, children = (nodes.get_indexer(self.edges[end]) for end in ["parent", "child"])
        shares = pair_counts(with_root(self.events)).shares()
        false_positive, false_negative, probability = fit_error_rates(shares, parents, children)
        edges = self.edges.assign(probability=probability)
        return replace(
            self, edges=edges, false_positive=false_positive, false_negative=false_negative
        )

    def heading(self) -> str:
        text = f"Branching of {self._size()}, weight {self.weight:.3f}"
        if self.false_positive or self.false_negative:
            text += f"; false positives {self.false_positive:.1%}"
            text += f", false negatives {self.false_negative:.1%}"
        return text

    def _resamples(self) -> np.ndarray:
        if not len(self.resampled_parents):
            raise InputError("Support needs resamples: fit the tree with n_resamples=1000.")
        return self.resampled_parents


def branching_tree(
    events: pd.DataFrame,
    *,
    method: str = "edmonds",
    n_resamples: int = 0,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> BranchingTree:
    """Fit the maximum-weight branching: the tree whose `branching_weights` add up to the most.

    Events that are never seen together are never joined. An event in every tumour hangs from the
    root with probability 1. Two identical events are joined with probability 1; which comes first
    goes by name, and by lot in the resamples, so that its support is about a half.

    Parameters
    ----------
    events
        Tumours × events, 0 or 1. Every event must occur. Up to 500 events. With gaps (NaN), each
        pair is counted in the tumours that are called for both of its events.
    method
        ``edmonds`` finds the heaviest tree exactly. ``greedy`` is the rule of the R package
        Oncotree: each event takes its best parent among the strictly commoner events.
    n_resamples
        Bootstrap resamples of the tumours. If there are any, `edges` gains three columns.
        `support` is the share of resamples with the same edge, and `pair_support` the share that
        join the two events either way round. Of the latter, `direction_support` is the share that
        point the same way.

    Examples
    --------
    >>> import pandas as pd
    >>> events = pd.DataFrame({"-6q": [1, 1, 1, 1, 0], "+6p": [1, 1, 0, 0, 0]})
    >>> ll.branching_tree(events).edges
      parent child  probability
    0   root   -6q          0.8
    1    -6q   +6p          0.5
    """
    if method not in METHODS:
        raise InputError(f"The method must be {' or '.join(METHODS)}, not {method}.")
    events = tree_input(events)
    calls = with_root(events)
    counts = resampled_counts(calls, [np.arange(len(calls))])
    nodes = np.array([ROOT, *events.columns], dtype=object)
    commoner_first = -np.arange(len(nodes))[:, None] / len(nodes)
    parents = _best_parents(counts, commoner_first, method)[0]
    children = _parents_first(parents)
    above = parents[children]
    probability = (counts.both / np.maximum(counts.first, 1))[0, above, children]
    edges = pd.DataFrame(
        {"parent": nodes[above], "child": nodes[children], "probability": probability}
    )

    resampled = np.empty((0, events.shape[1]), dtype=int)
    if n_resamples:
        batches = resample(
            partial(_bootstrap, calls, method),
            n_resamples,
            label="Branchings",
            batch_size=int(np.clip(CELLS_PER_BATCH // counts.both.size, 1, 250)),
            random_state=random_state,
            n_jobs=n_jobs,
        )
        resampled = np.concatenate(batches)
        forward = (resampled[:, children - 1] == above).mean(axis=0)
        backward = np.where(above > 0, (resampled[:, above - 1] == children).mean(axis=0), 0)
        edges["support"] = forward
        edges["pair_support"] = forward + backward
        edges["direction_support"] = (edges["support"] / edges["pair_support"]).where(above > 0)
    weight = float(_weights(counts)[0, above, children].sum())
    return BranchingTree(edges=edges, events=events, weight=weight, resampled_parents=resampled)


def branching_weights(events: pd.DataFrame) -> pd.DataFrame:
    """The weight of each edge from a parent i (rows) to a child j; -inf where none is possible.

    It is ln p(i and j) − ln(p(i) + p(j)) − ln p(j), where p is a share of the tumours.
    """
    events = tree_input(events)
    weights = _weights(pair_counts(with_root(events)))
    np.fill_diagonal(weights, -np.inf)
    return by_node(weights, events).drop(columns=ROOT)


def _weights(counts: PairCounts) -> np.ndarray:
    parent = np.maximum(counts.first, 1)
    child = parent.mT
    with np.errstate(divide="ignore"):
        return np.log(counts.both * (counts.total / child) / (parent + child))


def _best_parents(counts: PairCounts, preference: np.ndarray, method: str) -> np.ndarray:
    """Each node's parent, for a stack of pair counts. Ties go to the root, then by `preference`."""
    single = counts.both.diagonal(axis1=1, axis2=2)
    weights = _weights(counts) + NUDGE * preference
    weights[:, 0] = np.where(single > 0, weights[:, 0] + NUDGE, 0)
    if method == "greedy":
        share = single / np.maximum(counts.first[:, 0], 1)
        is_no_commoner = share[:, 1:, None] <= share[:, None, :]
        parents = np.concatenate(
            [weights[:, :1], np.where(is_no_commoner, -np.inf, weights[:, 1:])], axis=1
        ).argmax(axis=1)
    else:
        parents = heaviest_branchings(weights)
    return np.where(single > 0, parents, ABSENT)


def _bootstrap(calls: np.ndarray, method: str, rng: np.random.Generator, size: int) -> np.ndarray:
    draws = rng.integers(len(calls), size=(size, len(calls)), dtype=np.int32)
    counts = resampled_counts(calls, draws)
    return _best_parents(counts, rng.random(counts.both.shape), method)[:, 1:]


def _parents_first(parents: np.ndarray) -> np.ndarray:
    """The events in depth-first order."""
    order, waiting = [], [0]
    while waiting:
        node = waiting.pop()
        order.append(node)
        waiting.extend(1 + np.flatnonzero(parents[1:] == node)[::-1])
    return np.array(order[1:])
