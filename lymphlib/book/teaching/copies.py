"""Copies of the book and of its data, for work elsewhere."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lymphlib.book.project import copy_book_data, packaged_sources
from lymphlib.datasets import registry
from lymphlib.errors import DataUnavailable, InputError
from lymphlib.files import write_files, written_whole

# Named by kind, since a clone may also hold a reader's own notebooks, patients and results.
SOURCES = [
    *("_config.yml", "_toc.yml", "notebooks/jupytext.toml"),
    *("book/*.md", "book/*.py", "book/_static/*.*", "book/benchmarks/*.md"),
    *("notebooks/*/*.md", "notebooks/*/[0-9][0-9]_*.py", "notebooks/*/[0-9][0-9]_*.ipynb"),
]


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """A draft folder whose contents move to `target`, which must be absent or empty, at the end."""
    try:
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise InputError(f"{target} already exists and is not empty. Choose another folder.")
        # The target itself is not replaced, because it may be the user's working folder.
        finished = target / ".finished"
        with written_whole(finished) as draft:
            draft.mkdir()
            yield draft
        for path in list(finished.iterdir()):
            path.rename(target / path.name)
        finished.rmdir()
    except OSError as error:
        raise InputError(f"{target} can't be written: {error.strerror or error}.") from error


def write_sources(target: Path) -> None:
    """Copy the book's sources out of the installed package."""
    root = packaged_sources()
    paths = [path for pattern in SOURCES for path in root.glob(pattern) if "-Copy" not in path.name]
    with new_folder(target) as draft:
        copy_book_data(root, draft)
        for path in paths:
            copy = draft / path.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def fill_cache() -> int:
    """Put every download in the cache, also those that a mirror holds. Returns their number."""
    sources = registry.sources()
    outcomes = registry.fetch_all(sources)
    downloads = [name for name in sources if not sources[name].package]
    for name in downloads:
        found, cached = outcomes[name], registry.cache_folder() / name
        if isinstance(found, Path) and found != cached:
            write_files({cached: found.read_bytes()}, overwrite=True)
    reasons = [str(outcome) for outcome in outcomes.values() if not isinstance(outcome, Path)]
    if reasons:
        raise DataUnavailable("\n  ".join([f"{len(reasons)} files could not be had:", *reasons]))
    return len(downloads)
