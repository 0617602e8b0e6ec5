"""One peak or several? A null with one peak, for tests of clusters, and Hartigan's dip test."""

import numpy as np
from scipy.fft import dct, idct

BINS = 64
BANDWIDTHS = np.geomspace(0.02, 3, 35)  # As shares of the range. The last leaves all flat.
DAMPING = np.exp(-0.5 * (np.pi * np.arange(BINS) * BANDWIDTHS[:, None]) ** 2)
DENSITIES = np.geomspace(0.2, 5, 40)  # As multiples of the mean density.
N_UNIFORM = 499


def unimodal_density(values: np.ndarray) -> np.ndarray:
    """The values' histogram, blurred by the narrowest Gaussian kernel that leaves one peak.

    The kernel is reflected at both ends, so that evenly spread values stay even. Cosines have
    that symmetry, and blurring damps each of them by a factor of its own.
    """
    counts = np.histogram(values, BINS)[0]
    densities = idct(dct(counts / len(values)) * DAMPING).round(9)
    slopes = np.diff(densities)
    has_fallen = np.logical_or.accumulate(slopes < 0, axis=1)
    has_one_peak = ~(has_fallen & (slopes > 0)).any(axis=1)
    return densities[has_one_peak.argmax()].clip(0)


def unimodal_clouds(components: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Clouds × points × components: like these principal components, but with no clusters.

    Each component is drawn on its own from its `unimodal_density`, so a skewed or a flat one
    stays skewed or flat. The clouds are centred, and get exactly the components' covariance.

    References
    ----------
    Helgeson, Vock and Bair (2021), whose UNPaC draws its null so. It needs a copula to keep the
    correlations between features, and principal components have none.
    """
    clouds = rng.random((count, *components.shape))
    for column, values in enumerate(components.T):
        cumulative = np.append(0, unimodal_density(values).cumsum())
        clouds[..., column] = np.interp(clouds[..., column], cumulative, np.arange(BINS + 1))
    clouds -= clouds.mean(axis=1, keepdims=True)
    return np.linalg.qr(clouds).Q * np.linalg.norm(components, axis=0)


def dip_test(values: np.ndarray, rng: np.random.Generator) -> tuple[float, float]:
    """The `dip`, and the chance of so deep a one among uniform values, the hardest single peak.

    >>> rng = np.random.default_rng(0)
    >>> dip_test(rng.normal(size=40) + np.repeat([0, 8], 20), rng)[1]
    0.002
    """
    dips = dip(np.vstack([values, rng.random((N_UNIFORM, len(values)))]))
    return float(dips[0]), float((dips >= dips[0]).mean())


def dip(rows: np.ndarray) -> np.ndarray:
    """Hartigan's dip of each row, to within a few percent: it is half of the excess mass.

    An interval's excess mass is its share of the values, less what a given density would put
    there. With two peaks, the best two intervals hold much more of it than the best one.

    References
    ----------
    Hartigan and Hartigan (1985); Müller and Sawitzki (1991).
    """
    n = rows.shape[1]
    positions = np.sort(rows) / np.ptp(rows, axis=1, keepdims=True)
    gains = []
    for density in DENSITIES:
        # The interval from value i to value j has the excess mass height[j] − height[i] + 1 / n.
        height = np.arange(n) / n - density * positions
        best_start = np.maximum.accumulate(-height, axis=1)
        best_one = np.maximum.accumulate(best_start + height + 1 / n, axis=1)
        best_second_start = np.maximum.accumulate(best_one[:, :-1] - height[:, 1:], axis=1)
        best_two = (best_second_start + height[:, 1:] + 1 / n).max(axis=1)
        gains.append(best_two - best_one[:, -1])
    return np.max(gains, axis=0) / 2
