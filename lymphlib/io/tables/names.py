"""Tell genes from samples by their names."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lymphlib.genes import name_parts
from lymphlib.io.tables.cells import header_key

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
    r"description|desc|title|gene (title|type|biotype)|chr|chrom|chromosome|strand"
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
NUMBERED = re.compile(r"([^\W\d_]*).*\d")  # The group holds the letters that a name starts with.
NUMBER_OF = re.compile(r"(n|N|[Nn]um|[Nn]umber|[Nn]o)[_. ]+[a-z]|#")


@cache
def human_genes() -> frozenset[str]:
    """The symbols of human genes, present and former, in capitals."""
    lines = Path(__file__).with_name("human_genes.txt").read_text(encoding="ascii").splitlines()
    return frozenset(symbol for line in lines if line[0] != "#" for symbol in line.split())


def is_gene(name: str) -> bool:
    return bool(GENE_ID.fullmatch(name)) or name.upper() in human_genes()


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


def names_genes(header: object) -> bool:
    """Whether a column's header, such as "Hugo_Symbol", says that it holds genes' names."""
    return bool(GENE_HEADER.fullmatch(header_key(header)))


def names_samples(header: object) -> bool:
    """Whether a column's header, such as "Patient ID", says that it holds samples' names."""
    return bool(SAMPLE_HEADER.fullmatch(header_key(header)))


def names_ids(header: object) -> bool:
    return names_genes(header) or names_samples(header)


def gene_merit(header: object, names: Iterable[str]) -> tuple[bool, bool, bool]:
    """Known symbols go before a header that says "symbol", and that before one of ids."""
    says_symbol = names_genes(header) and "symbol" in header_key(header)
    return count_genes(names, ids=False) > 0, says_symbol, names_genes(header)


def gene_column(text: pd.DataFrame) -> int:
    """The place of the column that names genes best."""
    if text.shape[1] == 1:
        return 0
    merits = [gene_merit(header, cells.dropna()) for header, cells in text.items()]
    return merits.index(max(merits))


def sample_column(text: pd.DataFrame, first: str) -> list[int]:
    """A column such as "sample"; else the table's `first`; else one of distinct names; or none."""
    headed, others = [], []
    for at, (header, cells) in enumerate(text.items()):
        if names_samples(header):
            headed.append((text.shape[1] > 1 and not cells.is_unique, at))
        elif cells.is_unique and (header == first or not is_trait(header)):
            others.append((not header and counts_rows(cells), at))
        elif header == first and not is_descriptive(header):
            others.append((False, at))
    return [at for _, at in sorted(headed or others)[:1]]


def numbered_alike(names: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """Which samples are of a series such as P1, P2, P3; and which are not numbered as those are."""
    series = names.str.lower().str.extract(NUMBERED, expand=False)
    in_series = np.asarray(series.map(series.value_counts()) >= max(2, len(names) / 10))
    # Beside P1 and P2, Control1 is named as a sample is, and log2_length is not.
    numbering = r"\d$" if names[in_series].str.contains(r"\d$").all() else r"\d"
    return in_series, ~(in_series | names.str.contains(numbering))


def counts_rows(cells: pd.Series) -> bool:
    """Whether a column only numbers the rows, from 1 as R does or from 0 as pandas does."""
    return any(list(cells) == list(map(str, range(first, first + len(cells)))) for first in (0, 1))
