"""What a cohort's own values tell of its mix of subtypes.

Standardising the genes erases the platform, but also the mix. Two traces of it remain. The
genes move together only if both subtypes are there, which widens the spread of the scores;
and the scores' two humps have the sizes of the two subtypes.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.predictor.beyond.subtype_model import SubtypeModel, correlation

ABC_SHARES = np.linspace(0.02, 0.98, 25)  # Among the ABC and GCB tumours.
TYPE_III_SHARES = [0, 0.15, 0.3]
MIXES = np.array(
    [[abc * (1 - iii), (1 - abc) * (1 - iii), iii] for abc in ABC_SHARES for iii in TYPE_III_SHARES]
)
MIX_ABC_SHARES = MIXES[:, 0] / MIXES[:, :2].sum(axis=1)


@dataclass(frozen=True)
class Spread:
    """The SD of a cohort's scores and the least that we accept, where Rosenwald's is 1."""

    observed: float
    needed: float


def score_spread(model: SubtypeModel, standardised: pd.DataFrame, n_tumours: int) -> Spread:
    """Compare the spread with what one subtype alone would give, with these genes and size.

    It must be nearer to a mixed cohort's than to a pure one's, and too large for chance. With
    few genes or patients, a quirk of two probes or two tumours can fake it, so we ask for more.
    """
    _, covariance = model.blend(model.shares)
    weights = model.groups.weights * np.sqrt(np.diag(covariance))
    mixed = weights @ correlation(covariance) @ weights
    observed = max(weights @ standardised.corr().fillna(0).to_numpy() @ weights, 0)

    n_measured = n_tumours * standardised.notna().to_numpy().mean()
    standard_errors = max(
        np.interp(len(weights), [5, 12], [3.5, 2]), np.interp(n_measured, [20, 40], [2.3, 2])
    )
    needed = 0.0
    for within in model.caller.covariances:
        pure, error = _variance_and_error(weights, correlation(within), n_measured)
        needed = max(needed, np.sqrt(pure * mixed), pure + standard_errors * error)
    return Spread(float(np.sqrt(observed / mixed)), float(np.sqrt(needed / mixed)))


def _variance_and_error(
    weights: np.ndarray, correlations: np.ndarray, n: float
) -> tuple[float, float]:
    """The variance of a sum of standardised genes, and its standard error by the delta method."""
    gradient = np.outer(weights, weights) - np.diag(weights * (correlations @ weights))
    product = gradient @ correlations
    return weights @ correlations @ weights, np.sqrt(2 * np.trace(product @ product) / (n - 1))


def as_if_mixed(model: SubtypeModel, standardised: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """The paper's matching of means and variances, but to a cohort with the given mix."""
    mean, covariance = model.blend(mix)
    return mean + standardised * np.sqrt(np.diag(covariance))


def mix_posterior(model: SubtypeModel, standardised: np.ndarray, n_tumours: int) -> np.ndarray:
    """The probability of each row of `MIXES`, from the shape of the scores' distribution.

    The width is left out, because a noisier platform narrows it too. Replicates share
    the weight of one tumour.
    """
    weights, caller = model.groups.weights, model.caller
    means = model.groups.means @ weights
    variances = model.groups.covariances @ weights @ weights
    log_posterior = np.log(MIX_ABC_SHARES * (1 - MIX_ABC_SHARES))  # A mild Beta(2, 2) prior.
    for row, mix in enumerate(MIXES):
        scores = caller.score(as_if_mixed(model, standardised, mix))
        centre = mix @ means
        width = np.sqrt(mix @ (variances + (means - centre) ** 2))
        scores = centre + width * (scores - scores.mean()) / scores.std()
        densities = np.exp(-((scores[:, None] - means) ** 2) / (2 * variances)) / np.sqrt(variances)
        log_posterior[row] += n_tumours * np.log(width * densities @ mix + 1e-300).mean()
    posterior = np.exp(log_posterior - log_posterior.max())
    return posterior / posterior.sum()
