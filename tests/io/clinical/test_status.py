"""Each status is of four patients, of whom the first and the last died."""

import pandas as pd
import pytest

from lymphlib import InputError
from lymphlib.io import read_clinical


def read(header, codes, **options):
    table = pd.DataFrame({"id": list("abcd"), "years": [1, 2, 3, 4], header: codes.split("|")})
    return read_clinical(table, **options)


@pytest.mark.parametrize(
    ("header", "codes"),
    [
        ("OS status (alive=1, dead=0)", "0|1|1|0"),
        ("OS.status..alive.1..dead.0.", "0|1|1|0"),
        ("status_alive1_dead0", "0|1|1|0"),
        ("Status [1: alive; 2: deceased]", "2|1|1|2"),
        ("status (0=dead)", "0|1|1|0"),
        ("Status (A=alive, D=dead)", "D|A|A|D"),
        ("Death (1=no, 2=yes)", "2|1|1|2"),
        ("Censor (1=censored, 0=event)", "0|1|1|0"),
        ("Dead (0/1)", "1|0|0|1"),
        ("Died", "yes|no|N|Y"),
        ("Overall_Survival_Status", "1|0|0.0|1.0"),
        ("outcome", "Died of disease|AWD|NED|Dead (other cause)"),
    ],
)
def test_known_codes_and_legends_are_obeyed(header, codes):
    assert list(read(header, codes)["event"]) == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("header", "codes", "answer"),
    [
        ("survival_status", "no|yes|yes|no", {"dead": "no"}),
        ("survival status", "FALSE|TRUE|TRUE|FALSE", {"alive": "true"}),
        ("CNSR", "0|1|1|0", {"dead": 0}),
        ("lebt", "0|1|1|0", {"dead": "0"}),
        ("relapse free", "0|1|1|0", {"dead": "0"}),
        ("Alive (1=yes, 0=no)", "0|1|1|0", {"dead": "0"}),
        ("dead/alive (0/1)", "0|1|1|0", {"dead": "0"}),
        ("status (0=died of lymphoma, 1=well)", "0|1|1|0", {"dead": "0"}),
        ("status", "Alive: no|Alive: yes|Alive: yes|Alive: no", {"dead": "Alive: no"}),
        ("status", "Died|Death: no|Death: no|Died", {"dead": "Died", "alive": "Death: no"}),
        ("status", "1|0|0|2", {"dead": ["1", "2"]}),
        ("status", "tot|lebt|geheilt|tot", {"dead": "tot", "alive": ["lebt", "geheilt"]}),
    ],
)
def test_any_other_code_is_a_question(header, codes, answer):
    with pytest.raises(InputError, match="--dead"):
        read(header, codes, time="years", event=header)
    assert list(read(header, codes, time="years", event=header, **answer)["event"]) == [1, 0, 0, 1]


@pytest.mark.parametrize("other", ["Died of disease", "Expired"])
def test_a_code_left_out_of_the_deaths_is_not_taken_for_alive(other):
    codes = f"Dead|Alive|AWD|{other}"
    with pytest.raises(InputError, match=f"meaning of {other} is"):
        read("status", codes, dead="Dead")
    found = read("status", codes, dead=["Dead", other])
    assert list(found["event"]) == [1, 0, 0, 1]
    assert found.attrs["notes"][-1].endswith("Counted as alive: Alive, AWD.")
    assert list(read("status", codes, dead="Dead", alive=other)["event"]) == [1, 0, 0, 0]


def test_survivors_who_were_left_blank_are_not_dropped_unsaid():
    with pytest.raises(InputError, match="only events and gaps"):
        read("died", "yes|-|-|yes")
    assert list(read("died", "yes|-|-|yes", alive="-")["event"]) == [1, 0, 0, 1]


def test_naming_the_events_code_does_not_make_it_a_death():
    found = read("transformed", "1|0|0|1", event="transformed", dead=1)
    assert found.attrs["endpoint"] == "Time to event (years)"


ROWS = "id,years,status\na,1,0\nb,2,1\nc,3,1\nd,4,0\n"


@pytest.mark.parametrize(
    "text", ["# coded 0=dead 1=alive\n" + ROWS, ROWS + "Status: alive (1) or not (0),,\n"]
)
def test_a_legend_outside_the_header_is_a_question(save, text):
    with pytest.raises(InputError, match=r"beside the words.*--dead"):
        read_clinical(save(text), list("abcd"))
    assert list(read_clinical(save(text), list("abcd"), dead=0)["event"]) == [1, 0, 0, 1]


def test_the_usual_legend_outside_the_header_is_no_question(save):
    found = read_clinical(save("# 0 = alive, 1 = dead\n" + ROWS))
    assert list(found["event"]) == [0, 1, 1, 0]
