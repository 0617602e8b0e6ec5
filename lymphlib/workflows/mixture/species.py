"""From each species' own files to one table of paired effects, with their errors."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from lymphlib import datasets, mixture
from lymphlib.errors import InputError
from lymphlib.genes import match_symbols
from lymphlib.io.effects.read import effects_of_both, effects_of_one, ortholog_pairs
from lymphlib.io.expression.read import read_cohorts
from lymphlib.io.tables.features import find_column, listed
from lymphlib.io.tables.text import TableSource
from lymphlib.workflows.expression import hints_from
from lymphlib.workflows.mixture.options import MixtureOptions
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import ClinicalOptions
from lymphlib.workflows.patients import Patients, read_patients, rows_where
from lymphlib.workflows.two_groups import group_labels

HOMOLOGENE_ANIMALS = ("dog", "mouse", "rat")


def read_pairs(options: MixtureOptions, notes: Notes) -> tuple[pd.DataFrame, dict[str, float]]:
    """The paired effects, and the `chance_inflation` of each species that has expression."""
    scale, decimal, ignore = options.scale, options.decimal, options.ignore
    if options.effects is not None:
        pairs = effects_of_both(
            options.effects, columns=options.columns, scale=scale, decimal=decimal, ignore=ignore
        )
        return notes.take(pairs), {}

    tables, inflation = {}, {}
    for species, source in options.results.items():
        # Beside expression, --scale describes the expression alone.
        table = effects_of_one(
            source,
            species,
            scale=None if options.cohorts else scale,
            decimal=decimal,
            ignore=ignore,
        )
        tables[species] = notes.take(table)
    expression, patients = _read_cohorts(options, notes)
    features = {species: known.features for species, known in patients.items()}
    samples = apply_where(features, listed(options.where), notes)
    for species, kept in samples.items():
        labels = group_labels(kept, options.groups, options.group_column, f"the {species}s", notes)
        X, labels = _one_vote_each(expression[species], labels, patients[species].ids, notes)
        table = mixture.effects_with_errors(X, labels, options.groups)
        tables[species] = table.set_axis([species, f"{species}_se"], axis=1)
        inflation[species] = mixture.chance_inflation(X, labels, options.groups)
    if samples:
        notes.tell(f"An effect is {options.groups[0]} less {options.groups[1]}.")
    orthologs = read_orthologs(options.orthologs, options.columns, notes)
    return pair_species(tables, orthologs, notes), inflation


def _read_cohorts(
    options: MixtureOptions, notes: Notes
) -> tuple[dict[str, pd.DataFrame], dict[str, Patients]]:
    """By species: the expression, and what its labels say of the samples."""
    annotations = {"animal": options.animal_annotation, "human": options.annotation}
    expression, patients = {}, {}
    for species, (values, clinical) in options.cohorts.items():
        notes.tell(f"The {species}s:")
        hints = hints_from(options, annotation=annotations[species])
        X = expression[species] = notes.take(read_cohorts([values], hints)[0])
        tables = ClinicalOptions(
            clinical=clinical,
            id_column=options.id_column,
            id_pattern=options.id_pattern,
            patient=options.patient,
        )
        patients[species] = read_patients(
            X.index, tables, notes, decimal=options.decimal, survival=False
        )
    return expression, patients


def _one_vote_each(
    X: pd.DataFrame, labels: pd.Series, ids: pd.Series, notes: Notes
) -> tuple[pd.DataFrame, pd.Series]:
    """Average an individual's samples within each group, as they are not separate evidence."""
    X, votes = X.loc[labels.index], labels.groupby([ids[labels.index], labels]).ngroup()
    if votes.is_unique:
        return X, labels
    notes.tell("An individual's samples in one group were averaged, and count once.")
    return X.groupby(votes).mean(), labels.groupby(votes).first()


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
            kept[species] = rows_where(condition, kept[species], notes)
    return kept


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
