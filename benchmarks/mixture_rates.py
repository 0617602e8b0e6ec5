"""How often the mixture command errs, and whether its probabilities hold: the manual's tables.

Run ``python -m benchmarks.mixture_rates``. The model was designed on other seeds.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr

import lymphlib as ll
from lymphlib.datasets import fetch
from lymphlib.mixture.beyond.weighted import SURE
from lymphlib.mixture.categories import SIGNS, SPECIES
from lymphlib.mixture.simulation import WEIGHTS

RANDOM_SEEDS, TRUE_SEEDS = range(9000, 9050), range(9000, 9010)
LIVER = "GSE14520-GPL571_series_matrix.txt.gz"
HALF_CHANGE = [0.5, 0.12, 0.12, 0.02, 0.02, 0.08, 0.08, 0.03, 0.03]
KINDS = np.array(["unchanged", "only", "both"])[np.count_nonzero(SIGNS, axis=1)]


def n_changed(effects: pd.DataFrame, inflation: dict[str, float] | None = None) -> int:
    genes = ll.mixture.categorise_genes(effects, inflation=inflation).genes
    return int(((genes["category"] > 0) & (genes["probability"] >= SURE)).sum())


def one_split(
    X: pd.DataFrame, labels: pd.Series | None, n_animals: int, seed: int
) -> dict[str, int]:
    """Some of the patients play the animals. Without `labels`, the groups are random."""
    X = X.sample(frac=1, random_state=seed)
    if labels is None:
        labels = pd.Series(np.resize(["ABC", "GCB"], len(X)), X.index)
    effects, inflation = pd.DataFrame(), {}
    for species, cohort in zip(SPECIES, [X[:n_animals], X[n_animals:]], strict=True):
        effects[[species, f"{species}_se"]] = ll.mixture.effects_with_errors(cohort, labels)
        inflation[species] = ll.mixture.chance_inflation(cohort, labels)
    effects = effects.dropna()
    return {"expression": n_changed(effects, inflation), "effects and errors": n_changed(effects)}


def print_real_cohorts() -> None:
    rosenwald = ll.datasets.load_rosenwald(labels=True)
    lenz, liver = ll.datasets.load_lenz().expression, ll.read_expression(fetch(LIVER))
    cases = {
        "Rosenwald": (rosenwald.expression, None, 120),
        "Rosenwald, 14 animals": (rosenwald.expression, None, 14),
        "Lenz": (lenz, None, len(lenz) // 2),
        "Liver": (liver.iloc[:, ::3], None, len(liver) // 2),
        "Rosenwald, true labels": (rosenwald.expression, rosenwald.samples["subtype"], 120),
    }
    for name, (X, labels, n_animals) in cases.items():
        seeds = RANDOM_SEEDS if labels is None else TRUE_SEEDS
        counts = pd.DataFrame([one_split(X, labels, n_animals, seed) for seed in seeds])
        table = counts.agg(["mean", "min", "max"])
        table.loc["runs over 0.1%"] = (counts > 0.001 * X.shape[1]).sum()
        print(f"{name}: {X.shape[1]:,} genes, {len(seeds)} runs\n{table.round(1)}\n")


def print_burns() -> None:
    """What becomes of the genes that rise in both species at a false discovery rate of 5%."""
    mice, people = ll.datasets.load_burns("mouse"), ll.datasets.load_burns("human")
    from_expression = ll.workflows.mixture(
        animal=(mice.expression, mice.samples),
        human=(people.expression, people.samples),
        groups=("burn", "control"),
        orthologs="mouse",
    )
    effects = from_expression.effects
    rises = pd.Series(True, effects.index)
    for species in SPECIES:
        scores = effects[species] / effects[f"{species}_se"]
        rises &= (scores > 0) & (ll.stats.q_values(2 * ndtr(-scores.abs())) < 0.05)
    for genes in [from_expression.table, ll.mixture.categorise_genes(effects).genes]:
        print(pd.crosstab(genes["meaning"][rises], (genes["probability"] >= SURE)[rises]))


def planted(seed: int, weights: list[float], sizes: str) -> pd.DataFrame:
    """The categories of 3,000 simulated genes of unequal noise, and whether each is `right`."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(9, 3000, p=weights)
    errors = rng.lognormal(0, 0.4, (3000, 2)) * [0.3, 0.12]  # Few animals, many patients.
    size = {
        "2 to 5 errors": errors * rng.uniform(2, 5, errors.shape),
        "0.25 to 1.2 doublings": rng.uniform(0.25, 1.2, errors.shape),
        "many tiny": rng.exponential(0.6, errors.shape),
    }[sizes]
    effects = SIGNS[truth] * size + rng.normal(0, errors)
    table = pd.DataFrame(np.hstack([effects, errors]), columns=[*SPECIES, "animal_se", "human_se"])
    genes = ll.mixture.categorise_genes(table).genes
    return genes.assign(right=genes["category"] == truth, kind=KINDS[genes["category"]])


def print_calibration() -> None:
    """By kind of category: the mean probability, the share right, and that share among the sure."""
    for sizes in ["2 to 5 errors", "0.25 to 1.2 doublings", "many tiny"]:
        for weights in [WEIGHTS, HALF_CHANGE]:
            genes = pd.concat([planted(seed, weights, sizes) for seed in TRUE_SEEDS])
            table = genes.groupby("kind")[["probability", "right"]].mean()
            sure = genes[genes["probability"] >= SURE].groupby("kind")["right"]
            table = table.assign(sure=sure.size(), right_if_sure=sure.mean())
            print(f"{sizes}; {1 - weights[0]:.0%} change\n{table.round(2)}\n")


if __name__ == "__main__":
    print_real_cohorts()
    print_burns()
    print_calibration()
