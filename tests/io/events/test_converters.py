import numpy as np
import pandas as pd
import pytest

import lymphlib as ll
from lymphlib import trees


def seg(*rows):
    return pd.DataFrame(rows, columns=["ID", "chrom", "loc.start", "loc.end", "seg.mean"])


@pytest.mark.parametrize(
    "label", ["+3q", "3q+", "3Q.AMP", " 3q gain", "gain_3q", "chr3q_amp", "3q-amp", "enh(3q)"]
)
def test_spellings_of_a_gain(label):
    assert ll.genome.event_name(label) == "+3q"


@pytest.mark.parametrize("label", ["-Xp", "−Xp", "xp-", "23P.DEL", "del(Xp)", "Xp loss"])
def test_spellings_of_a_loss(label):
    assert ll.genome.event_name(label) == "-Xp"


@pytest.mark.parametrize("label", ["3Q28.AMP", "TP53", "3q", "+3", "+25q"])
def test_other_labels_are_kept(label):
    assert ll.genome.event_name(label) == label
    assert not ll.genome.is_arm_event(label)


def test_stacked_cohorts_merge_their_spellings():
    parts = [pd.DataFrame({"3q+": [1, 0]}), pd.DataFrame({"3Q.AMP": [0, 2]})]
    events = ll.io.events_from_table(pd.concat(parts, ignore_index=True))
    assert events.to_dict("list") == {"+3q": [1, 0, 0, 1]}


@pytest.mark.parametrize(
    ("convert", "call", "message"),
    [
        (ll.io.events_from_table, np.nan, "is missing"),
        (ll.io.events_from_table, -1, "is negative"),
        (ll.io.events_from_table, 0.3, "is not a whole number"),
        (ll.io.events_from_table, np.inf, "is not a number"),
        (ll.io.events_from_arm_calls, np.nan, "is missing"),
        (ll.io.events_from_arm_calls, 0.3, "is not one of"),
    ],
)
def test_bad_call_is_named(convert, call, message):
    with pytest.raises(ll.InputError, match=f"3q in tumour T2 {message}"):
        convert(pd.DataFrame({"3q": [0, call]}, ["T1", "T2"]))


@pytest.mark.parametrize("convert", [ll.io.events_from_table, ll.io.events_from_arm_calls])
def test_copy_numbers_are_not_taken_for_calls(convert):
    with pytest.raises(ll.InputError, match="copy numbers"):
        convert(pd.DataFrame({"3q": [2, 2, 1], "6q": [2, 1, 2]}))


def test_signed_calls_of_something_else_are_refused():
    with pytest.raises(ll.InputError, match="TP53"):
        ll.io.events_from_arm_calls(pd.DataFrame({"3q": [1], "TP53": [-1]}))


def test_repeated_tumour_is_named():
    with pytest.raises(ll.InputError, match="more than once: T1"):
        ll.io.events_from_table(pd.DataFrame({"+3q": [0, 1]}, ["T1", "T1"]))


def test_short_segments_add_up_and_quiet_tumours_stay():
    segments = seg(
        ("T1", 8, 50e6, 80e6, 0.4),
        ("T1", 8, 100e6, 130e6, 0.9),
        ("T2", 8, 50e6, 80e6, 0.4),
        ("T3", 23, 1, 155e6, -0.5),
        ("T4", "chr8", 1, 146e6, 0.1),
        ("T4", "chrM", 1, 16e3, 2),
    )
    events = ll.io.events_from_segments(segments, genome="hg19")
    assert events.to_dict("list") == {"+8q": [1, 0, 0, 0], "-Xp": [0, 0, 1, 0], "-Xq": [0, 0, 1, 0]}


def test_overlapping_segments_count_once():
    segments = seg(("T1", 8, 50e6, 90e6, 0.4), ("T1", 8, 55e6, 85e6, 0.4))
    assert ll.io.events_from_segments(segments, genome="hg19").shape == (1, 0)


def test_the_genome_places_the_centromere():
    segments = seg(("T1", 18, 17.5e6, 18.2e6, 0.5))
    for genome, event in [("hg19", "+18q"), ("hg38", "+18p")]:
        assert list(ll.io.events_from_segments(segments, genome=genome, min_share=0)) == [event]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("T9", 25, 1, 5e6, 0), "T9.*no human chromosome"),
        (("T9", 1, 1, 5e6, "n/a"), "T9.*lacks a number"),
        (("T9", 1, 6e6, 5e6, 0), "T9.*after its end"),
        (("T9", 1, 1, 249_200_000, 0), "T9.*genome build"),
        (("T9", 1, 1, 120, 0), "megabases"),
        (("T9", 1, 1, 5e6, 2), "copy numbers"),
        ((None, 1, 1, 5e6, 0), "names no sample"),
    ],
)
def test_bad_segment_is_named(row, message):
    with pytest.raises(ll.InputError, match=message):
        ll.io.events_from_segments(seg(row), genome="hg38")


def test_missing_column_of_segments_is_named():
    with pytest.raises(ll.InputError, match="column called log2"):
        ll.io.events_from_segments(seg(("T", 1, 1, 5e6, 0)).iloc[:, :4], genome="hg19")


def test_unknown_genome_is_refused():
    with pytest.raises(ll.InputError, match="hg19 or hg38"):
        ll.genome.arm_limits("hg18")


@pytest.mark.needs("tcga_DLBC.CNV.rda")
def test_tcga_tumours_have_arm_events_and_their_normals_rarely_do():
    tumours, normals = (
        ll.io.events_from_segments(ll.datasets.load_tcga_segments(normals=flag), genome="hg19")
        for flag in [False, True]
    )
    assert len(tumours) == len(normals) == 48
    assert tumours.any(axis=1).mean() > 0.5
    assert normals.any(axis=1).mean() < 0.05


@pytest.mark.needs("dlbclass_699_163drivers.tsv", "dlbclass_tableS1_merged.tsv")
def test_dlbclass_drivers_and_patients_line_up():
    cohort = ll.datasets.load_dlbclass()
    events = ll.io.events_from_table(cohort.drivers)
    assert trees.arm_events(events).shape == (699, (cohort.features["kind"] == "arm").sum())
    assert cohort.samples["cohort"].value_counts().to_dict() == {"Schmitz": 422, "Chapuy": 277}
    # BCL2 rearrangement defines LymphGen's EZB class, so a wrong join would break this.
    share = events["SV.BCL2"].groupby(cohort.samples["lymphgen"] == "EZB").mean()
    assert share[True] > 5 * share[False]
