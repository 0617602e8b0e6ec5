"""A Cox model for each of many features, all fitted at once, with Efron's rule for ties.

The models share their patients, so they share their risk sets. One pass of cumulative sums then
gives every model's likelihood, score and information, and Newton's method runs on all together.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

CELLS_AT_ONCE = 50_000  # Keeps the sums in the processor's cache.
MOST_STEPS, LONGEST_STEP = 60, 3.0
CONVERGED = 1e-9  # Twice the gain in log-likelihood that a further step promises.
# A coefficient that would still move this far when the likelihood has stopped rising is infinite.
STILL_MOVING = 0.1
RIDGE = 1e-12  # Lets Newton's method pass over a covariate that is constant or repeated.
COLUMNS = ["ratio", "low", "high", "p", "p_likelihood_ratio", "p_score"]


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
    `p_likelihood_ratio` and `p_score`. If the likelihood rises without end, as when no carrier of a
    mutation dies, the ratio is 0 or infinite, and only the last two tests are given. A feature
    that adds nothing to the covariates and strata has no figures.

    >>> import pandas as pd
    >>> samples = pd.DataFrame({"time": [1, 2, 3, 4, 5, 6], "event": [1, 1, 1, 1, 0, 0]})
    >>> calls = pd.DataFrame({"TP53": [1, 0, 1, 0, 0, 1], "EZH2": [0, 0, 0, 0, 1, 1]})
    >>> ll.stats.cox_by_feature(samples, calls)["ratio"].round(2).to_dict()
    {'TP53': 1.28, 'EZH2': 0.0}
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
        self.last_at_risk = self.deaths[first_of_tie + sizes[self.tie_of] - 1]
        # Efron's rule: tied patients leave those at risk by equal steps.
        self.gone = (np.arange(len(self.deaths)) - first_of_tie) / sizes[self.tie_of]
        self.first_death = np.searchsorted(-time[died], -time)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """For each death, the sum of the `values` of the patients at risk."""
        at_risk = values.cumsum(axis=1).take(self.last_at_risk, axis=1)
        return at_risk - self.gone * self._over_ties(values.take(self.deaths, axis=1))

    def totals(self, hazards: np.ndarray) -> np.ndarray:
        """For each patient, the sum of the `hazards` of the deaths at which they were at risk."""
        so_far = np.zeros((len(hazards), len(self.deaths) + 1))
        so_far[:, :-1] = hazards[:, ::-1].cumsum(axis=1)[:, ::-1]
        totals = so_far.take(self.first_death, axis=1)
        totals[:, self.deaths] -= self._over_ties(self.gone * hazards)
        return totals

    def _over_ties(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.tie_starts, axis=1).take(self.tie_of, axis=1)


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
        start = self._at(features, self.null.beta.repeat(len(features), axis=0))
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
        p = chdtrc(1, np.array([(beta / error) ** 2, gain, score_statistic]))
        return np.where(is_informative, np.vstack([ratios, p]), np.nan).T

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
        """The partial log-likelihood, with its first two derivatives, summed over the strata."""
        log_likelihood, score = np.zeros(len(beta)), np.zeros(beta.shape)
        information = np.zeros((*beta.shape, beta.shape[1]))
        for part, sets in self.strata:
            x, z = features[:, part], self.covariates[part]
            log_risk = beta[:, :1] * x + beta[:, 1:] @ z.T
            risk = np.exp(log_risk)
            hazard = 1 / sets.sums(risk)
            means = np.stack([sets.sums(risk * term) * hazard for term in [x, *z.T]], axis=1)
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
        return _Fit(beta, log_likelihood, score, information)


def _spans(rows: np.ndarray) -> np.ndarray:
    """Each row's range, or 1 if it has none. On that scale, one limit on steps suits all terms."""
    spans = np.ptp(rows, axis=1)
    return np.where(spans > 0, spans, 1)
