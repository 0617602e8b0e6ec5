import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lymphlib import InputError
from lymphlib.io import read_clinical

NUMBERS = ["1", "2", "3", "4"]
GROUPS = list("wxyz")


def groups(table, samples, **options):
    return list(read_clinical(table, samples, survival=False, **options)["group"])


@pytest.mark.parametrize(
    ("counter", "header", "spelling"),
    [
        ("ID", "sample", "{}"),
        ("No", "Biopsy", "{}"),
        ("", "Biopsy", "{}"),
        ("ID", "code", "B{}"),
        ("patient", "sample", "B{}"),
    ],
)
def test_a_row_counter_is_not_taken_for_the_samples_numbers(counter, header, spelling):
    ids = list(map(spelling.format, [3, 1, 4, 2]))
    table = pd.DataFrame({counter: NUMBERS, header: ids, "group": list("ywzx")})
    with pytest.raises(InputError, match=f"{header}.*--id-column"):
        groups(table, NUMBERS)
    assert groups(table, NUMBERS, id_column=header, id_pattern="[0-9]+") == GROUPS


def test_the_note_names_the_column_and_rs_row_numbers_are_no_rival():
    table = pd.DataFrame({"": NUMBERS, "sample": [3, 1, 4, 2], "group": list("ywzx")})
    assert groups(table, NUMBERS) == GROUPS
    assert "by its column sample" in read_clinical(table, NUMBERS).attrs["notes"][0]


def test_a_table_of_pairs_is_a_question():
    table = pd.DataFrame({"tumour": ["T1", "T2"], "normal": ["N1", "N2"], "group": ["w", "x"]})
    with pytest.raises(InputError, match="--id-column"):
        groups(table, ["T1", "T2", "N1", "N2"])


def test_a_patient_named_after_their_first_sample_is_no_rival():
    samples = ["P1", "P1_R", "P2", "P3"]
    table = pd.DataFrame({"patient": ["P1", "P1", "P2", "P3"], "name": samples, "group": GROUPS})
    assert groups(table, samples) == GROUPS


@settings(max_examples=10)
@given(st.permutations(range(4)))
def test_a_pattern_joins_on_part_of_each_name_and_a_failed_join_suggests_it(order):
    samples = ["Lab_648T", "Lab_64T", "Lab_007T", "Lab_8T"]
    table = pd.DataFrame({"id": [648, 64, 7, 8], "group": GROUPS}).iloc[list(order)]
    table = table.reset_index(drop=True)
    with pytest.raises(InputError, match=r'--id-pattern "\[0-9\]\+" would pair 4'):
        groups(table, samples)
    assert groups(table, samples, id_pattern=r"\d+") == GROUPS


@pytest.mark.parametrize(
    ("samples", "ids", "pattern"),
    [
        (["1T", "1N"], ["1", "2"], r"\d+"),
        (["1T", "2T"], ["A1", "B1"], r"\d+"),
        (["1"], ["1", "2"], "("),
    ],
)
def test_a_pattern_must_be_sound_and_pair_one_to_one(samples, ids, pattern):
    with pytest.raises(InputError, match="--id-pattern"):
        groups(pd.DataFrame({"id": ids, "group": "w"}), samples, id_pattern=pattern)


@pytest.mark.parametrize(
    "path",
    ["/bam/{}Aligned.sortedByCoord.out.bam", r"C:\bam\{}.bam", "{}.sorted.cram", "{}/hits.bam"],
)
def test_a_bams_path_stands_for_its_sample(path):
    ids = ["S1", "S1_relapse", "S11", "S2.rep1"]
    assert groups(pd.DataFrame({"id": ids, "group": GROUPS}), list(map(path.format, ids))) == GROUPS


def test_a_bam_without_a_row_does_not_take_its_namesakes():
    table = pd.DataFrame({"id": ["S1", "S2"], "group": ["w", "x"]})
    assert pd.isna(groups(table, ["S1_relapse.bam", "S2.bam"])).tolist() == [True, False]


def test_an_aliquot_finds_the_row_of_its_own_sample():
    ids = ["TCGA-ZZ-0001-01", "TCGA-ZZ-0001-06"]
    table = pd.DataFrame({"PATIENT_ID": "TCGA-ZZ-0001", "SAMPLE_ID": ids, "group": ["w", "x"]})
    assert groups(table, [f"{name}A-11D" for name in ids]) == ["w", "x"]


def test_ids_that_became_decimal_numbers_still_join():
    assert (
        groups(pd.DataFrame({"id": [4.0, 3.0, 2.0, 1.0], "group": GROUPS[::-1]}), NUMBERS) == GROUPS
    )


def test_groups_that_differ_only_in_case_are_one():
    table = pd.DataFrame({"id": list("abcd"), "group": ["abc", "ABC", "ABC", "Gcb"]})
    assert groups(table, list("abcd")) == ["ABC", "ABC", "ABC", "Gcb"]


def test_the_output_of_classify_is_a_table_beside_others():
    calls = pd.DataFrame({"sample": ["'-a", "b"], "p_abc": [0.99, 0.01], "call": ["ABC", "GCB"]})
    patients = pd.DataFrame({"patient_id": ["b", "-a"], "os_years": [1, 2], "os_status": [1, 0]})
    found = read_clinical([patients, calls], ["-a", "b"])
    assert found[["call", "time"]].to_numpy().tolist() == [["ABC", 2], ["GCB", 1]]
