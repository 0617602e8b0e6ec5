"""Find out which kind of expression file this is, and read its values as they lie.

One sample's layouts are those of STAR's ``Transcriptome::quantsOutput``, kallisto's
``plaintext_writer``, RSEM's ``collectResults`` and salmon's ``quant.sf``.
"""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.expression.draft import Draft, Hints
from lymphlib.io.expression.matrix import from_frame, read_matrix
from lymphlib.io.expression.series_matrix import is_series, series_values
from lymphlib.io.tables.cells import header_key, is_gap, is_number
from lymphlib.io.tables.layout import Layout, find_layout
from lymphlib.io.tables.names import PEEK, count_genes, gene_column, names_ids
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.text import load

EVENT_COLUMNS = {"Variant_Classification": "a MAF", "Segment_Mean": "a SEG", "seg.mean": "a SEG"}
# Each program's columns of counts and of TPM. Its other numbers are no samples.
PROGRAMS = {
    "STAR": ("unstranded", "tpm unstranded"),
    "salmon": ("num reads", "tpm"),
    "kallisto": ("est counts", "tpm"),
    "RSEM": ("expected count", "tpm"),
    "HTSeq": ("htseq count", "htseq count"),
}
CODE_CLASS = r"endogenous|housekeeping|control|positive|negative"
MOST_COLUMNS = 20  # RSEM writes up to 17 numbers for a row, with its intervals.


def read_values(source: Any, hints: Hints) -> Draft:
    """The numbers and the text of a file, a DataFrame or AnnData."""
    if not isinstance(source, pd.DataFrame) and hasattr(source, "to_df"):
        table = source.to_df().astype(float).T.reset_index(drop=True)
        text = source.var.reset_index(allow_duplicates=True).astype(str)
        return Draft("the AnnData object", hints, table, text, genes_in="rows")
    if not isinstance(source, str | PathLike | pd.DataFrame):
        raise InputError(f"Give a path, a DataFrame or AnnData, not {type(source).__name__}.")
    source = load(source)
    if isinstance(source.content, pd.DataFrame):
        return from_frame(source.content, hints, source.name)
    if is_series(source):
        return series_values(source, hints)
    layout = find_layout(source)
    if source.first_line().lstrip('"').startswith(("#1.2", "#1.3")):
        return _read_gct(layout, hints)
    if "continuous" in layout.head[layout.start] and len(layout.first_rows) > 2:
        # Orange's second line has each column's type, and its third marks the column of classes.
        flags = dict(zip(layout.header, layout.head[layout.start + 1], strict=False))
        header = ["class" if flags.get(name) == "class" else name for name in layout.header]
        layout = layout.headed(header, start=layout.start + 2)
    for column, what in EVENT_COLUMNS.items():
        if column in layout.header:
            raise InputError(f"{layout.name} is {what} file. It holds events, not expression.")
    return read_matrix(_with_header(layout), hints)


def take_one_sample(draft: Draft, as_counts: bool) -> None:
    """Of a program's table of one sample, keep the counts; or the TPM, if not `as_counts`."""
    keys = list(map(header_key, draft.table)) if draft.table.shape[1] <= MOST_COLUMNS else []
    for program, (counts, tpm) in PROGRAMS.items():
        if counts in keys:
            key = tpm if tpm in keys and not as_counts else counts
            column = draft.table.iloc[:, keys.index(key)]
            draft.notes.append(f"Took {column.name}, as this is {program}'s table of one sample.")
            draft.table = column.to_frame(Path(draft.name.removesuffix(".gz")).stem)
            draft.genes_in, draft.has_transcripts = "rows", True
            draft.scale = "counts" if key == counts else "linear"
            return
    if "tpm" in keys and len(keys) > 1:
        raise InputError(
            f"{draft.name} holds one sample's TPM beside other numbers: {name_some(draft.table)}. "
            "Leave out all but one with --ignore."
        )


