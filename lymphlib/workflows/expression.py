"""Read tables of expression as a workflow's options say."""

import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from lymphlib.io.expression.draft import Hints
from lymphlib.io.tables.text import FilePath
from lymphlib.workflows.options import Options


def hints_from(options: Options, **instead: Any) -> Hints:
    """The options that tell how to read expression. `instead` overrides some, by name."""
    given = {declaration.name: getattr(options, declaration.name) for declaration in fields(Hints)}
    hints = Hints(**given | instead)
    return replace(hints, annotation=_symbols_from(hints.annotation))


def _symbols_from(annotation: FilePath | pd.Series | None) -> FilePath | pd.Series | None:
    """An accession such as GPL96 stands for GEO's annotation of that array."""
    if not isinstance(annotation, str) or Path(annotation).is_file():
        return annotation
    if not re.fullmatch(r"GPL\d+", annotation, re.IGNORECASE):
        return annotation
    from lymphlib.datasets.geo import load_platform

    return load_platform(annotation)
