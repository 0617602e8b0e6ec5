"""What a reader does in JupyterLab neither breaks the book nor reaches the site."""

import base64
import os
import shutil
import subprocess

import jupytext
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lymphlib.book.project import packaged_sources
from lymphlib.book.site.notebooks import check_source, find_notebooks
from lymphlib.book.site.parameters import set_parameters
from lymphlib.book.site.tidy import tidy

SECRET = "Patient_Zero"
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(30)


def run_and_save(path):
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [new_output("stream", text=SECRET)], 1
    nbformat.write(notebook, path)
    later = path.with_suffix(".py").stat().st_mtime + 1
    os.utime(path, (later, later))


def test_the_site_has_the_books_parameters_and_nothing_of_the_readers(book):
    book.change_notebook("value = 2.31", f"value = len('{SECRET}.tsv')")
    run_and_save(book.chapter / "one.ipynb")
    nbformat.write(new_notebook(cells=[new_code_cell(SECRET)]), book.chapter / "Untitled.ipynb")
    for suffix in [".py", ".ipynb"]:
        shutil.copy(book.chapter / f"one{suffix}", book.chapter / f"one-Copy1{suffix}")
    for name in ["notebooks/toy2000/image.png", "notebooks/toy2000/Notes.md", "data/cohort.tsv"]:
        (book.root / name).write_text(SECRET)
    book.change_notebook("## The sum", "## The sum\n#\n# ![Pasted](attachment:a.png)", name="two")
    two = nbformat.read(book.chapter / "two.ipynb", as_version=4)
    picture = base64.b64encode(PICTURE).decode()
    two.cells[2]["attachments"] = {"a.png": {"image/png": picture}}
    nbformat.write(two, book.chapter / "two.ipynb")

    result = book.run("build")
    assert result.returncode == 0, result.stderr
    assert "You have changed the parameters of toy2000/one" in result.stderr
    assert "Twice that is 4.62." in book.page("notebooks/toy2000/one")
    assert 'src="data:image/png;base64,' in book.page("notebooks/toy2000/two")

    assert book.run("exercises", "handout", "toy2000/one").returncode == 0
    published = [*book.root.glob("_build/html/**/*.*"), *book.root.glob("handout/**/*.*")]
    files = [path for path in published if path.is_file()]
    assert not [path for path in files if SECRET.lower().encode() in path.read_bytes().lower()]


@pytest.mark.parametrize(
    "code", ["n = 2", "n = 1\nfile = 'mine'", "n = 1\nprint(n)", "n = int('1')", "n = ", ""]
)
def test_any_other_parameters_cell_is_replaced(code):
    notebook = new_notebook(cells=[new_code_cell(code, metadata={"tags": ["parameters"]})])
    assert set_parameters(notebook, {"n": 1})
    assert notebook.cells[0].source == "n = 1"


def test_tidy_clears_outputs_folds_solutions_and_fills_the_opening_page(book):
    run_and_save(book.chapter / "one.ipynb")
    book.edit("notebooks/toy2000/two.py", "Twice that", "The double")
    tidy(book.root)

    one = nbformat.read(book.chapter / "one.ipynb", as_version=4)
    assert SECRET not in nbformat.writes(one)
    folded = [cell.source for cell in one.cells if cell.metadata.get("jp-MarkdownHeadingCollapsed")]
    assert folded == ["#### Solution"]
    assert "The double" in (book.chapter / "two.ipynb").read_text()
    assert jupytext.read(book.chapter / "one.py").metadata.lymphlib.parameters == {"value": 2.31}
    for notebook in find_notebooks(book.root):
        check_source(notebook)
    opening = (book.chapter / "index.md").read_text()
    assert "{{" not in opening
    assert ">2.31 toys</span>" in opening

    before = {path: path.read_bytes() for path in book.chapter.iterdir()}
    tidy(book.root)
    assert {path: path.read_bytes() for path in book.chapter.iterdir()} == before


def test_tidy_keeps_an_edit_that_only_the_ipynb_half_has(book):
    book.edit("notebooks/toy2000/one.ipynb", "Twice that", "The double")
    run_and_save(book.chapter / "one.ipynb")
    tidy(book.root, ["toy2000/one"])
    assert "The double" in (book.chapter / "one.py").read_text()


def test_git_ignores_a_readers_files_and_none_of_the_books(tmp_path):
    if not shutil.which("git"):
        pytest.skip("git is not installed.")
    readers = [
        *("cohort.tsv", "patients.xlsx", "results/classify_calls.csv", "handout/primer/index.md"),
        *("data/cohort.tsv", "data/mine/events.maf", "book/patients.csv", "Untitled.ipynb"),
        *("notebooks/your_data/cohort.tsv", "notebooks/your_data/results/classify/report.html"),
        *("notebooks/your_data/01_classify-Copy1.ipynb", "notebooks/your_data/Untitled.py"),
    ]
    root = packaged_sources()
    patterns = ["notebooks/*/[0-9][0-9]_*[a-z].*", "notebooks/*/index.md", "data/claims/*"]
    ours = [path.relative_to(root).as_posix() for p in patterns for path in root.glob(p)]
    shutil.copy(root / ".gitignore", tmp_path)
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True, capture_output=True)
    ignored = subprocess.check_output(["git", "check-ignore", *readers, *ours], cwd=tmp_path)
    assert ignored.decode().split() == readers
