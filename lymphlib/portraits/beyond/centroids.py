"""What gives a new portrait its subtype."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from lymphlib.stats.kmeans import nearest_centre

REACH = 2  # Times the root mean square distance of a subtype's members from its mean.


@dataclass(frozen=True, repr=False, eq=False)
class Centroids:
    """The subtypes' mean portraits.

    Attributes
    ----------
    means : DataFrame
        Subtypes × nodes.
    rounds : ndarray
        Rounds × subtypes × nodes: the means in some resamples, or NaN where one lost a subtype.
    reach : ndarray
        How far from each mean a portrait may lie and still be like that subtype.
    axes : ndarray or None
        Nodes × the axes along which nearness is judged, where gradients cross the subtypes.
    """

    means: pd.DataFrame
    rounds: np.ndarray
    reach: np.ndarray
    axes: np.ndarray | None = None

    def assign(self, portraits: pd.DataFrame) -> pd.DataFrame:
        """The nearest `subtype`; its `stability` is the share of rounds that agree."""
        points = portraits.to_numpy()
        nearest = nearest_mean(points, self.means.to_numpy(), self.axes)
        agree = np.zeros(len(points))
        for means in self.rounds.astype(float):
            kept = np.flatnonzero(~np.isnan(means[:, 0]))
            if len(kept):
                agree += kept[nearest_mean(points, means[kept], self.axes)] == nearest
        columns = {"subtype": self.means.index[nearest], "stability": agree / len(self.rounds)}
        return pd.DataFrame(columns, portraits.index)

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
