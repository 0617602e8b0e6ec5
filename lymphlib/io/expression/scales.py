"""Tell from a table's values, and from what its file says, which scale they are on."""

import re

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genes import LARGEST_LOG
from lymphlib.io.expression.draft import Draft, some_values

SCALES = ("log", "linear", "counts", "ct")
USUAL_LOG = 26  # Arrays and sequencers stay below this; mass spectrometers don't.
MOST_CYCLES, MOST_PANEL_GENES = 50, 1000
CT_HEADER = re.compile(
    r"((raw|mean|avg|average|(?P<difference>d|δ|∆|delta))[ _.]?){0,3}"
    r"c[tqpт]([ _.]?(mean|values?))?",
    re.I,
)
# Any mention of cycles: dCt_GAPDH, normCt, "Threshold cycle".
CT_WORD = re.compile(
    r"(?i:(?<![a-z])((d|δ|∆|delta)*(c[tqpт]|crt)|cycles?)(?![a-z]))|C[tq](?![a-z])|^[dD]+C[TQ]"
)
# As in -dCt, 2^-ddCt and 40-Ct.
TURNED = re.compile(r"(^|[ ^(]|40 ?)[-−]\(?(d|δ|∆|delta ?)*c[tq]\b|40 [-−] c[tq]", re.I)


def find_scale(draft: Draft) -> str:
    """Which of `SCALES` a labelled table is on."""
    if _are_cycles(draft):
        return "ct"
    some, highest = some_values(draft.table), np.nanmax(draft.table.to_numpy())
    lowest, median = some.min(), np.median(some)
    # Expression has no ceiling, but methylation and other shares do.
    fills_range = lowest < 20 and np.quantile(some, 0.9) > 60 and highest <= 100
    if len(some) >= 50 and lowest >= 0 and (highest <= 1 or fills_range):
        raise InputError(
            f"All values of {draft.name} lie between 0 and {100 if fills_range else 1}, as shares "
            "such as methylation do. If they are expression, give --scale log or --scale linear."
        )
    if lowest >= 0 and (some == some.round()).all() and highest > 20:
        return "counts"
    if _are_ratios(some):
        return "linear"
    is_skewed = lowest >= 0 and 4 * median < highest
    if highest <= USUAL_LOG or (highest <= LARGEST_LOG and not is_skewed):
        _refuse_low_linear_values(draft.table, draft.name)
        return "log"
    if _are_z_scores(draft.table.to_numpy(), some):
        return "log"
    _refuse_a_mixture(draft.table, draft.name)
    # RSEM and its kin share out only the reads that fit several genes, so many counts stay whole.
    # Small values tell: rounding to a few digits makes large ones whole on any scale.
    small = some[(some > 0) & (some < 100)]
    are_estimated = lowest == 0 and 4 * np.sum(small == small.round()) > max(len(small), 100)
    return "counts" if are_estimated else "linear"


def could_be_ct(draft: Draft) -> bool:
    """Whether a panel's values lie where cycles do: seldom under 10, and mostly over 18."""
    if draft.table.shape[1] > MOST_PANEL_GENES:
        return False
    low, middle, highest = np.quantile(some_values(draft.table), [0.05, 0.5, 1])
    return bool(low > 10 and middle > 18 and highest <= MOST_CYCLES)


def holds_logged_counts(draft: Draft) -> bool:
    """Whether logs are those of whole numbers. Small ones tell, even if the logs are rounded."""
    if draft.scale != "log" or draft.housekeeping:
        return False
    some = some_values(draft.table)
    small = 2 ** some[(some > 1) & (some < 5)]
    are_whole = np.abs(small - small.round()) < 0.12
    return some.min() >= 0 and len(np.unique(small.round())) >= 15 and are_whole.mean() > 0.98


def _are_cycles(draft: Draft) -> bool:
    """The file's words and its values must agree. Where only one of them points to Ct, ask."""
    samples = draft.table.index
    headers = [draft.corner, *samples] if len(samples) == 1 else [draft.corner]
    words = " ".join([*headers, draft.title])
    if TURNED.search(words):
        return False
    if any(match and match["difference"] for match in map(CT_HEADER.fullmatch, headers)):
        return True
    is_said = bool(CT_WORD.search(words)) or any(map(CT_HEADER.fullmatch, headers))
    are_all_marked = any(all(map(CT_WORD.search, names)) for names in draft.table.axes)
    if is_said != could_be_ct(draft) or (are_all_marked and not is_said):
        raise InputError(
            f"The values of {draft.name} could be Ct values, where higher means less, or logs, "
            "where higher means more. Say which with --scale ct or --scale log."
        )
    return is_said


def _refuse_a_mixture(table: pd.DataFrame, name: str) -> None:
    """Logs must not be logged again because of a slip, a trait or some samples among them."""
    values = table.to_numpy()
    is_high = np.fmax.reduce(values, axis=0) > USUAL_LOG
    if table.shape[1] >= 5 and is_high.sum() <= min(10, 0.2 * len(is_high)):
        lowest, median, high, highest = np.nanquantile(values[:, ~is_high], [0, 0.5, 0.99, 1])
        if lowest < 0 or high <= 3 * median or highest < 0.75 * USUAL_LOG:
            raise InputError(
                f"{name} looks logged, apart from {name_some(table.columns[is_high])}. Correct "
                "it, leave out what is no gene with --ignore, or state the scale with --scale."
            )
    highs = np.fmax.reduce(values, axis=1)
    logged = highs < USUAL_LOG
    if table.shape[1] >= 15 and logged.any() and np.median(highs[~logged]) > 1000:
        raise InputError(
            f"{name} is on a linear scale, but these samples look logged or blank: "
            f"{name_some(table.index[logged])}. Correct them, or state the scale with --scale."
        )


def _refuse_low_linear_values(table: pd.DataFrame, name: str) -> None:
    """A panel's linear values can be as low as logs. But its high genes spread far, and upward."""
    if len(table) < 8 or not 4 <= table.shape[1] <= MOST_PANEL_GENES or table.min(axis=None) < 0:
        return
    high = table.iloc[:, np.argsort(-table.mean().to_numpy())[: max(3, table.shape[1] // 4)]]
    if (high.std() / high.mean()).median() > 0.4 and high.skew().median() > 0.7:
        raise InputError(
            f"The values of {name} are as low as logs, but skewed as linear values are. "
            "Say which they are with --scale log or --scale linear."
        )


def _are_z_scores(values: np.ndarray, some: np.ndarray) -> bool:
    """Z-scores against a reference group lie around 0, and an amplified gene can reach hundreds."""
    if (some < 0).mean() <= 0.25 or np.quantile(np.abs(some), 0.9) >= 5:
        return False
    tail = np.unique(values[values > 10])
    return bool(2 * np.count_nonzero(tail % 1) > len(tail))  # Ages and codes are whole numbers.


def _are_ratios(values: np.ndarray) -> bool:
    """Ratios lie around 1, and are symmetric only as logs."""
    low, middle, high = np.quantile(values, [0.02, 0.5, 0.98])
    if values.min() <= 0 or not 0.6 < middle < 1.6 or low == middle:
        return False
    return bool(high - middle > 1.5 * (middle - low) and 0.5 < low * high / middle**2 < 2)
