"""The search for the likeliest tree, after von Heydebreck and others (2004).

A tree's likelihood depends only on how many tumours have some event under each node. If a node
is on in `active` tumours, each of its branches shows an event in a binomial number of them, so
the best `active` solves  1 − shown/active = ∏ (1 − branch's shown/active).  For two branches that
is the capture-recapture estimate. An edge's probability is the ratio of `active` at its ends.
"""

from dataclasses import dataclass
from math import log
from operator import attrgetter

import numpy as np

BEAM = 4  # The placements of a moved subtree that are followed up from each node.
DECIMALS = 7  # Likelihoods are compared to this precision, so that rounding decides nothing.


@dataclass(slots=True, eq=False)
class Node:
    """A fitted subtree. `halves` is its binary shape; `branches` remain after contraction."""

    clade: int
    tumours: int  # Bit t is set if tumour t has an event of the clade.
    shown: int
    active: float
    log_likelihood: float  # Of the events in the clade, given which tumours have any.
    halves: tuple["Node", ...] = ()
    branches: tuple["Node", ...] = ()


class Search:
    """Fits and rearranges trees on one 0/1 matrix. Events that never occur are left out."""

    def __init__(self, calls: np.ndarray, beam: int = BEAM) -> None:
        self.beam = beam
        self.n_tumours = len(calls)
        bitsets = [int.from_bytes(np.packbits(column).tobytes()) for column in calls.T]
        self.leaves = [
            Node(1 << event, bits, bits.bit_count(), bits.bit_count(), 0.0)
            for event, bits in enumerate(bitsets)
            if bits
        ]

    def best_tree(self, n_starts: int, rng: np.random.Generator) -> Node:
        """Add the events in random orders, improve each tree, and keep the likeliest."""
        explored: set[float] = set()
        trees = []
        for _ in range(n_starts):
            tree, *others = (self.leaves[i] for i in rng.permutation(len(self.leaves)))
            for leaf in others:
                tree = self._placements(tree, leaf)[0]
            trees.append(self._improved(tree, explored))
        return max(trees, key=_rank)

    def log_likelihood(self, tree: Node) -> float:
        return tree.log_likelihood + _binomial(tree.shown, self.n_tumours)

    def join(self, left: Node, right: Node) -> Node:
        """The best fit of a new node above two subtrees."""
        tumours = left.tumours | right.tumours
        shown = tumours.bit_count()
        both = left.shown + right.shown - shown
        active = min(left.shown * right.shown / both, self.n_tumours) if both else self.n_tumours
        branches = [left, right]
        # A child that is on more often than its parent has a probability above 1: contract it.
        busiest = left if left.active > right.active else right
        while busiest.active > active and busiest.halves:
            branches = [branch for branch in branches if branch is not busiest]
            branches += busiest.branches
            active = self._active([branch.shown for branch in branches], shown, active)
            busiest = max(branches, key=attrgetter("active"))
        total = -_binomial(shown, active)
        for branch in branches:
            total += branch.log_likelihood + _binomial(branch.shown, active)
        clade = left.clade | right.clade
        return Node(clade, tumours, shown, active, total, (left, right), tuple(branches))

    def _active(self, counts: list[int], shown: int, at_least: float) -> float:
        """Solve the equation above by Newton's method in x = 1/active, where it is convex."""
        x = (1 - 1e-13) / at_least
        while True:
            silent, rate = 1.0, 0.0
            for count in counts:
                silent *= 1 - count * x
                rate += count / (1 - count * x)
            step = (silent - 1 + shown * x) / (shown - silent * rate)
            x -= step
            if x * self.n_tumours <= 1:
                return self.n_tumours
            if step < 1e-8 * x:
                return max(1 / x, shown)

    def _placements(self, tree: Node, piece: Node) -> list[Node]:
        """The likeliest few ways of attaching `piece` to an edge of `tree`, best first."""
        options = [self.join(tree, piece)]
        if not tree.halves:
            return options
        left, right = tree.halves
        for grown in self._placements(left, piece):
            options.append(self.join(grown, right))
        for grown in self._placements(right, piece):
            options.append(self.join(left, grown))
        if self.beam == 1:
            return [max(options, key=attrgetter("log_likelihood"))]
        # Placements within one contracted node fit equally; one of them stands for all.
        distinct = {_rank(option): option for option in reversed(options)}
        return [distinct[rank] for rank in sorted(distinct, reverse=True)[: self.beam]]

    def _without(self, tree: Node, piece: Node) -> Node:
        holder, other = tree.halves if tree.halves[0].clade & piece.clade else tree.halves[::-1]
        if holder.clade == piece.clade:
            return other
        return self.join(self._without(holder, piece), other)

    def _improved(self, tree: Node, explored: set[float]) -> Node:
        """Prune and regraft every subtree, until the likelihood is one that was explored before."""
        tried: set[int] = set()  # The clades that can't be moved to advantage in this tree.
        while _rank(tree) not in explored:
            explored.add(_rank(tree))
            pieces = _subtrees(tree)
            for clade in list(pieces):
                if clade in pieces and clade not in tried:
                    tried.add(clade)
                    piece = pieces[clade]
                    moved = self._placements(self._without(tree, piece), piece)[0]
                    if _rank(moved) > _rank(tree):
                        tree, pieces, tried = moved, _subtrees(moved), set()
        return tree


def edge_probabilities(node: Node, parent_active: float) -> dict[int, float]:
    """The probability of the edge above each clade. A hidden node with probability 1 is dropped."""
    probability = min(node.active / parent_active, 1.0)
    is_contracted = node.halves and probability > 1 - 1e-9
    found = {} if is_contracted else {node.clade: probability}
    for branch in node.branches:
        found |= edge_probabilities(branch, node.active)
    return found


def _subtrees(tree: Node) -> dict[int, Node]:
    found, waiting = {}, list(tree.halves)
    while waiting:
        node = waiting.pop()
        found[node.clade] = node
        waiting += node.halves
    return found


def _binomial(count: int, total: float) -> float:
    """The log-likelihood of `count` successes in `total` trials, at the best rate."""
    if count >= total:
        return 0.0
    return count * log(count / total) + (total - count) * log(1 - count / total)


def _rank(node: Node) -> float:
    return round(node.log_likelihood, DECIMALS)
