"""The user's groups in `lymphlib portraits`: what the report says of their differences."""

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import counted, name_some
from lymphlib.stats.multiple_testing import SIGNIFICANT
from lymphlib.style import number
from lymphlib.workflows.portraits import figures
from lymphlib.workflows.reports.blocks import Block, Listing, Methods

GENES_LISTED, SETS_LISTED = 10, 5  # For each group, in the report's tables.
NAMED = {"genes": 5, "spots": 3, "gene sets": 2}  # For each group, in the findings.
MOST_GROUPS_SHOWN = 4
SMYTH = (
    "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential "
    "expression in microarray experiments. Statistical Applications in Genetics and Molecular "
    "Biology 3:3. doi:10.2202/1544-6115.1027."
)
LAW = (
    "Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock linear model analysis "
    "tools for RNA-seq read counts. Genome Biology 15:R29. doi:10.1186/gb-2014-15-2-r29."
)
ROBINSON = (
    "Robinson MD, Oshlack A (2010). A scaling normalization method for differential expression "
    "analysis of RNA-seq data. Genome Biology 11:R25. doi:10.1186/gb-2010-11-3-r25."
)


def describe_groups(comparison: "method.GroupComparison") -> str:
    """How much differs between the user's groups, what leads, and by what model."""
    tables, groups = comparison.tests(), comparison.design.groups
    counts = []
    for what, tests in tables.items():
        n_found = tests[tests["q"] < SIGNIFICANT].iloc[:, 0].nunique()
        counts.append(f"{n_found:,} of {len(tests) // len(groups):,} {what}")
    which = f"{groups[0]} and {groups[1]}" if len(groups) == 2 else f"the {len(groups)} groups"
    which += f" of {comparison.labels.name}"
    sentences = [f"Between {which}, {_joined(counts)} differ at q < 0.05."]
    for group in _clearest(comparison, groups):
        parts = []
        for what, tests in tables.items():
            is_higher = (tests["q"] < SIGNIFICANT) & (tests["effect"] > 0)
            names = _names(tests[is_higher & (tests["group"] == group)].head(NAMED[what]))
            if names:
                parts.append(f"the {what if len(names) > 1 else what[:-1]} {_joined(names)}")
        if parts:
            sentences.append(f"Most surely higher in {group}: {'; '.join(parts)}.")
    nearest = comparison.genes.nsmallest(1, "p")
    if (nearest["q"] >= SIGNIFICANT).any():
        q = number(nearest["q"].iloc[0])
        sentences.append(f"The gene that came nearest is {_names(nearest)[0]}, at q = {q}.")
    if comparison.q_from_shuffles:
        sentences.append(
            "A group is small, and limma's test found as many genes in shuffled groups, so the "
            "genes' q is the stricter one that the shuffles give."
        )
    elif comparison.by_chance:
        sentences.append(
            f"A group is small, and shuffled groups usually gave {comparison.by_chance:,} findings "
            "too, so a small group's genes are less sure than their q says."
        )
    most_one_way = comparison.summary()[["genes up", "genes down"]].max(axis=None)
    if most_one_way > len(comparison.genes) / len(groups) / 2:
        sentences.append(
            "Most genes differ in one direction. If the samples were not normalised, that may "
            "be all that this shows."
        )
    return " ".join(sentences + _describe_design(comparison))


def _describe_design(comparison: "method.GroupComparison") -> list[str]:
    """Who had a vote, who was left out, and what was allowed for."""
    design, name = comparison.design, comparison.labels.name
    n_samples, n_used = design.samples.shape[1], design.samples.nnz
    sentences = []
    if n_used > len(design.codes):
        how = "added up" if comparison.method == "voom" else "averaged"
        sentences.append(
            f"The {n_used:,} samples are from {design.patients.shape[0]:,} patients, and a "
            f"patient's samples in one group were {how}."
        )
    if design.pairing == "paired":
        sentences.append("The groups were compared within patients.")
    elif design.pairing == "partly paired":
        sentences.append("Some patients are in several groups, so patient was a random effect.")
    if design.allowed_for:
        sentences.append(f"The model allowed for {_joined(design.allowed_for)}.")
    if design.confounded:
        sentences.append(
            f"The groups can't be told from {_joined(design.confounded)}, which the model "
            "therefore left out. A difference may be due to either."
        )
    if comparison.untested:
        sentences.append(
            f"Groups of one patient were not tested: {name_some(comparison.untested)}."
        )
    n_lacking = n_samples - n_used - comparison.sizes.loc[comparison.untested].sum()
    if n_lacking:
        needed = " or ".join(map(str, [name, *design.allowed_for, *design.confounded]))
        sentences.append(f"The tests left out {counted(n_lacking, 'sample')} with no {needed}.")
    return sentences


