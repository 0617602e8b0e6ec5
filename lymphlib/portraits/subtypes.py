"""Subtypes by k-means from spot prototypes, and their stability under the bootstrap."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, name_some
from lymphlib.portraits.spots import Spots
from lymphlib.portraits.tables import Table, as_table
from lymphlib.stats.alignment import align_to
from lymphlib.stats.kmeans import k_means, nearest_centre
from lymphlib.stats.resampling import Seed, resample
from lymphlib.stats.result import Result

LEAST_SHOWN = 0.05  # A rarer spot is no prototype.
MOST_ALIKE = 0.5  # Nor is one that correlates so well with a more frequent prototype.
LEAST_MEMBERS = 3
KEPT_ROUNDS = 100


@dataclass(frozen=True, repr=False, eq=False)
class Centroids:
    """The subtypes' mean portraits.

    Attributes
    ----------
    means : DataFrame
        Subtypes × nodes.
    rounds : ndarray
        Rounds × subtypes × nodes: the means in some resamples, or NaN where one lost a subtype.
    """

    means: pd.DataFrame
    rounds: np.ndarray

    def assign(self, portraits: pd.DataFrame) -> pd.DataFrame:
        """The nearest `subtype`; its `stability` is the share of rounds that agree."""
        points = portraits.to_numpy()
        nearest = self.nearest(points, self.means.to_numpy())
        agree = np.zeros(len(points))
        for means in self.rounds.astype(float):
            kept = np.flatnonzero(~np.isnan(means[:, 0]))
            if len(kept):
                agree += kept[self.nearest(points, means[kept])] == nearest
        columns = {"subtype": self.means.index[nearest], "stability": agree / len(self.rounds)}
        return pd.DataFrame(columns, portraits.index)

    def nearest(self, portraits: np.ndarray, means: np.ndarray) -> np.ndarray:
        """For each portrait, the row of the nearest of the `means`."""
        return nearest_centre(portraits, means[None])[0]


@dataclass(frozen=True, repr=False, eq=False)
class Subtypes(Result):
    """Each sample's subtype (`labels`) and bootstrap `stability`, and the `centroids`."""

    labels: pd.Series
    stability: pd.Series
    centroids: Centroids

    def heading(self) -> str:
        return f"{self.labels.nunique()} subtypes of {len(self.labels)} samples"

    def summary(self) -> pd.DataFrame:
        table = self.stability.groupby(self.labels).agg(["size", "mean"])
        return table.set_axis(["samples", "mean stability"], axis=1)


def group_means(portraits: Table, groups: pd.Series | ArrayLike) -> pd.DataFrame:
    """The mean portrait of each group. Samples whose group is missing are left out.

    >>> ll.portraits.group_means([[1, 2], [3, 6], [0, 0]], ["a", "a", "b"]).loc["a"].tolist()
    [2.0, 4.0]
    """
    table = as_table(portraits)
    return table.groupby(align_to(table.index, groups, "groups"), observed=True).mean()


def choose_prototypes(spots: Spots, n_subtypes: int = 4) -> list[str]:
    """Up to `n_subtypes` frequent spots that are unlike each other, the most frequent first.

    The paper chose its four by eye. Fewer come back where the portraits offer no more.
    """
    if n_subtypes < 2:
        raise InputError(f"The number of subtypes must be at least 2, not {n_subtypes}.")
    correlations, frequency = spots.correlations(), spots.shown.mean()
    chosen: list[str] = []
    for letter in frequency.index[frequency >= LEAST_SHOWN]:
        if len(chosen) < n_subtypes and not (correlations.loc[letter, chosen] > MOST_ALIKE).any():
            chosen.append(letter)
    if len(chosen) < 2:
        raise InputError(
            f"No two unlike spots are each shown by {LEAST_SHOWN:.0%} of the samples, so the "
            "portraits suggest no subtypes. Try a smaller map."
        )
    return chosen


