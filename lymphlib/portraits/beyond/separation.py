"""Are two clusters of samples separate groups, or two parts of one cloud?

k-means cuts any cloud in two, and its cut can look sharp for two reasons. A gradient may be
flatter, more skewed or more curved than a normal cloud: `has_border` allows for that. And among
few samples with many features, some direction always shows a gap: `null_p` allows for that.
"""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import bdtr, stdtr

from lymphlib.portraits.beyond.consensus_null import random_mixtures
from lymphlib.stats.kmeans import best_k_means, spread_starts
from lymphlib.stats.resampling import resample

CORE = 1.25  # Standard deviations to each side of a cluster's centre.
MARGINS = [1.25, 1.75, 2.5]  # From a centre to the valley, likewise.
DEEP, SHALLOW = 0.5, 0.75  # A valley's density, as a share of that of the thinner core.
LEAST_APART, ARMS_APART = 2 / 3, 0.82  # Along an even gradient, `_facing_distance` is a third.
LONG = 0.3  # A cluster is long if one direction holds this share of its variance.
BEYOND_DOUBT = 1e-10  # A valley that only dozens of samples and a wide gap can give.
UNLIKE_SCATTER, LEAST_FOR_SCATTER = 2, 8
TINY = 1e-12
N_STARTS = 10
ENOUGH_SAMPLES = 150  # Of each cluster, for the null.


def has_border(first: np.ndarray, second: np.ndarray, level: float) -> bool:
    """Whether the samples thin out between two clusters, in a way that they don't along a gradient.

    There must be a deep valley, sure at this `level`, and the parts that face each other must stay
    apart: the two arms of a curved gradient have a valley between them too, but they meet. A
    shallow valley is enough if one cluster scatters far more than the other, as tumours do beside
    normal tissue, because a gradient carries the same noise along its length.
    """
    if valley_p(first, second, SHALLOW) == 1:
        return False
    if _scatter_ratio(first, second) >= UNLIKE_SCATTER:
        return True
    p = valley_p(first, second)
    if p > level:
        return False
    may_be_arms = p > BEYOND_DOUBT and (_is_long(first) or _is_long(second))
    return _facing_distance(first, second) >= (ARMS_APART if may_be_arms else LEAST_APART)


def valley_p(first: np.ndarray, second: np.ndarray, depth: float = DEEP) -> float:
    """How surely the samples thin out on the line between two clusters; 1 if not to that `depth`.

    In one cloud, the stretch between two parts is at least as dense as one of them. So the
    stretch is held against the core of each cluster by a binomial test, and the larger P counts.
    A few widths of the stretch are tried, so this is a score and not an exact P value.
    """
    left, right = along_line(first, second)
    positions = np.concatenate([left, right])
    centres = np.array([left.mean(), right.mean()])
    spreads = np.maximum([left.std(ddof=1), right.std(ddof=1)], 1e-6 * (centres[1] - centres[0]))
    core_widths = 2 * CORE * spreads
    in_cores = (np.abs(positions[:, None] - centres) <= CORE * spreads).sum(axis=0)

    least = 1.0
    for margin in MARGINS:
        start, end = centres[0] + margin * spreads[0], centres[1] - margin * spreads[1]
        width, in_valley = end - start, ((positions > start) & (positions < end)).sum()
        if width > 0 and in_valley / width <= depth * (in_cores / core_widths).min():
            p = bdtr(in_valley, in_valley + in_cores, width / (width + core_widths))
            least = min(least, float(p.max()))
    return least


def null_p(
    first: np.ndarray,
    second: np.ndarray,
    n_null: int,
    rng: np.random.Generator,
    n_jobs: int | None = None,
) -> float:
    """The chance that k-means cuts one normal cloud of the same covariance as sharply in two.

    The clouds are those of `null_cohort`. A cut's sharpness is its sum of squares along the line
    between the centres, as a share of the total there; gradients across that line don't blur it.
    The logs of that share are near normal, so P is read from their mean and SD by Student's t.
    """
    first, second = (rng.permutation(cluster)[:ENOUGH_SAMPLES] for cluster in (first, second))
    points = np.vstack([first, second])
    _, lengths, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    task = partial(_null_cuts, (lengths[:, None] * axes)[: len(points) - 1], len(points))
    batches = resample(task, n_null, label="Null cohorts", random_state=rng, n_jobs=n_jobs)
    null = np.concatenate(batches)
    error = max(null.std(ddof=1), TINY) * np.sqrt(1 + 1 / n_null)
    return float(stdtr(n_null - 1, (_log_within_share(first, second) - null.mean()) / error))


def along_line(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's positions on the line from the first centre to the second."""
    line = second.mean(axis=0) - first.mean(axis=0)
    return first @ line, second @ line


def tightest_clusters(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each point's k-means cluster, from the best of several starts."""
    return best_k_means(points, spread_starts(points, k, N_STARTS, rng))[0]


def _null_cuts(shape: np.ndarray, n: int, rng: np.random.Generator, size: int) -> list[float]:
    shares = []
    for _ in range(size):
        cloud = random_mixtures(shape, n, rng)
        labels = tightest_clusters(cloud, 2, rng)
        shares.append(_log_within_share(cloud[labels == 0], cloud[labels == 1]))
    return shares


def _log_within_share(first: np.ndarray, second: np.ndarray) -> float:
    left, right = along_line(first, second)
    within = len(left) * left.var() + len(right) * right.var()
    total = (len(left) + len(right)) * np.concatenate([left, right]).var()
    return float(np.log(max(within / total, TINY)))


def _facing_distance(first: np.ndarray, second: np.ndarray) -> float:
    """How far apart the clusters' nearest thirds are, as a share of the way between the centres."""
    line = second.mean(axis=0) - first.mean(axis=0)
    faces = []
    for cluster, other in [(first, second), (second, first)]:
        distances = cdist(cluster, other[:: len(other) // ENOUGH_SAMPLES + 1]).min(axis=1)
        faces.append(cluster[distances.argsort()[: len(cluster) // 3]].mean(axis=0))
    return (faces[1] - faces[0]) @ line / (line @ line)


def _is_long(cluster: np.ndarray) -> bool:
    variances = np.linalg.svd(cluster - cluster.mean(axis=0), compute_uv=False) ** 2
    return variances[0] > LONG * variances.sum()


def _scatter_ratio(first: np.ndarray, second: np.ndarray) -> float:
    """How many times farther one cluster's samples scatter than the other's.

    Each cluster's two longest directions are set aside, as a bent gradient would fill them.
    """
    if min(len(first), len(second)) < LEAST_FOR_SCATTER:
        return 1.0
    scatters = []
    for cluster in (first, second):
        directions, lengths, _ = np.linalg.svd(cluster - cluster.mean(axis=0), full_matrices=False)
        scatters.append(np.median(np.linalg.norm((directions * lengths)[:, 2:], axis=1)))
    return max(scatters) / max(min(scatters), TINY)
