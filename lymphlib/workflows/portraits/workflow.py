"""`lymphlib portraits`: files to a map, its spots, and any subtypes, outliers and differences."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import InputError, counted
from lymphlib.genes import LARGEST_LOG, match_symbols
from lymphlib.io.expression.read import read_cohorts
from lymphlib.io.tables.tcga import tissues
from lymphlib.portraits.beyond.analysis import LEAST_GENES, LEAST_SAMPLES
from lymphlib.workflows.expression import hints_from
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import takes_options
from lymphlib.workflows.outcomes import GroupSurvival
from lymphlib.workflows.outcomes import compare_groups as compare_survival
from lymphlib.workflows.patients import Patients, read_patients
from lymphlib.workflows.portraits.clinical import ClinicalTests, compare_columns
from lymphlib.workflows.portraits.groups import describe_groups
from lymphlib.workflows.portraits.mapping import NO_MAP, MapSteps, describe_map, table_for_map
from lymphlib.workflows.portraits.options import PortraitsOptions
from lymphlib.workflows.portraits.result import PortraitsResult
from lymphlib.workflows.portraits.sets import GeneSets, match_sets, name_spots, read_sets
from lymphlib.workflows.portraits.subtypes import search_for_subtypes
from lymphlib.workflows.result import check_outputs, write_result


@dataclass(frozen=True, eq=False)
class Cohort:
    """All that was read. `counts` is None unless the file held counts."""

    logs: pd.DataFrame
    counts: pd.DataFrame | None
    patients: Patients
    groups: pd.Series | None
    batches: pd.Series | None
    sets: GeneSets | None
    saved_map: "method.PortraitMap | None"


@takes_options(PortraitsOptions)
def portraits(options: PortraitsOptions) -> PortraitsResult:
    """Portray each sample; find spots, outliers and any subtypes; compare known groups.

    Each keyword is the option of that name of ``lymphlib portraits``, and a table may be a
    DataFrame. The result is for research and teaching, not for treating patients.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> noise = np.random.default_rng(0).normal(8, 1, (30, 120))
    >>> X = pd.DataFrame(noise + 3 * np.kron(np.eye(2), np.ones((15, 60)))).add_prefix("GENE")
    >>> result = ll.workflows.portraits(X.add_prefix("Patient", axis=0))
    >>> result.table["subtype"].value_counts().to_dict()
    {'1': 15, '2': 15}
    """
    check_outputs("portraits", options)
    notes = Notes()
    cohort = _read_cohort(options, notes)
    analysis, steps = _draw_map(cohort, options, notes)
    comparison, group_survival = _compare_groups(analysis, cohort, options, notes)
    patients, batches, sets = cohort.patients, cohort.batches, cohort.sets
    del cohort  # Its tables can take gigabytes.

    search = spot_sets = columns = survival = None
    if analysis is not None:
        spot_sets = None if sets is None else name_spots(analysis, sets, notes)
        search = search_for_subtypes(analysis, options, notes, patients.ids)
        subtypes = search.analysis.samples["subtype"]
        columns, survival = _compare_subtypes(subtypes, patients, batches, options, notes)

    settings = options.settings(
        subtypes=search and search.at_most,
        size=analysis.map.som.size_ if analysis and options.map is None else None,
        resamples=search and search.n_refits,
        seed=options.seed if options.map is None or columns or comparison else None,
    )
    result = PortraitsResult(
        notes=notes,
        settings=settings,
        inputs=options.input_files(),
        steps=steps,
        search=search,
        gene_sets=sets,
        spot_sets=spot_sets,
        comparison=comparison,
        clinical=columns,
        survival=survival,
        group_survival=group_survival,
    )
    saved = {Path(options.save_map): result.analysis.map.to_bytes()} if options.save_map else {}
    write_result(result, options.report, overwrite=options.overwrite, also=saved)
    return result


def _read_cohort(options: PortraitsOptions, notes: Notes) -> Cohort:
    saved_map = None if options.map is None else method.load_map(options.map)
    sets = read_sets(options.gene_sets, notes)
    [reading] = read_cohorts([options.expression], hints_from(options))
    X, counts = notes.take(reading), reading.counts
    if sets is not None and reading.numbered_probes:
        raise InputError("Gene sets need genes, not numbered probes: give --annotation.")
    X = _without_long_tail(X, notes)
    patients = read_patients(
        X.index,
        options,
        notes,
        decimal=options.decimal,
        traits=tissues(X.index),
        needs_survival_to_adjust=options.groups is None,
    )
    if len(patients.samples) < len(X):
        X = X.loc[patients.samples]
    if saved_map is not None:
        X.columns = _spelt_like(X.columns, saved_map.normaliser.means_.index)
    if counts is not None:
        counts = counts.loc[X.index].set_axis(X.columns, axis=1)
        counts = None if counts.isna().any(axis=None) else counts  # With gaps, the logs must do.
    groups = None if options.groups is None else patients.column(options.groups, "--groups")
    batches = None if options.batch is None else patients.column(options.batch, "--batch")
    sets = None if sets is None else match_sets(sets, X.columns, notes)
    return Cohort(X, counts, patients, groups, batches, sets, saved_map)


def _without_long_tail(X: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """Z-scores can lie beyond any log. A table with many such values is left to be refused."""
    values = X.to_numpy()
    n_beyond = int((values > LARGEST_LOG).sum() + (values < -LARGEST_LOG).sum())
    if not 0 < n_beyond <= 0.01 * values.size:
        return X
    notes.tell(f"Set {counted(n_beyond, 'extreme value')} to ±{LARGEST_LOG}.")
    return X.clip(-LARGEST_LOG, LARGEST_LOG)


def _spelt_like(genes: pd.Index, known: pd.Index) -> pd.Index:
    """Give genes the names that they have among the `known`."""
    found = match_symbols(known.difference(genes), genes.difference(known))
    theirs = {ours: name for name, ours in found.items()}
    return pd.Index([theirs.get(gene, gene) for gene in genes], name="gene")


def _draw_map(
    cohort: Cohort, options: PortraitsOptions, notes: Notes
) -> tuple["method.PortraitAnalysis | None", MapSteps]:
    """Groups can be compared in a table that is too small for a map, and there is then none."""
    needs_map = options.groups is None or options.map or options.save_map or options.force_subtypes
    X, steps = cohort.logs, MapSteps()
    if needs_map or len(X) >= LEAST_SAMPLES:
        X, steps = table_for_map(X, cohort.counts, cohort.batches, options, notes)
    if not needs_map and (len(X) < LEAST_SAMPLES or X.shape[1] < LEAST_GENES):
        notes.tell(NO_MAP)
        return None, steps
    analysis = method.analyse(
        X, on=cohort.saved_map, recentre=options.recentre, size=options.size, n_subtypes=None
    )
    describe_map(analysis, X.columns, notes)
    return analysis, steps


def _compare_groups(
    analysis: "method.PortraitAnalysis | None",
    cohort: Cohort,
    options: PortraitsOptions,
    notes: Notes,
) -> tuple["method.GroupComparison | None", GroupSurvival | None]:
    groups, patients, sets = cohort.groups, cohort.patients, cohort.sets
    if groups is None:
        return None, None
    comparison = method.compare_groups(
        analysis,
        groups,
        values=cohort.logs if cohort.counts is None else cohort.counts,
        counts=cohort.counts is not None,
        gene_sets=None if sets is None else sets.members,
        symbols=None if sets is None else sets.symbols,
        batch=cohort.batches,
        covariates=patients.covariates(),
        patients=patients.ids,
        random_state=options.seed,
        n_jobs=options.jobs,
    )
    notes.tell(describe_groups(comparison))
    by = str(groups.name)
    return comparison, compare_survival(patients, groups, notes, by=by, batch=cohort.batches)


def _compare_subtypes(
    subtypes: pd.Series,
    patients: Patients,
    batches: pd.Series | None,
    options: PortraitsOptions,
    notes: Notes,
) -> tuple[ClinicalTests | None, GroupSurvival | None]:
    if subtypes.nunique() >= 2:
        columns = compare_columns(subtypes, patients, notes, options.seed, options.jobs)
        return columns, compare_survival(patients, subtypes, notes, by="subtype", batch=batches)
    if options.has_table:
        hint = " To compare groups of your own, name their column in --groups."
        notes.tell(
            "With no subtypes to compare, none were tested against the clinical table."
            + ("" if options.groups else hint)
        )
    return None, None
