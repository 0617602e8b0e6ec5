import pytest

from lymphlib.io.tables.symbols import repair_symbols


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
