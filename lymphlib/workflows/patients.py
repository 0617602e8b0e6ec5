"""The clinical side of a workflow: which samples count, and what is known of each."""

from dataclasses import dataclass, replace

import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.clinical.join import patient_column, patient_ids
from lymphlib.io.clinical.read import Clinical, for_samples, read_clinical_tables
from lymphlib.io.clinical.survival import read_survival
from lymphlib.io.tables import tcga
from lymphlib.io.tables.cells import is_gap
from lymphlib.io.tables.features import (
    as_covariate,
    find_column,
    in_one_case,
    listed,
    says,
)
from lymphlib.io.tables.names import SUMMARY
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import ClinicalOptions


@dataclass(frozen=True, eq=False)
class Patients:
    """The samples that pass ``--where``, in the order of the data.

    `features` holds their clinical columns as text, and `ids` each sample's patient. `outcomes`
    has `time` in years and `event`, if survival was found; `endpoint` names it. It has a row per
    sample, so a test takes `outcomes_once` or `one_sample_each`. `unmatched` names the rows of
    the clinical table that pass ``--where``, but whose patient has no sample.
    """

    features: pd.DataFrame
    ids: pd.Series
    outcomes: pd.DataFrame | None
    endpoint: str
    unmatched: pd.Index
    clinical: Clinical
    options: ClinicalOptions

    @property
    def samples(self) -> pd.Index:
        return self.features.index

    def column(self, name: str, option: str) -> pd.Series:
        """The column that the user named in an option, such as ``--groups``, in any case."""
        self.clinical.require_agreement([name])
        return _column(self.features, name, option)

    def covariates(self) -> pd.DataFrame:
        """The columns of ``--adjust``: numbers where they hold numbers, and otherwise text."""
        columns = [self.column(name, "--adjust") for name in listed(self.options.adjust)]
        return pd.DataFrame({c.name: as_covariate(c) for c in columns}, self.samples)

    def one_sample_each(self, notes: Notes) -> "Patients":
        """Each patient's first sample by name, which in TCGA is the primary tumour."""
        by_name = self.ids.sort_index(key=lambda samples: samples.map(str))
        left_out = by_name.index[by_name.duplicated()]
        if len(left_out):
            notes.tell(
                "Each patient counts once, with their first sample by name. That leaves out "
                f"{counted(len(left_out), 'sample')}: {name_some(left_out, 3)}. Choose others "
                "with --where."
            )
        outcomes = None if self.outcomes is None else self.outcomes.drop(left_out)
        features, ids = self.features.drop(left_out), self.ids.drop(left_out)
        return replace(self, features=features, ids=ids, outcomes=outcomes)

    def outcomes_once(self, groups: pd.Series, notes: Notes) -> pd.DataFrame:
        """The outcomes of the samples in `groups`, with gaps such that no patient dies twice."""
        assert self.outcomes is not None
        outcomes = self.outcomes.loc[groups.index]
        ids = self.ids.loc[groups.index][outcomes.notna().all(axis=1) & groups.notna()]
        is_torn = groups.loc[ids.index].groupby(ids).transform("nunique") > 1
        if is_torn.any():
            notes.tell(
                f"Survival leaves out {counted(ids[is_torn].nunique(), 'patient')} with samples "
                f"in several groups: {name_some(ids.index[is_torn], 4)}. Choose one sample "
                "of each with --where."
            )
        return outcomes.drop(ids.index[is_torn | ids.duplicated()]).reindex(groups.index)


def read_patients(
    samples: pd.Index,
    options: ClinicalOptions,
    notes: Notes,
    *,
    decimal: str | None = None,
    traits: pd.DataFrame | None = None,
    survival: bool = True,
    add_unmatched: bool = False,
    needs_survival_to_adjust: bool = True,
) -> Patients:
    """Read the clinical tables for these samples, and apply ``--where``.

    `traits` are columns that came with the data themselves. With `add_unmatched`, the listed
    patients who have no sample follow the samples. Call this before the analysis, so that a
    fault in a clinical table costs no wait.
    """
    clinical = Clinical("the data", pd.DataFrame(), [])
    if options.has_table:
        clinical = read_clinical_tables(
            options.clinical, samples, options.id_column, options.id_pattern, decimal
        )
        notes.tell(*clinical.notes)
    others = clinical.cells.index.difference(samples.map(str), sort=False)
    rows = for_samples(clinical.cells, samples.append(others) if len(others) else samples)
    if traits is not None:
        changes: list[str] = []
        traits = in_one_case(traits, changes)
        notes.tell(*changes)
        rows = rows.join(traits.reindex(rows.index), rsuffix=" (with the data)")
    ids = _ids(rows, samples, clinical, options.patient, notes)
    others = others[~ids.loc[others].isin(ids.loc[samples]) & ~ids.loc[others].duplicated()]
    others = others.drop([name for name in others if _is_no_patient(name)])
    if add_unmatched:
        samples = samples.append(others).rename(samples.name)

    outcomes, endpoint, unused = None, "", list(clinical.differing)
    if options.has_table and survival:
        found = read_survival(
            replace(clinical, cells=for_samples(clinical.cells, samples)),
            options.time,
            options.event,
            options.time_unit,
            listed(options.dead),
            listed(options.alive),
            ids,
        )
        clinical.require_agreement(found.columns)
        notes.tell(*found.notes)
        outcomes, endpoint = found.outcomes if found.endpoint else None, found.endpoint
        unused += found.columns
    if outcomes is None and (options.horizon or (options.adjust and needs_survival_to_adjust)):
        raise InputError("--adjust and --horizon need follow-up and status: see --time, --event.")

    features = rows.drop(columns=unused).loc[samples].set_axis(samples)
    for condition in listed(options.where):
        name, _, wanted = condition.partition("=")
        clinical.require_agreement([name])
        features = rows_where(condition, features, notes)
        others = others[says(_column(rows.loc[others], name.strip(), "--where"), wanted.strip())]
    if outcomes is not None:
        outcomes = outcomes.loc[features.index]
    ids = ids.loc[features.index].set_axis(features.index)
    patients = Patients(features, ids, outcomes, endpoint, others, clinical, options)
    patients.covariates()  # A mistyped column is refused now, not after the analysis.
    return patients


def _ids(
    rows: pd.DataFrame, samples: pd.Index, clinical: Clinical, named: str | None, notes: Notes
) -> pd.Series:
    """Each row's patient. A note says so if some of the samples share one."""
    column = str(_column(rows, named, "--patient").name) if named else patient_column(rows)
    clinical.require_agreement([column] if column else [])
    ids = patient_ids(rows, column)
    if named or ids.loc[samples].duplicated().any():
        source = f"the column {column}" if column else "TCGA's barcodes"
        notes.tell(
            f"By {source}, the {counted(len(samples), 'sample')} come from "
            f"{counted(ids.loc[samples].nunique(), 'patient')}."
        )
    return ids


def _is_no_patient(name: str) -> bool:
    return tcga.is_normal(name) or is_gap(name) or bool(SUMMARY.fullmatch(name))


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
