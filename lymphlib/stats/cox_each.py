"""A Cox model for each of many features, all fitted at once, with Efron's rule for ties.

The models share their patients, so they share their risk sets. One pass of cumulative sums then
gives every model's likelihood, score and information, and Newton's method runs on all together.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

CELLS_AT_ONCE = 100_000  # Keeps the sums in the processor's cache.
MOST_STEPS, LONGEST_STEP = 60, 3.0
CONVERGED = 1e-9  # Twice the gain in log-likelihood that a further step promises.
# A coefficient that would still move this far when the likelihood has stopped rising is infinite.
STILL_MOVING = 0.1
RIDGE = 1e-12  # Lets Newton's method pass over a covariate that is constant or repeated.
COLUMNS = ["ratio", "low", "high", "p", "p_likelihood_ratio", "p_score", "p_permutation"]


def cox_by_feature(
    samples: pd.DataFrame,
    features: pd.DataFrame,
    covariates: pd.DataFrame | None = None,
    strata: pd.Series | None = None,
) -> pd.DataFrame:
    """Each feature's hazard ratio in a model of its own, as a loop over R's ``coxph`` gives it.

    `samples` has the columns `time` and `event`. Every model holds the numeric `covariates`, and
    each of the `strata` has its own baseline hazard. A patient is left out of the models for which
    they lack a value.

    There is a row per feature: the `ratio` with Wald's 95% interval (`low`, `high`) and `p`, then
    `p_likelihood_ratio`, `p_score` and `p_permutation`. The last is the score test with the
    variance that the score has when the feature is dealt out at random, and so doesn't rely on the
    covariates' model being right. If the likelihood rises without end, as when no carrier of a
    mutation dies, the ratio is 0 or infinite, and Wald's figures are missing. A feature that adds
    nothing to the covariates and strata has no figures.

    >>> import pandas as pd
    >>> samples = pd.DataFrame({"time": [1, 2, 3, 4, 5, 6], "event": [1, 1, 1, 1, 0, 0]})
    >>> calls = pd.DataFrame({"TP53": [1, 0, 1, 0, 0, 1], "EZH2": [0, 0, 0, 0, 1, 1]})
    >>> ll.stats.cox_by_feature(samples, calls)["ratio"].round(2).to_dict()
    {'TP53': 1.32, 'EZH2': 0.0}
    """
    shared = pd.DataFrame(covariates, samples.index).to_numpy(dtype=float)
    stratum = np.zeros(len(samples)) if strata is None else strata[samples.index].factorize()[0]
    time, died = samples[["time", "event"]].to_numpy(dtype=float).T
    is_complete = np.isfinite(time + died + shared.sum(axis=1)) & (stratum >= 0)
    order = np.lexsort([died, -time, stratum])
    order = order[is_complete[order]]
    values = features.reindex(samples.index).to_numpy(dtype=float).T[:, order]

    same_patients: dict[bytes, list[int]] = {}
    for number, is_known in enumerate(np.isfinite(values)):
        same_patients.setdefault(is_known.tobytes(), []).append(number)
    table = np.full((len(values), len(COLUMNS)), np.nan)
    for numbers in same_patients.values():
        is_known = np.isfinite(values[numbers[0]])
        used = order[is_known]
        if died[used].any():
            model = _Models(time[used], died[used] == 1, stratum[used], shared[used])
            at_once = max(CELLS_AT_ONCE // len(used), 1)
            for start in range(0, len(numbers), at_once):
                some = numbers[start : start + at_once]
                table[some] = model.test(values[some].compress(is_known, axis=1))
    return pd.DataFrame(table, features.columns, COLUMNS)


class _RiskSets:
    """One stratum's patients, latest time first; at a tied time, the deaths come last."""

    def __init__(self, time: np.ndarray, died: np.ndarray) -> None:
        self.deaths = np.flatnonzero(died)
        _, self.tie_starts, self.tie_of, sizes = np.unique(
            -time[died], return_index=True, return_inverse=True, return_counts=True
        )
        first_of_tie = self.tie_starts[self.tie_of]
        self.n_surviving = self.deaths[first_of_tie]
        self.n_at_risk = self.n_surviving + sizes[self.tie_of]
        # Efron's rule: tied patients leave those at risk by equal steps.
        self.gone = (np.arange(len(self.deaths)) - first_of_tie) / sizes[self.tie_of]
        self.first_death = np.searchsorted(-time[died], -time)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each death, the sum of the `values` of the patients at risk."""
        running = np.zeros((len(values), values.shape[1] + 1))
        values.cumsum(axis=1, out=running[:, 1:])
        before, after = running.take(self.n_at_risk, axis=1), running.take(self.n_surviving, axis=1)
        return (1 - self.gone) * before + self.gone * after

    def totals(self, hazards: np.ndarray) -> np.ndarray:
        """For each patient, the sum of the `hazards` of the deaths at which they were at risk."""
        so_far = np.zeros((len(hazards), len(self.deaths) + 1))
        so_far[:, :-1] = hazards[:, ::-1].cumsum(axis=1)[:, ::-1]
        totals = so_far.take(self.first_death, axis=1)
        missed = np.add.reduceat(self.gone * hazards, self.tie_starts, axis=1)
        totals[:, self.deaths] -= missed.take(self.tie_of, axis=1)
        return totals


class _Fit(NamedTuple):
    """A row per model. The feature's term comes first, and then the covariates."""

    beta: np.ndarray
    log_likelihood: np.ndarray
    score: np.ndarray
    information: np.ndarray

    def variance(self) -> np.ndarray:
        size = self.information.trace(axis1=1, axis2=2)[:, None, None] + 1
        return np.linalg.inv(self.information + RIDGE * size * np.eye(self.beta.shape[1]))

    def step(self) -> np.ndarray:
        return (self.variance() @ self.score[:, :, None])[:, :, 0]


