"""The rules of evidence: from a claim and what we measured, to a verdict.

``book/ledger.md`` gives them in words, with their sources.
"""

import math
import statistics
from collections import Counter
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
FEWEST_DRAWS = 39  # With fewer, the lowest and the highest don't span 95% of new draws.
MAJORITY = 3 / 4  # Of the reasonable analyses.
ROUNDING = 1 + 1e-9  # A value on the very edge of a rule is inside it.

# A rule answers with one of these, or with the reason why it can't tell.
AGREES, AMONG_DRAWS, DIFFERS = "agrees", "draws", "differs"


@dataclass(frozen=True)
class Evidence:
    """What a notebook measured.

    `null` holds the same statistic on shuffled data, and `draws` holds it on other random draws
    of what the paper drew once, such as its training set.
    """

    value: float
    interval: Interval | None = None
    n: int | None = None
    holds: bool | None = None
    null: Sequence[float] = ()
    draws: Sequence[float] = ()


def judge(claim: Claim, evidence: Evidence) -> Finding:
    """The verdict on one analysis, by the claim's rule."""
    _require_fit(claim, evidence)
    if claim.kind == "share" and evidence.n and not evidence.interval:
        evidence = replace(evidence, interval=share_interval(evidence.value, evidence.n))
    outcome = _RULES[claim.rule](claim, evidence)
    if outcome == AGREES and claim.null and not _beats_null(claim, evidence):
        outcome = "null"
    agreement = "replicated" if claim.cohort == "other" else "reproduced"
    verdicts = {AGREES: agreement, AMONG_DRAWS: agreement, DIFFERS: "differs"}
    return Finding(
        verdicts.get(outcome, "inconclusive"),
        evidence.value,
        evidence.interval,
        paper_interval(claim, evidence),
        spread=_middle_95(evidence.draws) if evidence.draws else None,
        why="" if outcome in {AGREES, DIFFERS} else outcome,
    )


def over_choices(main: Finding, others: Sequence[Finding]) -> Finding:
    """A verdict stands if three quarters of the analyses give it, and none gives its opposite."""
    findings = [main, *others]
    values = [finding.value for finding in findings if finding.value is not None]
    main = replace(main, spread=(min(values), max(values)))
    votes = Counter(finding.verdict for finding in findings if finding.verdict != "inconclusive")
    if not votes:
        return main
    verdict, count = votes.most_common(1)[0]
    if len(votes) == 1 and count >= MAJORITY * len(findings):
        return replace(main, verdict=verdict, votes=(count, len(findings)), why="")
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
    if claim.bound:
        return _bound(claim, evidence, figure)
    if claim.cohort == "other":
        return _estimate(claim, evidence, figure)
    half_a_digit = 0.5 * 10 ** int(claim.printed.as_tuple().exponent) * ROUNDING
    if evidence.draws:
        low, high = _middle_95(evidence.draws)
        if low - half_a_digit <= figure <= high + half_a_digit:
            return AMONG_DRAWS
        value = statistics.median(evidence.draws)
    tolerance = TOLERANCE * abs(figure) * ROUNDING if claim.cohort == "part" else 0
    if abs(value - figure) <= max(half_a_digit, tolerance):
        return AGREES
    return _missed(claim, value, figure)


def _missed(claim: Claim, value: float, figure: float) -> str:
    """A stated gap, or a bound of our own, excuses a miss up to the margin, but no reversal."""
    kind = claim.quantity
    is_near = abs(kind.scale(value) - kind.scale(figure)) <= kind.margin_around(figure) * ROUNDING
    no_effect = kind.no_effect
    is_reversed = no_effect is not None and (value - no_effect) * (figure - no_effect) < 0
    if is_reversed or not is_near:
        return DIFFERS
    if claim.is_our_reading:
        return "reading"
    return "gap" if claim.gap else DIFFERS


def _estimate(claim: Claim, evidence: Evidence, figure: float) -> str:
    low, high = _difference(claim, evidence)
    if low > 0 or high < 0:
        low, high = _difference(claim, evidence, claim.family_size)
        return DIFFERS if low > 0 or high < 0 else "family"
    margin = claim.quantity.margin_around(figure)
    return AGREES if -margin <= low and high <= margin else "wide"


def _bound(claim: Claim, evidence: Evidence, bound: float) -> str:
    """Our interval must lie on one side of the bound. On the paper's data, a value will do."""
    if claim.cohort == "other" or (claim.cohort == "part" and evidence.interval):
        low, high = _interval(claim, evidence)
        if low <= bound <= high:
            return "wide"
    value = evidence.value
    is_met = value >= bound if claim.bound == "above" else value <= bound
    return AGREES if is_met else _missed(claim, value, bound)


