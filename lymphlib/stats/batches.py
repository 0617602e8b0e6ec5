"""Allow for known batches in a comparison of groups, by least squares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg

from lymphlib.errors import InputError, name_some

ROUNDING = 1e-9


@dataclass(frozen=True)
class Adjusted:
    """Values without the batches' effects, and what estimating those effects has cost.

    `inflation` multiplies the variance of each group's difference from the rest. It is 1 where
    every batch has the same mix of groups.
    """

    values: np.ndarray
    inflation: np.ndarray
    lost_freedom: int


def allow_for_batches(values: np.ndarray, members: np.ndarray, batch: pd.Series | None) -> Adjusted:
    """Estimate each batch's shift within the groups, and subtract it.

    `members` is groups × samples, and true where the sample is in the group.
    """
    if batch is None:
        return Adjusted(values, np.ones(len(members)), 0)
    grouped = members.sum(axis=0) > 0
    unknown = batch.isna() & grouped
    if unknown.any():
        raise InputError(f"These samples have no batch: {name_some(batch.index[unknown])}.")
    if np.isnan(values).any():
        raise InputError("Batches can be allowed for only in a table without gaps.")
    in_batch = pd.get_dummies(batch).to_numpy(dtype=float) * grouped[:, None]
    others = grouped & ~members
    group_mean = members / members.sum(axis=1, keepdims=True)
    contrast = group_mean - others / others.sum(axis=1, keepdims=True)

    within_groups = in_batch - members.T @ (group_mean @ in_batch)
    estimator = linalg.pinv(within_groups, atol=ROUNDING)
    imbalance = contrast @ in_batch
    if not np.allclose(imbalance @ estimator @ within_groups, imbalance):
        raise InputError(
            "Some group shares no batch with the others, so its differences can't be told from "
            "those of its batch."
        )
    inflation = 1 + ((imbalance @ estimator) ** 2).sum(axis=1) / (contrast**2).sum(axis=1)
    lost = round(np.trace(estimator @ within_groups))
    if grouped.sum() <= len(members) + lost:
        raise InputError("There are so many batches that no samples are left to measure the noise.")
    adjusted = in_batch @ (-estimator @ values)
    adjusted += values  # In place, since the table can take gigabytes.
    return Adjusted(adjusted, inflation, lost)
