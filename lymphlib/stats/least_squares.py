"""One linear model, fitted to all genes at once."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lymphlib.stats.design import Design

BLOCK_VALUES = 2**17  # So many stay in the processor's cache.
# Where less than this share of a sum of squares is left by a subtraction, too few digits are.
LEAST_LEFT = 1e-6
# Gaps can leave a term without data. This much on the diagonal makes its variance huge, and finite.
RIDGE = 1e-11


@dataclass(frozen=True, eq=False)
class Fit:
    """Groups × genes: the `effects`, and their `unscaled` variances, for a residual variance of 1.

    Per gene: the residual sum of `squares`, and its degrees of `freedom`.
    """

    effects: np.ndarray
    unscaled: np.ndarray
    squares: np.ndarray
    freedom: np.ndarray

    @property
    def variances(self) -> np.ndarray:
        return self.squares / np.where(self.freedom > 0, self.freedom, np.nan)


def least_squares(values: np.ndarray, weights: np.ndarray | None, design: Design) -> Fit:
    """Fit votes × genes. In a paired design, each patient has a level of their own."""
    patient_variance = np.inf if design.pairing == "paired" else 0
    if weights is not None:
        return weighted_least_squares(values, weights, design, patient_variance)
    # Orthonormal terms make the coefficients a product, and each takes its square from the total.
    coefficients = design.terms.T @ values
    total = np.einsum("ij,ij->j", values, values)
    squares = total - (coefficients**2).sum(axis=0)
    if design.pairing == "paired":
        squares -= (1 / design.patients.sum(axis=1)) @ (design.patients @ values) ** 2
    effects = design.contrasts @ coefficients
    unscaled = np.outer((design.contrasts**2).sum(axis=1), np.ones(len(total)))
    freedom = np.full(len(total), float(design.freedom))

    awkward = np.flatnonzero(~(squares > LEAST_LEFT * total))  # Genes with gaps are among them.
    if len(awkward):
        again = weighted_least_squares(values[:, awkward], None, design, patient_variance)
        effects[:, awkward], unscaled[:, awkward] = again.effects, again.unscaled
        squares[awkward], freedom[awkward] = again.squares, again.freedom
    return Fit(effects, unscaled, squares, freedom)


def weighted_least_squares(
    values: np.ndarray,
    weights: np.ndarray | None,
    design: Design,
    patient_variance: np.ndarray | float,
) -> Fit:
    """Fit votes × genes by the normal equations. A gap has no weight.

    `patient_variance` is that of the patients' own levels, as a multiple of the residual variance.
    At 0 the votes are independent, and at infinity they are compared only within patients.
    """
    n_votes, n_terms = design.terms.shape
    n_genes = values.shape[1]
    products = (design.terms[:, :, None] * design.terms[:, None, :]).reshape(n_votes, -1)
    by_patient = sparse.vstack([design.patients * term for term in design.terms.T], format="csr")
    patient_variance = np.broadcast_to(patient_variance, n_genes)
    effects, unscaled = np.empty((2, len(design.groups), n_genes))
    squares, freedom = np.empty((2, n_genes))
    step = max(BLOCK_VALUES // max(n_votes, n_terms**2), 64)
    for start in range(0, n_genes, step):
        genes = slice(start, start + step)
        measured = ~np.isnan(values[:, genes])
        w = measured * (1.0 if weights is None else weights[:, genes])
        y = np.where(measured, values[:, genes], 0)
        y -= y.sum(axis=0) / np.maximum(measured.sum(axis=0), 1)
        wy = w * y
        xwx = (w.T @ products).reshape(-1, n_terms, n_terms)
        xwy, ywy = wy.T @ design.terms, np.einsum("ij,ij->j", wy, y)
        rounding, n_values = 10 * RIDGE * ywy, measured.sum(axis=0)

        if patient_variance[genes].any():  # Take out of each sum what the patients' levels explain.
            totals, y_sums = design.patients @ w, design.patients @ wy
            with np.errstate(divide="ignore"):
                share = np.where(totals > 0, 1 / (totals + 1 / patient_variance[genes]), 0)
            x_sums = (by_patient @ w).reshape(n_terms, *totals.shape)
            xwx -= np.einsum("ipg,jpg->gij", x_sums * share, x_sums)
            xwy -= np.einsum("ipg,pg->gi", x_sums, share * y_sums)
            ywy = ywy - np.einsum("pg,pg->g", share * y_sums, y_sums)
            n_values -= np.isinf(patient_variance[genes]) * (totals > 0).sum(axis=0)

        ridge = RIDGE * np.maximum(w.mean(axis=0), RIDGE)
        inverse = np.linalg.inv(xwx + ridge[:, None, None] * np.eye(n_terms))
        coefficients = np.einsum("gij,gj->gi", inverse, xwy)
        left = ywy - np.einsum("gi,gi->g", coefficients, xwy)
        squares[genes] = np.where(left > rounding, left, 0)
        freedom[genes] = n_values - n_terms + np.rint(ridge * np.einsum("gii->g", inverse))
        errors = np.einsum(
            "ki,gij,kj->kg", design.contrasts, inverse, design.contrasts, optimize=True
        )
        estimable = errors * ridge < np.sqrt(RIDGE) * (design.contrasts**2).sum(axis=1)[:, None]
        unscaled[:, genes] = np.where(estimable, errors, np.nan)
        effects[:, genes] = np.where(estimable, design.contrasts @ coefficients.T, np.nan)
    return Fit(effects, unscaled, squares, freedom)
