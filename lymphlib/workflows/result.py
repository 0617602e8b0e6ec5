"""What the results of the four workflows have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pandas as pd

from lymphlib.errors import InputError
from lymphlib.files import Content, is_among, require_writable, write_files
from lymphlib.io.tables.text import FilePath
from lymphlib.workflows.notes import LOG
from lymphlib.workflows.options import FileOptions
from lymphlib.workflows.reports.blocks import Methods, Section


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class WorkflowResult(ABC):
    """The result of a workflow. In a notebook it shows itself as its report.

    `table` is what the command prints, and `save` writes what ``--report`` writes. `notes` says
    what was read and done, and `settings` lists the options that were used. `inputs` are the files
    that were read, which `save` never replaces.
    """

    command: ClassVar[str]
    title: ClassVar[str]

    notes: list[str]
    settings: dict[str, str]
    inputs: Sequence[Path] = ()

    @property
    def table(self) -> pd.DataFrame:
        """The table that the command prints."""
        return next(iter(self.tables().values()))

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """All tables by name, starting with the one that the command prints."""

    @abstractmethod
    def findings(self) -> list[str]:
        """The few plain sentences that open the report."""

    @abstractmethod
    def sections(self) -> list[Section]:
        """The body of the report."""

    @abstractmethod
    def methods(self) -> Methods:
        """The paragraph and the references that close the report."""

    def attachments(self) -> dict[str, str]:
        """Further files for the report's folder, as text by name, such as ``explorer.html``."""
        return {}

    def save(self, folder: FilePath, *, overwrite: bool = False) -> None:
        """Write the report's page, tables and figures to a folder: all of them, or none."""
        write_result(self, folder, overwrite=overwrite)

    def __repr__(self) -> str:
        return "\n".join([*self.findings(), repr(self.table)])

    def _repr_html_(self) -> str:
        from lymphlib.workflows.reports.page import notebook_view

        return notebook_view(self)


def check_outputs(command: str, options: FileOptions) -> None:
    """Refuse before the analysis, so that a place that is taken costs no wait."""
    named = {name: getattr(options, name) for name, flag in options.flags().items() if flag.writes}
    paths = {name: Path(path) for name, path in named.items() if path is not None}
    if "report" in paths:
        paths["report"] /= f"{command}.html"
    _spare_inputs(paths.values(), options.input_files())
    require_writable(paths.values(), overwrite=options.overwrite)


def _spare_inputs(outputs: Iterable[Path], inputs: Sequence[Path]) -> None:
    for path in outputs:
        if is_among(path, inputs):
            raise InputError(f"{path} is an input, so it is never replaced. Choose another place.")


def write_result(
    result: WorkflowResult,
    report: FilePath | None,
    *,
    overwrite: bool,
    also: Mapping[Path, Content] | None = None,
) -> None:
    """Write the report, if one was asked for, together with any other files."""
    contents = dict(also or {})
    announced = list(contents)
    earlier: list[Path] = []
    if report is not None:
        from lymphlib.workflows.reports.page import files_listed_in, report_files

        LOG.info("Drawing the report...")
        page = Path(report) / f"{result.command}.html"
        earlier = files_listed_in(page) if overwrite else []
        contents |= {Path(report) / name: data for name, data in report_files(result).items()}
        announced.append(page)
    _spare_inputs(contents, result.inputs)
    write_files(contents, overwrite=overwrite)
    for stale in set(earlier) - set(contents):
        if not is_among(stale, result.inputs):
            stale.unlink(missing_ok=True)
    for path in announced:
        LOG.info("Wrote %s", path)
