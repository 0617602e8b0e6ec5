"""The folder from which Jupyter Book renders: the book's own pages, and nothing of a reader's."""

import json
import shutil
import tempfile
from pathlib import Path

import yaml
from nbformat import NotebookNode

from lymphlib.book.ledger.audit import Entry
from lymphlib.book.ledger.claims import Claim, Paper
from lymphlib.book.ledger.scorecard import ledger_values, write_scorecard
from lymphlib.book.site.contents import page_files
from lymphlib.book.site.data_page import data_page
from lymphlib.book.site.execute import Run
from lymphlib.book.site.inputs import library_digest
from lymphlib.book.site.openings import opening_pages, with_placeholders
from lymphlib.book.site.pages import page_for


def stage_sources(
    root: Path, stage: Path, runs: list[Run], papers: list[Paper], entries: list[Entry]
) -> None:
    """Bring `stage` up to date. A file that is the same keeps its date, so Sphinx skips it."""
    config = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))
    config.setdefault("parse", {})["myst_substitutions"] = ledger_values(papers, entries)
    # The API page and the links are made by the library, so its digest counts as a setting.
    library = library_digest(without=("cli/", "book/_sources/"))
    files = {
        "_config.yml": f"# {library}\n{yaml.safe_dump(config)}".encode(),
        "_toc.yml": (root / "_toc.yml").read_bytes(),
        **_files_in(root / "book", "book"),
        **_generated_files(papers, entries),
        **_chapter_files(root, runs, [entry.claim for entry in entries]),
    }
    staged = _files_in(stage, ".")
    # Sphinx would leave behind the page of a source that is gone.
    settings_changed = any(staged.get(name) != files[name] for name in ["_config.yml", "_toc.yml"])
    if settings_changed or staged.keys() != files.keys():
        shutil.rmtree(stage, ignore_errors=True)
        staged = {}
    for name, content in files.items():
        if staged.get(name) != content:
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).write_bytes(content)


def notebook_text(notebook: NotebookNode) -> str:
    """The same notebook always gives the same text."""
    return json.dumps(notebook, indent=1, sort_keys=True)


def _files_in(folder: Path, prefix: str) -> dict[str, bytes]:
    """The files under `folder`, by their path from `prefix`, without caches and hidden files."""
    files: dict[str, bytes] = {}
    for path in folder.glob("*"):
        name = Path(prefix, path.name).as_posix()
        if not path.name.startswith(".") and path.name not in {"__pycache__", "_build"}:
            files |= _files_in(path, name) if path.is_dir() else {name: path.read_bytes()}
    return files


def _generated_files(papers: list[Paper], entries: list[Entry]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        write_scorecard(Path(folder), papers, entries)
        files = _files_in(Path(folder), "book/_generated")
    return files | {"book/_generated/data.md": data_page().encode()}


def _chapter_files(root: Path, runs: list[Run], claims: list[Claim]) -> dict[str, bytes]:
    """The pages under ``notebooks``, and the pictures beside them that they show."""
    texts = {
        run.notebook.path.with_suffix(".ipynb"): notebook_text(page_for(run, claims))
        for run in runs
    }
    for path in opening_pages(root):
        texts[path] = with_placeholders(path.read_text(encoding="utf-8"))
    files = {path: text.encode() for path, text in texts.items()}
    for path in page_files(root):
        if path.suffix not in {".md", ".ipynb", ".py"}:
            files[path] = path.read_bytes()
    return {path.relative_to(root).as_posix(): content for path, content in files.items()}
