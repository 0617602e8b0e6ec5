"""Find out which kind of expression file this is, and read its values as they lie."""

import re
from collections import Counter
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.expression.hints import Hints
from lymphlib.io.expression.long_form import widen
from lymphlib.io.expression.matrix import Matrix, read_matrix
from lymphlib.io.expression.one_sample import one_column, with_counts_header
from lymphlib.io.expression.series_matrix import is_series, series_values
from lymphlib.io.tables.cells import header_key, is_number
from lymphlib.io.tables.layout import Layout, find_layout
from lymphlib.io.tables.names import count_genes, names_genes, names_samples
from lymphlib.io.tables.text import Source, load, name_of

GCT_MARKS = ("#1.2", "#1.3")
EVENT_COLUMNS = {"Variant_Classification": "a MAF", "Segment_Mean": "a SEG", "seg.mean": "a SEG"}


def read_values(source: Any, hints: Hints, as_counts: bool) -> tuple[Matrix, str]:
    """The values, and what to call them. `as_counts` chooses, where a file also has TPM."""
    if not isinstance(source, pd.DataFrame) and hasattr(source, "to_df"):
        values = source.to_df().to_numpy(dtype=float, copy=True).T
        text = source.var.reset_index(allow_duplicates=True).astype(str)
        matrix = Matrix(values, list(source.obs_names), text, [], genes_in="rows")
        return matrix, "the AnnData object"
    if not isinstance(source, str | PathLike | pd.DataFrame):
        raise InputError(f"Give a path, a DataFrame or AnnData, not {type(source).__name__}.")
    name = name_of(source)
    matrix = _matrix(load(source), hints)
    matrix = widen(_without_controls(matrix, name), hints, name)
    return one_column(matrix, name, as_counts), name


def _matrix(source: Source, hints: Hints) -> Matrix:
    if isinstance(source.content, pd.DataFrame):
        return Matrix.from_frame(source.content, hints)
    if is_series(source):
        return series_values(source, hints)
    layout = find_layout(source)
    if source.first_line().lstrip('"').startswith(GCT_MARKS):
        return _read_gct(layout, hints)
    layout = with_counts_header(layout)
    _check_header(layout)
    return read_matrix(layout, hints)


def _read_gct(layout: Layout, hints: Hints) -> Matrix:
    """Line 2 of the Broad's GCT counts the genes, the samples and, in 1.3, the fields of each."""
    sizes = " ".join(layout.head[1]).split()
    if len(sizes) not in {2, 4} or not all(map(str.isdigit, sizes)) or len(layout.head) < 4:
        raise InputError(f"{layout.name} starts as a GCT file, but its second line gives no sizes.")
    genes, samples, gene_fields, sample_fields = [*map(int, sizes), 1, 0][:4]
    table = layout.headed(layout.head[2], start=3 + sample_fields)
    matrix = read_matrix(table, hints, skip_columns=1 + gene_fields)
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
    notes = [f"Left out {counted((~kept).sum(), 'control probe')} of NanoString's."]
    # nSolver names each sample by its file, and puts summaries of them in the columns before.
    columns = pd.Index(matrix.columns)
    is_lane = columns.str.contains(".RCC", case=False, regex=False)
    is_sample = is_lane if is_lane[is_lane.argmax() :].all() else np.ones_like(is_lane)
    unused = [*matrix.text.columns.drop([genes, code_class]), *columns[~is_sample]]
    if unused:
        notes.append(f"Set aside what isn't expression: {name_some(unused, 12)}.")
    return replace(
        matrix,
        values=matrix.values[np.ix_(kept, is_sample)],
        columns=list(columns[is_sample]),
        text=matrix.text.loc[kept, [genes]].set_axis(["gene"], axis=1),
        notes=[*matrix.notes, *notes],
        genes_in="rows",
        housekeeping=tuple(matrix.text.loc[is_housekeeping, genes]),
    )


def _check_header(layout: Layout) -> None:
    for column, what in EVENT_COLUMNS.items():
        if column in layout.header:
            raise InputError(f"{layout.name} is {what} file. It holds events, not expression.")
    corner, *others = layout.header[:20]
    numbers = list(filter(is_number, others))
    if not corner or names_genes(corner) or names_samples(corner):
        return
    if 2 * len(numbers) > len(others) and _could_be_values(corner, numbers, layout.first_rows):
        raise InputError(
            f"{layout.name} has no header: its first row holds {name_some(numbers, 2)}. Add a row "
            "of names. If these numbers are names, write 'gene' or 'sample' in the first cell."
        )


def _could_be_values(corner: str, numbers: list[str], rows: list[list[str]]) -> bool:
    """Whole numbers can name samples, but not in a row that is just like those below it."""
    if not all(map(str.isdigit, numbers)) or count_genes([corner]):
        return True
    below = [cell.strip() for row in rows for cell in row[1:20] if is_number(cell)]
    if not all(map(str.isdigit, below)) or header_key(corner) == "name":
        return False
    is_numbered = re.search(r"\d", corner) and any(re.search(r"\d", row[0]) for row in rows)
    cases = Counter((row[0].isupper(), row[0].istitle()) for row in rows)
    has_their_case = 2 * cases[corner.isupper(), corner.istitle()] > len(rows)
    are_in_order = len(numbers) > 3 and numbers == sorted(set(numbers), key=int)
    return bool(is_numbered or (has_their_case and not are_in_order))
