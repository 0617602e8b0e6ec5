"""Run the analysis again on most of the samples, map included, and see who keeps their subtype."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from lymphlib.portraits.beyond.analysis import PortraitAnalysis
from lymphlib.portraits.beyond.centroids import nearest_mean
from lymphlib.portraits.beyond.crossed import discriminant_axes
from lymphlib.portraits.beyond.division import NO_GROUP
from lymphlib.portraits.som import SOM
from lymphlib.portraits.subtypes import group_means
from lymphlib.stats.resampling import resample

SHARE = 0.8

# From a map and the portraits of its samples, to the number of each one's group.
Divide = Callable[[SOM, np.ndarray, np.random.Generator], np.ndarray]


def refit(
    analysis: PortraitAnalysis,
    eligible: np.ndarray,
    divide: Divide,
    n_refits: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> np.ndarray:
    """Refits × samples: each sample's group, when 80% of the `eligible` train a map of their own.

    The samples that were not drawn join the nearest group. A refit may find no groups at all.
    """
    som, expression = analysis.map.som, analysis.expression
    if len(som.nodes_) < expression.shape[1]:
        expression = expression[som.nodes_.index]
    task = partial(_refit_once, expression.to_numpy(), np.flatnonzero(eligible), som.size_, divide)
    return np.array(
        resample(task, n_refits, label="Refits", batch_size=1, random_state=rng, n_jobs=n_jobs)
    )


def match_groups(found: np.ndarray, original: np.ndarray) -> np.ndarray:
    """Give a refit's groups the numbers of the original ones, so that the most samples agree.

    Each number is given once. So where a refit splits or merges subtypes, a part loses its own.
    """
    both = (found != NO_GROUP) & (original != NO_GROUP)
    shared = np.zeros((found.max() + 1, original.max() + 1))
    np.add.at(shared, (found[both], original[both]), 1)
    matched = np.full(len(found), NO_GROUP)
    for theirs, ours in zip(*linear_sum_assignment(shared, maximize=True), strict=True):
        matched[found == theirs] = ours
    return matched


def _refit_once(
    expression: np.ndarray,
    eligible: np.ndarray,
    size: int,
    divide: Divide,
    rng: np.random.Generator,
    _: int,
) -> np.ndarray:
    drawn = np.sort(rng.permutation(eligible)[: round(SHARE * len(eligible))])
    genes = expression.T.take(drawn, axis=1)
    genes -= genes.mean(axis=1, keepdims=True)
    som = SOM(size).fit(genes.T)
    del genes
    # A portrait is a weighted mean of genes, so centring the portraits centres the genes.
    portraits = som.transform(expression)
    portraits -= portraits[drawn].mean(axis=0)

    found = divide(som, portraits[drawn], rng)
    if found.max() == NO_GROUP:
        return np.full(len(portraits), NO_GROUP)
    members, labels = drawn[found != NO_GROUP], found[found != NO_GROUP]
    means = group_means(portraits[members], labels).to_numpy()
    groups = nearest_mean(portraits, means, discriminant_axes(portraits[members], labels))
    groups[members] = labels
    return groups
