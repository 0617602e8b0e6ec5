import json
import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lymphlib as ll
from lymphlib.predictor import match_genes
from lymphlib.predictor.beyond.cell_of_origin import stored_model
from lymphlib.predictor.score import fit_score

OTHER = {"ABC": "GCB", "GCB": "ABC"}


@pytest.fixture(scope="module")
def X():
    return ll.datasets.load_rosenwald().by_symbol()


@pytest.fixture(scope="module")
def subtype():
    return ll.datasets.load_rosenwald(labels=True).samples["subtype"]


def draw(table, n_patients, n_genes, rng):
    return table.sample(n_patients, random_state=rng).sample(n_genes, axis=1, random_state=rng)


def calls_or_none(table):
    try:
        return ll.call_cell_of_origin(table)["call"]
    except ll.InputError:
        return None


def with_labels(test):
    return pytest.mark.needs("rosenwald_patients.csv")(test)


@with_labels
def test_the_stored_model_is_the_fit_to_rosenwald():
    script = runpy.run_path(str(Path(__file__).with_name("refit_model.py")))
    fitted, stored = json.loads(script["fitted_text"]()), stored_model()
    assert fitted["genes"] == stored.genes
    for name, values in {"shares": stored.shares, **vars(stored.groups)}.items():
        np.testing.assert_allclose(fitted[name], values, atol=1e-8)


@pytest.mark.needs("shipp_orange_DLBCL.tab", "Dbio_GPL80.rda")
def test_shipps_lymphomas_are_called_about_as_often_as_by_the_papers_method():
    lymphomas = ll.read_expression(ll.datasets.fetch("shipp_orange_DLBCL.tab"))[:58]
    assert (ll.call_cell_of_origin(lymphomas)["call"] == "Unclassified").sum() <= 19


@pytest.mark.needs("tcga_dlbc_rnaseq_28.rda", "tcga_dlbc_rnaseq_15.rda")
def test_real_rna_seq_gets_no_opposite_call():
    tcga = ll.datasets.load_tcga_rnaseq()
    calls = ll.call_cell_of_origin(np.log2(tcga.expression + 1))["call"]
    labels = tcga.samples["subtype"]
    assert not (calls == labels.map(OTHER)).any()
    assert (calls == labels)[labels.isin(OTHER)].sum() >= 27


@with_labels
@pytest.mark.parametrize("pure", ["ABC", "GCB"])
def test_a_cohort_of_one_subtype_is_refused_or_called_rightly(X, subtype, pure):
    with pytest.raises(ll.InputError, match="only ABC or only GCB"):
        ll.call_cell_of_origin(X[subtype == pure])
    rng = np.random.default_rng(0)
    for n_patients in [20, 40, 70]:
        for n_genes in [5, 8, 12, 22]:
            calls = calls_or_none(draw(X[subtype == pure], n_patients, n_genes, rng))
            assert calls is None or (calls == OTHER[pure]).mean() <= 0.1


@pytest.mark.needs("GSE10846.Metadata.txt")
def test_pure_cohorts_on_another_platform_are_refused():
    lenz = ll.datasets.load_lenz(labels=True)
    for (_, label), patients in lenz.samples.groupby(["regimen", "subtype"]):
        if label in OTHER:
            with pytest.raises(ll.InputError, match="only ABC or only GCB"):
                ll.call_cell_of_origin(lenz.by_symbol().loc[patients.index])


def test_ordinary_cohorts_are_hardly_ever_refused(X):
    rng = np.random.default_rng(0)
    refused = [calls_or_none(draw(X, 40, 12, rng)) is None for _ in range(60)]
    assert np.mean(refused) <= 0.03


@with_labels
@pytest.mark.parametrize("n_abc", [12, 48])
def test_a_skewed_cohort_is_called_for_its_own_mix(X, subtype, n_abc):
    cohort = pd.concat([X[subtype == "ABC"][:n_abc], X[subtype == "GCB"][: 60 - n_abc]])
    calls = ll.call_cell_of_origin(cohort)
    # The prior draws the estimate toward a half.
    assert calls.attrs["abc_share"] == pytest.approx(n_abc / 60, abs=0.15)
    assert (calls["call"] == subtype[cohort.index].map(OTHER)).mean() <= 0.05


