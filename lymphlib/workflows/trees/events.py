"""From all the events of a file to those of the tree."""

from dataclasses import dataclass

import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genome import ARM_EVENTS
from lymphlib.trees.brodeur import UNRELIABLE_ARMS, EventSelection, nonrandom_events
from lymphlib.trees.selection import arm_events, commonest_events
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.trees.options import TreesOptions

READABLE_EVENTS = 30
MOST_UNCHOSEN = 200  # A longer list is every gene that was ever hit, not a choice of events.
MOST_CANDIDATES = 2000  # Each copy of a large MAF's whole table would take a gigabyte.
FEWEST_CALLS = 10
# Of the gains and losses that Brodeur's test includes. Tables of all arms often lack X.
LEAST_COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class ChosenEvents:
    """The `names` of the tree's events, and the `calls` of all that count toward burden."""

    names: list[str]
    calls: pd.DataFrame
    selection: EventSelection | None


def choose_events(
    calls: pd.DataFrame, tumours: pd.Index, options: TreesOptions, notes: Notes
) -> ChosenEvents:
    """Apply ``--select`` and then ``--top``, in the `tumours` that pass ``--where``."""
    select, top = options.select, options.top
    if select != "all":
        calls = arm_events(calls)
        notes.tell(f"Kept the {calls.shape[1]} gains and losses of whole arms.")
    if calls.shape[1] > MOST_CANDIDATES:
        notes.tell(
            f"Of {calls.shape[1]:,} events, only the {MOST_CANDIDATES:,} commonest are used."
        )
        is_kept = calls.index.isin(tumours)[:, None]
        counts = pd.Series((calls.to_numpy() == 1).sum(axis=0, where=is_kept), calls.columns)
        calls = calls[counts.sort_index().nlargest(MOST_CANDIDATES).index]
    calls = calls.loc[tumours]
    n_called, is_seen = calls.count(), calls.any()
    if not is_seen.any():
        raise InputError("No tumour has any event, so there is no tree to fit.")
    is_known = n_called >= min(FEWEST_CALLS, len(calls) / 2)
    if not (is_seen & is_known).any():
        raise InputError(f"No event that occurs is called in {FEWEST_CALLS} tumours or more.")
    if not is_known.all():
        names = name_some(calls.columns[~is_known])
        notes.tell(f"Left out events that are called in under {FEWEST_CALLS} tumours: {names}.")
    unseen = calls.columns[is_known & ~is_seen]
    if len(unseen):
        notes.tell(f"Left out events that no tumour has: {name_some(unseen)}.")

    selection = None
    kept = calls.loc[:, is_seen & is_known]
    chosen = kept
    if select == "nonrandom":
        selection = _brodeur(calls.loc[:, is_known], options.seed)
        chosen = calls[selection.selected]
        notes.tell(f"Kept the {selection.heading()}.")
    if top is None and chosen.shape[1] > MOST_UNCHOSEN:
        notes.tell(f"{chosen.shape[1]:,} events are too many for a tree: --top sets how many stay.")
        top = READABLE_EVENTS
    if top is not None:
        chosen = commonest_events(chosen, top)
        notes.tell(f"Kept the {chosen.shape[1]} commonest events.")
    elif chosen.shape[1] > READABLE_EVENTS:
        notes.tell(f"A tree of {chosen.shape[1]} events is hard to read: try --select or --top.")
    return ChosenEvents(list(chosen.columns), kept, selection)


def _brodeur(calls: pd.DataFrame, seed: int) -> EventSelection:
    """The test, on the arms that were measured. Chosen drivers would all look nonrandom."""
    included = [event for event in ARM_EVENTS if event[1:] not in UNRELIABLE_ARMS]
    missing = [event for event in included if event not in calls]
    if len(missing) > (1 - LEAST_COVERAGE) * len(included):
        raise InputError(
            f"--select nonrandom compares each event with all the others, but the file lacks "
            f"{len(missing)} of the {len(included)} gains and losses that the test needs, such as "
            f"{name_some(missing, 3)}. On chosen events it means nothing: use --select arms. If "
            "those were looked for and never seen, add them as columns of 0."
        )
    unmeasured = sorted({event[1:] for event in missing})
    selection = nonrandom_events(calls, excluded=[*UNRELIABLE_ARMS, *unmeasured], random_state=seed)
    if not selection.selected:
        raise InputError("No event is commoner than its arm's length explains.")
    return selection
