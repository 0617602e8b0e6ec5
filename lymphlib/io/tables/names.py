"""Tell genes from samples by their names."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from lymphlib.genes import name_parts
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.features import Names, listed

PEEK = 1000  # Names that are enough to tell what kind a list holds.
# These match a column's `header_key`.
SYMBOL_HEADER = re.compile(r"((gene|hgnc|hugo|mgi|approved) ?)?symbols?|(external )?gene ?names?")
GENE_HEADER = re.compile(
    SYMBOL_HEADER.pattern + r"|id ref|uniqid|hybridization ref"
    r"|((entrez|ensembl|ncbi) ?)?(genes?|probes?( ?sets?)?|features?|transcripts?)( ?ids?)?"
    r"|(entrez|ensembl)( ?ids?)?|target( name)?"
)
SAMPLE_HEADER = re.compile(
    r"((tumou?r|bio) ?)?(samples?|patients?|cases?|subjects?|tumou?rs?|specimens?|arrays?)"
    r"( ?(ids?|names?|barcode))?|tumou?r sample( barcode| id)?|barcode|geo accession|id"
)
EVENT_HEADER = re.compile(r"(chromosome )?(events?|arms?|aberrations?|alterations?|drivers?)")
# Columns of numbers that describe a gene or a patient, and measure no expression.
DESCRIPTIVE = re.compile(
    r"description|desc|title|gene (title|name|type|biotype)|chr|chrom|chromosome|strand"
    r"|(gene |effective |transcript )?(start|end|length)|gweight|gorder"
    r"|age|sex|gender|batch|class|label|cluster|group|subtype|stage|ipi|time|event|status"
    r"|(os|pfs)( (time|status|event|days|months|years))?"
    r"|gc content|base mean|log2? ?(fc|fold change)|(adj )?p ?val(ue)?|padj|fdr"
    r"|.*detection p ?val(ue)?( \d+)?"
)
# A name with one of these words is no gene and no event. It could be a sample's, as in "day 3".
TRAIT_WORD = re.compile(
    r"\b(age[ds]?|sex|gender|(fe)?male|stage|ipi|ecog|ldh|weight|height|batch|purity|ploidy|rin"
    r"|years?|months?|weeks?|days?|time|follow ?up|survival|os|pfs|dead|death|died|deceased|alive"
    r"|vital|censored|relapsed?|progress(ed|ion)|response|treated|subtype|coo|abc|gcb"
    r"|score|count|total|burden|tmb)\b"
)
# Rows or columns that sum up the others, or that counting programs add.
SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|mean|average|median|eweight|eorder|age|__\w+"
    r"|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
    r"|N_(unmapped|multimapping|nofeature|ambiguous)",
    re.I,
)

# Housekeeping, B-cell and early-alphabet genes: a human or mouse table is bound to hold some.
COMMON_GENES = frozenset(
    """A1BG A2M AAAS AACS ABL1 ACTB AICDA B2M BACH2 BCL2 BCL6 BLNK BMF BTK CARD11 CCND1 CCND2 CD19
    CD44 CD79A CD79B CDKN2A CREBBP DENND3 EGFR ENTPD1 ETV6 EZH2 FOXP1 FUT8 GAPDH HPRT1 IGHM IL16
    IRAG2 IRF4 ITPKB KMT2D KRAS LMO2 LRMP MKI67 MME MS4A1 MYBL1 MYC MYD88 NEK6 PAX5 PIM1 PRDM1
    PTEN PTPN1 PTPRC SERPINA9 SH3BP5 STAT3 TNFAIP3 TP53 XBP1 XIST""".split()  # noqa: SIM905
)
GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{11}.*|.+_[AS]T|ILMN_\d+|A_\d+_P\d+|[NX][MR]_\d+.*", re.I)
SAMPLE_ID = re.compile(r"GSM\d+.*|TCGA[-._].+|[SE]RR\d+.*|(sample|patient|case|tumou?r).*", re.I)
ARM = re.compile(r"(?<![a-z\d])(chr)?(\d\d?|[xy])[pq](?![a-z])", re.I)
NUMBER_OF = re.compile(r"(n|N|[Nn]um|[Nn]umber|[Nn]o)[_. ]+[a-z]|#")
SERIAL = re.compile(r"(\D*)\d+")


def are_among(names: Collection[str], wanted: Names | None) -> np.ndarray:
    """Which names a user means, in any case. A star stands for any text.

    >>> are_among(["S1_FPKM", "S1", "GC (%)"], ["*_fpkm", "gc (%)"]).tolist()
    [True, False, True]
    """
    if not wanted:
        return np.zeros(len(names), dtype=bool)
    choices = (re.escape(name).replace(r"\*", ".*") for name in listed(wanted))
    pattern = re.compile("|".join(choices), re.IGNORECASE)
    return np.array([bool(pattern.fullmatch(name)) for name in names], dtype=bool)


def count_genes(names: Iterable[str], *, ids: bool = True) -> int:
    """How many names are well-known symbols, or have the form of a gene's or a probe's id."""
    names = list(names)
    count = sum(map(COMMON_GENES.__contains__, map(str.upper, names[PEEK:])))
    for name in names[:PEEK]:
        is_symbol = not COMMON_GENES.isdisjoint(name_parts(name))
        count += is_symbol or bool(ids and GENE_ID.fullmatch(name))
    return count


def is_descriptive(header: object) -> bool:
    """Whether a column's header names a trait of a gene or a patient."""
    return bool(DESCRIPTIVE.fullmatch(header_key(header)))


def is_trait(name: str) -> bool:
    """Whether a name among genes or events, such as "Age at diagnosis", is a trait's."""
    key = header_key(name)
    if not COMMON_GENES.isdisjoint(key.upper().split()):
        return False
    # In a symbol such as OSTalpha, a change of case starts no new word.
    words = name.lower() if re.match(r"[A-Z]{3}[a-z]+\b", name) else key
    return bool(TRAIT_WORD.search(words) or DESCRIPTIVE.fullmatch(key) or NUMBER_OF.match(name))


def look_like_arms(names: Sequence[str]) -> bool:
    """Whether a quarter of the names mention a chromosome's arm."""
    return 4 * sum(bool(ARM.search(name)) for name in names[:PEEK]) > len(names[:PEEK])


def names_genes(header: object) -> bool:
    """Whether a column's header, such as "Hugo_Symbol", says that it holds genes' names."""
    return bool(GENE_HEADER.fullmatch(header_key(header)))


def names_samples(header: object) -> bool:
    """Whether a column's header, such as "Patient ID", says that it holds samples' names."""
    return bool(SAMPLE_HEADER.fullmatch(header_key(header)))


def look_like_samples(names: Sequence[str]) -> bool:
    """Whether most names are accessions of samples, or start with a word such as "patient"."""
    return 2 * sum(bool(SAMPLE_ID.fullmatch(name)) for name in names[:PEEK]) > len(names[:PEEK])


def are_serial(names: Sequence[str]) -> bool:
    """Whether the names are numbered as samples are: S1, S2, S7, or 1, 2, 3."""
    stems = Counter(found[1].lower() for found in map(SERIAL.fullmatch, names) if found)
    if stems.total() < len(names) or len(stems) > 3:
        return False
    if "" in stems:
        numbers = [int(name) for name in names if name.isdigit()]
        return max(numbers) - min(numbers) < 2 * len(names)
    return not any(re.match(r"[ge][\W_]*$|.*(gene|probe|feature|event)", stem) for stem in stems)
