"""Gene sets of the Molecular Signatures Database, version 6.2, and of SignatureDB, by name."""

import pandas as pd

from lymphlib.datasets.registry import fetch
from lymphlib.errors import InputError, name_some
from lymphlib.io import read_gmt

MSIGDB = {
    "hallmark": "h.all",
    "literature": "c2.cgp",
    "reactome": "c2.cp.reactome",
    "go_process": "c5.bp",
    "go_function": "c5.mf",
    "go_component": "c5.cc",
}
COLLECTIONS = [*MSIGDB, "signaturedb"]


def load_gene_sets(*collections: str) -> dict[str, list[str]]:
    """Gene symbols by set, from the named collections; by default from MSigDB's six.

    Each needs one file, such as ``h.all.v6.2.symbols.gmt``: `hallmark` (``h.all``), `literature`
    (``c2.cgp``), `reactome` (``c2.cp.reactome``), `go_process` (``c5.bp``), `go_function`
    (``c5.mf``) and `go_component` (``c5.cc``). `signaturedb` is what `load_signatures` gives.
    """
    if unknown := [name for name in collections if name.lower() not in COLLECTIONS]:
        raise InputError(
            f"No collection {name_some(unknown)}: choose from {', '.join(COLLECTIONS)}."
        )
    sets: dict[str, list[str]] = {}
    for name in map(str.lower, collections or MSIGDB):
        if name in MSIGDB:
            sets |= read_gmt(fetch(f"{MSIGDB[name]}.v6.2.symbols.gmt"))
        else:
            sets |= load_signatures()
    return sets


def load_signatures() -> dict[str, list[str]]:
    """Gene symbols by signature, such as ``Proliferation_DLBCL`` and ``Lymph_node_DLBCL``.

    Needs ``SignatureDB_annotation_012422.xlsx``.
    """
    table = pd.read_excel(fetch("SignatureDB_annotation_012422.xlsx"), engine="calamine")
    table = table[table["Gene symbol"].map(lambda cell: isinstance(cell, str))]
    return table.groupby("Signature")["Gene symbol"].unique().map(list).to_dict()
