"""Find survival in a clinical table, and put it in years and 0/1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.clinical import endpoints
from lymphlib.io.clinical.endpoints import OVERALL
from lymphlib.io.clinical.status import NO, YES, code_of, codes_in, known_word, read_status
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.features import only_one
from lymphlib.io.tables.table import Table

PER_YEAR = {"days": 365.25, "weeks": 365.25 / 7, "months": 12.0, "years": 1.0}
LONGEST_YEARS = 100


@dataclass(frozen=True, eq=False)
class Survival:
    """`outcomes` has `time` and `event`, read from the table's `columns`; or else no column."""

    outcomes: pd.DataFrame
    notes: list[str]
    endpoint: str = ""
    columns: tuple[str, ...] = ()


def read_survival(
    table: Table,
    time: str | None,
    event: str | None,
    unit: str | None,
    dead: Sequence[str],
    alive: Sequence[str],
    patients: pd.Series | None = None,
) -> Survival:
    """Overall survival, or the endpoint of the named columns. `patients` has each row's patient."""
    was_asked_for = any([time, event, unit, dead, alive])
    time, event = time and table.column(time), event and table.column(event)
    other = endpoints.endpoint_named(time or "") or endpoints.endpoint_named(event or "")
    times, statuses = _candidates(table, other)
    if not was_asked_for and (reason := _why_there_is_none(table, times, statuses)):
        return Survival(pd.DataFrame(index=table.cells.index), [reason])
    time = time or _choose(table, [c for c in times if c != event], "follow-up", "--time")
    event = event or _choose(table, [c for c in statuses if c != time], "status", "--event")
    endpoint = other or _endpoint_of(table, time, event, dead)

    status, where = table.cells[event], f"In {table.name}, {event}"
    if len(codes_in(status)) > 3 and event in table.numeric_columns() and not dead:
        raise InputError(
            f"{where} holds {name_some(status.dropna().unique(), 4)}: these look like times, not "
            "a status. Name the status with --event, and the follow-up with --time."
        )
    deaths = read_status(table, event, dead, alive, endpoint == OVERALL)
    unit = _unit(table.name, time, unit)
    # TCGA gives the dead and the living a column each.
    until_death = table.columns_like(f"{unit} to death") if endpoint == OVERALL else []
    time_columns = list(dict.fromkeys([*until_death, time]))
    years, doubts = _years(table, time_columns, unit, deaths)
    if deaths.min() == 1 and (deaths.isna() & years.notna()).sum() > 1:
        raise InputError(
            f"{where} holds only events and gaps. Give the other patients a status, or name "
            "theirs with --alive."
        )
    outcomes = pd.DataFrame({"time": years, "event": deaths})
    known = outcomes.dropna()
    if patients is not None:
        known = known[~patients.loc[known.index].duplicated()]
    noun, yes, no = ("death", "dead", "alive")
    if endpoint != OVERALL:
        noun, yes, no = ("event", "the event", "censored")
    codes = [name_some(status[deaths == death].unique(), 12) or "nothing" for death in (1, 0)]
    note = (
        f"{endpoint}: {' or else '.join(time_columns)} in {unit}, and {event}; "
        f"{counted(int(known['event'].sum()), noun)} among {counted(len(known), 'patient')} with "
        f"both. Counted as {yes}: {codes[0]}. Counted as {no}: {codes[1]}."
    )
    return Survival(outcomes, [*doubts, note], endpoint, (*time_columns, event))


def _candidates(table: Table, other_endpoint: str | None) -> tuple[list[str], list[str]]:
    """The columns that plainly hold the endpoint's follow-up, and those of its status."""
    own = [c for c in table.cells if endpoints.endpoint_named(c) == other_endpoint]
    codes = {column: codes_in(table.cells[column]) for column in own}
    numeric = table.numeric_columns()
    if other_endpoint:
        times = [c for c in own if c in numeric and len(codes[c]) > 3]
        return times, [c for c in own if 0 < len(codes[c]) <= 3]
    named = [c for c in own if endpoints.names_vital_status(c)]
    in_words = [c for c in own if {True, False} <= set(map(known_word, codes[c] - {"event"}))]
    statuses = [c for c in own if c in in_words or (c in named and len(codes[c]) <= 3)]
    times = [c for c in own if c in numeric and endpoints.names_follow_up(c) and c not in statuses]
    return times, statuses or [c for c in named if c not in times]


