"""The options of `lymphlib mixture`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from lymphlib.errors import InputError
from lymphlib.workflows.options import (
    ExpressionOptions,
    FileOptions,
    option,
    refuse_options,
    where_option,
)

if TYPE_CHECKING:
    import pandas as pd

    from lymphlib.io.tables.text import FilePath, TableSource


@dataclass(frozen=True, eq=False)
class MixtureOptions(ExpressionOptions, FileOptions):
    """Sort genes by how they change in two species (Su 2013).

    Give EFFECTS, with the columns gene,animal,human,animal_se,human_se.
    Or give each species on its own: its results, or its expression and labels.
    Prints gene,category,probability,meaning.
    """

    effects: TableSource | None = None
    _: KW_ONLY
    min_effect: float = option(
        1,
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
    id_column: str | Sequence[str] = option(
        (), "The column of LABELS that names the samples, if two could.", "COLUMN", repeats=True
    )
    id_pattern: str | None = option(
        None, "Join on the part of each name that this matches, such as [0-9]+.", "REGEX"
    )
    patient: str | None = option(
        None, "The column of LABELS that names each sample's patient or animal.", "COLUMN"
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

    @property
    def cohorts(self) -> dict[str, tuple[TableSource, TableSource]]:
        """The expression and the labels of each species that is given so."""
        given = {"animal": self.animal, "human": self.human}
        return {species: tables for species, tables in given.items() if tables}

    @property
    def results(self) -> dict[str, TableSource]:
        """The table of effects of each species that has its own."""
        given = {"animal": self.animal_effects, "human": self.human_effects}
        return {species: table for species, table in given.items() if table is not None}

    def check(self) -> None:
        super().check()
        apart = self.effects is None
        if sorted([*self.cohorts, *self.results]) != (["animal", "human"] if apart else []):
            raise InputError(
                "Give either a table of EFFECTS, or each species once: --animal or "
                "--animal-effects, and --human or --human-effects."
            )
        if not self.animal:
            refuse_options("--animal", animal_annotation=self.animal_annotation)
        if not self.human:
            refuse_options("--human", annotation=self.annotation)
        if not self.cohorts:
            refuse_options(
                "--animal or --human",
                group_column=self.group_column,
                genes_in=self.genes_in,
                where=self.where,
                id_column=self.id_column,
                id_pattern=self.id_pattern,
                patient=self.patient,
                groups=None if tuple(self.groups) == ("ABC", "GCB") else self.groups,
            )
        if not apart:
            refuse_options("a table per species, not EFFECTS", orthologs=self.orthologs)
        elif self.orthologs is None:
            refuse_options("--orthologs", columns=self.columns)
