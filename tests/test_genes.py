import numpy as np
import pandas as pd
import pytest

from lymphlib.datasets.gencode import load_ensembl_symbols
from lymphlib.genes import are_ensembl, average_repeats, match_symbols
from lymphlib.io.tables.names import SUMMARY, is_trait

BCL6 = "ENSG00000113916"


@pytest.mark.parametrize(
    "name", ["bcl6", "BCL6|604", "BCL6 (604)", f"{BCL6}_BCL6", f"{BCL6}.18_BCL6", f"BCL6_{BCL6}"]
)
def test_a_symbol_is_found_beside_its_id_from_either_side(name):
    assert match_symbols(["BCL6"], ["BCL6B", name]) == {"BCL6": name}
    assert match_symbols([name], ["BCL6B", "BCL6"]) == {name: "BCL6"}


def test_other_genes_are_not_matched():
    assert match_symbols(["AL627309.1", "A /// B", "NKX2"], ["AL627309.3", "A", "NKX2-1"]) == {}


def test_a_genes_own_row_goes_before_a_shared_one():
    assert match_symbols(["ighm"], ["IGHM", "IGHM /// IGHD"]) == {"ighm": "IGHM"}


def test_a_gap_in_one_probe_is_a_gap_in_the_mean():
    probes = pd.DataFrame([[1, 5, 3], [np.nan, 6, 4]], columns=["B", "A", "B"])
    expected = pd.DataFrame({"B": [2, np.nan], "A": [5.0, 6.0]})
    pd.testing.assert_frame_equal(average_repeats(probes), expected)


@pytest.mark.needs("gencode_to_symbol.hg38.tsv")
def test_ensembl_ids_have_symbols():
    symbols = load_ensembl_symbols()
    assert symbols[BCL6] == "BCL6"
    assert are_ensembl(symbols.index)
    assert not are_ensembl(symbols)


@pytest.mark.needs("gencode_to_symbol.hg38.tsv")
def test_no_human_gene_is_taken_for_a_trait_or_a_total():
    symbols = load_ensembl_symbols().unique()
    assert [name for name in symbols if is_trait(name) or SUMMARY.fullmatch(name)] == []
