import hashlib
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline

from lymphlib import SOM, InputError
from lymphlib.portraits import Normaliser, _fast_training, map_errors, sample_correlations, training
from lymphlib.portraits._fast_training import NearestSearch


@pytest.fixture(scope="module")
def centred(toy):
    return toy.X - toy.X.mean()


@pytest.fixture(scope="module")
def lymphoma_map(rosenwald):
    return SOM().fit(rosenwald)


def test_pipeline_gives_a_labelled_table(toy):
    portraits = make_pipeline(Normaliser(), SOM(size=6)).fit(toy.X).transform(toy.new)
    assert portraits.shape == (60, 36)
    assert portraits.index.equals(toy.new.index)


def test_errors_on_rosenwald_are_no_worse_than_those_of_r_som(rosenwald, lymphoma_map):
    errors = lymphoma_map.errors(rosenwald)
    assert errors["quantisation"] <= 8.41
    assert errors["topographic"] <= 0.01


def test_short_cuts_give_the_plain_algorithms_map_to_within_its_errors(rosenwald):
    X = rosenwald.iloc[:100, ::6]
    nodes = training.train(X.to_numpy().T, 20, 1.6, 12)
    plain = SOM.from_nodes(pd.Series(nodes, X.columns), size=20, sigma=1.6)
    fast = SOM(20, sigma=1.6).fit(X)
    assert fast.errors(X)["quantisation"] < 1.005 * plain.errors(X)["quantisation"]
    assert fast.errors(X)["topographic"] < plain.errors(X)["topographic"] + 0.02
    likeness = [sample_correlations(som.transform(X)).to_numpy().ravel() for som in (plain, fast)]
    assert np.corrcoef(likeness)[0, 1] > 0.97


@pytest.mark.parametrize("seed", range(3))
def test_with_no_room_for_short_cuts_genes_get_the_plain_algorithms_nodes(seed):
    rng = np.random.default_rng(seed)
    genes = np.repeat(rng.normal(size=(25, 6)) * [6, 4, 1, 1, 1, 1], 4, axis=0)
    fast = SOM(5, sigma=0.7).fit(genes.T).nodes_
    assert fast.tolist() == training.train(genes, 5, 0.7, 12).tolist()


def test_a_few_thousand_genes_unfold_the_map_as_well_as_all(rosenwald, lymphoma_map, monkeypatch):
    monkeypatch.setattr(_fast_training, "GENES_TO_UNFOLD", 10**6)
    with_all = SOM().fit(rosenwald).errors(rosenwald)["quantisation"]
    assert lymphoma_map.errors(rosenwald)["quantisation"] < 1.005 * with_all


def test_portraits_are_smooth(rosenwald, lymphoma_map):
    grids = lymphoma_map.transform(rosenwald).to_numpy().reshape(-1, 50, 50)
    assert np.corrcoef(grids[:, 1:].ravel(), grids[:, :-1].ravel())[0, 1] > 0.97


@pytest.mark.parametrize(("core", "threads"), [("Nehalem", "1"), ("Sandybridge", "2")])
def test_map_is_the_same_for_other_kernels_and_threads(lymphoma_map, core, threads):
    script = (
        "import hashlib, lymphlib as ll; X = ll.datasets.load_rosenwald().expression;"
        "print(hashlib.sha256(ll.SOM().fit(X - X.mean()).nodes_.to_numpy()).hexdigest())"
    )
    settings = os.environ | {"OPENBLAS_CORETYPE": core, "OPENBLAS_NUM_THREADS": threads}
    run = subprocess.run(
        [sys.executable, "-c", script], env=settings, capture_output=True, text=True
    )
    assert run.stdout.strip() == hashlib.sha256(lymphoma_map.nodes_.to_numpy()).hexdigest()


