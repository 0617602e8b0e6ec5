"""The result of `lymphlib portraits`."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import name_some
from lymphlib.workflows.outcomes import GroupSurvival
from lymphlib.workflows.portraits.clinical import ClinicalTests
from lymphlib.workflows.portraits.findings import (
    describe_groups,
    describe_methods,
    describe_subtypes,
)
from lymphlib.workflows.portraits.sets import GeneSets, SpotSets
from lymphlib.workflows.reports.blocks import Methods, Section
from lymphlib.workflows.result import WorkflowResult


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PortraitsResult(WorkflowResult):
    """What `portraits` found. Its `table` has each sample's `subtype`, `stability` and `outlier`.

    Attributes
    ----------
    analysis : PortraitAnalysis
        The map, the portraits, the spots and the subtypes. Unless the map was a saved one, it is
        a `Discovery`, with the evidence for the subtypes.
    at_most : int or None
        The most subtypes that were looked for, if the data chose their number.
    gene_sets, spot_sets
        With `gene_sets`: the sets' measured members, and the spots' tests.
    comparison : GroupComparison or None
        With `groups`: what separates them.
    clinical, survival, group_survival
        With `clinical`: the subtypes against its columns, and survival by subtype and by group.
    """

    command = "portraits"
    title = "Portraits of a cohort"

    analysis: "method.PortraitAnalysis"
    at_most: int | None
    gene_sets: GeneSets | None
    spot_sets: SpotSets | None
    comparison: "method.GroupComparison | None"
    clinical: ClinicalTests | None
    survival: GroupSurvival | None
    group_survival: GroupSurvival | None

    @property
    def table(self) -> pd.DataFrame:
        """The table that the command prints."""
        return self.analysis.samples

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "samples": self.table,
            "genes": self.gene_table(),
            "spots": self.analysis.spots.profiles,
            "spot_summary": self.spot_table,
        }
        if self.spot_sets is not None:
            tables["gene_sets"] = self.spot_sets.tests.set_index("spot")
        if self.comparison is not None:
            tables["differences"] = self.with_symbols(self.comparison.genes.set_index("gene"))
            tables["group_spots"] = self.comparison.spots.set_index("spot")
            if self.comparison.gene_sets is not None:
                tables["group_gene_sets"] = self.comparison.gene_sets.set_index("gene_set")
            if self.analysis.n_subtypes:
                tables["group_subtypes"] = self.cross_table()
        if self.clinical is not None:
            tables["clinical"] = self.clinical.tests
        for prefix, survival in [("", self.survival), ("group_", self.group_survival)]:
            if survival is not None:
                tables |= {prefix + name: table for name, table in survival.tables().items()}
        return tables

    def gene_table(self) -> pd.DataFrame:
        """Each gene's `node` and `spot`, its `rank` there, and its `r` with the spot's profile."""
        ranked = method.ranked_genes(self.analysis).set_index("gene").astype({"rank": "Int64"})
        nodes = self.analysis.map.som.nodes_
        order = ranked.index.append(nodes.index.difference(ranked.index, sort=False))
        table = nodes.loc[order].to_frame().join(ranked).rename_axis("gene")
        return self.with_symbols(table)

    @cached_property
    def spot_table(self) -> pd.DataFrame:
        """A row for every spot, with its leading genes and any best gene set."""
        tests = None if self.spot_sets is None else self.spot_sets.tests
        table = method.describe_spots(self.analysis, tests)
        if self.gene_sets is not None and self.gene_sets.symbols is not None:
            genes = self.gene_table().dropna(subset="spot")
            leading = genes.groupby("spot")["symbol"].agg(lambda names: ", ".join(names[:5]))
            table["leading_genes"] = leading
        return table

    def cross_table(self) -> pd.DataFrame:
        """The number of samples of each group in each subtype."""
        subtypes = ("subtype " + self.table["subtype"]).fillna("no subtype")
        groups = pd.Series() if self.comparison is None else self.comparison.labels
        return pd.crosstab(groups, subtypes).rename_axis(index="group", columns=None)

    def findings(self) -> list[str]:
        samples = self.table
        outliers = samples.index[samples["outlier"]]
        opening = (
            f"The portraits of {len(samples):,} sample(s) have {len(self.analysis.spots.genes)} "
            "spots, which are groups of genes that rise together."
        )
        if self.spot_sets is not None and len(self.spot_sets.leaders):
            leader = self.spot_sets.leaders.iloc[0]
            opening += f" The clearest, spot {leader['spot']}, is rich in {leader['gene_set']}."
        if len(outliers):
            opening += f" {len(outliers):,} sample(s) are outliers: {name_some(outliers)}."
        paragraphs = [opening, " ".join(describe_subtypes(self.analysis, self.at_most))]
        if self.clinical is not None and self.clinical.coincides:
            paragraphs.append(" ".join(self.clinical.coincides))
        if self.survival is not None:
            paragraphs.append(self.survival.finding())
        if self.comparison is not None:
            paragraphs.append(" ".join(describe_groups(self.comparison, len(samples))))
        if self.group_survival is not None:
            paragraphs.append(self.group_survival.finding())
        return paragraphs

    def sections(self) -> list[Section]:
        from lymphlib.workflows.portraits.report import sections

        return sections(self)

    def methods(self) -> Methods:
        return describe_methods(self)

    def explorer(self) -> "method.Explorer":
        """The portraits, the spots and their genes, to browse in a notebook or as a page."""
        sets = self.gene_sets
        return method.explore(
            self.analysis,
            gene_sets=None if sets is None else sets.members,
            symbols=None if sets is None else sets.symbols,
            groups=None
            if self.comparison is None
            else self.comparison.labels.reindex(self.table.index),
        )

    def attachments(self) -> dict[str, str]:
        return {"explorer.html": self.explorer().page}

    def with_symbols(self, genes: pd.DataFrame) -> pd.DataFrame:
        """A table of genes, with a column of symbols if their names are Ensembl ids."""
        if self.gene_sets is None or self.gene_sets.symbols is None:
            return genes
        return genes.assign(symbol=genes.index.map(self.gene_sets.symbols))
