"""Rules that hold across the project."""

import ast
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from operator import attrgetter

import networkx as nx
import pytest

import lymphlib
from lymphlib.book.ledger.claims import read_papers
from lymphlib.book.project import LIBRARY
from lymphlib.book.site.notebooks import find_notebooks

ROOT = LIBRARY.parent
NOTEBOOKS = find_notebooks(ROOT)
PAPERS = read_papers(ROOT)
# Any other package is a method, and may import only `stats`.
MAY_IMPORT = {
    "stats": set(),
    "io": set(),
    "datasets": {"io"},
    "book": {"datasets", "stats"},
    "workflows": {"io", "datasets", "stats", "predictor", "trees", "mixture", "portraits"},
    "cli": {"workflows", "book", "datasets"},
}


@cache
def imports():
    """The library's modules, with an arrow for each import, wherever in a file it stands."""
    files = {".".join(p.relative_to(ROOT).with_suffix("").parts): p for p in LIBRARY.rglob("*.py")}
    graph = nx.DiGraph()
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("lymphlib"):
                graph.add_edges_from((module, home_of(node.module, n.name)) for n in node.names)
    return graph


def home_of(module, name):
    """The module that `from module import name` leads to, through any list of public names."""
    folder = ROOT.joinpath(*module.split("."))
    if not folder.is_dir():
        return module
    stub = folder / "__init__.pyi"
    listed = stub.is_file() and re.search(rf"from (\.\S+) import {name} ", stub.read_text("utf-8"))
    return module + (listed[1] if listed else f".{name}")


def test_imports_run_one_way():
    packages = {stub.parent.name for stub in LIBRARY.glob("*/__init__.py")}
    for module, imported in imports().edges:
        ours, theirs = module.split(".")[1], imported.split(".")[1]
        if ours in packages and theirs in packages - {ours}:
            assert theirs in MAY_IMPORT.get(ours, {"stats"}), (module, imported)


def test_no_papers_module_imports_our_additions():
    importers = {module for module, imported in imports().edges if ".beyond." in imported}
    assert importers
    for module in importers:
        assert ".beyond." in module or module.split(".")[1] in MAY_IMPORT, module


def test_no_imports_run_in_a_circle():
    assert not [c for c in nx.strongly_connected_components(imports()) if len(c) > 1]


def test_no_folder_has_much_over_twenty_modules():
    sizes = Counter(path.parent for path in LIBRARY.rglob("*.py") if path.stem != "__init__")
    assert max(sizes.values()) <= 21, sizes.most_common(1)


def test_every_released_name_is_still_there():
    for name in (ROOT / "tests" / "released_names.txt").read_text(encoding="utf-8").split():
        assert attrgetter(name)(lymphlib) is not None


def test_the_command_starts_without_the_numerical_libraries():
    probe = "import sys, lymphlib.cli; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


@pytest.mark.parametrize("chapter", [*(paper.key for paper in PAPERS), "primer", "synthesis"])
def test_each_chapter_can_be_taught(chapter):
    opening = (ROOT / "notebooks" / chapter / "index.md").read_text(encoding="utf-8")
    assert "Learning goals" in opening
    assert "Takeaways" in opening
    cells = [
        c for notebook in NOTEBOOKS if notebook.folder.name == chapter for c in notebook.content
    ]
    exercises = [i for i, (_, text, _) in enumerate(cells) if "### Exercise" in text]
    assert len(exercises) >= 5
    assert all("solution" in cells[i + 1][2] for i in exercises)


@pytest.mark.parametrize("paper", PAPERS, ids=lambda paper: paper.key)
def test_each_paper_opens_on_embedded_data(paper):
    assert not next(nb for nb in NOTEBOOKS if nb.folder.name == paper.key).needs
