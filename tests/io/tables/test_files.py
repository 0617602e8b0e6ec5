"""Bytes to rows: line breaks, numbers, formats that we don't read, and bounds on the work."""

import bz2
import gzip
import struct
import subprocess
import sys
import zipfile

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


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Niño"),
        ("cp1252", "Søren"),
        ("cp1252", "Patient’s"),
        ("cp1250", "Dvořák"),
        ("cp1251", "Иванов"),
        ("cp1253", "Παπαδόπουλος"),
        ("cp874", "ผู้ป่วย"),
        ("cp932", "サンプル"),
        ("cp949", "김철수"),
        ("utf-8", "患者"),
    ],
)
def test_one_name_among_many_numbers_tells_the_code_page(save, encoding, name):
    rows = "".join(f"P{row},Smith,{row / 7:.2f}\n" for row in range(300))
    path = save(f"id,name,months\nP,{name},1.5\n{rows}", encoding=encoding)
    assert read_table(path).cells["name"][0] == name


def write_ods(path, rest):
    """Two rows, then empty ones up to the sheet's last, as LibreOffice writes them; then `rest`."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    empty = '<table:table-cell table:number-columns-repeated="{}"/>'
    rows = [cell.format(a) + cell.format(b) + empty.format(1022) for a, b in ["ab", "cd"]]
    xml = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    xml += f'<table:table-row table:number-rows-repeated="1048573">{empty.format(1024)}'
    xml += f"</table:table-row><table:table-row>{empty.format(30)}{cell.format(rest) * len(rest)}"
    with zipfile.ZipFile(path, "w") as parts:
        parts.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        parts.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        xml = f'<table:table table:name="A">{xml}</table:table-row></table:table>'
        parts.writestr("content.xml", xml)
    return path


def test_a_far_cell_is_refused_in_every_kind_of_workbook(tmp_path, save):
    assert read_table(write_ods(tmp_path / "t.ods", "")).cells.to_numpy().tolist() == [["c", "d"]]
    with pytest.raises(InputError, match="row 1048576 and column AE"):
        read_table(write_ods(tmp_path / "t.ods", "x"))
    dimensions = struct.pack("<HHIIHHH", 0x200, 14, 0, 65536, 0, 256, 0)
    with pytest.raises(InputError, match="row 65536 and column IV"):
        read_table(save(b"\xd0\xcf\x11\xe0" + dimensions, "t.xls"))
    with zipfile.ZipFile(tmp_path / "t.xlsb", "w") as parts:
        parts.writestr("xl/workbook.bin", "")
    with pytest.raises(InputError, match="Save it as xlsx"):
        read_table(tmp_path / "t.xlsb")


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
    causes = ["row 1048576 and column XFD", "padding", "padding", "1,000,000 columns"]
    assert all(
        cause in said[2 * at] and cause in said[2 * at + 1] for at, cause in enumerate(causes)
    )
