"""Expression with a row per sample and gene, as R's `pivot_longer` and pandas' `melt` write it.

A column is handled as its codes: 0 wherever it holds its first name, 1 for its second, and so on.
"""

from functools import reduce

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.io.expression.draft import Draft
from lymphlib.io.expression.scales import CT_HEADER
from lymphlib.io.tables.cells import header_key, is_number
from lymphlib.io.tables.columns import check_value_count
from lymphlib.io.tables.features import are_among
from lymphlib.io.tables.names import count_genes, gene_merit, is_descriptive, names_samples

MOST_MEASURES = 20  # Columns of numbers, such as a count and a TPM. Wider tables hold samples.
LEAST_FILLED = 0.75  # Of all pairs of a gene and a sample, unless a header names the samples.
Codes = dict[str, np.ndarray]


def widen(draft: Draft) -> None:
    """Give a long table a column per sample. Any other table is left as it is.

    Left long, its rows would pass for one sample's probes, and all patients would be averaged.
    """
    if draft.genes_in or count_genes(draft.table.columns) > 1:
        return
    text = dict(draft.text.items())
    numbers = dict(draft.table.items()) if draft.table.shape[1] <= MOST_MEASURES else {}
    for header in list(filter(names_samples, numbers)) if len(numbers) > 1 else []:
        if (numbers[header] % 1 == 0).all():
            text[header] = numbers.pop(header).astype(int).astype(str)
    codes = {header: _codes(cells) for header, cells in text.items()}
    stated = list(pd.Index(text)[are_among(list(text), draft.hints.sample_column)])
    keys = [header for header in text if _recurs(codes[header]) and header not in stated]
    if not keys:
        return
    merits = {header: _merit(header, _names([text[header]], codes[header])) for header in text}
    keys = [key for key in keys if any(merits[key]) or not is_descriptive(key)]
    plausible = [header for header in text if any(merits[header])]
    if not set(keys).intersection(plausible or keys):  # The genes' names don't recur.
        return
    gene = max(keys, key=merits.__getitem__)
    keys.sort(key=lambda key: (names_samples(key), codes[key].max()), reverse=True)
    crossing = [key for key in keys if key != gene and _crosses(codes[gene], codes[key], key)]
    sample = stated or crossing[:1]
    if not sample and any(merits[gene]):
        _ask_about_repeats(draft.name, codes[gene], text | numbers)
    if not sample or not (numbers or any(merits[gene])):
        return
    genes, samples = codes.pop(gene), reduce(_joined, map(codes.pop, sample))
    if stated and _follows(genes, samples):  # Each sample has one row, and `gene` is a trait.
        return
    if not numbers:
        raise InputError(
            f"{draft.name} has a row of each gene for each {sample[0]}. Keep the rows of one, or "
            f"combine them with --ignore '{sample[0]}'."
        )
    # A column such as logFC was read as text for its name, but it could be the one that is meant.
    worded = [h for h in codes if any(is_number(c) and not c.isdigit() for c in text[h][:20])]
    measures = [*numbers, *worded]
    if len(measures) > 1:
        codes |= {header: _codes(values) for header, values in numbers.items()}
    measure = _measure(draft, measures, codes, genes, samples)
    draft.notes.append(
        f"The table is long: its column {gene} names the genes, {' and '.join(sample)} the "
        f"samples, and {measure} holds the expression."
    )
    codes.pop(measure, None)
    draft.note_unused(codes)
    rows = _rows(genes, samples, codes, sample[0], draft.name)
    names = _names([text[header] for header in sample], samples)
    check_value_count((rows.max() + 1) * len(names), draft.name)
    values = np.full((rows.max() + 1, len(names)), np.nan)
    values[rows, samples] = numbers[measure]
    draft.table = pd.DataFrame(values, columns=names, copy=False)
    draft.text = pd.DataFrame({gene: _names([text[gene]], rows)})
    draft.corner, draft.genes_in = measure, "rows"


def _merit(header: str, names: list[str]) -> tuple[bool, ...]:
    return *gene_merit(header, names), count_genes(names) > 0


