"""`lymphlib portraits`: files to a map, its spots, and any subtypes, outliers and differences."""

from pathlib import Path

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import InputError
from lymphlib.genes import match_symbols
from lymphlib.io.expression.read import read_cohorts
from lymphlib.io.tables.tcga import tissues
from lymphlib.limits import LARGEST_LOG
from lymphlib.workflows.expression import hints_from
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import takes_options
from lymphlib.workflows.outcomes import GroupSurvival
from lymphlib.workflows.outcomes import compare_groups as compare_survival
from lymphlib.workflows.patients import Patients, read_patients
from lymphlib.workflows.portraits.clinical import ClinicalTests, compare_columns
from lymphlib.workflows.portraits.groups import describe_groups
from lymphlib.workflows.portraits.mapping import MapSteps, describe_map
from lymphlib.workflows.portraits.options import PortraitsOptions
from lymphlib.workflows.portraits.result import PortraitsResult
from lymphlib.workflows.portraits.sets import GeneSets, match_sets, name_spots, read_sets
from lymphlib.workflows.portraits.subtypes import search_for_subtypes
from lymphlib.workflows.result import check_destinations, write_result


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
    check_destinations("portraits", options.report, options.save_map, overwrite=options.overwrite)
    notes = Notes()
    saved_map = None if options.map is None else method.load_map(options.map)
    sets = read_sets(options.gene_sets, notes)
    X, patients = _read_cohort(options, saved_map, notes, needs_genes=sets is not None)
    groups = None if options.groups is None else patients.column(options.groups, "--groups")
    batches = None if options.batch is None else patients.column(options.batch, "--batch")
    sets = None if sets is None else match_sets(sets, X.columns, notes)

    X = _without_batches(X, batches, notes)
    analysis = _draw_map(X, saved_map, options, notes)
    del X  # It can take gigabytes.
    search = search_for_subtypes(analysis, options, notes)
    analysis = search.analysis
    spot_sets = None if sets is None else name_spots(analysis, sets, notes)

    comparison = group_survival = None
    if groups is not None:
        comparison = _compare_groups(analysis, groups, batches, sets, options, notes)
        group_survival = compare_survival(patients, groups, notes, by=str(groups.name))
    columns, survival = _compare_subtypes(analysis.samples["subtype"], patients, options, notes)

    settings = options.settings(
        subtypes=search.at_most,
        size=None if saved_map else analysis.map.som.size_,
        resamples=search.n_refits,
        seed=options.seed if saved_map is None or columns or comparison else None,
    )
    result = PortraitsResult(
        notes=notes,
        settings=settings,
        steps=MapSteps(options.batch, saved_map is not None, options.recentre),
        search=search,
        gene_sets=sets,
        spot_sets=spot_sets,
        comparison=comparison,
        clinical=columns,
        survival=survival,
        group_survival=group_survival,
    )
    saved = {} if options.save_map is None else {Path(options.save_map): analysis.map.to_bytes()}
    write_result(result, options.report, overwrite=options.overwrite, also=saved)
    return result


def _read_cohort(
    options: PortraitsOptions,
    saved_map: "method.PortraitMap | None",
    notes: Notes,
    *,
    needs_genes: bool,
) -> tuple[pd.DataFrame, Patients]:
    [reading] = read_cohorts([options.expression], hints_from(options))
    X = notes.take(reading)
    if needs_genes and reading.numbered_probes:
        raise InputError("Gene sets need genes, not numbered probes: give --annotation.")
    X = _without_long_tail(X, notes)
    patients = read_patients(
        X.index, options, notes, decimal=options.decimal, traits=tissues(X.index)
    )
    if len(patients.samples) < len(X):
        X = X.loc[patients.samples]
    if saved_map is not None:
        X.columns = _spelt_like(X.columns, saved_map.normaliser.means_.index)
    return X, patients


def _without_long_tail(X: pd.DataFrame, notes: Notes) -> pd.DataFrame:
    """Z-scores can lie beyond any log. A table with many such values is left to be refused."""
    values = X.to_numpy()
    n_beyond = int((values > LARGEST_LOG).sum() + (values < -LARGEST_LOG).sum())
    if not 0 < n_beyond <= 0.01 * values.size:
        return X
    notes.tell(f"Set {n_beyond:,} extreme value(s) to ±{LARGEST_LOG}.")
    return X.clip(-LARGEST_LOG, LARGEST_LOG)


def _spelt_like(genes: pd.Index, known: pd.Index) -> pd.Index:
    """Give genes the names that they have among the `known`."""
    found = match_symbols(known.difference(genes), genes.difference(known))
    theirs = {ours: name for name, ours in found.items()}
    return pd.Index([theirs.get(gene, gene) for gene in genes], name="gene")


def _without_batches(X: pd.DataFrame, batches: pd.Series | None, notes: Notes) -> pd.DataFrame:
    if batches is None:
        return X
    X = method.remove_batches(X, batches)
    notes.tell(f"Gave each gene one mean in all {batches.nunique()} batches of {batches.name}.")
    return X


def _draw_map(
    X: pd.DataFrame, saved_map: "method.PortraitMap | None", options: PortraitsOptions, notes: Notes
) -> "method.PortraitAnalysis":
    analysis = method.analyse(
        X, on=saved_map, recentre=options.recentre, size=options.size, n_subtypes=None
    )
    describe_map(analysis, X.columns, notes)
    return analysis


def _compare_groups(
    analysis: "method.PortraitAnalysis",
    groups: pd.Series,
    batches: pd.Series | None,
    sets: GeneSets | None,
    options: PortraitsOptions,
    notes: Notes,
) -> "method.GroupComparison":
    comparison = method.compare_groups(
        analysis,
        groups,
        gene_sets=None if sets is None else sets.members,
        symbols=None if sets is None else sets.symbols,
        batch=batches,
        random_state=options.seed,
        n_jobs=options.jobs,
    )
    notes.tell(*describe_groups(comparison, len(groups)))
    return comparison


def _compare_subtypes(
    subtypes: pd.Series, patients: Patients, options: PortraitsOptions, notes: Notes
) -> tuple[ClinicalTests | None, GroupSurvival | None]:
    if subtypes.nunique() >= 2:
        columns = compare_columns(subtypes, patients.features, notes, options.seed, options.jobs)
        return columns, compare_survival(patients, subtypes, notes, by="subtype")
    if options.has_table:
        hint = " To compare groups of your own, name their column in --groups."
        notes.tell(
            "With no subtypes to compare, none were tested against the clinical table."
            + ("" if options.groups else hint)
        )
    return None, None
