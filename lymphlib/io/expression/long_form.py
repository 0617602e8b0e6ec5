"""Expression with a row per sample and gene, as R's `pivot_longer` and pandas' `melt` write it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.expression.scales import names_ct
from lymphlib.io.tables.cells import header_key
from lymphlib.io.tables.columns import check_value_count
from lymphlib.io.tables.matrix import Matrix
from lymphlib.io.tables.names import (
    count_genes,
    is_descriptive,
    is_trait,
    names_genes,
    names_samples,
)

MOST_MEASURES = 20  # Columns of numbers, such as a count and a TPM. Wider tables hold samples.
LEAST_FILLED = 0.75  # Of all pairs of a gene and a sample, unless a header names the samples.


@dataclass(frozen=True, eq=False)
class Key:
    """A column of names that recur: each row holds ``names[codes[row]]``."""

    header: str
    codes: np.ndarray
    names: list[str]

    @classmethod
    def of(cls, header: str, cells: pd.Series | np.ndarray) -> "Key":
        codes, names = pd.factorize(cells)
        return cls(header, codes, list(map(str, names)))

    def with_each(self, other: "Key") -> np.ndarray:
        """A code for each row's pair of names."""
        return self.codes * len(other.names) + other.codes


def widen(matrix: Matrix, name: str) -> Matrix:
    """A long table with a column per sample. Any other table is returned as it is.

    Left long, its rows would pass for one sample's probes, and all patients would be averaged.
    """
    if len(matrix.columns) > MOST_MEASURES or matrix.genes_in:
        return matrix
    keys = [Key.of(str(h), cells) for h, cells in matrix.text.items() if not is_descriptive(h)]
    measures = {}
    for header, values in zip(matrix.columns, matrix.values.T, strict=True):
        if names_samples(header) and len(matrix.columns) > 1 and (values % 1 == 0).all():
            keys.append(Key.of(header, values.astype(np.int64)))
        else:
            measures[header] = values
    keys = [key for key in keys if 2 <= len(key.names) <= LEAST_FILLED * len(key.codes)]
    if len(keys) < 2:
        return matrix
    genes = max(keys, key=_gene_merit)
    others = [key for key in keys if key is not genes]
    others.sort(key=lambda key: (names_samples(key.header), len(key.names)), reverse=True)
    samples = next((key for key in others if _crosses(genes, key)), None)
    if samples is None:
        return matrix
    measure = _measure(list(measures), name)

    rows, row_genes = _rows(genes, samples)
    check_value_count(len(row_genes) * len(samples.names), name)
    values = np.full((len(row_genes), len(samples.names)), np.nan)
    values[rows, samples.codes] = measures[measure]
    note = f"Made a column of each {samples.header or 'sample'}, from the long form's {measure}."
    return replace(
        matrix,
        values=values,
        columns=samples.names,
        text=pd.DataFrame({genes.header: np.array(genes.names, dtype=object)[row_genes]}),
        notes=[*matrix.notes, note],
        starts_with_names=True,
        measure=measure,
    )


def _gene_merit(key: Key) -> tuple[bool, bool, bool]:
    """Known symbols go before known ids, and those before a telling header."""
    return (
        count_genes(key.names, ids=False) > 0,
        count_genes(key.names) > 0,
        names_genes(key.header),
    )


def _crosses(genes: Key, other: Key) -> bool:
    """Whether each gene recurs under the values of `other`, which then can't describe genes."""
    if names_samples(other.header) and header_key(other.header) != "id":
        one_of_each = np.empty(len(genes.names), dtype=int)
        one_of_each[genes.codes] = other.codes
        return bool((one_of_each[genes.codes] != other.codes).any())
    # A mark such as present or absent crosses many genes by chance, but not all.
    filled = LEAST_FILLED if len(other.names) > 3 else 1
    n_pairs = 1 + np.count_nonzero(np.diff(np.sort(genes.with_each(other))))
    return bool(n_pairs >= filled * len(genes.names) * len(other.names))


def _measure(headers: list[str], name: str) -> str:
    """The column of expression. A qPCR machine puts wells, means and errors beside its Ct."""
    cts = [header for header in headers if names_ct(header)]
    found = cts[:1] or [header for header in headers if not is_trait(header)] or headers
    if len(found) != 1:
        raise InputError(
            f"{name} has a row per sample and gene, but several columns of numbers: "
            f"{name_some(found)}. Keep only the expression."
        )
    return found[0]


def _rows(genes: Key, samples: Key) -> tuple[np.ndarray, np.ndarray]:
    """Each line's row, and each row's gene. A gene's second probe in a sample gets a second row."""
    pairs = genes.with_each(samples)
    if np.diff(np.sort(pairs)).all():
        return genes.codes, np.arange(len(genes.names))
    probe = pd.Series(pairs).groupby(pairs).cumcount().to_numpy()
    rows, of_gene = pd.factorize(probe * len(genes.names) + genes.codes)
    return rows, of_gene % len(genes.names)
