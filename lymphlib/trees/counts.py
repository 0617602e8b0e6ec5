"""What every tree starts from: a checked 0/1 table, and the counts of its pairs of events."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lymphlib.calls import as_numbers, refuse_cells
from lymphlib.errors import InputError, name_some
from lymphlib.genome import event_name
from lymphlib.trees.selection import commonest_events

ROOT = "root"
MOST_EVENTS = 500


def binary_table(events: pd.DataFrame) -> pd.DataFrame:
    """The table as 0, 1 and NaN for a gap, or an error that names a tumour and an event."""
    problem = "is neither 0 nor 1. Read grades, words and signed calls with io.read_event_calls"
    calls = as_numbers(events, problem)
    refuse_cells(calls.notna() & (calls != 0) & (calls != 1), problem)
    return calls if calls.isna().any(axis=None) else calls.astype(int)


def tree_input(events: pd.DataFrame, most_events: int = MOST_EVENTS) -> pd.DataFrame:
    """The checked table, commonest event first, so that no tree depends on the columns' order."""
    events = binary_table(events)
    if events.shape[1] > most_events:
        raise InputError(
            f"There are {events.shape[1]:,} events, and this tree takes up to {most_events}. "
            "Check that tumours are in rows, and keep the commonest events."
        )
    if ROOT in events.columns:
        raise InputError(f"No event may be called {ROOT}: the tree adds its own.")
    twins = events.columns[events.columns.map(event_name).duplicated(keep=False)]
    if len(twins):
        raise InputError(
            f"These columns spell the same event: {name_some(twins)}. "
            "Merge them with events_from_table."
        )
    unseen = events.columns[~events.any()]
    if len(unseen):
        raise InputError(
            f"No tumour has {name_some(unseen)}. An event that never occurs has no place in a "
            "tree: leave it out."
        )
    return commonest_events(events, events.shape[1])


def with_root(events: pd.DataFrame) -> np.ndarray:
    """The calls, after a first column of ones. Single precision counts exactly to 16 million."""
    calls = np.ones((len(events), events.shape[1] + 1), dtype=np.float32)
    calls[:, 1:] = events
    return calls


class PairCounts(NamedTuple):
    """Counts among the tumours that are called for both of two events, i (row) and j (column).

    Where there are no gaps, `first` is one column and `total` one cell, which NumPy broadcasts.
    """

    both: np.ndarray
    first: np.ndarray  # The tumours with i.
    total: np.ndarray

    @property
    def second(self) -> np.ndarray:
        """The tumours with j."""
        return self.first.mT

    def shares(self) -> np.ndarray:
        """The share with both; the diagonal has each event's own. NaN if no tumour is called."""
        return self.both / np.where(self.total > 0, self.total, np.nan)


def pair_counts(calls: np.ndarray) -> PairCounts:
    """Count every pair of events in the tumours that are called for both."""
    both, first, total = resampled_counts(calls, [np.arange(len(calls))])
    return PairCounts(both[0], first[0], total[0])


def resampled_counts(calls: np.ndarray, draws: Iterable[np.ndarray]) -> PairCounts:
    """The counts in each draw of rows, stacked along a first axis."""
    is_gap = np.isnan(calls)
    if not is_gap.any():
        samples = (calls.take(rows, axis=0) for rows in draws)
        products, sizes = zip(*((s.T @ s, len(s)) for s in samples), strict=True)
        both = np.array(products, dtype=float)
        first = both.diagonal(axis1=1, axis2=2)[:, :, None]
        return PairCounts(both, first, np.reshape(sizes, (-1, 1, 1)))
    n = calls.shape[1]
    present_and_called = np.hstack([calls == 1, ~is_gap]).astype(np.float32)
    samples = (present_and_called.take(rows, axis=0) for rows in draws)
    counts = np.array([sample.T @ sample for sample in samples], dtype=float)
    return PairCounts(counts[:, :n, :n], counts[:, :n, n:], counts[:, n:, n:])


def by_node(matrix: np.ndarray, events: pd.DataFrame) -> pd.DataFrame:
    """Label a square matrix whose first row and column are the root's."""
    nodes = [ROOT, *events.columns]
    return pd.DataFrame(matrix, nodes, nodes)
