"""The user's groups in `lymphlib portraits`: what the report says of their differences."""

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import name_some
from lymphlib.workflows.portraits import figures
from lymphlib.workflows.reports.blocks import Block, Listing, Methods

GENES_LISTED, SETS_LISTED = 10, 5  # For each group.
MOST_VOLCANOES = 6
SMYTH = (
    "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential "
    "expression in microarray experiments. Statistical Applications in Genetics and Molecular "
    "Biology 3:3. doi:10.2202/1544-6115.1027."
)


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


def group_methods(comparison: "method.GroupComparison", *, in_batches: bool) -> Methods:
    """How the groups were compared."""
    text = (
        f"Each group of {comparison.labels.name} was compared with the other samples"
        f"{', within batches' if in_batches else ''}. Genes were tested by the "
        "moderated t test of Smyth (2004). Spots and any gene sets were reduced to one score "
        "per sample, and tested by the larger of Student's and Welch's P."
    )
    if comparison.q_from_shuffles:
        text += " The genes' false discovery rate was estimated from shuffled groups."
    return Methods(text, [SMYTH])


def group_blocks(comparison: "method.GroupComparison", genes: pd.DataFrame) -> list[Block]:
    """The report's section. `genes` are the comparison's, with any symbols."""
    tested = comparison.summary().index
    # Of two groups, the second's tests repeat the first's with the sign turned.
    shown = tested[:1] if len(tested) == 2 else tested
    genes = genes.reset_index().drop(columns="t")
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
    return blocks


def _leading(tests: pd.DataFrame, groups: pd.Index, count: int) -> pd.DataFrame:
    leading = tests[tests["group"].isin(groups)].groupby("group").head(count)
    return leading.set_index("group").rename(columns={"gene_set": "gene set"})
