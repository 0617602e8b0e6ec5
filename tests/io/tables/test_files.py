"""Bytes to rows: line breaks, numbers, formats that we don't read, and bounds on the work."""

import bz2
import gzip
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

from lymphlib import InputError, read_expression
from lymphlib.io.tables import _fast
from lymphlib.io.tables.cells import to_number
from lymphlib.io.tables.table import read_table


@pytest.mark.parametrize("fewest_bytes", [0, _fast.FEWEST_BYTES])
@pytest.mark.parametrize("at", [1, 3])
def test_a_quoted_line_break_is_read(save, monkeypatch, at, fewest_bytes):
    monkeypatch.setattr(_fast, "FEWEST_BYTES", fewest_bytes)
    table = pd.DataFrame({"sample": ["A", "B"], "months": ["3", "9"], "status": ["1", "0"]})
    table.insert(at, "note", ["relapse\nCNS, liver, spleen, skin", "well"])
    pd.testing.assert_frame_equal(read_table(save(table.to_csv(index=False))).cells, table)


def test_an_open_quote_swallows_no_rows(save):
    with pytest.raises(InputError, match="quote in the row of A stays open"):
        read_table(save('sample,gene\nA,"MYC\nB,TP53\nC,EZH2\n'))


WORDS = {
    "cp1252": ["durée", "état", "décédé", "vivant"],
    "cp932": ["生存期間", "転帰", "死亡①", "生存"],
    "cp949": ["생존기간", "상태", "사망", "생존"],
    "gb18030": ["生存时间", "状态", "死亡", "存活"],
}


@pytest.mark.parametrize("page", WORDS)
def test_a_table_in_a_code_page_or_in_unicode(save, page):
    time, status, *codes = WORDS[page]
    table = pd.DataFrame({"id": list("ABCDEF"), time: "1.5", status: codes * 3})
    for encoding in [page, "utf-8", "utf-8-sig", "utf-16"]:
        path = save(table.to_csv(index=False), encoding=encoding)
        pd.testing.assert_frame_equal(read_table(path).cells, table)


def test_a_stray_carriage_return_ends_no_row(save):
    cells = read_table(save("sample\tsite\tstage\nA\tnode\r\t2\nB\tskin\t1\n")).cells
    assert cells.iloc[0].tolist() == ["A", "node", "2"]


@pytest.mark.parametrize(
    ("cell", "mark", "number"),
    [
        ("1,234.50", ".", 1234.5),
        ("-1.234.567,5", ",", -1234567.5),
        ("1 234", ",", 1234),
        ("1’234.5", ".", 1234.5),
        ("−7,25", ",", -7.25),
        ("7,25", ".", None),
        ("7.25", ",", None),
        ("1_000", ".", None),
        ("1-2", ".", None),
    ],
)
def test_numbers(cell, mark, number):
    assert to_number(cell, mark) == number


def test_a_sheets_numbers_are_not_read_with_a_stated_comma(tmp_path):
    table = pd.DataFrame({"S1": [1.234, 5.678], "S2": [2.345, 6.789]}, ["MME", "MYC"])
    table.to_excel(tmp_path / "t.xlsx")
    assert read_expression(tmp_path / "t.xlsx", decimal="comma").loc["S1", "MME"] == 1.234


def test_a_sheets_cell_may_hold_any_separator(tmp_path):
    written = ["node_x000D_skin", "a\tb\n1\t2\n3\t4", '"open']  # Excel escapes a carriage return.
    pd.DataFrame({"id": list("ABC"), "site": written}).to_excel(tmp_path / "t.xlsx", index=False)
    read = read_table(tmp_path / "t.xlsx").cells["site"]
    assert list(read) == ["node skin", "a\tb 1\t2 3\t4", '"open']


UNREAD = {
    "SOFT": gzip.compress(b"^DATABASE = GeoMiame\n!Database_name = GEO\n^SERIES = GSE1\n"),
    "--annotation": b"^PLATFORM = GPL1\n!Platform_title = x\n",
    "Matrix Market": b"%%MatrixMarket matrix coordinate integer general\n3 3 1\n1 1 5\n",
    "HDF5": b"\x89HDF\r\n\x1a\n\0\0",
    "sequencing reads": b"@SRR1.1\n" + b"ACGT" * 9 + b"\n+\n",
    "archive": bz2.compress(b"gene,S1\nMME,1\n"),
    "web page": b"\n<!DOCTYPE html>\n<html>",
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
    "MAF": b"Hugo_Symbol\tStart_Position\tVariant_Classification\nTP53\t5\tSilent\n",
}


@pytest.mark.parametrize("cause", UNREAD)
def test_a_file_that_we_dont_read_is_named_for_what_it_is(save, cause):
    with pytest.raises(InputError, match=cause):
        read_expression(save(UNREAD[cause]))


CAPPED = """
import resource, sys
import lymphlib as ll, pandas, python_calamine
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 300 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    for read in [ll.read_expression, ll.io.read_event_calls]:
        try:
            read(path)
        except ll.InputError as error:
            print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")
def test_a_small_file_takes_little_memory_and_time(tmp_path, save):
    book = openpyxl.Workbook()
    for row in [["gene", "S1", "S2"], ["MME", 1.5, 2], ["MYC", 3, 4]]:
        book.active.append(row)
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "stray.xlsx")
    start = gzip.compress(b"gene,S1\nMME,1\n")
    paths = [
        tmp_path / "stray.xlsx",
        save(start + gzip.compress(b"," * 2**20) * 2000, "commas.gz"),
        save(start + gzip.compress(b"\n" * 2**20) * 95, "lines.gz"),
        save(start + gzip.compress(b",1" * 2**19) * 7, "columns.gz"),
    ]
    said = subprocess.check_output([sys.executable, "-c", CAPPED, *paths], text=True).splitlines()
    causes = ["stray cell", "padding", "padding", "1,000,000 columns"]
    assert all(
        cause in said[2 * at] and cause in said[2 * at + 1] for at, cause in enumerate(causes)
    )
