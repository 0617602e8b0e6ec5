"""k-means by Lloyd's algorithm, for many runs on the same points at once.

A bootstrap or a cross-validation clusters hundreds of small tables, where scikit-learn's set-up
would take longer than the work. Here all runs share each matrix product.
"""

import numpy as np

MOST_STEPS = 300


def nearest_centre(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Runs × points: the nearest centre, given runs × k × dimensions of centres."""
    n_runs, k, n_dimensions = centres.shape
    flat = centres.reshape(-1, n_dimensions)
    # The nearest centre c to a point x is the one with the highest x·c − c·c / 2.
    scores = flat @ points.T - np.einsum("ij,ij->i", flat, flat)[:, None] / 2
    return scores.reshape(n_runs, k, len(points)).argmax(axis=1)


def k_means(
    points: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    max_steps: int = MOST_STEPS,
) -> tuple[np.ndarray, np.ndarray]:
    """Each run's labels and centres, from its `starts`: runs × k × dimensions.

    `weights`, runs × points, says how often a run drew each point; by default once.
    A centre that loses its points stays where it is.
    """
    n_runs, k, _ = starts.shape
    weights = np.ones((n_runs, len(points))) if weights is None else weights
    centres = starts.astype(float)
    labels = nearest_centre(points, centres)
    moving = np.arange(n_runs)
    for _ in range(max_steps):
        members = (labels[moving, None] == np.arange(k)[:, None]) * weights[moving, None]
        sizes = members.sum(axis=2, keepdims=True)
        sums = (members.reshape(-1, len(points)) @ points).reshape(len(moving), k, -1)
        centres[moving] = np.where(sizes > 0, sums / np.maximum(sizes, 1), centres[moving])
        updated = nearest_centre(points, centres[moving])
        changed = ((updated != labels[moving]) & (weights[moving] > 0)).any(axis=1)
        labels[moving] = updated
        moving = moving[changed]
        if len(moving) == 0:
            break
    return labels, centres


def best_k_means(
    points: np.ndarray, starts: np.ndarray, *, max_steps: int = MOST_STEPS
) -> tuple[np.ndarray, np.ndarray, float]:
    """The labels, centres and within-cluster sum of squares of the tightest run of `k_means`."""
    origin = points.mean(axis=0)
    centred = points - origin
    labels, centres = k_means(centred, starts - origin, max_steps=max_steps)
    sizes = (labels[:, None] == np.arange(starts.shape[1])[:, None]).sum(axis=2)
    # The total is fixed, so the tightest run is the one whose centres lie farthest apart.
    between = (sizes * (centres**2).sum(axis=2)).sum(axis=1)
    best = between.argmax()
    within = ((centred - centres[best, labels[best]]) ** 2).sum()
    return labels[best], centres[best] + origin, float(within)


def k_means_on_each(
    tables: np.ndarray, starts: np.ndarray, n_steps: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A few steps of k-means on many centred tables at once, such as those of a simulated null.

    `tables` is tables × points × dimensions, and `starts` tables × runs × k × dimensions. For each
    table and run, it gives each cluster's members (a mask), its size, and what it adds to the sum
    of squares between the clusters.
    """
    n_tables, n_runs, k, _ = starts.shape
    # With a last coordinate of 1, one product gives the scores, and one the sums and the sizes.
    points = np.insert(tables.astype(np.float32), tables.shape[2], 1, axis=2)
    columns = np.ascontiguousarray(points.transpose(0, 2, 1))
    centres = starts.astype(np.float32).swapaxes(1, 2).reshape(n_tables, k * n_runs, -1)
    # Of two centres in one place, this gives all points to the first.
    handicaps = np.repeat(np.arange(k, dtype=np.float32), n_runs) * np.float32(1e-4 * tables.var())
    for _ in range(n_steps):
        offsets = -np.einsum("tcd,tcd->tc", centres, centres) / 2 - handicaps
        scores = (np.dstack([centres, offsets]) @ columns).reshape(n_tables, k, -1)
        members = scores == scores.max(axis=1, keepdims=True)
        sums = members.reshape(n_tables, k * n_runs, -1).astype(np.float32) @ points
        centres, sizes = sums[..., :-1] / np.maximum(sums[..., -1:], 1), sums[..., -1]
    between = sizes * (centres**2).sum(axis=2)
    by_cluster = (n_tables, k, n_runs)
    return (
        members.reshape(*by_cluster, -1).swapaxes(1, 2),
        sizes.reshape(by_cluster).swapaxes(1, 2),
        between.reshape(by_cluster).swapaxes(1, 2),
    )
