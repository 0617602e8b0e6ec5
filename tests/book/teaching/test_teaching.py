"""Answers and their hints, handouts, and the data for a class."""

import hashlib
from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from lymphlib.book.teaching import answers
from lymphlib.book.teaching.students import _work_and_check, write_student_copies
from lymphlib.cli import main
from lymphlib.datasets import registry


@pytest.fixture
def reply(monkeypatch):
    """What the handout's cell says to `given`, for the solution that ends in ``answer(...)``."""
    shown = []
    monkeypatch.setattr(answers, "display", lambda what, **more: shown.append((what, more)))

    def ask(given, right, **options):
        answers.answer(right, **options)
        work, check = _work_and_check(shown[-1][1]["metadata"][answers.RECORD_KEY])
        exec(f"{work.source}\nmy_answer = given\n{check.source}", {"given": given})
        return shown[-1][0].data

    return ask


@pytest.mark.parametrize(
    ("given", "right", "options"),
    [
        (np.int64(42), 42, {}),
        (np.float32(0.251), 0.25, {"digits": 2}),
        (" 42% ", 42, {}),
        (2.3, 2.349, {"digits": 1}),
        (0, -0.01, {}),
        ("−1.5", -1.5, {"digits": 1}),
        ("-6Q", "−6q", {}),
        ("cd10", "MME", {"also": ["CD10"]}),
        (3, 3, {"mistakes": {3: "A mistake that happens to give the answer."}}),
    ],
)
def test_a_sound_answer_is_correct_however_it_is_written(reply, given, right, options):
    assert reply(given, right, **options) == "**Correct.**"


@pytest.mark.parametrize(
    ("given", "right", "options", "advice"),
    [
        (7, 42, {"hint": "Count 'both' groups."}, "Count 'both' groups."),
        (7, 42, {"hint": "No.", "mistakes": {7: "That is one group."}}, "That is one group."),
        ("GCB", "ABC", {"mistakes": {"gcb": "The other."}}, "The other."),
        (0.42, 42, {}, "percentage"),
        (-42, 42, {}, "sign"),
        (0.5, 2, {"digits": 1}, "upside down"),
        (2.4, 2.3, {"digits": 1}, "last digit"),
        (7, 0, {}, "Read the question again"),
        (float("nan"), 1, {}, "Read the question again"),
        (pd.Series([42]), 42, {}, "is a Series"),
        (None, 42, {}, "No answer yet"),
    ],
)
def test_a_wrong_answer_gets_its_hint(reply, given, right, options, advice):
    assert advice in reply(given, right, **options)


def test_a_check_with_its_hint_in_plain_words_works(monkeypatch):
    shown = []
    monkeypatch.setattr(answers, "display", shown.append)
    for given in [42, 7]:
        answers.check_answer(given, "73475cb40a56", digits=0, hint="Count again.")
    assert [verdict.data for verdict in shown] == ["**Correct.**", "**Not yet.** Count again."]


def test_a_handout_has_goals_checks_and_links_that_work(book):
    handout = book.root / "handout"
    write_student_copies(book.root, book.root / "_build", handout, ["toy2000/one"], jobs=1)
    copy = nbformat.writes(nbformat.read(handout / "toy2000/one.ipynb", as_version=4))
    assert "check_answer(" in copy
    assert "Adams" not in copy  # The hint.
    assert "6 * 7" not in copy
    assert "[the verdicts](../book/glossary.md#verdict) and the next." in copy
    assert (handout / "book/glossary.md").is_file()
    opening = (handout / "toy2000/index.md").read_text()
    assert "Learning goals" in opening
    assert "We find 2.31 toys, in [the sum](one.ipynb#the-sum)" in opening
    assert "not empty" in book.run("exercises", "handout", "toy2000/one").stderr


def test_fetch_fills_the_cache_from_a_mirror_and_names_what_is_missing(tmp_path, monkeypatch):
    model = next(source for source in registry.sources().values() if not source.package)
    checksum = hashlib.sha256(b"made up").hexdigest()
    sources = {name: replace(model, name=name, sha256=checksum) for name in ["a.txt", "b.txt"]}
    monkeypatch.setattr(registry, "sources", lambda: sources)
    monkeypatch.setenv("LYMPHLIB_MIRROR", str(tmp_path))
    monkeypatch.setenv("LYMPHLIB_CACHE", str(tmp_path / "cache"))

    (tmp_path / "a.txt").write_bytes(b"made up")
    result = CliRunner().invoke(main, ["fetch"])
    assert result.exit_code == 1
    assert "b.txt" in result.stderr

    (tmp_path / "b.txt").write_bytes(b"made up")
    assert str(tmp_path / "cache") in CliRunner().invoke(main, ["fetch"]).stderr
    assert sorted(path.name for path in (tmp_path / "cache").iterdir()) == ["a.txt", "b.txt"]
