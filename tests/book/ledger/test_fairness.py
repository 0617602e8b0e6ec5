"""Simulate a paper's study and ours, and count how often each rule errs.

Each scenario takes a generator and whether the claim is true, and gives a claim with our evidence.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from lymphlib.book.ledger.claims import Claim
from lymphlib.book.ledger.rules import Evidence, judge, over_choices

N_STUDIES = 1000
ABOUT_FIVE_PERCENT = 0.07  # 5%, and three standard errors of this simulation.
THEIRS, OURS = 116, 400


def claim(rule, reported="in words", **fields):
    fields = {"cohort": "other", "data": "D", "overlap": "none", "unit": "u"} | fields
    return Claim("toy.x", "01", "Results", "X.", reported, rule, **fields)


def percent(rng, truth, n):
    return 100 * rng.binomial(n, truth) / n


def hazard_ratio(rng, truth, n):
    """Two equal groups with exponential lives, followed until half of the first has died."""
    lives = rng.exponential([[1], [1 / truth]], (2, n // 2))
    deaths, years = (lives < 0.7).sum(axis=1), np.minimum(lives, 0.7).sum(axis=1)
    ratio = (deaths[1] / years[1]) / (deaths[0] / years[0])
    arm = np.exp(1.96 * np.sqrt((1 / deaths).sum()))
    return Evidence(ratio, (ratio / arm, ratio * arm), n)


def mean(values):
    arm = 1.96 * values.std(ddof=1) / np.sqrt(len(values))
    return Evidence(values.mean(), (values.mean() - arm, values.mean() + arm), len(values))


def correlation(rng, truth, n):
    x, noise = rng.normal(size=(2, n))
    r = np.corrcoef(x, truth * x + np.sqrt(1 - truth**2) * noise)[0, 1]
    return Evidence(r, tuple(np.tanh(np.arctanh(r) + np.array([-1.96, 1.96]) / np.sqrt(n - 3))), n)


def estimate(kind, theirs, ours, **fields):
    return claim("figure", f"{theirs:.3f}", kind=kind, n=THEIRS, **fields), ours


def common_share(rng, is_true):
    ours = Evidence(percent(rng, 0.3 if is_true else 0.55, OURS), n=OURS)
    return estimate("share", percent(rng, 0.3, THEIRS), ours)


def rare_share_in_few_patients(rng, is_true):
    ours = Evidence(percent(rng, 0.06 if is_true else 0.35, 48), n=48)
    return estimate("share", percent(rng, 0.06, THEIRS), ours)


def survival(rng, is_true):
    alive = 100.0 * (rng.random(OURS) < (0.6 if is_true else 0.35))
    return estimate("survival", percent(rng, 0.6, THEIRS), mean(alive))


def difference_in_points(rng, is_true):
    def study(gap, n):
        return mean(100.0 * (rng.random(n) < 0.3 + gap) - 100.0 * (rng.random(n) < 0.3))

    return estimate("points", study(0.35, THEIRS).value, study(0.35 if is_true else 0, OURS))


def ratio_without_a_printed_error(rng, is_true):
    theirs = hazard_ratio(rng, 2.3, THEIRS)
    return estimate("ratio", theirs.value, hazard_ratio(rng, 2.3 if is_true else 0.7, OURS))


def ratio_with_a_printed_error(rng, is_true):
    theirs, ours = hazard_ratio(rng, 2.3, THEIRS), hazard_ratio(rng, 2.3 if is_true else 0.7, OURS)
    return estimate("ratio", theirs.value, ours, interval=theirs.interval)


def log_fold_change(rng, is_true):
    ours = mean(rng.normal(1 if is_true else 0, 2, OURS))
    return estimate("log2", rng.normal(1, 2, THEIRS).mean(), ours)


def strong_correlation(rng, is_true):
    ours = correlation(rng, 0.7 if is_true else 0.3, OURS)
    return estimate("correlation", correlation(rng, 0.7, THEIRS).value, ours)


def skewed_number(rng, is_true):
    ours = mean(rng.exponential(8 if is_true else 4, OURS))
    return estimate("number", rng.exponential(8, THEIRS).mean(), ours)


def bound_barely_met(rng, is_true):
    ours = Evidence(percent(rng, 0.501 if is_true else 0.35, OURS), n=OURS)
    return claim("figure", ">50", kind="share"), ours


def direction_as_small_as_the_margin(rng, is_true):
    ours = hazard_ratio(rng, 1.5 if is_true else 0.9, OURS)
    return claim("direction", kind="ratio", side="above"), ours


def direction_printed_only_because_significant(rng, is_true):
    theirs = hazard_ratio(rng, 1.7, THEIRS)
    while theirs.interval[0] <= 1:
        theirs = hazard_ratio(rng, 1.7, THEIRS)
    entry = claim("direction", kind="ratio", side="above", figure=f"{theirs.value:.2f}", n=THEIRS)
    return entry, hazard_ratio(rng, 1.7 if is_true else 0.6, THEIRS)


def no_difference(rng, is_true):
    ours = mean(rng.normal(0.3 if is_true else 1.5, 2, THEIRS))
    return claim("direction", kind="log2", side="neither"), ours


def edge_with_six_close_rivals(rng, is_true):
    weights = rng.normal(size=7)  # In standard errors. The first is the paper's parent.
    weights[0 if is_true else 1] += 1 if is_true else 6
    winners = (weights + rng.normal(size=(200, 7))).argmax(axis=1)
    return claim("structure"), Evidence(100 * (winners == 0).mean())


def figure_among_training_sets(rng, is_true):
    """The paper's accuracy is one draw. A false one is twenty points above what draws give."""
    theirs, *ours = percent(rng, np.full(41, 0.75), 108)
    printed = f"{theirs + (0 if is_true else 20):.0f}"
    entry = claim("figure", printed, kind="share", cohort="part", draw="the split", gap="patients")
    return entry, Evidence(ours[0], draws=ours[1:])


