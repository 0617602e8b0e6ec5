"""What `portraits` finds in real and in simulated cohorts: the tables of its manual page.

    python -m benchmarks.subtype_rates [COHORTS]

Each cohort goes through the command's own workflow. The method was developed on these real
cohorts and these simulations.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import lymphlib as ll
from lymphlib.portraits import Discovery

N_GENES, MODULE = 600, 50
SIZES = [24, 60, 200]
FIRST_SEED = 4_000
N_SHUFFLES = 10

Generator = np.random.Generator


def real_cohorts() -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    """Each cohort's name, its table as it was published, and its accepted classes."""
    datasets = ll.datasets
    liver = datasets.fetch("GSE14520-GPL571_series_matrix.txt.gz")
    for name, load, column in [
        ("Golub's leukaemias", datasets.load_golub, "diagnosis"),
        ("Nakayama's sarcomas", datasets.load_sarcomas, "diagnosis"),
        ("Sørlie's breast samples", datasets.load_breast_cancers, "diagnosis"),
        ("Liver", lambda: datasets.load_geo(liver, datasets.fetch("GPL96.txt.gz")), "Tissue"),
        ("Burns", lambda: datasets.load_burns("human"), "group"),
        ("Lenz's batches", datasets.load_lenz, "regimen"),
        ("Rosenwald's DLBCL", lambda: datasets.load_rosenwald(labels=True), "subtype"),
        ("Shipp's lymphomas", datasets.load_shipp, "diagnosis"),
        ("TCGA's DLBCL", datasets.load_tcga_rnaseq, "subtype"),
    ]:
        cohort = load()
        yield name, cohort.expression, cohort.samples[column]


def noise(n: int, rng: Generator) -> np.ndarray:
    """No signal: every cohort gets its noise later."""
    return np.zeros((n, N_GENES))


def gradient(scores: np.ndarray, rng: Generator) -> np.ndarray:
    """A quarter of the genes follow the scores, with loadings of 0.5, 1 or 2 times the noise."""
    loadings = rng.normal(size=N_GENES) * (rng.random(N_GENES) < 0.25) * rng.choice([0.5, 1, 2])
    return np.outer((scores - scores.mean()) / scores.std(), loadings)


def curve(n: int, rng: Generator) -> np.ndarray:
    """Half of the genes each peak at their own stage of a process."""
    distances = (rng.random((n, 1)) - rng.random(N_GENES)) / 0.2
    return rng.choice([1.5, 3, 6]) * np.exp(-(distances**2) / 2) * (rng.random(N_GENES) < 0.5)


def programmes(n: int, rng: Generator) -> np.ndarray:
    """Twenty normal gradients of falling strength, in all genes, as real cohorts have."""
    loadings = rng.standard_t(5, (20, N_GENES)) / np.sqrt(np.arange(1, 21))[:, None]
    return rng.normal(size=(n, 20)) @ loadings


