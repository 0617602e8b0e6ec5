"""A cohort: expression, with what is known of its samples and features."""

import html
from dataclasses import dataclass

import pandas as pd

from lymphlib.genes import average_repeats


@dataclass(frozen=True, repr=False, eq=False)
class Cohort:
    """`expression` is samples by features; `samples` and `features` describe its two axes."""

    name: str
    expression: pd.DataFrame
    samples: pd.DataFrame
    features: pd.DataFrame

    def by_symbol(self) -> pd.DataFrame:
        """Samples by gene symbols: the mean of each gene's features. Unnamed ones are left out."""
        symbols = self.features["symbol"].dropna().sort_values(kind="stable").rename("gene")
        return average_repeats(self.expression[symbols.index].set_axis(pd.Index(symbols), axis=1))

    def __repr__(self) -> str:
        n_samples, n_features = self.expression.shape
        return (
            f"{self.name}: {n_samples:,} samples × {n_features:,} features\n"
            f"samples: {', '.join(self.samples.columns) or 'no annotation'}\n"
            f"features: {', '.join(self.features.columns) or 'no annotation'}"
        )

    def _repr_html_(self) -> str:
        title, *rest = html.escape(repr(self)).splitlines()
        return f"<p><strong>{title}</strong><br>{'<br>'.join(rest)}</p>"
