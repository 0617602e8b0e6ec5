"""Execute the notebooks side by side, and keep each result until its inputs change."""

import json
import os
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event

import nbformat
from jupyter_core.utils import ensure_event_loop
from nbformat import NotebookNode

from lymphlib.book.ledger.claims import Claim
from lymphlib.book.site.contents import copy_files, data_files
from lymphlib.book.site.inputs import Data, gather_data, notebook_digest, shared_digest
from lymphlib.book.site.notebooks import Notebook, check_source
from lymphlib.datasets.registry import cache_folder
from lymphlib.errors import BuildError
from lymphlib.files import written_whole

LEFT_OUT = "This build was limited to other chapters. Run `lymphlib build` for all."


@dataclass(frozen=True)
class Run:
    """A notebook with its `executed` copy, or the reason why there is none.

    `failed` marks a notebook on GEO's series that was asked for, and could not be completed.
    """

    notebook: Notebook
    executed: NotebookNode | None
    why_not: str = ""
    failed: bool = False


def report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def execute_book(
    root: Path,
    cache: Path,
    notebooks: list[Notebook],
    chosen: list[Notebook],
    claims: list[Claim],
    *,
    strict: bool,
    geo: bool,
    jobs: int | None,
) -> list[Run]:
    """Run the `chosen` notebooks that are out of date. The others come from `cache`, or not."""
    for notebook in chosen:
        check_source(notebook)
        if notebook.experimented:
            report(
                f"You have changed the parameters of {notebook.name}. "
                "The site is built from the book's own, which stand in the notebook's header."
            )
    wanted = [notebook for notebook in chosen if geo or not notebook.geo]
    data = gather_data(wanted)
    why_not = {nb.name: data.why_not(nb) for nb in wanted if data.why_not(nb)}
    for name, reason in why_not.items():
        report(f"Not run: {name}. {reason}")
    lacking = [nb for nb in wanted if nb.name in why_not and not nb.geo]
    if lacking and strict:
        raise BuildError(f"A strict build needs all data, but {len(lacking)} notebooks lack some.")

    shared = shared_digest(root)
    paths = {
        nb.name: cache / nb.name / f"{notebook_digest(nb, claims, data, shared)}.ipynb"
        for nb in notebooks
    }
    runnable = [notebook for notebook in wanted if notebook.name not in why_not]
    stale = [notebook for notebook in runnable if not paths[notebook.name].is_file()]
    report(f"Executing {len(stale)} notebooks; {len(runnable) - len(stale)} are up to date.")
    failures = _run_all(root, stale, paths, data, jobs) if stale else {}
    fatal = [failures[nb.name] for nb in stale if nb.name in failures and not nb.geo]
    if fatal:
        raise BuildError("\n\n".join(fatal))
    for failure in failures.values():
        report(f"{failure}\nThat page is shown unexecuted, and its claims still await data.")
    why_not |= failures

    runs = []
    for notebook in notebooks:
        path = paths[notebook.name]
        if notebook.name in why_not:
            runs.append(Run(notebook, None, why_not[notebook.name], failed=bool(notebook.geo)))
        elif path.is_file():
            runs.append(Run(notebook, nbformat.from_dict(json.loads(path.read_bytes()))))
        else:
            runs.append(Run(notebook, None, _awaits_geo(notebook) if notebook.geo else LEFT_OUT))
    return runs


def execute(root: Path, notebook: Notebook, data: Data, stop: Event | None = None) -> NotebookNode:
    """Run a notebook in a new folder, where it sees only the data that it declares.

    So an undeclared need fails for its author too, no file of a reader's is read, and whatever
    the notebook saves is thrown away.
    """
    from lymphlib.book.site.kernel import run_notebook

    with tempfile.TemporaryDirectory() as temporary:
        folder, declared = Path(temporary) / "book", Path(temporary) / "declared"
        copy_files(data_files(root), root, folder)
        declared.mkdir()
        for name in notebook.needs:
            shutil.copyfile(data.files[name], declared / data.files[name].name)
        environment = {
            "IPYTHONDIR": temporary,  # A reader's own settings might load anything.
            "TMPDIR": temporary,
            "LYMPHLIB_BUILDING": "1",
            "LYMPHLIB_MIRROR": str(declared),
            "LYMPHLIB_CACHE": str(declared),
            "LYMPHLIB_OFFLINE": "1",
            "LYMPHLIB_PROGRESS": "0",
            "OMP_NUM_THREADS": "1",  # The notebooks already fill the cores.
            "OPENBLAS_NUM_THREADS": "1",
        }
        if notebook.geo:  # Its series lie where `gather_data` found or left them.
            environment["LYMPHLIB_CACHE"] = str(cache_folder().resolve())
            mirror = os.environ.get("LYMPHLIB_MIRROR") or declared
            environment["LYMPHLIB_MIRROR"] = str(Path(mirror).resolve())
        return run_notebook(
            notebook.source,
            name=notebook.name,
            folder=folder,
            environment=environment,
            extension="lymphlib.book.site.privacy",
            stop=stop,
        )


def _awaits_geo(notebook: Notebook) -> str:
    return (
        f"It awaits {' and '.join(notebook.geo)}, from GEO. "
        "`lymphlib build --geo` downloads the data and runs it."
    )


def _run_all(
    root: Path, notebooks: list[Notebook], paths: dict[str, Path], data: Data, jobs: int | None
) -> dict[str, str]:
    """Execute each notebook into its path. Returns what went wrong, by notebook."""
    from joblib import cpu_count

    stop = Event()

    def run_and_keep(notebook: Notebook) -> float:
        start = time.perf_counter()
        with closing(ensure_event_loop()):  # Jupyter would leave this thread's loop open.
            executed = execute(root, notebook, data, stop)
        target = paths[notebook.name]
        shutil.rmtree(target.parent, ignore_errors=True)
        with written_whole(target) as draft:
            draft.write_text(json.dumps(executed), encoding="utf-8")
        return time.perf_counter() - start

    failures = {}
    pool = ThreadPoolExecutor(jobs or cpu_count())  # Each thread only waits for its kernel.
    try:
        running = {pool.submit(run_and_keep, notebook): notebook.name for notebook in notebooks}
        for count, finished in enumerate(as_completed(running), start=1):
            name = running[finished]
            try:
                outcome = f"{finished.result():.0f} s"
            except BuildError as error:
                failures[name] = str(error)
                outcome = "FAILED"
            report(f"  [{count}/{len(running)}] {name}: {outcome}")
    finally:  # After Ctrl-C, this ends the kernels that run, and starts no more.
        stop.set()
        pool.shutdown(cancel_futures=True)
    return failures
