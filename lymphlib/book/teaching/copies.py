"""Copies of the book and of its data, for work elsewhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lymphlib.book.project import packaged_sources
from lymphlib.book.site.contents import copy_files, own_files, page_files
from lymphlib.datasets import registry
from lymphlib.errors import DataUnavailable, InputError
from lymphlib.files import write_files, written_whole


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
    with new_folder(target) as draft:
        copy_files(own_files(root), root, draft)


def write_working_copies(root: Path) -> Path:
    """Copy the chapters to the folder in which a reader works, and return that folder.

    It lies as deep as ``notebooks``, so that links still lead somewhere. No file is replaced.
    """
    chapters, work = root / "notebooks", root / "work"
    pages = [path for path in page_files(root) if chapters in path.parents and path.suffix != ".py"]
    missing = [path for path in pages if not (work / path.relative_to(chapters)).exists()]
    copy_files(missing, chapters, work)
    (work / ".gitignore").write_text("*\n", encoding="utf-8")
    return work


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
