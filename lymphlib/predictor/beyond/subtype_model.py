"""The small model behind `call_cell_of_origin`, fitted on Rosenwald's patients."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.predictor.score import ScoreModel, fit_score

GROUPS = ["ABC", "GCB", "Type III"]
STORED = Path(__file__).with_name("rosenwald_model.json")


@dataclass(frozen=True, eq=False)
class SubtypeModel:
    """Gene weights, and the share, means and covariances of ABC, GCB and Type III tumours.

    Calls use the first two groups. The third helps to describe what a whole cohort looks like.
    """

    genes: list[str]
    shares: np.ndarray
    groups: ScoreModel

    @property
    def caller(self) -> ScoreModel:
        return ScoreModel(self.groups.weights, self.groups.means[:2], self.groups.covariances[:2])

    def subset(self, genes: list[str]) -> "SubtypeModel":
        positions = np.array([self.genes.index(gene) for gene in genes])
        return SubtypeModel(genes, self.shares, self.groups.subset(positions))

    def level(self, centred: np.ndarray) -> np.ndarray:
        """Each row's level: midway between the mean of its ABC genes and that of its GCB genes.

        It rises with sequencing depth or an array's brightness, but hardly with the subtype.
        """
        is_abc_gene = self.groups.weights > 0
        if is_abc_gene.all() or not is_abc_gene.any():
            raise InputError(
                f"The genes found ({', '.join(self.genes)}) are all high in the same subtype, so a "
                "bright array can't be told from that subtype. Add genes of the other subtype."
            )
        return (row_means(centred[:, is_abc_gene]) + row_means(centred[:, ~is_abc_gene])) / 2

    def without_level(self) -> "SubtypeModel":
        """The model of samples from which their `level` has been subtracted."""
        identity = np.eye(len(self.genes))
        subtract = identity - self.level(identity)
        means = self.groups.means @ subtract.T
        covariances = subtract @ self.groups.covariances @ subtract.T
        groups = ScoreModel(self.groups.weights, means, covariances)
        return SubtypeModel(self.genes, self.shares, groups)

    def blend(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The genes' means and covariance in a cohort with these shares of the three groups."""
        mean = shares @ self.groups.means
        offsets = self.groups.means - mean
        within = np.tensordot(shares, self.groups.covariances, axes=1)
        return mean, within + offsets.T * shares @ offsets

    def to_json(self) -> str:
        arrays = {"shares": self.shares, **vars(self.groups)}
        fields = {"source": "Rosenwald 2002, 240 patients", "genes": self.genes}
        return json.dumps(fields | {name: a.round(9).tolist() for name, a in arrays.items()}) + "\n"


def row_means(values: np.ndarray) -> np.ndarray:
    """The mean of each row's measured values; missing if it has none."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=-1) / np.isfinite(values).sum(axis=-1)


def correlation(covariance: np.ndarray) -> np.ndarray:
    deviations = np.sqrt(np.diag(covariance))
    return covariance / np.outer(deviations, deviations)


def fit_subtype_model(X: pd.DataFrame, subtypes: pd.Series) -> SubtypeModel:
    """Fit the model to patients labelled ABC, GCB and Type III."""
    # Imported here so that calling subtypes never has to load SciPy.
    from lymphlib.stats.two_groups import t_test

    groups = [X[subtypes == group].to_numpy() for group in GROUPS]
    shares = np.array([len(group) for group in groups]) / len(X)
    weights = t_test(X, subtypes)["t"].to_numpy()
    return SubtypeModel(list(X.columns), shares, fit_score(weights, groups))


@cache
def stored_model() -> SubtypeModel:
    """The model that ships with the library. A test refits it."""
    fields = json.loads(STORED.read_text(encoding="utf-8"))
    groups = ScoreModel(*(np.array(fields[name]) for name in ["weights", "means", "covariances"]))
    return SubtypeModel(fields["genes"], np.array(fields["shares"]), groups)
