"""How often `portraits` reports subtypes in simulated cohorts: the table of its manual page.

    python -m benchmarks.subtype_rates [COHORTS]

The rule was developed on lower seeds than these.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from lymphlib.genes import LARGEST_LOG
from lymphlib.portraits import analyse, discover_subtypes

N_GENES, MODULE = 600, 50
SIZES = [24, 60, 200]
FIRST_SEED = 4_000

Generator = np.random.Generator


def noise(n: int, rng: Generator) -> np.ndarray:
    """No signal: every cohort gets its noise later."""
    return np.zeros((n, N_GENES))


def uneven_noise(n: int, rng: Generator) -> np.ndarray:
    """Further noise, of a size that differs between samples, as their quality does."""
    return rng.normal(size=(n, N_GENES)) * rng.lognormal(0, 0.5, (n, 1))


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


CONTINUA: dict[str, Callable[[int, Generator], np.ndarray]] = {
    "Noise": noise,
    "Noise of uneven size": uneven_noise,
    "Three normal gradients": lambda n, rng: np.sum(
        [gradient(scores, rng) for scores in rng.normal(size=(3, n))], axis=0
    ),
    "An even gradient": lambda n, rng: gradient(rng.random(n), rng),
    "A skewed gradient": lambda n, rng: gradient(rng.exponential(size=n), rng),
    "A curved gradient": curve,
    "Twenty gradients": programmes,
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


def subtypes_of(signal: np.ndarray, rng: Generator) -> pd.Series:
    X = signal + rng.normal(8, 2, N_GENES) + rng.normal(size=signal.shape)
    X = X.clip(-LARGEST_LOG, LARGEST_LOG)  # The far end of a skewed gradient.
    return discover_subtypes(analyse(X, n_subtypes=None), n_refits=1).samples["subtype"]


def reports_subtypes(kind: str, n: int, seed: int) -> bool:
    """Whether a cohort with no groups gets subtypes."""
    rng = np.random.default_rng([seed, n])
    return bool(subtypes_of(CONTINUA[kind](n, rng), rng).notna().any())


def finds_groups(kind: str, n: int, seed: int) -> bool:
    """Whether planted groups come back, in their number and with nearly all their members."""
    rng = np.random.default_rng([seed, n])
    k, height, across = PLANTED[kind]
    groups = np.arange(n) % k
    signal = modules(groups, height) + across(n, rng)
    found = subtypes_of(signal, rng)
    return found.nunique() == k and adjusted_rand_score(groups, found.fillna("")) > 0.9


def main(n_cohorts: int) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + n_cohorts)
    for kinds, outcome in [(list(CONTINUA), reports_subtypes), (list(PLANTED), finds_groups)]:
        for kind in kinds:
            counts = [sum(outcome(kind, n, seed) for seed in seeds) for n in SIZES]
            print(f"| {kind} | {' | '.join(map(str, counts))} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 30)
