"""Trees with the events as leaves, written as sets of clades.

A clade is the set of events below an edge, held as an integer whose bit i stands for event i.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.trees.counts import ROOT
from lymphlib.trees.tree import Tree

Topology = frozenset[int]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LeafTree(Tree):
    """A `Tree` with events at its tips, and hidden nodes called ``node 1`` onward within."""

    resampled_clades: Sequence[Topology] = ()

    def support_for(self, group: Iterable[str], *others: Iterable[str]) -> float:
        """The share of resamples in which each of these groups of events forms a subtree."""
        if not self.resampled_clades:
            raise InputError("Support needs resamples: fit the tree with n_resamples=100.")
        places = [np.flatnonzero(self._members(members)) for members in [group, *others]]
        clades = {sum(1 << int(event) for event in events) for events in places}
        return float(np.mean([clades <= topology for topology in self.resampled_clades]))


def contains(outer: int, inner: int) -> bool:
    return outer & inner == inner


def edge_table(
    probabilities: Mapping[int, float], events: pd.Index, resampled: Sequence[Topology]
) -> pd.DataFrame:
    """The edges, in depth-first order, from the probability of the edge above each clade."""
    prefix = "node "
    while events.str.startswith(prefix).any():
        prefix = "_" + prefix

    def lineage(clade: int) -> list[tuple[int, int]]:
        """From the root down: each clade's commonest event and, to put parents first, its size."""
        return [(c & -c, -c) for c in sorted(probabilities, reverse=True) if contains(c, clade)]

    names: dict[int, str] = {}
    rows, n_hidden = [], 0
    for clade in sorted(probabilities, key=lineage):
        parent = min((outer for outer in names if contains(outer, clade)), default=0)
        is_hidden = clade.bit_count() > 1
        n_hidden += is_hidden
        names[clade] = f"{prefix}{n_hidden}" if is_hidden else events[clade.bit_length() - 1]
        rows.append((names.get(parent, ROOT), names[clade], probabilities[clade]))
    edges = pd.DataFrame(rows, columns=["parent", "child", "probability"])
    if resampled:
        edges["support"] = [_support(clade, resampled) for clade in names]
    return edges


def consensus_of(topologies: Iterable[Topology]) -> Topology:
    """The extended majority rule: take clades, commonest first, unless they cross one taken."""
    counts = Counter(clade for topology in topologies for clade in topology)
    taken: list[int] = []
    for clade in sorted(counts, key=lambda clade: (-counts[clade], clade)):
        if all(clade & other in (0, clade, other) for other in taken):
            taken.append(clade)
    return frozenset(taken)


def _support(clade: int, resampled: Sequence[Topology]) -> float:
    return sum(clade in topology for topology in resampled) / len(resampled)
