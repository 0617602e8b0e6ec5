"""The options of `lymphlib trees`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from lymphlib.errors import InputError
from lymphlib.workflows.options import (
    ROWS_OR_COLUMNS,
    ClinicalOptions,
    FileOptions,
    RandomOptions,
    option,
    output_option,
    resamples_option,
)

if TYPE_CHECKING:
    from lymphlib.io.tables.text import FilePath, TableSource

# Each model's resamples. A likelihood tree takes thousands of times as long as a branching.
RESAMPLES = {"branching": 1000, "distance": 1000, "likelihood": 100}


@dataclass(frozen=True, eq=False)
class TreesOptions(FileOptions, RandomOptions, ClinicalOptions):
    """Join genetic events in a tree (Jiang 2007), and test them against groups and survival.

    EVENTS holds 0/1 calls, signed calls of arms, a MAF, a GISTIC or cBioPortal table, copy-number
    segments or CGH strings. Prints parent,child,probability,support,q and a few more columns.
    Believe the edges whose q is at most 0.05.
    """

    events: TableSource
    _: KW_ONLY
    model: str = option(
        "branching",
        "Which of the paper's three trees to fit.",
        choices=tuple(RESAMPLES),
    )
    select: str = option(
        "all",
        "Keep all events, whole arms, or the arms that pass Brodeur's test.",
        choices=("all", "arms", "nonrandom"),
    )
    top: int | None = option(None, "Then keep the N commonest.", "N", kind=int, within=(1, None))
    groups: str | None = option(
        None, "Compare each event between the groups of this column, such as subtypes.", "COLUMN"
    )
    batch: str | None = option(
        None, "Test within the gene panels or cohorts of this column; or none.", "COLUMN"
    )
    sequenced: str | None = option(
        None,
        "Which of the clinical table's patients were sequenced: all, or those listed in the MAF.",
        choices=("all", "listed"),
    )
    min_grade: int = option(
        1, "The lowest grade of a call that counts as present.", "N", kind=int, within=(1, None)
    )
    all_variants: bool = option(
        False, "Count a MAF's silent and non-coding variants too.", kind=bool
    )
    also_count: str | Sequence[str] = option(
        (),
        "Count this column, tumour, class of variant or call; or all, or none, of the unknown "
        "ones. May be repeated.",
        "NAME",
        repeats=True,
    )
    call_column: str | None = option(
        None, "The column of a list that says whether each event is present, or none.", "COLUMN"
    )
    genome: str | None = option(None, "The genome of a SEG file.", choices=("hg19", "hg38"))
    events_in: str | None = option(
        None, "Where the events are, if names don't tell.", choices=ROWS_OR_COLUMNS
    )
    resamples: int | None = resamples_option(
        "Resamples for support. Default: 1,000, or 100 for a likelihood tree."
    )
    newick: FilePath | None = output_option("Also write the tree in Newick format.")

    @property
    def n_resamples(self) -> int:
        return RESAMPLES[self.model] if self.resamples is None else self.resamples

    def check(self) -> None:
        super().check()
        if self.sequenced is not None and not self.has_table:
            raise InputError(
                "--sequenced is about the patients of a table, so it needs --clinical."
            )
