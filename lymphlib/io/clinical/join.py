"""Which rows of a clinical table are which sample's, and which samples are one patient's."""

import os
import re
from collections import Counter, defaultdict

import pandas as pd

from lymphlib.errors import InputError, name_some, require_unique
from lymphlib.io.tables import tcga
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.features import only_one
from lymphlib.io.tables.names import counts_rows, names_samples
from lymphlib.io.tables.table import Table

# These match a column's `header_key`. A bare "case" is as likely to stand against "control".
ID = r" ?(id|identifier|barcode|code|number|no|nr|name)"
PERSON = r"(bcr |study )?(patient|pat|pt|subject|participant|individual|donor)"
PATIENT_HEADER = rf"{PERSON}({ID})?|case( submitter)?{ID}|usubjid|mrn"
SPECIMEN_HEADER = rf"(tumou?r )?(sample|specimen)({ID})?"
NUMBER, ONE_NUMBER = "[0-9]+", r"\D*\d+(?:\.0)?\D*"

Rows = dict[str, list[int]]  # Each sample's rows.


def join_on_samples(
    table: Table, names: list[str], column: str | None, part: str | None
) -> tuple[str, Rows]:
    """The user's `column` of ids, or else the only one that fits; and the samples' rows."""
    spellings = _spellings(names, part)
    columns = [column] if column else list(table.cells)
    are_numbers = all(compared_part(name, part).isdigit() for name in names)
    if are_numbers and not column:  # Ages and counters match numbers by chance.
        columns = _named_as_ids(table) or [c for c in columns[:1] if header_key(c) != "age"]
    found = {name: _rows_of(table.cells[name], spellings, part) for name in columns}
    columns.sort(key=lambda name: sum(map(len, found[name].values())))  # The most exact first.
    best = max(columns, key=lambda name: len(found[name]), default=None)
    if best is None or not found[best]:
        raise _no_match(table, names, column or id_column(table), part)
    others = (found | _numbered(table, spellings)) if are_numbers and not column else found
    rivals = [name for name in others if name != best and _is_rival(others[name], found[best])]
    only_one([best, *rivals], f"In {table.name}, the samples' column", "Name it with --id-column.")
    if part:
        ids = table.cells[best]
        paired = [name for name, rows in found[best].items() for _ in set(ids[rows])]
        cure = f"--id-pattern must pair each with one id of {best}, but finds several."
        require_unique(paired, "samples", cure)
    return best, found[best]


def id_column(table: Table) -> str:
    """The column that names the rows, where there are no samples to go by."""
    return [*_named_as_ids(table), *table.cells][0]


def compared_part(name: str, part: str | None) -> str:
    """What ``--id-pattern`` matches in a name; or the whole name, if it matches nothing."""
    try:
        found = re.search(part, name) if part else None
    except re.error as error:
        raise InputError(f"--id-pattern {part} is no regular expression: {error}.") from None
    return found[0] if found and found[0] else name


def patient_column(cells: pd.DataFrame) -> str | None:
    """The column that is plainly the patient's id, such as cBioPortal's PATIENT_ID."""

    def holds_ids(column: str) -> bool:
        """A "donor" may be related or unrelated, and a "patient" yes or no."""
        values = cells[column].dropna()
        are_many = values.nunique() > max(2, len(values) / 5)
        are_numbered = values.nunique() > 2 and all(re.search(NUMBER, str(v)) for v in values)
        return not re.fullmatch(PERSON, header_key(column)) or are_many or are_numbered

    named = [c for c in cells if re.fullmatch(PATIENT_HEADER, header_key(c))]
    columns = [c for c in named if cells[c].notna().any() and holds_ids(c)]
    known = cells[columns].dropna()
    if columns and (known.nunique() < len(known.drop_duplicates())).any():
        raise InputError(f"The patients could be named by {name_some(columns)}. Give --patient.")
    return max(columns, key=lambda column: cells[column].count(), default=None)


def patient_ids(cells: pd.DataFrame, column: str | None) -> pd.Series:
    """Each sample's patient: by the column, else by its TCGA barcode, else the sample itself."""
    own = pd.Series(cells.index.map(str), cells.index, dtype=object)
    ids = own if column is None else cells[column].where(cells[column].notna(), own)
    return ids.map(lambda name: tcga.patient_of(name) or name).rename("patient")


