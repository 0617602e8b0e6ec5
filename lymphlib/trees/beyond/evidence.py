"""Which edges of a tree to believe: each one's `q`, and the rules for figures and reports."""

import numpy as np
import pandas as pd

from lymphlib.trees import model
from lymphlib.trees.beyond.pairs import LARGEST_Q, same_chromosome_note
from lymphlib.trees.counts import ROOT

DECIDED_DIRECTION = 0.975  # The middle 95% of the resamples all point one way.
WEAK_SUPPORT = 0.5


def edge_evidence(edges: pd.DataFrame, events: list[str], q: pd.DataFrame) -> pd.DataFrame:
    """Each edge's `q` and `note`, from the q that each pair of events goes together."""
    clades = model.clades(edges, events)
    rows = []
    for parent, child, _ in model.edge_list(edges):
        if parent == ROOT:
            rows.append((np.nan, ""))
            continue
        if parent in events:
            below, beside = [child], [parent]
        else:
            below = clades[child]
            beside = [event for event in clades[parent] if event not in below]
        is_one_pair = len(below) == len(beside) == 1
        note = same_chromosome_note(below[0], beside[0]) if is_one_pair else ""
        rows.append((q.loc[below, beside].min(axis=None), note))
    return pd.DataFrame(rows, edges.index, ["q", "note"])


def is_doubtful(edges: pd.DataFrame) -> pd.Series:
    """The edges that fail the test of pairs; in a tree without it, those with weak support."""
    if "q" in edges:
        return edges["q"] > LARGEST_Q
    support = edges.reindex(columns=["pair_support", "support"]).max(axis=1)
    return support < WEAK_SUPPORT


def is_one_event(edges: pd.DataFrame) -> pd.Series:
    """The edges that join the two arms of a chromosome, and don't fail."""
    return (edges.get("note", "") != "") & ~is_doubtful(edges)


def has_direction(edges: pd.DataFrame) -> pd.Series:
    """The edges of a branching for which nothing speaks against an arrowhead."""
    support = edges.reindex(columns=["direction_support"])["direction_support"]
    is_undecided = (support < DECIDED_DIRECTION) | is_doubtful(edges) | is_one_event(edges)
    return (edges["parent"] == ROOT) | ~is_undecided
