"""One sample's expression, as STAR, salmon, kallisto, RSEM or HTSeq writes it.

The layouts are those of STAR's ``Transcriptome::quantsOutput``, kallisto's ``plaintext_writer``,
RSEM's ``collectResults`` and salmon's ``quant.sf``.
"""

from dataclasses import replace
from pathlib import Path

from lymphlib.io.expression.matrix import Matrix
from lymphlib.io.tables.cells import header_key, is_gap, is_number
from lymphlib.io.tables.layout import Layout
from lymphlib.io.tables.names import count_genes, names_genes

# Each program's columns of counts and of TPM. Its other numbers are no samples.
PROGRAMS = {
    "STAR": ("unstranded", "tpm unstranded"),
    "salmon": ("num reads", "tpm"),
    "kallisto": ("est counts", "tpm"),
    "RSEM": ("expected count", "tpm"),
    "HTSeq": ("htseq count", None),
}
STAR_HEADER = ["gene", "unstranded", "stranded_first", "stranded_second"]
MOST_COLUMNS = 20  # RSEM writes up to 17 numbers for a row, with its intervals.


def with_counts_header(layout: Layout) -> Layout:
    """STAR and HTSeq write no header, so they get one. Other tables are left alone."""
    gene, *others = layout.headless()
    if gene == "N_unmapped" and len(others) == 3:
        return layout.headed(STAR_HEADER)
    if not gene or names_genes(gene) or not 1 <= len(others) < MOST_COLUMNS:
        return layout
    # HTSeq writes a gene, perhaps its attributes, and a count; and at the end, __no_feature.
    *attributes, count = others
    if not (is_number(count) or is_gap(count)) or any(map(is_number, attributes)):
        return layout
    is_summary = (line.lstrip('"_').startswith("no_feature") for line in layout.source.lines())
    if (count.isdigit() and count_genes([gene])) or any(is_summary):
        return layout.headed(["gene", *["attribute"] * len(attributes), "htseq_count"])
    return layout


def one_column(matrix: Matrix, name: str, as_counts: bool) -> Matrix:
    """A program's counts, or its TPM if not `as_counts`. Any other table is returned as it is."""
    keys = list(map(header_key, matrix.columns)) if len(matrix.columns) <= MOST_COLUMNS else []
    for program, (counts, tpm) in PROGRAMS.items():
        if counts in keys:
            takes_tpm = tpm in keys and not as_counts
            at = keys.index(str(tpm) if takes_tpm else counts)
            note = f"Took {matrix.columns[at]}, as this is {program}'s table of one sample."
            return replace(
                matrix,
                values=matrix.values[:, [at]],
                columns=[Path(name.removesuffix(".gz")).stem],
                notes=[*matrix.notes, note],
                genes_in="rows",
                scale="linear" if takes_tpm else "counts",
            )
    return matrix
