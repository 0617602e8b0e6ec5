"""Whatever takes `n_jobs` gives the same result on a Dask cluster as in one process."""

import dataclasses
import inspect

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_task_stream
from scipy import sparse

import lymphlib as ll
from lymphlib import mixture, portraits, predictor, trees

# Three simulated groups of 20 samples, each high in forty genes of its own.
X = pd.DataFrame(
    np.kron(np.eye(3), np.ones((20, 40))) + np.random.default_rng(0).normal(size=(60, 120))
).rename(columns="g{}".format)
TWO_CLASSES = pd.Series(np.repeat(["ABC", "GCB"], 30))
EVENTS = (X.iloc[:, [0, 1, 2, 40, 41, 80]] > 0.3).astype(int)
TOO_LARGE_TO_LIST = np.random.default_rng(1).integers(5, 15, size=(6, 6))


def find_subtypes(**jobs):
    som = ll.SOM(size=5).fit(X)
    spots = portraits.find_spots(som, som.transform(X))
    return portraits.find_subtypes(som.transform(X), spots, ["A", "B"], **jobs)


def undivided():
    return portraits.analyse(X + X.round(), size=5, n_subtypes=None)


def clinical_associations(**jobs):
    subtypes, sites = np.random.default_rng(2).integers(6, size=(2, 300))
    return portraits.clinical_associations(pd.Series(subtypes), pd.DataFrame(sites), **jobs)


def bootstrap_mixture(**jobs):
    effects, _ = mixture.simulate_effects(mixture.example_parameters(), 1500, random_state=0)
    model = ll.TwoSpeciesMixture().fit(effects)
    return mixture.bootstrap_mixture(model, 12, random_state=0, **jobs)


def leave_one_out(**jobs):
    rng, truth = np.random.default_rng(0), np.repeat([4.0, 0.0], [20, 180])
    human = pd.DataFrame(rng.normal(size=(12, 200)) + np.outer([1] * 6 + [0] * 6, truth))
    animal = pd.Series(truth + rng.normal(0, 0.5, 200))
    return mixture.leave_one_out(human, ["ABC"] * 6 + ["GCB"] * 6, animal, **jobs)


def linear_predictor(**jobs):
    model = ll.LinearPredictor("loo", max_genes=20, **jobs).fit(X, TWO_CLASSES)
    return [model.loo_errors_, model.weights_]


def given(function, *args, **settings):
    return lambda **jobs: function(*args, **settings, **jobs)


CALLS = {
    "LinearPredictor": linear_predictor,
    "bootstrap_mixture": bootstrap_mixture,
    "leave_one_out": leave_one_out,
    "nonrandom_events": given(
        trees.nonrandom_events, pd.Series({"+3q": 33, "+1q": 20}), n_aberrations=600
    ),
    "branching_tree": given(trees.branching_tree, EVENTS, n_resamples=600),
    "event_pairs": given(trees.event_pairs, EVENTS, n_resamples=600),
    "held_out_fit": given(trees.held_out_fit, EVENTS),
    "distance_tree": given(trees.distance_tree, EVENTS, n_resamples=25),
    "likelihood_tree": given(trees.likelihood_tree, EVENTS, n_starts=2, n_resamples=12),
    "analyse": given(portraits.analyse, X, size=5),
    "bootstrap_stability": given(portraits.bootstrap_stability, X, TWO_CLASSES),
    "find_subtypes": find_subtypes,
    # Only a small group is checked by shuffles.
    "compare_groups": lambda **jobs: portraits.compare_groups(undivided(), X.index < 8, **jobs),
    "discover_subtypes": lambda **jobs: portraits.discover_subtypes(
        undivided(), n_refits=3, **jobs
    ),
    "force_subtypes": lambda **jobs: portraits.force_subtypes(undivided(), 4, n_refits=3, **jobs),
    "consensus_cluster": given(portraits.consensus_cluster, X, n_resamples=120),
    "compare_with_null": given(portraits.compare_with_null, X, n_null=4, n_resamples=20),
    "fisher_test": given(portraits.fisher_test, TOO_LARGE_TO_LIST, n_resamples=25_000),
    "clinical_associations": clinical_associations,
}


@pytest.fixture(scope="module")
def client():
    # With `dashboard_address=None` Dask would still take port 8787, and warn if that is in use.
    private = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **private)
    with cluster, Client(cluster) as client:
        yield client


def contents(result):
    """Every label and number of a result, in containers that NumPy compares exactly."""
    if isinstance(result, pd.DataFrame):
        return result.to_dict("split")
    if isinstance(result, pd.Series):
        return list(result.items())
    if isinstance(result, pd.Index):
        return result.tolist()
    if sparse.issparse(result):
        return result.toarray()
    if isinstance(result, dict):
        return {key: contents(value) for key, value in result.items()}
    if isinstance(result, list | tuple):
        return [contents(value) for value in result]
    if dataclasses.is_dataclass(result) or hasattr(result, "fit"):
        return contents(vars(result))
    return result


def test_every_public_name_with_n_jobs_is_tried():
    public = {
        name: getattr(package, name)
        for package in (predictor, mixture, trees, portraits)
        for name in package.__all__
    }
    resampling = {
        name
        for name, thing in public.items()
        if (inspect.isfunction(thing) or hasattr(thing, "fit"))
        and "n_jobs" in inspect.signature(thing).parameters
    }
    assert resampling == set(CALLS)


@pytest.mark.parametrize("name", CALLS)
def test_a_cluster_gives_the_serial_result(name, client):
    serial = CALLS[name](n_jobs=1)
    with get_task_stream(client) as tasks, joblib.parallel_config(backend="dask"):
        on_cluster = CALLS[name](n_jobs=-1)
    assert tasks.data, "No work reached the cluster."
    np.testing.assert_equal(contents(on_cluster), contents(serial))
