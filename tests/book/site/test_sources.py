"""Rules for the book's own notebooks and pages. They hold after a reader has run and saved one."""

import ast
import re
import subprocess
import symtable
import sys
from itertools import pairwise

import nbformat
import pytest

from lymphlib.book.project import packaged_sources
from lymphlib.book.site.contents import page_files
from lymphlib.book.site.notebooks import check_source, find_notebooks, fold_for_jupyterlab
from lymphlib.book.site.parameters import set_parameters
from lymphlib.book.site.shown_code import teaching_code

ROOT = packaged_sources()
NOTEBOOKS = find_notebooks(ROOT)
each_notebook = pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda nb: nb.name)


@each_notebook
def test_what_git_holds_is_tidy_and_has_the_books_parameters(notebook):
    check_source(notebook)
    command = ["git", "show", f":./notebooks/{notebook.name}.ipynb"]
    staged = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    if staged.returncode:
        pytest.skip("The notebook is not in git.")
    twin = nbformat.reads(staged.stdout, as_version=4)
    cure = "Run `lymphlib tidy`, and add the notebook to git again."
    assert not any(cell.get("outputs") for cell in twin.cells), cure
    folded = fold_for_jupyterlab(twin)
    assert [cell.metadata for cell in twin.cells] == [cell.metadata for cell in folded.cells], cure
    changed = set_parameters(twin, twin.metadata["lymphlib"]["parameters"])
    assert not changed, "Only the parameters cell may set a parameter, and to the header's value."


@each_notebook
def test_each_parameter_has_a_second_value(notebook):
    # A parameter that is None waits for a reader's file.
    tried = {name for name, value in notebook.parameters.items() if value not in [None, {}]}
    changed = {
        name for name, value in notebook.second_values.items() if value != notebook.parameters[name]
    }
    assert notebook.geo or tried - {"n_jobs"} <= changed


@each_notebook
def test_a_folded_solution_hides_nothing_else(notebook):
    # JupyterLab folds everything down to the next heading.
    for (_, _, before), (kind, text, tags) in pairwise(notebook.content):
        if "solution" in before and "solution" not in tags:
            assert kind == "markdown" and text.startswith("#"), text


@each_notebook
def test_each_answer_has_a_hint(notebook):
    for kind, text, tags in notebook.content:
        if kind == "code" and "solution" in tags:
            for call in ast.walk(ast.parse(text)):
                if isinstance(call, ast.Call) and ast.unparse(call.func) == "answer":
                    assert "hint" in [keyword.arg for keyword in call.keywords], text


def code_cells(notebook):
    return [text for kind, text, _ in notebook.content if kind == "code"]


def global_names(code):
    """The names that a cell gives values to, and those that it or its functions only read."""
    tables = [symtable.symtable(code, "cell", "exec")]
    for table in tables:
        tables += table.get_children()
    given = {symbol.get_name() for symbol in tables[0].get_symbols() if symbol.is_assigned()}
    read = {s.get_name() for table in tables for s in table.get_symbols() if s.is_global()}
    return given, read - given


@each_notebook
def test_no_cell_draws_from_another_cells_generator(notebook):
    # Else running one cell again would change the results of the others, and the right answers.
    generators = set()
    for code in code_cells(notebook):
        given, borrowed = global_names(code)
        assert not borrowed & generators, code
        made = re.findall(r"(\w+) = np\.random\.default_rng\([^()]*\)$", code, re.MULTILINE)
        generators |= given & set(made)


def test_the_code_that_the_pages_show_is_whole(tmp_path):
    for notebook in NOTEBOOKS:
        shown = "\n".join(teaching_code(code) for code in code_cells(notebook))
        assert not re.search(r"\banswer\(|\.\.\.\)", shown), notebook.name
        (tmp_path / f"{notebook.name.replace('/', '_')}.py").write_text(shown, encoding="utf-8")
    undefined_names = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821"]
    result = subprocess.run(undefined_names, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("chapter", sorted({notebook.folder.name for notebook in NOTEBOOKS}))
def test_an_opening_page_reads_well_outside_the_site_and_leads_to_each_notebook(chapter):
    opening = (ROOT / "notebooks" / chapter / "index.md").read_text(encoding="utf-8")
    assert "{{" not in opening, "Run `lymphlib tidy`."
    assert not re.search(r"```\{|\{\w+\}`", opening)
    for notebook in NOTEBOOKS:
        if notebook.folder.name == chapter:
            assert f"]({notebook.path.stem}.ipynb)" in opening


def test_every_doi_is_a_link():
    for path in [path for path in page_files(ROOT) if path.suffix in {".md", ".py"}]:
        assert not re.search(r"(?<!\[)doi:10\.", path.read_text(encoding="utf-8")), path
