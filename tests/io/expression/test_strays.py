"""Columns that are no samples or no genes, under any name; and real ones that must stay."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lymphlib import InputError, read_expression
from lymphlib.datasets import load_lenz

RNG = np.random.default_rng(0)
N = 120
LOGS = pd.DataFrame(
    RNG.normal(8, 2, (N, 1)) + RNG.normal(0, 0.7, (N, 12)),
    pd.Index([f"GENE{n}" for n in range(N)], name="gene"),
    [f"P{n}" for n in range(12)],
).round(2)
TABLES = {
    "logs": LOGS,
    "ratios": LOGS.sub(LOGS.mean(axis=1), axis=0),
    "linear": 2**LOGS,
    "counts": (2**LOGS * RNG.uniform(0.3, 3, 12)).round(),
}
STRAYS = {
    "a percentage": lambda table: RNG.uniform(35, 65, N).round(1),
    "a position": lambda table: RNG.integers(10**6, 10**8, N),
    "a constant": lambda table: 100,
    "a flag": lambda table: RNG.integers(0, 2, N),
}


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_names=False)


@pytest.mark.parametrize("stray", STRAYS)
@pytest.mark.parametrize("scale", TABLES)
def test_a_column_unlike_the_samples_in_name_and_values_is_set_aside(scale, stray):
    table = TABLES[scale]
    found = read_expression(table.assign(Anteil=STRAYS[stray](table)))
    assert_same(found, read_expression(table))
    assert "1 column unlike the samples: Anteil" in " ".join(found.attrs["notes"])


@pytest.mark.parametrize("scale", ["logs", "counts"])
@pytest.mark.parametrize("summary", ["mean", "sum"])
def test_a_summary_of_the_samples_is_none_of_them(scale, summary):
    table = TABLES[scale]
    summed = table.assign(Mittel=table.agg(summary, axis=1))
    assert_same(read_expression(summed), read_expression(table))


@pytest.mark.parametrize("scale", ["logs", "counts"])
@pytest.mark.parametrize("summary", ["mean", "median", "max", "min", "std"])
def test_a_summary_under_a_samples_name_is_a_question(scale, summary):
    table = TABLES[scale]
    with pytest.raises(InputError, match="--ignore 'P12'"):
        read_expression(table.assign(P12=table.agg(summary, axis=1).round(2)))


def test_groups_means_among_counts_are_a_question():
    counts = TABLES["counts"].iloc[:, :6]
    means = {f"Group{n}": counts.iloc[:, n::2].mean(axis=1) for n in (0, 1)}
    with pytest.raises(InputError, match="Group0, Group1"):
        read_expression(counts.assign(**means))


def test_a_sample_that_was_pasted_twice_is_no_summary():
    assert len(read_expression(LOGS.assign(P12=LOGS["P3"]))) == 13


@settings(max_examples=20)
@given(st.text("abcxyzÄé_ %", min_size=2).map(str.strip).filter(bool), st.integers(0, 12))
def test_a_stray_column_may_have_any_name_and_place(name, place):
    table = LOGS.copy()
    table.insert(place, name, np.linspace(35, 65, N))
    assert_same(read_expression(table), LOGS.T)


UNNUMBERED = LOGS.set_axis([letter * 3 for letter in "ABCDEFGHIJKL"], axis=1)
DOUBTFUL = {
    "odd values under a sample's name": (LOGS, "P99", RNG.uniform(35, 65, N)),
    "a shuffled sample": (LOGS, "P99", RNG.permutation(LOGS["P0"])),
    "a sample's values under an odd name": (LOGS, "Pool", LOGS["P0"] + RNG.normal(0, 0.5, N)),
    "high values, under a name with a digit": (LOGS, "log2_top", LOGS.iloc[:, :2].max(axis=1)),
    "odd values among names without a pattern": (UNNUMBERED, "gc", RNG.uniform(35, 65, N)),
    "an average among such names": (UNNUMBERED, "avg", LOGS.mean(axis=1)),
}


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("case", DOUBTFUL)
def test_a_doubtful_column_is_a_question_that_both_options_answer(case, turned):
    clean, name, values = DOUBTFUL[case]
    table = clean.assign(**{name: values})
    table, side = (table.T, "columns") if turned else (table, "rows")
    with pytest.raises(InputError, match=f"--ignore '{name}'.*--keep"):
        read_expression(table, genes_in=side)
    assert_same(read_expression(table, genes_in=side, ignore=name), clean.T)
    assert name in read_expression(table, genes_in=side, keep=name, scale="log").index


def test_two_columns_for_each_sample_are_a_question():
    both = TABLES["counts"].add_suffix("_a").join(TABLES["linear"].add_suffix("_b"))
    with pytest.raises(InputError, match="P0_b"):
        read_expression(both)
    assert read_expression(both, ignore="*_b").attrs["scale"] == "counts"


def test_a_name_that_is_not_in_the_table_is_noted():
    assert "is called gc." in " ".join(read_expression(LOGS, ignore="gc").attrs["notes"])


def test_a_lone_sample_of_another_series_stays():
    assert len(read_expression(LOGS.rename(columns={"P3": "Control1", "P4": "P4_repeat"}))) == 12


def test_poor_samples_stay():
    counts = TABLES["counts"].assign(P3=RNG.poisson(TABLES["counts"]["P3"] / 300))
    noisy = LOGS.assign(P3=LOGS["P3"] + RNG.normal(-3, 3, N))
    assert len(read_expression(counts)) == len(read_expression(noisy)) == 12


def test_no_part_of_a_real_cohort_is_doubted():
    logs, rng = load_lenz().expression, np.random.default_rng(1)
    for n_samples, n_genes in [(3, 500), (6, 20), (12, 50), (40, 22), (26, 500)]:
        part = logs.sample(n_samples, random_state=rng).sample(n_genes, axis=1, random_state=rng)
        unnumbered = [f"{chr(65 + n % 26)}{chr(65 + n // 26)}x" for n in range(n_samples)]
        for table in [part, part.set_axis(unnumbered), part - part.mean()]:
            assert read_expression(table, genes_in="columns", scale="log").shape == part.shape


@pytest.mark.parametrize("gene", ["OSTalpha", "OSTalpha|200931", "OSTbeta", "AGER", "OS9", "Rin1"])
def test_a_gene_is_no_trait(gene):
    assert gene in read_expression(LOGS.rename(index={"GENE0": gene})).columns


def test_a_genes_title_may_hold_a_traits_word():
    table = LOGS.rename(index="protein {}".format).rename(index={"protein GENE0": "cell death 1"})
    assert_same(read_expression(table), table.T)


@pytest.mark.parametrize(
    ("scale", "name", "values"),
    [("logs", "WBC", np.arange(12) % 9), ("counts", "BMI", np.arange(12) + 20.5),
     ("counts", "Alter", np.arange(50, 62)), ("logs", "DV200", np.arange(50, 62)),
     ("logs", "SUVmax", np.linspace(5.1, 11.3, 12))],
)  # fmt: skip
def test_an_unknown_trait_among_the_genes_is_a_question(scale, name, values):
    table = TABLES[scale].T
    with pytest.raises(InputError, match=f"unlike the other genes: {name}"):
        read_expression(table.assign(**{name: values}))
    assert_same(
        read_expression(table.assign(**{name: values}), ignore=name), read_expression(table)
    )


def test_a_centred_score_among_positive_genes_is_a_question():
    genes = LOGS.T.iloc[:, :4].set_axis(["MME", "MYC", "BCL6", "IRF4"], axis=1)
    table = genes.assign(PC1=np.linspace(-5.5, 5.4, 12))
    with pytest.raises(InputError, match="unlike the other genes: PC1"):
        read_expression(table)
    assert "PC1" in read_expression(table - table.mean()).columns


def test_one_positive_gene_casts_no_doubt_on_ratios():
    table = TABLES["ratios"].T.assign(MYC=np.linspace(0.1, 2, 12))
    assert_same(read_expression(table), table)


def test_a_sample_that_had_only_traits_is_left_out():
    table = LOGS.T.assign(years=3.5)
    table.iloc[0, :-1] = np.nan
    assert_same(read_expression(table), LOGS.T.iloc[1:])


def test_a_first_column_of_numbers_among_counts_is_a_question(save):
    counts = TABLES["counts"].T.astype(int)
    named = counts.set_axis(pd.Index(RNG.permutation(12) + 1000, name="Akte").astype(str))
    path = save(named.to_csv())
    with pytest.raises(InputError, match=r"--sample-column 'Akte'.*--keep 'Akte'"):
        read_expression(path)
    assert_same(read_expression(path, sample_column="Akte"), read_expression(named))
    assert "Akte" in read_expression(path, keep="Akte", genes_in="columns").columns


def test_several_columns_may_name_the_samples_together():
    table = LOGS.T.assign(patient=list("AABBCCDDEEFF"), visit=[1, 2] * 6).reset_index(drop=True)
    with pytest.raises(InputError, match="--sample-column"):
        read_expression(table)
    found = read_expression(table, sample_column=["patient", "visit"])
    assert list(found.index[:3]) == ["A 1", "A 2", "B 1"]


def test_a_patients_number_is_no_gene_among_counts():
    table = TABLES["counts"].T.assign(HOSPNO=np.arange(12) * 7919 + 3_000_000)
    with pytest.raises(InputError, match="unlike the other genes: HOSPNO"):
        read_expression(table)
