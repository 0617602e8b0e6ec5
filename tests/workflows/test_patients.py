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
    with pytest.raises(InputError, match=r"^--time-unit goes with --clinical"):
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


def test_a_patient_dies_once_and_in_one_group(table):
    table["PATIENT_ID"] = ["twice", "twice", "torn", *table.index[3:-1], "torn"]
    notes = Notes()
    patients = patients_of(table, notes, time="PFS_months")
    assert "the 80 samples come from 78 patients" in " ".join(notes)
    once = patients.outcomes_once(table["group"], notes)
    assert list(once.index[once["time"].isna()]) == ["S1", "S2", "S79"]
    assert "1 patient with samples in several groups: S2, S79" in notes[-1]
    first = patients.one_sample_each(notes)
    assert list(table.index.difference(first.samples)) == ["S1", "S79"]
    assert first.outcomes["time"].count() == first.ids.nunique() == 78


@pytest.mark.parametrize(
    ("header", "values", "options", "n_patients"),
    [
        ("Subject", "P1 P1 p2 P2 P3 P3", {}, 3),
        ("patient_id", "a a b b NA NA", {}, 4),
        ("case", "0 0 0 1 1 1", {}, 6),
        ("Patient", "yes yes yes no no no", {}, 6),
        ("cell line", "a a b b c c", {}, 6),
        ("cell line", "a a b b c c", {"patient": "Cell_Line"}, 3),
        ("patient_id", "1 2 3 1 2 3", {"patient": "sample"}, 6),
    ],
)
def test_which_samples_are_one_patients(table, header, values, options, n_patients):
    six = table.head(6).assign(**{header: values.split()})
    assert patients_of(six, **options).ids.nunique() == n_patients


def test_two_columns_that_could_name_the_patients_are_a_question(table):
    six = table.head(6).assign(patient_id=list("aabbcc"), subject_id=list("xxyyzz"))
    assert patients_of(six).ids.nunique() == 3
    with pytest.raises(InputError, match="--patient"):
        patients_of(six.assign(subject_id=list("xyxyzz")))


def test_tcga_barcodes_name_their_patients_without_a_table():
    samples = pd.Index(["TCGA-ZZ-0001-06A", "TCGA.ZZ.0001.01A.11D", "TCGA-ZZ-0002-01A", "other"])
    ids = read_patients(samples, ClinicalOptions(), Notes()).ids
    assert list(ids) == ["TCGA-ZZ-0001", "TCGA-ZZ-0001", "TCGA-ZZ-0002", "other"]


def test_listed_patients_without_a_sample_can_be_added(table):
    table["patient"] = [*table.index[:-2], "S0", "S77"]  # Two more samples of known patients.
    options = ClinicalOptions(clinical=table, time="PFS_months", where="IPI=3")
    patients = read_patients(table.index[:70], options, Notes())
    assert list(patients.unmatched) == ["S73"]
    more = read_patients(table.index[:70], options, Notes(), add_unmatched=True)
    assert list(more.samples) == [*patients.samples, "S73"]
    assert more.outcomes.loc["S73", "time"] == table.loc["S73", "PFS_months"] / 12


def test_repeated_rows_are_one_unless_they_differ_in_what_is_used(table):
    lanes = pd.concat([table.assign(lane="L1"), table.assign(lane="L2")])
    patients = read_patients(table.index, ClinicalOptions(clinical=lanes), Notes())
    assert patients.column("group", "--groups").equals(table["group"])
    assert "lane" not in patients.features
    with pytest.raises(InputError, match="differ in lane"):
        patients.column("Lane", "--groups")
    with pytest.raises(InputError, match="differ in lane"):
        read_patients(table.index, ClinicalOptions(clinical=lanes, where="lane=L1"), Notes())


def test_curves_have_their_own_colours_and_an_axis_that_suits_the_follow_up(table):
    outcomes = patients_of(table, time="PFS_months").outcomes
    comparison = stats.compare_survival(outcomes, np.arange(80) % 10)
    ax = stats.plot_survival(comparison, Figure().subplots())
    curves = [line for line in ax.lines if not line.get_label().startswith("_")]
    assert len({line.get_color() for line in curves}) == 10
    assert ax.get_xlim() == pytest.approx((0, 20 / 12))
    assert ax.get_xlabel() == "Months"
    assert len(set(style.colours_for(range(100)).values())) == 100
