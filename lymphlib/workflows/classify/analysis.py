"""What `classify` found, as plain data for its report."""

from dataclasses import dataclass

import pandas as pd

from lymphlib.workflows.classify.labels import LabelAgreement
from lymphlib.workflows.outcomes import GroupSurvival


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Classification:
    """The calls, what they rest on, and the checks of them.

    Attributes
    ----------
    calls
        Each sample's `score`, `p_abc` and `call`; missing if the sample could not be called.
    not_called
        The reason for each such sample.
    patients, cohort
        The predictor's genes in the samples, and in the cohort that set the scale.
    has_reference
        Whether that cohort is a separate reference.
    cohort_calls
        The calls of that cohort.
    abc_share
        Its estimated share of ABC, among its ABC and GCB tumours.
    agreements
        The calls held against each clinical column of ABC/GCB labels.
    survival
        Survival by call, if the clinical table has any.
    """

    calls: pd.DataFrame
    not_called: dict[str, str]
    patients: pd.DataFrame
    cohort: pd.DataFrame
    has_reference: bool
    cohort_calls: pd.DataFrame
    abc_share: float
    agreements: list[LabelAgreement]
    survival: GroupSurvival | None
