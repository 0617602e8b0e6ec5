"""Clear notebooks' outputs, and put the book's sources in the state in which they are committed."""

import os
from collections.abc import Sequence
from pathlib import Path

import jupytext
import nbformat
from jupytext.config import load_jupytext_config

from lymphlib.book.ledger.claims import read_papers
from lymphlib.book.ledger.scorecard import ledger_values
from lymphlib.book.site.contents import own_files, page_files, without_outputs
from lymphlib.book.site.execute import Run, report
from lymphlib.book.site.findings import claims_of, collect
from lymphlib.book.site.notebooks import (
    Notebook,
    find_notebooks,
    fold_for_jupyterlab,
    pasted_pictures,
    read_notebook,
    select,
)
from lymphlib.book.site.openings import opening_pages, with_values
from lymphlib.errors import BuildError, counted
from lymphlib.files import write_files

READERS_PLACES = ["notebooks", "book", "data", "work", "*.ipynb"]
PAGES_HEADING = "# The book's pages. `lymphlib tidy` writes the rest of this file, from _toc.yml.\n"


def tidy(root: Path | None, places: Sequence[str] = ()) -> None:
    """Tidy the files, folders and chapters in `places`, or else the book. Name what was left."""
    paths = [Path(place).resolve() for place in places if Path(place).exists()]
    chapters = [place for place in places if not Path(place).exists()]
    if root is None and chapters:
        raise BuildError(f"{chapters[0]} was not found.")
    notebooks = find_notebooks(root) if root else []
    named = select(notebooks, chapters) if chapters or not places else []
    chosen = [nb for nb in notebooks if nb in named or any(map(nb.lies_at, paths))]
    if root and chosen:
        _tidy_book(root, chosen)

    own = own_files(root) if root else []
    given = {file for path in paths for file in _notebooks_at(path)}
    copies = [file for file in given if file not in own and _clear_outputs(file)]
    done = copies + [notebook.path.with_suffix(".ipynb") for notebook in chosen]
    checkpoints = [f.parent / ".ipynb_checkpoints" / f"{f.stem}-checkpoint.ipynb" for f in done]
    known = own + done + [file for file in checkpoints if _clear_outputs(file)]
    report(f"Tidied {counted(len(done), 'notebook')}.")

    searched = paths + [notebook.folder for notebook in named]
    if root and not places:
        searched = [path for pattern in READERS_PLACES for path in root.glob(pattern)]
    left = [os.path.relpath(other) for path in set(searched) for other in _others(path, known)]
    if left:
        report(
            f"Left as they were, and not part of the book: {', '.join(sorted(left))}. They may "
            "hold patients' names. `lymphlib tidy PATH` clears any notebook's outputs."
        )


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


def _tidy_book(root: Path, notebooks: list[Notebook]) -> None:
    """Bring pairs in step, fill in the opening pages, and tell git which pages are the book's."""
    for notebook in notebooks:
        _tidy_pair(notebook)
        if read_notebook(notebook.path).experimented:
            report(
                f"The parameters of {notebook.name} are not the book's: {notebook.parameters}. "
                "Put them back before you commit, or change the notebook's header to match."
            )
    fill_opening_pages(root, [notebook.name for notebook in notebooks])
    ignore = root / ".gitignore"
    if ignore.is_file() and PAGES_HEADING in ignore.read_text(encoding="utf-8"):
        rules = ignore.read_text(encoding="utf-8").partition(PAGES_HEADING)[0]
        pages = "".join(f"!/{path.relative_to(root).as_posix()}\n" for path in page_files(root))
        _write_if_changed(ignore, rules + PAGES_HEADING + pages)


def _notebooks_at(path: Path) -> list[Path]:
    """The file itself, or a folder's notebooks, but not those of ``_build``, ``.venv`` and such."""
    if not path.is_dir():
        return [path] if path.suffix == ".ipynb" else []
    children = [child for child in path.glob("[!._]*") if not child.is_symlink()]
    return [file for child in children for file in _notebooks_at(child)]


def _clear_outputs(path: Path) -> bool:
    """Clear a notebook that is not the book's. Returns False if this is no notebook."""
    try:
        cleared, dates = without_outputs(path), path.stat()
    except (OSError, ValueError, KeyError, TypeError):
        return False
    write_files({path: cleared}, overwrite=True)
    os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))  # Jupytext compares a pair's dates.
    return True


def _others(path: Path, known: list[Path]) -> list[Path]:
    """What lies at `path` beside the `known` files. A folder with none of those is named whole."""
    if path in known or path.name in {"__pycache__", ".gitignore"}:
        return []
    if any(path in file.parents for file in known):
        return [other for child in path.iterdir() for other in _others(child, known)]
    return [path]


def _tidy_pair(notebook: Notebook) -> None:
    script, twin = notebook.path, notebook.path.with_suffix(".ipynb")
    newer = jupytext.read(script)
    if twin.is_file() and twin.stat().st_mtime > script.stat().st_mtime:
        saved = nbformat.reads(without_outputs(twin).decode(), as_version=4)
        for cell in saved.cells:
            cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        newer.cells = saved.cells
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


def _write_if_changed(path: Path, text: str) -> None:
    if not path.is_file() or path.read_text(encoding="utf-8") != text:
        write_files({path: text.encode()}, overwrite=True)
