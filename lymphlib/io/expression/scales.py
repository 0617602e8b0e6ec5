"""Tell from a table's values, and from what its file says, which scale they are on."""

import re

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genes import LARGEST_LOG

SCALES = ("log", "linear", "counts", "ct")
USUAL_LOG = 26  # Arrays and sequencers stay below this; mass spectrometers don't.
MOST_CYCLES, MOST_PANEL_GENES = 50, 1000
SAMPLED_VALUES = 200_000
SAY_WHICH = "Correct the file, or state the scale with --scale."
CT_HEADER = re.compile(
    r"((raw|mean|avg|average|d|δ|∆|delta)[ _.]?){0,3}c[tqpт]([ _.]?(mean|values?))?"
)
# Ct, Cq or Cp anywhere in a header: dCt_GAPDH, normCt, "Threshold cycle".
CT_WORD = re.compile(
    r"(?i:(?<![a-z])((d|δ|∆|delta)*(c[tqp]|crt)|cycles?)(?![a-z]))|C[tq](?![a-z])|^[dD]+C[TQ]"
)
# As in -dCt, 2^-ddCt and 40-Ct.
TURNED = re.compile(r"(^|[ ^(]|40 ?)[-−]\(?(d|δ|∆|delta ?)*c[tq]\b|40 [-−] c[tq]")


def names_ct(header: str) -> bool:
    """Whether a header, such as "Ct" or "delta Cq", says that its values are cycles of qPCR."""
    return bool(CT_HEADER.fullmatch(header.lower()))


def names_ct_difference(header: str) -> bool:
    """Whether a header, such as "dCt" or "delta Cq", says that its values are differences of Ct."""
    return names_ct(header) and bool(re.match("d|δ|∆", header.lower()))


def find_scale(table: pd.DataFrame, name: str, measure: str = "", title: str = "") -> str:
    """Which of `SCALES` a table of samples × genes is on.

    `measure` is the header of the values, and `title` the text above the table.
    """
    if _are_cycles(table, name, measure, title):
        return "ct"
    values = table.to_numpy()
    some = some_values(values)
    _refuse_shares(some, name)
    highs = np.fmax.reduce(values, axis=1)
    if some.min() >= 0 and (some == some.round()).all() and highs.max() > 20:
        return "counts"
    if _are_ratios(some):
        return "linear"
    is_skewed = some.min() >= 0 and 4 * np.median(some) < highs.max()
    if highs.max() <= USUAL_LOG or (highs.max() <= LARGEST_LOG and not is_skewed):
        _refuse_low_linear_values(values, name)
        return "log"
    if _are_z_scores(values):
        return "log"
    _refuse_a_mixture(table, some, highs, name)
    return "counts" if _are_estimated_counts(some) else "linear"


def could_be_ct(table: pd.DataFrame) -> bool:
    """Whether a panel's values lie where cycles do: seldom under 10, and mostly over 18."""
    if table.shape[1] > MOST_PANEL_GENES:
        return False
    low, middle, highest = np.quantile(some_values(table.to_numpy()), [0.05, 0.5, 1])
    return bool(low > 10 and middle > 18 and highest <= MOST_CYCLES)


def are_logged_counts(table: pd.DataFrame) -> bool:
    """Whether logs are those of whole numbers. Small ones tell, even if the logs are rounded."""
    some = some_values(table.to_numpy())
    small = 2 ** some[(some > 1) & (some < 5)]
    are_whole = np.abs(small - small.round()) < 0.12
    return some.min() >= 0 and len(np.unique(small.round())) >= 15 and are_whole.mean() > 0.98


def _are_cycles(table: pd.DataFrame, name: str, measure: str, title: str) -> bool:
    """The file's words and its values must agree. Where only one of them points to Ct, ask."""
    words = f"{measure} {title}"
    if TURNED.search(words.lower()):
        return False
    if names_ct_difference(measure):
        return True
    is_in_names = all(CT_WORD.search(sample) for sample in table.index)
    is_said = names_ct(measure) or bool(CT_WORD.search(words))
    if is_said != could_be_ct(table) or (is_in_names and not is_said):
        raise InputError(
            f"The values of {name} could be Ct values, where higher means less, or logs, where "
            "higher means more. Say which with --scale ct or --scale log."
        )
    return is_said


