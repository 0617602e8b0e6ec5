"""The paper's nine categories, from a mixture that allows for each gene's own noise.

This is our model, not the paper's. As in adaptive shrinkage (Stephens 2017; Biostatistics
18:275–294), a species' true effects are a mixture of fixed *kernels*: one at zero for unchanged
genes, and a ladder on either side for those that go up or down. EM finds the weight of every pair
of kernels, one from each species, and a category is a block of such pairs.

An effect over its standard error is its *score*. When most scores are large, either most genes
change, or the genes share noise that their errors don't show (Efron 2004; JASA 99:96–104). The
scores can't tell which. So we fit under both readings, and average the probabilities.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, name_some
from lymphlib.mixture.categories import MEANINGS, N_CATEGORIES, PARAMETERS, SIGNS, SPECIES
from lymphlib.mixture.checks import as_effects, informative_pairs
from lymphlib.stats.result import Result

SURE = 0.9
DOUBTS = (0, 0.5, 1)  # The errors as given, widened in full, and halfway.
# Where only a table's errors are known: a wider spread than this is taken for real change.
MOST_INFLATION = 1.5
MEDIAN_OF_ABSOLUTE_NORMAL = 0.6745
LARGEST_SCORE = 40.0  # Larger ones are no surer, and would only lengthen the ladder.
STEP, WIDTH = 1.6, 0.25  # The ratio of neighbouring kernels' means, and their SD over their mean.
UNCHANGED_BEFOREHAND = 10  # So many imagined genes let a lone outlier be noise.
TOLERANCE, MOST_STEPS = 2e-6, 5000


@dataclass(frozen=True, repr=False, eq=False)
class GeneCategories(Result):
    """What `categorise_genes` found.

    `genes` has each gene's two effects, its `category`, that category's `probability`, and its
    `meaning` in words. `components` describes each category as `TwoSpeciesMixture.summary` does.
    `inflation` is the most by which each species' errors were widened.
    """

    genes: pd.DataFrame
    components: pd.DataFrame
    inflation: dict[str, float]

    def heading(self) -> str:
        return f"Categories of {len(self.genes):,} genes"

    def summary(self) -> pd.DataFrame:
        categories = self.genes["category"]
        sure = categories[self.genes["probability"] >= SURE]
        columns = {
            "meaning": MEANINGS,
            "genes": np.bincount(categories, minlength=N_CATEGORIES),
            f"at probability {SURE}": np.bincount(sure, minlength=N_CATEGORIES),
        }
        return pd.DataFrame(columns).rename_axis("category")


class Kernels(NamedTuple):
    """One species' kernels: the genes × kernels densities, and the direction of each kernel."""

    densities: np.ndarray
    signs: np.ndarray


def categorise_genes(
    effects: pd.DataFrame | ArrayLike,
    *,
    min_effect: float = 1.0,
    inflation: dict[str, float] | None = None,
) -> GeneCategories:
    """Sort genes into the nine categories, weighing each effect by its noise.

    No gene gets a category that its signs contradict.

    Parameters
    ----------
    effects
        The columns `animal` and `human`, and their standard errors as `animal_se` and `human_se`.
    min_effect
        The least true effect of a changed gene, in units of its noise. A smaller one counts as
        none, because no data could tell it from none.
    inflation
        By species, how much wider than its errors the noise may be: see `chance_inflation`. By
        default it is judged from the median score, and is at most 1.5.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> noise = np.random.default_rng(0).normal(0, 0.1, (500, 2))
    >>> effects = pd.DataFrame(noise, columns=["animal", "human"])
    >>> effects[:50] += [1, -1]
    >>> found = ll.mixture.categorise_genes(effects.assign(animal_se=0.1, human_se=0.1))
    >>> found.genes["meaning"][:50].value_counts().to_dict()
    {'up in the animal and down in humans': 50}
    """
    if not min_effect > 0:
        raise InputError(f"min_effect must be above 0, not {min_effect}.")
    pairs = as_effects(effects)
    informative_pairs(pairs)  # Refuses a table that is too small, or constant.
    errors = pd.DataFrame({species: _errors(effects, species) for species in SPECIES}, pairs.index)
    scores = (pairs / errors).clip(-LARGEST_SCORE, LARGEST_SCORE)
    widest = {s: (inflation or {}).get(s) or _inflation_of(scores[s]) for s in SPECIES}

    fits = []
    for doubt in DOUBTS:
        kernels = [
            make_kernels(_doubted(scores[s], widest[s], doubt), errors[s].to_numpy(), min_effect)
            for s in SPECIES
        ]
        fits.append(fit_posterior(kernels[0], kernels[1]))
    posterior = np.mean(fits, axis=0)
    possible = np.array([signs_fit(pairs, category) for category in range(N_CATEGORIES)])
    genes = describe_genes(pairs, posterior * possible)
    return GeneCategories(genes, _components(genes, posterior), widest)


