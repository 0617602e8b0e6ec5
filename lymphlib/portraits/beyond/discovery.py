"""Subtypes whose number the data choose, and how often they come back in part of the cohort.

The paper chose four subtypes by eye, and resampled its portraits with the map held fixed. Both
steps pass pure noise, because the map has already sorted the noise into smooth patterns.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError
from lymphlib.portraits.beyond.analysis import PortraitAnalysis, names_by_size, no_subtypes
from lymphlib.portraits.beyond.centroids import (
    BoundedCentroids,
    discriminant_axes,
    nearest_group,
    reach_of,
)
from lymphlib.portraits.beyond.divisions import LEVEL, Division, cut_in_two, divide, variable_genes
from lymphlib.portraits.som import SOM
from lymphlib.portraits.spots import Spots, find_spots
from lymphlib.portraits.subtypes import (
    KEPT_ROUNDS,
    LEAST_MEMBERS,
    choose_prototypes,
    cluster_from_spots,
    group_means,
)
from lymphlib.stats.alignment import align_to
from lymphlib.stats.resampling import Seed, resample
from lymphlib.stats.unimodality import dip_test

N_NULL, N_NULL_IN_REFITS = 100, 20
SHARE_IN_REFIT = 0.8
MOST_PATIENTS = 500  # In one search, whose time grows with their square.
NO_GROUP = -1
NEAR = 5  # Times the level, for a near miss.
LEAST_DIP = 0.1  # Of a possible 0.25. Among many samples, even a slight thinning is significant.
COLUMNS = ["first", "second", "sizes", "z", "p", "level", "dip", "dip_p", "verdict", "genes"]


@dataclass(frozen=True, repr=False, eq=False)
class Discovery(PortraitAnalysis):
    """A `PortraitAnalysis` with the evidence for its subtypes.

    In `samples`, `stability` is the share of refits that set the sample's subtype apart from all
    others, and kept the sample in it. It is missing, like `subtype`, for a sample that has none.

    Attributes
    ----------
    divisions : DataFrame
        A row for each set of `subtypes` that was tested, from the whole cohort down. It has the
        subtypes on the `first` and the `second` side of the cut, if that was made; the sides'
        `sizes`; `z` and `p` against one cloud, and the `level` that `p` had to reach; the `dip`
        between the sides and its `dip_p`; the `verdict`; and the `genes` that differ most.
    refits : Series
        The number of subtypes that each refit found.
    """

    divisions: pd.DataFrame
    refits: pd.Series

    @property
    def borders(self) -> pd.DataFrame:
        """For every two subtypes, `first` and `second`: the `p` and `verdict` of their division."""
        rows = []
        for division in self.divisions.dropna(subset="first").itertuples():
            for pair in product(division.first.split(", "), division.second.split(", ")):
                first, second = sorted(pair, key=int)
                rows.append((first, second, division.p, division.verdict))
        return pd.DataFrame(sorted(rows), columns=["first", "second", "p", "verdict"])


def discover_subtypes(
    analysis: PortraitAnalysis,
    at_most: int = 4,
    *,
    patients: pd.Series | ArrayLike | None = None,
    n_refits: int = 20,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Discovery:
    """Find up to `at_most` subtypes, or none; grade them; and see whether they come back.

    The cohort is divided in two, and each part again, for as long as k-means clusters it more
    tightly than clouds with a single peak. A dip test then tells whether a gap parts the two
    sides, or whether they may be sectors of a continuum. Each refit repeats the search on 80% of
    the patients.

    `patients` names each sample's patient. A search takes one sample of each, for at most 500, and
    no outlier. The other samples then join a subtype that they are like.

    Examples
    --------
    >>> import numpy as np
    >>> noise = np.random.default_rng(0).normal(size=(30, 120))
    >>> ll.portraits.discover_subtypes(ll.portraits.analyse(noise, n_subtypes=None)).n_subtypes
    0
    >>> X = noise + 3 * np.kron(np.eye(3), np.ones((10, 40)))
    >>> found = ll.portraits.discover_subtypes(ll.portraits.analyse(X, n_subtypes=None))
    >>> found.n_subtypes, found.borders["verdict"].tolist()
    (3, ['gap', 'gap', 'gap'])
    """
    if at_most < 2:
        raise InputError(f"The number of subtypes must be at least 2, not {at_most}.")
    rng, samples = np.random.default_rng(random_state), analysis.samples.index
    ids = align_to(samples, samples if patients is None else patients, "patients")
    # Each usual sample's patient, by its row. A sample with no patient stands for itself.
    owners = pd.Series(np.where(ids.isna(), -1 - np.arange(len(ids)), pd.factorize(ids)[0]))
    owners = owners[~analysis.samples["outlier"].to_numpy()]
    rows = _one_sample_each(owners, 1, rng)
    genes = variable_genes(analysis, rows)
    groups, tried = divide(genes.to_numpy()[rows], at_most, N_NULL, rng)
    names = pd.Series(groups, samples[rows]).map(names_by_size(groups))
    evidence = [_evidence(division, names, genes.iloc[rows], rng) for division in tried]
    if groups.max() == 0:
        return _discovery(analysis, no_subtypes(samples), None, evidence, [], tested=True)

    portraits = analysis.portraits.to_numpy()
    task = partial(_search_again, genes.to_numpy(), portraits, owners, at_most)
    refits = resample(task, n_refits, label="Refits", batch_size=1, random_state=rng, n_jobs=n_jobs)
    axes = discriminant_axes(portraits[rows], groups)
    subtypes, centroids = _stability(analysis.portraits, names.reindex(samples), refits, axes)
    return _discovery(analysis, subtypes, centroids, evidence, refits, tested=True)


def force_subtypes(
    analysis: PortraitAnalysis,
    count: int = 4,
    *,
    n_refits: int = 20,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Discovery:
    """The paper's division into `count` subtypes, whether or not the cohort has any.

    They are named "1 (forced)" and so on. They come from the map's spots, so each refit trains a
    map of its own on 80% of the samples.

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
    rng, som = np.random.default_rng(random_state), analysis.map.som
    groups = _forced_groups(analysis.portraits.to_numpy(), analysis.spots, count, rng)
    labels = pd.Series(groups, analysis.portraits.index).map(names_by_size(groups)) + " (forced)"
    task = partial(_force_again, analysis.expression[som.nodes_.index].to_numpy(), som.size_, count)
    refits = resample(task, n_refits, label="Refits", batch_size=1, random_state=rng, n_jobs=n_jobs)
    subtypes, centroids = _stability(analysis.portraits, labels, refits, None)
    return _discovery(analysis, subtypes, centroids, [], refits, tested=False)


