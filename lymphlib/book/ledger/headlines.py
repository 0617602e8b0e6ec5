"""Each paper's primary claims, as the front page and the README show them."""

import re
import textwrap
from html import escape
from pathlib import Path

from lymphlib.book.ledger import strips
from lymphlib.book.ledger.claims import Claim, Finding, Paper, read_papers
from lymphlib.book.ledger.quantities import Interval
from lymphlib.book.ledger.wording import (
    VERDICT_COLOURS,
    badge,
    claim_link,
    interval_text,
    paper_text,
    reason_text,
    value_text,
)
from lymphlib.style import INK

PICTURE = "book/_static/primary_claims.svg"
README_BLOCK = re.compile(
    r"(?<=<!-- primary claims -->\n).*(?=<!-- end of primary claims -->)", re.S
)
KEY = (
    "The grey square is the paper's figure and the dot is ours, each with its 95% interval, which "
    "we work out if the paper prints none. A grey arrow is a claim of direction alone. The dashed "
    "line is what ours must pass, and a pale band is its range over reasonable choices."
)


def front_page(papers: list[Paper], findings: dict[str, Finding]) -> str:
    """HTML for a page in ``book/``, with a link from each claim to the cell that checks it."""
    lines = [f'<p class="key">{KEY}</p>']
    for paper in papers:
        title = escape(f"{paper.title}: {paper.topic}")
        lines.append(
            f'<div class="headline"><p class="paper"><a href="../notebooks/{paper.key}/index.html">'
            f"{title}</a></p><p>{escape(paper.summary)}</p>"
        )
        lines += [_html_row(c, findings[c.id]) for c in paper.primary if c.id in findings]
        lines.append("</div>")
    return "\n".join(lines)


def _html_row(claim: Claim, finding: Finding) -> str:
    lines = [escape(line) for line in _figures(claim, finding)]
    picture = ""
    if elements := strips.strip(claim, finding):
        box = f'viewBox="0 0 {strips.WIDTH} {strips.HEIGHT}"'
        picture = f'<svg {box} aria-hidden="true">{elements}</svg>'
    return (
        f'<div class="primary"><div><a href="{claim_link(claim)}">{escape(claim.primary)}</a><br>'
        f"{badge(finding.verdict)}</div>{picture}"
        f'<div class="figures">{"<br>".join(lines)}</div></div>'
    )


def _figures(claim: Claim, finding: Finding) -> list[str]:
    """The lines of text beside a claim's picture."""
    theirs = f"Paper: {paper_text(claim)}{_bracket(finding.paper_interval)}"
    if finding.verdict == "untestable":
        return [theirs, f"Needs {claim.needs}"]
    if finding.value is None:
        return [theirs, f"To compute it, run: {claim.awaits}"]
    lines = [theirs, f"Ours: {value_text(claim, finding)}{_bracket(finding.interval)}"]
    return [*lines, f"But {reason_text(claim, finding)}"] if finding.why else lines


def _bracket(interval: Interval | None) -> str:
    unbroken = interval_text(interval).replace(" ", "\N{NO-BREAK SPACE}")
    return f" [{unbroken}]" if interval else ""


def readme_files(root: Path) -> dict[Path, str]:
    """The README and its picture, as the pins say that they should be."""
    papers = read_papers(root)
    rows = [f"| {paper.title}: {paper.topic} | {paper.summary} |" for paper in papers]
    alt = "Each paper's primary claims, with the paper's figure beside ours"
    block = ["| Paper | In short |", "|---|---|", *rows, "", f"![{alt}]({PICTURE})", ""]
    readme = (root / "README.md").read_text(encoding="utf-8")
    return {
        root / "README.md": README_BLOCK.sub(lambda _: "\n".join(block), readme),
        root / PICTURE: _picture(papers),
    }


def _picture(papers: list[Paper]) -> str:
    parts, y = [], 8
    for paper in papers:
        parts.append(_text(12, y + 20, f"{paper.title}: {paper.topic}", 'font-weight="bold"'))
        y += 30
        for claim in paper.primary:
            row, height = _svg_row(claim, claim.pin or Finding("awaits data"))
            parts.append(f'<g transform="translate(0 {y})">{row}</g>')
            y += height
    for line in textwrap.wrap(KEY, 135):
        y += 16
        parts.append(_text(12, y, line, 'font-size="12"'))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {y + 12}" width="900" '
            'font-family="Helvetica, Arial, sans-serif" font-size="13" '
            f'fill="{INK}" color="{INK}">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _svg_row(claim: Claim, finding: Finding) -> tuple[str, int]:
    elements = strips.strip(claim, finding)
    left, columns = (560, 50) if elements else (334, 85)
    lines = [line for text in _figures(claim, finding) for line in textwrap.wrap(text, columns)]
    parts = [
        '<path d="M12 0H888" stroke="#ddd"/>',
        _text(12, 19, claim.primary),
        f'<circle cx="17" cy="33" r="5" fill="{VERDICT_COLOURS[finding.verdict]}"/>',
        _text(28, 37, finding.verdict, 'font-style="italic"'),
        f'<g transform="translate(310 5)">{elements}</g>',
        *(_text(left, 19 + 18 * row, line) for row, line in enumerate(lines)),
    ]
    return "".join(parts), max(strips.HEIGHT + 8 if elements else 0, 12 + 18 * len(lines))


def _text(x: int, y: int, text: str, look: str = "") -> str:
    return f'<text x="{x}" y="{y}" {look}>{escape(text)}</text>'
