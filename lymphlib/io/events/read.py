"""Genetic events, from any of the forms in which people keep them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted
from lymphlib.io.events import cgh, gistic, maf, segments
from lymphlib.io.events.call_table import read_call_table, read_calls
from lymphlib.io.events.calls import EventCalls
from lymphlib.io.events.codes import AlsoCount
from lymphlib.io.tables import tcga
from lymphlib.io.tables.features import Names, listed
from lymphlib.io.tables.layout import find_layout
from lymphlib.io.tables.table import Table, read_table, table_from
from lymphlib.io.tables.text import FilePath, load


def read_event_calls(
    source: FilePath | pd.DataFrame,
    *,
    genome: str | None = None,
    min_grade: int = 1,
    all_variants: bool = False,
    also_count: Names = (),
    call_column: str | None = None,
    events_in: str | None = None,
    decimal: str | None = None,
) -> EventCalls:
    """Read tumours × events as 1, 0 or a gap. TCGA's normal samples are left out.

    Parameters
    ----------
    source
        A table of calls, a MAF or another list of tumours and genes, a SEG file, CGH strings,
        or copy number from GISTIC or cBioPortal.
    genome
        "hg19" or "hg38", for a SEG file.
    min_grade
        The lowest grade that counts. With 2, a call of 1 or -1 is no event.
    all_variants
        Whether silent and non-coding variants count too.
    also_count
        The columns, calls or classes of variant that count, besides those that are known to.
        "all" or "none" stands for all or none of the unknown ones.
    call_column
        The column of a list that says whether each event is present, or "none".
    events_in
        "rows" or "columns", for a table of calls whose names don't tell.
    decimal
        "point" or "comma".

    Examples
    --------
    >>> import pandas as pd
    >>> pairs = pd.DataFrame({"sample": ["T1", "T1", "T2"], "gene": ["TP53", "EZH2", "TP53"]})
    >>> ll.io.read_event_calls(pairs).calls.to_dict("index")
    {'T1': {'EZH2': 1.0, 'TP53': 1.0}, 'T2': {'EZH2': 0.0, 'TP53': 1.0}}
    """
    if min_grade < 1:
        raise InputError(f"--min-grade is at least 1, not {min_grade}.")
    table, also = _table(source, decimal), AlsoCount(listed(also_count))
    regions = gistic.read_regions(table, min_grade, also)
    if regions is not None:
        found = regions
    elif maf.maf_columns(list(table.cells)):
        found = maf.read_list(table, all_variants, min_grade, also, call_column)
    elif segments.are_segments(table):
        found = segments.read_segments(table, genome)
    elif cgh.string_column(table):
        found = cgh.read_strings(table)
    elif maf.is_list(table):
        found = maf.read_list(table, all_variants, min_grade, also, call_column)
    elif gistic.is_discrete(table):
        found = gistic.read_genes(table, min_grade, also)
    else:
        found = read_calls(table, events_in, min_grade, also)
    if min_grade > 1 and not found.has_grades:
        raise InputError(f"{table.name} holds {found.format}, with no grades for --min-grade.")

    # TCGA lists each patient's normal sample beside the tumour, which would halve frequencies.
    notes = [*table.notes, *found.notes]
    kept = tcga.samples_to_keep(found.tumours, not all(map(tcga.is_normal, found.tumours)), notes)
    found = _only_tumours(found, kept)
    size = f"{counted(len(found.tumours), 'tumour')} × {counted(found.n_events, 'event')}"
    return replace(found, notes=[f"Read {table.name}: {size}, from {found.format}.", *notes])


def read_events(
    source: FilePath | pd.DataFrame,
    *,
    events_in: str | None = None,
    also_count: Names = (),
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read calls, segments or CGH strings as they lie, to convert with thresholds of your own.

    `read_event_calls` reads and converts in one step, and knows more formats. Here
    ``attrs["form"]`` says which converter fits, and ``attrs["notes"]`` what was done:

    - "calls": tumours × events or arms, as numbers. Gaps stay gaps.
    - "segments": a row per segment, under the file's own headers.
    - "cgh": one column of strings, by tumour.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"event": ["+3q", "-6q"], "T1": ["yes", "no"], "T2": [2, 1]})
    >>> ll.io.read_events(table).to_dict("index")
    {'T1': {'+3q': 1.0, '-6q': 0.0}, 'T2': {'+3q': 2.0, '-6q': 1.0}}
    """
    table, notes = _table(source, decimal), []
    if segments.are_segments(table):
        form, found = "segments", segments.with_numbers(table)
    elif cgh.string_column(table):
        form, found = "cgh", cgh.strings_by_tumour(table).to_frame()
    else:
        calls = read_call_table(table, events_in, AlsoCount(listed(also_count)))
        form, found, notes = "calls", calls.calls, calls.notes
    size = f"Read {table.name}: {len(found):,} rows of {form}."
    found.attrs = {"form": form, "notes": [size, *table.notes, *notes]}
    return found


def _only_tumours(found: EventCalls, kept: np.ndarray) -> EventCalls:
    found = replace(found, traits=found.traits[kept].rename_axis("tumour"))
    if found.variants is None:
        calls = found.calls if kept.all() else found.calls[kept]
        return replace(found, table=calls.rename_axis(index="tumour", columns="event", copy=False))
    variants = found.variants[found.variants["tumour"].isin(found.tumours)]
    events = variants["event"].cat.remove_unused_categories()
    return replace(found, variants=variants.assign(event=events).reset_index(drop=True))


def _table(source: FilePath | pd.DataFrame, decimal: str | None) -> Table:
    opened = load(source)
    if isinstance(opened.content, pd.DataFrame):
        table = read_table(opened)
    else:
        layout = gistic.with_seg_header(find_layout(opened))
        is_maf = bool(maf.maf_columns(layout.header))
        table = maf.read_maf(layout) if is_maf else table_from(layout, decimal)
    if table.cells.empty:
        raise InputError(f"{table.name} has no rows.")
    return table
