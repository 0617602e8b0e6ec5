"""What gives a new portrait its subtype."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from lymphlib.portraits.subtypes import Centroids, group_means
from lymphlib.stats.components import principal_components
from lymphlib.stats.kmeans import nearest_centre

REACH = 2  # Times the root mean square distance of a subtype's members from its mean.
MOST_AXES = 20


@dataclass(frozen=True, repr=False, eq=False)
class BoundedCentroids(Centroids):
    """Mean portraits that know their limits: a new sample may be unlike them all.

    Attributes
    ----------
    reach : ndarray
        How far from each mean a portrait may lie and still be like that subtype.
    axes : ndarray or None
        Nodes × the axes along which nearness is judged, if not by plain distances.
    """

    reach: np.ndarray
    axes: np.ndarray | None = None

    def assign(self, portraits: pd.DataFrame) -> pd.DataFrame:
        """As for `Centroids`, but a portrait beyond the reach of the nearest mean gets nothing."""
        distances = cdist(portraits, self.means)
        inside = distances.min(axis=1) <= self.reach[distances.argmin(axis=1)]
        return super().assign(portraits).where(pd.Series(inside, portraits.index), axis=0)

    def nearest(self, portraits: np.ndarray, means: np.ndarray) -> np.ndarray:
        if self.axes is not None:
            portraits, means = portraits @ self.axes, means @ self.axes
        return super().nearest(portraits, means)


def discriminant_axes(portraits: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Nodes × axes, scaled so that gradients within the groups count no more than their noise.

    The nearest mean along these axes is Fisher's linear discriminant. `groups` count from 0.
    """
    scores, axes = principal_components(portraits, min(MOST_AXES, len(portraits) // 3))
    residuals = scores - group_means(scores, groups).to_numpy()[groups]
    _, spreads, turn = np.linalg.svd(residuals, full_matrices=False)
    return axes @ turn.T / spreads.clip(1e-6 * np.linalg.norm(scores))


def nearest_group(points: np.ndarray, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The points in `rows` keep their `groups`, and each other point joins the nearest."""
    nearest = nearest_centre(points, group_means(points[rows], groups).to_numpy()[None])[0]
    nearest[rows] = groups
    return nearest


def reach_of(portraits: pd.DataFrame, labels: pd.Series, means: pd.DataFrame) -> np.ndarray:
    """Each subtype's reach. It takes in all members, and is no tighter than the pooled spread."""
    distances = [
        np.linalg.norm(portraits.to_numpy()[labels == name] - mean.to_numpy(), axis=1)
        for name, mean in means.iterrows()
    ]
    squares = np.array([(members**2).sum() for members in distances])
    freedom = np.array([max(len(members) - 1, 1) for members in distances])
    spreads = np.sqrt(np.maximum(squares / freedom, squares.sum() / freedom.sum()))
    return np.maximum(REACH * spreads, [1.1 * members.max() for members in distances])
