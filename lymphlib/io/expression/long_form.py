"""Expression with a row per sample and gene, as R's `pivot_longer` and pandas' `melt` write it."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.expression.hints import Hints
from lymphlib.io.expression.matrix import Matrix
from lymphlib.io.expression.scales import names_ct, names_ct_difference
from lymphlib.io.tables.cells import header_key, is_number
from lymphlib.io.tables.columns import check_value_count
from lymphlib.io.tables.features import Names
from lymphlib.io.tables.names import (
    are_among,
    count_genes,
    is_descriptive,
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
        codes, names = pd.factorize(cells, use_na_sentinel=False)
        return cls(
            header, codes, [name if isinstance(name, str) else f"{name:.15g}" for name in names]
        )

    @property
    def recurs(self) -> bool:
        return 2 <= len(self.names) <= LEAST_FILLED * len(self.codes)

    @property
    def has_decimals(self) -> bool:
        return any(is_number(name) and not name.isdigit() for name in self.names[:20])

    def is_among(self, wanted: Names) -> bool:
        return bool(are_among([self.header], wanted).any())

    def follows(self, other: "Key") -> bool:
        """Whether each of the other column's names always stands beside the same one of these."""
        beside = np.empty(len(other.names), dtype=int)
        beside[other.codes] = self.codes
        return bool((beside[other.codes] == self.codes).all())

    def joined(self, other: "Key") -> "Key":
        """The two columns as one, with a space between their names."""
        codes, pairs = pd.factorize(self.with_each(other))
        ours, theirs = np.divmod(pairs, len(other.names))
        names = [f"{self.names[a]} {other.names[b]}" for a, b in zip(ours, theirs, strict=True)]
        return Key(f"{self.header} and {other.header}", codes, names)

    def with_each(self, other: "Key") -> np.ndarray:
        """A code for each row's pair of names."""
        return self.codes * len(other.names) + other.codes


def widen(matrix: Matrix, hints: Hints, name: str) -> Matrix:
    """A long table with a column per sample. Any other table is returned as it is.

    Left long, its rows would pass for one sample's probes, and all patients would be averaged.
    """
    if matrix.genes_in or count_genes(matrix.columns) > 1:
        return matrix
    headers = [*map(str, matrix.text), *matrix.columns]
    is_narrow = len(matrix.columns) <= MOST_MEASURES
    text = [Key.of(str(header), cells) for header, cells in matrix.text.items()]
    numbers = dict(zip(matrix.columns, matrix.values.T, strict=True)) if is_narrow else {}
    for header in list(numbers) if len(numbers) > 1 else []:
        if names_samples(header) and (numbers[header] % 1 == 0).all():
            text.append(Key.of(header, numbers.pop(header)))
    text = [key for key in text if not key.is_among(hints.ignore)]
    roles = _genes_and_samples(text, hints)
    if roles is None or not (is_narrow or any(_gene_merit(roles[0]))):
        return matrix
    genes, samples, used = roles
    if not is_narrow:
        raise InputError(
            f"{name} has a row of each gene for each {samples.header}. Keep the rows of one, or "
            f"combine them with --ignore '{samples.header}'."
        )
    others = [key for key in text if key.header not in used]
    measure = _measure(numbers, others, genes, samples, hints, name)
    whole = [h for h, values in numbers.items() if h != measure and (values % 1 == 0).all()]
    others += [Key.of(header, numbers[header]) for header in whole]
    rows, row_genes = _rows(genes, samples, others, name)
    check_value_count(len(row_genes) * len(samples.names), name)
    values = np.full((len(row_genes), len(samples.names)), np.nan)
    values[rows, samples.codes] = numbers[measure]

    notes = [
        f"The table is long: the column {genes.header} names the genes, {samples.header} the "
        f"samples, and {measure} holds the expression."
    ]
    unused = [header for header in headers if header and header not in [*used, measure]]
    if unused:
        notes.append(f"Set aside what isn't expression: {name_some(unused, 12)}.")
    return replace(
        matrix,
        values=values,
        columns=samples.names,
        text=pd.DataFrame({genes.header: np.array(genes.names, dtype=object)[row_genes]}),
        notes=[*matrix.notes, *notes],
        starts_with_names=True,
        measure=measure,
        used=tuple(headers),
    )


