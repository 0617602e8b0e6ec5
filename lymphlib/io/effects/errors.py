"""The standard errors that a table's statistics imply."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from lymphlib.errors import InputError

SMALLEST_P = 1e-300
DEGREES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 40, 80, 200, 10_000]
THRESHOLD_TEST = (
    "The statistics of {} come from a test against a threshold, such as TREAT (limma's treat or "
    "edgeR's glmTreat), or from a one-sided test, so they give no standard error. Give the "
    "ordinary test of the same fit, as from topTable or glmQLFTest."
)


def standard_errors(effects: pd.Series, told: pd.DataFrame) -> pd.Series:
    """The errors, from the columns `se`, `t` and `p`, of which `told` has at least one.

    With few samples, t has longer tails than a normal score. The P value knows that, so an error
    is widened until effect / error is the normal score of its P value.
    """
    if "p" in told and ((told["p"] < 0).any() or not 0 < told["p"].max() <= 1):
        raise InputError(f"The P values of {effects.name} are all 0, or not between 0 and 1.")
    if "t" in told and _tests_a_threshold(effects, told):
        raise InputError(THRESHOLD_TEST.format(effects.name))
    candidates = pd.DataFrame(index=effects.index)
    if "se" in told:
        told = told.drop(columns="t", errors="ignore")  # DESeq2's stat may be a chi-square.
        candidates["given"] = told["se"].where(told["se"] > 0)
    elif "t" in told:
        candidates["given"] = (effects / told["t"]).abs()
    if "p" in told:
        t = (effects / candidates["given"]).abs() if "given" in candidates else None
        candidates["from p"] = (effects / ndtri(_without_zeros(told["p"], t) / 2)).abs()
    errors = candidates.where(np.isfinite(candidates) & (candidates > 0)).max(axis=1)
    no_score = errors.isna() & ((effects == 0) | (told.get("t") == 0) | (told.get("p") == 1))
    errors = errors.mask(no_score, errors.dropna().median() + 100 * effects.abs())
    return errors.where(told.notna().all(axis=1))  # DESeq2 withholds the P value of an outlier.


def _tests_a_threshold(effects: pd.Series, told: pd.DataFrame) -> bool:
    """TREAT sets t to 0 within the threshold, and its P is smaller than a two-sided one can be."""
    if ((told["t"] == 0) & (effects != 0)).mean() > 0.1:
        return True
    if "se" in told or "p" not in told:
        return False
    rounding = told["p"][told["p"] > 0].min() / 2
    scores = -ndtri((told["p"] + rounding).clip(upper=1) / 2)
    return bool((scores > told["t"].abs() + 0.06).mean() > 0.25)


def _without_zeros(p: pd.Series, t: pd.Series | None) -> pd.Series:
    """A P value of 0 was rounded: all that it says is that it is under half the smallest other.

    A t says more, on the degrees of freedom that fit the other genes' P values best.
    """
    is_zero = p == 0
    highest = max(p[~is_zero].min() / 2, SMALLEST_P)
    if t is None or not is_zero.any():
        return p.mask(is_zero, highest)
    degrees = min(DEGREES, key=lambda df: ((2 * stdtr(df, -t) - p) ** 2).sum())
    return p.mask(is_zero, (2 * stdtr(degrees, -t)).clip(SMALLEST_P, highest))
