"""Read tables of expression as a workflow's options say."""

from dataclasses import fields, replace
from typing import Any

from lymphlib.io.expression.read import Hints
from lymphlib.workflows.inputs import symbols_from
from lymphlib.workflows.options import Options


def hints_from(options: Options, **instead: Any) -> Hints:
    """The options that tell how to read expression. `instead` overrides some, by name."""
    names = [declaration.name for declaration in fields(Hints)]
    hints = Hints(**{name: instead.get(name, getattr(options, name, None)) for name in names})
    return replace(hints, annotation=symbols_from(hints.annotation))
