"""Copy number as GISTIC 2 writes it, and as cBioPortal passes it on: by arm, peak or gene."""

from dataclasses import replace

import pandas as pd

from lymphlib.errors import name_some
from lymphlib.genome import CHROMOSOMES, arm_name, chromosome_name
from lymphlib.io.events.call_table import EVERY_GRADE, read_calls
from lymphlib.io.events.calls import NOT_CALLED, EventCalls, graded_events, signed_events
from lymphlib.io.events.codes import AlsoCount
from lymphlib.io.events.names import are_tumours
from lymphlib.io.tables.cells import is_number, lone_number
from lymphlib.io.tables.layout import Layout
from lymphlib.io.tables.names import SUMMARY, is_descriptive
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.table import Table

SEG_HEADER = ["sample", "chromosome", "start", "end", "markers", "log2"]
LOW_LEVEL = 0.1  # GISTIC's default threshold for a gain or a loss.


def with_seg_header(layout: Layout) -> Layout:
    """GISTIC's input has six fixed columns and needs no header. Other tables are left alone."""
    first = layout.headless()
    if len(first) not in {5, 6} or not all(map(is_number, first[2:4])):
        return layout
    rows = [first, *(row for row in layout.first_rows[:5] if len(row) >= 5)]
    are_placed = all(chromosome_name(row[1]) in CHROMOSOMES for row in rows)
    has_positions = any(len(row[3].strip()) > 5 for row in rows)
    return layout.headed(SEG_HEADER) if are_placed and has_positions else layout


def read_regions(table: Table, min_grade: int, also: AlsoCount) -> EventCalls | None:
    """The events of a table of peaks or arms, known by its header; or None for any other."""
    if len(table.columns_like("unique name|descriptor|amplitude threshold")) == 3:
        return _read_lesions(table, min_grade)
    if table.columns_like("chromosome arm"):
        return _read_arm_values(table, min_grade)
    if table.columns_like("entity stable id"):
        return read_calls(_as_arm_calls(table), "rows", min_grade, also)
    return None


def _read_arm_values(table: Table, min_grade: int) -> EventCalls:
    """``broad_values_by_arm.txt``: each arm's change in copy number, cut at GISTIC's threshold."""
    arm = table.column("Chromosome Arm")
    names = table.cells[arm].map(arm_name)
    arms = table.only_rows(names.notna() & ~names.isin(NOT_CALLED))
    change = arms.numbers(arms.numeric_columns(), arms.cells[arm]).T
    signs = (change > LOW_LEVEL).astype(float) - (change < -LOW_LEVEL)
    calls = signed_events(signs.where(change.notna()), min_grade)
    notes = [f"Called a gain above {LOW_LEVEL} and a loss below -{LOW_LEVEL}, as GISTIC does."]
    if len(unread := names[names.isin(NOT_CALLED)]):
        notes.append(f"Left out arms that depend on sex or hold only repeats: {', '.join(unread)}.")
    return EventCalls(calls, calls[[]], notes, "GISTIC's arm values", genome_wide=True)


def _read_lesions(table: Table, min_grade: int) -> EventCalls:
    """``all_lesions.conf_XX.txt``: an event per peak. Its second half repeats them as values."""
    kind, band = table.cells[table.column("Unique Name")], table.cells[table.column("Descriptor")]
    signs = kind.str.extract(r"^(Amplification|Deletion)\s+Peak\s+\d+$")[0]
    names = signs.map({"Amplification": "+", "Deletion": "-"}) + band
    names = names.mask(
        names.duplicated(keep=False), names + " (peak " + kind.str.split().str[-1] + ")"
    )
    peaks = table.only_rows(signs.notna())
    fields = table.columns_like(r".*q values.*|descriptor")
    tumours = [column for column in peaks.numeric_columns() if column not in fields]
    grades = peaks.numbers(tumours, names[signs.notna()])
    calls = graded_events(grades.T, min_grade)
    return EventCalls(calls, calls[[]], [], "GISTIC's peaks", has_grades=True)


def _as_arm_calls(table: Table) -> Table:
    """cBioPortal's "generic assay" as a row per arm, with ``3q_status`` as ``3q``."""
    entity = table.column("ENTITY_STABLE_ID")
    cells = table.cells.drop(columns=table.columns_like("name|description|url"))
    cells[entity] = cells[entity].str.replace(r"(?i)[_ ]status$", "", regex=True)
    return replace(table, cells=cells.rename(columns={entity: "arm"}))


def is_discrete(table: Table) -> bool:
    """Whether genes have calls from -2, a deep deletion, to 2, an amplification.

    GISTIC's ``all_thresholded.by_genes.txt``, from which such files are made, counts too.
    """
    if not table.columns_like("(hugo|gene) symbol|entrez gene id"):
        return False
    cells = pd.unique(table.cells.to_numpy().ravel())
    return any(lone_number(cell) in {-1, -1.5, -2} for cell in cells if cell)


def read_genes(table: Table, min_grade: int, also: AlsoCount) -> EventCalls:
    """A gain and a loss of each gene, under its symbol or else its id."""
    ids = [*table.columns_like("(hugo|gene) symbol"), *table.columns_like(".*(gene|locus) id")]
    written = table.cells[ids[0]].mask(table.cells[ids[0]].isna(), table.cells[ids[-1]])
    genes, notes = repair_symbols(name or "unnamed" for name in written)
    names = pd.Series(genes)  # A symbol that stands for several loci is told apart by its row.
    names = names.mask(names.duplicated(), names + " (row " + (names.index + 1).astype(str) + ")")
    numeric = [c for c in table.numeric_columns() if c not in ids and not is_descriptive(c)]
    columns = pd.Index(numeric, dtype=object)
    tumours = list(columns[are_tumours(columns, also, table.name)])
    totals = names[names.str.fullmatch(SUMMARY)]
    others = name_some([*table.cells.columns.drop([ids[0], *tumours]), *totals]) or "nothing"
    notes.append(f"The genes are named by {ids[0]}. Set aside: {others}.")
    notes += [EVERY_GRADE] if min_grade == 1 else []
    calls = signed_events(table.numbers(tumours, names).drop(totals).T, min_grade)
    return EventCalls(calls, calls[[]], notes, "signed calls", has_grades=True)
