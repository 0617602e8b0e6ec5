"""Which way a table lies: whether its rows or its columns are the samples."""

from collections.abc import Iterator, Sequence

from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.names import (
    EVENT_HEADER,
    are_serial,
    count_genes,
    look_like_arms,
    look_like_samples,
    names_genes,
    names_samples,
)

Names = Sequence[str]
Labels = Sequence[tuple[str, Names]]


def find_side(what: str, stated: str | None, labels: Labels, columns: Names, name: str) -> str:
    """Whether `what`, "genes" or "events", are in the "rows" or the "columns".

    `labels` holds the header and the cells of each column that may name the rows. The first clue
    that tells rows from columns decides.
    """
    if stated not in {None, "rows", "columns"}:
        raise InputError(f"The {what} are in 'rows' or 'columns', not {stated!r}.")
    if stated:
        return stated
    for for_rows, for_columns in _clues(what, labels, columns):
        if for_rows != for_columns:
            return "rows" if for_rows > for_columns else "columns"
    raise InputError(
        f"In {name}, the {what} could be the rows ({name_some(labels[0][1], 2)}) or the columns "
        f"({name_some(columns, 2)}). Say which with --{what}-in rows or --{what}-in columns."
    )


def _clues(what: str, labels: Labels, columns: Names) -> Iterator[tuple[int, int]]:
    """How much each clue speaks for the rows and for the columns, the surest clue first."""
    corner, rows = labels[0]
    yield max(_known(what, cells) for _, cells in labels), _known(what, columns)
    yield look_like_samples(columns), look_like_samples(rows)

    heads_features = any(names_genes(header) for header, _ in labels)
    heads_features |= bool(EVENT_HEADER.fullmatch(header_key(corner)))
    yield heads_features, names_samples(corner) and (what, header_key(corner)) != ("genes", "id")

    # Cohorts are smaller than genomes, but can be larger than a list of events.
    far_longer = 2 * min(len(rows), len(columns)) if what == "genes" else float("inf")
    yield len(rows) >= max(5000, far_longer), len(columns) >= max(5000, far_longer)
    yield are_serial(columns), are_serial(rows)
    yield len(rows) >= max(1000, far_longer), len(columns) >= max(1000, far_longer)


def _known(what: str, names: Names) -> int:
    return 3 if what == "events" and look_like_arms(names) else min(count_genes(names), 3)
