import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lymphlib import InputError, read_expression

WIDE = pd.DataFrame(
    np.random.default_rng(0).normal(8, 2, (6, 4)).round(2),
    pd.Index([f"P{n}" for n in range(6)], name="sample"),
    pd.Index(["MME", "BCL6", "ZNF2", "IRF4"], name="gene"),
)
LONG = WIDE.stack().rename("value").reset_index()
FORMS = {
    "sample first": LONG,
    "gene first": LONG[["gene", "sample", "value"]],
    "value first": LONG[["value", "gene", "sample"]],
    "melt's names": LONG.set_axis(["Var1", "Var2", "value"], axis=1),
    "a row counter": LONG.reset_index(names=""),
    "traits": LONG.assign(subtype="ABC", age=60, centre=np.repeat(["north", "south"], 12)),
    "ids beside symbols": LONG.assign(probe=np.tile(["1_at", "2_at", "3_at", "4_at"], 6)),
}


def assert_same(found, expected=WIDE):
    pd.testing.assert_frame_equal(found, expected, check_like=True)


@pytest.mark.parametrize("form", FORMS)
def test_a_long_table_gives_the_wide_one(save, form):
    assert_same(read_expression(save(FORMS[form].to_csv(index=False))))


def test_numbered_samples(save):
    numbered = LONG.assign(sample=LONG["sample"].str[1:])[["gene", "sample", "value"]]
    found = read_expression(save(numbered.to_csv(index=False)))
    assert_same(found, WIDE.rename(index=lambda name: name[1:]))


@settings(max_examples=20)
@given(st.permutations(range(24)), st.integers(0, 3))
def test_rows_come_in_any_order_and_a_missing_one_is_a_gap(order, missing):
    kept = LONG.iloc[order[missing:]].reset_index(drop=True)
    assert_same(read_expression(kept), kept.pivot(index="sample", columns="gene", values="value"))


def test_a_genes_probes_are_averaged_within_each_sample():
    second = LONG[LONG["gene"] == "MME"].assign(value=lambda rows: rows["value"] + 2)
    found = read_expression(pd.concat([LONG, second], ignore_index=True))
    assert_same(found, WIDE.assign(MME=WIDE["MME"] + 1))


@pytest.mark.parametrize("header", ["tpm", "pct_multimapped", "total score", "logFC"])
def test_a_second_column_of_numbers_is_a_question(save, header):
    path = save(LONG.assign(**{header: LONG["value"] + 1}).to_csv(index=False))
    with pytest.raises(InputError, match=f"numbers: value, {header}.*--value-column"):
        read_expression(path)
    assert_same(read_expression(path, value_column=header), WIDE + 1)
    assert_same(read_expression(path, ignore=header))


def test_a_number_for_each_sample_or_gene_is_a_trait():
    found = read_expression(LONG.assign(dose=np.repeat(np.arange(6) / 2, 4), gc=[0.4, 0.5] * 12))
    assert_same(found)
    assert "dose, gc" in " ".join(found.attrs["notes"])


@pytest.mark.parametrize(
    ("header", "values"), [("biopsy", ["a", "b"]), ("time", [0, 6]), ("Besuch", [1, 2])]
)
def test_a_column_that_tells_repeats_apart_is_a_question(header, values):
    first, second = (LONG.assign(**{header: value}) for value in values)
    table = pd.concat([first, second.assign(value=LONG["value"] + 2)], ignore_index=True)
    with pytest.raises(InputError, match=f"--sample-column '{header}'.*--ignore '{header}'"):
        read_expression(table, value_column="value")
    apart = read_expression(table, sample_column=["sample", header])
    assert apart.loc[f"P0 {values[1]}", "MME"] == WIDE.loc["P0", "MME"] + 2
    assert len(apart) == 12
    assert_same(read_expression(table, ignore=header), WIDE + 1)


def test_named_probes_of_one_gene_are_no_question():
    table = pd.concat([LONG.assign(probe=LONG["gene"] + end) for end in "ab"], ignore_index=True)
    assert_same(read_expression(table))


def test_a_wide_table_that_repeats_each_gene_is_a_question():
    wide = pd.concat([WIDE.T.add_suffix(f"_{n}") for n in range(4)], axis=1).reset_index()
    table = pd.concat([wide.assign(visit=visit) for visit in "ab"], ignore_index=True)
    with pytest.raises(InputError, match="for each visit"):
        read_expression(table)
    assert len(read_expression(table, ignore="visit")) == 24


def test_the_probes_of_a_few_patients_are_no_long_table():
    probes = pd.DataFrame(
        {
            "symbol": np.repeat(["MME", "BCL6", "IRF4", "LMO2"], 2),
            "family": np.repeat(["a", "b"], 4),
            "Patient": np.arange(8) + 0.5,
            "Relapse": np.arange(8) + 1.5,
        }
    )
    assert read_expression(probes)["MME"].to_dict() == {"Patient": 1.0, "Relapse": 2.0}


def test_detection_calls_do_not_split_a_patients_probes_into_samples():
    probes = pd.DataFrame(
        {
            "probe": [f"{n}_at" for n in range(8)],
            "symbol": np.repeat(["MME", "BCL6", "IRF4", "LMO2"], 2),
            "call": ["P", "A", "P", "A", "P", "A", "P", "P"],
            "P1": np.arange(8) + 0.5,
        }
    )
    assert read_expression(probes)["MME"].to_dict() == {"P1": 1.0}


def test_text_in_the_place_of_a_value_is_named(save):
    text = LONG.to_csv(index=False).replace(f",{WIDE.iloc[2, 1]}\n", ",<5\n")
    with pytest.raises(InputError, match="'<5'"):
        read_expression(save(text))


@pytest.mark.parametrize(("names", "kept"), [([711, 305, 48, 920], 1), (list("wxyz"), 0.6)])
def test_an_unknown_column_that_tells_a_genes_rows_apart_is_a_question(names, kept):
    rng = np.random.default_rng(0)
    genes = pd.Index([f"GENE{n}" for n in range(20)], name="gene")
    wide = pd.DataFrame(rng.normal(8, 1, (4, 20)), pd.Index(names, name="Akte"), genes)
    long = wide.stack().rename("value").sample(frac=kept, random_state=0).reset_index()
    with pytest.raises(InputError, match="--sample-column 'Akte'"):
        read_expression(long)
    found = read_expression(long, sample_column="Akte")
    assert len(found) == 4
    assert found.sum().sum() == pytest.approx(long["value"].sum())
    assert len(read_expression(long, ignore="Akte")) == 1


@pytest.mark.parametrize("gene", ["gene_name", "Gene Symbol", "description", "feature"])
@pytest.mark.parametrize("sample", ["sample_id", "cell_line"])
def test_a_long_table_under_any_headers_is_never_one_sample(save, gene, sample):
    text = LONG.set_axis([sample, gene, "tpm"], axis=1).to_csv(index=False)
    assert_same(read_expression(save(text)))


def test_a_column_of_detection_calls_for_each_sample_makes_no_long_table():
    wide = pd.concat([WIDE.add_suffix(n) for n in ["", "1", "2", "3"]], axis=1)
    table = wide.T.assign(call0=list("PA") * 8, call1=list("PPAA") * 4)
    assert_same(read_expression(table), wide)
