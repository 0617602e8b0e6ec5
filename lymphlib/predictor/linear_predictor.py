"""Wright's predictor as a scikit-learn classifier."""

import copy
from collections.abc import Collection, Hashable, Mapping
from numbers import Integral
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lymphlib.errors import InputError, counted, name_some, require_unique
from lymphlib.predictor._leave_one_out import held_out_log_odds
from lymphlib.predictor.platforms import require_training_scale
from lymphlib.predictor.score import decide, fit_score, probability
from lymphlib.predictor.selection import GeneFilter
from lymphlib.stats.alignment import align_to
from lymphlib.stats.two_groups import Moments, moments

MOST_GENES = 2000  # The model holds two covariance matrices of this size.


class LinearPredictor(ClassifierMixin, BaseEstimator):
    """Two classes from a t-weighted sum of genes and Bayes' rule, after Wright and others [1]_.

    The score is taken to be normal within each class, and the classes equally likely
    beforehand. Gaps are left out, of the t tests and of each sample's probability.
    The paper's filters are ``p_threshold=0.001, top_variance=1/3``, with `exclude` and `genes`.

    New samples must be on the training scale, and are refused if they lie far off it. To carry a
    predictor to another platform with all guards, use `classify` with ``train``.

    Parameters
    ----------
    n_genes : int or "loo"
        Use at most this many genes, or the number with the fewest leave-one-out errors.
    max_genes : int
        The largest number that leave-one-out tries.
    p_threshold : float, optional
        Keep only features whose t test has a smaller P value.
    top_variance : float, optional
        Keep only this share of the features: those that vary most.
    exclude : collection, optional
        Features or genes to leave out, such as the members of a signature.
    genes : mapping, optional
        Each feature's gene. Only a gene's best feature is used; unnamed features stand alone.
    equal_var : bool
        Student's pooled t, or Welch's if false.
    certainty : float
        The probability that `call` asks for.
    n_jobs : int, optional
        Workers for leave-one-out.

    Attributes
    ----------
    weights_ : Series
        The t statistic of each chosen feature: positive if higher in ``classes_[0]``.
    n_genes_ : int
        How many were chosen.
    loo_errors_ : DataFrame
        With ``n_genes="loo"``, by number of genes: the share of held-out samples not called as
        their class (`error`), and the share for which the other was likelier (`wrong_side`).

    References
    ----------
    .. [1] Wright G, Tan B, Rosenwald A, Hurt EH, Wiestner A, Staudt LM (2003).
       PNAS 100:9991–9996. doi:10.1073/pnas.1732008100. Methods, and equations 1 and 2.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"IRF4": [3, 4, 5, 0, 1, 2], "MME": [0, 2, 1, 3, 5, 4]})
    >>> model = ll.LinearPredictor().fit(X, ["ABC"] * 3 + ["GCB"] * 3)
    >>> model.call(pd.DataFrame({"IRF4": [4, 2.5], "MME": [1, 2.5]})).round(2)
       score  p_abc          call
    0  11.02    1.0           ABC
    1   0.00    0.5  Unclassified
    """

    def __init__(
        self,
        n_genes: int | Literal["loo"] = 27,
        *,
        max_genes: int = 100,
        p_threshold: float | None = None,
        top_variance: float | None = None,
        exclude: Collection[Hashable] | None = None,
        genes: Mapping[Hashable, Hashable] | pd.Series | None = None,
        equal_var: bool = True,
        certainty: float = 0.9,
        n_jobs: int | None = None,
    ) -> None:
        self.n_genes = n_genes
        self.max_genes = max_genes
        self.p_threshold = p_threshold
        self.top_variance = top_variance
        self.exclude = exclude
        self.genes = genes
        self.equal_var = equal_var
        self.certainty = certainty
        self.n_jobs = n_jobs

    def fit(self, X: pd.DataFrame | ArrayLike, y: pd.Series | ArrayLike) -> Self:
        """Select the genes and learn the score's distribution in each of two classes."""
        self._check_settings()
        if isinstance(X, pd.DataFrame) and isinstance(y, pd.Series):
            y = align_to(X.index, y, "labels")
            if y.isna().any():
                raise InputError(f"These samples have no label: {name_some(y.index[y.isna()])}.")
        values, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        classes = self._encode(y)
        features = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(values.shape[1])
        gene_filter = self._gene_filter(features)
        totals = [moments(values[classes == label]) for label in (0, 1)]

        if self.n_genes == "loo":
            self.loo_errors_ = self._loo_errors(values, classes, totals, gene_filter)
            most = int(self.loo_errors_["error"].idxmin())
        else:
            most = self.n_genes
        self._chosen, t = gene_filter.best(totals[0], totals[1], most)
        if not len(t):
            raise InputError(
                "No gene passes the filters. The classes may not differ, or the genes don't vary."
            )
        self.model_ = fit_score(t, [values[:, self._chosen][classes == label] for label in (0, 1)])
        self.weights_ = pd.Series(t, features[self._chosen], name="t")
        self.n_genes_, self._smaller_class = len(t), np.bincount(classes).min()
        return self

    def restrict(self, features: Collection[Hashable]) -> Self:
        """A copy refitted on those of its features that another platform shares.

        The result equals a fit to just those features of the training samples.
        """
        check_is_fitted(self)
        kept = np.flatnonzero(self.weights_.index.isin(list(features)))
        if not len(kept):
            raise InputError("The other platform shares none of the predictor's features.")
        other = copy.copy(self)
        other.model_, other.weights_ = self.model_.subset(kept), self.weights_.iloc[kept]
        other._chosen, other.n_genes_ = self._chosen[kept], len(kept)
        return other

    def linear_score(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """The paper's score: high for ``classes_[0]``."""
        values = self._chosen_values(X)
        return self.model_.score(values)

    def decision_function(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """The log odds of ``classes_[1]``, as scikit-learn expects."""
        values = self._chosen_values(X)
        names = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(values))
        require_training_scale(self.model_, values, names, self._smaller_class)
        return -self.model_.log_odds(values)

    def predict_proba(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """The probability of each class, in the order of ``classes_``."""
        log_odds = self.decision_function(X)
        return np.column_stack([probability(-log_odds), probability(log_odds)])

    def predict(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """The likelier class, however narrowly. `call` applies the 90% rule."""
        is_second = self.decision_function(X) > 0
        return self.classes_[is_second.astype(int)]

    def call(self, X: pd.DataFrame | ArrayLike) -> pd.DataFrame:
        """A table of `score`, the first class's probability (such as `p_abc`) and `call`."""
        p_first = self.predict_proba(X)[:, 0]
        table = {
            "score": self.linear_score(X),
            f"p_{self.classes_[0]}".lower(): p_first,
            "call": decide(p_first, list(self.classes_), self.certainty),
        }
        return pd.DataFrame(table, X.index if isinstance(X, pd.DataFrame) else None)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags

    def _check_settings(self) -> None:
        most = self.max_genes if self.n_genes == "loo" else self.n_genes
        if not (isinstance(most, Integral) and 1 <= int(most) <= MOST_GENES):
            raise InputError(f"The number of genes must be 'loo' or 1 to {MOST_GENES}, not {most}.")
        if not 0.5 <= self.certainty < 1:
            raise InputError(f"certainty must be from 0.5 to below 1, not {self.certainty}.")
        for name in ["p_threshold", "top_variance"]:
            share = getattr(self, name)
            if share is not None and not 0 < share <= 1:
                raise InputError(f"{name} must be above 0 and at most 1, not {share}.")

    def _encode(self, y: np.ndarray) -> np.ndarray:
        check_classification_targets(y)
        self.classes_, classes, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(counts) != 2:
            raise InputError(
                "Only binary classification is supported. "
                f"The labels hold {counted(len(counts), 'class', 'classes')}: "
                f"{name_some(self.classes_)}."
            )
        needed = 3 if self.n_genes == "loo" else 2
        if counts.min() < needed:
            smallest = self.classes_[counts.argmin()]
            raise InputError(
                f"Class {smallest} has {counted(counts.min(), 'sample')}, and needs {needed}."
            )
        return classes

    def _gene_filter(self, features: pd.Index) -> GeneFilter:
        require_unique(features, "columns", "Name features uniquely.")
        genes = pd.Series({} if self.genes is None else self.genes, dtype=object).reindex(features)
        codes, named = pd.factorize(genes)
        codes[codes < 0] = np.arange(len(named), len(named) + (codes < 0).sum())
        exclude = [] if self.exclude is None else self.exclude
        exclude = [exclude] if isinstance(exclude, str) else list(exclude)
        allowed = ~(features.isin(exclude) | genes.isin(exclude).to_numpy())
        return GeneFilter(self.equal_var, self.p_threshold, self.top_variance, allowed, codes)

    def _loo_errors(
        self,
        values: np.ndarray,
        classes: np.ndarray,
        totals: list[Moments],
        gene_filter: GeneFilter,
    ) -> pd.DataFrame:
        log_odds = held_out_log_odds(
            values, classes, totals, gene_filter, self.max_genes, self.n_jobs
        )
        p_own = probability(np.where(classes[:, None] == 0, log_odds, -log_odds))
        errors = {"error": p_own < self.certainty, "wrong_side": p_own <= 0.5}
        sizes = pd.RangeIndex(1, self.max_genes + 1, name="genes")
        return pd.DataFrame({name: wrong.mean(axis=0) for name, wrong in errors.items()}, sizes)

    def _chosen_values(self, X: pd.DataFrame | ArrayLike) -> np.ndarray:
        """The chosen features: by name from a labelled table, which need hold no others."""
        check_is_fitted(self)
        if not (isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_")):
            values = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
            return values[:, self._chosen]
        absent = self.weights_.index.difference(X.columns)
        if len(absent):
            raise InputError(
                f"The table lacks the predictor's {name_some(absent)}. "
                "Use `restrict` to refit on the features that it has."
            )
        values = X[self.weights_.index].to_numpy(dtype=float)
        if values.shape[1] != self.n_genes_ or np.isinf(values).any():
            raise InputError("A column of the predictor appears twice, or holds infinite values.")
        return values
