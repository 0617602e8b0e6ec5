"""Which rows of a list count, by what its other columns say: a call, a class or a screen."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.events.codes import ABSENT, KINDS, PRESENT, AlsoCount, kind_of, known_calls
from lymphlib.io.tables.cells import header_key, is_gap, is_number, lone_number
from lymphlib.io.tables.table import Table

CALL_HEADER = r"value|calls?|(mutation )?status|(is )?(mutated|present|altered)|cna|alteration"
CLASS_HEADER = r"variant classification|consequence|(exonic )?func( \w+)*"
FIRST_ROWS = 1000  # Enough to tell what a column holds.
NEARLY_ALL = 0.8  # A list of so many of all pairs is of what was tested, not of what was found.
VARIANT_TYPES = r"[sdtmo]n[vp]|indel|ins(ertion)?|del(etion)?|het(erozygous)?|hom(ozygous)?|[acgt]+"
PROTEIN = re.compile(r"\bp\.\(?([A-Za-z]+)\d+")  # HGVS's notation, as in p.Leu265Pro.
SYNONYMOUS = re.compile(PROTEIN.pattern + r"(=|%3D|\1)\)?$")  # As in p.Pro72= or p.P72P.
# The MAF's words. cBioPortal takes the last three for no mutation.
SOMATIC = r"(\w+ )?somatic( \w+)?"
NOT_SOMATIC = r"(\w+ )?germline( \w+)?|post transcriptional modification|loh|none|wild ?type"
# A screen is a column that tells true somatic variants from others. It has a pattern for the codes
# that pass, and one for those that fail. Pipelines differ on which filters rule a variant out.
ORIGIN, FILTER = (SOMATIC, NOT_SOMATIC), (r"pass(ed)?", "")
VALIDATION = r"(?!invalid).*", "invalid"
SUPPORT = rf".*[1-9].*|{VARIANT_TYPES}|{PRESENT}", rf"0( 0+)?|{ABSENT}"  # 0, 0.0 or 0/0.
SUPPORT_HEADER = r"gt|genotype|(t |tumou?r )?(vaf|alt (count|reads))|variant allele fr\w+"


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
    others: Table, all_variants: bool, also: AlsoCount, notes: list[str]
) -> tuple[np.ndarray, pd.Categorical]:
    """Which variants are somatic and known to change the protein, and each one's kind of change."""
    counts = np.ones(len(others.cells), dtype=bool)

    def leave_out(cells: pd.Series, name: str, judge: Callable, why: str = "") -> None:
        known = {cell: judge(cell) for cell in cells[counts].dropna().unique()}
        placed = also.placed(known, f"In {others.name}, {name} holds codes that may rule a row out")
        is_out = counts & cells.isin([cell for cell in placed if not placed[cell]]).to_numpy()
        if is_out.any():
            codes = name_some(cells[is_out].replace("", "no class").value_counts().index, 12)
            notes.append(f"By {name}, left out {counted(is_out.sum(), 'variant')}: {codes}.{why}")
        counts[is_out] = False

    for column, patterns in _screens(others).items():
        leave_out(others.cells[column], column, partial(_passes, *patterns))
    columns = class_columns(others)
    why = " These are not known to change the protein; --all-variants keeps them."
    if not columns:
        for column, cells in others.cells.items():
            if not all_variants and any(map(PROTEIN.search, cells.dropna().head(FIRST_ROWS))):
                leave_out(cells, column, lambda cell: not SYNONYMOUS.search(cell), why)
        return counts, pd.Categorical.from_codes(np.full(len(counts), -1), list(KINDS))
    classes = others.cells[columns[0]].fillna("")
    for column in columns[1:]:  # ANNOVAR's "exonic" leaves the class to its other column.
        classes = (classes + ";" + others.cells[column].fillna("")).str.strip(";")
        classes = classes.str.replace(r"(^|;)exonic(?=;|$)", "", regex=True).str.strip(";")
    if not all_variants:
        leave_out(classes, " and ".join(columns), kind_of, why)
    kinds = {cell: kind_of(cell) or "Other" for cell in classes[counts].unique() if cell}
    return counts, pd.Categorical(classes.map(kinds), list(KINDS))


def _passes(passing: str, failing: str, cell: str) -> bool | None:
    if not header_key(cell) or re.fullmatch(passing, header_key(cell)):
        return True
    return False if re.fullmatch(failing, header_key(cell)) else None


def class_columns(others: Table) -> list[str]:
    """The columns that are headed as classes of variant, or that mostly hold known classes."""

    def holds_classes(column: str) -> bool:
        cells = others.cells[column].dropna()
        if column in others.columns_like(CLASS_HEADER):
            return not cells.empty
        first = cells.head(FIRST_ROWS)
        kinds = first.map({cell: kind_of(cell) for cell in first.unique() if not is_gap(cell)})
        says_class = column in others.columns_like("((mutation|variant) )?(effect|class|type)")
        return kinds.count() > 0 if says_class else 2 * kinds.count() > len(first) and kinds.any()

    own = list(filter(holds_classes, others.columns_like("variant classification")))
    return own or list(filter(holds_classes, others.cells))


def _screens(others: Table) -> dict[str, tuple[str, str]]:
    """The columns of origin, such as Mutation_Status; of filters; and of reads or genotypes."""

    def holds_origins(column: str) -> bool:
        cells = others.cells[column].dropna()
        keys = set(map(header_key, cells.head(FIRST_ROWS).unique()))
        if column not in others.columns_like("(mutation |variant )?(status|origin)"):
            return "somatic" in keys
        # A MAF whose status is None in every row never had it filled in.
        is_maf = bool(others.columns_like("variant classification"))
        return bool(keys & {"somatic", "germline"}) or (is_maf and (cells != "None").any())

    named = dict.fromkeys(others.columns_like("filters?"), FILTER)
    named |= dict.fromkeys(others.columns_like("validation status"), VALIDATION)
    named |= dict.fromkeys(others.columns_like(SUPPORT_HEADER), SUPPORT)
    filled_in = {c: screen for c, screen in named.items() if others.cells[c].nunique() > 1}
    return dict.fromkeys(filter(holds_origins, others.cells), ORIGIN) | filled_in
