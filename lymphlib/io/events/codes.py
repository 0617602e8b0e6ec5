"""The words that we know for a call and for a variant's class. Any other is a question."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.cells import header_key, is_gap, is_number, lone_number
from lymphlib.io.tables.columns import map_cells
from lymphlib.io.tables.features import is_named

# All patterns match a cell's `header_key`.
PRESENT = r"present|mut|mutated|mutant|altered|gain(ed)?|amp"
ABSENT = r"absent|wt|wild ?type|unmutated|not (mutated|detected)|unchanged|neutral|neg(ative)?"
CALLS = {rf"true|yes|y|{PRESENT}": 1, rf"false|no|n|normal|diploid|{ABSENT}": 0, "los[st]|del": -1}
MEANINGS: dict[float, str] = {1: "present", 0: "absent", -1: "a loss"}
POSITIVE = r"pos(itive)?|detected"

# The classes of a MAF, of the Sequence Ontology (VEP, SnpEff) and of ANNOVAR, the gravest first.
KINDS = {
    "Frameshift": r"frame ?shift( (del|ins|sub|block)\w*)*",
    "Nonsense": r"nonsense|stop ?gain(ed)?( snv)?",
    "Splice site": r"splic(e|ing)( (site( snp| del| ins)?|acceptor|donor))?",
    "In frame": r"((disruptive|conservative) )?(in ?frame|non ?frameshift)"
    r"( (del|in|sub|block)\w*)*",
    "Missense": r"missense|non ?synonymous( snv| coding)?",
    "Other": r"nonstop|(stop|start) ?(loss|lost)( snv)?|translation start site|initiator codon"
    r"|start codon (snp|del|ins)|stop codon (del|ins)|protein altering|truncating|exon loss"
    r"|transcript (ablation|amplification)|(gene )?fusion|amplification|deep deletion|multi hit",
}
NO_CHANGE = (
    r"silent|synonymous( snv| coding)?|(stop|start) retained|intron(ic)?|igr|intergenic( region)?"
    r"|[35] (prime )?(utr|flank)( premature start codon gain)?|utr ?[35]|(up|down)stream( gene)?"
    r"|(linc|nc|mature mi)? ?rna( \w+)?|non coding( transcript)?( exon)?|nmd transcript|intragenic"
    r"|splice (region|donor region|donor 5th base|polypyrimidine tract)|targeted region"
    r"|de novo start.*|(regulatory region|tfbs|tf binding site)( \w+)?|feature \w+"
    rf"|coding (sequence|transcript)|incomplete terminal codon|sequence( feature)?|{ABSENT}"
)


@dataclass(frozen=True)
class AlsoCount:
    """The answer ``--also-count``: the names that count, or all or none of the unknown ones."""

    names: list[str]

    def placed(self, known: Mapping, problem: str, left_out: float = 0) -> dict[str, float]:
        """1 for each name that counts, else its `known` call. Without an answer, None is asked."""
        unknown = [name for name, call in known.items() if call is None]
        if unknown and not self.names:
            raise InputError(
                f"{problem}: {name_some(unknown, 15)}. Name each that counts with --also-count, "
                "or give --also-count all or --also-count none."
            )
        told = [name for name in self.names if name.lower() != "none"]
        named = [name for name in known if any(is_named(name, one) for one in told)]
        others = dict.fromkeys(unknown, 1 if "all" in told else left_out)
        return {**known, **others, **dict.fromkeys(named, 1)}

    def read(self, cells: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
        """Calls as numbers. A code that doesn't count is absent if no other is, and else a gap."""
        known = known_calls(cells)
        words = {cell: call for cell, call in known.items() if not is_number(cell)}
        columns = cells.columns[cells.isin([w for w in words if words[w] is None]).any()]
        problem = f"In {name}, {name_some(columns)} holds codes that are no known calls"
        placed = self.placed(words, problem, np.nan if 0 in known.values() else 0)
        if placed:
            readings = (f"{word} as {MEANINGS.get(call, 'a gap')}" for word, call in placed.items())
            notes.append(f"Read {name_some(readings, 12)}.")
        return as_calls(cells, known | placed)


def known_calls(cells: pd.DataFrame) -> dict[str, float | None]:
    """Each distinct cell's number; 1, 0 or -1 for a word such as yes, WT or loss; or else None.

    >>> known_calls(pd.DataFrame(["2", "Silent", "Missense", "odd", "-"]))
    {'2': 2.0, 'Silent': 0, 'Missense': 1, 'odd': None, '-': nan}
    """
    known = {cell: lone_number(cell) for cell in pd.unique(cells.to_numpy().ravel()) if cell}
    # Among calls of 0 and 1, "positive" is more likely the result of a stain or a blood test.
    words = CALLS if "0" in known else CALLS | {POSITIVE: 1}
    for cell in [cell for cell in known if known[cell] is None]:
        calls = (call for word, call in words.items() if re.fullmatch(word, header_key(cell)))
        kind = kind_of(cell) if header_key(cell) else None
        known[cell] = next(calls, None if kind is None else int(bool(kind)))
    # Where no other code says absent, "-" or "none" might.
    return known if 0 in known.values() else known | dict.fromkeys(filter(is_gap, known))


def as_calls(cells: pd.DataFrame, calls: Mapping) -> pd.DataFrame:
    numbers = map_cells(calls.get, cells.to_numpy()).astype(float)
    return pd.DataFrame(numbers, cells.index, cells.columns)


def kind_of(cell: str) -> str | None:
    """The gravest change to the protein that a class names; "" for none; None if it is unknown.

    >>> [kind_of(c) for c in ["splice_region_variant&missense_variant", "3'UTR", "odd"]]
    ['Missense', '', None]
    """
    keys = [header_key(term) for term in re.split(r"[,;&|+]| - ", cell)]
    terms = [re.sub(r" (variant|mutation)$", "", key) for key in keys if key]
    for kind, pattern in KINDS.items():
        if any(re.fullmatch(pattern, term) for term in terms):
            return kind
    return "" if all(re.fullmatch(NO_CHANGE, term) for term in terms) else None
