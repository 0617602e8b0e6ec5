"""Clinical tables: each patient's groups, follow-up and status."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import pandas as pd

from lymphlib.errors import InputError, name_some, require_unique
from lymphlib.io.clinical.survival import Survival, read_survival
from lymphlib.io.expression.series_matrix import is_series, series_samples
from lymphlib.io.tables.cells import EITHER, header_key, is_gap, is_number
from lymphlib.io.tables.names import SAMPLE_HEADER
from lymphlib.io.tables.table import Table, read_table
from lymphlib.io.tables.tcga import tumours_patient
from lymphlib.io.tables.text import FilePath, load

PATIENT_HEADER = r"(bcr )?(patient|subject)( ?(id|barcode))?"
SPECIMEN_HEADER = r"(tumou?r )?(sample|specimen)( ?(id|name|barcode))?"

Samples: TypeAlias = Sequence[str] | pd.Index | None


@dataclass(frozen=True, eq=False)
class Clinical:
    """Clinical tables, joined. `cells` has a row of text for each sample that has one."""

    cells: pd.DataFrame
    survival: Survival | None
    notes: list[str]


def read_clinical(
    source: FilePath | pd.DataFrame | Sequence[FilePath | pd.DataFrame],
    samples: Samples = None,
    *,
    time: str | None = None,
    event: str | None = None,
    time_unit: str | None = None,
    dead: str | None = None,
    survival: bool = True,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a table with a row per patient, or the characteristics of a GEO series matrix.

    Its columns come back as text. If it holds overall survival, `time` (in years) and `event`
    (1 for death) are added as numbers. ``attrs["notes"]`` says what was done, and
    ``attrs["endpoint"]`` names the outcome.

    Parameters
    ----------
    source
        A table, or a list of them. cBioPortal's tables of samples and of patients are joined on
        the patient, and any others on the sample.
    samples
        The samples to describe. Rows are matched to them by name and put in their order; a
        sample without a row has gaps.
    time, event
        The columns of follow-up and of status, where their names don't tell, or for another
        endpoint than overall survival.
    time_unit
        "days", "weeks", "months" or "years". It is never guessed: the name of the column or
        this option must state it.
    dead
        The status that means death, where that isn't plain from the values.
    survival
        Whether to look for survival at all.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"id": ["b", "a"], "OS months": [6, 30], "status": ["Dead", "Alive"]})
    >>> ll.io.read_clinical(table, ["a", "b"])[["time", "event"]].to_numpy().tolist()
    [[2.5, 0.0], [0.5, 1.0]]
    """
    found = read_clinical_tables(
        source, samples, time, event, time_unit, dead, survival=survival, decimal=decimal
    )
    table = found.cells
    if found.survival is not None:
        table = table.join(found.survival.outcomes)
    if samples is not None:
        table = for_samples(table, samples)
    table.attrs = {"notes": found.notes}
    if found.survival is not None:
        table.attrs["endpoint"] = found.survival.endpoint
    return table


def read_clinical_tables(
    source: FilePath | pd.DataFrame | Sequence[FilePath | pd.DataFrame],
    samples: Samples,
    time: str | None,
    event: str | None,
    time_unit: str | None,
    dead: str | None,
    *,
    survival: bool,
    decimal: str | None,
) -> Clinical:
    """What `read_clinical` reads, with the survival kept apart from the text."""
    sources = source if isinstance(source, list | tuple) else [source]
    table = _joined([_table(one, decimal) for one in sources], samples)
    if not survival:
        return Clinical(table.cells, None, table.notes)
    found = read_survival(table, time, event, time_unit, dead)
    # Whatever the file called time or event must not pass for ours.
    taken = {column: f"{column} (as given)" for column in ("time", "event")}
    found = replace(found, columns=tuple(taken.get(column, column) for column in found.columns))
    return Clinical(table.cells.rename(columns=taken), found, [*table.notes, found.note])


def for_samples(table: pd.DataFrame, samples: Sequence[str] | pd.Index) -> pd.DataFrame:
    """The table's rows in the samples' order. A sample without a row has gaps."""
    return table.reindex(pd.Index(map(str, samples), name="sample")).set_axis(samples)


def patient_column(cells: pd.DataFrame) -> str | None:
    """The column that names each row's patient, such as cBioPortal's PATIENT_ID."""
    return next((c for c in cells if re.fullmatch(PATIENT_HEADER, header_key(c))), None)


