"""Find survival in a clinical table, and put it in years and 0/1."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.clinical import endpoints
from lymphlib.io.clinical.endpoints import OVERALL
from lymphlib.io.tables.cells import header_key, is_gap, lone_number
from lymphlib.io.tables.table import Table

PER_YEAR = {"days": 365.25, "weeks": 365.25 / 7, "months": 12.0, "years": 1.0}
# Under such a name, 1 is as likely to mean alive as dead.
REVERSED = r"\b(cens\w*|alive|living)\b|\b0 (dead|death|died)"
DEAD = {"dead", "deceased", "died", "death", "dod", "1 deceased", "1 dead"}
ALIVE = {"alive", "living", "censored", "0 living", "0 alive"}
YES, NO = {"1", "true", "yes", "y", "event"}, {"0", "false", "no", "n"}
LONGEST_YEARS = 100


@dataclass(frozen=True, eq=False)
class Survival:
    """`outcomes` has `time` and `event`, read from the table's `columns`; or else no column."""

    outcomes: pd.DataFrame
    note: str
    endpoint: str = ""
    columns: tuple[str, ...] = ()


def read_survival(
    table: Table, time: str | None, event: str | None, unit: str | None, dead: str | None
) -> Survival:
    """Overall survival, or the endpoint of the columns that the user named."""
    was_asked_for = any([time, event, unit, dead])
    time, event = time and table.column(time), event and table.column(event)
    other = endpoints.endpoint_named(time or "") or endpoints.endpoint_named(event or "")
    times, statuses = _candidates(table, other)
    if not was_asked_for and (reason := _why_there_is_none(table, times, statuses)):
        return Survival(pd.DataFrame(index=table.cells.index), reason)
    time = time or _choose(table, [c for c in times if c != event], "follow-up", "--time")
    event = event or _choose(table, [c for c in statuses if c != time], "status", "--event")
    endpoint = other or _endpoint_of(table, time, event, dead)

    deaths = _deaths(table, event, dead, endpoint)
    unit = _unit(table.name, time, unit)
    # TCGA gives the dead and the living a column each.
    until_death = table.columns_like(f"{unit} to death") if endpoint == OVERALL else []
    time_columns = list(dict.fromkeys([*until_death, time]))
    years = _years(table, time_columns, unit, deaths)
    outcomes = pd.DataFrame({"time": years, "event": deaths})
    known = outcomes.dropna()
    note = (
        f"{endpoint}: {' or else '.join(time_columns)} in {unit}, and {event}; "
        f"{known['event'].sum():,.0f} {'deaths' if endpoint == OVERALL else 'events'} among "
        f"{len(known):,} patients with both."
    )
    return Survival(outcomes, note, endpoint, (*time_columns, event))


def _candidates(table: Table, other_endpoint: str | None) -> tuple[list[str], list[str]]:
    """The columns that plainly hold the endpoint's follow-up, and those of its status."""
    own = [c for c in table.cells if endpoints.endpoint_named(c) == other_endpoint]
    states = {column: set(_states(table.cells[column])) for column in own}
    numeric = table.numeric_columns()
    if other_endpoint:
        times = [c for c in own if c in numeric and len(states[c]) > 3]
        return times, [c for c in own if 0 < len(states[c]) <= 3]
    named = [c for c in own if endpoints.names_vital_status(c)]
    in_words = [c for c in own if states[c] & DEAD and states[c] <= DEAD | ALIVE]
    in_words = [c for c in in_words if c in named or states[c] & ALIVE]
    statuses = [c for c in own if c in in_words or (c in named and len(states[c]) <= 3)]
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
    if len(columns) != 1:
        found = (
            f"could be {name_some(columns)}"
            if columns
            else f"is not plainly any of {name_some(table.cells, 12)}"
        )
        raise InputError(f"In {table.name}, the column of {what} {found}. Name it with {option}.")
    return columns[0]


def _endpoint_of(table: Table, time: str, event: str, dead: str | None) -> str:
    """Columns that the user named are overall survival only if they show it."""
    is_time_to_other = " to " in header_key(time) and not endpoints.names_follow_up(time)
    says_dead = _states(table.cells[event]).isin(DEAD).any() or (dead and not is_time_to_other)
    both_plain = endpoints.names_follow_up(time) and endpoints.names_vital_status(event)
    if says_dead or both_plain or any(map(endpoints.says_overall, [time, event])):
        return OVERALL
    return f"Time to event ({time})"


def _years(table: Table, columns: list[str], unit: str, deaths: pd.Series) -> pd.Series:
    """Follow-up from the first of the columns that has a value."""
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
    if len(wrong := years.index[(years < 0) | (years > LONGEST_YEARS)]):
        raise InputError(
            f"{where} is negative or over {LONGEST_YEARS} years for {name_some(wrong)}. "
            f"Is it really in {unit}?"
        )
    return years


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


def _state(cell: str) -> str:
    number = lone_number(cell)
    return header_key(cell) if number is None else f"{number:g}"


def _states(cells: pd.Series) -> pd.Series:
    known = cells.dropna()
    return known[~known.map(is_gap).astype(bool)].map(_state)


def _deaths(table: Table, column: str, dead: str | None, endpoint: str) -> pd.Series:
    cells = table.cells[column]
    if endpoint in endpoints.OTHER_ENDPOINTS and dead is None:
        # cBioPortal puts the code first, as in "1:Recurred/Progressed".
        cells = cells.replace(r"^([01]):.*", r"\1", regex=True)
    states = _states(cells)
    found, where = set(states), f"In {table.name}, {column}"
    listed = name_some(table.cells[column].dropna().unique(), 4)
    if len(found) > 3 and column in table.numeric_columns():
        raise InputError(
            f"{where} holds {listed}: these look like times, not a status. "
            "Name the status with --event, and the follow-up with --time."
        )
    if dead is not None:
        deaths = {_state(value) for value in str(dead).split(",")}
        if not deaths <= found:
            raise InputError(f"{where} never says {dead}, only {listed}.")
    elif found <= DEAD | ALIVE:
        deaths = DEAD
    elif found <= DEAD | ALIVE | YES | NO and not _may_be_reversed(column):
        deaths = DEAD | YES
    else:
        meaning = "death" if endpoint == OVERALL else "the event"
        raise InputError(f"{where} holds {listed}. Say which means {meaning} with --dead.")
    return states.isin(deaths).astype(float).reindex(table.cells.index)


def _may_be_reversed(column: str) -> bool:
    key = header_key(column)
    return bool(re.search(REVERSED, key)) and not re.search(r"\b1 (dead|death|died|event)", key)
