"""What separates groups that are known beforehand: their portraits, spots, genes and gene sets."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.portraits.beyond.analysis import PortraitAnalysis
from lymphlib.portraits.beyond.group_genes import differential_genes
from lymphlib.portraits.enrichment import GeneSets, gsz
from lymphlib.portraits.tables import as_table
from lymphlib.stats.alignment import align_to
from lymphlib.stats.design import Design, Labels, design_for, patient_numbers
from lymphlib.stats.moderated import Votes, t_statistics, votes_of
from lymphlib.stats.multiple_testing import SIGNIFICANT, q_values
from lymphlib.stats.resampling import Seed
from lymphlib.stats.result import Result
from lymphlib.stats.two_groups import t_p_value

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
        The groups of one patient. They have a portrait, and are in no test.
    means, differences : DataFrame or None
        Groups × nodes: the mean portrait, and that minus the mean of the other samples.
    genes : DataFrame
        `gene`, `group`, `effect` (a log fold change), the moderated `t`, `p` and `q`, and with
        `symbols`, the `symbol`.
    spots : DataFrame or None
        `spot`, `group`, `effect` (a log fold change), `p` and `q`.
    gene_sets : DataFrame or None
        `gene_set`, `group`, `effect` (a difference in GSZ), `p` and `q`.
    q_from_shuffles : bool
        Whether the t test found as many genes in shuffled groups, so that the genes' `q` is the
        stricter one that the shuffles give.
    by_chance : int
        How many of the genes' tests passed in a typical shuffle. It is 0 if no group is small.
    method : str
        How the genes were tested, as `lymphlib.stats.moderated_t_test` names it.
    design : Design
        The `pairing`, what was `allowed_for`, and the covariates left out as `confounded`.
    """

    labels: pd.Series
    sizes: pd.Series
    untested: list
    means: pd.DataFrame | None
    differences: pd.DataFrame | None
    genes: pd.DataFrame
    spots: pd.DataFrame | None
    gene_sets: pd.DataFrame | None
    q_from_shuffles: bool
    by_chance: int
    method: str
    design: Design

    @property
    def compared(self) -> pd.Index:
        """The groups whose tests are shown. Of two, the first's only mirror the second's."""
        groups = self.design.groups
        return groups[1:] if len(groups) == 2 else groups

    @property
    def against(self) -> Hashable:
        """What the `compared` groups are set against."""
        return self.design.groups[0] if len(self.compared) == 1 else "the rest"

    def tests(self) -> dict[str, pd.DataFrame]:
        """The tables of tests that there are, by what they test."""
        tables = {"genes": self.genes, "spots": self.spots, "gene sets": self.gene_sets}
        return {what: tests for what, tests in tables.items() if tests is not None}

    def heading(self) -> str:
        return f"What differs between each group and the rest, at q < {SIGNIFICANT}"

    def summary(self) -> pd.DataFrame:
        table = self.sizes.loc[self.design.groups].to_frame("samples")
        for what, tests in self.tests().items():
            passed = tests["q"] < SIGNIFICANT
            table[f"{what} up"] = (passed & (tests["effect"] > 0)).groupby(tests["group"]).sum()
            table[f"{what} down"] = passed.groupby(tests["group"]).sum() - table[f"{what} up"]
        return table


