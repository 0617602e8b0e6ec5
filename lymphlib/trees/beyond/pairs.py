"""Which events occur together, and which exclude each other, beyond what burden explains?

A tumour with many events tends to have both of any two, so in a cohort of uneven burdens all
events seem to go together. The test of a pair has four steps.

1. Shuffle the table, keeping each tumour's burden and each event's frequency (see `swaps`). The
   pair's mean 2 × 2 table in the shuffles has the odds ratio that burden alone would give it.
2. Take Fisher's exact test of the pair's real table against that odds ratio. The shuffles' own
   tail gives no P value below one in their number, which is too coarse for hundreds of pairs.
3. Take the test against an odds ratio of 1 too, and keep the larger P value. With burdens fixed,
   one true pair pushes the shuffles of other pairs the opposite way, and would make false ones.
4. Count a pair as together only if its log odds ratio is at least twice burden's. The shuffles
   suppose that burden multiplies every event's odds alike. That is never quite so, and a large
   cohort would detect the difference and call it a link.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genome import event_name, is_arm_event
from lymphlib.stats.multiple_testing import q_values
from lymphlib.stats.resampling import Seed
from lymphlib.stats.result import Result
from lymphlib.trees.beyond.swaps import SwapNull, swap_null
from lymphlib.trees.counts import ROOT, binary_table, pair_counts, tree_input
from lymphlib.trees.selection import commonest_events
from lymphlib.trees.support import LARGEST_Q
from lymphlib.trees.tree import Tree

BURDEN_EVENTS = 100  # Untested events join the shuffle up to this many in all, commonest first.
LEAST_EXCESS = 2
FEW_EVENTS = 6  # In a shuffle of fewer, a link is hard to tell from burden.
# Names such as +3q, -9p21.3, 18Q21.32.AMP and MYC gain.
COPY_NUMBER = re.compile(r"^[+-](\d\d?|[XY])[pq]|[\W_](amp|del|gain|loss)$", re.IGNORECASE)
TOGETHER, EXCLUSIVE = "together", "exclusive"
SAME_ARM = "one arm: exclusive by definition"


@dataclass(frozen=True, repr=False, eq=False)
class EventPairs(Result):
    """What `event_pairs` found.

    Attributes
    ----------
    table
        A row per pair, smallest `p` first. Of the `tumours` that are called for its `first` and
        `second` event, `both` have the two, where the shuffles have `expected`, with the standard
        deviation `sd`. `p` is two-sided, and `q` is Benjamini and Hochberg's, over all the pairs.
        At a `q` of up to 0.05 the `finding` is ``together`` or ``exclusive``. A `note` marks the
        pairs on one chromosome.
    events
        The calls of the tested events, commonest first.
    n_shuffled
        The number of events in the shuffles, over which a tumour's burden was counted.
    two_burdens
        Whether changes of copy number were shuffled apart from the other events.
    """

    table: pd.DataFrame
    events: pd.DataFrame
    n_shuffled: int
    two_burdens: bool

    def heading(self) -> str:
        found = self.table["finding"]
        return (
            f"Of {len(found):,} pairs of events, {(found == TOGETHER).sum():,} occur together and "
            f"{(found == EXCLUSIVE).sum():,} exclude each other (q ≤ {LARGEST_Q})"
        )

    def summary(self) -> pd.DataFrame:
        return self.table[self.table["finding"] != ""].drop(columns=["sd", "p"])

    def square(self, values: pd.Series) -> pd.DataFrame:
        """Events × events, from a value for each row of `table`."""
        names = self.events.columns
        i, j = names.get_indexer(self.table["first"]), names.get_indexer(self.table["second"])
        matrix = np.full((len(names), len(names)), np.nan)
        matrix[i, j] = matrix[j, i] = values
        return pd.DataFrame(matrix, names, names)

    def q_together(self) -> pd.DataFrame:
        """Events × events: `q` where the pair is commoner than expected, and 1 elsewhere."""
        table = self.table
        return self.square(table["q"].where(table["both"] > table["expected"]).fillna(1))

    def edge_evidence(self, tree: Tree) -> pd.DataFrame:
        """Each edge's `q` and `note`, as the tree's `with_evidence` describes them."""
        q, clades = self.q_together(), tree.clades()
        rows = []
        for parent, child in zip(tree.edges["parent"], tree.edges["child"], strict=True):
            if parent == ROOT:
                rows.append((np.nan, ""))
                continue
            if parent in tree.events:
                below, beside = [child], [parent]
            else:
                below = clades[child]
                beside = [event for event in clades[parent] if event not in below]
            is_one_pair = len(below) == len(beside) == 1
            note = same_chromosome_note(below[0], beside[0]) if is_one_pair else ""
            rows.append((q.loc[below, beside].min(axis=None), note))
        return pd.DataFrame(rows, tree.edges.index, ["q", "note"])


def event_pairs(
    events: pd.DataFrame,
    *,
    tested: Iterable[str] | None = None,
    n_resamples: int = 1000,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> EventPairs:
    """Test every pair of events for co-occurrence and for mutual exclusivity.

    The null keeps each tumour's number of events and each event's frequency. A pair must also
    depart from plain independence, in the same direction, and to count as together its log odds
    ratio must be at least twice what burden gives. Two subtypes in one cohort give real findings
    of both kinds: the test doesn't say why two events go together.

    A tumour with many gains and losses need not have many mutations. So where the names show six
    or more events of each kind, a tumour keeps its number of each.

    Parameters
    ----------
    events
        Tumours × events, 0 or 1. With gaps (NaN), a pair uses the tumours called for both.
    tested
        The events whose pairs to test, up to 500; by default, all. The commonest of the others, up
        to 100 events in all, count toward each tumour's burden, which sharpens the test.
    n_resamples
        The number of shuffles.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> events = pd.DataFrame(np.random.default_rng(0).integers(2, size=(100, 8)))
    >>> events = events.add_prefix("gene").assign(twin=lambda table: table["gene0"])
    >>> ll.trees.event_pairs(events).summary()[["first", "second", "finding"]]
       first second   finding
    0  gene0   twin  together
    """
    events = binary_table(events)
    tested = list(events.columns if tested is None else tested)
    unknown = [event for event in tested if event not in events]
    if unknown:
        raise InputError(f"The table has no event called {name_some(unknown)}.")
    chosen = tree_input(events[tested])
    others = commonest_events(events.drop(columns=tested), BURDEN_EVENTS)
    shuffled = pd.concat([chosen, others], axis=1).iloc[:, : max(len(tested), BURDEN_EVENTS)]
    is_copy_number = np.array([bool(COPY_NUMBER.search(event_name(name))) for name in shuffled])
    two_burdens = bool(min(is_copy_number.sum(), (~is_copy_number).sum()) >= FEW_EVENTS)
    null = swap_null(
        shuffled.to_numpy(dtype=float),
        len(tested),
        n_resamples,
        kinds=is_copy_number if two_burdens else None,
        random_state=random_state,
        n_jobs=n_jobs,
    )

    i, j = np.triu_indices(len(tested), 1)
    counts = pair_counts(chosen.to_numpy(dtype=np.float32))
    margins = np.broadcast_arrays(counts.both, counts.first, counts.second, counts.total)
    both, first, second, total = np.array(margins, dtype=int)[:, i, j]
    by_burden = _log_odds_ratios(null, counts.total, n_resamples)[i, j]
    _, p_together = fisher_tails(both, first, second, total, np.maximum(by_burden, 0))
    p_exclusive, _ = fisher_tails(both, first, second, total, np.minimum(by_burden, 0))

    concordant, discordant = (
        both * (total - first - second + both),
        (first - both) * (second - both),
    )
    p_together[concordant < discordant * np.exp(LEAST_EXCESS * by_burden)] = 1

    names = chosen.columns
    table = pd.DataFrame({"first": names[i], "second": names[j], "tumours": total})
    table = table.assign(both=both, expected=null.both[i, j], sd=null.sd[i, j])
    notes = _notes(names)[i, j]
    p = np.minimum(2 * np.minimum(p_together, p_exclusive), 1)
    table["p"] = np.where((notes == SAME_ARM) & (both == 0), np.nan, p)
    table["q"] = q_values(table["p"])
    kind = np.where(p_together < p_exclusive, TOGETHER, EXCLUSIVE)
    table["finding"] = np.where(table["q"] <= LARGEST_Q, kind, "")
    table["note"] = np.where((notes == SAME_ARM) & (both > 0), "", notes)
    table = table.sort_values("p", kind="stable", ignore_index=True)
    return EventPairs(table, chosen, shuffled.shape[1], two_burdens)


def same_chromosome_note(one: str, other: str) -> str:
    """What one accident could explain two arm events; empty for any other pair."""
    if not (is_arm_event(one) and is_arm_event(other)):
        return ""
    one, other = event_name(one), event_name(other)
    if one[1:-1] != other[1:-1]:
        return ""
    if one[-1] == other[-1]:
        return SAME_ARM
    return "probably one event: " + ("whole chromosome" if one[0] == other[0] else "isochromosome")


def _log_odds_ratios(null: SwapNull, total: np.ndarray, n_shuffles: int) -> np.ndarray:
    """Of each pair's mean table. A cell that no shuffle fills counts as filled in half of one."""
    only_first = null.first - null.both
    neither = total - null.first - only_first.T
    both, only_first, neither = np.maximum([null.both, only_first, neither], 0.5 / n_shuffles)
    return np.log(both * neither / (only_first * only_first.T))