def group_methods(comparison: "method.GroupComparison") -> Methods:
    """How the groups were compared."""
    who = f"Each group of {comparison.labels.name} was compared with the other samples"
    if len(comparison.compared) == 1:
        who = f"The two groups of {comparison.labels.name} were compared"
    sentences = [
        f"{who} by linear models of the values as they were read.",
        *_describe_design(comparison),
    ]
    references = [SMYTH, LAW]
    if comparison.method == "voom":
        references.append(ROBINSON)
        sentences.append(
            "Genes with few counts were left out by the rule of edgeR's filterByExpr, and library "
            "sizes were corrected by TMM (Robinson and Oshlack 2010). The counts were weighted as "
            "by voom (Law and others 2014), and each gene had the moderated t test of Smyth (2004)."
        )
    else:
        sentences.append(
            "Each gene had the moderated t test of Smyth (2004), with a prior variance that "
            "followed its mean (limma-trend; Law and others 2014)."
        )
    if comparison.q_from_shuffles:
        sentences.append("The genes' false discovery rate was estimated from shuffled groups.")
    if comparison.spots is not None:
        sentences.append("Spots were scored by their genes' mean.")
    if comparison.gene_sets is not None:
        sentences.append("Gene sets were scored by their Z-score (GSZ).")
    if len(comparison.tests()) > 1:
        sentences.append("The scores were tested by the larger of Student's and Welch's P.")
    return Methods(" ".join(sentences), references)


def group_tables(comparison: "method.GroupComparison") -> dict[str, pd.DataFrame]:
    """The tests to save, with each comparison once."""
    files = {"genes": "differences", "spots": "group_spots", "gene sets": "group_gene_sets"}
    return {
        files[what]: tests[tests["group"].isin(comparison.compared)]
        .set_index(tests.columns[0])
        .assign(against=comparison.against)
        for what, tests in comparison.tests().items()
    }


def group_blocks(comparison: "method.GroupComparison") -> list[Block]:
    """The report's section."""
    compared, against = comparison.compared, comparison.against
    who = compared[0] if len(compared) == 1 else "a group"
    blocks: list[Block] = [
        f"An effect is the mean log2 expression of {who} minus that of {against}, and q is the "
        "false discovery rate over the whole table of tests.",
        Listing(comparison.summary().loc[compared], f"What differs from {against}, at q < 0.05."),
    ]
    if comparison.spots is not None:
        blocks += [figures.group_portraits(comparison), figures.group_spots(comparison)]
    genes = _leading(comparison.genes.drop(columns="t"), compared, GENES_LISTED)
    blocks += [
        figures.volcanoes(comparison, _clearest(comparison, compared)),
        Listing(genes, "The genes with the lowest P values."),
    ]
    if comparison.gene_sets is not None:
        blocks += [
            figures.group_gene_sets(comparison),
            Listing(
                _leading(comparison.gene_sets, compared, SETS_LISTED),
                "The gene sets with the lowest P values. An effect is a difference in GSZ, which "
                "sets a set's genes against all the others.",
            ),
        ]
    return blocks


def _clearest(comparison: "method.GroupComparison", groups: pd.Index) -> pd.Index:
    """The few of these groups whose genes have the lowest P values, in their usual order."""
    lowest = comparison.genes.groupby("group")["p"].min()
    return groups[groups.isin(lowest.loc[groups].nsmallest(MOST_GROUPS_SHOWN).index)]


def _leading(tests: pd.DataFrame, groups: pd.Index, count: int) -> pd.DataFrame:
    leading = tests[tests["group"].isin(groups)].groupby("group").head(count)
    return leading.set_index("group").rename(columns={"gene_set": "gene set"})


def _names(tests: pd.DataFrame) -> list[str]:
    return tests.get("symbol", tests.iloc[:, 0]).map(str).tolist()


def _joined(items: list) -> str:
    words = [str(item) for item in items]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
