"""The design of a comparison of groups: who has a vote, who is paired, and what is allowed for."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from lymphlib.errors import InputError, name_some
from lymphlib.stats.alignment import align_to

Labels: TypeAlias = pd.Series | ArrayLike
ROUNDING = 1e-9
FEWEST_PAIRS = 3  # Among single samples. Fewer can't tell how alike one patient's samples are.


@dataclass(frozen=True, eq=False)
class Design:
    """A linear model with a row for each *vote*: all of one patient's samples in one group.

    Attributes
    ----------
    groups : Index
    codes : ndarray
        Each vote's place among the `groups`.
    samples, patients : sparse array
        Votes × samples, and patients × votes: 1 where the one holds the other.
    pairing : str
        "paired" if every patient is in several groups, and all groups can be compared within
        patients. Otherwise "partly paired" if there are three pairs or more, or else "unpaired".
    terms : ndarray
        Votes × terms: orthonormal columns that span the groups, the batches and the covariates.
        In a paired design, each patient's mean has been taken out of them.
    contrasts : ndarray
        Groups × terms: what turns the terms' coefficients into each group minus the rest.
    allowed_for, confounded : list
        The names of the batch and the covariates in the model, and of the covariates that were
        left out because they can't be told from the groups.
    """

    groups: pd.Index
    codes: np.ndarray
    samples: sparse.csr_array
    patients: sparse.csr_array
    pairing: str
    terms: np.ndarray
    contrasts: np.ndarray
    allowed_for: list[Hashable]
    confounded: list[Hashable]

    @property
    def sizes(self) -> np.ndarray:
        """The number of patients in each group."""
        return np.bincount(self.codes)

    @property
    def freedom(self) -> int:
        """The residual degrees of freedom of a gene without gaps."""
        n_means = self.patients.shape[0] if self.pairing == "paired" else 0
        return len(self.codes) - self.terms.shape[1] - n_means

    def pool(self, values: np.ndarray, *, add: bool = False) -> np.ndarray:
        """Samples × genes to votes × genes: the mean of a vote's samples, or with `add` the sum."""
        if self.samples.nnz == len(self.codes):  # No replicates, so spare a copy if all are used.
            return values if len(values) == len(self.codes) else values[self.samples.indices]
        if add:
            return self.samples @ values
        measured = ~np.isnan(values)
        with np.errstate(invalid="ignore"):
            return self.samples @ np.where(measured, values, 0) / (self.samples @ (1.0 * measured))

    def fitted(self, values: np.ndarray) -> np.ndarray:
        """What least squares expects of each of the votes' values, which have no gaps."""
        fitted = self.terms @ (self.terms.T @ values)
        if self.pairing == "paired":
            fitted += _patients_means(self.patients, values)
        return fitted


