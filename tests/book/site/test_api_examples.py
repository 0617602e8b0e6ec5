"""The API page's examples run as a reader copies them: after ``import lymphlib as ll`` alone."""

import doctest
import inspect

import matplotlib.pyplot as plt
import pytest

import lymphlib
from lymphlib.book.site.api_page import public_packages


def examples():
    finder = doctest.DocTestFinder()
    members = {
        getattr(package, name)
        for package in public_packages()
        for name in package.__all__
        if callable(getattr(package, name))
    }
    found = [test for member in members for test in finder.find(member, globs={"ll": lymphlib})]
    return sorted((test for test in found if test.examples), key=lambda test: test.name)


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.name)
def test_the_example_runs_by_itself(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = []
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, out=said.append)
    plt.close("all")
    assert not outcome.failed, "".join(said)


def test_each_name_at_the_top_of_the_package_has_an_example():
    members = [getattr(lymphlib, name) for name in lymphlib.__all__]
    tools = [m for m in members if callable(m) and m.__module__ != "lymphlib.errors"]
    assert not [tool.__name__ for tool in tools if ">>>" not in inspect.getdoc(tool)]
