"""Pairs that are one event twice, such as an arm and its own peak. They are no finding."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from lymphlib.genome import CHROMOSOME, GAINS, LOSSES, event_name, is_arm_event

# A band, as in +3q, -9p21.3, 18Q21.32.AMP and del(17)(p13).
BAND = re.compile(rf"(?<![a-z0-9])(?:chr)?({CHROMOSOME})(?:\)\()?([pq])(?![a-z])", re.IGNORECASE)
SAME_ARM = "one arm: exclusive by definition"
ONE_EVENT = "probably one event: "
# Without their places, genes count as neighbours if each explains half of the other's variance.
NEIGHBOURS_CORRELATION = 0.5**0.5


def copy_number_sign(name: str) -> int:
    """1 for a gain, -1 for a loss, and 0 for any other event.

    >>> [copy_number_sign(name) for name in ["+3q", "9P21.3.DEL", "MYC gain", "TP53"]]
    [1, -1, 1, 0]
    """
    name = event_name(name).lower()
    words = re.split(r"[\W_]+", name)
    changes = [name[:1], name[-1:], *words] if BAND.search(name) else words[1:][-1:]
    for change in changes:
        if change in [*GAINS, "amplification"]:
            return 1
        if change in [*LOSSES, "deletion"]:
            return -1
    return 0


def one_event_notes(calls: pd.DataFrame, variants: pd.DataFrame | None = None) -> pd.DataFrame:
    """Events × events: why the two are probably one event, or an empty text.

    `variants` has a row per variant, with its `tumour`, `event`, `chromosome` and `position`.
    """
    found = [*_copy_number_pairs(calls), *_parts_of_a_gene(calls)]
    if variants is not None and {"chromosome", "position"} <= set(variants):
        found += _shared_variants(calls, variants)
    place = {event: number for number, event in enumerate(calls)}
    notes = np.full((len(place), len(place)), "", dtype=object)
    for one, other, note in found:
        notes[place[one], place[other]] = notes[place[other], place[one]] = note
    return pd.DataFrame(notes, calls.columns, calls.columns, dtype=object)


def _copy_number_pairs(calls: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """One accident can span a chromosome, and callers share it out among arms and peaks."""
    signs = {event: copy_number_sign(event) for event in calls if copy_number_sign(event)}
    bands = {event: BAND.search(event_name(event).lower()) for event in signs}
    correlations = calls[list(signs)].corr().to_dict() if not all(bands.values()) else {}
    for one, other in combinations(signs, 2):
        here, there, same_sign = bands[one], bands[other], signs[one] == signs[other]
        if not (here and there):
            if same_sign and correlations[one][other] > NEIGHBOURS_CORRELATION:
                yield one, other, ONE_EVENT + "neighbouring genes"
            elif one.rsplit(maxsplit=1)[0] == other.rsplit(maxsplit=1)[0]:
                yield one, other, ONE_EVENT + "one gene"
        elif here[1] != there[1]:
            continue
        elif not (is_arm_event(one) and is_arm_event(other)):
            yield one, other, ONE_EVENT + ("one arm" if here[2] == there[2] else "one chromosome")
        elif here[2] == there[2]:
            yield one, other, SAME_ARM
        else:
            yield one, other, ONE_EVENT + ("whole chromosome" if same_sign else "isochromosome")


def _parts_of_a_gene(calls: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """MYD88.L265P is part of MYD88 if no tumour has it without that."""
    parts: dict[str, list[str]] = {}
    for event in calls:
        gene = re.split(r"[ ._:]", event)[0]
        is_named_so = gene != event and gene in calls and not copy_number_sign(event)
        if is_named_so and not (calls[event] > calls[gene]).any():
            parts.setdefault(gene, [gene]).append(event)
    for events in parts.values():
        for one, other in combinations(events, 2):
            yield one, other, ONE_EVENT + "one gene"


def _shared_variants(calls: pd.DataFrame, variants: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    """Overlapping genes, for which most of the tumours with both have one variant in the two."""
    site = ["tumour", "chromosome", "position"]
    is_used = variants["event"].isin(calls.columns) & variants["tumour"].isin(calls.index)
    rows = variants.loc[is_used, [*site, "event"]].dropna().drop_duplicates()
    rows = rows[rows.duplicated(site, keep=False)].astype(str)
    shared = rows.merge(rows, on=site).query("event_x < event_y")
    for (one, other), n_shared in (
        shared.groupby(["event_x", "event_y"])["tumour"].nunique().items()
    ):
        if 2 * n_shared > (calls[one] * calls[other]).sum():
            yield one, other, ONE_EVENT + "one variant in two genes"