def test_one_patient_needs_a_reference_and_then_gets_the_same_call(X):
    with pytest.raises(ll.InputError, match="reference cohort"):
        ll.call_cell_of_origin(X[:1])
    alone = ll.call_cell_of_origin(X[:1], reference=X)
    pd.testing.assert_frame_equal(alone, ll.call_cell_of_origin(X)[:1])


@with_labels
def test_a_pure_reference_is_refused(X, subtype):
    with pytest.raises(ll.InputError, match=r"reference cohort.*only ABC"):
        ll.call_cell_of_origin(X[:3], reference=X[subtype == "GCB"])


def test_the_platform_and_the_names_do_not_matter(X):
    other = X * 1.3 + np.linspace(4, 12, X.shape[1])
    names = {"LRMP": "IRAG2", "MME": "ENSG00000196549.10", "BCL6": 604, "IGHM": "IGHD /// IGHM"}
    other = other.rename(columns=lambda gene: names.get(gene, gene.lower())).assign(TP53=1.0)
    other = pd.concat([other, other[["irf4"]] + 3], axis=1).iloc[:, ::-1]
    pd.testing.assert_frame_equal(ll.call_cell_of_origin(other), ll.call_cell_of_origin(X))


def test_gaps_barely_move_the_calls(X):
    gaps = np.random.default_rng(0).random(X.shape) < 0.1
    with_gaps = ll.call_cell_of_origin((X + 10).mask(gaps))
    assert (with_gaps["p_abc"] - ll.call_cell_of_origin(X)["p_abc"]).abs().mean() < 0.04


@pytest.mark.parametrize(("value", "note"), [(np.nan, "under 5 genes"), (0.0, "far off")])
def test_a_failed_array_gets_no_call_and_changes_no_other(X, value, note):
    table = X + 12
    table.iloc[0] = value
    calls = ll.call_cell_of_origin(table)
    assert calls.iloc[0].isna().all()
    assert list(calls.attrs["not_called"]) == [X.index[0]]
    assert note in calls.attrs["notes"][-1]
    pd.testing.assert_frame_equal(calls[1:], ll.call_cell_of_origin(X[1:]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X[["IRF4", "MME", "BCL6", "PIM1"]], "Only 4 of"),
        (lambda X: X.T, "Samples must be in rows"),
        (lambda X: X[["IRF4", "PIM1", "FOXP1", "BLNK", "BMF"]], "all high in the same class"),
        (lambda X: 2 ** (X + 8), "not logs"),
        (lambda X: X.assign(MME=-np.inf), "infinite"),
        (lambda X: X.assign(MME="high"), "text"),
        (lambda X: X.to_numpy(), "DataFrame"),
        (lambda X: pd.concat([X[:1]] * 30 + [X[:4]]), "identical"),
    ],
)
def test_bad_input_is_named(X, change, message):
    with pytest.raises(ll.InputError, match=message):
        ll.call_cell_of_origin(change(X))


def test_patients_on_another_scale_than_the_reference_are_refused(X):
    with pytest.raises(ll.InputError, match="far off"):
        ll.call_cell_of_origin(X[:2] + 9, reference=X)


@settings(max_examples=10)
@given(seed=st.integers(0, 999), spread=st.floats(0, 1.5))
def test_a_sample_s_level_changes_nothing(X, seed, spread):
    levels = np.random.default_rng(seed).uniform(-2 * spread, 2 * spread, len(X))
    uneven = ll.call_cell_of_origin(X.add(levels, axis=0))
    pd.testing.assert_frame_equal(uneven, ll.call_cell_of_origin(X))


def test_a_shift_of_the_whole_group_is_corrected(X):
    shifted = ll.call_cell_of_origin(X[:30] + 2, reference=X[30:])
    pd.testing.assert_frame_equal(shifted, ll.call_cell_of_origin(X[:30], reference=X[30:]))


