"""Link each page's first mention of a term to the glossary, and of a paper to the bibliography."""

import re
from dataclasses import dataclass
from functools import cache

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

GLOSSARY = "book/glossary"
BIBLIOGRAPHY = "book/bibliography"
# Only running text gets links: not these, and not the API page's entries.
NOT_PROSE = nodes.reference | nodes.literal | nodes.math | nodes.raw | nodes.title | nodes.thead


@dataclass(frozen=True)
class Target:
    """An entry of the glossary or the bibliography, and a `pattern` for the ways to mention it."""

    page: str
    anchor: str
    pattern: re.Pattern[str]
    summary: str


def term_pattern(term: str) -> str:
    """A term in either case, unless it is an abbreviation, and in the plural too."""
    is_abbreviation = sum(letter.isupper() for letter in term) > 1
    words = r"\s+".join(re.escape(word) for word in term.split()).replace("'", "['’]")
    return f"{words}s?" if is_abbreviation else f"(?i:{words})s?"


def citation_pattern(author: str, year: str) -> str:
    """As in "Lenz and others (2008)" or "Lenz 2008". A surname alone may be anyone's."""
    team = r"\s+and\s+(?:others|colleagues|[A-Z]\w+)"
    return rf"{re.escape(author)}(?:{team})?,?\s+(?:\({year}\)|{year})"


def link_first_mentions(app: Sphinx, page: nodes.document, name: str) -> None:
    """Add the links to one page. An entry that its author has linked by hand is left alone."""
    if name in {GLOSSARY, BIBLIOGRAPHY}:
        return
    linked = {link.get("refuri") for link in page.findall(nodes.reference)}
    waiting = {}
    for target in _targets(app):
        address = f"{app.builder.get_relative_uri(name, target.page)}#{target.anchor}"
        if address not in linked:
            waiting[address] = target
    for text in [text for text in page.findall(nodes.Text) if _is_prose(text)]:
        pieces = _with_links(text.astext(), waiting)
        if len(pieces) > 1:
            text.parent.replace(text, pieces)


def _with_links(text: str, waiting: dict[str, Target]) -> list[nodes.Node]:
    """Split `text` around its mentions of the `waiting` targets, which then wait no more."""
    found = [(target.pattern.search(text), address) for address, target in waiting.items()]
    mentions = [(match.start(), match.end(), address) for match, address in found if match]
    pieces: list[nodes.Node] = []
    done = 0
    # Of two that start together the longer wins, so "likelihood tree" is not "likelihood".
    for start, end, address in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
        if start >= done:
            summary = waiting.pop(address).summary
            link = nodes.reference("", text[start:end], internal=True, refuri=address)
            link.attributes.update(reftitle=summary, classes=["first-mention"])
            pieces += [nodes.Text(text[done:start]), link]
            done = end
    return [*pieces, nodes.Text(text[done:])]


def _is_prose(text: nodes.Text) -> bool:
    in_paragraph = False
    node = text.parent
    while node is not None:
        if isinstance(node, NOT_PROSE | addnodes.desc):
            return False
        in_paragraph = in_paragraph or isinstance(node, nodes.paragraph)
        node = node.parent
    return in_paragraph


@cache
def _targets(app: Sphinx) -> list[Target]:
    targets = []
    for title, anchor, summary in _entries(app, GLOSSARY):
        if title not in app.config.lymphlib_everyday_terms:
            targets.append(Target(GLOSSARY, anchor, _whole(term_pattern(title)), summary))
    for title, anchor, summary in _entries(app, BIBLIOGRAPHY):
        author, _, year = title.rpartition(" ")
        # An entry without a year is a database, such as TCGA.
        pattern = citation_pattern(author, year) if year.isdigit() else re.escape(title)
        targets.append(Target(BIBLIOGRAPHY, anchor, _whole(pattern), summary))
    return targets


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-]){pattern}(?![\w-])")


def _entries(app: Sphinx, page: str) -> list[tuple[str, str, str]]:
    """The title, anchor and first paragraph of each innermost section of a page."""
    if page not in app.env.found_docs:
        return []
    return [
        (section[0].astext(), section["ids"][0], " ".join(section[1].astext().split()))
        for section in app.env.get_doctree(page).findall(nodes.section)
        if section.next_node(nodes.section) is None
    ]
