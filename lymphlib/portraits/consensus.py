"""Consensus clustering: how often two samples fall in one cluster when the cohort is resampled."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from lymphlib.errors import InputError
from lymphlib.portraits.tables import Table, as_table, unit_rows
from lymphlib.stats.resampling import Seed, resample
from lymphlib.stats.result import Result

AMBIGUOUS = (0.1, 0.9)
NOT_DRAWN = -1


@dataclass(frozen=True, repr=False, eq=False)
class Consensus(Result):
    """What `consensus_cluster` found.

    Attributes
    ----------
    matrices : dict
        For each k, samples × samples: how often a pair fell in one cluster when both were drawn.
        It is 0 for a pair that was never drawn.
    labels : DataFrame
        Samples × k: clusters of the consensus matrix, numbered from 1 in order of appearance.
    orders : dict
        For each k, the samples in the order of that clustering's tree.
    """

    matrices: dict[int, pd.DataFrame]
    labels: pd.DataFrame
    orders: dict[int, pd.Index]

    def cdf(self, at: ArrayLike | None = None) -> pd.DataFrame:
        """For each k, the share of pairs whose consensus is at most each value."""
        at = np.arange(101) / 100 if at is None else np.atleast_1d(at)
        pairs = {k: np.sort(_pairs(matrix)) for k, matrix in self.matrices.items()}
        shares = {k: np.searchsorted(p, at, side="right") / len(p) for k, p in pairs.items()}
        return pd.DataFrame(shares, pd.Index(at, name="consensus")).rename_axis(columns="k")

    def heading(self) -> str:
        return f"Consensus clustering of {len(self.labels)} samples"

    def summary(self) -> pd.DataFrame:
        """Per k: the `area` under the CDF, its relative `gain`, the share of `ambiguous` pairs."""
        area = pd.Series({k: 1 - _pairs(matrix).mean() for k, matrix in self.matrices.items()})
        sizes = {k: ", ".join(map(str, self.labels[k].value_counts())) for k in self.matrices}
        columns = {
            "area": area,
            "gain": (area / area.shift() - 1).fillna(area),
            "ambiguous": {k: ambiguous_share(matrix) for k, matrix in self.matrices.items()},
            "sizes": sizes,
        }
        return pd.DataFrame(columns).rename_axis("k")


def consensus_cluster(
    portraits: Table,
    k: int | Iterable[int] = range(2, 7),
    *,
    n_resamples: int = 1000,
    fraction: float = 0.8,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Consensus:
    """Cluster many subsamples, and count how often each pair of samples stays together.

    Each round draws a `fraction` of the samples, and cuts their average-linkage tree on 1 − r
    into k clusters: the defaults of R's ConsensusClusterPlus. Time and memory grow with the
    square of the samples. Structureless data can look stable too: see `compare_with_null`.

    References
    ----------
    Monti and others (2003).

    Examples
    --------
    >>> up, down = [[1, 2, 3], [1, 2, 4], [0, 2, 3]], [[3, 2, 1], [4, 2, 1], [3, 2, 0]]
    >>> ll.consensus_cluster(up + down, k=2, n_resamples=50).labels[2].tolist()
    [1, 1, 1, 2, 2, 2]
    """
    table = as_table(portraits, least_samples=3)
    ks, n_drawn = _settings(k, fraction, len(table))
    task = partial(cluster_subsamples, correlation_distances(table), ks, n_drawn)
    batches = resample(
        task, n_resamples, label="Consensus", random_state=random_state, n_jobs=n_jobs
    )
    return _consensus(batches, ks, table.index)


def _settings(k: int | Iterable[int], fraction: float, n_samples: int) -> tuple[list[int], int]:
    ks = sorted(set(k)) if isinstance(k, Iterable) else [k]
    if not 0 < fraction <= 1:
        raise InputError(f"`fraction` must be above 0 and at most 1, not {fraction}.")
    n_drawn = int(fraction * n_samples)
    if not ks or ks[0] < 2 or ks[-1] > n_drawn or any(each % 1 for each in ks):
        raise InputError(f"k must be a whole number from 2 to the {n_drawn} samples of a round.")
    return [int(each) for each in ks], n_drawn


def correlation_distances(portraits: pd.DataFrame) -> np.ndarray:
    """1 − r for every two portraits."""
    unit = unit_rows(portraits)
    # Rounded, so that copies of a sample tie alike on every processor.
    return np.round(np.maximum(1 - unit @ unit.T, 0), 12)


def _pairs(matrix: ArrayLike) -> np.ndarray:
    return squareform(np.asarray(matrix), checks=False)


def ambiguous_share(matrix: ArrayLike) -> float:
    """The share of pairs that are neither nearly always together nor nearly never."""
    pairs = _pairs(matrix)
    return float(((pairs > AMBIGUOUS[0]) & (pairs < AMBIGUOUS[1])).mean())


def _cut(tree: np.ndarray, ks: list[int]) -> np.ndarray:
    """For each k, the cluster of each leaf once the last k − 1 joins are undone."""
    n, joins = len(tree) + 1, tree[:, :2].astype(int)
    parents = np.tile(np.arange(2 * n - 1), (len(ks), 1))
    for row, k in zip(parents, ks, strict=True):
        row[joins[: n - k]] = np.arange(n, 2 * n - k)[:, None]
    top = (parents + np.arange(len(ks))[:, None] * (2 * n - 1)).ravel()
    for _ in range(n.bit_length()):  # Each pass doubles the steps climbed.
        top = top[top]
    number = np.cumsum((top == np.arange(len(top))).reshape(parents.shape), axis=1) - 1
    return number.ravel()[top].reshape(parents.shape)[:, :n]


def _cluster_draws(distances: np.ndarray, ks: list[int], draws: list[np.ndarray]) -> np.ndarray:
    """k × rounds × samples: the cluster of each sample that the round drew."""
    labels = np.full((len(ks), len(draws), len(distances)), NOT_DRAWN, dtype=np.int16)
    for turn, drawn in enumerate(draws):
        tree = linkage(_pairs(distances[drawn].take(drawn, axis=1)), "average")
        labels[:, turn, drawn] = _cut(tree, ks)
    return labels


def cluster_subsamples(
    distances: np.ndarray, ks: list[int], n_drawn: int, rng: np.random.Generator, size: int
) -> np.ndarray:
    """k × rounds × samples: the clusters of `size` random subsamples."""
    draws = [np.sort(rng.permutation(len(distances))[:n_drawn]) for _ in range(size)]
    return _cluster_draws(distances, ks, draws)


def consensus_matrices(labels: np.ndarray, ks: list[int]) -> dict[int, np.ndarray]:
    """For each k, the share of the rounds that drew two samples in which they share a cluster."""

    def count_pairs(marks: Iterable[np.ndarray]) -> np.ndarray:
        # Single precision is exact for counts.
        singles = (mark.astype(np.float32) for mark in marks)
        return np.asarray(sum(mark.T @ mark for mark in singles), dtype=float)

    drawn = np.maximum(count_pairs([labels[0] != NOT_DRAWN]), 1)
    matrices = {}
    for k, clusters in zip(ks, labels, strict=True):
        matrices[k] = count_pairs(clusters == cluster for cluster in range(k)) / drawn
        np.fill_diagonal(matrices[k], 1)
    return matrices


def _consensus(batches: list[np.ndarray], ks: list[int], samples: pd.Index) -> Consensus:
    matrices = consensus_matrices(np.concatenate(batches, axis=1), ks)
    trees = {k: linkage(1 - _pairs(matrix), "average") for k, matrix in matrices.items()}
    labels = {k: pd.factorize(_cut(tree, [k])[0])[0] + 1 for k, tree in trees.items()}
    return Consensus(
        {k: pd.DataFrame(matrix, samples, samples) for k, matrix in matrices.items()},
        pd.DataFrame(labels, samples).rename_axis(columns="k"),
        {k: samples[leaves_list(tree)] for k, tree in trees.items()},
    )
