"""TCGA's barcodes, such as TCGA-FF-8041-01A: a patient's, then the type of the sample."""

import re

import numpy as np
import pandas as pd

from lymphlib.errors import counted, name_some

# R writes dots for the dashes. Types 01 to 09 are tumours, and 10 to 29 normals and controls.
BARCODE = re.compile(r"(?P<patient>TCGA[-._]\w\w[-._]\w{4})[-._](?P<type>[012]\d)(?!\d)", re.I)


def patient_of(sample: str) -> str | None:
    """The patient, if this is a sample's barcode."""
    found = BARCODE.match(sample)
    return re.sub("[._]", "-", found["patient"].upper()) if found else None


def is_normal(sample: str) -> bool:
    """Whether this is the barcode of a normal or a control sample."""
    found = BARCODE.match(sample)
    return found is not None and found["type"] >= "10"


def stems(sample: str) -> list[str]:
    """The barcodes of an aliquot's analyte, vial and sample; and of a tumour's patient."""
    lengths = [20, 16, 15] if is_normal(sample) else [20, 16, 15, 12]
    return [sample[:length] for length in lengths] if BARCODE.match(sample) else []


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
            f"{'Left out' if tumours_only else 'Kept'} {counted(normal.sum(), 'normal sample')}, "
            f"known by TCGA's barcodes: {name_some(samples[normal], 2)}."
        )
    return ~(normal & tumours_only)
