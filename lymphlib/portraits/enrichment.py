"""What the spots' genes do: over-representation, GSZ profiles and population maps."""

from collections.abc import Collection, Hashable, Mapping
from itertools import chain, repeat

import numpy as np
import pandas as pd
from scipy import sparse, special

from lymphlib.errors import InputError, name_some
from lymphlib.portraits.som import SOM
from lymphlib.portraits.tables import Table, as_table, blocks
from lymphlib.stats.multiple_testing import SIGNIFICANT, q_values

GeneSets = Mapping[str, Collection[Hashable]]


def enrich(
    modules: GeneSets,
    gene_sets: GeneSets,
    measured: Collection[Hashable],
    *,
    symbols: pd.Series | None = None,
    least_genes: int = 5,
) -> pd.DataFrame:
    """Test each module for each gene set, by the hypergeometric distribution's upper tail.

    Parameters
    ----------
    modules
        Genes by module, such as ``spots.genes``.
    gene_sets
        Genes by set, as from ``lymphlib.io.read_gene_sets``.
    measured
        All genes that could have entered a module, such as ``som.nodes_.index``.
    symbols
        The symbol of each probe, where the map holds probes. A gene counts once, however many
        probes it has, and probes with no symbol are left out.
    least_genes
        Sets with fewer measured genes are not tested.

    Returns
    -------
    DataFrame
        A row per `spot` and `gene_set`, by spot and then by P: `overlap`, `expected`, `set_size`,
        `p`, the paper's `bonferroni` P (over the sets, within a spot), and Benjamini and
        Hochberg's `q` over all spots and sets. A set with no gene in the spot has no row, but
        counts as a test in both corrections.

    Examples
    --------
    >>> table = ll.portraits.enrich({"A": "abc"}, {"first five": "abcde"}, list("abcdefghij"))
    >>> table[["overlap", "expected", "p"]].round(3).to_numpy().tolist()
    [[3.0, 1.5, 0.083]]
    """
    names = _names(pd.Index(list(measured)), symbols)
    universe = pd.Index(names.dropna().unique())
    set_names, sets = _measured_sets(gene_sets, universe, least_genes)
    named = {letter: names.reindex(list(genes)).dropna() for letter, genes in modules.items()}
    spots = _membership(named, universe)
    overlap = (spots @ sets.T).toarray().astype(int)
    set_sizes, spot_sizes = np.diff(sets.indptr), np.diff(spots.indptr)
    tails = [
        _upper_tail(k, set_sizes, n, len(universe))
        for k, n in zip(overlap, spot_sizes, strict=True)
    ]
    p = np.array(tails)
    order = np.argsort(p, axis=1, kind="stable")
    p = np.take_along_axis(p, order, axis=1).ravel()
    columns = {
        "spot": pd.Index(list(modules)).repeat(len(set_names)),
        "gene_set": set_names[order.ravel()],
        "overlap": np.take_along_axis(overlap, order, axis=1).ravel(),
        "expected": (spot_sizes[:, None] * set_sizes[order]).ravel() / len(universe),
        "set_size": set_sizes[order].ravel(),
        "p": p,
        "bonferroni": np.minimum(p * len(set_names), 1),
        "q": q_values(p),
    }
    table = pd.DataFrame(columns)
    return table[table["overlap"] > 0].reset_index(drop=True)


def enriched(tests: pd.DataFrame) -> pd.DataFrame:
    """The rows of `enrich` that count as findings. The report and the explorer both ask here."""
    return tests[tests["q"] < SIGNIFICANT]


