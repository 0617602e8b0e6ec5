"""Which events occur together, and which exclude each other, beyond what burden explains?

A tumour with many events tends to have both of any two, so in a cohort of uneven burdens all
events seem to go together. The test of a pair has five steps.

1. Shuffle the table, keeping each tumour's burden and each event's frequency (see `swaps`). The
   pair's mean 2 × 2 table in the shuffles has the odds ratio that burden alone would give it.
2. Take Fisher's exact test of the pair's real table against that odds ratio. The shuffles' own
   tail gives no P value below one in their number, which is too coarse for hundreds of pairs.
3. Take the test against an odds ratio of 1 too, and keep the larger P value. With burdens fixed,
   one true pair pushes the shuffles of other pairs the opposite way, and would make false ones.
4. Count a pair as together only if its log odds ratio is at least twice burden's. The shuffles
   suppose that burden multiplies every event's odds alike. That is never quite so, and a large
   cohort would detect the difference and call it a link.
5. Allow for the number of pairs, in a way that charges little for events too rare to pass (see
   `exact_test`). Pairs that are one event twice (see `one_event`) are counted apart.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.stats.resampling import Seed
from lymphlib.stats.result import Result
from lymphlib.trees.beyond.exact_test import Tables, discrete_q_values, fisher_tails
from lymphlib.trees.beyond.one_event import ONE_EVENT, SAME_ARM, copy_number_sign, one_event_notes
from lymphlib.trees.beyond.swaps import SwapNull, swap_null
from lymphlib.trees.counts import ROOT, binary_table, pair_counts, tree_input
from lymphlib.trees.selection import commonest_events
from lymphlib.trees.support import LARGEST_Q
from lymphlib.trees.tree import Tree

BURDEN_EVENTS = 100  # Untested events join the shuffle up to this many in all, commonest first.
LEAST_EXCESS = 2
FEW_EVENTS = 6  # In a shuffle of fewer, a link is hard to tell from burden.
TOGETHER, EXCLUSIVE = "together", "exclusive"


@dataclass(frozen=True, repr=False, eq=False)
class EventPairs(Result):
    """What `event_pairs` found.

    Attributes
    ----------
    table
        A row per pair, smallest `p` first. Of the `tumours` that are called for its `first` and
        `second` event, `both` have the two, where the shuffles have `expected`, with the standard
        deviation `sd`. `p` is two-sided, and `q` is the false discovery rate among the pairs.
        At a `q` of up to 0.05 the `finding` is ``together`` or ``exclusive``. A pair that is
        probably one event twice, such as an arm and its own peak, has a `note` and no finding.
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
        together = counted((found == TOGETHER).sum(), "occurs", "occur")
        exclusive = counted((found == EXCLUSIVE).sum(), "is", "are")
        return (
            f"Of {counted(len(found), 'pair')} of events, {together} together and {exclusive} "
            f"mutually exclusive (q ≤ {LARGEST_Q})"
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
        return self.edge_pairs(tree)[["q", "note"]]

    def edge_pairs(self, tree: Tree) -> pd.DataFrame:
        """The pair that vouches for each edge: its `first` and `second` event, `q` and `note`."""
        q, clades = self.q_together(), tree.clades()
        marked = self.table.loc[self.table["note"] != "", ["first", "second", "note"]]
        notes = {frozenset([one, other]): note for one, other, note in marked.to_numpy()}
        rows = []
        for parent, child in zip(tree.edges["parent"], tree.edges["child"], strict=True):
            if parent == ROOT:
                rows.append(("", "", np.nan, ""))
                continue
            if parent in tree.events:
                below, beside = [child], [parent]
            else:
                below = clades[child]
                beside = [event for event in clades[parent] if event not in below]
            candidates = q.loc[beside, below].to_numpy()
            row, column = np.unravel_index(candidates.argmin(), candidates.shape)
            note = notes.get(frozenset([beside[row], below[column]]), "")
            rows.append((beside[row], below[column], candidates[row, column], note))
        return pd.DataFrame(rows, tree.edges.index, ["first", "second", "q", "note"])

    def branches(self, tree: Tree) -> dict[str, list[str]]:
        """The sets of events that the tree joins by edges that pass, named ``branch 1`` onward.

        The largest comes first. A set that is only one event twice is no branch.
        """
        passing = self.edge_pairs(tree).query(f"q <= {LARGEST_Q}")
        joined = {event: frozenset([event]) for event in tree.events}
        for one, other in zip(passing["first"], passing["second"], strict=True):
            members = joined[one] | joined[other]
            joined |= dict.fromkeys(members, members)
        linked = passing.loc[passing["note"] == "", "first"]
        branches = sorted(dict.fromkeys(joined[event] for event in linked), key=len, reverse=True)
        return {
            f"branch {number}": [event for event in tree.events if event in members]
            for number, members in enumerate(branches, start=1)
        }


def event_pairs(
    events: pd.DataFrame,
    *,
    tested: Iterable[str] | None = None,
    batch: pd.Series | None = None,
    variants: pd.DataFrame | None = None,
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
    batch
        Each tumour's panel or cohort. Tumours are shuffled and compared only within it.
    variants
        A row per variant, with its `tumour`, `event`, `chromosome` and `position`. Two genes that
        share their variants are marked as one event.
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
    kinds = burden_kinds(shuffled.columns)
    rng = np.random.default_rng(random_state)
    i, j = np.triu_indices(len(tested), 1)
    counted_by_batch, nulls, log_odds = [], [], []
    for calls in _by_batch(shuffled, batch):
        null = swap_null(
            calls, len(tested), n_resamples, kinds=kinds, random_state=rng, n_jobs=n_jobs
        )
        counts = pair_counts(calls[:, : len(tested)])
        margins = np.broadcast_arrays(counts.both, counts.first, counts.second, counts.total)
        counted_by_batch.append(np.array(margins, dtype=int)[:, i, j])
        nulls.append([null.both[i, j], null.sd[i, j] ** 2])
        log_odds.append(_log_odds_ratios(null, counts.total, n_resamples)[i, j])
    tables = Tables(*np.stack(counted_by_batch, axis=2))
    expected, variance = np.sum(nulls, axis=0)

    names = chosen.columns
    table = pd.DataFrame({"first": names[i], "second": names[j]})
    table = table.assign(tumours=tables.total.sum(axis=1), both=tables.both.sum(axis=1))
    table = table.assign(expected=expected, sd=np.sqrt(variance))
    notes = one_event_notes(chosen, variants).to_numpy()[i, j]
    notes[(notes == SAME_ARM) & (table["both"] > 0)] = ONE_EVENT + "one arm"
    table = table.join(_judged(tables, np.transpose(log_odds), notes))
    table = table.sort_values("p", kind="stable", ignore_index=True)
    return EventPairs(table, chosen, shuffled.shape[1], bool(kinds.any()))


def burden_kinds(events: pd.Index) -> np.ndarray:
    """Which events count toward a second burden: copy number, if both kinds have enough events."""
    is_copy_number = np.array([copy_number_sign(event) != 0 for event in events])
    return is_copy_number & (min(is_copy_number.sum(), (~is_copy_number).sum()) >= FEW_EVENTS)


def _by_batch(events: pd.DataFrame, batch: pd.Series | None) -> list[np.ndarray]:
    calls = events.to_numpy(dtype=np.float32)
    if batch is None:
        return [calls]
    codes, names = batch.reindex(events.index).factorize(sort=True)
    if (codes < 0).any():
        raise InputError(f"These tumours have no batch: {name_some(events.index[codes < 0])}.")
    return [calls[codes == code] for code in range(len(names))]


def _judged(tables: Tables, by_burden: np.ndarray, notes: np.ndarray) -> pd.DataFrame:
    """Steps 2 to 5, from the log odds ratio that burden gives each pair in each batch."""
    _, p_together = fisher_tails(tables, np.maximum(by_burden, 0))
    p_exclusive, _ = fisher_tails(tables, np.minimum(by_burden, 0))
    concordant, discordant = tables.cross_products()
    least = (discordant * np.exp(LEAST_EXCESS * by_burden)).sum(axis=1)
    p_together[concordant.sum(axis=1) < least] = 1
    p = np.where(notes == SAME_ARM, np.nan, np.minimum(2 * np.minimum(p_together, p_exclusive), 1))

    # The tiny P values of events that are listed twice would lower the bar for all other pairs.
    q = np.full(len(p), np.nan)
    for family in [notes == "", (notes != "") & (notes != SAME_ARM)]:
        q[family] = discrete_q_values(p[family], tables.only(family), by_burden[family])
    kind = np.where(p_together < p_exclusive, TOGETHER, EXCLUSIVE)
    finding = np.where((q <= LARGEST_Q) & (notes == ""), kind, "")
    return pd.DataFrame({"p": p, "q": q, "finding": finding, "note": notes.astype(str)})


def _log_odds_ratios(null: SwapNull, total: np.ndarray, n_shuffles: int) -> np.ndarray:
    """Of each pair's mean table. A cell that no shuffle fills counts as filled in half of one."""
    only_first = null.first - null.both
    neither = total - null.first - only_first.T
    both, only_first, neither = np.maximum([null.both, only_first, neither], 0.5 / n_shuffles)
    return np.log(both * neither / (only_first * only_first.T))
