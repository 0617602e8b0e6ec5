"""The ledger's calls and pins on a toy paper, and what the real ledgers must hold."""

from types import SimpleNamespace

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lymphlib.book.ledger import checks as ledger_module
from lymphlib.book.ledger.audit import check_pins, write_pins
from lymphlib.book.ledger.checks import Ledger
from lymphlib.book.ledger.claims import read_paper, read_papers
from lymphlib.book.ledger.headlines import readme_files
from lymphlib.book.project import packaged_sources
from lymphlib.book.site.findings import collect
from lymphlib.errors import BuildError

PAPERS = read_papers(packaged_sources())
ENTRY = '[[claim]]\nid="toy.{}"\nnotebook="01"\nwhere="W"\nstatement="S"\nreported="{}"\n{}\n'
RISK = """rule="figure"\nkind="ratio"\nunit="times the hazard"\nn=900\ncohort="other"\ndata="D"
overlap="none known"\nchoice="the seed"\ndeparture="no LOESS\""""
GENES = 'rule="figure"\nkind="number"\nunit="genes"\ncohort="part"\ndata="D"\nawaits="make it"'
DOGS = 'rule="untestable"\nneeds="the dogs"\nstand_in="mice"\nunit="%"'


@pytest.fixture
def toy(tmp_path, monkeypatch):
    path = tmp_path / "data" / "claims" / "toy.toml"
    path.parent.mkdir(parents=True)
    entries = [("risk", "2.3", RISK), ("genes", "190", GENES), ("dogs", "10.9", DOGS)]
    path.write_text('title="T"\ntopic="T"\n' + "".join(ENTRY.format(*entry) for entry in entries))
    monkeypatch.chdir(tmp_path)
    cell = new_code_cell()

    def display(data, raw, metadata):
        cell.outputs.append(new_output("display_data", data, metadata=metadata))

    monkeypatch.setattr(ledger_module, "display", display)
    run = SimpleNamespace(
        notebook=SimpleNamespace(name="toy/01"), executed=new_notebook(cells=[cell])
    )
    ledger = Ledger("toy")
    other_seed = {"value": 1.2, "interval": (1.0, 1.44)}
    ledger.check("risk", 2.2, interval=(1.9, 2.55), n=900, choices={"seed 1": other_seed})
    ledger.illustrate("dogs", 20.7)
    return SimpleNamespace(
        ledger=ledger,
        path=path,
        cards=lambda: [output.data["text/html"] for output in cell.outputs],
        entries=lambda: collect(list(read_paper(path).claims.values()), [run]),
    )


def test_a_card_shows_both_studies_and_every_choice(toy):
    risk, dogs = toy.cards()
    assert risk.count("95% interval 1.99 to 2.66") == 1
    for words in ["2.2 times the hazard", "turns on the seed", "seed 1", "differs", "no LOESS"]:
        assert words in risk
    assert toy.ledger.verdict("risk") == "inconclusive"
    assert "Stand-in: <strong>20.7%" in dogs
    assert toy.ledger.verdict("dogs") == "untestable"


@pytest.mark.parametrize(("genes", "verdict"), [(None, "awaits data"), (50, "differs")])
def test_a_claim_that_awaits_data_is_never_pinned_and_fails_no_build(toy, tmp_path, genes, verdict):
    toy.ledger.awaits("genes")
    assert "make it" in toy.cards()[-1]
    if genes:
        toy.ledger.check("genes", genes)
    with pytest.raises(BuildError, match="have moved"):
        check_pins(toy.entries())
    assert len(write_pins(tmp_path, toy.entries())) == 2
    check_pins(toy.entries())
    assert toy.entries()[1].finding.verdict == verdict
    claims = read_paper(toy.path).claims
    assert claims["genes"].pin is None
    assert claims["risk"].pin.spread == (1.2, 2.2)


def test_each_call_is_kept_to_its_own_claims(toy):
    for call, message in [
        (lambda: toy.ledger.check("risk", 2, interval=(1, 3), n=9), "choices"),
        (lambda: toy.ledger.check("dogs", 2), "untestable"),
        (lambda: toy.ledger.untestable("risk"), "testable"),
        (lambda: toy.ledger.illustrate("risk", 2), "stand_in"),
        (lambda: toy.ledger.awaits("risk"), "awaits"),
        (lambda: toy.ledger.verdict("genes"), "not been checked"),
    ]:
        with pytest.raises(BuildError, match=message):
            call()


def test_a_faulty_entry_is_named(toy):
    toy.path.write_text(toy.path.read_text().replace('cohort="part"\n', ""))
    with pytest.raises(BuildError, match=r"toy\.genes.*needs cohort"):
        read_paper(toy.path)


@pytest.mark.parametrize("paper", PAPERS, ids=lambda paper: paper.key)
def test_each_paper_is_pinned_explained_and_has_its_headline(paper):
    claims = paper.claims.values()
    assert not [c.id for c in claims if not (c.pin or c.awaits)]
    assert not [c.id for c in claims if c.pin and c.pin.verdict == "differs" and not c.note]
    assert paper.summary
    assert 3 <= len(paper.primary) <= 5
    assert all(len(claim.primary) <= 45 for claim in paper.primary)


def test_the_readme_is_in_step_with_the_ledger():
    files = readme_files(packaged_sources())
    stale = [path.name for path, text in files.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run `python book/update_readme.py`."
    readme = files[packaged_sources() / "README.md"]
    assert all(f"| {paper.summary} |" in readme for paper in PAPERS)
