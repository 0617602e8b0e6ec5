"""The cells of a workbook's one table: xlsx, xlsb, xls or ods."""

import csv
import io
import zipfile
from datetime import date

from lymphlib.errors import InputError, name_some

WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MOST_WORKBOOK_BYTES = 10**9  # Unpacked. A workbook is held in memory whole.


def read_sheet(data: bytes, sheet: str | None, name: str) -> bytes:
    """The named sheet, or else the only sheet with a table, as text with tabs."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as parts:
                if sum(part.file_size for part in parts.infolist()) > MOST_WORKBOOK_BYTES:
                    raise InputError(f"{name} is past the limit of 1 GB, once it is unpacked.")
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(f"{name} has only the sheets {name_some(book.sheet_names)}.")
            wanted = [sheet] if sheet else book.sheet_names
            sheets = [book.get_sheet_by_name(one, load_merged_cells=False) for one in wanted]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} can't be read as a workbook: {error}. If it is an archive, unpack it. If a "
            "stray cell lies far outside the table, delete it."
        ) from error
    tables = [found for found in sheets if min(found.height, found.width) > 1] or sheets[:1]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on several sheets: {name_some(t.name for t in tables)}. "
            f"Name one, as in '{name}#{tables[0].name}'."
        )
    rows, text = (row for row in tables[0].iter_rows() if any(row) or 0 in row), io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(cell: object) -> str:
    if isinstance(cell, date):
        return f"{cell:%Y-%m-%d}"
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return " ".join(str(cell).splitlines())  # A break within a cell must not end its row.
