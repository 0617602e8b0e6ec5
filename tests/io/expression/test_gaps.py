"""Numbers that stand for gaps."""

import numpy as np
import pandas as pd
import pytest

from lymphlib import InputError, read_expression

RNG = np.random.default_rng(0)
LOGS = pd.DataFrame(RNG.normal(9, 1.5, 60) + RNG.normal(0, 0.7, (12, 60)))
LOGS = LOGS.add_prefix("Sample", axis=0).add_prefix("gene")
TABLES = {"logs": LOGS, "counts": (2 ** (LOGS - 5)).round(), "intensities": 2 ** (LOGS + 15)}


@pytest.mark.parametrize("share", [0.003, 0.25])
@pytest.mark.parametrize(
    ("scale", "code"),
    [("logs", code) for code in [-999, -9, -999.9, -88.8, 0, 99, 99.99, 9999]]
    + [("counts", -1), ("counts", -999), ("intensities", 0)],
)
def test_a_code_is_a_question_and_then_a_gap(scale, code, share):
    lost = np.random.default_rng(1).random(LOGS.shape) < share
    coded = TABLES[scale].mask(lost, code)
    with pytest.raises(InputError, match=f"--missing {code}. .* --missing none"):
        read_expression(coded)
    expected = read_expression(TABLES[scale].mask(lost))
    pd.testing.assert_frame_equal(read_expression(coded, missing=str(code)), expected)


def test_zeros_that_were_measured_stay():
    intensities = TABLES["intensities"].mask(LOGS < 7, 0)
    np.testing.assert_allclose(
        read_expression(intensities, missing="none"), np.log2(intensities + 1)
    )


@pytest.mark.parametrize("added", [1, 0.5, 0.001])
def test_the_floor_of_logged_counts_is_no_code(added):
    logs = np.log2((2 ** (LOGS - 7)).round() + added)
    assert read_expression(logs, scale="log").equals(logs)


def test_a_code_must_be_a_number():
    with pytest.raises(InputError, match="takes a number"):
        read_expression(LOGS, missing="low")


def test_a_second_code_is_a_second_question():
    lost = np.random.default_rng(1).random(LOGS.shape)
    coded = LOGS.mask(lost < 0.1, -888).mask(lost < 0.05, -999)
    with pytest.raises(InputError, match="--missing -888"):
        read_expression(coded, missing=-999)
    assert read_expression(coded, missing=[-999, -888]).equals(LOGS.mask(lost < 0.1))


def test_a_lowest_count_that_recurs_is_no_code():
    counts = (2 ** (LOGS + 3)).round().clip(lower=259)
    assert read_expression(counts).attrs["scale"] == "counts"
