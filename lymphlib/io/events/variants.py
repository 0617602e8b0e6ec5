"""Which rows of a list count, by what its other columns say: a call, a class or a screen."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.events.codes import ABSENT, KINDS, PRESENT, AlsoCount, kind_of, known_calls
from lymphlib.io.tables.cells import as_word, header_key, is_gap, is_number, lone_number
from lymphlib.io.tables.table import Table

CALL_HEADER = r"value|calls?|(mutation )?status|(is )?(mutated|present|altered)|cna|alteration"
CLASS_HEADER = r"variant classification|consequence|(exonic )?func( \w+)*"
NO_KNOWN_CHANGE = " These are not known to change the protein; --all-variants keeps them."
FIRST_ROWS = 1000  # Enough to tell what a column holds.
NEARLY_ALL = 0.8  # A list of so many of all pairs is of what was tested, not of what was found.
VARIANT_TYPES = r"[sdtmo]n[vp]|indel|ins(ertion)?|del(etion)?|het(erozygous)?|hom(ozygous)?|[acgt]+"
PROTEIN = re.compile(r"\bp\.\(?([A-Za-z]+)\d+")  # HGVS's notation, as in p.Leu265Pro.
SYNONYMOUS = re.compile(PROTEIN.pattern + r"(=|%3D|\1)\)?$")  # As in p.Pro72= or p.P72P.
# The MAF's words. cBioPortal takes the last three for no mutation.
SOMATIC = r"(\w+ )?somatic( \w+)?"
NOT_SOMATIC = r"(\w+ )?germline( \w+)?|post transcriptional modification|loh|none|wild ?type"
# A screen is a column that tells true somatic variants from others. It has patterns for its header,
# for the codes that pass, and for those that fail. Pipelines differ on which filters rule one out.
ORIGIN, ORIGIN_HEADER = (SOMATIC, NOT_SOMATIC), r"(mutation |variant )?(status|origin)"
SUPPORT = rf".*[1-9].*|{VARIANT_TYPES}|{PRESENT}", rf"0( 0+)?|{ABSENT}"  # 0, 0.0 or 0/0.
GENOTYPE = re.compile(r"^(\d[/|]\d):.*")  # In a VCF, the depths follow it: 0/0:35,0.
SCREENS = {
    r"filters?": (r"pass(ed)?", ""),
    r"validation status": (r"(?!invalid).*", "invalid"),
    r"gt|genotype|(t |tumou?r )?(vaf|alt (count|reads))|variant allele fr\w+": SUPPORT,
}


def call_column(
    others: Table, pairs: pd.DataFrame, traits: pd.DataFrame, named: str | None
) -> str | None:
    """The column that says whether a listed event is there, as cBioPortal's Value does."""
    if named is not None:
        return None if named.lower() == "none" else others.column(named)
    classes = class_columns(others)
    n_events = pairs["event"].nunique()
    is_full = n_events > 1 and len(pairs.drop_duplicates()) > NEARLY_ALL * n_events * len(traits)
    # Where a gap in the support could mean "not found", the column doesn't settle its rows.
    screens = [c for c, s in _screens(others).items() if s != SUPPORT or all(others.cells[c])]
    sure: list[str] = []
    possible: list[str] = []
    for column, cells in others.cells.drop(columns=classes + screens).items():
        says_absent = any(re.fullmatch(ABSENT, header_key(c)) for c in cells.dropna().unique())
        # What is the same in all of a tumour's rows, such as "status", is the patient's.
        varies, key = column not in traits, header_key(column)
        is_headed = re.fullmatch(CALL_HEADER, key) and (varies or key != "status")
        if is_headed and set(known_calls(cells.to_frame()).values()) - {None}:
            sure.append(column)
        elif says_absent and (varies or len(cells) == len(traits)):
            (sure if varies and not classes else possible).append(column)
        elif varies and not classes and (is_full or _looks_coded(cells, pairs)):
            possible.append(column)
    if len(sure) > 1 or (possible and not sure):
        raise InputError(
            f"In {others.name}, {name_some(sure or possible)} could say which events are present. "
            "Name the column that does with --call-column, or give --call-column none."
        )
    return next(iter(sure), None)


def _looks_coded(cells: pd.Series, pairs: pd.DataFrame) -> bool:
    """Whether a column holds zeros, or a few codes that describe neither gene nor variant."""
    values = cells.dropna().unique()
    if all(map(is_number, values)):
        return 0 in map(lone_number, values)
    are_few = 1 < len(values) <= min(3, cells.count() / 2)
    is_the_genes = cells.groupby(pairs["event"], observed=True).nunique().max() == 1
    are_kinds = all(re.fullmatch(VARIANT_TYPES, header_key(value)) for value in values)
    return "none" in map(str.lower, values) or (are_few and not is_the_genes and not are_kinds)


