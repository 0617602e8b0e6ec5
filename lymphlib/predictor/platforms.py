"""Carry the predictor from one kind of array to another."""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some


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
