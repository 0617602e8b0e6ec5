"""Survival of groups of patients, through lifelines. Times are in years."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.exceptions import ConvergenceError
from numpy.typing import ArrayLike
from scipy import linalg, special

from lymphlib.errors import InputError, name_some
from lymphlib.stats.alignment import align_to
from lymphlib.stats.result import Result
from lymphlib.style import number

OVERALL = "Overall survival"


@dataclass(frozen=True, repr=False, eq=False)
class SurvivalComparison(Result):
    """What `compare_survival` found.

    `rates` has a row per group: patients, deaths, and `survival` at the horizon with its 95%
    interval (`low`, `high`), in percent. `hazard_ratios` has a row per group but the reference:
    `ratio`, `low`, `high`, `p`. `curves` holds each group's Kaplan-Meier steps: `survival`,
    `low`, `high`, `at_risk` and `censored`, by time.
    """

    rates: pd.DataFrame
    hazard_ratios: pd.DataFrame
    logrank_p: float
    curves: dict[Hashable, pd.DataFrame]
    reference: Hashable
    horizon: float
    endpoint: str = OVERALL

    @property
    def events_name(self) -> str:
        """What the column `deaths` counts, for this endpoint."""
        return "deaths" if self.endpoint == OVERALL else "events"

    @property
    def horizon_text(self) -> str:
        """The horizon in years or, under one year, in months."""
        count, unit = (self.horizon, "year") if self.horizon >= 1 else (self.horizon * 12, "month")
        return f"{count:.3g} {unit}{'' if count == 1 else 's'}"

    def at_risk(self, times: ArrayLike) -> pd.DataFrame:
        """The number of patients of each group still followed at each time."""
        counts = {
            group: curve["at_risk"].reindex(times, method="bfill").fillna(0).astype(int)
            for group, curve in self.curves.items()
        }
        return pd.DataFrame(counts).T

    def heading(self) -> str:
        return (
            f"{self.endpoint} at {self.horizon_text}, and hazard against {self.reference} "
            f"(log-rank P = {number(self.logrank_p)})"
        )

    def summary(self) -> pd.DataFrame:
        table = self.rates[["patients", "deaths"]].rename(columns={"deaths": self.events_name})
        table["survival, % (95% CI)"] = with_interval(self.rates, "survival", digits=0)
        table["hazard ratio (95% CI)"] = with_interval(self.hazard_ratios, "ratio", digits=2)
        return table.fillna("1")


def compare_survival(
    samples: pd.DataFrame,
    groups: pd.Series | ArrayLike,
    *,
    reference: Hashable | None = None,
    horizon: float = 5.0,
    endpoint: str = OVERALL,
    strata: pd.Series | ArrayLike | None = None,
) -> SurvivalComparison:
    """Kaplan-Meier curves, rates at `horizon` years, the log-rank test and Cox hazard ratios.

    `samples` has the columns `time` (years) and `event` (1 for death). Patients who lack either,
    or whose group is missing, are left out. The reference defaults to GCB, else the first group.
    A rate past the end of a group's follow-up is NaN, as is a ratio that can't be estimated.
    `endpoint` names the outcome in headings and figures. With `strata`, such as batches, the test
    and the ratios compare only patients of one stratum; the curves and rates are as they were.

    >>> import pandas as pd
    >>> samples = pd.DataFrame({"time": [1, 2, 6, 3, 7, 8], "event": [1, 1, 0, 1, 0, 1]})
    >>> result = ll.stats.compare_survival(samples, ["ABC"] * 3 + ["GCB"] * 3)
    >>> result.rates["survival"].round().to_dict()
    {'ABC': 33.0, 'GCB': 67.0}
    """
    groups = align_to(samples.index, groups, "groups")
    stratum = 0 if strata is None else align_to(samples.index, strata, "strata")
    patients = checked_outcomes(samples).assign(group=groups, stratum=stratum).dropna()
    by_group = dict(list(patients.groupby("group", observed=True)))
    if len(by_group) < 2:
        raise InputError("Comparing survival needs at least two groups with follow-up.")
    if reference is None:
        reference = "GCB" if "GCB" in by_group else next(iter(by_group))
    if reference not in by_group:
        raise InputError(f"The reference {reference} is not a group: {name_some(by_group)}.")
    if not patients["event"].any():
        raise InputError("No patient has an event, so survival can't be compared.")

    curves = {group: _kaplan_meier(members) for group, members in by_group.items()}
    rates = pd.DataFrame([_rate_at(curve, horizon) for curve in curves.values()], list(curves))
    rates.insert(0, "patients", [len(members) for members in by_group.values()])
    rates.insert(1, "deaths", [int(members["event"].sum()) for members in by_group.values()])
    p = _logrank_test(patients)
    ratios = _group_hazards(patients, rates["deaths"], reference)
    return SurvivalComparison(rates, ratios, p, curves, reference, horizon, endpoint)


def cox_regression(
    samples: pd.DataFrame, covariates: pd.DataFrame, *, strata: pd.Series | None = None
) -> pd.DataFrame:
    """Each numeric covariate's hazard `ratio`, given the others, with `low`, `high` and `p`.

    Each of the `strata` has a baseline hazard of its own. Patients with any gap are left out;
    ``attrs`` holds `patients` and `log_likelihood`.
    """
    numbered = covariates.set_axis([f"x{i}" for i in range(covariates.shape[1])], axis=1)
    table = checked_outcomes(samples).join(numbered.astype(float)).dropna()
    by = None
    if strata is not None and strata.nunique() > 1:
        table, by = table.assign(stratum=strata).dropna(), ["stratum"]
        table["stratum"] = pd.factorize(table["stratum"])[0]  # lifelines takes True for a mask.
    try:
        model = CoxPHFitter().fit(table, "time", "event", strata=by)
    except ConvergenceError as error:
        raise InputError(
            f"The Cox model on {name_some(covariates.columns)} did not converge: "
            "a covariate is constant, repeats another, or separates deaths from survivors."
        ) from error
    columns = ["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%", "p"]
    values = model.summary[columns].to_numpy()
    result = pd.DataFrame(values, covariates.columns, ["ratio", "low", "high", "p"])
    result.attrs = {"patients": len(table), "log_likelihood": float(model.log_likelihood_)}
    return result


def checked_outcomes(samples: pd.DataFrame) -> pd.DataFrame:
    """`time` and `event` of the patients who have both."""
    absent = {"time", "event"} - set(samples.columns)
    if absent:
        raise InputError(
            f"Survival needs columns of time and event. Missing: {name_some(sorted(absent))}."
        )
    outcomes = samples[["time", "event"]].astype(float).dropna()
    wrong = outcomes.index[~outcomes["event"].isin([0, 1])]
    if len(wrong):
        raise InputError(f"`event` must be 0 or 1, but isn't for {name_some(wrong)}.")
    wrong = outcomes.index[~outcomes["time"].between(0, np.inf, inclusive="left")]
    if len(wrong):
        raise InputError(f"`time` is negative or infinite for {name_some(wrong)}.")
    return outcomes


def _kaplan_meier(patients: pd.DataFrame) -> pd.DataFrame:
    fit = KaplanMeierFitter().fit(patients["time"], patients["event"])
    curve = pd.concat([fit.survival_function_, fit.confidence_interval_], axis=1) * 100
    curve.columns = ["survival", "low", "high"]
    return curve.join(fit.event_table[["at_risk", "censored"]])


def _rate_at(curve: pd.DataFrame, horizon: float) -> pd.Series:
    rate = curve.loc[:horizon, ["survival", "low", "high"]].iloc[-1]
    if curve.index[-1] < horizon and rate["survival"] > 0:
        return rate * np.nan
    # Greenwood's interval has no width where none or all have died. The exact binomial one has.
    if rate["survival"] == 100:
        rate["low"] = 100 * 0.025 ** (1 / curve.loc[horizon:, "at_risk"].iloc[0])
    elif rate["survival"] == 0:
        deaths = curve["at_risk"].iloc[0] - curve["censored"].sum()
        rate["high"] = 100 * (1 - 0.025 ** (1 / deaths))
    return rate


def _logrank_test(patients: pd.DataFrame) -> float:
    """Each group's deaths against those expected of it, summed over the strata."""
    codes, groups = pd.factorize(patients["group"])
    time, event = patients["time"].to_numpy(), patients["event"].to_numpy()
    excess, covariance = np.zeros(len(groups)), np.zeros((len(groups), len(groups)))
    for rows in patients.groupby("stratum", observed=True).indices.values():
        times, when = np.unique(time[rows], return_inverse=True)
        leaving = np.zeros((len(times), len(groups)))
        np.add.at(leaving, (when, codes[rows]), 1)
        at_risk = leaving[::-1].cumsum(axis=0)[::-1]
        total, deaths = at_risk.sum(axis=1), np.bincount(when, event[rows])
        shares = at_risk / total[:, None]
        weights = deaths * (total - deaths) / np.maximum(total - 1, 1)
        excess += np.bincount(codes[rows], event[rows], len(groups)) - deaths @ shares
        covariance += np.diag(weights @ shares) - (shares.T * weights) @ shares
    inverse, freedom = linalg.pinvh(covariance, atol=1e-9, return_rank=True)
    if freedom == 0:
        raise InputError(
            "At no event were patients of two groups at risk, within one batch if any."
        )
    return float(special.chdtrc(freedom, excess @ inverse @ excess))


def _group_hazards(patients: pd.DataFrame, deaths: pd.Series, reference: Hashable) -> pd.DataFrame:
    others = [group for group in deaths.index if group != reference]
    # Without a death in both groups, the ratio is zero or infinite.
    estimable = [group for group in others if deaths[group] and deaths[reference]]
    patients = patients[patients["group"].isin([reference, *estimable])].reset_index(drop=True)
    indicators = pd.DataFrame({group: patients["group"] == group for group in estimable})
    if estimable:
        with suppress(InputError):  # A tiny group can defeat the model. The curves still stand.
            return cox_regression(patients, indicators, strata=patients["stratum"]).reindex(others)
    return pd.DataFrame(np.nan, others, ["ratio", "low", "high", "p"])


def with_interval(table: pd.DataFrame, column: str, digits: int) -> pd.Series:
    """A column with its `low` and `high`, as text."""
    texts = [
        "not estimable"
        if np.isnan(value)
        else f"{value:.{digits}f} ({low:.{digits}f}–{high:.{digits}f})"
        for value, low, high in table[[column, "low", "high"]].to_numpy()
    ]
    return pd.Series(texts, table.index)
