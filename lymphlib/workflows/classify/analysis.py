"""What `classify` found, as plain data for its report."""

from dataclasses import dataclass

from lymphlib.predictor.beyond.caller import Calls
from lymphlib.predictor.beyond.training import Training
from lymphlib.workflows.classify.labels import LabelAgreement
from lymphlib.workflows.outcomes import GroupSurvival


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Classification(Calls):
    """The calls, the `training` of a user's own model, and the checks by the clinical table."""

    training: Training | None
    agreements: list[LabelAgreement]
    survival: GroupSurvival | None
