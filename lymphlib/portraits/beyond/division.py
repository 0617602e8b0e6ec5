"""Two ways to divide the samples: into the groups that the data show, or into a given number.

Both give each sample a cluster's number, from 0.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist

from lymphlib.errors import InputError
from lymphlib.portraits.beyond.crossed import SMALLEST_GROUP, crossed_divisions
from lymphlib.portraits.beyond.separation import has_border, tightest_clusters
from lymphlib.portraits.spots import Spots
from lymphlib.portraits.subtypes import LEAST_MEMBERS, choose_prototypes, cluster_from_spots
from lymphlib.stats.components import principal_components

N_COMPONENTS = 20  # Portraits are smooth, so these hold nearly all that differs between them.
LEVEL = 0.01  # Of the valley; and of the null, where it is shared among the pairs of groups.
FINE_LEVEL = 0.001  # Of the valley in the finer cuts, which give chance many more openings.
NO_GROUP = -1

# From two clusters to their P value against the null.
NullTest = Callable[[np.ndarray, np.ndarray], float]


@dataclass(frozen=True)
class Border:
    """Two groups, and the P value against the null where they come closest."""

    first: int
    second: int
    null_p: float


def separate_groups(
    portraits: np.ndarray,
    at_most: int,
    rng: np.random.Generator,
    test: NullTest,
) -> tuple[np.ndarray, list[Border]]:
    """The finest division into at most so many groups, of which every two are separate.

    Samples that lie far from all groups get `NO_GROUP`, as do all if no division passes.
    """
    points = principal_components(portraits, min(N_COMPONENTS, len(portraits) - 1))[0]
    crossed, crossed_borders = _crossed_groups(points, at_most, rng, test)
    at_least = max(crossed.max() + 2, 2)  # One more group than were found.
    joined, joined_borders = _joined_pieces(points, at_least, at_most, rng, test)
    return (joined, joined_borders) if joined_borders else (crossed, crossed_borders)


def _crossed_groups(
    points: np.ndarray, at_most: int, rng: np.random.Generator, test: NullTest
) -> tuple[np.ndarray, list[Border]]:
    """Groups that gradients run across."""
    for k in range(min(at_most, len(points) // SMALLEST_GROUP), 1, -1):
        for scaled, labels in crossed_divisions(points, k, rng):
            pieces = [scaled[labels == group] for group in range(k)]
            borders = _borders(pieces, np.arange(k), test)
            if borders:
                return labels, borders
    return np.full(len(points), NO_GROUP), []


def _joined_pieces(
    points: np.ndarray, at_least: int, at_most: int, rng: np.random.Generator, test: NullTest
) -> tuple[np.ndarray, list[Border]]:
    """Groups that stand out in the points as they are.

    A group may be long or uneven, so k-means cuts the samples into up to twice as many pieces,
    and pieces with no border between them are joined.
    """
    divisions = []
    for k in range(at_least, min(2 * at_most, len(points) // LEAST_MEMBERS) + 1):
        members, level = _cut(points, k, rng), LEVEL if k <= at_most else FINE_LEVEL
        group_of_piece = _join([points[rows] for rows in members], level)
        if at_least <= len(set(group_of_piece)) <= at_most:
            divisions.append((members, group_of_piece))

    groups = np.full(len(points), NO_GROUP)
    divisions.sort(key=lambda division: -division[1].max())
    for members, group_of_piece in divisions:
        pieces = [points[rows] for rows in members]
        borders = _borders(pieces, group_of_piece, test)
        if borders:
            for rows, group in zip(members, group_of_piece, strict=True):
                groups[rows] = group
            return groups, borders
    return groups, []


def forced_groups(
    portraits: np.ndarray, spots: Spots, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The paper's k-means from spot prototypes.

    Where the spots offer too few prototypes, the widest cluster is cut in two until there are
    enough.
    """
    points = np.ascontiguousarray(portraits)
    try:
        prototypes = choose_prototypes(spots, count)
    except InputError:
        groups = np.zeros(len(points), dtype=int)
    else:
        groups = pd.factorize(cluster_from_spots(points, spots, prototypes))[0]
    for new in range(groups.max() + 1, count):
        clusters = [points[groups == old] for old in range(new)]
        scatter = [len(cluster) * cluster.var(axis=0).sum() for cluster in clusters]
        rows = np.flatnonzero(groups == np.argmax(scatter))
        groups[rows[tightest_clusters(points[rows], 2, rng) == 1]] = new
    return groups


def _cut(points: np.ndarray, k: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The rows of each k-means cluster. Clusters that are too small to judge join the others."""
    labels = tightest_clusters(points, k, rng)
    large = np.bincount(labels) >= LEAST_MEMBERS
    centres = np.array([points[labels == piece].mean(axis=0) for piece in np.flatnonzero(large)])
    distances = cdist(points, centres)
    # Left out, a few samples between two pieces would leave a gap. Far ones would blur a piece.
    near = large[labels] | (distances.min(axis=1) < pdist(centres).max(initial=0))
    nearest = distances.argmin(axis=1)
    return [np.flatnonzero(near & (nearest == piece)) for piece in range(large.sum())]


def _nearest_first(pieces: list[np.ndarray]) -> list[tuple[int, int]]:
    pairs = list(combinations(range(len(pieces)), 2))
    distances = pdist([piece.mean(axis=0) for piece in pieces])
    return [pairs[turn] for turn in distances.argsort()]


def _join(pieces: list[np.ndarray], level: float) -> np.ndarray:
    """The group of each piece: two are in one if a chain of pieces without borders links them."""
    groups = np.arange(len(pieces))
    for one, other in _nearest_first(pieces):
        if groups[one] != groups[other] and not has_border(pieces[one], pieces[other], level):
            groups[groups == groups[other]] = groups[one]
    return pd.factorize(groups)[0]


def _borders(
    pieces: list[np.ndarray],
    group_of_piece: np.ndarray,
    test: NullTest,
) -> list[Border]:
    """Hold the nearest pieces of every two groups against the null. Empty if any pair fails."""
    borders: dict[tuple[int, int], Border] = {}
    for one, other in _nearest_first(pieces):
        first, second = sorted(group_of_piece[[one, other]].tolist())
        if first == second or (first, second) in borders:
            continue
        p = test(pieces[one], pieces[other])
        if p > LEVEL / math.comb(group_of_piece.max() + 1, 2):
            return []
        borders[first, second] = Border(first, second, p)
    return list(borders.values())
