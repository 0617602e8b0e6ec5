"""Which way an expression table lies, and what its samples and genes are called."""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, require_unique
from lymphlib.io.expression.draft import Draft
from lymphlib.io.tables.cells import GAPS
from lymphlib.io.tables.features import are_among, listed
from lymphlib.io.tables.names import SUMMARY, count_genes, counts_rows, gene_column, sample_column
from lymphlib.io.tables.orientation import are_serial, find_side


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
    side = hints.genes_in or draft.genes_in or ("columns" if stated else None)
    if text.empty:
        columns = draft.table.columns.tolist()
        is_tall = (len(text) > len(columns) or are_serial(columns)) and not count_genes(columns)
        if side == "rows" or (is_tall and not side):
            raise InputError(f"{draft.name} names no genes, in its header or in a first column.")
        side = side or "columns"
    draft.genes_in = find_side("genes", side, text, draft.table.columns.tolist(), draft.name)
    if draft.genes_in == "rows":
        used, named = [gene_column(text)], "genes"
        draft.table.index = _gene_names(text, used[0])
        draft.table = draft.table.T
    else:
        used, named = stated or sample_column(text, draft.corner), "samples"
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
    cure = "Rename or remove the repeats, or give --sample-column for what tells them apart."
    require_unique(draft.table.index, f"samples of {draft.name}", cure)


def _gene_names(text: pd.DataFrame, at: int) -> pd.Index:
    """One column's names. Its gaps take the first column's ids, unless those count the rows."""
    names, ids = text.iloc[:, at], text.iloc[:, 0]
    has_ids = at and not counts_rows(ids[:3])
    return pd.Index(names.mask(names.str.lower().isin(GAPS), ids if has_ids else ""))
