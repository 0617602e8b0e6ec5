"""The arms of the human chromosomes, and one spelling for their gain or loss: ``+3q``."""

import re
from pathlib import Path

import pandas as pd

from lymphlib.errors import InputError

__all__ = ["arm_limits", "event_name", "is_arm", "is_arm_event"]

CHROMOSOMES = [*map(str, range(1, 23)), "X", "Y"]
# The short arms of these chromosomes hold only repeats, so no assay reads them.
ACROCENTRIC = ["13p", "14p", "15p", "21p", "22p"]
ARM_EVENTS = [sign + name + arm for name in CHROMOSOMES for arm in "pq" for sign in "+-"]

CHROMOSOME = r"(?:[1-9]|1[0-9]|2[0-4]|X|Y)"
ARM = rf"(?:chr)?(?P<chromosome>{CHROMOSOME})(?P<arm>[pq])"
GAINS = ["+", "gain", "amp", "enh", "dup"]
LOSSES = ["-", "−", "–", "loss", "del", "dim"]
CHANGE = "(?P<change>" + "|".join(map(re.escape, GAINS + LOSSES)) + ")"
SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{CHANGE}[ ._:]?{ARM}",
        rf"{CHANGE} ?\({ARM}\)",
        rf"{ARM}[ ._:-]?{CHANGE}",
    )
]
ANY_ARM = re.compile(r"[\dXYxy][PQpq]")
NUMBERED = {"23": "X", "24": "Y"}


def arm_limits(genome: str = "hg19") -> pd.DataFrame:
    """Each arm's `chromosome`, `start`, `end` and `length` in bases, in ``hg19`` or ``hg38``.

    The limits come from the cytoBand tables of the UCSC Genome Browser.

    >>> int(ll.genome.arm_limits("hg38").loc["17q", "start"])
    25100000
    """
    table = pd.read_csv(Path(__file__).with_name("chromosomes.tsv"), sep="\t", comment="#")
    table = table[table["genome"] == genome]
    if table.empty:
        raise InputError(f"The genome must be hg19 or hg38, not {genome}.")
    rows = {}
    for _, name, centromere, length in table.to_numpy():
        rows[f"{name}p"] = (name, 0, centromere)
        rows[f"{name}q"] = (name, centromere, length)
    arms = pd.DataFrame(rows.values(), pd.Index(rows, name="arm"), ["chromosome", "start", "end"])
    return arms.assign(length=arms["end"] - arms["start"])


def event_name(label: object) -> str:
    """The usual name of an arm's gain or loss. Any other label is returned as it is.

    >>> [ll.genome.event_name(label) for label in ["+3q", "3q+", "3Q.AMP", "del(6q)", "TP53"]]
    ['+3q', '+3q', '+3q', '-6q', 'TP53']
    """
    return _arm_event(label) or str(label).strip()


def is_arm_event(label: object) -> bool:
    """Whether a label names the gain or loss of a whole arm, in any spelling."""
    return _arm_event(label) is not None


def is_arm(label: object) -> bool:
    """Whether a label names an arm, with no direction: ``3q`` or ``chr3q``."""
    return arm_name(label) is not None


def arm_name(label: object) -> str | None:
    match = re.fullmatch(ARM, str(label).strip(), re.IGNORECASE)
    return _spell_arm(match) if match else None


def chromosome_name(label: str) -> str:
    name = label.strip().upper().removeprefix("CHR").removesuffix(".0")
    return NUMBERED.get(name, name)


def _arm_event(label: object) -> str | None:
    text = str(label).strip()
    if not ANY_ARM.search(text):  # Most labels are genes, and one search rules them out.
        return None
    for spelling in SPELLINGS:
        if match := spelling.fullmatch(text):
            return ("+" if match["change"].lower() in GAINS else "-") + _spell_arm(match)
    return None


def _spell_arm(match: re.Match[str]) -> str:
    return chromosome_name(match["chromosome"]) + match["arm"].lower()
