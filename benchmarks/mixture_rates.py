"""How often the mixture command errs, and how much it finds, for the manual's two tables.

Run ``python -m benchmarks.mixture_rates``. The model was designed on other seeds.
"""

import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.datasets import fetch
from lymphlib.mixture.beyond.weighted import SURE
from lymphlib.mixture.categories import SIGNS, SPECIES
from lymphlib.mixture.simulation import NOISE

RANDOM_SEEDS, TRUE_SEEDS = range(9000, 9050), range(9000, 9010)
LIVER = "GSE14520-GPL571_series_matrix.txt.gz"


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
    return {
        "expression": n_changed(effects, inflation),
        "effects and errors": n_changed(effects),
        "bare effects": n_changed(effects[SPECIES]),
    }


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


def print_simulations() -> None:
    """The share of genes with their true category, by the number of species that they change in."""
    runs = []
    for separation in [3, 4, 5, 6]:
        parameters = ll.mixture.example_parameters(separation)
        for seed in TRUE_SEEDS:
            bare, truth = ll.mixture.simulate_effects(parameters, 3000, random_state=seed)
            with_errors = bare.assign(animal_se=NOISE[0], human_se=NOISE[1])
            for given, effects in {"errors": with_errors, "bare": bare}.items():
                right = ll.mixture.categorise_genes(effects).genes["category"] == truth
                shares = right.groupby(np.count_nonzero(SIGNS[truth], axis=1)).mean()
                runs.append({"separation": separation, "given": given, **shares.to_dict()})
    print(pd.DataFrame(runs).groupby(["separation", "given"]).mean().round(4))


if __name__ == "__main__":
    print_real_cohorts()
    print_simulations()
