"""What a user has said of a table of expression."""

from dataclasses import dataclass

import pandas as pd

from lymphlib.io.tables.features import Names
from lymphlib.io.tables.text import FilePath


@dataclass(frozen=True, eq=False, kw_only=True)
class Hints:
    """Each is a parameter of `read_expression`, and the answer to one of its questions."""

    genes_in: str | None = None
    scale: str | None = None
    annotation: FilePath | pd.Series | None = None
    decimal: str | None = None
    ignore: Names = ()
    keep: Names = ()
    sample_column: Names = ()
    value_column: str | None = None
    missing: str | float | None = None
