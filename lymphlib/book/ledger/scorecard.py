"""The scorecard, the story of each paper, and the ledger's values for use in prose pages."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2

from lymphlib.book.ledger.audit import Entry
from lymphlib.book.ledger.claims import VERDICTS, Finding, Paper, read_papers
from lymphlib.book.ledger.strips import strip
from lymphlib.book.ledger.wording import interval_text, render, reported_text, value_text
from lymphlib.errors import BuildError

DATA_NAMES = {
    "whole": "The paper's own, or its counts",
    "part": "Part or a copy of the paper's",
    "other": "Other patients",
    "none": "None that we could obtain",
}
README_BLOCK = re.compile(
    r"(?<=<!-- primary claims -->\n).*(?=<!-- end of primary claims -->)", re.S
)


def tally(entries: list[Entry], paper: Paper | None = None) -> dict[str, int]:
    """Counts of one paper's claims, or of all: by verdict, `claims`, `computed` and `agree`.

    A claim that is the same fact as another counts only among the `claims`.
    """
    own = [entry for entry in entries if paper is None or entry.claim.paper == paper.key]
    verdicts = Counter(entry.finding.verdict for entry in own if not entry.claim.same_as)
    return {verdict.removesuffix(" data"): verdicts[verdict] for verdict in VERDICTS} | {
        "claims": len(own),
        "computed": verdicts.total() - verdicts["untestable"] - verdicts["awaits data"],
        "agree": verdicts["reproduced"] + verdicts["replicated"],
    }


def ledger_values(papers: list[Paper], entries: list[Entry]) -> dict[str, dict]:
    """What a Markdown page can write, as in ``{{ wright2003.relative_risk.value }}``."""
    values: dict[str, dict] = {paper.key: {} for paper in papers}
    for entry in entries:
        values[entry.claim.paper][entry.claim.name] = {
            "reported": reported_text(entry.claim),
            "value": value_text(entry.claim, entry.finding),
            "interval": interval_text(entry.finding.interval),
            "spread": interval_text(entry.finding.spread),
            "verdict": entry.finding.verdict,
        }
    counts = {paper.key: tally(entries, paper) for paper in papers} | {"all": tally(entries)}
    return values | {"tally": counts}


def write_scorecard(folder: Path, papers: list[Paper], entries: list[Entry]) -> None:
    """Write ``stories.md``, ``verdicts.md`` and ``claims.md``, for pages in ``book/``."""
    menus = {
        "verdict": {verdict: verdict for verdict in VERDICTS},
        "paper": {paper.key: paper.title for paper in papers},
        "data": DATA_NAMES,
        "weight": {"primary": "Primary claims"},
    }
    primary_first = sorted(entries, key=lambda entry: not entry.claim.primary)
    counts = [tally(entries, paper) for paper in papers]
    pages = {
        "stories.md": render("stories.md", stories=_stories(papers, entries), on_site=True),
        "verdicts.md": render("verdicts.html", papers=papers, verdicts=VERDICTS, counts=counts),
        "claims.md": render(
            "scorecard.html", papers=papers, entries=primary_first, menus=menus, strip=strip
        ),
    }
    for name, text in pages.items():
        (folder / name).write_text(f"{text}\n", encoding="utf-8")


def readme_text(root: Path) -> str:
    """The README, with the papers' stories as the pins say that they should be."""
    papers = read_papers(root)
    claims = [claim for paper in papers for claim in paper.claims.values()]
    entries = [Entry(claim, claim.pin or Finding("awaits data"), checked=False) for claim in claims]
    block = render("stories.md", stories=_stories(papers, entries), on_site=False)
    return README_BLOCK.sub(lambda _: block, (root / "README.md").read_text(encoding="utf-8"))


def _stories(papers: list[Paper], entries: list[Entry]) -> list[dict[str, Any]]:
    """Each paper's story, with the ledger's values in it. It must still fit the verdicts."""
    values, stories = ledger_values(papers, entries), []
    for paper in filter(lambda paper: paper.story, papers):
        own = values[paper.key]
        for name, verdict in paper.story["rests_on"].items():
            if own[name]["verdict"] != verdict:
                raise BuildError(
                    f"The story of {paper.key} takes {name} to be {verdict}, but it is "
                    f"{own[name]['verdict']}. Rewrite the story, and the chapter's opening page."
                )
        filled = {
            part: jinja2.Template(paper.story[part], undefined=jinja2.StrictUndefined).render(own)
            for part in ["claimed", "found"]
        }
        stories.append({"paper": paper, **paper.story, **filled})
    return stories
