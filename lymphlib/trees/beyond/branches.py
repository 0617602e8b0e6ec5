"""From groups of events to groups of tumours. Jiang 2007 gives no rule for this, so it is ours."""

from collections.abc import Mapping, Sequence

import pandas as pd


def assigned(events: pd.DataFrame, groups: Mapping[str, Sequence[str]]) -> pd.Series:
    """The group of which each tumour has the most events; ``mixed`` for a tie, or ``none``."""
    counts = pd.DataFrame({name: events[list(group)].sum(axis=1) for name, group in groups.items()})
    most = counts.max(axis=1)
    is_tied = counts.eq(most, axis=0).sum(axis=1) > 1
    return counts.idxmax(axis=1).mask(is_tied, "mixed").mask(most == 0, "none").rename("group")


def branch_name(calls: pd.DataFrame) -> str:
    """A name that is true of most of a branch's tumours, from their calls of its events."""
    has = calls == 1
    if has.empty or has.iloc[:, 0].mean() > 0.5:
        return str(calls.columns[0])
    named, uncovered = [], has
    while 2 * len(uncovered) >= len(has):
        named.append(uncovered.sum().idxmax())
        uncovered = uncovered[~uncovered[named[-1]]]
    return " or ".join(named)
