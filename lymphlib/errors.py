"""Errors meant for the user: each message names the cause and, where there is one, the cure."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable


class LymphlibError(Exception):
    """A problem that the commands report as one message, without a traceback."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in the place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class InputError(LymphlibError, ValueError):
    """The data or the settings can't give a sound result."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook, the option ``--time-unit`` is the keyword `time_unit`."""
        [message] = super()._render_traceback_()
        message = message.replace(" --overwrite", " `overwrite=True`")
        return [re.sub(r"(?<=[ (])--([a-z][a-z-]*)", _as_keyword, message)]


def _as_keyword(flag: re.Match[str]) -> str:
    return f"`{flag[1].replace('-', '_')}`"


class DataUnavailable(LymphlibError):
    """A public data file can't be had, or isn't the file that we pinned."""


class BuildError(LymphlibError):
    """The book could not be executed, checked or rendered."""


def name_some(names: Iterable[object], most: int = 5) -> str:
    """List the first few names, for a message.

    >>> name_some("abcd", most=2)
    'a, b and 2 more'
    """
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def counted(n: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun, for a sentence.

    >>> counted(1, "sample"), counted(2000, "sample"), counted(2, "tumour has", "tumours have")
    ('1 sample', '2,000 samples', '2 tumours have')
    """
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def require_unique(names: Iterable[Hashable], what: str, cure: str = "Keep one of each.") -> None:
    """Refuse names that occur more than once. `what` is their plural, such as "samples"."""
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InputError(f"These {what} occur more than once: {name_some(repeated)}. {cure}")
