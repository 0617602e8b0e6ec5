"""Groups that stronger gradients run across.

Tumours differ in much besides their subtype, such as in their share of immune cells. k-means cuts
along whatever varies most, so it can miss groups with a wide gap between them. Here every leading
component gets the same spread, and k-means then prefers a gap to a gradient.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from lymphlib.portraits._fast_training import leading_axes
from lymphlib.portraits.beyond.separation import TINY, along_line
from lymphlib.portraits.subtypes import group_means
from lymphlib.stats.kmeans import best_k_means, spread_starts

# A search among too many components loses its way, so it is tried with few first.
COMPONENT_COUNTS = [3, 6, 12, 20]
SAMPLES_PER_COMPONENT = 6  # With fewer, chance alone gives wide gaps.
SMALLEST_GROUP = 8  # A few noisy samples can each fill a component, and so lie far from the rest.
N_STARTS = 30
# In standard deviations. Such a search parts noise, or a straight gradient, by up to about 7.
LEAST_SEPARATION = 9
# The arcs of a curved gradient part more widely, but they lie end to end, and not side by side.
MOST_DISTANCE = 5
MOST_AXES = 30
LEAST_GAIN = 1.5  # Axes that are fitted to the samples gain about a quarter by chance.


def crossed_divisions(
    components: np.ndarray, k: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Divisions into `k` such groups: the scaled components that show each, and its labels."""
    spreads = components.std(axis=0)
    most = min(len(components) // SAMPLES_PER_COMPONENT, (spreads > 1e-9 * spreads[0]).sum())
    for count in sorted({min(count, most) for count in COMPONENT_COUNTS} - {0}):
        scaled = components[:, :count] / spreads[:count]
        labels = best_k_means(scaled, spread_starts(scaled, k, N_STARTS, rng))[0]
        if np.bincount(labels, minlength=k).min() < SMALLEST_GROUP:
            continue
        pairs = combinations([components[labels == group] for group in range(k)], 2)
        is_crossed = any(_lie_side_by_side(first, second) for first, second in pairs)
        if is_crossed and separation(scaled, labels) >= LEAST_SEPARATION:
            yield scaled, labels


def discriminant_axes(portraits: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """Nodes × axes, scaled so that the groups' own gradients count no more than their noise.

    The nearest mean along these axes is Fisher's linear discriminant. They are None unless they
    part the groups widely, and far better than plain distances do. `labels` count from 0.
    """
    axes = leading_axes(portraits, min(MOST_AXES, len(portraits) // 3))
    scores = portraits @ axes
    residuals = scores - group_means(scores, labels).to_numpy()[labels]
    _, spreads, turn = np.linalg.svd(residuals, full_matrices=False)
    axes = axes @ turn.T / np.maximum(spreads, max(1e-6 * spreads[0], TINY))
    needed = max(LEAST_SEPARATION, LEAST_GAIN * separation(portraits, labels))
    return axes if separation(portraits @ axes, labels) >= needed else None


def separation(points: np.ndarray, labels: np.ndarray) -> float:
    """How far apart the two closest groups lie, in standard deviations along the line between."""
    distances = []
    for first, second in combinations([points[labels == name] for name in set(labels)], 2):
        left, right = along_line(first, second)
        squares = len(left) * left.var() + len(right) * right.var()
        spread = np.sqrt(squares / max(len(left) + len(right) - 2, 1))
        distances.append((right.mean() - left.mean()) / max(spread, TINY))
    return min(distances, default=0.0)


def _lie_side_by_side(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the squared distance between the means is a few times each group's own variance."""
    distance = ((second.mean(axis=0) - first.mean(axis=0)) ** 2).sum()
    return distance <= MOST_DISTANCE * min(first.var(axis=0).sum(), second.var(axis=0).sum())
