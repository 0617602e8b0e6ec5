"""The options of `lymphlib classify`."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from lymphlib.workflows.options import (
    ClinicalOptions,
    ExpressionOptions,
    FileOptions,
    option,
)

if TYPE_CHECKING:
    from lymphlib.workflows.inputs import TableSource


@dataclass(frozen=True, eq=False)
class ClassifyOptions(ExpressionOptions, FileOptions, ClinicalOptions):
    """Call each lymphoma ABC or GCB (Wright 2003).

    Prints sample,score,p_abc,call. For research and teaching, not for treating patients.
    """

    expression: TableSource
    _: KW_ONLY
    reference: TableSource | None = option(
        None,
        "A mixed cohort measured like EXPRESSION. Needed for few patients, or one subtype.",
        "FILE",
    )
