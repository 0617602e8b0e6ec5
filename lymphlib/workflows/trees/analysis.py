"""What `ll.workflows.trees` found, as plain data for the report to draw."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from lymphlib import stats
from lymphlib import trees as method
from lymphlib.errors import InputError, counted
from lymphlib.stats.multiple_testing import q_values
from lymphlib.workflows.outcomes import GroupSurvival
from lymphlib.workflows.trees.events import READABLE_EVENTS
from lymphlib.workflows.trees.options import RESAMPLES

EDGE_COLUMNS = ["child", "probability", "support", "q", "pair_support", "direction_support", "note"]
FEWEST_TO_HOLD_OUT = 20
FEWEST_FOLLOWED = 5  # A smaller group makes tests of survival too eager.


@dataclass(frozen=True, eq=False)
class EventSurvival:
    """The `table` has each event's Cox model of the `endpoint`, with these `covariates`."""

    table: pd.DataFrame
    endpoint: str
    covariates: list[str]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TreesAnalysis:
    """The data of a `TreesResult`, which describes them."""

    model: str
    tree: "method.Tree"
    pairs: "method.EventPairs"
    branches: pd.Series
    selection: "method.EventSelection | None"
    survival: GroupSurvival | None
    branch_events: dict[str, list[str]]
    groups: pd.Series | None
    by_group: pd.DataFrame | None
    group_survival: GroupSurvival | None
    event_survival: EventSurvival | None
    tracks: pd.DataFrame  # The other clinical columns that the tests used.
    variants: pd.DataFrame | None
    batch: str | None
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
    quick = {"quick_resamples": True} if model == "likelihood" else {}
    return getattr(method, f"{model}_tree")(events, **options, **quick)


def survival_by_event(
    calls: pd.DataFrame, outcomes: pd.DataFrame, covariates: pd.DataFrame, batch: pd.Series | None
) -> pd.DataFrame:
    """Each event's counts, Cox model and `q`, smallest first."""
    from lymphlib.stats.hazards import FEWEST_EVENTS_PER_TERM, covariate_terms

    covariates = covariates.loc[calls.index].dropna()
    outcomes = outcomes.loc[covariates.index, ["time", "event"]].dropna()
    terms = None
    if not covariates.columns.empty:
        terms = covariate_terms(covariates.loc[outcomes.index])
        if outcomes["event"].sum() < FEWEST_EVENTS_PER_TERM * (terms.shape[1] + 1):
            raise InputError(
                f"The outcome is too rare to adjust for {' and '.join(covariates)}: it occurs in "
                f"{counted(int(outcomes['event'].sum()), 'patient')}. Use fewer columns or values."
            )
    calls = calls.loc[outcomes.index]
    counts = {
        "patients": calls.count(),
        "with_event": calls.sum(),
        "outcomes_with_event": calls[outcomes["event"] == 1].sum(),
    }
    table = pd.DataFrame(counts).astype(int).rename_axis("event")
    table = table.join(stats.cox_by_feature(outcomes, calls, terms, batch))
    p = cautious_p(table).sort_values(kind="stable")
    table = table.loc[p.index].assign(q=q_values(p))
    return table.rename(columns={"ratio": "hazard_ratio"})


def cautious_p(table: pd.DataFrame) -> pd.Series:
    """With few deaths each test alone errs too often, so an event must pass all three."""
    fewer = table["with_event"].clip(upper=table["patients"] - table["with_event"])
    tests = ["p_likelihood_ratio", "p_score", "p_permutation"]
    return table[tests].max(axis=1).where(fewer >= FEWEST_FOLLOWED)
