"""`ll.workflows.trees`: a file of genetic events to a tree, with the evidence for each edge."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lymphlib import trees as method
from lymphlib.errors import name_some
from lymphlib.trees.beyond.enrichment import events_by_group
from lymphlib.trees.beyond.pairs import BURDEN_EVENTS
from lymphlib.workflows.notes import LOG, Notes
from lymphlib.workflows.options import takes_options
from lymphlib.workflows.outcomes import GroupSurvival, compare_groups
from lymphlib.workflows.reports.blocks import Methods, Section
from lymphlib.workflows.result import WorkflowResult, check_outputs, write_result
from lymphlib.workflows.trees.analysis import (
    FEWEST_FOLLOWED,
    EventSurvival,
    TreesAnalysis,
    cautious_p,
    fit_tree,
    survival_by_event,
)
from lymphlib.workflows.trees.cohort import Tumours, read_tumours
from lymphlib.workflows.trees.events import ChosenEvents, choose_events
from lymphlib.workflows.trees.findings import findings
from lymphlib.workflows.trees.methods import methods
from lymphlib.workflows.trees.options import TreesOptions


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TreesResult(TreesAnalysis, WorkflowResult):
    """What `trees` found. Its `table` has a row for each edge.

    Attributes
    ----------
    tree
        The fitted `model`, with each edge's evidence.
    pairs
        Co-occurrence and mutual exclusivity of all pairs of the tree's events.
    branch_events
        The events of each branch, by its name. Only edges that pass make a branch.
    branches
        Each tumour's branch, or ``mixed`` or ``none``; missing for a tumour with no call at all.
    selection
        Brodeur's test, with ``select="nonrandom"``.
    survival
        The branches' survival, if there are branches and a clinical table has it.
    by_group
        With `groups`, each event's frequency, odds ratio and `q` in each group.
    group_survival
        The survival of those groups.
    event_survival
        Its `table` has each event's hazard ratio and `q`.
    """

    command = "trees"
    title = "A tree of genetic events"

    def tables(self) -> dict[str, pd.DataFrame]:
        calls = self.tree.events.astype("Int64")
        tables = {
            "edges": self.table,
            "tumours": self.branches.to_frame().join(calls, rsuffix=" (event)"),
            "pairs": self.pairs.table.set_index("first"),
        }
        if self.held_out is not None:
            tables["held_out"] = self.held_out
        if self.selection is not None:
            tables["selection"] = self.selection.table
        if self.by_group is not None:
            tables["groups"] = self.by_group.set_index("event")
        if self.event_survival is not None:
            tables["event_survival"] = self.event_survival.table
        if self.group_survival is not None:
            tables |= {f"group_{name}": t for name, t in self.group_survival.tables().items()}
        return tables | (self.survival.tables() if self.survival else {})

    def attachments(self) -> dict[str, str]:
        return {"tree.nwk": self.tree.to_newick() + "\n"}

    def findings(self) -> list[str]:
        compared = [self.group_survival, self.survival]
        return findings(self) + [survival.finding() for survival in compared if survival]

    def sections(self) -> list[Section]:
        from lymphlib.workflows.trees.report import sections

        return sections(self)

    def methods(self) -> Methods:
        return methods(self)


@takes_options(TreesOptions)
def trees(options: TreesOptions) -> TreesResult:
    """Fit a tree to genetic events, and test them against each other, groups and survival.

    The keywords are the options of ``lymphlib trees``. Tables may be files or DataFrames.

    >>> import pandas as pd
    >>> events = pd.DataFrame({"-6q": [1, 1, 1, 1, 0], "+6p": [1, 1, 0, 0, 0]})
    >>> ll.workflows.trees(events).table[["child", "probability", "q"]].reset_index()
      parent child  probability    q
    0   root   -6q          0.8  NaN
    1    -6q   +6p          0.5  1.0
    """
    check_outputs("trees", options)
    notes = Notes()
    tumours = read_tumours(options, notes)
    groups, batch = tumours.groups, tumours.batch
    chosen = choose_events(tumours.calls, options, notes)
    event_survival = _survival_by_event(tumours, chosen.calls[chosen.names])
    by_group = (
        None if groups is None else events_by_group(chosen.calls, chosen.names, groups, batch)
    )
    tree, pairs = _fit_and_test(tumours, chosen, options)
    branch_events = pairs.branches(tree)
    branches = _assign(tree, branch_events)

    min_grade = options.min_grade if options.min_grade != 1 else None
    result = TreesResult(
        notes=notes,
        settings=options.settings(
            genome=tumours.genome, min_grade=min_grade, resamples=options.n_resamples
        ),
        inputs=options.input_files(),
        model=options.model,
        tree=tree,
        pairs=pairs,
        branch_events=branch_events,
        branches=branches,
        selection=chosen.selection,
        groups=groups,
        by_group=by_group,
        event_survival=event_survival,
        group_survival=_survival(tumours, groups, notes),
        survival=_survival_by_branch(tumours, branches, event_survival, notes),
        tracks=_tracks(tumours),
        variants=tumours.variants,
        batch=None if batch is None else str(batch.name),
        resamples=options.n_resamples,
        seed=options.seed,
        jobs=options.jobs,
        genome=tumours.genome,
    )
    for finding in findings(result):
        LOG.info(finding)
    newick = (tree.to_newick() + "\n").encode()
    also = {} if options.newick is None else {Path(options.newick): newick}
    write_result(result, options.report, overwrite=options.overwrite, also=also)
    return result


def _fit_and_test(
    tumours: Tumours, chosen: ChosenEvents, options: TreesOptions
) -> tuple["method.Tree", "method.EventPairs"]:
    seed, jobs = options.seed, options.jobs
    calls = chosen.calls[chosen.names]
    tree = fit_tree(
        options.model, calls, n_resamples=options.n_resamples, random_state=seed, n_jobs=jobs
    )
    for_burden = method.commonest_events(chosen.calls, BURDEN_EVENTS).columns
    pairs = method.event_pairs(
        chosen.calls[for_burden.union(chosen.names)],
        tested=chosen.names,
        batch=tumours.batch,
        variants=tumours.variants,
        random_state=seed,
        n_jobs=jobs,
    )
    return tree.with_evidence(pairs), pairs


def _assign(tree: "method.Tree", branch_events: dict[str, list[str]]) -> pd.Series:
    branches = pd.Series("none", tree.events.index, name="group")
    if branch_events:
        branches = tree.assign(groups=branch_events)
    return branches.where(tree.events.notna().any(axis=1))


def _survival(
    tumours: Tumours, groups: pd.Series | None, notes: Notes, other_p: Sequence[float] = ()
) -> GroupSurvival | None:
    outcomes = tumours.patients.outcomes
    if outcomes is None or groups is None:
        return None
    sizes = groups[outcomes.notna().all(axis=1)].value_counts()
    small, by = sizes.index[sizes < FEWEST_FOLLOWED], str(groups.name)
    if len(small):
        notes.tell(
            f"Survival by {by} leaves out groups of under {FEWEST_FOLLOWED} patients: "
            f"{name_some(small)}."
        )
    groups = groups.mask(groups.isin(small))
    return compare_groups(
        tumours.patients, groups, notes, by=by, batch=tumours.batch, other_p=other_p
    )


def _survival_by_branch(
    tumours: Tumours, branches: pd.Series, by_event: EventSurvival | None, notes: Notes
) -> GroupSurvival | None:
    """Nobody asked about the branches beforehand, so they are one more test beside the events."""
    if by_event is None or branches.dropna().eq("none").all():
        return None
    other_p = cautious_p(by_event.table).dropna().tolist()
    return _survival(tumours, branches.rename("branch"), notes, other_p)


def _survival_by_event(tumours: Tumours, calls: pd.DataFrame) -> EventSurvival | None:
    if tumours.patients.outcomes is None:
        return None
    covariates = tumours.patients.covariates()
    table = survival_by_event(calls, tumours.patients.outcomes, covariates, tumours.batch)
    return EventSurvival(table, tumours.patients.endpoint, list(covariates))


def _tracks(tumours: Tumours) -> pd.DataFrame:
    """The clinical columns in use, but for the groups."""
    patients = tumours.patients
    tracks = patients.covariates()
    if tumours.batch is not None:
        tracks[tumours.batch.name] = tumours.batch
    if patients.outcomes is not None:
        tracks[patients.endpoint] = patients.outcomes["event"].map({0: "censored", 1: "event"})
    return (
        tracks
        if tumours.groups is None
        else tracks.drop(columns=tumours.groups.name, errors="ignore")
    )
