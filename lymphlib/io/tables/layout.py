"""Find a table in a file: its separator, its header and where its rows start."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from statistics import mode

from lymphlib.errors import InputError, counted
from lymphlib.io.tables.cells import find_decimal, is_number, tidy
from lymphlib.io.tables.names import names_ids
from lymphlib.io.tables.text import Source
from lymphlib.io.tables.unread import refuse_unread

SEPARATORS = "\t;,| "
DECIMAL_MARKS = {"point": ".", "comma": ","}
HEAD_LINES, FEWEST_HEAD_LINES, HEAD_CHARACTERS = 200, 8, 60_000
MOST_LINES_ABOVE, MOST_COLUMNS = 100_000, 1_000_000
PEEK = 200  # Cells of a row that are enough to tell what kind of row it is.


@dataclass(frozen=True)
class Layout:
    """`head` holds the file's first rows, and the table's own begin at number `start`."""

    name: str
    source: Source
    separator: str
    head: list[list[str]]
    header: list[str]
    start: int
    notes: list[str]

    @property
    def first_rows(self) -> list[list[str]]:
        return list(filter(_width, self.head[self.start :]))

    def headless(self) -> list[str]:
        """What was taken for the header, as the first row of a format that has no header."""
        row = self.head[self.start - 1]
        return [cell.strip() for cell in row[: _width(row)]]

    def headed(self, header: list[str], start: int | None = None) -> "Layout":
        """The table under another header. Unless `start` says otherwise, ours was its first row."""
        start = self.start - 1 if start is None else start
        return replace(self, header=list(map(tidy, header)), start=start, notes=[])

    def rows(self) -> Iterator[list[str]]:
        """The table's rows, without empty ones, comments and repeats of the header."""
        every_row = split_rows(self.source.lines(), self.separator, self.name)
        for row in islice(every_row, self.start, None):
            if "\n" in "".join(row):
                self._check_line_breaks(row)
            if _width(row) and row != self.header:
                is_comment = row[0].startswith("#") and _width(row) < len(self.header) / 2 + 1
                if not is_comment or any(map(is_number, row[1:])):
                    yield row

    def decimal(self, stated: str | None, cells: Sequence[str]) -> str:
        """The decimal mark: the one stated, else the one that `cells` use."""
        if stated not in {None, *DECIMAL_MARKS}:
            raise InputError(f"The decimal mark is 'point' or 'comma', not {stated!r}.")
        # A sheet's numbers have a point, unless they were typed as text.
        if self.source.is_sheet and any("." in c and is_number(c) and "," not in c for c in cells):
            return "."
        if stated:
            return DECIMAL_MARKS[stated]
        others = () if self.source.is_sheet else chain(*self.first_rows)
        return find_decimal(cells, self.separator, self.name, others)

    def _check_line_breaks(self, row: list[str]) -> None:
        """A quoted cell may hold line breaks, but not whole rows of the table."""
        lines = [line.split(self.separator) for line in self.separator.join(row).splitlines()]
        are_rows = 2 * sum(len(line) >= len(self.header) for line in lines) > len(lines) > 1
        if are_rows and (len(lines) > 2 or any(map(is_number, lines[1]))):
            raise InputError(f"In {self.name}, a quote in the row of {lines[0][0]} stays open.")


