"""The Broad Institute's GCT format, versions 1.2 and 1.3."""

from dataclasses import replace

from lymphlib.errors import InputError
from lymphlib.io.tables.layout import Layout
from lymphlib.io.tables.matrix import Matrix, read_matrix

GCT_MARKS = ("#1.2", "#1.3")


def read_gct(layout: Layout, decimal: str | None) -> Matrix:
    """Line 2 counts the genes and samples and, from version 1.3, the fields that describe each."""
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
