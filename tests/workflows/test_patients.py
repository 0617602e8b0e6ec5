"""The clinical steps that the workflows share."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from lymphlib import InputError, stats, style
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import ClinicalOptions
from lymphlib.workflows.outcomes import compare_groups
from lymphlib.workflows.patients import read_patients


@pytest.fixture
def table():
    """Simulated patients, of whom those in group a progress sooner."""
    rng = np.random.default_rng(0)
    group = np.repeat(["a", "b"], 40)
    columns = {
        "group": group,
        "Treatment": np.tile(["CHOP", "R-CHOP"], 40),
        "IPI": np.tile([0.0, 1, 2, 3, 4], 16),
        "PFS_months": rng.exponential(np.where(group == "a", 5, 15)).clip(0.1, 20).round(1),
        "progressed": rng.random(80) < 0.8,
    }
    return pd.DataFrame(columns, pd.Index([f"S{i}" for i in range(80)], name="sample"))


def patients_of(table, notes=None, **options):
    options = ClinicalOptions(clinical=table, **options)
    options.check()
    return read_patients(table.index, options, Notes() if notes is None else notes)


def survival_of(table, **options):
    patients = patients_of(table, time="PFS_months", event="progressed", **options)
    return compare_groups(patients, table.loc[patients.samples, "group"], Notes(), by="group")


def test_where_matches_whole_values_in_any_case_and_may_be_repeated(table):
    assert list(patients_of(table, where="treatment=chop").samples) == list(table.index[::2])
    both = patients_of(table, where=["Treatment = CHOP", "ipi=0"])
    assert list(both.samples) == list(table.index[::10])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "Treatment"}, "COLUMN=VALUE"),
        ({"where": "arm=CHOP"}, "--where.*no column 'arm'"),
        ({"where": "Treatment=ABVD"}, "It holds (R-)?CHOP, "),
        ({"adjust": "IPI"}, "need follow-up"),
        ({"time": "PFS_months", "adjust": "stage"}, "--adjust.*no column 'stage'"),
        ({"horizon": 0}, "above 0"),
    ],
)
def test_a_bad_option_is_refused_by_name(table, options, message):
    with pytest.raises(InputError, match=message):
        patients_of(table, **options)


def test_an_option_that_needs_a_clinical_table_says_so(table):
    with pytest.raises(InputError, match=r"^--time-unit needs --clinical"):
        ClinicalOptions(time_unit="days").check()
    with pytest.raises(InputError, match=r"^--where.*needs --clinical"):
        read_patients(table.index, ClinicalOptions(where="a=b"), Notes())


def test_progression_is_not_called_death_and_the_horizon_is_within_follow_up(table):
    survival = survival_of(table)
    assert survival.finding().startswith("Progression-free survival differs by group")
    assert "At 1 year:" in survival.finding()
    assert survival.tables()["survival"]["survival"].notna().all()
    assert "deaths" not in [*survival.tables()["survival"], *survival.comparison.summary()]
    assert "At 6 months:" in survival_of(table, horizon=0.5).finding()


def test_adjusting_counts_numbers_per_unit_and_text_by_category(table):
    terms = survival_of(table, adjust=["ipi", "Treatment"]).tables()["adjusted"].index
    assert list(terms) == ["b against a", "IPI, per unit", "Treatment: R-CHOP against CHOP"]


def test_a_patient_with_two_samples_does_not_die_twice(table):
    table["PATIENT_ID"] = ["twice", "twice", *table.index[2:]]
    notes = Notes()
    assert patients_of(table, notes, time="PFS_months").outcomes["time"].count() == 78
    assert "several samples: twice" in notes[-1]
    one_each = patients_of(table, time="PFS_months", where="Treatment=CHOP")
    assert one_each.outcomes["time"].count() == 40


def test_curves_have_their_own_colours_and_an_axis_that_suits_the_follow_up(table):
    outcomes = patients_of(table, time="PFS_months").outcomes
    comparison = stats.compare_survival(outcomes, np.arange(80) % 10)
    ax = stats.plot_survival(comparison, Figure().subplots())
    curves = [line for line in ax.lines if not line.get_label().startswith("_")]
    assert len({line.get_color() for line in curves}) == 10
    assert ax.get_xlim() == pytest.approx((0, 20 / 12))
    assert ax.get_xlabel() == "Months"
    assert len(set(style.colours_for(range(100)).values())) == 100
