"""Tables about the spots: each one's genes in order, and one row that sums it up."""

import numpy as np
import pandas as pd

from lymphlib.portraits.beyond.analysis import PortraitAnalysis
from lymphlib.portraits.enrichment import enriched

LEADING_GENES = 5


def ranked_genes(analysis: PortraitAnalysis) -> pd.DataFrame:
    """Each `spot`'s genes by `rank`: first the `gene` that follows its profile best, by `r`.

    A single sample on a frozen map has no correlations, and the order is then the table's.
    """
    tables = []
    for letter, members in analysis.spots.genes.items():
        genes = analysis.expression[members].to_numpy()
        genes = genes - genes.mean(axis=0)
        profile = analysis.spots.profiles[letter].to_numpy()
        profile = profile - profile.mean()
        lengths = np.linalg.norm(genes, axis=0) * np.linalg.norm(profile)
        r = pd.Series(profile @ genes, members) / lengths
        r = r.sort_values(ascending=False, kind="stable")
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
