import pytest

from lymphlib import InputError, io


def test_an_id_of_two_genes_names_both(save):
    symbols = io.read_annotation(save("probe,symbol\np1,MME\np2,IGHM\np2,IGHD\np3,---\n"))
    assert symbols.to_dict() == {"p1": "MME", "p2": "IGHM /// IGHD"}


@pytest.mark.parametrize("start", ["#ID = probe\n", ""])
def test_affymetrix_gene_assignments(save, start):
    rows = "ID\tgene_assignment\n1\tNM_1 // MME // a /// NM_2 // MME // b\n2\t---\n"
    assert io.read_annotation(save(start + rows)).to_dict() == {"1": "MME"}


def test_annotation_of_other_ids_is_refused(save):
    with pytest.raises(InputError, match="none of the table's ids"):
        io.read_annotation(save("probe,symbol\np1,MME\n"), ["q1"])


def test_known_symbols_go_before_a_header_that_says_gene(save):
    path = save("probe,GENE,HUGO\np1,4311,MME\np2,604,BCL6\n")
    assert io.read_annotation(path).to_dict() == {"p1": "MME", "p2": "BCL6"}
