"""95% intervals."""

import numpy as np
from numpy.typing import ArrayLike

from lymphlib.errors import InputError

Z_95 = 1.959963984540054  # 95% of a normal distribution lies within this many deviations.


def proportion_interval(count: float, total: float) -> tuple[float, float]:
    """Wilson's 95% interval for `count` out of `total`, in percent. The count need not be whole.

    >>> [round(limit, 1) for limit in ll.stats.proportion_interval(50, 100)]
    [40.4, 59.6]
    """
    if total <= 0 or not 0 <= count <= total:
        raise InputError(f"{count} out of {total} is not a proportion.")
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    margin = Z_95 * np.sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    low = centre - margin if count > 0 else 0
    high = centre + margin if count < total else 1
    return 100 * float(low), 100 * float(high)


def percentile_interval(replicates: ArrayLike) -> tuple[float, float]:
    """The middle 95% of bootstrap replicates.

    >>> ll.stats.percentile_interval(range(201))
    (5.0, 195.0)
    """
    low, high = np.percentile(np.asarray(replicates, dtype=float), [2.5, 97.5])
    return float(low), float(high)
