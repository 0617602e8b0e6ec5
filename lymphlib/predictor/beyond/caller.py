"""Carry a model to a cohort's own scale and call its samples, or refuse where that is unsafe."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.predictor.beyond.class_mix import Mixes, as_if_mixed, likely_mixes, score_spread
from lymphlib.predictor.beyond.class_model import ClassModel
from lymphlib.predictor.beyond.outliers import OutlierScreen, count_patients, require_most_on_scale
from lymphlib.predictor.score import decide, probability

CERTAINTY = 0.9
FEWEST_SAMPLES = 20
FEWEST_PATIENTS = 15  # Below `FEWEST_SAMPLES`, because two patients can look alike by chance.
SMALLEST_MINORITY = 0.08


class UnsoundScale(InputError):
    """A cohort can't set the genes' scale."""


@dataclass(frozen=True, eq=False)
class Scale:
    """What we learnt of the cohort that set the scale, and its own `calls`.

    Its samples count as `n_patients` independent ones, and their scores `spread` so many times as
    widely as the model's. `first_share` is the first class's share among the two.
    """

    calls: pd.DataFrame
    n_patients: int
    spread: float
    first_share: float


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Calls:
    """The calls, and all that was learnt on the way to them.

    Attributes
    ----------
    calls
        Each sample's score, probability and call; missing if the sample could not be called.
    not_called
        The reason for each such sample.
    model
        The classes, the genes and their weights.
    patients, cohort
        Those genes in the samples, and in the cohort that set the scale.
    has_reference
        Whether that cohort is a separate reference.
    scale
        What it showed. None if no call was attempted.
    """

    calls: pd.DataFrame
    not_called: dict[str, str]
    model: ClassModel
    patients: pd.DataFrame
    cohort: pd.DataFrame
    has_reference: bool
    scale: Scale | None

    def remarks(self) -> list[str]:
        """What a user should know beside the calls."""
        if self.scale is None:
            return []
        first, second = self.model.classes
        share, n_samples = self.scale.first_share, len(self.scale.calls)
        remarks = [
            f"The scale comes from a cohort of about {share:.0%} {first}, {1 - share:.0%} {second}."
        ]
        if self.scale.n_patients < 0.8 * n_samples:
            remarks.append(
                f"It may hold replicates or batches: its {n_samples:,} samples count as about "
                f"{self.scale.n_patients:,} different patients."
            )
        faults = pd.Series(self.not_called, dtype=object)
        for fault, samples in faults.groupby(faults.to_numpy()):
            remarks.append(f"Not called ({fault}): {name_some(samples.index)}.")
        return remarks


def call_samples(
    model: ClassModel,
    X: pd.DataFrame,
    reference: pd.DataFrame | None = None,
    *,
    is_training_cohort: bool = False,
) -> Calls:
    """Call the rows of `X`. It and the `reference` have the model's genes as their columns.

    The reference sets the scale, or else `X` itself. If that `is_training_cohort`, its mix of
    classes is known, and need not be shown.
    """
    has_reference = reference is not None
    whole_cohort = X if reference is None else reference
    patients, cohort = X.reset_index(drop=True), whole_cohort.reset_index(drop=True)
    levelled = model.without_level()

    # 1. Set aside what can't be compared. A failed array must not set the scale either.
    screen = OutlierScreen(cohort, levelled)
    faults = screen.faults(patients)
    cohort = cohort[screen.faults(cohort).isna()]
    if not is_training_cohort:
        require_samples(cohort, has_reference)
    require_most_on_scale(faults)
    patients = patients[faults.isna()]
    if has_reference:
        screen.require_alike_as_a_group(patients)

    # 2. Remove each sample's level, and standardise each gene.
    patients, cohort = screen.remove_level(patients), screen.remove_level(cohort)
    patients = (patients - cohort.mean()) / cohort.std()
    cohort = (cohort - cohort.mean()) / cohort.std()

    # 3. Find the cohort's mix of classes.
    if is_training_cohort:
        n_patients, spread, mixes = len(cohort), 1.0, Mixes(model.shares[None], np.ones(1))
    else:
        n_patients = count_patients(cohort, levelled)
        spread = _require_both_classes(levelled, cohort, n_patients, has_reference)
        mixes = likely_mixes(levelled, cohort.to_numpy(), n_patients)
        if min(mixes.first_share, 1 - mixes.first_share) < SMALLEST_MINORITY:
            raise _unsound("seems to hold almost only one class.", has_reference)

    # 4. Match the genes to the model's, score (equation 1), and apply Bayes' rule (equation 2).
    calls = _average_over_mixes(levelled, patients, mixes)
    cohorts_calls = _average_over_mixes(levelled, cohort, mixes) if has_reference else calls
    return Calls(
        calls=calls.reindex(faults.index).set_axis(X.index),
        not_called=faults.set_axis(X.index).dropna().to_dict(),
        model=model,
        patients=X,
        cohort=whole_cohort,
        has_reference=has_reference,
        scale=Scale(cohorts_calls, n_patients, spread, mixes.first_share),
    )


def require_samples(cohort: pd.DataFrame, is_reference: bool) -> None:
    """Refuse a cohort that is too small to set the genes' scale."""
    if len(cohort) < FEWEST_SAMPLES:
        raise _unsound(
            f"has {counted(len(cohort), 'usable sample')}, and setting the genes' scale takes at "
            f"least {FEWEST_SAMPLES}.",
            is_reference,
        )


def _require_both_classes(
    model: ClassModel, cohort: pd.DataFrame, n_patients: int, is_reference: bool
) -> float:
    """The spread of the scores, if it is too wide for a cohort of one class."""
    if n_patients < FEWEST_PATIENTS:
        raise _unsound(
            f"seems to hold replicates, batches or another tissue: its {len(cohort)} samples "
            f"count as about {n_patients} different patients, too few to set the genes' scale.",
            is_reference,
        )
    observed, needed = score_spread(model, cohort, n_patients)
    if not observed >= needed:
        raise _unsound(
            f"can't be told from a cohort of only {' or only '.join(model.classes)}, or from "
            "another tissue, where calls would be confidently wrong: its scores spread "
            f"{observed:.2f} times as widely as a usual mix, and {n_patients} different patients "
            f"with {len(model.genes)} genes need {needed:.2f}.",
            is_reference,
        )
    return observed


def _unsound(fault: str, is_reference: bool) -> UnsoundScale:
    if is_reference:
        return UnsoundScale(f"The reference cohort {fault} Use a larger one, with both classes.")
    return UnsoundScale(
        f"The cohort {fault} Call them against a mixed reference cohort from the same laboratory."
    )


def _average_over_mixes(
    model: ClassModel, standardised: pd.DataFrame, mixes: Mixes
) -> pd.DataFrame:
    score, p_first = np.zeros(len(standardised)), np.zeros(len(standardised))
    for shares, weight in zip(mixes.shares, mixes.probabilities, strict=True):
        matched = as_if_mixed(model, standardised.to_numpy(), shares)
        score += weight * model.caller.score(matched)
        p_first += weight * probability(model.caller.log_odds(matched))
    p_first = np.minimum(p_first, 1)
    calls = decide(p_first, model.classes, CERTAINTY)
    columns = {"score": score, model.probability_column: p_first, "call": calls}
    return pd.DataFrame(columns, standardised.index)
