"""Differential genes, with a check on shuffled groups that a long list isn't only long tails.

Where a small group meets a large one, one odd sample gives some genes a tiny P value. Nakayama's
sarcomas have three classes of three, and limma finds genes between them however they are shuffled.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.stats.design import Design
from lymphlib.stats.moderated import Votes, gene_tests, t_statistics
from lymphlib.stats.multiple_testing import SIGNIFICANT, q_values
from lymphlib.stats.resampling import Seed, resample
from lymphlib.stats.two_groups import t_p_value

SHUFFLES = 60
MOST_FOOLED = 7  # Of the shuffles. A sound test expects 3 at most, and exceeds 7 once in 100.
# Long tails do no harm to a group of this many patients, or of this share of all.
LARGE_GROUP, LARGE_SHARE = 30, 0.25


def differential_genes(
    votes: Votes, design: Design, random_state: Seed, n_jobs: int | None
) -> tuple[pd.DataFrame, bool, int]:
    """The table of `moderated_t_test`, whether its `q` is the shuffles', and their usual findings.

    They give the q if the test often finds genes in shuffled groups, and at times as many as here.
    """
    tests = gene_tests(votes, design)
    n_found = (tests["q"] < SIGNIFICANT).sum()
    if not n_found or design.sizes.min() >= min(LARGE_GROUP, LARGE_SHARE * design.sizes.sum()):
        return tests, False, 0

    # Without the groups' own means, a shuffle that resembles the true groups finds nothing either.
    means = pd.DataFrame(votes.logs, copy=False).mean().to_numpy()
    residuals = votes.logs - design.fitted(np.where(np.isnan(votes.logs), means, votes.logs))
    if votes.weights is not None:
        residuals *= np.sqrt(votes.weights)
    if design.pairing == "partly paired":  # Shuffling parts the pairs.
        design = replace(design, pairing="unpaired")
    task = partial(_shuffle, replace(votes, logs=residuals, weights=None), design)
    rounds = resample(
        task, SHUFFLES, label="Shuffles", batch_size=15, random_state=random_state, n_jobs=n_jobs
    )
    by_chance = np.concatenate([counts for counts, _ in rounds])
    usual = int(np.median(by_chance)) // (2 if len(design.groups) == 2 else 1)  # Less the mirror.
    if (by_chance > 0).sum() <= MOST_FOOLED or (by_chance >= n_found).mean() < SIGNIFICANT:
        return tests, False, usual
    p, small = tests["p"].to_numpy(), np.sort(np.concatenate([small for _, small in rounds]))
    shuffled_p = np.searchsorted(small, p, side="right") / (SHUFFLES * len(p))
    return tests.assign(q=q_values(np.maximum(p, shuffled_p))), True, usual


def _shuffle(
    residuals: Votes, design: Design, rng: np.random.Generator, size: int
) -> tuple[list[int], np.ndarray]:
    """How many findings each shuffle makes, and the small P values of them all."""
    counts, small = [], []
    for _ in range(size):
        order = rng.permutation(len(design.codes))
        shuffled = replace(design, terms=design.terms[order], patients=design.patients[:, order])
        _, t, freedom = t_statistics(residuals, shuffled)
        is_large = np.abs(t) > 1.96  # No other P is below 0.05, and each is slow to compute.
        p = np.sort(t_p_value(t[is_large], freedom[is_large]))
        counts.append(int((q_values(p) * np.isfinite(t).sum() < SIGNIFICANT * len(p)).sum()))
        small.append(p)
    return counts, np.concatenate(small)
