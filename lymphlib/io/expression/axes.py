"""Which way an expression table lies, and what its samples and genes are called."""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, require_unique
from lymphlib.io.expression.draft import Draft
from lymphlib.io.tables.cells import GAPS, header_key
from lymphlib.io.tables.features import listed
from lymphlib.io.tables.names import (
    SUMMARY,
    are_among,
    are_serial,
    count_genes,
    is_descriptive,
    names_genes,
    names_samples,
)
from lymphlib.io.tables.orientation import find_side


def drop_ignored_columns(draft: Draft) -> None:
    """Drop the columns that the user named, and note any name that the table doesn't have."""
    hints, headers = draft.hints, [*draft.text, *draft.table]
    for name in [*listed(hints.ignore), *listed(hints.keep), *listed(hints.sample_column)]:
        if not are_among([*headers, *pd.unique(draft.text.to_numpy().ravel())], name).any():
            draft.notes.append(f"No row or column of {draft.name} is called {name}.")
    ignored = are_among(draft.text.columns, hints.ignore)
    draft.note_unused(draft.text.columns[ignored])
    draft.text = draft.text.loc[:, ~ignored]


def label_axes(draft: Draft) -> None:
    """Make the table samples × genes, without what is empty, unnamed, a total or to be ignored."""
    hints, text = draft.hints, draft.text
    stated = np.flatnonzero(are_among(text.columns, hints.sample_column)).tolist()
    side = "columns" if stated else None
    draft.genes_in = _find_genes(draft, hints.genes_in or draft.genes_in or side)
    if draft.genes_in == "rows":
        used, named = [_gene_column(draft)], "genes"
        draft.table.index = _gene_names(text, used[0])
        draft.table = draft.table.T
    else:
        used, named = stated or _sample_column(draft), "samples"
        names = map(" ".join, text.iloc[:, used].to_numpy()) if used else range(1, len(text) + 1)
        draft.table.index = pd.Index(names).astype(str)
    draft.table.index.name = "sample"
    if not used:
        draft.notes.append("The samples have no names, so they are numbered.")
    elif text.shape[1] > 1:
        headers = " and ".join(text.columns[used]) or "the first column"
        draft.notes.append(f"The {named} are named by {headers}.")
    draft.note_unused(text.columns.delete(used))

    draft.leave_out_empty()
    if "" in draft.table.index:
        raise InputError(f"In {draft.name}, a sample has values but no name.")
    for what in ["sample", "gene"]:
        draft.leave_out(what, are_among(draft.names(what), hints.ignore), "as you asked")
        names = draft.names(what)
        unnamed = names.str.fullmatch(SUMMARY) | (names == "")
        draft.leave_out(what, unnamed & ~are_among(names, hints.keep), "with no name, or totals")
    cure = (
        "Rename or remove the repeats, or name columns that tell them apart with --sample-column."
    )
    require_unique(draft.table.index, f"samples of {draft.name}", cure)


def _find_genes(draft: Draft, stated: str | None) -> str:
    labels = [(header, column.tolist()) for header, column in draft.text.items()]
    columns = draft.table.columns.tolist()
    if labels or stated:
        return find_side("genes", stated, labels, columns, draft.name)
    if (len(draft.table) > len(columns) or are_serial(columns)) and not count_genes(columns):
        raise InputError(f"{draft.name} names no genes, in its header or in a first column.")
    return "columns"


def _gene_column(draft: Draft) -> int:
    """Known symbols go before a header that says "symbol", and that before one of ids."""
    if draft.text.empty:
        raise InputError(f"{draft.name} has no column of gene names.")

    def merit(at: int) -> tuple[bool, bool, bool]:
        key, names = header_key(draft.text.columns[at]), draft.text.iloc[:, at]
        return (
            count_genes(names, ids=False) > 0,
            "symbol" in key and names_genes(key),
            names_genes(key),
        )

    return max(range(draft.text.shape[1]), key=merit) if draft.text.shape[1] > 1 else 0


def _gene_names(text: pd.DataFrame, at: int) -> pd.Index:
    """One column's names. Its gaps take the first column's ids, unless those count the rows."""
    names, ids = text.iloc[:, at], text.iloc[:, 0]
    has_ids = at and list(ids[:3]) not in (["0", "1", "2"], ["1", "2", "3"])
    return pd.Index(names.mask(names.str.lower().isin(GAPS), ids if has_ids else ""))


def _sample_column(draft: Draft) -> list[int]:
    """A column such as "sample"; else the table's first; else any with distinct names; or none."""
    text = draft.text
    named = [at for at, header in enumerate(text) if names_samples(header)]
    distinct = [at for at in range(text.shape[1]) if text.iloc[:, at].is_unique]
    first = [0] if list(text)[:1] == [draft.corner] and not is_descriptive(draft.corner) else []
    return [*(at for at in named if at in distinct), *named, *first, *distinct][:1]
