"""`training.train` with three short cuts, and tested against it.

1. A smoothed map has no detail finer than its neighbourhood, so all rounds but the last search a
   coarser lattice.
2. Until the last round, some thousands of genes stand in for all.
3. While the map unfolds, the search looks only along the genes' leading principal components, and
   in the last round only along the directions in which the map bends. While the map settles it
   must look along all, or it would miss a module that only a few samples show.
"""

import math

import numpy as np

from lymphlib.portraits.tables import blocks
from lymphlib.portraits.training import flat_sheet, neighbourhood, weighted_means, widths

GENES_TO_UNFOLD, GENES_TO_SETTLE = 3_000, 7_000
N_COMPONENTS = 24
N_BENDS, METAGENES_FOR_BENDS = 48, 350
# The product of these lengths bounds every partial sum of a search, with room for the rounding.
GENE_LENGTH, METAGENE_LENGTH = 1_000, 14_000


def train(genes: np.ndarray, size: int, sigma: float, epochs: int) -> np.ndarray:
    """The node of each gene."""
    schedule = widths(size, sigma, epochs)
    lattices = [_lattice(size, max(width, sigma)) for width in schedule] + [_lattice(size, 1)]
    kernels = [
        neighbourhood(lattices[turn + 1], lattices[turn], width)
        for turn, width in enumerate(schedule)
    ]
    # Genes are picked evenly by length, so that their order in the table doesn't matter.
    by_length = np.argsort(-np.einsum("ij,ij->i", genes, genes), kind="stable")
    few, many = (_evenly(by_length, count) for count in (GENES_TO_UNFOLD, GENES_TO_SETTLE))

    points = genes[few]
    components = points @ leading_axes(points, N_COMPONENTS)
    search = NearestSearch(components)
    nodes = search.nearest(flat_sheet(components, len(lattices[0])))
    for kernel in kernels[:epochs]:
        nodes = search.nearest(weighted_means(components, nodes, kernel))

    metagenes = weighted_means(points, nodes, kernels[epochs])
    points = genes[many] if len(many) < len(genes) else genes
    search = NearestSearch(points)
    for kernel in kernels[epochs + 1 :]:
        metagenes = weighted_means(points, search.nearest(metagenes), kernel)
    del points, search  # They can be as large as the data.

    axes = leading_axes(_evenly(metagenes, METAGENES_FOR_BENDS), N_BENDS)
    return NearestSearch(genes @ axes).nearest(metagenes @ axes)


class NearestSearch:
    """`training.nearest_metagene`, but fast, in little memory, and alike on every processor.

    The nearest metagene ``w`` to a gene ``x`` has the highest score ``x·w − w·w / 2``. With one
    more coordinate on each side, that is a single matrix product. Single precision halves its
    cost, but rounds differently with the processor and the number of threads, and one changed
    winner would change the map. So both sides are scaled and rounded to whole numbers, small
    enough that every partial sum is below 2²⁴. Single precision is exact there, in any order.
    """

    def __init__(self, genes: np.ndarray) -> None:
        self.origin = genes.mean(axis=0)
        self.genes = np.empty((len(genes), genes.shape[1] + 1), dtype=np.float32)
        # The extra coordinate is about as long as a gene, so that neither drowns the other.
        # A power of two is the same on every processor.
        variance = np.einsum("ij,ij->", genes, genes) / len(genes) - self.origin @ self.origin
        self.unit = 2.0 ** round(np.log2(variance) / 2) if variance > 0 else 1.0
        for block in blocks(*genes.shape):
            centred = genes[block] - self.origin
            # Each gene may have a scale of its own: that doesn't change which score is highest.
            scale = GENE_LENGTH / np.sqrt(np.einsum("ij,ij->i", centred, centred) + self.unit**2)
            centred *= scale[:, None]
            self.genes[block, :-1] = np.rint(centred, out=centred)
            self.genes[block, -1] = np.rint(scale * self.unit)

    def nearest(self, metagenes: np.ndarray) -> np.ndarray:
        """For each gene, the row of its nearest metagene."""
        centred = metagenes - self.origin
        squares = np.einsum("ij,ij->i", centred, centred)
        extra = -squares / (2 * self.unit)
        scale = METAGENE_LENGTH / (np.sqrt((squares + extra**2).max()) or 1.0)
        rounded = np.rint(np.vstack([centred.T, extra]) * scale).astype(np.float32, order="C")
        parts = blocks(len(self.genes), len(metagenes))
        return np.concatenate([(self.genes[part] @ rounded).argmax(axis=1) for part in parts])


def leading_axes(points: np.ndarray, count: int) -> np.ndarray:
    """Columns that span about the first `count` principal axes, by subspace iteration."""
    centred = points - points.mean(axis=0)
    axes = centred[np.argsort(-np.einsum("ij,ij->i", centred, centred), kind="stable")[:count]].T
    for _ in range(2):
        axes, lengths, _ = np.linalg.svd(centred.T @ (centred @ axes), full_matrices=False)
        # Directions that hold only rounding error would differ between processors.
        axes = axes[:, lengths >= 1e-9 * lengths[0]]
    return axes


def _evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """At least `count` of the rows, or all."""
    step = max(len(rows) // count, 1)
    return rows[step // 2 :: step]


def _lattice(size: int, spacing: float) -> np.ndarray:
    """Positions along a side of the grid, about `spacing` apart."""
    return np.linspace(0, size - 1, min(size, math.ceil(round(size / spacing, 6)) + 1))