def match_groups(found: np.ndarray, original: np.ndarray) -> np.ndarray:
    """Give each group of a refit the number of the original subtype that most of it comes from.

    A group that holds the bulk of two subtypes gets `NO_GROUP`: the refit didn't tell them apart.
    """
    shared = np.zeros((found.max() + 1, original.max() + 1))
    known = original != NO_GROUP
    np.add.at(shared, (found[known], original[known]), 1)
    subtypes_held = np.bincount(shared.argmax(axis=0), minlength=len(shared))
    return np.where(subtypes_held > 1, NO_GROUP, shared.argmax(axis=1))[found]


def _one_sample_each(owners: pd.Series, share: float, rng: np.random.Generator) -> np.ndarray:
    """The row of one random sample for each of a `share` of the patients."""
    rows = owners.sample(frac=1, random_state=rng).drop_duplicates().index
    return np.sort(rng.permutation(rows)[: round(share * min(len(rows), MOST_PATIENTS))])


def _search_again(
    genes: np.ndarray,
    portraits: np.ndarray,
    owners: pd.Series,
    at_most: int,
    rng: np.random.Generator,
    _: int,
) -> np.ndarray:
    rows = _one_sample_each(owners, SHARE_IN_REFIT, rng)
    found, _divisions = divide(genes[rows], at_most, N_NULL_IN_REFITS, rng)
    return nearest_group(portraits @ discriminant_axes(portraits[rows], found), rows, found)


