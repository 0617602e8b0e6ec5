"""TCGA's barcodes, such as TCGA-FF-8041-01A: a patient's, then the type of the sample."""

import re

import numpy as np
import pandas as pd

from lymphlib.errors import name_some

# R writes dots for the dashes. Types 01 to 09 are tumours, and 10 to 29 normals and controls.
BARCODE = re.compile(r"(?P<patient>TCGA[-._]\w\w[-._]\w{4})[-._](?P<type>[012]\d)(?!\d)", re.I)


def tumours_patient(sample: str) -> str | None:
    """The patient, if this is the barcode of a tumour."""
    found = BARCODE.match(sample)
    return found["patient"] if found and found["type"] < "10" else None


def is_normal(sample: str) -> bool:
    """Whether this is the barcode of a normal or a control sample."""
    return bool(BARCODE.match(sample)) and not tumours_patient(sample)


def tissues(samples: pd.Index) -> pd.DataFrame:
    """A column `tissue` that says tumour or normal; or no column, if no sample is a normal."""
    normal = list(map(is_normal, samples))
    columns = {"tissue": np.where(normal, "normal", "tumour")} if any(normal) else {}
    return pd.DataFrame(columns, samples)


def samples_to_keep(samples: pd.Index, tumours_only: bool, notes: list[str]) -> np.ndarray:
    """Which samples count. A note names the normals, whether they are kept or not."""
    normal = np.array(list(map(is_normal, samples)), dtype=bool)
    if normal.any():
        notes.append(
            f"{'Left out' if tumours_only else 'Kept'} {normal.sum():,} normal sample(s), known by "
            f"their TCGA barcodes: {name_some(samples[normal], 2)}."
        )
    return ~(normal & tumours_only)
