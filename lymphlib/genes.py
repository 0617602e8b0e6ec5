"""The rules for genes that readers and methods share: matching names, and averaging probes."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

LARGEST_LOG = 40  # No instrument measures 2 to this power.
# As in "A /// B", "BCL6|604", "BCL6 (604)", and an underscore on either side of an Ensembl id.
SEPARATOR = re.compile(r"///|[|;,()]|_(?=ENS[A-Z]*G\d{11})")
ENSEMBL = re.compile(r"(ENS[A-Z]*G\d{11})(?:\.\d+)?(?:[_: ]+(?!PAR_Y)|$)")
SUFFIX = re.compile(r"\.\d+$")  # The mark that R puts on a duplicate.
# The predictor's renamed genes, and the families that were renamed to escape spreadsheets.
RENAMED = (
    {"LRMP": "IRAG2", "KIAA0870": "DENND3", "SEP15": "SELENOF", "DEC1": "DELEC1"}
    | {f"SEPT{n}": f"SEPTIN{n}" for n in range(1, 15)}
    | {f"MARCH{n}": f"MARCHF{n}" for n in range(1, 12)}
    | {f"MARC{n}": f"MTARC{n}" for n in (1, 2)}
)


def name_parts(name: object) -> list[str]:
    """The symbols and ids that a gene's name is made of, in capitals and without versions.

    >>> name_parts("Bcl6 (604)"), name_parts("ENSG00000113916.18_BCL6")
    (['BCL6', '604'], ['ENSG00000113916', 'BCL6'])
    """
    capitals = str(name).upper()
    parts = (part.strip() for part in SEPARATOR.split(ENSEMBL.sub(r"\1|", capitals)))
    return [SUFFIX.sub("", part) for part in parts if part]


def are_ensembl(names: Iterable[object]) -> bool:
    """Whether most names are Ensembl gene ids with no symbol beside them."""
    bare = [bool(ENSEMBL.fullmatch(str(name))) for name in names]
    return 2 * sum(bare) > len(bare)


def match_symbols(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """The available name of each wanted gene that has one.

    An equal name comes first; then one in another case, or a renamed symbol such as LRMP for
    IRAG2; then one that holds it beside an id or other genes, such as ``BCL6|604``.

    >>> ll.io.match_symbols(["Bcl6", "LRMP", "IGHM", "MYC"], ["BCL6", "IRAG2", "IGHG1 /// IGHM"])
    {'Bcl6': 'BCL6', 'LRMP': 'IRAG2', 'IGHM': 'IGHG1 /// IGHM'}
    """
    exact = dict.fromkeys(available)
    by_key = {_key(part): name for name in exact for part in name_parts(name)}
    by_key |= {_key(name): name for name in exact}
    found = {}
    for name in wanted:
        match = name if name in exact else by_key.get(_key(name)) or by_key.get(_own_symbol(name))
        if match:
            found[name] = match
    return found


def add_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Add up the columns that share a name, in the order in which the names first appear.

    A gap in one of them is a gap in the sum.
    """
    repeats = table.columns.duplicated()
    if not repeats.any():
        return table
    codes, genes = pd.factorize(table.columns, use_na_sentinel=False)
    probes = table.to_numpy(dtype=float).T
    sums = probes[~repeats]
    for at in np.flatnonzero(repeats):
        sums[codes[at]] += probes[at]
    return pd.DataFrame(sums.T, table.index, genes.rename(table.columns.name), copy=False)


def average_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """Average the columns that share a name, in the order of `add_repeats`.

    A gap in one probe is a gap in the mean: probes differ too much to stand in for each other.
    """
    if not table.columns.has_duplicates:
        return table
    codes, _ = pd.factorize(table.columns, use_na_sentinel=False)
    return add_repeats(table) / np.bincount(codes)


def _key(name: object) -> str:
    capitals = str(name).strip().upper()
    return RENAMED.get(capitals, capitals)


def _own_symbol(name: object) -> str:
    """The one symbol in a name such as ``BCL6|604``, and "" for any other name."""
    parts = name_parts(name)
    symbols = [part for part in parts if not part.isdigit() and not ENSEMBL.fullmatch(part)]
    return _key(symbols[0]) if len(symbols) == 1 < len(parts) else ""
