"""Students' copies of the notebooks: the solutions go, and a check takes each answer's place."""

import copy
import itertools
import posixpath
import re
import textwrap
from collections.abc import Collection, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from lymphlib.book.ledger.scorecard import ledger_values
from lymphlib.book.site.build import run_book
from lymphlib.book.site.contents import copy_files, data_files
from lymphlib.book.site.execute import Run
from lymphlib.book.site.findings import claims_of, collect
from lymphlib.book.site.notebooks import (
    find_notebooks,
    fold_for_jupyterlab,
    is_solution,
    records,
    select,
)
from lymphlib.book.site.openings import opening_pages, with_values, without_marks
from lymphlib.book.teaching.answers import RECORD_KEY
from lymphlib.book.teaching.copies import new_folder
from lymphlib.errors import counted

LINK = re.compile(r"\[([^\[\]]+)\]\(([\w./-]+\.(?:md|ipynb))(#[^)\s]*)?\)")
REFERENCE_PAGES = ["book/glossary.md", "book/bibliography.md"]
WORK = """my_answer = None  # Until you have one.

# Your work goes here. End it by setting my_answer to {kind}."""
CHECK = """from lymphlib.book import check_answer

hints = (  # You get one with a wrong answer.
{sealed}
)
check_answer(my_answer, "{fingerprint}", digits={digits}, sealed=hints)"""


def write_student_copies(
    root: Path, out: Path, target: Path, chapters: Sequence[str], *, jobs: int | None
) -> int:
    """Write the chapters' notebooks to `target`. Answers come from executing the solutions.

    With them go each chapter's opening page, which has its goals, the glossary and the
    bibliography.
    """
    wanted = {nb.name: nb.folder for nb in select(find_notebooks(root), chapters)}
    pages = [path for path in opening_pages(root) if path.parent in wanted.values()]
    pages = [path for path in pages if path.stem == "index"]
    pages += [root / page for page in REFERENCE_PAGES if (root / page).is_file()]
    texts = {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for path in pages}
    included = {*texts, *(f"notebooks/{name}.ipynb" for name in wanted)}

    with new_folder(target) as draft:
        papers, runs = run_book(root, out, chapters, strict=True, jobs=jobs)
        values = ledger_values(papers, collect(claims_of(papers), runs))
        copy_files(data_files(root), root, draft)
        for page, text in texts.items():
            filled = without_marks(with_values(text, values, page))
            _write(draft, page, _relinked(filled, page, included))
        for run in runs:
            if run.notebook.name in wanted:
                page, notebook = f"notebooks/{run.notebook.name}.ipynb", student_copy(run)
                for cell in notebook.cells:
                    cell.source = _relinked(cell.source, page, included)
                _write(draft, page, nbformat.writes(notebook))
    return len(wanted)


def student_copy(run: Run) -> NotebookNode:
    """The notebook without outputs, and with room to work in the place of each solution."""
    notebook = copy.deepcopy(run.notebook.source)
    # A notebook that awaits GEO's data has no answers to check against.
    pairs = zip(notebook.cells, (run.executed or notebook).cells, strict=True)
    cells = []
    for solves, group in itertools.groupby(pairs, lambda pair: is_solution(pair[0])):
        if solves:
            answers = [record for _, done in group for record in records(done, RECORD_KEY)]
            checked = [cell for answer in answers for cell in _work_and_check(answer)]
            cells += checked or [new_code_cell("# Your work goes here.")]
        else:
            cells += [cell for cell, _ in group]
    notebook.cells = cells
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    return fold_for_jupyterlab(notebook)


def _work_and_check(answer: dict) -> list[NotebookNode]:
    """A cell in which the student sets `my_answer`, and one that only judges it."""
    digits = answer["digits"]
    number = f"a number with {counted(digits, 'decimal')}" if digits else "a whole number"
    work = WORK.format(kind="text, in quotes" if answer["word"] else number)
    sealed = "\n".join(f'    "{line}"' for line in textwrap.wrap(answer["sealed"], 90))
    check = CHECK.format(sealed=sealed, fingerprint=answer["fingerprint"], digits=digits)
    return [new_code_cell(work), new_code_cell(check)]


def _place(page: str) -> str:
    """Where a page of the book lies in a handout, which has the chapters at its top."""
    return page.removeprefix("notebooks/")


def _relinked(text: str, page: str, included: Collection[str]) -> str:
    """Point links to the handout's own copies. A link to any other page becomes plain words."""

    def relink(link: re.Match[str]) -> str:
        words, address, anchor = link.groups("")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), address))
        if target not in included:
            return words
        way = posixpath.relpath(_place(target), posixpath.dirname(_place(page)))
        return f"[{words}]({way}{anchor})"

    return LINK.sub(relink, text)


def _write(folder: Path, page: str, text: str) -> None:
    path = folder / _place(page)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
