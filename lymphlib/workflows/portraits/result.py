"""The result of `lymphlib portraits`."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import InputError, counted, name_some
from lymphlib.style import colours_for
from lymphlib.workflows.outcomes import GroupSurvival
from lymphlib.workflows.portraits.clinical import ClinicalTests
from lymphlib.workflows.portraits.groups import (
    describe_groups,
    group_blocks,
    group_methods,
    group_tables,
)
from lymphlib.workflows.portraits.mapping import (
    NO_MAP,
    MapSteps,
    map_methods,
    samples_section,
    spots_section,
)
from lymphlib.workflows.portraits.sets import GeneSets, SpotSets
from lymphlib.workflows.portraits.subtypes import SubtypeSearch
from lymphlib.workflows.reports.blocks import Listing, Methods, Section
from lymphlib.workflows.result import WorkflowResult

BENJAMINI = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57:289–300."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PortraitsResult(WorkflowResult):
    """What `portraits` found. Its `table` has each sample's `subtype`, `stability` and `outlier`.

    Where groups were compared in a table too small for a map, `has_map` is false, there is no
    `analysis`, and `table` has the genes' tests.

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
    search: SubtypeSearch | None
    gene_sets: GeneSets | None
    spot_sets: SpotSets | None
    comparison: "method.GroupComparison | None"
    clinical: ClinicalTests | None
    survival: GroupSurvival | None
    group_survival: GroupSurvival | None

    @property
    def has_map(self) -> bool:
        return self.search is not None

    @property
    def analysis(self) -> "method.PortraitAnalysis":
        if self.search is None:
            raise InputError(NO_MAP)
        return self.search.analysis

    @property
    def at_most(self) -> int | None:
        return None if self.search is None else self.search.at_most

    @property
    def table(self) -> pd.DataFrame:
        """The table that the command prints."""
        return self.analysis.samples if self.has_map else self.tables()["differences"]

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {}
        if self.search is not None:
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
            tables |= group_tables(self.comparison)
            if self.has_map and self.analysis.n_subtypes:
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
        if self.gene_sets is not None and self.gene_sets.symbols is not None:
            table["symbol"] = table.index.map(self.gene_sets.symbols)
        return table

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
        paragraphs = [NO_MAP]
        if self.search is not None:
            paragraphs = [self._opening(), " ".join(self.search.sentences())]
        if self.clinical is not None and self.clinical.coincides:
            paragraphs.append(" ".join(self.clinical.coincides))
        if self.survival is not None:
            paragraphs.append(self.survival.finding())
        if self.comparison is not None:
            paragraphs.append(describe_groups(self.comparison))
        if self.group_survival is not None:
            paragraphs.append(self.group_survival.finding())
        return paragraphs

    def _opening(self) -> str:
        samples, n_spots = self.table, len(self.analysis.spots.genes)
        outliers = samples.index[samples["outlier"]]
        text = (
            f"The map of {counted(len(samples), 'sample')} has {counted(n_spots, 'spot')}. A spot "
            "is a group of genes that rise together."
        )
        if self.spot_sets is not None and len(self.spot_sets.leaders):
            leader = self.spot_sets.leaders.iloc[0]
            text += f" The clearest, spot {leader['spot']}, is rich in {leader['gene_set']}."
        if len(outliers):
            who = counted(len(outliers), "sample is an outlier", "samples are outliers")
            text += f" {who}: {name_some(outliers)}."
        return text

    def sections(self) -> list[Section]:
        if self.search is None:
            return self._group_sections()
        # The figures sort the samples by the user's groups, or else by the subtypes.
        labels = self.search.labels()
        if self.comparison is not None:
            labels = self.comparison.labels.reindex(self.table.index)
        return [
            spots_section(self.analysis.spots, self.spot_table, self.spot_sets, labels),
            *self._group_sections(),
            *self._subtype_sections(self.search, labels),
            samples_section(self.analysis, labels),
        ]

    def _group_sections(self) -> list[Section]:
        if self.comparison is None:
            return []
        blocks = group_blocks(self.comparison)
        if self.has_map and self.analysis.n_subtypes:
            blocks.append(Listing(self.cross_table(), "The groups' samples in each subtype."))
        sections = [Section(f"The groups of {self.comparison.labels.name}", blocks)]
        if self.group_survival is not None:
            colours = colours_for(self.comparison.sizes.index)  # Some group may lack follow-up.
            sections.append(self.group_survival.section(name="group_survival", colours=colours))
        return sections

    def _subtype_sections(self, search: SubtypeSearch, labels: pd.Series) -> list[Section]:
        blocks = search.blocks(labels)
        if self.clinical is not None:
            tests = self.clinical.tests.sort_values("p")[["patients", "test", "p", "q"]]
            blocks.append(Listing(tests, "The subtypes against the columns of the clinical table."))
        sections = [Section("Subtypes", blocks or ["These samples have no subtypes."])]
        if self.survival is not None:
            warning = (
                "A subtype that follows a treatment or a hospital may be a batch, and its survival "
                "then says little about biology."
            )
            colours = colours_for(self.table["subtype"].dropna())
            sections.append(self.survival.section(warning, colours=colours))
        return sections

    def methods(self) -> Methods:
        methods = Methods("")
        if self.search is not None:
            methods = map_methods(self.analysis, self.steps) + self.search.methods()
        if self.gene_sets is not None and self.has_map:
            methods += Methods(
                f"Each spot was tested for each gene set of {self.gene_sets.source} that had at "
                "least five measured genes, by the hypergeometric test."
            )
        if self.comparison is not None:
            methods += group_methods(self.comparison)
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
        return {"explorer.html": self.explorer().page} if self.has_map else {}
