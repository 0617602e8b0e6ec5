"""What a reader does in JupyterLab neither breaks the book nor reaches the site."""

import base64
import os
import shutil
from pathlib import Path

import jupytext
import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lymphlib.book.site.execute import execute
from lymphlib.book.site.inputs import Data
from lymphlib.book.site.notebooks import check_source, find_notebooks, read_notebook
from lymphlib.book.site.parameters import set_parameters
from lymphlib.book.site.tidy import tidy
from lymphlib.book.teaching.copies import write_working_copies
from lymphlib.errors import BuildError, InputError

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
    book.change_notebook("## The sum", f"## The sum\n\n# %%\nvalue = '{SECRET}.tsv'")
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


def test_tidy_clears_any_notebook_that_it_is_given_and_names_what_it_left(
    book, capsys, monkeypatch
):
    monkeypatch.chdir(book.root)
    run_and_save(book.chapter / "one.ipynb")
    mine, checkpoint = (
        Path("work/a/mine.ipynb"),
        Path("work/a/.ipynb_checkpoints/mine-checkpoint.ipynb"),
    )
    checkpoint.parent.mkdir(parents=True)
    for copy in [book.chapter / "01_one_mine.ipynb", mine, checkpoint]:
        shutil.copy(book.chapter / "one.ipynb", copy)
    Path("work/a/cohort.tsv").write_text(SECRET)
    Path("work/a/broken.ipynb").write_text(SECRET)

    tidy(book.root)
    assert "book: notebooks/toy2000/01_one_mine.ipynb, work. " in capsys.readouterr().err
    assert SECRET in mine.read_text()
    tidy(book.root, [str(mine), "notebooks/toy2000/01_one_mine.ipynb"])
    assert capsys.readouterr().err == "Tidied 2 notebooks.\n"
    assert SECRET not in mine.read_text() + checkpoint.read_text()
    assert "Twice that is" in nbformat.read(mine, as_version=4).cells[3].source
    tidy(None, ["work"])
    assert "book: work/a/broken.ipynb, work/a/cohort.tsv. " in capsys.readouterr().err

    run_and_save(book.chapter / "two.ipynb")
    tidy(book.root, ["notebooks/toy2000/two.ipynb"])
    assert SECRET not in (book.chapter / "two.ipynb").read_text()
    executed = next(book.root.glob("_build/executed/toy2000/one/*"))
    tidy(book.root, ["."])
    assert "Twice that is 4.62" in executed.read_text()
    with pytest.raises(BuildError, match=r"nowhere\.ipynb"):
        tidy(book.root, ["nowhere.ipynb"])


def test_a_working_copy_is_never_replaced(book):
    run_and_save(book.chapter / "one.ipynb")
    work = write_working_copies(book.root)
    assert SECRET not in (work / "toy2000/one.ipynb").read_text()
    (work / "toy2000/one.ipynb").write_text("Mine")
    (work / "toy2000/two.ipynb").unlink()
    write_working_copies(book.root)
    assert (work / "toy2000/one.ipynb").read_text() == "Mine"
    assert "Twice that is" in (work / "toy2000/two.ipynb").read_text()


READS = [
    "ll.read_expression(folder + '/cohort.tsv')",
    "ll.read_expression(folder + '/cohort.xlsx')",
    "pd.read_csv(os.path.relpath(folder) + '/cohort.tsv')",
    "os.listdir(folder)",
    "list(pathlib.Path(folder).iterdir())",
]
TRY_EACH = """
import os, pathlib, pandas as pd, lymphlib as ll
folder = {folder!r}
for read in {reads!r}:
    try:
        print(eval(read))
    except Exception as error:
        print(error)
"""


def test_no_cell_of_a_build_reads_a_readers_file(book):
    table = pd.DataFrame({SECRET: [1.0, 2.0], "Other": [2.0, 3.0]}, ["MYC", "BCL2"])
    table.to_csv(book.chapter / "cohort.tsv", sep="\t")
    table.to_excel(book.chapter / "cohort.xlsx")
    notebook = read_notebook(book.chapter / "one.py")
    notebook.source.cells = [new_code_cell(TRY_EACH.format(folder=str(book.chapter), reads=READS))]
    [cell] = execute(book.root, notebook, Data()).cells
    said = "".join(output.text for output in cell.outputs)
    assert said.count("reads only the book's declared data") == len(READS), said
    assert SECRET not in said


@pytest.mark.parametrize("cell", ["!head {}", "import polars; polars.read_csv('{}')"])
def test_a_file_that_is_read_outside_python_stops_the_build_too(book, cell):
    (book.root / "cohort.tsv").write_text(SECRET)
    book.change_notebook("# %%\nsay(", f"# %%\n{cell.format(book.root / 'cohort.tsv')}\nsay(")
    with pytest.raises(BuildError, match=r"toy2000/one names the file .*cohort\.tsv"):
        check_source(read_notebook(book.chapter / "one.py"))


def test_a_notebook_shows_an_error_as_one_line_with_keywords():
    error = InputError("a--b.tsv: give --time-unit (or --dead). Add --overwrite.")
    shown = "InputError: a--b.tsv: give `time_unit` (or `dead`). Add `overwrite=True`."
    assert error._render_traceback_() == [shown]
