"""Hold the calls against the labels that a clinical table already has."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import counted
from lymphlib.predictor.score import UNCLASSIFIED
from lymphlib.style import number
from lymphlib.workflows.two_groups import named_groups

# Each pattern meets a label's letters and digits alone, in lower case.
NON_GCB = "no[nt](gcb?|germinalcent(er|re)(bcell)?)"
SPELLINGS = {
    "ABC": f"abc|activatedb(cell)?|{NON_GCB}",
    "GCB": "gcb?|germinalcent(er|re)(b(cell)?)?",
    UNCLASSIFIED: "unclass[a-z]*|uc|unc|type(3|iii)|intermediate",
}
FILLERS = re.compile(r"\(.*\)|dlbcl?|like|(sub)?type\W*$|[^a-z0-9]")


@dataclass(frozen=True, eq=False)
class LabelAgreement:
    """One clinical column's `labels` as given, the `subtypes` that they name, and our `calls`."""

    labels: pd.Series
    subtypes: pd.Series
    calls: pd.Series
    classes: tuple[str, str]

    def cross_table(self) -> pd.DataFrame:
        """Every sample, with the labels in rows and the calls in columns."""
        table = pd.crosstab(self.labels.fillna("none given"), self.calls.fillna("not called"))
        return table.rename_axis(columns=None)

    def figures(self) -> pd.DataFrame:
        """Agreement and kappa: where both name a class, and with Unclassified as a class."""
        pairs = pd.DataFrame({"theirs": self.subtypes, "ours": self.calls}).dropna()
        decided = pairs[(pairs != UNCLASSIFIED).all(axis=1)]
        row = _agreement(decided)
        row |= {f"{name}_with_unclassified": value for name, value in _agreement(pairs).items()}
        return pd.DataFrame([row], pd.Index([self.labels.name], name="column"))

    def finding(self) -> str:
        """The agreement in a sentence."""
        figures, name = self.figures().iloc[0], self.labels.name
        either = " or ".join(self.classes)
        if not figures["samples"]:
            return f"No sample is {either} both in the column {name} and by its call."
        text = (
            f"The calls agree with the column {name} for {figures['agreement']:.0%} of the "
            f"{counted(int(figures['samples']), 'sample')} that both make {either}"
        )
        text += "." if np.isnan(figures["kappa"]) else f" (kappa {number(figures['kappa'])})."
        n_all = figures["samples_with_unclassified"]
        if n_all > figures["samples"]:
            overall = figures["agreement_with_unclassified"]
            text += f" Counting the unclassified too, they agree for {overall:.0%} of {n_all:,.0f}."
        as_abc = self.labels[self.subtypes == "ABC"].unique()
        if any(re.fullmatch(NON_GCB, _bare(label)) for label in as_abc):
            text += " Its non-GCB counts as ABC."
        return text


def compare_labels(
    features: pd.DataFrame, calls: pd.Series, classes: tuple[str, str]
) -> list[LabelAgreement]:
    """An agreement for each column that names the classes."""
    agreements = []
    for _, labels in features.astype(object).items():
        if set(classes) == {"ABC", "GCB"}:
            subtypes = labels.map({label: subtype_named(label) for label in labels.unique()})
        else:
            subtypes = named_groups(labels, (*classes, UNCLASSIFIED))
        n_named = len(set(classes) & set(subtypes))
        # One of the two alone, among many other words, is more likely a hospital's initials.
        if n_named == 2 or (n_named == 1 and subtypes.count() == labels.count()):
            agreements.append(LabelAgreement(labels, subtypes, calls, classes))
    return agreements


def subtype_named(label: object) -> str | None:
    """The subtype that a label names. Stains tell only GCB from non-GCB, which we take as ABC.

    >>> [subtype_named(label) for label in ["gcb DLBCL", "ABC-like", "Type III", "PMBL"]]
    ['GCB', 'ABC', 'Unclassified', None]
    """
    bare = _bare(label)
    return next((name for name, words in SPELLINGS.items() if re.fullmatch(words, bare)), None)


def _bare(label: object) -> str:
    return FILLERS.sub("", str(label).lower())


def _agreement(pairs: pd.DataFrame) -> dict[str, float]:
    """Cohen's kappa is the agreement beyond chance, as a share of what is possible."""
    observed = (pairs["theirs"] == pairs["ours"]).mean()
    theirs = pairs["theirs"].value_counts(normalize=True)
    by_chance = (theirs * pairs["ours"].value_counts(normalize=True)).sum()
    kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 < len(pairs) else np.nan
    return {"samples": len(pairs), "agreement": observed, "kappa": kappa}
