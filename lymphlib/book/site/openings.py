"""The ledger's numbers in a chapter's opening page, which is also read outside the site.

An author writes ``{{ wright2003.relative_risk.value }}``. That is kept in the file as a span which
holds the present value, so JupyterLab shows a number, and the site fills the span afresh.
"""

import re
from pathlib import Path
from typing import Any

from lymphlib.book.site.contents import page_files
from lymphlib.errors import BuildError

PLACEHOLDER = re.compile(r"\{\{ *([\w.]+) *\}\}")
FILLED = re.compile(r'<span data-ledger="([\w.]+)">(.*?)</span>(?![^<]*</span>)', re.DOTALL)


def opening_pages(root: Path) -> list[Path]:
    """The Markdown pages that lie among the notebooks."""
    pages = [path for path in page_files(root) if path.suffix == ".md"]
    return [path for path in pages if path.is_relative_to(root / "notebooks")]


def with_placeholders(text: str) -> str:
    """A page as its author wrote it."""
    return FILLED.sub(r"{{ \1 }}", text)


def without_marks(text: str) -> str:
    """A page with its values as plain text, for a copy that will not be filled again."""
    return FILLED.sub(r"\2", text)


def with_values(text: str, values: dict[str, Any], page: str) -> str:
    """A page with the ledger's present `values` in it."""

    def fill(placeholder: re.Match[str]) -> str:
        value: Any = values
        for key in placeholder[1].split("."):
            if not isinstance(value, dict) or key not in value:
                raise BuildError(f"{page} asks for {placeholder[1]}, which the ledger lacks.")
            value = value[key]
        return f'<span data-ledger="{placeholder[1]}">{value}</span>'

    return PLACEHOLDER.sub(fill, with_placeholders(text))
