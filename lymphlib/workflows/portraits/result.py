"""The result of `lymphlib portraits`."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import name_some
from lymphlib.workflows.outcomes import GroupSurvival
from lymphlib.workflows.portraits.clinical import ClinicalTests
from lymphlib.workflows.portraits.groups import describe_groups, group_blocks, group_methods
from lymphlib.workflows.portraits.mapping import (
    MapSteps,
    map_methods,
    samples_section,
    spots_section,
)
from lymphlib.workflows.portraits.sets import GeneSets, SpotSets
from lymphlib.workflows.portraits.subtypes import SubtypeSearch
from lymphlib.workflows.reports.blocks import Listing, Methods, Plot, Section
from lymphlib.workflows.result import WorkflowResult

BENJAMINI = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57:289–300."
)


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

    steps: MapSteps
    search: SubtypeSearch
    gene_sets: GeneSets | None
    spot_sets: SpotSets | None
    comparison: "method.GroupComparison | None"
    clinical: ClinicalTests | None
    survival: GroupSurvival | None
    group_survival: GroupSurvival | None

    @property
    def analysis(self) -> "method.PortraitAnalysis":
        return self.search.analysis

    @property
    def at_most(self) -> int | None:
        return self.search.at_most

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
            **self.search.tables(),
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
        paragraphs = [opening, " ".join(self.search.sentences())]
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
        # The figures sort the samples by the user's groups, or else by the subtypes.
        labels = self.search.labels()
        if self.comparison is not None:
            labels = self.comparison.labels.reindex(self.table.index)
        return [
            spots_section(self.analysis.spots, self.spot_table, self.spot_sets, labels),
            *self._group_sections(),
            *self._subtype_sections(labels),
            samples_section(self.analysis, labels),
        ]

    def _group_sections(self) -> list[Section]:
        if self.comparison is None:
            return []
        genes = self.with_symbols(self.comparison.genes.set_index("gene"))
        blocks = group_blocks(self.comparison, genes)
        if self.analysis.n_subtypes:
            blocks.append(Listing(self.cross_table(), "The groups' samples in each subtype."))
        sections = [Section(f"The groups of {self.comparison.labels.name}", blocks)]
        if self.group_survival is not None:
            section = self.group_survival.section()
            blocks = [
                replace(block, name=f"group_{block.name}") if isinstance(block, Plot) else block
                for block in section.blocks
            ]
            sections.append(Section(f"{section.title} by {self.group_survival.by}", blocks))
        return sections

    def _subtype_sections(self, labels: pd.Series) -> list[Section]:
        blocks = self.search.blocks(labels)
        if self.clinical is not None:
            tests = self.clinical.tests.sort_values("p")[["patients", "test", "p", "q"]]
            blocks.append(Listing(tests, "The subtypes against the columns of the clinical table."))
        sections = [Section("Subtypes", blocks or ["These samples have no subtypes."])]
        if self.survival is not None:
            section = self.survival.section(
                "A subtype that follows a treatment or a hospital may be a batch, and its survival "
                "then says little about biology."
            )
            sections.append(replace(section, title=f"{section.title} by subtype"))
        return sections

    def methods(self) -> Methods:
        methods = map_methods(self.analysis, self.steps) + self.search.methods()
        if self.gene_sets is not None:
            methods += Methods(
                f"Each spot was tested for each gene set of {self.gene_sets.source} that had at "
                "least five measured genes, by the hypergeometric test."
            )
        if self.comparison is not None:
            methods += group_methods(self.comparison, in_batches=self.steps.batch is not None)
        if self.clinical is not None:
            methods += Methods(
                "Subtypes were compared with clinical categories by Fisher's test, and with "
                "measurements by the Kruskal-Wallis test."
            )
        if self.spot_sets or self.comparison or self.clinical:
            methods += Methods(
                "Each family of P values was adjusted as by Benjamini and Hochberg (1995).",
                [BENJAMINI],
            )
        for survival in [self.survival, self.group_survival]:
            if survival is not None:
                methods += survival.methods()
        return methods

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
