"""Mutations as a list: a MAF, or any table with a row per tumour and gene."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some, require_unique
from lymphlib.genome import chromosome_name, event_name, is_arm
from lymphlib.io.events import variants
from lymphlib.io.events.call_table import share_of_calls, tumour_names
from lymphlib.io.events.calls import EventCalls, graded_events, signed_events
from lymphlib.io.events.codes import AlsoCount
from lymphlib.io.tables._fast import read_regular
from lymphlib.io.tables.cells import as_word, header_key, is_gap
from lymphlib.io.tables.columns import MOST_TEXT_CELLS, check_value_count
from lymphlib.io.tables.layout import Layout
from lymphlib.io.tables.names import EVENT_HEADER, SYMBOL_HEADER, names_genes, names_samples
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.table import Table, table_from

MAF_COLUMNS = {"hugo symbol", "tumor sample barcode", "variant classification"}
ALSO_READ = ["chromosome", "start position", variants.ORIGIN_HEADER, *variants.SCREENS]
NEEDED = re.compile("|".join([*MAF_COLUMNS, *ALSO_READ]))
CHROMOSOME, POSITION = "chr|chrom|chromosome", "start( position)?|pos|position"


def maf_columns(header: Sequence[str]) -> list[str]:
    """The few of a MAF's many columns that are needed; none, if this is no MAF's header."""
    is_maf = set(map(header_key, header)) >= MAF_COLUMNS
    return [c for c in dict.fromkeys(header) if is_maf and NEEDED.fullmatch(header_key(c))]


def read_maf(layout: Layout) -> Table:
    """The columns that are needed. Positions take far less room as numbers than as text."""
    needed = maf_columns(layout.header)
    numbers = [column for column in needed if header_key(column) == "start position"]
    words = [column for column in needed if column not in numbers]
    text_at, numbers_at = (list(map(layout.header.index, some)) for some in (words, numbers))
    regular = read_regular(layout, as_word, text_at, numbers_at, ".", MOST_TEXT_CELLS // 3)
    if regular is None:
        return table_from(layout, only=needed)
    cells = pd.DataFrame(regular[0], columns=words, copy=False)
    if numbers:
        cells[numbers] = regular[1]
    return Table(layout.name, cells, list(layout.notes))


def is_list(table: Table) -> bool:
    """Whether each row names a tumour and one of its genes or events."""
    tumour, event = _pair_columns(table)
    if tumour is None or event is None:
        return False
    # With a row per tumour, it may be a table of calls beside a column such as "driver".
    if not table.cells[tumour].is_unique or variants.class_columns(table):
        return True
    in_words = table.cells.columns[share_of_calls(table.cells) > 0.5]
    return len({*table.numeric_columns(), *in_words}) < 2


def read_list(
    table: Table, all_variants: bool, min_grade: int, also: AlsoCount, call_column: str | None
) -> EventCalls:
    """An event per gene. A tumour whose rows are all left out still counts, with no event."""
    tumour, event = map(str, _pair_columns(table))
    is_maf = bool(maf_columns(list(table.cells)))
    notes: list[str] = []
    table = _with_named_tumours(table if is_maf else _one_event_a_row(table, event), tumour, notes)
    rows, tumours = tumour_names(table, table.cells[[tumour]]).factorize()
    pairs = pd.DataFrame({"tumour": pd.Categorical.from_codes(rows, tumours)})
    pairs["event"] = _events(table.cells[event], notes)
    others = replace(table, cells=table.cells.drop(columns=[tumour, event]))
    traits = pd.DataFrame(index=tumours) if is_maf else _shared_by_rows(others.cells, tumours[rows])
    has_gene = pairs["event"].notna().to_numpy()
    pairs, others = pairs[has_gene], others.only_rows(has_gene)

    call = None if is_maf else variants.call_column(others, pairs, traits, call_column)
    used = [call, *others.columns_like(CHROMOSOME), *others.columns_like(POSITION)]
    counts, kinds = variants.which_count(others, used, all_variants, also, notes)
    form = "a MAF" if is_maf else "a list of tumours and events"
    if call:
        stated = also.read(others.cells[[call]], table.name, notes)[call].to_numpy()
        form = f"a list of calls in {call}"
        are_arms = all(map(is_arm, pairs["event"].cat.categories))
        is_signed = are_arms or (stated < 0).any()
        if is_signed or not (np.isin(stated, [1, 2]).all() or kinds.notna().any()):
            convert = signed_events if is_signed else graded_events
            values = _pivot(pairs, np.where(counts, stated, 0), table.name, notes).reindex(tumours)
            return EventCalls(convert(values, min_grade), traits, notes, form, are_arms, True)
        counts &= stated >= min_grade
    found = pairs.assign(kind=kinds, **_places(others))[counts]
    return EventCalls(None, traits, notes, form, has_grades=bool(call), variants=found)


def _pair_columns(table: Table) -> tuple[str | None, str | None]:
    is_narrow = table.cells.shape[1] <= 3
    tumours = [c for c in table.cells if names_samples(c) and (is_narrow or header_key(c) != "id")]
    tumours.sort(key=lambda column: "sample" not in header_key(column))
    events = table.columns_like(SYMBOL_HEADER.pattern)
    events += table.columns_like(r"gene (ref|known|ens) ?gene.*")  # ANNOVAR's.
    events += [*filter(names_genes, table.cells), *table.columns_like(EVENT_HEADER.pattern)]
    return next(iter(tumours), None), next(iter(events), None)


def _with_named_tumours(table: Table, column: str, notes: list[str]) -> Table:
    """Mutect writes __UNKNOWN__, and vcf2maf TUMOR, for every tumour whose name it wasn't given."""
    names = table.cells[column]
    unnamed = [n for n in names.dropna().unique() if n == "TUMOR" or is_gap(n.strip("_"))]
    if not unnamed:
        return table
    is_named = ~names.isin(unnamed)
    if not is_named.any():
        raise InputError(f"{table.name} names no tumours: {column} holds only {unnamed[0]}.")
    rows = counted((~is_named).sum(), "row")
    notes.append(f"Left out {rows} with {name_some(unnamed)} in the place of a tumour's name.")
    return table.only_rows(is_named)


