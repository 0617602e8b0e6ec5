"""Which tumours count, and what was looked for in each: patients, panels and the unlisted."""

from dataclasses import dataclass
from shlex import quote

import numpy as np
import pandas as pd

from lymphlib import io
from lymphlib.errors import InputError, counted, name_some
from lymphlib.trees.beyond.enrichment import lacking_events
from lymphlib.trees.beyond.pairs import BURDEN_EVENTS
from lymphlib.trees.selection import arm_events, commonest_events
from lymphlib.trees.support import LARGEST_Q
from lymphlib.workflows.notes import Notes, tally
from lymphlib.workflows.patients import Patients, read_patients
from lymphlib.workflows.trees.options import TreesOptions

MOST_CANDIDATES = 2000  # Each copy of a large MAF's whole table would take a gigabyte.
MOST_GROUPS = 50
NOTICEABLE_SHARE = 0.05
SURE_Q = 0.001  # Every clinical column is searched for panels, so the bar is high.
MOST_NUMBERED_PANELS = 10


@dataclass(frozen=True, eq=False)
class Tumours:
    """One tumour for each patient, with its `calls` of all events that count toward burden.

    `genome` is set if the calls were made from segments.
    """

    calls: pd.DataFrame
    variants: pd.DataFrame | None
    patients: Patients
    groups: pd.Series | None
    batch: pd.Series | None
    genome: str | None


def read_tumours(options: TreesOptions, notes: Notes) -> Tumours:
    """Read the events and the clinical tables, and ask about whatever would bias the tests."""
    found = io.read_event_calls(
        options.events,
        genome=options.genome,
        min_grade=options.min_grade,
        all_variants=options.all_variants,
        events_in=options.events_in,
        decimal=options.decimal,
        also_count=options.also_count,
        call_column=options.call_column,
    )
    notes.tell(*found.notes)
    if options.sequenced == "all" and found.variants is None:
        raise InputError("--sequenced all is for a list of mutations. Give this table rows of 0.")
    patients = read_patients(
        found.tumours,
        options,
        notes,
        decimal=options.decimal,
        traits=found.traits,
        add_unmatched=options.sequenced == "all",
    ).one_sample_each(notes)

    batch = _batch(patients, options, notes)
    samples = patients.samples if batch is None else batch.index
    calls = found.commonest(samples, MOST_CANDIDATES if options.select == "all" else found.n_events)
    if options.select != "all":
        calls = arm_events(calls)
        notes.tell(f"Kept the {calls.shape[1]} gains and losses of whole arms.")
    elif found.n_events > MOST_CANDIDATES:
        notes.tell(
            f"Of {found.n_events:,} events, only the {MOST_CANDIDATES:,} commonest are used."
        )
    if not calls.any(axis=None):
        raise InputError("No tumour has any event, so there is no tree to fit.")
    if found.variants is not None:
        _account_for_unlisted(calls, found.tumours, patients.unmatched, options, notes)
    if batch is not None:
        calls = _with_panel_gaps(calls, batch, notes)
    elif options.batch is None:
        _ask_about_panels(calls, patients.features)
    groups = None if options.groups is None else _groups(patients, options.groups, samples, notes)
    genome = options.genome if "segments" in found.format else None
    return Tumours(calls, found.variants, patients, groups, batch, genome)


def _batch(patients: Patients, options: TreesOptions, notes: Notes) -> pd.Series | None:
    if options.batch is None or options.batch.lower() == "none":
        return None
    batch = patients.column(options.batch, "--batch")
    if not batch.duplicated()[batch.notna()].any():
        raise InputError(f"No two tumours have the same {batch.name}, so it can't be the --batch.")
    if batch.isna().any():
        unknown = batch.index[batch.isna()]
        tumours = counted(len(unknown), "tumour")
        notes.tell(f"Left out {tumours} with no {batch.name}: {name_some(unknown, 3)}.")
    notes.tell(f"Every test compares tumours of the same {batch.name}.")
    return batch.dropna()