def _refuse_shares(some: np.ndarray, name: str) -> None:
    """Expression has no ceiling. Values that fill the range up to 1 or 100 are shares."""
    top = 1 if some.max() <= 1 else 100
    fills_range = some.min() < 0.2 * top and np.quantile(some, 0.9) > 0.6 * top
    if len(some) >= 50 and some.max() <= top and (top == 1 or fills_range) and some.min() >= 0:
        raise InputError(
            f"All values of {name} lie between 0 and {top}, as methylation or other shares do. If "
            "they are expression, state their scale with --scale log or --scale linear."
        )


def _refuse_a_mixture(table: pd.DataFrame, some: np.ndarray, highs: np.ndarray, name: str) -> None:
    """Logs must not be logged again because of a code, a trait or some samples among them."""
    # Linear values thin out gradually. A few that stand far apart are slips, or codes such as 999.
    high, rest = some[some > USUAL_LOG], some[some <= USUAL_LOG]
    stand_apart = np.min(high, initial=highs.max()) > 3 * np.max(rest, initial=0)
    if stand_apart and len(high) <= max(1, len(some) // 100) and len(rest) >= 20:
        raise InputError(
            f"{name} looks logged, but {table.index[highs.argmax()]} has the value "
            f"{highs.max():g}. {SAY_WHICH}"
        )
    is_high = np.fmax.reduce(table.to_numpy(), axis=0) > USUAL_LOG
    if table.shape[1] >= 10 and 0 < is_high.sum() <= min(10, 0.2 * len(is_high)):
        others = some_values(table.to_numpy()[:, ~is_high])
        is_skewed = others.min() >= 0 and np.quantile(others, 0.99) > 3 * np.median(others)
        if not is_skewed or others.max() < 0.75 * USUAL_LOG:
            raise InputError(
                f"{name} looks logged, apart from {name_some(table.columns[is_high])}. "
                "Leave out what is no gene with --ignore, or state the scale with --scale."
            )
    logged = highs < USUAL_LOG
    if table.shape[1] >= 15 and logged.any() and np.median(highs[~logged]) > 1000:
        raise InputError(
            f"{name} is on a linear scale, but these samples look logged or blank: "
            f"{name_some(table.index[logged])}. {SAY_WHICH}"
        )


def _refuse_low_linear_values(values: np.ndarray, name: str) -> None:
    """A panel's linear values can be as low as logs. But its high genes spread far, and upward."""
    if len(values) < 8 or not 4 <= values.shape[1] <= MOST_PANEL_GENES or np.nanmin(values) < 0:
        return
    genes = pd.DataFrame(values)
    high = genes[genes.mean().nlargest(max(3, values.shape[1] // 4)).index]
    if (high.std() / high.mean()).median() > 0.4 and high.skew().median() > 0.7:
        raise InputError(
            f"The values of {name} are as low as logs, but skewed as linear values are. "
            "Say which they are with --scale log or --scale linear."
        )


def _are_z_scores(values: np.ndarray) -> bool:
    """Z-scores against a reference group lie around 0, and an amplified gene can reach hundreds."""
    some = some_values(values)
    is_centred = (some < 0).mean() > 0.25 and np.quantile(np.abs(some), 0.9) < 5
    tail = np.unique(values[values > 10])
    # Ages and codes are whole numbers, and a tail is not.
    return bool(is_centred and 2 * (tail != tail.round()).sum() > len(tail))


def some_values(values: np.ndarray) -> np.ndarray:
    """The measured values of evenly spaced genes."""
    some = values[:, :: max(1, values.size // SAMPLED_VALUES)]
    return some[~np.isnan(some)]


def _are_ratios(values: np.ndarray) -> bool:
    """Ratios lie around 1, and are symmetric only as logs."""
    low, middle, high = np.quantile(values, [0.02, 0.5, 0.98])
    if values.min() <= 0 or not 0.6 < middle < 1.6 or low == middle:
        return False
    return bool(high - middle > 1.5 * (middle - low) and 0.5 < low * high / middle**2 < 2)


def _are_estimated_counts(values: np.ndarray) -> bool:
    """RSEM and its kin share out only the reads that fit several genes, so many counts stay whole.

    Small values tell: rounding to a few digits makes large ones whole on any scale.
    """
    small = values[(values > 0) & (values < 100)]
    return bool(values.min() == 0 and 4 * np.sum(small == small.round()) > max(len(small), 100))
