"""The code that a page shows, and the words that it links."""

import re

import pytest
from matplotlib.figure import Figure

from lymphlib.book import display
from lymphlib.book.site.links import citation_pattern, term_pattern
from lymphlib.book.site.shown_code import teaching_code


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ('x = "é"\nshow(\n    fig,\n    caption="C",\n    alt="A",\n)', 'x = "é"'),
        ('show(draw(x), caption="C", alt="A")', "show(draw(x))"),
        ('def f():\n    show(fig, caption="C", alt="A")', "def f():\n    show(fig)"),
        ('for x in xs:\n    say(f"{x}")', 'for x in xs:\n    say(f"{x}")'),
        ('if x:\n    say("A")\nelse:\n    say("B")', ""),
        ('if x:\n    y = 1\n    say("A")', 'if x:\n    y = 1\n    say("A")'),
        ('y = 2\nanswer(\n    y * x["a"],\n    hint="H",\n)', 'y = 2\nprint(y * x["a"])'),
        ('answer("genes", hint="H")', ""),
        ('x = 1; say("A")', 'x = 1; say("A")'),
        ('%time x = 1\nsay("A")', '%time x = 1\nsay("A")'),
    ],
)
def test_captions_sayings_and_graders_leave_the_visible_code(written, shown):
    assert teaching_code(written) == shown


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [("Hazard ratio", "hazard\nratios", True), ("ABC", "abc", False), ("B cell", "B cells", True)],
)
def test_terms_are_found_as_they_are_written_in_prose(term, text, found):
    assert bool(re.fullmatch(term_pattern(term), text)) == found


def test_a_page_that_was_not_executed_keeps_its_sayings_but_no_grader():
    assert teaching_code('say("A")\nanswer(x, hint="H")', executed=False) == 'say("A")\nprint(x)'


def test_a_figure_shows_without_its_caption(monkeypatch):
    shown = []
    monkeypatch.setattr(display, "display", lambda what, **more: shown.append(what))
    exec(teaching_code('show(Figure(), caption="C", alt="A")'), vars(display) | {"Figure": Figure})
    assert list(shown[0]) == ["image/png"]  # Which a strict build refuses.


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Wilson and others (2021)", True),
        ("Wilson and Staudt (2021)", True),
        ("(Wilson and colleagues, 2021)", True),
        ("Wilson 2021", True),
        ("Wilson's intervals", False),
        ("Wilson and others", False),
        ("Wilson (1927)", False),
    ],
)
def test_a_citation_is_linked_only_to_its_own_paper(text, found):
    assert bool(re.search(citation_pattern("Wilson", "2021"), text)) == found
