"""From all the events of a file to those of the tree."""

from dataclasses import dataclass

import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.genome import ARM_EVENTS
from lymphlib.trees.brodeur import UNRELIABLE_ARMS, EventSelection, nonrandom_events
from lymphlib.trees.selection import commonest_events
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.trees.options import TreesOptions

READABLE_EVENTS = 30
MOST_UNCHOSEN = 200  # A longer list is every gene that was ever hit, not a choice of events.
FEWEST_CALLS = 10
# Of the gains and losses that Brodeur's test includes. Tables of all arms often lack X.
LEAST_COVERAGE = 0.9


@dataclass(frozen=True, eq=False)
class ChosenEvents:
    """The `names` of the tree's events, and the `calls` of all that count toward burden."""

    names: list[str]
    calls: pd.DataFrame
    selection: EventSelection | None


def choose_events(calls: pd.DataFrame, options: TreesOptions, notes: Notes) -> ChosenEvents:
    """Apply Brodeur's test, if it was asked for, and then ``--top``."""
    top = options.top
    n_called, is_seen = calls.count(), calls.any()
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
    if options.select == "nonrandom":
        selection = _brodeur(calls.loc[:, is_known], options.seed)
        chosen = calls[selection.selected]
        notes.tell(f"Kept the {selection.heading()}.")
    if top is None and chosen.shape[1] > MOST_UNCHOSEN:
        notes.tell(f"{chosen.shape[1]:,} events are too many for a tree: --top sets how many stay.")
        top = READABLE_EVENTS
    if top is not None:
        chosen = commonest_events(chosen, top)
        notes.tell(f"Kept the {counted(chosen.shape[1], 'commonest event')}.")
    elif chosen.shape[1] > READABLE_EVENTS:
        notes.tell(f"A tree of {chosen.shape[1]} events is hard to read: try --select or --top.")
    n_gappy = chosen.isna().any(axis=1).sum()
    if n_gappy:
        notes.tell(
            f"{counted(n_gappy, 'tumour has', 'tumours have')} missing calls. Each is left out "
            "only for the events that it lacks."
        )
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
