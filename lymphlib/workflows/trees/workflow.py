"""`ll.workflows.trees`: a file of genetic events to a tree, with the evidence for each edge."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from lymphlib import io
from lymphlib import trees as method
from lymphlib.errors import InputError, name_some
from lymphlib.trees.beyond import evidence
from lymphlib.trees.beyond.pairs import FEW_EVENTS, LARGEST_Q
from lymphlib.workflows.inputs import FilePath, TableSource
from lymphlib.workflows.notes import LOG, Notes, tally
from lymphlib.workflows.options import settings_from
from lymphlib.workflows.outcomes import GroupSurvival, compare_groups
from lymphlib.workflows.patients import (
    ClinicalOptions,
    ClinicalSource,
    Names,
    Patients,
    read_patients,
)
from lymphlib.workflows.reports.blocks import Methods, Section
from lymphlib.workflows.result import WorkflowResult, check_destinations, write_result
from lymphlib.workflows.trees.events import READABLE_EVENTS, choose_events

# Each model's resamples. A likelihood tree takes thousands of times as long as a branching.
RESAMPLES = {"branching": 1000, "distance": 1000, "likelihood": 100}
EDGE_COLUMNS = ["child", "probability", "support", "q", "pair_support", "direction_support", "note"]
FEWEST_TO_HOLD_OUT = 20
FEWEST_FOLLOWED = 5  # A smaller group makes the log-rank test too eager.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TreesResult(WorkflowResult):
    """What `trees` found. Its `table` has a row for each edge.

    Attributes
    ----------
    tree
        The fitted `model`, with each edge's evidence.
    pairs
        Co-occurrence and mutual exclusivity of all pairs of the tree's events.
    branches
        Each tumour's branch; missing for a tumour with no call at all.
    selection
        Brodeur's test, with ``select="nonrandom"``.
    survival
        The branches' survival, if a clinical table has it.
    """

    command = "trees"
    title = "A tree of genetic events"

    model: str
    tree: "method.Tree"
    pairs: "method.EventPairs"
    branches: pd.Series
    selection: "method.EventSelection | None"
    survival: GroupSurvival | None
    resamples: int
    seed: int
    jobs: int | None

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
        return tables | (self.survival.tables() if self.survival else {})

    def attachments(self) -> dict[str, str]:
        return {"tree.nwk": self.tree.to_newick() + "\n"}

    def findings(self) -> list[str]:
        findings = _findings(self.tree, self.pairs)
        return [*findings, self.survival.finding()] if self.survival else findings

    def sections(self) -> list[Section]:
        from lymphlib.workflows.trees.report import sections

        return sections(self)

    def methods(self) -> Methods:
        from lymphlib.workflows.trees.methods import methods

        return methods(self)


def trees(
    events: TableSource,
    *,
    model: str = "branching",
    select: str = "all",
    top: int | None = None,
    min_grade: int = 1,
    all_variants: bool = False,
    genome: str | None = None,
    events_in: str | None = None,
    clinical: ClinicalSource = None,
    time: str | None = None,
    event: str | None = None,
    time_unit: str | None = None,
    dead: str | None = None,
    where: Names = (),
    adjust: Names = (),
    horizon: float | None = None,
    resamples: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    decimal: str | None = None,
    newick: FilePath | None = None,
    report: FilePath | None = None,
    overwrite: bool = False,
) -> TreesResult:
    """Fit a tree to tumours' genetic events, and test each edge and each pair against chance.

    The keywords are the options of ``lymphlib trees``. Tables may be files or DataFrames.

    >>> import pandas as pd
    >>> events = pd.DataFrame({"-6q": [1, 1, 1, 1, 0], "+6p": [1, 1, 0, 0, 0]})
    >>> ll.workflows.trees(events).table[["child", "probability", "q"]].reset_index()
      parent child  probability    q
    0   root   -6q          0.8  NaN
    1    -6q   +6p          0.5  1.0
    """
    if model not in RESAMPLES:
        raise InputError(f"The model is branching, distance or likelihood, not {model!r}.")
    if select not in {"all", "arms", "nonrandom"}:
        raise InputError(f"Select all, arms or nonrandom events, not {select!r}.")
    if resamples is None:
        resamples = RESAMPLES[model]
    if resamples < 1:
        raise InputError(f"The number of resamples must be at least 1, not {resamples}.")
    options = ClinicalOptions(
        clinical=clinical,
        time=time,
        event=event,
        time_unit=time_unit,
        dead=dead,
        where=where,
        adjust=adjust,
        horizon=horizon,
    )
    options.check()
    check_destinations("trees", report, newick, overwrite=overwrite)

    notes = Notes()
    found = io.read_event_calls(
        events,
        genome=genome,
        min_grade=min_grade,
        all_variants=all_variants,
        events_in=events_in,
        decimal=decimal,
    )
    notes.tell(*found.notes)
    patients = read_patients(
        found.calls.index, options, notes, decimal=decimal, traits=found.traits
    )
    chosen = choose_events(
        found.calls, patients.samples, select=select, top=top, seed=seed, notes=notes
    )
    calls = chosen.calls[chosen.names]
    if n_gappy := calls.isna().any(axis=1).sum():
        notes.tell(f"{n_gappy:,} tumour(s) lack a call. Each counts wherever it has one.")

    fit = getattr(method, f"{model}_tree")  # Only the chosen model's libraries are imported.
    tree = fit(calls, n_resamples=resamples, random_state=seed, n_jobs=jobs)
    pairs = method.event_pairs(chosen.calls, tested=chosen.names, random_state=seed, n_jobs=jobs)
    tree = tree.with_evidence(pairs)
    branches = tree.assign().where(calls.notna().any(axis=1))
    for finding in _findings(tree, pairs):
        LOG.info(finding)
    notes.tell(f"Tumours by branch: {tally(branches)}.")
    survival = _compare_branches(patients, branches, notes)

    settings = settings_from(
        events=events,
        model=model,
        select=select,
        top=top,
        min_grade=min_grade if min_grade != 1 else None,
        all_variants=all_variants,
        genome=genome if "segments" in found.format else None,
        events_in=events_in,
        decimal=decimal,
        resamples=resamples,
        seed=seed,
    )
    result = TreesResult(
        notes=notes,
        settings=settings | options.settings(),
        model=model,
        tree=tree,
        pairs=pairs,
        branches=branches,
        selection=chosen.selection,
        survival=survival,
        resamples=resamples,
        seed=seed,
        jobs=jobs,
    )
    also = {} if newick is None else {Path(newick): (tree.to_newick() + "\n").encode()}
    write_result(result, report, overwrite=overwrite, also=also)
    return result


def _compare_branches(
    patients: Patients, branches: pd.Series, notes: Notes
) -> GroupSurvival | None:
    if patients.outcomes is None:
        return None
    sizes = branches[patients.outcomes.notna().all(axis=1)].value_counts()
    if len(small := sizes.index[sizes < FEWEST_FOLLOWED]):
        notes.tell(
            f"Survival leaves out groups of under {FEWEST_FOLLOWED} patients: {name_some(small)}."
        )
    return compare_groups(patients, branches.mask(branches.isin(small)), notes, by="branch")


def _findings(tree: "method.Tree", pairs: "method.EventPairs") -> list[str]:
    edges = tree.edges
    n_tested, passes = edges["q"].count(), edges["q"] <= LARGEST_Q
    findings = [f"{tree.heading()}."]
    if not n_tested:
        findings.append("Every event hangs from the root, so the tree links none of them.")
    elif not passes.any():
        findings.append(
            f"None of the {n_tested} edge(s) that link events is more than chance, given the "
            "tumours' burdens. The tree's shape, and its branches, should not be interpreted."
        )
    else:
        findings.append(
            f"Of the {n_tested} edge(s) that link events, {passes.sum()} beat chance, "
            f"given the tumours' burdens (q ≤ {LARGEST_Q})."
        )
    if n_one_event := evidence.is_one_event(edges).sum():
        findings[-1] += f" {n_one_event} of those join a chromosome's arms: probably one event."
    if "direction_support" in edges and len(
        arrows := edges[passes & evidence.has_direction(edges)]
    ):
        findings.append(
            f"The direction is stable for {name_some(arrows['parent'] + ' → ' + arrows['child'])}. "
            "An arrow points from the commoner event to the rarer; it shows no order in time."
        )
    if len(pairs.table):
        findings.append(f"{pairs.heading()}.")
    if n_tested and not passes[edges["q"].notna()].all() and pairs.n_shuffled < FEW_EVENTS:
        findings.append(
            f"With only {pairs.n_shuffled} events, a link is hard to tell from burden. Give all "
            "the events that were measured, and choose among them with --top."
        )
    return findings
