"""The API page's entries, written from each package's list of public names."""

import inspect
import re
from importlib import import_module
from types import ModuleType
from typing import Any

from lymphlib.book.project import LIBRARY

# From a user's files to the methods, and then what only the book's authors need.
FIRST, LAST = ["workflows", "io"], ["stats", "genome", "datasets", "book"]


def public_packages() -> list[ModuleType]:
    """The packages and modules that list public names, in the order of the page."""
    names = sorted(stub.parent.name for stub in LIBRARY.glob("*/__init__.pyi"))
    methods = [name for name in names if name not in FIRST + LAST]
    return [import_module(f"lymphlib.{name}") for name in FIRST + methods + LAST]


def api_page() -> str:
    """Markdown with a section per package, for Sphinx to fill from the docstrings."""
    packages = public_packages()
    return "\n".join(_section(package, packages) for package in packages)


def adapt_docstring(lines: list[str]) -> list[str]:
    """Make links of a docstring's DOIs, and none of its underscores or numbered references."""
    adapted: list[str] = []
    for line in lines:
        # A fitted attribute would lose its last underscore.
        field = re.match(r":(ivar|vartype) [^:]+:", line)
        if field:
            line = re.sub(r"(?<!\\)_\b", r"\\_", field[0]) + line[field.end() :]
        # Each docstring numbers its references from 1, and footnotes must be unique on a page.
        line = re.sub(r"^\.\. \[(\d+)\] ", r"\1. ", line)
        line = re.sub(r"doi:(10\.\S*\w)", r"`doi:\1 <https://doi.org/\1>`__", line)
        adapted.append(re.sub(r"\[(\d+)\]_", r"[\1]", line))
    return adapted


def _section(package: ModuleType, packages: list[ModuleType]) -> str:
    directives = []
    for name in package.__all__:
        member = getattr(package, name)
        home = _home_of(member, packages) or package
        if home is not package:
            directives.append(f"``{name}`` is :py:obj:`{home.__name__}.{member.__name__}`.\n")
        elif inspect.isclass(member):
            directives.append(f".. autoclass:: {package.__name__}.{name}\n   :members:\n")
        elif callable(member):
            directives.append(f".. autofunction:: {package.__name__}.{name}\n")
    body = "\n".join(directives)
    return f"## {package.__name__}\n\n{package.__doc__}\n\n```{{eval-rst}}\n{body}```\n"


def _home_of(member: Any, packages: list[ModuleType]) -> ModuleType | None:
    """The package that defines a name and lists it, where another may offer it too."""
    for package in packages:
        defined_here = getattr(member, "__module__", "").startswith(f"{package.__name__}.")
        if defined_here and getattr(member, "__name__", "") in package.__all__:
            return package
    return None