def _why_there_is_none(table: Table, times: list[str], statuses: list[str]) -> str:
    if times and not statuses:
        return (
            f"No column gives vital status, so {times[0]} is not used and survival is not "
            "compared. If one does, name it with --event."
        )
    others = [c for c in table.cells if endpoints.endpoint_named(c)]
    unclear = [c for c in table.numeric_columns() if endpoints.mentions_time(c)]
    if times or (statuses and set(unclear) - set(others) - set(statuses)):
        return ""
    hint = f" For another endpoint ({name_some(others)}), give --time and --event."
    return "Found no column of follow-up for overall survival." + (hint if others else "")


def _choose(table: Table, columns: list[str], what: str, option: str) -> str:
    columns = list(filter(endpoints.says_overall, columns)) or columns
    role = f"In {table.name}, the column of {what}"
    return only_one(columns, role, f"Name it with {option}.", table.cells)


def _endpoint_of(table: Table, time: str, event: str, dead: Sequence[str]) -> str:
    """Columns that the user named are overall survival only if they, or ``--dead``, say so."""
    is_time_to_other = " to " in header_key(time) and not endpoints.names_follow_up(time)
    says_dead = any(map(known_word, codes_in(table.cells[event]) - {"event"}))
    # A word of the user's own, in any language, names death. A 1 or a yes may name any event.
    is_word = any(len(code) > 1 and code not in YES + NO for code in map(code_of, dead))
    says_dead |= is_word and not is_time_to_other
    both_plain = endpoints.names_follow_up(time) and endpoints.names_vital_status(event)
    if says_dead or both_plain or any(map(endpoints.says_overall, [time, event])):
        return OVERALL
    return f"Time to event ({time})"


def _years(
    table: Table, columns: list[str], unit: str, deaths: pd.Series
) -> tuple[pd.Series, list[str]]:
    """Follow-up from the first of the columns that has a value, and a note on impossible ones."""
    # R writes -Inf for the latest of no dates.
    numbers = table.numbers(columns, table.cells.index).replace([-np.inf, np.inf], np.nan)
    years = numbers.bfill(axis=1).iloc[:, 0] / PER_YEAR[unit]
    where = f"In {table.name}, {' or else '.join(columns)}"
    untimed = years.isna().groupby(deaths).all()
    if len(untimed) == 2 and untimed.any():
        raise InputError(
            f"{where} is empty for all of the dead or relapsed, or for all the others. "
            "Put both in one column, and name it with --time."
        )
    is_wrong = (years < 0) | (years > LONGEST_YEARS)
    if not is_wrong.any():
        return years, []
    whose = name_some(years.index[is_wrong], 12)
    fault = f"{where} is negative or over {LONGEST_YEARS} years for {whose}."
    # Months that were read as years run up to the limit and past it. A slip stands alone.
    runs_past = years.max() > LONGEST_YEARS and years[~is_wrong].max() > LONGEST_YEARS / 2
    are_few = is_wrong.sum() <= max(2, years.count() / 10) and is_wrong.sum() < years.count() / 2
    if runs_past or not are_few:
        raise InputError(f"{fault} Is it really follow-up, in {unit}?")
    return years.mask(is_wrong), [f"{fault} Survival leaves them out."]


def _unit(name: str, column: str, stated: str | None) -> str:
    in_name = endpoints.units_named(column)
    if stated is not None and stated not in PER_YEAR:
        raise InputError(f"The unit of time is one of {', '.join(PER_YEAR)}, not {stated!r}.")
    if stated and in_name and stated not in in_name:
        raise InputError(f"In {name}, {column} says {in_name[0]}, but --time-unit says {stated}.")
    if not stated and len(in_name) != 1:
        raise InputError(
            f"In {name}, {column} doesn't state its unit. Give --time-unit days, months or years."
        )
    return stated or in_name[0]
