"""What a cohort's own values tell of its mix of classes.

Standardising the genes erases the platform, but also the mix. Two traces of it remain. The
genes move together only if both classes are there, which widens the spread of the scores;
and the scores' two humps have the sizes of the two classes.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.predictor.beyond.class_model import ClassModel, correlation

FIRST_SHARES = np.linspace(0.02, 0.98, 25)  # Among the samples of the two classes.
THIRD_SHARES = [0, 0.15, 0.3]  # Of a model's third group, if it has one.
# Real mixed cohorts on a noisier platform than the model's spread only this much of its width.
WIDE_ENOUGH = 0.8


@dataclass(frozen=True, eq=False)
class Mixes:
    """A row of the groups' `shares` for each mix that a cohort may have, and its probability."""

    shares: np.ndarray
    probabilities: np.ndarray

    @property
    def first_share(self) -> float:
        """The expected share of the first class among the two."""
        return float(self.probabilities @ (self.shares[:, 0] / self.shares[:, :2].sum(axis=1)))


def score_spread(
    model: ClassModel, standardised: pd.DataFrame, n_patients: int
) -> tuple[float, float]:
    """The SD of a cohort's scores and the least that we accept, where the model's is 1.

    It must be too large for a pure cohort's by chance, and either nearer to a mixed cohort's or
    `WIDE_ENOUGH`. With few genes or patients, a quirk of two probes or two patients can fake it,
    so we ask for more.
    """
    _, covariance = model.blend(model.shares)
    weights = model.groups.weights * np.sqrt(np.diag(covariance))
    mixed = weights @ correlation(covariance) @ weights
    observed = max(weights @ standardised.corr().fillna(0).to_numpy() @ weights, 0)

    n_measured = n_patients * standardised.notna().to_numpy().mean()
    standard_errors = max(
        np.interp(len(weights), [5, 12], [3.5, 2]), np.interp(n_measured, [20, 40], [2.3, 2])
    )
    needed = 0.0
    for within in model.caller.covariances:
        pure, error = _variance_and_error(weights, correlation(within), n_measured)
        halfway = min(np.sqrt(pure * mixed), WIDE_ENOUGH**2 * mixed)
        needed = max(needed, halfway, pure + standard_errors * error)
    return float(np.sqrt(observed / mixed)), float(np.sqrt(needed / mixed))


def _variance_and_error(
    weights: np.ndarray, correlations: np.ndarray, n: float
) -> tuple[float, float]:
    """The variance of a sum of standardised genes, and its standard error by the delta method."""
    gradient = np.outer(weights, weights) - np.diag(weights * (correlations @ weights))
    product = gradient @ correlations
    return weights @ correlations @ weights, np.sqrt(2 * np.trace(product @ product) / (n - 1))


def as_if_mixed(model: ClassModel, standardised: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """The paper's matching of means and variances, but to a cohort with the given mix."""
    mean, covariance = model.blend(mix)
    return mean + standardised * np.sqrt(np.diag(covariance))


def likely_mixes(model: ClassModel, standardised: np.ndarray, n_patients: int) -> Mixes:
    """The probability of each mix, from the shape of the scores' distribution.

    The width is left out, because a noisier platform narrows it too. Replicates share
    the weight of one patient.
    """
    n_groups = len(model.shares)
    thirds = THIRD_SHARES if n_groups > 2 else [0]
    first, third = (grid.ravel() for grid in np.meshgrid(FIRST_SHARES, thirds))
    mixes = np.column_stack([first * (1 - third), (1 - first) * (1 - third), third])[:, :n_groups]

    weights, caller = model.groups.weights, model.caller
    means = model.groups.means @ weights
    variances = model.groups.covariances @ weights @ weights
    # A small cohort may be lopsided by luck, so it gets a vaguer prior.
    prior_patients = np.clip(n_patients / 20, 1, model.prior_patients)
    log_posterior = prior_patients * np.log(first * (1 - first))  # A beta prior.
    for row, mix in enumerate(mixes):
        scores = caller.score(as_if_mixed(model, standardised, mix))
        centre = mix @ means
        width = np.sqrt(mix @ (variances + (means - centre) ** 2))
        scores = centre + width * (scores - scores.mean()) / scores.std()
        densities = np.exp(-((scores[:, None] - means) ** 2) / (2 * variances)) / np.sqrt(variances)
        log_posterior[row] += n_patients * np.log(width * densities @ mix + 1e-300).mean()
    posterior = np.exp(log_posterior - log_posterior.max())
    return Mixes(mixes, posterior / posterior.sum())
