"""Which way a table lies: whether its rows or its columns are the samples."""

import re
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.names import EVENT_HEADER, PEEK, count_genes, names_genes, names_samples

SAMPLE_ID = re.compile(r"GSM\d+.*|TCGA[-._].+|[SE]RR\d+.*|(sample|patient|case|tumou?r).*", re.I)
ARM = re.compile(r".*(?<![a-z\d])(chr)?(\d\d?|[xy])[pq](?![a-z]).*", re.I)
SERIAL = re.compile(r"(\D*)\d+")


def find_side(
    what: str, stated: str | None, text: pd.DataFrame, columns: list[str], name: str
) -> str:
    """Whether `what`, "genes" or "events", are in the "rows" or the "columns".

    `text` holds the columns that may name the rows. The first clue that favours a side decides.
    """
    if stated not in {None, "rows", "columns"}:
        raise InputError(f"The {what} are in 'rows' or 'columns', not {stated!r}.")
    if stated:
        return stated
    for for_rows, for_columns in _clues(what, text, columns):
        if for_rows != for_columns:
            return "rows" if for_rows > for_columns else "columns"
    raise InputError(
        f"In {name}, the {what} could be the rows ({name_some(text.iloc[:, 0], 2)}) or the columns "
        f"({name_some(columns, 2)}). Say which with --{what}-in rows or --{what}-in columns."
    )


def are_serial(names: list[str]) -> bool:
    """Whether the names are numbered as samples are: S1, S2, S7, or 1, 2, 3."""
    stems = Counter(found[1].lower() for found in map(SERIAL.fullmatch, names) if found)
    if stems.total() < len(names) or len(stems) > 3:
        return False
    if "" in stems:
        numbers = [int(name) for name in names if name.isdigit()]
        return max(numbers) - min(numbers) < 2 * len(names)
    return not any(re.match(r"[ge][\W_]*$|.*(gene|probe|feature|event)", stem) for stem in stems)


def _clues(what: str, text: pd.DataFrame, columns: list[str]) -> Iterator[tuple[int, int]]:
    """How much each clue speaks for the rows and for the columns, the surest clue first."""

    def known(names: list[str]) -> int:
        return 3 if what == "events" and _share(ARM, names) > 0.25 else min(count_genes(names), 3)

    corner, rows = header_key(text.columns[0]), text.iloc[:, 0].tolist()
    yield max(known(cells.tolist()) for _, cells in text.items()), known(columns)
    yield _share(SAMPLE_ID, columns) > 0.5, _share(SAMPLE_ID, rows) > 0.5
    heads_features = any(map(names_genes, text)) or bool(EVENT_HEADER.fullmatch(corner))
    yield heads_features, names_samples(corner) and (what, corner) != ("genes", "id")
    # Cohorts are smaller than genomes, but can be larger than a list of events.
    far_longer = 2 * min(len(rows), len(columns)) if what == "genes" else float("inf")
    yield len(rows) >= max(5000, far_longer), len(columns) >= max(5000, far_longer)
    yield are_serial(columns), are_serial(rows)
    yield len(rows) >= max(1000, far_longer), len(columns) >= max(1000, far_longer)


def _share(pattern: re.Pattern[str], names: list[str]) -> float:
    return sum(bool(pattern.fullmatch(name)) for name in names[:PEEK]) / len(names[:PEEK])
