"""The paper's nine categories, from a mixture that allows for each gene's own noise.

This is our model, not the paper's. An effect becomes a *score*: the effect over its standard
error. In each species, scores are a mixture of fixed normal *kernels*. Those at zero stand for
unchanged genes, and a ladder of them on either side for genes that go up or down. EM finds the
weight of every pair of kernels, one from each species, and a category is a block of such pairs.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, name_some
from lymphlib.mixture.categories import MEANINGS, N_CATEGORIES, PARAMETERS, SIGNS, SPECIES
from lymphlib.mixture.checks import as_effects, informative_pairs, typical_noise
from lymphlib.stats.result import Result

SURE = 0.9
# A changed kernel must explain its genes this many times better than noise does, to keep them.
BENEFIT_OF_DOUBT = 1.3
# Where only a table's errors are known: a wider spread than this is taken for real change.
MOST_INFLATION = 1.5
MEDIAN_OF_ABSOLUTE_NORMAL = 0.6745
LARGEST_SCORE = 40.0  # Larger ones are no surer, and would only lengthen the ladder.
SHIFT_STEP, NOISE_STEP = 1.3, 1.6  # The ratios of neighbouring kernels' means, and of their widths.
TOLERANCE, MOST_STEPS = 1e-6, 5000


@dataclass(frozen=True, repr=False, eq=False)
class GeneCategories(Result):
    """What `categorise_genes` found.

    `genes` has each gene's two effects, its `category`, that category's `probability`, and its
    `meaning` in words. `components` describes each category as `TwoSpeciesMixture.summary` does.
    `inflation` is the factor by which each species' errors were widened, if it had any.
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
    """One species' kernels: the genes × kernels densities, and the sign of each kernel's mean."""

    densities: np.ndarray
    signs: np.ndarray


def categorise_genes(
    effects: pd.DataFrame | ArrayLike,
    *,
    min_effect: float = 2.0,
    inflation: dict[str, float] | None = None,
) -> GeneCategories:
    """Sort genes into the nine categories, weighing each effect by its noise.

    No gene gets a category that its signs contradict. And a species has genes that go up, or
    down, only if at least one of them does so with a probability of 0.9.

    Parameters
    ----------
    effects
        The columns `animal` and `human`, and their standard errors as `animal_se` and `human_se`.
        Without errors, a species' noise may differ from gene to gene. A change must then stand
        out from the median gene by more than any such noise: as a cluster of genes, or by
        agreeing with the other species.
    min_effect
        The least true effect of a changed gene, in units of its noise.
    inflation
        By species, the factor by which to widen the errors: see `chance_inflation`. By default it
        is judged from the median score, and is at most 1.5.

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
    given = pd.DataFrame(effects)
    pairs = as_effects(effects)
    in_units, units = informative_pairs(pairs)
    kernels, widened = [], {}
    for species, informative in zip(SPECIES, (in_units * units).T, strict=True):
        values = pairs[species].to_numpy()
        if f"{species}_se" in given:
            scores = values / _positive(given[f"{species}_se"])
            widened[species] = (inflation or {}).get(species) or _inflation_of(scores)
            scores = np.clip(scores / widened[species], -LARGEST_SCORE, LARGEST_SCORE)
            kernels.append(make_kernels(scores, np.sign(values), np.ones(1), min_effect))
        else:
            # A shift of all genes is a difference between the arrays, and no gene's own change.
            shift = np.median(informative)
            scores = (values - shift) / typical_noise(informative - shift)
            widths = _ladder(1 / NOISE_STEP, np.abs(scores).max(), NOISE_STEP)
            kernels.append(make_kernels(scores, np.sign(values), widths, min_effect))

    posterior = fit_posterior(*kernels)
    shown = [_directions_shown(kernels[at], posterior, SIGNS[:, at]) for at in range(2)]
    if any(len(kept.signs) < len(tried.signs) for kept, tried in zip(shown, kernels, strict=True)):
        posterior = fit_posterior(*shown)
    return GeneCategories(describe_genes(pairs, posterior), _components(pairs, posterior), widened)


def make_kernels(
    scores: np.ndarray, signs: np.ndarray, noise_widths: np.ndarray, min_effect: float
) -> Kernels:
    """The density of each score under each kernel, up to a factor per gene.

    A gene has none under a kernel that contradicts its score, or the sign of its effect.
    """
    shifts = _ladder(min_effect, np.abs(scores).max(), SHIFT_STEP)
    shift_widths = np.maximum(1, (SHIFT_STEP - 1) / 2 * shifts)  # So that neighbours overlap.
    means = np.concatenate([np.zeros_like(noise_widths), shifts, -shifts])
    widths = np.concatenate([noise_widths, shift_widths, shift_widths])
    # The floor leaves every gene some place among the unchanged, however far out it lies.
    exponents = np.maximum(-(((scores[:, None] - means) / widths) ** 2) / 2, -200)
    densities = np.exp(exponents) / widths
    densities[:, means != 0] /= BENEFIT_OF_DOUBT
    directions = np.where(np.sign(scores) == signs, signs, 0)
    right_side = (means == 0) | (means * directions[:, None] > 0)
    return Kernels(densities * right_side, np.sign(means))


def fit_posterior(animal: Kernels, human: Kernels) -> np.ndarray:
    """The 9 × genes posterior. The kernels are fixed, so the likelihood has a single peak."""
    # One imagined gene per pair of noise kernels, so that a lone outlier can be noise.
    imagined = np.outer(animal.signs == 0, human.signs == 0)
    weights = np.full(imagined.shape, 1 / imagined.size)
    before = -np.inf
    for _ in range(MOST_STEPS):
        density = _mixture_density(animal, weights, human)
        # The E step and the M step together: how many genes each pair of kernels explains.
        counts = weights * (animal.densities.T @ (human.densities / density[:, None])) + imagined
        weights = np.maximum(counts / counts.sum(), 1e-30)  # Numbers near underflow are slow.
        now = np.log(density).mean()
        if abs(now - before) < TOLERANCE:
            break
        before = now
    blocks = [np.outer(animal.signs == a, human.signs == h) for a, h in SIGNS]
    joint = np.array([_mixture_density(animal, weights * block, human) for block in blocks])
    return joint / joint.sum(axis=0)


def describe_genes(pairs: pd.DataFrame, posterior: np.ndarray) -> pd.DataFrame:
    """The effects, with each gene's likeliest `category`, its `probability` and its `meaning`."""
    categories = posterior.argmax(axis=0)
    meanings = np.array(MEANINGS)[categories]
    return pairs.assign(category=categories, probability=posterior.max(axis=0), meaning=meanings)


