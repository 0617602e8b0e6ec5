"""Each format of events, made up in its real shape, against a plain pandas reading."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lymphlib import InputError
from lymphlib.io import read_event_calls
from lymphlib.io.tables import _fast

RNG = np.random.default_rng(0)
TUMOURS = [f"T{n}" for n in range(12)]
GENES = ["BCL2", "EZH2", "MYD88", "TP53"]
ARMS = pd.DataFrame(RNG.integers(-1, 2, (12, 4)), TUMOURS, ["3q", "6p", "6q", "13q"])
MUTATED = pd.DataFrame(RNG.integers(0, 2, (12, 4)), TUMOURS, GENES).rename_axis("tumour")
SEG = "ID\tchrom\tloc.start\tloc.end\tnum.mark\tseg.mean\n"


BOTH_WAYS = pytest.mark.parametrize("read", ["plain", "fast"], indirect=True)


@pytest.fixture
def read(request, save, monkeypatch):
    if getattr(request, "param", "") == "fast":
        monkeypatch.setattr(_fast, "FEWEST_BYTES", 0)
    return lambda content, **options: read_event_calls(save(content), **options)


def assert_calls(found, expected):
    pd.testing.assert_frame_equal(
        found.calls, expected.astype(float), check_like=True, check_names=False
    )


def signed(calls, gain="+{}", loss="-{}", grade=1):
    both = [
        (calls >= grade).rename(columns=gain.format),
        (calls <= -grade).rename(columns=loss.format),
    ]
    return pd.concat([part.astype(float).mask(calls.isna().values) for part in both], axis=1)


def maf(rows):
    table = pd.DataFrame(
        rows, columns=["Tumor_Sample_Barcode", "Hugo_Symbol", "Variant_Classification"]
    )
    return table.assign(Chromosome=1, Start_Position=5, End_Position=5, dbSNP_RS="", Note="5' end")


@BOTH_WAYS
def test_a_maf_leaves_out_silent_variants_but_not_their_tumours(read):
    rows = [
        ("A", "TP53", "Missense_Mutation"),
        ("A", "TP53", "Splice_Site"),
        ("A", "EZH2", "3'UTR"),
    ]
    rows += [("B", "EZH2", "Silent"), ("C", "Unknown", "IGR"), ("D", "2-Sep", "Frame_Shift_Del")]
    text = "#version 2.4\n" + maf(rows).to_csv(sep="\t", index=False)
    expected = pd.DataFrame({"TP53": [1, 0, 0, 0], "SEPT2": [0, 0, 0, 1]}, list("ABCD"))
    assert_calls(read(gzip.compress(text.encode())), expected)
    assert set(read(text).variants["position"]) == {5}
    assert_calls(read(text, all_variants=True), expected.assign(EZH2=[1, 1, 0, 0]))


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(TUMOURS),
            st.sampled_from(GENES),
            st.sampled_from(["Silent", "Intron", "Missense_Mutation", "Nonsense_Mutation"]),
        ),
        min_size=1,
    )
)
def test_any_maf_is_its_cross_table(rows):
    table = maf(rows)
    coding = table[table["Variant_Classification"].str.endswith("Mutation")]
    pairs = set(zip(coding["Tumor_Sample_Barcode"], coding["Hugo_Symbol"], strict=True))
    calls = read_event_calls(table).calls
    assert set(calls.index) == set(table["Tumor_Sample_Barcode"])
    assert {(calls.index[i], calls.columns[j]) for i, j in np.argwhere(calls == 1)} == pairs


LONG = MUTATED.stack().rename_axis(["sample", "gene"]).rename("mutated").reset_index()
PAIRS = LONG[LONG["mutated"] == 1].drop(columns="mutated")
LISTS = {
    "pairs": PAIRS,
    "gene first": PAIRS[["gene", "sample"]],
    "with measures": PAIRS.assign(vaf=0.4, chrom=1, start=5000),
    "several in a cell": PAIRS.groupby("sample")["gene"].agg("; ".join).reset_index(),
    "VEP's classes": pd.concat(
        [PAIRS.assign(effect="missense_variant"), PAIRS.assign(gene="MYC", effect="intron_variant")]
    ),
    "every pair, with its call": LONG,
    "results under any name": LONG.set_axis(["sample", "gene", "Befund"], axis=1).replace(
        {"Befund": {0: "Wild type", 1: "Mutant"}}
    ),
    "results of a test": LONG.replace({"mutated": {0: "neg", 1: "positive"}}).rename(
        columns={"mutated": "result"}
    ),
    "classes under any name": LONG.replace({"mutated": {0: "WT", 1: "Missense"}}).rename(
        columns={"mutated": "finding"}
    ),
    "calls as words": LONG.replace({"mutated": {0: "no", 1: "yes"}}),
}


@pytest.mark.parametrize("form", LISTS)
def test_every_list_gives_the_table(read, form):
    listed = MUTATED.loc[LISTS[form]["sample"].unique()]
    assert_calls(read(LISTS[form].to_csv(index=False)), listed)


@BOTH_WAYS
def test_a_lists_traits_are_what_a_tumours_rows_share(read):
    found = read("sample,gene,type,vaf\nA,TP53,FL,0.1\nA,EZH2,FL,0.2\nB,none,BL,\n")
    assert found.traits.to_dict() == {"type": {"A": "FL", "B": "BL"}}
    assert found.calls.sum(axis=1).to_dict() == {"A": 2, "B": 0}


def test_gistic_arm_values(read):
    values = (ARMS * RNG.uniform(0.11, 0.9, ARMS.shape)).mask(ARMS == 0, 0.05)
    values["Yp"] = -0.8  # As in every woman.
    found = read(values.T.to_csv(sep="\t", index_label="Chromosome Arm", float_format="%.3f"))
    assert_calls(found, signed(ARMS))
    assert found.genome_wide


LESIONS = (
    "Unique Name\tDescriptor\tWide Peak Limits\tq values\tBroad or Focal\t"
    "Amplitude Threshold\tA\tB\t\n"
    "Amplification Peak 1\t2p16.1  \tchr2:1-9\t1e-8\t\t0: t<0.1; 1: 0.1<t< 0.9\t2\t0\t\n"
    "Deletion Peak  1\t9p21.3\tchr9:1-9(probes 1:2)\t0.01\t\t0: t>-0.1; 1: -0.1>t\t0\t1\t\n"
    "Deletion Peak  2\t9p21.3\tchr9:20-90(probes 3:4)\t0.01\t\t0: t>-0.1; 1: -0.1>t\t1\t1\t\n"
    "Amplification Peak 1 - CN values\t2p16.1\tx\t1e-8\t\tActual Copy Change Given\t1.2\t0.03\t\n"
)


@BOTH_WAYS
def test_gistic_peaks(read):
    names = ["+2p16.1", "-9p21.3 (peak 1)", "-9p21.3 (peak 2)"]
    assert_calls(read(LESIONS), pd.DataFrame([[1, 0, 1], [0, 1, 1]], ["A", "B"], names))
    assert read(LESIONS, min_grade=2).calls.sum().tolist() == [1, 0, 0]


GDC = "GDC_Aliquot\tChromosome\tStart\tEnd\tNum_Probes\tSegment_Mean\n"


@pytest.mark.parametrize("header", ["", SEG, GDC])
@BOTH_WAYS
def test_segments_under_any_header_or_none(read, header):
    body = "A\t18\t100000\t78000000\t900\t0.5\nB\t18\t100000\t78000000\t900\t0\n"
    expected = pd.DataFrame([[1, 0, 1, 0], [0] * 4], ["A", "B"], ["+18p", "-18p", "+18q", "-18q"])
    assert_calls(read(header + body, genome="hg19"), expected)


def test_a_segments_gap_stays_a_gap_only_where_it_matters(read):
    rows = ["A\t18\t18e6\t70e6\t9\t0.5", "A\t18\t70e6\t78e6\t9\tNA", "B\t18\t18e6\t78e6\t9\tNA"]
    calls = read(SEG + "\n".join(rows), genome="hg19").calls
    np.testing.assert_array_equal(calls[["+18q", "-18q"]], [[1, 0], [np.nan, np.nan]])


def test_an_older_build_gives_only_the_calls_that_are_safe(read):
    rows = ["A\t19\t27e6\t63.4e6\t9\t0.5", "B\t19\t43e6\t63.4e6\t9\t0.5", "C\t19\t27e6\t63e6\t9\t0"]
    found = read(SEG + "\n".join(rows), genome="hg19")
    np.testing.assert_array_equal(found.calls["+19q"], [1, np.nan, 0])
    with pytest.raises(InputError, match="genome build"):
        read(SEG + "\n".join(rows), genome="hg38")


def test_tcga_normals_are_no_tumours(read):
    rows = [f"TCGA-ZZ-0001-{kind}A\t18\t1\t78e6\t9\t0.5" for kind in ["01", "06", "10", "11"]]
    found = read(SEG + "\n".join(rows), genome="hg19")
    assert [name[-3:] for name in found.calls.index] == ["01A", "06A"]


@pytest.mark.needs("tcga_DLBC.CNV.rda")
def test_the_books_own_segments_hold_48_tumours():
    from lymphlib.datasets import fetch

    assert len(read_event_calls(fetch("tcga_DLBC.CNV.rda"), genome="hg19").calls) == 48


def test_cbioportal_arm_level(read):
    words = ARMS.T.map({1: "Gain", 0: "Unchanged", -1: "Loss"}.get).add_suffix("_status", axis=0)
    words.insert(0, "NAME", ARMS.columns)
    words.insert(1, "DESCRIPTION", "arm-level status")
    assert_calls(read(words.to_csv(sep="\t", index_label="ENTITY_STABLE_ID")), signed(ARMS))


@pytest.mark.parametrize("grade", [1, 2])
@pytest.mark.parametrize("is_long", [False, True])
def test_cbioportal_discrete_copy_number(read, is_long, grade):
    calls = pd.DataFrame(np.random.default_rng(1).integers(-2, 3, (12, 4)), TUMOURS, GENES)
    table = calls.T.rename_axis("Hugo_Symbol").reset_index()
    table.insert(1, "Entrez_Gene_Id", [596, 2146, 4615, 7157])
    if is_long:
        table = table.melt(list(table)[:2], var_name="Sample_Id", value_name="Value")
    found = read(table.to_csv(sep="\t", index=False), min_grade=grade)
    assert_calls(found, signed(calls, "{} gain", "{} loss", grade))


@BOTH_WAYS
def test_arm_calls_beside_traits_whole_chromosomes_and_gaps(read):
    arms = ARMS.mask(np.eye(12, 4, dtype=bool))
    table = arms.assign(Type="DLBC", Purity=0.8, AS_del=7, Genome_doublings=1, **{"6": 1})
    found = read(table.rename(columns={"13q": "13 (13q)"}).to_csv(index_label="Sample"))
    assert_calls(found, signed(arms))
    assert found.traits.loc["T0", ["Type", "Purity"]].tolist() == ["DLBC", "0.8"]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("trait", ["Dead", "n_mutations", "Smoker", "OS_STATUS", "NMUT"])
def test_traits_are_no_events(read, trait, turned):
    counts = MUTATED.sum(axis=1)
    table = MUTATED.assign(**{trait: counts if "mut" in trait.lower() else counts % 2})
    found = read((table.T if turned else table).to_csv())
    assert_calls(found, MUTATED)
    assert list(found.traits) == [trait]


def test_events_with_wordy_names_are_kept(read):
    names = [
        "t(14;18)",
        "FLT3-ITD",
        "del17p",
        "Trisomy 12",
        "BCL2",
        "EZH2",
        "MYD88",
        "KMT2D",
    ]
    table = pd.concat([MUTATED, 1 - MUTATED], axis=1).set_axis(names, axis=1)
    assert read(table.to_csv()).calls.shape == table.shape


@BOTH_WAYS
def test_a_tumour_without_a_cgh_string_has_gaps(read):
    found = read('case,site,result\nA,node,"enh(3q,18)"\nB,skin,normal\nC,skin,\n')
    np.testing.assert_array_equal(found.calls["+3q"], [1, 0, np.nan])
    assert found.traits["site"]["B"] == "skin"


BAD = {
    "copy numbers": ((MUTATED + 2).mask(MUTATED.shift() == 1, 1).to_csv(), {}, "copy numbers"),
    "1 and 2 for no and yes": ((MUTATED * (np.arange(4) > 1) + 1).to_csv(), {}, "copy numbers"),
    "-1 for unknown": ((MUTATED - 1).to_csv(), {}, "negative"),
    "blanks for absent": (MUTATED.where(MUTATED > 0).to_csv(), {}, "no 0"),
    "two calls of a pair": ("sample,gene,value\nA,MYC,1\nA,MYC,0\n", {}, "A MYC"),
    "no genome": (SEG + "A\t18\t1\t78e6\t9\t0.5", {}, "--genome"),
    "no grades": (PAIRS.to_csv(index=False), {"min_grade": 2}, "no grades"),
    "a VCF": ("##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t5\n", {}, "VCF"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_events_are_refused_by_name(read, fault):
    content, options, message = BAD[fault]
    with pytest.raises(InputError, match=message):
        read(content, **options)


@BOTH_WAYS
def test_a_title_and_a_footnote_are_no_tumours(read):
    text = f"Table S2. Mutations\n\n{PAIRS.to_csv(index=False)}* Called by two programs.\n"
    assert_calls(read(text), MUTATED.loc[PAIRS["sample"].unique()])
    body = "Segments of 2020\n\n" + "A\t18\t100000\t78000000\t900\t0.5\t\n" * 3
    assert read(body, genome="hg19").calls["+18q"].to_dict() == {"A": 1}


def test_a_patients_status_in_a_list_is_no_call(read):
    found = read(PAIRS.assign(status=PAIRS["sample"].str[1:].astype(int) % 2).to_csv(index=False))
    assert_calls(found, MUTATED.loc[PAIRS["sample"].unique()])
    assert list(found.traits) == ["status"]
