"""The words, figure and tables of the mixture's report."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from lymphlib import mixture
from lymphlib.errors import counted
from lymphlib.mixture.beyond.weighted import SURE, GeneCategories, signs_fit
from lymphlib.mixture.categories import SPECIES
from lymphlib.workflows.mixture.analysis import Comparison
from lymphlib.workflows.reports.blocks import ONE_COLUMN, Block, Listing, Methods, Plot, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SU = (
    "Su Y, Nielsen D, Zhu L, Richards K, Suter S, Breen M, Motsinger-Reif A, Osborne J (2013). "
    "Gene selection and cancer type classification of diffuse large-B-cell lymphoma using a "
    "bivariate mixture model for two-species data. Human Genomics 7:2. doi:10.1186/1479-7364-7-2"
)
SMYTH = (
    "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential "
    "expression in microarray experiments. Statistical Applications in Genetics and Molecular "
    "Biology 3(1), article 3. doi:10.2202/1544-6115.1027"
)
STEPHENS = (
    "Stephens M (2017). False discovery rates: a new deal. Biostatistics 18:275–294. "
    "doi:10.1093/biostatistics/kxw041"
)
GENES_LISTED = 20
# Up to this share of genes can reach the probability SURE when nothing changes.
CHANCE_SHARE = 0.001


def noise_note(categories: GeneCategories) -> str:
    """How the noise was allowed for."""
    return (
        "Weighed each effect by its standard error. For noise that genes share, we allowed for "
        f"errors up to {categories.inflation['animal']:.2f} times as wide in the animal, and "
        f"{categories.inflation['human']:.2f} times in humans."
    )


def findings(result: Comparison) -> list[str]:
    """How many genes surely change, and in which species."""
    genes = result.categories.genes
    sure = _surely_changed(genes)
    changing = counted(len(sure), "changes", "change") if len(sure) else "none changes"
    sentences = [f"Of the {len(genes):,} genes, {changing} with a probability of at least {SURE}."]
    if result.min_effect > 0 and 0 < len(sure) <= CHANCE_SHARE * len(genes):
        sentences.append("So few can arise under random labels, and are no finding.")
    elif len(sure):
        count = sure["category"].value_counts().reindex(range(9), fill_value=0)
        kinds = {
            "up in both species": count[1],
            "down in both": count[2],
            "changed in opposite ways": count[3] + count[4],
            "changed in humans only": count[5] + count[6],
            "changed in the animal only": count[7] + count[8],
        }
        told = [f"{n:,} {kind}" for kind, n in kinds.items() if n]
        sentences.append(f"Among them: {', '.join(told)}.")
    if result.min_effect > 0:
        undecided = (genes["probability"] < SURE).mean()
        return [*sentences, f"For {undecided:.0%} of the genes, the data can't tell the category."]
    sentences.append(
        "This is the paper's model, which takes all genes to be equally noisy. It finds changes "
        "under random labels too, so don't report its genes as findings."
    )
    unclear = (~signs_fit(genes, genes["category"].to_numpy())).sum()
    if unclear:
        sentences.append(
            f"It gives {counted(unclear, 'gene')} a category that the signs of the effects "
            "contradict. We count none of those as changed."
        )
    return sentences


def sections(result: Comparison) -> list[Section]:
    """All genes in a figure and by category, and then the leading genes."""
    genes = result.categories.genes
    plot = Plot(
        "categories",
        partial(_draw_categories, genes),
        (ONE_COLUMN, 3.9),
        caption=f"Each gene's two effects. A gene has its category's colour if that has a "
        f"probability of at least {SURE}, and is grey if it is unchanged or in doubt.",
        alt="A scatter plot of the animal's effect against the human's, with a dot per gene.",
    )
    overview: list[Block] = [
        "Genes along the rising diagonal change alike in both species, and are the best reason to "
        "trust the animal as a model. A large effect can be grey, if the gene is noisy.",
        plot,
        Listing(result.categories.summary(), "The genes in each category."),
        "“Unchanged” and “only” leave room for a change that is smaller than the noise. In a "
        "species with few samples, that can be a large one.",
    ]
    found = [Section("The categories", overview)]
    both = _surely_changed(genes).query("category <= 4")
    if len(both):
        smaller_effect = both[SPECIES].abs().min(axis=1)
        leading = both.loc[smaller_effect.nlargest(GENES_LISTED).index]
        caption = (
            f"The leading {len(leading)} of the {counted(len(both), 'gene')} with a sure change in "
            "both species (categories 1 to 4), by the smaller of the two effects."
        )
        table = leading[["meaning", *SPECIES, "probability"]]
        found.append(Section("Genes that change in both", [Listing(table, caption)]))
    return found


def methods(result: Comparison) -> Methods:
    """What was done to these data, and nothing else."""
    text = Methods("")
    if result.from_expression:
        whose = " and ".join(f"the {species}s" for species in result.from_expression)
        text += Methods(f"In {whose}, a gene's effect was the difference in mean log2 expression.")
    text += Methods(
        f"The {len(result.effects):,} pairs of genes were sorted into the nine categories of Su "
        "and others (2013), by whether each species' effect was up, down or absent.",
        [SU],
    )
    if result.min_effect == 0:
        return text + Methods(
            "Their constrained mixture of nine bivariate normals was fitted by maximum "
            "likelihood from three starts, and each gene was given its most probable category."
        )
    for species, inflation in result.categories.inflation.items():
        if species in result.from_expression:
            text += Methods(
                f"The {species} effects were divided by their moderated standard errors (Smyth "
                f"2004), with an inflation of {inflation:.2f}: the widest spread of 500 random "
                "contrasts within the groups.",
                [SMYTH],
            )
        else:
            text += Methods(
                f"The {species} effects were divided by the standard errors given, with an "
                f"inflation of {inflation:.2f}, judged from the median score."
            )
    return text + Methods(
        "In the place of nine bivariate normals, the true effects were modelled as a mixture of "
        "fixed kernels (after Stephens 2017), whose joint weights were estimated by "
        "expectation-maximisation. The least change, in units of the noise, was "
        f"{result.min_effect:g}. Probabilities were averaged over three fits: with the scores as "
        "given, with them centred and divided by the inflation, and halfway. Each gene was given "
        "its most probable category among those that agree with the signs of its effects.",
        [STEPHENS],
    )


def _surely_changed(genes: pd.DataFrame) -> pd.DataFrame:
    fits = signs_fit(genes, genes["category"].to_numpy())
    return genes[(genes["category"] > 0) & (genes["probability"] >= SURE) & fits]


def _draw_categories(genes: pd.DataFrame, figure: "Figure") -> None:
    sure = _surely_changed(genes)["category"].reindex(genes.index, fill_value=0)
    mixture.plot_categories(genes, sure, figure.subplots(), legend=False)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    labels[0] = "neither, or in doubt"
    figure.legend(
        handles, labels, title="Changed in", loc="outside lower center", ncols=2, markerscale=2
    )