def _mixture_density(animal: Kernels, weights: np.ndarray, human: Kernels) -> np.ndarray:
    return np.einsum("gk,gk->g", animal.densities @ weights, human.densities)


def _directions_shown(kernels: Kernels, posterior: np.ndarray, signs: np.ndarray) -> Kernels:
    """The kernels, without those of a direction in which no gene surely moves."""
    shown = [sign for sign in (1, -1) if posterior[signs == sign].sum(axis=0).max() >= SURE]
    kept = np.isin(kernels.signs, [0, *shown])
    return Kernels(kernels.densities[:, kept], kernels.signs[kept])


def _components(pairs: pd.DataFrame, posterior: np.ndarray) -> pd.DataFrame:
    """Each category's weight, and the means, spreads and correlation of its genes' effects."""
    groups = pairs.groupby(posterior.argmax(axis=0))
    correlations = groups.corr(min_periods=3).xs("animal", level=1)["human"]
    table = pd.concat([groups.mean(), groups.std(), correlations], axis=1)
    table = table.reindex(pd.RangeIndex(N_CATEGORIES, name="category"))
    table.insert(0, "weight", posterior.mean(axis=1))
    return table.set_axis(PARAMETERS, axis=1)


def _ladder(first: float, last: float, step: float) -> np.ndarray:
    """Values that grow by `step` times, from `first` until they pass `last`."""
    return first * step ** np.arange(np.log(max(last / first, 1)) / np.log(step) + 1)


def _inflation_of(scores: np.ndarray) -> float:
    spread = np.median(np.abs(scores[scores != 0])) / MEDIAN_OF_ABSOLUTE_NORMAL
    return float(np.clip(spread, 1, MOST_INFLATION))


def _positive(errors: pd.Series) -> np.ndarray:
    values = errors.to_numpy(dtype=float, na_value=np.nan)
    if not (values > 0).all():
        lacking = name_some(errors.index[~(values > 0)])
        raise InputError(f"{errors.name} must be above 0, but isn't for {lacking}.")
    return values
