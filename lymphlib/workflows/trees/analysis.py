"""What `ll.workflows.trees` found, as plain data for the report to draw."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from lymphlib import trees as method
from lymphlib.workflows.outcomes import GroupSurvival
from lymphlib.workflows.trees.events import READABLE_EVENTS
from lymphlib.workflows.trees.options import RESAMPLES

EDGE_COLUMNS = ["child", "probability", "support", "q", "pair_support", "direction_support", "note"]
FEWEST_TO_HOLD_OUT = 20


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TreesAnalysis:
    """The data of a `TreesResult`, which describes them."""

    model: str
    tree: "method.Tree"
    pairs: "method.EventPairs"
    branches: pd.Series
    selection: "method.EventSelection | None"
    survival: GroupSurvival | None
    resamples: int
    seed: int
    jobs: int | None
    genome: str | None  # Set if arms were called from segments.

    @property
    def table(self) -> pd.DataFrame:
        """The edges, as the command prints them."""
        edges = self.tree.edges.set_index("parent")
        return edges[[column for column in EDGE_COLUMNS if column in edges]]

    @cached_property
    def held_out(self) -> pd.DataFrame | None:
        """`trees.held_out_fit` of up to 30 events, on first use. None for under 20 tumours."""
        events = self.tree.events.iloc[:, :READABLE_EVENTS].dropna(how="all")
        if len(events) < FEWEST_TO_HOLD_OUT or events.shape[1] < 2:
            return None
        return method.held_out_fit(events, random_state=self.seed, n_jobs=self.jobs)

    @cached_property
    def other_trees(self) -> dict[str, "method.Tree"]:
        """The other two models' trees of up to 30 events, on first use. They have no support."""
        events = self.tree.events
        if self.held_out is None or events.shape[1] > READABLE_EVENTS:
            return {}
        others = [model for model in RESAMPLES if model != self.model]
        fitted = {model: fit_tree(model, events, random_state=self.seed) for model in others}
        return {model: tree.with_evidence(self.pairs) for model, tree in fitted.items()}


def fit_tree(model: str, events: pd.DataFrame, **options: int | None) -> "method.Tree":
    """Only the chosen model's libraries are imported."""
    return getattr(method, f"{model}_tree")(events, **options)
