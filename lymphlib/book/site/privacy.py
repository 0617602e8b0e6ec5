"""Keep a reader's files off the site: a notebook in a build reads only what it declares.

Each kernel of a build loads this module as an IPython extension. It guards against a cell that a
reader added and forgot. It is no sandbox for a notebook that you don't trust.
"""

import errno
import os
import sys
from pathlib import Path
from typing import Any

from lymphlib.book.project import LIBRARY

RULE = "a build reads only the book's declared data. Try your own in a copy, with `lymphlib lab`"
SYSTEM = ["/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System", "/Library"]
FONTS = {".afm", ".otf", ".ttc", ".ttf"}


def load_ipython_extension(shell: Any) -> None:
    """From now on, refuse to read a file or list a folder outside the `readable_folders`."""
    readable = readable_folders()

    def refuse_other_files(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & os.O_WRONLY:
            return
        if event in {"open", "os.listdir", "os.scandir"} and not isinstance(arguments[0], int):
            path = Path(os.path.abspath(os.fsdecode(arguments[0] or ".")))  # noqa: PTH100
            if path.suffix.lower() not in FONTS and readable.isdisjoint([path, *path.parents]):
                raise PermissionError(errno.EACCES, RULE, str(path))

    sys.addaudithook(refuse_other_files)


def readable_folders() -> set[Path]:
    """The folders of this run and its data, of Python and its packages, and of the system."""
    import matplotlib as mpl

    run = [os.environ[name] for name in ["TMPDIR", "LYMPHLIB_CACHE", "LYMPHLIB_MIRROR"]]
    # A clone is on Python's path too, and holds the reader's work.
    packages = [folder for folder in sys.path if not Path(folder, "_toc.yml").exists()]
    settings = [mpl.get_cachedir(), f"{sys.prefix}/etc", f"{sys.base_prefix}/share"]
    folders = [Path(folder) for folder in run + packages + settings + SYSTEM] + [LIBRARY]
    # A package's files may be links to elsewhere, so paths count as they are spelled.
    return {spelling for folder in folders for spelling in [folder.absolute(), folder.resolve()]}