def _notes(names: pd.Index) -> np.ndarray:
    notes = np.full((len(names), len(names)), "", dtype=object)
    arms = [place for place, name in enumerate(names) if is_arm_event(name)]
    for i, j in combinations(arms, 2):
        notes[i, j] = same_chromosome_note(names[i], names[j])
    return notes


def fisher_tails(
    both: np.ndarray, first: np.ndarray, second: np.ndarray, total: np.ndarray, log_odds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The chances of at most, and of at least, `both` tumours with two events, for many pairs.

    This is Fisher's noncentral hypergeometric distribution, which SciPy takes one pair at a time.
    """
    log_factorial = np.append(0, np.log(np.arange(1, total.max(initial=0) + 1)).cumsum())
    at_most, at_least = np.ones((2, len(both)))
    rarer, commoner = np.minimum(first, second), np.maximum(first, second)
    for size in np.unique(rarer):
        rows, k = np.flatnonzero(rarer == size), np.arange(size + 1)
        only_commoner = commoner[rows, None] - k
        neither = total[rows, None] - size - only_commoner
        logs = k * log_odds[rows, None] - log_factorial[k] - log_factorial[size - k]
        logs -= log_factorial[only_commoner] + log_factorial[np.maximum(neither, 0)]
        logs[neither < 0] = -np.inf
        chances = np.exp(logs - logs.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        at_most[rows] = chances.sum(axis=1, where=k <= both[rows, None])
        at_least[rows] = chances.sum(axis=1, where=k >= both[rows, None])
    return at_most, at_least