def find_layout(source: Source) -> Layout:
    """Look at the first rows. A header that is one field short, as R writes it, is padded."""
    refuse_unread(source.first_line()[:100].encode(), source.name)
    lines = _first_lines(source)
    separator = "\t" if source.is_sheet else _separator(lines)
    head = list(islice(split_rows(source.lines(), separator, source.name), len(lines)))
    filled = [at for at, row in enumerate(head) if _width(row)]
    if not filled:
        raise InputError(f"{source.name} is empty.")
    at = _header_position(head, filled)
    header, below = list(map(tidy, head[at])), list(filter(_width, head[at + 1 :]))
    if not below:
        raise InputError(f"{source.name} has no rows below its header.")
    header[0] = header[0].lstrip("# ")
    are_wider = 2 * sum(_width(row) == _width(header) + 1 for row in below) > len(below)
    if header[0] and not header[-1] and are_wider:  # A spreadsheet pads R's header on the right.
        header.pop()
    one_longer = [row for row in below if len(row) == len(header) + 1]
    if 2 * len(one_longer) > len(below) and any(row[-1].strip() for row in one_longer):
        header.insert(0, "")
    skipped = filled.index(at)
    notes = [f"Skipped {counted(skipped, 'line')} above the header."] if skipped else []
    return Layout(source.name, source, separator, head, header, at + 1, notes)


def _first_lines(source: Source) -> list[str]:
    lines: list[str] = []
    filled = size = 0
    for line in islice(source.lines(), MOST_LINES_ABOVE):
        lines.append(line)
        if line.strip(" \t;,\n") and not line.startswith("#"):
            filled, size = filled + 1, size + len(line)
        if filled >= HEAD_LINES or (filled >= FEWEST_HEAD_LINES and size > HEAD_CHARACTERS):
            break
    return lines


def split_rows(lines: Iterable[str], separator: str, name: str) -> Iterator[list[str]]:
    """The cells of each row of text."""

    def checked(line: str) -> str:
        if len(line) > MOST_COLUMNS and line.count(separator) > MOST_COLUMNS:
            raise InputError(f"{name} is past the limit of {MOST_COLUMNS:,} columns.")
        return line.strip() + "\n" if separator == " " else line

    try:
        yield from csv.reader(map(checked, lines), delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(f"{name} can't be read: {error}.") from error


def _separator(head: list[str]) -> str:
    """The mark that is in most lines. Between several, such as "," and ";", clevercsv decides."""
    lines = [line[:3000].strip(" \n") for line in head if line.strip() and line[0] != "#"]
    counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    marks = [mark for mark in SEPARATORS if counts[mark] >= 0.6 * max(counts.values())]
    if len(marks) == 1 or marks[0] == "\t":
        return marks[0]
    import clevercsv  # Its import alone takes as long as reading a large table.

    dialect = clevercsv.Sniffer().detect("\n".join(lines[:30]), delimiters=marks)
    return (dialect and dialect.delimiter) or marks[0]


def _width(row: list[str]) -> int:
    """The length of a row without the empty cells at its end."""
    return next((at + 1 for at in reversed(range(len(row))) if row[at].strip()), 0)


def _header_position(rows: list[list[str]], filled: list[int]) -> int:
    """The first row about as full as the table, unless it is a comment or a title."""
    width = mode(_width(rows[at]) for at in filled[len(filled) // 2 :])
    wide = [at for at in filled if _width(rows[at]) >= width - 1]
    full = [at for at in wide if 2 * sum(map(bool, map(str.strip, rows[at]))) >= width]
    for at, following in pairwise(full):
        if not _is_above_header(rows[at], rows[following], is_apart=following > at + 1):
            return at
    return full[-1] if full else filled[0]


def _is_above_header(row: list[str], following: list[str], is_apart: bool) -> bool:
    """Whether a row that is wide enough to be the header is a title, a comment or group labels."""
    is_narrower = _width(row) < _width(following)
    is_padded_title = _width(row) == 1 and is_narrower and len(row) == len(following)
    if is_padded_title or (names_ids(following[0]) and not any(map(names_ids, row[:PEEK]))):
        return True
    if any(map(is_number, following[:PEEK])):
        return row[0].startswith("#") and following[0].startswith("#")
    labels, names = (list(filter(None, cells[:PEEK])) for cells in (row, following))
    are_groups = 2 * len(set(labels)) < len(labels) and len(set(names)) == len(names)
    is_title = is_narrower and (is_apart or " " in row[0].strip())
    return are_groups or is_title or row[0].startswith("#")
