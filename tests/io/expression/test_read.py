import csv
import gzip
import re

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lymphlib import InputError, read_expression
from lymphlib.io.expression.draft import Hints
from lymphlib.io.expression.read import read_cohorts
from lymphlib.io.tables import _fast, columns, text

GENES = ["BCL6", "MME", "SEPT2", "MARCH5", "IRF4", "C1orf43", "LMO2", "ZNF2"]
SAMPLES = ["Müller-1", "Größe 2", "P3", "P4", "P5"]
VALUES = np.random.default_rng(0).normal(8, 2, (5, 8)).round(2)
CLEAN = pd.DataFrame(VALUES, pd.Index(SAMPLES, name="sample"), pd.Index(GENES, name="gene"))
TALL = CLEAN.T


def as_text(table=TALL, sep="\t", **options):
    return table.to_csv(sep=sep, lineterminator="\n", **options)


def assert_clean(table, expected=CLEAN):
    pd.testing.assert_frame_equal(table, expected, check_names=False)


def notes(table):
    return " ".join(table.attrs["notes"])


TSV, CSV = as_text(), as_text(sep=",")
HEADER, BODY = TSV.split("\n", 1)
DESCRIBED = TALL.assign(Description='a "long", tiresome; name')[["Description", *SAMPLES]]
FORMS = {
    "tabs": TSV,
    "commas": CSV,
    "genes in columns": as_text(CLEAN),
    "blank corner": as_text(TALL.rename_axis(None)),
    "R's short header": as_text(index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "R's spaces": as_text(sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC),
    "R's header padded by a spreadsheet": "\t".join(SAMPLES) + "\t\n" + BODY,
    "R's csv2": as_text(sep=";", decimal=",", index_label=False),
    "semicolons and decimal commas": as_text(sep=";", decimal=","),
    "three decimals after a comma": as_text(sep="\t", decimal=",", float_format="%.3f"),
    "quoted decimal commas": as_text(sep=",", decimal=","),
    "everything quoted": as_text(sep=",", quoting=csv.QUOTE_ALL),
    "description first": as_text(DESCRIBED, ","),
    "description last": as_text(DESCRIBED[[*SAMPLES, "Description"]], ","),
    "numeric description": as_text(TALL.assign(Entrez_Gene_Id=range(600, 608), Length=1500)),
    "calls between samples": as_text(TALL.assign(call="P")[[*SAMPLES[:2], "call", *SAMPLES[2:]]]),
    "ids before symbols": as_text(TALL.reset_index(names="x").rename(index="{}_at".format)),
    "row counter": as_text(TALL.reset_index()),
    "saved twice": as_text(CLEAN.reset_index().reset_index(names="X")),
    "row counter before samples": as_text(CLEAN.reset_index()),
    "traits beside samples": as_text(CLEAN.assign(age=61, subtype="ABC")),
    "title": "Table S1. Expression, log2\n\n" + CSV,
    "padded title": "Table S1,,,,,\n,,,,,\n" + CSV,
    "comments": "# made by hand\n# today\n" + TSV + "# end\n",
    "hash before the header": "#" + TSV,
    "groups above the header": "group\tABC\tABC\tGCB\tGCB\tGCB\n" + TSV,
    "groups below the header": f"{HEADER}\ngroup\tABC\tABC\tGCB\tGCB\tGCB\n{BODY}",
    "empty rows": TSV.replace("\nMME", "\n\n\t\t\t\t\t\nMME") + "\n\n",
    "trailing separators": CSV.replace("\n", ",\n"),
    "spaces around cells": CSV.replace(",", " , "),
    "Windows line ends": CSV.replace("\n", "\r\n"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "footnote": TSV + "Values are log2.\n",
    "totals": as_text(pd.concat([TALL, TALL.sum().to_frame("Total").T])),
    "lower case": as_text(TALL.rename(index=str.lower)),
    "GCT 1.2": "#1.2\n8\t5\n" + as_text(DESCRIBED.assign(Description=7).rename_axis("Name")),
    "GCT 1.3": f"#1.3\n8\t5\t0\t1\n{HEADER}\ndose\t1\t2\t3\t4\t5\n{BODY}",
    "series matrix": f"!Series_title\tx\n!series_matrix_table_begin\n{TSV}!series_matrix_table_end",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(save, form):
    assert_clean(read_expression(save(FORMS[form])))


@pytest.mark.parametrize("form", FORMS)
def test_the_fast_reader_changes_nothing(save, monkeypatch, form):
    monkeypatch.setattr(_fast, "FEWEST_BYTES", 0)
    assert_clean(read_expression(save(FORMS[form])))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(save, encoding):
    assert_clean(read_expression(save(TSV, encoding=encoding)))


def test_utf8_that_shows_only_late(save):
    rows = "".join(f"G{row}\t1.5\t2.5\n" for row in range(3000))
    path = save(f"gene\tS1\tS2\n{rows}Gü1\t1\t2\n")
    assert read_expression(path).columns[-1] == "Gü1"


def test_a_few_very_long_rows_are_kept_from_polars(save, monkeypatch):
    monkeypatch.setattr(_fast, "FEWEST_BYTES", 0)
    monkeypatch.setattr(_fast, "_parse", None)  # It would take 3 kB for each column.
    table = pd.DataFrame(np.tile(VALUES[:3], 700), SAMPLES[:3]).add_prefix("gene")
    assert_clean(read_expression(save(as_text(table))), table)


def test_gzip_under_any_name(save):
    assert_clean(read_expression(save(gzip.compress(TSV.encode()), "table.tsv")))


def test_a_workbook_with_dates_and_a_cover_sheet(tmp_path):
    dates = {"SEPT2": pd.Timestamp("2021-09-02"), "MARCH5": pd.Timestamp("2021-03-05")}
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"About": ["a cohort"]}).to_excel(book, sheet_name="Cover", index=False)
        TALL.rename(index=dates).to_excel(book, sheet_name="Data", startrow=2, startcol=1)
    assert_clean(read_expression(tmp_path / "t.xlsx"))


def test_several_sheets_must_be_told_apart(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        (TALL + 1).to_excel(book, sheet_name="Raw")
        TALL.to_excel(book, sheet_name="Final")
    with pytest.raises(InputError, match=r"t\.xlsx#Raw"):
        read_expression(tmp_path / "t.xlsx")
    assert_clean(read_expression(tmp_path / "t.xlsx#Final"))


def test_tables_in_memory_are_left_unchanged():
    linear = 2**CLEAN
    assert_clean(read_expression(linear))
    assert_clean(read_expression(linear.T))
    assert_clean(linear, 2**CLEAN)


def test_anndata_with_symbols_beside_its_ids():
    var = pd.DataFrame({"gene_symbols": GENES}, [f"ENSG{n:011d}" for n in range(8)])
    assert_clean(read_expression(anndata.AnnData(VALUES, pd.DataFrame(index=SAMPLES), var)))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("ids", [["007", "12", "3", "40", "5"], ["1", "2", "3", "4", "5"]])
def test_numeric_sample_ids_stay_text(save, turned, ids):
    table = CLEAN.set_axis(ids)
    assert_clean(read_expression(save(as_text(table.T if turned else table))), table)


@pytest.mark.parametrize("turned", [False, True])
def test_entrez_ids_against_numbered_samples(save, turned):
    entrez = ["604", "4311", "4735", "54708", "3662", "25912", "4005", "7549"]
    table = pd.DataFrame(VALUES, [f"S{n}" for n in range(5)], entrez)
    assert_clean(read_expression(save(as_text(table.T if turned else table))), table)


def test_one_patient(save):
    table = CLEAN.iloc[:1].set_axis(["patient"])
    assert_clean(read_expression(save(as_text(table.T))), table)


def test_an_orange_table_without_sample_names(save):
    head = "1_at\t2_at\tclass\ncontinuous\tcontinuous\tA B\n\t\tclass\n"
    table = read_expression(save(head + "1.5\t2\tA\n3\t4\tA\n5\t6\tB\n"))
    assert table.to_dict() == {"1_at": {"1": 1.5, "2": 3, "3": 5}, "2_at": {"1": 2, "2": 4, "3": 6}}


def test_unclear_orientation_names_the_option(save):
    path = save(",alpha,beta\nred,1.5,2\nblue,3,4\n")
    with pytest.raises(InputError, match="--genes-in"):
        read_expression(path)
    assert list(read_expression(path, genes_in="rows").index) == ["alpha", "beta"]


@pytest.mark.parametrize("separator", "\t;")
@pytest.mark.parametrize(("mark", "decimal"), [(",", "point"), (".", "comma")])
def test_an_unclear_decimal_mark_names_the_option(save, separator, mark, decimal):
    path = save(f"gene|S1|S2\nMME|1{mark}234|56\nMYC|789|12\n".replace("|", separator))
    with pytest.raises(InputError, match="--decimal"):
        read_expression(path)
    assert read_expression(path, decimal=decimal, scale="log").loc["S1", "MME"] == 1234


@pytest.mark.parametrize("gap", ["", "NA", "NaN", "null", "#N/A", "-", "n/a", " "])
@pytest.mark.parametrize(
    "table", [TALL, 2**TALL, (2**TALL * 10).round()], ids=["log", "linear", "counts"]
)
def test_a_gap_is_never_zero(save, table, gap):
    table = table.copy()
    table.iloc[1, -1] = np.nan
    found = read_expression(save(as_text(table, na_rep=gap)))
    assert np.array_equal(found.isna(), table.T.isna())


def test_repeats_are_averaged_as_logs_and_keep_their_gaps(save):
    table = read_expression(save("gene,S1,S2\nMME,64,1024.0\nmme,256,\nMYC,0.5,8\n"))
    np.testing.assert_array_equal(table, [[7, -1], [np.nan, 3]])
    assert "repeats of 1 gene: MME" in notes(table)


@pytest.mark.parametrize("scale", ["counts", "linear", "log"])
def test_empty_rows_do_not_dilute_a_gene(scale):
    table = {"counts": (2**TALL).round(), "linear": 2**TALL, "log": TALL}[scale].copy()
    table.loc["XIST"] = 0
    padded = pd.concat([table, 0 * table.loc[["MME"] * 6]])
    assert_clean(read_expression(padded), read_expression(table))


def test_a_genes_rows_of_counts_are_added_and_kept_raw():
    counts = (2**TALL).round()
    parts = pd.concat([counts // 3, counts - counts // 3])
    [found] = read_cohorts([parts], Hints())
    assert_clean(found.counts, counts.T)
    assert_clean(found.values, read_expression(counts))
    assert read_cohorts([TALL], Hints())[0].counts is None


def test_counts_under_numbered_samples_have_a_header(save):
    counts = (2**TALL).round().astype(int).set_axis(["71", "12", "300", "4", "58"], axis=1)
    assert_clean(
        read_expression(save(as_text(counts, index_label="marker"))), read_expression(counts)
    )


def test_the_log_of_zero_becomes_the_lowest_value(save):
    assert read_expression(save("gene,S1,S2\nMME,-Inf,3.5\nMYC,-2,8\n")).loc["S1", "MME"] == -2


def test_annotation_names_versioned_ids_and_keeps_the_rest(save):
    ids = "ENSG00000113916.18,1.5,2\nENSG00000196549.3,3,4\nENSG00000000001.1,5,6\n"
    names = "Gene name,Gene stable ID\nBCL6,ENSG00000113916.1\nMME,ENSG00000196549\n"
    table = read_expression(save(",S1,S2\n" + ids), annotation=save(names, "names.csv"))
    assert list(table) == ["BCL6", "MME", "ENSG00000000001"]


BAD = {
    "empty": ("\n\n", "is empty"),
    "header only": (HEADER, "no rows"),
    "no header": (BODY, "no header"),
    "counts with no header": ("Xkr4\t31\t7\nGnai3\t20\t9\nPbsn\t0\t4\n", "no header"),
    "no numbers": ("gene,a\nMME,high\nMYC,low\n", "no column of numbers"),
    "text among numbers": (TSV.replace(f"\t{VALUES[2, 1]}\t", "\t<5\t"), "row MME, column P3"),
    "mixed decimal marks": (TSV.replace(f"{VALUES[2, 1]}", "7,25"), "'7,25'"),
    "cut off": (TSV[:-12], "cut off"),
    "a row too long": (CSV.replace("MME", "MME,7"), "row of MME has 7 fields"),
    "an open quote": (TSV.replace("MME", '"MME').replace("IRF4", 'IRF4"'), "quote"),
    "a sample twice": (TSV.replace("P4", "P3"), "more than once: P3"),
    "a sample without a name": (TSV.replace("P4", ""), "no name"),
    "no gene names": (as_text(TALL, index=False), "names no genes"),
    "infinity": (TSV.replace(f"{VALUES[2, 1]}", "Inf"), "infinite values for MME"),
    "a short GCT": ("#1.2\n9\t5\n" + as_text(DESCRIBED), "announces 9 genes"),
    "a cut-off gzip": (gzip.compress(TSV.encode())[:-30], "cut off"),
    "a picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
}


@pytest.mark.parametrize("fewest_bytes", [0, _fast.FEWEST_BYTES])
@pytest.mark.parametrize("fault", BAD)
def test_bad_input_is_refused_by_name(save, monkeypatch, fault, fewest_bytes):
    monkeypatch.setattr(_fast, "FEWEST_BYTES", fewest_bytes)
    content, message = BAD[fault]
    with pytest.raises(InputError, match=re.escape(message)):
        read_expression(save(content))


def test_text_under_another_formats_name(save):
    assert_clean(read_expression(save(TSV, "t.xls")))
    with pytest.raises(InputError, match="can't be read as R data"):
        read_expression(save(TSV, "t.rds"))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_expression(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a regular file"):
        read_expression(tmp_path)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.tsv").open("wb") as file:
        file.truncate(text.MOST_BYTES + 1)  # Sparse: it takes no room.
    with pytest.raises(InputError, match="limit of 4 GB"):
        read_expression(tmp_path / "huge.tsv")


@pytest.mark.parametrize(("module", "limit"), [(text, "MOST_BYTES"), (columns, "MOST_VALUES")])
def test_the_limits_apply_to_what_a_gzip_unpacks_to(save, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1000)
    with pytest.raises(InputError, match="past the limit"):
        read_expression(save(gzip.compress((HEADER + "\n" + BODY * 200).encode())))


@settings(max_examples=30)
@given(
    values=st.lists(st.floats(-9, -0.1) | st.floats(0.1, 20), min_size=40, max_size=40),
    sep=st.sampled_from("\t;,|"),
    decimal=st.sampled_from(".,"),
    turned=st.booleans(),
)
def test_any_values_come_back(tmp_path_factory, values, sep, decimal, turned):
    table = pd.DataFrame(np.reshape(values, (5, 8)).round(4), SAMPLES, GENES)
    path = tmp_path_factory.mktemp("any") / "t.txt"
    content = as_text(table.T if turned else table, sep, decimal=decimal, float_format="%.4f")
    path.write_text(content, encoding="utf-8")
    assert_clean(read_expression(path, scale="log"), table)
