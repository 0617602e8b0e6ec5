"""Which pairs are one event twice."""

import pandas as pd
import pytest

from lymphlib.trees.beyond.one_event import one_event_notes

MOST, NESTED, APART = [1] * 5 + [0] * 5, [1] * 4 + [0] * 6, [0, 1] * 5


@pytest.mark.parametrize(
    ("one", "other", "calls", "note"),
    [
        ("6q:DEL", "6q21:DEL", APART, "one arm"),
        ("1P36.11.DEL", "1P36.32.DEL", APART, "one arm"),
        ("+3q", "-3q28 (peak 2)", APART, "one arm"),
        ("-17p", "del(17)(p13)", APART, "one arm"),
        ("Amp_chr8q24", "8p23 loss", APART, "one chromosome"),
        ("+7p", "7q+", APART, "whole chromosome"),
        ("CDKN2A loss", "MTAP loss", NESTED, "neighbouring genes"),
        ("MYC gain", "MYC loss", APART, "one gene"),
        ("MYD88", "MYD88.L265P", NESTED, "one gene"),
        ("-1p36", "-11p15", NESTED, ""),
        ("CDKN2A loss", "PTEN loss", APART, ""),
        ("TP53", "-17p", NESTED, ""),
        ("TP53", "TP53 loss", NESTED, ""),
        ("BCL2", "BCL2.fusion", APART, ""),
        ("HLA.A", "HLA.B", NESTED, ""),
    ],
)
def test_names_and_calls_tell(one, other, calls, note):
    found = one_event_notes(pd.DataFrame({one: MOST, other: calls})).loc[one, other]
    assert found == (note and f"probably one event: {note}")


def test_two_genes_are_one_event_only_if_they_share_their_variants():
    rows = [(t, gene, "5", 100 + t) for t in range(4) for gene in ["PCDHA1", "PCDHA2"]]
    rows += [(t, "APC", "5", 900) for t in range(4)]
    variants = pd.DataFrame(rows, columns=["tumour", "event", "chromosome", "position"])
    calls = pd.DataFrame(dict.fromkeys(["PCDHA1", "PCDHA2", "APC"], NESTED))
    notes = one_event_notes(calls, variants)["PCDHA1"]
    assert notes.tolist() == ["", "probably one event: one variant in two genes", ""]
