"""The maximum-likelihood tree of von Heydebreck and others: events are tips under hidden nodes.

References
----------
von Heydebreck, Gunawan and Füzesi (2004). Maximum likelihood estimation of oncogenetic tree
models. Biostatistics 5, 545–556.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.stats.resampling import Seed, resample
from lymphlib.trees import model
from lymphlib.trees.clades import LeafTree, Topology, edge_table
from lymphlib.trees.counts import tree_input
from lymphlib.trees.likelihood_search import BEAM, Search, edge_probabilities

MOST_EVENTS = 100
QUICK_STARTS, QUICK_BEAM = 2, 1
FILLING_ROUNDS = 6
FILLED_ROWS = 4000  # A small table is filled several times over, so that no one draw matters.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LikelihoodTree(LeafTree):
    """What `likelihood_tree` found: a `Tree` with events at its tips, and its `log_likelihood`."""

    log_likelihood: float

    def heading(self) -> str:
        return f"Likelihood tree of {self._size()}, log-likelihood {self.log_likelihood:.2f}"


def likelihood_tree(
    events: pd.DataFrame,
    *,
    n_starts: int = 10,
    n_resamples: int = 0,
    quick_resamples: bool = False,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> LikelihoodTree:
    """Search for the tree under which the tumours are likeliest.

    The probabilities of a given tree are exact. The search over trees is a heuristic: it adds the
    events one by one in a random order, then prunes and regrafts subtrees while that helps.
    An edge whose probability would exceed 1 is contracted, so a node may have many children.

    Parameters
    ----------
    events
        Tumours × events, 0 or 1. Every event must occur. Up to 100 events. Gaps (NaN) are filled
        by draws from the tree, which is then fitted again, a few times (stochastic EM).
    n_starts
        The number of random orders, for the tree and for each resample.
    n_resamples
        Bootstrap resamples of the tumours. If there are any, `edges` gains the column `support`.
    quick_resamples
        Search each resample from two starts, and follow up only the best placement of a subtree.
        That is about eight times as fast, and moves support by less than its own sampling error.

    Examples
    --------
    >>> import pandas as pd
    >>> events = pd.DataFrame({"A": [1, 1, 0, 0, 0, 0, 0, 0], "B": [1, 0, 1, 0, 0, 0, 0, 0]})
    >>> ll.likelihood_tree(events).edges
       parent   child  probability
    0    root  node 1          0.5
    1  node 1       A          0.5
    2  node 1       B          0.5
    """
    if n_starts < 1:
        raise InputError(f"The number of starts must be at least 1, not {n_starts}.")
    events = tree_input(events, MOST_EVENTS)
    rng = np.random.default_rng(random_state)
    probabilities = _fit(events, n_starts, BEAM, rng)
    resampled = []
    if n_resamples:
        effort = (QUICK_STARTS, QUICK_BEAM) if quick_resamples else (n_starts, BEAM)
        batches = resample(
            partial(_bootstrap, events, *effort),
            n_resamples,
            label="Likelihood trees",
            batch_size=5,
            random_state=rng,
            n_jobs=n_jobs,
        )
        resampled = [topology for batch in batches for topology in batch]
    edges = edge_table(probabilities, events.columns, resampled)
    log_likelihood = float(model.log_probabilities(edges, events, 0, 0).sum())
    return LikelihoodTree(
        edges=edges, events=events, log_likelihood=log_likelihood, resampled_clades=resampled
    )


def _fit(
    events: pd.DataFrame, n_starts: int, beam: int, rng: np.random.Generator
) -> dict[int, float]:
    """The probability of the edge above each clade of the likeliest tree that the search finds."""
    if not (events.to_numpy() == 1).any():
        return {}
    if not events.isna().any(axis=None):
        return _search(events, n_starts, beam, rng)
    stacked = pd.concat([events] * -(-FILLED_ROWS // len(events)), ignore_index=True)
    independent_draws = rng.random(stacked.shape) < events.mean().to_numpy()
    filled = stacked.mask(stacked.isna(), independent_draws.astype(float))
    seen = events.columns[events.any()]
    for _ in range(FILLING_ROUNDS):
        edges = edge_table(_search(filled, 1, beam, rng), events.columns, [])
        filled[seen] = model.fill_gaps(edges, stacked[seen], rng)
    return _search(filled, n_starts, beam, rng)


def _search(
    events: pd.DataFrame, n_starts: int, beam: int, rng: np.random.Generator
) -> dict[int, float]:
    tree = Search(events.to_numpy(dtype=bool), beam).best_tree(n_starts, rng)
    return edge_probabilities(tree, len(events))


def _bootstrap(
    events: pd.DataFrame, n_starts: int, beam: int, rng: np.random.Generator, size: int
) -> list[Topology]:
    topologies = []
    for _ in range(size):
        drawn = events.iloc[rng.integers(len(events), size=len(events))]
        topologies.append(frozenset(_fit(drawn, n_starts, beam, rng)))
    return topologies
