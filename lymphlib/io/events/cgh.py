"""Arm events from the strings in which cytogeneticists report CGH."""

import re

import pandas as pd

from lymphlib.errors import InputError, name_some, require_unique
from lymphlib.genome import ACROCENTRIC, ARM_EVENTS
from lymphlib.io.events.call_table import tumour_names
from lymphlib.io.events.calls import EventCalls, seen_events
from lymphlib.io.tables.table import Table

SIGNS = {"enh": "+", "amp": "+", "dim": "-"}
NO_CHANGE = {"normal", "none", "balanced", "nochange", "nochanges", "46,xx", "46,xy"}
STRING = re.compile(r"(enh|dim|amp)\s*\(", re.I)
# Patterns apply to lower-case text without spaces.
PREFIX = re.compile(r"(46,x[xy]\.)?(revish|ishcgh)?")
CLAUSE = re.compile(r"(enh|amp|dim)\(([^()]*)\)[,;.]?")
BAND = r"[1-4][0-9]?(?:\.[0-9]{1,2})?"
LIMIT = rf"(?:[pq](?:ter|cen|{BAND})?|cen)"
REGION = re.compile(
    rf"(?P<chromosome>[1-9]|1[0-9]|2[0-2]|x|y)"
    rf"(?:(?P<first>{LIMIT})(?:(?:-|–|->|→)?(?P<last>{LIMIT})|[-–]{BAND})?)?"
)
CENTROMERE = {"cen", "pcen", "qcen", "p10", "q10"}


def parse_cgh(text: str) -> list[str]:
    """The arm events of one CGH string, in the order of the genome.

    ``enh`` and ``amp`` are gains and ``dim`` is a loss. As in Jiang 2007, a change to any part of
    an arm counts for the arm. Only the arm is read: band numbers are not looked up. The short arms
    of 13, 14, 15, 21 and 22 are never called. Write ``normal`` for a tumour without changes.

    >>> ll.io.parse_cgh("rev ish enh(3q,18) dim(6q21q23)")
    ['+3q', '-6q', '+18p', '+18q']
    """
    if re.search(r"[\dpq]\s+\d", text, re.IGNORECASE):
        raise InputError(f"A space splits a region in '{text[:60]}'. Is a comma missing?")
    compact = "".join(text.lower().split())
    body = PREFIX.sub("", compact, count=1)
    if body in NO_CHANGE:
        return []
    if not body or CLAUSE.sub("", body):
        unread = CLAUSE.sub("", body) or text
        raise InputError(
            f"'{unread[:60]}' is not of the form enh(3q,18) dim(6q21q23), nor the word normal."
        )
    events = {
        SIGNS[change] + arm
        for change, regions in CLAUSE.findall(body)
        if regions
        for region in re.split("[,;]", regions)
        for arm in _arms_touched(region)
        if arm not in ACROCENTRIC
    }
    return sorted(events, key=ARM_EVENTS.index)


def events_from_cgh(strings: pd.Series) -> pd.DataFrame:
    """A 0/1 table of tumours × arm events, from one string per tumour; see `parse_cgh`.

    Events that no tumour has are left out.

    >>> import pandas as pd
    >>> ll.io.events_from_cgh(pd.Series(["enh(3q)", "normal", "dim(6q)"])).to_dict("list")
    {'+3q': [1, 0, 0], '-6q': [0, 0, 1]}
    """
    strings = pd.Series(strings)
    if len(blank := strings.index[strings.isna()]):
        raise InputError(
            f"These tumours have no CGH string: {name_some(blank)}. "
            "Write normal if nothing was found, or leave them out."
        )
    return seen_events(_arm_events(strings))


def string_column(table: Table) -> str | None:
    """The column with the most CGH strings, if any has one."""
    distinct = filter(None, pd.unique(table.cells.to_numpy().ravel()))
    strings = list(filter(STRING.search, distinct))
    return table.cells.isin(strings).sum().idxmax() if strings else None


def strings_by_tumour(table: Table) -> pd.Series:
    column = string_column(table)
    return table.cells[column].set_axis(tumour_names(table, table.cells.drop(columns=column)))


def read_strings(table: Table) -> EventCalls:
    """A table with a column of CGH strings. A tumour without one has gaps."""
    strings = strings_by_tumour(table)
    calls = _arm_events(strings.fillna("normal"))
    calls.loc[strings.isna()] = float("nan")
    traits = table.cells.drop(columns=strings.name).set_axis(strings.index)
    return EventCalls(calls, traits, [], f"CGH strings in {strings.name}", genome_wide=True)


def _arm_events(strings: pd.Series) -> pd.DataFrame:
    require_unique(strings.index, "tumours")
    rows = []
    for tumour, text in strings.items():
        try:
            rows.append(dict.fromkeys(parse_cgh(str(text)), 1))
        except InputError as error:
            raise InputError(f"The CGH string of tumour {tumour} doesn't parse. {error}") from None
    measured = [event for event in ARM_EVENTS if event[1:] not in ACROCENTRIC]
    return pd.DataFrame(rows, strings.index, measured).notna().astype(float)


def _arms_touched(region: str) -> list[str]:
    match = REGION.fullmatch(region)
    if not match:
        raise InputError(f"'{region[:60]}' is not a region such as 18, 3q or 6q21q23.")
    limits = [limit for limit in (match["first"], match["last"]) if limit]
    # The centromere belongs to neither arm, whether it is written p10 or q10.
    arms = {limit[0] for limit in limits if limit not in CENTROMERE} if limits else {"p", "q"}
    return [match["chromosome"].upper() + arm for arm in arms]
