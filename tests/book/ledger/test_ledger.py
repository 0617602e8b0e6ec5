"""The ledger's calls and pins on a toy paper, and what the real ledgers must hold."""

import math
from dataclasses import replace
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook, new_output

from lymphlib.book.ledger import checks as ledger_module
from lymphlib.book.ledger.audit import Entry, check_pins, write_pins
from lymphlib.book.ledger.checks import Ledger
from lymphlib.book.ledger.claims import Finding, read_paper, read_papers
from lymphlib.book.ledger.quantities import share_interval
from lymphlib.book.ledger.rules import Evidence, judge
from lymphlib.book.ledger.scorecard import readme_text, tally, write_scorecard
from lymphlib.book.project import packaged_sources
from lymphlib.book.site.findings import collect
from lymphlib.errors import BuildError

PAPERS = read_papers(packaged_sources())
ENTRY = '[[claim]]\nid="toy.{}"\nnotebook="01"\nwhere="W"\nstatement="S"\nreported="{}"\n{}\n'
RISK = """rule="figure"\nkind="ratio"\nunit="times the hazard"\nn=900\ncohort="other"\ndata="D"
overlap="none known"\nchoice="the seed"\ndeparture="no LOESS\""""
GENES = 'rule="figure"\nkind="number"\nunit="genes"\ncohort="part"\ndata="D"\nawaits="make it"'
DOGS = 'rule="untestable"\nneeds="the dogs"\nstand_in="mice"\nunit="%"'
CATS = 'rule="untestable"\nneeds="the cats"'


@pytest.fixture
def toy(tmp_path, monkeypatch):
    path = tmp_path / "data" / "claims" / "toy.toml"
    path.parent.mkdir(parents=True)
    entries = [("risk", "2.3", RISK), ("genes", "190", GENES), ("dogs", "10.9", DOGS)]
    entries.append(("cats", "<b>5", CATS))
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
    ledger.untestable("dogs", "cats")
    return SimpleNamespace(
        ledger=ledger,
        path=path,
        cards=lambda: [output.data["text/html"] for output in cell.outputs],
        entries=lambda: collect(list(read_paper(path).claims.values()), [run]),
    )


def test_a_claim_is_one_line_with_the_rest_folded(toy):
    risk = BeautifulSoup(toy.cards()[0], "html.parser").details
    line = " ".join(risk.summary.text.split())
    assert line == (
        "inconclusive S Paper: 2.3 times the hazard, ours: 2.2 times the hazard; "
        "our analyses disagree."
    )
    assert not risk.has_attr("open")
    for words in ["95% interval is 1.99 to 2.66", "vary the seed", "seed 1", "differs", "no LOESS"]:
        assert words in risk.div.text
    assert toy.ledger.verdict("risk") == "inconclusive"


def test_untestable_claims_share_a_table(toy):
    _, table = toy.cards()
    dogs, cats = BeautifulSoup(table, "html.parser").select("tr.claim")
    assert [cell.text for cell in dogs("td")[1:]] == ["10.9%", "20.7%"]
    assert [cell.text for cell in cats("td")[1:]] == ["<b>5", "–"]
    assert "needs the cats" in cats.text
    assert toy.ledger.verdict("dogs") == "untestable"


@pytest.mark.parametrize(("genes", "verdict"), [(None, "awaits data"), (50, "differs")])
def test_a_claim_that_awaits_data_is_never_pinned_and_fails_no_build(toy, tmp_path, genes, verdict):
    toy.ledger.awaits("genes")
    assert "make it" in toy.cards()[-1]
    if genes:
        toy.ledger.check("genes", genes)
    with pytest.raises(BuildError, match="have moved"):
        check_pins(toy.entries())
    assert len(write_pins(tmp_path, toy.entries())) == 3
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
    assert (packaged_sources() / f"book/_static/{paper.key}.png").is_file()
    assert 3 <= len(paper.primary) <= 5
    assert all(len(claim.primary) <= 45 for claim in paper.primary)


def evidence_at(claim, value):
    """Evidence of this value, no more precise than what we really have."""
    pin, kind = claim.pin or Finding("awaits data"), claim.quantity
    if claim.kind == "share" and pin.interval:
        n = min(range(1, 1000), key=lambda n: math.dist(share_interval(pin.value, n), pin.interval))
        return Evidence(value, n=n, draws=[value] * 39 if claim.draw else ())
    low, high = pin.interval or (1, 2)
    arm = (kind.scale(high) - kind.scale(low)) / 2
    interval = kind.unscale(kind.scale(value) - arm), kind.unscale(kind.scale(value) + arm)
    return Evidence(value, interval if claim.rule == "direction" else None)


PRIMARY = [claim for paper in PAPERS for claim in paper.primary if claim.rule != "untestable"]


@pytest.mark.parametrize("claim", PRIMARY, ids=lambda claim: claim.id)
def test_every_primary_claim_can_agree_and_can_differ(claim):
    values = [3, 1 / 3] if claim.kind == "ratio" else [float(claim.printed or 0), 100, 0.5, -0.5, 0]
    lowest, highest = claim.quantity.limits
    without_null = replace(claim, null="")
    verdicts = {
        judge(without_null, evidence_at(claim, value)).verdict
        for value in values
        if lowest <= value <= highest
    }
    assert "differs" in verdicts
    assert verdicts & {"reproduced", "replicated"}


def pinned_entries():
    claims = [claim for paper in PAPERS for claim in paper.claims.values()]
    return [Entry(claim, claim.pin or Finding("awaits data"), checked=False) for claim in claims]


def test_a_family_knows_its_size_and_one_fact_counts_once():
    jiang = next(paper for paper in PAPERS if paper.key == "jiang2007")
    assert jiang.claims["gain_5p"].family_size == 20
    one_fact = [e for e in pinned_entries() if e.claim.name in {"pathway_18", "main_3q"}]
    assert len(one_fact) == 2
    assert tally(one_fact)["differs"] == 1


def test_a_story_that_the_verdicts_contradict_fails_the_build(tmp_path):
    overturned = [replace(entry, finding=Finding("differs", 1)) for entry in pinned_entries()]
    with pytest.raises(BuildError, match="Rewrite the story"):
        write_scorecard(tmp_path, PAPERS, overturned)


def test_the_readme_is_in_step_with_the_ledger():
    readme = (packaged_sources() / "README.md").read_text(encoding="utf-8")
    assert readme == readme_text(packaged_sources()), "Run `python book/update_readme.py`."
    assert readme.count("**We found**") == len(PAPERS)
