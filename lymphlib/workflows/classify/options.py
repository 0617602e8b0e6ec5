"""The options of `lymphlib classify`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING

from lymphlib.errors import InputError
from lymphlib.workflows.options import (
    ClinicalOptions,
    ExpressionOptions,
    FileOptions,
    option,
    refuse_options,
)

if TYPE_CHECKING:
    import pandas as pd

    from lymphlib.io.tables.text import FilePath, TableSource


@dataclass(frozen=True, eq=False)
class ClassifyOptions(ExpressionOptions, FileOptions, ClinicalOptions):
    """Call each lymphoma ABC or GCB (Wright 2003), or train for two classes of your own.

    Prints sample,score,p_abc,call, with your first class in the place of abc.
    For research and teaching, not for treating patients.
    """

    expression: TableSource
    _: KW_ONLY
    reference: TableSource | None = option(
        None,
        "A mixed cohort measured like EXPRESSION. Needed for few patients, or one class.",
        "FILE",
    )
    train: tuple[TableSource, TableSource] | None = option(
        None, "Train a predictor on this cohort, which may be of another platform.", "TABLE LABELS"
    )
    groups: tuple[str, str] = option(("ABC", "GCB"), "The two classes in LABELS.", "A B")
    group_column: str | None = option(
        None, "The column of LABELS, if several hold both classes.", "COLUMN"
    )
    train_annotation: FilePath | pd.Series | None = option(
        None, "As --annotation, for the training table.", "FILE"
    )
    train_scale: str | None = option(
        None, "As --scale, for the training table.", choices=("log", "linear", "counts", "ct")
    )

    @property
    def classes(self) -> tuple[str, str]:
        return str(self.groups[0]), str(self.groups[1])

    def check(self) -> None:
        if self.train is None:
            super().check()
            refuse_options(
                "--train",
                groups=None if self.classes == ("ABC", "GCB") else self.groups,
                group_column=self.group_column,
                train_annotation=self.train_annotation,
                train_scale=self.train_scale,
            )
            return
        ClinicalOptions.check(self.for_samples())
        pairs = self.train, self.groups
        if not all(isinstance(two, tuple | list) and len(two) == 2 for two in pairs):
            raise InputError("--train takes a table and its labels, and --groups two names.")
        if "Unclassified" in self.classes:
            raise InputError("Unclassified is the call for neither class, so it can't be one.")

    def for_samples(self) -> ClassifyOptions:
        """The options for the samples to call. With no table for them, ids describe LABELS."""
        if self.train is None or self.has_table:
            return self
        return replace(self, id_column=(), id_pattern=None, patient=None)
