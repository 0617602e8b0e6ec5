"""Turn a run of a notebook into a page of the site."""

import copy
import itertools
import textwrap

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from lymphlib.book.ledger.claims import Claim
from lymphlib.book.ledger.wording import claim_anchor
from lymphlib.book.site.execute import Run
from lymphlib.book.site.notebooks import Notebook, is_solution, is_solution_heading, pasted_pictures
from lymphlib.book.site.shown_code import teaching_code


def page_for(run: Run, claims: list[Claim]) -> NotebookNode:
    """Fold the solutions, and put a banner on an unexecuted page."""
    page = copy.deepcopy(run.executed or run.notebook.source)
    _embed_pasted_pictures(page, run.notebook)
    cells = []
    for folded, group in itertools.groupby(page.cells, is_solution):
        shown = [_dress(cell, run) for cell in group if not is_solution_heading(cell)]
        if folded:
            opening = new_markdown_cell('<details class="solution"><summary>Solution</summary>')
            shown = [opening, *shown, new_markdown_cell("</details>")]
        cells += shown
    if run.executed is None:
        title, _, rest = cells[0].source.partition("\n")
        # Its claims are not shown, so the links to them land on the banner.
        own = [claim for claim in claims if claim.page == run.notebook.name]
        anchors = "".join(f'<div id="{claim_anchor(claim)}"></div>' for claim in own)
        cells[0].source = f"{title}\n\n{anchors}\n\n{_banner(run)}\n{rest}"
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    page.cells = cells
    page.metadata = {"kernelspec": page.metadata.kernelspec, "language_info": {"name": "python"}}
    return page


def stray_outputs(run: Run) -> list[str]:
    """Outputs that an editor would strike: warnings, and figures without a caption."""
    found = []
    for number, cell in enumerate(run.executed.cells if run.executed else [], start=1):
        for output in cell.get("outputs", []):
            where = f"{run.notebook.name}, cell {number}"
            if output.get("name") == "stderr":
                found.append(f"{where} wrote to standard error: {output.text.strip()[:300]}")
            elif "image/png" in output.get("data", {}):
                found.append(f"{where} has a figure without a caption; pass it to `show`.")
    return found


def _embed_pasted_pictures(page: NotebookNode, notebook: Notebook) -> None:
    """JupyterLab keeps a pasted picture in the ``.ipynb`` half, where Sphinx doesn't look."""
    for cell in page.cells:
        if cell.cell_type == "markdown" and "(attachment:" in cell.source:
            for name, forms in pasted_pictures(notebook).items():
                for kind, data in forms.items():
                    address = f"(data:{kind};base64,{data})"
                    cell.source = cell.source.replace(f"(attachment:{name})", address)


def _banner(run: Run) -> str:
    # What went wrong may quote a downloaded file, so it is shown as text and not as Markdown.
    reason = textwrap.indent(run.why_not, "    ")
    body = f"```text\n{reason}\n```" if run.failed else run.why_not
    return f"````{{admonition}} This page was not executed\n:class: warning\n{body}\n````"


def _dress(cell: NotebookNode, run: Run) -> NotebookNode:
    tags = list(cell.metadata.get("tags", []))
    if cell.cell_type == "code":
        code = teaching_code(cell.source, executed=run.executed is not None)
        if code:
            cell.source = code
        else:  # Hidden, not emptied: an empty cell is dropped with its outputs.
            tags = [tag for tag in tags if tag != "hide-input"] + ["remove-input", "prose"]
    cell.metadata = {"tags": tags}
    return cell
