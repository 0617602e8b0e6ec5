"""A table of calls, either way round: which of its cells are calls, and which are traits."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genome import is_arm
from lymphlib.io.events.calls import EventCalls, graded_events, signed_events
from lymphlib.io.events.codes import AlsoCount, as_calls, known_calls
from lymphlib.io.events.names import HIGHEST_GRADE, are_events, are_tumours
from lymphlib.io.tables.cells import header_key, is_gap
from lymphlib.io.tables.names import is_descriptive, names_ids, sample_column
from lymphlib.io.tables.orientation import find_side
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.table import Table

ONE_ARMED = re.compile(r"\d\d \((\d\dq)\)")  # As in Taylor's "13 (13q)".
EVERY_GRADE = "Counted every grade from 1 up; --min-grade 2 counts only higher ones."


def read_calls(table: Table, events_in: str | None, min_grade: int, also: AlsoCount) -> EventCalls:
    """Each column's event; or for an arm, its gain and its loss."""
    found = read_call_table(table, events_in, also)
    numbers = found.calls
    if not (numbers == 0).any(axis=None) and numbers.isna().any(axis=None):
        raise InputError("The calls have blanks but no 0. A blank is a gap: write 0 for absent.")
    if min_grade == 1 and (numbers.abs() > 1).any(axis=None):
        found.notes.append(EVERY_GRADE)
    arms = numbers.columns.map(is_arm).to_numpy(dtype=bool)
    kinds = [(signed_events, arms), (graded_events, ~arms)]
    parts = [convert(numbers.loc[:, chosen], min_grade) for convert, chosen in kinds if any(chosen)]
    form = "signed calls" if any(arms) else "a table of calls"
    return replace(found, table=pd.concat(parts, axis=1), format=form, genome_wide=all(arms))


def read_call_table(table: Table, events_in: str | None, also: AlsoCount) -> EventCalls:
    """Put the tumours in rows, set the traits apart, and then read every code of the events."""
    notes: list[str] = []
    text = _by_tumour(table, events_in, notes)
    is_tumour = are_tumours(text.index, also, table.name)
    others, text = text.index[~is_tumour], text[is_tumour].rename_axis(index="tumour")
    symbols, repairs = repair_symbols(ONE_ARMED.sub(r"\1", name) for name in text.columns)
    cells = text.set_axis(pd.Index(symbols, name=text.columns.name), axis=1)
    is_event = are_events(cells, share_of_calls(text) > 0.5, also, table.name)
    traits = text.loc[:, ~is_event & ~text.columns.duplicated()].rename_axis(columns=None)
    if not is_event.any():
        raise InputError(f"{table.name} holds traits, but no events: {name_some(traits)}.")
    unused = [*traits, *others]
    if unused:
        notes.append(f"Set aside what is no event or no tumour: {name_some(unused, 20)}.")
    numbers = also.read(cells.loc[:, is_event].rename_axis(columns="event"), table.name, notes)
    large = numbers.columns[(numbers.abs() > HIGHEST_GRADE).any()]
    if len(large):
        raise InputError(
            f"In {table.name}, the values of {name_some(large)} go over {HIGHEST_GRADE}: these "
            "look like times, counts or copy numbers. Use 1 for present and 0 for absent."
        )
    numbers = _without_repeats(numbers, notes)
    return EventCalls(numbers, traits, [*notes, *repairs], "calls", has_grades=True)


def share_of_calls(cells: pd.DataFrame) -> np.ndarray:
    """Each column's share of known calls, or of two codes, like ja and nein, that fill a table."""
    codes = [c for c, call in known_calls(cells).items() if call is not None and not is_gap(c)]
    usual = pd.Series(cells.iloc[:1000, 1:].to_numpy().ravel()).value_counts(normalize=True).head(2)
    if usual.sum() >= 0.75 and usual.index[0] not in codes:
        codes += list(usual.index)
    describes = [names_ids(c) or is_descriptive(c) or not header_key(c) for c in cells.columns]
    return np.where(describes, 0, cells.isin(codes).sum() / cells.count().clip(lower=1))


def tumour_names(table: Table, text: pd.DataFrame) -> pd.Index:
    """The column of `text` that names the rows, under its header; or else the rows' numbers."""
    found = sample_column(text, table.cells.columns[0])
    if not found:
        return pd.Index([str(row + 1) for row in range(len(text))], name="tumour")
    names = text.iloc[:, found[0]]
    if names.isna().any():
        raise InputError(f"In {table.name}, row {names.isna().argmax() + 1} has no name.")
    return pd.Index(names)


def _by_tumour(table: Table, events_in: str | None, notes: list[str]) -> pd.DataFrame:
    """The cells with a row for each tumour. If events were rows, their heading names the axis."""
    cells, shares, first = table.cells, share_of_calls(table.cells), table.cells.iloc[:, 0]
    if first.nunique() == first.count() > HIGHEST_GRADE + 3:  # Its numbers are ids.
        shares[0] = 0
    calls = cells.loc[:, shares > 0.5]
    if calls.columns.empty:
        raise InputError(
            f"{table.name} holds no calls. Give a table of 0 and 1, signed calls of arms, a list "
            "with the columns sample and gene, a MAF, a SEG file, or a column of CGH strings."
        )
    doubted = calls[calls.isna().all(axis=1) | first.isna()]  # A row of units has no name.
    are_none = as_calls(doubted, known_calls(doubted)).isna().all(axis=1)
    is_blank = are_none.reindex(cells.index, fill_value=False)
    if is_blank.any():
        blank = first[is_blank].fillna("(blank)")
        notes.append(f"Left out rows with no calls: {name_some(blank)}.")
    names = tumour_names(table, cells.loc[~is_blank, shares <= 0.5])
    side = find_side("events", events_in, names.to_frame(), list(calls), table.name)
    notes.append(f"The events are in {side}.")
    cells = cells[~is_blank].set_axis(names).rename(columns=table.name_in_file)
    if side == "columns":
        return cells.drop(columns=names.name, errors="ignore")
    # A tumour whose calls are mostly in unknown words must not pass for a note on the events.
    is_tumour = (shares > 0.5) | ((shares > 0) & (cells.nunique() < cells.count()).to_numpy())
    described = [column for column in cells.columns[~is_tumour] if column != names.name]
    if described:
        notes.append(f"Set aside what describes the events: {name_some(described, 20)}.")
    return cells.loc[:, is_tumour].T


def _without_repeats(numbers: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """An event that was pasted twice is one; repeats that differ are refused later."""
    if not numbers.columns.has_duplicates:
        return numbers
    twice = numbers.T.reset_index(allow_duplicates=True).duplicated().to_numpy()
    if twice.any():
        notes.append(f"Left out exact repeats of {name_some(numbers.columns[twice])}.")
    return numbers.loc[:, ~twice]