def compare_groups(
    analysis: PortraitAnalysis | None,
    groups: Labels,
    *,
    values: pd.DataFrame | None = None,
    counts: bool = False,
    gene_sets: GeneSets | None = None,
    symbols: pd.Series | None = None,
    batch: Labels | None = None,
    covariates: pd.DataFrame | None = None,
    patients: Labels | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> GroupComparison:
    """Portray groups such as diagnoses, and test which genes, spots and gene sets separate them.

    Genes get the moderated t test. A spot or a gene set is first reduced to one score per patient,
    its genes' mean or its GSZ, which gets the same linear model. The patients, not the genes, are
    thus the units of that test, and genes that move together can't pass for independent witnesses.
    Each table's `q` allows for all its rows, and within a group the lowest P comes first.

    The groups must come from elsewhere. Subtypes that were found in these same data differ by
    construction, and their P values mean nothing.

    Parameters
    ----------
    analysis
        From `analyse`. With None, there are no portraits and no spots, and few samples will do.
    groups
        Each sample's group, of up to 50. Samples with none are left out.
    values, counts
        Samples × genes as they were measured: logs, for limma-trend, or else `counts`, for voom.
        Give them if you can. The default is the map's table, whose quantile normalisation lowers
        some genes where many others rise, and gives zeros a value that depends on depth.
    gene_sets, symbols
        As for `gsz`.
    batch, covariates, patients
        As for `lymphlib.stats.moderated_t_test`.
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
    method = "limma" if values is None else "voom" if counts else "limma-trend"
    if values is None:
        if analysis is None:
            raise InputError("Give an analysis, or the values, or both.")
        values = analysis.expression
    values = as_table(values, gaps=True)
    given = align_to(values.index, groups, "groups")
    if isinstance(given.dtype, pd.CategoricalDtype):
        given = given.cat.remove_unused_categories()
    labels = given.dropna()
    sizes = labels.groupby(labels, observed=True).size().rename_axis("group").rename("samples")
    untested = _lone_groups(given, patient_numbers(given.index, patients))
    tested = given.astype(object).where(~given.isin(untested))
    design = design_for(given.index, tested, batch=batch, covariates=covariates, patients=patients)
    votes = votes_of(values, design, method)

    genes, from_shuffles, by_chance = differential_genes(votes, design, random_state, n_jobs)
    if symbols is not None:
        genes["symbol"] = genes["gene"].map(symbols)
    centred = pd.DataFrame(votes.logs, columns=votes.genes, copy=False)
    centred = (centred - centred.mean()).fillna(0)
    means = differences = spots = sets = None
    if analysis is not None:
        means = analysis.portraits.groupby(given, observed=True).mean().rename_axis("group")
        sums = means.mul(sizes, axis=0)
        differences = means - (sums.sum() - sums).div(sizes.sum() - sizes, axis=0)
        scores = {
            spot: centred[members.intersection(votes.genes)].mean(axis=1)
            for spot, members in analysis.spots.genes.items()
        }
        spots = _compare_scores(pd.DataFrame(scores), design, "spot")
    if gene_sets is not None:
        sets = _compare_scores(gsz(centred, gene_sets, symbols=symbols), design, "gene_set")
    genes = _best_first(genes)
    return GroupComparison(
        labels,
        sizes,
        untested,
        means,
        differences,
        genes,
        spots,
        sets,
        from_shuffles,
        by_chance,
        method,
        design,
    )


def _lone_groups(groups: pd.Series, patients: np.ndarray) -> list:
    """The groups of one patient. Refuses too many groups, and too few others."""
    sizes = pd.Series(patients, groups.index).groupby(groups, observed=True).nunique()
    if len(sizes) > MOST_GROUPS:
        raise InputError(
            f"There are {len(sizes):,} different groups ({name_some(sizes.index, 3)}), and the "
            f"limit is {MOST_GROUPS}. If these are measurements, cut them into a few groups."
        )
    if (sizes >= 2).sum() < 2:
        found = name_some(f"{group} has {counted(n, 'patient')}" for group, n in sizes.items())
        raise InputError(
            "A comparison needs two groups of two patients or more, "
            f"but {found or 'no sample has a group'}."
        )
    return sizes.index[sizes < 2].tolist()


def _compare_scores(scores: pd.DataFrame, design: Design, name: str) -> pd.DataFrame:
    """Test each column of votes × scores, taking the larger of Student's and Welch's P.

    Scores are often skewed, as when a spot is high in three patients. One of them in a small
    group would fool Student's test, and a small group with none of them would fool Welch's.
    """
    values = scores.to_numpy()
    effects, t, freedom = t_statistics(Votes(scores.columns, values), design, shrink=False)
    p = t_p_value(t, freedom)
    squares = (values - design.fitted(values)) ** 2
    for code in range(len(design.groups)):
        sides = np.array([design.codes == code, design.codes != code])
        sizes = sides.sum(axis=1)
        weights = 1 / (sizes * np.maximum(sizes - 1, 1))
        pooled = squares.sum(axis=0) / (sizes.sum() - 2) * (1 / sizes).sum()
        # Welch's degrees of freedom, if the sides vary alike, as a share of Student's.
        share = (1 / sizes).sum() ** 2 / (weights / sizes).sum() / (sizes.sum() - 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            welch = t[code] * np.sqrt(pooled / (weights @ sides @ squares))
        p[code] = np.maximum(p[code], t_p_value(welch, share * freedom[code]))
    columns = {
        name: np.tile(scores.columns, len(effects)),
        "group": design.groups.repeat(scores.shape[1]),
        "effect": effects.ravel(),
        "p": p.ravel(),
        "q": q_values(p).ravel(),
    }
    return _best_first(pd.DataFrame(columns))


def _best_first(tests: pd.DataFrame) -> pd.DataFrame:
    group_order = pd.factorize(tests["group"])[0]
    return tests.iloc[np.lexsort([tests["p"], group_order])].reset_index(drop=True)
