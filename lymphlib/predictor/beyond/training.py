"""Train Wright's score for any two classes, and test the whole procedure.

The test is that of Radmacher, McShane and Simon (2002; J Comput Biol 9:505–511): cross-validate
with the genes chosen anew in each fold, and then do the same under shuffled labels.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted
from lymphlib.predictor.beyond.class_model import ClassModel, row_means
from lymphlib.predictor.score import ScoreModel, fit_score

GENES_PER_CLASS = 14  # The paper has 27 in all. Equal numbers let us measure a sample's level.
MOST_CANDIDATES = 5000  # As in the paper, only the genes that vary most.
N_FOLDS, N_SHUFFLES = 5, 199
LARGEST_P = 0.01
# A class's covariance is drawn toward that of both, which counts as so many samples.
POOLED_SAMPLES = 10


@dataclass(frozen=True, eq=False)
class Training:
    """A trained `model`, and how well its procedure did on patients that it had not seen.

    `held_out` has each sample's `label`, its `score`, and whether that is `wrong`. On that score,
    the fold's training samples of the first class average 1, and those of the second -1. `p` is
    the share of labellings, shuffled or true, whose `error` is as low as the true one's.
    """

    model: ClassModel
    held_out: pd.DataFrame
    n_patients: int
    n_candidates: int
    p: float

    @property
    def error(self) -> float:
        """The mean of the two classes' error rates. Guessing gives 0.5, whatever their sizes."""
        return float(self.held_out.groupby("label")["wrong"].mean().mean())

    @property
    def beats_chance(self) -> bool:
        return self.p <= LARGEST_P


def train(
    X: pd.DataFrame, labels: pd.Series, classes: tuple[str, str], patients: pd.Series
) -> Training:
    """Train on log values. `labels` and `patients` give each row's class and patient."""
    for name in classes:
        n_patients = patients[labels == name].nunique()
        if n_patients < N_FOLDS:
            raise InputError(
                f"The training cohort has {counted(n_patients, 'patient')} of {name}, and each "
                f"class needs at least {N_FOLDS}."
            )
    order = X.index.sort_values()  # So that the order of the rows changes no fold.
    candidates = _candidates(X.loc[order])
    values, is_first = candidates.to_numpy(), (labels[order] == classes[0]).to_numpy()
    patient = pd.factorize(patients[order])[0]

    generator = np.random.default_rng(0)  # Fixed, so that the same data give the same answer.
    validation = _CrossValidation(values, patient, generator)
    scores = validation.held_out_scores(is_first)
    error = _balanced_error(scores, is_first)
    as_good = 0
    for _ in range(N_SHUFFLES):
        shuffled = _shuffle(is_first, patient, generator)
        as_good += _balanced_error(validation.held_out_scores(shuffled), shuffled) <= error

    t = validation.t_statistics(is_first, np.ones((1, len(values)), dtype=bool))[0]
    chosen = _strongest(t)
    fitted = fit_score(t[chosen], [values[rows][:, chosen] for rows in (is_first, ~is_first)])
    shares = np.array([is_first.mean(), 1 - is_first.mean()])
    genes = list(candidates.columns[chosen])
    model = ClassModel(classes, genes, shares, _calibrate(fitted, scores, is_first))
    held_out = {"label": labels[order], "score": scores, "wrong": _is_wrong(scores, is_first)}
    p = (1 + as_good) / (1 + N_SHUFFLES)
    return Training(model, pd.DataFrame(held_out), patient.max() + 1, values.shape[1], p)


def _candidates(X: pd.DataFrame) -> pd.DataFrame:
    """The most variable genes, less their means and each sample's level. No label has a say."""
    centred = X.to_numpy() - row_means(X.to_numpy().T)
    centred -= row_means(centred)[:, None]
    centred[np.isnan(centred)] = 0  # A gap then favours neither class.
    kept = np.argsort(-centred.var(axis=0), kind="stable")[:MOST_CANDIDATES]
    return pd.DataFrame(centred[:, kept], X.index, X.columns[kept])