def make_kernels(scores: np.ndarray, errors: np.ndarray, min_effect: float) -> Kernels:
    """The density of each score under each kernel, up to a factor per gene.

    A noisy gene tends to change by more, but not in proportion. So a kernel's unit is the geometric
    mean of the gene's own error and the median error, and a very noisy gene stays undecided.
    """
    lowest = -int(math.log(max(min_effect, 1), STEP))  # The rungs below `min_effect` are no change.
    highest = math.ceil(math.log(max(np.abs(scores).max() / min_effect, 1), STEP))
    shifts = min_effect * STEP ** np.arange(lowest, highest + 1)
    ladder = np.concatenate([[0], shifts, -shifts])
    means = np.outer(np.sqrt(np.median(errors[np.isfinite(errors)]) / errors), ladder)
    variances = 1 + (WIDTH * means) ** 2
    logs = -((scores[:, None] - means) ** 2 / variances + np.log(variances)) / 2
    logs -= logs.max(axis=1, keepdims=True)
    densities = np.exp(np.maximum(logs, -60))  # Numbers near underflow are slow.
    return Kernels(densities, np.sign(ladder) * (np.abs(ladder) >= min_effect))


def fit_posterior(animal: Kernels, human: Kernels) -> np.ndarray:
    """The 9 × genes posterior. The kernels are fixed, so the likelihood has a single peak."""
    blocks = [np.outer(animal.signs == a, human.signs == h) for a, h in SIGNS]
    weights = np.mean([block / block.sum() for block in blocks], axis=0)
    # One more imagined gene, spread over all categories, so that none is ever ruled out.
    imagined = weights + UNCHANGED_BEFOREHAND * blocks[0] / blocks[0].sum()
    before = -np.inf
    for _ in range(MOST_STEPS):
        density = _mixture_density(animal, weights, human)
        # The E step and the M step together: how many genes each pair of kernels explains.
        counts = weights * (animal.densities.T @ (human.densities / density[:, None])) + imagined
        weights = counts / counts.sum()
        now = np.log(density).mean()
        if abs(now - before) < TOLERANCE:
            break
        before = now
    joint = np.array([_mixture_density(animal, weights * block, human) for block in blocks])
    return joint / joint.sum(axis=0)


def signs_fit(pairs: pd.DataFrame, categories: int | np.ndarray) -> np.ndarray:
    """Whether each gene's two effects have the signs that its category asks for."""
    signs = SIGNS[categories]
    return ((signs == 0) | (signs == np.sign(pairs[SPECIES].to_numpy()))).all(axis=1)


def describe_genes(pairs: pd.DataFrame, posterior: np.ndarray) -> pd.DataFrame:
    """The effects, with each gene's likeliest `category`, its `probability` and its `meaning`."""
    categories = posterior.argmax(axis=0)
    meanings = np.array(MEANINGS)[categories]
    return pairs.assign(category=categories, probability=posterior.max(axis=0), meaning=meanings)


def _mixture_density(animal: Kernels, weights: np.ndarray, human: Kernels) -> np.ndarray:
    return np.einsum("gk,gk->g", animal.densities @ weights, human.densities)


def _doubted(scores: pd.Series, inflation: float, doubt: float) -> np.ndarray:
    """The scores, if shared noise has widened them all, and moved them all by up to one error."""
    shift = np.clip(scores.median(), -1, 1)
    return (scores.to_numpy() - doubt * shift) / inflation**doubt


def _inflation_of(scores: pd.Series) -> float:
    spread = scores[scores != 0].abs().median() / MEDIAN_OF_ABSOLUTE_NORMAL
    return float(np.clip(spread, 1, MOST_INFLATION))


def _components(genes: pd.DataFrame, posterior: np.ndarray) -> pd.DataFrame:
    """Each category's weight, and the means, spreads and correlation of its genes' effects."""
    groups = genes.groupby("category")[SPECIES]
    correlations = groups.corr(min_periods=3).xs("animal", level=1)["human"]
    table = pd.concat([groups.mean(), groups.std(), correlations], axis=1)
    table = table.reindex(pd.RangeIndex(N_CATEGORIES, name="category"))
    table.insert(0, "weight", posterior.mean(axis=1))
    return table.set_axis(PARAMETERS, axis=1)


def _errors(effects: pd.DataFrame | ArrayLike, species: str) -> np.ndarray:
    table, column = pd.DataFrame(effects), f"{species}_se"
    if column not in table:
        raise InputError(
            f"The {species}'s effects have no standard errors, and without them a noisy gene or a "
            f"chance imbalance between the groups looks just like a change. Add a column {column} "
            "or, in a file, the unadjusted P values; or give the expression. To study the paper's "
            "model, which takes bare effects, use --min-effect 0."
        )
    errors = table[column].to_numpy(dtype=float, na_value=np.nan)
    if not (errors > 0).all():
        lacking = name_some(table.index[~(errors > 0)])
        raise InputError(f"{column} must be above 0, but isn't for {lacking}.")
    return errors
