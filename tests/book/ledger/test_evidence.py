"""Each rule of evidence on cases that can be checked by hand, and the ledger's refusals."""

import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from lymphlib.book.ledger.claims import Claim, Finding
from lymphlib.book.ledger.quantities import KINDS, difference_interval, share_interval
from lymphlib.book.ledger.rules import Evidence, judge, over_choices
from lymphlib.book.ledger.wording import reason_text
from lymphlib.errors import BuildError

SHUFFLES = [step / 20 for step in range(19)]


def claim(rule, cohort, reported="in words", **fields):
    fields = {"kind": "number", "unit": "u", "data": "D", "overlap": "none known"} | fields
    return Claim("toy.x", "01", "Results", "X.", reported, rule, cohort=cohort, **fields)


SHARE = claim("figure", "other", "28.4", kind="share", n=116)
RISK = claim("figure", "other", "2.3", kind="ratio", interval=(2, 2.6))
WORSE = claim("direction", "other", kind="ratio", side="above")
PRINTED_EFFECT = replace(WORSE, figure="3", n=200)
ALIKE = claim("direction", "other", kind="points", side="neither")
MOST = claim("figure", "other", ">50", kind="share")
CROWDED = claim("direction", "other", side="above", null="genes shuffled")
GENES = claim("figure", "part", "27", gap="34 patients")
SMALL_RISK = claim("figure", "part", "1.2", kind="ratio", gap="34 patients")
DRAWN = claim("figure", "part", "88", kind="share", draw="the training set", gap="34 patients")
ONE_OF_TWENTY = replace(SHARE, family="frequencies", family_size=20)
CASES = [
    (claim("figure", "whole", "2.30"), Evidence(2.304), "reproduced"),
    (claim("figure", "whole", "2.30"), Evidence(2.31), "differs"),
    (claim("figure", "whole", "2.3"), Evidence(2.31), "reproduced"),
    (claim("figure", "whole", "6.5e-6"), Evidence(6.6e-6), "differs"),
    (claim("figure", "whole", "1,000"), Evidence(1000), "reproduced"),
    (claim("figure", "whole", "−0.5"), Evidence(-0.52), "reproduced"),
    (claim("figure", "whole", "<0.001", kind="p value"), Evidence(1e-9), "reproduced"),
    (claim("figure", "whole", "<0.001", kind="p value"), Evidence(0.00105), "differs"),
    (claim("figure", "part", "27"), Evidence(29.7), "reproduced"),
    (claim("figure", "part", "27"), Evidence(51, (12, 99)), "differs"),
    (GENES, Evidence(33), "gap"),
    (GENES, Evidence(34), "differs"),  # More than a quarter off.
    (SMALL_RISK, Evidence(1.02), "gap"),
    (SMALL_RISK, Evidence(0.98), "differs"),  # Within the margin, but reversed.
    (SMALL_RISK, Evidence(1.9), "differs"),
    (DRAWN, Evidence(70, draws=range(50, 89)), "draws"),
    (DRAWN, Evidence(70, draws=[85] * 39), "reproduced"),
    (DRAWN, Evidence(88, draws=[75] * 39), "gap"),
    (DRAWN, Evidence(88, draws=range(49, 88)), "differs"),
    (DRAWN, Evidence(60, draws=[*[60] * 99, 90]), "differs"),  # One freak draw is not enough.
    (ONE_OF_TWENTY, Evidence(31.5, n=620), "replicated"),
    (ONE_OF_TWENTY, Evidence(41.5, n=620), "family"),
    (ONE_OF_TWENTY, Evidence(46, n=620), "differs"),
    (replace(MOST, cohort="part"), Evidence(75, n=4), "wide"),
    (replace(MOST, cohort="part"), Evidence(46), "differs"),
    (claim("figure", "part", "21 and 14", figure="21"), Evidence(20), "reproduced"),
    (SHARE, Evidence(31.5, n=620), "replicated"),
    (SHARE, Evidence(35.5, n=620), "wide"),  # Our interval alone would exclude the paper's figure.
    (SHARE, Evidence(41.5, n=620), "differs"),
    (SHARE, Evidence(28.4, n=12), "wide"),
    (RISK, Evidence(2.4, (2.0, 2.9)), "replicated"),
    (RISK, Evidence(2.4, (1.2, 4.8)), "wide"),
    (RISK, Evidence(1.2, (0.9, 1.6)), "differs"),
    (MOST, Evidence(70, n=100), "replicated"),
    (MOST, Evidence(55, n=100), "wide"),
    (MOST, Evidence(30, n=100), "differs"),
    (replace(MOST, reported="most", figure=">50"), Evidence(30, n=100), "differs"),
    (replace(MOST, reported="over 80%", figure=">80"), Evidence(30, n=100), "differs"),
    (replace(MOST, reported="nearly all", figure=">80"), Evidence(70, n=100), "reading"),
    (replace(MOST, reported="nearly all", figure=">80"), Evidence(30, n=100), "differs"),
    (WORSE, Evidence(1.3, (1.1, 1.5)), "replicated"),
    (WORSE, Evidence(1.41, (0.96, 2.07)), "wide"),
    (WORSE, Evidence(1.0, (0.8, 1.25)), "differs"),
    (replace(WORSE, side="below"), Evidence(0.9, (0.6, 1.35)), "wide"),
    (replace(WORSE, side="below"), Evidence(2, (1.5, 2.7)), "differs"),
    (PRINTED_EFFECT, Evidence(1.5, (0.9, 2.5), n=200), "wide"),  # The paper's error counts too.
    (PRINTED_EFFECT, Evidence(1.2, (0.8, 1.8), n=200), "differs"),
    (replace(PRINTED_EFFECT, cohort="part"), Evidence(1.5, (0.9, 2.5)), "differs"),
    (ALIKE, Evidence(2, (-4, 8)), "replicated"),
    (ALIKE, Evidence(2, (-14, 18)), "wide"),
    (ALIKE, Evidence(20, (12, 28)), "differs"),
    (claim("test", "other"), Evidence(0.01), "replicated"),
    (claim("test", "other"), Evidence(0.9), "power"),
    (claim("structure", "other"), Evidence(97.5), "replicated"),
    (claim("structure", "other"), Evidence(3), "support"),
    (claim("structure", "other"), Evidence(0), "differs"),
    (claim("statement", "whole", test="it is"), Evidence(1, holds=True), "reproduced"),
    (claim("statement", "whole", test="it is"), Evidence(1, holds=False), "differs"),
    (CROWDED, Evidence(1, null=SHUFFLES), "replicated"),
    (CROWDED, Evidence(0.9, null=SHUFFLES), "null"),
    (replace(CROWDED, side="below"), Evidence(-1, null=SHUFFLES), "replicated"),
    (replace(MOST, null="genes shuffled"), Evidence(70, n=100, null=[72] * 19), "null"),
]


