import html
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import lymphlib as ll
from lymphlib.workflows.classify.labels import subtype_named


@pytest.fixture(scope="module")
def X(rosenwald):
    return rosenwald[0].iloc[:60, :22]


@pytest.fixture(scope="module")
def clinical(X):
    """Two made-up columns of labels, each a noisy copy of the calls, and one of something else."""
    rng = np.random.default_rng(0)
    calls = ll.call_cell_of_origin(X)["call"]
    guesses = rng.choice(["ABC", "GCB", "Unclassified"], len(X))
    array = calls.where(rng.random(len(X)) < 0.7, guesses)
    stains = pd.Series(np.where(array == "GCB", "GCB", "non-GCB"), X.index)
    site = np.resize(["ABC", "Mayo", "NCI"], len(X))
    return pd.DataFrame({"array": array, "Hans": stains, "site": site})


def text_of(page):
    body = page.read_text(encoding="utf-8").partition("<body")[2]
    return " ".join(html.unescape(re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", body)).split())


def test_every_column_of_labels_gets_scikit_learns_kappa(X, clinical):
    result = ll.workflows.classify(X, clinical=clinical)
    figures, calls = result.tables()["agreement"], result.table["call"]
    assert list(figures.index) == ["array", "Hans"]
    for name, labels in clinical[figures.index].replace("non-GCB", "ABC").items():
        decided = (labels != "Unclassified") & (calls != "Unclassified")
        row = figures.loc[name]
        assert row["samples"] == decided.sum()
        assert row["agreement"] == pytest.approx((labels == calls)[decided].mean())
        assert row["kappa"] == pytest.approx(cohen_kappa_score(labels[decided], calls[decided]))
        assert row["kappa_with_unclassified"] == pytest.approx(cohen_kappa_score(labels, calls))
    assert "non-GCB counts as ABC" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("label", "subtype"),
    [
        ("abc", "ABC"),
        ("ABC DLBCL", "ABC"),
        ("Activated B-cell-like (ABC)", "ABC"),
        ("Non GC", "ABC"),
        ("DLBCL, GCB subtype", "GCB"),
        ("germinal center B-cell type", "GCB"),
        ("Type 3", "Unclassified"),
        ("Unclassified DLBCL", "Unclassified"),
        ("ABC1", None),
        ("DLBCL", None),
    ],
)
def test_labels_as_people_spell_them(label, subtype):
    assert subtype_named(label) == subtype


def test_the_page_lists_every_call_and_every_reason(tmp_path, X, clinical):
    X = X.copy()
    X.iloc[0, :20] = np.nan
    result = ll.workflows.classify(X, clinical=clinical, report=tmp_path)
    text = text_of(tmp_path / "classify.html")
    for sample, call in result.table["call"].fillna("not called: under 5 genes").items():
        assert f"{sample} {call}" in text
    assert "Cohen J (1960)" in text
    assert "<text" in (tmp_path / "classify_calls.svg").read_text(encoding="utf-8")
    assert (tmp_path / "classify_agreement.csv").is_file()


@pytest.mark.parametrize("call", ["ABC", "GCB", "Unclassified"])
def test_one_patients_call_and_probability_come_first(tmp_path, X, clinical, call):
    calls = ll.call_cell_of_origin(X)
    name = calls.index[calls["call"] == call][0]
    ll.workflows.classify(X.loc[[name]], reference=X, clinical=clinical, report=tmp_path)
    opening = text_of(tmp_path / "classify.html")[:130]
    percent = re.search(rf"{name} is {call}: the probability of \w+ is (over )?([\d.]+)%", opening)
    p_abc = calls.at[name, "p_abc"]
    assert float(percent[2]) == pytest.approx(100 * max(p_abc, 1 - p_abc), abs=0.11)
