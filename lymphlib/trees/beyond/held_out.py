"""Is a tree any good? Fit it to some tumours, and ask how probable it makes the others."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.stats.resampling import Seed, parallel_map
from lymphlib.trees.branching import branching_tree
from lymphlib.trees.counts import ROOT, tree_input
from lymphlib.trees.distance import distance_tree
from lymphlib.trees.likelihood import MOST_EVENTS, likelihood_tree
from lymphlib.trees.tree import Tree

MODELS = ["branching", "distance", "likelihood"]
N_STARTS = 3


def held_out_fit(
    events: pd.DataFrame, *, n_folds: int = 5, random_state: Seed = 0, n_jobs: int | None = None
) -> pd.DataFrame:
    """How well independence and the three trees predict tumours that they were not fitted to.

    There is a row per model: the mean `log_likelihood` of a held-out tumour, its `gain` over
    independence, and a 95% interval of the gain, from `low` to `high`. The interval reflects the
    choice of test tumours, not the noise in the fits. Uneven burdens are enough to give a gain, so
    a gain vouches for no edge; `event_pairs` does that.

    The branching has Szabo and Boucher's error rates. Every tree allows wrong calls in at least
    half a tumour, since one impossible tumour would make its mean minus infinity.

    >>> import pandas as pd
    >>> events = pd.DataFrame({"A": [1, 0] * 20, "B": [1, 0] * 20, "C": [1, 1, 0, 0] * 10})
    >>> bool(ll.trees.held_out_fit(events).loc["likelihood", "low"] > 0)
    True
    """
    events = tree_input(events, MOST_EVENTS)
    if not 2 <= n_folds <= len(events):
        raise InputError(f"{len(events):,} tumours can't be divided into {n_folds} folds.")
    rng = np.random.default_rng(random_state)
    fold_of = rng.permutation(len(events)) % n_folds
    task = partial(_score_fold, events, fold_of, int(rng.integers(2**32)))
    logs = pd.concat(parallel_map(task, range(n_folds), label="Held-out fits", n_jobs=n_jobs))
    gains = logs.sub(logs["independence"], axis=0).round(12)  # A tree with no links gains 0.
    gain, margin = gains.mean(), 1.96 * gains.sem()
    table = {"log_likelihood": logs.mean(), "gain": gain, "low": gain - margin}
    return pd.DataFrame({**table, "high": gain + margin}).rename_axis("model")


def _score_fold(events: pd.DataFrame, fold_of: np.ndarray, seed: int, fold: int) -> pd.DataFrame:
    """The log probability of each tumour in the fold, under each model fitted to the rest."""
    training, test = events[fold_of != fold], events[fold_of == fold]
    share = (training.sum() + 0.5) / (training.count() + 1)
    independent = test * np.log(share) + (1 - test) * np.log(1 - share)
    logs = pd.DataFrame(dict.fromkeys(["independence", *MODELS], independent.sum(axis=1)))
    seen = training.columns[training.any()]
    if len(seen) < 2:
        return logs
    least_error = 0.5 / (len(training) + 1)
    for name, tree in zip(MODELS, _fit_trees(training[seen], seed), strict=True):
        lenient = replace(
            tree,
            false_positive=max(tree.false_positive, least_error),
            false_negative=max(tree.false_negative, least_error),
        )
        # An event that the training tumours lack has no place in a tree, so it stays independent.
        logs[name] = lenient.log_probabilities(test) + independent.drop(columns=seen).sum(axis=1)
    return logs


def _fit_trees(events: pd.DataFrame, seed: int) -> list[Tree]:
    branching = branching_tree(events)
    if (branching.edges["parent"] != ROOT).sum() >= 2:
        branching = branching.with_errors()
    likelihood = likelihood_tree(events, n_starts=N_STARTS, random_state=seed)
    return [branching, distance_tree(events), likelihood]
