"""How a self-organising map learns: the batch algorithm, written plainly.

Hopp and others (2013, section 2.2) train a square grid of metagenes on the genes' profiles, with
a Gaussian neighbourhood. They move the metagenes after each gene. The batch form of the same
algorithm moves them once per pass through all genes, so the genes' order doesn't matter.

`SOM` runs `_fast_training.train`, which takes short cuts through `train` and is tested against it.
Arrays hold genes in rows here, and nodes are numbered row by row of the grid.
"""

import numpy as np
from scipy import sparse

from lymphlib.stats.components import principal_components

# The last widths, as shares of the final one. The dip lets a few dozen like genes gather at a
# node of their own: under the final width alone, their neighbours would drown them.
SETTLING = np.array([0.3, 0.3, 0.3, 0.3, 0.6, 1])


def train(genes: np.ndarray, size: int, sigma: float, epochs: int) -> np.ndarray:
    """The node of each gene, on a `size` × `size` grid whose neighbourhood narrows to `sigma`."""
    side = np.arange(size)
    metagenes = flat_sheet(genes, size)
    nodes = nearest_metagene(genes, metagenes)
    for width in widths(size, sigma, epochs):
        metagenes = weighted_means(genes, nodes, neighbourhood(side, side, width))
        nodes = nearest_metagene(genes, metagenes)
    return nodes


def flat_sheet(genes: np.ndarray, size: int) -> np.ndarray:
    """The starting metagenes: a grid over ±2 SD of the genes' first two principal components."""
    scores, axes = principal_components(genes, 2)
    rows, columns = np.divmod(np.arange(size * size), size)
    steps = np.linspace(-2, 2, size)
    places = np.column_stack([steps[columns], steps[rows]])
    return genes.mean(axis=0) + (places * scores.std(axis=0)) @ axes.T


def nearest_metagene(genes: np.ndarray, metagenes: np.ndarray) -> np.ndarray:
    """For each gene, the node whose metagene is nearest in Euclidean distance."""
    return np.array([((metagenes - gene) ** 2).sum(axis=1).argmin() for gene in genes])


def widths(size: int, sigma: float, epochs: int) -> np.ndarray:
    """The neighbourhood's width in each round: the map unfolds for `epochs`, and then settles."""
    unfolding = np.geomspace(max(size / 7, sigma), 0.7 * sigma, epochs)
    return np.concatenate([unfolding, SETTLING * sigma])


def neighbourhood(targets: np.ndarray, sources: np.ndarray, width: float) -> np.ndarray:
    """Gaussian weights between positions along one side of the grid."""
    exponent = -0.5 * ((targets[:, None] - sources) / width) ** 2
    return np.exp(np.maximum(exponent, -200))  # A weight of zero could leave a node undefined.


def weighted_means(genes: np.ndarray, nodes: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Metagenes × columns: the mean of all genes, weighted by how near their `nodes` are.

    A Gaussian on a grid is a product of two, so rows and columns are smoothed in turn. Each
    sample is smoothed on its own, so its portrait doesn't depend on the others by even a bit.
    """
    n_genes, side = len(nodes), kernel.shape[1]
    members = sparse.csc_array(
        (np.ones(n_genes), nodes, np.arange(n_genes + 1)), (side**2, n_genes)
    )
    counts = np.bincount(nodes, minlength=side**2).reshape(side, side)
    sums = np.ascontiguousarray((members @ genes).T).reshape(-1, side, side)
    means = kernel @ sums @ kernel.T
    means /= kernel @ counts @ kernel.T
    return means.reshape(len(means), -1).T
