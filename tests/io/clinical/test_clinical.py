import numpy as np
import pandas as pd
import pytest

from lymphlib import InputError
from lymphlib.io import read_clinical
from lymphlib.io.tables.features import as_covariate

SAMPLES = ["P-1", "P-2", "P-3", "P-4"]
EXPECTED = [[2, 1], [0.5, 0], [np.nan, np.nan], [4, 1]]
FORMS = {
    "years and words": "id,OS.years,OS.status\nP-1,2,Dead\nP-2,0.5,Alive\nP-4,4,DEAD\n",
    "another order, with strangers": "id,years,event\nP-4,4,1\nQ,1,1\nP-2,.5,0\nP-1,2,1\n",
    "days": "id,time (days),dead\nP-1,730.5,TRUE\nP-2,182.625,FALSE\nP-4,1461,TRUE\n",
    "decimal commas": "id;FollowUpYears;status\nP-1;2;1\nP-2;0,5;0\nP-4;4;1\n",
    "ids mangled by R": '"years" "status"\n"P.1" 2 1\n"P.2" 0.5 0\n"P.4" 4 1\n',
    "ids in a later column": "n,code,years,status\n1,p-1,2,1\n2,p-2,0.5,0\n3,p-4,4,1\n",
    "a row pasted twice": "id,years,status\nP-1,2,1\nP-1,2,1\nP-2,0.5,0\nP-4,4,1\n",
    "other endpoints": "id,age years,PFS years,PFS status,OS years,OS status\n"
    "P-1,60,1,1,2,1\nP-2,70,0.1,1,0.5,0\nP-4,50,3,1,4,1\n",
    "cBioPortal": "#Patient\tSurvival\tStatus\n#STRING\tNUMBER\tSTRING\n#1\t1\t1\n"
    "PATIENT_ID\tOS_MONTHS\tOS_STATUS\nP-1\t24\t1:DECEASED\nP-2\t6\t0:LIVING\nP-4\t48\t1:DECEASED\n",
    "TCGA": "id,vital_status,days_to_death,days_to_last_follow_up\n"
    "P-1,Dead,730.5,\nP-2,Alive,,182.625\nP-4,Dead,1461,100\n",
    "GDC's gaps": "case_submitter_id,vital_status,days_to_death,days_to_last_follow_up\n"
    "P-1,Dead,730.5,'--\nP-2,Alive,'--,182.625\nP-3,Not Reported,'--,'--\nP-4,Dead,1461,'--\n",
    "GEO, without a table": "!Series_title\tx\n!Sample_geo_accession\tG1\tG2\tG4\n"
    "!Sample_title\tP-1\tP-2\tP-4\n"
    "!Sample_characteristics_ch1\tClinical info: Follow up status: DEAD\t"
    "Clinical info: Follow up years: 0.5\tFollow up years: 4; Follow up status: DEAD\n"
    "!Sample_characteristics_ch1\tClinical info: Follow up years: 2\t"
    "Clinical info: Follow up status: ALIVE\t\n",
}


def outcomes(path, samples=SAMPLES, **options):
    return read_clinical(path, samples, **options)[["time", "event"]]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_survival(save, form):
    np.testing.assert_allclose(outcomes(save(FORMS[form])), EXPECTED)


SETTLED = {
    "no unit": ("id,time,status", "1,0,1", "--time-unit", {"time_unit": "years"}),
    "R's 1 and 2": ("id,years,status", "2,1,2", "--dead", {"dead": "2"}),
    "censored": ("id,years,censored", "0,1,0", "--dead", {"dead": "0"}),
    "other words": ("id,years,status", "tot,lebt,tot", "--dead", {"dead": "tot"}),
}


@pytest.mark.parametrize("case", SETTLED)
def test_what_is_unclear_names_the_option_that_settles_it(save, case):
    header, statuses, option, answer = SETTLED[case]
    rows = zip(["P-1,2", "P-2,0.5", "P-4,4"], statuses.split(","), strict=True)
    path = save("\n".join([header, *map(",".join, rows)]))
    with pytest.raises(InputError, match=option):
        outcomes(path)
    np.testing.assert_allclose(outcomes(path, **answer), EXPECTED)


