"""The commands that work on the book."""

from importlib.util import find_spec
from pathlib import Path

import click

from lymphlib.book.project import enclosing_book, require_book, skip_slow_import
from lymphlib.errors import BuildError

chapters_argument = click.argument("chapters", nargs=-1, metavar="[CHAPTER]...")
folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
jobs_option = click.option(
    "--jobs", type=click.IntRange(min=1), help="Notebooks to run at once. Default: one per core."
)
out_option = click.option(
    "--build-dir",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Where the site and the executed notebooks are kept. Default: _build.",
)


def require_book_tools() -> None:
    """Say what to install, in the place of an ImportError."""
    if not all(find_spec(name) for name in ["papermill", "jupytext", "jupyter_book"]):
        raise BuildError("This needs the book's tools: install lymphlib with the extra [book].")
    skip_slow_import()


def _folders(build_dir: Path | None) -> tuple[Path, Path]:
    root = require_book()
    return root, build_dir or root / "_build"


@click.command()
@chapters_argument
@click.option("--strict", is_flag=True, help="Fail if data are missing or a cell warns.")
@click.option(
    "--geo", is_flag=True, help="Also download the papers' own series from GEO, and run on them."
)
@jobs_option
@out_option
def build(
    chapters: tuple[str, ...], strict: bool, geo: bool, jobs: int | None, build_dir: Path | None
) -> None:
    """Execute the notebooks, check the claims and render the site.

    CHAPTER limits what is executed, as in wright2003 or wright2003/02.
    """
    require_book_tools()
    from lymphlib.book.site.build import build

    site = build(*_folders(build_dir), chapters, strict=strict, geo=geo, jobs=jobs)
    click.echo(f"The book is ready: {site / 'index.html'}", err=True)


@click.command()
@chapters_argument
@jobs_option
@out_option
def pin(chapters: tuple[str, ...], jobs: int | None, build_dir: Path | None) -> None:
    """Accept the values that the notebooks now compute as the ledger's pins."""
    require_book_tools()
    from lymphlib.book.site.build import pin

    pin(*_folders(build_dir), chapters, jobs=jobs)


@click.command()
@click.argument("places", nargs=-1, metavar="[PATH or CHAPTER]...")
def tidy(places: tuple[str, ...]) -> None:
    """Clear notebooks' outputs, which may name patients.

    Takes any notebook or folder, or else the whole book, and names the files that it left. In the
    book it also brings each pair of .py and .ipynb in step, folds the solutions for JupyterLab, and
    updates the numbers on the opening pages.
    """
    require_book_tools()
    from lymphlib.book.site.tidy import tidy

    root = enclosing_book() if places else require_book()
    tidy(root if root and (root / "_toc.yml").is_file() else None, places)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, metavar="[JUPYTERLAB'S OPTIONS]...")
def lab(options: tuple[str, ...]) -> None:
    """Open your own copies of the notebooks in JupyterLab.

    They lie in the folder `work`, which git and the build ignore. A copy is never replaced; delete
    it to get a fresh one.
    """
    if not find_spec("jupyterlab"):
        raise BuildError("This needs JupyterLab: install lymphlib with the extra [lab].")
    from jupyterlab.labapp import LabApp

    from lymphlib.book.teaching.copies import write_working_copies

    root = require_book()
    work = write_working_copies(root)
    click.echo(f"Your copies of the notebooks are in {work}.", err=True)
    start = [f"--ServerApp.root_dir={root}", f"--FileContentsManager.preferred_dir={work.name}"]
    LabApp.launch_instance([*start, *options])


@click.command()
@out_option
def claims(build_dir: Path | None) -> None:
    """Print the last build's ledger as CSV."""
    ledger = _folders(build_dir)[1] / "claims.csv"
    if not ledger.is_file():
        raise BuildError("No build has finished here yet. Run `lymphlib build` first.")
    click.echo(ledger.read_text(encoding="utf-8"), nl=False)


@click.command()
@folder_argument
def init(folder: Path) -> None:
    """Write the book's sources to a new folder, to build or to change."""
    from lymphlib.book.teaching.copies import write_sources

    write_sources(folder)
    click.echo(f"Wrote the book to {folder}. In that folder, run `lymphlib build`.", err=True)


@click.command()
@folder_argument
@chapters_argument
@jobs_option
@out_option
def exercises(
    folder: Path, chapters: tuple[str, ...], jobs: int | None, build_dir: Path | None
) -> None:
    """Write students' copies of the notebooks: no solutions, but answers can be checked."""
    require_book_tools()
    from lymphlib.book.teaching.students import write_student_copies

    count = write_student_copies(*_folders(build_dir), folder, chapters, jobs=jobs)
    click.echo(f"Wrote {count} notebooks to {folder}.", err=True)


@click.command()
def fetch() -> None:
    """Put all of the book's data in the cache, verified, for work without a network."""
    from lymphlib.book.teaching.copies import fill_cache
    from lymphlib.datasets.registry import cache_folder

    click.echo(f"All {fill_cache()} data files are in {cache_folder()}, and verified.", err=True)


COMMANDS = [build, lab, pin, tidy, claims, init, exercises, fetch]
