"""The rules of evidence: from a claim and what we measured, to a verdict.

``book/ledger.md`` gives them in words, with their sources.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lymphlib.book.ledger.claims import Claim, Finding
from lymphlib.book.ledger.quantities import (
    Interval,
    borrowed_interval,
    difference_interval,
    share_interval,
)
from lymphlib.errors import BuildError

ALPHA = 0.05
TOLERANCE = 0.10  # Of the paper's figure, on part of its patients or another copy of them.
# In percent. Close rivals share the resamples, so a true edge among seven often gets under 5%.
LEAST_SUPPORT = 1
FEWEST_SHUFFLES = 19  # With fewer, no permutation P value reaches ALPHA.

# A rule answers with one of these two, or with the reason why it can't tell.
AGREES, DIFFERS = "agrees", "differs"


@dataclass(frozen=True)
class Evidence:
    """What a notebook measured. `null` holds the same statistic on shuffled data."""

    value: float
    interval: Interval | None = None
    n: int | None = None
    holds: bool | None = None
    null: Sequence[float] | None = None


def judge(claim: Claim, evidence: Evidence) -> Finding:
    """The verdict on one analysis, by the claim's rule."""
    _require_fit(claim, evidence)
    if claim.kind == "share" and evidence.n and not evidence.interval:
        evidence = replace(evidence, interval=share_interval(evidence.value, evidence.n))
    outcome = _RULES[claim.rule](claim, evidence)
    if outcome == AGREES and claim.null and not _beats_null(claim, evidence):
        outcome = "null"
    if outcome == DIFFERS and claim.is_our_reading:
        outcome = "reading"
    agreement = "replicated" if claim.cohort == "other" else "reproduced"
    verdict = {AGREES: agreement, DIFFERS: "differs"}.get(outcome, "inconclusive")
    why = outcome if verdict == "inconclusive" else ""
    theirs = paper_interval(claim, evidence)
    return Finding(verdict, evidence.value, evidence.interval, theirs, why=why)


def over_choices(main: Finding, others: Sequence[Finding]) -> Finding:
    """A verdict stands only if every reasonable choice gives it."""
    values = [finding.value for finding in [main, *others] if finding.value is not None]
    main = replace(main, spread=(min(values), max(values)))
    if all(other.verdict == main.verdict for other in others):
        return main
    return replace(main, verdict="inconclusive", why="choice")


def paper_interval(claim: Claim, evidence: Evidence) -> Interval | None:
    """The paper's 95% interval: as printed, from its count, or ours scaled to its size."""
    if claim.interval or claim.printed is None or claim.bound or not claim.n:
        return claim.interval
    figure = float(claim.printed)
    if claim.kind == "share":
        return share_interval(figure, claim.n)
    if evidence.interval and evidence.n:
        return borrowed_interval(claim.quantity, figure, evidence.interval, evidence.n / claim.n)
    return None


def _figure(claim: Claim, evidence: Evidence) -> str:
    assert claim.printed is not None
    figure, value = float(claim.printed), evidence.value
    if claim.cohort == "other":
        return _bound(claim, evidence, figure) if claim.bound else _estimate(claim, evidence)
    if claim.bound:
        is_equal = value >= figure if claim.bound == "above" else value <= figure
    else:
        half_a_digit = 0.5 * 10 ** int(claim.printed.as_tuple().exponent)
        is_equal = abs(value - figure) <= half_a_digit * (1 + 1e-9)
    is_close = abs(value - figure) <= TOLERANCE * abs(figure) * (1 + 1e-9)
    return AGREES if is_equal or (is_close and claim.cohort == "part") else _missed(claim)


def _missed(claim: Claim) -> str:
    return "gap" if claim.gap else DIFFERS


def _estimate(claim: Claim, evidence: Evidence) -> str:
    low, high = _difference(claim, evidence)
    if low > 0 or high < 0:
        return DIFFERS
    margin = claim.quantity.margin_around(float(claim.printed or 0))
    return AGREES if -margin <= low and high <= margin else "wide"


