"""The moderated t test: each gene's variance borrows from those of all the others.

References
----------
.. [1] Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential
   expression in microarray experiments. Statistical Applications in Genetics and Molecular
   Biology 3(1), article 3. https://doi.org/10.2202/1544-6115.1027
.. [2] Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock linear model analysis
   tools for RNA-seq read counts. Genome Biology 15:R29. https://doi.org/10.1186/gb-2014-15-2-r29
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from lymphlib.errors import InputError
from lymphlib.stats.counts import expressed_genes, voom
from lymphlib.stats.design import Design, Labels, design_for
from lymphlib.stats.least_squares import Fit, least_squares, weighted_least_squares
from lymphlib.stats.multiple_testing import q_values
from lymphlib.stats.two_groups import t_p_value

METHODS = ("limma", "limma-trend", "voom")
LEAST_VARIANCE = 1e-5  # As a share of the median. A variance of zero has no logarithm.


@dataclass(frozen=True, eq=False)
class Votes:
    """What the model is fitted to: the `logs` of votes × `genes`.

    Voom gives each value one of the `weights`. Limma-trend needs each gene's mean, its `level`.
    """

    genes: pd.Index
    logs: np.ndarray
    weights: np.ndarray | None = None
    level: np.ndarray | None = None


def moderated_t_test(
    X: pd.DataFrame,
    labels: Labels,
    *,
    batch: Labels | None = None,
    covariates: pd.DataFrame | None = None,
    patients: Labels | None = None,
    method: str = "limma",
) -> pd.DataFrame:
    """Test each gene in each group against all the other samples, as limma does.

    Each gene gets a linear model, and its variance is shrunk toward the genes' typical variance,
    which matters most when samples are few. Gaps and unlabelled samples are left out.

    Parameters
    ----------
    X
        Samples × genes: logs, or for voom, counts.
    labels
        Each sample's group.
    batch
        Each sample's batch. Groups are then compared within batches.
    covariates
        Columns to allow for: numbers count per unit, and text by category. Samples with a gap in
        one are left out, and so is a column that can't be told from the groups.
    patients
        Each sample's patient. A patient's samples in one group are pooled into one vote, and a
        patient who is in several groups is compared with themself.
    method
        "limma" shrinks all variances toward one value (Smyth 2004), and "limma-trend" toward a
        curve of the genes' means, leaving out constant genes. "voom" leaves out genes with few
        counts, scales the samples by TMM, and weights each count (Law and others 2014).

    Returns
    -------
    DataFrame
        A row per `group` and `gene`, in the table's order: the `effect` (the group's mean minus
        that of the other samples), `t`, `p`, and Benjamini and Hochberg's `q` over all the rows.
        With two groups, the second's rows mirror the first's.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"IRF4": [3, 5, 0, 2], "MME": [1, 3, 7, 9]})
    >>> ll.stats.moderated_t_test(X, ["ABC", "ABC", "GCB", "GCB"]).head(2).round(3)
       gene group  effect      t      p      q
    0  IRF4   ABC     3.0  2.121  0.101  0.101
    1   MME   ABC    -6.0 -4.243  0.013  0.026
    """
    design = design_for(X.index, labels, batch=batch, covariates=covariates, patients=patients)
    return gene_tests(votes_of(X, design, method), design)


def votes_of(X: pd.DataFrame, design: Design, method: str) -> Votes:
    """Pool each vote's samples, and prepare what the `method` needs."""
    if method not in METHODS:
        raise InputError(f"The method is one of {', '.join(METHODS)}, not {method!r}.")
    values = design.pool(X.to_numpy(dtype=float), add=method == "voom")
    if method == "voom":
        kept = expressed_genes(values, design.sizes.min())
        return Votes(X.columns[kept], *voom(values.compress(kept, axis=1), design))
    if method == "limma":
        return Votes(X.columns, values)
    # A gene that is never detected has no variance, and would drag the curve down.
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    values = values if varies.all() else values.compress(varies, axis=1)
    return Votes(X.columns[varies], values, level=np.nanmean(values, axis=0))


def gene_tests(votes: Votes, design: Design) -> pd.DataFrame:
    """The table of `moderated_t_test`."""
    effects, t, freedom = t_statistics(votes, design)
    n_groups = len(design.groups)
    distinct = 1 if n_groups == 2 else n_groups  # Two groups have the same P values.
    p = t_p_value(t[:distinct], freedom[:distinct])
    columns = {
        "gene": votes.genes.append([votes.genes] * (n_groups - 1)),
        "group": design.groups.repeat(len(votes.genes)),
        "effect": effects.ravel(),
        "t": t.ravel(),
        "p": np.resize(p, t.size),
        "q": np.resize(q_values(p), t.size),
    }
    return pd.DataFrame(columns, copy=False)


