"""Clinical tables: each patient's groups, follow-up and status."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TypeAlias

import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.clinical import join
from lymphlib.io.clinical.status import unusual_legend
from lymphlib.io.clinical.survival import read_survival
from lymphlib.io.expression.series_matrix import is_series, series_samples
from lymphlib.io.tables.cells import EITHER, is_gap, is_number
from lymphlib.io.tables.features import Names, in_one_case, is_named, listed
from lymphlib.io.tables.table import Table, read_table
from lymphlib.io.tables.text import FilePath, load

Sources: TypeAlias = FilePath | pd.DataFrame | Sequence[FilePath | pd.DataFrame]
Samples: TypeAlias = Sequence[str] | pd.Index | None


@dataclass(frozen=True)
class Clinical(Table):
    """Clinical tables, joined. A row stands under its sample's name, or else under its own id.

    `differing` has the columns in which a sample's repeated rows differ, and those samples.
    """

    differing: dict[str, list[str]] = field(default_factory=dict)

    def require_agreement(self, columns: Iterable[str]) -> None:
        """Refuse to use a column that has two values for one sample."""
        for name, column in product(columns, self.differing):
            if is_named(column, name):
                raise InputError(
                    f"In {self.name}, these occur more than once: "
                    f"{name_some(self.differing[column])}. Their rows differ in {column}. Keep "
                    "one row of each, or name another column of ids with --id-column."
                )


def read_clinical(
    source: Sources,
    samples: Samples = None,
    *,
    id_column: Names = (),
    id_pattern: str | None = None,
    time: str | None = None,
    event: str | None = None,
    time_unit: str | None = None,
    dead: Names | None = None,
    alive: Names | None = None,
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
    id_column
        The column that names the samples, if two could.
    id_pattern
        A regular expression. Only the part of each name that it matches is compared.
    time, event
        The columns of follow-up and of status, where their names don't tell, or for another
        endpoint than overall survival.
    time_unit
        "days", "weeks", "months" or "years". It is never guessed: the name of the column or
        this option must state it.
    dead, alive
        The statuses that mean death, and those that don't, where that isn't plain.
    survival
        Whether to look for survival at all.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"id": ["b", "a"], "OS months": [6, 30], "status": ["Dead", "Alive"]})
    >>> ll.io.read_clinical(table, ["a", "b"])[["time", "event"]].to_numpy().tolist()
    [[2.5, 0.0], [0.5, 1.0]]
    """
    clinical = read_clinical_tables(source, samples, id_column, id_pattern, decimal)
    if samples is not None:
        clinical = replace(clinical, cells=for_samples(clinical.cells, samples))
    table = clinical.cells.drop(columns=list(clinical.differing))
    attrs: dict[str, object] = {"notes": clinical.notes}
    if survival:
        found = read_survival(clinical, time, event, time_unit, listed(dead), listed(alive))
        clinical.require_agreement(found.columns)
        # Whatever the file called time or event must not pass for ours.
        table = table.rename(columns={name: f"{name} (as given)" for name in ("time", "event")})
        table = pd.concat([table, found.outcomes], axis=1)
        attrs = {"notes": [*clinical.notes, *found.notes], "endpoint": found.endpoint}
    table.attrs = attrs
    return table


def read_clinical_tables(
    source: Sources, samples: Samples, id_column: Names, id_pattern: str | None, decimal: str | None
) -> Clinical:
    """Join the tables to the samples. A table of patients joins one of samples on the patient."""
    sources = source if isinstance(source, list | tuple) else [source]
    tables = [_table(one, decimal) for one in sources]
    tables.sort(key=lambda table: not table.columns_like(join.SPECIMEN_HEADER))
    for name in listed(id_column):
        if not any(is_named(column, name) for table in tables for column in table.cells):
            tables[0].column(name)  # This lists the columns that there are.

    def by_name(table: Table, names: Samples, part: str | None, what: str) -> Clinical:
        chosen = (c for name in listed(id_column) for c in table.cells if is_named(c, name))
        return _by_name(table, names, next(chosen, None), part, what)

    joined = by_name(tables[0], samples, id_pattern, "sample")
    for table in tables[1:]:
        has_patients = table.columns_like(join.PATIENT_HEADER)
        patient = next(iter(joined.columns_like(join.PATIENT_HEADER)), None)
        if patient and has_patients and not table.columns_like(join.SPECIMEN_HEADER):
            patients = joined.cells[patient]
            more = by_name(table, patients.dropna().unique(), None, "patient")
            more = replace(more, cells=more.cells.reindex(patients).set_axis(patients.index))
        else:
            names = joined.cells.index if samples is None else samples
            more = by_name(table, names, id_pattern, "sample")
        joined = _side_by_side(joined, more)
    return joined


