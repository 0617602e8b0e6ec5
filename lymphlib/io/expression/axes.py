"""Which way an expression table lies, and what its samples and genes are called."""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some, require_unique
from lymphlib.io.expression.gaps import note_left_out, without_empty
from lymphlib.io.expression.hints import Hints
from lymphlib.io.expression.matrix import Matrix
from lymphlib.io.tables.cells import header_key, is_gap
from lymphlib.io.tables.features import listed
from lymphlib.io.tables.names import (
    SUMMARY,
    are_among,
    are_serial,
    count_genes,
    names_genes,
    names_samples,
)
from lymphlib.io.tables.orientation import find_side

REPEATS_CURE = (
    "Rename or remove the repeats, or name a column that tells them apart with --sample-column."
)


def label_axes(
    matrix: Matrix, hints: Hints, name: str, notes: list[str]
) -> tuple[pd.DataFrame, str]:
    """The matrix as samples × genes, without totals; and whether its genes were in rows or columns.

    The genes' index is named as their column was in the file.
    """
    headers = list(map(str, matrix.text))
    text = matrix.text.set_axis(headers, axis=1).loc[:, ~are_among(headers, hints.ignore)]
    stated = text.loc[:, are_among(list(text), hints.sample_column)]
    side = hints.genes_in or matrix.genes_in or (None if stated.empty else "columns")
    genes_in = _find_genes(matrix, text, side, name)
    if genes_in == "rows":
        genes, used = _gene_labels(text, name)
        values, samples, named = matrix.values.T, matrix.columns, "genes"
    else:
        samples, used = _sample_labels(text, stated, matrix.starts_with_names)
        values, genes, named = matrix.values, matrix.columns, "samples"
    if not used:
        notes.append("The samples have no names, so they are numbered.")
    unused = [header for header in headers if header and header not in used]
    if unused:
        role = f"The {named} are named by {' and '.join(used) or 'the first column'}. " * bool(used)
        notes.append(f"{role}Set aside what isn't expression: {name_some(unused, 12)}.")
    for wanted in [*listed(hints.ignore), *listed(hints.keep), *listed(hints.sample_column)]:
        if not are_among([*headers, *matrix.used, *samples, *genes], wanted).any():
            notes.append(f"No row or column of {name} is called {wanted}.")

    columns = pd.Index(genes, name=used[0] if genes_in == "rows" else "")
    table = pd.DataFrame(values, pd.Index(samples, name="sample"), columns, copy=False)
    table = without_empty(table, name, notes)
    if "" in table.index:
        raise InputError(f"In {name}, a sample has values but no name.")
    kept_samples = _to_keep("sample", table.index, hints, notes)
    kept_genes = _to_keep("gene", table.columns, hints, notes)
    if not (kept_samples.all() and kept_genes.all()):
        table = without_empty(table.loc[kept_samples, kept_genes], name, notes)
    require_unique(table.index, f"samples of {name}", REPEATS_CURE)
    return table, genes_in


def _to_keep(what: str, names: pd.Index, hints: Hints, notes: list[str]) -> np.ndarray:
    """Which samples or genes have a name, and are no totals. Notes name the rest."""
    named = np.array([bool(name) and not SUMMARY.fullmatch(name) for name in names], dtype=bool)
    named |= are_among(names, hints.keep)
    ignored = are_among(names, hints.ignore)
    note_left_out(names[ignored], what, "as you asked", notes)
    note_left_out(names[~named], what, "with no name, or totals", notes)
    return named & ~ignored


def _find_genes(matrix: Matrix, text: pd.DataFrame, stated: str | None, name: str) -> str:
    labels = [(str(header), list(column)) for header, column in text.items()]
    if labels or stated:
        return find_side("genes", stated, labels, matrix.columns, name)
    are_samples = len(matrix.values) > len(matrix.columns) or are_serial(matrix.columns)
    if are_samples and not count_genes(matrix.columns):
        raise InputError(f"{name} names no genes, in its header or in a first column.")
    return "columns"


def _gene_labels(text: pd.DataFrame, name: str) -> tuple[list[str], list[str]]:
    """Symbols where the table has them, and its first ids where it has none; and their header."""
    if text.empty:
        raise InputError(f"{name} has no column of gene names.")
    columns = [list(column) for _, column in text.items()]
    keys = list(map(header_key, text))

    def merit(at: int) -> tuple[bool, ...]:
        has_symbols = len(columns) > 1 and count_genes(columns[at], ids=False) > 0
        says_symbol = "symbol" in keys[at] and names_genes(keys[at])
        return has_symbols, says_symbol, names_genes(keys[at])

    best = max(range(len(columns)), key=merit)
    # A row counter stands for no gene, and a gene with no name at all is left out.
    ids = columns[0] if best and not _counts_rows(columns[0]) else [""] * len(columns[0])
    pairs = zip(columns[best], ids, strict=True)
    return [other if is_gap(label) else label for label, other in pairs], [text.columns[best]]


def _sample_labels(
    text: pd.DataFrame, stated: pd.DataFrame, starts_with_names: bool
) -> tuple[list[str], list[str]]:
    """The samples' names, and the headers of the columns that give them."""
    if not stated.empty:
        return list(map(" ".join, stated.to_numpy())), list(stated)
    named = [at for at, header in enumerate(text) if names_samples(header)]
    distinct = [at for at in range(text.shape[1]) if text.iloc[:, at].is_unique]
    first = [0] if starts_with_names else []
    for at in [*(at for at in named if at in distinct), *named, *first, *distinct]:
        return list(text.iloc[:, at]), [text.columns[at]]
    return [str(row + 1) for row in range(len(text))], []


def _counts_rows(labels: list[str]) -> bool:
    return labels[:3] in (["0", "1", "2"], ["1", "2", "3"])
