"""How an option is declared, and the options that several workflows share.

An option is one field of a dataclass. The function's keyword, the command's flag, its help and its
line in the report all come from that field. Nothing here imports pandas, so ``--help`` is quick.
"""

from __future__ import annotations

import inspect
import numbers
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import MISSING, Field, dataclass, field, fields
from difflib import get_close_matches
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from lymphlib.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from lymphlib.io.tables.text import FilePath, TableSource

Keywords = ParamSpec("Keywords")
SomeOptions = TypeVar("SomeOptions", bound="Options")
SomeResult = TypeVar("SomeResult")

ROWS_OR_COLUMNS = ("rows", "columns")


@dataclass(frozen=True)
class Flag:
    """How the command offers an option.

    `takes` names its values in the help, such as ``"FILE"`` or ``"A B"``. `kind` is their type,
    and `within` the lowest and highest that are allowed. A report lists the option if `listed`.
    It names a file or a folder to write if `writes`.
    """

    help: str
    takes: str | None = None
    kind: type = str
    choices: Sequence[str] = ()
    within: tuple[int, int | None] | None = None
    repeats: bool = False
    listed: bool = True
    writes: bool = False

    def check(self, name: str, value: Any) -> None:
        """Refuse in Python what click refuses on the command line."""
        kinds: dict[type, Any] = {int: numbers.Integral, float: numbers.Real}
        lowest, highest = self.within or (None, None)
        if self.choices and value not in self.choices:
            wanted = f"one of {', '.join(self.choices)}"
        elif not isinstance(value, kinds.get(self.kind, object)):
            wanted = "a whole number" if self.kind is int else "a number"
        elif lowest is not None and not lowest <= value <= (highest or value):
            wanted = f"from {lowest} to {highest:,}" if highest else f"at least {lowest}"
        else:
            return
        raise InputError(f"--{name.replace('_', '-')} must be {wanted}, not {value!r}.")


def option(default: Any, help: str, takes: str | None = None, **details: Any) -> Any:
    """Declare an option. The `details` are the other attributes of a `Flag`."""
    return field(default=default, metadata={"flag": Flag(help, takes, **details)})


