"""How an option is declared, and the options that several workflows share.

An option is one field of a dataclass. The function's keyword, the command's flag, its help and its
line in the report all come from that field. Nothing here imports pandas, so ``--help`` is quick.
"""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import Field, dataclass, field, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from lymphlib.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from lymphlib.workflows.inputs import FilePath, TableSource

Keywords = ParamSpec("Keywords")
SomeOptions = TypeVar("SomeOptions", bound="Options")
SomeResult = TypeVar("SomeResult")

ROWS_OR_COLUMNS = ("rows", "columns")


@dataclass(frozen=True)
class Flag:
    """How the command offers an option.

    `takes` names its values in the help, such as ``"FILE"`` or ``"A B"``. `kind` is their type,
    and `within` the lowest and highest that are allowed. A report lists the option if `listed`.
    """

    help: str
    takes: str | None = None
    kind: type = str
    choices: Sequence[str] = ()
    within: tuple[int, int | None] | None = None
    repeats: bool = False
    listed: bool = True


def option(default: Any, help: str, takes: str | None = None, **details: Any) -> Any:
    """Declare an option. The `details` are the other attributes of a `Flag`."""
    return field(default=default, metadata={"flag": Flag(help, takes, **details)})


def where_option() -> Any:
    return option((), "Keep only these samples. May be repeated.", "COLUMN=VALUE", repeats=True)


def resamples_option(help: str) -> Any:
    return option(None, help, kind=int, within=(1, 100_000))


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    """The base of each workflow's options."""

    @classmethod
    def declared(cls) -> list[Field[Any]]:
        """The fields: the class's own first, and then those of each of its bases in turn."""
        by_name = {declaration.name: declaration for declaration in fields(cls)}
        names = [name for base in cls.__mro__ for name in inspect.get_annotations(base)]
        return [by_name[name] for name in dict.fromkeys(names) if name in by_name]

    def check(self) -> None:
        """Refuse options that contradict each other, before anything is read."""

    def settings(self, **used: object) -> dict[str, str]:
        """The options as a report lists them. `used` has the values that the analysis chose."""
        given = {
            declaration.name: getattr(self, declaration.name)
            for declaration in self.declared()
            if "flag" not in declaration.metadata or declaration.metadata["flag"].listed
        }
        return settings_from(**given | used)


@dataclass(frozen=True, eq=False, kw_only=True)
class ExpressionOptions(Options):
    """How to read a table of expression."""

    annotation: FilePath | pd.Series | None = option(
        None, "Symbols for the table's ids, or an accession such as GPL96.", "FILE"
    )
    genes_in: str | None = option(
        None, "Where the genes are, if names don't tell.", choices=ROWS_OR_COLUMNS
    )
    scale: str | None = option(
        None, "The scale, if the values don't tell.", choices=("log", "linear", "counts", "ct")
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class FileOptions(Options):
    """How to read any table, and where to write."""

    decimal: str | None = option(None, "The decimal mark, if unclear.", choices=("point", "comma"))
    report: FilePath | None = option(
        None, "Also write an HTML page, the tables and the figures here.", "DIR", listed=False
    )
    overwrite: bool = option(
        False, "Replace this command's earlier files.", kind=bool, listed=False
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class RandomOptions(Options):
    """How to draw resamples."""

    seed: int = option(0, "Seed of the resamples.", kind=int, within=(0, 2**32 - 1))
    jobs: int | None = option(
        None,
        "Cores to use. The result is the same for any.",
        kind=int,
        within=(1, 256),
        listed=False,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class ClinicalOptions(Options):
    """Which clinical tables to read, and what to take from them."""

    clinical: TableSource | Sequence[TableSource] | None = option(
        None,
        "A row per patient or sample: survival and other features. May be repeated.",
        "FILE",
        repeats=True,
    )
    time: str | None = option(None, "Its column of follow-up.", "COLUMN")
    event: str | None = option(None, "Its column of status.", "COLUMN")
    time_unit: str | None = option(
        None,
        "The unit, if the column's name doesn't state it.",
        choices=("days", "weeks", "months", "years"),
    )
    dead: str | None = option(None, "The status that means death, if that isn't plain.", "VALUE")
    where: str | Sequence[str] = where_option()
    adjust: str | Sequence[str] = option(
        (), "Adjust the hazard ratios for this column. May be repeated.", "COLUMN", repeats=True
    )
    horizon: float | None = option(
        None,
        "When to read the survival rates. Default: 5, or less if follow-up is short.",
        "YEARS",
        kind=float,
    )

    @property
    def has_table(self) -> bool:
        is_empty_list = isinstance(self.clinical, list | tuple) and not self.clinical
        return self.clinical is not None and not is_empty_list

    def check(self) -> None:
        super().check()
        need_table = ["time", "event", "time_unit", "dead", "adjust", "horizon"]
        given = settings_from(**{name: getattr(self, name) for name in need_table})
        if given and not self.has_table:
            raise InputError(f"--{next(iter(given))} needs --clinical.")
        if self.horizon is not None and not 0 < self.horizon <= 100:
            raise InputError(f"--horizon is in years, above 0 and up to 100, not {self.horizon}.")


def takes_options(
    kind: Callable[Keywords, SomeOptions],
) -> Callable[[Callable[[SomeOptions], SomeResult]], Callable[Keywords, SomeResult]]:
    """Let users call a function of one `Options` with that class's fields as its arguments."""

    def decorate(run: Callable[[SomeOptions], SomeResult]) -> Callable[Keywords, SomeResult]:
        @wraps(run)
        def workflow(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> SomeResult:
            options = kind(*arguments, **keywords)
            options.check()
            return run(options)

        # This is what `help`, completion and the API page show.
        returned = inspect.signature(run).return_annotation
        signature = inspect.signature(kind).replace(return_annotation=returned)
        workflow.__signature__ = signature  # type: ignore[attr-defined]
        return workflow

    return decorate


def settings_from(**options: object) -> dict[str, str]:
    """The options that were set, as text. A file is listed by its name, without its folder.

    >>> settings_from(expression=Path("data/cohort.tsv"), min_effect=0, scale=None, where=())
    {'expression': 'cohort.tsv', 'min-effect': '0'}
    """
    described = {name.replace("_", "-"): _describe(value) for name, value in options.items()}
    return {name: text for name, text in described.items() if text}


def _describe(value: object) -> str:
    if value is None or value is False:
        return ""
    if value is True:
        return "yes"
    if isinstance(value, list | tuple):
        return ", ".join(map(_describe, value))
    if isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value)):  # noqa: PTH113
        return Path(value).name
    if isinstance(value, str | int | float):
        return str(value)
    return "a table given in Python"
