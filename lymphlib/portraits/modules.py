"""The paper's alternatives to spots: modules by k-means, by hierarchy and by correlation."""

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.cluster.hierarchy import fcluster, linkage

from lymphlib.errors import InputError
from lymphlib.portraits.som import SOM
from lymphlib.portraits.spots import TOUCHING, Spots, checked_portraits, describe, node_profiles
from lymphlib.portraits.tables import Table
from lymphlib.stats.kmeans import k_means


def kmeans_modules(som: SOM, portraits: Table, *, n_modules: int = 20) -> Spots:
    """Divide the whole map by k-means on the metagenes.

    The first centre is the most variable metagene; each next one is the farthest from all so far.
    """
    table = checked_portraits(som, portraits)
    metagenes = _metagenes(table, n_modules)
    seeds, distance = [metagenes.var(axis=1).argmax()], np.full(len(metagenes), np.inf)
    while len(seeds) < n_modules:
        distance = np.minimum(distance, ((metagenes - metagenes[seeds[-1]]) ** 2).sum(axis=1))
        seeds.append(distance.argmax())
    labels, _ = k_means(metagenes, metagenes[seeds][None])
    return describe("k-means modules", som, table, labels[0])


def hierarchical_modules(som: SOM, portraits: Table, *, n_modules: int = 20) -> Spots:
    """Divide the whole map by cutting a tree of the metagenes, on Euclidean distances.

    The paper names no linkage. We use Ward's, which gives modules of like size.
    """
    table = checked_portraits(som, portraits)
    tree = linkage(_metagenes(table, n_modules), "ward")
    return describe("hierarchical modules", som, table, fcluster(tree, n_modules, "maxclust"))


def correlation_modules(
    som: SOM, portraits: Table, *, threshold: float = 0.9, n_modules: int = 20
) -> Spots:
    """Grow up to `n_modules` modules from seeds.

    Each seed is the most variable metagene that is still free. Its module is the connected patch
    of free metagenes that correlate with it above `threshold`.
    """
    if not 0 < threshold < 1:
        raise InputError(f"`threshold` must lie between 0 and 1, not {threshold}.")
    table = checked_portraits(som, portraits)
    profiles, variance = node_profiles(table.to_numpy()), table.var().to_numpy()
    labels = np.full(len(variance), -1)
    for module in range(n_modules):
        free = (labels < 0) & (variance > 0)
        if not free.any():
            break
        seed = np.argmax(variance * free)
        alike = free & (profiles[:, seed] @ profiles > threshold)
        patches = ndimage.label(alike.reshape(som.size_, -1), TOUCHING)[0].ravel()
        labels[patches == patches[seed]] = module
    return describe("correlation modules", som, table, labels)


def _metagenes(portraits: pd.DataFrame, n_modules: int) -> np.ndarray:
    """Nodes × samples, if there are enough nodes for the modules."""
    if not 2 <= n_modules <= portraits.shape[1]:
        raise InputError(f"`n_modules` must be from 2 to {portraits.shape[1]}, not {n_modules}.")
    return np.ascontiguousarray(portraits.to_numpy().T)
