import numpy as np
import pytest

from lymphlib import InputError, io
from lymphlib.io.tables.symbols import repair_symbols

EVENTS = {
    "plain": "tumour,+3q,TP53\nA,1,0\nB,0,1\nC,1,1\n",
    "events in rows": "gene,alias,A,B,C\n+3q,x,1,0,1\ntp53,y,0,1,1\n",
    "words": ",+3q,TP53\nA,TRUE,no\nB,FALSE,yes\nC,TRUE,yes\n",
    "traits and totals": "id,age,+3q,TP53,site\nA,6,1,0,a\nB,7,0,1,b\nC,8,1,1,b\nTotal,,2,2,\n",
    "a title": "Calls of 2020\n\ntumour;+3q;TP53\nA;1,0;0,0\nB;0,0;1,0\nC;1,0;1,0\n",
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


EFFECTS = {
    "plain": "gene,animal,human\nMME,1.5,-2\nSEPT2,0.25,3\n",
    "swapped": "Human logFC;Dog logFC;Symbol\n-2;1,5;mme\n3;0,25;2-Sep\n",
    "a row per species": ",MME,SEPT2\nanimal,1.5,0.25\nhuman,-2,3\n",
    "gaps and repeats": "gene,animal,human\nMME,1,-2\nMYC,,1\nMME,2,-2\nSEPT2,0.25,3\n",
}


@pytest.mark.parametrize("form", EFFECTS)
def test_every_form_gives_the_same_effects(save, form):
    table = io.read_effects(save(EFFECTS[form]))
    assert table.to_dict() == {
        "animal": {"MME": 1.5, "SEPT2": 0.25},
        "human": {"MME": -2, "SEPT2": 3},
    }


def test_species_are_never_told_by_their_order(save):
    path = save("gene,x,y\nMME,1,2\n")
    with pytest.raises(InputError, match="--columns"):
        io.read_effects(path)
    assert io.read_effects(path, columns=("y", "x")).loc["MME"].tolist() == [2, 1]


def test_orthologs(save):
    pairs = io.read_orthologs(save("Human gene name\tMouse gene name\nMME\tMme\nMYC\t\n"))
    assert pairs.to_dict("records") == [{"animal": "Mme", "human": "MME"}]


def test_gene_sets(save):
    path = save("A\tabout\tMME\t2-Sep\tMME\t\t\r\n\r\nB\t\tMYC\r\n", encoding="utf-8-sig")
    assert io.read_gmt(path) == {"A": ["MME", "SEPT2"], "B": ["MYC"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [("A,x,MME\n", "not a GMT"), ("A\tx\tMME\nA\tx\tMYC\n", "two different sets"), ("", "no gene")],
)
def test_bad_gene_sets(save, content, message):
    with pytest.raises(InputError, match=message):
        io.read_gmt(save(content))


def test_an_id_of_two_genes_names_both(save):
    symbols = io.read_annotation(save("probe,symbol\np1,MME\np2,IGHM\np2,IGHD\np3,---\n"))
    assert symbols.to_dict() == {"p1": "MME", "p2": "IGHM /// IGHD"}


def test_affymetrix_gene_assignments(save):
    rows = "ID\tgene_assignment\n1\tNM_1 // MME // a /// NM_2 // MME // b\n2\t---\n"
    assert io.read_annotation(save("#ID = probe\n" + rows)).to_dict() == {"1": "MME"}


def test_annotation_of_other_ids_is_refused(save):
    with pytest.raises(InputError, match="none of the table's ids"):
        io.read_annotation(save("probe,symbol\np1,MME\n"), ["q1"])


@pytest.mark.parametrize(
    "date", ["2-Sep", "02-Sep", "Sep-02", "2. Sep", "2021-09-02", "02.09.2021", "9/2/2021", "44441"]
)
def test_dates_become_symbols_again(date):
    assert repair_symbols([date, *["MME"] * 10])[0][0] == "SEPT2"


@pytest.mark.parametrize("date", ["1-Mar", "2002-09-01", "9/3/2021"])
def test_dates_of_two_possible_genes_are_kept_apart(date):
    assert repair_symbols([date, date])[0] == [date, f"{date} (2)"]


def test_entrez_ids_are_no_dates():
    assert repair_symbols(["44441", "604"])[0] == ["44441", "604"]
