"""A claim as a small picture: the paper's figure above ours, each with its interval.

The pictures are written as SVG text, so that the same pins always give the same bytes.
"""

from collections.abc import Callable

from lymphlib.book.ledger.claims import Claim, Finding
from lymphlib.book.ledger.quantities import Interval
from lymphlib.book.ledger.rules import ALPHA
from lymphlib.book.ledger.wording import VERDICT_COLOURS
from lymphlib.style import GREY, number

WIDTH, HEIGHT, INSET = 240, 58, 24
PAPER_ROW, OUR_ROW, AXIS_ROW = 10, 28, 40

Position = Callable[[float], int]


def strip(claim: Claim, finding: Finding) -> str:
    """The SVG elements of one claim, or nothing if there is no value with something to meet."""
    threshold, side = _threshold(claim, finding)
    figure = None if claim.bound or claim.printed is None else float(claim.printed)
    marks = [mark for mark in [threshold, figure] if mark is not None]
    if finding.value is None or claim.stand_in or not marks:
        return ""
    marks.append(finding.value)
    for interval in [finding.interval, finding.paper_interval, finding.spread]:
        marks += interval or []
    low, high = _axis_limits(claim, marks)
    scale = claim.quantity.scale if claim.kind == "ratio" else float

    def x(value: float) -> int:
        share = (scale(value) - scale(low)) / (scale(high) - scale(low))
        return round(INSET + share * (WIDTH - 2 * INSET))

    parts = [_axis(x, low, high, threshold)]
    if figure is not None:
        parts.append(_bar(x, finding.paper_interval, PAPER_ROW, GREY))
        parts.append(f'<path d="M{x(figure) - 4} {PAPER_ROW - 4}h8v8h-8z" fill="{GREY}"/>')
    elif threshold is not None and side in {"above", "below"}:
        parts.append(_arrow(x(threshold), 1 if side == "above" else -1))
    colour = VERDICT_COLOURS[finding.verdict]
    parts.append(_bar(x, finding.spread, OUR_ROW, colour, 'stroke-width="12" opacity=".25"'))
    parts.append(_bar(x, finding.interval, OUR_ROW, colour))
    parts.append(f'<circle cx="{x(finding.value)}" cy="{OUR_ROW}" r="5" fill="{colour}"/>')
    return "".join(parts)


def _threshold(claim: Claim, finding: Finding) -> tuple[float | None, str]:
    """The value that ours must pass, if there is one, and on which side."""
    if claim.bound:
        return float(claim.printed or 0), claim.bound
    by_rule = {
        "direction": (claim.quantity.no_effect if finding.interval else None, claim.side),
        "structure": (100 * (1 - ALPHA), "above"),
        "test": (ALPHA, "below"),
    }
    return by_rule.get(claim.rule, (None, ""))


def _axis_limits(claim: Claim, marks: list[float]) -> Interval:
    """Axes start from no effect or zero, so that a small gap looks small."""
    lowest, highest = claim.quantity.limits
    if claim.kind not in {"points", "ratio"} and highest < float("inf"):
        return lowest, highest
    marks = [*marks, claim.quantity.no_effect or 0]
    return min(marks), max(marks) + (min(marks) == max(marks))


def _axis(x: Position, low: float, high: float, threshold: float | None) -> str:
    parts = [f'<path d="M{x(low)} {AXIS_ROW + 3}v-3H{x(high)}v3" fill="none" stroke="{GREY}"/>']
    ticks = [low, high]
    if threshold is not None:
        dashes = f'stroke="{GREY}" stroke-dasharray="2 2"'
        parts.append(f'<path d="M{x(threshold)} 0V{AXIS_ROW}" {dashes}/>')
        ticks = [threshold, *(tick for tick in ticks if abs(x(tick) - x(threshold)) > 30)]
    look = 'font-size="11" text-anchor="middle" fill="currentColor"'
    parts += [
        f'<text x="{x(tick)}" y="{HEIGHT - 3}" {look}>{number(tick)}</text>' for tick in ticks
    ]
    return "".join(parts)


def _bar(
    x: Position, interval: Interval | None, row: int, colour: str, look: str = 'stroke-width="2.5"'
) -> str:
    if interval is None:
        return ""
    return f'<path d="M{x(interval[0])} {row}H{x(interval[1])}" stroke="{colour}" {look}/>'


def _arrow(start: int, sign: int) -> str:
    """A claim of direction alone: somewhere on that side of the threshold."""
    path = f"M{start} {PAPER_ROW}h{20 * sign}m{-6 * sign} -5l{6 * sign} 5l{-6 * sign} 5"
    return f'<path d="{path}" fill="none" stroke="{GREY}" stroke-width="2.5"/>'
