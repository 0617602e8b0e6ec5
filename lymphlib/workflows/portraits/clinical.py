"""The subtypes of `lymphlib portraits` against every column of the clinical table."""

from dataclasses import dataclass

import pandas as pd

from lymphlib import portraits as method
from lymphlib import stats
from lymphlib.errors import InputError, name_some
from lymphlib.io.tables.features import as_covariate
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.patients import Patients

MOST_GRADES = 10  # A column with more different numbers is a measurement.
SURE = 0.001  # In a small table, a subtype can coincide with a column by chance.


@dataclass(frozen=True, eq=False)
class ClinicalTests:
    """A row of `tests` for each column, and sentences on any that `coincides` with a subtype."""

    tests: pd.DataFrame
    coincides: list[str]


def compare_columns(
    subtypes: pd.Series, patients: Patients, notes: Notes, seed: int, jobs: int | None
) -> ClinicalTests | None:
    """Fisher's test for categories, and Kruskal and Wallis's for measurements.

    Of a patient's samples, one is drawn at random. The first would often be of one kind in all.
    """
    subtypes = subtypes.dropna()
    ids = patients.ids[subtypes.index]
    if ids.duplicated().any():
        subtypes = subtypes[ids.sample(frac=1, random_state=seed).drop_duplicates().index]
        notes.tell("The tests of the subtypes took one sample of each patient, at random.")
    rows, coincides, untested = {}, [], []
    for name, column in patients.features.loc[subtypes.index].items():
        values = column.dropna()
        if values.eq(ids[values.index]).all() and len(values):  # The patients' own names.
            continue
        numbers = _measurements(values)
        if subtypes[values.index].nunique() < 2:
            untested.append(name)
        elif numbers is not None:
            rows[name] = _rank_test(numbers, subtypes)
        elif 2 <= values.nunique() < len(values):
            counts = pd.crosstab(values, subtypes)
            test = stats.fisher_test(counts, random_state=seed, n_jobs=jobs)
            rows[name] = (len(values), test.p, test.exact, "Fisher")
            if test.p < SURE:
                coincides += _coincidence(counts)
        elif not values.index.equals(pd.Index(values)):  # The samples' own names need no word.
            untested.append(name)
    if untested:
        notes.tell(
            "These columns were not tested, as they hold one value, a new one for every sample, "
            f"or values for one subtype only: {name_some(untested, len(untested))}."
        )
    if not rows:
        return None
    tests = pd.DataFrame(rows.values(), list(rows), ["patients", "p", "exact", "test"])
    tests = tests.assign(q=stats.q_values(tests["p"])).rename_axis("feature")
    listed = [f"{name} {p:.2g}" for name, p in tests["p"].sort_values().items()]
    if coincides:
        coincides.append(
            "So the subtypes may only repeat what the clinical table says. If such a column marks "
            "a batch, remove it with --batch."
        )
    notes.tell(f"P against the subtypes: {name_some(listed)}.", *coincides)
    return ClinicalTests(tests, coincides)


def _measurements(values: pd.Series) -> pd.Series | None:
    try:
        numbers = as_covariate(values).dropna()
    except InputError:  # Numbers among words, such as the names of runs, are categories.
        return None
    is_measurement = pd.api.types.is_numeric_dtype(numbers) and numbers.nunique() > MOST_GRADES
    return numbers if is_measurement else None


def _rank_test(numbers: pd.Series, subtypes: pd.Series) -> tuple[int, float, bool, str]:
    from scipy.stats import kruskal

    samples = [values for _, values in numbers.groupby(subtypes)]
    p = kruskal(*samples).pvalue if len(samples) > 1 else 1.0
    return len(numbers), float(p), False, "Kruskal-Wallis"


def _coincidence(counts: pd.DataFrame) -> list[str]:
    match = method.coincidence(counts)
    if match is None:
        return []
    values, subtypes = match
    both = counts.loc[values, subtypes].to_numpy().sum()
    either = counts.loc[values].to_numpy().sum() + counts[subtypes].to_numpy().sum() - both
    who = f"Subtype {subtypes[0]} coincides"
    if len(subtypes) > 1:
        who = f"Subtypes {name_some(subtypes)} together coincide"
    return [
        f"{who} with {counts.index.name} = {name_some(values, 4)}: of the {either:,} samples that "
        f"have either, {both:,} have both."
    ]
