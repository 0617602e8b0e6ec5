"""A table of calls, either way round: which of its cells are calls, and which are traits."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genome import is_arm
from lymphlib.io.events.calls import EventCalls, graded_events, signed_events
from lymphlib.io.events.codes import AlsoCount, as_call, kind_of
from lymphlib.io.events.names import HIGHEST_GRADE, are_events, is_known_event
from lymphlib.io.tables.cells import header_key, is_number
from lymphlib.io.tables.columns import map_cells
from lymphlib.io.tables.names import SUMMARY, is_descriptive, is_trait, names_genes, names_samples
from lymphlib.io.tables.orientation import find_side
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.table import Table

ONE_ARMED = re.compile(r"\d\d \((\d\dq)\)")  # As in Taylor's "13 (13q)".


def read_calls(
    table: Table, events_in: str | None, min_grade: int, also: AlsoCount, signed: bool = False
) -> EventCalls:
    """Each column's event; or its gain and its loss, for an arm or if all are `signed`."""
    found = read_call_table(table, events_in, also)
    numbers = found.calls
    if numbers.columns.empty:
        raise InputError(f"{table.name} holds traits, but no events: {name_some(found.traits)}.")
    if not (numbers == 0).any(axis=None) and numbers.isna().any(axis=None):
        raise InputError("The calls have blanks but no 0. A blank is a gap: write 0 for absent.")
    if min_grade == 1 and (numbers.abs() > 1).any(axis=None):
        found.notes.append("Counted every grade from 1 up; --min-grade 2 counts only higher ones.")
    is_signed = signed | numbers.columns.map(is_arm).to_numpy(dtype=bool)
    parts = [
        convert(numbers.loc[:, chosen], min_grade)
        for convert, chosen in [(signed_events, is_signed), (graded_events, ~is_signed)]
        if chosen.any()
    ]
    form = "signed calls" if is_signed.any() else "a table of calls"
    are_arms = bool(is_signed.all()) and not signed
    return replace(found, table=pd.concat(parts, axis=1), format=form, genome_wide=are_arms)


def read_call_table(table: Table, events_in: str | None, also: AlsoCount) -> EventCalls:
    """Turn words into numbers, put the tumours in rows, and set the traits apart."""
    coded = with_words_as_numbers(_with_two_codes_placed(table, also), also)
    calls = _call_columns(coded)
    others = [column for column in table.cells if column not in calls]
    # A column of traits, such as "subtype", names no row.
    first = table.cells.columns[0]
    labels = [c for c in others if c == first or (table.cells[c].is_unique and not is_trait(c))]
    has_calls = np.array(
        [any(map(is_number, filter(None, row))) for row in coded.cells[calls].values]
    )
    names = tumour_names(table.only_rows(has_calls), labels)
    numbers = coded.only_rows(has_calls).numbers(calls, names)
    numbers.columns = [table.name_in_file(column) for column in calls]
    corner = labels[0] if labels else "tumour"
    side = find_side("events", events_in, [(corner, list(names))], calls, table.name)
    described = [column for column in others if column not in labels[:1]]
    for column in described:  # Calls in unknown words must not pass for a trait.
        cells = coded.cells.loc[has_calls, column].dropna()
        words = [cell for cell in cells.unique() if not is_number(cell)]
        is_tumour = len(words) < cells.nunique() < len(cells) and not is_descriptive(column)
        if is_known_event(column) if side == "columns" else is_tumour:
            also.among(words, f"In {table.name}, {column} holds codes that are no known calls")
    if side == "rows":
        numbers = numbers.T
        traits = table.cells.loc[~has_calls, [first, *calls]].dropna(subset=first)
        traits = traits.drop_duplicates(first).set_index(first).T.set_axis(numbers.index)
    else:
        traits = table.cells.loc[has_calls, described].set_axis(names)

    symbols, notes = repair_symbols(ONE_ARMED.sub(r"\1", name) for name in numbers.columns)
    is_total = np.array([bool(SUMMARY.fullmatch(name)) for name in numbers.index])
    said_so = side == "rows" and names_genes(corner)
    is_event = are_events(numbers[~is_total].set_axis(symbols, axis=1), said_so, also, table.name)
    unused = [*described, *numbers.columns[~is_event], *numbers.index[is_total]]
    if unused:
        notes.append(f"Set aside what is no event: {name_some(unused, 20)}.")
    if not has_calls.all():
        blank = table.cells.loc[~has_calls, first].fillna("(blank)")
        notes.append(f"Left out rows with no calls: {name_some(blank)}.")
    measures = numbers.loc[:, ~is_event].map("{:.10g}".format, na_action="ignore")
    traits = pd.concat([traits, measures], axis=1)
    traits = traits.loc[~is_total, ~traits.columns.duplicated()]
    numbers = numbers.set_axis(symbols, axis=1).loc[~is_total, is_event]
    numbers = _without_repeats(numbers, notes).rename_axis(index="tumour", columns="event")
    large = numbers.columns[(numbers.abs() > HIGHEST_GRADE).any()]
    if len(large):
        raise InputError(
            f"In {table.name}, the values of {name_some(large)} go over {HIGHEST_GRADE}: these "
            "look like times, counts or copy numbers. Use 1 for present and 0 for absent."
        )
    return EventCalls(
        numbers, traits, [f"The events are in {side}.", *notes], "calls", has_grades=True
    )


