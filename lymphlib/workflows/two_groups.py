"""Find the two groups of ``--groups A B`` in a table of labels."""

import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.io.tables.features import find_column, says
from lymphlib.workflows.notes import Notes, tally


def group_labels(
    samples: pd.DataFrame, groups: tuple[str, str], column: str | None, whose: str, notes: Notes
) -> pd.Series:
    """The group of each sample that has one, from the one column that holds both groups."""
    first, second = groups
    if says(pd.Series([first]), second).all():
        raise InputError(f"--groups needs two different groups, not {first} twice.")
    names = list(samples) if column is None else [find_column(samples, column, "--group-column")]
    holding = [c for c in names if says(samples[c], first).any() and says(samples[c], second).any()]
    if not holding:
        raise InputError(
            f"No column holds both {first} and {second} for {whose}; we looked in "
            f"{name_some(names, 8)}. Name your two groups with --groups."
        )
    if len(holding) > 1:
        raise InputError(
            f"The groups could be in {name_some(holding)}. Choose with --group-column."
        )
    labels = named_groups(samples[holding[0]], groups)
    notes.tell(f"The groups of {whose} are in the column {labels.name}: {tally(labels)}.")
    if labels.isna().any():
        notes.tell(f"Left out {counted(labels.isna().sum(), 'sample')} of neither group.")
    return labels.dropna()


def named_groups(cells: pd.Series, groups: tuple[str, ...]) -> pd.Series:
    """The group that each cell names, spelt as in `groups`; missing if it names none."""
    labels = pd.Series(None, cells.index, dtype=object, name=cells.name)
    for group in groups:
        labels[says(cells, group)] = group
    return labels
