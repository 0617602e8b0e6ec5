"""Tables of genes' effects, for two species or for one, and tables of orthologs."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.effects import columns as headers
from lymphlib.io.effects import errors
from lymphlib.io.effects.columns import SPECIES, role_of, species_columns
from lymphlib.io.tables.cells import MARKED, header_key
from lymphlib.io.tables.features import Names, are_among, only_one
from lymphlib.io.tables.names import SUMMARY, gene_column, names_genes
from lymphlib.io.tables.symbols import name_repeats, repair_symbols
from lymphlib.io.tables.table import Reading, Table, read_table
from lymphlib.io.tables.text import TableSource

FEWEST_TO_DOUBT = 10  # So many log effects are seldom all positive by chance.
Pair = tuple[str, str]


def read_effects(
    source: TableSource,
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
    return effects_of_both(source, columns, scale, decimal, ignore).with_attrs()


def effects_of_both(
    source: TableSource, columns: Pair | None, scale: str | None, decimal: str | None, ignore: Names
) -> Reading:
    """What `read_effects` reads, with its notes beside it."""
    table = _read(source, decimal, ignore)
    numeric = table.numeric_columns()
    # A column whose name is plain counts even if it isn't numeric, so that its fault is named.
    usable = [
        c for c in table.cells if c in numeric or header_key(c) in SPECIES or role_of(c) == "effect"
    ]
    chosen = species_columns(table, usable, columns)
    return _read_columns(table, dict(zip(SPECIES, chosen, strict=True)), scale)


def read_species_effects(
    source: TableSource,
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
    return effects_of_one(source, species, scale, decimal, ignore).with_attrs()


def effects_of_one(
    source: TableSource, species: str, scale: str | None, decimal: str | None, ignore: Names
) -> Reading:
    """What `read_species_effects` reads, with its notes beside it."""
    table = _read(source, decimal, ignore)
    found = [c for c in table.cells if role_of(c) == "effect"]
    found = found or headers.likeliest(table.numeric_columns(), species)
    answer = "Call it logFC, and leave out any other column of effects with --ignore."
    effect = only_one(found, f"In {table.name}, the effect", answer, table.cells)
    return _read_columns(table, {species: effect}, scale)


def _read(source: TableSource, decimal: str | None, ignore: Names) -> Table:
    table = read_table(source, decimal)
    if table.columns_like(".*unshrunk log ?fc.*"):  # Of edgeR's tests, only glmTreat writes it.
        raise InputError(errors.THRESHOLD_TEST.format(table.name))
    cells = table.cells.loc[:, ~are_among(table.cells.columns, ignore)]
    if len(cells) < min(10, cells.shape[1]) and any(map(headers.species_of, cells.iloc[:, 0])):
        cells = cells.set_index(cells.columns[0]).rename(index=str).T.reset_index(names="gene")
    return replace(table, cells=cells)


def _read_columns(table: Table, chosen: dict[str, str], scale: str | None) -> Reading:
    """The chosen column of each species, with its errors, by gene."""
    if scale not in (None, "log", "linear"):
        raise InputError(f"Effects are on a log or a linear scale, so --scale can't be {scale}.")
    others = [column for column in table.cells if column not in chosen.values()]
    error_columns = {s: headers.companions(chosen[s], others, len(chosen) == 1) for s in chosen}
    used = [*chosen.values(), *(c for found in error_columns.values() for c in found.values())]
    for column in used:
        if table.cells[column].isna().all():
            raise InputError(f"In {table.name}, the column {column} is empty. Fill or remove it.")
    names = _gene_names(table, used)
    genes, repairs = repair_symbols(names)
    notes = [f"Read {table.name}: {counted(len(genes), 'gene')}.", *table.notes, *repairs]
    numbers = table.numbers(used, genes).reset_index(drop=True)
    numbers[(names == "").to_numpy() | names.str.fullmatch(SUMMARY).to_numpy()] = np.nan
    are_ratios = {c: _are_ratios(numbers[c], scale, table.name) for c in chosen.values()}
    if scale == "linear" and not any(are_ratios.values()):
        raise InputError(f"{table.name} has values between -1 and 0, so they are not ratios.")
    result = pd.DataFrame()
    for species, column in chosen.items():
        told = error_columns[species]
        effects, statistics = numbers[column], {role: numbers[c] for role, c in told.items()}
        error_from = f", and its error follows from {' and '.join(told.values())}" if told else ""
        notes.append(f"The {species}'s effect is in {column}{error_from}.")
        if "p" in told and (statistics["p"] == 0).any():
            notes.append(f"Took each 0 in {told['p']} for a rounded P value, not for a certainty.")
        if are_ratios[column]:  # A ratio of -2 is a halving, and one of 0 has no logarithm.
            if "se" in told:
                statistics["se"] = statistics["se"] / (effects.abs() * np.log(2))
            effects = np.sign(effects) * np.log2(effects.abs().where(effects != 0))
            notes.append(f"Took log2 of the ratios in {column}.")
        result[species] = effects
        if told:
            result[f"{species}_se"] = errors.standard_errors(effects, pd.DataFrame(statistics))
    unused = [column for column in table.numeric_columns() if column not in used]
    if unused:
        notes.append(f"Did not use {name_some(unused, 8)}.")
    return _one_row_each(result.set_axis(pd.Index(genes, name="gene")), table.name, notes)


def _gene_names(table: Table, used: list[str]) -> pd.Series:
    """Of the columns that could hold names, one that is headed so, or that has known symbols."""
    rest = table.cells.drop(columns=used)
    rest = rest[[c for c in rest if rest[c][:50].astype(str).str.fullmatch(MARKED).mean() <= 0.5]]
    if rest.columns.empty:
        raise InputError(f"{table.name} has no column of genes.")
    rest = rest[list(filter(names_genes, rest)) or list(rest)]
    return rest.iloc[:, gene_column(rest)].fillna("")


def _are_ratios(effects: pd.Series, scale: str | None, name: str) -> bool:
    """Whether the values are fold changes: plain ones, or with -2 for a halving."""
    values = effects.dropna()
    says_log = re.search(r"log|\bl2?fc\b", header_key(effects.name))
    may_be = (values >= 0).all() or (not says_log and (values.abs() >= 1).all())
    if may_be and scale is None and len(values) >= FEWEST_TO_DOUBT:
        sign = "is negative" if values.min() >= 0 else "lies between -1 and 1"
        raise InputError(
            f"In {name}, no value of {effects.name} {sign}. Are these ratios (fold changes), and "
            "not their logs? Give --scale linear if they are ratios, or --scale log if not."
        )
    return may_be and scale == "linear"


def _one_row_each(effects: pd.DataFrame, name: str, notes: list[str]) -> Reading:
    """Leave out the rows with a gap, and average the repeats of a gene."""
    genes, whole = effects.index, np.isfinite(effects.to_numpy()).all(axis=1)
    if not whole.any():
        raise InputError(f"No row of {name} has a gene and all of its values.")
    if not whole.all():
        rows = counted((~whole).sum(), "row")
        some = name_some(gene or "(blank)" for gene in genes[~whole])
        notes.append(f"Left out {rows} without a gene, an effect or its error: {some}.")
    if genes[whole].has_duplicates:
        notes.append(f"Averaged the repeats of {name_repeats(genes[whole])}.")
    # Probes of one gene share their noise, so the mean of their errors is the safe one.
    return Reading(effects[whole].groupby("gene", sort=False).mean(), notes)


def read_orthologs(source: TableSource, *, columns: tuple[str, str] | None = None) -> pd.DataFrame:
    """Read pairs of gene names as `animal` and `human`; see `read_effects` for `columns`."""
    return ortholog_pairs(source, columns=columns).with_attrs()


def ortholog_pairs(source: TableSource, *, columns: tuple[str, str] | None = None) -> Reading:
    """What `read_orthologs` reads, with its notes beside it."""
    table = read_table(source)
    chosen = species_columns(table, list(table.cells), columns)
    pairs = table.cells[chosen].dropna().set_axis(list(SPECIES), axis=1)
    if pairs.empty:
        raise InputError(f"No row of {table.name} names a gene of both species.")
    pairs = pairs.apply(lambda names: repair_symbols(names)[0])
    return Reading(pairs, [f"Read {table.name}: {len(pairs):,} pairs of {' and '.join(chosen)}."])