def _crosses(genes: np.ndarray, other: np.ndarray, header: str) -> bool:
    """Whether each gene recurs under the names of `other`, which then can't describe genes."""
    if names_samples(header) and header_key(header) != "id":
        return not _follows(other, genes)
    # A mark such as present or absent crosses many genes by chance, but not all.
    filled = LEAST_FILLED if other.max() > 2 else 1
    return _joined(genes, other).max() + 1 >= filled * (genes.max() + 1) * (other.max() + 1)


def _ask_about_repeats(name: str, genes: np.ndarray, columns: dict[str, pd.Series]) -> None:
    """A few names or numbers that tell all of each gene's rows apart may be samples'."""
    for header, cells in columns.items():
        other = _codes(cells)
        are_few = _recurs(other) and (genes.max() + 1) * (other.max() + 1) <= 4 * len(genes)
        if are_few and _joined(genes, other).max() + 1 == len(genes):
            raise InputError(
                f"In {name}, {header} tells the rows of one gene apart. If it names samples, give "
                f"--sample-column '{header}'. If not, give --ignore '{header}'."
            )


def _measure(
    draft: Draft, headers: list[str], codes: Codes, genes: np.ndarray, samples: np.ndarray
) -> str:
    """The column of expression. One with a single value for each sample or each gene is a trait."""
    found = list(pd.Index(headers)[are_among(headers, draft.hints.value_column)]) or headers
    if len(found) > 1:
        found = [h for h in found if not (_follows(codes[h], samples) or _follows(codes[h], genes))]
    # A qPCR machine puts wells, means and errors beside its Ct.
    cts = [match for match in map(CT_HEADER.fullmatch, found) if match]
    if cts and not any(match["difference"] for match in cts):
        return cts[0].string
    if len(found) != 1 or found[0] not in draft.table:
        raise InputError(
            f"{draft.name} has a row per sample and gene, but several columns of numbers: "
            f"{name_some(headers)}. Say which is the expression with --value-column."
        )
    return found[0]


def _rows(
    genes: np.ndarray, samples: np.ndarray, others: Codes, sample: str, name: str
) -> np.ndarray:
    """Each line's row in the wide table. A gene's second probe in a sample gets a second row."""
    pairs = genes * (samples.max() + 1) + samples
    if np.diff(np.sort(pairs)).all():
        return genes
    others = {header: codes for header, codes in others.items() if _recurs(codes)}
    probes = [codes for codes in others.values() if _follows(genes, codes)]
    cells = reduce(_joined, probes, _joined(genes, samples))
    apart = [header for header, codes in others.items() if not _follows(codes, cells)]
    if apart:
        ignore = " ".join(f"--ignore '{header}'" for header in apart)
        cure = f"give {ignore}" if np.ptp(np.bincount(cells)) == 0 else "average them in the file"
        raise InputError(
            f"In {name}, rows of one gene and one {sample} differ in {name_some(apart)}. If they "
            f"are different samples, give --sample-column '{sample}' --sample-column '{apart[0]}'. "
            f"If they are replicates, {cure}."
        )
    return _joined(pd.Series(pairs).groupby(pairs).cumcount().to_numpy(), genes)


def _codes(cells: pd.Series | np.ndarray) -> np.ndarray:
    # A gap among numbers gets a code too. Text has none, which spares a search for them.
    return pd.factorize(cells, use_na_sentinel=cells.dtype == object)[0]


def _recurs(codes: np.ndarray) -> bool:
    return 2 <= codes.max() + 1 <= LEAST_FILLED * len(codes)


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A code for each row's pair of names."""
    return _codes(first * (second.max() + 1) + second)


def _a_row_of_each(codes: np.ndarray) -> np.ndarray:
    rows = np.empty(codes.max() + 1, dtype=int)
    rows[codes] = np.arange(len(codes))
    return rows


def _follows(column: np.ndarray, other: np.ndarray) -> bool:
    """Whether each name of `other` always stands beside the same name of `column`."""
    return bool((column[_a_row_of_each(other)][other] == column).all())


def _names(columns: list[pd.Series], codes: np.ndarray) -> list[str]:
    """What each code stands for in these columns."""
    rows = _a_row_of_each(codes)
    return list(map(" ".join, zip(*(column.iloc[rows] for column in columns), strict=True)))
