"""How samples relate: independent components, a neighbour-joining tree, correlations."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from lymphlib.errors import InputError
from lymphlib.portraits.tables import Table, as_table, unit_rows
from lymphlib.stats.components import principal_components, signs_of_farthest
from lymphlib.stats.result import Result


@dataclass(frozen=True, repr=False, eq=False)
class SampleGraph(Result):
    """A tree or a network of samples, laid out for `plot_graph`.

    Attributes
    ----------
    graph : networkx.Graph
        Node i is the i-th sample; higher numbers are a tree's branch points. An edge's `weight`
        is its length in a tree, and the correlation in a network.
    samples : Index
    positions : ndarray
        x and y of each node.
    """

    kind: str
    graph: nx.Graph
    samples: pd.Index
    positions: np.ndarray

    def pieces(self) -> pd.Series:
        """The connected piece that holds each sample, numbered from 1, largest first."""
        pieces = sorted(nx.connected_components(self.graph), key=len, reverse=True)
        number = {node: rank for rank, piece in enumerate(pieces, start=1) for node in piece}
        return pd.Series([number[i] for i in range(len(self.samples))], self.samples, name="piece")

    def heading(self) -> str:
        return f"{self.kind} of {len(self.samples)} samples"

    def summary(self) -> pd.DataFrame:
        pieces = self.pieces()
        counts = {
            "edges": self.graph.number_of_edges(),
            "connected pieces": pieces.max(),
            "samples outside the largest": (pieces > 1).sum(),
        }
        return pd.Series(counts).to_frame("number")


def sample_correlations(portraits: Table) -> pd.DataFrame:
    """The pairwise correlation map: Pearson's r between the portraits of all samples."""
    table = as_table(portraits)
    unit = unit_rows(table)
    return pd.DataFrame((unit @ unit.T).clip(-1, 1), table.index, table.index)


def independent_components(
    portraits: Table, n_components: int = 2, *, random_state: int = 0
) -> pd.DataFrame:
    """Samples × components by FastICA, ordered by the variance that they explain."""
    from sklearn.decomposition import FastICA

    table = as_table(portraits, least_samples=n_components + 1)
    scores, _ = principal_components(table.to_numpy(), n_components)
    if not scores[:, -1].any():
        raise InputError(f"The portraits vary in fewer than {n_components} directions.")
    # FastICA's own whitening would take the signs of uncorrelated columns from rounding errors.
    spreads = scores.std(axis=0)
    ica = FastICA(algorithm="deflation", whiten=False, max_iter=2000, random_state=random_state)
    sources = ica.fit_transform(scores / spreads)
    sources = sources[:, np.argsort(-np.linalg.norm(ica.mixing_.T * spreads, axis=1))]
    names = [f"IC{i + 1}" for i in range(n_components)]
    return pd.DataFrame(sources * signs_of_farthest(sources), table.index, names)


def correlation_network(
    portraits: Table, *, threshold: float = 0.5, random_state: int = 0
) -> SampleGraph:
    """Join the samples whose portraits correlate above `threshold`, and lay them out by springs.

    A sample with no edge is drawn towards the one that it resembles most.
    """
    if not 0 < threshold < 1:
        raise InputError(f"`threshold` must lie between 0 and 1, not {threshold}.")
    correlations = sample_correlations(portraits)
    r = correlations.to_numpy() - np.eye(len(correlations))
    graph = nx.from_numpy_array(np.where(r > threshold, r, 0))
    # Weak springs along a spanning tree keep the separate pieces from flying off the page.
    springs = np.where(r > threshold, r, 0) + 0.3 * _spanning_tree(1.5 - r)
    layout = nx.spring_layout(
        nx.from_numpy_array(springs.round(6)), iterations=100, seed=random_state
    )
    positions = np.array([layout[node] for node in graph])
    return SampleGraph(
        f"Correlation network (r > {threshold:g})", graph, correlations.index, positions
    )


def neighbour_joining_tree(portraits: Table) -> SampleGraph:
    """The neighbour-joining tree on Euclidean distances, with its branches drawn to scale."""
    from skbio import DistanceMatrix
    from skbio.tree import nj

    table = as_table(portraits, least_samples=3)
    distances = squareform(pdist(np.ascontiguousarray(table.to_numpy())))
    root = nj(DistanceMatrix(distances, [str(i) for i in range(len(table))]))
    inner = iter(range(len(table), 2 * len(table)))
    number = {
        id(node): int(node.name) if node.is_tip() else next(inner) for node in root.preorder()
    }
    graph = nx.Graph()
    for node in root.preorder(include_self=False):
        graph.add_edge(number[id(node.parent)], number[id(node)], weight=node.length)
    return SampleGraph(
        "Neighbour-joining tree", graph, table.index, _equal_angles(graph, len(table))
    )


def _spanning_tree(distances: np.ndarray) -> np.ndarray:
    edges = minimum_spanning_tree(distances).toarray() > 0
    return edges | edges.T


def _equal_angles(tree: nx.Graph, n_leaves: int) -> np.ndarray:
    """Give each subtree a wedge of the circle in proportion to its leaves."""
    edges = list(nx.dfs_edges(tree, n_leaves))
    leaves = (np.arange(len(tree)) < n_leaves).astype(int)
    for parent, child in reversed(edges):
        leaves[parent] += leaves[child]
    positions, free_from = np.zeros((len(tree), 2)), np.zeros(len(tree))
    for parent, child in edges:
        free_from[child] = free_from[parent]
        free_from[parent] += leaves[child]
        angle = 2 * np.pi * (free_from[child] + leaves[child] / 2) / n_leaves
        step = tree.edges[parent, child]["weight"] * np.array([np.cos(angle), np.sin(angle)])
        positions[child] = positions[parent] + step
    return positions
