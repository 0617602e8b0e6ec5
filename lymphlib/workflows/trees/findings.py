"""The sentences that open the report of `lymphlib trees`: what passed, or what came nearest."""

import numpy as np
import pandas as pd

from lymphlib.errors import counted, name_some
from lymphlib.style import number
from lymphlib.trees import support
from lymphlib.trees.beyond.pairs import EXCLUSIVE, FEW_EVENTS, TOGETHER, EventPairs
from lymphlib.trees.support import LARGEST_Q
from lymphlib.workflows.trees.analysis import EventSurvival, TreesAnalysis

MOST_NAMED, MOST_BRANCHES, NEAREST_MISSES = 8, 4, 3
PASSES = f"(q ≤ {LARGEST_Q})"


def findings(result: TreesAnalysis) -> list[str]:
    """All but the survival of groups and of branches, which words its own."""
    sentences = []
    if result.groups is not None and result.by_group is not None:
        sentences += _groups(result.by_group, str(result.groups.name))
    if result.event_survival is not None:
        sentences.append(_survival(result.event_survival))
    return sentences + _pairs(result.pairs) + _tree(result)


def leading_rows(by_group: pd.DataFrame) -> pd.DataFrame:
    """Each event's most telling row, smallest P first. A group with an excess is preferred."""
    is_rarer = ~(by_group["odds_ratio"] > 1)
    has_two_groups = by_group["group"].nunique() == 2
    comes_first = ~is_rarer & ((by_group["q"] <= LARGEST_Q) | has_two_groups)
    ordered = by_group.loc[comes_first.sort_values(ascending=False, kind="stable").index]
    return ordered.drop_duplicates("event").sort_index()


def _groups(by_group: pd.DataFrame, column: str) -> list[str]:
    def described(rows: pd.DataFrame) -> pd.Series:
        shares = rows[["frequency", "frequency_in_rest"]].map("{:.0%}".format).astype(str)
        return (
            rows["event"]
            + " ("
            + shares["frequency"]
            + " against "
            + shares["frequency_in_rest"]
            + ")"
        )

    leading = leading_rows(by_group)
    passing = leading[leading["q"] <= LARGEST_Q]
    if passing.empty:
        nearest = leading[leading["q"] < 1].head(NEAREST_MISSES)
        misses = [f"{r.event} in {r.group} (q = {number(r.q)})" for r in nearest.itertuples()]
        return [f"No event differs clearly by {column} {PASSES}.{_nearest(misses)}"]
    verb = "differs" if len(passing) == 1 else "differ"
    sentences = [
        f"Of {counted(len(leading), 'event')}, {len(passing)} {verb} by {column} {PASSES}."
    ]
    directions = np.where(passing["odds_ratio"] > 1, "Commoner", "Rarer")
    for (direction, group), rows in passing.groupby([directions, "group"]):
        listed = name_some(described(rows), MOST_NAMED)
        sentences.append(f"{direction} where {column} is {group} than in the rest: {listed}.")
    return sentences


def _survival(survival: EventSurvival) -> str:
    tested = survival.table.dropna(subset="q")
    endpoint = survival.endpoint.lower()
    if tested.empty:
        return f"No event has enough patients with follow-up for a test of {endpoint}."
    described = []
    for event, row in tested.iterrows():
        ratio = f"hazard ratio {row['hazard_ratio']:.2f}, 95% CI {row['low']:.2f}–{row['high']:.2f}"
        if np.isnan(row["low"]):
            ratio = (
                f"{'better' if row['hazard_ratio'] < 1 else 'worse'}, with no finite hazard ratio"
            )
        described.append(f"{event} ({ratio}, q = {number(row['q'])})")
    n_passing = (tested["q"] <= LARGEST_Q).sum()
    text = f"Among {counted(tested['patients'].max(), 'patient')}"
    if survival.covariates:
        text += f", and adjusted for {' and '.join(survival.covariates)}"
    text += f", {endpoint} is clearly related to {n_passing or 'none'} of "
    text += counted(len(tested), "event")
    if n_passing:
        return f"{text}: {name_some(described[:n_passing], MOST_NAMED)}."
    return f"{text} {PASSES}.{_nearest(described)}"


def _pairs(pairs: EventPairs) -> list[str]:
    table = pairs.table[pairs.table["note"] == ""]
    names = table["first"] + " with " + table["second"]
    sentences = []
    if (table["finding"] != "").any():
        sentences.append(f"{pairs.heading()}.")
        for kind in [TOGETHER, EXCLUSIVE]:
            if (table["finding"] == kind).any():
                listed = name_some(names[table["finding"] == kind], MOST_NAMED)
                sentences[0] += f" {kind.capitalize()}: {listed}."
    elif len(table):
        misses = [
            f"{names[row.Index]} ({counted(row.both, 'tumour')} with both, against "
            f"{row.expected:.1f} expected; q = {number(row.q)})"
            for row in table[table["q"] < 1].head(NEAREST_MISSES).itertuples()
        ]
        sentences.append(f"No pair of events is more than chance {PASSES}.{_nearest(misses)}")
    n_marked = len(pairs.table) - len(table)
    if n_marked:
        sentences.append(
            f"{counted(n_marked, 'pair is', 'pairs are')} set aside as probably one event twice, "
            "such as two changes on one chromosome."
        )
    return sentences


def _tree(result: TreesAnalysis) -> list[str]:
    edges, events = result.tree.edges, result.tree.events
    n_linking = edges["q"].count()
    passes = (edges["q"] <= LARGEST_Q) & ~support.is_one_event(edges)
    text = f"The {result.model} tree has {counted(events.shape[1], 'event')} in "
    text += f"{counted(len(events), 'tumour')}. "
    if not n_linking:
        return [text + "Every event hangs from the root, so the tree links none of them."]
    text += f"It has {counted(n_linking, 'edge')} besides the root's, of which the test bears out "
    text += f"{passes.sum() or 'none'}."
    if not passes.any():
        text += " So there are no branches, and the tree's shape should not be interpreted."
    for name, members in list(result.branch_events.items())[:MOST_BRANCHES]:
        text += f" {name.capitalize()} joins {name_some(members, MOST_NAMED)}."
    if len(result.branch_events) > MOST_BRANCHES:
        text += f" There are {len(result.branch_events)} branches in all."
    sentences = [text]
    arrows = edges[passes & support.has_direction(edges)]
    if "direction_support" in edges and len(arrows):
        sentences.append(
            f"The direction is stable for {name_some(arrows['parent'] + ' → ' + arrows['child'])}. "
            "An arrow points from the commoner event to the rarer; it shows no order in time."
        )
    if (edges["q"] > LARGEST_Q).any() and result.pairs.n_shuffled < FEW_EVENTS:
        sentences.append(
            f"With only {result.pairs.n_shuffled} events, a link is hard to tell from burden. Give "
            "all the events that were measured, and choose among them with --top."
        )
    return sentences


def _nearest(misses: list[str]) -> str:
    return f" Nearest to passing: {', '.join(misses[:NEAREST_MISSES])}." if misses else ""