BAD = {
    "times for events": ("id,years,event\nP-1,1,2.5\nP-2,0,7\nP-3,1,9\nP-4,1,4\n", "like times"),
    "days called years": ("id,years,status\nP-1,730,1\n", "over 100 years for P-1"),
    "a negative time": ("id,years,status\nP-1,-1,1\n", "negative"),
    "two rows for one": (
        "id,years,status\nP-1,1,1\nP-1,2,1\n",
        "more than once: P-1.*differ in years",
    ),
    "other patients": ("id,years,status\nX,1,1\n", "names the samples"),
    "two follow-ups": ("id,years,months,status\nP-1,1,12,1\n", "--time"),
    "no time for the dead": ("id,years,status\nP-1,,1\nP-2,3,0\n", "all of the dead"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_input_is_refused_by_name(save, fault):
    with pytest.raises(InputError, match=BAD[fault][1]):
        outcomes(save(BAD[fault][0]))


def test_a_stated_unit_may_not_contradict_the_header(save):
    with pytest.raises(InputError, match="says years"):
        outcomes(save(FORMS["years and words"]), time_unit="days")


def test_a_missing_status_is_no_survivor(save):
    assert outcomes(save("id,years,status\nP-1,2,\nP-2,1,1\n"))["event"].isna()["P-1"]


def test_numeric_ids_are_not_matched_to_another_column(save):
    path = save("order,patient,years,status\n1,2,5,1\n2,9,6,0\n")
    np.testing.assert_array_equal(outcomes(path, ["001", "002"])["time"], [np.nan, 5])


def test_tcga_tumours_find_their_patients(save):
    path = save("id,years,status\nTCGA-AA-0002,6,0\nTCGA-AA-0001,5,1\nTCGA-AA-0003,7,1\n")
    tumours, normal = ["TCGA-AA-0001-01A-11R", "TCGA.AA.0002.01"], "TCGA-AA-0001-11A"
    twins = ["TCGA-AA-0003-01A", "TCGA-AA-0003-01B"]
    found = outcomes(path, [*tumours, normal, *twins])["time"]
    np.testing.assert_array_equal(found, [5, 6, np.nan, 7, 7])


def test_a_table_of_groups_needs_no_survival(save):
    table = read_clinical(save("id,subtype\nP-2,ABC\nP-1,GCB\n"), SAMPLES[:2])
    assert list(table["subtype"]) == ["GCB", "ABC"]
    assert "time" not in table


def three_patients(save, header, *columns):
    rows = zip(["P-1", "P-2", "P-4"], *(column.split() for column in columns), strict=True)
    return save("\n".join([f"id,{header}", *map(",".join, rows)]))


@pytest.mark.parametrize("other", ["EBV_status", "CNS_STATUS", "MYC status", "outcome", "fate"])
def test_the_status_of_something_else_is_never_death(save, other):
    alone = read_clinical(three_patients(save, f"OS_MONTHS,{other}", "24 6 48", "0 1 1"), SAMPLES)
    assert "event" not in alone
    assert "No column gives vital status" in alone.attrs["notes"][-1]
    path = three_patients(save, f"OS_MONTHS,{other},Mortality", "24 6 48", "0 1 1", "1 0 1")
    np.testing.assert_allclose(outcomes(path), EXPECTED)


def test_a_status_under_any_name_can_be_named_or_can_say_dead(save):
    path = three_patients(save, "years,fate", "2 0.5 4", "1 0 1")
    np.testing.assert_allclose(outcomes(path, event="FATE", dead=1), EXPECTED)
    path = three_patients(save, "years,fate", "2 0.5 4", "dead alive dead")
    np.testing.assert_allclose(outcomes(path), EXPECTED)


@pytest.mark.parametrize("other", ["time_to_treatment_years", "storage time (years)"])
def test_the_time_to_something_else_is_never_overall_survival(save, other):
    path = three_patients(save, f"{other},status", "2 0.5 4", "1 0 1")
    with pytest.raises(InputError, match="--time"):
        outcomes(path)
    assert read_clinical(path, time=other).attrs["endpoint"] == f"Time to event ({other})"


def test_an_endpoint_has_its_own_name_and_its_own_status(save):
    header = "OS_MONTHS,OS_STATUS,DFS_MONTHS,DFS_STATUS"
    path = three_patients(
        save, header, "30 9 60", "0 0 1", "24 6 48", "1:Recurred 0:DiseaseFree 1:Recurred"
    )
    table = read_clinical(path, SAMPLES, time="DFS_MONTHS")
    np.testing.assert_allclose(table[["time", "event"]], EXPECTED)
    assert table.attrs["endpoint"] == "Disease-free survival"
    assert "deaths" not in " ".join(table.attrs["notes"])
    path = three_patients(save, "PFS_months,OS_status", "24 6 48", "0 0 1")
    with pytest.raises(InputError, match="--event"):
        outcomes(path, time="PFS_months")


def test_a_follow_up_of_minus_infinity_is_a_gap(save):
    path = save("id,years,status\nP-1,2,1\nP-2,0.5,0\nP-3,-Inf,\nP-4,4,1\n")
    np.testing.assert_allclose(outcomes(path), EXPECTED)


@pytest.mark.parametrize("order", [1, -1])
def test_tables_of_samples_and_of_patients_join_on_the_patient(order):
    samples = pd.DataFrame({"PATIENT_ID": list("abcd"), "SAMPLE_ID": SAMPLES, "SITE": "node"})
    patients = pd.DataFrame(
        {"PATIENT_ID": list("dbaz"), "OS_MONTHS": [48, 6, 24, 1], "OS_STATUS": [1, 0, 1, 1]}
    )
    table = read_clinical([samples, patients.assign(SITE="Leeds")][::order], SAMPLES)
    np.testing.assert_allclose(table[["time", "event"]], EXPECTED)
    assert list(table["SITE"]) == ["node"] * 4
    assert table["SITE (the table)"].count() == 3


def test_two_tables_of_samples_join_on_the_sample():
    first = pd.DataFrame({"id": ["P-1", "P-2"], "years": [2, 0.5], "status": [1, 0]})
    second = pd.DataFrame({"id": ["P-4"], "years": [4], "status": [1]})
    np.testing.assert_allclose(outcomes([first, second]), EXPECTED)


@pytest.mark.parametrize("marks", [",.", ".,"])
def test_thousands_marks_in_follow_up_and_in_a_covariate(save, marks):
    days, ldh = [30, 450, 1014, 2200, 700, 3100], [210.5, 1052.25, 330.75, 95.5, 2400.5, 180.25]
    rows = [f"P{n}\t{days[n]:,}\t{n % 2}\t{ldh[n]:,}\t{days[n]:,}\n" for n in range(6)]
    body = "".join(rows).translate(str.maketrans(",.", marks))
    table = read_clinical(save("id\tos_days\tstatus\tldh\tplatelets\n" + body))
    assert (table["time"] * 365.25).round().tolist() == days
    assert as_covariate(table["ldh"]).tolist() == ldh
    assert as_covariate(table["platelets"]).tolist() == days


@pytest.mark.parametrize(
    ("mark", "decimal", "meant"),
    [(".", "point", 1.014), (".", "comma", 1014), (",", "point", 1014), (",", "comma", 1.014)],
)
def test_a_covariate_whose_mark_could_be_either_is_asked_about(save, mark, decimal, meant):
    path = save(f"id\tldh\nA\t450\nB\t1{mark}014\nC\t700\n")
    with pytest.raises(InputError, match="--decimal"):
        read_clinical(path)
    assert as_covariate(read_clinical(path, decimal=decimal)["ldh"]).tolist() == [450, meant, 700]


def test_invisible_characters(save):
    table = read_clinical(save("id,site\nA,lymph\xa0node\nB,lymph node\n"))
    assert table["site"].nunique() == 1
    with pytest.raises(InputError, match="zero bytes"):
        read_clinical(save("id,site\nA,skin\0\nB,node\n"))


def test_a_few_impossible_follow_ups_are_named_and_left_out():
    years = [-0.01, 999, *range(1, 19)]
    table = pd.DataFrame({"id": [f"P{n}" for n in range(20)], "years": years, "dead": [0, 1] * 10})
    found = read_clinical(table)
    assert list(found.index[found["time"].isna()]) == ["P0", "P1"]
    assert "for P0, P1. Survival leaves them out" in " ".join(found.attrs["notes"])
    with pytest.raises(InputError, match="in years"):  # They are months.
        read_clinical(table.assign(years=np.linspace(1, 103, 20)))


def test_a_data_frames_text_comes_back_as_it_was():
    table = pd.DataFrame({"id": list("abc"), "ldh": ["1,014", "2,500", "3,125"]})
    assert list(read_clinical(table, survival=False)["ldh"]) == list(table["ldh"])