def test_all_distances_are_never_held_at_once():
    X = np.random.default_rng(0).normal(size=(10, 20_000))
    tracemalloc.start()
    SOM().fit(X).errors(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 2_500 * 4 / 8


def test_portrait_is_the_gaussian_weighted_mean_of_genes(centred, toy):
    som = SOM(size=7, sigma=1.3).fit(centred)
    grid = np.column_stack(np.divmod(np.arange(49), 7))
    weights = np.exp(-cdist(grid[som.nodes_], grid, "sqeuclidean") / (2 * 1.3**2))
    np.testing.assert_allclose(som.transform(toy.new), toy.new @ weights / weights.sum(axis=0))


def test_a_training_patient_alone_gets_exactly_the_same_portrait(centred):
    som = SOM(size=12)
    portraits = som.fit_transform(centred)
    assert som.transform(centred.iloc[[9], ::-1]).equals(portraits.iloc[[9]])


def test_order_of_samples_and_genes_does_not_matter(centred):
    nodes = SOM(size=12).fit(centred).nodes_
    assert SOM(size=12).fit(centred.iloc[::-1, ::-1]).nodes_.iloc[::-1].equals(nodes)


def test_errors_match_brute_force(centred):
    portraits = SOM(size=9, sigma=0.6).fit_transform(centred)
    distances = cdist(centred.T, portraits.T)
    first, second = distances.argsort()[:, :2].T
    apart = (abs(first // 9 - second // 9) > 1) | (abs(first % 9 - second % 9) > 1)
    assert apart.any()
    expected = [distances.min(axis=1).mean(), apart.mean()]
    np.testing.assert_allclose(map_errors(centred, portraits), expected)


@given(st.integers(0, 1000), st.integers(1, 300), st.floats(1e-3, 1e3), st.floats(-50, 50))
def test_search_is_nearest_to_within_its_rounding_and_sums_exactly(seed, n, scale, offset):
    rng = np.random.default_rng(seed)
    genes, metagenes = (offset + scale * rng.normal(size=(rows, n)) for rows in (50, 20))
    search = NearestSearch(genes)
    distances = cdist(genes, metagenes)
    excess = distances[np.arange(50), search.nearest(metagenes)] - distances.min(axis=1)
    assert excess.max() <= 0.02 * scale * np.sqrt(n)
    assert (search.genes % 1 == 0).all()
    assert np.linalg.norm(search.genes, axis=1).max() * 14_100 < 2**24


def test_constant_genes_and_a_narrow_neighbourhood_leave_no_gap(centred):
    X = centred.copy()
    X.iloc[:, 20:] = 0
    assert np.isfinite(SOM(size=30, sigma=0.05).fit_transform(X)).all(axis=None)


BAD = {
    "gaps": ({}, lambda X: X.assign(G5=np.nan), "gaps.*G5"),
    "not_logged": ({}, lambda X: 2 ** (X + 8), "log scale"),
    "all_constant": ({}, lambda X: X * 0, "constant"),
    "map_too_large": ({"size": 31}, pd.DataFrame, "larger than 900 genes can fill.*30"),
    "size_of_one": ({"size": 1}, pd.DataFrame, "`size`"),
    "fractional_size": ({"size": 4.5}, pd.DataFrame, "`size`"),
    "zero_sigma": ({"sigma": 0}, pd.DataFrame, "`sigma`"),
    "no_epochs": ({"epochs": 0}, pd.DataFrame, "`epochs`"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_training_is_refused(centred, case):
    settings, spoil, message = BAD[case]
    with pytest.raises(InputError, match=message):
        SOM(**{"size": 5} | settings).fit(spoil(centred))


def test_absent_gene_is_refused(centred):
    with pytest.raises(InputError, match="lacks the map's genes G7"):
        SOM(size=5).fit(centred).transform(centred.drop(columns="G7"))


def test_new_samples_that_are_not_logged_are_refused(centred, toy):
    with pytest.raises(InputError, match="log scale"):
        SOM(size=5).fit(centred).transform(2 ** toy.new.iloc[:1])