def t_statistics(
    votes: Votes, design: Design, *, shrink: bool = True
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Groups × genes: the effects and their t, and its degrees of freedom."""

    def variances_of(fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        if shrink:
            return shrink_variances(fit.variances, fit.freedom, votes.level)
        return fit.variances, fit.freedom

    def fit_with(patient_variance: np.ndarray | float) -> Fit:
        return weighted_least_squares(votes.logs, votes.weights, design, patient_variance)

    fit = least_squares(votes.logs, votes.weights, design)
    variances, freedom = variances_of(fit)
    within = fit_with(np.inf) if design.pairing == "partly paired" else None
    with np.errstate(divide="ignore", invalid="ignore"):
        if within is not None and within.squares.any():
            # A mixed model. What the noise within patients leaves of a variance lies between them.
            noise, noise_freedom = variances_of(within)
            noise = np.maximum(noise, LEAST_VARIANCE * variances)
            ratio = np.fmax(variances / noise, 1)
            usual_weight = 1 if votes.weights is None else votes.weights.mean(axis=0)
            fit = fit_with((ratio - 1) / usual_weight)
            # An effect's error rests on the total variance by this share, and else on the noise.
            nudged = fit_with((1.01 * ratio - 1) / usual_weight)
            share = np.log(nudged.unscaled / fit.unscaled) / np.log(1.01)
            variances = share * variances / ratio + (1 - share) * noise
            # Satterthwaite would square the shares, which finds too much where pairs are few.
            patients_freedom = np.maximum(freedom - within.freedom, 1)
            freedom = 1 / (share / patients_freedom + (1 - share) / noise_freedom)
        t = fit.effects / np.sqrt(variances * fit.unscaled)
    return fit.effects, t, np.broadcast_to(freedom, t.shape)


def shrink_variances(
    variances: np.ndarray, freedom: np.ndarray, level: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's moderated variance, and the degrees of freedom of a t that uses it.

    It is the mean of the gene's own variance and the prior's, weighted by their degrees of
    freedom. A gene whose own is missing gets the prior's. With each gene's mean as its `level`,
    the prior's variance is a smooth curve of that.
    """
    known = np.isfinite(variances) & (freedom > 0)
    variances, freedom = np.where(known, variances, 0), np.where(known, freedom, 0)
    if not variances.any():
        raise InputError("No gene varies within the groups, so there is no noise to test against.")
    curves = None if level is None else _natural_splines(level, level[known])
    prior, prior_freedom = _fit_prior(variances[known], freedom[known], curves, known)
    with np.errstate(invalid="ignore"):
        own_weight = freedom / (freedom + prior_freedom)
    shrunk = own_weight * variances + (1 - own_weight) * prior
    # All the genes together can't know more than their samples do.
    return shrunk, np.minimum(freedom + prior_freedom, freedom.sum())


def _fit_prior(
    variances: np.ndarray, freedom: np.ndarray, curves: np.ndarray | None, known: np.ndarray
) -> tuple[np.ndarray | float, float]:
    """The prior's variance s₀² and degrees of freedom d₀, from the moments of log s²."""
    if len(variances) == 1:
        return variances[0], 0
    variances = np.maximum(variances, LEAST_VARIANCE * (np.median(variances) or 1))
    halves, which = np.unique(freedom / 2, return_inverse=True)  # Genes share a few values.
    logs = np.log(variances) - (special.digamma(halves) - np.log(halves))[which]
    expected, spread = logs.mean(), logs.var(ddof=1)
    if curves is not None:
        coefficients, _, rank, _ = np.linalg.lstsq(curves[known], logs)
        expected = curves @ coefficients
        spread = (logs - expected[known]).var(ddof=int(rank))
    beyond_chance = spread - special.polygamma(1, halves)[which].mean()
    if beyond_chance <= 0:  # The genes differ no more than the prior alone would make them.
        return variances.mean() if curves is None else np.exp(expected), np.inf
    half = _inverse_trigamma(beyond_chance)
    return np.exp(expected + special.digamma(half) - np.log(half)), 2 * half


def _natural_splines(x: np.ndarray, known: np.ndarray) -> np.ndarray | None:
    """A basis of the cubic splines that end straight, with up to four knots, as in limma."""
    n_knots = np.digitize(len(known), [1, 3, 6, 30])
    knots = np.unique(np.quantile(known, np.linspace(0, 1, n_knots)))
    if len(knots) < 2:
        return None
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, slopes[:, :-1] - slopes[:, -1:]])


def _inverse_trigamma(target: float) -> float:
    """Newton's method on 1 / trigamma, which is almost a straight line."""
    x = 0.5 + 1 / target
    for _ in range(30):
        trigamma = special.polygamma(1, x)
        x += trigamma * (1 - trigamma / target) / special.polygamma(2, x)
    return x
