"""Expression tables, from any of the forms in which people keep them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.genes import add_repeats, average_repeats
from lymphlib.io.expression import gaps, logs
from lymphlib.io.expression.annotation import are_transcripts, name_genes
from lymphlib.io.expression.axes import label_axes
from lymphlib.io.expression.formats import read_values
from lymphlib.io.expression.hints import Hints
from lymphlib.io.expression.matrix import Matrix
from lymphlib.io.expression.scales import SCALES, are_logged_counts, could_be_ct, find_scale
from lymphlib.io.expression.strays import without_strays
from lymphlib.io.tables import tcga
from lymphlib.io.tables.features import Names
from lymphlib.io.tables.names import are_numbered_probes
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.table import Reading
from lymphlib.io.tables.text import FilePath


@dataclass(frozen=True, eq=False)
class Expression(Reading):
    """`values` holds logs, as samples × genes, and `scale` is the scale that the file had.

    With `numbered_probes`, the genes' names are an array's own numbers and no Entrez ids. If the
    scale is "counts", `counts` holds them at the samples' own depths, under the labels of `values`.
    """

    scale: str
    numbered_probes: bool
    counts: pd.DataFrame | None


@dataclass
class Draft:
    """One table on its way from the file's values to logs by gene."""

    name: str
    table: pd.DataFrame
    scale: str
    notes: list[str]
    housekeeping: list[str]
    has_numbered_probes: bool
    has_transcripts: bool


def read_expression(
    source: Any,
    *,
    genes_in: str | None = None,
    scale: str | None = None,
    annotation: FilePath | pd.Series | None = None,
    decimal: str | None = None,
    ignore: Names = (),
    keep: Names = (),
    sample_column: Names = (),
    value_column: str | None = None,
    missing: str | float | None = None,
) -> pd.DataFrame:
    """Read expression as samples × genes, on a log scale. ``attrs["notes"]`` says what was done.

    Gaps stay gaps. Rows of one gene are added up if they are counts, and else averaged as logs.
    Each option settles something that is otherwise worked out from the table; where it can't be,
    the error names the option.

    Parameters
    ----------
    source
        A CSV, TSV, xlsx, GCT, GEO series matrix or NanoString file, or one sample's file from
        STAR, salmon or HTSeq, gzipped or not; a DataFrame; or AnnData.
    genes_in
        "rows" or "columns".
    scale
        "log", "linear", "counts", or "ct" for the cycles of qPCR.
    annotation
        Gene symbols for the table's ids: a file for `read_annotation`, or a Series by id.
    decimal
        "point" or "comma".
    ignore, keep
        Columns or rows that are no expression; and samples or genes that only look out of place.
        A star in a name stands for any text.
    sample_column
        The column that names the samples, or several that do so together.
    value_column
        The column of expression in a table with a row per sample and gene.
    missing
        The number that marks a gap, such as -999 or 0; or "none".

    Examples
    --------
    >>> import pandas as pd
    >>> signal = pd.DataFrame({"P1": [64, 0.5], "P2": [256, 2]}, index=["mme", "irf4"])
    >>> X = ll.read_expression(signal)
    >>> X["MME"].to_dict()
    {'P1': 6.0, 'P2': 8.0}
    >>> X.attrs["notes"][0]
    'Read the table: 2 samples × 2 genes, with genes in rows.'
    """
    return read_alike(
        [source],
        genes_in=genes_in,
        scale=scale,
        annotation=annotation,
        decimal=decimal,
        ignore=ignore,
        keep=keep,
        sample_column=sample_column,
        value_column=value_column,
        missing=missing,
    )[0]


def read_alike(
    sources: list[Any],
    *,
    even_depths: bool = True,
    keep_even_counts: bool = False,
    tumours_only: bool = False,
    **options: Any,
) -> list[pd.DataFrame]:
    """Read a reference cohort and then tables to be compared with it, as `read_expression` does.

    The `options` are that function's. The first table decides how values become logs. Without
    `even_depths`, counts are not scaled to one depth, for a method that allows for each sample's
    level itself. With `keep_even_counts`, they are not scaled if their depths already agree: among
    few genes, scaling would take some biology with it. With `tumours_only`, TCGA's normal
    samples are left out.

    Each table's ``attrs["scale"]`` is the scale that it had, and ``attrs["numbered_probes"]`` is
    true if its genes' names are an array's own numbers.
    """
    found = read_cohorts(
        sources,
        Hints(**options),
        even_depths=even_depths,
        keep_even_counts=keep_even_counts,
        tumours_only=tumours_only,
    )
    return [one.with_attrs(scale=one.scale, numbered_probes=one.numbered_probes) for one in found]


def read_cohorts(
    sources: list[Any],
    hints: Hints,
    *,
    even_depths: bool = True,
    keep_even_counts: bool = False,
    tumours_only: bool = False,
) -> list[Expression]:
    """What `read_alike` reads, with the facts about each table beside it."""
    scale = hints.scale
    if scale not in {None, *SCALES}:
        raise InputError(f"The scale is one of {', '.join(SCALES)}, not {scale!r}.")
    drafts: list[Draft] = []
    for source in sources:
        as_counts = (drafts[0].scale if drafts else scale or "counts") == "counts"
        matrix, name = read_values(source, hints, as_counts)
        drafts.append(_labelled(matrix, name, hints, tumours_only))
    if scale == "ct" and len({could_be_ct(draft.table) for draft in drafts}) > 1:
        raise InputError("--scale ct applies to all the tables, but only some look like Ct values.")
    if even_depths and scale is None and all(map(_holds_logged_counts, drafts)):
        keep_even_counts = True
        for draft in drafts:
            draft.table, draft.scale = np.exp2(draft.table) - 1, "counts"
            draft.notes.append("The values are logs of whole numbers, so they count as counts.")
    if even_depths:
        _agree_on_counts(drafts)
    for draft in drafts:
        _add_up_reads(draft)
    counts = [draft.table if draft.scale == "counts" else None for draft in drafts]
    _take_logs(drafts, even_depths, keep_even_counts)
    return list(map(_by_gene, drafts, counts))