def _named_as_ids(table: Table) -> list[str]:
    """The columns whose headers say that they hold ids, the samples' own first."""
    named = [*table.columns_like(SPECIMEN_HEADER), *filter(names_samples, table.cells)]
    return list(dict.fromkeys([*named, *table.columns_like(PATIENT_HEADER)]))


def _loosely(name: str) -> str:
    """A name as it is after R's make.names, or after it was taken for a number: 007, X7 or 7.0."""
    plain = re.sub(r"^(\d+)[.,]0+$", r"\1", name.lstrip("'").casefold())
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", plain))


def _spellings(names: list[str], part: str | None) -> dict[str, list[str]]:
    """The loose spellings under which a table may list each sample, the fullest first."""
    if part:
        parts = [_loosely(compared_part(name, part)) for name in names]
        require_unique(parts, "parts of the samples' names", "--id-pattern must tell them apart.")
        return {name: [own] for name, own in zip(names, parts, strict=True)}
    ending = len(os.path.commonprefix([name[::-1] for name in names]))  # noqa: RUF071
    own = {name: list(map(_loosely, [name, *_bam_names(name, ending)])) for name in names}
    uses = Counter(spelling for spellings in own.values() for spelling in set(spellings))
    return {
        name: [*(s for s in spellings if uses[s] == 1), *map(_loosely, tcga.stems(name))]
        for name, spellings in own.items()
    }


def _bam_names(path: str, ending: int) -> list[str]:
    """A BAM's path without its folders, and without more and more of the `ending` that all share.

    >>> _bam_names("bam/S1.rep1Aligned.out.bam", ending=len("1Aligned.out.bam"))
    ['S1.rep1Aligned.out.bam', 'S1.rep1Aligned.out', 'S1.rep1Aligned', 'S1.rep1']
    """
    if not path.lower().endswith((".bam", ".cram", ".sam")):
        return []
    cuts = [cut.start() for cut in re.finditer(r"[\W_]|Aligned|$", path)]  # STAR adds no dot.
    return [re.split(r"[/\\]", path[:cut])[-1] for cut in cuts[::-1] if cut >= len(path) - ending]


def _rows_of(ids: pd.Series, spellings: dict[str, list[str]], part: str | None) -> Rows:
    exact: Rows = defaultdict(list)
    loose: Rows = defaultdict(list)
    for row, cell in ids.dropna().items():
        exact[cell].append(row)
    for cell, rows in exact.items():
        loose[_loosely(compared_part(cell, part))] += rows
    found = {
        name: next((loose[s] for s in own if s in loose), exact.get(name, []))
        for name, own in spellings.items()
    }
    return {name: rows for name, rows in found.items() if rows}


def _numbered(table: Table, spellings: dict[str, list[str]]) -> dict[str, Rows]:
    """The columns that give each number one row, as 17 or as B17, and don't just count the rows."""
    found = {
        name: _rows_of(cells[cells.str.fullmatch(ONE_NUMBER, na=False)], spellings, NUMBER)
        for name, cells in table.cells.items()
        if not counts_rows(cells)
    }
    return {
        name: rows for name, rows in found.items() if sum(map(len, rows.values())) == len(rows) > 2
    }


def _is_rival(theirs: Rows, ours: Rows) -> bool:
    """Whether another column names half as many samples or more, and pairs them otherwise."""
    taken = {row for rows in ours.values() for row in rows}
    return 2 * len(theirs) >= len(ours) and any(
        set(rows).isdisjoint(ours[name]) if name in ours else not taken.isdisjoint(rows)
        for name, rows in theirs.items()
    )


def _no_match(table: Table, names: list[str], column: str, part: str | None) -> InputError:
    cure = "--id-pattern REGEX compares only the part of each name that it matches"
    numbers = {_loosely(compared_part(name, NUMBER)): name for name in names}
    spellings = {name: [number] for number, name in numbers.items()}
    paired = _rows_of(table.cells[column], spellings, NUMBER)
    if paired and len(numbers) == len(names) and part != NUMBER:
        cure += f', and --id-pattern "{NUMBER}" would pair {len(paired):,} of them'
    return InputError(
        f"No column of {table.name} names the samples ({name_some(names, 3)}). Its column "
        f"{column} has {name_some(table.cells[column].dropna(), 3)}. --id-column names another "
        f"column. {cure}."
    )
