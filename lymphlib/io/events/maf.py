"""Mutations as a list: a MAF, or any table with a row per tumour and gene."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, require_unique
from lymphlib.genome import event_name, is_arm
from lymphlib.io.events.call_table import tumour_names, with_words_as_numbers
from lymphlib.io.events.calls import EventCalls, graded_events, signed_events
from lymphlib.io.tables.cells import header_key, is_gap
from lymphlib.io.tables.columns import check_value_count
from lymphlib.io.tables.names import EVENT_HEADER, SYMBOL_HEADER, names_genes, names_samples
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.table import Table

MAF_COLUMNS = {"hugo symbol", "tumor sample barcode", "variant classification"}
EFFECT_HEADER = r"variant class(ification)?|(mutation|variant) type|effect|consequence"
CALL_HEADER = r"value|calls?|(mutation )?status|(is )?(mutated|present|altered)|cna|alteration"
# What maftools leaves out of a MAF, and the same classes in VEP's and ANNOVAR's words.
SILENT = re.compile(
    r"silent|synonymous( snv)?|intron(ic)?|[35] (prime )?(utr|flank)|utr[35]|igr|intergenic"
    r"|(linc ?)?rna|splice region|targeted region|de novo start.*|(up|down)stream( gene)?"
    r"|non coding transcript( exon)?|stop retained"
)


def maf_columns(header: Sequence[str]) -> list[str]:
    """The three of a MAF's many columns that are needed; none, if this is no MAF's header."""
    found = [column for column in header if header_key(column) in MAF_COLUMNS]
    return found if len(found) == len(MAF_COLUMNS) else []


def is_list(table: Table) -> bool:
    """Whether each row names a tumour and one of its genes or events."""
    tumour, event = _pair_columns(table)
    if tumour is None or event is None:
        return False
    return not table.cells[tumour].is_unique or not with_words_as_numbers(table).numeric_columns()


def read_list(table: Table, all_variants: bool, min_grade: int) -> EventCalls:
    """An event per gene. A tumour whose rows are all left out still counts, with no event."""
    tumour, event = _pair_columns(table)
    is_maf = bool(maf_columns(list(table.cells)))
    table = table if is_maf else _one_event_a_row(table, str(event))
    rows, tumours = tumour_names(table, [str(tumour)]).factorize()
    columns, events, notes = _event_codes(table.cells[event])
    check_value_count(len(tumours) * len(events), table.name)
    index = pd.Index(tumours, name="tumour")
    others = replace(table, cells=table.cells.drop(columns=[tumour, event]))
    traits = pd.DataFrame(index=index) if is_maf else _shared_by_rows(others.cells, index[rows])
    kept = columns >= 0

    if call := _call_column(others, traits):
        stated = with_words_as_numbers(replace(others, cells=others.cells.loc[kept, [call]]))
        pairs = pd.MultiIndex.from_arrays([index[rows[kept]], events[columns[kept]]])
        values = _pivot(stated.numbers([call], index[rows[kept]])[call].set_axis(pairs))
        are_arms = all(map(is_arm, events))
        convert = signed_events if are_arms or (values < 0).any(axis=None) else graded_events
        calls = convert(values.reindex(index), min_grade)
        form = f"a list of calls in {call}"
        return EventCalls(calls, traits, notes, form, are_arms, has_grades=True)

    if not all_variants and (silent := kept & _are_silent(others)).any():
        count = f"{silent.sum():,} silent or non-coding variants"
        notes.append(f"Left out {count}; --all-variants keeps them.")
        kept &= ~silent
    seen, columns = np.unique(columns[kept], return_inverse=True)
    present = np.zeros((len(tumours), len(seen)))
    present[rows[kept], columns] = 1
    if not is_maf and others.cells.shape[1] and present.size > 3 and present.all():
        raise InputError(
            f"{table.name} lists every event for every tumour. If one of its columns says which "
            "are present, call that column 'value'."
        )
    notes.append("A tumour with no row in the file can't be counted among those without an event.")
    calls = pd.DataFrame(present, index, events[seen], copy=False)
    return EventCalls(calls, traits, notes, "a MAF" if is_maf else "a list of tumours and events")


def _pair_columns(table: Table) -> tuple[str | None, str | None]:
    is_narrow = table.cells.shape[1] <= 3
    tumours = [c for c in table.cells if names_samples(c) and (is_narrow or header_key(c) != "id")]
    tumours.sort(key=lambda column: "sample" not in header_key(column))
    events = table.columns_like(SYMBOL_HEADER.pattern) + list(filter(names_genes, table.cells))
    events += table.columns_like(EVENT_HEADER.pattern)
    return next(iter(tumours), None), next(iter(events), None)


def _one_event_a_row(table: Table, event: str) -> Table:
    """A cell may list several events, or say that there is none."""
    several = table.cells[event].str.split(r"\s*[,;]\s*(?![^(]*\))", regex=True)
    cells = table.cells.assign(**{event: several}).explode(event, ignore_index=True)
    cells[event] = cells[event].mask(cells[event].map(str).map(is_gap))
    return replace(table, cells=cells)


def _event_codes(cells: pd.Series) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each row's place among the sorted events, or -1; those events; and notes."""
    codes, spellings = pd.factorize(cells)
    symbols, notes = repair_symbols(spellings)
    merged, events = pd.factorize(np.array(list(map(event_name, symbols)), object), sort=True)
    if unnamed := (codes < 0).sum():
        notes.append(f"Left out {unnamed:,} row(s) that name no gene.")
    return np.append(merged, -1)[codes], events, notes


def _shared_by_rows(cells: pd.DataFrame, tumours: pd.Index) -> pd.DataFrame:
    """The columns in which all of a tumour's rows agree."""
    by_tumour = cells.groupby(tumours, sort=False)
    return by_tumour.first().loc[:, (by_tumour.nunique() <= 1).all()]


def _call_column(others: Table, traits: pd.DataFrame) -> str | None:
    """The column that says whether a listed event is there, as cBioPortal's Value does."""
    # A "status" that is the same in all of a tumour's rows is the patient's.
    named = [
        c for c in others.columns_like(CALL_HEADER) if c.lower() != "status" or c not in traits
    ]
    coded = with_words_as_numbers(replace(others, cells=others.cells[named]))
    return next(iter(coded.numeric_columns()), None)


def _pivot(calls: pd.Series) -> pd.DataFrame:
    """A pair with no row is a gap if the list also has absent events, and otherwise absent."""
    calls = calls[~calls.reset_index().duplicated().to_numpy()]
    require_unique(map(" ".join, calls.index), "pairs of a tumour and an event")
    return calls.unstack(fill_value=np.nan if (calls == 0).any() else 0)


def _are_silent(others: Table) -> np.ndarray:
    silent = np.zeros(len(others.cells), dtype=bool)
    for _, effects in others.cells[others.columns_like(EFFECT_HEADER)].items():
        keys = {
            word: header_key(word).removesuffix(" variant") for word in effects.dropna().unique()
        }
        silent |= effects.isin(
            [word for word, key in keys.items() if SILENT.fullmatch(key)]
        ).to_numpy()
    return silent
