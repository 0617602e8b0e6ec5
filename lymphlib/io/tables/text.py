"""Open any file: as text, gzipped or not; as a sheet's text; or as the table of an R file."""

import codecs
import gzip
import io
import os
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.io.tables.unread import refuse_unread
from lymphlib.io.tables.workbook import WORKBOOK_MARKS, read_sheet

FilePath = str | os.PathLike[str]
TableSource: TypeAlias = FilePath | pd.DataFrame

MOST_BYTES, MOST_R_BYTES = 4 * 10**9, 10**8
# Tables shrink to a third, and sparse ones to a hundredth. Far more is padding, not data.
MOST_PACKING, CHUNK_BYTES = 300, 2**23
GZIP_MARK = b"\x1f\x8b"
ENCODINGS = ["utf_16", "utf_16_le", "cp1252", "cp932", "cp949", "gb18030"]
R_FILES = {".rda", ".rdata", ".rds"}


@dataclass(frozen=True)
class Source:
    """What a file holds: text as UTF-8 with plain line ends, or a DataFrame."""

    name: str
    content: bytes | pd.DataFrame
    is_sheet: bool = False

    def lines(self) -> Iterator[str]:
        """For formats that are defined line by line. A DataFrame has no lines."""
        text = self.content if isinstance(self.content, bytes) else b""
        return io.TextIOWrapper(io.BytesIO(text), "utf-8", "replace", newline="\n")

    def first_line(self) -> str:
        """The first line that isn't blank."""
        return next(filter(str.strip, self.lines()), "")


def load(source: TableSource) -> Source:
    """What a file holds. ``book.xlsx#Sheet`` names one sheet of a workbook."""
    if isinstance(source, pd.DataFrame):
        return Source("the table", source)
    file, sheet = Path(source).expanduser(), None
    if "#" in file.name and not file.exists():
        stem, _, sheet = str(file).rpartition("#")
        file = Path(stem)
    if not file.is_file():
        problem = "is not a regular file" if file.exists() else "does not exist"
        raise InputError(f"{source} {problem}.")
    try:
        return _opened(file, sheet, Path(source).name)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{file.name} is cut off or damaged: {error}.") from error
    except OSError as error:
        raise InputError(f"{file.name} can't be read: {error}.") from error


def _opened(file: Path, sheet: str | None, name: str) -> Source:
    is_r = file.suffix.lower() in R_FILES
    _check_size(file, file.stat().st_size, MOST_R_BYTES if is_r else MOST_BYTES)
    if is_r:
        return Source(name, _r_table(file))
    data = file.read_bytes()
    if data.startswith(GZIP_MARK):
        data = _unpacked(data, file)
    if not data.startswith(b"^"):  # A SOFT file is read for its platform, and refused elsewhere.
        refuse_unread(data[:1000], file.name)
    if data.startswith(WORKBOOK_MARKS):
        return Source(name, read_sheet(data, sheet, file.name), is_sheet=True)
    data = _as_utf8(data, file.name).removeprefix(codecs.BOM_UTF8)
    return Source(name, _with_plain_line_ends(data) if b"\r" in data else data)


def _check_size(file: Path, size: int, most: int) -> None:
    if size > most:
        raise InputError(f"{file.name} is past the limit of {most / 1e9:g} GB.")


def _unpacked(data: bytes, file: Path) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with gzip.open(packed) as stream:
        while unpacked.write(stream.read(CHUNK_BYTES)):
            _check_size(file, unpacked.tell(), MOST_BYTES)
            if unpacked.tell() > CHUNK_BYTES + MOST_PACKING * packed.tell():
                raise InputError(
                    f"{file.name} is past the limit for a gzip: it unpacks to over {MOST_PACKING} "
                    "times its size, so it is nearly all padding. If it is a table, unpack it."
                )
    return unpacked.getvalue()


def _as_utf8(data: bytes, name: str) -> bytes:
    """UTF-8 as it is, and any other text as charset-normalizer reads it.

    That library judges text as prose, so it would take some tables in UTF-8 for Japanese, and by
    default reject others as too messy.
    """
    with suppress(UnicodeDecodeError):
        if b"\0" not in data and (data.isascii() or data.decode()):
            return data
    from charset_normalizer import from_bytes

    found = from_bytes(data, cp_isolation=ENCODINGS, threshold=10, steps=1, chunk_size=10**5).best()
    if found is None or "\0" in str(found):
        raise InputError(f"{name} holds zero bytes or mixes encodings. Save it as UTF-8 text.")
    return str(found).encode()


def _with_plain_line_ends(data: bytes) -> bytes:
    """A lone carriage return ends a line only where most lines end so. Elsewhere it is a stray."""
    data = re.sub(rb"\r\r?\n", b"\n", data)
    return data.replace(b"\r", b"\n" if data.count(b"\r") >= data.count(b"\n") else b"")


def _r_table(file: Path) -> pd.DataFrame:
    import rdata

    try:
        with warnings.catch_warnings(action="ignore"):  # Tibbles fall back to data frames.
            content = rdata.read_rds(file, default_encoding="utf8")
    except Exception as error:  # rdata has no error class of its own.
        raise InputError(f"{file.name} can't be read as R data. Export it as CSV.") from error
    objects = content.values() if isinstance(content, dict) else [content]
    tables = [found for found in objects if getattr(found, "ndim", 0) == 2]
    if len(tables) != 1 or isinstance(tables[0], np.ndarray):
        raise InputError(f"{file.name} must hold one data frame or named matrix. Export it as CSV.")
    table = tables[0].to_pandas() if hasattr(tables[0], "to_pandas") else tables[0]
    table = table.where(table.notna())  # R's NA is a kind of NaN that makes numpy warn.
    has_row_names = table.index.inferred_type == "string"
    return table.rename_axis("") if has_row_names else table.reset_index(drop=True)
