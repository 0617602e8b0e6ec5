"""All that the caller knows of a training cohort, be it Rosenwald's or a user's."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.predictor.score import ScoreModel


@dataclass(frozen=True, eq=False)
class ClassModel:
    """Gene weights, and each group's share of the cohort, means and covariances.

    The first two groups are the `classes` that are called. A third, such as Type III, only helps
    to describe a whole cohort. We expect a large new cohort to hold both classes as
    firmly as if we had met `prior_patients` of each in it.
    """

    classes: tuple[str, str]
    genes: list[str]
    shares: np.ndarray
    groups: ScoreModel
    prior_patients: int = 1

    @property
    def caller(self) -> ScoreModel:
        return ScoreModel(self.groups.weights, self.groups.means[:2], self.groups.covariances[:2])

    @property
    def probability_column(self) -> str:
        return f"p_{self.classes[0]}".lower()

    def gene_table(self) -> pd.DataFrame:
        """Each gene's `weight`, and the class that it is `higher_in`."""
        weights = self.groups.weights
        columns = {"weight": weights, "higher_in": np.where(weights > 0, *self.classes)}
        table = pd.DataFrame(columns, pd.Index(self.genes, name="gene"))
        return table.sort_values("weight", ascending=False)

    def subset(self, genes: list[str]) -> "ClassModel":
        positions = np.array([self.genes.index(gene) for gene in genes])
        return replace(self, genes=genes, groups=self.groups.subset(positions))

    def level(self, centred: np.ndarray) -> np.ndarray:
        """Each row's level: midway between the means of the genes that are high in either class.

        It rises with sequencing depth or an array's brightness, but hardly with the class.
        """
        is_first = self.groups.weights > 0
        if is_first.all() or not is_first.any():
            raise InputError(
                f"The genes found ({', '.join(self.genes)}) are all high in the same class, so a "
                "bright array can't be told from that class. Add genes of the other class."
            )
        return (row_means(centred[:, is_first]) + row_means(centred[:, ~is_first])) / 2

    def without_level(self) -> "ClassModel":
        """The model of samples from which their `level` has been subtracted."""
        identity = np.eye(len(self.genes))
        subtract = identity - self.level(identity)
        means = self.groups.means @ subtract.T
        covariances = subtract @ self.groups.covariances @ subtract.T
        return replace(self, groups=ScoreModel(self.groups.weights, means, covariances))

    def blend(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The genes' means and covariance in a cohort with these shares of the groups."""
        mean = shares @ self.groups.means
        offsets = self.groups.means - mean
        within = np.tensordot(shares, self.groups.covariances, axes=1)
        return mean, within + offsets.T * shares @ offsets


def row_means(values: np.ndarray) -> np.ndarray:
    """The mean of each row's measured values; missing if it has none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=-1) / np.isfinite(values).sum(axis=-1)


def correlation(covariance: np.ndarray) -> np.ndarray:
    deviations = np.sqrt(np.diag(covariance))
    return covariance / np.outer(deviations, deviations)
