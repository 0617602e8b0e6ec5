"""The clinical side of a workflow: which samples count, and what is known of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.clinical.read import for_samples, patient_column, read_clinical_tables
from lymphlib.io.tables.features import as_covariate, find_column, says
from lymphlib.workflows.inputs import TableSource
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import ClinicalOptions

ClinicalSource: TypeAlias = TableSource | Sequence[TableSource] | None
Names = str | Sequence[str]


@dataclass(frozen=True, eq=False)
class Patients:
    """The samples that pass ``--where``, in the order of the data.

    `features` holds their clinical columns as text, and has none without a clinical table.
    `outcomes` has `time` in years and `event`, if survival was found; `endpoint` names it.
    """

    features: pd.DataFrame
    outcomes: pd.DataFrame | None
    endpoint: str
    options: ClinicalOptions

    @property
    def samples(self) -> pd.Index:
        return self.features.index

    def column(self, name: str, option: str) -> pd.Series:
        """The column that the user named in an option, such as ``--groups``, in any case."""
        return _column(self.features, name, option)

    def covariates(self) -> pd.DataFrame:
        """The columns of ``--adjust``: numbers where they hold numbers, and otherwise text."""
        columns = [self.column(name, "--adjust") for name in _listed(self.options.adjust)]
        return pd.DataFrame({c.name: as_covariate(c) for c in columns}, self.samples)


def read_patients(
    samples: pd.Index,
    options: ClinicalOptions,
    notes: Notes,
    *,
    decimal: str | None = None,
    traits: pd.DataFrame | None = None,
    survival: bool = True,
) -> Patients:
    """Read the clinical tables for these samples, and apply ``--where``.

    `traits` are columns that came with the data themselves. Call this before the analysis, so
    that a fault in a clinical table costs no wait.
    """
    features, outcomes, endpoint = pd.DataFrame(index=samples), None, ""
    if options.has_table:
        found = read_clinical_tables(
            options.clinical,
            samples,
            options.time,
            options.event,
            options.time_unit,
            options.dead,
            survival=survival,
            decimal=decimal,
        )
        notes.tell(*found.notes)
        features = for_samples(found.cells, samples)
        if found.survival is not None and found.survival.endpoint:
            endpoint = found.survival.endpoint
            features = features.drop(columns=list(found.survival.columns))
            outcomes = for_samples(found.survival.outcomes, samples)
    if traits is not None:
        features = features.join(traits.reindex(samples), rsuffix=" (with the data)")
    if outcomes is None and (options.adjust or options.horizon):
        raise InputError("--adjust and --horizon need follow-up and status: see --time, --event.")

    for condition in _listed(options.where):
        features = rows_where(condition, features, notes)
    if outcomes is not None:
        outcomes = _one_sample_each(outcomes.loc[features.index], features, notes)
    patients = Patients(features, outcomes, endpoint, options)
    patients.covariates()  # A mistyped column is refused now, not after the analysis.
    return patients


def _one_sample_each(outcomes: pd.DataFrame, features: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """A patient with two samples would die twice, and perhaps in two groups."""
    column = patient_column(features)
    if column is None:
        return outcomes
    patients = features[column].where(outcomes.notna().all(axis=1))
    shared = patients.notna() & patients.duplicated(keep=False)
    if shared.any():
        notes.tell(
            f"Survival leaves out {patients[shared].nunique():,} patient(s) with several samples: "
            f"{name_some(patients[shared].unique(), 3)}. Choose one sample each with --where."
        )
    return outcomes.mask(shared, axis=0)


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _column(features: pd.DataFrame, name: str, option: str) -> pd.Series:
    if features.columns.empty:
        raise InputError(f"{option} names a column of the clinical table, so it needs --clinical.")
    return features[find_column(features.columns, name, option)]


def rows_where(condition: str, features: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """The rows that meet a condition such as ``Type=DLBC``."""
    name, equals, wanted = (part.strip() for part in condition.partition("="))
    if not (name and equals and wanted):
        raise InputError(f"--where takes COLUMN=VALUE, not {condition!r}.")
    column = _column(features, name, "--where")
    meets = says(column, wanted)
    if not meets.any():
        values = name_some(column.value_counts().index, 12) or "nothing"
        raise InputError(f"No sample's {column.name} is {wanted}. It holds {values}.")
    notes.tell(
        f"Kept the {meets.sum():,} of {len(features):,} samples whose {column.name} is {wanted}."
    )
    return features[meets]


meeting = rows_where