def _genes_and_samples(text: list[Key], hints: Hints) -> tuple[Key, Key, list[str]] | None:
    """The genes, the samples and their headers; or None, if the table is not long."""
    stated = [key for key in text if key.is_among(hints.sample_column)]
    keys = [
        key for key in text if key.recurs and key not in stated and not is_descriptive(key.header)
    ]
    if not keys:
        return None
    genes = max(keys, key=_gene_merit)
    if stated:
        samples = reduce(Key.joined, stated)
        used = [key.header for key in [genes, *stated]]
        return (genes, samples, used) if samples.recurs and not genes.follows(samples) else None
    keys.sort(key=lambda key: (names_samples(key.header), len(key.names)), reverse=True)
    for key in keys:
        if key is not genes and _crosses(genes, key):
            return genes, key, [genes.header, key.header]
    return None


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
        return not other.follows(genes)
    # A mark such as present or absent crosses many genes by chance, but not all.
    filled = LEAST_FILLED if len(other.names) > 3 else 1
    n_pairs = 1 + np.count_nonzero(np.diff(np.sort(genes.with_each(other))))
    return bool(n_pairs >= filled * len(genes.names) * len(other.names))


def _measure(
    numbers: dict[str, np.ndarray],
    text: list[Key],
    genes: Key,
    samples: Key,
    hints: Hints,
    name: str,
) -> str:
    """The column of expression. One with a single value for each sample or each gene is a trait."""
    found = list(numbers)
    if hints.value_column and are_among(found, hints.value_column).any():
        return found[are_among(found, hints.value_column).argmax()]
    # A column such as logFC was read as text for its name, but it could be the one that is meant.
    worded = [key for key in text if key.has_decimals]
    if len(found) + len(worded) == 1:
        return found[0]
    columns = [*(Key.of(header, values) for header, values in numbers.items()), *worded]
    found = [c.header for c in columns if not c.follows(samples) and not c.follows(genes)]
    # A qPCR machine puts wells, means and errors beside its Ct.
    cts = list(filter(names_ct, found))
    if cts and not any(map(names_ct_difference, found)):
        return cts[0]
    if len(found) != 1 or found[0] not in numbers:
        headers = name_some(column.header for column in columns)
        raise InputError(
            f"{name} has a row per sample and gene, but several columns of numbers: {headers}. "
            "Say which is the expression with --value-column."
        )
    return found[0]


def _rows(genes: Key, samples: Key, others: list[Key], name: str) -> tuple[np.ndarray, np.ndarray]:
    """Each line's row, and each row's gene. A gene's second probe in a sample gets a second row."""
    pairs = genes.with_each(samples)
    if np.diff(np.sort(pairs)).all():
        return genes.codes, np.arange(len(genes.names))
    others = [key for key in others if key.recurs]
    probes = reduce(Key.joined, [key for key in others if genes.follows(key)], genes)
    cells = probes.joined(samples)
    apart = [key.header for key in others if not key.follows(cells)]
    if apart:
        is_even = np.ptp(np.bincount(cells.codes)) == 0
        ignore = " ".join(f"--ignore '{header}'" for header in apart)
        raise InputError(
            f"In {name}, rows of one gene and one {samples.header} differ in {name_some(apart)}. "
            f"If they are different samples, give --sample-column '{samples.header}' "
            f"--sample-column '{apart[0]}'. If they are replicates, "
            + (f"give {ignore} to combine them." if is_even else "combine them in the file.")
        )
    probe = pd.Series(pairs).groupby(pairs).cumcount().to_numpy()
    rows, of_gene = pd.factorize(probe * len(genes.names) + genes.codes)
    return rows, of_gene % len(genes.names)
