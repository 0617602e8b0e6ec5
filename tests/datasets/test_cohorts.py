"""Each join is checked against columns that both of its sides hold."""

import numpy as np
import pandas as pd
import pytest

import lymphlib as ll
from lymphlib.datasets import fetch
from lymphlib.datasets.formats import read_r_data


def test_the_embedded_cohorts_need_no_file(monkeypatch, tmp_path):
    monkeypatch.setenv("LYMPHLIB_MIRROR", str(tmp_path))
    monkeypatch.setenv("LYMPHLIB_CACHE", str(tmp_path))
    assert ll.datasets.load_rosenwald().expression.shape == (240, 7399)
    assert ll.datasets.load_lenz().expression.shape == (414, 3833)
    with pytest.raises(ll.DataUnavailable, match="rosenwald_patients"):
        ll.datasets.load_rosenwald(labels=True)


@pytest.mark.needs("rosenwald_patients.csv")
def test_rosenwald_s_labels_belong_to_the_same_patients():
    samples = ll.datasets.load_rosenwald(labels=True).samples
    published = pd.read_csv(fetch("rosenwald_patients.csv"), index_col=0).loc[samples["lym"]]
    np.testing.assert_allclose(samples["time"], published["Follow-up (years)"], atol=0.0011)
    np.testing.assert_array_equal(samples["event"], published["Status at follow-up"] == "Dead")
    assert samples["ipi"].count() == 222


@pytest.mark.needs("NPCluster_dlbcl.rda", "DLBCL_dataLym.rda")
def test_a_named_feature_equals_its_namesake():
    cohort = ll.datasets.load_rosenwald(annotation=True)
    named = read_r_data("NPCluster_dlbcl.rda")["dlbcl"].filter(like="|cyclin D2")
    ours = cohort.expression.loc[
        cohort.samples["time"] > 0.002, cohort.features["symbol"] == "CCND2"
    ]
    assert named.shape == ours.shape
    for _, column in named.items():
        measured = column.notna().to_numpy()  # Arithmetic on R's missing value warns.
        gaps = np.abs(ours.to_numpy()[measured].T - column.to_numpy()[measured])
        assert gaps.max(axis=1).min() < 1e-6


@pytest.mark.needs("LPS_rosenwald.rda")
def test_wright_s_genes_lie_at_their_uniqids():
    uniqids = ll.datasets.load_rosenwald_subset().expression.columns
    for gene in ll.datasets.load_wright_genes().itertuples():
        position = int(gene.survset_dlbcl_column.removeprefix("num_gene_")) - 1
        assert uniqids[position] == str(gene.uniqid)


@pytest.mark.needs("GSE10846.Metadata.txt")
def test_lenz_s_labels_belong_to_the_same_patients():
    published = pd.read_csv(fetch("GSE10846.Metadata.txt"), sep="\t")
    samples = ll.datasets.load_lenz(labels=True).samples.loc[published.index]
    np.testing.assert_allclose(samples["time"], published["OS.years"], atol=0.1)
    assert samples["regimen"].tolist() == published["Chemotherapy"].tolist()


@pytest.mark.needs("shipp_orange_DLBCL.tab", "Dbio_GPL80.rda")
def test_shipp_has_both_diagnoses_and_the_paper_s_14_genes():
    cohort = ll.datasets.load_shipp()
    assert cohort.samples["diagnosis"].value_counts().to_dict() == {"DLBCL": 58, "FL": 19}
    assert cohort.features.query("predictor")["symbol"].nunique() == 14


def group_means(cohort, column, genes):
    return cohort.by_symbol()[genes].groupby(cohort.samples[column]).mean()


@pytest.mark.needs("golub_leukemia.tab", "Dbio_GPL80.rda")
def test_golub_s_myeloid_leukaemias_have_the_myeloid_genes():
    cohort = ll.datasets.load_golub()
    assert cohort.samples["diagnosis"].value_counts().to_dict() == {"ALL": 47, "AML": 25}
    assert group_means(cohort, "diagnosis", ["MPO", "CD79A"]).idxmax().tolist() == ["AML", "ALL"]


@pytest.mark.needs("nakayama_sarcoma.RData", "sorlie_breast.RData")
def test_the_sarcomas_and_breast_cancers_have_their_classes():
    sarcomas, breast = ll.datasets.load_sarcomas(), ll.datasets.load_breast_cancers()
    tle1 = sarcomas.expression["203221_at"].groupby(sarcomas.samples["diagnosis"]).median()
    assert (len(tle1), tle1.idxmax()) == (10, "synovial sarcoma")
    assert (breast.expression.shape, breast.samples["diagnosis"].nunique()) == ((85, 456), 5)


@pytest.mark.needs("camo_hb.rda", "camo_hb.group.rda", "camo_mb.rda", "camo_mb.group.rda")
@pytest.mark.parametrize(("species", "gene"), [("human", "MMP8"), ("mouse", "Mmp8")])
def test_a_neutrophil_gene_rises_in_the_burnt(species, gene):
    assert group_means(ll.datasets.load_burns(species), "group", gene).idxmax() == "burn"


@pytest.mark.needs("tcga_dlbc_rnaseq_28.rda", "tcga_dlbc_rnaseq_15.rda")
def test_tcga_s_labels_belong_to_its_tumours():
    cohort = ll.datasets.load_tcga_rnaseq()
    assert (len(cohort.samples), cohort.samples["subtype"].count()) == (43, 38)
    assert group_means(cohort, "subtype", ["IRF4", "MME"]).idxmax().tolist() == ["ABC", "GCB"]