def take_nanostring_genes(draft: Draft) -> None:
    """Of NanoString's table, keep the genes and the samples, and mark the housekeeping genes."""
    marked = np.array([_holds_code_classes(cells) for _, cells in draft.text.items()], dtype=bool)
    if not marked.any() or marked.all():
        return
    classes, others = draft.text.iloc[:, marked.argmax()].str.lower(), draft.text.loc[:, ~marked]
    genes = others.iloc[:, gene_column(others)]
    is_housekeeping = classes.isin(["housekeeping", "control"])
    is_gene = classes.str.startswith("endogenous") | is_housekeeping
    # nSolver names each sample by its file, and puts summaries of them in the columns before.
    is_lane = draft.table.columns.str.contains(".RCC", case=False, regex=False)
    is_sample = is_lane if is_lane[is_lane.argmax() :].all() else np.ones_like(is_lane)
    controls = counted(genes[~is_gene].nunique(), "control probe")
    draft.notes.append(f"Left out {controls} of NanoString's.")
    draft.note_unused(draft.table.columns[~is_sample])
    draft.genes_in = "rows" if genes.is_unique else ""  # Otherwise the table may be long.
    draft.housekeeping = repair_symbols(genes[is_housekeeping].unique())[0]
    draft.table, draft.text = draft.table.loc[is_gene, is_sample], others[is_gene]


def _holds_code_classes(cells: pd.Series) -> bool:
    """qPCR machines call a reference gene "Endogenous" too, but most of their rows "Target"."""
    first = cells.head(PEEK).str.lower()
    return first.str.startswith("endogenous").any() and first.str.match(CODE_CLASS).mean() > 0.75


def _read_gct(layout: Layout, hints: Hints) -> Draft:
    """Line 2 of the Broad's GCT counts the genes, the samples and, in 1.3, the fields of each."""
    sizes = " ".join(layout.head[1]).split()
    if len(sizes) not in {2, 4} or not all(map(str.isdigit, sizes)) or len(layout.head) < 4:
        raise InputError(f"{layout.name} starts as a GCT file, but its second line gives no sizes.")
    genes, samples, gene_fields, sample_fields = [*map(int, sizes), 1, 0][:4]
    table = layout.headed(layout.head[2], start=3 + sample_fields)
    draft = read_matrix(table, hints, n_labels=1 + gene_fields)
    found = len(draft.table), draft.table.shape[1] + draft.text.shape[1] - 1 - gene_fields
    if found != (genes, samples):
        raise InputError(
            f"{layout.name} announces {genes:,} genes × {samples:,} samples, but holds "
            f"{found[0]:,} × {found[1]:,}. Is it cut off, or was it edited?"
        )
    draft.genes_in = "rows"
    return draft


def _with_header(layout: Layout) -> Layout:
    """STAR and HTSeq write no header, so they get one. Any other table must have its own."""
    corner, *others = layout.headless()[:MOST_COLUMNS]
    if corner == "N_unmapped" and len(others) == 3:
        return layout.headed(["gene", "unstranded", "stranded_first", "stranded_second"])
    if not corner or not others or names_ids(corner):
        return layout
    numbers = list(filter(is_number, others))
    # HTSeq writes a gene, perhaps its attributes, and a count; and at the end, __no_feature.
    if numbers == others[-1:] or (not numbers and is_gap(others[-1])):
        is_summary = (line.lstrip('"_').startswith("no_feature") for line in layout.source.lines())
        if (others[-1].isdigit() and count_genes([corner])) or any(is_summary):
            return layout.headed(["gene", *["attribute"] * (len(others) - 1), "htseq_count"])
    is_padded = layout.header[0] == ""  # R's header has no cell over the names.
    if 2 * len(numbers) > len(others) and not is_padded and _is_like(corner, numbers, layout):
        raise InputError(
            f"{layout.name} has no header: its first row holds {name_some(numbers, 2)}. Add a row "
            "of names. If these numbers are names, write 'gene' or 'sample' in the first cell."
        )
    return layout


def _is_like(corner: str, numbers: list[str], layout: Layout) -> bool:
    """Whole numbers can name samples, but not in a row that is just like those below it."""
    if not all(map(str.isdigit, numbers)) or count_genes([corner]):
        return True
    rows = layout.first_rows
    below = [cell.strip() for row in rows for cell in row[1:MOST_COLUMNS] if is_number(cell)]
    cases = [(row[0].isupper(), row[0].istitle()) for row in rows]
    has_their_case = 2 * cases.count((corner.isupper(), corner.istitle())) > len(rows)
    are_in_order = len(numbers) > 3 and numbers == sorted(set(numbers), key=int)
    is_name = any(map(str.isdigit, corner)) or (has_their_case and not are_in_order)
    return all(map(str.isdigit, below)) and is_name and header_key(corner) != "name"
