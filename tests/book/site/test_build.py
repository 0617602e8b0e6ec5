"""The build, on a toy book of three notebooks."""

import os
import shutil
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from lymphlib.book.project import LIBRARY
from lymphlib.book.site import inputs
from lymphlib.book.site.notebooks import read_notebook
from lymphlib.book.teaching.copies import write_sources
from lymphlib.files import write_files


def test_the_ledger_and_the_pages_show_what_was_found(built):
    assert built.run("claims").stdout.splitlines() == [
        "id,reported,value,verdict,status",
        "toy2000.one,2.3,2.31,reproduced,checked",
        "toy2000.two,2.3,2.31,reproduced,checked",
        "toy2000.hungry,2.3,2.31,reproduced,not run",
    ]
    assert "We find 2.31 toys." in built.page("book/welcome")
    assert "one.html#claim-toy2000-one" in built.page("book/welcome")
    assert "not run: pinned value" in built.page("book/welcome")
    assert "<b>toy" not in built.page("book/welcome")


def test_a_computed_sentence_is_shown_once(built):
    page = built.page("notebooks/toy2000/one")
    assert "Twice that is 4.62." in page
    assert page.count("Twice that is") == 1
    assert "Half of it is 1.155." in page
    assert page.count("Half of it is") == 1


def test_missing_data_give_a_banner_or_fail_a_strict_build(book):
    page = book.page("notebooks/toy2000/hungry")
    assert "This page was not executed" in page
    assert "LYMPHLIB_MIRROR" in page
    assert 'id="claim-toy2000-hungry"' in page
    result = book.run("build", "--strict")
    assert result.returncode == 1
    assert "rosenwald_patients.csv" in result.stderr


def test_drift_fails_until_it_is_pinned_and_only_that_notebook_runs(book):
    book.change_notebook("2.31", "2.3101")
    result = book.run("build")
    assert result.returncode == 1
    assert "Executing 1 notebooks; 1 are up to date" in result.stderr
    assert "toy2000.one: pinned 2.31 (reproduced), found 2.3101" in result.stderr

    ledger = book.root / "data/claims/toy2000.toml"
    before = ledger.read_text()
    assert "Executing 0 notebooks" in book.run("pin").stderr
    assert ledger.read_text() == before.replace("value = 2.31}", "value = 2.3101}", 1)


def test_a_changed_claim_runs_its_notebook_again_and_a_new_verdict_fails(book):
    book.edit("data/claims/toy2000.toml", 'reported = "2.3"', 'reported = "2.5"')
    assert "found 2.31 (differs)" in book.run("build").stderr


def test_an_unchecked_claim_fails(book):
    book.change_notebook('Ledger("toy2000").check("one", value)', "")
    assert "toy2000.one was left unchecked" in book.run("build").stderr


def test_a_failing_cell_is_named_and_the_last_site_stays(book, built):
    book.change_notebook("6 * 7", "6 / 0")
    result = book.run("build")
    assert result.returncode == 1
    assert "toy2000/one failed in cell 6" in result.stderr
    assert "ZeroDivisionError" in result.stderr
    assert "Traceback" not in result.stderr
    assert book.page("book/welcome") == built.page("book/welcome")


def test_another_kernel_called_python3_is_not_used(book, tmp_path):
    spec = tmp_path / "kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text('{"argv": ["false"], "display_name": "Elsewhere", "language": "python"}')
    book.change_notebook("A toy", "Another toy")
    assert "toy2000/one: " in (result := book.run("pin", JUPYTER_PATH=str(tmp_path))).stderr
    assert result.returncode == 0


def test_a_pair_out_of_step_is_refused(book):
    book.edit("notebooks/toy2000/one.py", "A toy", "Another toy")
    assert "lymphlib tidy toy2000/one" in book.run("build").stderr


def test_a_rebuild_writes_only_the_changed_page_yet_misses_no_broken_link(book):
    def written():
        return {page.stem: page.stat().st_mtime for page in book.root.glob("_build/html/**/*.html")}

    assert book.run("build").returncode == 0
    before = written()
    book.change_notebook("Twice that is", "The double is")
    assert book.run("build").returncode == 0
    assert "The double is 4.62" in book.page("notebooks/toy2000/one")
    assert written()["one"] > before["one"]
    assert written()["two"] == before["two"]

    # Only the opening page, which stays as it is, links to this heading.
    book.change_notebook("## The sum", "## The total")
    for _ in range(2):
        result = book.run("build")
        assert result.returncode == 1
        assert "the-sum" in result.stderr
    assert "The sum" in book.page("notebooks/toy2000/one")


def test_first_mentions_are_linked_and_only_in_prose(built):
    page = BeautifulSoup(built.page("notebooks/toy2000/one"), "html.parser")
    links = [(link.text, link["href"]) for link in page.select("a.first-mention")]
    assert links == [
        ("hazard ratios", "../../book/glossary.html#hazard-ratio"),
        ("Lenz and others (2008)", "../../book/bibliography.html#lenz-2008"),
    ]


@pytest.mark.parametrize(
    ("edited", "stale"),
    [("cli/a.py", []), ("workflows/reports/a.html", ["one"]), ("stats/a.py", ["one", "two"])],
)
def test_an_edit_to_the_library_outdates_only_the_notebooks_that_run_it(
    book, monkeypatch, tmp_path, edited, stale
):
    def digests():
        shared = inputs.shared_digest(book.root)
        found = [inputs.notebook_digest(nb, [], inputs.Data(), shared) for nb in notebooks.values()]
        inputs.library_digest.cache_clear()
        return dict(zip(notebooks, found, strict=True))

    book.change_notebook("6 * 7", "ll.workflows.trees")
    notebooks = {name: read_notebook(book.chapter / f"{name}.py") for name in ["one", "two"]}
    monkeypatch.setattr(inputs, "LIBRARY", tmp_path / "library")
    inputs.library_digest.cache_clear()
    before = digests()
    write_files({inputs.LIBRARY / edited: b"An edit"}, overwrite=True)
    assert [name for name, digest in digests().items() if digest != before[name]] == stale


def test_a_wrong_predictor_fails_the_real_book_on_a_claim(tmp_path):
    write_sources(tmp_path / "book")
    library = shutil.copytree(LIBRARY, tmp_path / "changed" / "lymphlib")
    # A plausible slip: the normal density without the factor of one half in its exponent.
    score = library / "predictor/score.py"
    assert "np.log(variances)) / 2" in score.read_text()
    score.write_text(score.read_text().replace("np.log(variances)) / 2", "np.log(variances))"))
    result = subprocess.run(
        [sys.executable, "-c", "from lymphlib.cli import main; main()", "build", "wright2003/01"],
        cwd=tmp_path / "book",
        env=os.environ | {"PYTHONPATH": str(library.parent)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "Claims have moved" in result.stderr
    assert "wright2003.bcl6: pinned" in result.stderr
