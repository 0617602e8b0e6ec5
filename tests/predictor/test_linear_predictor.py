from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.utils.estimator_checks import parametrize_with_checks

import lymphlib as ll
from lymphlib.predictor.score import probability

REFERENCE = Path(__file__).parent / "reference"


def simulate(seed=0, n=40, genes=60, gaps=0.0):
    """The first ten genes differ between the classes."""
    rng = np.random.default_rng(seed)
    y = pd.Series(np.resize(["ABC", "GCB"], n))
    values = rng.normal(size=(n, genes)) * rng.uniform(0.5, 2, genes)
    values[y == "ABC", :10] += np.resize([2, -2], 10)
    values[rng.random(values.shape) < gaps] = np.nan
    return pd.DataFrame(values).add_prefix("g"), y


@parametrize_with_checks([ll.LinearPredictor("loo", max_genes=3)])
def test_leave_one_out_passes_scikit_learn_checks_too(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.needs("LPS_rosenwald.rda")
def test_matches_the_r_package_lps():
    cohort = ll.datasets.load_rosenwald_subset()
    X, samples = cohort.expression.dropna(axis=1), cohort.samples
    model = ll.LinearPredictor(27, equal_var=False)
    calls = model.fit(X[samples["set"] == "Training"], samples["group"].astype(str)).call(X)

    weights = pd.read_csv(REFERENCE / "lps_weights.tsv", sep="\t", dtype={"uniqid": str})
    expected = pd.read_csv(REFERENCE / "lps_scores.tsv", sep="\t", index_col=0).loc[X.index]
    assert model.weights_.to_dict() == pytest.approx(dict(weights.to_numpy()), abs=1e-6)
    np.testing.assert_allclose(calls["score"], expected["score"], rtol=0, atol=1e-6)
    np.testing.assert_allclose(model.predict_proba(X), expected[["ABC", "GCB"]], rtol=1e-6)
    assert calls["call"].tolist() == expected["call"].fillna("Unclassified").tolist()


@pytest.mark.parametrize("equal_var", [True, False])
def test_filters_match_a_plain_selection(equal_var):
    X, y = simulate()
    genes = {"g0": "A", "g2": "A", "g4": "A", "g1": "B", "g3": "EXCLUDED"}
    test = stats.ttest_ind(X[y == "ABC"], X[y == "GCB"], equal_var=equal_var)
    table = pd.DataFrame({"t": test.statistic, "p": test.pvalue}, X.columns)
    table["gene"] = [genes.get(name, name) for name in X]
    table = table[(table["p"] < 0.01) & (X.var().rank(ascending=False) <= 30)]
    table = table.drop(index=["g3", "g5"], errors="ignore")
    expected = table.sort_values("t", key=abs, ascending=False).drop_duplicates("gene")["t"]

    model = ll.LinearPredictor(
        p_threshold=0.01,
        top_variance=0.5,
        genes=genes,
        exclude=["EXCLUDED", "g5"],
        equal_var=equal_var,
    )
    assert 1 < len(expected) < len(table)
    pd.testing.assert_series_equal(model.fit(X, y).weights_, expected)


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("filters", [{}, {"p_threshold": 0.05, "top_variance": 0.5}])
def test_leave_one_out_equals_refitting_every_fold(gaps, filters):
    X, y = simulate(n=16, genes=25, gaps=gaps)
    search = ll.LinearPredictor("loo", max_genes=8, **filters).fit(X, y)
    for size in [1, 3, 8]:
        p_own = np.array(
            [
                ll.LinearPredictor(size, **filters)
                .fit(X.drop(i), y)
                .predict_proba(X.loc[[i]])[0, int(y[i] == "GCB")]
                for i in X.index
            ]
        )
        assert search.loo_errors_.loc[size].tolist() == [
            (p_own < 0.9).mean(),
            (p_own <= 0.5).mean(),
        ]
    assert search.n_genes_ == search.loo_errors_["error"].idxmin()


def test_leave_one_out_finds_nothing_in_noise():
    noise = np.random.default_rng(0).normal(size=(80, 2000))
    search = ll.LinearPredictor("loo").fit(noise, np.resize([0, 1], 80))
    assert search.loo_errors_["wrong_side"].mean() > 0.35


def test_restricting_equals_refitting():
    X, y = simulate()
    model = ll.LinearPredictor(10).fit(X, y)
    shared = list(model.weights_.index[::2])
    refitted = ll.LinearPredictor().fit(X[shared], y)
    pd.testing.assert_frame_equal(model.restrict(shared).call(X[shared]), refitted.call(X))
    assert model.n_genes_ == 10


def test_a_gap_is_left_out_and_never_counts_as_zero():
    X, y = simulate()
    X += 10
    model = ll.LinearPredictor(5).fit(X, y)
    first, *rest = model.weights_.index
    with_gap = model.decision_function(X.assign(**{first: np.nan}))
    np.testing.assert_allclose(with_gap, model.restrict(rest).decision_function(X))


@given(seed=st.integers(0, 1000), stretch=st.floats(0.2, 5))
def test_probability_never_falls_as_the_score_rises(seed, stretch):
    X, y = simulate(seed)
    X[y == "ABC"] *= stretch
    model = ll.LinearPredictor(5).fit(X, y)
    far_and_near = np.sinh(np.linspace(-15, 15, 201))
    line = pd.DataFrame(np.outer(far_and_near, model.weights_), columns=model.weights_.index)
    log_odds = model.model_.log_odds(line.to_numpy())  # Further out than `call` accepts.
    assert (np.diff(probability(log_odds)) >= -1e-12).all()


@given(seed=st.integers(0, 1000))
def test_tables_are_aligned_by_label(seed):
    X, y = simulate()
    shuffled = X.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    expected = ll.LinearPredictor().fit(X, y).call(X)
    pd.testing.assert_frame_equal(ll.LinearPredictor().fit(shuffled, y).call(X), expected)


@pytest.mark.parametrize(
    ("settings", "change", "message"),
    [
        ({}, lambda X, y: (X, y.mask(y.index < 3, "Type III")), "3 class.*Type III"),
        ({}, lambda X, y: (X, y.mask(y.index == 7)), "no label: 7"),
        ({}, lambda X, y: (X, y.drop(4)), "lack these samples: 4"),
        ({}, lambda X, y: (X[:3], y), "GCB has 1 sample"),
        ({}, lambda X, y: (X * 0 + 0.1, y), "No gene passes"),
        ({"p_threshold": 1e-99}, lambda X, y: (X, y), "No gene passes"),
        ({"n_genes": 0}, lambda X, y: (X, y), "number of genes"),
        ({"certainty": 90}, lambda X, y: (X, y), "certainty"),
    ],
)
def test_bad_input_is_named(settings, change, message):
    with pytest.raises(ll.InputError, match=message):
        ll.LinearPredictor(**settings).fit(*change(*simulate()))


def test_a_missing_gene_points_to_restrict():
    X, y = simulate()
    model = ll.LinearPredictor(5).fit(X, y)
    with pytest.raises(ll.InputError, match="restrict"):
        model.call(X.drop(columns=model.weights_.index[0]))


def test_samples_far_off_the_training_scale_are_refused():
    rng = np.random.default_rng(0)
    labels = np.repeat(["ALL", "AML"], 24)
    X, new = (pd.DataFrame(rng.normal(size=(48, 100))).add_prefix("G") for _ in range(2))
    X.iloc[24:, :40] += 3
    model = ll.LinearPredictor().fit(X, labels)
    assert set(model.predict(new)) == {"ALL"}
    with pytest.raises(ll.InputError, match="far off the training scale"):
        model.call(new + np.resize([0, 4], 100))
    new.iloc[7] -= 8
    with pytest.raises(ll.InputError, match=r"mean nothing: 7\."):
        model.predict(new)