def figure_with_a_stated_gap(rng, is_true):
    alive = 100.0 * (rng.random(274) < 0.6)
    printed = f"{alive.mean() + (0 if is_true else 20):.0f}"
    entry = claim("figure", printed, kind="survival", cohort="part", gap="34 patients")
    return entry, Evidence(alive[:240].mean())


def p_value_without_a_direction(rng, is_true):
    return claim("test"), Evidence(rng.beta(0.05 if is_true else 1, 1))


def statistic_against_shuffles(rng, is_true):
    entry = claim("direction", kind="number", side="above", null="shuffles")
    return entry, Evidence(rng.normal(9 if is_true else 5), null=list(rng.normal(5, size=19)))


def rates(scenario, is_true):
    rng = np.random.default_rng(2003)
    verdicts = Counter(judge(*scenario(rng, is_true)).verdict for _ in range(N_STUDIES))
    return Counter({verdict: count / N_STUDIES for verdict, count in verdicts.items()})


@pytest.mark.parametrize(
    "scenario",
    [
        common_share,
        rare_share_in_few_patients,
        survival,
        difference_in_points,
        ratio_without_a_printed_error,
        ratio_with_a_printed_error,
        log_fold_change,
        strong_correlation,
        skewed_number,
        bound_barely_met,
        direction_as_small_as_the_margin,
        direction_printed_only_because_significant,
        no_difference,
        edge_with_six_close_rivals,
    ],
)
def test_a_true_claim_seldom_differs_and_a_false_one_is_caught(scenario):
    assert rates(scenario, is_true=True)["differs"] <= ABOUT_FIVE_PERCENT
    if_false = rates(scenario, is_true=False)
    assert if_false["differs"] >= 0.85
    assert if_false["replicated"] <= 0.01


@pytest.mark.parametrize("scenario", [figure_among_training_sets, figure_with_a_stated_gap])
def test_neither_a_draw_nor_a_gap_lets_a_false_figure_pass(scenario):
    if_true, if_false = rates(scenario, is_true=True), rates(scenario, is_true=False)
    assert if_true["reproduced"] >= 0.95
    assert if_true["differs"] <= 0.01
    assert if_false["reproduced"] <= 0.025
    assert if_false["differs"] >= 0.8


@pytest.mark.parametrize("scenario", [p_value_without_a_direction, statistic_against_shuffles])
def test_a_bare_test_never_differs_and_seldom_agrees_with_nothing(scenario):
    if_true, if_false = rates(scenario, is_true=True), rates(scenario, is_true=False)
    assert if_true["differs"] == if_false["differs"] == 0
    assert if_true["replicated"] >= 0.8
    assert if_false["replicated"] <= ABOUT_FIVE_PERCENT


def over_eight_choices(rng, log_ratio):
    """Eight analyses of the same patients, so most of their error is shared."""
    entry = claim("direction", kind="ratio", side="above")
    error = 0.13  # That of 400 patients.
    ratios = np.exp(log_ratio + error * (0.9 * rng.normal() + np.sqrt(0.19) * rng.normal(size=8)))
    arm = np.exp(1.96 * error)
    main, *others = (judge(entry, Evidence(r, (r / arm, r * arm))) for r in ratios)
    return over_choices(main, others).verdict


def choice_rates(ratio):
    rng = np.random.default_rng(2007)
    verdicts = Counter(over_eight_choices(rng, np.log(ratio)) for _ in range(N_STUDIES))
    return Counter({verdict: count / N_STUDIES for verdict, count in verdicts.items()})


def test_a_vote_among_choices_judges_and_gives_no_more_chances_to_err():
    as_small_as_the_margin, none, reverse = (choice_rates(ratio) for ratio in [1.5, 1, 0.9])
    assert as_small_as_the_margin["differs"] <= 0.025
    assert as_small_as_the_margin["replicated"] >= 0.75
    assert none["replicated"] <= 0.025
    assert reverse["differs"] >= 0.9


def family_rate(family_size, is_true=True):
    """How often any of twenty frequencies differs. If `is_true` is False, the first is false."""
    rng, n_tables = np.random.default_rng(2013), N_STUDIES // 5
    n_differing = 0
    for _ in range(n_tables):
        table = [common_share(rng, is_true or row > 0) for row in range(20)]
        findings = [judge(replace(entry, family_size=family_size), ours) for entry, ours in table]
        n_differing += any(finding.verdict == "differs" for finding in findings)
    return n_differing / n_tables


def test_a_table_of_true_frequencies_seldom_has_one_that_differs():
    assert family_rate(family_size=1) > 0.5
    assert family_rate(family_size=20) <= 0.1  # 5%, and three standard errors.
    assert family_rate(family_size=20, is_true=False) >= 0.85
