"""Arm events from copy-number segments, as in a SEG file."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genome import ARM_EVENTS, CHROMOSOMES, arm_limits, chromosome_name
from lymphlib.io.events.calls import NOT_CALLED, EventCalls, seen_events
from lymphlib.io.tables.names import names_genes
from lymphlib.io.tables.table import Table

# The headers of DNAcopy, GISTIC, the GDC and others, in lower case and without punctuation.
HEADERS = {
    "tumour": "tumour tumor sample id sampleid samplename gdcaliquot gdcaliquotid aliquot aliquotid"
    " tumorsamplebarcode barcode patient patientid",
    "chromosome": "chromosome chrom chr",
    "start": "start locstart startposition startpos startbp",
    "end": "end locend endposition endpos endbp stop",
    "log2": "log2 segmentmean segmean segcn log2ratio meanlog2 logr",
}
MEASURES = ["start", "end", "log2"]
THRESHOLD, MIN_SHARE = 0.2, 0.5
OLDER_BUILD_SLACK = 5_000_000  # Chromosome 19 is 4.7 million bases longer in hg16 than in hg19.
MITOCHONDRIAL = ["M", "MT"]


def events_from_segments(
    segments: pd.DataFrame,
    *,
    genome: str,
    threshold: float = THRESHOLD,
    min_share: float = MIN_SHARE,
) -> pd.DataFrame:
    """A 0/1 table of tumours × arm events. Events that no tumour has are left out.

    Y and the short arms of 13, 14, 15, 21 and 22 are never called. X is taken as it stands,
    so its ratios must be against a normal of the same sex.

    Parameters
    ----------
    segments
        A row per segment, with the sample, chromosome, start, end and mean log2 ratio under
        their usual headers, such as ``ID, chrom, loc.start, loc.end, seg.mean``.
    genome
        ``hg19`` or ``hg38``.
    threshold
        A segment is gained above this log2 ratio, and lost below its negative. The default is a
        ratio of 1.15, the mildest cut-off of the CGH studies in Jiang 2007.
    min_share
        An arm has an event if such segments cover more than this share of its length.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = [("T1", "chr3", 1, 190_000_000, 0.5), ("T2", "chr6", 70e6, 170e6, -0.6)]
    >>> segments = pd.DataFrame(rows, columns=["ID", "chrom", "start", "end", "seg.mean"])
    >>> ll.io.events_from_segments(segments, genome="hg19").to_dict("list")
    {'+3p': [1, 0], '+3q': [1, 0], '-6q': [0, 1]}
    """
    if not threshold > 0 or not 0 <= min_share < 1:
        raise InputError("`threshold` must be above 0, and `min_share` at least 0 and below 1.")
    return seen_events(_arm_events(_standard_columns(segments), genome, threshold, min_share))


def are_segments(table: Table) -> bool:
    """Whether a table's header is a SEG file's."""
    found = find_columns(table.cells)
    lists_variants = "log2" not in found and any(map(names_genes, table.cells))
    return "chromosome" in found and "start" in found and not lists_variants


def with_numbers(table: Table) -> pd.DataFrame:
    """A SEG file's rows, under its own headers."""
    measures = [column for name, column in find_columns(table.cells).items() if name in MEASURES]
    numbers = table.numbers(measures, range(1, len(table.cells) + 1)).reset_index(drop=True)
    return table.cells.drop(columns=measures).join(numbers)[list(table.cells)]


def read_segments(table: Table, genome: str | None) -> EventCalls:
    """The arm events of a SEG file, at the default thresholds."""
    if genome is None:
        raise InputError("Segments need their genome: give --genome hg19 or --genome hg38.")
    segments = _standard_columns(with_numbers(table))
    calls = _arm_events(segments, genome, THRESHOLD, MIN_SHARE)
    notes = [
        f"Called an arm where segments with a log2 ratio beyond ±{THRESHOLD} cover more than "
        f"{MIN_SHARE:.0%} of it, in {genome}."
    ]
    if _slack(segments, genome):
        notes.append(
            "The positions fit neither hg19 nor hg38, so they come from an older build. A call is "
            f"a gap if a shift of {OLDER_BUILD_SLACK / 1e6:g} million bases could change it."
        )
    return EventCalls(calls, calls[[]], notes, f"{len(table.cells):,} segments", genome_wide=True)


def find_columns(header: Iterable[str]) -> dict[str, str]:
    """The header's name for each of a SEG file's columns that it has."""
    plain = {re.sub(r"[^a-z0-9]", "", str(column).lower()): column for column in header}
    found = {name: [plain[s] for s in HEADERS[name].split() if s in plain] for name in HEADERS}
    return {name: columns[0] for name, columns in found.items() if columns}