@pytest.mark.parametrize(("entry", "evidence", "outcome"), CASES)
def test_verdicts(entry, evidence, outcome):
    finding = judge(entry, evidence)
    assert (finding.why or finding.verdict) == outcome
    assert (finding.verdict == "inconclusive") == (finding.why not in {"", "draws"})
    assert reason_text(entry, finding)


@pytest.mark.parametrize(
    ("analyses", "outcome"),
    [
        ("rrrr", "replicated"),
        ("irrr", "replicated"),
        ("rrii", "choice"),
        ("rri", "choice"),
        ("rrrrrrrd", "choice"),
        ("dddi", "differs"),
        ("iiii", "wide"),
    ],
)
def test_a_verdict_needs_three_quarters_of_the_choices_and_no_opposite(analyses, outcome):
    by_letter = {"r": ("replicated", ""), "d": ("differs", ""), "i": ("inconclusive", "wide")}
    findings = []
    for value, letter in enumerate(analyses):
        verdict, why = by_letter[letter]
        findings.append(Finding(verdict, value, why=why))
    finding = over_choices(findings[0], findings[1:])
    assert (finding.why or finding.verdict) == outcome
    assert (finding.value, finding.spread) == (0, (0, len(analyses) - 1))


def test_the_interval_of_a_difference_of_shares_is_newcombes():
    # The paper's first example, 56/70 against 48/80, by its tenth method.
    limits = difference_interval(
        KINDS["share"], 80, share_interval(80, 70), 60, share_interval(60, 80)
    )
    assert limits == pytest.approx((5.24, 33.39), abs=0.005)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 500), st.floats(0, 1))
def test_a_shares_interval_is_scipys(n, part):
    count = round(part * n)
    expected = binomtest(count, n).proportion_ci(method="wilson")
    assert share_interval(100 * count / n, n) == pytest.approx([100 * x for x in expected])


def test_a_paper_without_an_error_gets_ours_at_its_own_size():
    finding = judge(replace(RISK, interval=None, n=100), Evidence(2, (1, 4), n=400))
    assert finding.paper_interval == pytest.approx((2.3 / 4, 2.3 * 4))


@pytest.mark.parametrize(
    ("entry", "change", "message"),
    [
        (SHARE, {"n": None}, "paper's `n` or `interval`"),
        (SHARE, {"overlap": ""}, "overlap"),
        (SHARE, {"gap": "luck"}, "'part'"),
        (SHARE, {"reported": "a few"}, "must be a number"),
        (SHARE, {"kind": "p value"}, "whole data"),
        (SHARE, {"stand_in": "mice"}, "no verdict"),
        (SHARE, {"null": "shuffles"}, "side"),
        (SHARE, {"rule": "statement", "test": "it is"}, "other patients"),
        (SHARE, {"awaits": "a command", "pin": Finding("differs")}, "no pin"),
        (WORSE, {"cohort": "part", "gap": "luck"}, "a margin bounds it"),
        (SHARE, {"draw": "the seed"}, "own data"),
        (WORSE, {"family": "ratios"}, "a figure on other patients"),
        (WORSE, {"rule": "test", "primary": "X"}, "able to differ"),
        (WORSE, {"unit": ""}, "unit"),
        (WORSE, {"kind": "share"}, "no effect"),
        (ALIKE, {"kind": "number"}, "margin"),
    ],
)
def test_an_entry_cannot_escape_the_rules(entry, change, message):
    with pytest.raises(ValueError, match=message):
        replace(entry, **change)


@pytest.mark.parametrize(
    ("entry", "evidence", "message"),
    [
        (SHARE, Evidence(30, n=100, holds=True), "holds"),
        (SHARE, Evidence(30), "interval"),
        (SHARE, Evidence(math.nan, n=100), "finite"),
        (SHARE, Evidence(130, n=100), "outside"),
        (WORSE, Evidence(1, (0, 2)), "outside"),
        (WORSE, Evidence(1, (2, 0.5)), "lower limit"),
        (PRINTED_EFFECT, Evidence(1, (0.5, 2)), "our `n`"),
        (CROWDED, Evidence(1, (0.5, 2)), "null"),
        (CROWDED, Evidence(1, null=SHUFFLES[:5]), "19 shuffles"),
        (DRAWN, Evidence(88), "`draws`"),
        (DRAWN, Evidence(88, draws=[88] * 38), "39 draws"),
    ],
)
def test_a_notebook_cannot_escape_the_rules(entry, evidence, message):
    with pytest.raises(BuildError, match=message):
        judge(entry, evidence)
