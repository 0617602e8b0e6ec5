"""Draw a result's report from the template: a page that runs no script, and its files."""

import base64
import io
import platform
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import ClassVar, Protocol

import jinja2
import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from lymphlib import style
from lymphlib.errors import InputError
from lymphlib.workflows.reports.blocks import Plot, Section
from lymphlib.workflows.reports.spreadsheet import as_csv

PACKAGES = ["lymphlib", "numpy", "scipy", "pandas", "scikit-learn", "lifelines", "matplotlib"]
COLUMNS_ON_PAPER = 8
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # XML 1.0, section 2.2.
FOR_JOURNALS: dict = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "svg.fonttype": "none",  # Text stays text, and so can be edited.
    "svg.hashsalt": "lymphlib",  # The same figure gives the same file.
    "text.parse_math": False,  # A dollar sign in a name is no formula.
}


class Reportable(Protocol):
    """What a report asks of a workflow's result. `WorkflowResult` describes each part."""

    command: ClassVar[str]

    def tables(self) -> dict[str, pd.DataFrame]: ...
    def sections(self) -> list[Section]: ...
    def attachments(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class Drawing:
    """A plot's files by their formats, or else the reason that the data don't allow it."""

    files: dict[str, bytes]
    reason: str = ""


def report_files(result: Reportable) -> dict[str, bytes]:
    """Every file of the report's folder, by name. The page comes first."""
    sections = result.sections()
    drawings = _draw_all(sections, ["svg", "pdf"])
    # The byte-order mark tells Excel that the text is UTF-8.
    files = {f"{name}.csv": as_csv(t).encode("utf-8-sig") for name, t in result.tables().items()}
    for name, drawing in drawings.items():
        files |= {f"{name}.{kind}": content for kind, content in drawing.files.items()}
    files |= {name: text.encode() for name, text in result.attachments().items()}
    files = {f"{result.command}_{name}": content for name, content in files.items()}
    page = _render("page.html", result, sections, drawings, files=list(files))
    return {f"{result.command}.html": page.encode(), **files}


def notebook_view(result: Reportable) -> str:
    """The report as a notebook shows it."""
    sections = result.sections()
    return _render("report.html", result, sections, _draw_all(sections, ["svg"]), files=[])


def files_listed_in(page: Path) -> list[Path]:
    """The files that an earlier report wrote beside its page. Others there are the user's."""
    if not page.is_file():
        return []
    text = page.read_text(encoding="utf-8", errors="replace")
    names = re.findall(rf'<li class="file">(?:<a [^>]*>)?({page.stem}_[\w.-]+)<', text)
    return [page.with_name(name) for name in names]


def draw(plot: Plot, formats: Sequence[str]) -> Drawing:
    """Draw a plot in the style of a journal, whatever style the user has set."""
    with mpl.rc_context(style.figure_settings() | FOR_JOURNALS), warnings.catch_warnings():
        # On the page, the reader's own fonts draw a letter that ours lack.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=plot.size)
        try:
            plot.draw(figure)
        except InputError as error:
            return Drawing({}, reason=str(error))
        return Drawing({kind: _saved_as(kind, figure) for kind in formats})


def _saved_as(kind: str, figure: Figure) -> bytes:
    file = io.BytesIO()
    undated = {"Date" if kind == "svg" else "CreationDate": None}
    figure.savefig(file, format=kind, dpi=300, facecolor="white", metadata=undated)
    # The next format keeps this layout, which was slow to find.
    mpl.rcParams["figure.constrained_layout.use"] = False
    figure.set_layout_engine(None)
    if kind == "svg":
        return NOT_IN_XML.sub(" ", file.getvalue().decode()).encode()
    return file.getvalue()


def _draw_all(sections: list[Section], formats: Sequence[str]) -> dict[str, Drawing]:
    blocks = [block for section in sections for block in section.blocks]
    return {block.name: draw(block, formats) for block in blocks if isinstance(block, Plot)}


def _render(
    template: str,
    result: Reportable,
    sections: list[Section],
    drawings: dict[str, Drawing],
    files: list[str],
) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("lymphlib.workflows.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "base64": lambda content: base64.b64encode(content).decode(),
        "kind": lambda block: type(block).__name__,
        "printable_parts": _printable_parts,
        "cell": _cell,
    }
    versions = {"Python": platform.python_version()} | {name: version(name) for name in PACKAGES}
    return templates.get_template(template).render(
        result=result, sections=sections, drawings=drawings, files=files, versions=versions
    )


def _printable_parts(table: pd.DataFrame) -> list[pd.DataFrame]:
    """The table in parts that fit the paper's width. Each begins with the rows' names."""
    names = [name or "" for name in table.index.names]
    starts = range(0, max(table.shape[1], 1), COLUMNS_ON_PAPER)
    parts = [table.iloc[:, start : start + COLUMNS_ON_PAPER] for start in starts]
    return [part.reset_index(names=names, allow_duplicates=True) for part in parts]


def _cell(value: object) -> str:
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if pd.isna(value):
        return ""
    return style.number(value) if isinstance(value, float) else str(value)
