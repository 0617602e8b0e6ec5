"""What a workflow may be given as a table."""

import os
import re
from pathlib import Path
from typing import TypeAlias

import pandas as pd

FilePath = str | os.PathLike[str]
TableSource: TypeAlias = FilePath | pd.DataFrame


def symbols_from(annotation: FilePath | pd.Series | None) -> FilePath | pd.Series | None:
    """An accession such as GPL96 stands for GEO's annotation of that array."""
    if not isinstance(annotation, str) or Path(annotation).is_file():
        return annotation
    if not re.fullmatch(r"GPL\d+", annotation, re.IGNORECASE):
        return annotation
    from lymphlib.datasets.geo import load_platform

    return load_platform(annotation)