def _labelled(matrix: Matrix, name: str, hints: Hints, tumours_only: bool) -> Draft:
    """The file's values under their samples and genes, and their scale."""
    notes = list(matrix.notes)
    table, genes_in = label_axes(matrix, hints, name, notes)
    table = gaps.with_finite_values(table, name, notes)
    table = gaps.with_marked_gaps(table, hints.missing, name, notes)
    table = without_strays(table, hints, name, notes)
    if hints.missing is None:
        gaps.ask_about_codes(table, name)
    genes, repairs = repair_symbols(table.columns)
    numbered = are_numbered_probes(genes, str(table.columns.name))
    table.columns = pd.Index(genes, name="gene")
    shape = f"{counted(len(table), 'sample')} × {counted(len(genes), 'gene')}"
    notes = [f"Read {name}: {shape}, with genes in {genes_in}.", *notes, *repairs]
    kept = tcga.samples_to_keep(table.index, tumours_only, notes)
    if not kept.any():
        raise InputError(f"By their TCGA barcodes, all samples of {name} are normal, not tumours.")
    table = table if kept.all() else table.loc[kept].copy()
    scale = matrix.scale or hints.scale or find_scale(table, name, matrix.measure, matrix.title)
    housekeeping = repair_symbols(matrix.housekeeping)[0]
    if housekeeping and scale == "counts":  # The housekeeping genes tell the depth.
        scale = "linear"
    # Only the table of one sample states its scale. Its rows of one gene are parts of that gene.
    are_parts = bool(matrix.scale) or are_transcripts(table.columns)
    table.columns = name_genes(table.columns, hints.annotation, notes)
    numbered &= hints.annotation is None
    return Draft(name, table, scale, notes, housekeeping, numbered, are_parts)


def _holds_logged_counts(draft: Draft) -> bool:
    return draft.scale == "log" and not draft.housekeeping and are_logged_counts(draft.table)


def _agree_on_counts(drafts: list[Draft]) -> None:
    """Depths can be evened out only among counts."""
    scales = {draft.scale for draft in drafts}
    if "counts" in scales and scales & {"log", "ct"}:
        raise InputError(
            f"One of {name_some(draft.name for draft in drafts)} holds counts and another "
            "logs, so they can't be compared. Give all as counts, or normalise them together."
        )
    for draft in drafts:
        if draft.scale == "counts" and "linear" in scales:  # Rounded signal looks like counts.
            draft.scale = "linear"


def _add_up_reads(draft: Draft) -> None:
    """Rows of one gene share its reads if they are counts or transcripts, and else are probes.

    A probe that holds only zeros has measured nothing, and would dilute the others.
    """
    table = draft.table
    if not table.columns.has_duplicates:
        return
    if draft.scale == "counts" or (draft.scale == "linear" and draft.has_transcripts):
        draft.notes.append(f"Added up the repeats of {_repeated(table)}.")
        draft.table = add_repeats(table)
        return
    is_empty = (table == 0).all().to_numpy()
    is_spare = is_empty & table.columns.isin(table.columns[~is_empty])
    if is_spare.any():
        draft.notes.append(f"Left out {counted(is_spare.sum(), 'repeat')} with nothing but zeros.")
        draft.table = table.loc[:, ~is_spare]


def _take_logs(drafts: list[Draft], even_depths: bool, keep_even_counts: bool) -> None:
    steps = {
        "log": lambda tables: (tables, "log, used as it is"),
        "linear": logs.log_linear,
        "counts": lambda tables: logs.log_counts(tables, even_depths, keep_even_counts),
        "ct": logs.turn_cycles,
    }
    for scale, step in steps.items():
        if alike := [draft for draft in drafts if draft.scale == scale]:
            tables, how = step([draft.table for draft in alike])
            for draft, table in zip(alike, tables, strict=True):
                draft.table = table
                draft.notes.append(f"Scale: {how}.")
    level = None
    for draft in drafts:
        genes = draft.table.columns.intersection(draft.housekeeping)
        if len(genes):
            levels = logs.housekeeping_levels(draft.table, genes)
            level = levels.mean() if level is None else level
            draft.table = draft.table.sub(levels - level, axis=0)
            draft.notes.append(f"Scaled each sample by {counted(len(genes), 'housekeeping gene')}.")


def _by_gene(draft: Draft, counts: pd.DataFrame | None) -> Expression:
    if draft.table.columns.has_duplicates:
        draft.notes.append(f"Averaged the repeats of {_repeated(draft.table)}.")
    table = average_repeats(draft.table)
    n_gaps = np.isnan(table.to_numpy()).sum()
    if n_gaps:
        draft.notes.append(f"The table has {counted(n_gaps, 'gap')}. No gap counts as zero.")
    return Expression(table, draft.notes, draft.scale, draft.has_numbered_probes, counts)


def _repeated(table: pd.DataFrame) -> str:
    genes = table.columns[table.columns.duplicated()].unique()
    return f"{counted(len(genes), 'gene')}: {name_some(genes, 3)}"