class _CrossValidation:
    """Held-out scores under any labelling. A patient's samples always share a fold."""

    def __init__(
        self, values: np.ndarray, patient: np.ndarray, generator: np.random.Generator
    ) -> None:
        self.values, self.squares = values, values**2
        self.patient, self.generator = patient, generator

    def held_out_scores(self, is_first: np.ndarray) -> np.ndarray:
        is_training = self._folds(is_first) != np.arange(N_FOLDS)[:, None]
        scores = np.zeros(len(is_first))
        for rows, t in zip(is_training, self.t_statistics(is_first, is_training), strict=True):
            chosen = _strongest(t)
            score = self.values[:, chosen] @ _without_level(t[chosen])
            first, second = score[rows & is_first].mean(), score[rows & ~is_first].mean()
            scores[~rows] = (2 * score[~rows] - first - second) / max(first - second, 1e-12)
        return scores

    def t_statistics(self, is_first: np.ndarray, is_training: np.ndarray) -> np.ndarray:
        """Student's t of each gene, for each row of `is_training` at once."""
        members = np.array([is_training & is_first, is_training & ~is_first], dtype=float)
        counts = members.sum(axis=2, keepdims=True)
        sums = np.tensordot(members, self.values, axes=1)
        means = sums / counts
        squares = is_training.astype(float) @ self.squares - (sums * means).sum(axis=0)
        variances = np.maximum(squares, 1e-9) / (counts.sum(axis=0) - 2)
        return (means[0] - means[1]) / np.sqrt(variances * (1 / counts).sum(axis=0))

    def _folds(self, is_first: np.ndarray) -> np.ndarray:
        """Deal the patients out like cards, class by class, so that each fold has both classes."""
        share_first = np.bincount(self.patient, is_first) / np.bincount(self.patient)
        dealt = np.lexsort([self.generator.random(len(share_first)), share_first])
        return (np.argsort(dealt) % N_FOLDS)[self.patient]


def _shuffle(
    is_first: np.ndarray, patient: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """Patients of one class exchange their labels. Those of both swap their own, or don't."""
    share_first = np.bincount(patient, is_first) / np.bincount(patient)
    has_both = (share_first > 0) & (share_first < 1)
    swaps = generator.random(len(share_first)) < 0.5
    share_first[~has_both] = generator.permutation(share_first[~has_both])
    return np.where(has_both[patient], is_first ^ swaps[patient], share_first[patient] == 1)


def _strongest(t: np.ndarray) -> np.ndarray:
    """The positions of the genes that are highest in each class, by falling t."""
    count = min(GENES_PER_CLASS, len(t))
    ends = np.argpartition(t, [count - 1, -count])
    chosen = np.union1d(ends[:count], ends[-count:])
    return chosen[np.argsort(-t[chosen])]


def _without_level(weights: np.ndarray) -> np.ndarray:
    """The weights that score a sample as if `ClassModel.level` had been subtracted from it."""
    is_first = weights > 0
    return weights - weights.sum() / (2 * np.where(is_first, is_first.sum(), (~is_first).sum()))


def _is_wrong(scores: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    return (scores > 0) != is_first


def _balanced_error(scores: np.ndarray, is_first: np.ndarray) -> float:
    wrong = _is_wrong(scores, is_first)
    return (wrong[is_first].mean() + wrong[~is_first].mean()) / 2


def _calibrate(fitted: ScoreModel, held_out: np.ndarray, is_first: np.ndarray) -> ScoreModel:
    """Give the classes the means and the spread that their held-out scores had.

    Genes that were chosen for a large difference show a smaller one in new patients. Without
    this step, the probabilities would be too sure.
    """
    members = [is_first, ~is_first]
    half = (fitted.means[0] - fitted.means[1]) / 2
    means = fitted.means.mean(axis=0) + np.outer([held_out[rows].mean() for rows in members], half)

    freedom = np.array([rows.sum() - 1 for rows in members])
    pooled = np.average(fitted.covariances, axis=0, weights=freedom)
    own_share = (freedom / (freedom + POOLED_SAMPLES))[:, None, None]
    covariances = own_share * fitted.covariances + (1 - own_share) * pooled

    weights = _without_level(fitted.weights)
    expected = weights @ pooled @ weights / (weights @ half) ** 2
    seen = np.average([held_out[rows].var(ddof=1) for rows in members], weights=freedom)
    covariances += max(seen - expected, 0) * np.outer(half, half)
    return ScoreModel(fitted.weights, means, covariances)
