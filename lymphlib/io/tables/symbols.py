"""Repair gene symbols that a spreadsheet or a script has changed."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta

import pandas as pd

from lymphlib.errors import counted, name_some
from lymphlib.genes import match_symbols as match_symbols
from lymphlib.io.tables.names import COMMON_GENES, GENE_ID

MONTHS = {"mar": 3, "mrz": 3, "mär": 3, "sep": 9, "dec": 12, "dez": 12}
DATES = [
    re.compile(r"(?P<day>\d\d?)[-./ ]+(?P<month>[a-zä]{3})t?\.?([-./ ]+\d{2,4})?", re.I),
    re.compile(r"(?P<month>[a-zä]{3})[-./ ]+(?P<day>\d\d?)", re.I),
    re.compile(r"(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)([ T]00:00:00)?"),
    re.compile(r"(?P<day>\d\d?)[./](?P<month>\d\d?)[./](?P<year>20\d\d)"),
    re.compile(r"(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>20\d\d)"),
]
DAY_ZERO = date(1899, 12, 30)  # A spreadsheet's dates count from here.
DATED_GENES = (
    {(3, day): [f"MARCH{day}"] for day in range(3, 12)}
    | {(3, day): [f"MARC{day}", f"MARCH{day}"] for day in (1, 2)}
    | {(9, day): [f"SEPT{day}"] for day in range(1, 15)}
    | {(9, 15): ["SEP15"], (12, 1): ["DEC1"]}
)


def repair_symbols(names: Iterable[str]) -> tuple[list[str], list[str]]:
    """Undo a spreadsheet's dates, lower case and Ensembl versions. Also returns notes.

    >>> repair_symbols(["bcl6", "2-Sep", "ENSG00000113916.18"])[0]
    ['BCL6', 'SEPT2', 'ENSG00000113916']
    """
    names = list(names)
    lowered = any(name.islower() and name.upper() in COMMON_GENES for name in names)
    numbers_are_dates = 10 * sum(map(str.isdigit, names)) < len(names)
    repaired, restored = [], []
    unclear: Counter[str] = Counter()
    for name in names:
        if name.isalnum() and name.isupper():  # A symbol in plain capitals needs no repair.
            repaired.append(name)
            continue
        genes = _dated_genes(name, numbers_are_dates)
        if len(genes) == 1:
            restored.append(f"{name} to {genes[0]}")
            name = genes[0]
        elif genes:  # Two rows called 1-Mar are two genes, and must not be averaged.
            unclear[name] += 1
            name += f" ({unclear[name]})" if unclear[name] > 1 else ""
        elif name[:3].upper() == "ENS" and GENE_ID.fullmatch(name):
            name = without_version(name.upper())
        elif lowered and name.islower() and name[0].isalpha() and not GENE_ID.fullmatch(name):
            name = re.sub(r"(?<=[\dXY])ORF(?=\d)", "orf", name.upper())
        repaired.append(name)
    notes = ["Put lower-case symbols in capitals."] if lowered else []
    if restored:
        notes.append(f"Restored symbols that had become dates: {name_some(restored, 3)}.")
    if unclear:
        notes.append(f"Kept dates that could be one of several genes: {name_some(unclear, 3)}.")
    return repaired, notes


def name_repeats(genes: pd.Index) -> str:
    """The genes that occur more than once, for a note."""
    repeated = genes[genes.duplicated()].unique()
    return f"{counted(len(repeated), 'gene')}: {name_some(repeated, 3)}"


def without_version(name: str) -> str:
    """An Ensembl id without its version. Any other name is returned as it is."""
    return re.sub(r"\.\d+$", "", name) if name.startswith("ENS") else name


def _dated_genes(name: str, numbers_are_dates: bool) -> list[str]:
    """The symbols that a spreadsheet could have turned into this name."""
    if numbers_are_dates and len(name) == 5 and name.isdecimal():
        name = f"{DAY_ZERO + timedelta(int(name))}"
    if name.isalnum() or len(name) > 20 or not (name[:1].isdigit() or name[:3].lower() in MONTHS):
        return []
    days = set()
    for found in filter(None, (pattern.fullmatch(name) for pattern in DATES)):
        written = found["month"].lower()
        month = int(written) if written.isdigit() else MONTHS.get(written, 0)
        days.add((month, int(found["day"])))
        if int(found["day"]) == 1 and "year" in found.groupdict():
            days.add((month, int(found["year"]) - 2000))  # SEPT2 may also become September 2002.
    return [gene for day in days for gene in DATED_GENES.get(day, [])]
