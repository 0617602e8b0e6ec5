"""The kinds of quantity that papers report, their margins, and how two studies' errors add up.

References
----------
Newcombe RG (1998). Statistics in Medicine 17:873. Squaring and adding two intervals' arms.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

from lymphlib.stats.intervals import proportion_interval

Interval = tuple[float, float]
# Counts and times have no natural margin, so theirs is this part of the paper's figure.
RELATIVE_MARGIN = 0.25


@dataclass(frozen=True)
class Kind:
    """A kind of quantity. Errors are added, and the `margin` is laid off, on its `scale`."""

    unit: str = ""
    margin: float | None = None
    no_effect: float | None = None
    limits: Interval = (-math.inf, math.inf)
    scale: Callable[[float], float] = float
    unscale: Callable[[float], float] = float

    def margin_around(self, figure: float) -> float:
        """The largest gap from `figure` that doesn't matter, on this kind's scale."""
        if self.margin is None:
            return RELATIVE_MARGIN * abs(figure)
        return self.scale(self.margin)


def _fisher_z(correlation: float) -> float:
    almost_one = 1 - 1e-12
    return math.atanh(max(-almost_one, min(correlation, almost_one)))


KINDS = {
    "share": Kind("%", margin=15, limits=(0, 100)),
    "survival": Kind("%", margin=15, limits=(0, 100)),
    "points": Kind(margin=10, no_effect=0, limits=(-100, 100)),
    "ratio": Kind("", 1.5, 1, (math.ulp(0), math.inf), math.log, math.exp),
    "log2": Kind(margin=math.log2(1.5), no_effect=0),
    "correlation": Kind("r =", 0.2, 0, (-1, 1), _fisher_z, math.tanh),
    "number": Kind(no_effect=0),
    "p value": Kind("P =", limits=(0, 1)),
    "support": Kind("% of resamples", limits=(0, 100)),
}


def share_interval(percent: float, n: int) -> Interval:
    """Wilson's 95% interval for a percentage of `n`, which need not come from a whole count."""
    return proportion_interval(min(percent / 100, 1) * n, n)


def borrowed_interval(kind: Kind, figure: float, ours: Interval, size_ratio: float) -> Interval:
    """The interval that a study would have around `figure`, with 1/`size_ratio` of our patients."""
    arm = (kind.scale(ours[1]) - kind.scale(ours[0])) / 2 * math.sqrt(size_ratio)
    centre = kind.scale(figure)
    lowest, highest = kind.limits
    return max(lowest, kind.unscale(centre - arm)), min(highest, kind.unscale(centre + arm))


def difference_interval(
    kind: Kind, value: float, ours: Interval, figure: float, theirs: Interval, n_tests: int = 1
) -> Interval:
    """The 95% interval of our `value` minus the paper's `figure`, on the kind's scale.

    It is widened by Bonferroni's correction if it is one of several tests.
    """
    widening = NormalDist().inv_cdf(0.025 / n_tests) / NormalDist().inv_cdf(0.025)
    value, our_low, our_high = map(kind.scale, [value, *ours])
    figure, their_low, their_high = map(kind.scale, [figure, *theirs])
    below = widening * math.hypot(value - our_low, their_high - figure)
    above = widening * math.hypot(our_high - value, figure - their_low)
    return value - figure - below, value - figure + above
