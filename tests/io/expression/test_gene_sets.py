import pytest

from lymphlib import InputError
from lymphlib.io.expression.gene_sets import read_gene_sets

SETS = {"A": ["MME", "BCL6", "LMO2"], "B": ["MYC"], "C": ["IRF4", "PIM1"]}
NAMES, GENES = "A\tB\tC\n", "MME\tMYC\tIRF4\nBCL6\t\tPIM1\nLMO2\n"


@pytest.mark.parametrize(
    ("name", "descriptions"),
    [
        ("sets.gmx", "na\tna\tna"),
        ("SETS.GMX", "first\tsecond\tthird"),
        ("sets.gmx", "\t\t"),
        ("sets.gmx", ""),
        ("sets.txt", "na\tna\tna"),
        ("sets.gmt", "https://example.org/a\tour own list\tNA"),
    ],
)
def test_gmx_has_a_set_in_each_column(tmp_path, name, descriptions):
    (tmp_path / name).write_text(f"{NAMES}{descriptions}\n{GENES}")
    assert read_gene_sets(tmp_path / name) == SETS


def test_gmt_with_phrases_blank_lines_and_an_empty_set_is_not_taken_for_gmx(tmp_path):
    path = tmp_path / "sets.txt"
    path.write_text("\nset one\tna\tMME\nset two\tna\n\nset three\tna\tMYC\n")
    assert read_gene_sets(path) == {"set one": ["MME"], "set two": [], "set three": ["MYC"]}


def test_genes_under_no_name_are_refused(tmp_path):
    (tmp_path / "sets.gmx").write_text("A\nna\nMME\tMYC\n")
    with pytest.raises(InputError, match="should have a name"):
        read_gene_sets(tmp_path / "sets.gmx")


def test_gmx_under_a_title_is_not_misread(tmp_path):
    (tmp_path / "sets.txt").write_text(f"Our sets\t\t\n{NAMES}na\tna\tna\nMME\tMYC\tIRF4\n")
    with pytest.raises(InputError, match="one begins 'na'"):
        read_gene_sets(tmp_path / "sets.txt")


def test_gene_sets(save):
    path = save("A\tabout\tMME\t2-Sep\tMME\t\t\r\n\r\nB\t\tMYC\r\n", encoding="utf-8-sig")
    assert read_gene_sets(path) == {"A": ["MME", "SEPT2"], "B": ["MYC"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("A,x,MME\n", "not a GMT"),
        ("A\tx\tMME\nA\tx\tMYC\n", "two different sets"),
        ("", "no gene"),
        ("A\tMME\tMYC\nB\tIRF4\tPIM1\n", "description belongs"),
        ("A,x,MME\nset two,x,MYC\nC,x,IRF4\n", "not a GMT"),
    ],
)
def test_bad_gene_sets(save, content, message):
    with pytest.raises(InputError, match=message):
        read_gene_sets(save(content))


def test_enrichrs_weights_and_a_set_that_is_described_by_its_own_gene(save):
    path = save("MYC_UP\tMYC\tNPM1,1.0\tLDHA,1.0\n")
    assert read_gene_sets(path) == {"MYC_UP": ["NPM1", "LDHA"]}
