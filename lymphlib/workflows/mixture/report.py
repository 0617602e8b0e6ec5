"""The words, figure and tables of the mixture's report."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from lymphlib import mixture
from lymphlib.mixture.beyond.weighted import SURE, GeneCategories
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
GENES_LISTED = 20
# Up to this share of genes can reach the probability SURE when nothing changes.
CHANCE_SHARE = 0.001


def noise_notes(categories: GeneCategories) -> list[str]:
    """How each species' noise was allowed for."""
    return [
        f"Weighed the {species}'s effects by their standard errors, widened "
        f"{categories.inflation[species]:.2f} times for noise that genes share."
        if species in categories.inflation
        else f"The {species}'s effects have no standard errors, so only changes that unequal "
        "noise can't mimic will show. With errors, more can be found."
        for species in SPECIES
    ]


def findings(result: Comparison) -> list[str]:
    """How many genes surely change, and in which species."""
    genes = result.categories.genes
    sure = _surely_changed(genes)
    if len(sure) == 0:
        return [f"None of the {len(genes):,} genes changes with a probability of {SURE} or more."]
    sentences = [
        f"{len(sure):,} of the {len(genes):,} genes change, with a probability of at least {SURE} "
        "for their category."
    ]
    if result.min_effect == 0:
        sentences.append(
            "This is the paper's model, which takes all genes to be equally noisy. It finds "
            "changes under random labels too, so don't report these genes as findings."
        )
    elif len(sure) <= CHANCE_SHARE * len(genes):
        return [*sentences, "So few can arise under random labels, and are no finding."]
    count = sure["category"].value_counts().reindex(range(9), fill_value=0)
    sentences.append(
        f"Of these, {count[1] + count[2]:,} change alike in both species ({count[1]:,} up and "
        f"{count[2]:,} down), {count[3] + count[4]:,} in opposite ways, {count[5] + count[6]:,} "
        f"in humans only and {count[7] + count[8]:,} in the animal only."
    )
    if result.min_effect > 0 and len(result.categories.inflation) < len(SPECIES):
        sentences.append(
            "Without standard errors, a chance imbalance between the groups, such as in their "
            "share of normal tissue, looks just like a change. Give the errors, or the "
            "expression, before you report these genes."
        )
    return sentences


def sections(result: Comparison) -> list[Section]:
    """All genes in a figure and by category, and then the leading genes."""
    genes = result.categories.genes
    plot = Plot(
        "categories",
        partial(_draw_categories, genes),
        (ONE_COLUMN, 3.9),
        caption="Each gene's two effects, coloured by its most probable category.",
        alt="A scatter plot of the animal's effect against the human's, with a dot per gene.",
    )
    overview: list[Block] = [
        "Genes along the rising diagonal change alike in both species, and are the best reason to "
        "trust the animal as a model. A large effect can be grey, if the gene is noisy.",
        plot,
        Listing(result.categories.summary(), "The genes in each category."),
        "“Unchanged” and “only” mean that no change was shown. In a species with few samples, "
        "many real changes go unseen.",
    ]
    found = [Section("The categories", overview)]
    both = _surely_changed(genes).query("category <= 4")
    if len(both):
        smaller_effect = both[SPECIES].abs().min(axis=1)
        leading = both.loc[smaller_effect.nlargest(GENES_LISTED).index]
        caption = (
            f"Of the {len(both):,} genes that surely change in both species (categories 1 to 4), "
            f"the {len(leading)} whose smaller effect is largest."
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
    for species in SPECIES:
        text += _noise_methods(result, species)
    return text + Methods(
        "In the place of their nine bivariate normals, the scaled effects were modelled as a "
        "mixture of fixed normal kernels, centred at zero or at least "
        f"{result.min_effect:g} units from it, whose joint weights were estimated by "
        "expectation-maximisation with a bias towards no change. Each gene was given its most "
        "probable category among those that agree with the signs of its effects."
    )


def _noise_methods(result: Comparison, species: str) -> Methods:
    inflation = result.categories.inflation.get(species)
    if inflation is None:
        return Methods(
            f"The {species} effects were centred on their median and scaled by their typical "
            "noise, and unchanged genes were allowed any mixture of noise levels."
        )
    if species in result.from_expression:
        return Methods(
            f"The {species} effects were divided by their moderated standard errors (Smyth 2004), "
            f"widened {inflation:.2f} times: the widest spread of 500 random contrasts within the "
            "groups.",
            [SMYTH],
        )
    return Methods(
        f"The {species} effects were divided by the standard errors given, widened "
        f"{inflation:.2f} times according to the median score."
    )


def _surely_changed(genes: pd.DataFrame) -> pd.DataFrame:
    return genes[(genes["category"] > 0) & (genes["probability"] >= SURE)]


def _draw_categories(genes: pd.DataFrame, figure: "Figure") -> None:
    mixture.plot_categories(genes, genes["category"], figure.subplots(), legend=False)
    figure.legend(title="Changed in", loc="outside lower center", ncols=2, markerscale=2)
