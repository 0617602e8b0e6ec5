"""Formats that people bring and that hold no table for us, known by how they start."""

import re

from lymphlib.errors import InputError

EXPORT = "Export its table as CSV."
RAW = "These are raw data: give the table of expression or of calls that was made from them."
UNREAD = {
    rb"\^(DATABASE|SERIES|SAMPLE|DATASET) =": (
        "a GEO SOFT file",
        "Give the series' file that ends in _series_matrix.txt.gz.",
    ),
    rb"\^(PLATFORM =|Annotation)": ("a GEO platform", "It names probes: give it as --annotation."),
    rb"##fileformat=VCF": ("a VCF file", "Convert it to a MAF, or to a list of sample and gene."),
    rb"%%MatrixMarket": ("a Matrix Market file, which has no names", EXPORT),
    rb"\x89HDF": ("an HDF5 file", "Open an .h5ad in Python, and pass on the AnnData object."),
    rb"\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0\x01": ("an Affymetrix CEL file", RAW),
    rb"BAM\x01|CRAM[\x01-\x04]|@HD\t|@\S+.*\n[ACGTN]{20}": ("a file of sequencing reads", RAW),
    rb"<Header>": ("one lane's RCC file", "Give nSolver's table of all samples."),
    rb"RD[ABX]\d\n|X\n\0\0\0[\x02\x03]": ("R data", "End its name in .rds or .rda."),
    rb"PAR1[\x15]|ARROW1": ("a Parquet or Arrow file", EXPORT),
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!|(?s:.{257})ustar": ("an archive", "Unpack it."),
    rb"\x89PNG|\xff\xd8\xff": ("a picture", EXPORT),
    rb"%PDF": ("a PDF", EXPORT),
    rb"\s*<(?i:!doctype|html|\?xml)": ("a web page or XML", "If a download failed, try it again."),
    rb"\s*[\[{]\s*[\[{\"]": ("a JSON file", EXPORT),
    rb"version https://git-lfs": ("a Git LFS pointer", "Fetch the real file with git lfs pull."),
}


def refuse_unread(start: bytes, name: str) -> None:
    """Say what a file is, if its first bytes show a format that we don't read."""
    for signature, (what, cure) in UNREAD.items():
        if re.match(signature, start):
            raise InputError(f"{name} is {what}, not a table. {cure}")
