"""Files are written whole or not at all: drafted beside their place, and then moved into it."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lymphlib.errors import InputError, name_some

# A file's bytes, or a function that writes the file at the path that it is given.
Content = bytes | Callable[[Path], object]


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a draft to write, as a file or a folder. It becomes `path` if the block succeeds."""
    with _draft_of(path) as draft:
        yield draft
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)


def write_files(contents: Mapping[Path, Content], *, overwrite: bool) -> None:
    """Write all of the files or none. Without `overwrite`, none of them may exist."""
    require_writable(contents, overwrite=overwrite)
    try:
        with ExitStack() as drafting, ExitStack() as undo:
            drafts = {}
            for path, content in contents.items():
                drafts[path] = drafting.enter_context(_draft_of(path))
                if isinstance(content, bytes):
                    drafts[path].write_bytes(content)
                else:
                    content(drafts[path])
            for path in drafts:
                path.parent.mkdir(parents=True, exist_ok=True)
                if not overwrite:
                    # Only one of two commands that write here at once can create the name.
                    path.touch(exist_ok=False)
                    undo.callback(path.unlink)
            for path, draft in drafts.items():
                draft.replace(path)
            undo.pop_all()
    except FileExistsError as error:
        raise _taken([path]) from error
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}.") from error


def require_writable(paths: Iterable[Path], *, overwrite: bool) -> None:
    """Refuse places that are taken, or that can't be written."""
    paths = list(paths)
    taken = [path for path in paths if os.path.lexists(path)]
    if taken and not overwrite:
        raise _taken(taken)
    for path in paths:
        folder = _nearest_existing(path)
        if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"{path} can't be written.")


def is_among(path: Path, files: Iterable[Path]) -> bool:
    """Whether a path leads to one of these files, by whatever spelling or link."""
    return path.exists() and any(file.exists() and path.samefile(file) for file in files)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    # A move is a single step only within one file system, so the draft lies near its place.
    with tempfile.TemporaryDirectory(prefix=".", dir=_nearest_existing(path)) as folder:
        yield Path(folder) / path.name


def _nearest_existing(path: Path) -> Path:
    return next(parent for parent in path.absolute().parents if parent.exists())


def _taken(paths: list[Path]) -> InputError:
    exist = "exists" if len(paths) == 1 else "exist"
    return InputError(
        f"{name_some(paths, 2)} already {exist}. Add --overwrite, or choose another place."
    )