def _joined(tables: list[Table], samples: Samples) -> Table:
    """One row per sample. A table of patients joins the table of samples on the patient."""
    tables = sorted(tables, key=lambda table: not table.columns_like(SPECIMEN_HEADER))
    joined = _by_sample(tables[0], samples)
    for table in tables[1:]:
        patient = patient_column(joined.cells)
        if patient and patient_column(table.cells) and not table.columns_like(SPECIMEN_HEADER):
            patients = joined.cells[patient]
            more = _by_sample(table, patients.dropna().unique(), "patients")
            cells = more.cells.reindex(patients).set_axis(patients.index)
        else:
            more = _by_sample(table, joined.cells.index if samples is None else samples)
            cells = more.cells
        same = [c for c in cells if c in joined.cells and _agree(cells[c], joined.cells[c])]
        both = joined.cells.join(cells.drop(columns=same), how="outer", rsuffix=f" ({table.name})")
        joined = replace(
            joined,
            name=f"{joined.name} and {table.name}",
            cells=both.fillna(cells[same]) if same else both,
            notes=[*joined.notes, *more.notes],
        )
    return joined


def _agree(ours: pd.Series, theirs: pd.Series) -> bool:
    pairs = pd.concat([ours, theirs], axis=1).dropna()
    return bool((pairs.iloc[:, 0] == pairs.iloc[:, 1]).all())


def _by_sample(table: Table, samples: Samples, what: str = "samples") -> Table:
    """The table's rows for these samples, under the samples' names."""
    ids = _ids(table, samples)
    cells = table.cells[ids.notna()].drop_duplicates()
    ids = pd.Index(ids[cells.index], name="sample")
    if ids.has_duplicates:
        differing = cells.columns[(cells.groupby(ids).nunique(dropna=False) > 1).any()]
        cure = f"Keep one row each, or remove the columns that differ: {name_some(differing)}."
        require_unique(ids, f"{what} of {table.name}", cure)
    covered = "" if samples is None else f", for {len(ids):,} of the {len(samples):,} {what}"
    note = f"Read {table.name}: {len(table.cells):,} rows{covered}."
    cells = cells.apply(_with_plain_marks, table=table)
    return replace(table, cells=cells.set_axis(ids), notes=[note, *table.notes])


def _with_plain_marks(column: pd.Series, table: Table) -> pd.Series:
    """Settle numbers such as 1.014 while their file is at hand: a column alone may not tell."""
    known = column.dropna()
    unclear = [cell for cell in known if EITHER.fullmatch(cell)]
    if table.layout is None or not unclear or not all(is_number(c) or is_gap(c) for c in known):
        return column
    decimal = table.layout.decimal(table.decimal, known)
    plain = {cell: cell[:-4] + cell[-3:] for cell in unclear if decimal not in cell}
    plain |= {cell: cell + "0" for cell in unclear if decimal == "," and decimal in cell}
    return column.map(lambda cell: plain.get(cell, cell))


def _table(source: FilePath | pd.DataFrame, decimal: str | None) -> Table:
    opened = load(source)
    if is_series(opened):
        return replace(read_table(series_samples(opened)), name=opened.name)
    return read_table(opened, decimal)


def _loosely(name: str) -> str:
    """A name as it is after R's make.names, or after a spreadsheet dropped its leading zeros."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", name.casefold()))


def _ids(table: Table, samples: Samples) -> pd.Series:
    """Each row's sample: from the column that names the most of them."""
    named = table.columns_like(SAMPLE_HEADER.pattern)
    columns = [table.cells[column] for column in dict.fromkeys([*named, *table.cells])]
    if samples is None:
        return columns[0]
    names = [str(sample) for sample in samples]
    if all(map(str.isdigit, names)) and named:
        columns = columns[: len(named)]  # Ages and counters would match numbers by chance.
    elif all(map(str.isdigit, names)) and header_key(columns[0].name) != "age":
        columns = columns[:1]
    exact = {name: name for name in names}
    spellings = [(_loosely(s), name) for name in names for s in (name, tumours_patient(name)) if s]
    uses = Counter(spelling for spelling, _ in spellings)
    loose = {spelling: name for spelling, name in spellings if uses[spelling] == 1}

    def sample_of(cell: str) -> str | None:
        return exact.get(cell) or loose.get(_loosely(cell))

    ids = max(
        (column.map(sample_of, na_action="ignore") for column in columns), key=pd.Series.nunique
    )
    if ids.isna().all():
        raise InputError(
            f"No column of {table.name} names the samples ({name_some(names, 3)}). "
            f"It has {name_some(columns[0].dropna(), 3)}."
        )
    return ids
