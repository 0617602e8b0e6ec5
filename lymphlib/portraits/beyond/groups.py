"""What separates groups that are known beforehand: their portraits, spots, genes and gene sets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, name_some
from lymphlib.portraits.beyond.analysis import PortraitAnalysis
from lymphlib.portraits.beyond.group_genes import SIGNIFICANT, differential_genes
from lymphlib.portraits.enrichment import GeneSets, gsz
from lymphlib.stats.alignment import align_to
from lymphlib.stats.batches import allow_for_batches
from lymphlib.stats.multiple_testing import q_values
from lymphlib.stats.resampling import Seed
from lymphlib.stats.result import Result
from lymphlib.stats.two_groups import moments, t_p_value, t_statistic

MOST_GROUPS = 50


@dataclass(frozen=True, repr=False, eq=False)
class GroupComparison(Result):
    """What `compare_groups` found. Each test sets one group against all the other samples.

    Attributes
    ----------
    labels : Series
        The group of each sample that has one.
    sizes : Series
        The number of samples in each group.
    untested : list
        The groups of one sample. They have a portrait, and are in no test.
    means, differences : DataFrame
        Groups × nodes: the mean portrait, and that minus the mean of the other samples.
    genes : DataFrame
        `gene`, `group`, `effect` (a log fold change), the moderated `t`, `p` and `q`.
    spots : DataFrame
        `spot`, `group`, `effect` (a log fold change), `p` and `q`.
    gene_sets : DataFrame or None
        `gene_set`, `group`, `effect` (a difference in GSZ), `p` and `q`.
    q_from_shuffles : bool
        Whether the t test found genes in shuffled groups too, so that the genes' `q` is the
        stricter one that the shuffles give.
    """

    labels: pd.Series
    sizes: pd.Series
    untested: list
    means: pd.DataFrame
    differences: pd.DataFrame
    genes: pd.DataFrame
    spots: pd.DataFrame
    gene_sets: pd.DataFrame | None
    q_from_shuffles: bool

    def heading(self) -> str:
        return f"What differs between each group and the rest, at q < {SIGNIFICANT}"

    def summary(self) -> pd.DataFrame:
        table = self.sizes.drop(self.untested).to_frame("samples")
        tested = {"genes": self.genes, "spots": self.spots, "gene sets": self.gene_sets}
        for what, tests in tested.items():
            if tests is not None:
                passed = tests["q"] < SIGNIFICANT
                table[f"{what} up"] = (passed & (tests["effect"] > 0)).groupby(tests["group"]).sum()
                table[f"{what} down"] = passed.groupby(tests["group"]).sum() - table[f"{what} up"]
        return table


def compare_groups(
    analysis: PortraitAnalysis,
    groups: pd.Series | ArrayLike,
    *,
    gene_sets: GeneSets | None = None,
    symbols: pd.Series | None = None,
    batch: pd.Series | ArrayLike | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> GroupComparison:
    """Portray groups such as diagnoses, and test which genes, spots and gene sets separate them.

    Genes get the moderated t test. A spot or a gene set is first reduced to one score per sample,
    its profile or its GSZ, and the scores are compared. The samples, not the genes, are thus the
    units of that test, and genes that move together can't pass for independent witnesses.
    Each table's `q` allows for all its rows, and within a group the lowest P comes first.

    The groups must come from elsewhere. Subtypes that were found in these same data differ by
    construction, and their P values mean nothing.

    Parameters
    ----------
    analysis
        From `analyse`.
    groups
        Each sample's group, of up to 50. Samples with none are left out.
    gene_sets, symbols
        As for `gsz`.
    batch
        Each sample's batch. The tests then compare groups within batches.
    random_state, n_jobs
        For the shuffles that check the genes' `q` where a group is small.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> noise = np.random.default_rng(0).normal(size=(30, 120))
    >>> X = pd.DataFrame(3 * np.kron(np.eye(3), np.ones((10, 40))) + noise)
    >>> analysis = ll.portraits.analyse(X, size=5)
    >>> found = ll.portraits.compare_groups(analysis, np.repeat(["a", "b", "c"], 10))
    >>> found.summary()["genes up"].tolist()
    [40, 40, 40]
    """
    given = align_to(analysis.portraits.index, groups, "groups")
    if isinstance(given.dtype, pd.CategoricalDtype):
        given = given.cat.remove_unused_categories()
    labels = given.dropna()
    sizes = labels.groupby(labels, observed=True).size().rename_axis("group").rename("samples")
    _check_sizes(sizes)
    untested = sizes.index[sizes < 2].tolist()
    tested = given.astype(object).where(~given.isin(untested))

    means = analysis.portraits.groupby(given, observed=True).mean().rename_axis("group")
    sums = means.mul(sizes, axis=0)
    others = (sums.sum() - sums).div(sizes.sum() - sizes, axis=0)

    batch = None if batch is None else align_to(given.index, batch, "batches")
    genes, from_shuffles = differential_genes(
        analysis.expression, tested, batch, random_state, n_jobs
    )
    spots = _compare_scores(analysis.spots.profiles, tested, batch, "spot")
    sets = None
    if gene_sets is not None:
        scores = gsz(analysis.expression, gene_sets, symbols=symbols)
        sets = _compare_scores(scores, tested, batch, "gene_set")
    return GroupComparison(
        labels,
        sizes,
        untested,
        means,
        means - others,
        _best_first(genes),
        spots,
        sets,
        from_shuffles,
    )


def _check_sizes(sizes: pd.Series) -> None:
    if len(sizes) > MOST_GROUPS:
        raise InputError(
            f"There are {len(sizes):,} different groups ({name_some(sizes.index, 3)}), and the "
            f"limit is {MOST_GROUPS}. If these are measurements, cut them into a few groups."
        )
    if (sizes >= 2).sum() < 2:
        found = name_some(f"{group} has {size}" for group, size in sizes.items())
        raise InputError(
            "A comparison needs two groups of two samples or more, "
            f"but {found or 'no sample has a group'}."
        )


def _compare_scores(
    scores: pd.DataFrame, labels: pd.Series, batch: pd.Series | None, name: str
) -> pd.DataFrame:
    """Test each column of `scores`, taking the larger of Student's and Welch's P.

    Scores are often skewed, as when a spot is high in three patients. One of them in a small
    group would fool Student's test, and a small group with none of them would fool Welch's.
    """
    codes, groups = pd.factorize(labels, sort=True)
    members = codes == np.arange(len(groups))[:, None]
    adjusted = allow_for_batches(scores.to_numpy(), members, batch)
    kept = 1 - adjusted.lost_freedom / (members.sum() - len(groups))
    tables = []
    for group, rows, inflation in zip(groups, members, adjusted.inflation, strict=True):
        inside = moments(adjusted.values[rows])
        outside = moments(adjusted.values[~rows & (codes >= 0)])
        p = np.zeros(scores.shape[1])
        for equal_var in (True, False):
            t, freedom = t_statistic(inside, outside, equal_var=equal_var)
            p = np.maximum(p, t_p_value(t * np.sqrt(kept / inflation), freedom * kept))
        effect = inside[1] - outside[1]
        tables.append(
            pd.DataFrame({name: scores.columns, "group": group, "effect": effect, "p": p})
        )
    tests = pd.concat(tables)
    return _best_first(tests.assign(q=q_values(tests["p"])))


def _best_first(tests: pd.DataFrame) -> pd.DataFrame:
    group_order = pd.factorize(tests["group"])[0]
    return tests.iloc[np.lexsort([tests["p"], group_order])].reset_index(drop=True)
