"""A reader who changes a notebook's parameters gets a notebook that still runs."""

import copy
from dataclasses import replace

import pytest

from lymphlib.book.project import packaged_sources
from lymphlib.book.site.execute import Run, execute
from lymphlib.book.site.inputs import gather_data
from lymphlib.book.site.notebooks import find_notebooks
from lymphlib.book.site.pages import stray_outputs
from lymphlib.book.site.parameters import set_parameters

ROOT = packaged_sources()
NOTEBOOKS = [
    pytest.param(notebook, id=notebook.name, marks=pytest.mark.needs(*notebook.needs))
    for notebook in find_notebooks(ROOT)
    if notebook.second_values and not notebook.geo
]


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_the_notebook_runs_at_its_second_values(notebook):
    changed = replace(notebook, source=copy.deepcopy(notebook.source))
    assert set_parameters(changed.source, notebook.parameters | notebook.second_values)
    executed = execute(ROOT, changed, gather_data([changed]))
    assert stray_outputs(Run(changed, executed)) == []
