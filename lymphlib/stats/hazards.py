"""Groups' hazard ratios after adjustment, and whether the hazards are proportional.

References
----------
Grambsch and Therneau (1994), Biometrika 81:515.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from lymphlib.errors import InputError
from lymphlib.stats.alignment import align_to
from lymphlib.stats.result import Result
from lymphlib.stats.survival import checked_outcomes, cox_regression, with_interval
from lymphlib.style import number

# With fewer events for each term, a Cox model's ratios are mostly noise.
FEWEST_EVENTS_PER_TERM = 2


@dataclass(frozen=True, repr=False, eq=False)
class AdjustedHazards(Result):
    """What `adjust_hazards` found.

    `ratios` has a row per term of the model, the groups first: `ratio`, `low`, `high`, `p`, and
    `p_proportional`, which is small where the ratio changes with time. `proportional_p` is that
    test for all terms together. `groups_p` tests whether the groups add to the covariates.
    `n_groups` counts the groups, with the reference.
    """

    ratios: pd.DataFrame
    covariates: list[str]
    groups_p: float
    proportional_p: float
    patients: int
    n_groups: int

    def heading(self) -> str:
        verb = "differ" if self.groups_p < 0.05 else "show no clear difference"
        return (
            f"Adjusted for {' and '.join(self.covariates)}, the groups {verb} "
            f"(likelihood-ratio P = {number(self.groups_p)}, in {self.patients:,} patients)"
        )

    def summary(self) -> pd.DataFrame:
        columns = {
            "hazard ratio (95% CI)": with_interval(self.ratios, "ratio", digits=2),
            "P": self.ratios["p"],
            "P for proportional hazards": self.ratios["p_proportional"],
        }
        return pd.DataFrame(columns)


def adjust_hazards(
    samples: pd.DataFrame,
    groups: pd.Series,
    covariates: pd.DataFrame,
    *,
    reference: Hashable,
    strata: pd.Series | None = None,
) -> AdjustedHazards:
    """Each group's hazard against the `reference`, in one Cox model with the covariates.

    `samples` has the columns `time` and `event`. A covariate of numbers counts per unit, and one
    of text is compared with its commonest value. Each of the `strata`, such as batches, has a
    baseline hazard of its own. Patients with any gap are left out.

    >>> cohort = ll.datasets.load_rosenwald()
    >>> bcl6 = cohort.by_symbol()["BCL6"]
    >>> groups = (bcl6 > bcl6.median()).map({True: "high", False: "low"})
    >>> lmo2 = cohort.by_symbol()[["LMO2"]]
    >>> ll.stats.adjust_hazards(cohort.samples, groups, lmo2, reference="low").ratios.index.tolist()
    ['high against low', 'LMO2, per unit']
    """
    groups = align_to(samples.index, groups, "groups")
    covariates = covariates.reindex(samples.index)
    strata = pd.Series(0, samples.index) if strata is None else strata.reindex(samples.index)
    is_known = groups.notna() & strata.notna() & covariates.notna().all(axis=1)
    outcomes = checked_outcomes(samples[is_known])
    strata = strata[outcomes.index]
    groups, covariates = groups[outcomes.index], covariates.loc[outcomes.index]
    if groups.nunique() < 2 or reference not in set(groups):
        raise InputError(f"Too few patients have {' and '.join(covariates)} to compare groups.")

    group_terms = _indicators(groups, reference, prefix="")
    other_terms = covariate_terms(covariates)
    terms = pd.concat([group_terms, other_terms], axis=1)
    if outcomes["event"].sum() < FEWEST_EVENTS_PER_TERM * terms.shape[1]:
        raise InputError(
            f"Adjusting for {' and '.join(covariates)} takes {terms.shape[1]} terms, too many for "
            f"{outcomes['event'].sum():.0f} events. Use fewer columns, or fewer categories."
        )
    ratios = cox_regression(outcomes, terms, strata=strata)
    without_groups = cox_regression(outcomes, other_terms, strata=strata)
    gain = 2 * (ratios.attrs["log_likelihood"] - without_groups.attrs["log_likelihood"])
    beta = np.log(ratios["ratio"].to_numpy())
    each, together = proportional_hazards_test(outcomes, terms, beta, pd.factorize(strata)[0])
    return AdjustedHazards(
        ratios=ratios.assign(p_proportional=each).rename_axis("term"),
        covariates=list(covariates),
        groups_p=float(special.chdtrc(group_terms.shape[1], max(gain, 0))),
        proportional_p=together,
        patients=len(outcomes),
        n_groups=groups.nunique(),
    )


def proportional_hazards_test(
    outcomes: pd.DataFrame, terms: pd.DataFrame, beta: np.ndarray, strata: np.ndarray
) -> tuple[np.ndarray, float]:
    """P for each term, and for all together, as R's ``cox.zph`` gives them.

    A term's log ratio is allowed to be β + θ g(t), where g is the share of patients who have had
    the event before t. This is the score test of θ = 0. (lifelines has only an approximation.)
    """
    time, event = outcomes["time"].to_numpy(), outcomes["event"].to_numpy(bool)
    x = (terms - terms.mean()).to_numpy(float)
    risk = np.exp(x @ beta)
    n = len(beta)
    score, information = np.zeros(2 * n), np.zeros((2 * n, 2 * n))
    survival = 1.0
    for t in np.unique(time[event]):
        dying = event & (time == t)
        weights = np.array([1, 1 - survival])  # Of β, and of θ.
        for stratum in np.unique(strata[dying]):
            at_risk = (time >= t) & (strata == stratum)
            residual, variance = _at_one_time(x[at_risk], risk[at_risk], dying[at_risk])
            score += np.kron(weights, residual)
            information += np.kron(np.outer(weights, weights), variance)
        survival *= 1 - dying.sum() / (time >= t).sum()

    def p_value(thetas: list[int]) -> float:
        used = [*range(n), *thetas]
        statistic = score[used] @ np.linalg.pinv(information[np.ix_(used, used)]) @ score[used]
        return float(special.chdtrc(len(thetas), statistic))

    return np.array([p_value([n + i]) for i in range(n)]), p_value(list(range(n, 2 * n)))


def _at_one_time(
    x: np.ndarray, risk: np.ndarray, dying: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The dying patients' terms less what the model expects of them, and its variance."""
    residual, variance = x[dying].sum(axis=0), np.zeros((x.shape[1], x.shape[1]))
    for gone in np.arange(dying.sum()) / dying.sum():
        # Efron's rule: tied patients leave those at risk by equal steps.
        chance = risk * (1 - gone * dying)
        chance /= chance.sum()
        mean = chance @ x
        residual = residual - mean
        variance += (x.T * chance) @ x - np.outer(mean, mean)
    return residual, variance


def covariate_terms(covariates: pd.DataFrame) -> pd.DataFrame:
    """Numbers as they are, and an indicator for each category but the commonest."""
    return pd.concat([_terms(column) for _, column in covariates.items()], axis=1)


def _terms(column: pd.Series) -> pd.DataFrame:
    if column.nunique() < 2:
        raise InputError(f"{column.name} is the same for all, so it can't be adjusted for.")
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float).to_frame(f"{column.name}, per unit")
    return _indicators(column, column.mode()[0], prefix=f"{column.name}: ")


def _indicators(values: pd.Series, reference: Hashable, prefix: str) -> pd.DataFrame:
    levels = sorted(set(values) - {reference}, key=str)
    columns = {f"{prefix}{level} against {reference}": values == level for level in levels}
    return pd.DataFrame(columns, dtype=float)
