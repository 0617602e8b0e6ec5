"""Tables with nothing in them: the calls shuffled, with every tumour's and event's total kept.

Two tumours *trade*: among the events that just one of them has, each keeps its number, but which
events those are is drawn again. Many trades make every table with these totals equally likely
(Strona and others 2014). `traded` is that algorithm as it is told; `_packed_swaps` runs many such
shuffles at once, and is tested against it.

References
----------
Strona, Nappo, Boccacci, Fattorini and San-Miguel-Ayanz (2014). A fast and unbiased procedure to
randomize ecological binary matrices with fixed row and column totals. Nature Communications 5,
4114.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.stats.resampling import Seed, resample
from lymphlib.trees.beyond._packed_swaps import shuffled, summed_shuffles
from lymphlib.trees.counts import binary_table

SHUFFLES_PER_BATCH = 256


@dataclass(frozen=True)
class SwapNull:
    """What the shuffles hold on average. In each matrix, i is the row's event and j the column's.

    `both` is the number of tumours with i and j, and `sd` its standard deviation. `first` is the
    number with i among those called for j.
    """

    both: np.ndarray
    sd: np.ndarray
    first: np.ndarray


def traded(calls: np.ndarray, n_trades: int, rng: np.random.Generator) -> np.ndarray:
    """One shuffle of tumours × events. A gap, NaN, stays where it is."""
    calls = calls.copy()
    for _ in range(n_trades):
        one, other = rng.choice(len(calls), size=2, replace=False)
        in_just_one = calls[one] + calls[other] == 1
        calls[one, in_just_one] = rng.permutation(calls[one, in_just_one])
        calls[other, in_just_one] = 1 - calls[one, in_just_one]
    return calls


def shuffled_tables(events: pd.DataFrame, n: int, random_state: Seed = 0) -> list[pd.DataFrame]:
    """`n` shuffles of a 0/1 table, each with the same total for every tumour and every event.

    They show what an analysis finds in burdens and frequencies alone. Gaps stay where they are.

    >>> import pandas as pd
    >>> events = pd.DataFrame({"A": [1, 1, 0], "B": [1, 0, 0], "C": [0, 0, 1]})
    >>> ll.trees.shuffled_tables(events, 1)[0].sum(axis=1).tolist()
    [2, 1, 1]
    """
    events = binary_table(events)
    words = shuffled(events.to_numpy(dtype=float), -(-n // 64), np.random.default_rng(random_state))
    tables = np.unpackbits(words.view(np.uint8), axis=2, count=n).T
    return [events * 0 + table for table in tables]


def swap_null(
    calls: np.ndarray,
    n_tested: int,
    n_resamples: int,
    *,
    kinds: np.ndarray | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> SwapNull:
    """Shuffle all of `calls`, and count the pairs among its first `n_tested` events.

    Events of different `kinds` never trade, so a tumour keeps its number of each kind.
    """
    kinds = np.zeros(calls.shape[1]) if kinds is None else kinds
    batches = resample(
        partial(summed_shuffles, calls, kinds, n_tested),
        n_resamples,
        label="Shuffles",
        batch_size=SHUFFLES_PER_BATCH,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    both, squares, first = np.sum(batches, axis=0) / n_resamples
    return SwapNull(both, np.sqrt(np.maximum(squares - both**2, 0)), first)
