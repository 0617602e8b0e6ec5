"""Which rows of a list count, by what its other columns say: a call, a class or a screen."""

import re

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.events.codes import KINDS, PRESENT, SAYS_ABSENT, AlsoCount, as_call, kind_of
from lymphlib.io.tables.cells import header_key, is_gap, is_number, lone_number
from lymphlib.io.tables.table import Table

CALL_HEADER = r"value|calls?|(mutation )?status|(is )?(mutated|present|altered)|cna|alteration"
CLASS_HEADER = r"variant classification|consequence|(exonic )?func( \w+)*"
FIRST_ROWS = 1000  # Enough to tell what a column holds.
NEARLY_ALL = 0.8  # A list of so many of all pairs is of what was tested, not of what was found.
VARIANT_TYPES = r"[sdtmo]n[vp]|indel|ins(ertion)?|del(etion)?|het(erozygous)?|hom(ozygous)?|[acgt]+"
# The MAF's words. cBioPortal takes the last three for no mutation.
SOMATIC = r"(\w+ )?somatic( \w+)?"
NOT_SOMATIC = r"(\w+ )?germline( \w+)?|post transcriptional modification|loh|none|wild ?type"
# A screen is a column that tells true somatic variants from others. It has a pattern for the codes
# that pass, and one for those that fail. Pipelines differ on which filters rule a variant out.
ORIGIN, FILTER = (SOMATIC, NOT_SOMATIC), (r"pass(ed)?", "")
SUPPORT = rf".*[1-9].*|{VARIANT_TYPES}|{PRESENT}", rf"0( 0+)?|{SAYS_ABSENT}"  # 0, 0.0 or 0/0.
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
    sure: list[str] = []
    possible: list[str] = []
    # Where a gap in the support could mean "not found", the column doesn't settle its rows.
    screens = [c for c, s in _screens(others).items() if s != SUPPORT or all(others.cells[c])]
    for column in others.cells.columns.difference(classes + screens, sort=False):
        values = [value for value in others.cells[column].dropna().unique() if not is_gap(value)]
        calls = {lone_number(as_call(value)) for value in values}
        says_absent = any(re.fullmatch(SAYS_ABSENT, header_key(value)) for value in values)
        # What is the same in all of a tumour's rows, such as "status", is the patient's.
        varies = column not in traits
        is_headed = column in others.columns_like(CALL_HEADER)
        if is_headed and calls - {None} and (varies or column.lower() != "status"):
            sure.append(column)
        elif says_absent and (varies or len(others.cells) == len(traits)):
            (sure if varies and not classes else possible).append(column)
        elif varies and not classes and (is_full or _looks_coded(others.cells[column], pairs)):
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


def stated_calls(others: Table, column: str, also: AlsoCount) -> np.ndarray:
    """Each row's call, as a number or a gap."""
    cells = others.cells[column]
    calls = {cell: lone_number(as_call(cell)) for cell in cells.dropna().unique()}
    if "+" in calls:  # Then a dash is no gap.
        calls |= {"+": 1, "-": 0}
    unknown = [cell for cell, call in calls.items() if call is None]
    present = also.among(unknown, f"In {others.name}, {column} holds codes that are no known calls")
    return cells.map(calls | {cell: cell in present for cell in unknown}).to_numpy(dtype=float)


def which_count(
    others: Table, all_variants: bool, also: AlsoCount, notes: list[str]
) -> tuple[np.ndarray, pd.Categorical]:
    """Which variants are somatic and known to change the protein, and each one's kind of change."""
    counts = np.ones(len(others.cells), dtype=bool)
    for column, (passes, fails) in _screens(others).items():
        cells = others.cells[column]
        keys = {cell: header_key(cell) for cell in cells.dropna().unique() if header_key(cell)}
        other = [cell for cell, key in keys.items() if not re.fullmatch(passes, key)]
        unknown = [cell for cell in other if not re.fullmatch(fails, keys[cell])]
        told = also.among(
            unknown, f"In {others.name}, {column} holds codes that may rule a row out"
        )
        is_out = cells.isin([cell for cell in other if not (cell in told or also.names_one(cell))])
        if is_out.any():
            left = counted(is_out.sum(), "variant")
            notes.append(f"By {column}, left out {left}: {name_some(cells[is_out].unique())}.")
        counts &= ~is_out.to_numpy()

    columns = class_columns(others)
    if not columns:
        return counts, pd.Categorical.from_codes(np.full(len(counts), -1), list(KINDS))
    classes = others.cells[columns[0]].fillna("")
    for column in columns[1:]:  # ANNOVAR's "exonic" leaves the class to its other column.
        classes = (classes + ";" + others.cells[column].fillna("")).str.strip(";")
        classes = classes.str.replace(r"(^|;)exonic(?=;|$)", "", regex=True).str.strip(";")
    kinds = {cell: kind_of(cell) for cell in classes[counts].unique()}
    if not all_variants:
        unknown = [cell for cell, kind in kinds.items() if kind is None]
        told = also.among(unknown, f"In {others.name}, these classes of variant are not known")
        kept = [
            cell for cell, kind in kinds.items() if kind or cell in told or also.names_one(cell)
        ]
        is_out = counts & ~classes.isin(kept).to_numpy()
        if is_out.any():
            left = classes[is_out].replace("", "no class").value_counts()
            notes.append(
                f"By {' and '.join(columns)}, left out {counted(is_out.sum(), 'variant')} not "
                f"known to change the protein: {name_some(left.index, 12)}. "
                "--all-variants keeps them."
            )
        counts &= ~is_out
    named = classes.map({cell: kind or "Other" for cell, kind in kinds.items() if cell})
    return counts, pd.Categorical(named, list(KINDS))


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
    named |= dict.fromkeys(others.columns_like(SUPPORT_HEADER), SUPPORT)
    filled_in = {c: screen for c, screen in named.items() if others.cells[c].nunique() > 1}
    return dict.fromkeys(filter(holds_origins, others.cells), ORIGIN) | filled_in
