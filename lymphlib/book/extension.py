"""What the book adds to Sphinx. ``_config.yml`` lists this module among the extensions."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lymphlib.book.site.api_page import adapt_docstring, api_page
from lymphlib.book.site.links import BIBLIOGRAPHY, GLOSSARY, link_first_mentions

API_MARKER = "<!-- The entries are written here by lymphlib/book/site/api_page.py. -->"


def setup(app: Sphinx) -> dict[str, Any]:
    app.setup_extension("sphinx.ext.autodoc")
    app.add_config_value("lymphlib_everyday_terms", [], "html")
    app.connect("source-read", _write_api_entries)
    app.connect("autodoc-process-docstring", _adapt_docstring, priority=600)  # After napoleon.
    app.connect("env-updated", _pages_to_check_again)
    app.connect("doctree-resolved", link_first_mentions)
    return {"parallel_read_safe": True}


def _write_api_entries(app: Sphinx, page: str, source: list[str]) -> None:
    # Done here, because it imports the whole library, which a rebuild has no time for.
    if API_MARKER in source[0]:
        source[0] = source[0].replace(API_MARKER, api_page())


def _adapt_docstring(
    app: Sphinx, kind: str, name: str, member: Any, options: Any, lines: list[str]
) -> None:
    lines[:] = adapt_docstring(lines)


def _pages_to_check_again(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Every page, if anything that a link can point to has changed; otherwise none.

    Sphinx checks the links only of the pages that it writes, so a rebuild would miss a link from
    an untouched page to a heading that is gone.
    """
    targets = {
        (domain.name, kind, name, page, anchor)
        for domain in env.domains.values()
        for name, _, kind, page, anchor, _ in domain.get_objects()
    }
    headings = {
        (page, slug, anchor, title)
        for page, metadata in env.metadata.items()
        for slug, (_, anchor, title) in metadata.get("myst_slugs", {}).items()
    }
    titles = {page: nodes.Element.astext(title) for page, title in env.titles.items()}
    definitions_read = [env.all_docs.get(page) for page in [GLOSSARY, BIBLIOGRAPHY]]
    now = (targets, headings, titles, definitions_read)
    before = getattr(env, "lymphlib_targets", None)
    env.lymphlib_targets = now  # type: ignore[attr-defined]
    return [] if now == before else sorted(env.found_docs)
