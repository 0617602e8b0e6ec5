"""What every workflow's result shares, on a toy result."""

import html
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from lymphlib import InputError, files
from lymphlib.workflows import WorkflowResult
from lymphlib.workflows.reports.blocks import Listing, Methods, Plot, Section

AWKWARD = ["<script>alert(1)</script>", '=HYPERLINK("x")', r"$\frac$ '''", "{{ 7 * 7 }} 患者"]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Toy(WorkflowResult):
    command = "toy"
    title = "A toy"
    extra: bool = True

    def tables(self):
        wide = pd.DataFrame(0.5, pd.Index(AWKWARD, name="sample"), [f"c{i}" for i in range(19)])
        return {"wide": wide} | ({"extra": wide} if self.extra else {})

    def findings(self):
        return AWKWARD[:1]

    def sections(self):
        def bars(figure):
            figure.subplots().barh(AWKWARD, range(4))

        def impossible(figure):
            raise InputError("There are too few.")

        plots = [Plot(f.__name__, f, (3.5, 2), "Caption.", "Alt.") for f in (bars, impossible)]
        return [Section("All", [*AWKWARD, *plots, Listing(self.table, "Wide.")])]

    def methods(self):
        return Methods("We counted.", ["A reference."])


def toy(**fields):
    return Toy(notes=AWKWARD, settings={"name": AWKWARD[0]}, **fields)


def names(folder):
    return sorted(path.name for path in folder.rglob("*"))


def test_the_page_is_self_contained_and_names_stay_text(tmp_path):
    toy().save(tmp_path)
    page = (tmp_path / "toy.html").read_text(encoding="utf-8")
    assert not re.search(r'<script|<link|@import|url\(|(src|href)="(?!data:|toy_|#)', page)
    assert all(name in html.unescape(page) for name in AWKWARD)
    assert "Not shown. There are too few." in page
    assert page.count("<th>sample</th>") == 3
    assert "<th>c18</th>" in page
    assert "<script" not in toy()._repr_html_()
    saved = pd.read_csv(tmp_path / "toy_wide.csv", index_col=0)
    assert list(saved.index) == [AWKWARD[0], f"'{AWKWARD[1]}", *AWKWARD[2:]]


def test_a_figures_text_can_be_edited(tmp_path):
    toy().save(tmp_path)
    texts = ElementTree.parse(tmp_path / "toy_bars.svg").iterfind(".//{*}text")
    assert set(AWKWARD) <= {text.text for text in texts}


def test_nothing_is_overwritten_unasked(tmp_path):
    (tmp_path / "toy_wide.csv").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        toy().save(tmp_path)
    assert names(tmp_path) == ["toy_wide.csv"]
    assert (tmp_path / "toy_wide.csv").read_text() == "mine"


def test_overwriting_removes_the_earlier_report_and_nothing_else(tmp_path):
    toy().save(tmp_path)
    (tmp_path / "toy_mine.csv").write_text("mine")
    toy(extra=False).save(tmp_path, overwrite=True)
    assert names(tmp_path) == [
        "toy.html",
        "toy_bars.pdf",
        "toy_bars.svg",
        "toy_mine.csv",
        "toy_wide.csv",
    ]


def test_saving_neither_replaces_nor_removes_an_input(tmp_path):
    toy().save(tmp_path)
    read = tmp_path / "toy_extra.csv"
    read.write_text("mine")
    with pytest.raises(InputError, match="is an input"):
        toy(inputs=[read]).save(tmp_path, overwrite=True)
    toy(inputs=[read], extra=False).save(tmp_path, overwrite=True)
    assert read.read_text() == "mine"


def test_a_full_disk_leaves_nothing(tmp_path, monkeypatch):
    def write_bytes(path, content):
        path.write_text("half")
        if path.suffix == ".svg":
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(InputError, match="No space"):
        toy().save(tmp_path / "out")
    assert not names(tmp_path)


def test_of_two_writers_at_once_only_one_succeeds(tmp_path):
    both_have_checked, failed = threading.Barrier(2, timeout=30), []

    def write(name):
        def slowly(path):
            both_have_checked.wait()
            path.write_text(name)

        try:
            files.write_files({tmp_path / "a": slowly, tmp_path / "b": slowly}, overwrite=False)
        except InputError:
            failed.append(name)

    threads = [threading.Thread(target=write, args=[name]) for name in ["one", "two"]]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    (winner,) = {"one", "two"} - set(failed)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(
        "ab", winner
    )