def _arm_events(
    segments: pd.DataFrame, genome: str, threshold: float, min_share: float
) -> pd.DataFrame:
    """Both events of each arm that has segments. A gap remains where it could change the call."""
    arms = arm_limits(genome).drop(NOT_CALLED)
    slack = _slack(segments, genome)
    _check(segments, genome, slack)
    log2 = segments["log2"]
    signs = np.select([log2 > threshold, log2 < -threshold, log2.isna()], ["+", "-", "?"], "=")
    pieces = _without_overlaps(segments.assign(sign=signs))
    pieces = pieces.merge(arms.reset_index(), on="chromosome", suffixes=("", "_of_arm"))
    ends = np.minimum(pieces["end"], pieces["end_of_arm"])
    starts = np.maximum(pieces["start"], pieces["start_of_arm"])
    share = (ends - starts).clip(lower=0) / pieces["length"]
    covered = share.groupby([pieces["tumour"], pieces["sign"] + pieces["arm"]]).sum().unstack()
    covered = covered.reindex(segments["tumour"].unique())

    def shares(labels: list[str]) -> np.ndarray:
        return covered.reindex(columns=labels).fillna(0).to_numpy(dtype=float)

    measured = set(pieces["arm"][share > 0])
    events = [event for event in ARM_EVENTS if event[1:] in measured]
    changed, unknown = shares(events), shares(["?" + event[1:] for event in events])
    doubt = slack / arms["length"][[event[1:] for event in events]].to_numpy()
    may_be_present = changed + unknown + doubt * (changed > 0) > min_share
    calls = np.select([changed - doubt > min_share, may_be_present], [1, np.nan], 0)
    return pd.DataFrame(calls, covered.index, events)


def _standard_columns(segments: pd.DataFrame) -> pd.DataFrame:
    found = find_columns(segments.columns)
    if missing := [name for name in HEADERS if name not in found]:
        raise InputError(
            f"The segments need a column called {missing[0]}; "
            f"they have {name_some(segments.columns, 8)}."
        )
    columns = {name: segments[column].to_numpy(dtype=object) for name, column in found.items()}
    table = pd.DataFrame(columns)
    if table.empty:
        raise InputError("The table has no segments.")
    if table["tumour"].isna().any():
        raise InputError(f"Segment {table['tumour'].isna().argmax() + 1} names no sample.")
    labels = table["chromosome"].astype(str)
    table["chromosome"] = labels.map({label: chromosome_name(label) for label in labels.unique()})
    table["is_gap"] = table["log2"].isna()
    for name in MEASURES:
        table[name] = pd.to_numeric(table[name], errors="coerce").astype(float)
    return table


def _overshoot(segments: pd.DataFrame, genome: str) -> pd.Series:
    """By how many bases each segment runs past its chromosome's end."""
    lengths = arm_limits(genome).groupby("chromosome")["end"].max()
    return segments["end"] - segments["chromosome"].map(lengths) - 1


def _slack(segments: pd.DataFrame, genome: str) -> int:
    """How far off positions may be: not at all, unless they fit neither of the two genomes."""
    is_older = all((_overshoot(segments, build) > 0).any() for build in ["hg19", "hg38"])
    return OLDER_BUILD_SLACK if is_older and genome == "hg19" else 0


def _check(segments: pd.DataFrame, genome: str, slack: int) -> None:
    chromosome, start, end, log2 = (segments[name] for name in list(HEADERS)[1:])
    is_unplaced = chromosome.isin(MITOCHONDRIAL) | chromosome.str.contains("_")
    problems = {
        "is on no human chromosome": ~chromosome.isin(CHROMOSOMES) & ~is_unplaced,
        "lacks a number for its start, end or log2 ratio": (
            ~np.isfinite(start + end) | (log2.isna() & ~segments["is_gap"])
        ),
        "starts before 0 or after its end": (start < 0) | (start > end),
        f"runs past the chromosome's end in {genome}. Check the genome build": (
            _overshoot(segments, genome) > slack
        ),
    }
    for problem, wrong in problems.items():
        if wrong.any():
            first = segments[wrong].iloc[0]
            raise InputError(
                f"Segment {wrong.argmax() + 1} (tumour {first['tumour']}, "
                f"chromosome {first['chromosome']}) {problem}."
            )
    if end.max() < 1000:
        raise InputError("No segment ends past 1,000: give positions in bases, not megabases.")
    if log2.min() >= 0 and log2.median() > 0.8 and (log2 < 0.2).mean() < 0.1:
        raise InputError(
            "No segment's value is negative and few are near 0, so these look like copy numbers "
            "or plain ratios. Give log2 ratios, where 0 is no change."
        )


def _without_overlaps(segments: pd.DataFrame) -> pd.DataFrame:
    """Start each segment where earlier ones of its kind end, so that no base counts twice."""
    segments = segments.sort_values("start")
    kind = segments.groupby(["tumour", "chromosome", "sign"], sort=False).ngroup()
    reached = segments["end"].groupby(kind).cummax().groupby(kind).shift(fill_value=0)
    return segments.assign(start=np.maximum(segments["start"], reached))
