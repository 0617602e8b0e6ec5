"""`lymphlib portraits`: files to a map, its spots, and any subtypes, outliers and differences."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lymphlib import io
from lymphlib import portraits as method
from lymphlib.errors import InputError, name_some
from lymphlib.genes import match_symbols
from lymphlib.io.tables.tcga import tissues
from lymphlib.limits import LARGEST_LOG
from lymphlib.workflows.inputs import FilePath, TableSource, symbols_from
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import ClinicalOptions, settings_from
from lymphlib.workflows.outcomes import compare_groups as compare_survival
from lymphlib.workflows.patients import ClinicalSource, Names, read_patients
from lymphlib.workflows.portraits.clinical import compare_columns
from lymphlib.workflows.portraits.findings import describe_groups, describe_subtypes
from lymphlib.workflows.portraits.result import PortraitsResult
from lymphlib.workflows.portraits.sets import match_sets, name_spots, read_sets
from lymphlib.workflows.result import check_destinations, write_result

MOST_SUBTYPES = 20
DEFAULT_SUBTYPES, DEFAULT_REFITS = 4, 20


def portraits(
    expression: TableSource,
    *,
    groups: str | None = None,
    gene_sets: FilePath | Sequence[FilePath] = (),
    subtypes: int | None = None,
    force_subtypes: int | None = None,
    batch: str | None = None,
    size: int | None = None,
    save_map: FilePath | None = None,
    map: FilePath | None = None,
    recentre: bool = False,
    annotation: FilePath | pd.Series | None = None,
    genes_in: str | None = None,
    scale: str | None = None,
    clinical: ClinicalSource = None,
    time: str | None = None,
    event: str | None = None,
    time_unit: str | None = None,
    dead: str | None = None,
    where: Names = (),
    adjust: Names = (),
    horizon: float | None = None,
    resamples: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    decimal: str | None = None,
    report: FilePath | None = None,
    overwrite: bool = False,
) -> PortraitsResult:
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
    of_training = settings_from(
        size=size, subtypes=subtypes, force_subtypes=force_subtypes, resamples=resamples
    )
    _check_options(of_training, subtypes or force_subtypes, map, recentre)
    options = ClinicalOptions(
        clinical=clinical,
        time=time,
        event=event,
        time_unit=time_unit,
        dead=dead,
        where=where,
        adjust=adjust,
        horizon=horizon,
    )
    options.check()
    check_destinations("portraits", report, save_map, overwrite=overwrite)

    # Read.
    notes = Notes()
    frozen = None if map is None else method.load_map(map)
    all_sets = read_sets(gene_sets, notes)
    symbols = symbols_from(annotation)
    X = notes.take(
        io.read_expression(
            expression, annotation=symbols, genes_in=genes_in, scale=scale, decimal=decimal
        )
    )
    if all_sets and X.attrs.get("numbered_probes"):
        raise InputError("Gene sets need genes, not numbered probes: give --annotation.")
    X = _without_long_tail(X, notes)
    patients = read_patients(X.index, options, notes, decimal=decimal, traits=tissues(X.index))
    known_groups = None if groups is None else patients.column(groups, "--groups")
    batches = None if batch is None else patients.column(batch, "--batch")
    if len(patients.samples) < len(X):
        X = X.loc[patients.samples]
    if frozen is not None:
        X.columns = _spelt_like(X.columns, frozen.normaliser.means_.index)
    genes = X.columns
    sets = match_sets(all_sets, genes, notes) if all_sets else None

    # Draw the map, and look for subtypes.
    if batches is not None:
        X = method.remove_batches(X, batches)
        notes.tell(f"Gave each gene one mean in all {batches.nunique()} batches of {batches.name}.")
    analysis = method.analyse(X, on=frozen, recentre=recentre, size=size, n_subtypes=None)
    del X  # It can take gigabytes.
    _describe_map(analysis, genes, notes)
    at_most = None if frozen or force_subtypes else subtypes or DEFAULT_SUBTYPES
    n_refits = DEFAULT_REFITS if resamples is None else resamples
    if force_subtypes:
        analysis = method.force_subtypes(
            analysis, force_subtypes, n_refits=n_refits, random_state=seed, n_jobs=jobs
        )
    elif at_most:
        analysis = method.discover_subtypes(
            analysis, at_most, n_refits=n_refits, random_state=seed, n_jobs=jobs
        )
    notes.tell(*describe_subtypes(analysis, at_most))

    # Hold them against gene sets, the user's groups and the clinical table.
    spot_sets = None if sets is None else name_spots(analysis, sets, notes)
    comparison = group_survival = None
    if known_groups is not None:
        comparison = method.compare_groups(
            analysis,
            known_groups,
            gene_sets=None if sets is None else sets.members,
            symbols=None if sets is None else sets.symbols,
            batch=batches,
            random_state=seed,
            n_jobs=jobs,
        )
        notes.tell(*describe_groups(comparison, len(known_groups)))
        group_survival = compare_survival(patients, known_groups, notes, by=str(known_groups.name))
    found, columns, survival = analysis.samples["subtype"], None, None
    if found.nunique() >= 2:
        columns = compare_columns(found, patients.features, notes, seed, jobs)
        survival = compare_survival(patients, found, notes, by="subtype")
    elif options.has_table:
        notes.tell(
            "With no subtypes to compare, none were tested against the clinical table."
            + ("" if groups else " To compare groups of your own, name their column in --groups.")
        )

    refitted = frozen is None and analysis.n_subtypes > 0
    settings = settings_from(
        expression=expression,
        groups=groups,
        gene_sets=gene_sets,
        subtypes=at_most,
        force_subtypes=force_subtypes,
        batch=batch,
        size=None if frozen else analysis.map.som.size_,
        map=map,
        recentre=recentre,
        annotation=annotation,
        genes_in=genes_in,
        scale=scale,
        decimal=decimal,
        resamples=n_refits if refitted else None,
        seed=seed if frozen is None or columns or comparison else None,
    )
    result = PortraitsResult(
        notes=notes,
        settings=settings | options.settings(),
        analysis=analysis,
        at_most=at_most,
        gene_sets=sets,
        spot_sets=spot_sets,
        comparison=comparison,
        clinical=columns,
        survival=survival,
        group_survival=group_survival,
    )
    saved = {} if save_map is None else {Path(save_map): analysis.map.to_bytes()}
    write_result(result, report, overwrite=overwrite, also=saved)
    return result


def _check_options(
    of_training: dict[str, str], count: int | None, saved_map: FilePath | None, recentre: bool
) -> None:
    if recentre and saved_map is None:
        raise InputError("--recentre needs --map.")
    if saved_map is not None and of_training:
        raise InputError(f"A saved map has its own --{next(iter(of_training))}.")
    given = [name for name in ["subtypes", "force-subtypes"] if name in of_training]
    if len(given) == 2:
        raise InputError("Give --subtypes or --force-subtypes, not both.")
    if given and not 2 <= (count or 0) <= MOST_SUBTYPES:
        raise InputError(f"--{given[0]} must be from 2 to {MOST_SUBTYPES}.")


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


def _describe_map(analysis: "method.PortraitAnalysis", genes: pd.Index, notes: Notes) -> None:
    used, samples = analysis.expression.columns, analysis.samples
    unused = genes.difference(used, sort=False)
    absent = used.difference(genes, sort=False)
    rare = used.difference(analysis.map.som.nodes_.index, sort=False)
    if len(unused):
        notes.tell(
            f"Left out {len(unused):,} gene(s) that are constant, mostly gaps, "
            f"or not on the map: {name_some(unused, 3)}."
        )
    if len(absent):
        notes.tell(f"The table lacks {len(absent):,} of the map's genes: {name_some(absent, 3)}.")
    if len(rare):
        notes.tell(f"Kept {len(rare):,} genes of outlier spots off the map: {name_some(rare, 3)}.")
    notes.tell(
        "Normalised the quantiles and centred the genes; any gap took its gene's mean.",
        f"{analysis.heading()}.",
        f"Outliers: {name_some(samples.index[samples['outlier']]) or 'none'}.",
    )
