"""The book's paired notebooks, as they lie on disk."""

import copy
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os.path import expanduser, isfile
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from lymphlib.book.site.contents import listed_pages
from lymphlib.book.site.parameters import parameters_cell, set_parameters
from lymphlib.book.site.privacy import RULE
from lymphlib.datasets.registry import sources
from lymphlib.errors import BuildError, name_some

ABSOLUTE_PATH = re.compile(r"(?<![\w./)\]])[~/][\w./~-]+")
# Run All ends on the last cell, and JupyterLab would unfold a solution to show it.
CLOSING = "#### End of the exercises"


@dataclass(frozen=True)
class Notebook:
    """A jupytext pair, called ``chapter/stem``.

    `source` has no outputs, and has the book's own parameters. `experimented` says that the file
    on disk has others.
    """

    name: str
    path: Path
    source: NotebookNode
    experimented: bool = False

    @property
    def folder(self) -> Path:
        return self.path.parent

    def lies_at(self, path: Path) -> bool:
        """Whether `path` is either half of the pair, or a folder that holds it."""
        return path in [self.path, self.path.with_suffix(".ipynb"), *self.path.parents]

    @property
    def needs(self) -> list[str]:
        """The registered data files that its header declares."""
        return list(_header(self.source).get("needs", []))

    @property
    def geo(self) -> list[str]:
        """The GEO series that its header declares. With any, it runs only under ``--geo``."""
        return list(_header(self.source).get("geo", []))

    @property
    def parameters(self) -> dict[str, Any]:
        """The values from which the site is built."""
        return dict(_header(self.source).get("parameters", {}))

    @property
    def second_values(self) -> dict[str, Any]:
        """Other values of the parameters, at which a test runs it."""
        return dict(_header(self.source).get("second_values", {}))

    @property
    def content(self) -> list[tuple[str, str, list[str]]]:
        """What an author writes: each cell's kind, text and tags."""
        return _content(self.source)


def notebook_paths(root: Path) -> list[Path]:
    """The ``.py`` halves of the notebooks that the table of contents lists."""
    paths = []
    for page in listed_pages(root):
        path = root / f"{page}.py"
        if path.is_file():
            paths.append(path)
        elif path.with_suffix(".ipynb").is_file():
            raise BuildError(
                f"_toc.yml lists {page}, which has no .py half. Run `jupytext --sync "
                f"{page}.ipynb`, or take it out of the table of contents."
            )
    return sorted(paths)


def read_notebook(path: Path) -> Notebook:
    """Read a ``.py`` half, and put the book's parameters in the place of an experiment."""
    source = jupytext.read(path)
    for number, cell in enumerate(source.cells):
        cell.id = f"cell-{number}"  # Random ids would make every page look changed.
    header = _header(source)
    experimented = "parameters" in header and set_parameters(source, header["parameters"])
    return Notebook(f"{path.parent.name}/{path.stem}", path, source, experimented)


def find_notebooks(root: Path) -> list[Notebook]:
    """Every notebook of the book. Others in the same folders are a reader's, and are left alone."""
    return [read_notebook(path) for path in notebook_paths(root)]


def select(notebooks: list[Notebook], prefixes: Sequence[str]) -> list[Notebook]:
    """The notebooks whose names start with any of the prefixes; all, if there is none."""
    for prefix in prefixes:
        if not any(notebook.name.startswith(prefix) for notebook in notebooks):
            chapters = dict.fromkeys(notebook.folder.name for notebook in notebooks)
            raise BuildError(f"No chapter is called {prefix}. Choose from {', '.join(chapters)}.")
    if not prefixes:
        return notebooks
    return [notebook for notebook in notebooks if notebook.name.startswith(tuple(prefixes))]


def check_source(notebook: Notebook) -> None:
    """Refuse a pair that is out of step, has no parameters, or reaches for unknown data."""
    twin = notebook.path.with_suffix(".ipynb")
    written = jupytext.read(notebook.path) if notebook.experimented else notebook.source
    if not twin.is_file() or not _are_alike(nbformat.read(twin, as_version=4), written):
        raise BuildError(
            f"The .py and .ipynb halves of {notebook.name} differ. "
            f"Run `lymphlib tidy {notebook.name}`, which keeps the newer one."
        )
    if parameters_cell(notebook.source) is None:
        raise BuildError(f"{notebook.name} has no cell tagged 'parameters'.")
    unknown = set(notebook.needs) - set(sources())
    if unknown:
        raise BuildError(f"{notebook.name} declares unregistered data: {name_some(unknown)}.")
    # Python's own reading is watched as it happens, but that of a shell or of polars can't be.
    code = "\n".join(text for kind, text, _ in notebook.content if kind == "code")
    files = [path for path in ABSOLUTE_PATH.findall(code) if isfile(expanduser(path))]  # noqa: PTH111, PTH113
    if files:
        raise BuildError(f"{notebook.name} names the file {files[0]}, but {RULE}.")


def pasted_pictures(notebook: Notebook) -> dict[str, dict[str, str]]:
    """The pictures pasted into its cells, by name. Only the ``.ipynb`` half holds them."""
    twin = notebook.path.with_suffix(".ipynb")
    pictures: dict[str, dict[str, str]] = {}
    for cell in nbformat.read(twin, as_version=4).cells if twin.is_file() else []:
        pictures |= cell.get("attachments", {})
    return pictures


def is_solution(cell: NotebookNode) -> bool:
    return "solution" in cell.metadata.get("tags", [])


def is_solution_heading(cell: NotebookNode) -> bool:
    """Whether this is the heading under which JupyterLab folds a solution."""
    is_heading = cell.cell_type == "markdown" and re.fullmatch(r"#+ Solution", cell.source.strip())
    return is_solution(cell) and bool(is_heading)


def fold_for_jupyterlab(notebook: NotebookNode) -> NotebookNode:
    """A copy with each solution under a closed heading, and the cells that only draw closed."""
    notebook = copy.deepcopy(notebook)
    cells: list[NotebookNode] = []
    for cell in [cell for cell in notebook.cells if cell.source.strip() != CLOSING]:
        starts_solution = is_solution(cell) and not (cells and is_solution(cells[-1]))
        if starts_solution and not is_solution_heading(cell):
            cells.append(new_markdown_cell("#### Solution", metadata={"tags": ["solution"]}))
        cells.append(cell)
    if cells and is_solution(cells[-1]):
        cells.append(new_markdown_cell(CLOSING, metadata={"tags": ["remove-cell"]}))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        if is_solution_heading(cell):
            cell.metadata["jp-MarkdownHeadingCollapsed"] = True
        elif "hide-input" in cell.metadata.get("tags", []):
            cell.metadata["jupyter"] = {"source_hidden": True}
    notebook.cells = cells
    return notebook


def records(cell: NotebookNode, key: str) -> Iterator[dict]:
    """What the ledger or an answer left under `key` in an executed cell's outputs."""
    for output in cell.get("outputs", []):
        if key in output.get("metadata", {}):
            yield output.metadata[key]


def _are_alike(one: NotebookNode, other: NotebookNode) -> bool:
    return _content(one) == _content(other) and _header(one) == _header(other)


def _header(node: NotebookNode) -> dict[str, Any]:
    return node.metadata.get("lymphlib", {})


def _content(node: NotebookNode) -> list[tuple[str, str, list[str]]]:
    return [(c.cell_type, c.source.strip(), list(c.metadata.get("tags", []))) for c in node.cells]
