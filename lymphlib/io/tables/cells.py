"""What the text of one cell means: a number, a gap or a name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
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
LOCALES = {".": "en", ",": "de"}
MARKED = re.compile(r"[-+−]?[\d.,]*[.,]\d+([eE][-+]?\d+)?")
# 1,234 and 1.234 are each a decimal number in one country and a whole number in another.
EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def tidy(cell: str) -> str:
    """A name without the spaces around it, and with its accents in one form."""
    if cell.isascii():
        return cell.strip()
    return unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip(" \t\n\ufeff\u200b")


def header_key(name: object) -> str:
    """A column's name as lower-case words, for comparing.

    >>> header_key("OS.status (1=dead)"), header_key("FollowupTime")
    ('os status 1 dead', 'followup time')
    """
    text = str(name)
    if text.isascii() and text.isalnum() and text.isupper():  # Most genes, at little cost.
        return text.lower()
    spaced = re.sub(
        r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-zA-Z])(?=[A-Z][a-z]{2})",
        " ",
        unicodedata.normalize("NFKC", text),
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
    return float("nan") if is_gap(cell) else _with_thousands_marks(text.strip(), decimal)


def lone_number(cell: str) -> float | None:
    """The number in a cell that is read apart from its table, so that a comma counts as a point."""
    return to_number(cell.replace(",", "."))


@lru_cache(maxsize=100_000)
def _with_thousands_marks(text: str, decimal: str) -> float | None:
    if text and not text.strip("-0123456789.,'’ ") and len(text) < 30:
        from babel.numbers import parse_decimal

        grouped = re.sub("['’ ]", "," if decimal == "." else ".", text)
        with suppress(ValueError, ArithmeticError):
            return float(parse_decimal(grouped, LOCALES[decimal], strict=True))
    return None


def is_number(cell: str) -> bool:
    """Whether a cell holds a number, with either decimal mark."""
    if cell.replace(".", "", 1).removeprefix("-").isdecimal():  # Most cells, at little cost.
        return True
    marks = ",." if "," in cell else ".,"
    return not is_gap(cell) and any(to_number(cell, mark) is not None for mark in marks)


def as_word(cell: str) -> str | None:
    """A cell's text, or None for a gap. Among words, "none" and "-" are findings."""
    return None if is_gap(cell) and cell.strip().lower() not in FINDINGS else tidy(cell)


def find_decimal(
    cells: Iterable[str], separator: str, name: str, others: Iterable[str] = ()
) -> str:
    """The decimal mark of these cells. If they don't tell, the table's `others` may."""
    cells = [cell.strip() for cell in cells]
    marked = list(filter(MARKED.fullmatch, cells))
    usual = "," if separator == ";" else "."
    if not marked:
        return usual
    if votes := _votes(marked):
        return votes.most_common(1)[0][0]
    mark = marked[0][-4]
    # Thousands marks would leave every number under 1,000 without a mark.
    if len(marked) > 4 * sum(cell.isdigit() and cell != "0" for cell in cells):
        return mark
    votes = _votes(filter(is_number, filter(MARKED.fullmatch, others)))
    if len(votes) == 1 and votes.total() >= 5:
        return votes.popitem()[0]
    has_unmarked_thousands = any(cell.isdigit() and len(cell) > 3 for cell in cells)
    if separator == "," or (mark == usual and has_unmarked_thousands):
        return usual
    raise InputError(
        f"In {name}, {marked[0]} could have a decimal mark or a thousands mark. "
        "Say which mark is the decimal one with --decimal point or --decimal comma."
    )


def _votes(numbers: Iterable[str]) -> Counter[str]:
    return Counter(map(_decimal_mark, islice(filterfalse(EITHER.fullmatch, numbers), 1000)))


def _decimal_mark(number: str) -> str:
    """The last mark in a number, unless it is there twice, as in 1.234.567."""
    last, other = sorted(".,", key=number.rfind, reverse=True)
    return last if number.count(last) == 1 else other
