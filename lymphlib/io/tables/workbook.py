"""The cells of a workbook's one table: xlsx, xls or ods."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date

from lymphlib.errors import InputError, name_some

WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MOST_WORKBOOK_BYTES = 10**9  # Unpacked. A workbook is held in memory whole.
MOST_EMPTY_CELLS = 2_000_000
XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>/]*><[^/]')  # Filled ones.
ODS_TAG = re.compile(rb"<table:(?:covered-)?(table|table-row|table-cell)(\s[^>]*|/?)>")
ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')
XLS_DIMENSIONS = re.compile(rb"(?s)\0\x02\x0e\0..\0\0(...)\0.\0(..)\0\0")  # A BIFF8 record.
Extent = tuple[int, int, int]  # A sheet's number of filled cells, its last row and its last column.


def read_sheet(data: bytes, sheet: str | None, name: str) -> list[list[str]]:
    """The rows of the named sheet, or else of the only sheet with a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        # calamine takes memory for the whole rectangle around a sheet's cells, filled or not.
        for filled, rows, columns in _extents(data, name):
            if rows * columns > MOST_EMPTY_CELLS + 20 * filled:
                raise InputError(
                    f"{name} has a stray cell far outside its table: a sheet reaches as far as "
                    f"row {rows} and column {_letters(columns)}. Delete it."
                )
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(
                    f"{name} has no sheet {sheet}, only {name_some(book.sheet_names)}."
                )
            wanted = [sheet] if sheet else book.sheet_names
            sheets = [book.get_sheet_by_name(one, load_merged_cells=False) for one in wanted]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} can't be read as a workbook: {error}. If it is an archive, unpack it."
        ) from error
    tables = [found for found in sheets if min(found.height, found.width) > 1] or sheets[:1]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on several sheets: {name_some(t.name for t in tables)}. "
            f"Name one, as in '{name}#{tables[0].name}'."
        )
    return [list(map(_cell, row)) for row in tables[0].iter_rows() if any(row) or 0 in row]


def _extents(data: bytes, name: str) -> Iterator[Extent]:
    if not data.startswith(b"PK"):
        for rows, columns in XLS_DIMENSIONS.findall(data):  # A cell takes at least 6 bytes.
            yield len(data) // 6, int.from_bytes(rows, "little"), int.from_bytes(columns, "little")
        return
    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        if sum(part.file_size for part in parts.infolist()) > MOST_WORKBOOK_BYTES:
            raise InputError(f"{name} is past the limit of {MOST_WORKBOOK_BYTES / 1e9:g} GB.")
        for part in parts.namelist():
            if part == "xl/workbook.bin":
                raise InputError(f"{name} is a binary workbook (xlsb). Save it as xlsx.")
            if part == "content.xml":
                yield _ods_extent(parts.read(part))
            elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
                yield _xlsx_extent(parts.read(part))


def _xlsx_extent(xml: bytes) -> Extent:
    letters, last_row, filled = {b"A"}, b"1", 0
    for cell in XLSX_CELL.finditer(xml):
        letters.add(cell[1])
        last_row, filled = cell[2], filled + 1
    numbers = (sum((c - 64) * 26**at for at, c in enumerate(word[::-1])) for word in letters)
    return filled, int(last_row), max(numbers)


def _ods_extent(xml: bytes) -> Extent:
    """Of all sheets together. A run of equal rows or cells is written once, with its length."""
    filled = row = column = last_row = last_column = 0
    for tag in ODS_TAG.finditer(xml):
        run = ODS_REPEATS.search(tag[2])
        length = int(run[1]) if run else 1
        row = {b"table": 0, b"table-row": row + length}.get(tag[1], row)
        column = column + length if tag[1] == b"table-cell" else 0
        if b"value-type" in tag[2]:
            filled, last_row, last_column = filled + 1, max(last_row, row), max(last_column, column)
    return filled, last_row, last_column


def _letters(column: int) -> str:
    """A column's name in a spreadsheet: A to Z, then AA."""
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def _cell(cell: object) -> str:
    if isinstance(cell, date):
        return f"{cell:%Y-%m-%d}"
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
