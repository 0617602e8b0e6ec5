"""GEO's series matrix: lines that describe the samples, then one table of values."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import pandas as pd

from lymphlib.errors import InputError
from lymphlib.io.expression.draft import Draft, Hints
from lymphlib.io.expression.matrix import read_matrix
from lymphlib.io.tables.cells import as_word, tidy
from lymphlib.io.tables.layout import find_layout, split_rows
from lymphlib.io.tables.text import FilePath, Source, load

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"
KEPT_FIELDS = {"title": "title", "source_name_ch1": "source", "platform_id": "platform"}
# A key can hold its own legend, as in "status (0: alive; 1: dead): 1".
OUTSIDE_BRACKETS = r"(?![^(\[]{0,200}[)\]])"


def is_series(source: Source) -> bool:
    """Whether a file starts as a series matrix does."""
    return source.first_line().startswith(("!Series_", "!Sample_", "!series_matrix"))


def read_series_matrix(path: FilePath) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A series' values as they were deposited (samples × probes), and its samples.

    The samples have a `title`, `source` and `platform`, and a column per characteristic, found by
    its name: a sample that lacks one has a gap, and their order doesn't matter.
    """
    source = load(path)
    samples, draft = series_samples(source), series_values(source, Hints())
    draft.table.index = pd.Index(draft.text.iloc[:, 0], name="feature")
    values = draft.table.T.rename_axis("sample")
    return values, samples.reindex(values.index)


def series_values(source: Source, hints: Hints) -> Draft:
    """The table between the marks for its beginning and its end."""
    text = source.content if isinstance(source.content, bytes) else b""
    table, end, _ = text.partition(BEGIN.encode())[2].lstrip().partition(END.encode())
    if table and not end:
        raise InputError(f"{source.name} is cut off: its table has no end mark.")
    if table.count(b"\n") < 2:
        raise InputError(
            f"{source.name} has no expression table. For sequencing, GEO keeps the values in the "
            "series' supplementary files: give one of those, and this file as --clinical."
        )
    layout = find_layout(Source(source.name, table))
    draft = read_matrix(layout, replace(hints, decimal="point"), n_labels=1)
    return replace(draft, genes_in="rows")


def series_samples(source: Source) -> pd.DataFrame:
    """What the lines above the table say of each sample."""
    fields: dict[str, list[str]] = {}
    characteristics: dict[str, list[list[str]]] = {}
    for line in _description(source.lines()):
        if line.startswith("!Sample_"):
            key, *cells = next(split_rows([line], "\t", source.name))
            key = key.removeprefix("!Sample_")
            if key.startswith("characteristics_"):
                characteristics.setdefault(key[-3:], []).append(cells)
            fields.setdefault(key, cells)
    accessions = list(filter(None, fields.get("geo_accession", [])))
    # Submitters spell one key in several cases; the first spelling names the column.
    spelling: dict[str, str] = {}
    records = []
    for at in range(len(accessions)):
        kept = [key for key in KEPT_FIELDS if key in fields]
        record = {KEPT_FIELDS[key]: "".join(fields[key][at : at + 1]) for key in kept}
        for channel, rows in characteristics.items():
            found = _characteristics([row[at] for row in rows if at < len(row)])
            record |= {_column_name(key, channel): value for key, value in found.items()}
        records.append({spelling.setdefault(k.lower(), k): as_word(v) for k, v in record.items()})
    return pd.DataFrame(records, pd.Index(accessions, name="sample"))


def _description(lines: Iterator[str]) -> list[str]:
    """The lines above the table. Each starts with "!", unless a stray line break has cut it."""
    whole = [""]
    for line in takewhile(lambda line: not line.startswith(BEGIN), lines):
        if line.startswith("!"):
            whole.append("")
        whole[-1] += line.rstrip("\n")
    return whole


def _column_name(key: str, channel: str) -> str:
    if channel != "ch1":
        return f"{key} ({channel})"
    is_taken = key.lower() in {"sample", *KEPT_FIELDS.values()}
    return f"{key} (characteristic)" if is_taken else key


def _characteristics(cells: list[str]) -> dict[str, str]:
    """Split ``key: value`` cells, also ``a: 1; b: 2`` and ``Clinical info: key: value``."""
    pairs: list[tuple[str, str]] = []
    for cell in filter(str.strip, cells):
        pieces = [piece for piece in re.split(f";{OUTSIDE_BRACKETS}", cell) if piece.strip()]
        pairs += map(_key_and_value, pieces if all(":" in piece for piece in pieces) else [cell])
    uses = Counter(key for key, _ in pairs)
    found: dict[str, str] = {}
    for key, value in pairs:
        if (uses[key] > 1 or key.lower() == "clinical info") and ": " in value:
            key, value = _key_and_value(value)
        found[key] = f"{found[key]}; {value}" if key in found else value
    return found


def _key_and_value(text: str) -> tuple[str, str]:
    """GEO's mark is a colon and a space, but some submitters leave out the space."""
    for mark in [rf":\s{OUTSIDE_BRACKETS}", f":{OUTSIDE_BRACKETS}", ":"]:
        found = re.search(mark, text)
        if found:
            return tidy(text[: found.start()]), tidy(text[found.end() :])
    return "characteristics", tidy(text)
