"""What `mixture` found, as plain data for its report."""

from dataclasses import dataclass

import pandas as pd

from lymphlib.mixture.beyond.weighted import GeneCategories


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Comparison:
    """Two species' effects, their genes' categories, and how these were reached."""

    effects: pd.DataFrame
    categories: GeneCategories
    from_expression: list[str]
    min_effect: float
