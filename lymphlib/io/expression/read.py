"""Expression tables, from any of the forms in which people keep them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.expression import axes, formats, gaps, logs, long_form, scales, strays
from lymphlib.io.expression.annotation import name_genes
from lymphlib.io.expression.draft import Draft, Hints
from lymphlib.io.tables import tcga
from lymphlib.io.tables.features import Names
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
    missing: Names | float | None = None,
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
        The number that marks a gap, such as -999 or 0, or several; or "none".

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
    found = read_cohorts(sources, Hints(**options), even_depths, keep_even_counts, tumours_only)
    return [one.with_attrs(scale=one.scale, numbered_probes=one.numbered_probes) for one in found]


def read_cohorts(
    sources: list[Any],
    hints: Hints,
    even_depths: bool = True,
    keep_even_counts: bool = False,
    tumours_only: bool = False,
) -> list[Expression]:
    """What `read_alike` reads, with the facts about each table beside it."""
    if hints.scale not in {None, *scales.SCALES}:
        raise InputError(f"The scale is one of {', '.join(scales.SCALES)}, not {hints.scale!r}.")
    drafts: list[Draft] = []
    for source in sources:
        as_counts = (drafts[0].scale if drafts else hints.scale or "counts") == "counts"
        drafts.append(_read_one(source, hints, as_counts, tumours_only))
    if hints.scale == "ct" and len(set(map(scales.could_be_ct, drafts))) > 1:
        raise InputError("--scale ct applies to all the tables, but only some look like Ct values.")
    if even_depths and hints.scale is None and all(map(scales.holds_logged_counts, drafts)):
        keep_even_counts = True
        for draft in drafts:
            draft.table, draft.scale = np.exp2(draft.table) - 1, "counts"
            draft.notes.append("The values are logs of whole numbers, so they count as counts.")
    found = {draft.scale for draft in drafts} if even_depths else set()
    if "counts" in found and found & {"log", "ct"}:
        raise InputError(
            f"One of {name_some(draft.name for draft in drafts)} holds counts and another "
            "logs, so they can't be compared. Give all as counts, or normalise them together."
        )
    for draft in drafts:
        if draft.scale == "counts" and "linear" in found:  # Rounded signal looks like counts.
            draft.scale = "linear"
        logs.add_up_reads(draft)
    counts = [draft.table if draft.scale == "counts" else None for draft in drafts]
    logs.take_logs(drafts, even_depths, keep_even_counts)
    return [
        Expression(draft.table, draft.notes, draft.scale, draft.numbered_probes, raw)
        for draft, raw in zip(drafts, counts, strict=True)
    ]


def _read_one(source: Any, hints: Hints, as_counts: bool, tumours_only: bool) -> Draft:
    """One table as samples × genes, still on its own scale."""
    draft = formats.read_values(source, hints)
    axes.drop_ignored_columns(draft)
    formats.take_nanostring_genes(draft)
    long_form.widen(draft)
    formats.take_one_sample(draft, as_counts)
    axes.label_axes(draft)
    gaps.mark_gaps(draft)
    strays.leave_out_strays(draft)
    gaps.ask_about_codes(draft)
    shape = f"{counted(len(draft.table), 'sample')} × {counted(draft.table.shape[1], 'gene')}"
    draft.notes.insert(0, f"Read {draft.name}: {shape}, with genes in {draft.genes_in}.")
    kept = tcga.samples_to_keep(draft.table.index, tumours_only, draft.notes)
    if not kept.any():
        raise InputError(f"By their barcodes, all samples of {draft.name} are normal, not tumours.")
    draft.table = draft.table if kept.all() else draft.table.loc[kept]
    draft.scale = draft.scale or hints.scale or scales.find_scale(draft)
    name_genes(draft)
    if draft.housekeeping and draft.scale == "counts":  # The housekeeping genes tell the depth.
        draft.scale = "linear"
    return draft
