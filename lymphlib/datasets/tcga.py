"""The Cancer Genome Atlas: copy-number segments of 48 DLBCL tumours."""

import pandas as pd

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
