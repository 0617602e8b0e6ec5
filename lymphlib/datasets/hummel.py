"""Hummel 2006: the 221 aggressive B-cell lymphomas that Hopp 2013 portrayed, from GEO."""

from dataclasses import replace

import pandas as pd

from lymphlib.datasets.cohort import Cohort
from lymphlib.datasets.geo import load_geo
from lymphlib.errors import InputError, name_some
from lymphlib.io.clinical.status import code_of, known_word

SERIES = "GSE4475"
CLASSES = {"mBL": 44, "intermediate": 48, "non-mBL": 129}
CLASS, TIME, STATUS = "Molecular.Diagnosis", "FollowupTime", "Survival.Status"
# The largest value of a log₂ array lies well inside this; a log₁₀ or linear one lies outside.
LOG2_TOP = (8, 25)


def load_hummel() -> Cohort:
    """221 patients × 22,283 probes of GEO's GSE4475, as log₂ values. It is downloaded on request.

    `samples` has the molecular `diagnosis` (mBL, intermediate or non-mBL), `time` in the series'
    own unit, which it doesn't state, and `event`. That is missing where the series' word for it,
    `status`, means neither dead nor alive. This loader has been tried only on a made-up series, so
    it checks the file, and says what it found if that is unexpected.
    Needs ``GPL96.txt.gz``.
    """
    cohort = load_geo(SERIES, platform="GPL96")
    samples, values = cohort.samples, cohort.expression
    if not {CLASS, TIME, STATUS} <= set(samples.columns):
        raise _unexpected(f"{CLASS}, {TIME} and {STATUS}", name_some(samples.columns, 40))
    counts = samples[CLASS].value_counts(dropna=False).to_dict()
    if counts != CLASSES:
        raise _unexpected(f"the classes {_listed(CLASSES)}", _listed(counts))
    low, high = values.min(axis=None), values.max(axis=None)
    if not LOG2_TOP[0] < high < LOG2_TOP[1]:
        raise _unexpected("log₂ values", f"values from {low:,.1f} to {high:,.1f}")
    described = _outcomes(samples).assign(diagnosis=samples[CLASS])
    return replace(cohort, name="Hummel 2006", samples=described)


def _outcomes(samples: pd.DataFrame) -> pd.DataFrame:
    status = samples[STATUS].astype("string")
    is_dead = {word: known_word(code_of(word)) for word in status.dropna().unique()}
    event = status.map(is_dead).astype(float)
    time = pd.to_numeric(samples[TIME], errors="coerce").astype(float)
    return pd.DataFrame({"time": time.where(time >= 0), "event": event, "status": status})


def _listed(counts: dict) -> str:
    return name_some(f"{name} ({count})" for name, count in counts.items())


def _unexpected(expected: str, found: str) -> InputError:
    return InputError(f"Expected {expected} in {SERIES}; found {found}.")
