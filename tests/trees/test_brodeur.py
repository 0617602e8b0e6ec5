import numpy as np
import pandas as pd
import pytest

import lymphlib as ll
from lymphlib.genome import arm_limits
from lymphlib.trees import nonrandom_events
from lymphlib.trees.brodeur import UNRELIABLE_ARMS

LENGTHS = arm_limits()["length"].drop(list(UNRELIABLE_ARMS))


def test_score_by_hand():
    assert len(LENGTHS) == 36
    chance = (198_022_430 - 91_000_000) / (2 * LENGTHS.sum())
    row = nonrandom_events(pd.Series({"3q+": 33}), n_aberrations=670).table.loc["+3q"]
    assert row["score"] == pytest.approx((33 - 670 * chance) / np.sqrt(670 * chance * (1 - chance)))


def test_random_aberrations_give_a_selection_one_time_in_twenty():
    rng = np.random.default_rng(0)
    lengths = pd.concat([LENGTHS.add_prefix("+"), LENGTHS.add_prefix("-")])
    draws = pd.DataFrame(rng.multinomial(500, lengths / lengths.sum(), 200), columns=lengths.index)
    # The threshold and the expected counts depend only on the total, so one call serves all.
    test = nonrandom_events(draws.iloc[0])
    expected = test.table["expected"]
    scores = (draws[expected.index] - expected) / np.sqrt(expected * (1 - expected / 500))
    assert np.allclose(scores.iloc[0], test.table["score"])
    found = (scores > test.threshold).any(axis=1)
    assert 0.015 < found.mean() < 0.1


def test_excluded_arms_are_neither_selected_nor_counted():
    events = pd.DataFrame({"+19q": [1] * 30, "+18q": [1] * 20 + [0] * 10})
    result = nonrandom_events(events)
    assert result.selected == ["+18q"]
    assert result.threshold == nonrandom_events(events[["+18q"]]).threshold
    assert nonrandom_events(events, excluded=[]).selected == ["+19q", "+18q"]


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ({"TP53": 5}, {}, "not TP53"),
        ({"+3q": 28.4}, {}, r"whole count each: \+3q"),
        ({"+3q": 5}, {"n_aberrations": 4}, "add up to 5"),
        ({"+19q": 5}, {}, "No event lies"),
        ({"+3q": 5}, {"excluded": ["19"]}, "not 19"),
    ],
)
def test_bad_counts_are_refused(counts, options, message):
    with pytest.raises(ll.InputError, match=message):
        nonrandom_events(pd.Series(counts), **options)
