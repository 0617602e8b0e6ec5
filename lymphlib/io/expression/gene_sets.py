"""Gene sets in GSEA's two formats: GMT, with a set in each line, and GMX, with one in each column.

Either way a set is a name, a description and its genes. The formats are described at
https://docs.gsea-msigdb.org/GSEA/Data_Formats.
"""

from itertools import dropwhile, zip_longest
from pathlib import Path

from lymphlib.errors import InputError
from lymphlib.io.tables.cells import is_gap, tidy
from lymphlib.io.tables.layout import split_rows
from lymphlib.io.tables.symbols import repair_symbols
from lymphlib.io.tables.text import FilePath, load, name_of

MOST_GMX_CELLS = 20_000_000


def read_gene_sets(path: FilePath) -> dict[str, list[str]]:
    """Each set's genes, by the set's name, in the file's order and without repeats.

    The file is GMX if its name ends in ``.gmx``, or if its second line holds descriptions and no
    gene. Otherwise it is GMT.
    """
    lines = [line.rstrip("\n") for line in load(path).lines() if not line.startswith("#")]
    # Line by line, so that a stray quotation mark in a description can't swallow the next set.
    rows = [list(map(tidy, next(split_rows([line], "\t", name_of(path))))) for line in lines]
    rows = list(dropwhile(lambda row: not any(row), rows))
    if ".gmx" in Path(str(path).lower()).suffixes or _second_line_describes(rows):
        rows = _columns(rows, path)
    return _gather([row for row in rows if any(row)], path)


def read_gmt(path: FilePath) -> dict[str, list[str]]:
    """The same as `read_gene_sets`."""
    return read_gene_sets(path)


def _second_line_describes(rows: list[list[str]]) -> bool:
    """Whether it holds only "na", links and phrases, where a GMT file would have a set."""
    if len(rows) < 3 or not any(rows[1]):
        return False
    written = [cell for cell in rows[1] if cell]
    one_for_each = len(written) == len([name for name in rows[0] if name])
    return one_for_each and all(is_gap(cell) or "://" in cell or " " in cell for cell in written)


def _columns(rows: list[list[str]], path: FilePath) -> list[list[str]]:
    if len(rows) * max(map(len, rows), default=0) > MOST_GMX_CELLS:
        raise InputError(
            f"{name_of(path)} is past the limit of {MOST_GMX_CELLS:,} cells for GMX. "
            "Save it as GMT, with a set in each line."
        )
    return [list(column) for column in zip_longest(*rows, fillvalue="")]


def _gather(records: list[list[str]], path: FilePath) -> dict[str, list[str]]:
    sets: dict[str, list[str]] = {}
    for name, *rest in records:
        # A set called "na" is a GMX file's line of descriptions, pushed down by a title.
        if not rest or is_gap(name):
            raise InputError(
                f"{name_of(path)} is not a GMT or GMX file: a set should have a name, a "
                f"description and genes, separated by tabs, but one begins {name[:40]!r}."
            )
        genes = [gene for gene in rest[1:] if not is_gap(gene)]
        genes = list(dict.fromkeys(repair_symbols(genes)[0]))
        if sets.setdefault(name, genes) != genes:
            raise InputError(f"{name_of(path)} has two different sets called {name}.")
    if not any(sets.values()):
        raise InputError(f"{name_of(path)} holds no gene sets.")
    return sets
