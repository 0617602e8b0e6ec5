"""The paper's whole analysis in one call, for a cohort or for new samples on a frozen map."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, counted
from lymphlib.portraits.beyond.centroids import BoundedCentroids, reach_of
from lymphlib.portraits.beyond.frozen import PortraitMap
from lymphlib.portraits.normalisation import Normaliser
from lymphlib.portraits.outliers import Outliers, find_outliers
from lymphlib.portraits.som import SOM
from lymphlib.portraits.spots import Spots, find_spots, node_profiles, spots_at
from lymphlib.portraits.subtypes import bootstrap_stability, choose_prototypes, cluster_from_spots
from lymphlib.portraits.tables import Table, as_table, positions
from lymphlib.stats.resampling import Seed
from lymphlib.stats.result import Result

PAPER_SIZE = 50
LEAST_SAMPLES = 8
LEAST_GENES = 100
LEAST_TO_RECENTRE = 20
# Patients of one subtype stay well below this in Rosenwald's cohort; Lenz's two batches exceed it.
MOST_SHIFT = 0.1


@dataclass(frozen=True, repr=False, eq=False)
class PortraitAnalysis(Result):
    """What `analyse` found. It is for research and teaching, not for treating patients.

    Attributes
    ----------
    samples : DataFrame
        Per sample: `subtype` ("1" for the largest, and so on), `stability` from 0 to 1, and
        whether it is an `outlier`. The first two are missing for a sample with no subtype.
    expression : DataFrame
        Samples × genes, normalised and centred, with the genes of outlier spots.
    portraits : DataFrame
        Samples × nodes.
    spots : Spots
        The overexpression spots of the final map.
    outliers : Outliers
        Why samples were flagged. Its spot letters are those of the first map.
    map : PortraitMap
        Save it with ``map.save(path)``; ``map.som`` is the fitted `SOM`.
    spreads : Series
        Each sample's standard deviation before its quantiles were normalised; 1 if they weren't.
    """

    samples: pd.DataFrame
    expression: pd.DataFrame
    portraits: pd.DataFrame
    spots: Spots
    outliers: Outliers
    map: PortraitMap
    spreads: pd.Series

    @property
    def n_subtypes(self) -> int:
        """The number of subtypes on the map."""
        return len(self.map.subtypes)

    def heading(self) -> str:
        samples, spots = len(self.samples), len(self.spots.genes)
        return f"{self.map.heading()}: {counted(samples, 'sample')}, {counted(spots, 'spot')}"

    def summary(self) -> pd.DataFrame:
        return self.samples.groupby("subtype").agg(
            samples=("outlier", "size"),
            stability=("stability", "mean"),
            outliers=("outlier", "sum"),
        )


def analyse(
    X: Table,
    *,
    on: PortraitMap | None = None,
    recentre: bool = False,
    size: int | None = None,
    n_subtypes: int | None = 4,
    quantile: bool = True,
    correct: bool = True,
    n_resamples: int = 200,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> PortraitAnalysis:
    """Normalise, train a map, find spots and outliers, train again, and find subtypes.

    These are the paper's steps, and its k-means divides any cohort, even pure noise. To let the
    data choose the number of subtypes, as the command does, give ``n_subtypes=None`` and hand the
    result to `discover_subtypes`.

    Parameters
    ----------
    X
        Samples × genes, on a log scale. Gaps and constant genes are handled by `Normaliser`.
    on
        A frozen map, from an earlier result's `map` or from `load_map`. Nothing is then learnt
        from `X`, the settings from `size` on are unused, and each sample's result is independent
        of the rest. Eight or more samples that differ as a group from the map's cohort are
        refused; among fewer, a batch effect can't be told from biology. A sample that is unlike
        all of the map's subtypes gets none.
    recentre
        With `on`: centre the genes on the means of `X`, which removes a batch shift. It is only
        right for a cohort with the usual mix of subtypes.
    size
        The side of the map: by default 50, or the most that the genes can fill.
    n_subtypes
        The most subtypes to look for, or None for none; see `choose_prototypes`.
    quantile
        Whether to normalise quantiles.
    correct
        Whether to leave out the genes of outlier spots, and train again.
    n_resamples, random_state, n_jobs
        For `bootstrap_stability`.

    References
    ----------
    Hopp and others (2013), section 2.

    Examples
    --------
    Three simulated groups, each with forty genes of its own:

    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> groups = np.kron(np.eye(3), np.ones((10, 40)))
    >>> X = pd.DataFrame(3 * groups + rng.normal(size=(30, 120)))
    >>> result = ll.portraits.analyse(X, size=5)
    >>> result.samples["subtype"].value_counts().tolist()
    [10, 10, 10]
    >>> new = ll.portraits.analyse(X.iloc[:1] + 0.1, on=result.map)
    >>> new.samples.columns.tolist()
    ['subtype', 'stability', 'outlier']
    """
    if on is not None:
        return project_on_map(X, on, recentre=recentre)
    analysis = train_map(X, size=size, quantile=quantile, correct=correct)
    if n_subtypes is None:
        return analysis
    prototypes = choose_prototypes(analysis.spots, n_subtypes)
    letters = cluster_from_spots(analysis.portraits.to_numpy(), analysis.spots, prototypes)
    subtypes = bootstrap_stability(
        analysis.portraits,
        letters.map(names_by_size(letters)),
        n_resamples=n_resamples,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    means, rounds = subtypes.centroids.means, subtypes.centroids.rounds
    reach = reach_of(analysis.portraits, subtypes.labels, means)
    return replace(
        analysis,
        samples=analysis.samples.assign(subtype=subtypes.labels, stability=subtypes.stability),
        map=replace(analysis.map, centroids=BoundedCentroids(means, rounds, reach)),
    )


def train_map(
    X: Table, *, size: int | None = None, quantile: bool = True, correct: bool = True
) -> PortraitAnalysis:
    """The first half of `analyse`: a new map, its spots and the outliers, with no subtypes yet."""
    table = as_table(X, gaps=True, least_samples=LEAST_SAMPLES)
    if table.shape[1] < LEAST_GENES:
        raise InputError(
            f"A map needs at least {LEAST_GENES} genes, and the table has {table.shape[1]}. "
            "Are samples in rows?"
        )
    normaliser = Normaliser(quantile=quantile)
    expression = normaliser.fit_transform(table)
    som, portraits, spots = _draw(expression, size)
    outliers = find_outliers(table, spots, expression.columns)
    if correct and len(outliers.genes):
        som, portraits, spots = _draw(expression.drop(columns=outliers.genes), size)
    samples = no_subtypes(table.index).assign(outlier=outliers.samples["outlier"])
    r = spot_correlations(expression, spots)
    frozen = PortraitMap(
        normaliser, som, spots.nodes, None, outliers.screen, len(table), correlations=r
    )
    spreads = _spreads(table, normaliser)
    return PortraitAnalysis(samples, expression, portraits, spots, outliers, frozen, spreads)


def project_on_map(X: Table, frozen: PortraitMap, *, recentre: bool = False) -> PortraitAnalysis:
    """`analyse` with `on`: portray new samples on a frozen map, and give them its subtypes."""
    table = as_table(X, gaps=True)
    if recentre:
        table = _recentred(table, frozen)
    expression = frozen.normaliser.transform(table)
    outliers, spreads = frozen.screen.apply(table), _spreads(table, frozen.normaliser)
    del table  # Once recentred, it is a copy as large as the data.
    if recentre:
        expression = expression - expression.mean()
    unlike = outliers.samples["extreme_genes"] > frozen.screen.limit
    if len(expression) >= LEAST_SAMPLES and (
        unlike.mean() > 0.5 or _shared_shift(expression, frozen) > MOST_SHIFT
    ):
        raise InputError(
            "These samples differ as a group from the map's cohort, so their subtypes would "
            "reflect a batch, a platform or another disease. Train a map on them; or, if they are "
            "a usual mix of the same disease, centre them on their own means (`recentre`)."
        )
    portraits = frozen.som.transform(expression)
    samples = no_subtypes(expression.index)
    if frozen.centroids is not None:
        samples = frozen.centroids.assign(portraits)
    samples["outlier"] = outliers.samples["outlier"]
    spots = spots_at(frozen.spot_nodes, frozen.som, portraits)
    return PortraitAnalysis(samples, expression, portraits, spots, outliers, frozen, spreads)


def spot_correlations(expression: pd.DataFrame, spots: Spots) -> pd.Series:
    """Each gene's correlation with the profile of its spot; 0 if either is constant."""
    parts = []
    for letter, genes in spots.genes.items():
        profile = node_profiles(spots.profiles[[letter]].to_numpy())[:, 0]
        parts.append(pd.Series(profile @ node_profiles(expression[genes].to_numpy()), genes))
    return pd.concat(parts)


