"""The gene sets of `lymphlib portraits`: read, matched to the table, and held against the spots."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lymphlib import datasets, io
from lymphlib import portraits as method
from lymphlib.datasets.gene_sets import COLLECTIONS
from lymphlib.errors import InputError, counted, name_some
from lymphlib.genes import are_ensembl, match_symbols, name_parts
from lymphlib.io.tables.text import FilePath
from lymphlib.portraits.enrichment import enriched
from lymphlib.workflows.notes import Notes

SETS_PER_SPOT = 10
SETS_PROFILED = 4


@dataclass(frozen=True, eq=False)
class GeneSets:
    """The sets' `members`, and the names of the files or collections that are their `source`.

    If the table has Ensembl ids, `symbols` gives their names.
    """

    members: dict[str, list[str]]
    source: str
    symbols: pd.Series | None = None


@dataclass(frozen=True, eq=False)
class SpotSets:
    """Each spot's best `tests`, and the GSZ `profiles` of the sets that lead."""

    tests: pd.DataFrame
    leaders: pd.DataFrame
    profiles: pd.DataFrame | None


def read_sets(sources: FilePath | Sequence[FilePath], notes: Notes) -> GeneSets | None:
    """The sets of all files and named collections. A file wins over a collection of its name."""
    sets: dict[str, list[str]] = {}
    origins = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        if str(source).lower() in COLLECTIONS and not Path(source).is_file():
            found = datasets.load_gene_sets(str(source).lower())
        else:
            found = io.read_gene_sets(source)
        origin = Path(source).name
        origins.append(origin)
        notes.tell(f"Read {origin}: {counted(len(found), 'gene set')}.")
        for name, genes in found.items():
            clashes = name in sets and sets[name] != genes
            sets[f"{name} ({origin})" if clashes else name] = genes
    return GeneSets(sets, ", ".join(origins)) if sets else None


def match_sets(given: GeneSets, genes: pd.Index, notes: Notes) -> GeneSets:
    """Keep the members that the table measures, spelt as it spells them."""
    sets = given.members
    wanted = {gene for members in sets.values() for gene in members}
    ours, symbols = match_symbols(wanted, genes), None
    if are_ensembl(genes) and not all(are_ensembl(members) for members in sets.values()):
        known = datasets.load_ensembl_symbols()
        ids = genes.to_series()
        symbols = ids.map(lambda gene: name_parts(gene)[0]).map(known).fillna(ids)
        notes.tell(f"GENCODE gave symbols to {(symbols != ids).sum():,} of the Ensembl ids.")
        by_id = {name: symbols[gene] for name, gene in ours.items()}
        ours = by_id | match_symbols(wanted, symbols)
    measured = {
        name: list(dict.fromkeys(ours[gene] for gene in members if gene in ours))
        for name, members in sets.items()
    }
    usable = sum(len(members) >= 5 for members in measured.values())
    if not usable:
        raise InputError(
            f"No gene set holds five of the table's genes ({name_some(genes, 3)}). "
            "If those aren't symbols, give them symbols with --annotation."
        )
    if usable < len(sets):
        notes.tell(
            f"Left out {counted(len(sets) - usable, 'gene set')} with under five measured genes."
        )
    return GeneSets(measured, given.source, symbols)


def name_spots(analysis: "method.PortraitAnalysis", sets: GeneSets, notes: Notes) -> SpotSets:
    """Test every spot for every set."""
    measured = analysis.map.som.nodes_.index
    tests = method.enrich(analysis.spots.genes, sets.members, measured, symbols=sets.symbols)
    best = tests.groupby("spot").head(SETS_PER_SPOT)
    leaders = enriched(best).drop_duplicates("spot").nsmallest(SETS_PROFILED, "p")
    if leaders.empty:
        notes.tell("No spot is rich in any gene set, at q < 0.05.")
        return SpotSets(best, leaders, None)
    for row in leaders.itertuples():
        notes.tell(f"Spot {row.spot} is richest in {row.gene_set} (q = {row.q:.2g}).")
    leading = {name: sets.members[name] for name in leaders["gene_set"]}
    return SpotSets(best, leaders, method.gsz(analysis.expression, leading, symbols=sets.symbols))
