"""Find out which kind of expression file this is, and read its values as they lie."""

from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.expression.long_form import widen
from lymphlib.io.expression.one_sample import one_column, with_counts_header
from lymphlib.io.expression.series_matrix import is_series, series_values
from lymphlib.io.tables.cells import header_key, is_number
from lymphlib.io.tables.layout import Layout, find_layout
from lymphlib.io.tables.matrix import Matrix, read_matrix
from lymphlib.io.tables.names import count_genes, names_genes, names_samples
from lymphlib.io.tables.text import Source, load, name_of

GCT_MARKS = ("#1.2", "#1.3")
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
    matrix = widen(_without_controls(matrix, name), name)
    return one_column(matrix, name, as_counts), name


def _matrix(source: Source, decimal: str | None) -> Matrix:
    if isinstance(source.content, pd.DataFrame):
        return Matrix.from_frame(source.content)
    if is_series(source):
        return series_values(source)
    layout = find_layout(source)
    if source.first_line().lstrip('"').startswith(GCT_MARKS):
        return _read_gct(layout, decimal)
    layout = with_counts_header(layout)
    _check_header(layout)
    return read_matrix(layout, decimal)


def _read_gct(layout: Layout, decimal: str | None) -> Matrix:
    """Line 2 of the Broad's GCT counts the genes, the samples and, in 1.3, the fields of each."""
    sizes = " ".join(layout.head[1]).split()
    if len(sizes) not in {2, 4} or not all(map(str.isdigit, sizes)) or len(layout.head) < 4:
        raise InputError(f"{layout.name} starts as a GCT file, but its second line gives no sizes.")
    genes, samples, gene_fields, sample_fields = [*map(int, sizes), 1, 0][:4]
    table = layout.headed(layout.head[2], start=3 + sample_fields)
    matrix = read_matrix(table, decimal, skip_columns=1 + gene_fields)
    if matrix.values.shape != (genes, samples):
        raise InputError(
            f"{layout.name} announces {genes:,} genes × {samples:,} samples, but holds "
            "{:,} × {:,}. Is it cut off, or was it edited?".format(*matrix.values.shape)
        )
    return replace(matrix, genes_in="rows")


def _without_controls(matrix: Matrix, name: str) -> Matrix:
    """NanoString's genes, with the housekeeping ones marked. Other tables are left alone."""
    keys = {header_key(column): column for column in matrix.text}
    code_class = keys.get("code class") or keys.get("codeclass") or keys.get("class name")
    genes = keys.get("name") or keys.get("probe name") or keys.get("gene name") or keys.get("gene")
    if not code_class or not genes:
        return matrix
    classes = matrix.text[code_class].str.lower()
    is_endogenous = classes.str.startswith("endogenous").to_numpy()
    is_housekeeping = classes.isin(["housekeeping", "control"]).to_numpy()
    if not is_endogenous.any():
        raise InputError(f"{name} looks like NanoString's table, but no probe is Endogenous.")
    kept = is_endogenous | is_housekeeping
    return replace(
        matrix,
        values=matrix.values[kept],
        text=matrix.text.loc[kept, [genes]].set_axis(["gene"], axis=1),
        notes=[*matrix.notes, f"Left out NanoString's {(~kept).sum():,} control probe(s)."],
        genes_in="rows",
        housekeeping=tuple(matrix.text.loc[is_housekeeping, genes]),
    )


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
