"""The Cancer Genome Atlas: copy number and RNA-seq of DLBCL tumours."""

from pathlib import Path

import pandas as pd

from lymphlib.datasets.cohort import Cohort
from lymphlib.datasets.formats import read_r_data
from lymphlib.io.tables import tcga


def load_tcga_segments(*, normals: bool = False) -> pd.DataFrame:
    """SNP array segments in hg19, with the columns of a SEG file. Chromosome 23 is X.

    `Segment_Mean` is a log2 ratio. With `normals`, the segments are those of the same patients'
    48 normal samples instead. Needs ``tcga_DLBC.CNV.rda``.
    """
    segments = read_r_data("tcga_DLBC.CNV.rda")["DLBC.CNV"].rename(columns=str)
    types = dict.fromkeys(["Chromosome", "Start", "End", "Num_Probes"], "int64")
    segments = segments.astype({"Sample": str, "Segment_Mean": "float64", **types})
    is_normal = segments["Sample"].map(tcga.is_normal)
    return segments[is_normal == normals].reset_index(drop=True)


def load_tcga_rnaseq() -> Cohort:
    """43 tumours of different patients × 20,531 genes: linear, upper-quartile normalised RNA-seq.

    `samples` has `subtype` for 38, as Schmitz and others (2018) called it with Wright's method.
    `features` has `symbol`. Needs ``tcga_dlbc_rnaseq_28.rda`` and ``tcga_dlbc_rnaseq_15.rda``.
    """
    parts = []
    for name in ["tcga_dlbc_rnaseq_28.rda", "tcga_dlbc_rnaseq_15.rda"]:
        table = read_r_data(name)["DLBC.rnaseq"]
        barcodes = pd.Index(table.pop("bcr_patient_barcode").astype(str), name="sample")
        genes = pd.Index(table.columns.map(str), name="feature")
        parts.append(pd.DataFrame(table.to_numpy(float), barcodes, genes))
    expression = pd.concat(parts)
    published = pd.read_csv(Path(__file__).with_name("tcga_subtypes.tsv"), sep="\t", comment="#")
    subtypes = published.set_index("patient")["subtype"].replace("Unclass", "Unclassified")
    patients = expression.index.to_series().str[: len("TCGA-FF-8041")]
    samples = patients.map(subtypes).to_frame("subtype")
    symbols = expression.columns.to_series().str.split("|").str[0]
    features = symbols.where(symbols != "?").to_frame("symbol")
    return Cohort("TCGA-DLBC", expression, samples, features)
