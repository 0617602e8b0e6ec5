"""Which events are commoner in a group of tumours, beyond what burden and batch explain?

A group with many events has more of each. So tumours are compared only with others of their batch
and of much the same burden, which is Holland and Thayer's use of the Mantel-Haenszel test. As for
pairs, an event must also differ when burden is ignored: with burdens fixed, one true difference
pushes all other events the opposite way.

References
----------
Holland and Thayer (1988). Differential item performance and the Mantel-Haenszel procedure. Test
Validity, 129–145.
"""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.genome import is_arm_event
from lymphlib.stats.multiple_testing import q_values
from lymphlib.trees.beyond.exact_test import Tables, discrete_q_values, fisher_tails, odds_ratios
from lymphlib.trees.beyond.pairs import FEW_EVENTS, burden_kinds

BURDEN_STEP = 1.25  # Burdens in one stratum differ by less than this factor.


def events_by_group(
    calls: pd.DataFrame, tested: list[str], groups: pd.Series, batch: pd.Series | None = None
) -> pd.DataFrame:
    """Test each of the `tested` events in each group against the other groups, smallest `p` first.

    Of the group's `tumours` that are called for the `event`, `with_event` have it. That is its
    `frequency`, and the other groups' is `frequency_in_rest`. The `odds_ratio`, with its interval
    from `low` to `high`, allows for burden and batch. All of `calls` count toward burden, unless
    they are under six events. Tumours without a group are left out.

    >>> calls = pd.DataFrame({"EZH2": [1] * 8 + [0] * 12})
    >>> table = events_by_group(calls, ["EZH2"], pd.Series(["GCB"] * 10 + ["ABC"] * 10))
    >>> table.set_index("group")["frequency"].to_dict()
    {'ABC': 0.0, 'GCB': 0.8}
    """
    calls, groups = calls[groups.notna()], groups.dropna()
    batches = np.zeros(len(calls), int) if batch is None else batch[groups.index].factorize()[0]
    if groups.groupby(batches).nunique().max() < 2:
        raise InputError("No batch holds two groups, so the groups can't be told from the batches.")
    kinds = burden_kinds(calls.columns)
    parts = []
    for kind in np.unique(kinds):
        of_kind = calls.loc[:, kinds == kind]
        burden = of_kind.sum(axis=1).to_numpy(dtype=float) * (calls.shape[1] >= FEW_EVENTS)
        steps = np.ceil(np.log(burden + 0.5) / np.log(BURDEN_STEP)).astype(int)
        strata = pd.MultiIndex.from_arrays([batches, steps]).factorize()[0]
        parts.append((of_kind[[event for event in tested if event in of_kind]], strata))
    n_strata = 1 + max(strata.max() for _, strata in parts)
    by_kind = [_tables(events, groups, strata, n_strata) for events, strata in parts]
    matched = Tables(*(np.concatenate(counts) for counts in zip(*by_kind, strict=True)))
    events = pd.concat([events for events, _ in parts], axis=1)
    plain = _tables(events, groups, batches, batches.max() + 1)

    both, carriers, members, total = (counts.sum(axis=1) for counts in plain)
    names = pd.MultiIndex.from_product([events.columns, sorted(groups.unique())])
    table = pd.DataFrame({"tumours": members, "with_event": both}, names)
    table["frequency"] = table["with_event"] / table["tumours"]
    table["frequency_in_rest"] = (carriers - table["with_event"]) / (total - table["tumours"])
    table["odds_ratio"], table["low"], table["high"] = odds_ratios(matched)
    tails = np.maximum(fisher_tails(matched), fisher_tails(plain))
    p = np.minimum(2 * tails.min(axis=0), 1)
    table = table.assign(p=p, q=discrete_q_values(p, matched))
    table = table.reset_index(names=["event", "group"])
    return table.sort_values("p", kind="stable", ignore_index=True)


def lacking_events(
    calls: pd.DataFrame, batch: pd.Series, largest_q: float
) -> tuple[pd.DataFrame, int]:
    """Events × batches: whether the batch has none of the event, beyond chance.

    Also gives the number of other events, whose frequencies differ between batches in lesser ways.
    """
    calls, batch = calls[batch.notna()], batch.dropna()
    tables = _tables(calls, batch, np.zeros(len(calls), int), 1)
    p = np.minimum(2 * np.min(fisher_tails(tables), axis=0), 1)
    differs = (q_values(p) <= largest_q).reshape(calls.shape[1], -1)
    lacks = differs & (tables.both == 0).reshape(differs.shape)
    lacks[np.array([is_arm_event(event) for event in calls])] = False  # No panel leaves out an arm.
    n_others = np.count_nonzero(differs.any(axis=1) & ~lacks.any(axis=1))
    return pd.DataFrame(lacks, calls.columns, sorted(batch.unique())), int(n_others)


def _tables(calls: pd.DataFrame, groups: pd.Series, strata: np.ndarray, n_strata: int) -> Tables:
    """A test for each event and, within it, for each group in sorted order."""
    codes, names = groups.factorize(sort=True)
    cells = range(len(names) * n_strata)
    by_cell = calls.groupby(codes * n_strata + strata)
    both, members = (
        counts.reindex(cells, fill_value=0).to_numpy(int).T.reshape(-1, len(names), n_strata)
        for counts in [by_cell.sum(), by_cell.count()]
    )
    carriers, total = both.sum(axis=1, keepdims=True), members.sum(axis=1, keepdims=True)
    counts = np.broadcast_arrays(both, carriers, members, total)
    return Tables(*(count.reshape(-1, n_strata) for count in counts))
