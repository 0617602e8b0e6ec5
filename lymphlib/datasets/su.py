"""The two GEO series from which Su 2013 took its patients.

What we expect of them comes from others' descriptions, so each expectation is checked.
"""

import re

import numpy as np
import pandas as pd

from lymphlib.datasets.cohort import Cohort
from lymphlib.datasets.geo import load_series
from lymphlib.errors import InputError, name_some

SERIES = ["GSE10846", "GSE11318-GPL570"]
CHARACTERISTICS = {
    "diagnosis": "final microarray diagnosis",
    "time": "follow.?up years",
    "event": "follow.?up status",
}
DIAGNOSES = {"abc": "ABC", "gcb": "GCB", "pmbl": "PMBL", "unclassified": "Unclassified"}
SAME_ARRAY = 0.95  # Different tumours' departures from the average correlate far less.


def load_su_arrays() -> Cohort:
    """The lymphomas of GSE10846 and GSE11318, each once: samples × probes, log2 signal.

    `samples` has the `series`, the published `diagnosis` (ABC, GCB, PMBL or Unclassified), and
    overall survival (`time` in years, `event`). An array that is in both series counts under the
    first. Samples with no such diagnosis, and probes with a gap, are left out.
    Downloads both series from GEO, and raises `InputError` if they aren't as expected.
    """
    first, second = (_lymphomas(load_series(name)) for name in SERIES)
    probes = first.expression.columns.intersection(second.expression.columns)
    if len(probes) <= first.expression.shape[1] / 2:
        raise InputError(
            "Expected the series to share most of their probes; found "
            f"{first.expression.shape[1]:,} and {second.expression.shape[1]:,}, "
            f"with {len(probes):,} in common."
        )
    is_new = ~_copies(second.expression[probes], first.expression[probes])
    expression = pd.concat([first.expression[probes], second.expression.loc[is_new, probes]])
    samples = pd.concat([first.samples, second.samples[is_new]])
    return Cohort("GSE10846 and GSE11318", expression, samples, first.features.loc[probes])


def _lymphomas(series: Cohort) -> Cohort:
    text = {name: _characteristic(series, pattern) for name, pattern in CHARACTERISTICS.items()}
    samples = pd.DataFrame({"series": series.name.partition("-")[0]}, series.samples.index)
    first_word = text["diagnosis"].str.lower().str.extract(r"([a-z]+)", expand=False)
    samples["diagnosis"] = first_word.map(DIAGNOSES)
    samples["time"] = pd.to_numeric(text["time"], errors="coerce").astype(float)
    samples["event"] = text["event"].str.lower().map({"dead": 1.0, "alive": 0.0})
    expected = {"diagnosis": "ABC DLBCL and the like", "time": "years", "event": "DEAD or ALIVE"}
    for name, words in expected.items():
        if samples[name].notna().mean() < 0.5:
            found = name_some(text[name].fillna("nothing").value_counts().index)
            raise InputError(
                f"Expected {words} in {series.name}'s {text[name].name}; found {found}."
            )
    samples = samples[samples["diagnosis"].notna()]

    expression = series.expression.loc[samples.index].dropna(axis=1)
    if expression.max(axis=None) > 100:  # Signals as they were scanned, and not their logs.
        expression = np.log2(expression.clip(lower=1))
    return Cohort(series.name, expression, samples, series.features)


def _characteristic(series: Cohort, pattern: str) -> pd.Series:
    found = [name for name in series.samples if re.search(pattern, name, re.IGNORECASE)]
    if len(found) != 1:
        raise InputError(
            f"Expected one characteristic like '{pattern.replace('.?', ' ')}' in {series.name}; "
            f"found {name_some(series.samples, 20)}."
        )
    return series.samples[found[0]].astype("string")


def _copies(arrays: pd.DataFrame, earlier: pd.DataFrame) -> np.ndarray:
    """Which arrays are among the earlier ones: under the same name, or with the same values."""
    some_probes = arrays.columns[::10]
    both = pd.concat([arrays[some_probes], earlier[some_probes]])
    correlations = np.corrcoef(both - both.mean())[: len(arrays), len(arrays) :]
    return arrays.index.isin(earlier.index) | (correlations.max(axis=1) > SAME_ARRAY)
