"""Principal components."""

import numpy as np

ROUNDING = 1e-12  # A component with less of the first one's variance is rounding error.


def principal_components(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `scores` (points × count) and the unit `axes` (dimensions × count), largest first.

    Both are zero beyond the rank of the points. An axis has no sign of its own, so the farthest
    point is put on its positive side.

    >>> scores, axes = principal_components(np.array([[0, 0], [3, 4], [15, 20]]), 1)
    >>> scores.round(6).ravel().tolist(), axes.round(6).ravel().tolist()
    ([-10.0, -5.0, 15.0], [0.6, 0.8])
    """
    centred = points - points.mean(axis=0)
    # The smaller of the two tables of cross-products has the same eigenvalues as the larger.
    is_wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    rank = min(count, (squares > ROUNDING * squares[-1]).sum())
    squares, vectors = squares[::-1][:rank], vectors[:, ::-1][:, :rank]
    axes = np.zeros((centred.shape[1], count))
    axes[:, :rank] = centred.T @ vectors / np.sqrt(squares) if is_wide else vectors
    scores = centred @ axes
    signs = signs_of_farthest(scores)
    return scores * signs, axes * signs


def signs_of_farthest(columns: np.ndarray) -> np.ndarray:
    """For each column, the sign of the value that is farthest from zero."""
    return np.sign(columns[np.abs(columns).argmax(axis=0), np.arange(columns.shape[1])])