def names_by_size(clusters: ArrayLike) -> dict[object, str]:
    """Subtypes are numbered from the largest, so that none shares a spot's letter."""
    sizes = pd.Series(clusters).value_counts(sort=False)
    largest_first = sizes.sort_values(ascending=False, kind="stable").index
    return {cluster: str(rank) for rank, cluster in enumerate(largest_first, start=1)}


def no_subtypes(samples: pd.Index) -> pd.DataFrame:
    """Empty columns of `subtype` and `stability`."""
    return pd.DataFrame({"subtype": pd.Series(np.nan, samples, dtype=object), "stability": np.nan})


def _draw(expression: pd.DataFrame, size: int | None) -> tuple[SOM, pd.DataFrame, Spots]:
    largest = max(min(PAPER_SIZE, math.isqrt(expression.shape[1])), 2)
    som = SOM(largest if size is None else size).fit(expression)
    portraits = som.transform(expression)
    return som, portraits, find_spots(som, portraits)


def _spreads(table: pd.DataFrame, normaliser: Normaliser) -> pd.Series:
    if not normaliser.quantile:
        return pd.Series(1.0, table.index)
    columns = positions(normaliser.means_.index, table)
    columns = columns[columns >= 0]
    return pd.Series([np.nanstd(row[columns]) for row in table.to_numpy()], table.index)


def _recentred(table: pd.DataFrame, frozen: PortraitMap) -> pd.DataFrame:
    """Move each gene to its level in the map's cohort."""
    if len(table) < LEAST_TO_RECENTRE:
        raise InputError(f"Centring on their own means needs {LEAST_TO_RECENTRE} or more samples.")
    frozen.normaliser.check(table)
    usual = frozen.screen.genes["median"].rename(index=str).reindex(table.columns.astype(str))
    return table - (table.mean().to_numpy() - usual.to_numpy())


def _shared_shift(expression: pd.DataFrame, frozen: PortraitMap) -> float:
    """The share of variance that all samples have in common, and that the map doesn't know.

    Samples of one subtype share a shift too, but theirs moves the genes of a node together.
    """
    nodes = frozen.som.nodes_
    genes = expression.iloc[:: len(expression) // 200 + 1][nodes.index].T  # Enough to tell.
    residuals = (genes - genes.groupby(nodes).transform("mean")).to_numpy()
    n, total = genes.shape[1], (residuals**2).sum()
    between_pairs = ((residuals.sum(axis=1) ** 2).sum() - total) / (n - 1)
    # The training means are estimates, and their error shifts every new sample alike.
    return between_pairs / (total or 1) - 1 / frozen.n_samples
