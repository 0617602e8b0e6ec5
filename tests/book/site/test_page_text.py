"""The code that a page shows, and the words that it links."""

import re

import pytest

from lymphlib.book.site.links import citation_pattern, term_pattern
from lymphlib.book.site.shown_code import teaching_code


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('x = "é"\nshow(\n    fig,\n    caption="C",\n    alt="A",\n)', 'x = "é"'),
        ('show(draw(x), caption="C", alt="A")', "show(draw(x), ...)"),
        ('def f():\n    show(fig, caption="C", alt="A")', "def f():\n    show(fig, ...)"),
        ('for x in xs:\n    say(f"{x}")', "for x in xs:\n    say(...)"),
        ('if x:\n    say("A")\nelse:\n    say("B")', ""),
        ('if x:\n    y = 1\n    say("A")', "if x:\n    y = 1\n    say(...)"),
        ('x = 1; say("A")', 'x = 1; say("A")'),
        ('%time x = 1\nsay("A")', '%time x = 1\nsay("A")'),
    ],
)
def test_captions_and_sayings_leave_the_visible_code(written, shown):
    assert teaching_code(written) == shown


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [("Hazard ratio", "hazard\nratios", True), ("ABC", "abc", False), ("B cell", "B cells", True)],
)
def test_terms_are_found_as_they_are_written_in_prose(term, text, found):
    assert bool(re.fullmatch(term_pattern(term), text)) == found


@pytest.mark.parametrize(
    ("text", "only_paper", "found"),
    [
        ("Lenz and others (2008)", False, True),
        ("Lenz and Staudt (2008)", False, True),
        ("Lenz 2008", False, True),
        ("Lenz’s patients", True, True),
        ("Lenz's patients", False, False),
        ("Lenz and others (2010)", True, False),
    ],
)
def test_a_citation_is_linked_only_to_its_own_paper(text, only_paper, found):
    assert bool(re.search(citation_pattern("Lenz", "2008", only_paper=only_paper), text)) == found
