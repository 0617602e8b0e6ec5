"""Values that are none: the log of zero, and codes such as -999."""

import numpy as np

from lymphlib.errors import InputError, counted, name_some
from lymphlib.genes import LARGEST_LOG
from lymphlib.io.expression.draft import Draft, some_values
from lymphlib.io.expression.scales import MOST_CYCLES
from lymphlib.io.tables.cells import lone_number
from lymphlib.io.tables.features import listed

FEWEST_VALUES = 30  # Distinct ones. Among fewer, any may stand apart.


def mark_gaps(draft: Draft) -> None:
    """Make gaps of the values that the user called missing, and raise -Inf to the lowest value."""
    values = draft.table.to_numpy()
    infinite = np.isinf(values)
    if infinite.any():
        if (values == np.inf).any() or not np.isfinite(values).any():
            genes = draft.table.columns[infinite.any(axis=0)]
            raise InputError(f"{draft.name} has infinite values for {name_some(genes)}.")
        draft.notes.append(
            f"Raised {counted(infinite.sum(), 'value')} of -Inf to the lowest other."
        )
        draft.table = draft.table.mask(infinite, values[np.isfinite(values)].min())
    for missing in listed(draft.hints.missing):
        if missing.lower() == "none":
            continue
        code = lone_number(missing)
        if code is None:
            raise InputError(f"--missing takes a number, such as -999, or none; not {missing!r}.")
        are_code = draft.table.to_numpy() == code
        draft.notes.append(f"Took {missing} for a gap, in {counted(are_code.sum(), 'cell')}.")
        draft.table = draft.table.mask(are_code)
        draft.leave_out_empty()


def ask_about_codes(draft: Draft) -> None:
    """Ask about the lowest or the highest value, if it is round or recurs, and no other is near.

    Measurements thin out gradually, and counts run all the way down to zero.
    """
    values, distinct = draft.table.to_numpy(), np.unique(some_values(draft.table))
    if "none" in map(str.lower, listed(draft.hints.missing)) or len(distinct) < FEWEST_VALUES:
        return
    low, high = np.quantile(distinct, [0.05, 0.95])
    is_linear = high > LARGEST_LOG
    squeeze = np.arcsinh if is_linear else np.positive  # arcsinh is a log that allows for zero.
    far = 0.6 * (squeeze(high) - squeeze(low))

    def is_apart(code: float, among: np.ndarray) -> bool:
        others = among[np.abs(among - code) > 0]
        nearest = others.min() if code <= 0 else others.max()
        return abs(squeeze(nearest) - squeeze(code)) > far or (is_linear and code < 0 <= nearest)

    for code in (np.nanmin(values), np.nanmax(values)):
        is_round = code.is_integer() and not 0 < code <= max(MOST_CYCLES, low)
        is_extreme = not -MOST_CYCLES <= code <= max(MOST_CYCLES, high)
        if not ((is_round or is_extreme) and is_apart(code, distinct)):
            continue
        are_code = values == code
        if not ((is_round or code < 0 or are_code.sum() > 1) and is_apart(code, values)):
            continue
        # The zeros of genes that no sample expresses are measurements.
        if code != 0 or (are_code.any(axis=0) & ~are_code.all(axis=0)).any():
            written = str(code).removesuffix(".0")
            raise InputError(
                f"In {draft.name}, the value {written} stands far from all others, as in "
                f"{draft.table.index[are_code.any(axis=1).argmax()]}. If it marks gaps, give "
                f"--missing {written}. If it was measured, give --missing none."
            )