def modules(groups: np.ndarray, height: float) -> np.ndarray:
    """Each group has fifty genes of its own."""
    return height * (groups[:, None] == np.arange(N_GENES) // MODULE)


def logs(signal: np.ndarray, rng: Generator, spread: np.ndarray | float = 1) -> np.ndarray:
    """Log expression: the signal, each gene's own level, and noise of this spread."""
    return signal + rng.normal(8, 2, N_GENES) + spread * rng.normal(size=signal.shape)


def uneven_depth(n: int, rng: Generator) -> np.ndarray:
    """Counts, with every other sample sequenced a tenth as deeply."""
    depths = np.where(np.arange(n) % 2, 1, 0.1)[:, None]
    means = depths * rng.lognormal(5, 2, 4 * N_GENES)
    return rng.poisson(means * rng.gamma(10, 0.1, means.shape))


REPLICATES, CURVED = "Three replicates of each patient", "A curved gradient"
NO_GROUPS: dict[str, Callable[[int, Generator], np.ndarray]] = {
    "Even noise": lambda n, rng: logs(noise(n, rng), rng),
    "Uneven noise": lambda n, rng: logs(noise(n, rng), rng, rng.lognormal(-0.5, 0.6, (n, 1))),
    "Counts of uneven depth": uneven_depth,
    REPLICATES: lambda n, rng: logs(rng.normal(size=(n, N_GENES))[np.arange(n) // 3], rng, 0.5),
    "Three normal gradients": lambda n, rng: logs(
        np.sum([gradient(scores, rng) for scores in rng.normal(size=(3, n))], axis=0), rng
    ),
    "Twenty gradients": lambda n, rng: logs(programmes(n, rng), rng),
    "An even gradient": lambda n, rng: logs(gradient(rng.random(n), rng), rng),
    "A skewed gradient": lambda n, rng: logs(gradient(rng.exponential(size=n), rng), rng),
    CURVED: lambda n, rng: logs(curve(n, rng), rng),
}
# The number of groups, their modules' height, and what runs across them.
PLANTED = {
    "Two groups, 2 SD": (2, 2, noise),
    "Four groups, 2 SD": (4, 2, noise),
    "Three groups, 1 SD": (3, 1, noise),
    "Two groups, 2 SD, and a gradient": (2, 2, lambda n, rng: gradient(rng.normal(size=n), rng)),
    "Three groups, 3 SD, and twenty gradients": (3, 3, programmes),
    "Three groups, 4 SD, and twenty gradients": (3, 4, programmes),
}


def discovery(X: pd.DataFrame, **options: Any) -> Discovery:
    """What the command finds in a table of samples × genes."""
    return cast(Discovery, ll.workflows.portraits(X, genes_in="columns", **options).analysis)


def search(values: np.ndarray, per_patient: int = 1, size: int | None = None) -> Discovery:
    """What the command finds in a simulated table."""
    X = pd.DataFrame(values).add_prefix("S", axis=0).add_prefix("GENE")
    sheet = pd.DataFrame({"donor": [f"P{row // per_patient}" for row in range(len(X))]}, X.index)
    patients = {"clinical": sheet, "patient": "donor"} if per_patient > 1 else {}
    scale = "counts" if values.dtype.kind == "i" else "log"
    return discovery(X, scale=scale, size=size, resamples=1, **patients)


def without_groups(kind: str, n: int, seed: int, size: int | None = None) -> Discovery:
    """What is found in a cohort that has no groups."""
    values = NO_GROUPS[kind](n, np.random.default_rng([seed, n]))
    return search(values, 3 if kind == REPLICATES else 1, size)


def has_gap(found: Discovery) -> bool:
    return bool((found.divisions["verdict"] == "gap").any())


def finds_groups(kind: str, n: int, seed: int, size: int | None = None) -> bool:
    """Whether planted groups come back, in their number and with nearly all their members."""
    rng = np.random.default_rng([seed, n])
    k, height, across = PLANTED[kind]
    groups = np.arange(n) % k
    found = search(logs(modules(groups, height) + across(n, rng), rng), size=size)
    subtypes = found.samples["subtype"].fillna("")
    return found.n_subtypes == k and adjusted_rand_score(groups, subtypes) > 0.9


def purity(subtypes: pd.Series, classes: pd.Series) -> float:
    """The share of samples that are of the commonest class in their subtype."""
    table = pd.crosstab(subtypes.fillna("none").to_numpy(), classes.to_numpy())
    return table.max(axis=1).sum() / table.sum().sum()


def real_row(X: pd.DataFrame, classes: pd.Series) -> list[object]:
    """The finding, its purity with true and with shuffled classes, and with shuffled genes."""
    rng = np.random.default_rng(FIRST_SEED)
    found = discovery(X)
    subtypes = found.samples["subtype"]
    by_chance = np.mean(
        [purity(subtypes, classes.sample(frac=1, random_state=rng)) for _ in range(100)]
    )
    # Each gene is shuffled on its own, which keeps its values and leaves no groups.
    values = (found.expression + found.map.normaliser.means_).to_numpy()
    false = sum(
        search(rng.permuted(values, axis=0), size=10).n_subtypes > 0 for _ in range(N_SHUFFLES)
    )
    return [
        len(X),
        classes.nunique(),
        f"{found.divisions['z'].iloc[0]:.0f}",
        found.n_subtypes,
        (found.divisions["verdict"] == "gap").sum(),
        f"{purity(subtypes, classes):.2f}",
        f"{by_chance:.2f}",
        f"{found.samples['stability'].mean():.2f}",
        false,
    ]


def main(n_cohorts: int) -> None:
    def show(name: str, cells: Sequence[object]) -> None:
        print(f"| {name} | {' | '.join(map(str, cells))} |", flush=True)

    for name, X, classes in real_cohorts():
        show(name, real_row(X, classes))
    seeds = range(FIRST_SEED, FIRST_SEED + n_cohorts)
    for kind in NO_GROUPS:
        cells = []
        for n in SIZES:
            found = [without_groups(kind, n, seed) for seed in seeds]
            cells.append(f"{sum(f.n_subtypes > 0 for f in found)} ({sum(map(has_gap, found))})")
        show(kind, cells)
    for kind in PLANTED:
        show(kind, [sum(finds_groups(kind, n, seed) for seed in seeds) for n in SIZES])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
