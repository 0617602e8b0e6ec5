"""The options of `lymphlib portraits`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from lymphlib.errors import InputError
from lymphlib.workflows.options import (
    ClinicalOptions,
    ExpressionOptions,
    FileOptions,
    RandomOptions,
    option,
    output_option,
    resamples_option,
    settings_from,
)

if TYPE_CHECKING:
    from lymphlib.io.tables.text import FilePath, TableSource

MOST_SUBTYPES = 20


@dataclass(frozen=True, eq=False)
class PortraitsOptions(ExpressionOptions, FileOptions, RandomOptions, ClinicalOptions):
    """Draw portraits; compare groups; find subtypes and outliers (Hopp 2013).

    Prints sample,subtype,stability,outlier; or, with --groups and too few samples for a map, the
    genes. For research and teaching, not for treating patients.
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
    batch: str | None = option(
        None, "Allow for the batches in this column of --clinical.", "COLUMN"
    )
    size: int | None = option(
        None, "The map's side. Default: 50, or what the genes fill.", kind=int, within=(2, 200)
    )
    save_map: FilePath | None = output_option("Save the map for later patients.")
    map: FilePath | None = option(None, "Draw the samples on a saved map.", "FILE")
    recentre: bool = option(False, "With --map: remove a shift of the whole batch.", kind=bool)
    resamples: int | None = resamples_option("Refits, for the subtypes' stability. Default: 20.")

    def check(self) -> None:
        if self.recentre and self.map is None:
            raise InputError("--recentre needs --map.")
        counts = settings_from(subtypes=self.subtypes, force_subtypes=self.force_subtypes)
        of_training = [
            *settings_from(size=self.size),
            *counts,
            *settings_from(resamples=self.resamples),
        ]
        if self.map is not None and of_training:
            raise InputError(f"A saved map has its own --{of_training[0]}.")
        if len(counts) == 2:
            raise InputError("Give --subtypes or --force-subtypes, not both.")
        if counts and not 2 <= (self.subtypes or self.force_subtypes or 0) <= MOST_SUBTYPES:
            raise InputError(f"--{next(iter(counts))} must be from 2 to {MOST_SUBTYPES}.")
        super().check()
