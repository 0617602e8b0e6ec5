"""What gives a new portrait its subtype."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from lymphlib.portraits.subtypes import Centroids
from lymphlib.stats.kmeans import nearest_centre

REACH = 2  # Times the root mean square distance of a subtype's members from its mean.


@dataclass(frozen=True, repr=False, eq=False)
class BoundedCentroids(Centroids):
    """Mean portraits that know their limits: a new sample may be unlike them all.

    Attributes
    ----------
    reach : ndarray
        How far from each mean a portrait may lie and still be like that subtype.
    axes : ndarray or None
        Nodes × the axes along which nearness is judged, where gradients cross the subtypes.
    """

    reach: np.ndarray
    axes: np.ndarray | None = None

    def nearest(self, portraits: np.ndarray, means: np.ndarray) -> np.ndarray:
        return nearest_mean(portraits, means, self.axes)

    def within_reach(self, portraits: pd.DataFrame) -> pd.Series:
        """Whether each portrait is like its nearest subtype."""
        distances = cdist(portraits, self.means)
        inside = distances.min(axis=1) <= self.reach[distances.argmin(axis=1)]
        return pd.Series(inside, portraits.index)


def nearest_mean(portraits: np.ndarray, means: np.ndarray, axes: np.ndarray | None) -> np.ndarray:
    """For each portrait, the row of the nearest mean; along `axes`, if there are any."""
    if axes is not None:
        portraits, means = portraits @ axes, means @ axes
    return nearest_centre(portraits, means[None])[0]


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
