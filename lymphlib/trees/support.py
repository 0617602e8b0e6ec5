"""How sure an edge is, read from whichever columns of support and evidence its tree has."""

import pandas as pd

from lymphlib.trees.counts import ROOT

LARGEST_Q = 0.05
DECIDED_DIRECTION = 0.975  # The middle 95% of the resamples all point one way.
WEAK_SUPPORT = 0.5


def is_doubtful(edges: pd.DataFrame) -> pd.Series:
    """The edges that fail the test of pairs; in a tree without it, those with weak support."""
    if "q" in edges:
        return edges["q"] > LARGEST_Q
    support = edges.reindex(columns=["pair_support", "support"]).max(axis=1)
    return support < WEAK_SUPPORT


def is_one_event(edges: pd.DataFrame) -> pd.Series:
    """The edges that are probably one event twice, and don't fail."""
    return (edges.get("note", "") != "") & ~is_doubtful(edges)


def has_direction(edges: pd.DataFrame) -> pd.Series:
    """The edges of a branching for which nothing speaks against an arrowhead."""
    support = edges.reindex(columns=["direction_support"])["direction_support"]
    is_undecided = (support < DECIDED_DIRECTION) | is_doubtful(edges) | is_one_event(edges)
    return (edges["parent"] == ROOT) | ~is_undecided