def which_count(
    others: Table, used: list[str | None], all_variants: bool, also: AlsoCount, notes: list[str]
) -> tuple[np.ndarray, pd.Categorical]:
    """Which variants are somatic and known to change the protein, and each one's kind of change.

    A note names the columns that have no say in this, and aren't `used` otherwise.
    """
    screens, columns = _screens(others), class_columns(others)
    classes = _joined_classes(others.cells[columns])
    tests: list[tuple[pd.Series, Callable]] = [
        (others.cells[column], partial(_passes, *codes)) for column, codes in screens.items()
    ]
    if not all_variants:
        tests += [(classes, kind_of)] if columns else _tests_of_notation(others)
    counts = np.ones(len(others.cells), dtype=bool)
    for cells, passes in tests:
        known = {cell: passes(cell) for cell in cells[counts].dropna().unique()}
        problem = f"In {others.name}, {cells.name} holds codes that may rule a row out"
        failing = [cell for cell, call in also.placed(known, problem).items() if not call]
        is_out = counts & cells.isin(failing).to_numpy()
        if is_out.any():
            left = counted(is_out.sum(), "variant")
            codes = name_some(cells[is_out].replace("", "no class").value_counts().index, 12)
            why = "" if cells.name in screens else NO_KNOWN_CHANGE
            notes.append(f"By {cells.name}, left out {left}: {codes}.{why}")
        counts &= ~is_out
    used = [*used, *columns, *(cells.name for cells, _ in tests)]
    unused = [column for column in others.cells if column not in used]
    if unused:
        notes.append(f"These columns have no say in which rows count: {name_some(unused, 12)}.")
    kinds = {cell: kind_of(cell) or "Other" for cell in classes[counts].unique() if cell}
    return counts, pd.Categorical(classes.map(kinds), list(KINDS))


def _joined_classes(columns: pd.DataFrame) -> pd.Series:
    """Each row's classes, in one cell. ANNOVAR's "exonic" leaves the class to its other column."""
    classes = pd.Series("", columns.index) if columns.empty else columns.iloc[:, 0].fillna("")
    for column in columns.columns[1:]:
        joined = classes + ";" + columns[column].fillna("")
        classes = joined.str.replace(r"(^|;)exonic(?=;|$)", "", regex=True).str.strip(";")
    classes.name = " and ".join(columns)
    return classes


def _tests_of_notation(others: Table) -> list[tuple[pd.Series, Callable]]:
    """Where no column has the class, one of changes to the protein can tell a silent variant."""
    return [
        (cells, lambda cell: not SYNONYMOUS.search(cell))
        for _, cells in others.cells.items()
        if any(map(PROTEIN.search, cells.dropna().head(FIRST_ROWS)))
    ]


def _passes(passing: str, failing: str, cell: str) -> bool | None:
    code = GENOTYPE.sub(r"\1", cell)
    key = "0" if lone_number(code) == 0 else header_key(code)
    if key and re.fullmatch(failing, key):
        return False
    return True if as_word(key) is None or re.fullmatch(passing, key) else None


def class_columns(others: Table) -> list[str]:
    """The columns that are headed as classes of variant, or that mostly hold known classes."""

    def holds_classes(column: str) -> bool:
        cells = others.cells[column].dropna()
        if column in others.columns_like(CLASS_HEADER):
            return not cells.empty
        first = cells.head(FIRST_ROWS)
        kinds = pd.Series({cell: kind_of(cell) for cell in first.unique() if not is_gap(cell)})
        if column in others.columns_like("((mutation|variant) )?(effect|class|type)"):
            return kinds.count() > 0
        return kinds.any() and max(kinds.notna().mean(), first.map(kinds).notna().mean()) > 0.5

    own = list(filter(holds_classes, others.columns_like("variant classification")))
    return own or list(filter(holds_classes, others.cells))


def _screens(others: Table) -> dict[str, tuple[str, str]]:
    """The columns of origin, such as Mutation_Status; of filters; and of reads or genotypes."""
    is_maf = bool(others.columns_like("variant classification"))

    def tells_rows_apart(column: str) -> bool:
        """In a MAF, G/G is a variant's alleles. In another list, it may be the wild type."""
        codes = others.cells[column].dropna().unique()
        are_alleles = is_maf and all(re.fullmatch("[-ACGT/|]+", code) for code in codes)
        return len(codes) > 1 and not are_alleles

    def holds_origins(column: str) -> bool:
        cells = others.cells[column].dropna()
        keys = set(map(header_key, cells.head(FIRST_ROWS).unique()))
        if column not in others.columns_like(ORIGIN_HEADER):
            return "somatic" in keys
        # A MAF whose status is None in every row never had it filled in.
        is_the_mafs = is_maf and header_key(column) == "mutation status"
        return bool(keys & {"somatic", "germline"}) or (is_the_mafs and (cells != "None").any())

    named = {c: screen for header, screen in SCREENS.items() for c in others.columns_like(header)}
    filled_in = {c: screen for c, screen in named.items() if tells_rows_apart(c)}
    return dict.fromkeys(filter(holds_origins, others.cells), ORIGIN) | filled_in
