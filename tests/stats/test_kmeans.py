import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from lymphlib.stats.kmeans import best_k_means, k_means, k_means_on_each


@given(st.integers(0, 1000))
def test_weighted_runs_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(80, 4)), rng.integers(0, 3, (3, 80))
    labels, centres = k_means(points, np.tile(np.eye(3, 4), (3, 1, 1)), weights)
    for run, weight in enumerate(weights):
        theirs = KMeans(3, init=np.eye(3, 4), n_init=1, tol=0).fit(points, sample_weight=weight)
        np.testing.assert_allclose(centres[run], theirs.cluster_centers_, atol=1e-10)
        np.testing.assert_array_equal(labels[run], theirs.labels_)


@given(st.integers(0, 1000))
def test_best_run_has_the_least_sum_of_squares(seed):
    points = np.random.default_rng(seed).normal(50, 1, (60, 3))
    starts = points[:15].reshape(5, 3, 3)
    theirs = [KMeans(3, init=start, n_init=1, tol=0).fit(points).inertia_ for start in starts]
    labels, centres, within = best_k_means(points, starts)
    assert within == pytest.approx(min(theirs))
    assert ((points - centres[labels]) ** 2).sum() == pytest.approx(within)


def test_a_centre_without_points_stays():
    labels, centres = k_means(np.array([[0.0], [2.0]]), np.array([[[0.0], [9.0]]]))
    assert (labels.tolist(), centres.ravel().tolist()) == ([[0, 0]], [1, 9])


def test_one_step_moves_the_centres_once():
    points = np.array([[0.0], [1.0], [2.0], [9.0]])
    assert k_means(points, points[None, :2], max_steps=1)[1].ravel().tolist() == [0, 4]


@pytest.mark.parametrize("seed", range(3))
def test_each_table_gets_the_clusters_of_as_many_steps_on_its_own(seed):
    tables = np.random.default_rng(seed).normal(size=(3, 40, 2))
    tables -= tables.mean(axis=1, keepdims=True)
    starts = tables[:, :6].reshape(3, 2, 3, 2)
    members, sizes, between = k_means_on_each(tables, starts, 5)
    for table, run in np.ndindex(3, 2):
        own, _ = k_means(tables[table], starts[table, run][None], max_steps=4)
        clusters = [tables[table][own[0] == cluster] for cluster in range(3)]
        assert members[table, run].argmax(axis=0).tolist() == own[0].tolist()
        assert sizes[table, run].tolist() == list(map(len, clusters))
        within = sum(
            len(cluster) * cluster.var(axis=0).sum() for cluster in clusters if len(cluster)
        )
        assert between[table, run].sum() == pytest.approx((tables[table] ** 2).sum() - within, 1e-4)


def test_a_point_between_equal_centres_is_counted_once():
    tables = np.array([[[-1.0], [-1.0], [2.0]]])
    assert k_means_on_each(tables, tables[:, None], 1)[1].sum() == 3
