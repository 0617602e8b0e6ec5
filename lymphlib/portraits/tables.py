"""Checks that the steps share: tables of numbers, their labels, and the grid of a portrait."""

import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lymphlib.errors import InputError, counted, name_some, require_unique

Table: TypeAlias = pd.DataFrame | ArrayLike
BLOCK_VALUES = 2**19


def as_table(X: Table, *, gaps: bool = False, least_samples: int = 1) -> pd.DataFrame:
    """`X` as a labelled table of finite float64 values, without a copy where it already is one."""
    if not isinstance(X, pd.DataFrame) and np.ndim(X) != 2:
        raise InputError("Give a table with samples in rows. For one sample, use X.loc[[name]].")
    table = pd.DataFrame(X, copy=False)
    if len(table) < least_samples or table.shape[1] == 0:
        raise InputError(
            f"The table has {counted(len(table), 'sample')} and "
            f"{counted(table.shape[1], 'column')}; this step needs at least "
            f"{counted(least_samples, 'sample')}, in rows."
        )
    for what, labels in [("samples", table.index), ("genes", table.columns)]:
        if not labels.is_unique:  # An index remembers this, so most calls cost nothing.
            require_unique(labels, what, "Average or rename them.")
    kinds = table.dtypes.unique()
    wrong = [kind for kind in kinds if not pd.api.types.is_numeric_dtype(kind)]
    if wrong:
        text = table.columns[[kind in wrong for kind in table.dtypes]]
        raise InputError(f"These columns aren't numbers: {name_some(text)}.")
    values = table.to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(values).all():
        infinite = np.isinf(values).any(axis=0)
        if infinite.any():
            raise InputError(
                f"These columns hold infinite values: {name_some(table.columns[infinite])}. "
                "Was it the log of zero? Add a small constant before taking logs."
            )
        if not gaps:
            gappy = name_some(table.columns[np.isnan(values).any(axis=0)])
            raise InputError(f"These columns have gaps (NaN): {gappy}. Normaliser fills them.")
    return pd.DataFrame(values, table.index, table.columns, copy=False)


def estimator_input(
    X: Table, *, gaps: bool = False, least_samples: int = 1, least_genes: int = 1
) -> pd.DataFrame:
    """`as_table`, after scikit-learn's own check of whatever isn't a DataFrame."""
    from sklearn.utils.validation import check_array

    if not isinstance(X, pd.DataFrame | pd.Series):
        try:
            X = check_array(
                X, dtype=float, ensure_all_finite=False, ensure_min_features=least_genes
            )
        except ValueError as error:
            raise InputError(str(error)) from error
    return as_table(X, gaps=gaps, least_samples=least_samples)


def require_width(table: pd.DataFrame, n_genes: int, estimator: object) -> None:
    """Genes without names are matched by place, so all must be there. Worded as scikit-learn."""
    if table.shape[1] != n_genes:
        raise InputError(
            f"X has {table.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{n_genes} features as input."
        )


def positions(genes: pd.Index, table: pd.DataFrame) -> np.ndarray:
    """The column of each gene in `table`, or −1. The gene 596 and the gene "596" are the same."""
    if table.columns.equals(genes):
        return np.arange(len(genes))
    return table.columns.astype(str).get_indexer(genes.astype(str))


def blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Slices of rows that hold few enough values to stay in the processor's cache."""
    step = max(BLOCK_VALUES // max(n_columns, 1), 16)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def grid_size(n_nodes: int) -> int:
    """The side of the square grid that a portrait of `n_nodes` values fills."""
    size = math.isqrt(n_nodes)
    if size**2 != n_nodes:
        raise InputError(f"{n_nodes} values don't fill a square. Give portraits, not genes.")
    return size


def unit_rows(table: pd.DataFrame) -> np.ndarray:
    """Rows centred and scaled so that their dot products are Pearson's correlations."""
    values = table.to_numpy()
    flat = np.ptp(values, axis=1) == 0
    if flat.any():
        raise InputError(
            f"These are constant, so have no correlation: {name_some(table.index[flat])}."
        )
    centred = values - values.mean(axis=1, keepdims=True)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)
