"""`lymphlib build --geo`, on the toy book and a made-up series."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from lymphlib.book.site.build import run_book
from lymphlib.cli import main

CHECK = """import lymphlib as ll
cohort = ll.datasets.load_geo("GSE4001")
if "Diagnosis" not in cohort.samples:
    raise ll.InputError(f"Expected a diagnosis; found {list(cohort.samples)}.")
value = cohort.expression.to_numpy().mean()
from lymphlib.book import"""


@pytest.fixture
def book(book, monkeypatch):
    book.add_notebook("own", geo=["GSE4001"])
    book.change_notebook("from lymphlib.book import", CHECK, "own")
    book.change_notebook("needs: ['rosenwald_patients.csv']", "needs: []", "hungry")
    monkeypatch.chdir(book.root)
    return book


def serve(geo, key, value=2.3):
    values = pd.DataFrame(np.full((2, 3), value), ["GSM1", "GSM2"], ["1_at", "2_at", "3_at"])
    characteristics = pd.DataFrame({key: ["mBL", "non-mBL"]}, values.index)
    geo.add_series("GSE4001", values, characteristics, platform="GPL1234")
    geo.add_platform("GPL1234", pd.Series(["MYC", "BCL2", "BCL6"], values.columns))


def verdict(book):
    return (book.root / "_build/claims.csv").read_text().splitlines()[-1].split(",")[3]


def test_the_claim_awaits_data_until_geo_is_asked_for_and_is_never_pinned(book, geo):
    serve(geo, "Diagnosis")
    ledger = (book.root / "data/claims/toy2000.toml").read_text()
    assert CliRunner().invoke(main, ["build", "--strict"]).exit_code == 0
    assert verdict(book) == "awaits data"
    assert "It awaits GSE4001" in book.page("notebooks/toy2000/own")
    assert geo.requests == []

    assert CliRunner().invoke(main, ["build", "--strict", "--geo"]).exit_code == 0
    assert verdict(book) == "reproduced"
    assert "Twice that is 4.6" in book.page("notebooks/toy2000/own")
    assert (book.root / "data/claims/toy2000.toml").read_text() == ledger


def test_an_unexpected_file_is_described_and_the_rest_is_built(book, geo):
    serve(geo, "<b>Histology</b>")
    result = CliRunner().invoke(main, ["build", "--geo"])
    assert result.exit_code == 0
    assert "Expected a diagnosis; found ['title', 'platform', '<b>Histology</b>']" in result.stderr
    assert "&lt;b&gt;Histology" in book.page("notebooks/toy2000/own")
    assert "Twice that is 4.62" in book.page("notebooks/toy2000/hungry")
    assert verdict(book) == "awaits data"

    strict = CliRunner().invoke(main, ["build", "--geo", "--strict"])
    assert strict.exit_code == 1
    assert "The site is in" in strict.stderr


def test_a_series_that_is_not_there_costs_only_its_notebook(book, geo):
    chapters = ["toy2000/one", "toy2000/own"]
    _, runs = run_book(book.root, book.root / "_build", chapters, strict=True, geo=True, jobs=1)
    runs = {run.notebook.name: run for run in runs}
    assert runs["toy2000/one"].executed
    assert runs["toy2000/own"].failed
    assert "GSE4001" in runs["toy2000/own"].why_not