def design_for(
    samples: pd.Index,
    labels: Labels,
    *,
    batch: Labels | None = None,
    covariates: pd.DataFrame | None = None,
    patients: Labels | None = None,
) -> Design:
    """The model for these samples. Those that lack a label or a covariate are left out."""
    labels = align_to(samples, labels, "labels")
    columns = [] if covariates is None else [column for _, column in covariates.items()]
    columns = [align_to(samples, column, "covariates") for column in columns]
    used = np.all([column.notna() for column in [labels, *columns]], axis=0)
    codes, groups = pd.factorize(labels[used], sort=True)
    who = patient_numbers(samples, patients)[used]
    vote, _ = pd.factorize(who * len(groups) + codes)
    _, first_samples = np.unique(vote, return_index=True)
    codes, who = codes[first_samples], pd.factorize(who[first_samples])[0]
    if len(groups) < 2 or len(codes) == len(groups):
        raise InputError(
            "A test needs two groups or more, and two samples in one of them, from two patients "
            f"who have every covariate. The groups are: {name_some(groups) or 'none'}."
        )
    ones = np.ones(len(vote))
    in_vote = sparse.csr_array((ones, (vote, np.flatnonzero(used))), (len(codes), len(samples)))
    of_patient = sparse.csr_array((ones[: len(who)], (who, np.arange(len(who)))))

    def with_terms_of(model: np.ndarray, column: pd.Series) -> np.ndarray:
        terms = in_vote[:, used] @ _as_numbers(column[used])
        return np.hstack([model, terms / np.bincount(vote)[:, None]])

    model, allowed_for, confounded = np.eye(len(groups))[codes], [], []
    against_rest = _against_the_rest(np.bincount(codes))
    if batch is not None:
        batches = align_to(samples, batch, "batches")
        lacking = samples[used & batches.isna()]
        if len(lacking):
            raise InputError(f"These samples have no batch: {name_some(lacking)}.")
        model = with_terms_of(model, batches.astype(object))
        allowed_for.append(batches.name or "batch")
        if not _is_estimable(model, against_rest):
            raise InputError(
                "Some group shares no batch with the others, so its differences can't be told "
                "from those of its batch."
            )
    for column in columns:
        larger = with_terms_of(model, column)
        if _is_estimable(larger, against_rest):
            model = larger
            allowed_for.append(column.name)
        else:
            confounded.append(column.name)

    votes_each = np.bincount(who)
    pairing = "partly paired" if (votes_each - 1).sum() >= FEWEST_PAIRS else "unpaired"
    within_patients = model - _patients_means(of_patient, model)
    if votes_each.min() > 1 and _is_estimable(within_patients, against_rest):
        pairing, model = "paired", within_patients
    terms, contrasts = _orthonormal(model, against_rest)
    design = Design(
        groups, codes, in_vote, of_patient, pairing, terms, contrasts, allowed_for, confounded
    )
    if design.freedom < 1:
        raise InputError(
            "There are so many batches or covariates that no samples are left to measure the noise."
        )
    return design


def repeats_groups(column: pd.Series, groups: pd.Series) -> bool:
    """Whether a covariate can imitate a difference between the groups. Neither has gaps."""
    members = pd.get_dummies(groups.astype(object)).to_numpy(dtype=float)
    model = np.hstack([members, _as_numbers(column)])
    return not _is_estimable(model, _against_the_rest(members.sum(axis=0)))


def patient_numbers(samples: pd.Index, patients: Labels | None) -> np.ndarray:
    """A number for each sample's patient. A sample with no patient is one of its own."""
    alone = np.arange(len(samples))
    if patients is None:
        return alone
    numbers, _ = pd.factorize(align_to(samples, patients, "patients"))
    return np.where(numbers < 0, len(samples) + alone, numbers)


def _as_numbers(column: pd.Series) -> np.ndarray:
    """A measurement in standard deviations, or an indicator for each category."""
    if not pd.api.types.is_numeric_dtype(column):
        return pd.get_dummies(column).to_numpy(dtype=float)
    values = column.to_numpy(dtype=float)[:, None]
    if not np.isfinite(values).all():
        raise InputError(f"{column.name} holds infinite values, so it can't be allowed for.")
    return (values - values.mean()) / (values.std() or 1)


def _against_the_rest(sizes: np.ndarray) -> np.ndarray:
    """Groups × groups: each group's mean, minus the mean of all the other votes."""
    contrasts = -sizes / (sizes.sum() - sizes[:, None])
    np.fill_diagonal(contrasts, 1)
    return contrasts


def _patients_means(patients: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    return patients.T @ (patients @ values / patients.sum(axis=1)[:, None])


def _orthonormal(model: np.ndarray, against_rest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal terms for a model whose first columns are the groups, and its contrasts."""
    terms, lengths, directions = np.linalg.svd(model, full_matrices=False)
    kept = lengths > ROUNDING
    return terms[:, kept], against_rest @ directions[kept, : len(against_rest)].T / lengths[kept]


def _is_estimable(model: np.ndarray, against_rest: np.ndarray) -> bool:
    """Whether the contrasts can be told from whatever the model's other columns describe."""
    terms, contrasts = _orthonormal(model, against_rest)
    wanted = against_rest @ np.eye(len(against_rest), model.shape[1])
    return np.allclose(contrasts @ terms.T @ model, wanted)
