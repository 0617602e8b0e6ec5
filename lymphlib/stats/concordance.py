"""Whether a marker improves the prediction of survival, in patients whom the model hasn't seen."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.stats.intervals import percentile_interval
from lymphlib.stats.resampling import Seed, resample
from lymphlib.stats.survival import checked_outcomes, cox_regression

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def held_out_risks(
    samples: pd.DataFrame,
    baseline: pd.DataFrame,
    markers: Mapping[str, pd.DataFrame | pd.Series],
    held_out: pd.Index,
) -> pd.DataFrame:
    """The log hazards of `held_out` patients, from Cox models that are fitted to the others.

    The first column, ``baseline``, uses those covariates alone. Each other column adds a marker.
    """
    training = samples.drop(index=held_out)
    models = {name: pd.concat([baseline, marker], axis=1) for name, marker in markers.items()}
    risks = {}
    for name, covariates in ({"baseline": baseline} | models).items():
        weights = np.log(cox_regression(training, covariates)["ratio"].to_numpy())
        # Rounding keeps patients with equal covariates tied on every processor.
        risks[name] = (covariates.loc[held_out].to_numpy(dtype=float) @ weights).round(9)
    return pd.DataFrame(risks, held_out)


def concordance_gains(
    samples: pd.DataFrame,
    folds: Sequence[pd.DataFrame],
    *,
    n_resamples: int = 1000,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Each model's `concordance` in percent, and its `gain` over the first, with `low` and `high`.

    Each fold is a table of risks: held-out patients × models. Patients are compared only within a
    fold, as other folds' models have other scales. A pair counts if one patient is known to have
    died first, and a tie in risk scores a half. The 95% interval resamples patients, and takes the
    fitted models as given.

    >>> import pandas as pd
    >>> samples = pd.DataFrame({"time": [1, 2, 3], "event": [1, 1, 0]})
    >>> risks = pd.DataFrame({"flat": [0, 0, 0], "sharp": [3, 2, 1]})
    >>> ll.stats.concordance_gains(samples, [risks])["concordance"].tolist()
    [50.0, 100.0]
    """
    outcomes, models = checked_outcomes(samples), folds[0].columns
    pairs = [_pairs(outcomes, fold[models]) for fold in folds]
    if not any(counted.any() for _, counted, _ in pairs):
        raise InputError("No fold has two patients whose order of death is known.")
    observed = _concordance(pairs, np.ones((1, len(outcomes))))[0]
    task = partial(_resampled, pairs, len(outcomes))
    draws = np.vstack(
        resample(task, n_resamples, label="Concordance", random_state=random_state, n_jobs=n_jobs)
    )
    limits = [percentile_interval(gains) for gains in (draws - draws[:, :1]).T]
    table = pd.DataFrame({"concordance": observed, "gain": observed - observed[0]}, models)
    return table.join(pd.DataFrame(limits, models, ["low", "high"]))


def plot_gains(gains: pd.DataFrame, ax: "Axes") -> "Axes":
    """Each model's gain in concordance over the first, with its interval."""
    others = gains.iloc[1:]
    ax.axvline(0, color="grey", linestyle=":")
    ax.hlines(range(len(others)), others["low"], others["high"], color="black")
    ax.plot(others["gain"], range(len(others)), "o", color="black")
    ax.set_yticks(range(len(others)), others.index, parse_math=False)
    ax.set(xlabel="Gain in concordance (percentage points)", ylim=(len(others) - 0.5, -0.5))
    return ax


# A fold's rows among all patients; which pairs count; and each model's score for each pair.
Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]


def _pairs(outcomes: pd.DataFrame, fold: pd.DataFrame) -> Pairs:
    rows = outcomes.index.get_indexer(fold.index)
    unusable = fold.index[(rows < 0) | fold.isna().any(axis=1)]
    if len(unusable):
        raise InputError(f"These patients lack survival or a risk: {name_some(unusable)}.")
    time, died = outcomes["time"].to_numpy()[rows], outcomes["event"].to_numpy()[rows] == 1
    outlived = (time[:, None] < time) | ((time[:, None] == time) & ~died)
    counted = (died[:, None] & outlived).astype(float)
    risks = fold.to_numpy(dtype=float).T
    return rows, counted, counted * (1 + np.sign(risks[:, :, None] - risks[:, None])) / 2


def _concordance(pairs: list[Pairs], copies: np.ndarray) -> np.ndarray:
    """Draws × models, given how many copies of each patient a draw holds. No pair scores 50."""
    right, total = 0.0, np.zeros(len(copies))
    for rows, counted, scores in pairs:
        weights = copies[:, rows]
        right = right + (weights @ scores * weights).sum(axis=2)
        total += (weights @ counted * weights).sum(axis=1)
    return np.where(total > 0, 100 * right / np.maximum(total, 1), 50).T


def _resampled(pairs: list[Pairs], n: int, rng: np.random.Generator, size: int) -> np.ndarray:
    return _concordance(pairs, rng.multinomial(n, np.full(n, 1 / n), size))
