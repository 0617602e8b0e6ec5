"""The options of `lymphlib portraits`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from lymphlib.workflows.options import (
    ClinicalOptions,
    ExpressionOptions,
    FileOptions,
    RandomOptions,
    option,
    resamples_option,
)

if TYPE_CHECKING:
    from lymphlib.workflows.inputs import FilePath, TableSource


@dataclass(frozen=True, eq=False)
class PortraitsOptions(ExpressionOptions, FileOptions, RandomOptions, ClinicalOptions):
    """Draw portraits; compare groups; find subtypes and outliers (Hopp 2013).

    Prints sample,subtype,stability,outlier. For research and teaching, not for treating patients.
    """

    expression: TableSource
    _: KW_ONLY
    groups: str | None = option(None, "Compare the groups in this column of --clinical.", "COLUMN")
    gene_sets: FilePath | Sequence[FilePath] = option(
        (),
        "A GMT or GMX file, or a collection such as hallmark. May be repeated.",
        "FILE",
        repeats=True,
    )
    subtypes: int | None = option(None, "The most subtypes to look for. Default: 4.", "N", kind=int)
    force_subtypes: int | None = option(
        None, "Divide into N, even if there are none.", "N", kind=int
    )
    batch: str | None = option(None, "Remove the batches in this column of --clinical.", "COLUMN")
    size: int | None = option(
        None, "The map's side. Default: 50, or what the genes fill.", kind=int, within=(2, 200)
    )
    save_map: FilePath | None = option(
        None, "Save the map for later patients.", "FILE", listed=False
    )
    map: FilePath | None = option(None, "Draw the samples on a saved map.", "FILE")
    recentre: bool = option(False, "With --map: remove a shift of the whole batch.", kind=bool)
    resamples: int | None = resamples_option(
        "Refits of the map, for the subtypes' stability. Default: 20."
    )