def _force_again(
    expression: np.ndarray, size: int, count: int, rng: np.random.Generator, _: int
) -> np.ndarray:
    rows = np.sort(rng.permutation(len(expression))[: round(SHARE_IN_REFIT * len(expression))])
    genes = expression.T.take(rows, axis=1)
    genes -= genes.mean(axis=1, keepdims=True)
    som = SOM(size).fit(genes.T)
    # A portrait is a weighted mean of genes, so centring the portraits centres the genes.
    portraits = som.transform(expression)
    portraits -= portraits[rows].mean(axis=0)
    found = _forced_groups(portraits[rows], find_spots(som, portraits[rows]), count, rng)
    return nearest_group(portraits, rows, found)


def _forced_groups(
    portraits: np.ndarray, spots: Spots, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The paper's k-means. If the spots give too few clusters, the widest is cut in two."""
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
        groups[rows[cut_in_two(points[rows], rng)]] = new
    return groups


def _evidence(
    division: Division, names: pd.Series, genes: pd.DataFrame, rng: np.random.Generator
) -> dict[str, object]:
    """A row of `Discovery.divisions`. `names` has the subtype of each sample that was searched."""

    def listed(rows: np.ndarray) -> str:
        return ", ".join(sorted(set(names.iloc[rows]), key=int))

    first, second = sorted(division.sides(), key=len, reverse=True)
    leading = np.argsort(-np.abs(division.difference(genes.to_numpy())))[:3]
    row = {
        "subtypes": "all" if len(division.rows) == len(names) else listed(division.rows),
        "sizes": f"{len(first)} and {len(second)}",
        "z": division.z,
        "p": division.p,
        "level": division.level,
        "genes": ", ".join(map(str, genes.columns[leading])),
    }
    if division.p > division.level:
        return row | {
            "verdict": "near miss" if division.p <= NEAR * division.level else "one cloud"
        }
    if listed(first) == listed(second):
        return row | {"verdict": "beyond the limit"}
    dip, dip_p = dip_test(division.border(), rng)
    row |= {"first": listed(first), "second": listed(second), "dip": dip, "dip_p": dip_p}
    return row | {"verdict": "gap" if dip >= LEAST_DIP and dip_p <= LEVEL else "possible continuum"}


def _stability(
    portraits: pd.DataFrame, labels: pd.Series, refits: list[np.ndarray], axes: np.ndarray | None
) -> tuple[pd.DataFrame, BoundedCentroids]:
    """Each sample's subtype and stability, and what gives new samples theirs."""
    means = group_means(portraits, labels.rename("subtype"))
    matched = [match_groups(found, means.index.get_indexer(labels)) for found in refits]
    rounds = [
        group_means(portraits, groups).reindex(range(len(means)))
        for groups in matched[:KEPT_ROUNDS]
    ]
    reach = reach_of(portraits, labels, means)
    centroids = BoundedCentroids(means, np.array(rounds, dtype=np.float32), reach, axes)
    labels = labels.where(labels.notna(), centroids.assign(portraits[labels.isna()])["subtype"])
    stability = np.mean(matched == means.index.get_indexer(labels), axis=0)
    subtypes = pd.DataFrame({"subtype": labels, "stability": stability})
    return subtypes.where(labels.notna(), axis=0), centroids


def _discovery(
    analysis: PortraitAnalysis,
    subtypes: pd.DataFrame,
    centroids: BoundedCentroids | None,
    evidence: list[dict[str, object]],
    refits: list[np.ndarray],
    *,
    tested: bool,
) -> Discovery:
    counts = pd.Series([found.max() + 1 for found in refits], dtype=int, name="subtypes")
    return Discovery(
        samples=subtypes.assign(outlier=analysis.samples["outlier"]),
        expression=analysis.expression,
        portraits=analysis.portraits,
        spots=analysis.spots,
        outliers=analysis.outliers,
        map=replace(analysis.map, centroids=centroids, tested=tested),
        spreads=analysis.spreads,
        divisions=pd.DataFrame(evidence, columns=["subtypes", *COLUMNS]).set_index("subtypes"),
        refits=counts.replace(1, 0),  # One group is no subtype.
    )