def output_option(help: str, takes: str = "FILE") -> Any:
    return option(None, help, takes, listed=False, writes=True)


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

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        """Each field's flag. An argument, such as the table of expression, has a plain one."""
        return {one.name: one.metadata.get("flag", Flag("")) for one in cls.declared()}

    def check(self) -> None:
        """Refuse options that contradict each other, before anything is read."""

    def input_files(self) -> list[Path]:
        """The files that the options name for reading. No output may replace one."""
        return [
            file
            for name, flag in self.flags().items()
            if not flag.writes
            for file in _files_in(getattr(self, name))
        ]

    def settings(self, **used: object) -> dict[str, str]:
        """The options as a report lists them. `used` has the values that the analysis chose."""
        given = {name: getattr(self, name) for name, flag in self.flags().items() if flag.listed}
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
    ignore: str | Sequence[str] = option(
        (),
        "A column or row that is no expression; * is a wildcard. May be repeated.",
        "NAME",
        repeats=True,
    )
    keep: str | Sequence[str] = option(
        (), "A sample or gene that only looks out of place. May be repeated.", "NAME", repeats=True
    )
    sample_column: str | Sequence[str] = option(
        (), "The column that names the samples. Repeat it to join several.", "COLUMN", repeats=True
    )
    value_column: str | None = option(None, "The column of expression in a long table.", "COLUMN")
    missing: str | Sequence[str] = option(
        (),
        "A number that marks a gap, such as -999; or none. May be repeated.",
        "VALUE",
        repeats=True,
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class FileOptions(Options):
    """How to read any table, and where to write."""

    decimal: str | None = option(None, "The decimal mark, if unclear.", choices=("point", "comma"))
    report: FilePath | None = output_option(
        "Also write an HTML page, the tables and the figures here.", "DIR"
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
    id_column: str | Sequence[str] = option(
        (), "Its column that names the samples, if two could.", "COLUMN", repeats=True
    )
    id_pattern: str | None = option(
        None, "Join on the part of each name that this matches, such as [0-9]+.", "REGEX"
    )
    patient: str | None = option(None, "Its column that names each sample's patient.", "COLUMN")
    time: str | None = option(None, "Its column of follow-up.", "COLUMN")
    event: str | None = option(None, "Its column of status.", "COLUMN")
    time_unit: str | None = option(
        None,
        "The unit, if the column's name doesn't state it.",
        choices=("days", "weeks", "months", "years"),
    )
    dead: str | Sequence[str] = option(
        (),
        "A status that means death, if that isn't plain. May be repeated.",
        "VALUE",
        repeats=True,
    )
    alive: str | Sequence[str] = option(
        (), "A status that means no death. May be repeated.", "VALUE", repeats=True
    )
    where: str | Sequence[str] = where_option()
    adjust: str | Sequence[str] = option(
        (), "Allow for this column in the comparisons. May be repeated.", "COLUMN", repeats=True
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
        need_table = ["id_column", "id_pattern", "time", "event", "time_unit", "dead", "alive"]
        given = {name: getattr(self, name) for name in [*need_table, "adjust", "horizon"]}
        if not self.has_table:
            refuse_options("--clinical", **given)
        if self.horizon is not None and not 0 < self.horizon <= 100:
            raise InputError(f"--horizon is in years, above 0 and up to 100, not {self.horizon}.")


def takes_options(
    kind: Callable[Keywords, SomeOptions],
) -> Callable[[Callable[[SomeOptions], SomeResult]], Callable[Keywords, SomeResult]]:
    """Let users call a function of one `Options` with that class's fields as its arguments."""

    def decorate(run: Callable[[SomeOptions], SomeResult]) -> Callable[Keywords, SomeResult]:
        @wraps(run)
        def workflow(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> SomeResult:
            _check_names(run.__name__, kind, len(arguments), keywords)  # type: ignore[arg-type]
            options = kind(*arguments, **keywords)
            for name, flag in options.flags().items():
                if getattr(options, name) is not None:
                    flag.check(name, getattr(options, name))
            options.check()
            return run(options)

        # This is what `help`, completion and the API page show.
        returned = inspect.signature(run).return_annotation
        parameters = inspect.signature(kind).parameters
        in_order = [parameters[name] for name in kind.flags()]  # type: ignore[attr-defined]
        signature = inspect.Signature(in_order, return_annotation=returned)
        workflow.__signature__ = signature  # type: ignore[attr-defined]
        return workflow

    return decorate


def _check_names(command: str, kind: type[Options], n_arguments: int, keywords: Any) -> None:
    for name in keywords:
        if name not in kind.flags():
            close = get_close_matches(name.lstrip("-"), list(kind.flags()), n=1)
            guess = f" Did you mean {close[0]}?" if close else ""
            raise InputError(f"{command} has no option {name}.{guess}")
    for declaration in kind.declared()[n_arguments:]:
        if declaration.default is MISSING and declaration.name not in keywords:
            raise InputError(f"{command} needs {declaration.name}.")


def _files_in(value: object) -> Iterator[Path]:
    if isinstance(value, list | tuple):
        for one in value:
            yield from _files_in(one)
    elif isinstance(value, str | os.PathLike):
        for name in (str(value), str(value).rpartition("#")[0]):  # As in book.xlsx#Sheet.
            if os.path.isfile(os.path.expanduser(name)):  # noqa: PTH111, PTH113
                yield Path(name).expanduser().resolve()


def settings_from(**options: object) -> dict[str, str]:
    """The options that were set, as text. A file is listed by its name, without its folder.

    >>> settings_from(expression=Path("data/cohort.tsv"), min_effect=0, scale=None, where=())
    {'expression': 'cohort.tsv', 'min-effect': '0'}
    """
    described = {name.replace("_", "-"): _describe(value) for name, value in options.items()}
    return {name: text for name, text in described.items() if text}


def refuse_options(needed: str, **options: object) -> None:
    """Refuse any of these options that was set: without what is `needed`, it would do nothing."""
    given = settings_from(**options)
    if given:
        raise InputError(f"--{next(iter(given))} goes with {needed}.")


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
