"""Carry the predictor from one kind of array to another."""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.predictor.score import ScoreModel


def normalise_affymetrix(
    signal: pd.DataFrame,
    present: pd.DataFrame | None = None,
    *,
    target: float = 1000,
    floor: float = 50,
) -> pd.DataFrame:
    """The paper's normalisation of linear signal: scale each array, floor, take log2.

    Each array is scaled so that the probes present in over half of the samples have the median
    `target`. Without `present` calls, a probe stands as present on an array where its signal
    lies above that array's median.

    >>> import pandas as pd
    >>> signal = pd.DataFrame([[-5, 20, 500], [1, 80, 2000]], columns=["a", "b", "c"])
    >>> (2 ** ll.predictor.normalise_affymetrix(signal)).round().to_numpy().tolist()
    [[50.0, 50.0, 1000.0], [50.0, 50.0, 1000.0]]
    """
    if present is None:
        present = signal.gt(signal.median(axis=1), axis=0)
    usually_present = present.columns[present.mean() > 0.5]
    medians = signal[usually_present].median(axis=1)
    unusable = medians.index[~(medians > 0)]
    if len(unusable):
        raise InputError(
            f"The present probes of {name_some(unusable)} have no positive median. "
            "This needs linear signal, not logs or ratios."
        )
    return np.log2(np.maximum(signal.mul(target / medians, axis=0), floor))


def match_moments(X: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Shift and scale each shared gene to its mean and variance in `reference`.

    This is the paper's step. It assumes that both cohorts hold the same mix of subtypes, and
    is confidently wrong when they don't; `call_cell_of_origin` checks the mix.

    >>> import pandas as pd
    >>> reference = pd.DataFrame({"MME": [-1, 0, 1]})
    >>> signal = pd.DataFrame({"MME": [10, 14, 12]})
    >>> ll.predictor.match_moments(signal, reference)["MME"].tolist()
    [-1.0, 1.0, 0.0]
    """
    shared = X.columns.intersection(reference.columns)
    if not len(shared):
        raise InputError("The two tables share no gene.")
    X, reference = X[shared], reference[shared]
    constant = shared[X.nunique() < 2]
    if len(constant):
        raise InputError(f"These genes don't vary, so they can't be scaled: {name_some(constant)}.")
    return (X - X.mean()) / X.std() * reference.std() + reference.mean()


def require_training_scale(
    model: ScoreModel, values: np.ndarray, names: pd.Index, smaller_class: int
) -> None:
    """Refuse samples that lie far from both classes, one by one or on average.

    A distance is the mean over the genes, in the standard deviations of the wider class. We allow
    0.75, and more for the luck of few samples, few genes and a small class in training.
    """
    deviations = np.sqrt(model.covariances.diagonal(axis1=1, axis2=2).max(axis=0))
    is_first = model.log_odds(values)[:, None] > 0
    nearer = np.where(is_first, model.means[0], model.means[1])
    offsets = pd.DataFrame((values - nearer) / deviations, names)

    def limit(n_samples: int) -> float:
        luck = 2.5 * (1 + 1 / np.sqrt(len(deviations))) / np.sqrt(max(n_samples, 1))
        return float(np.hypot(0.75, luck) * (1 + 4 / (smaller_class - 1)))

    far = names[offsets.abs().mean(axis=1) > limit(1)]
    if offsets.mean().abs().mean() > limit(len(names)):
        far = names
    if len(far):
        raise InputError(
            f"These samples lie far off the training scale, so their calls would mean nothing: "
            f"{name_some(far)}. Leave out a failed array. For another platform or laboratory, use "
            "`classify` with `train`, or `match_moments` if both cohorts have the same mix."
        )
