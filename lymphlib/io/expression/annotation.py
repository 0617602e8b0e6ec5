"""Which gene each probe or id stands for: a GEO platform (GPL), or any table with symbols."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.expression.draft import Draft
from lymphlib.io.tables.cells import GAPS, header_key
from lymphlib.io.tables.names import PEEK, SYMBOL_HEADER, count_genes, gene_column
from lymphlib.io.tables.symbols import repair_symbols, without_version
from lymphlib.io.tables.table import read_table
from lymphlib.io.tables.text import FilePath, load

SEVERAL = " /// "
LONGEST_CELL = 5000
TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d{11}")
# GENCODE's name for a transcript's sequence has the gene's symbol in its sixth field.
GENCODE_NAME = re.compile(TRANSCRIPT.pattern + r"(?:[^|]*\|){5}([^|]+)\|")


def read_annotation(path: FilePath, ids: Sequence[str] | None = None) -> pd.Series:
    """Gene symbols by id. An id of several genes has ``A /// B``; one of none is left out.

    Parameters
    ----------
    path
        A GEO platform file (SOFT, ``.annot``, or the full table from its web page), or a table
        with a column of ids and a column such as ``symbol`` or ``Gene Symbol``.
    ids
        The ids to be named. They choose the column of ids, which is otherwise the first.
    """
    source = load(path)
    name = source.name
    is_platform = source.first_line().startswith(("^", "!", "#ID ="))
    table = _platform_table(source.lines(), name) if is_platform else read_table(source).cells
    symbols = _pop_symbols(table, name)
    if table.empty:
        raise InputError(f"{name} needs a column of ids beside its symbols.")
    keys = table.iloc[:, 0]
    if ids is not None:
        columns = [table[column].map(without_version, na_action="ignore") for column in table]
        keys = max(columns, key=lambda column: column.isin(ids).sum())
        if not keys.isin(ids).any():
            raise InputError(f"{name} has none of the table's ids, such as {name_some(ids, 3)}.")
    pairs = pd.DataFrame({"feature": keys, "symbol": symbols}).dropna().drop_duplicates()
    pairs = pairs[~pairs["symbol"].isin(GAPS)].copy()
    if pairs.empty:
        raise InputError(f"No row of {name} has both an id and a symbol.")
    pairs["symbol"] = repair_symbols([_separated(symbol) for symbol in pairs["symbol"]])[0]
    shared = pairs.duplicated("feature", keep=False)
    joined = pairs[shared].groupby("feature")["symbol"].agg(SEVERAL.join)
    return pd.concat([pairs[~shared].set_index("feature")["symbol"], joined])


def name_genes(draft: Draft) -> None:
    """Repair the genes' names, and give each id its symbol where one is known."""
    annotation, header = draft.hints.annotation, str(draft.table.columns.name)
    repaired, notes = repair_symbols(draft.table.columns.tolist())
    ids = pd.Index(repaired, name="gene")
    draft.notes += notes
    draft.has_transcripts |= all(map(TRANSCRIPT.match, ids))
    if all(map(GENCODE_NAME.match, ids)):
        ids = ids.str.extract(GENCODE_NAME, expand=False)
    elif annotation is None:
        draft.numbered_probes = _are_numbered_probes(repaired, header)
    else:
        known = (
            annotation
            if isinstance(annotation, pd.Series)
            else read_annotation(annotation, repaired)
        )
        symbols = ids.map(known.rename(index=str).to_dict().get)
        if symbols.isna().all():
            raise InputError(f"The annotation has none of the ids, such as {name_some(ids, 3)}.")
        draft.notes.append(f"Gave symbols to {symbols.notna().sum():,} of {len(ids):,} ids.")
        # A bare number would pass for an Entrez id.
        ids = symbols.where(symbols.notna(), ids.where(~ids.str.isdecimal(), "probe " + ids))
    draft.table.columns = ids


def _are_numbered_probes(names: Sequence[str], header: str) -> bool:
    """Whether genes' names are an array's own numbers, which must not pass for Entrez ids."""
    numbers = [int(name) for name in names[:PEEK] if name.isdecimal()]
    if 2 * len(numbers) <= len(names[:PEEK]) or "entrez" in header.lower():
        return False
    if re.search(r"\b(probe|probeset|id ref|uniqid|spot|feature|clone)", header_key(header)):
        return True
    # Entrez ids are scattered over millions; an array counts its probes one by one.
    return len(numbers) >= 10 and max(numbers) - min(numbers) < 2 * len(names)


def _separated(symbols: str) -> str:
    return SEVERAL.join(dict.fromkeys(symbol.strip() for symbol in symbols.split("///")))


def _platform_table(lines: Iterator[str], name: str) -> pd.DataFrame:
    """GEO doesn't quote its cells, and some hold a lone quote, so lines are split plainly."""
    rows, is_open = [], False
    for line in lines:
        if line.lower().startswith("!platform_table_"):
            is_open = "begin" in line.lower()
            if not is_open:
                break
        elif line.strip() and not line.startswith(("^", "!", "#")):
            # Lists of GO terms would only fill memory.
            cells = (cell[:LONGEST_CELL].strip() for cell in line.split("\t"))
            rows.append([None if cell in GAPS else cell for cell in cells])
    if is_open:
        raise InputError(f"{name} is cut off: its table has no end mark.")
    if len(rows) < 2:
        raise InputError(f"{name} holds no table of probes.")
    width = len(rows[0])
    table = pd.DataFrame([(row + [None] * width)[:width] for row in rows[1:]], columns=rows[0])
    return table.loc[:, ~table.columns.duplicated()]


def _pop_symbols(table: pd.DataFrame, name: str) -> pd.Series:
    headed = [column for column in table if SYMBOL_HEADER.fullmatch(header_key(column))]
    if "gene_assignment" in table and not headed:
        # Affymetrix's later arrays list "accession // symbol // title // ..." per transcript.
        found = table["gene_assignment"].fillna("").str.findall(r"(?:^|/// )[^/]+ // ([^/ ]+) //")
        return found.str.join(SEVERAL)
    choices = headed or [
        column
        for column in table.columns[1:]
        if header_key(column) in {"gene", "name"} or count_genes(table[column].dropna(), ids=False)
    ]
    if not choices:
        raise InputError(f"{name} needs a column called symbol. It has {name_some(table, 10)}.")
    return table.pop(choices[gene_column(table[choices])])
