"""The words that we know for a call and for a variant's class. Any other is a question."""

import re
from dataclasses import dataclass

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.features import is_named

# All patterns match a cell's `header_key`.
PRESENT = r"present|mut|mutated|mutant|altered|gain(ed)?|amp"
ABSENT = r"absent|wt|wild ?type|unmutated|not (mutated|detected)|unchanged|neutral"
CALLS = {
    "1": rf"true|yes|y|{PRESENT}",
    "0": rf"false|no|n|normal|diploid|{ABSENT}",
    "-1": r"loss|lost|del",
}
# Among calls of 0 and 1, these are more likely the result of a stain or a blood test.
TEST_RESULTS = {"1": r"pos(itive)?|detected", "0": r"neg(ative)?"}
SAYS_ABSENT = rf"{ABSENT}|{TEST_RESULTS['0']}"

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

    def names_one(self, name: str) -> bool:
        return any(is_named(name, one) for one in self.names if one.lower() != "none")

    def among(self, unknown: list[str], problem: str) -> list[str]:
        """Those of the unknown names that count. Without an answer, this asks."""
        if unknown and not self.names:
            raise InputError(
                f"{problem}: {name_some(unknown, 15)}. Name each that counts as an event with "
                "--also-count, or give --also-count all or --also-count none."
            )
        return [name for name in unknown if "all" in self.names or self.names_one(name)]


def as_call(cell: str, *, test_results: bool = True) -> str:
    """1, 0 or -1 for a word such as yes, "wild type" or loss. Other cells stay as they are."""
    words = [*CALLS.items(), *(TEST_RESULTS.items() if test_results else [])]
    key = header_key(cell)
    return next((call for call, pattern in words if re.fullmatch(pattern, key)), cell)


def kind_of(cell: str) -> str | None:
    """The gravest change to the protein that a class names; "" for none; None if it is unknown.

    >>> [kind_of(c) for c in ["splice_region_variant&missense_variant", "3'UTR", "odd"]]
    ['Missense', '', None]
    """
    keys = [header_key(term) for term in re.split(r"[,;&|+]", cell)]
    terms = [re.sub(r" (variant|mutation)$", "", key) for key in keys if key]
    for kind, pattern in KINDS.items():
        if any(re.fullmatch(pattern, term) for term in terms):
            return kind
    return "" if all(re.fullmatch(NO_CHANGE, term) for term in terms) else None
