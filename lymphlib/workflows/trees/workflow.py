"""`ll.workflows.trees`: a file of genetic events to a tree, with the evidence for each edge."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lymphlib import io
from lymphlib import trees as method
from lymphlib.errors import name_some
from lymphlib.trees import support
from lymphlib.trees.beyond.pairs import FEW_EVENTS
from lymphlib.trees.support import LARGEST_Q
from lymphlib.workflows.notes import LOG, Notes, tally
from lymphlib.workflows.options import takes_options
from lymphlib.workflows.outcomes import GroupSurvival, compare_groups
from lymphlib.workflows.patients import Patients, read_patients
from lymphlib.workflows.reports.blocks import Methods, Section
from lymphlib.workflows.result import WorkflowResult, check_destinations, write_result
from lymphlib.workflows.trees.analysis import TreesAnalysis, fit_tree
from lymphlib.workflows.trees.events import ChosenEvents, choose_events
from lymphlib.workflows.trees.methods import methods
from lymphlib.workflows.trees.options import TreesOptions

FEWEST_FOLLOWED = 5  # A smaller group makes the log-rank test too eager.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TreesResult(TreesAnalysis, WorkflowResult):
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
        return methods(self)


@takes_options(TreesOptions)
def trees(options: TreesOptions) -> TreesResult:
    """Fit a tree to tumours' genetic events, and test each edge and each pair against chance.

    The keywords are the options of ``lymphlib trees``. Tables may be files or DataFrames.

    >>> import pandas as pd
    >>> events = pd.DataFrame({"-6q": [1, 1, 1, 1, 0], "+6p": [1, 1, 0, 0, 0]})
    >>> ll.workflows.trees(events).table[["child", "probability", "q"]].reset_index()
      parent child  probability    q
    0   root   -6q          0.8  NaN
    1    -6q   +6p          0.5  1.0
    """
    check_destinations("trees", options.report, options.newick, overwrite=options.overwrite)
    notes = Notes()
    found, patients = _read(options, notes)
    chosen = choose_events(found.calls, patients.samples, options, notes)
    tree, pairs = _fit_and_test(chosen, options, notes)
    branches = tree.assign().where(tree.events.notna().any(axis=1))
    notes.tell(f"Tumours by branch: {tally(branches)}.")
    survival = _compare_branches(patients, branches, notes)

    genome = options.genome if "segments" in found.format else None
    min_grade = options.min_grade if options.min_grade != 1 else None
    result = TreesResult(
        notes=notes,
        settings=options.settings(
            genome=genome, min_grade=min_grade, resamples=options.n_resamples
        ),
        model=options.model,
        tree=tree,
        pairs=pairs,
        branches=branches,
        selection=chosen.selection,
        survival=survival,
        resamples=options.n_resamples,
        seed=options.seed,
        jobs=options.jobs,
        genome=genome,
    )
    newick = (tree.to_newick() + "\n").encode()
    also = {} if options.newick is None else {Path(options.newick): newick}
    write_result(result, options.report, overwrite=options.overwrite, also=also)
    return result


def _read(options: TreesOptions, notes: Notes) -> tuple["io.EventCalls", Patients]:
    found = io.read_event_calls(
        options.events,
        genome=options.genome,
        min_grade=options.min_grade,
        all_variants=options.all_variants,
        events_in=options.events_in,
        decimal=options.decimal,
    )
    notes.tell(*found.notes)
    patients = read_patients(
        found.calls.index, options, notes, decimal=options.decimal, traits=found.traits
    )
    return found, patients


def _fit_and_test(
    chosen: ChosenEvents, options: TreesOptions, notes: Notes
) -> tuple["method.Tree", "method.EventPairs"]:
    calls = chosen.calls[chosen.names]
    n_gappy = calls.isna().any(axis=1).sum()
    if n_gappy:
        notes.tell(f"{n_gappy:,} tumour(s) lack a call. Each counts wherever it has one.")
    seed, jobs = options.seed, options.jobs
    tree = fit_tree(
        options.model, calls, n_resamples=options.n_resamples, random_state=seed, n_jobs=jobs
    )
    pairs = method.event_pairs(chosen.calls, tested=chosen.names, random_state=seed, n_jobs=jobs)
    tree = tree.with_evidence(pairs)
    for finding in _findings(tree, pairs):
        LOG.info(finding)
    return tree, pairs


def _compare_branches(
    patients: Patients, branches: pd.Series, notes: Notes
) -> GroupSurvival | None:
    if patients.outcomes is None:
        return None
    sizes = branches[patients.outcomes.notna().all(axis=1)].value_counts()
    small = sizes.index[sizes < FEWEST_FOLLOWED]
    if len(small):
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
    n_one_event = support.is_one_event(edges).sum()
    if n_one_event:
        findings[-1] += f" {n_one_event} of those join a chromosome's arms: probably one event."
    arrows = edges[passes & support.has_direction(edges)]
    if "direction_support" in edges and len(arrows):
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
