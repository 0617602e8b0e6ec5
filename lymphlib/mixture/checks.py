"""What a table of effects must be like before the mixture sees it."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, name_some, require_unique
from lymphlib.mixture.categories import SPECIES

FEWEST_PAIRS = 50
LARGEST_EFFECT = 10_000  # In units of the noise. Far beyond it, fourth powers lose precision.
QUARTILE_OF_ABSOLUTE_NORMAL = 0.31863936396437514


def as_effects(effects: pd.DataFrame | ArrayLike) -> pd.DataFrame:
    """Finite numbers in the columns `animal` and `human`: found by name, or else by position."""
    if np.ndim(effects) != 2:
        raise InputError("The effects must be a table: a row per gene, and a column per species.")
    table = pd.DataFrame(effects)
    names = [str(name).casefold() for name in table.columns]
    if all(names.count(species) == 1 for species in SPECIES):
        table = table.iloc[:, [names.index(species) for species in SPECIES]]
    elif len(names) != 2:
        raise InputError(f"The effects need two columns, animal and human, not {name_some(names)}.")
    elif names[0] == "human" or names[1] == "animal":
        table = table.iloc[:, ::-1]
    try:
        values = table.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The effects must be numbers: {error}.") from error
    gaps = table.index[~np.isfinite(values).all(axis=1)]
    if len(gaps):
        raise InputError(f"An effect is missing or infinite for {name_some(gaps)}. Leave them out.")
    return pd.DataFrame(values, table.index, SPECIES)


def informative_pairs(effects: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The pairs to fit, in units of each species' noise, and those two units."""
    require_unique(effects.index, "genes")
    _require_enough(len(effects), "")
    values = effects.to_numpy()
    for species, column in zip(SPECIES, values.T, strict=True):
        if column.min() == column.max():
            raise InputError(
                f"Every {species} effect is {column[0]:g}, so there is nothing to fit."
            )
    kept = ~(_spike_at_zero(values[:, 0]) | _spike_at_zero(values[:, 1]))
    _require_enough(int(kept.sum()), " without an effect of exactly zero")
    noise = np.array([typical_noise(column) for column in values[kept].T])
    huge = effects.index[(np.abs(values) > LARGEST_EFFECT * noise).any(axis=1)]
    if len(huge):
        raise InputError(
            f"The effects of {name_some(huge)} are over {LARGEST_EFFECT:,} times the noise. "
            "Effects must be differences on a log scale."
        )
    return values[kept] / noise, noise


def _require_enough(count: int, which: str) -> None:
    if count < FEWEST_PAIRS:
        raise InputError(
            f"Too few pairs: there are {count}{which}, and nine components need {FEWEST_PAIRS}."
        )


def typical_noise(effects: np.ndarray) -> float:
    """The spread of unchanged genes, from the smallest effects, which few changed genes have."""
    sizes = np.abs(effects[effects != 0])
    if not len(sizes):
        raise InputError("No pair has an effect other than zero in both species.")
    return float(np.quantile(sizes, 0.25)) / QUARTILE_OF_ABSOLUTE_NORMAL


def _spike_at_zero(effects: np.ndarray) -> np.ndarray:
    """Exact zeros, if rounding can't explain so many. Category 0 would shrink onto them."""
    zeros = effects == 0
    if zeros.mean() > 0.01:
        commonest_other = np.unique(effects[~zeros], return_counts=True)[1].max()
        if zeros.sum() > 3 * commonest_other:
            return zeros
    return np.zeros_like(zeros)
