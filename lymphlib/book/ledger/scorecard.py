"""The scorecard, and the ledger's values for use in prose pages."""

from collections import Counter
from html import escape
from pathlib import Path

from lymphlib.book.ledger.audit import Entry
from lymphlib.book.ledger.claims import VERDICTS, Claim, Paper
from lymphlib.book.ledger.headlines import front_page
from lymphlib.book.ledger.wording import (
    badge,
    claim_link,
    interval_text,
    paper_text,
    reported_text,
    small_print,
    value_text,
)

DATA_NAMES = {
    "whole": "The paper's own, or its counts",
    "part": "Part or a copy of the paper's",
    "other": "Other patients",
    "none": "None that we could get",
}


def tally(entries: list[Entry], paper: Paper | None = None) -> dict[str, int]:
    """Counts of one paper's claims, or of all: by verdict, `claims`, `computed` and `agree`."""
    verdicts = _verdicts(entries, paper)
    return {verdict.removesuffix(" data"): verdicts[verdict] for verdict in VERDICTS} | {
        "claims": verdicts.total(),
        "computed": verdicts.total() - verdicts["untestable"] - verdicts["awaits data"],
        "agree": verdicts["reproduced"] + verdicts["replicated"],
    }


def _verdicts(entries: list[Entry], paper: Paper | None) -> Counter[str]:
    return Counter(e.finding.verdict for e in entries if not paper or e.claim.paper == paper.key)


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
    """Write ``primary.md``, ``verdicts.md`` and ``claims.md``, for pages in ``book/``."""
    pages = {
        "primary.md": front_page(papers, {entry.claim.id: entry.finding for entry in entries}),
        "verdicts.md": _counts(papers, entries),
        "claims.md": "\n\n".join([_filters(papers), *(_table(p, entries) for p in papers)]),
    }
    for name, text in pages.items():
        (folder / name).write_text(f"{text}\n", encoding="utf-8")


def _counts(papers: list[Paper], entries: list[Entry]) -> str:
    rows = [["Verdict", *(paper.title for paper in papers)], ["---", *["--:"] * len(papers)]]
    for verdict in VERDICTS:
        rows.append([badge(verdict), *(str(_verdicts(entries, p)[verdict]) for p in papers)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _filters(papers: list[Paper]) -> str:
    menus = {
        "verdict": {verdict: verdict for verdict in VERDICTS},
        "paper": {paper.key: paper.title for paper in papers},
        "data": DATA_NAMES,
        "weight": {"primary": "Primary claims"},
    }
    labels = []
    for name, choices in menus.items():
        options = "".join(
            f'<option value="{value}">{escape(text)}</option>'
            for value, text in ({"": "All"} | choices).items()
        )
        labels.append(f'<label>{name.title()} <select name="{name}">{options}</select></label>')
    # Hidden until the script shows it, since it can do nothing without.
    return f'<form class="claim-filters" hidden>{"".join(labels)}<output></output></form>'


def _table(paper: Paper, entries: list[Entry]) -> str:
    own = [entry for entry in entries if entry.claim.paper == paper.key]
    rows = [_row(entry) for entry in sorted(own, key=lambda entry: not entry.claim.primary)]
    header = "".join(f"<th>{name}</th>" for name in ["Claim", "Paper", "Ours", "Verdict"])
    table = [f'<table class="scorecard"><thead><tr>{header}</tr></thead><tbody>', *rows]
    return f"## {paper.title}: {paper.topic}\n\n" + "\n".join([*table, "</tbody></table>"])


def _row(entry: Entry) -> str:
    claim, finding = entry.claim, entry.finding
    verdict = badge(finding.verdict)
    if finding.why == "choice":
        verdict += f"<br><small>the choices give {interval_text(finding.spread)}</small>"
    if not entry.checked and finding.value is not None:
        verdict += "<br><small>not run: pinned value</small>"
    cells = [
        f"{_statement(claim)}<details><summary>Data, rule and reasons</summary>"
        f"<small>{_plain(small_print(claim, finding))}</small></details>",
        f"{_plain(paper_text(claim))}<br><small>{interval_text(finding.paper_interval)}</small>",
        f"{_plain(value_text(claim, finding))}<br><small>{interval_text(finding.interval)}</small>",
        verdict,
    ]
    if claim.stand_in:
        cells[2] = f"<small>Stand-in:</small> {cells[2]}"
    facets = (
        f'data-verdict="{finding.verdict}" data-paper="{claim.paper}" data-status="{entry.status}" '
        f'data-data="{claim.cohort or "none"}" data-weight="{"primary" if claim.primary else ""}"'
    )
    return f"<tr {facets}>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _statement(claim: Claim) -> str:
    link = f'<a href="{claim_link(claim)}">{_plain(claim.statement)}</a>'
    return f"<strong>Primary.</strong> {link}" if claim.primary else link


def _plain(text: str) -> str:
    """Text on one line, since a blank one would end the block of HTML."""
    return escape(" ".join(text.split()))
