"""Gene sets in GSEA's two formats: GMT, with a set in each line, and GMX, with one in each column.

Either way a set is a name, a description and its genes. The formats are described at
https://docs.gsea-msigdb.org/GSEA/Data_Formats.
"""

from itertools import dropwhile, filterfalse, zip_longest
from pathlib import Path

from lymphlib.errors import InputError
from lymphlib.io.tables.cells import is_gap, tidy
from lymphlib.io.tables.layout import split_rows
from lymphlib.io.tables.names import is_gene
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.text import FilePath, load

MOST_GMX_CELLS = 20_000_000


def read_gene_sets(path: FilePath) -> dict[str, list[str]]:
    """Each set's genes, by the set's name, in the file's order and without repeats.

    The file is GMX if its name ends in ``.gmx``, or if its second line holds descriptions and no
    gene. Otherwise it is GMT.
    """
    source = load(path)
    lines = [line.rstrip("\n") for line in source.lines() if not line.startswith("#")]
    # Line by line, so that a stray quotation mark in a description can't swallow the next set.
    rows = [list(map(tidy, next(split_rows([line], "\t", source.name)))) for line in lines]
    rows = list(dropwhile(lambda row: not any(row), rows))
    if ".gmx" in Path(str(path).lower()).suffixes or _second_line_describes(rows):
        if len(rows) * max(map(len, rows), default=0) > MOST_GMX_CELLS:
            limit = f"the limit of {MOST_GMX_CELLS:,} cells for GMX"
            raise InputError(f"{source.name} is past {limit}. Save it as GMT, a set in each line.")
        rows = list(map(list, zip_longest(*rows, fillvalue="")))
    rows = list(filter(any, rows))
    descriptions = [row[1] for row in rows if len(row) > 1 and row[1] not in row[0]]
    if 2 * sum(map(is_gene, descriptions)) > len(rows):
        raise InputError(f"{source.name} has genes where each set's description belongs. Add 'na'.")
    sets: dict[str, list[str]] = {}
    for name, *rest in rows:
        # A set called "na" is a GMX file's line of descriptions, pushed down by a title.
        if not rest or is_gap(name):
            raise InputError(
                f"{source.name} is not a GMT or GMX file: a set should have a name, a "
                f"description and genes, separated by tabs, but one begins {name[:40]!r}."
            )
        written = (gene.removesuffix(",1.0") for gene in rest[1:])  # Enrichr adds a weight.
        genes = list(dict.fromkeys(repair_symbols(filterfalse(is_gap, written))[0]))
        if sets.setdefault(name, genes) != genes:
            raise InputError(f"{source.name} has two different sets called {name}.")
    if not any(sets.values()):
        raise InputError(f"{source.name} holds no gene sets.")
    return sets


def read_gmt(path: FilePath) -> dict[str, list[str]]:
    """The same as `read_gene_sets`."""
    return read_gene_sets(path)


def _second_line_describes(rows: list[list[str]]) -> bool:
    """Whether it holds only "na", links and phrases, where a GMT file would have a set."""
    written = list(filter(None, rows[1])) if len(rows) > 2 else []
    are_phrases = len(written) > 1 and all(is_gap(c) or "://" in c or " " in c for c in written)
    are_gaps = bool(written) and all(map(is_gap, written))
    return (are_phrases or are_gaps) and len(written) == len(list(filter(None, rows[0])))
