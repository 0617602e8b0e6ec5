"""Find out which kind of expression file this is, and read its values as they lie."""

from os import PathLike
from typing import Any

import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.expression.gct import GCT_MARKS, read_gct
from lymphlib.io.expression.long_form import widen
from lymphlib.io.expression.nanostring import without_controls
from lymphlib.io.expression.one_sample import one_column, with_counts_header
from lymphlib.io.expression.series_matrix import is_series, series_values
from lymphlib.io.tables.cells import is_number
from lymphlib.io.tables.layout import Layout, find_layout
from lymphlib.io.tables.matrix import Matrix, read_matrix
from lymphlib.io.tables.names import count_genes, names_genes, names_samples
from lymphlib.io.tables.text import Source, load, name_of

EVENT_COLUMNS = {"Variant_Classification": "a MAF", "Segment_Mean": "a SEG", "seg.mean": "a SEG"}


def read_values(source: Any, decimal: str | None, as_counts: bool) -> tuple[Matrix, str]:
    """The values, and what to call them. `as_counts` chooses, where a file also has TPM."""
    if not isinstance(source, pd.DataFrame) and hasattr(source, "to_df"):
        values = source.to_df().to_numpy(dtype=float, copy=True).T
        text = source.var.reset_index(allow_duplicates=True).astype(str)
        matrix = Matrix(values, list(source.obs_names), text, [], genes_in="rows")
        return matrix, "the AnnData object"
    if not isinstance(source, str | PathLike | pd.DataFrame):
        raise InputError(f"Give a path, a DataFrame or AnnData, not {type(source).__name__}.")
    name = name_of(source)
    matrix = _matrix(load(source), decimal)
    matrix = widen(without_controls(matrix, name), name)
    return one_column(matrix, name, as_counts), name


def _matrix(source: Source, decimal: str | None) -> Matrix:
    if isinstance(source.content, pd.DataFrame):
        return Matrix.from_frame(source.content)
    if is_series(source):
        return series_values(source)
    layout = find_layout(source)
    if source.first_line().lstrip('"').startswith(GCT_MARKS):
        return read_gct(layout, decimal)
    layout = with_counts_header(layout)
    _check_header(layout)
    return read_matrix(layout, decimal)


def _check_header(layout: Layout) -> None:
    for column, what in EVENT_COLUMNS.items():
        if column in layout.header:
            raise InputError(f"{layout.name} is {what} file. It holds events, not expression.")
    corner, *others = layout.header[:20]
    if not corner or names_genes(corner) or names_samples(corner):
        return
    numbers = [cell for cell in others if is_number(cell)]
    # Whole numbers can be samples' names, but not beside a gene's.
    values = numbers if count_genes([corner]) else [cell for cell in numbers if not cell.isdigit()]
    if 2 * len(values) > len(others):
        raise InputError(
            f"{layout.name} has no header: its first row holds {name_some(values, 2)}."
        )
