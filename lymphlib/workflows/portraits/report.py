"""The sections of the report of `lymphlib portraits`."""

from dataclasses import replace

import pandas as pd

from lymphlib import portraits as method
from lymphlib.workflows.portraits import figures
from lymphlib.workflows.portraits.result import PortraitsResult
from lymphlib.workflows.reports.blocks import Block, Gallery, Listing, Plot, Section

GENES_LISTED, SETS_LISTED = 10, 5  # For each group.
MOST_VOLCANOES = 6


def sections(result: PortraitsResult) -> list[Section]:
    """The spots, the user's groups, the subtypes, survival, and then every sample."""
    labels = _labels(result)
    found = [_spots(result, labels)]
    if result.comparison is not None:
        found.append(_groups(result, result.comparison))
    if result.group_survival is not None:
        section = result.group_survival.section()
        blocks = [
            replace(block, name=f"group_{block.name}") if isinstance(block, Plot) else block
            for block in section.blocks
        ]
        found.append(Section(f"{section.title} by {result.group_survival.by}", blocks))
    found.append(_subtypes(result, labels))
    if result.survival is not None:
        section = result.survival.section(
            "A subtype that follows a treatment or a hospital may be a batch, and its survival "
            "then says little about biology."
        )
        found.append(replace(section, title=f"{section.title} by subtype"))
    return [*found, _samples(result, labels)]


def _labels(result: PortraitsResult) -> pd.Series:
    """What the figures sort the samples by: the user's groups, or else the subtypes."""
    if result.comparison is not None:
        return result.comparison.labels.reindex(result.table.index)
    return _subtype_labels(result)


def _subtype_labels(result: PortraitsResult) -> pd.Series:
    subtypes = result.table["subtype"]
    if subtypes.isna().all():
        return pd.Series("All samples", subtypes.index)
    return ("Subtype " + subtypes).fillna("No subtype")


def _spots(result: PortraitsResult, labels: pd.Series) -> Section:
    spots = result.analysis.spots
    caption = "Every spot: its genes, the samples that show it, and the genes that follow it best."
    if result.spot_sets is None:
        caption += " Give --gene-sets to learn what its genes have in common."
    blocks: list[Block] = [
        "The map lays the genes out so that those which move together lie together. A spot is a "
        "patch of genes that is high in some samples, and spots are lettered from the most often "
        "shown to the rarest. A spot may be biology, but also sex, a batch, normal tissue in the "
        "biopsy, or noise.",
        figures.spot_map(spots),
        Listing(result.spot_table.rename(columns=lambda name: name.replace("_", " ")), caption),
        figures.spot_profiles(spots, labels),
    ]
    if result.spot_sets is not None and result.spot_sets.profiles is not None:
        blocks.append(figures.gene_set_profiles(result.spot_sets.profiles, labels))
    return Section("Spots", blocks)


def _groups(result: PortraitsResult, comparison: "method.GroupComparison") -> Section:
    tested = comparison.summary().index
    # Of two groups, the second's tests repeat the first's with the sign turned.
    shown = tested[:1] if len(tested) == 2 else tested
    genes = result.with_symbols(comparison.genes.set_index("gene")).reset_index().drop(columns="t")
    blocks: list[Block] = [
        "Each group is compared with all the other samples. An effect is the group's mean log2 "
        "expression minus theirs, and q is the false discovery rate over all groups.",
        Listing(comparison.summary(), f"{comparison.heading()}."),
        figures.group_portraits(comparison),
        figures.group_spots(comparison),
        figures.volcanoes(comparison, shown[:MOST_VOLCANOES]),
        Listing(_leading(genes, shown, GENES_LISTED), "The genes with the lowest P values."),
    ]
    if comparison.gene_sets is not None:
        blocks += [
            figures.group_gene_sets(comparison),
            Listing(
                _leading(comparison.gene_sets, shown, SETS_LISTED),
                "The gene sets with the lowest P values. An effect is a difference in GSZ.",
            ),
        ]
    if result.analysis.n_subtypes:
        blocks.append(Listing(result.cross_table(), "The groups' samples in each subtype."))
    return Section(f"The groups of {comparison.labels.name}", blocks)


def _leading(tests: pd.DataFrame, groups: pd.Index, count: int) -> pd.DataFrame:
    leading = tests[tests["group"].isin(groups)].groupby("group").head(count)
    return leading.set_index("group").rename(columns={"gene_set": "gene set"})


def _subtypes(result: PortraitsResult, labels: pd.Series) -> Section:
    analysis = result.analysis
    blocks: list[Block] = []
    if result.table["subtype"].notna().any():
        labels = _subtype_labels(result)
        blocks += [
            "A sample's stability is the share of the refits, each with a map of its own, that "
            "gave it the same subtype."
            if isinstance(analysis, method.Discovery)
            else "A sample's stability is the share of the saved map's resamples whose subtypes "
            "agree on it.",
            Listing(analysis.summary(), "The subtypes, with their mean stability."),
            figures.subtype_portraits(analysis.portraits, result.table["subtype"]),
        ]
    if isinstance(analysis, method.Discovery) and len(analysis.borders):
        blocks.append(
            Listing(
                analysis.borders.set_index("first")
                .rename_axis("subtype")
                .rename(columns={"second": "against"}),
                "For every two subtypes, the chance that one normal cloud would be cut as sharply. "
                "A hundred simulated clouds can show none below 0.01.",
            )
        )
    if len(labels) >= 3:
        blocks += [
            "Separate groups show as clouds with a gap between them, and as sharp blocks of "
            "correlation. One cloud and gradual shades mean a continuum, or else gradients that "
            "are stronger than the groups' differences and hide them from this view.",
            figures.sample_likeness(analysis.portraits, labels),
        ]
    if result.clinical is not None:
        tests = result.clinical.tests.sort_values("p")[["patients", "test", "p", "q"]]
        blocks.append(Listing(tests, "The subtypes against the columns of the clinical table."))
    return Section("Subtypes", blocks or ["These samples have no subtypes."])


def _samples(result: PortraitsResult, labels: pd.Series) -> Section:
    portraits, table = result.analysis.portraits, result.table
    blocks: list[Block] = [
        "A portrait is red where the sample's genes are above the cohort's mean, and blue where "
        "they are below. Each has its own scale, which shows its pattern and hides its strength."
    ]
    for label, members in portraits.groupby(labels.fillna("No group")).groups.items():
        pictures = [(str(name), method.portrait_png(portraits.loc[name])) for name in members]
        blocks.append(Gallery(pictures, f"{label}: {len(members):,} portrait(s)."))
    if result.analysis.n_subtypes:
        blocks.append(Listing(table, "Each sample's subtype."))
    if table["outlier"].any():
        blocks.append(
            Listing(
                result.analysis.outliers.summary()[["extreme_genes"]].set_axis(
                    ["extreme genes"], axis=1
                ),
                "The outliers, with the number of genes in which each lies far from the cohort.",
            )
        )
    return Section("Every sample", blocks)
