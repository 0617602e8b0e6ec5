"""Which way an expression table lies, and what its samples and genes are called."""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some, require_unique
from lymphlib.io.tables.cells import header_key, is_gap
from lymphlib.io.tables.matrix import Matrix
from lymphlib.io.tables.names import (
    SUMMARY,
    are_serial,
    count_genes,
    is_trait,
    names_genes,
    names_samples,
)
from lymphlib.io.tables.orientation import find_side


def label_axes(matrix: Matrix, genes_in: str | None, name: str) -> tuple[pd.DataFrame, list[str]]:
    """The matrix as samples × genes, without its empty or summary rows and columns; and notes.

    The genes' index is named as their column was in the file.
    """
    genes_in = _find_genes(matrix, genes_in or matrix.genes_in, name)
    if genes_in == "rows":
        labels, used = _gene_labels(matrix, name)
        values, samples, genes = matrix.values.T, matrix.columns, labels
        header = str(matrix.text.columns[used])
    else:
        labels, used = _sample_labels(matrix)
        values, samples, genes = matrix.values, labels, matrix.columns
        header = ""
    notes = [] if used is not None else ["The samples have no names, so they are numbered."]
    if unused := [column for at, column in enumerate(matrix.text) if at != used and column]:
        notes.append(f"Set aside columns that aren't expression: {name_some(unused)}.")

    measured = ~np.isnan(values)
    if measured[[not sample for sample in samples]].any():
        raise InputError(f"In {name}, a sample has values but no name.")
    keep = [
        _to_keep("sample", samples, measured.any(axis=1), notes),
        _to_keep("gene", genes, measured.any(axis=0), notes),
    ]
    traits = list(filter(is_trait, genes))
    if 0 < len(traits) < len(genes) / 2:  # Else the word is part of how the genes are named.
        notes.append(f"Set aside traits that stand among the genes: {name_some(traits)}.")
        keep[1] &= ~pd.Index(genes).isin(traits)
    if not all(kept.any() for kept in keep):
        raise InputError(f"{name} holds no values under a sample's and a gene's name.")
    if not all(kept.all() for kept in keep):
        values = values[np.ix_(*keep)]
    index = pd.Index(samples, name="sample")[keep[0]]
    require_unique(index, f"samples of {name}", "Rename or remove the repeats.")
    table = pd.DataFrame(values, index, pd.Index(genes, name=header)[keep[1]], copy=False)
    shape = f"{len(table):,} samples × {table.shape[1]:,} genes, with genes in {genes_in}."
    return table, [shape, *matrix.notes, *notes]


def _to_keep(what: str, names: list[str], has_values: np.ndarray, notes: list[str]) -> np.ndarray:
    """Which samples or genes have values and a name, and are no totals. Notes name the rest."""
    named = np.array([bool(name) and not SUMMARY.fullmatch(name) for name in names], dtype=bool)
    reasons = {"no values": named & ~has_values, "no name, or totals": has_values & ~named}
    for why, dropped in reasons.items():
        if dropped.any():
            listed = name_some(names[at] or "(blank)" for at in np.flatnonzero(dropped))
            notes.append(f"Left out {dropped.sum():,} {what}(s) with {why}: {listed}.")
    return has_values & named


def _find_genes(matrix: Matrix, stated: str | None, name: str) -> str:
    labels = [(str(header), list(column)) for header, column in matrix.text.items()]
    if labels or stated:
        return find_side("genes", stated, labels, matrix.columns, name)
    are_samples = len(matrix.values) > len(matrix.columns) or are_serial(matrix.columns)
    if are_samples and not count_genes(matrix.columns):
        raise InputError(f"{name} names no genes, in its header or in a first column.")
    return "columns"


def _gene_labels(matrix: Matrix, name: str) -> tuple[list[str], int | None]:
    """Symbols where the table has them, and its first ids where it has none."""
    if matrix.text.empty:
        raise InputError(f"{name} has no column of gene names.")
    columns = [list(column) for _, column in matrix.text.items()]
    keys = [header_key(column) for column in matrix.text]

    def merit(at: int) -> tuple[bool, ...]:
        has_symbols = len(columns) > 1 and count_genes(columns[at], ids=False) > 0
        says_symbol = "symbol" in keys[at] and names_genes(keys[at])
        return has_symbols, says_symbol, names_genes(keys[at])

    best = max(range(len(columns)), key=merit)
    # A row counter stands for no gene, and a gene with no name at all is left out.
    ids = columns[0] if best and not _counts_rows(columns[0]) else [""] * len(columns[0])
    return [
        other if is_gap(label) else label for label, other in zip(columns[best], ids, strict=True)
    ], best


def _sample_labels(matrix: Matrix) -> tuple[list[str], int | None]:
    columns = [list(column) for _, column in matrix.text.items()]
    named = [at for at, column in enumerate(matrix.text) if names_samples(column)]
    distinct = [at for at, labels in enumerate(columns) if len(set(labels)) == len(labels)]
    first = [0] if matrix.starts_with_names else []
    for at in [*(at for at in named if at in distinct), *named, *first, *distinct]:
        return columns[at], at
    return [str(row + 1) for row in range(len(matrix.values))], None


def _counts_rows(labels: list[str]) -> bool:
    return labels[:3] in (["0", "1", "2"], ["1", "2", "3"])
