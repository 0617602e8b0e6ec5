"""Subtypes whose number the data choose, and their stability when the map is trained again.

The paper chose four subtypes by eye, and resampled its portraits with the map held fixed. Both
steps pass pure noise, because the map has already sorted the noise into smooth patterns.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.portraits.beyond.analysis import PortraitAnalysis, names_by_size, no_subtypes
from lymphlib.portraits.beyond.centroids import BoundedCentroids, reach_of
from lymphlib.portraits.beyond.crossed import discriminant_axes
from lymphlib.portraits.beyond.division import NO_GROUP, forced_groups, separate_groups
from lymphlib.portraits.beyond.refits import match_groups, refit
from lymphlib.portraits.beyond.separation import BEYOND_DOUBT, null_p, valley_p
from lymphlib.portraits.som import SOM
from lymphlib.portraits.spots import find_spots
from lymphlib.portraits.subtypes import KEPT_ROUNDS, LEAST_MEMBERS, group_means
from lymphlib.stats.resampling import Seed

N_NULL, N_NULL_IN_REFITS = 100, 30


@dataclass(frozen=True, repr=False, eq=False)
class Discovery(PortraitAnalysis):
    """A `PortraitAnalysis` with the evidence for its subtypes.

    In `samples`, `stability` is the share of refits that gave the sample the same subtype. Both
    `subtype` and `stability` are missing for a sample that has no subtype.

    Attributes
    ----------
    borders : DataFrame
        For every two subtypes, `first` and `second`: the `p` that one normal cloud would be cut
        as sharply, down to 0.01. It is empty if there are no subtypes, or if they were forced.
    refits : Series
        The number of subtypes that each refit found.
    """

    borders: pd.DataFrame
    refits: pd.Series


def discover_subtypes(
    analysis: PortraitAnalysis,
    at_most: int = 4,
    *,
    n_refits: int = 20,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Discovery:
    """Find up to `at_most` subtypes, or none, and see whether they come back.

    Every two subtypes must have a gap between them, and be cut more sharply by k-means than one
    normal cloud would be. Outliers take no part in that, and then join a subtype that they are
    like. Each refit draws 80% of the samples, centres their genes, trains a new map and searches
    for subtypes again, their number included. The other samples join the nearest that it finds.

    Examples
    --------
    >>> import numpy as np
    >>> noise = np.random.default_rng(0).normal(size=(30, 120))
    >>> ll.portraits.discover_subtypes(ll.portraits.analyse(noise, n_subtypes=None)).n_subtypes
    0
    >>> X = noise + 3 * np.kron(np.eye(3), np.ones((10, 40)))
    >>> ll.portraits.discover_subtypes(ll.portraits.analyse(X, n_subtypes=None)).n_subtypes
    3
    """
    if at_most < 2:
        raise InputError(f"The number of subtypes must be at least 2, not {at_most}.")
    rng = np.random.default_rng(random_state)
    usual = ~analysis.samples["outlier"].to_numpy()
    groups = np.full(len(usual), NO_GROUP)
    test = partial(null_p, n_null=N_NULL, rng=rng, n_jobs=n_jobs)
    portraits = analysis.portraits.to_numpy()
    groups[usual], borders = separate_groups(portraits[usual], at_most, rng, test)
    if not borders:
        return _discovery(analysis, no_subtypes(analysis.samples.index), None, [], [], tested=True)

    names = names_by_size(groups[groups != NO_GROUP])
    labels = pd.Series(groups, analysis.samples.index).map(names)
    refits = refit(analysis, usual, partial(_separate, at_most), n_refits, rng, n_jobs)
    subtypes, centroids = _stability(analysis.portraits, labels, refits)
    rows = []
    for border in borders:
        first, second = sorted([names[border.first], names[border.second]], key=int)
        rows.append((first, second, max(border.null_p, 1 / N_NULL)))
    counts = refits.max(axis=1) + 1
    return _discovery(analysis, subtypes, centroids, sorted(rows), counts, tested=True)


def force_subtypes(
    analysis: PortraitAnalysis,
    count: int = 4,
    *,
    n_refits: int = 20,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Discovery:
    """The paper's division into `count` subtypes, whether or not the cohort has any.

    They are named "1 (forced)" and so on. Stability is from refits, as in `discover_subtypes`.

    Examples
    --------
    >>> import numpy as np
    >>> noise = np.random.default_rng(0).normal(size=(30, 120))
    >>> forced = ll.portraits.force_subtypes(ll.portraits.analyse(noise, n_subtypes=None), 2)
    >>> sorted(set(forced.samples["subtype"]))
    ['1 (forced)', '2 (forced)']
    """
    most = len(analysis.samples) // LEAST_MEMBERS
    if not 2 <= count <= most:
        raise InputError(
            f"{len(analysis.samples)} samples can be forced into 2 to {most} subtypes, not {count}."
        )
    rng = np.random.default_rng(random_state)
    groups = forced_groups(analysis.portraits.to_numpy(), analysis.spots, count, rng)
    labels = pd.Series(groups, analysis.portraits.index).map(names_by_size(groups)) + " (forced)"
    everyone = np.ones(len(groups), dtype=bool)
    refits = refit(analysis, everyone, partial(_force, count), n_refits, rng, n_jobs)
    subtypes, centroids = _stability(analysis.portraits, labels, refits)
    return _discovery(analysis, subtypes, centroids, [], refits.max(axis=1) + 1, tested=False)


def _separate(at_most: int, _: SOM, portraits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    def test(first: np.ndarray, second: np.ndarray) -> float:
        if valley_p(first, second) < BEYOND_DOUBT:
            return 0.0  # Spares a refit the simulation.
        return null_p(first, second, N_NULL_IN_REFITS, rng, n_jobs=1)

    return separate_groups(portraits, at_most, rng, test)[0]


def _force(count: int, som: SOM, portraits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return forced_groups(portraits, find_spots(som, portraits), count, rng)


def _stability(
    portraits: pd.DataFrame, labels: pd.Series, refits: np.ndarray
) -> tuple[pd.DataFrame, BoundedCentroids]:
    """Each sample's subtype and stability, and what gives new samples theirs."""
    means = group_means(portraits, labels.rename("subtype"))
    original = means.index.get_indexer(labels)
    matched = np.array([match_groups(found, original) for found in refits])
    # Each refit has a map of its own, so its groups are drawn again on the map that is kept.
    rounds = [
        group_means(portraits, groups).reindex(range(len(means)))
        for groups in matched[:KEPT_ROUNDS]
    ]
    reach = reach_of(portraits, labels, means)
    members = original != NO_GROUP
    axes = discriminant_axes(portraits.to_numpy()[members], original[members])
    centroids = BoundedCentroids(means, np.array(rounds, dtype=np.float32), reach, axes)

    left_out = portraits[labels.isna()]
    nearest = centroids.assign(left_out)["subtype"]
    labels = labels.where(labels.notna(), nearest[centroids.within_reach(left_out)])
    stability = (matched == means.index.get_indexer(labels)).mean(axis=0)
    subtypes = pd.DataFrame({"subtype": labels, "stability": stability})
    return subtypes.where(labels.notna(), axis=0), centroids


def _discovery(
    analysis: PortraitAnalysis,
    subtypes: pd.DataFrame,
    centroids: BoundedCentroids | None,
    borders: list[tuple],
    counts: np.ndarray | list[int],
    *,
    tested: bool,
) -> Discovery:
    return Discovery(
        samples=subtypes.assign(outlier=analysis.samples["outlier"]),
        expression=analysis.expression,
        portraits=analysis.portraits,
        spots=analysis.spots,
        outliers=analysis.outliers,
        map=replace(analysis.map, centroids=centroids, tested=tested),
        borders=pd.DataFrame(borders, columns=["first", "second", "p"]),
        refits=pd.Series(counts, dtype=int, name="subtypes"),
    )
