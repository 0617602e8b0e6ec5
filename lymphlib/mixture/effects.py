"""From two species' expression to one pair of effects per ortholog."""

from collections.abc import Hashable

import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, name_some, require_unique
from lymphlib.genes import average_repeats
from lymphlib.mixture.categories import SPECIES
from lymphlib.stats.alignment import align_to
from lymphlib.stats.two_groups import t_test


def average_probes(X: pd.DataFrame, genes: pd.Series) -> pd.DataFrame:
    """Samples by genes: the mean of each gene's probes.

    `genes` names the gene of each probe. Probes with no gene, or with several, are left out.
    A gap in any probe is a gap in its gene, as probes differ too much to stand in for each other.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"p1": [1.0, 2.0], "p2": [3.0, 6.0], "p3": [0.0, 0.0]})
    >>> genes = pd.Series({"p1": "LMO2", "p2": "LMO2"})
    >>> ll.mixture.average_probes(X, genes)["LMO2"].tolist()
    [2.0, 4.0]
    """
    links = pd.DataFrame({"probe": genes.index, "gene": genes.to_numpy()}).dropna()
    links = links.drop_duplicates().drop_duplicates("probe", keep=False)
    names = links.set_index("probe")["gene"].reindex(X.columns).to_numpy()
    if pd.isna(names).all():
        raise InputError(f"None of the probes has a gene: {name_some(X.columns)}.")
    named = X.set_axis(pd.Index(names, name="gene"), axis=1).loc[:, pd.notna(names)]
    return average_repeats(named).sort_index(axis=1)


def gene_effects(
    X: pd.DataFrame,
    labels: pd.Series | ArrayLike,
    groups: tuple[Hashable, Hashable] = ("ABC", "GCB"),
) -> pd.DataFrame:
    """Fit the paper's equations 1 and 2, expression = intercept + effect × group, to every gene.

    With a 0/1 predictor, least squares has a closed form: the `intercept` is the second group's
    mean, and the `effect` is the first group's mean minus it. `t` and `p` test the effect.
    Gaps, and samples with any other label, are left out.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"IRF4": [3, 5, 0, 2]})
    >>> ll.mixture.gene_effects(X, ["ABC", "ABC", "GCB", "GCB"]).round(2)
          intercept  effect     t     p
    IRF4        1.0     3.0  2.12  0.17
    """
    labels = align_to(X.index, labels, "labels")
    table = t_test(X, labels, groups).rename(columns={"difference": "effect"})
    table.insert(0, "intercept", X[labels.isin([groups[1]]).to_numpy()].mean().to_numpy())
    return table


def one_to_one(orthologs: pd.DataFrame) -> pd.DataFrame:
    """The rows whose `animal` gene and `human` gene each have no other partner.

    A row that is listed twice counts once, and a row with a gap is left out.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"animal": ["Lmo2", "Ccl21a", "Ccl21b"],
    ...                       "human": ["LMO2", "CCL21", "CCL21"]})
    >>> ll.mixture.one_to_one(table)
      animal human
    0   Lmo2  LMO2
    """
    absent = [name for name in SPECIES if name not in orthologs.columns]
    if absent:
        raise InputError(f"The table of orthologs has no column {' or '.join(absent)}.")
    pairs = orthologs[SPECIES].dropna().drop_duplicates()
    shared = pairs["animal"].duplicated(keep=False) | pairs["human"].duplicated(keep=False)
    return pairs[~shared]


def pair_effects(
    animal: pd.Series, human: pd.Series, orthologs: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The `animal` and `human` effect of each one-to-one ortholog, under its human name.

    Genes without a partner, or without an effect in both species, are left out.

    Parameters
    ----------
    animal, human
        Each species' effects, by its own gene names.
    orthologs
        Gene names in the columns `animal` and `human`. Without it, equal names are paired.

    Examples
    --------
    >>> import pandas as pd
    >>> orthologs = pd.DataFrame({"animal": ["Lmo2"], "human": ["LMO2"]})
    >>> animal, human = pd.Series({"Lmo2": -1.0}), pd.Series({"LMO2": -2.0, "IRF4": 1.0})
    >>> ll.mixture.pair_effects(animal, human, orthologs)  # doctest: +NORMALIZE_WHITESPACE
          animal  human
    gene
    LMO2    -1.0   -2.0
    """
    if orthologs is None:
        orthologs = pd.DataFrame({"animal": human.index, "human": human.index})
    pairs = one_to_one(orthologs)
    pairs = pairs[pairs["animal"].isin(animal.index) & pairs["human"].isin(human.index)]
    if pairs.empty:
        raise InputError(
            f"No animal gene ({name_some(animal.index, 3)}) is the one-to-one ortholog of a human "
            f"gene ({name_some(human.index, 3)}). The orthologs must use the same kind of names."
        )
    columns = {}
    for species, effects in zip(SPECIES, (animal, human), strict=True):
        matched = effects.loc[pairs[species]]
        require_unique(matched.index, f"{species} genes", "Average each first.")
        columns[species] = matched.to_numpy(dtype=float)
    table = pd.DataFrame(columns, pd.Index(pairs["human"], name="gene")).dropna()
    return table.loc[human.index[human.index.isin(table.index)]].rename_axis("gene")
