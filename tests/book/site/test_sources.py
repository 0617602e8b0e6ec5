"""Rules for the book's own notebooks and pages. They hold after a reader has run and saved one."""

import ast
import re
import subprocess
from itertools import pairwise

import nbformat
import pytest

from lymphlib.book.project import packaged_sources
from lymphlib.book.site.contents import markdown_pages
from lymphlib.book.site.notebooks import check_source, find_notebooks, fold_for_jupyterlab
from lymphlib.book.site.parameters import parameters_cell, values_in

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
    assert values_in(parameters_cell(twin).source) == twin.metadata["lymphlib"]["parameters"]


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


@pytest.mark.parametrize("chapter", sorted({notebook.folder.name for notebook in NOTEBOOKS}))
def test_an_opening_page_reads_well_outside_the_site_and_leads_to_each_notebook(chapter):
    opening = (ROOT / "notebooks" / chapter / "index.md").read_text(encoding="utf-8")
    assert "{{" not in opening, "Run `lymphlib tidy`."
    assert not re.search(r"```\{|\{\w+\}`", opening)
    for notebook in NOTEBOOKS:
        if notebook.folder.name == chapter:
            assert f"]({notebook.path.stem}.ipynb)" in opening


def test_every_doi_is_a_link():
    for path in [*markdown_pages(ROOT), *(notebook.path for notebook in NOTEBOOKS)]:
        assert not re.search(r"(?<!\[)doi:10\.", path.read_text(encoding="utf-8")), path
