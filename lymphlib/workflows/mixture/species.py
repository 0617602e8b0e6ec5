"""From each species' own files to one table of paired effects, with their errors."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lymphlib import datasets, io, mixture
from lymphlib.errors import InputError, name_some
from lymphlib.genes import match_symbols
from lymphlib.io.effects.read import effects_of_both, effects_of_one, ortholog_pairs
from lymphlib.io.expression.read import read_cohorts
from lymphlib.io.tables.features import find_column, says
from lymphlib.workflows.expression import hints_from
from lymphlib.workflows.inputs import TableSource
from lymphlib.workflows.mixture.options import MixtureOptions
from lymphlib.workflows.notes import Notes, tally
from lymphlib.workflows.patients import meeting

HOMOLOGENE_ANIMALS = ("dog", "mouse", "rat")


def read_pairs(options: MixtureOptions, notes: Notes) -> tuple[pd.DataFrame, dict[str, float]]:
    """The paired effects, and the `chance_inflation` of each species that has expression."""
    scale, decimal = options.scale, options.decimal
    if options.effects is not None:
        pairs = effects_of_both(
            options.effects, columns=options.columns, scale=scale, decimal=decimal
        )
        return notes.take(pairs), {}

    tables, inflation = {}, {}
    for species, source in options.results.items():
        # Beside expression, --scale describes the expression alone.
        table = effects_of_one(
            source, species, scale=None if options.cohorts else scale, decimal=decimal
        )
        tables[species] = notes.take(table)
    expression, samples = _read_cohorts(options, notes)
    for species, kept in samples.items():
        labels = group_labels(kept, options.groups, options.group_column, species, notes)
        X = expression[species].loc[kept.index]
        table = mixture.effects_with_errors(X, labels, options.groups)
        tables[species] = table.set_axis([species, f"{species}_se"], axis=1)
        inflation[species] = mixture.chance_inflation(X, labels, options.groups)
    orthologs = read_orthologs(options.orthologs, options.columns, notes)
    return pair_species(tables, orthologs, notes), inflation


def _read_cohorts(
    options: MixtureOptions, notes: Notes
) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """By species: the expression, and the table of the samples that pass ``--where``."""
    annotations = {"animal": options.animal_annotation, "human": options.annotation}
    expression, samples = {}, {}
    for species, (values, clinical) in options.cohorts.items():
        notes.tell(f"The {species}s:")
        hints = hints_from(options, annotation=annotations[species])
        X = expression[species] = notes.take(read_cohorts([values], hints)[0])
        table = io.read_clinical(clinical, X.index, survival=False, decimal=options.decimal)
        samples[species] = notes.take(table)
    conditions = [options.where] if isinstance(options.where, str) else options.where
    return expression, apply_where(samples, conditions, notes)


def apply_where(
    samples: dict[str, pd.DataFrame], conditions: Sequence[str], notes: Notes
) -> dict[str, pd.DataFrame]:
    """Apply each condition to the species whose labels have its column: dogs get no R-CHOP."""
    kept = dict(samples)
    for condition in conditions:
        name = condition.partition("=")[0].strip()
        having = [species for species, table in kept.items() if _has_column(table, name)]
        for species in having or list(kept):  # If neither has it, the first one refuses.
            notes.tell(f"Choosing among the {species}s:")
            kept[species] = meeting(condition, kept[species], notes)
    return kept


def group_labels(
    samples: pd.DataFrame, groups: tuple[str, str], column: str | None, species: str, notes: Notes
) -> pd.Series:
    """Each sample's group, from the one column that holds both groups."""
    first, second = groups
    if says(pd.Series([first]), second).all():
        raise InputError(f"--groups needs two different groups, not {first} twice.")
    names = list(samples) if column is None else [find_column(samples, column, "--group-column")]
    holding = [c for c in names if says(samples[c], first).any() and says(samples[c], second).any()]
    if not holding:
        raise InputError(
            f"No column holds both {first} and {second} for the {species}s; we looked in "
            f"{name_some(names, 8)}. Name your two groups with --groups."
        )
    if len(holding) > 1:
        raise InputError(
            f"The groups could be in {name_some(holding)}. Choose with --group-column."
        )
    cells = samples[holding[0]]
    labels = pd.Series(None, samples.index, dtype=object)
    labels[says(cells, first)], labels[says(cells, second)] = first, second
    notes.tell(
        f"The {species}'s effect is {first} less {second}, by {cells.name} ({tally(labels)})."
    )
    if labels.isna().any():
        notes.tell(f"Left out {labels.isna().sum():,} {species} sample(s) of neither group.")
    return labels


def read_orthologs(
    source: TableSource | None, columns: tuple[str, str] | None, notes: Notes
) -> pd.DataFrame | None:
    """The user's table of orthologs, or HomoloGene's for an animal's name."""
    if source is None:
        return None
    if isinstance(source, str) and source in HOMOLOGENE_ANIMALS and not Path(source).is_file():
        notes.tell(f"Orthologs: HomoloGene's, for the {source}.")
        return datasets.load_homologene(source)
    return notes.take(ortholog_pairs(source, columns=columns))


def pair_species(
    tables: dict[str, pd.DataFrame], orthologs: pd.DataFrame | None, notes: Notes
) -> pd.DataFrame:
    """Pair the genes whatever their case: the mouse's Bcl6 is the human's BCL6."""
    animal, human = tables["animal"], tables["human"]
    how = "one-to-one orthologs"
    if orthologs is None:
        orthologs, how = pd.DataFrame({"animal": human.index, "human": human.index}), "their names"
    spelt = pd.DataFrame(index=orthologs.index)
    for species, table in tables.items():
        names = orthologs[species]
        spelt[species] = names.map(match_symbols(names, table.index)).fillna(names)
    pairs = mixture.pair_effects(animal["animal"], human["human"], spelt)
    partners = mixture.one_to_one(spelt).set_index("human")["animal"][pairs.index]
    if "animal_se" in animal:
        pairs["animal_se"] = animal.loc[partners, "animal_se"].to_numpy()
    if "human_se" in human:
        pairs["human_se"] = human["human_se"]
    notes.tell(
        f"Paired {len(pairs):,} genes by {how}, "
        f"of {len(animal):,} in the animal and {len(human):,} in humans."
    )
    return pairs


def _has_column(table: pd.DataFrame, name: str) -> bool:
    try:
        find_column(table, name, "--where")
    except InputError:
        return False
    return True
