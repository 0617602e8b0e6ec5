import numpy as np
import pandas as pd
import pytest

from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import ClinicalOptions
from lymphlib.workflows.outcomes import compare_groups
from lymphlib.workflows.patients import read_patients


@pytest.fixture(scope="module")
def table():
    """Simulated: the north's patients die sooner and are mostly in arm b, which does nothing."""
    rng, turn = np.random.default_rng(0), np.arange(120)
    north = turn < 60
    columns = {
        "patient_id": [f"P{number}" for number in turn],
        "arm": np.where(north ^ (turn % 6 == 0), "b", "a"),
        "centre": np.where(north, "north", "south"),
        "age": rng.integers(40, 80, 120),
        "os_years": rng.exponential(np.where(north, 1, 6)).round(2) + 0.01,
        "os_status": rng.choice(["dead", "alive"], 120, p=[0.8, 0.2]),
    }
    return pd.DataFrame(columns).add_prefix("S", axis=0).rename_axis("sample")


def survival_of(table, batch=None, **options):
    notes = Notes()
    patients = read_patients(table.index, ClinicalOptions(clinical=table, **options), notes)
    return compare_groups(patients, table["arm"], notes, by="arm", batch=batch), " ".join(notes)


def test_a_difference_that_is_all_batch_is_none(table):
    assert survival_of(table)[0].comparison.logrank_p < 0.001
    survival, said = survival_of(table, table["centre"])
    assert survival.comparison.logrank_p > 0.05
    assert "no clear difference by arm within the batches of centre" in said
    assert "stratified by centre" in survival.methods().text


def test_groups_that_are_the_batches_are_not_compared(table):
    survival, said = survival_of(table, table["arm"])
    assert survival is None
    assert "Survival was not compared" in said


def test_replicates_of_a_patient_die_once(table):
    thrice = pd.concat([table.add_suffix(copy, axis=0) for copy in "abc"])
    assert survival_of(thrice)[0].finding() == survival_of(table)[0].finding()


def test_the_headline_gives_the_adjusted_ratio_and_the_patients(table):
    survival, said = survival_of(table, adjust="age")
    ratio, low, high = survival.adjusted.ratios.iloc[0, :3]
    assert "in 120 patients" in said
    assert f"is {ratio:.2f} ({low:.2f}–{high:.2f}) for b." in survival.finding()


def test_a_covariate_that_equals_the_groups_is_left_out(table):
    renamed = table.assign(drug=table["arm"].map({"a": "old", "b": "new"}))
    survival, said = survival_of(renamed, adjust=["drug", "age"])
    assert survival.adjusted.covariates == ["age"]
    assert "not adjusted for drug" in said
    assert survival_of(renamed, adjust="drug")[0].adjusted is None