def for_samples(table: pd.DataFrame, samples: Sequence[str] | pd.Index) -> pd.DataFrame:
    """The table's rows in the samples' order. A sample without a row has gaps."""
    return table.reindex(pd.Index(map(str, samples), name="sample")).set_axis(samples)


def _side_by_side(first: Clinical, second: Clinical) -> Clinical:
    """Columns of one name are one if they agree. Otherwise the second gets its table's name."""
    shared = [column for column in second.cells if column in first.cells]
    same = [column for column in shared if _agree(first.cells[column], second.cells[column])]
    names = {column: f"{column} ({second.name})" for column in shared if column not in same}
    both = first.cells.join(second.cells.drop(columns=same).rename(columns=names), how="outer")
    return replace(
        first,
        name=f"{first.name} and {second.name}",
        cells=both.fillna(second.cells[same]) if same else both,
        legend=first.legend or second.legend,
        notes=[*first.notes, *second.notes],
        differing=first.differing | {names.get(c, c): s for c, s in second.differing.items()},
    )


def _agree(ours: pd.Series, theirs: pd.Series) -> bool:
    pairs = pd.concat([ours, theirs], axis=1).dropna()
    return bool((pairs.iloc[:, 0] == pairs.iloc[:, 1]).all())


def _by_name(
    table: Table, samples: Samples, column: str | None, part: str | None, what: str
) -> Clinical:
    """One row for each of the samples that has any, and one for each id that met no sample."""
    note = f"Read {table.name}: {counted(len(table.cells), 'row')}"
    rows: join.Rows = {}
    if samples is None:
        column = column or join.id_column(table)
    else:
        column, rows = join.join_on_samples(table, list(map(str, samples)), column, part)
        note += f", for {len(rows):,} of the {counted(len(samples), what)}"
    notes = [f"{note}, by {f'its column {column}' if column else 'its row names'}.", *table.notes]
    names = [name for name in rows for _ in rows[name]]
    matched = [row for name in rows for row in rows[name]]
    others = table.cells[column].drop(matched).dropna()
    names += [join.compared_part(cell, part) for cell in others]
    cells = table.cells.loc[[*matched, *others.index]].set_axis(pd.Index(names, name="sample"))
    cells = in_one_case(cells.apply(_with_plain_marks, table=table), notes)

    differing = {}
    if cells.index.has_duplicates:
        by_name = cells.groupby(level=0, sort=False)
        differs = by_name.nunique() > 1
        is_used = differs.index.isin(list(rows) or names)
        differing = {c: list(differs.index[differs[c] & is_used]) for c in differs}
        differing = {column: samples for column, samples in differing.items() if samples}
        cells = by_name.first().mask(differs & ~is_used[:, None])
    if differing:
        notes.append(f"Set aside what differs between repeated rows: {name_some(differing, 12)}.")
    return Clinical(table.name, cells, notes, table.decimal, table.legend, differing)


def _with_plain_marks(column: pd.Series, table: Table) -> pd.Series:
    """Settle numbers such as 1.014 while their file is at hand: a column alone may not tell."""
    known = column.dropna()
    unclear = [cell for cell in known if EITHER.fullmatch(cell)]
    if table.decimal is None or not unclear or not all(is_number(c) or is_gap(c) for c in known):
        return column
    decimal = table.decimal(list(known))
    plain = {cell: cell[:-4] + cell[-3:] for cell in unclear if decimal not in cell}
    plain |= {cell: cell + "0" for cell in unclear if decimal == "," and decimal in cell}
    return column.map(lambda cell: plain.get(cell, cell))


def _table(source: FilePath | pd.DataFrame, decimal: str | None) -> Table:
    opened = load(source)
    if is_series(opened):
        description = (line for line in opened.lines() if line.startswith("!"))
        table, legend = read_table(series_samples(opened)), unusual_legend(description)
        return replace(table, name=opened.name, legend=legend)
    return replace(read_table(opened, decimal), legend=unusual_legend(opened.lines()))
