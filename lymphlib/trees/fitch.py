"""Fitch and Margoliash's tree: the least squared error in the distances, relative to their size."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from lymphlib.trees.clades import Topology, contains

SMALLEST_DISTANCE = 1e-3  # Identical events would otherwise have an infinite weight.
REACH = 4  # A subtree moves past at most this many nodes at a time.
SMALLEST_GAIN = 1e-9

# The clades that a move takes from a tree, and the clades that it adds.
Move = tuple[tuple[int, ...], tuple[int, ...]]


class LeastSquares:
    """Fits lengths, none negative, to trees on one matrix of distances with the root first."""

    def __init__(self, distances: np.ndarray) -> None:
        self.n_nodes = len(distances)
        self.first, self.second = np.triu_indices(self.n_nodes, 1)
        pairs = distances[self.first, self.second]
        self.scale = 1 / np.maximum(pairs, SMALLEST_DISTANCE)
        self.target = pairs * self.scale

    def fit(self, topology: Topology) -> tuple[float, dict[int, float]]:
        """The sum of squared relative errors, and the length of the edge above each clade."""
        clades = sorted(topology)
        design = self._crossings(clades)
        # The normal equations shrink the problem from a row per pair to a row per edge.
        lower = np.linalg.cholesky(design @ design.T)
        reduced = np.linalg.solve(lower, design @ self.target)
        lengths = nnls(lower.T, reduced, maxiter=30 * len(clades))[0]
        errors = lengths @ design - self.target
        return float(errors @ errors), dict(zip(clades, lengths.tolist(), strict=True))

    def greatest_gains(self, lengths: dict[int, float], moves: list[Move]) -> np.ndarray:
        """An upper limit on how far each move, all of one size, can lower a fitted tree's error.

        A move swaps a few terms of a regression. If lengths may go negative, its effect needs only
        a small system of equations in those terms, and no new fit.
        """
        design, current = self._crossings(list(lengths)), np.array(list(lengths.values()))
        inverse = np.linalg.inv(design @ design.T)
        place = {clade: row for row, clade in enumerate(lengths)}
        lost = np.array([[place[clade] for clade in removed] for removed, _ in moves])
        new = self._crossings([clade for _, added in moves for clade in added])
        slopes = (new @ (self.target - current @ design)).reshape(lost.shape)
        overlap = new @ design.T
        explained = overlap @ inverse
        new, overlap, explained = (a.reshape(*lost.shape, -1) for a in (new, overlap, explained))
        unexplained = new @ new.mT - explained @ overlap.mT
        coupling = np.take_along_axis(explained, lost[:, None, :], axis=2)
        variance = inverse[lost[:, :, None], lost[:, None, :]]
        system = np.block([[unexplained, coupling], [coupling.mT, -variance]])
        known = np.hstack([slopes, current[lost]])
        gains = np.vecdot(known, np.linalg.solve(system, known[:, :, None])[:, :, 0])
        # Unless some new edge would grow from zero, the present fit can't be beaten.
        return np.where((slopes > 0).any(axis=1), gains, 0)

    def _crossings(self, clades: Sequence[int]) -> np.ndarray:
        """Which pairs' paths cross the edge above each clade, on the scale of the target."""
        n_bytes = self.n_nodes // 8 + 1
        packed = b"".join((clade << 1).to_bytes(n_bytes, "little") for clade in clades)
        bits = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
        inside = bits.reshape(len(clades), -1)
        return (inside.take(self.first, axis=1) != inside.take(self.second, axis=1)) * self.scale


def fitch_margoliash(distances: np.ndarray, start: Topology) -> dict[int, float]:
    """Improve a binary tree by moving subtrees, near ones first, until no move lowers the error."""
    squares = LeastSquares(distances)
    least, lengths = squares.fit(start)
    reach = 1
    while reach <= REACH:
        moves = regrafts(frozenset(lengths), reach)
        if not moves:
            break
        reach += 1
        gains = squares.greatest_gains(lengths, moves).round(9)
        for choice in np.argsort(-gains, kind="stable")[: (gains > SMALLEST_GAIN).sum()]:
            removed, added = moves[choice]
            error, fitted = squares.fit(frozenset(lengths).difference(removed).union(added))
            if error < least - SMALLEST_GAIN:
                least, lengths, reach = error, fitted, 1
                break
    return lengths


def regrafts(topology: Topology, reach: int) -> list[Move]:
    """Every way to cut off a part of a binary tree, and attach it `reach` nodes further on."""
    # Seen from an edge, the tips on one side fork into two halves. The root is the top bit here.
    everything = 2 * max(topology) + 1
    halves = {}
    clades = sorted(topology, reverse=True)
    for rank, clade in enumerate(clades):
        if clade.bit_count() > 1:
            left = next(inner for inner in clades[rank + 1 :] if contains(clade, inner))
            right, outside = clade - left, everything - clade
            halves[clade] = (left, right)
            halves[everything - left] = (right, outside)
            halves[everything - right] = (left, outside)

    def clade_of(side: int) -> int:
        return min(side, everything - side)

    walks: list[tuple[int, int, tuple[int, ...], tuple[int, ...]]]
    walks = [(everything - rest, side, (), ()) for rest, sides in halves.items() for side in sides]
    for _ in range(reach):
        walks = [
            (piece, half, (*removed, clade_of(side)), (*added, clade_of(half | piece)))
            for piece, side, removed, added in walks
            for half in halves.get(side, ())
        ]
    return list(dict.fromkeys((removed, added) for _, _, removed, added in walks))
