"""`lymphlib mixture`: from files to each gene's category in two species."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from lymphlib import io
from lymphlib import mixture as method
from lymphlib.errors import InputError
from lymphlib.mixture.beyond.weighted import GeneCategories, describe_genes
from lymphlib.mixture.categories import SPECIES
from lymphlib.workflows.inputs import FilePath, TableSource, symbols_from
from lymphlib.workflows.mixture import report as mixture_report
from lymphlib.workflows.mixture import species as mixture_species
from lymphlib.workflows.notes import LOG, Notes
from lymphlib.workflows.options import settings_from
from lymphlib.workflows.reports.blocks import Methods, Section
from lymphlib.workflows.result import WorkflowResult, check_destinations, write_result


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MixtureResult(WorkflowResult):
    """Each gene's category in two species.

    `effects` holds the pairs as they were weighed, with their errors where there are any.
    `categories` has the genes and the components. `from_expression` names the species whose
    effects were computed here, and `min_effect` is 0 if the paper's model was fitted.
    """

    command = "mixture"
    title = "Genes that change in two species"

    effects: pd.DataFrame
    categories: GeneCategories
    from_expression: list[str]
    min_effect: float

    def tables(self) -> dict[str, pd.DataFrame]:
        components = method.category_table().join(self.categories.components)
        return {
            "categories": self.categories.genes[["category", "probability", "meaning"]],
            "effects": self.effects,
            "components": components.join(self.categories.summary()),
        }

    def findings(self) -> list[str]:
        return mixture_report.findings(self)

    def sections(self) -> list[Section]:
        return mixture_report.sections(self)

    def methods(self) -> Methods:
        return mixture_report.methods(self)


def mixture(
    effects: TableSource | None = None,
    *,
    animal: tuple[TableSource, TableSource] | None = None,
    human: tuple[TableSource, TableSource] | None = None,
    animal_effects: TableSource | None = None,
    human_effects: TableSource | None = None,
    min_effect: float = 2,
    groups: tuple[str, str] = ("ABC", "GCB"),
    group_column: str | None = None,
    where: str | Sequence[str] = (),
    orthologs: TableSource | None = None,
    columns: tuple[str, str] | None = None,
    animal_annotation: FilePath | pd.Series | None = None,
    annotation: FilePath | pd.Series | None = None,
    genes_in: str | None = None,
    scale: str | None = None,
    decimal: str | None = None,
    report: FilePath | None = None,
    overwrite: bool = False,
) -> MixtureResult:
    """Sort genes by how they change in two species, weighing each effect by its noise.

    The keywords are the options of ``lymphlib mixture``, and a table may be a DataFrame. Give
    `effects`, with both species. Or give each species on its own: as `animal` or `human`, a pair
    of its expression and its labels, or as `animal_effects` or `human_effects`.

    >>> import numpy as np, pandas as pd
    >>> noise = np.random.default_rng(0).normal(0, 0.1, (500, 2))
    >>> effects = pd.DataFrame(noise, columns=["animal", "human"]).add_prefix("G", axis=0)
    >>> effects[:50] += 1
    >>> ll.workflows.mixture(effects).table["meaning"].value_counts().to_dict()
    {'unchanged in both': 450, 'up in both': 50}
    """
    check_destinations("mixture", report, overwrite=overwrite)
    cohorts = {s: files for s, files in zip(SPECIES, (animal, human), strict=True) if files}
    results = dict(zip(SPECIES, (animal_effects, human_effects), strict=True))
    results = {species: table for species, table in results.items() if table is not None}
    symbols = {"animal": animal_annotation, "human": annotation}
    if sorted([*cohorts, *results]) != ([] if effects is not None else SPECIES):
        raise InputError(
            "Give either a table of EFFECTS, or each species once: --animal or --animal-effects, "
            "and --human or --human-effects."
        )
    _refuse_unless("animal" in cohorts, "--animal", animal_annotation=animal_annotation)
    _refuse_unless("human" in cohorts, "--human", annotation=annotation)
    _refuse_unless(
        bool(cohorts),
        "--animal or --human",
        group_column=group_column,
        genes_in=genes_in,
        where=where,
        groups=None if tuple(groups) == ("ABC", "GCB") else groups,
    )
    _refuse_unless(effects is None, "a table per species, not EFFECTS", orthologs=orthologs)
    _refuse_unless(effects is not None or orthologs is not None, "--orthologs", columns=columns)

    notes, inflation = Notes(), {}
    if effects is not None:
        pairs = notes.take(io.read_effects(effects, columns=columns, scale=scale, decimal=decimal))
    else:
        tables, expression, samples = {}, {}, {}
        for species, source in results.items():
            # Beside expression, --scale describes the expression alone.
            table = io.read_species_effects(
                source, species, scale=None if cohorts else scale, decimal=decimal
            )
            tables[species] = notes.take(table)
        for species, (values, clinical) in cohorts.items():
            notes.tell(f"The {species}s:")
            X = io.read_expression(
                values,
                annotation=symbols_from(symbols[species]),
                genes_in=genes_in,
                scale=scale,
                decimal=decimal,
            )
            expression[species] = notes.take(X)
            table = io.read_clinical(clinical, X.index, survival=False, decimal=decimal)
            samples[species] = notes.take(table)
        conditions = [where] if isinstance(where, str) else where
        for species, kept in mixture_species.apply_where(samples, conditions, notes).items():
            labels = mixture_species.group_labels(kept, groups, group_column, species, notes)
            X = expression[species].loc[kept.index]
            table = method.effects_with_errors(X, labels, groups)
            tables[species] = table.set_axis([species, f"{species}_se"], axis=1)
            inflation[species] = method.chance_inflation(X, labels, groups)
        partners = mixture_species.read_orthologs(orthologs, columns, notes)
        pairs = mixture_species.pair_species(tables, partners, notes)

    if min_effect == 0:
        categories = _the_papers_model(pairs, notes)
    else:
        categories = method.categorise_genes(pairs, min_effect=min_effect, inflation=inflation)
        notes.tell(*mixture_report.noise_notes(categories))
    settings = settings_from(
        effects=effects,
        animal=animal,
        human=human,
        animal_effects=animal_effects,
        human_effects=human_effects,
        min_effect=min_effect,
        groups=groups if cohorts else None,
        group_column=group_column,
        where=where,
        orthologs=orthologs,
        columns=columns,
        animal_annotation=animal_annotation,
        annotation=annotation,
        genes_in=genes_in,
        scale=scale,
        decimal=decimal,
    )
    result = MixtureResult(
        notes=notes,
        settings=settings,
        effects=pairs,
        categories=categories,
        from_expression=list(cohorts),
        min_effect=min_effect,
    )
    LOG.info(" ".join(result.findings()))
    write_result(result, report, overwrite=overwrite)
    return result


def _refuse_unless(usable: bool, needed: str, **options: object) -> None:
    """An option that would have no effect is refused, and not dropped in silence."""
    given = settings_from(**options)
    if given and not usable:
        raise InputError(f"--{next(iter(given))} goes with {needed}.")


def _the_papers_model(pairs: pd.DataFrame, notes: Notes) -> GeneCategories:
    effects = pairs[SPECIES]
    model = method.TwoSpeciesMixture().fit(effects)
    if model.n_pairs_ < len(pairs):
        unfitted = len(pairs) - model.n_pairs_
        notes.tell(f"{unfitted:,} genes with an effect of exactly 0 took no part in the fit.")
    genes = describe_genes(effects, model.predict_proba(effects).T)
    return GeneCategories(genes, model.summary(), {})
