"""The map of `lymphlib portraits`: drawing it, and what the report says of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import counted, name_some
from lymphlib.portraits.beyond.analysis import LEAST_GENES, LEAST_SAMPLES
from lymphlib.portraits.beyond.batches import LEAST_IN_BATCH
from lymphlib.stats.counts import expressed_genes, library_sizes
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.portraits import figures
from lymphlib.workflows.portraits.options import PortraitsOptions
from lymphlib.workflows.portraits.sets import SpotSets
from lymphlib.workflows.reports.blocks import Block, Gallery, Listing, Methods, Section

HOPP = (
    "Hopp L, Lembcke K, Binder H, Wirth H (2013). Portraying the expression landscapes of B-cell "
    "lymphoma: intuitive detection of outlier samples and of molecular subtypes. Biology "
    "2:1411–1437. doi:10.3390/biology2041411."
)
NO_MAP = (
    f"No map was drawn and no subtypes were sought, as that takes {LEAST_SAMPLES} samples and "
    f"{LEAST_GENES} genes."
)
# The map keeps the genes that a subtype this small could express: a share of the samples, or a few.
SMALL_SHARE, FEW_SAMPLES = 0.1, 3
UNEVEN = 1.5  # The ratio of a deep sample's reads to a shallow one's, from which they are thinned.


@dataclass(frozen=True)
class MapSteps:
    """What was done on the way to the portraits. `batch` names the column that was removed."""

    filtered: bool = False
    thinned: bool = False
    batch: str | None = None
    on_saved_map: bool = False
    recentred: bool = False


def table_for_map(
    X: pd.DataFrame,
    counts: pd.DataFrame | None,
    batches: pd.Series | None,
    options: PortraitsOptions,
    notes: Notes,
) -> tuple[pd.DataFrame, MapSteps]:
    """The logs, without what only tells a sample's depth or its batch."""
    filtered, thinned, batch = False, False, None
    if counts is not None and options.map is None and len(X) >= LEAST_SAMPLES:
        X, thinned = _at_even_depth(X, counts, options.seed)
        filtered = X.shape[1] < counts.shape[1]
        if filtered:
            n_genes = counted(counts.shape[1] - X.shape[1], "gene")
            notes.tell(f"Kept {n_genes} with few counts off the map.")
        if thinned:
            notes.tell("For the map, thinned the deeper samples' counts at random to one depth.")
    if batches is not None:
        X = method.remove_batches(X, batches, skip_small=True)
        is_small = batches.value_counts() < LEAST_IN_BATCH
        if not is_small.all():
            batch = str(batches.name)
            n_batches = counted((~is_small).sum(), "batch", "batches")
            notes.tell(f"For the map, gave each gene one mean in {n_batches} of {batch}.")
        if is_small.any():
            notes.tell(
                f"Batches of under {LEAST_IN_BATCH} samples were not shifted for the map: "
                f"{name_some(is_small.index[is_small])}."
            )
    return X, MapSteps(filtered, thinned, batch, options.map is not None, options.recentre)


def _at_even_depth(X: pd.DataFrame, counts: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, bool]:
    """The logs of the well-counted genes, and whether reads were dropped to even out the depths.

    Scaling leaves shallow samples noisier, with more zeros, and a map would make spots of that.
    """
    smallest_group = max(SMALL_SHARE * len(X), FEW_SAMPLES)
    kept = expressed_genes(counts.to_numpy(), smallest_group)
    values = counts.to_numpy().compress(kept, axis=1)
    depths = library_sizes(values)
    shallow, deep = np.quantile(depths, [0.1, 0.9], method="higher")
    if deep < UNEVEN * shallow:
        return X.loc[:, kept], False
    chances = np.minimum(shallow / depths, 1)
    values = np.random.default_rng(seed).binomial(values.round().astype(int), chances[:, None])
    # Scaled as the reader scales counts, so that later samples fit the map.
    scales = np.exp(np.log(depths).mean()) / (depths * chances)
    logs = pd.DataFrame(np.log2(values * scales[:, None] + 1), X.index, X.columns[kept])
    return logs.loc[:, expressed_genes(values, smallest_group)], True


def describe_map(analysis: "method.PortraitAnalysis", genes: pd.Index, notes: Notes) -> None:
    """Say which of the table's `genes` are on the map, and who the outliers are."""
    used, samples = analysis.expression.columns, analysis.samples
    unused = genes.difference(used, sort=False)
    absent = used.difference(genes, sort=False)
    rare = used.difference(analysis.map.som.nodes_.index, sort=False)
    if len(unused):
        notes.tell(
            f"Left out {counted(len(unused), 'gene that is', 'genes that are')} "
            f"constant, mostly gaps, or not on the map: {name_some(unused, 3)}."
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
    text = "For the map, genes with few counts were left out. " if steps.filtered else ""
    if steps.thinned:
        text += "For the map, counts were thinned at random to the lowest decile of depth. "
    if steps.batch is not None:
        text += f"For the map, each gene was shifted to one mean in the batches of {steps.batch}. "
    text += (
        f"Log expression values of {counted(len(analysis.samples), 'sample')} were "
        "quantile-normalised, and each gene was centred"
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
            "peaks above each portrait's 98th percentile, merged where their profiles correlated."
        )
        if len(som.nodes_) < analysis.expression.shape[1]:
            text += (
                " The genes of spots that only outlying samples showed were left out, and the map "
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
        blocks.append(Gallery(pictures, f"{label}: {counted(len(members), 'portrait')}."))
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
