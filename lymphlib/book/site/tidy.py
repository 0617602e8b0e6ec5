"""Put the sources in the state in which they are committed, and first opened in JupyterLab."""

from collections.abc import Sequence
from pathlib import Path

import jupytext
import nbformat
from jupytext.config import load_jupytext_config
from nbformat import NotebookNode

from lymphlib.book.ledger.claims import read_papers
from lymphlib.book.ledger.scorecard import ledger_values
from lymphlib.book.site.execute import Run, report
from lymphlib.book.site.findings import claims_of, collect
from lymphlib.book.site.notebooks import (
    Notebook,
    find_notebooks,
    fold_for_jupyterlab,
    pasted_pictures,
    select,
)
from lymphlib.book.site.openings import opening_pages, with_values
from lymphlib.files import written_whole


def tidy(root: Path, chapters: Sequence[str] = ()) -> int:
    """Bring pairs in step, clear outputs, fold solutions and fill in the opening pages."""
    chosen = select(find_notebooks(root), chapters)
    for notebook in chosen:
        _tidy_pair(notebook)
        if notebook.experimented:
            report(
                f"The parameters of {notebook.name} are not the book's: {notebook.parameters}. "
                "Put them back before you commit, or change the notebook's header to match."
            )
    fill_opening_pages(root, chapters)
    return len(chosen)


def fill_opening_pages(root: Path, chapters: Sequence[str]) -> None:
    """Write the ledger's pinned values into the chosen chapters' opening pages."""
    notebooks, papers = find_notebooks(root), read_papers(root)
    folders = {notebook.folder for notebook in select(notebooks, chapters)}
    pinned = collect(claims_of(papers), [Run(notebook, None) for notebook in notebooks])
    values = ledger_values(papers, pinned)
    for path in opening_pages(root):
        if path.parent in folders:
            text = path.read_text(encoding="utf-8")
            _write_if_changed(path, with_values(text, values, str(path.relative_to(root))))


def _tidy_pair(notebook: Notebook) -> None:
    script, twin = notebook.path, notebook.path.with_suffix(".ipynb")
    newer = jupytext.read(script)
    if twin.is_file() and twin.stat().st_mtime > script.stat().st_mtime:
        saved = nbformat.read(twin, as_version=4)
        newer.cells = [_bare(cell) for cell in saved.cells]
        if "lymphlib" in saved.metadata:
            newer.metadata["lymphlib"] = saved.metadata["lymphlib"]
    tidied = fold_for_jupyterlab(newer)
    tidied.metadata.pop("jupytext", None)
    for name, picture in pasted_pictures(notebook).items():
        for cell in tidied.cells:
            if f"(attachment:{name})" in cell.source:
                cell.setdefault("attachments", {})[name] = picture
    _write_if_changed(twin, nbformat.writes(tidied) + "\n")
    pairing = load_jupytext_config(str(script))
    _write_if_changed(script, jupytext.writes(tidied, fmt="py:percent", config=pairing))
    script.touch()  # Jupytext refuses to open a pair whose .py half is the older.


def _bare(cell: NotebookNode) -> NotebookNode:
    """A cell without what running it has left."""
    if cell.cell_type == "code":
        cell.outputs, cell.execution_count = [], None
    cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
    return cell


def _write_if_changed(path: Path, text: str) -> None:
    if not path.is_file() or path.read_text(encoding="utf-8") != text:
        with written_whole(path) as draft:
            draft.write_text(text, encoding="utf-8")
