"""Su's notebook on the paper's own series, run on made-up ones with a planted truth."""

import numpy as np
import pandas as pd
import pytest

from lymphlib import datasets, mixture
from lymphlib.errors import InputError

LAYOUT = "Clinical info: {key}: {value}"
NEEDS = pytest.mark.needs("homologeneData.rda", "humanid_hgu133plus2_id.rda")
NOTEBOOK = "su2013/05_the_whole_arrays"
ABC, GCB, UNCLASSIFIED = "ABC DLBCL", "GCB DLBCL", "Unclassified DLBCL"


def characteristics(diagnoses, first_number=0):
    return pd.DataFrame(
        {
            "Final microarray diagnosis": diagnoses,
            "Follow up status": np.resize(["DEAD", "ALIVE"], len(diagnoses)),
            "Follow up years": "2.5",
        },
        [f"GSM{first_number + n}" for n in range(len(diagnoses))],
    )


def serve(geo, name, values, described):
    geo.add_series(name, values, described, platform="GPL570", layout=LAYOUT)


def planted_arrays(n_changed):
    """460 lymphomas in two batches, of which the first is like the paper's; and 6 cell lines."""
    rng = np.random.default_rng(0)
    kept = np.repeat([ABC, GCB, UNCLASSIFIED, "PMBL"], [78, 80, 30, 31])
    other = np.repeat([ABC, GCB, UNCLASSIFIED, None], [100, 105, 36, 6])
    described = characteristics(np.concatenate([kept, other]))
    described.iloc[[1, 100], 1:] = "NA"  # Two patients have no follow-up.

    genes = datasets.load_probe_genes()["symbol"]
    genes = genes[~genes.index.duplicated(keep=False)]
    in_dogs = mixture.one_to_one(datasets.load_homologene("dog"))["human"]
    genes = genes[genes.isin(in_dogs)].drop_duplicates().head(6600)
    changed = genes.sample(frac=n_changed / 6566, random_state=0)

    def by_probe(gene_values):
        return genes.map(pd.Series(gene_values, changed)).fillna(0).to_numpy(dtype=float)

    values = rng.normal(8, 0.5, (len(described), len(genes)))
    values[len(kept) :] += rng.normal(0, 0.3, len(genes))
    values += np.outer(described.iloc[:, 0] == ABC, by_probe(rng.choice([-1, 1], len(changed))))
    values[0] += by_probe(rng.normal(0, 3, len(changed)))  # One odd array, of an ABC patient.
    return pd.DataFrame(values, described.index, genes.index), described


def run_on_planted_arrays(geo, real_book, n_changed):
    values, described = planted_arrays(n_changed)
    # 420 and 203 arrays. Of the 157 in both, some have a new name in the second series.
    first, second = described.index[:173].append(described.index[219:]), described.index[16:219]
    serve(geo, "GSE10846", values.loc[first], described)
    renamed = {name: f"{name}000" for name in second[:80]}
    copies = values.loc[second].rename(index=renamed) + 1
    serve(geo, "GSE11318-GPL570", copies, described.rename(index=renamed))

    run = real_book.run("su2013/05", geo=True)[NOTEBOOK]
    assert run.executed, run.why_not
    assert not [path for path in geo.requests if "/series/" not in path]  # No annotation.
    return {name.partition(".")[2]: entry.finding for name, entry in real_book.entries.items()}


@NEEDS
def test_a_count_of_genes_far_from_the_papers_differs(geo, real_book):
    found = run_on_planted_arrays(geo, real_book, n_changed=20)
    assert found["genes_strict_fdr"].verdict == "differs"


@NEEDS
def test_the_notebook_finds_what_was_planted(geo, real_book):
    found = run_on_planted_arrays(geo, real_book, n_changed=190)
    assert (found["arrays"].value, found["patients_analysed"].value) == (460, 156)
    assert found["batches"].verdict == "reproduced"
    assert found["genes_strict_fdr"].value == pytest.approx(190, rel=0.02)
    assert found["genes_strict_fdr"].verdict == "reproduced"
    # No weak effect was planted, so the loose list is far shorter than the paper's.
    assert found["genes_loose_fdr"].value == pytest.approx(190, rel=0.15)
    assert found["genes_loose_fdr"].verdict == "differs"
    # Good starts call everyone rightly, and the odd array ruins the furthest pair.
    for name, ruined in [("errors_loose_fdr", 50), ("all_abc_wrong", 100)]:
        assert found[name].spread == pytest.approx((0, ruined), abs=3)
        assert found[name].verdict == "inconclusive"


def serve_small(geo, described):
    values = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (len(described), 30)))
    values = values.set_axis(described.index).add_suffix("_at")
    serve(geo, "GSE10846", values, described)
    serve(geo, "GSE11318-GPL570", values.add_prefix("other_"), described)


@NEEDS
def test_series_that_are_not_as_expected_leave_the_claims_waiting(geo, real_book):
    described = characteristics([ABC, GCB] * 3)
    serve_small(geo, described.rename(columns={"Final microarray diagnosis": "Subtype"}))
    run = real_book.run("su2013/05", geo=True)[NOTEBOOK]
    assert not run.executed
    assert "final microarray diagnosis" in run.why_not
    assert "Subtype" in run.why_not
    assert real_book.entries["su2013.batches"].finding.verdict == "awaits data"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, "share most of their probes; found 30 and 30"),
        ({"Follow up status": "deceased"}, "Expected DEAD or ALIVE .* found deceased"),
        ({"Final microarray diagnosis": "type 1"}, "Expected ABC DLBCL .* found type 1"),
    ],
)
def test_the_loader_says_what_it_found(geo, change, message):
    serve_small(geo, characteristics([ABC, GCB] * 3).assign(**change))
    with pytest.raises(InputError, match=message):
        datasets.load_su_arrays()
