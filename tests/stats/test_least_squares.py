import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from lymphlib.stats.design import design_for
from lymphlib.stats.least_squares import least_squares, weighted_least_squares

GROUP, PATIENT = np.arange(12) % 2, np.array([0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7])
AGE = np.random.default_rng(0).normal(size=12)


def design_with(patients):
    return design_for(pd.RangeIndex(12), GROUP, covariates=pd.DataFrame(AGE), patients=patients)


@given(st.integers(0, 999), st.sampled_from([0, 0.5, 20]))
def test_each_gene_gets_generalised_least_squares(seed, patient_variance):
    rng = np.random.default_rng(seed)
    y, weights = rng.normal(8, 1, 12), rng.uniform(0.2, 5, 12)
    y[seed % 12] = np.nan
    fit = weighted_least_squares(
        y[:, None], weights[:, None], design_with(PATIENT), patient_variance
    )

    known = ~np.isnan(y)
    covariance = np.diag(1 / weights) + patient_variance * np.equal.outer(PATIENT, PATIENT)
    precision = np.linalg.inv(covariance[np.ix_(known, known)])
    X, y = np.column_stack([GROUP, np.ones(12), AGE])[known], y[known]
    unscaled = np.linalg.inv(X.T @ precision @ X)
    beta = unscaled @ X.T @ precision @ y
    expected = [beta[0], unscaled[0, 0], (y - X @ beta) @ precision @ (y - X @ beta), 8]
    found = [fit.effects[1, 0], fit.unscaled[1, 0], fit.squares[0], fit.freedom[0]]
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-8)


@given(st.integers(0, 999), st.sampled_from([0, 10, 1e6]), st.booleans())
def test_the_short_cut_equals_the_normal_equations(seed, level, paired):
    values = np.random.default_rng(seed).normal(level, 1, (12, 5))
    values[:, 0] = 0.1
    design = design_with(np.arange(12) // 2 if paired else None)
    quick, plain = (least_squares(values, w, design) for w in [None, np.ones(values.shape)])
    assert quick.squares[0] == 0
    for name, expected in vars(plain).items():
        np.testing.assert_allclose(getattr(quick, name), expected, rtol=1e-6, atol=1e-8)
