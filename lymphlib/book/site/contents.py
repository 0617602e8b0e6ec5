"""The table of contents decides what is part of the book."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

# A pattern in _toc.yml would also match JupyterLab's "01_spots-Copy1" and "Untitled".
BOOK_NAME = re.compile(r"[a-z0-9_]+")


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


def markdown_pages(root: Path) -> list[Path]:
    """The listed pages that are Markdown files."""
    paths = [root / f"{page}.md" for page in listed_pages(root)]
    return [path for path in paths if path.is_file()]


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