def find_subtypes(
    portraits: Table,
    spots: Spots,
    prototypes: Sequence[str] | Mapping[Hashable, str],
    *,
    n_resamples: int = 200,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Subtypes:
    """Prototype-guided k-means: each cluster starts from a portrait that shows one spot alone.

    This is the paper's way, and it divides any cohort. `discover_subtypes` can find none.

    Parameters
    ----------
    portraits, spots
        The portraits, and their spots.
    prototypes
        Spot letters, which then name the subtypes, or a mapping from names to letters.
        One that draws fewer than three samples has found outliers, not a subtype: it is dropped.
    n_resamples, random_state, n_jobs
        For `bootstrap_stability`.
    """
    table = as_table(portraits, least_samples=2)
    named: dict[Hashable, str]
    named = dict(prototypes) if isinstance(prototypes, Mapping) else {p: p for p in prototypes}
    unknown = [letter for letter in named.values() if letter not in spots.genes]
    if unknown:
        raise InputError(f"There is no spot {name_some(unknown)}.")
    if len(set(named.values())) < max(len(prototypes), 2):
        raise InputError("Give at least two prototypes, each a different spot.")
    if table.shape[1] != len(spots.nodes):
        raise InputError("The portraits and the spots are from maps of different sizes.")
    letters = cluster_from_spots(table.to_numpy(), spots, list(named.values()))
    names = letters.map({letter: name for name, letter in named.items()})
    return bootstrap_stability(
        table, names, n_resamples=n_resamples, random_state=random_state, n_jobs=n_jobs
    )


def cluster_from_spots(portraits: np.ndarray, spots: Spots, prototypes: list[str]) -> pd.Index:
    """The letter of each portrait's cluster. A prototype that draws too few is dropped."""
    letters = pd.Index(prototypes)
    while True:
        start = np.array([spots.nodes == letter for letter in letters]) * portraits.max()
        labels = k_means(portraits, start[None])[0][0]
        sizes = np.bincount(labels, minlength=len(letters))
        if sizes.min() >= LEAST_MEMBERS or len(letters) == 2:
            return letters[labels]
        letters = letters.delete(sizes.argmin())


def bootstrap_stability(
    portraits: Table,
    labels: pd.Series | ArrayLike,
    *,
    n_resamples: int = 200,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Subtypes:
    """How firmly each sample belongs to its class, for any classification.

    Each round draws samples with replacement, and runs k-means from the classes' mean portraits.
    A sample's stability is the share of the rounds that drew it in which it kept its class. It
    is missing if no round drew it. The map is held fixed, as in the paper, so even the clusters
    of pure noise are stable: `discover_subtypes` trains it again.
    """
    table = as_table(portraits, least_samples=2)
    labels = align_to(table.index, labels, "labels").rename("subtype")
    if labels.isna().any():
        raise InputError(f"These samples have no label: {name_some(table.index[labels.isna()])}.")
    means = group_means(table, labels)
    task = partial(_rounds, np.ascontiguousarray(table.to_numpy()), means.to_numpy())
    batches = resample(
        task, n_resamples, label="Stability", random_state=random_state, n_jobs=n_jobs
    )
    drawn, found, centres = (np.concatenate(part) for part in zip(*batches, strict=True))
    kept = pd.Series((drawn & (found == means.index.get_indexer(labels))).sum(axis=0), table.index)
    stability = (kept / drawn.sum(axis=0)).rename("stability")
    return Subtypes(labels, stability, Centroids(means, centres[:KEPT_ROUNDS].copy()))


def _rounds(
    points: np.ndarray, start: np.ndarray, rng: np.random.Generator, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    draws = rng.integers(len(points), size=(size, len(points)))
    weights = np.array([np.bincount(draw, minlength=len(points)) for draw in draws])
    labels, centres = k_means(points, np.repeat(start[None], size, axis=0), weights)
    return weights > 0, labels, centres.astype(np.float32)
