"""The paper's classifier: two k-means clusters, each named after its patients."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import euclidean_distances
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lymphlib.errors import InputError, counted, name_some
from lymphlib.stats.alignment import align_to
from lymphlib.stats.kmeans import best_k_means, nearest_centre
from lymphlib.stats.resampling import Seed


class KMeansClassifier(ClassifierMixin, BaseEstimator):
    """Cluster patients in two without their labels; call a new one by the nearer centroid.

    The labels only name the clusters, in the way that makes fewer errors. A coin settles a tie.

    Parameters
    ----------
    init
        "random" starts from random pairs of patients. "furthest" starts once, from the two who
        lie furthest apart: a common choice, which one odd array can ruin.
    n_init
        How many random pairs to start from. The tightest clustering is kept.
    max_iter
        The most times that the centroids move.
    random_state
        Seeds the starts and the coin.

    Attributes
    ----------
    centroids_
        A row per class, and a column per gene.
    cluster_sizes_
        The number of training patients nearest to each centroid.

    References
    ----------
    .. [1] Su and others (2013). Human Genomics 7:2, Table 2. doi:10.1186/1479-7364-7-2

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"LMO2": [1.0, 2.0, 8.0, 9.0]})
    >>> model = ll.mixture.KMeansClassifier(random_state=0).fit(X, ["ABC", "ABC", "GCB", "GCB"])
    >>> model.predict(pd.DataFrame({"LMO2": [7.0]})).tolist()
    ['GCB']
    """

    def __init__(
        self, *, init: str = "random", n_init: int = 10, max_iter: int = 300, random_state: Seed = 0
    ) -> None:
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: pd.DataFrame | ArrayLike, y: pd.Series | ArrayLike) -> Self:
        """Cluster the rows of `X`, and name the clusters by the two classes in `y`."""
        if self.n_init < 1 or self.init not in ("random", "furthest"):
            raise InputError("n_init must be at least 1, and init must be random or furthest.")
        if isinstance(X, pd.DataFrame):
            require_complete(X)
            y = align_to(X.index, y, "labels")
            if y.isna().any():
                raise InputError(f"These samples have no label: {name_some(y.index[y.isna()])}.")
        values, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) != 2:
            raise InputError(
                "Only binary classification is supported. Every sample needs one of two labels; "
                f"found {counted(len(classes), 'class', 'classes')}: {name_some(classes)}."
            )
        generator = np.random.default_rng(self.random_state)
        starts = values[self.seeds(values, generator)]
        clusters, centroids, _ = best_k_means(values, starts, max_steps=self.max_iter)

        # The paper's Table 2: of the two ways to name the clusters, take that with fewer errors.
        errors, errors_if_swapped = (clusters != codes).sum(), (clusters == codes).sum()
        if errors > errors_if_swapped or (errors == errors_if_swapped and generator.random() < 0.5):
            clusters, centroids = 1 - clusters, centroids[::-1]
        self.classes_ = classes
        self.centroids_ = pd.DataFrame(centroids, classes, getattr(X, "columns", None))
        self.cluster_sizes_ = np.bincount(clusters, minlength=2)
        return self

    def seeds(self, values: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """The row numbers of two unlike patients per start. Override it to try other starts."""
        if (values == values[0]).all():
            raise InputError("All samples have the same values, so they can't be clustered.")
        if self.init == "furthest":
            distances = euclidean_distances(values)
            return np.array([np.unravel_index(distances.argmax(), distances.shape)])
        firsts = generator.integers(len(values), size=self.n_init)
        unlike = [np.flatnonzero((values != values[first]).any(axis=1)) for first in firsts]
        return np.column_stack([firsts, [generator.choice(rows) for rows in unlike]])

    def predict(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """The class of the nearer centroid."""
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            genes = self.centroids_.columns
            absent = genes.difference(X.columns)
            if len(absent):
                raise InputError(f"These genes are missing: {name_some(absent)}.")
            X = require_complete(X[genes])
        values = validate_data(self, X, dtype=float, reset=False)
        return self.classes_[nearest_centre(values, self.centroids_.to_numpy()[None])[0]]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def require_complete(X: pd.DataFrame) -> pd.DataFrame:
    """The table, if it has at least one gene and no gap."""
    if X.shape[1] == 0:
        raise InputError("No gene was selected, so there is nothing to cluster on.")
    finite = np.isfinite(X.to_numpy(dtype=float, na_value=np.nan)).all(axis=0)
    if not finite.all():
        raise InputError(
            f"k-means can't use genes with gaps: {name_some(X.columns[~finite])}. "
            "Leave them out, or fill the gaps."
        )
    return X
