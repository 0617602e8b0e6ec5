"""Tables about the spots: each one's genes in order, and one row that sums it up."""

import numpy as np
import pandas as pd

from lymphlib.portraits.beyond.analysis import PortraitAnalysis, spot_correlations
from lymphlib.portraits.enrichment import enriched

LEADING_GENES = 5


def ranked_genes(analysis: PortraitAnalysis) -> pd.DataFrame:
    """Each `spot`'s genes by `rank`: first the `gene` that follows its profile best, by `r`.

    New samples on a frozen map keep the training cohort's ranks. If an older map has none, their
    own correlations are used; and for one sample, which has no `r`, its highest gene comes first.
    """
    expression, correlations = analysis.expression, analysis.map.correlations
    if correlations is None and len(expression) > 1:
        correlations = spot_correlations(expression, analysis.spots)
    tables = []
    for letter, members in analysis.spots.genes.items():
        if correlations is None:
            r = pd.Series(np.nan, expression.iloc[0][members].nlargest(len(members)).index)
        else:
            r = correlations.loc[members].sort_values(ascending=False, kind="stable")
        columns = {"spot": letter, "rank": range(1, len(r) + 1), "gene": r.index, "r": r.to_numpy()}
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def describe_spots(analysis: PortraitAnalysis, tests: pd.DataFrame | None = None) -> pd.DataFrame:
    """A row for every spot: its `genes`, the `samples` that show it, and its `leading_genes`.

    With `tests`, from `enrich`, it also has its best `gene_set`, with that set's `overlap` and
    `q`. The set is "none" where no q is below 0.05.
    """
    table = analysis.spots.summary()[["genes", "samples"]]
    if tests is not None:
        best = enriched(tests).drop_duplicates("spot").set_index("spot")
        table = table.join(best[["gene_set", "overlap", "q"]].astype({"overlap": "Int64"}))
        table["gene_set"] = table["gene_set"].astype(object).where(table["q"].notna(), "none")
    leading = ranked_genes(analysis).query(f"rank <= {LEADING_GENES}")
    names = leading["gene"].map(str).groupby(leading["spot"]).agg(", ".join)
    return table.assign(leading_genes=names)
