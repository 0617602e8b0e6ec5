"""How much ``portraits --groups`` finds in real cohorts, with their true groups and shuffled ones.

``python -m benchmarks.group_rates`` prints the two tables of the manual. It needs the public data.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.portraits import GroupComparison, compare_groups

ROUNDS = 20


def real_cohorts() -> Iterator[tuple[str, pd.DataFrame, pd.Series, dict]]:
    """Each cohort's name, its table as a user would give it, its groups, and further options."""
    data = ll.datasets
    counts = pd.read_csv(data.fetch("airway_rawcounts.csv"), index_col=0).T
    sheet = pd.read_csv(data.fetch("airway_metadata.csv"), index_col=0)
    yield (
        "Airway cells, paired",
        counts,
        sheet["dex"],
        {"patients": sheet["celltype"], "counts": True},
    )
    loaders = {
        "Golub's leukaemias": data.load_golub,
        "Shipp's lymphomas": data.load_shipp,
        "Sørlie's breast cancers": data.load_breast_cancers,
        "Nakayama's sarcomas": data.load_sarcomas,
    }
    for name, load in loaders.items():
        cohort = load()
        yield name, cohort.expression, cohort.samples["diagnosis"], {}


def found(comparison: GroupComparison) -> list[int]:
    """The numbers of genes and of spots that differ in some group."""
    tables = comparison.tests().values()
    return [tests[tests["q"] < 0.05].iloc[:, 0].nunique() for tests in tables]


def shuffled(groups: pd.Series, within: pd.Series | None, rng: np.random.Generator) -> pd.Series:
    """Labels dealt anew, among all samples or within each patient, but never as they were."""
    while True:
        blocks = np.zeros(len(groups)) if within is None else within
        dealt = groups.astype(object).groupby(blocks).transform(rng.permutation)
        if (pd.factorize(dealt)[0] != pd.factorize(groups)[0]).any():
            return dealt


def real_rows() -> Iterator[list]:
    for name, X, groups, options in real_cohorts():
        analysis = ll.workflows.portraits(X, resamples=1, jobs=1).analysis
        rng = np.random.default_rng(0)
        labels = [groups, *(shuffled(groups, options.get("patients"), rng) for _ in range(ROUNDS))]
        five_each = np.array([*"aaaaabbbbb", *[None] * (len(X) - 10)])
        if len(X) >= 10:
            labels += [rng.permutation(five_each) for _ in range(ROUNDS)]
        results = [
            found(compare_groups(analysis, g, values=X, n_jobs=1, **options)) for g in labels
        ]
        fooled = (np.reshape(results[1:], (-1, ROUNDS, 2)) > 0).sum(axis=1)
        sizes = ", ".join(map(str, groups.value_counts()))
        yield [name, sizes, *(f"{genes:,}; {spots}" for genes, spots in [results[0], *fooled])]


def designs(rng: np.random.Generator) -> dict[str, Callable[[], tuple[np.ndarray, dict]]]:
    """Simulated logs or counts of 40 samples and 2,000 genes, whose two groups don't differ."""
    turn, shape = np.arange(40), (40, 2000)

    def of_patients(ids: np.ndarray) -> tuple[np.ndarray, dict]:
        levels = rng.normal(8, rng.uniform(0, 2, shape[1]), shape)
        return levels[ids] + rng.normal(0, 0.5, shape), {"patients": ids}

    def uneven_depth() -> tuple[np.ndarray, dict]:
        means = np.outer(np.where(turn % 2, 6, 1), rng.lognormal(2, 2, shape[1]))
        return rng.poisson(means * rng.gamma(10, 0.1, shape)), {"counts": True}

    def batches() -> tuple[np.ndarray, dict]:
        batch = (turn % 2) ^ (turn % 5 == 0)
        return rng.normal(8, 1, (2, shape[1]))[batch] + rng.normal(0, 0.5, shape), {"batch": batch}

    return {
        "Counts, six times as deep in one group": uneven_depth,
        "Twenty pairs": lambda: of_patients(turn // 2),
        "Ten pairs and twenty single samples": lambda: of_patients(
            np.where(turn < 20, turn // 2, turn)
        ),
        "Ten patients with four replicates": lambda: of_patients(turn % 10),
        "Four fifths of each group in a batch of its own": batches,
    }


def simulated_rows() -> Iterator[list]:
    groups = np.arange(40) % 2
    for name, simulate in designs(np.random.default_rng(0)).items():
        fooled, planted = 0, []
        for _ in range(5 * ROUNDS):
            values, options = simulate()
            fooled += (
                found(compare_groups(None, groups, values=pd.DataFrame(values), **options))[0] > 0
            )
        for _ in range(ROUNDS):
            values, options = simulate()
            raised = values[1::2, :100]
            raised += 3 * raised if "counts" in options else 2  # Fourfold.
            genes = compare_groups(None, groups, values=pd.DataFrame(values), **options).genes
            passed = genes.query("q < 0.05")["gene"].unique()
            planted.append([(passed < 100).sum(), (passed >= 100).sum()])
        yield [name, fooled, *np.mean(planted, axis=0).round().astype(int)]


if __name__ == "__main__":
    for rows in [real_rows(), simulated_rows()]:
        for row in rows:
            print(
                "|",
                " | ".join(f"{cell:,}" if not isinstance(cell, str) else cell for cell in row),
                "|",
                flush=True,
            )
        print()
