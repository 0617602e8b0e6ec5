"""Consensus clustering finds clusters in anything: hold it against structureless data."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.portraits.consensus import (
    ambiguous_share,
    cluster_subsamples,
    consensus_cluster,
    consensus_matrices,
    correlation_distances,
)
from lymphlib.portraits.tables import Table, as_table
from lymphlib.stats.resampling import Seed, resample
from lymphlib.stats.result import Result


@dataclass(frozen=True, repr=False, eq=False)
class NullComparison(Result):
    """The share of ambiguous pairs for each k: `observed`, and in each of the `null` cohorts."""

    observed: pd.Series
    null: pd.DataFrame

    @property
    def p(self) -> pd.Series:
        """For each k, the chance that structureless data cluster at least as sharply."""
        return (1 + (self.null <= self.observed).sum()) / (1 + len(self.null))

    def heading(self) -> str:
        return f"Ambiguous pairs, against {len(self.null)} structureless cohorts"

    def summary(self) -> pd.DataFrame:
        columns = {"observed": self.observed, "null median": self.null.median(), "p": self.p}
        return pd.DataFrame(columns).rename_axis("k")


def compare_with_null(
    portraits: Table,
    k: int | Iterable[int] = range(2, 7),
    *,
    n_null: int = 39,
    n_resamples: int = 100,
    fraction: float = 0.8,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> NullComparison:
    """Does the cohort cluster more sharply than one smooth cloud of the same shape?

    A `null_cohort` mixes the samples by a random rotation. That keeps the metagenes' means and
    covariance exactly, and leaves a near-Gaussian cloud. Sharpness is the share of ambiguous
    pairs, those with a consensus between 0.1 and 0.9. The P values are not adjusted for trying
    several k. The other parameters are those of `consensus_cluster`.
    """
    table = as_table(portraits, least_samples=3)
    rng = np.random.default_rng(random_state)
    observed = consensus_cluster(
        table, k, n_resamples=n_resamples, fraction=fraction, random_state=rng, n_jobs=n_jobs
    )
    ks = list(observed.matrices)
    task = partial(_null_ambiguity, table.to_numpy(), ks, int(fraction * len(table)), n_resamples)
    null = resample(
        task, n_null, label="Null cohorts", batch_size=1, random_state=rng, n_jobs=n_jobs
    )
    return NullComparison(observed.summary()["ambiguous"], pd.DataFrame(null, columns=ks))


def null_cohort(portraits: Table, *, random_state: Seed = 0) -> pd.DataFrame:
    """Simulated portraits with no clusters: random mixtures with the same means and covariance."""
    values = as_table(portraits, least_samples=3).to_numpy()
    n = len(values)
    contrasts = np.linalg.qr(np.eye(n, n - 1) - 1 / n)[0].T @ values
    noise = np.random.default_rng(random_state).normal(size=(n, n - 1))
    rotation, triangle = np.linalg.qr(noise - noise.mean(axis=0))
    return pd.DataFrame((rotation * np.sign(np.diag(triangle))) @ contrasts + values.mean(axis=0))


def _null_ambiguity(
    values: np.ndarray, ks: list[int], n_drawn: int, rounds: int, rng: np.random.Generator, _: int
) -> list[float]:
    distances = correlation_distances(null_cohort(values, random_state=rng))
    labels = cluster_subsamples(distances, ks, n_drawn, rng, rounds)
    return [ambiguous_share(matrix) for matrix in consensus_matrices(labels, ks).values()]
