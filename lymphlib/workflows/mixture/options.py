"""The options of `lymphlib mixture`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from lymphlib.workflows.options import (
    ExpressionOptions,
    FileOptions,
    option,
    where_option,
)

if TYPE_CHECKING:
    import pandas as pd

    from lymphlib.workflows.inputs import FilePath, TableSource


@dataclass(frozen=True, eq=False)
class MixtureOptions(ExpressionOptions, FileOptions):
    """Sort genes by how they change in two species (Su 2013).

    Give EFFECTS, with the columns gene,animal,human and, if you have them, animal_se,human_se.
    Or give each species on its own: its results, or its expression and labels.
    Prints gene,category,probability,meaning.
    """

    effects: TableSource | None = None
    _: KW_ONLY
    min_effect: float = option(
        2,
        "A changed gene's least true effect, in units of its noise. 0 fits the paper's model.",
        kind=float,
        within=(0, 100),
    )
    animal_effects: TableSource | None = option(
        None, "The animals' results, as from limma or DESeq2.", "FILE"
    )
    human_effects: TableSource | None = option(None, "The patients' results.", "FILE")
    animal: tuple[TableSource, TableSource] | None = option(
        None, "The animals' two tables.", "EXPRESSION LABELS"
    )
    human: tuple[TableSource, TableSource] | None = option(
        None, "The patients' two tables.", "EXPRESSION LABELS"
    )
    groups: tuple[str, str] = option(("ABC", "GCB"), "An effect is group A less group B.", "A B")
    group_column: str | None = option(
        None, "The column of LABELS, if several hold both groups.", "COLUMN"
    )
    where: str | Sequence[str] = where_option()
    orthologs: TableSource | None = option(
        None,
        "Pairs of genes; or dog, mouse or rat for HomoloGene's. Default: pair equal names.",
        "FILE",
    )
    columns: tuple[str, str] | None = option(
        None, "The two species' columns in EFFECTS or in the orthologs.", "ANIMAL HUMAN"
    )
    animal_annotation: FilePath | pd.Series | None = option(
        None, "As --annotation, for the animals.", "FILE"
    )