def _one_event_a_row(table: Table, event: str) -> Table:
    """A cell may list several events, or say that there is none."""
    several = table.cells[event].str.split(r"\s*[,;]\s*(?![^(]*\))", regex=True)
    cells = table.cells.assign(**{event: several}).explode(event, ignore_index=True)
    cells[event] = cells[event].mask(cells[event].map(str).map(is_gap))
    return replace(table, cells=cells)


def _events(cells: pd.Series, notes: list[str]) -> pd.Categorical:
    """Each row's event, under its usual name."""
    codes, spellings = pd.factorize(cells)
    symbols, repairs = repair_symbols(spellings)
    notes += repairs
    merged, events = pd.factorize(np.array(list(map(event_name, symbols)), object), sort=True)
    if (codes < 0).any():
        notes.append(f"Left out {counted((codes < 0).sum(), 'row')} without a gene.")
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], events)


def _places(table: Table) -> dict[str, object]:
    """Each variant's chromosome and position, if the file has both."""
    chromosome, position = table.columns_like(CHROMOSOME), table.columns_like(POSITION)
    if not (chromosome and position):
        return {}
    names = pd.Categorical(table.cells[chromosome[0]]).map(chromosome_name, na_action="ignore")
    positions = pd.to_numeric(table.cells[position[0]], errors="coerce").to_numpy()
    return {"chromosome": pd.Categorical(names), "position": positions}


def _shared_by_rows(cells: pd.DataFrame, tumours: pd.Index) -> pd.DataFrame:
    """The columns in which all of a tumour's rows agree."""
    by_tumour = cells.groupby(tumours, sort=False)
    return by_tumour.first().loc[:, (by_tumour.nunique() <= 1).all()]


def _pivot(pairs: pd.DataFrame, calls: np.ndarray, name: str, notes: list[str]) -> pd.DataFrame:
    """A pair with no row is a gap if the list also has absent events, and otherwise absent."""
    check_value_count(pairs["tumour"].nunique() * pairs["event"].nunique(), name)
    stated = pairs.astype(object).assign(call=calls).drop_duplicates()
    require_unique(stated["tumour"] + " " + stated["event"], "pairs of a tumour and an event")
    by_pair = stated.set_index(["tumour", "event"])["call"]
    table = by_pair.unstack(fill_value=np.nan if (calls == 0).any() else 0)
    if table.size > len(by_pair) and (calls == 0).any():
        notes.append("The list has absent events too, so a pair that it doesn't list is a gap.")
    return table
