"""Which column of a table of results is the effect, and what tells its standard error.

limma's ``topTable`` writes ``logFC``, ``t`` and ``P.Value``. DESeq2's ``results`` writes
``log2FoldChange``, ``lfcSE``, ``stat`` and ``pvalue``. edgeR's ``topTags`` writes ``logFC`` and
``PValue``. In a table of two species, each name also holds its species, as in ``dog_lfcSE``.
"""

import re

import numpy as np
import pandas as pd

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
            raise InputError(f"The error of {effect} could be in {name_some(alike)}. Keep one.")
        if alike:
            found[role] = alike[0]
    if "se" in found:
        found.pop("t", None)
    return found


def standard_errors(effects: pd.Series, told: pd.DataFrame) -> pd.Series:
    """The errors, from the columns `se`, `t` and `p`, of which `told` has at least one.

    With few samples, t has longer tails than a normal score. The P value knows that, so an error
    is widened until effect / error is the normal score of its P value.
    """
    candidates = pd.DataFrame(index=effects.index)
    if "se" in told:
        candidates["given"] = told["se"].where(told["se"] > 0)
    if "t" in told:
        candidates["from t"] = (effects / told["t"]).abs()
    if "p" in told:
        from scipy.special import ndtri

        if (told["p"] < 0).any() or (told["p"] > 1).any():
            raise InputError(f"The P values of {effects.name} are not all between 0 and 1.")
        from_p = (effects / ndtri(told["p"] / 2)).abs()
        # A P value too small to be written is 0, and one that was rounded up to 1 has no score.
        candidates["from p"] = from_p.mask(told["p"] == 0, effects.abs() / 1000)
    errors = candidates.where(np.isfinite(candidates) & (candidates > 0)).max(axis=1)
    no_score = errors.isna() & ((effects == 0) | (told.get("t") == 0) | (told.get("p") == 1))
    errors = errors.mask(no_score, errors.median() + 100 * effects.abs())
    return errors.where(told.notna().all(axis=1))  # DESeq2 withholds the P value of an outlier.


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
