"""Brodeur's test: which arm events are commoner than the length of their arm explains?

References
----------
Jiang and others (2007), "Selection of nonrandom events", is our only account of the test.
It prints no formula for the score, so that is ours.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.genome import arm_limits, arm_name, event_name, is_arm_event
from lymphlib.stats.resampling import Seed, resample
from lymphlib.stats.result import Result
from lymphlib.trees.counts import binary_table

# Jiang 2007 left these arms out, because CGH often calls them falsely.
UNRELIABLE_ARMS = ("1p", "13p", "14p", "15p", "16p", "19p", "19q", "21p", "22p", "22q", "Yp", "Yq")


@dataclass(frozen=True, repr=False, eq=False)
class EventSelection(Result):
    """What `nonrandom_events` found.

    `table` has each event's `count`, `expected` count, `score` and whether it is `nonrandom`,
    highest score first. `maxima` holds the highest score of each random replicate.
    """

    table: pd.DataFrame
    threshold: float
    maxima: np.ndarray

    @property
    def selected(self) -> list[str]:
        """The nonrandom events, highest score first."""
        return list(self.table.index[self.table["nonrandom"]])

    def heading(self) -> str:
        events = counted(len(self.selected), "nonrandom event")
        return f"{events}, with a score above {self.threshold:.2f}"

    def summary(self) -> pd.DataFrame:
        return self.table.loc[self.selected, ["count", "expected", "score"]]


def nonrandom_events(
    events: pd.DataFrame | pd.Series,
    *,
    n_aberrations: int | None = None,
    excluded: Iterable[str] = UNRELIABLE_ARMS,
    n_resamples: int = 10_000,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> EventSelection:
    """Select the arm events that chance doesn't explain, by the method of Brodeur.

    By chance, an aberration falls on an arm in proportion to its length in hg19, and is as likely
    a gain as a loss. An event's score is its count less its expected count, in standard
    deviations. It is nonrandom if that exceeds the 95th percentile of a replicate's highest score.

    Parameters
    ----------
    events
        A 0/1 table of tumours × arm events, or a Series with each event's count. Give every
        event that was seen: a list cut to the common ones understates the total. With gaps
        (NaN), an event's chance shrinks with the share of tumours that are called for it.
    n_aberrations
        The total on the arms that aren't excluded, where the counts are incomplete.
    excluded
        Arms to leave out. The default is the list of Jiang 2007.

    Examples
    --------
    >>> import pandas as pd
    >>> counts = pd.Series({"+3q": 33, "+1q": 20})
    >>> ll.trees.nonrandom_events(counts, n_aberrations=600).selected
    ['+3q']
    """
    counts = _counts(events)
    lengths = arm_limits()["length"]
    excluded = list(excluded)
    unknown = [label for label in excluded if arm_name(label) is None]
    if unknown:
        raise InputError(f"`excluded` takes arms such as 1p, not {name_some(unknown)}.")
    lengths = lengths.drop([arm_name(label) for label in excluded])
    chance = pd.concat([lengths.add_prefix("+"), lengths.add_prefix("-")])
    if isinstance(events, pd.DataFrame):
        called = events.notna().mean().rename(event_name).reindex(chance.index, fill_value=1)
        chance = (chance * called)[called > 0]
    chance = chance / chance.sum()
    counts = counts[counts.index.isin(chance.index)]
    total = int(counts.sum()) if n_aberrations is None else n_aberrations
    if not counts.sum():
        raise InputError("No event lies on an arm that the test includes.")
    if total < counts.sum():
        raise InputError(f"`n_aberrations` is {total}, but the counts add up to {counts.sum()}.")

    task = partial(_highest_scores, total, chance.to_numpy())
    batches = resample(
        task,
        n_resamples,
        label="Brodeur",
        batch_size=2500,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    maxima = np.concatenate(batches)
    threshold = float(np.percentile(maxima, 95, method="higher"))
    chance = chance[counts.index]
    score = _score(counts.to_numpy(), total, chance.to_numpy())
    table = pd.DataFrame(
        {
            "count": counts,
            "expected": total * chance,
            "score": score,
            "nonrandom": score > threshold,
        }
    )
    table = table.rename_axis("event").sort_values("score", ascending=False, kind="stable")
    return EventSelection(table, threshold, maxima)


def _counts(events: pd.DataFrame | pd.Series) -> pd.Series:
    counts = events if isinstance(events, pd.Series) else binary_table(events).sum()
    others = [label for label in counts.index if not is_arm_event(label)]
    if others:
        raise InputError(f"Brodeur's test takes arm events such as +3q, not {name_some(others)}.")
    counts = pd.to_numeric(counts.rename(event_name), errors="coerce")
    wrong = counts.index[~(counts >= 0) | (counts % 1 != 0) | counts.index.duplicated()]
    if len(wrong):
        raise InputError(f"These events need one whole count each: {name_some(wrong)}.")
    return counts.astype(int)


def _score(counts: np.ndarray, total: int, chance: np.ndarray) -> np.ndarray:
    return (counts - total * chance) / np.sqrt(total * chance * (1 - chance))


def _highest_scores(
    total: int, chance: np.ndarray, rng: np.random.Generator, size: int
) -> np.ndarray:
    return _score(rng.multinomial(total, chance, size), total, chance).max(axis=1)
