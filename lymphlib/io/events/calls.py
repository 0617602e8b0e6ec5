"""Calls, graded or signed, as events that a tumour has or lacks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lymphlib.calls import as_numbers, refuse_cells
from lymphlib.errors import InputError, name_some
from lymphlib.genome import ACROCENTRIC, ARM_EVENTS, arm_name, event_name, is_arm
from lymphlib.io.tables.columns import check_value_count

# Y is absent from women's tumours without having been lost.
NOT_CALLED = [*ACROCENTRIC, "Yp", "Yq"]


@dataclass(frozen=True, eq=False)
class EventCalls:
    """What `read_event_calls` found in a file.

    Attributes
    ----------
    calls
        Tumours × events, as 1, 0 or NaN. Arm events have their usual names, such as ``+3q``.
    traits
        What else the file says of each tumour, as text.
    notes
        What was done.
    format
        The kind of file, in words.
    genome_wide
        Whether arms were looked at whatever had happened to them. Then each measured arm has a
        column for its gain and one for its loss, even if no tumour has it.
    has_grades
        Whether the format can tell degrees of an event.
    variants
        For a MAF or another list, a row for each variant that counts: its `tumour`, `event` and
        `kind` of change, and its `chromosome` and `position` if the file has them. Otherwise None.
    table
        The calls, if the file holds them as a table. A list is spread out only on request.
    """

    table: pd.DataFrame | None
    traits: pd.DataFrame
    notes: list[str]
    format: str
    genome_wide: bool = False
    has_grades: bool = False
    variants: pd.DataFrame | None = None

    @property
    def tumours(self) -> pd.Index:
        return self.traits.index

    @property
    def n_events(self) -> int:
        return self.calls.shape[1] if self.variants is None else self.variants["event"].nunique()

    @cached_property
    def calls(self) -> pd.DataFrame:
        if self.table is not None:
            return self.table
        return self.commonest(self.tumours, self.n_events).astype(float)

    def commonest(self, tumours: pd.Index, most: int) -> pd.DataFrame:
        """These tumours' calls of the events that are commonest among them, ties going by name.

        A list gives a byte for each call, and 0 throughout for a tumour that has no row.
        """
        if self.variants is None:
            calls = self.calls.reindex(tumours)
            kept = (calls == 1).sum().sort_index().nlargest(most).index
            return calls.loc[:, calls.columns.isin(kept)]
        tumour, event = self.variants["tumour"].cat, self.variants["event"].cat
        rows = tumours.get_indexer(tumour.categories)[tumour.codes]
        pairs = pd.DataFrame({"row": rows, "event": event.codes})[rows >= 0].drop_duplicates()
        counts = np.bincount(pairs["event"], minlength=len(event.categories))
        kept = pd.Index(np.sort(np.argsort(-counts, kind="stable")[:most]))
        check_value_count(len(tumours) * len(kept), "The table of tumours and events")
        pairs = pairs[pairs["event"].isin(kept)]
        present = np.zeros((len(tumours), len(kept)), dtype=np.uint8)
        present[pairs["row"], kept.get_indexer(pairs["event"])] = 1
        return pd.DataFrame(present, tumours, event.categories[kept].rename("event"), copy=False)


def events_from_table(table: pd.DataFrame) -> pd.DataFrame:
    """A 0/1 table from tumours × events, where 0 is absent and 1, 2, ... are grades of present.

    Arm events get their usual names, and columns that spell the same event become one.
    Other columns, such as mutations, keep their names.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"3Q.AMP": [2, 0], "6q-": [0, 1], "TP53": [1, 1]})
    >>> ll.io.events_from_table(table).to_dict("list")
    {'+3q': [1, 0], '-6q': [0, 1], 'TP53': [1, 1]}
    """
    return without_gaps(graded_events(table)).rename_axis(index="tumour", columns="event")


def events_from_arm_calls(calls: pd.DataFrame) -> pd.DataFrame:
    """A 0/1 table from tumours × arms, where 1 or 2 is a gain and -1 or -2 a loss.

    Events that no tumour has are left out.

    >>> import pandas as pd
    >>> calls = pd.DataFrame({"3q": [1, 0, -1], "6q": [-1, -2, 0]})
    >>> ll.io.events_from_arm_calls(calls).to_dict("list")
    {'+3q': [1, 0, 0], '-3q': [0, 0, 1], '-6q': [1, 1, 0]}
    """
    if others := [label for label in pd.DataFrame(calls).columns if not is_arm(label)]:
        raise InputError(f"These columns are not arms such as 3q: {name_some(others)}.")
    return seen_events(signed_events(calls))


def graded_events(table: pd.DataFrame, min_grade: int = 1) -> pd.DataFrame:
    """1 where a call reaches `min_grade`, and otherwise 0 or a gap."""
    calls = as_numbers(table)
    refuse_cells(calls < 0, "is negative. Signed calls need arms, such as 3q, as their columns")
    _refuse_copy_numbers(calls)
    refuse_cells(calls % 1 > 0, "is not a whole number. Use 0 for absent and 1 for present")
    calls = calls.rename(columns=event_name)
    if calls.columns.has_duplicates:  # The maximum skips gaps, so that cohorts can be stacked.
        calls = calls.T.groupby(level=0, sort=False).max().T
    return (calls >= min_grade).astype(float).where(calls.notna())


def signed_events(table: pd.DataFrame, min_grade: int = 1) -> pd.DataFrame:
    """A gain and a loss for each arm or gene, such as ``+3q`` or ``MYC gain``."""
    calls = as_numbers(pd.DataFrame(table).rename(columns=lambda name: arm_name(name) or name))
    calls = calls.dropna(axis=1, how="all")
    # cBioPortal allows -1.5 for the deletion of part of a gene, and reads it as a deep one.
    calls = calls.mask((calls == -1.5) & ~calls.columns.map(is_arm).to_numpy(dtype=bool), -2)
    _refuse_copy_numbers(calls)
    refuse_cells(calls.notna() & ~calls.isin(range(-2, 3)), "is not one of -2, -1, 0, 1 and 2")
    both = np.stack([calls >= min_grade, calls <= -min_grade], axis=2).astype(float)
    both[calls.isna()] = np.nan
    names = [event_name(f"{name} {change}") for name in calls for change in ("gain", "loss")]
    return pd.DataFrame(both.reshape(len(calls), -1), calls.index, names)


def seen_events(calls: pd.DataFrame) -> pd.DataFrame:
    """A 0/1 table of the arm events that any tumour has, in the order of the genome."""
    seen = calls.columns[without_gaps(calls).any()]
    table = calls[[event for event in ARM_EVENTS if event in seen]]
    return table.astype(int).rename_axis(index="tumour", columns="event")


def without_gaps(calls: pd.DataFrame) -> pd.DataFrame:
    """The calls as whole numbers, once it is known that none is missing."""
    refuse_cells(calls.isna(), "is missing. Leave out the tumour or the event, or fill in the call")
    return calls.astype(int)


def _refuse_copy_numbers(calls: pd.DataFrame) -> None:
    values = calls.to_numpy()
    known = values[~np.isnan(values)]
    is_mostly_two = 2 * (known >= 2).sum() > len(known) >= 4
    lacks_zero = len(known) >= 20 and known.min() > 0 and known.max() > 1
    if (is_mostly_two or lacks_zero) and known.min() >= 0:
        raise InputError(
            "Many calls are 2 or more and few are 0, so these look like copy numbers, not calls. "
            "Recode them as -1 for a loss, 0 for no change and 1 for a gain."
        )
