"""Which columns of a clinical table hold follow-up and status, and of which endpoint.

A wrong guess would report EBV as death. So a name counts only if every one of its words speaks
of survival: "os_status" does, and "EBV_status" does not.
"""

import re

from lymphlib.io.tables.cells import header_key

OVERALL = "Overall survival"
# All patterns here are matched against a column's `header_key`.
OTHER_ENDPOINTS = {
    "Progression-free survival": r"\b(pfs|pfi|ttp|progress\w*)\b",
    "Disease-free survival": r"\b(dfs|dfi|disease free)\b",
    "Relapse-free survival": r"\b(rfs|relapse\w*|recurr\w*)\b",
    "Event-free survival": r"\b(efs|event free)\b",
    "Failure-free survival": r"\b(ffs|failure\w*)\b",
    "Disease-specific survival": r"\b(dss|lss|css|(disease|cancer|lymphoma) specific)\b",
}
UNITS = {
    "days": r"\b(days?|d$)\b",
    "weeks": r"\b(weeks?|wks?)\b",
    "months": r"\b(months?|mos?|mths?)\b",
    "years": r"\b(years?|yrs?|y$)\b",
}
SAYS_OVERALL = r"\b(os|overall|vital)\b"
SAYS_TIME = r"\b(os|surv\w*|follow ?up|fu|(os|fu)?time)\b|^(days|weeks|months|years)$"
SAYS_STATUS = r"\b(os|(os|fu|surv)?stat(us)?|event|dead|death|died|deceased|mortality|cens\w*)\b"
FILLER = r"\b(overall|surv\w*|follow ?up|fu|last|at|in|of|or|to|is|ch1?|patient|\d)\b"
TIME_FILLER = r"\b(since|from|diagnosis|contact|death|event|length|duration|cens\w*)\b"
SAYS_EVENT = r"\b(event|dead|death|died|deceased|mortality|(progress|relaps|recurr|failure)\w*)\b"
SAYS_CODED = r"\b((os|fu|surv)?stat(us)?|os|[pdref]fs|[pd]fi|ttp|[dlc]ss)\b"
STATUS_FILLER = r"\b(vital|alive|living|yes|no|indicator|flag|code)\b"


def endpoint_named(column: str) -> str | None:
    """The endpoint other than overall survival that a column's name speaks of."""
    key = header_key(column)
    return next((name for name, words in OTHER_ENDPOINTS.items() if re.search(words, key)), None)


def units_named(column: str) -> list[str]:
    """The units of time in a column's name."""
    return [unit for unit, words in UNITS.items() if re.search(words, header_key(column))]


def says_overall(column: str) -> bool:
    """Whether a name says outright that it is about overall survival."""
    return bool(re.search(SAYS_OVERALL, header_key(column)))


def mentions_time(column: str) -> bool:
    """Whether a name could be that of some time to an event."""
    return bool(re.search(SAYS_TIME, header_key(column)))


def names_follow_up(column: str) -> bool:
    """Whether a name plainly is that of follow-up for overall survival.

    >>> [names_follow_up(name) for name in ["OS_MONTHS", "time_to_treatment_days", "PFS years"]]
    [True, False, False]
    """
    is_status = header_key(column).endswith("event") and not units_named(column)
    return not is_status and _says_only(column, SAYS_TIME, FILLER, TIME_FILLER, *UNITS.values())


def names_vital_status(column: str) -> bool:
    """Whether a name plainly is that of vital status.

    >>> [names_vital_status(name) for name in ["OS.status (1=dead)", "Mortality", "CNS_STATUS"]]
    [True, True, False]
    """
    without_legend = re.sub(r"[(\[].*[=:].*|\d", " ", column)
    return _says_only(without_legend, rf"{SAYS_STATUS}|\balive\b", FILLER, STATUS_FILLER)


def codes_event_as_one(column: str) -> bool:
    """Whether, by custom, 1 is the event under this name.

    >>> [codes_event_as_one(name) for name in ["PFS_STAT", "relapsed", "CNSR", "relapse free"]]
    [True, True, False, False]
    """
    key = re.sub(r"\w+ (free|specific) (survival|status)", "status", header_key(column))
    allowed = r"\b(overall|survival|vital|follow ?up|fu|last|at|or|is|ch ?1|patient)\b"
    return _says_only(key, f"{SAYS_EVENT}|{SAYS_CODED}", allowed, r"\b(indicator|flag|code)\b")


def _says_only(column: str, needed: str, *allowed: str) -> bool:
    key = header_key(column)
    other_words = re.sub("|".join([needed, *allowed]), "", key)
    return bool(re.search(needed, key)) and not other_words.strip()
