"""Rules that hold across the project."""

import ast
import subprocess
import sys
from operator import attrgetter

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
    "book": {"datasets"},
    "workflows": {"io", "datasets", "stats", "predictor", "trees", "mixture", "portraits"},
    "cli": {"workflows", "book", "datasets"},
}


def test_imports_run_one_way():
    packages = {stub.parent.name for stub in LIBRARY.glob("*/__init__.py")}
    for package in packages:
        forbidden = packages - {package} - MAY_IMPORT.get(package, {"stats"})
        for path in (LIBRARY / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("lymphlib"):
                    targets = {f"{node.module}.{name.name}".split(".")[1] for name in node.names}
                    assert not targets & forbidden, path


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
