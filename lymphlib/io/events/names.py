"""Which names in a table of calls are tumours' and events'. One counts if known, or if told."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from lymphlib.genome import is_arm, is_arm_event
from lymphlib.io.clinical.endpoints import endpoint_named
from lymphlib.io.events.codes import AlsoCount, as_calls, known_calls
from lymphlib.io.tables.names import (
    SUMMARY,
    human_genes,
    is_gene,
    is_trait,
    names_genes,
    numbered_alike,
)

HIGHEST_GRADE = 4
GENOME_WIDE = 500  # Among so many events are genes that our list lacks.
SYMBOL = re.compile(r"[A-Z][A-Z\d.-]+")
PLAIN_WORDS = re.compile(r"[A-Z]?[a-z]+([ _.-][A-Z]?[a-z]*)*")
# These match in capitals. A place is a band, or the chromosomes of a change such as t(14;18).
# R puts an X before a name that starts with a digit.
PLACE = re.compile(
    r"(?<![A-Z\d])(X|CHR|DEL|AMP|GAIN|LOSS|DUP)?(\d\d?|[XY])[PQ](\d\d?(\.\d+)?)?(?![A-Z])"
    r"|^(T|INV|DEL|DER|DUP|ISO|I) ?\(.*\)|^(TRISOMY|MONOSOMY|CHR|[+-])[ _.]?(\d\d?|[XY])\b"
)
CHANGE = re.compile(
    r"MUT(ATION|ATED|ANT)?|AMP(LIFICATION)?|GAIN|(HOM)?DEL(ETION)?|LOSS|LOH|SV|FUSION|ITD|TKD|OTHER"
    r"|R|REARRANGE(D|MENT)|TRANSLOCATION|CNA|CNV|SNV|PEAK|ROW|P|\d+|[A-Z]\d+[A-Z]?"
)


def is_known_event(name: str) -> bool:
    """Whether a name is a gene's or a region's, with at most some words on the change.

    >>> [is_known_event(n) for n in ["MYD88.L265P", "del(9p21.3)", "HLA.B", "EBV", "BCL2_IHC"]]
    [True, True, True, False, False]
    """
    capitals = re.sub(r"(?<=[A-Z\d]{2})(?=mut|amp|del)", " ", name).upper()
    if is_arm(name) or is_arm_event(name) or any(map(is_gene, [name, re.sub("[._]", "-", name)])):
        return True
    words = re.findall(r"[A-Z\d]+", PLACE.sub(" ", capitals))
    others = [word for word in words if word not in human_genes()]
    is_placed = len(others) < len(words) or bool(PLACE.search(capitals))
    return is_placed and all(map(CHANGE.fullmatch, others))


def are_tumours(names: pd.Index, also: AlsoCount, where: str) -> np.ndarray:
    """Which rows are tumours. Among numbered ones, a name such as "Driver" is a question."""
    in_series, unnumbered = numbered_alike(names)
    is_total = names.str.fullmatch(SUMMARY)
    is_tumour = dict(zip(names, ~is_total, strict=True))
    if in_series.sum() >= max(3, 0.8 * len(names)):
        is_tumour |= dict.fromkeys(names[unnumbered & ~is_total])
    problem = f"In {where}, these are not named as the other tumours are"
    return names.map(also.placed(is_tumour, problem)).to_numpy(dtype=bool)


def are_events(
    cells: pd.DataFrame, hold_calls: np.ndarray, also: AlsoCount, where: str
) -> np.ndarray:
    """Which columns are events. Their axis may be headed "gene" or so."""
    names, numbers = cells.columns, as_calls(cells, known_calls(cells))

    def each(test: Callable[[str], object]) -> np.ndarray:
        return np.array([bool(test(name)) for name in names], dtype=bool)

    symbols, known, endpoints = each(SYMBOL.fullmatch), each(is_known_event), each(endpoint_named)
    traits = each(is_trait) | each(SUMMARY.fullmatch) | ((endpoints | ~hold_calls) & ~known)
    present = (numbers.loc[:, ~traits] > 0).sum(axis=1).to_numpy()
    # A count of each tumour's events, under any name.
    traits |= (numbers.eq(present - (present > 0), axis=0).all() & (numbers.max() > 1)).to_numpy()
    known &= ~endpoints & ~traits  # EFS is both a gene and event-free survival.
    if each(is_arm).sum() >= 2:  # Beside arms stand whole chromosomes and scores.
        traits |= ~symbols & ~known
    elif 2 * (known | symbols).sum() > (~traits).sum():  # Among symbols, "Smoker" is no event.
        traits |= each(PLAIN_WORDS.fullmatch) & ~known

    forms, is_event = pd.Series(map(_form, names)), dict(zip(names, ~traits, strict=True))
    # Unless the names are all the user's own, one that is unlike its neighbours is a question.
    if (known | forms.str.contains("<gene>")).sum() >= 2:
        sizes = forms.groupby(forms).transform("size").to_numpy()
        known |= (sizes == sizes.max()) & (sizes > 2) & ~endpoints
        known |= symbols & (names_genes(names.name) or len(names) > GENOME_WIDE)
        are_grades = (numbers.isin(range(-2, HIGHEST_GRADE + 1)) | numbers.isna()).all().to_numpy()
        is_event |= dict.fromkeys(names[~known], False)
        is_event |= dict.fromkeys(names[are_grades & ~known & ~traits], None)
    problem = f"In {where}, these hold calls, but are no gene or region that we know"
    is_empty = cells.isna().all().to_numpy()
    return names.map(also.placed(is_event, problem)).to_numpy(dtype=bool) & ~is_empty


def _form(name: str) -> str:
    """What the names of one series share.

    >>> _form("E12"), _form("TP53_hit")
    ('E#', '<gene>_hit')
    """
    words = re.split(r"([A-Z\d]{3,})", name)
    without_genes = "".join("<gene>" if word in human_genes() else word for word in words)
    return re.sub(r"\d+", "#", without_genes)