def test_genes_that_stretch_unequally_turn_no_call_round(X):
    stretched = ll.call_cell_of_origin(X * np.linspace(0.5, 1.5, X.shape[1]))["call"]
    calls = ll.call_cell_of_origin(X)["call"]
    assert (stretched == calls).mean() > 0.95
    assert not (stretched == calls.map(OTHER)).any()


def test_the_model_without_level_is_the_fit_to_levelled_patients(X):
    model = stored_model()
    labels = pd.Series(np.resize(["ABC", "GCB", "Type III"], len(X)), X.index)
    groups = [X[labels == name].to_numpy() for name in labels[:3]]
    fitted = replace(model, groups=fit_score(model.groups.weights, groups))
    levelled = [group - model.level(group)[:, None] for group in groups]
    expected = fit_score(model.groups.weights, levelled)
    for name, values in vars(fitted.without_level().groups).items():
        np.testing.assert_allclose(values, getattr(expected, name), atol=1e-10)


@pytest.mark.parametrize("seed", range(5))
def test_a_group_whose_genes_are_shifted_one_by_one_is_refused(X, seed):
    shifts = np.random.default_rng(seed).normal(0, 1.2, X.shape[1])
    with pytest.raises(ll.InputError, match="unlike the reference"):
        ll.call_cell_of_origin(X[:30] + shifts, reference=X[30:])


def test_where_most_samples_are_off_the_scale_none_is_called(X):
    mostly_off = pd.concat([X[:2], X[2:5] + 9])
    with pytest.raises(ll.InputError, match="3 of 5 lie far off"):
        ll.call_cell_of_origin(mostly_off, reference=X[5:])
    assert ll.call_cell_of_origin(mostly_off[:3], reference=X[5:])["call"].count() == 2


@with_labels
@pytest.mark.parametrize("name", ["ABC", "GCB", "Type III"])
def test_one_subtype_is_not_unlike_its_reference(X, subtype, name):
    assert ll.call_cell_of_origin(X[:120][subtype[:120] == name], X[120:])["call"].notna().all()


@pytest.mark.parametrize("shift", [0, -6])
def test_another_platform_is_unlike_the_reference(X, shift):
    with pytest.raises(ll.InputError, match="unlike the reference"):
        ll.call_cell_of_origin(ll.datasets.load_lenz().by_symbol() + shift, reference=X)


@pytest.mark.needs("GSE14520-GPL571_series_matrix.txt.gz")
def test_liver_is_refused_alone_and_against_lymphomas(X):
    liver = ll.read_expression(ll.datasets.fetch("GSE14520-GPL571_series_matrix.txt.gz"))
    with pytest.raises(ll.InputError, match="another tissue"):
        ll.call_cell_of_origin(liver)
    for level in [0, 4.5]:
        with pytest.raises(ll.InputError, match="unlike the reference"):
            ll.call_cell_of_origin(liver, reference=X + level)


def test_noise_is_refused(X):
    for seed in range(20):
        noise = np.random.default_rng(seed).normal(size=(30, X.shape[1]))
        assert calls_or_none(pd.DataFrame(noise, columns=X.columns)) is None


def replicated(tumours, copies, seed):
    table = pd.concat([tumours] * copies, ignore_index=True)
    return table + np.random.default_rng(seed).normal(0, 0.25, table.shape)


@with_labels
@pytest.mark.parametrize(("n_tumours", "copies"), [(5, 8), (10, 4), (16, 3)])
def test_replicates_get_no_pure_cohort_past_the_guard(X, subtype, n_tumours, copies):
    for seed in range(5):
        tumours = X[subtype == "GCB"].sample(n_tumours, random_state=seed)
        assert calls_or_none(replicated(tumours, copies, seed)) is None


def test_a_mixed_cohort_in_replicates_is_called_and_said_to_be(X):
    calls = ll.call_cell_of_origin(replicated(X[:50], 3, 0))
    assert re.search(r"150 samples count as about (4|5)\d ", calls.attrs["notes"][-1])


def test_column_numbers_are_not_taken_for_entrez_ids():
    assert match_genes(range(7000)).isna().all()


def test_a_shared_probe_yields_to_a_gene_s_own():
    assert match_genes(["IGHD /// IGHM", "IGHM", "BCL6|604"]).tolist() == [None, "IGHM", "BCL6"]
