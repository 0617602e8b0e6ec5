from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lymphlib import InputError
from lymphlib.stats._group_moments import group_moments
from lymphlib.stats.moderated import moderated_t_test
from lymphlib.stats.two_groups import moments

FROZEN = Path(__file__).parent / "frozen"
FIGURES = ["effect", "t", "p", "q"]


@pytest.mark.parametrize("case", ["uneven", "gappy", "constant", "even", "batches"])
def test_equals_limma(case):
    X = pd.read_csv(FROZEN / "limma_input.csv", index_col=0).loc[case].reset_index(drop=True).T
    theirs = pd.read_csv(FROZEN / "limma_output.csv", index_col=0).loc[case]
    labels = np.repeat(["a", "b", "c" if case in ("uneven", "batches") else "b"], [3, 4, 6])
    batch = list("1121223123333") if case == "batches" else None
    ours = moderated_t_test(X, labels, batch=batch)
    assert ours["group"].tolist() == theirs["group"].tolist()
    np.testing.assert_allclose(ours[FIGURES], theirs[FIGURES], rtol=1e-7, atol=1e-10)


def test_one_gene_has_nothing_to_borrow_and_gets_students_test():
    values = np.random.default_rng(0).normal(size=9)
    ours = moderated_t_test(pd.DataFrame({"gene": values}), list("aaaabbbbb"))
    assert ours["p"][0] == pytest.approx(stats.ttest_ind(values[:4], values[4:]).pvalue)


def test_unlabelled_samples_are_left_out_and_a_gene_that_one_side_lacks_is_a_gap():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(7, 20)))
    X.iloc[:3, 0] = np.nan
    ours = moderated_t_test(X, [*"aaabbb", None])
    pd.testing.assert_frame_equal(ours, moderated_t_test(X[:6], list("aaabbb")))
    assert ours.loc[ours["q"].isna(), "gene"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("labels", "cause"), [("aaaa", "two groups"), ("abcd", "two samples"), ("aabb", "No gene")]
)
def test_refusals(labels, cause):
    with pytest.raises(InputError, match=cause):
        moderated_t_test(pd.DataFrame({"x": [1, 1, 2, 2], "y": 0.1}), list(labels))


@given(st.integers(0, 999), st.sampled_from([0, 10, 1e8]), st.sampled_from([0, 0.2]))
def test_fast_moments_equal_the_plain_ones(seed, level, gaps):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random((12, 8)) < gaps, np.nan, rng.normal(level, 1, (12, 8)))
    values[:, 0] = 0.1
    members = rng.permutation(np.arange(12) % 4) == np.arange(3)[:, None]
    counts, means, squares = np.stack([moments(values[rows]) for rows in members], axis=1)
    plain = [counts, means, squares.sum(axis=0)]
    for ours, expected in zip(group_moments(values, members), plain, strict=True):
        np.testing.assert_allclose(ours, expected, rtol=1e-9)
