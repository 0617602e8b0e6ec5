"""Recognise the predictor's genes under the names that tables give them."""

import csv
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.genes import LARGEST_LOG, average_repeats, name_parts

FEWEST_GENES = 5


def match_genes(names: Iterable[object]) -> pd.Series:
    """The predictor's gene for each name, or None.

    Knows symbols in any case, renamed symbols, Entrez and Ensembl ids, and Affymetrix HU6800
    and U133 probes. A name shared by several genes counts only for a gene with no other.

    >>> ll.predictor.match_genes(["irag2", "ENSG00000196549.10", "TP53"]).tolist()
    ['LRMP', 'MME', None]
    """
    names = list(names)
    genes = pd.Series(np.full(len(names), None), names, name="gene")
    texts = [str(name) for name in names]
    if all(text.isdigit() for text in texts) and {"1", "2", "3", "4"} <= set(texts):
        return genes  # These are positions, not Entrez ids.

    known = _identifiers()
    own, shared = {}, {}
    for position, parts in enumerate(map(name_parts, texts)):
        if known.keys().isdisjoint(parts):
            continue
        meanings = {known.get(part) for part in parts}
        ours = meanings - {None}
        if len(meanings) == 1:
            own[position] = ours.pop()
        elif len(ours) == 1:
            shared[position] = ours.pop()
    found = own | {position: gene for position, gene in shared.items() if gene not in own.values()}
    genes.iloc[list(found)] = list(found.values())
    return genes


def predictor_genes(
    X: pd.DataFrame, reference: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The patients, and the cohort that sets the scale, with one column for each usable gene.

    Without a reference, the patients are that cohort.
    """
    patients = _probes(X)
    cohort = patients if reference is None else _probes(reference)
    unusable = cohort.columns[~are_usable(cohort)]
    patients = patients.drop(columns=unusable, errors="ignore")
    cohort = cohort.drop(columns=unusable)

    # Probes of one gene differ in level, so only means over as many probes are comparable.
    patients_probes = Counter(patients.columns.get_level_values("gene"))
    cohorts_probes = Counter(cohort.columns.get_level_values("gene"))
    patients, cohort = _by_gene(patients), _by_gene(cohort)
    measured = patients.columns[patients.notna().any()]
    genes = [gene for gene in sorted(measured) if patients_probes[gene] == cohorts_probes[gene]]
    if len(genes) < FEWEST_GENES:
        shared = "" if reference is None else " in both the table and the reference"
        raise InputError(
            f"Only {len(genes)} of the predictor's genes are measured{shared}, and a call needs "
            f"{FEWEST_GENES}. Samples must be in rows, and the columns should name some of: "
            f"{', '.join(gene_names())}."
        )
    return patients[genes], cohort[genes]


def are_usable(cohort: pd.DataFrame) -> np.ndarray:
    """Which columns vary, and are measured in at least half of the samples."""
    values = cohort.to_numpy()
    varies = np.fmax.reduce(values, initial=-np.inf) > np.fmin.reduce(values, initial=np.inf)
    return varies & (np.isnan(values).mean(axis=0) <= 0.5)


def gene_names() -> list[str]:
    """The predictor's genes."""
    return sorted(set(_identifiers().values()))


def _by_gene(probes: pd.DataFrame) -> pd.DataFrame:
    return average_repeats(probes.droplevel("probe", axis=1))


def _probes(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of predictor genes, labelled by gene and by their number within it."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("Give a DataFrame with samples in rows and named genes in columns.")
    genes = match_genes(table.columns).reset_index(drop=True).dropna()
    genes = genes.loc[sorted(genes.index, key=lambda position: str(table.columns[position]))]
    try:
        values = table.iloc[:, genes.index].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"A predictor gene holds text where a number belongs: {error}.") from error
    if np.isinf(values).any():
        raise InputError("A predictor gene has infinite values, as from log(0). Use log2(x + 1).")
    if (np.abs(values) > LARGEST_LOG).any():
        raise InputError(
            f"Values reach {np.nanmax(np.abs(values)):,.0f}, so they are not logs. "
            "Take log2 first, or read the file with `read_expression`, which does."
        )
    labels = [genes, genes.groupby(genes).cumcount()]
    return pd.DataFrame(
        values, table.index, pd.MultiIndex.from_arrays(labels, names=["gene", "probe"])
    )


@cache
def _identifiers() -> dict[str, str]:
    lines = Path(__file__).with_name("genes.tsv").read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return {name.upper(): row["gene"] for row in rows for name in " ".join(row.values()).split()}
