import numpy as np
import pytest

from lymphlib import InputError, io

EVENTS = {
    "plain": "tumour,+3q,TP53\nA,1,0\nB,0,1\nC,1,1\n",
    "events in rows": "gene,alias,A,B,C\n+3q,x,1,0,1\ntp53,y,0,1,1\n",
    "words": ",+3q,TP53\nA,TRUE,no\nB,FALSE,yes\nC,TRUE,yes\n",
    "traits and totals": "id,age,+3q,TP53,site\nA,6,1,0,a\nB,7,0,1,b\nC,8,1,1,b\nTotal,,2,2,\n",
    "a title": "Calls of 2020\n\ntumour;+3q;TP53\nA;1,0;0,0\nB;0,0;1,0\nC;1,0;1,0\n",
    "a row of units": "tumour,+3q,TP53\n,call,call\nA,1,0\nB,0,1\nC,1,1\n",
    "an event twice": "tumour,+3q,TP53,+3q\nA,1,0,1\nB,0,1,0\nC,1,1,1\n",
}


@pytest.mark.parametrize("form", EVENTS)
def test_every_form_gives_the_same_events(save, form):
    table = io.read_events(save(EVENTS[form]))
    assert table.to_dict() == {"+3q": {"A": 1, "B": 0, "C": 1}, "TP53": {"A": 0, "B": 1, "C": 1}}


@pytest.mark.parametrize("ids", [True, False])
def test_tumours_with_numbers_or_no_names(save, ids):
    rows = [f"{n}," * ids + f"{n % 2},1" for n in range(1, 11)]
    table = io.read_events(save("\n".join(["no," * ids + "+3q,-6q", *rows])))
    assert list(table.index) == [str(n) for n in range(1, 11)]
    assert table.sum().to_dict() == {"+3q": 5, "-6q": 10}


def test_a_missing_call_stays_missing(save):
    assert np.isnan(io.read_events(save("tumour,+3q,-6q\nA,1,NA\nB,0,1\n")).loc["A", "-6q"])


def test_times_in_the_place_of_events(save):
    with pytest.raises(InputError, match=r"-6q .* times"):
        io.read_events(save("tumour,+3q,-6q\nA,1,14\nB,0,36\n"))


def test_unclear_events_name_the_option(save):
    path = save(",red,blue\nfoo,1,0\nbar,0,1\n")
    with pytest.raises(InputError, match="--events-in"):
        io.read_events(path)
    assert list(io.read_events(path, events_in="rows")) == ["foo", "bar"]


def test_segments_with_decimal_commas(save):
    table = io.read_events(save("ID;chrom;loc.start;loc.end;seg.mean\n007;X;1;9000;-0,45\n"))
    assert table.attrs["form"] == "segments"
    assert table.iloc[0].tolist() == ["007", "X", 1, 9000, -0.45]


def test_cgh_strings_and_the_word_none(save):
    table = io.read_events(save('case,age,result\nA,5,"enh(3q,18)"\nB,6,none\nC,7,\n'))
    assert table["result"].to_dict() == {"A": "enh(3q,18)", "B": "none", "C": None}
