"""The search for the likeliest tree, after von Heydebreck and others (2004).

A tree's likelihood depends only on how many tumours have some event under each node. If a node
is on in `active` tumours, each of its branches shows an event in a binomial number of them, so
the best `active` solves  1 − shown/active = ∏ (1 − branch's shown/active).  For two branches that
is the capture-recapture estimate. An edge's probability is the ratio of `active` at its ends.
"""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

BEAM = 4  # The placements of a moved subtree that are followed up from each node.
DECIMALS = 7  # Likelihoods are compared to this precision, so that rounding decides nothing.


class Node(NamedTuple):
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

    def __init__(self, calls: np.ndarray) -> None:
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
            busiest = max(branches, key=_activity)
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
        if tree.halves:
            left, right = tree.halves
            options += [self.join(grown, right) for grown in self._placements(left, piece)]
            options += [self.join(left, grown) for grown in self._placements(right, piece)]
            # Placements within one contracted node fit equally; one of them stands for all.
            distinct = {_rank(option): option for option in reversed(options)}
            options = [distinct[rank] for rank in sorted(distinct, reverse=True)[:BEAM]]
        return options

    def _without(self, tree: Node, piece: Node) -> Node:
        holder, other = tree.halves if tree.halves[0].clade & piece.clade else tree.halves[::-1]
        if holder.clade == piece.clade:
            return other
        return self.join(self._without(holder, piece), other)

    def _improved(self, tree: Node, explored: set[float]) -> Node:
        """Prune and regraft every subtree, until the likelihood is one that was explored before."""
        while _rank(tree) not in explored:
            explored.add(_rank(tree))
            for clade in [node.clade for node in _subtrees(tree)]:
                piece = next((node for node in _subtrees(tree) if node.clade == clade), None)
                if piece:
                    moved = self._placements(self._without(tree, piece), piece)[0]
                    tree = max(tree, moved, key=_rank)
        return tree


def edge_probabilities(node: Node, parent_active: float) -> dict[int, float]:
    """The probability of the edge above each clade. A hidden node with probability 1 is dropped."""
    probability = min(node.active / parent_active, 1.0)
    is_contracted = node.halves and probability > 1 - 1e-9
    found = {} if is_contracted else {node.clade: probability}
    for branch in node.branches:
        found |= edge_probabilities(branch, node.active)
    return found


def _subtrees(tree: Node) -> Iterator[Node]:
    waiting = list(tree.halves)
    while waiting:
        node = waiting.pop()
        yield node
        waiting += node.halves


def _binomial(count: int, total: float) -> float:
    """The log-likelihood of `count` successes in `total` trials, at the best rate."""
    if count >= total:
        return 0.0
    return count * log(count / total) + (total - count) * log(1 - count / total)


def _rank(node: Node) -> float:
    return round(node.log_likelihood, DECIMALS)


def _activity(node: Node) -> float:
    return node.active
