"""The four analyses as commands: a workflow's options become flags, and its table is printed."""

import sys
from dataclasses import MISSING, Field
from typing import TYPE_CHECKING, Any

import click

from lymphlib import workflows
from lymphlib.workflows.classify.options import ClassifyOptions
from lymphlib.workflows.mixture.options import MixtureOptions
from lymphlib.workflows.options import Flag, Options
from lymphlib.workflows.portraits.options import PortraitsOptions
from lymphlib.workflows.trees.options import TreesOptions

if TYPE_CHECKING:
    import pandas as pd


def command_for(name: str, options: type[Options]) -> click.Command:
    """The command that calls the workflow of this name. Its help is the options' docstring."""

    def run(**given: Any) -> None:
        print_table(getattr(workflows, name)(**given).table)

    parameters = [_parameter(declaration) for declaration in options.declared()]
    return click.Command(name, callback=run, params=parameters, help=options.__doc__)


def _parameter(declaration: Field[Any]) -> click.Parameter:
    flag: Flag | None = declaration.metadata.get("flag")
    if flag is None:
        return click.Argument([declaration.name], required=declaration.default is MISSING)
    names = ["--" + declaration.name.replace("_", "-")]
    if flag.kind is bool:
        return click.Option(names, is_flag=True, help=flag.help)
    return click.Option(
        names,
        type=_type_of(flag),
        default=declaration.default,
        show_default=bool(declaration.default) or declaration.default == 0,
        metavar=flag.takes,
        nargs=len(flag.takes.split()) if flag.takes else 1,
        multiple=flag.repeats,
        help=flag.help,
    )


def _type_of(flag: Flag) -> click.ParamType | type:
    if flag.choices:
        return click.Choice(flag.choices)
    if flag.within:
        return (click.IntRange if flag.kind is int else click.FloatRange)(*flag.within)
    return flag.kind


def print_table(table: "pd.DataFrame") -> None:
    """Write the table to standard output, as CSV in UTF-8."""
    from lymphlib.workflows.reports.spreadsheet import as_csv

    unwritten = memoryview(as_csv(table).encode())
    # Past the buffer, a failure shows here and not as Python exits. A write may take only a part.
    stream = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
    try:
        while unwritten:
            unwritten = unwritten[stream.write(unwritten) :]
    except BrokenPipeError:
        raise  # The reader, such as `head`, has seen enough. Click leaves quietly.
    except OSError as error:
        raise click.ClickException(f"The table could not be printed: {error.strerror}.") from error


COMMANDS = [
    command_for("classify", ClassifyOptions),
    command_for("portraits", PortraitsOptions),
    command_for("trees", TreesOptions),
    command_for("mixture", MixtureOptions),
]