def gsz(
    X: Table, gene_sets: GeneSets, *, symbols: pd.Series | None = None, least_genes: int = 5
) -> pd.DataFrame:
    """Samples × sets: the gene set Z-score, √m (mean of the m members − mean of all) / SD of all.

    `X` is centred expression. With `symbols`, a gene is the mean of its probes. Sets with fewer
    than `least_genes` measured genes are left out. Members that move together make the score
    far wider than a standard normal, so it is a profile and not a test.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"a": [1.0], "b": [1.0], "c": [-1.0], "d": [-1.0]})
    >>> ll.portraits.gsz(X, {"first two": "ab"}, least_genes=2).round(2).iloc[0].tolist()
    [1.22]
    """
    table = as_table(X)
    codes, universe = pd.factorize(_names(table.columns, symbols))
    set_names, sets = _measured_sets(gene_sets, universe, least_genes)
    probes = np.flatnonzero(codes >= 0)
    weights = 1 / np.bincount(codes[probes])[codes[probes]]
    average = sparse.csr_array((weights, (codes[probes], probes)), (len(universe), len(codes)))
    values, scores = table.to_numpy(), np.empty((len(table), len(set_names)))
    for block in blocks(*values.shape):
        genes = average @ values[block].T
        genes -= genes.mean(axis=0)
        spread = genes.std(axis=0, ddof=1)
        scores[block] = (sets @ genes / np.where(spread > 0, spread, np.nan)).T
    return pd.DataFrame(scores / np.sqrt(np.diff(sets.indptr)), table.index, set_names)


def gene_set_population(
    som: SOM, genes: Collection[Hashable], *, symbols: pd.Series | None = None
) -> pd.Series:
    """How many of a set's genes, or their probes, lie at each node."""
    members = _names(som.nodes_.index, symbols).isin(list(genes)).to_numpy()
    if not members.any():
        raise InputError(f"None of these genes is on the map: {name_some(genes)}.")
    return pd.Series(np.bincount(som.nodes_[members], minlength=som.size_**2), name="genes")


def _names(features: pd.Index, symbols: pd.Series | None) -> pd.Series:
    features = features.unique()
    return features.to_series() if symbols is None else symbols.reindex(features)


def _membership(sets: GeneSets, universe: pd.Index) -> sparse.csr_array:
    """Sets × genes: 1 where the set lists the gene, however often."""
    column = dict(zip(universe, range(len(universe)), strict=True))
    lengths = [len(genes) for genes in sets.values()]
    listed = map(column.get, chain.from_iterable(sets.values()), repeat(-1))
    columns = np.fromiter(listed, dtype=np.int64, count=sum(lengths))
    rows, known = np.repeat(np.arange(len(sets)), lengths), columns >= 0
    entries = (np.ones(known.sum()), (rows[known], columns[known]))
    matrix = sparse.csr_array(entries, (len(sets), len(universe)))
    matrix.data[:] = 1
    return matrix


def _measured_sets(
    gene_sets: GeneSets, universe: pd.Index, least_genes: int
) -> tuple[pd.Index, sparse.csr_array]:
    sets = _membership(gene_sets, universe)
    large = np.flatnonzero(np.diff(sets.indptr) >= max(least_genes, 1))
    if not len(large):
        raise InputError(
            f"No gene set has {least_genes} of the measured genes, whose names look like "
            f"{name_some(universe[:3])}. Both must use the same kind of name."
        )
    return pd.Index(list(gene_sets), name="gene_set")[large], sets[large]


def _upper_tail(overlaps: np.ndarray, set_sizes: np.ndarray, drawn: int, total: int) -> np.ndarray:
    """P(X ≥ overlap), from one table of the distribution for each distinct set size."""
    sizes, which = np.unique(set_sizes, return_inverse=True)
    # The padding of infinities gives impossible overlaps, with negative counts, no probability.
    log_factorial = np.append(special.gammaln(np.arange(total + 1) + 1), np.full(total, np.inf))

    def log_choose(n: np.ndarray | int, k: np.ndarray | int) -> np.ndarray:
        return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

    hits, marked = np.arange(min(drawn, sizes[-1]) + 1), sizes[:, None]
    logs = log_choose(marked, hits) + log_choose(total - marked, drawn - hits)
    tails = np.exp(logs - log_choose(total, drawn))[:, ::-1].cumsum(axis=1)[:, ::-1]
    return tails[which, overlaps] / tails[which, 0]
