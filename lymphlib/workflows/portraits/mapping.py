"""The map of `lymphlib portraits`: drawing it, and what the report says of it."""

from dataclasses import dataclass

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import name_some
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.portraits import figures
from lymphlib.workflows.portraits.sets import SpotSets
from lymphlib.workflows.reports.blocks import Block, Gallery, Listing, Methods, Section

HOPP = (
    "Hopp L, Lembcke K, Binder H, Wirth H (2013). Portraying the expression landscapes of B-cell "
    "lymphoma: intuitive detection of outlier samples and of molecular subtypes. Biology "
    "2:1411–1437. doi:10.3390/biology2041411."
)


@dataclass(frozen=True)
class MapSteps:
    """What was done on the way to the portraits. `batch` names the column that was removed."""

    batch: str | None
    on_saved_map: bool
    recentred: bool


def describe_map(analysis: "method.PortraitAnalysis", genes: pd.Index, notes: Notes) -> None:
    """Say which of the table's `genes` are on the map, and who the outliers are."""
    used, samples = analysis.expression.columns, analysis.samples
    unused = genes.difference(used, sort=False)
    absent = used.difference(genes, sort=False)
    rare = used.difference(analysis.map.som.nodes_.index, sort=False)
    if len(unused):
        notes.tell(
            f"Left out {len(unused):,} gene(s) that are constant, mostly gaps, "
            f"or not on the map: {name_some(unused, 3)}."
        )
    if len(absent):
        notes.tell(f"The table lacks {len(absent):,} of the map's genes: {name_some(absent, 3)}.")
    if len(rare):
        notes.tell(f"Kept {len(rare):,} genes of outlier spots off the map: {name_some(rare, 3)}.")
    notes.tell(
        "Normalised the quantiles and centred the genes; any gap took its gene's mean.",
        f"{analysis.heading()}.",
        f"Outliers: {name_some(samples.index[samples['outlier']]) or 'none'}.",
    )


def map_methods(analysis: "method.PortraitAnalysis", steps: MapSteps) -> Methods:
    """How the portraits were drawn."""
    som = analysis.map.som
    text = ""
    if steps.batch is not None:
        text = f"Each gene was shifted to one mean in all batches of {steps.batch}. "
    text += (
        f"Log expression values of {len(analysis.samples):,} samples were quantile-normalised, "
        "and each gene was centred"
    )
    shape = f"self-organising map of {som.size_} × {som.size_} nodes and {len(som.nodes_):,} genes"
    if steps.on_saved_map:
        source = "their own" if steps.recentred else "the training cohort's"
        text += (
            f" on {source} mean. They were drawn on a saved {shape}, which had been trained on "
            f"{analysis.map.n_samples:,} samples after Hopp and others (2013)."
        )
    else:
        text += (
            f". Following Hopp and others (2013), a {shape} was trained by the batch algorithm, "
            f"with a Gaussian neighbourhood that ended at {som.sigma_:.2g} nodes. Spots were the "
            "peaks above each portrait's 98th percentile, merged where their profiles correlated. "
            "The genes of any spot that only outlying samples showed were left out, and the map "
            "was then trained again."
        )
    return Methods(text, [HOPP])


def spots_section(
    spots: "method.Spots", table: pd.DataFrame, spot_sets: SpotSets | None, labels: pd.Series
) -> Section:
    """The map, the `table` of spots, and their profiles in the order of the `labels`."""
    caption = "Every spot: its genes, the samples that show it, and the genes that follow it best."
    if spot_sets is None:
        caption += " Give --gene-sets to learn what its genes have in common."
    blocks: list[Block] = [
        "The map lays the genes out so that those which move together lie together. A spot is a "
        "patch of genes that is high in some samples, and spots are lettered from the most often "
        "shown to the rarest. A spot may be biology, but also sex, a batch, normal tissue in the "
        "biopsy, or noise.",
        figures.spot_map(spots),
        Listing(table.rename(columns=lambda name: name.replace("_", " ")), caption),
        figures.spot_profiles(spots, labels),
    ]
    if spot_sets is not None and spot_sets.profiles is not None:
        blocks.append(figures.gene_set_profiles(spot_sets.profiles, labels))
    return Section("Spots", blocks)


def samples_section(analysis: "method.PortraitAnalysis", labels: pd.Series) -> Section:
    """Every portrait, under its label, and the outliers."""
    portraits, table = analysis.portraits, analysis.samples
    blocks: list[Block] = [
        "A portrait is red where the sample's genes are above the cohort's mean, and blue where "
        "they are below. Each has its own scale, which shows its pattern and hides its strength."
    ]
    for label, members in portraits.groupby(labels.fillna("No group")).groups.items():
        pictures = [(str(name), method.portrait_png(portraits.loc[name])) for name in members]
        blocks.append(Gallery(pictures, f"{label}: {len(members):,} portrait(s)."))
    if analysis.n_subtypes:
        blocks.append(Listing(table, "Each sample's subtype."))
    if table["outlier"].any():
        blocks.append(
            Listing(
                analysis.outliers.summary()[["extreme_genes"]].set_axis(["extreme genes"], axis=1),
                "The outliers, with the number of genes in which each lies far from the cohort.",
            )
        )
    return Section("Every sample", blocks)
