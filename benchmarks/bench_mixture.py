"""The two-species mixture against scikit-learn, on simulated pairs.

The peer can't constrain signs or correlations, so the models never coincide. We time our whole fit,
from all its starts, against the peer's climb from its own start to the same log-likelihood.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Race, Scaling, Timing, measure
from lymphlib import mixture
from lymphlib.mixture.checks import informative_pairs
from lymphlib.mixture.simulation import NOISE

PAIRS, MANY_PAIRS = 6_566, 65_000
MOST_STEPS = 2000
SLACK = 1  # The peer's last step may overshoot our log-likelihood.


def races() -> Iterator[Race]:
    pairs, _ = informative_pairs(simulated(PAIRS))
    ours = measure(partial(mixture.TwoSpeciesMixture().fit, pairs))
    ours = replace(ours, output=ours.output.log_likelihood_)
    theirs = sklearn_climb(pairs, ours.output)
    yield Race(
        "Mixture, to the same log-likelihood",
        f"{PAIRS:,} simulated pairs",
        "scikit-learn",
        10,
        ours,
        theirs,
        f"log-likelihood {ours.output:,.1f} constrained, {theirs.output:,.1f} free",
        ours.output > theirs.output - SLACK,
    )


def scaling() -> Iterator[Scaling]:
    steps: dict[str, Callable[[pd.DataFrame], object]] = {
        "The paper's mixture": mixture.TwoSpeciesMixture().fit,
        "The command's mixture": lambda effects: mixture.categorise_genes(
            effects.assign(animal_se=NOISE[0], human_se=NOISE[1])
        ),
    }
    for name, fit in steps.items():
        usual, large = (measure(partial(fit, simulated(n))) for n in (PAIRS, MANY_PAIRS))
        yield Scaling(name, f"{PAIRS:,} pairs", usual, f"{MANY_PAIRS:,} pairs", large)


def simulated(n_pairs: int) -> pd.DataFrame:
    """Categories that overlap, as real ones do, so that EM is slow to converge."""
    parameters = mixture.example_parameters(separation=3)
    return mixture.simulate_effects(parameters, n_pairs, random_state=2013)[0]


def sklearn_fit(pairs: np.ndarray, steps: int) -> np.ndarray:
    """The log-likelihood at each step."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    model = GaussianMixture(9, tol=0, max_iter=steps, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.array(model.fit(pairs).lower_bounds_) * len(pairs)


def sklearn_climb(pairs: np.ndarray, goal: float) -> Timing:
    """Time just the steps that reach `goal`, or `MOST_STEPS` if none does."""
    steps = min(int((sklearn_fit(pairs, MOST_STEPS) < goal).sum()) + 1, MOST_STEPS)
    return measure(lambda: sklearn_fit(pairs, steps)[-1])
