"""Train Wright's score for any two classes, and test the whole procedure.

The test is that of Radmacher, McShane and Simon (2002; J Comput Biol 9:505–511): cross-validate
with the genes chosen anew in each fold, and then do the same under shuffled labels.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted
from lymphlib.predictor.beyond.class_model import ClassModel
from lymphlib.predictor.score import ScoreModel, fit_score

GENES_PER_CLASS = 14  # The paper has 27 in all. Equal numbers let us measure a sample's level.
N_FOLDS, N_SHUFFLES = 5, 99
# A class's covariance is drawn toward that of both, which counts as so many samples.
POOLED_SAMPLES = 10


@dataclass(frozen=True, eq=False)
class Training:
    """A trained `model`, and how well its procedure did on patients that it had not seen.

    `held_out` has each sample's `label`, its `score`, and whether that is `wrong`. On that score,
    the fold's training samples of the first class average 1, and those of the second -1. Of the
    shuffled labellings, `n_as_good` had an `error` as low as the true one's.
    """

    model: ClassModel
    held_out: pd.DataFrame
    n_patients: int
    n_candidates: int
    n_as_good: int

    @property
    def error(self) -> float:
        """The mean of the two classes' error rates. Guessing gives 0.5, whatever their sizes."""
        return float(self.held_out.groupby("label")["wrong"].mean().mean())

    @property
    def p(self) -> float:
        return (1 + self.n_as_good) / (1 + N_SHUFFLES)

    @property
    def beats_chance(self) -> bool:
        return self.n_as_good == 0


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
    order, positions = X.index.sort_values(return_indexer=True)  # The rows' order changes no fold.
    values, is_first = _centred(X)[positions], (labels[order] == classes[0]).to_numpy()
    patient = pd.factorize(patients[order])[0]

    # 1. Cross-validate under the true labels, in the first row, and under shuffled ones.
    generator = np.random.default_rng(0)  # Fixed, so that the same data give the same answer.
    folds = (generator.permutation(patient.max() + 1) % N_FOLDS)[patient]
    shuffles = [_shuffle(is_first, patient, generator) for _ in range(N_SHUFFLES)]
    labellings = np.array([is_first, *shuffles])
    scores = held_out_scores(values, labellings, folds)
    wrong = (scores > 0) != labellings
    errors = wrong.mean(axis=1, where=labellings) + wrong.mean(axis=1, where=~labellings)

    # 2. Fit to all samples.
    [chosen], [t] = _strongest(values, is_first[None], np.ones(len(values), dtype=bool))
    fitted = fit_score(t, [values[:, chosen][rows].astype(float) for rows in (is_first, ~is_first)])
    shares = np.array([is_first.mean(), 1 - is_first.mean()])
    calibrated = _calibrate(fitted, scores[0], is_first)
    return Training(
        model=ClassModel(classes, list(X.columns[chosen]), shares, calibrated),
        held_out=pd.DataFrame({"label": labels[order], "score": scores[0], "wrong": wrong[0]}),
        n_patients=patient.max() + 1,
        n_candidates=X.shape[1],
        n_as_good=int((errors[1:] <= errors[0]).sum()),
    )


def held_out_scores(values: np.ndarray, labellings: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Labellings × samples: each score, by genes and weights found in the other folds."""
    held_out = np.zeros(labellings.shape)
    for fold in range(N_FOLDS):
        is_training = folds != fold
        chosen, t = _strongest(values, labellings, is_training)
        scores = np.einsum("slg,lg->ls", values[:, chosen], _without_level(t))
        first = _mean_where(scores, labellings & is_training)
        second = _mean_where(scores, ~labellings & is_training)
        scaled = (2 * scores - first - second) / np.maximum(first - second, 1e-12)
        held_out[:, ~is_training] = scaled[:, ~is_training]
    return held_out


def _centred(X: pd.DataFrame) -> np.ndarray:
    """The values, less each gene's mean and each sample's level. No label has a say in this."""
    values = X.to_numpy(dtype=np.float32, copy=True)  # Precise enough, and twice as fast.
    measured = ~np.isnan(values)
    for axis in (0, 1):
        values[~measured] = 0
        counts = np.maximum(measured.sum(axis, keepdims=True), 1)
        values -= values.sum(axis, keepdims=True) / counts.astype(np.float32)
    values[~measured] = 0  # A gap then favours neither class.
    return values


def _strongest(
    values: np.ndarray, labellings: np.ndarray, is_training: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each labelling, the positions and the t of the genes that are highest in either class.

    Student's t rises with a gene's correlation with the labels, so one product ranks them all.
    """
    genes, labels = values[is_training], labellings[:, is_training].astype(values.dtype)
    genes -= genes.mean(axis=0)
    labels -= labels.mean(axis=1, keepdims=True)
    labels /= np.maximum(np.linalg.norm(labels, axis=1, keepdims=True), 1e-6)
    correlations = labels @ genes
    correlations /= np.maximum(np.sqrt(np.einsum("sg,sg->g", genes, genes)), 1e-6)

    n_high = min(GENES_PER_CLASS, values.shape[1] // 2)
    n_low = min(GENES_PER_CLASS, values.shape[1] - n_high)
    highest = np.argpartition(correlations, -n_high)[:, -n_high:]
    lowest = np.argpartition(correlations, n_low - 1)[:, :n_low]
    chosen = np.hstack([highest, lowest])
    r = np.take_along_axis(correlations, chosen, axis=1).astype(float)
    return chosen, r * np.sqrt((len(genes) - 2) / np.maximum(1 - r**2, 1e-6))


def _shuffle(
    is_first: np.ndarray, patient: np.ndarray, generator: np.random.Generator
) -> np.ndarray:
    """Patients of one class exchange their labels. Those of both swap their own, or don't."""
    share_first = np.bincount(patient, is_first) / np.bincount(patient)
    has_both = (share_first > 0) & (share_first < 1)
    swaps = generator.random(len(share_first)) < 0.5
    share_first[~has_both] = generator.permutation(share_first[~has_both])
    return np.where(has_both[patient], is_first ^ swaps[patient], share_first[patient] == 1)


def _without_level(weights: np.ndarray) -> np.ndarray:
    """The weights that score a sample as if `ClassModel.level` had been subtracted from it."""
    is_first = weights > 0
    n_first = is_first.sum(axis=-1, keepdims=True)
    n_alike = np.where(is_first, n_first, weights.shape[-1] - n_first)
    return weights - weights.sum(axis=-1, keepdims=True) / (2 * n_alike)


def _mean_where(scores: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each row's mean over its members; 0 in the rare fold that has none of a small class."""
    counts = np.maximum(members.sum(axis=1, keepdims=True), 1)
    return (scores * members).sum(axis=1, keepdims=True) / counts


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
