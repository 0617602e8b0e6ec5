"""The build: execute, check, render."""

from collections.abc import Sequence
from pathlib import Path

from lymphlib.book.ledger.audit import check_pins, ledger_csv, write_pins
from lymphlib.book.ledger.claims import Paper, read_papers
from lymphlib.book.site.execute import Run, execute_book, report
from lymphlib.book.site.findings import claims_of, collect
from lymphlib.book.site.notebooks import find_notebooks, select
from lymphlib.book.site.pages import stray_outputs
from lymphlib.book.site.render import render, waiting_jupyter_book
from lymphlib.book.site.tidy import fill_opening_pages
from lymphlib.errors import BuildError, name_some
from lymphlib.files import written_whole


def run_book(
    root: Path,
    out: Path,
    chapters: Sequence[str],
    *,
    strict: bool,
    geo: bool = False,
    jobs: int | None,
) -> tuple[list[Paper], list[Run]]:
    """Bring the chosen chapters' executed notebooks up to date."""
    papers = read_papers(root)
    notebooks = find_notebooks(root)
    chosen = select(notebooks, chapters)
    cache = out / "executed"
    runs = execute_book(
        root, cache, notebooks, chosen, claims_of(papers), strict=strict, geo=geo, jobs=jobs
    )
    return papers, runs


def build(
    root: Path,
    out: Path,
    chapters: Sequence[str] = (),
    *,
    strict: bool = False,
    geo: bool = False,
    jobs: int | None = None,
) -> Path:
    """Build the book at `root` into ``out/html``. A failure leaves the last site in place."""
    with waiting_jupyter_book() as jupyter_book:
        papers, runs = run_book(root, out, chapters, strict=strict, geo=geo, jobs=jobs)
        entries = collect(claims_of(papers), runs)
        check_pins(entries)
        _check_outputs(runs, strict=strict)
        checked = sum(entry.checked for entry in entries)
        report(f"{checked} claims match their pins; {len(entries) - checked} not run. Rendering.")
        site = render(jupyter_book, root, out, runs, papers, entries)
    with written_whole(out / "claims.csv") as draft:
        draft.write_text(ledger_csv(entries), encoding="utf-8", newline="")
    failed = [run.notebook.name for run in runs if run.failed]
    if failed and strict:
        raise BuildError(
            f"The site is in {site}, but {name_some(failed)} could not run on GEO's data."
        )
    return site


def pin(root: Path, out: Path, chapters: Sequence[str] = (), *, jobs: int | None = None) -> None:
    """Execute the chapters, and make their findings the ledger's pins."""
    papers, runs = run_book(root, out, chapters, strict=False, jobs=jobs)
    changes = write_pins(root, collect(claims_of(papers), runs))
    report("\n  ".join([f"Pinned {len(changes)} claims.", *changes]))
    fill_opening_pages(root, chapters)


def _check_outputs(runs: list[Run], *, strict: bool) -> None:
    for run in runs:
        for problem in stray_outputs(run):
            report(problem)
    # A warning about GEO's files, which may change, must not cost the rest of the book.
    if strict and any(stray_outputs(run) for run in runs if not run.notebook.geo):
        raise BuildError("A strict build allows no warning, and no figure without a caption.")
