"""Lay out a claim as a small picture: the paper's figure above ours, each with its interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from lymphlib.book.ledger.claims import Claim, Finding
from lymphlib.book.ledger.quantities import Interval
from lymphlib.book.ledger.rules import ALPHA

WIDTH, INSET = 240, 24
ROOM_FOR_A_LABEL = 30


@dataclass(frozen=True)
class Strip:
    """What ``templates/strip.html`` draws. `x` turns a value into a position.

    `figure` is the paper's number, and `threshold` the value that ours must pass.
    """

    x: Callable[[float], int]
    ticks: list[float]
    figure: float | None
    threshold: float | None


def strip(claim: Claim, finding: Finding) -> Strip | None:
    """A claim's picture, unless it has no value, or nothing for the value to meet."""
    threshold = _threshold(claim, finding)
    figure = None if claim.bound or claim.printed is None else float(claim.printed)
    marks = [mark for mark in [threshold, figure] if mark is not None]
    if finding.value is None or claim.stand_in or not marks:
        return None
    marks.append(finding.value)
    for interval in [finding.interval, finding.paper_interval, finding.spread]:
        marks += interval or []
    low, high = _axis_limits(claim, marks)
    scale = claim.quantity.scale if claim.kind == "ratio" else float

    def x(value: float) -> int:
        share = (scale(value) - scale(low)) / (scale(high) - scale(low))
        return round(INSET + share * (WIDTH - 2 * INSET))

    ticks = [low, high]
    if threshold is not None:
        clear = [tick for tick in ticks if abs(x(tick) - x(threshold)) > ROOM_FOR_A_LABEL]
        ticks = [threshold, *clear]
    return Strip(x, ticks, figure, threshold)


def _threshold(claim: Claim, finding: Finding) -> float | None:
    if claim.bound:
        return float(claim.printed or 0)
    if claim.rule == "direction" and finding.interval:
        return claim.quantity.no_effect
    return 100 * (1 - ALPHA) if claim.rule == "structure" else None


def _axis_limits(claim: Claim, marks: list[float]) -> Interval:
    """Axes start from no effect or zero, so that a small gap looks small."""
    lowest, highest = claim.quantity.limits
    if claim.kind not in {"points", "ratio"} and highest < math.inf:
        return lowest, highest
    marks = [*marks, claim.quantity.no_effect or 0]
    low, high = min(marks), max(marks)
    return low, high if high > low else low + 1
