from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lymphlib import InputError
from lymphlib.stats.moderated import moderated_t_test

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


@pytest.mark.parametrize(("n_pairs", "n_single"), [(12, 4), (5, 30)])
def test_partly_paired_patients_all_count_and_p_stays_uniform(n_pairs, n_single):
    rng = np.random.default_rng(0)
    patients = np.append(np.repeat(np.arange(n_pairs), 2), n_pairs + np.arange(n_single))
    groups = np.arange(len(patients)) % 2
    # Patients differ not at all in some genes, and greatly in others.
    levels = rng.normal(0, rng.uniform(0, 3, 5000), (n_pairs + n_single, 5000))
    X = pd.DataFrame(levels[patients] + rng.normal(size=(len(patients), 5000)))
    X.iloc[groups == 1, :1000] += 1.5
    p = moderated_t_test(X, groups, patients=patients)["p"].to_numpy()[:5000]
    assert (p[1000:] < 0.01).mean() == pytest.approx(0.01, abs=0.005)
    pairs = slice(2 * n_pairs)
    for part in [
        moderated_t_test(X, groups),
        moderated_t_test(X[pairs], groups[pairs], patients=patients[pairs]),
    ]:
        assert np.log(p[:1000]).mean() < np.log(part["p"][:1000]).mean()
