"""Genetic events, from any of the forms in which people keep them."""

from dataclasses import replace

import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.genome import is_arm
from lymphlib.io.events import cgh, gistic, maf, segments
from lymphlib.io.events.call_table import read_call_table
from lymphlib.io.events.calls import EventCalls, graded_events, signed_events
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
    if maf.maf_columns(list(table.cells)):
        found = maf.read_list(table, all_variants, min_grade, also, call_column)
    elif gistic.are_lesions(table):
        found = gistic.read_lesions(table, min_grade)
    elif gistic.are_arm_values(table):
        found = gistic.read_arm_values(table, min_grade)
    elif gistic.is_arm_level(table):
        found = _read_calls(gistic.as_arm_calls(table), "rows", min_grade, also)
    elif segments.are_segments(table):
        found = segments.read_segments(table, genome)
    elif cgh.string_column(table):
        found = cgh.read_strings(table)
    elif maf.is_list(table):
        found = maf.read_list(table, all_variants, min_grade, also, call_column)
    elif gistic.is_discrete(table):
        genes = gistic.as_gene_calls(table)
        found = _read_calls(genes, "rows", min_grade, AlsoCount(["all"]), signed=True)
    else:
        found = _read_calls(table, events_in, min_grade, also)
    if min_grade > 1 and not found.has_grades:
        raise InputError(f"{table.name} holds {found.format}, with no grades for --min-grade.")

    # TCGA lists each patient's normal sample beside the tumour, which would halve frequencies.
    notes = [*table.notes, *found.notes]
    tumours = (found.tumours if found.table is None else found.table.index).rename("tumour")
    kept = tcga.samples_to_keep(tumours, not all(map(tcga.is_normal, tumours)), notes)
    found = replace(found, traits=found.traits.set_axis(tumours)[kept])
    if found.variants is None:
        calls = found.calls if kept.all() else found.calls[kept]
        found = replace(found, table=calls.rename_axis(index="tumour", columns="event", copy=False))
    elif not kept.all():
        variants = found.variants[found.variants["tumour"].isin(found.tumours)]
        events = variants["event"].cat.remove_unused_categories()
        found = replace(found, variants=variants.assign(event=events))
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
        form, found, notes = "calls", calls.numbers, calls.notes
    size = f"Read {table.name}: {len(found):,} rows of {form}."
    found.attrs = {"form": form, "notes": [size, *table.notes, *notes]}
    return found


def _table(source: FilePath | pd.DataFrame, decimal: str | None) -> Table:
    opened = load(source)
    if isinstance(opened.content, pd.DataFrame):
        table = read_table(opened)
    else:
        layout = gistic.with_seg_header(find_layout(opened))
        table = (
            maf.read_maf(layout) if maf.maf_columns(layout.header) else table_from(layout, decimal)
        )
    if table.cells.empty:
        raise InputError(f"{table.name} has no rows.")
    return table


def _read_calls(
    table: Table, events_in: str | None, min_grade: int, also: AlsoCount, signed: bool = False
) -> EventCalls:
    found = read_call_table(table, events_in, also)
    numbers, notes = found.numbers, found.notes
    if not (numbers == 0).any(axis=None) and numbers.isna().any(axis=None):
        raise InputError("The calls have blanks but no 0. A blank is a gap: write 0 for absent.")
    is_signed = signed | numbers.columns.map(is_arm).to_numpy(dtype=bool)
    parts = [
        convert(numbers.loc[:, chosen], min_grade)
        for convert, chosen in [(signed_events, is_signed), (graded_events, ~is_signed)]
        if chosen.any()
    ]
    if not parts:
        raise InputError(f"{table.name} holds traits, but no events: {name_some(found.traits)}.")
    if min_grade == 1 and (numbers.abs() > 1).any(axis=None):
        notes.append("Counted every grade from 1 up as present; --min-grade 2 counts only higher.")
    form = "signed calls" if is_signed.any() else "a table of calls"
    are_arms = bool(is_signed.all()) and not signed
    return EventCalls(
        pd.concat(parts, axis=1), found.traits, notes, form, are_arms, has_grades=True
    )