class _Models:
    """The models of one set of patients, in the order that `_RiskSets` needs."""

    def __init__(
        self, time: np.ndarray, died: np.ndarray, stratum: np.ndarray, covariates: np.ndarray
    ) -> None:
        self.covariates = (covariates - covariates.mean(axis=0)) / _spans(covariates.T)
        starts = np.flatnonzero(np.diff(stratum, prepend=-1))
        parts = map(slice, starts, [*starts[1:], None])
        self.strata = [(p, _RiskSets(time[p], died[p])) for p in parts if died[p].any()]
        start = np.zeros((1, 1 + covariates.shape[1]))
        no_feature = np.zeros((1, len(time)))
        self.null = self._maximised(no_feature, self._at(no_feature, start))

    def test(self, features: np.ndarray) -> np.ndarray:
        """The `COLUMNS`, for features × patients."""
        spans = _spans(features)
        features = (features - features.mean(axis=1, keepdims=True)) / spans[:, None]
        start = self._at(features, self.null.beta)
        score_statistic = (start.step() * start.score).sum(axis=1)
        is_informative = start.variance()[:, 0, 0] < RIDGE**-0.5
        fit = self._maximised(features, start)
        gain = 2 * np.maximum(fit.log_likelihood - self.null.log_likelihood, 0)

        last_step = fit.step()[:, 0]
        is_infinite = np.abs(last_step) > STILL_MOVING
        beta = np.where(is_infinite, np.copysign(np.inf, last_step), fit.beta[:, 0] + last_step)
        error = np.sqrt(np.where(is_infinite | ~is_informative, np.nan, fit.variance()[:, 0, 0]))
        margin = ndtri(0.975) * error
        with np.errstate(over="ignore"):
            ratios = np.exp(np.array([beta, beta - margin, beta + margin]) / spans)
        statistics = [(beta / error) ** 2, gain, score_statistic, self._permutation_test(features)]
        p = chdtrc(1, np.array(statistics))
        return np.where(is_informative, np.vstack([ratios, p]), np.nan).T

    def _permutation_test(self, features: np.ndarray) -> np.ndarray:
        """χ² of each feature against the martingale residuals of the model without it."""
        risk = np.exp(self.null.beta[:, 1:] @ self.covariates.T)
        residuals, centred = [], []
        for part, sets in self.strata:
            residuals.append(-(risk[:, part] * sets.totals(1 / sets.sums(risk[:, part])))[0])
            residuals[-1][sets.deaths] += 1
            terms = np.vstack([features[:, part], self.covariates[part].T])
            centred.append(terms - terms.mean(axis=1, keepdims=True))
        residual = np.concatenate(residuals)
        x, z = np.split(np.hstack(centred), [len(features)])
        unexplained = x - x @ np.linalg.pinv(z, rtol=1e-9) @ z
        freedom = max(len(residual) - len(self.strata) - len(z), 1)
        variance = np.vecdot(unexplained, unexplained) * (residual @ residual) / freedom
        return (unexplained @ residual) ** 2 / np.maximum(variance, RIDGE)

    def _maximised(self, features: np.ndarray, fit: _Fit) -> _Fit:
        """Newton's method. A step that lowers a model's likelihood is halved and tried again."""
        fit = _Fit(*(part.copy() for part in fit))
        share = np.ones(len(features))
        for _ in range(MOST_STEPS):
            step = fit.step()
            active = np.flatnonzero((step * fit.score).sum(axis=1) > CONVERGED)
            if not len(active):
                break
            step *= (share / np.maximum(np.abs(step).max(axis=1) / LONGEST_STEP, 1))[:, None]
            trial = self._at(features[active], (fit.beta + step)[active])
            is_better = trial.log_likelihood >= fit.log_likelihood[active] - CONVERGED
            for kept, tried in zip(fit, trial, strict=True):
                kept[active[is_better]] = tried[is_better]
            share[active] = np.where(is_better, 1, share[active] / 2)
        return fit

    def _at(self, features: np.ndarray, beta: np.ndarray) -> _Fit:
        """The partial log-likelihood, with its first two derivatives, summed over the strata.

        At the null model, one row of `beta` serves all, and so do most of the sums.
        """
        shape = (len(features), beta.shape[1])
        log_likelihood, score = np.zeros(len(features)), np.zeros(shape)
        information = np.zeros((*shape, beta.shape[1]))
        for part, sets in self.strata:
            x, z = features[:, part], self.covariates[part]
            log_risk = beta[:, 1:] @ z.T + (beta[:, :1] * x if beta[:, 0].any() else 0)
            risk = np.exp(log_risk)
            hazard = 1 / sets.sums(risk)
            by_term = [sets.sums(risk * term) * hazard for term in [x, *z.T]]
            means = np.stack(np.broadcast_arrays(*by_term), axis=1)
            expected = risk * sets.totals(hazard)  # Each patient's expected number of deaths.

            log_likelihood += (log_risk.take(sets.deaths, axis=1) + np.log(hazard)).sum(axis=1)
            score[:, 0] += x.take(sets.deaths, axis=1).sum(axis=1)
            score[:, 1:] += z[sets.deaths].sum(axis=0)
            score -= means.sum(axis=2)
            for row, term in enumerate([x, *z.T]):
                weighted = expected * term
                information[:, row, 0] += np.vecdot(weighted, x)
                information[:, row, 1:] += weighted @ z
            information -= means @ means.mT
        return _Fit(np.broadcast_to(beta, shape), log_likelihood, score, information)


def _spans(rows: np.ndarray) -> np.ndarray:
    """Each row's range, or 1 if it has none. On that scale, one limit on steps suits all terms."""
    spans = np.ptp(rows, axis=1)
    return np.where(spans > 0, spans, 1)
