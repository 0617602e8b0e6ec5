"""Tables of genes' effects, for two species or for one, and tables of orthologs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.effects.columns import (
    FEWEST_TO_DOUBT,
    SPECIES,
    companions,
    log_of_ratios,
    may_be_ratios,
    role_of,
    species_of,
    standard_errors,
    threshold_test,
)
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.features import Names
from lymphlib.io.tables.names import GENE_HEADER, SUMMARY, are_among, count_genes
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.table import Reading, Table, read_table
from lymphlib.io.tables.text import FilePath


def read_effects(
    source: FilePath | pd.DataFrame,
    *,
    columns: tuple[str, str] | None = None,
    scale: str | None = None,
    decimal: str | None = None,
    ignore: Names = (),
) -> pd.DataFrame:
    """Read each gene's effect, a log fold change, in an `animal` and in the `human`.

    Where the table tells a species' standard errors, as limma's and DESeq2's do, they come back
    as `animal_se` and `human_se`. Genes with a gap are left out, and repeats of a gene are
    averaged. ``attrs["notes"]`` says what was done.

    Parameters
    ----------
    columns
        The animal's and the human's column, where the header doesn't tell.
    scale
        "linear" for ratios, whose logs are then taken, or "log". It is needed only where the
        values could be ratios.
    ignore
        Columns to leave out, where two could fill one role.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"gene": ["MYC", "MME"], "human": [1, None], "dog": [2, 3]})
    >>> ll.io.read_effects(table).to_dict("index")
    {'MYC': {'animal': 2.0, 'human': 1.0}}
    """
    return effects_of_both(
        source, columns=columns, scale=scale, decimal=decimal, ignore=ignore
    ).with_attrs()


def effects_of_both(
    source: FilePath | pd.DataFrame,
    *,
    columns: tuple[str, str] | None = None,
    scale: str | None = None,
    decimal: str | None = None,
    ignore: Names = (),
) -> Reading:
    """What `read_effects` reads, with its notes beside it."""
    table = _upright(_read(source, decimal, ignore))
    numeric = table.numeric_columns()
    # A column whose name is plain counts even if it isn't numeric, so that its fault is named.
    usable = [
        c for c in table.cells if c in numeric or header_key(c) in SPECIES or role_of(c) == "effect"
    ]
    chosen = _species_columns(table, usable, columns)
    return _read_columns(table, dict(zip(SPECIES, chosen, strict=True)), scale)


def read_species_effects(
    source: FilePath | pd.DataFrame,
    species: str,
    *,
    scale: str | None = None,
    decimal: str | None = None,
    ignore: Names = (),
) -> pd.DataFrame:
    """Read one species' table, such as limma's, DESeq2's or edgeR's, as `read_effects` would.

    `species` is "animal" or "human", and names the columns of the result.

    >>> import pandas as pd
    >>> limma = pd.DataFrame({"gene": ["MYC"], "logFC": [-1.0], "t": [-4.0]})
    >>> ll.io.read_species_effects(limma, "human").to_dict("index")
    {'MYC': {'human': -1.0, 'human_se': 0.25}}
    """
    return effects_of_one(source, species, scale=scale, decimal=decimal, ignore=ignore).with_attrs()


def effects_of_one(
    source: FilePath | pd.DataFrame,
    species: str,
    *,
    scale: str | None = None,
    decimal: str | None = None,
    ignore: Names = (),
) -> Reading:
    """What `read_species_effects` reads, with its notes beside it."""
    table = _read(source, decimal, ignore)
    found = [c for c in table.cells if role_of(c) == "effect"]
    found = found or _likeliest(table.numeric_columns(), species)
    if len(found) != 1:
        raise InputError(
            f"It isn't clear which column of {table.name} is the effect: "
            f"{name_some(table.cells, 8)}. Call it logFC, and leave out any "
            "other column of effects with --ignore."
        )
    return _read_columns(table, {species: found[0]}, scale)


def _read(source: FilePath | pd.DataFrame, decimal: str | None, ignore: Names) -> Table:
    table = read_table(source, decimal)
    if table.columns_like(".*unshrunk log ?fc.*"):  # Of edgeR's tests, only glmTreat writes it.
        raise threshold_test(table.name)
    return replace(table, cells=table.cells.loc[:, ~are_among(list(table.cells), ignore)])


def _read_columns(table: Table, chosen: dict[str, str], scale: str | None) -> Reading:
    """The chosen column of each species, with its errors, by gene."""
    if scale not in (None, "log", "linear"):
        raise InputError(f"Effects are on a log or a linear scale, so --scale can't be {scale}.")
    others = [column for column in table.cells if column not in chosen.values()]
    error_columns = {species: companions(column, others) for species, column in chosen.items()}
    used = [*chosen.values(), *(c for found in error_columns.values() for c in found.values())]
    if empty := [column for column in used if table.cells[column].isna().all()]:
        raise InputError(f"In {table.name}, the column {empty[0]} is empty. Fill it, or remove it.")
    genes, repairs = repair_symbols(_gene_names(table, used))
    notes = [f"Read {table.name}: {counted(len(genes), 'gene')}.", *table.notes, *repairs]
    columns, logged = {}, False
    for species, column in chosen.items():
        told = error_columns[species]
        numbers = table.numbers([column, *told.values()], genes).reset_index(drop=True)
        effects, errors = numbers[column], numbers.iloc[:, 1:].set_axis(list(told), axis=1)
        error_from = f", and its error follows from {' and '.join(told.values())}" if told else ""
        notes.append(f"The {species}'s effect is in {column}{error_from}.")
        if "p" in errors and (errors["p"] == 0).any():
            notes.append(f"Took each 0 in {told['p']} for a rounded P value, not for a certainty.")
        if _are_ratios(effects, scale, table.name):
            if "se" in errors:
                errors = errors.assign(se=errors["se"] / (effects.abs() * np.log(2)))
            effects, logged = log_of_ratios(effects), True
            notes.append(f"Took log2 of the ratios in {column}.")
        columns[species] = effects
        if told:
            columns[f"{species}_se"] = standard_errors(effects, errors)
    if scale == "linear" and not logged:
        raise InputError(f"{table.name} has values between -1 and 0, so they are not ratios.")
    if unused := [column for column in table.numeric_columns() if column not in used]:
        notes.append(f"Did not use {name_some(unused, 8)}.")
    effects = pd.DataFrame(columns).set_axis(pd.Index(genes, name="gene"))
    return _one_row_each(effects, table.name, notes)


def _gene_names(table: Table, used: list[str]) -> pd.Series:
    rest = [column for column in table.cells if column not in used]
    if not rest:
        raise InputError(f"{table.name} has no column of genes.")
    named = [column for column in rest if GENE_HEADER.fullmatch(header_key(column))]
    gene = max(named or rest, key=lambda c: count_genes(table.cells[c].dropna(), ids=False) > 0)
    return table.cells[gene].fillna("")


def _are_ratios(effects: pd.Series, scale: str | None, name: str) -> bool:
    if scale == "log" or not may_be_ratios(effects):
        return False
    if scale is None and effects.count() >= FEWEST_TO_DOUBT:
        sign = "is negative" if effects.min() >= 0 else "lies between -1 and 1"
        raise InputError(
            f"In {name}, no value of {effects.name} {sign}. Are these ratios (fold changes), and "
            "not their logs? Give --scale linear if they are ratios, or --scale log if not."
        )
    return scale == "linear"


def _one_row_each(effects: pd.DataFrame, name: str, notes: list[str]) -> Reading:
    """Leave out the rows with a gap, and average the repeats of a gene."""
    named_rows = [bool(gene) and not SUMMARY.fullmatch(gene) for gene in effects.index]
    whole = np.isfinite(effects).all(axis=1).to_numpy() & np.array(named_rows, dtype=bool)
    if not whole.any():
        raise InputError(f"No row of {name} has a gene and all of its values.")
    if not whole.all():
        left_out = name_some(gene or "(blank)" for gene in effects.index[~whole])
        notes.append(
            f"Left out {counted((~whole).sum(), 'row')} without a gene, an effect or its error: "
            f"{left_out}."
        )
    effects = effects[whole]
    repeated = effects.index[effects.index.duplicated()].unique()
    if len(repeated):
        notes.append(
            f"Averaged the repeats of {counted(len(repeated), 'gene')}: {name_some(repeated, 3)}."
        )
        # Probes of one gene share their noise, so the mean of their errors is the safe one.
        effects = effects.groupby("gene", sort=False).mean()
    return Reading(effects, notes)


def read_orthologs(
    source: FilePath | pd.DataFrame, *, columns: tuple[str, str] | None = None
) -> pd.DataFrame:
    """Read pairs of gene names as `animal` and `human`; see `read_effects` for `columns`."""
    return ortholog_pairs(source, columns=columns).with_attrs()


def ortholog_pairs(
    source: FilePath | pd.DataFrame, *, columns: tuple[str, str] | None = None
) -> Reading:
    """What `read_orthologs` reads, with its notes beside it."""
    table = read_table(source)
    chosen = _species_columns(table, list(table.cells), columns)
    pairs = table.cells[chosen].dropna().set_axis(list(SPECIES), axis=1)
    if pairs.empty:
        raise InputError(f"No row of {table.name} names a gene of both species.")
    pairs = pairs.apply(lambda names: repair_symbols(names)[0])
    return Reading(pairs, [f"Read {table.name}: {len(pairs):,} pairs of {' and '.join(chosen)}."])


def _upright(table: Table) -> Table:
    """Turn a table that has a row per species."""
    first = table.cells.iloc[:, 0]
    if len(first) <= 10 and any(map(species_of, first)) and table.cells.shape[1] > len(first):
        return table.turned("gene")
    return table


def _species_columns(table: Table, usable: list[str], stated: tuple[str, str] | None) -> list[str]:
    """The animal's column and the human's. Their order is no clue: a swap would go unseen."""
    if stated:
        chosen = [table.column(name) for name in stated]
        if chosen[0] == chosen[1]:
            raise InputError(f"The animal and the human can't both be the column {chosen[0]}.")
        return chosen
    animal, human = (_likeliest(usable, species) for species in SPECIES)
    if len(usable) == 2 and len(animal + human) == 1:
        other = [column for column in usable if column not in animal + human]
        other = [column for column in other if role_of(column) in (None, "effect")]
        animal, human = animal or other, human or other
    if len(animal) != 1 or len(human) != 1:
        raise InputError(
            f"It isn't clear which columns of {table.name} are the animal's and the human's: "
            f"{name_some(table.cells, 8)}. Call them animal and human, "
            "or give --columns ANIMAL HUMAN. Effects in a table per species go to "
            "--animal-effects and --human-effects."
        )
    return animal + human


def _likeliest(columns: list[str], species: str) -> list[str]:
    """The columns that mention a species; of several, those whose name says most."""
    mentioning = [column for column in columns if species_of(column) == [species]]
    effects = [column for column in mentioning if role_of(column) == "effect"]
    bare = [column for column in mentioning if len(header_key(column).split()) == 1]
    no_errors = [column for column in mentioning if role_of(column) is None]
    return effects or bare or no_errors or mentioning
