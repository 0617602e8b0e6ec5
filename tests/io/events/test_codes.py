"""What counts as an event: a column, a call or a variant that is known, or that the user placed."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from lymphlib import InputError
from lymphlib.io import read_event_calls

GENES = ["BCL2", "EZH2", "MLL2", "TP53"]
TUMOURS = pd.Index([f"T{n}" for n in range(12)], name="sample")
CALLS = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (12, 4)), TUMOURS, GENES)
LONG = CALLS.rename_axis(columns="gene").stack().rename("x").reset_index()


def events(table, **options):
    calls = read_event_calls(table, **options).calls
    return sorted(calls.columns[calls.any()])


def variants(**columns):
    """A list with a row for each of the genes."""
    return pd.DataFrame({"sample": ["A", "B"] * 2, "gene": GENES, **columns})


def maf(**columns):
    table = variants(Variant_Classification="Missense_Mutation").assign(**columns)
    return table.rename(columns={"sample": "Tumor_Sample_Barcode", "gene": "Hugo_Symbol"})


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("other", ["EBV", "POD24", "B_symptoms", "EFS", "BCL2_IHC"])
def test_an_unknown_column_among_genes_is_a_question(other, turned):
    table = CALLS.assign(**{other: CALLS["TP53"].to_numpy()[::-1]})
    table = table.T if turned else table
    with pytest.raises(InputError, match=f"{other}.*--also-count"):
        read_event_calls(table)
    assert other in read_event_calls(table, also_count="none").traits
    assert events(table, also_count="none") == GENES
    assert events(table, also_count=other) == events(table, also_count="all") != GENES


@pytest.mark.parametrize(
    "names",
    ["early late g1 g2", "TP53_hit MYC_hit BCL2_hit EZH2_hit", "TP53mut SV.MYC 6Q21.DEL +3q"],
)
def test_names_of_one_kind_need_no_answer(names):
    assert events(CALLS.set_axis(names.split(), axis=1), events_in="columns") == sorted(
        names.split()
    )


def test_a_gene_with_unknown_codes_is_not_dropped_as_a_trait():
    table = CALLS.assign(TP53=["R175H"] * 8 + ["Wild type"] * 4)
    with pytest.raises(InputError, match=r"TP53 holds.*R175H"):
        read_event_calls(table)
    assert read_event_calls(table, also_count="R175H").calls["TP53"].sum() == 8


@pytest.mark.parametrize("words", [(0, 1), ("no", "yes"), ("nein", "ja"), ("-", "+")])
def test_a_column_that_could_hold_a_lists_calls_is_a_question(words):
    table = LONG.assign(x=LONG["x"].map(dict(enumerate(words))))[LONG.index % 3 > 0]
    with pytest.raises(InputError, match="--call-column"):
        read_event_calls(table)
    calls = read_event_calls(table, call_column="x", also_count=words[1]).calls
    assert calls.sum().sum() == LONG.loc[table.index, "x"].sum()


CLASSES = {
    "VEP": variants(
        Consequence=[
            "splice_region_variant,synonymous_variant",
            "missense_variant&splice_region_variant",
            "intron_variant&NMD_transcript_variant",
            "stop_gained",
        ]
    ),
    "ANNOVAR": variants(
        **{
            "Func.refGene": ["exonic", "exonic", "ncRNA_intronic", "splicing"],
            "ExonicFunc.refGene": ["synonymous SNV", "nonsynonymous SNV", ".", "."],
        }
    ).rename(columns={"gene": "Gene.refGene"}),
    "any header": variants(what=["Silent", "Frame_Shift_Del", "5'UTR", "In_Frame_Ins"], type="SNP"),
    "a MAF's status": maf(Mutation_Status=["Germline", "Somatic", "None", "Unknown"]),
    "Funcotator's status": maf(Mutation_Status=["Germline", "__UNKNOWN__"] * 2),
    "a MAF's wild type": maf(Mutation_Status=["Wildtype", "SOMATIC", "LOH", None]),
    "a MAF's reads": maf(t_alt_count=[0, 12, 0, 30], FILTER="wga"),
    "a MAF's validation": maf(Validation_Status=["Invalid", "Valid", "Invalid", "Untested"]),
    "HGVS": variants(change=["p.Pro72=", "p.Y641N", "c.9C>T (p.L3L)", "p.Arg248Gln"]),
    "allele fractions": variants(VAF=["0.00", "0.05", "0%", "40%"]),
    "fractions with exponents": variants(VAF=["0.0e+00", "5e-02", "0E-8", "4.0E-1"]),
    "genotypes with depths": variants(GT=["0/0:35,0", "0/1:20,9", "0|0:41,1", "1/1:0,30"]),
    "genotypes": variants(GT=["0/0", "0/1", "0|0", "1/1"], FILTER="PASS"),
    "an origin": variants(origin=["germline", "somatic", "germline", "somatic"]),
}


@pytest.mark.parametrize("form", CLASSES)
def test_variants_count_if_they_are_somatic_and_change_the_protein(form):
    assert events(CLASSES[form]) == ["EZH2", "TP53"]


def test_an_unknown_class_is_a_question_and_any_class_can_be_named():
    table = maf(Variant_Classification=["Odd", "Nonsense_Mutation", "5'Flank", "Silent"])
    with pytest.raises(InputError, match=r"Odd.*--also-count"):
        read_event_calls(table)
    assert events(table, also_count="none") == ["EZH2"]
    assert events(table, also_count=["odd", "5'Flank"]) == ["BCL2", "EZH2", "MLL2"]


@pytest.mark.parametrize("form", [maf, variants])
def test_a_failed_filter_is_a_question(form):
    table = form(FILTER=["weak_evidence", "PASS", "wga", "."])
    with pytest.raises(InputError, match=r"FILTER.*weak_evidence, wga.*--also-count"):
        read_event_calls(table)
    assert events(table, also_count="none") == ["EZH2", "TP53"]
    assert events(table, also_count="wga") == ["EZH2", "MLL2", "TP53"]


@pytest.mark.parametrize("form", [maf, variants])
@pytest.mark.parametrize(
    ("column", "values"),
    [("t_vaf", [0, 0.3]), ("GT", ["0/0", "0/1"]), ("Origin", ["germline", "somatic"])],
)
def test_a_mafs_file_has_the_screens_of_any_list(save, form, column, values):
    path = save(form(**{column: values * 2}).to_csv(index=False))
    assert events(path) == ["EZH2", "TP53"]


def test_a_mafs_alleles_and_its_patients_status_rule_nothing_out(save):
    table = maf(Genotype=["A/T", "G/G", "CT", "-/A"], Status=["relapse", "primary"] * 2)
    assert events(save(table.to_csv(index=False))) == GENES


@pytest.mark.parametrize(
    ("column", "values"), [("genotype", ["G/G", "A/G"]), ("FILTER", ["PASS:low_depth", "PASS"])]
)
def test_a_lists_code_that_may_rule_a_row_out_is_a_question(column, values):
    with pytest.raises(InputError, match=f"{column}.*{values[0]}.*--also-count"):
        read_event_calls(variants(**{column: values * 2}))


def test_reads_that_were_never_filled_in_rule_nothing_out():
    assert events(maf(t_alt_count=0)) == GENES


def test_zeros_under_an_unknown_name_are_a_question():
    with pytest.raises(InputError, match=r"Anteil.*--call-column"):
        read_event_calls(variants(Anteil=[0, 0.3, 0.1, 0.2]))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("words", [("nein", "ja"), ("-", "+"), ("WT", "muté")])
def test_a_table_in_unknown_codes_is_a_question(words, turned):
    table = CALLS.map(words.__getitem__)
    table = table.T if turned else table
    with pytest.raises(InputError, match="--also-count"):
        read_event_calls(table)
    assert (read_event_calls(table, also_count=words[1]).calls == CALLS).all(axis=None)


def test_each_variant_keeps_its_kind_and_its_place():
    classes = ["Splice_Site", "Frame_Shift_Ins", "Silent", "Nonstop_Mutation"]
    table = maf(Variant_Classification=classes, Chromosome="chr7", Start_Position=[5, 6, 7, 5])
    assert read_event_calls(table).variants.to_numpy().tolist() == [
        ["A", "BCL2", "Splice site", "7", 5],
        ["B", "EZH2", "Frameshift", "7", 6],
        ["B", "TP53", "Other", "7", 5],
    ]


def test_rows_of_unnamed_tumours_are_not_one_tumour():
    found = read_event_calls(maf(sample=["A", "__UNKNOWN__", "TUMOR", "B"]))
    assert list(found.calls.index) == ["A", "B"]
    assert "2 rows with __UNKNOWN__, TUMOR" in " ".join(found.notes)


@pytest.mark.parametrize(("header", "gene"), [("Hugo_Symbol", "TP53"), ("Entrez_Gene_Id", "7157")])
def test_cbioportals_partial_deletion_is_a_deep_one(header, gene):
    table = pd.DataFrame({header: [gene], "S1": [-1.5], "S2": [-1], "S3": [0]})
    assert list(read_event_calls(table, min_grade=2).calls[f"{gene} loss"]) == [1, 0, 0]


def test_a_gene_without_a_symbol_does_not_take_the_next_ones():
    table = pd.DataFrame({"S1": [0, -2], "Hugo_Symbol": [None, "TP53"], "S2": [2, 0]})
    assert events(table) == ["TP53 loss", "unnamed gain"]


def test_the_commonest_events_are_chosen_before_a_table_is_made():
    names = [f"N{n}" for n in range(4000)]
    table = pd.DataFrame({"sample": names + names[:3], "gene": [*names, "ZZ", "ZZ", "N0"]})
    found = read_event_calls(table)
    tracemalloc.start()
    calls = found.commonest(pd.Index(["N1", "N0", "absent"]), 2)
    found.commonest(found.tumours, 30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert calls.to_dict("list") == {"N0": [0, 1, 0], "ZZ": [1, 1, 0]}
    assert peak < 4000**2 / 10


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("other", ["Driver", "All cases"])
def test_an_odd_name_among_numbered_tumours_is_a_question(other, turned):
    table = pd.concat([CALLS, CALLS.iloc[:1].set_axis([other])])
    table = table.T if turned else table
    with pytest.raises(InputError, match=f"other tumours are: {other}.*--also-count"):
        read_event_calls(table)
    assert list(read_event_calls(table, also_count="none").tumours) == list(TUMOURS)
    assert other in read_event_calls(table, also_count=other).tumours


@pytest.mark.parametrize("form", ["table", "turned", "list"])
def test_an_unknown_code_that_does_not_count_is_a_gap_beside_a_code_for_absent(form):
    table = CALLS.astype(object)
    table.loc["T3", "TP53"] = "failed"
    listed = table.rename_axis(columns="gene").stack().rename("call").reset_index()
    table = {"table": table, "turned": table.T, "list": listed}[form]
    with pytest.raises(InputError, match=r"failed.*--also-count"):
        read_event_calls(table)
    found = read_event_calls(table, also_count="none")
    assert found.calls.isna().stack().loc[lambda gaps: gaps].index.tolist() == [("T3", "TP53")]
    assert "Read failed as a gap." in found.notes


def test_rs_row_numbers_name_no_events(save):
    table = CALLS.T.reset_index(names="gene").set_axis(list("1234"))
    assert (read_event_calls(save(table.to_csv())).calls == CALLS).all(axis=None)


def test_classes_that_are_only_partly_known_are_a_question():
    silent = "Substitution - coding silent"
    table = variants(what=[silent, "Substitution - Missense", silent, "Deletion - Frameshift"])
    with pytest.raises(InputError, match="coding silent"):
        read_event_calls(table)
    assert events(table, also_count="none") == ["EZH2", "TP53"]


def test_a_lists_unused_columns_are_named():
    found = read_event_calls(variants(depth=[30, 41, 52, 63], VAF=[0.1, 0.2, 0.3, 0.4]))
    assert "These columns have no say in which rows count: depth." in found.notes


def test_a_silent_variant_in_a_table_is_absent():
    assert (read_event_calls(CALLS.map(["Silent", "Missense"].__getitem__)).calls == CALLS).all(
        axis=None
    )


def test_totals_are_no_genes_or_tumours_of_cbioportals():
    table = pd.DataFrame({"Hugo_Symbol": ["MYC", "Total"], "S1": [-1, 9], "Sum": [-1, 9]})
    assert read_event_calls(table).calls.to_dict("index") == {"S1": {"MYC gain": 0, "MYC loss": 1}}


@pytest.mark.parametrize("finding", ["none", "undetermined"])
def test_a_genotype_that_may_mean_absent_is_no_gap(finding):
    with pytest.raises(InputError, match=f"GT.*{finding}"):
        read_event_calls(variants(GT=["0/1", finding, "1/1", "0/1"]))
