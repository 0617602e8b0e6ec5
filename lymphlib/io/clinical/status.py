"""What each code of a status means. A code is read only if we know it, or are told."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.clinical import endpoints
from lymphlib.io.tables.cells import header_key, is_gap, lone_number
from lymphlib.io.tables.table import Table

DEAD = r"dead|deceased|died|death|dod"
ALIVE = r"alive|living|censored|awd|ned|lost to follow ?up"
YES, NO = ["yes", "y", "true"], ["no", "n", "false"]
# In a legend, such as "1 = dead, 0 = alive", all codes stand before their words, or all after.
CODE, WORD = r"(?P<code>\d|[a-z])", rf"(?P<word>{DEAD}|{ALIVE}|event|yes|no)"
LEGENDS = [rf"\b{CODE} {WORD}\b", rf"\b{WORD} {CODE}\b"]
# Outside the header, as in "1 = alive" or "dead (0)", we can't tell which column a legend means.
UNUSUAL = "|".join(
    rf"\b{code} ?([=:–-]|means|for|if) ?({words})\b|\b({words}) ?[=(] ?{code}\b"
    for code, words in [(1, "alive|living"), (0, DEAD)]
)


def code_of(cell: str) -> str:
    """One spelling for a code, so that "1.0" is "1" and "DEAD" is "dead"."""
    number = lone_number(cell)
    return (header_key(cell) or cell) if number is None or is_gap(cell) else f"{number:g}"


def codes_in(cells: pd.Series) -> set[str]:
    return {code_of(cell) for cell in cells.dropna().unique() if not is_gap(cell)}


def known_word(code: str, overall: bool = True) -> bool | None:
    """True for a word of death, False for one of life, and None for any other code.

    cBioPortal puts a number first, as in "1:DECEASED" and "1:Recurred". Only for overall
    survival does the first word tell: "alive with disease" may be a relapse.
    """
    if not overall and re.match(r"[01] [a-z]", code):
        return code[0] == "1"
    rest = r"( .*)?" if overall else ""
    if re.fullmatch(rf"(\d )?({DEAD}){rest}|event", code):
        return True
    return False if re.fullmatch(rf"(\d )?({ALIVE}){rest}", code) else None


def unusual_legend(lines: Iterable[str]) -> str:
    """The words with which a title, a comment or a footnote codes death as 0 or life as 1."""
    found = (re.search(UNUSUAL, line, re.IGNORECASE) for line in lines)
    return next((legend[0] for legend in found if legend), "")


def read_status(
    table: Table, column: str, dead: Sequence[str], alive: Sequence[str], overall: bool
) -> pd.Series:
    """1 for death or the event, 0 for none, or a gap."""
    cells, where = table.cells[column], f"In {table.name}, {column}"
    codes = cells.map(code_of, na_action="ignore")
    listed = name_some(cells.dropna().unique(), 8)
    header, placed = _legend(column)
    if dead or alive:
        placed = {}
    for values, is_death in [(dead, True), (alive, False)]:
        for value in values:
            parts = [value] if code_of(value) in set(codes) else value.split(",")
            if not set(map(code_of, parts)) <= set(codes):
                raise InputError(f"{where} never says {value}, only {listed}.")
            placed |= dict.fromkeys(map(code_of, parts), is_death)

    others = codes_in(cells) - set(placed)
    meanings = {code: known_word(code, overall) for code in others}
    # A first word that tells no code from another, as in "Death: yes" and "Death: no", is no guide.
    are_alike = len(others) > 1 and len(set(meanings.values())) == 1
    if are_alike and not placed and any(" " in code for code in others):
        meanings = dict.fromkeys(others)
    unknown = [code for code in others if meanings[code] is None]
    told = set(placed.values())
    if len(others) == len(unknown) == len(told) == 1:  # The one code that is left is the other.
        meanings[unknown[0]] = not told.pop()
    elif overall and table.legend and not placed and others & {"0", "1"}:
        where += f", beside the words '{table.legend}',"
    else:
        usual = _usual_codes(header)
        if all(usual.get(code, is_death) == is_death for code, is_death in placed.items()):
            meanings |= {code: usual.get(code) for code in unknown}
    # Whoever lists the deaths may have left one out on purpose, such as death of another cause.
    unplaced = [code for code in others if meanings[code] is None or (dead and meanings[code])]
    if unplaced:
        raise InputError(
            f"{where} holds {listed}, and the meaning of "
            f"{name_some(cells[codes.isin(unplaced)].unique(), 8)} is not certain. Name each code "
            f"for {'death' if overall else 'the event'} with --dead. If other codes are then "
            "still in doubt, name them with --alive."
        )
    return codes.map(meanings | placed).astype(float)


def _legend(column: str) -> tuple[str, dict[str, bool]]:
    """A column's name as words without its legend, and what the legend says of each code.

    >>> _legend("OS status (alive=1, dead=0)")
    ('os status', {'1': False, '0': True})
    """
    words = " ".join(re.findall(r"\d+|[^\W\d]+", header_key(column)))
    for entry in LEGENDS:
        unnamed = re.sub(r"\?P<\w+>", "", entry)
        if legend := re.search(rf"({unnamed} ?)+$", words):
            header = words[: legend.start()].strip()
            usual = _usual_codes(header)
            said = {
                found["code"]: usual.get(found["word"], known_word(found["word"]))
                for found in re.finditer(entry, legend[0])
            }
            known = {code: meaning for code, meaning in said.items() if meaning is not None}
            # Beside "censor" or "alive", a bare code would be read the other way round.
            return (header or "status", known) if known == said else (words, {})
    return re.sub(r" (0 1|1 0|yes no|y n)$", "", words), {}


def _usual_codes(header: str) -> dict[str, bool]:
    """The codes that a column's name explains: all of its words must be known."""
    usual = {}
    if endpoints.codes_event_as_one(header):
        usual = {"1": True, "0": False}
        if not re.search("surv|vital", header):  # R's logical status.
            usual |= {"true": True, "false": False}
        if re.search(endpoints.SAYS_EVENT, header):
            usual |= dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
    return usual
