"""Whether samples can be compared with a cohort, and whether they repeat one another.

None of this is in the paper. Both questions are put to what is left of a sample once its
overall level and its place between the classes are taken out, so its class has no say.
"""

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.predictor.beyond.class_model import ClassModel, correlation, row_means
from lymphlib.predictor.beyond.genes import FEWEST_GENES

TOO_FEW_GENES = f"under {FEWEST_GENES} genes measured, or only one class's"
FAR_OFF = "far off the cohort's scale, or unlike its samples"
ANOTHER_KIND = (
    "Are they another tissue, or measured or normalised in another way? A mixed cohort of twenty "
    "or more samples can be called without a reference."
)
MOST_DOUBLINGS = 4  # Further than this, a level tells of another unit or of a failed array.
BIOLOGICAL_SHIFT = 0.6  # How far a real group, such as Type III, lies from a cohort's centre.
MOST_COMPARED = 500  # So many samples are enough to learn how often replicates occur.


class OutlierScreen:
    """A cohort's centre and widths, from quantiles so that a few bad samples don't move them."""

    def __init__(self, cohort: pd.DataFrame, model: ClassModel) -> None:
        self.model = model
        self.n_samples = len(cohort)
        self.gene_means = cohort.mean().to_numpy()
        levels = self.level(cohort)
        if np.isnan(levels).all():
            raise InputError(f"No sample can be called: each has {TOO_FEW_GENES}.")
        self.usual_level, level_width = _centre_and_width(levels)
        self.most_doublings = np.maximum(MOST_DOUBLINGS, 5 * level_width)
        self.centre, self.width = _centre_and_width(self.remove_level(cohort).to_numpy())
        self.usual_distance, _ = _centre_and_width(_root_mean_square(self._remainders(cohort)))
        if not self.usual_distance > 1e-9:
            raise InputError("Most samples of the cohort that sets the scale are identical.")
        # In usual distances. With fewer genes, sound samples stray further by chance.
        self.farthest = 1.4 + 2.4 / np.sqrt(len(model.genes) - 2)
        # The samples of one class may vary more than those of the other.
        variances = model.caller.covariances.diagonal(axis1=1, axis2=2)
        spreads = np.sqrt(np.mean(variances / variances.mean(axis=0), axis=1))
        self.unevenness = spreads.max() / spreads.min()

    def level(self, table: pd.DataFrame) -> np.ndarray:
        return self.model.level(table.to_numpy() - self.gene_means)

    def remove_level(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.sub(self.level(table), axis=0)

    def faults(self, table: pd.DataFrame) -> pd.Series:
        """Why each sample can't be called; missing if it can."""
        values, level = table.to_numpy(), self.level(table)
        distance = _root_mean_square(self._remainders(table)) / self.usual_distance
        is_blank = np.fmin.reduce(values, axis=1) == np.fmax.reduce(values, axis=1)
        faults = np.full(len(table), None)
        faults[is_blank | (distance > self.farthest * self.unevenness)] = FAR_OFF
        faults[np.abs(level - self.usual_level) > self.most_doublings] = FAR_OFF
        faults[(np.isfinite(values).sum(axis=1) < FEWEST_GENES) | np.isnan(level)] = TOO_FEW_GENES
        return pd.Series(faults, table.index)

    def require_alike_as_a_group(self, table: pd.DataFrame) -> None:
        """Refuse samples whose genes are shifted together, each gene by its own amount.

        Another platform, normalisation or tissue does that. We see only the part of the shift
        that lies beside the line from GCB to ABC, but a shift that is large there is likely to
        be large along the line too, where it would change the calls.
        """
        average = row_means(self._remainders(table).T)
        shift = _root_mean_square(average) / self.usual_distance
        by_chance = self.farthest * np.sqrt(1 / len(table) + 1 / self.n_samples)
        allowed = np.hypot(BIOLOGICAL_SHIFT, by_chance)
        if shift > allowed:
            raise InputError(
                f"These samples are unlike the reference: their average lies {shift:.2f} times as "
                f"far from its centre as its own samples do, and {allowed:.2f} is the limit. "
                f"{ANOTHER_KIND}"
            )

    def _remainders(self, table: pd.DataFrame) -> np.ndarray:
        levelled = table.to_numpy() - self.level(table)[:, None]
        standardised = (levelled - self.centre) / np.where(self.width > 0, self.width, np.nan)
        return _without_class(standardised, self.model)


def require_most_on_scale(faults: pd.Series) -> None:
    """If most samples are far off, the others are more likely lucky than sound."""
    measured = faults[faults != TOO_FEW_GENES]
    if measured.empty:
        raise InputError(f"No sample can be called: each has {TOO_FEW_GENES}.")
    n_far = measured.count()
    if 2 * n_far > len(measured):
        raise InputError(
            f"These samples are unlike the reference: {n_far:,} of {len(measured):,} lie far off "
            f"its scale, so none is called. {ANOTHER_KIND}"
        )


def count_patients(standardised: pd.DataFrame, model: ClassModel) -> int:
    """How many independent patients a cohort is worth: its size over the mean number of copies.

    Copies show as more pairs with closely correlated remainders than chance would give. A strict
    line finds a few exact copies, and a loose one finds many noisy ones.
    """
    remainders = np.nan_to_num(_without_class(standardised.to_numpy(), model))
    directions = remainders / np.maximum(np.linalg.norm(remainders, axis=1, keepdims=True), 1e-12)
    n_samples, n_genes = directions.shape
    cosines = directions[:: 1 + n_samples // MOST_COMPARED] @ directions.T

    within = correlation(model.caller.covariances.mean(axis=0))
    k = np.clip(n_genes**2 / np.sum(within**2), 2, n_genes - 2)  # Independent dimensions.
    copies = 1.0
    for neighbours_by_chance in [0.02, 1]:
        # A random cosine exceeds r with a chance near (1 - r²)^((k-1)/2) / √(2πk).
        chance = neighbours_by_chance / (n_samples - 1)
        r = np.sqrt(1 - (chance * np.sqrt(2 * np.pi * k)) ** (2 / (k - 1)))
        # Real tumours lie less evenly than random ones, so we allow half as many again.
        copies = max(copies, (cosines > r).sum(axis=1).mean() - 1.5 * neighbours_by_chance)
    return round(n_samples / copies)


def _without_class(standardised: np.ndarray, model: ClassModel) -> np.ndarray:
    """The residuals of each sample's regression on the difference between the classes."""
    _, covariance = model.blend(model.shares)
    first, second = model.caller.means
    axis = np.where(np.isnan(standardised), np.nan, (first - second) / np.sqrt(np.diag(covariance)))
    slopes = row_means(standardised * axis) / row_means(axis**2)
    return standardised - slopes[:, None] * axis


def _centre_and_width(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's median, and what would be its standard deviation if it were normal."""
    low, median, high = pd.DataFrame(values).quantile([0.15, 0.5, 0.85]).to_numpy().squeeze()
    return median, (high - low) / 2.07


def _root_mean_square(values: np.ndarray) -> np.ndarray:
    return np.sqrt(row_means(values**2))
