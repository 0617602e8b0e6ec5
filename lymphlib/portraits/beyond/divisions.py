"""Divide a cohort in two, and each part again, for as long as it is more than one cloud.

k-means divides anything. So each set of samples is held against simulated clouds that have its
shape but a single peak, and is divided only if it clusters more tightly than they do.

References
----------
Liu and others (2008) for the cluster index; Helgeson, Vock and Bair (2021) for the null; Kimes and
others (2017) for the levels of nested tests.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import stdtr

from lymphlib.portraits.beyond.analysis import PortraitAnalysis
from lymphlib.portraits.subtypes import LEAST_MEMBERS
from lymphlib.stats.components import principal_components
from lymphlib.stats.kmeans import k_means_on_each
from lymphlib.stats.unimodality import unimodal_clouds

LEVEL = 0.01  # The chance that any set which is one cloud gets divided, and the level of a gap.
N_GENES, N_COMPONENTS = 2_000, 10
N_LOUDEST = 50  # No gene counts for more than the last of these.
CLUSTER_COUNTS = [2, 3, 4]  # Three groups in a triangle hardly show in a cut into two.
LEAST_SHARE = 0.05  # A smaller cluster is a few odd samples.
SAMPLES_PER_SCALED_COMPONENT = 10  # With fewer, some direction has a wide gap by chance.
STARTS_IN_TEST, STARTS_IN_CUT = 16, 60
N_STEPS, N_STEPS_WHEN_SCALED = 8, 16  # With no direction to lead it, k-means settles slowly.
ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class Division:
    """The best cut of some samples in two, and the evidence that they are more than one cloud.

    Attributes
    ----------
    rows : ndarray
        The samples' rows in the cohort.
    side : ndarray
        For each of them, whether it is on the second side.
    points, positions : ndarray
        Their components, and their places on the line from the first side to the second.
    z, p, level : float
        How many standard deviations more tightly they cluster than the null, the chance of
        that, and the most that this chance may be.
    """

    rows: np.ndarray
    side: np.ndarray
    points: np.ndarray
    positions: np.ndarray
    z: float
    p: float
    level: float

    def sides(self) -> list[np.ndarray]:
        """The rows on each side."""
        return [self.rows[~self.side], self.rows[self.side]]

    def difference(self, expression: np.ndarray) -> np.ndarray:
        """Each gene's mean on the second side, less that on the first."""
        first, second = (expression[rows].mean(axis=0) for rows in self.sides())
        return second - first

    def border(self) -> np.ndarray:
        """The positions of the half of the samples that lie around the place where the sides meet.

        A gap is judged among these: seen whole, the two arms of a curve would look like two peaks.
        """
        first, second = self.points[~self.side], self.points[self.side]
        one, other = np.unravel_index(cdist(first, second).argmin(), (len(first), len(second)))
        order = np.linalg.norm(self.points - (first[one] + second[other]) / 2, axis=1).argsort()
        count = min(len(first), len(second), max(len(self.rows) // 4, LEAST_MEMBERS))
        nearest = [order[self.side[order] == side][:count] for side in (False, True)]
        return self.positions[np.concatenate(nearest)]


def variable_genes(analysis: PortraitAnalysis, rows: np.ndarray) -> pd.DataFrame:
    """The genes that vary most among the samples in `rows`, ready to be clustered.

    1. The loudest genes are scaled down, so that a handful, such as the Y chromosome's, count less.
    2. A noisy or shallow sample is off in all faint genes alike, so each sample's trend with the
       genes' mean levels is taken out.
    3. Quantile normalisation shrinks the samples that lie far out, which bends a gradient and
       crowds its ends. So each sample gets its own spread back.
    """
    values, levels = analysis.expression.to_numpy(), analysis.map.normaliser.means_.to_numpy()
    chosen = values[rows]
    spreads = chosen.std(axis=0).clip(ROUNDING)
    scales = np.minimum(np.sort(spreads)[-N_LOUDEST:][0] / spreads, 1)

    # In log ratios the levels mean nothing, and may only mirror the subtypes themselves.
    n_terms = 4 if levels.var() > np.mean(spreads**2) else 1
    cubic = np.linalg.qr(np.vander(levels - levels.mean(), n_terms) * scales[:, None]).Q
    trends = values @ (cubic * scales[:, None])
    chosen *= scales
    chosen -= trends[rows] @ cubic.T
    genes = np.argsort(-chosen.var(axis=0), kind="stable")[:N_GENES]
    residuals = analysis.expression.iloc[:, genes] * scales[genes] - trends @ cubic[genes].T
    return residuals.mul(analysis.spreads / analysis.spreads.median(), axis=0)


def divide(
    expression: np.ndarray, at_most: int, n_null: int, rng: np.random.Generator
) -> tuple[np.ndarray, list[Division]]:
    """Each sample's group, from 0, and all divisions that were tried, each after its parent."""
    groups = np.zeros(len(expression), dtype=int)
    tried: list[Division] = []
    passed: list[Division] = []
    parts = [np.arange(len(expression))]
    while True:
        found = (best_division(expression, rows, n_null, rng) for rows in parts)
        divisions = [division for division in found if division is not None]
        tried += divisions
        passed += [division for division in divisions if division.p <= division.level]
        if not passed or groups.max() + 1 == at_most:
            return groups, tried
        passed.sort(key=lambda division: _squares_between(division, expression))
        parts = passed.pop().sides()
        groups[parts[1]] = groups.max() + 1


def best_division(
    expression: np.ndarray, rows: np.ndarray, n_null: int, rng: np.random.Generator
) -> Division | None:
    """Test and cut these `rows`, unless they are too few or too alike to give two sides."""
    if len(rows) < 2 * LEAST_MEMBERS:
        return None
    points = weighted_components(expression[rows])
    if points.shape[1] == 0:
        return None
    clouds = np.concatenate([points[None], unimodal_clouds(points, n_null, rng)])
    scaled = clouds / points.std(axis=0)
    scaled = scaled[:, :, : max(len(rows) // SAMPLES_PER_SCALED_COMPONENT, 1)]

    # A row for each way to cluster; a column for the samples, and one for each null cloud.
    counts = [k for k in CLUSTER_COUNTS if k == 2 or k * LEAST_MEMBERS < len(rows)]
    sharpest_indices, sharpest_labels = sharpest_cuts(scaled, rng)
    indices = [tightest_clusters(clouds, k, STARTS_IN_TEST, rng)[0] for k in counts]
    z, p = _against_null(np.array([*indices, sharpest_indices]))
    level = LEVEL * (len(rows) - 1) / (len(expression) - 1)

    # The cut in two explains the most, so it comes first wherever it passes.
    way = 0 if p[0] <= level else z.argmax()
    if way == len(counts):
        view, side = scaled[0], sharpest_labels == 1
    else:
        view, side = points, _clusters_on_two_sides(points, counts[way], rng)
    if min(side.sum(), (~side).sum()) < LEAST_MEMBERS:
        return None
    positions = view @ (view[side].mean(axis=0) - view[~side].mean(axis=0))
    return Division(rows, side, points, positions, float(z.max()), float(p.min()), level)


def weighted_components(expression: np.ndarray) -> np.ndarray:
    """The leading principal components, along axes that noisy samples have less say in.

    Otherwise each noisy sample would take a component for itself, and pass for a cluster.
    """
    count = min(N_COMPONENTS, len(expression) // 3)
    weights = 1 / _noise_variances(expression)
    centred = expression - np.average(expression, axis=0, weights=weights)
    _, axes = principal_components(centred * np.sqrt(weights)[:, None], count)
    components, _ = principal_components(centred @ axes, count)  # Uncorrelated again.
    return components[:, components.any(axis=0)]


def tightest_clusters(
    clouds: np.ndarray, k: int, n_starts: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each centred cloud's cluster index, and the first one's labels, by the best of many starts.

    The index is the share of the sum of squares that stays within the `k` clusters.
    """
    n_points = clouds.shape[1]
    firsts = rng.random((n_starts, n_points)).argsort()[:, :k]
    members, sizes, between = k_means_on_each(clouds, clouds[:, firsts], N_STEPS)
    within = (clouds**2).sum(axis=(1, 2))[:, None] - between.sum(axis=2)
    explained = (between * _is_large(sizes, n_points)).sum(axis=2)
    return _best_runs(1 - explained / np.maximum(within + explained, ROUNDING), members)


def cut_in_two(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whether each point is in the second of two k-means clusters."""
    centred = points - points.mean(axis=0)
    return tightest_clusters(centred[None], 2, STARTS_IN_CUT, rng)[1] == 1


def sharpest_cuts(scaled: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each cloud's lowest cluster index along one direction, and the first one's labels in it.

    k-means cuts across whatever varies most, such as the share of immune cells. Once all
    components are `scaled` to a variance of 1, it prefers a gap. It starts along each
    component, and along random directions.
    """
    n_clouds, n_points, n_components = scaled.shape
    lines = np.vstack([np.eye(n_components), rng.normal(size=(STARTS_IN_TEST, n_components))])
    starts = np.tile(np.stack([lines, -lines], axis=1), (n_clouds, 1, 1, 1))
    members, sizes, between = k_means_on_each(scaled, starts, N_STEPS_WHEN_SCALED)
    explained = between.sum(axis=2) * _is_large(sizes, n_points).all(axis=2)
    return _best_runs(1 - explained / n_points, members)


def _noise_variances(expression: np.ndarray) -> np.ndarray:
    """What a ridge regression on the other samples leaves unexplained of each sample.

    All these regressions can be read from the diagonal of one inverse.
    """
    n, centred = len(expression), expression - expression.mean(axis=0)
    products = centred @ centred.T
    ridge = max(products.diagonal().min(), ROUNDING * products.diagonal().mean(), ROUNDING)
    # Centring made each sample minus the sum of the others, and that mustn't count.
    precisions = np.linalg.inv(products + ridge * np.eye(n)).diagonal() - 1 / (n * ridge)
    return ((1 - 1 / n) / precisions.clip(ROUNDING**4) - ridge).clip(ROUNDING * ridge)


def _against_null(indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's z and P, with Bonferroni's correction. The logs of the indices are near normal."""
    logs = np.log(indices.clip(ROUNDING))
    observed, null = logs[:, 0], logs[:, 1:]
    n_null = null.shape[1]
    error = null.std(axis=1, ddof=1).clip(ROUNDING) * np.sqrt(1 + 1 / n_null)
    z = (null.mean(axis=1) - observed) / error
    return z, np.minimum(len(z) * stdtr(n_null - 1, -z), 1)


def _clusters_on_two_sides(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Find `k` clusters, and cut between them: each point moves to its cluster's centre first."""
    labels = tightest_clusters(points[None], k, STARTS_IN_CUT, rng)[1]
    together = labels[:, None] == labels
    centres = together @ points / together.sum(axis=1, keepdims=True)
    return cut_in_two(centres, rng)


def _squares_between(division: Division, expression: np.ndarray) -> float:
    return len(division.rows) * division.side.var() * (division.difference(expression) ** 2).sum()


def _is_large(sizes: np.ndarray, n_points: int) -> np.ndarray:
    return sizes >= max(LEAST_MEMBERS, LEAST_SHARE * n_points)


def _best_runs(indices: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return indices.min(axis=1), members[0, indices[0].argmin()].argmax(axis=0)