def with_words_as_numbers(table: Table, also: AlsoCount) -> Table:
    """The table with 1, 0 and -1 in the place of words such as yes, "wild type" and loss."""
    text = table.cells.to_numpy()
    has_digits = (text == "0").any()

    def coded(cell: str) -> str:
        if is_number(cell):
            return cell
        is_present = kind_of(cell) or also.names_one(cell)
        return "1" if is_present else as_call(cell, test_results=not has_digits)

    return replace(table, cells=pd.DataFrame(map_cells(coded, text), columns=table.cells.columns))


def _with_two_codes_placed(table: Table, also: AlsoCount) -> Table:
    """Where two codes such as ja and nein fill a table, the one that doesn't count is absent."""
    shares = pd.Series(table.cells.iloc[:1000, 1:].to_numpy().ravel()).value_counts(normalize=True)
    unknown = [code for code in shares.index[:2] if not (is_number(as_call(code)) or kind_of(code))]
    # Beside a known code for absent, the second commonest word may be a trait's.
    if not unknown or shares[:2].sum() < 0.75 or (len(shares) > 2 and len(unknown) == 1):
        return table
    present = also.among(unknown, f"{table.name} holds codes that are no known calls")
    calls = {code: "1" if code in present else "0" for code in unknown}
    return replace(table, cells=table.cells.replace(calls))


def tumour_names(table: Table, columns: list[str]) -> pd.Index:
    """The names in a column such as "sample", else in the first; else the rows' numbers."""
    if not columns:
        return pd.Index([str(row + 1) for row in range(len(table.cells))], name="tumour")
    names = table.cells[next(filter(names_samples, columns), columns[0])]
    if names.isna().any():
        raise InputError(f"In {table.name}, row {names.isna().argmax() + 1} has no name.")
    return pd.Index(names, name="tumour")


def _call_columns(coded: Table) -> list[str]:
    def describes(column: str) -> bool:
        is_id = names_samples(column) or names_genes(column)
        return is_id or is_descriptive(column) or not header_key(column)

    calls = [column for column in coded.numeric_columns() if not describes(column)]
    first = coded.cells.iloc[:, 0].dropna()
    if first.name in calls and first.nunique() == len(first) > HIGHEST_GRADE + 3:
        calls.remove(first.name)  # Numeric ids.
    if not calls:
        raise InputError(
            f"{coded.name} holds no calls. Give a table of 0 and 1, signed calls of arms, a list "
            "of sample and gene, a MAF, a SEG file, or a column of CGH strings."
        )
    return calls


def _without_repeats(numbers: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """An event that was pasted twice is one; repeats that differ are refused later."""
    if not numbers.columns.has_duplicates:
        return numbers
    twice = numbers.T.reset_index(allow_duplicates=True).duplicated().to_numpy()
    if twice.any():
        notes.append(f"Left out exact repeats of {name_some(numbers.columns[twice])}.")
    return numbers.loc[:, ~twice]
