"""What `lymphlib portraits` found and did, in sentences."""

from typing import TYPE_CHECKING

from lymphlib import portraits as method
from lymphlib.errors import name_some
from lymphlib.workflows.reports.blocks import Methods

if TYPE_CHECKING:
    from lymphlib.workflows.portraits.result import PortraitsResult

HOPP = (
    "Hopp L, Lembcke K, Binder H, Wirth H (2013). Portraying the expression landscapes of B-cell "
    "lymphoma: intuitive detection of outlier samples and of molecular subtypes. Biology "
    "2:1411–1437. doi:10.3390/biology2041411."
)
SMYTH = (
    "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential "
    "expression in microarray experiments. Statistical Applications in Genetics and Molecular "
    "Biology 3:3. doi:10.2202/1544-6115.1027."
)
BENJAMINI = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57:289–300."
)


def describe_subtypes(analysis: "method.PortraitAnalysis", at_most: int | None) -> list[str]:
    """How many subtypes there are, on what grounds, and how stable they are."""
    subtypes, k = analysis.samples["subtype"], analysis.n_subtypes
    sizes = subtypes.value_counts().reindex(analysis.map.subtypes, fill_value=0)
    listed = ", ".join(f"{n:,} in subtype {name}" for name, n in sizes.items())
    if not isinstance(analysis, method.Discovery):
        if k == 0:
            return ["The saved map has no subtypes, so these samples get none."]
        sentences = [f"The saved map's subtypes take these samples: {listed}."]
        if not analysis.map.tested:
            sentences.append("Those subtypes were forced, and never tested against a null.")
    elif k == 0:
        return [
            "No subtypes were found: no division of the samples both leaves a gap and beats the "
            "null. The samples may still differ along gradients, which the spots show. "
            "--force-subtypes N divides them anyway."
        ]
    else:
        if analysis.map.tested:
            sentences = [f"The samples fall into {k} subtypes that beat the null: {listed}."]
        else:
            sentences = [
                f"The samples were forced into {k} subtypes: {listed}. Any cohort can be divided "
                "so, and this is no evidence that the groups are real."
            ]
        refits = analysis.refits
        stability = f"The median stability is {analysis.samples['stability'].median():.2f}, in "
        stability += f"{len(refits)} refit(s) of the map on 80% of the samples"
        again = f", of which {(refits == k).sum()} found {k} subtypes again."
        sentences.append(stability + (again if analysis.map.tested else "."))
        if k == at_most:
            sentences.append(f"No more than {k} were looked for; --subtypes raises that limit.")
    without = subtypes.index[subtypes.isna()]
    if len(without):
        sentences.append(
            f"{len(without):,} sample(s) are unlike all subtypes, and have none: "
            f"{name_some(without)}."
        )
    return sentences


def describe_groups(comparison: "method.GroupComparison", n_samples: int) -> list[str]:
    """How much differs between the user's groups, and who was left out."""
    name = comparison.labels.name
    tested = {"genes": comparison.genes, "spots": comparison.spots}
    if comparison.gene_sets is not None:
        tested["gene sets"] = comparison.gene_sets
    counts = []
    for what, tests in tested.items():
        items = tests.iloc[:, 0]
        counts.append(f"{items[tests['q'] < 0.05].nunique():,} of {items.nunique():,} {what}")
    sentences = [
        f"Between the {len(comparison.sizes)} groups of {name}, {', '.join(counts[:-1])} and "
        f"{counts[-1]} differ at q < 0.05."
    ]
    if len(comparison.labels) < n_samples:
        left_out = n_samples - len(comparison.labels)
        sentences.append(f"That leaves out {left_out:,} sample(s) with no {name}.")
    if comparison.untested:
        sentences.append(f"Groups of one sample were not tested: {name_some(comparison.untested)}.")
    if comparison.q_from_shuffles:
        sentences.append(
            "A group is small, and the t test found genes in shuffled groups too, so the genes' q "
            "is the stricter one that the shuffles give."
        )
    return sentences


def describe_methods(result: "PortraitsResult") -> Methods:
    """The paragraph for a manuscript."""
    methods = _map_methods(result) + Methods(_subtype_methods(result))
    if result.spot_sets is not None:
        methods += Methods(
            f"Each spot was tested for each gene set of {result.settings['gene-sets']} that had at "
            "least five measured genes, by the hypergeometric test."
        )
    if result.comparison is not None:
        text = (
            f"Each group of {result.comparison.labels.name} was compared with the other samples"
            f"{', within batches' if 'batch' in result.settings else ''}. Genes were tested by the "
            "moderated t test of Smyth (2004). Spots and any gene sets were reduced to one score "
            "per sample, and tested by the larger of Student's and Welch's P."
        )
        if result.comparison.q_from_shuffles:
            text += " The genes' false discovery rate was estimated from shuffled groups."
        methods += Methods(text, [SMYTH])
    if result.clinical is not None:
        methods += Methods(
            "Subtypes were compared with clinical categories by Fisher's test, and with "
            "measurements by the Kruskal-Wallis test."
        )
    if result.spot_sets or result.comparison or result.clinical:
        methods += Methods(
            "Each family of P values was adjusted as by Benjamini and Hochberg (1995).", [BENJAMINI]
        )
    for survival in [result.survival, result.group_survival]:
        if survival is not None:
            methods += survival.methods()
    return methods


def _map_methods(result: "PortraitsResult") -> Methods:
    analysis, settings = result.analysis, result.settings
    som = analysis.map.som
    text = ""
    if "batch" in settings:
        text = f"Each gene was shifted to one mean in all batches of {settings['batch']}. "
    text += (
        f"Log expression values of {len(analysis.samples):,} samples were quantile-normalised, "
        "and each gene was centred"
    )
    shape = f"self-organising map of {som.size_} × {som.size_} nodes and {len(som.nodes_):,} genes"
    if "map" in settings:
        source = "their own" if "recentre" in settings else "the training cohort's"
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


def _subtype_methods(result: "PortraitsResult") -> str:
    analysis = result.analysis
    if not isinstance(analysis, method.Discovery):
        if analysis.n_subtypes == 0:
            return ""
        return (
            "Each sample took the subtype with the nearest mean portrait, along the map's "
            "discriminant axes if it has any, unless it lay outside that subtype's range."
        )
    if analysis.map.tested:
        text = (
            f"Up to {result.at_most} subtypes were sought by k-means on the portraits' leading "
            "principal components. Every two had to be parted by a valley in the density of "
            "samples, and to have a lower sum of squares, along the line between them, than 100 "
            "simulated normal cohorts of the same covariance (P < 0.01, after Bonferroni's "
            "correction for the pairs). A second search, on components scaled to equal spread, "
            "sought groups that gradients run across; these had to lie nine standard deviations "
            "apart, and pass the same simulation."
        )
        if analysis.n_subtypes == 0:
            return f"{text} None passed."
    else:
        text = (
            f"The samples were divided into a fixed number of {analysis.n_subtypes} subtypes by "
            "k-means from spot prototypes, with no test of whether the cohort has subtypes."
        )
    return (
        f"{text} A sample's stability is the share of {len(analysis.refits)} refits of the map and "
        "the subtypes, each on a random 80% of the samples, that gave it the same subtype."
    )
