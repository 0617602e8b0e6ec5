import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lymphlib as ll
from lymphlib.genome import is_arm_event
from lymphlib.io import events_from_cgh, parse_cgh

REGIONS = {"": "pq", "p": "p", "q21": "q", "q21.1-q23": "q", "p12qter": "pq", "pterq10": "p"}
changes = st.lists(
    st.tuples(
        st.sampled_from(["enh", "dim", "amp"]),
        st.sampled_from([*map(str, range(1, 13)), "X"]),
        st.sampled_from(list(REGIONS)),
    ),
    min_size=1,
)


@given(changes, st.sampled_from(["", " ", ", "]), st.sampled_from(["", "rev ish "]), st.booleans())
def test_written_changes_are_read_back(changes, separator, prefix, shout):
    text = prefix + separator.join(f"{kind}({name}{region})" for kind, name, region in changes)
    expected = {
        ("-" if kind == "dim" else "+") + name + arm
        for kind, name, region in changes
        for arm in REGIONS[region]
    }
    assert sorted(parse_cgh(text.upper() if shout else text)) == sorted(expected)


@given(st.lists(st.sampled_from([*"138pq(),.X -", "ter", "cen"]), max_size=8))
def test_anything_else_gives_arm_events_or_an_input_error(pieces):
    try:
        events = parse_cgh(f"enh({''.join(pieces)})")
    except ll.InputError:
        return
    assert all(is_arm_event(event) and event[0] == "+" for event in events)


@pytest.mark.parametrize(
    ("text", "events"),
    [
        ("enh(13)", ["+13q"]),
        ("dim(6q21-23)", ["-6q"]),
        ("enh(3cen-q21, 11p12pcen)", ["+3q", "+11p"]),
        ("enh(11p10q10)", []),
        ("46,XX.rev ish enh(8q24) dim(8q12)", ["+8q", "-8q"]),
        ("Normal", []),
    ],
)
def test_examples(text, events):
    assert parse_cgh(text) == events


@pytest.mark.parametrize(
    "text",
    [
        "enh(3q",
        "gain(3q)",
        "enh(23)",
        "enh(3q 18)",
        "enh(1 2)",
        "enh(3-5)",
        "enh(3q,)",
        " ",
        "enh(3q) 6q",
    ],
)
def test_string_that_does_not_parse_names_the_tumour(text):
    with pytest.raises(ll.InputError, match="tumour T2"):
        events_from_cgh(pd.Series({"T1": "enh(3q)", "T2": text}))


def test_missing_string_is_not_taken_for_a_normal_result():
    with pytest.raises(ll.InputError, match="no CGH string: T2"):
        events_from_cgh(pd.Series({"T1": "enh(3q)", "T2": None}))


@pytest.mark.needs("progenetix_cCGH_iscn_no_dlbcl.tsv", "progenetix_cCGH_iscn_no_dlbcl.pgxseg")
def test_agrees_with_progenetix():
    samples, segments = ll.datasets.load_progenetix()
    assert len(samples) == 1978
    has_typo = samples["cgh"].str.contains("(qp", regex=False)
    assert has_typo.sum() == 1
    with pytest.raises(ll.InputError, match="qp"):
        events_from_cgh(samples["cgh"])
    ours = events_from_cgh(samples.loc[~has_typo, "cgh"]).filter(regex="^[^Y]*$")
    theirs = ll.io.events_from_segments(segments, genome="hg38", min_share=0)
    assert list(ours) == list(theirs)
    differs = ours.ne(theirs.loc[ours.index]).any(axis=1)
    # Progenetix gives a change at a centromere alone to an arm; we give it to none.
    assert differs.sum() == 1
    assert ",11p10q10," in samples.loc[differs.idxmax(), "cgh"]