def _groups(patients: Patients, column: str, samples: pd.Index, notes: Notes) -> pd.Series:
    groups = patients.column(column, "--groups")[samples]
    if not 2 <= groups.nunique() <= MOST_GROUPS:
        raise InputError(
            f"--groups takes a column with 2 to {MOST_GROUPS} values, and {groups.name} has "
            f"{groups.nunique():,} in these tumours."
        )
    notes.tell(f"Tumours by {groups.name}: {tally(groups)}.")
    if groups.isna().any():
        notes.tell(
            f"The groups leave out {counted(groups.isna().sum(), 'tumour')} with no {groups.name}."
        )
    return groups


def _account_for_unlisted(
    calls: pd.DataFrame, listed: pd.Index, unlisted: pd.Index, options: TreesOptions, notes: Notes
) -> None:
    """A list of mutations has no row for a tumour that has none, nor for one never sequenced."""
    if options.sequenced == "all":
        n_added = len(calls.index.difference(listed))
        notes.tell(f"Counted {counted(n_added, 'patient')} with no row as having no mutation.")
        return
    if not options.has_table:
        notes.tell("A tumour without mutations has no row, so it isn't counted: see --sequenced.")
    if unlisted.empty:
        return
    patients = f"{counted(len(unlisted), 'patient')} of the clinical table"
    # Where hardly any tumour has few mutations, as in exomes, hardly any has none.
    could_have_none = (calls.sum(axis=1) <= 2).mean() > NOTICEABLE_SHARE
    if (
        options.sequenced is None
        and could_have_none
        and len(unlisted) > NOTICEABLE_SHARE * len(calls)
    ):
        raise InputError(
            f"The mutations have no row for {patients}: {name_some(unlisted, 3)}. Were they "
            "sequenced? If so, give --sequenced all, and they count as having no mutation. If not, "
            f"give --sequenced listed, and frequencies are among the {len(calls):,} who have a row."
        )
    notes.tell(f"Left out {patients} with no row of mutations; --sequenced all counts them.")


def _with_panel_gaps(calls: pd.DataFrame, batch: pd.Series, notes: Notes) -> pd.DataFrame:
    """An event that a batch never has, beyond chance, is taken not to be on its panel."""
    is_lacking, _ = lacking_events(calls, batch, LARGEST_Q)
    for name, lacks in is_lacking.loc[:, is_lacking.any()].items():
        notes.tell(
            f"No tumour of {batch.name} {name} has {name_some(lacks.index[lacks])}. That is too "
            "few for chance, so those calls count as missing there."
        )
    is_gap = is_lacking[batch.to_numpy()].to_numpy().T
    return calls.astype(np.float32).mask(is_gap) if is_gap.any() else calls


def _ask_about_panels(calls: pd.DataFrame, features: pd.DataFrame) -> None:
    """A subtype has more of some events and fewer of others. A panel has none at all of some."""
    commonest = commonest_events(calls, BURDEN_EVENTS)
    suspects = {}
    for name, column in features.items():
        if _could_name_panels(column):
            is_lacking, n_others = lacking_events(commonest, column, SURE_Q)
            if is_lacking.sum().max() >= 2 and is_lacking.any(axis=1).sum() > n_others:
                suspects[name] = is_lacking
    if suspects:
        name = max(suspects, key=lambda name: suspects[name].any(axis=1).sum())
        lacks = suspects[name][suspects[name].sum().idxmax()]
        raise InputError(
            f"No tumour whose {name} is {lacks.name} has {name_some(lacks.index[lacks], 3)}, "
            "though many others do. Different gene panels look like that, and would give false "
            f"findings. If the column names panels or cohorts, give --batch {quote(str(name))}. "
            "If every tumour was tested for every event, give --batch none."
        )


def _could_name_panels(column: pd.Series) -> bool:
    """Not a measurement, nor a count of events, whose 0 would go with the lack of all of them."""
    values = pd.to_numeric(pd.Series(column.dropna().unique()), errors="coerce")
    if values.isna().any():
        return 2 <= len(values) <= MOST_GROUPS
    return 2 <= len(values) <= (2 if values.min() == 0 else MOST_NUMBERED_PANELS)
