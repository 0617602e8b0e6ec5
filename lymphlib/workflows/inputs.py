"""What a workflow may be given as a table."""

import os
from typing import TypeAlias

import pandas as pd

FilePath = str | os.PathLike[str]
TableSource: TypeAlias = FilePath | pd.DataFrame
