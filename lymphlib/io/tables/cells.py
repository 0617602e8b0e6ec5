"""What the text of one cell means: a number, a gap or a name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse, islice

from lymphlib.errors import InputError

GAPS = frozenset(
    {"", "-", "--", "---", "–", "—", ".", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "none"}
    | {"missing", "undetermined", "unknown", "[not available]", "[not applicable]", "[unknown]"}
    | {"'--", "not reported", "not available", "[not evaluated]", "[discrepancy]"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
FINDINGS = frozenset({"none", "-", "undetermined"})
GROUPED = re.compile(r"-?[1-9]\d{0,2}([,'’ ]\d{3})+(\.\d*)?")  # With thousands marks.
MARKED = re.compile(r"[-+−]?[\d.,]*[.,]\d+([eE][-+]?\d+)?")
# 1,234 and 1.234 are each a decimal number in one country and a whole number in another.
EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def tidy(cell: str) -> str:
    """A name without the spaces around it, and with its accents in one form."""
    if cell.isascii():
        return cell.strip()
    return unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip(" \t\n\ufeff\u200b")


@lru_cache(maxsize=2**16, typed=True)
def header_key(name: object) -> str:
    """A column's name as lower-case words, for comparing.

    >>> header_key("OS.status (1=dead)"), header_key("FollowupTime")
    ('os status 1 dead', 'followup time')
    """
    spaced = re.sub(
        r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-zA-Z])(?=[A-Z][a-z]{2})",
        " ",
        unicodedata.normalize("NFKC", str(name)),
    )
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def is_gap(cell: str) -> bool:
    """Whether a cell says that there is no value."""
    return cell.strip().lower() in GAPS


def to_number(cell: str, decimal: str = ".") -> float | None:
    """The number in a cell: NaN for a gap, and None for any other text.

    >>> to_number("1.234,5", decimal=","), to_number("NA"), to_number("high")
    (1234.5, nan, None)
    """
    text = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    if "_" in text:  # Python would read 1_2 as 12.
        return None
    if decimal == "." or "." not in text:
        try:
            return float(text.replace(decimal, "."))
        except ValueError:
            pass
    english = text.strip() if decimal == "." else text.strip().translate(str.maketrans(",.", ".,"))
    if GROUPED.fullmatch(english):
        return float(re.sub("[,'’ ]", "", english))
    return float("nan") if is_gap(cell) else None


def lone_number(cell: str) -> float | None:
    """The number in a cell that is read apart from its table, so that a comma counts as a point."""
    return to_number(cell.replace(",", "."))


def is_number(cell: str) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    return (to_number(cell) is not None or to_number(cell, ",") is not None) and not is_gap(cell)


def as_word(cell: str) -> str | None:
    """A cell's text, or None for a gap. Among words, "none" and "-" are findings."""
    return None if is_gap(cell) and cell.strip().lower() not in FINDINGS else tidy(cell)


def find_decimal(
    cells: Iterable[str], separator: str, name: str, others: Iterable[str] = ()
) -> str:
    """The mark with which more of these cells are numbers. The table's `others` settle a tie."""
    cells = [cell.strip() for cell in cells]
    marked = list(filter(MARKED.fullmatch, cells))
    usual = "," if separator == ";" else "."
    better = _better_mark(marked)
    if better or not marked:
        return better or usual
    mark = "," if "," in marked[0] else "."
    # Thousands marks would leave every number under 1,000 without a mark, and none over it.
    whole = [cell for cell in cells if cell.isdigit() and cell != "0"]
    if len(marked) > 4 * len(whole):
        return mark
    of_others = _better_mark(filter(MARKED.fullmatch, others), by=5)
    if of_others or separator == "," or (mark == usual and max(map(len, whole)) > 3):
        return of_others or usual
    raise InputError(
        f"In {name}, {marked[0]} could have a decimal mark or a thousands mark. "
        "Say which mark is the decimal one with --decimal point or --decimal comma."
    )


def _better_mark(cells: Iterable[str], by: int = 1) -> str:
    """The mark that reads at least `by` more of the cells than the other does, or else ""."""
    clear = islice(filterfalse(EITHER.fullmatch, cells), 100)
    lead = sum((to_number(cell, ",") is None) - (to_number(cell) is None) for cell in clear)
    return "" if abs(lead) < by else "." if lead > 0 else ","
