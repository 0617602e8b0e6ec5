"""Find the book's sources."""

import sys
from pathlib import Path

import lymphlib
from lymphlib.errors import BuildError

LIBRARY = Path(lymphlib.__file__).parent


def skip_slow_import() -> None:
    """Save two seconds in a process of our own, before it imports nbformat.

    Where JupyterLab is installed, jsonschema loads a grammar of web addresses, which notebooks'
    validation never uses. The package is optional, and an entry of None marks it as absent.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def packaged_sources() -> Path:
    """The sources that came with the library: inside a wheel, or around a checkout."""
    in_wheel = LIBRARY / "book" / "_sources"
    return in_wheel if in_wheel.is_dir() else LIBRARY.parent


def enclosing_book() -> Path | None:
    """The book, or the students' copy of one, that holds the working folder."""
    here = Path.cwd()
    for folder in [here, *here.parents]:
        if (folder / "data" / "claims").is_dir():
            return folder
    return None


def require_book() -> Path:
    """The book that holds the working folder."""
    root = enclosing_book()
    if root is None or not (root / "_toc.yml").is_file():
        raise BuildError("This folder holds no book. Write one with `lymphlib init DIR`.")
    return root


def data_file(name: str) -> Path:
    """A file of the book's ``data`` folder, such as a table that a paper prints.

    A notebook that was downloaded on its own gets the copy that came with the library.
    """
    return (enclosing_book() or packaged_sources()) / "data" / name