def _bound(claim: Claim, evidence: Evidence, bound: float) -> str:
    low, high = _interval(claim, evidence)
    if low <= bound <= high:
        return "wide"
    return AGREES if (low > bound) == (claim.bound == "above") else DIFFERS


def _direction(claim: Claim, evidence: Evidence) -> str:
    kind = claim.quantity
    if claim.null and (evidence.interval is None or kind.no_effect is None):
        return AGREES  # The shuffles are then the whole test.
    # On its scale, every kind has no effect at zero.
    low, high = map(kind.scale, _interval(claim, evidence))
    margin = kind.margin_around(0)
    if claim.side == "neither":
        if low > margin or high < -margin:
            return _missed(claim)
        return AGREES if -margin <= low and high <= margin else "wide"
    sign = 1 if claim.side == "above" else -1
    if min(sign * low, sign * high) > 0:
        return AGREES
    if claim.printed is None:
        falls_short = max(sign * low, sign * high) < margin
    else:
        falls_short = all(sign * limit < 0 for limit in _difference(claim, evidence))
    return _missed(claim) if falls_short else "wide"


def _test(claim: Claim, evidence: Evidence) -> str:
    # A large P value doesn't show that there is no effect, so this rule never says "differs".
    return AGREES if evidence.value < ALPHA else "power"


def _structure(claim: Claim, evidence: Evidence) -> str:
    if evidence.value >= 100 * (1 - ALPHA):
        return AGREES
    return _missed(claim) if evidence.value < LEAST_SUPPORT else "support"


def _statement(claim: Claim, evidence: Evidence) -> str:
    return AGREES if evidence.holds else _missed(claim)


_RULES = {
    "figure": _figure,
    "direction": _direction,
    "test": _test,
    "structure": _structure,
    "statement": _statement,
}


def _beats_null(claim: Claim, evidence: Evidence) -> bool:
    assert evidence.null is not None
    side = claim.bound or {"test": "below", "structure": "above"}.get(claim.rule, claim.side)
    sign = 1 if side == "above" else -1
    as_extreme = sum(sign * shuffled >= sign * evidence.value for shuffled in evidence.null)
    return (1 + as_extreme) / (1 + len(evidence.null)) <= ALPHA


def _difference(claim: Claim, evidence: Evidence) -> Interval:
    figure, ours = float(claim.printed or 0), _interval(claim, evidence)
    # On the paper's own patients the two studies share their luck, so only our error counts.
    theirs = paper_interval(claim, evidence) if claim.cohort == "other" else (figure, figure)
    if theirs is None:
        raise BuildError(f"{claim.id}: pass our `n`, to work out the error that the paper omits.")
    return difference_interval(claim.quantity, evidence.value, ours, figure, theirs)


def _interval(claim: Claim, evidence: Evidence) -> Interval:
    if evidence.interval is None:
        raise BuildError(f"{claim.id}: pass our 95% `interval` or, for a share, our `n`.")
    return evidence.interval


def _require_fit(claim: Claim, evidence: Evidence) -> None:
    """Refuse evidence that the claim's rule doesn't ask for, or that its kind can't take."""
    figures = [evidence.value, *(evidence.interval or [])]
    null = evidence.null or []
    lowest, highest = claim.quantity.limits
    checks = {
        "it is untestable; show it with `untestable` or `illustrate`": claim.rule == "untestable",
        "`holds` goes with the rule 'statement', and no other": (
            (evidence.holds is not None) != (claim.rule == "statement")
        ),
        "`null` must be both described in the ledger and passed": bool(claim.null) != bool(null),
        f"a null needs {FEWEST_SHUFFLES} shuffles or more": 0 < len(null) < FEWEST_SHUFFLES,
        "a value is not a finite number": not all(map(math.isfinite, [*figures, *null])),
        f"a value lies outside {lowest:.0f} to {highest:.0f}": any(
            figure < lowest - 1e-9 * (lowest <= 0) or figure > highest + 1e-9 for figure in figures
        ),
        "the interval's lower limit comes first": figures[1:] != sorted(figures[1:]),
    }
    for fault, is_present in checks.items():
        if is_present:
            raise BuildError(f"{claim.id}: {fault}.")
