"""Values that are none: empty rows, the log of zero, and codes such as -999."""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.genes import LARGEST_LOG
from lymphlib.io.expression.scales import MOST_CYCLES, some_values
from lymphlib.io.tables.cells import lone_number

FEWEST_VALUES = 30  # Distinct ones. Among fewer, any may stand apart.


def note_left_out(names: pd.Index, what: str, why: str, notes: list[str]) -> None:
    """Name the samples or genes that were left out, if there are any."""
    if len(names):
        some = name_some(name or "(blank)" for name in names)
        notes.append(f"Left out {counted(len(names), what)} {why}: {some}.")


def without_empty(table: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
    """The table without the samples and genes that have only gaps."""
    measured = ~np.isnan(table.to_numpy())
    if not measured.any():
        raise InputError(f"{name} holds no values under a sample's and a gene's name.")
    samples, genes = measured.any(axis=1), measured.any(axis=0)
    note_left_out(table.index[~samples & (table.index != "")], "sample", "with no values", notes)
    note_left_out(table.columns[~genes & (table.columns != "")], "gene", "with no values", notes)
    return table if samples.all() and genes.all() else table.loc[samples, genes]


def with_finite_values(table: pd.DataFrame, name: str, notes: list[str]) -> pd.DataFrame:
    """The log of zero is below all that was measured, so it becomes the lowest value."""
    values = table.to_numpy()
    infinite = np.isinf(values)
    if not infinite.any():
        return table
    if (values == np.inf).any() or not np.isfinite(values).any():
        genes = table.columns[infinite.any(axis=0)]
        raise InputError(f"{name} has infinite values for {name_some(genes)}.")
    notes.append(f"Raised {counted(infinite.sum(), 'value')} of -Inf to the table's lowest value.")
    return table.mask(infinite, values[np.isfinite(values)].min())


def with_marked_gaps(
    table: pd.DataFrame, missing: str | float | None, name: str, notes: list[str]
) -> pd.DataFrame:
    """The table with a gap in the place of each value that the user called `missing`."""
    if missing is None or str(missing).lower() == "none":
        return table
    code = lone_number(str(missing))
    if code is None:
        raise InputError(f"--missing takes a number, such as -999, or none; not {missing!r}.")
    marked = table.to_numpy() == code
    notes.append(f"Took {missing} for a gap, in {counted(marked.sum(), 'cell')}.")
    return without_empty(table.mask(marked), name, notes)


def ask_about_codes(table: pd.DataFrame, name: str) -> None:
    """Ask about the lowest or the highest value, if no other comes near it.

    Measurements thin out gradually, and counts run all the way down to zero.
    """
    values = table.to_numpy()
    distinct = np.unique(some_values(values))
    if len(distinct) < FEWEST_VALUES:
        return
    low, high = np.quantile(distinct, [0.05, 0.95])
    is_linear = high > LARGEST_LOG
    squeeze = np.arcsinh if is_linear else np.positive  # arcsinh is a log that allows for zero.
    far = 0.6 * (squeeze(high) - squeeze(low))
    lowest, highest = np.nanmin(values), np.nanmax(values)
    above = np.min(values, where=values > lowest, initial=highest)
    below = np.max(values, where=values < highest, initial=lowest)

    # The log of a small constant, added to zeros, is no code: it is not a round number.
    could_be_code = lowest <= -99 or (lowest <= 0 and lowest.is_integer())
    if lowest == 0:  # Nor are the zeros of genes that no sample expresses.
        are_zero = values == 0
        could_be_code = (are_zero.any(axis=0) & ~are_zero.all(axis=0)).any()
    is_only_negative = is_linear and lowest < 0 <= above
    if could_be_code and (squeeze(above) - squeeze(lowest) > far or is_only_negative):
        code = lowest
    elif highest > MOST_CYCLES and highest.is_integer() and squeeze(highest) - squeeze(below) > far:
        code = highest
    else:
        return
    written = str(code).removesuffix(".0")
    sample = table.index[(values == code).any(axis=1).argmax()]
    raise InputError(
        f"In {name}, the value {written} stands far from all others, as in {sample}. If it marks "
        f"gaps, give --missing {written}. If it was measured, give --missing none."
    )