def _direction(claim: Claim, evidence: Evidence) -> str:
    kind = claim.quantity
    if claim.null and (evidence.interval is None or kind.no_effect is None):
        return AGREES  # The shuffles are then the whole test.
    # On its scale, every kind has no effect at zero.
    low, high = map(kind.scale, _interval(claim, evidence))
    margin = kind.margin_around(0)
    if claim.side == "neither":
        if low > margin or high < -margin:
            return DIFFERS
        return AGREES if -margin <= low and high <= margin else "wide"
    sign = 1 if claim.side == "above" else -1
    if min(sign * low, sign * high) > 0:
        return AGREES
    if claim.printed is None:
        falls_short = max(sign * low, sign * high) < margin
    else:
        falls_short = all(sign * limit < 0 for limit in _difference(claim, evidence))
    return DIFFERS if falls_short else "wide"


def _test(claim: Claim, evidence: Evidence) -> str:
    # A large P value doesn't show that there is no effect, so this rule never says "differs".
    return AGREES if evidence.value < ALPHA else "power"


def _structure(claim: Claim, evidence: Evidence) -> str:
    if evidence.value >= 100 * (1 - ALPHA):
        return AGREES
    return DIFFERS if evidence.value < LEAST_SUPPORT else "support"


def _statement(claim: Claim, evidence: Evidence) -> str:
    return AGREES if evidence.holds else DIFFERS


_RULES = {
    "figure": _figure,
    "direction": _direction,
    "test": _test,
    "structure": _structure,
    "statement": _statement,
}


def _beats_null(claim: Claim, evidence: Evidence) -> bool:
    side = claim.bound or {"test": "below", "structure": "above"}.get(claim.rule, claim.side)
    sign = 1 if side == "above" else -1
    as_extreme = sum(sign * shuffled >= sign * evidence.value for shuffled in evidence.null)
    return (1 + as_extreme) / (1 + len(evidence.null)) <= ALPHA


def _middle_95(draws: Sequence[float]) -> Interval:
    """The range in which one more draw falls 95% of the time."""
    fortieths = statistics.quantiles(draws, n=40, method="exclusive")
    return fortieths[0], fortieths[-1]


def _difference(claim: Claim, evidence: Evidence, n_tests: int = 1) -> Interval:
    figure, ours = float(claim.printed or 0), _interval(claim, evidence)
    # On the paper's own patients the two studies share their luck, so only our error counts.
    theirs = paper_interval(claim, evidence) if claim.cohort == "other" else (figure, figure)
    if theirs is None:
        raise BuildError(f"{claim.id}: pass our `n`, to work out the error that the paper omits.")
    return difference_interval(claim.quantity, evidence.value, ours, figure, theirs, n_tests)


def _interval(claim: Claim, evidence: Evidence) -> Interval:
    if evidence.interval is None:
        raise BuildError(f"{claim.id}: pass our 95% `interval` or, for a share, our `n`.")
    return evidence.interval


def _require_fit(claim: Claim, evidence: Evidence) -> None:
    """Refuse evidence that the claim's rule doesn't ask for, or that its kind can't take."""
    figures = [evidence.value, *(evidence.interval or [])]
    null, draws = evidence.null, evidence.draws
    lowest, highest = claim.quantity.limits
    checks = {
        "it is untestable; show it with `untestable`": claim.rule == "untestable",
        "`holds` goes with the rule 'statement', and no other": (
            (evidence.holds is not None) != (claim.rule == "statement")
        ),
        "`null` must be both described in the ledger and passed": bool(claim.null) != bool(null),
        f"a null needs {FEWEST_SHUFFLES} shuffles or more": 0 < len(null) < FEWEST_SHUFFLES,
        "a `draw` in the ledger goes with `draws` here": bool(claim.draw) != bool(draws),
        f"it needs {FEWEST_DRAWS} draws or more": 0 < len(draws) < FEWEST_DRAWS,
        "a value is not a finite number": not all(map(math.isfinite, [*figures, *null, *draws])),
        f"a value lies outside {lowest:.0f} to {highest:.0f}": any(
            figure < lowest - 1e-9 * (lowest <= 0) or figure > highest + 1e-9 for figure in figures
        ),
        "the interval's lower limit comes first": figures[1:] != sorted(figures[1:]),
    }
    for fault, is_present in checks.items():
        if is_present:
            raise BuildError(f"{claim.id}: {fault}.")
