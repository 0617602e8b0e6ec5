"""Which files are the book's own. Git, `lymphlib init`, the wheel and the sdist take no others.

A clone may also hold a reader's copies, patients and results. ``hatch_build.py`` runs this module
before lymphlib is installed, so it imports nothing of lymphlib.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

# A pattern in _toc.yml would also match JupyterLab's "01_spots-Copy1" and "Untitled".
BOOK_NAME = re.compile(r"[a-z0-9_]+")
PICTURE = re.compile(r"\]\(([\w-]+\.(?:png|jpe?g|gif|svg))", re.IGNORECASE)
SETTINGS = [".gitignore", "_config.yml", "_toc.yml", "notebooks/jupytext.toml"]
SCRIPTS = ["book/draw_overview.py", "book/update_readme.py"]
ASSETS = ["book/benchmarks/*.md"] + [f"book/_static/*.{end}" for end in ["css", "js", "png", "svg"]]


def listed_pages(root: Path) -> list[str]:
    """The pages that ``_toc.yml`` lists, as paths from the root without a suffix."""
    contents = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))
    pages = []
    for kind, value in _entries(contents):
        if kind in {"root", "file"}:
            pages.append(Path(value))
        elif kind == "glob":
            matches = [path for path in root.glob(value) if path.suffix in {".py", ".md"}]
            named = [path for path in sorted(matches) if BOOK_NAME.fullmatch(path.stem)]
            pages += [path.relative_to(root) for path in named]
    return list(dict.fromkeys(page.with_suffix("").as_posix() for page in pages))


def page_files(root: Path) -> list[Path]:
    """The files of the listed pages, and the pictures beside them that they show."""
    # Jupytext refuses to open a pair whose .py half is the older, so that half is copied last.
    names = [page + suffix for page in listed_pages(root) for suffix in [".md", ".ipynb", ".py"]]
    pages = [root / name for name in names if (root / name).is_file()]
    pictures = {
        page.with_name(name)
        for page in pages
        for name in PICTURE.findall(page.read_text(encoding="utf-8"))
    }
    return pages + sorted(path for path in pictures if path.is_file())


def data_files(root: Path) -> list[Path]:
    """The ledger of each paper, and the tables that it prints: ``data/<paper>_<name>.tsv``."""
    ledgers = sorted(root.glob("data/claims/*.toml"))
    return ledgers + sorted(path for p in ledgers for path in root.glob(f"data/{p.stem}_*.tsv"))


def own_files(root: Path) -> list[Path]:
    """All files of the book."""
    others = [path for pattern in SETTINGS + SCRIPTS + ASSETS for path in root.glob(pattern)]
    return page_files(root) + data_files(root) + others


def copy_files(paths: list[Path], root: Path, target: Path) -> None:
    """Copy files from under `root` to the same places under `target`; notebooks, as never run."""
    for path in paths:
        copy = target / path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(without_outputs(path) if path.suffix == ".ipynb" else path.read_bytes())


def without_outputs(path: Path) -> bytes:
    """A notebook's file, less all that running it has left."""
    notebook = json.loads(path.read_bytes())
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def _entries(node: Any) -> Iterator[tuple[str, str]]:
    if isinstance(node, list):
        for child in node:
            yield from _entries(child)
    elif isinstance(node, dict):
        for key, value in node.items():
            if isinstance(value, str):
                yield key, value
            else:
                yield from _entries(value)
