"""Which column of a table of results is the effect, and what tells its standard error.

limma's ``topTable`` writes ``logFC``, ``t`` and ``P.Value``. DESeq2's ``results`` writes
``log2FoldChange``, ``lfcSE``, ``stat`` and ``pvalue``. edgeR's ``topTags`` writes ``logFC`` and
``PValue``. In a table of two species, each name also holds its species, as in ``dog_lfcSE``.
"""

import re

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.cells import header_key

SPECIES = {
    "animal": r"\b(animal|dogs?|canine|mouse|mice|murine|mgi|rats?|cats?|feline|pigs?|zebrafish)\b",
    "human": r"\b(humans?|hgnc|sapiens)\b",
}
# In order of precedence: "logFC SE" is an error, and "adj.P.Val" is no P value of its own gene.
ROLES = {
    "other": r"\b(adj\w*|p ?adj\w*|fdr|q|q ?val(ue)?|ci)\b",
    "se": r"\b(lfc ?se|sem?|std ?err(or)?|standard error)\b",
    "t": r"\b([tz]( ?(stat(istic)?|value|score))?|stat(istic)?)\b",
    "p": r"\b(p( ?val(ue)?)?)\b",
    "effect": r"\b((log ?2? ?)?(fc|fold ?change|ratio)|l2?fc|effect|estimate|beta|coef)\b",
}
FEWEST_TO_DOUBT = 10  # So many log effects are seldom all positive by chance.
SMALLEST_P = 1e-300
DEGREES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 40, 80, 200, 10_000]


def species_of(column: object) -> list[str]:
    """The species that a column's name mentions."""
    return [species for species, words in SPECIES.items() if re.search(words, header_key(column))]


def role_of(column: str) -> str | None:
    """What a column's name says that it holds.

    >>> [role_of(name) for name in ["dog_log2FoldChange", "lfcSE", "P.Value", "adj.P.Val", "dog"]]
    ['effect', 'se', 'p', 'other', None]
    """
    key = header_key(column)
    return next((role for role, words in ROLES.items() if re.search(words, key)), None)


def companions(effect: str, columns: list[str]) -> dict[str, str]:
    """The columns of the same analysis as `effect` that tell its error, by their role."""
    found = {}
    for role in ("se", "t", "p"):
        candidates = [c for c in columns if role_of(c) == role]
        alike = [c for c in candidates if _label(c) == _label(effect)]
        if not alike and species_of(effect):
            alike = [c for c in candidates if species_of(c) == species_of(effect)]
        if len(alike) > 1:
            raise InputError(
                f"The error of {effect} could be in {name_some(alike)}. "
                "Leave out all but one with --ignore."
            )
        if alike:
            found[role] = alike[0]
    return found


def standard_errors(effects: pd.Series, told: pd.DataFrame) -> pd.Series:
    """The errors, from the columns `se`, `t` and `p`, of which `told` has at least one.

    With few samples, t has longer tails than a normal score. The P value knows that, so an error
    is widened until effect / error is the normal score of its P value.
    """
    if "p" in told and ((told["p"] < 0).any() or not 0 < told["p"].max() <= 1):
        raise InputError(f"The P values of {effects.name} are all 0, or not between 0 and 1.")
    if "t" in told and _tests_a_threshold(effects, told):
        raise threshold_test(str(effects.name))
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
    errors = errors.mask(no_score, errors.median() + 100 * effects.abs())
    return errors.where(told.notna().all(axis=1))  # DESeq2 withholds the P value of an outlier.


def threshold_test(effect: str) -> InputError:
    """The error for results whose statistics don't test against no change."""
    return InputError(
        f"The statistics of {effect} come from a test against a threshold, such as TREAT (limma's "
        "treat or edgeR's glmTreat), or from a one-sided test, so they give no standard error. "
        "Give the ordinary test of the same fit, as from topTable or glmQLFTest."
    )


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


def may_be_ratios(effects: pd.Series) -> bool:
    """Whether the values could be fold changes: plain ones, or with -2 for a halving."""
    values = effects.dropna()
    says_log = re.search(r"log|\bl2?fc\b", header_key(effects.name))
    signed = not says_log and (values.abs() >= 1).all()
    return bool((values >= 0).all() or signed)


def log_of_ratios(ratios: pd.Series) -> pd.Series:
    """log2 of fold changes. A ratio of 0 has no logarithm, and becomes a gap.

    >>> log_of_ratios(pd.Series([4, 0.25, -4])).tolist()
    [2.0, -2.0, -2.0]
    """
    return np.sign(ratios) * np.log2(ratios.abs().where(ratios != 0))


def _label(column: str) -> list[str]:
    """What is left of a name without its role, such as "x" in the ``logFC.x`` of R's merge."""
    return re.sub("|".join(ROLES.values()), " ", header_key(column)).split()
