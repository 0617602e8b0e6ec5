"""The `lymphlib` command."""

import atexit
import gc
import logging
import signal
import sys
import warnings
from typing import Any

import click

from lymphlib.cli import analyses, authoring
from lymphlib.errors import LymphlibError


class Commands(click.Group):
    """Sends notes to standard error, and reports our own errors as one message and an exit of 1."""

    def invoke(self, ctx: click.Context) -> Any:
        log, handler = logging.getLogger("lymphlib"), logging.StreamHandler()
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        log.propagate = False
        # Searching the freshly imported libraries for garbage would take a tenth of a short run.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        # Leaving by an exception removes the drafts of files, which may hold patients' names.
        earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        warnings.filterwarnings("ignore", ".* have been cancelled", module="joblib")  # By Ctrl-C.
        try:
            return super().invoke(ctx)
        except LymphlibError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("This computer has too little memory for that.") from error
        finally:
            signal.signal(signal.SIGTERM, earlier)
            log.removeHandler(handler)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        headings = {"Analyses of your own data": analyses, "Commands for the book": authoring}
        for heading, module in headings.items():
            rows = [(str(c.name), c.get_short_help_str(limit=100)) for c in module.COMMANDS]
            with formatter.section(heading):
                formatter.write_dl(rows)


@click.group(cls=Commands, commands=[*analyses.COMMANDS, *authoring.COMMANDS])
@click.version_option(package_name="lymphlib")
def main() -> None:
    """Four lymphoma papers' methods, on their data and on yours.

    For research and teaching, not for treating patients.
    """
