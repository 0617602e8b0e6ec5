"""Render the site with Jupyter Book, and replace the last one only on success."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE

from lymphlib.book.ledger.audit import Entry
from lymphlib.book.ledger.claims import Paper
from lymphlib.book.site.execute import Run
from lymphlib.book.site.notebooks import fold_for_jupyterlab
from lymphlib.book.site.stage import notebook_text, stage_sources
from lymphlib.errors import BuildError

WAIT_THEN_RUN = """
import gc, json, sys
from lymphlib.book.project import skip_slow_import

gc.set_threshold(100_000)  # Sphinx makes many objects, and keeps most of them.
skip_slow_import()
import jupyter_book.sphinx, myst_nb.sphinx_ext, sphinx.builders.html, sphinx_book_theme
from jupyter_book.cli.main import main

main(json.load(sys.stdin))
"""


@contextmanager
def waiting_jupyter_book() -> Iterator[subprocess.Popen[str]]:
    """A Jupyter Book that loads while the notebooks run, and then waits for its arguments."""
    command = [sys.executable, "-c", WAIT_THEN_RUN]
    with subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def render(
    jupyter_book: subprocess.Popen[str],
    root: Path,
    out: Path,
    runs: list[Run],
    papers: list[Paper],
    entries: list[Entry],
) -> Path:
    """Write the site to ``out/html``. Any Sphinx warning or broken reference is an error.

    Sphinx keeps its work in ``out/stage``, and next time does only the pages that changed.
    """
    stage = out / "stage"
    # Sphinx reports a fault only when it meets the page, so only clean work may be built upon.
    clean = stage / "_build" / "clean"
    if clean.exists():
        clean.unlink()
    else:
        shutil.rmtree(stage, ignore_errors=True)
    stage_sources(root, stage, runs, papers, entries)
    _run_jupyter_book(jupyter_book, stage)
    clean.touch()

    site = out / "html"
    with tempfile.TemporaryDirectory(prefix=".", dir=out) as folder:
        draft = shutil.copytree(stage / "_build" / "html", Path(folder) / "new")
        for run in runs:
            _write_download(draft / "_sources" / "notebooks" / f"{run.notebook.name}.ipynb", run)
        if site.exists():
            site.rename(Path(folder) / "old")
        draft.rename(site)
    return site


def _write_download(path: Path, run: Run) -> None:
    """The download button gives the notebook as written, not as dressed for the site."""
    text = notebook_text(fold_for_jupyterlab(run.notebook.source))
    path.write_text(text, encoding="utf-8")
    # A page that was opened from disk may not read a file, but it may load a script.
    script = f"saveNotebook({json.dumps(path.name)}, {json.dumps(text)});\n"
    path.with_suffix(".js").write_text(script, encoding="utf-8")


def _run_jupyter_book(jupyter_book: subprocess.Popen[str], stage: Path) -> None:
    options = ["--warningiserror", "--nitpick", "--keep-going", "--quiet"]
    _, said = jupyter_book.communicate(json.dumps(["build", str(stage), *options]))
    if jupyter_book.returncode:
        log = re.sub(r"\x1b\[[\d;]*m", "", said).replace(f"{stage}/", "")
        warnings = [line for line in log.splitlines() if re.search("WARNING|ERROR|CRITICAL", line)]
        details = "\n".join(warnings) or log
        raise BuildError(f"The site did not render cleanly (the draft is in {stage}):\n{details}")
