"""A report on paper, through Chromium's PDF, lacks nothing that it shows on a screen."""

import io
import unicodedata

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

import lymphlib as ll
from lymphlib.style import number

A4_TEXT_WIDTH = 718  # In CSS pixels, within margins of 1 cm.


def without_spaces(text):
    """Also without ligatures, such as the one in "Unclassified"."""
    return "".join(unicodedata.normalize("NFKC", text).split())


@pytest.fixture
def printed(browser, tmp_path):
    def text_of(result):
        result.save(tmp_path)
        page = browser.new_page(viewport={"width": A4_TEXT_WIDTH, "height": 1000})
        page.goto((tmp_path / f"{result.command}.html").as_uri())
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH
        pdf = page.pdf(format="A4", margin=dict.fromkeys(["left", "right"], "1cm"))
        page.close()
        return without_spaces("".join(p.extract_text() for p in PdfReader(io.BytesIO(pdf)).pages))

    return text_of


def test_every_patients_call_is_printed(printed):
    result = ll.workflows.classify(ll.datasets.load_rosenwald().by_symbol().add_prefix("P", axis=0))
    text = printed(result)
    assert all(f"{sample}{call}" in text for sample, call in result.table["call"].dropna().items())


def test_every_portraits_name_and_a_wide_tables_p_and_q_are_printed(printed):
    """Simulated: two groups, each high in sixty genes, and gene sets with very long names."""
    rng = np.random.default_rng(0)
    values = 8 + 2 * np.kron(np.eye(2), np.ones((40, 60))) + rng.normal(0, 2, (80, 120))
    X = pd.DataFrame(values).add_prefix("A_lymphoma_with_a_long_name_", axis=0).add_prefix("GENE")
    groups = pd.DataFrame({"group": np.repeat(["first_" * 8, "second_" * 8], 40)}, X.index)
    result = ll.workflows.portraits(X, clinical=groups, groups="group", size=6)
    text = printed(result)
    assert all(sample in text for sample in X.index)
    best = result.tables()["differences"].nsmallest(1, "p").iloc[0]
    assert without_spaces(number(best["q"])) in text


def test_a_table_that_a_phone_cuts_has_a_shaded_edge(browser, tmp_path):
    cohort = ll.datasets.load_rosenwald()
    X = cohort.by_symbol().add_prefix("A_lymphoma_with_a_long_name_", axis=0)
    ll.workflows.classify(X, report=tmp_path)
    page = browser.new_page(viewport={"width": 260, "height": 700})
    page.goto((tmp_path / "classify.html").as_uri())
    table = page.locator(".scroll").last

    def right_edge():
        pixels = np.asarray(Image.open(io.BytesIO(table.screenshot())).convert("L"))
        return np.median(pixels[:, -3])

    assert table.evaluate("box => box.scrollWidth > box.clientWidth + 30")
    assert right_edge() < 200
    table.evaluate("box => { box.scrollLeft = box.scrollWidth }")
    assert right_edge() > 250
    page.close()
