"""The self-organising map as a scikit-learn transformer."""

import math
from numbers import Integral

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from lymphlib.errors import InputError, name_some
from lymphlib.genes import LARGEST_LOG
from lymphlib.portraits._fast_training import train
from lymphlib.portraits.tables import (
    Table,
    as_table,
    blocks,
    estimator_input,
    grid_size,
    positions,
    require_width,
)
from lymphlib.portraits.training import neighbourhood, weighted_means

SIGMA_PER_SIDE = 0.07  # 3.5 nodes on the paper's grid: about as smooth as its portraits.


class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Lay genes out on a square grid, so that each sample becomes a picture: its portrait.

    Genes with like profiles across the samples land on nearby nodes. A node's *metagene* is the
    mean of all genes, weighted by a Gaussian of their distance from it on the grid. `transform`
    applies those weights to any sample, so new patients are drawn on the frozen map.

    Training is by the batch algorithm, from the plane of the first two principal components:
    `lymphlib.portraits.training` has it in a few plain lines. Nothing is random. Time and memory
    grow as genes × samples.

    Parameters
    ----------
    size
        Nodes along each side. The grid may not have more nodes than there are genes.
    sigma
        The final width of the neighbourhood, in nodes; by default 7% of the side. A narrower
        one fits the genes more closely, and gives grainier portraits.
    epochs
        Rounds in which the neighbourhood narrows. Six more let the map settle.

    Attributes
    ----------
    nodes_ : Series
        The node of each gene in the last epoch, numbered row by row of the grid.
    size_, sigma_
        The grid's side and the final width.

    References
    ----------
    Hopp and others (2013), sections 2.2 and 2.3.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(8, 200))
    >>> som = ll.SOM(size=5).fit(X)
    >>> som.transform(X).shape
    (8, 25)
    >>> int(som.population().sum())
    200
    """

    def __init__(self, size: int = 50, *, sigma: float | None = None, epochs: int = 12) -> None:
        self.size = size
        self.sigma = sigma
        self.epochs = epochs

    def fit(self, X: Table, y: object = None) -> "SOM":
        """Train on samples × genes that are already normalised; see `Normaliser`."""
        table = _table(X, least_samples=2)
        self._check_settings(table.shape[1])
        genes = np.ascontiguousarray(table.to_numpy().T)
        if all(np.array_equal(sample, genes[:, 0]) for sample in genes.T):
            raise InputError("Every gene is constant, so there is nothing to map.")
        sigma = self.sigma or max(SIGMA_PER_SIDE * self.size, 0.5)
        nodes = train(genes, self.size, sigma, self.epochs)
        return self._place(pd.Series(nodes, table.columns), self.size, sigma)

    @classmethod
    def from_nodes(cls, nodes: pd.Series, *, size: int, sigma: float) -> "SOM":
        """The fitted map in which each gene has the given node: all that a map consists of."""
        return cls(size, sigma=sigma)._place(nodes, size, sigma)

    def transform(self, X: Table) -> pd.DataFrame | np.ndarray:
        """Portraits: samples × nodes, row by row of the grid. Genes are matched by name."""
        table = self._training_genes(X)
        side = np.arange(self.size_)
        kernel = neighbourhood(side, side, self.sigma_)
        portraits = weighted_means(table.to_numpy().T, self.nodes_.to_numpy(), kernel).T
        if not isinstance(X, pd.DataFrame):
            return portraits
        return pd.DataFrame(portraits, table.index, pd.RangeIndex(self.size_**2, name="node"))

    def population(self) -> pd.Series:
        """The population map: the number of genes at each node."""
        check_is_fitted(self)
        return pd.Series(np.bincount(self.nodes_, minlength=self.size_**2), name="genes")

    def errors(self, X: Table) -> pd.Series:
        """The map's `quantisation` and `topographic` error on `X`; see `map_errors`."""
        table = self._training_genes(X)
        return map_errors(table, self.transform(table))

    def _place(self, nodes: pd.Series, size: int, sigma: float) -> "SOM":
        self.nodes_, self.size_, self.sigma_ = nodes.rename("node"), int(size), float(sigma)
        self.n_features_in_, self._n_features_out = len(nodes), size**2
        self.__dict__.pop("feature_names_in_", None)
        if nodes.index.inferred_type == "string":
            self.feature_names_in_ = nodes.index.to_numpy(dtype=object)
        return self

    def _check_settings(self, n_genes: int) -> None:
        for name, value in [("size", self.size), ("epochs", self.epochs)]:
            if not isinstance(value, Integral) or value < 2:
                raise InputError(f"`{name}` must be a whole number of at least 2, not {value!r}.")
        if self.sigma is not None and not 0 < self.sigma < math.inf:
            raise InputError(f"`sigma` must be a positive number, not {self.sigma!r}.")
        largest = max(math.isqrt(n_genes), 2)
        if self.size > largest:
            raise InputError(
                f"A {self.size} × {self.size} map is larger than {n_genes:,} genes can fill. "
                f"Use a size of at most {largest}, and check that samples are in rows."
            )

    def _training_genes(self, X: Table) -> pd.DataFrame:
        check_is_fitted(self)
        table, genes = _table(X), self.nodes_.index
        if not isinstance(X, pd.DataFrame):
            require_width(table, len(genes), self)
            return table.set_axis(genes, axis=1)
        if table.columns.equals(genes):
            return table
        columns = positions(genes, table)
        if (columns < 0).any():
            raise InputError(f"The table lacks the map's genes {name_some(genes[columns < 0])}.")
        return table.iloc[:, columns]


def map_errors(X: Table, portraits: Table) -> pd.Series:
    """How well the metagenes of any square map stand for the genes. Both have samples in rows.

    `quantisation` is the mean distance from a gene to its nearest metagene. `topographic` is the
    share of genes whose two nearest metagenes are not among each other's eight neighbours.
    """
    genes, metagenes = as_table(X).to_numpy().T, as_table(portraits).to_numpy()
    size, half_squares = grid_size(metagenes.shape[1]), (metagenes**2).sum(axis=0) / 2
    distance, torn = 0.0, 0
    for block in blocks(len(genes), size**2):
        scores = genes[block] @ metagenes - half_squares
        first = scores.argmax(axis=1)
        scores[np.arange(len(first)), first] = -np.inf
        steps = np.subtract(np.divmod(first, size), np.divmod(scores.argmax(axis=1), size))
        torn += (np.abs(steps).max(axis=0) > 1).sum()
        distance += np.linalg.norm(genes[block] - metagenes.T[first], axis=1).sum()
    return pd.Series({"quantisation": distance / len(genes), "topographic": torn / len(genes)})


def _table(X: Table, least_samples: int = 1) -> pd.DataFrame:
    table = estimator_input(X, least_samples=least_samples)
    span = np.ptp(table.to_numpy())
    if span > 2 * LARGEST_LOG:
        raise InputError(
            f"Values span {span:,.0f}, so they aren't on a log scale. Take log2 first."
        )
    return table
