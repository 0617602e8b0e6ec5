"""Named formats of expression, and what must not be guessed about a table."""

import numpy as np
import pandas as pd
import pytest

from lymphlib import InputError, read_expression
from lymphlib.datasets import load_wright_genes
from lymphlib.io import read_alike
from lymphlib.io.tables import tcga
from lymphlib.workflows import classify

GENES = """BCL6 BLNK BMF CCND2 ENTPD1 ETV6 FOXP1 FUT8 IGHM IL16 IRF4 ITPKB LMO2 MME MYBL1 NEK6 PIM1
    ACTB GAPDH HPRT1""".split()  # noqa: SIM905
RNG = np.random.default_rng(0)
LOGS = pd.DataFrame(
    RNG.normal(8, 1.2, (30, 20)).round(2),
    pd.Index([f"P{n}" for n in range(30)], name="sample"),
    pd.Index(GENES, name="gene"),
)
COUNTS = (2**LOGS).round().astype(int)
CT = 34 - LOGS


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_names=False, check_dtype=False)


def long_form(table, measure):
    return table.stack().rename_axis(["Sample Name", "Target Name"]).rename(measure).reset_index()


SAID_TO_BE_CT = {
    "a column called Ct": long_form(CT, "Ct").to_csv(index=False),
    "a machine's export": long_form(CT, "Cq").assign(Well=range(600), SD=0.2).to_csv(index=False),
    "in the corner": CT.T.to_csv(index_label="Ct"),
    "in the title": "Raw Ct values\n\n" + CT.to_csv(),
}


@pytest.mark.parametrize("form", SAID_TO_BE_CT)
def test_ct_values_are_turned_where_the_file_says_so(save, form):
    assert_same(read_expression(save(SAID_TO_BE_CT[form])), LOGS + 6)


def test_differences_of_ct_are_turned_only_once(save):
    assert_same(read_expression(long_form(13 - LOGS, "dCt")), LOGS + 27)
    assert 39 < read_expression(long_form(5 - LOGS, "deltaCt")).max(axis=None) <= 40
    assert_same(read_expression(long_form(LOGS - 10, "-dCt")), LOGS - 10)


@pytest.mark.parametrize(
    "text",
    [
        CT.to_csv(),
        CT.round().to_csv(),
        "ΔCt\n\n" + LOGS.to_csv(),
        LOGS.to_csv() + "All values are given after normalising, as delta Ct.\n",
        LOGS.add_suffix("_dCt").to_csv(),
    ],
)
def test_what_could_be_ct_values_or_logs_is_asked(save, text):
    with pytest.raises(InputError, match="--scale ct or --scale log"):
        read_expression(save(text))


@pytest.mark.parametrize(
    "header", ["dCt_GAPDH", "normCq", "DCTactb", "neg.dCt", "Delta Cp (HPRT1)"]
)
def test_any_mention_of_ct_over_low_values_is_asked(header):
    for table in [long_form(10 - LOGS, header), (10 - LOGS).rename(index=f"{header}_{{}}".format)]:
        with pytest.raises(InputError, match="--scale ct or --scale log"):
            read_expression(table)


def test_a_stated_ct_scale_and_an_undetermined_well(save):
    ct = CT.mask(np.eye(30, 20, dtype=bool))
    assert_same(read_expression(save(ct.to_csv(na_rep="Undetermined")), scale="ct"), 40 - ct)


def test_ct_is_not_applied_to_a_reference_of_logs():
    with pytest.raises(InputError, match="only some look like Ct"):
        read_alike([LOGS, CT], scale="ct")


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("logs", [LOGS, LOGS - 8], ids=["logs", "ratios"])
@pytest.mark.parametrize("trait", ["Age at diagnosis", "OS_MONTHS", "LDH", "Tumour purity (%)"])
def test_a_trait_is_no_gene(logs, trait, turned):
    table = logs.assign(**{trait: np.arange(50, 80)})
    found = read_expression(table.T if turned else table)
    assert_same(found, logs)
    assert trait in " ".join(found.attrs["notes"])


@pytest.mark.parametrize(("logs", "first"), [(LOGS, 20), (LOGS - 8, 20), (LOGS, 20.5)])
def test_an_unknown_trait_does_not_get_logs_logged_again(logs, first):
    with pytest.raises(InputError, match=r"X1.*--ignore"):
        read_expression(logs.assign(X1=np.arange(first, 80, 2)))


def test_oranges_column_of_classes_names_no_samples(save):
    header = "gene\tMME\tIRF4\ndiscrete\tcontinuous\tcontinuous\nclass\t\t\n"
    found = read_expression(save(header + "ALL\t1.5\t2\nALL\t3\t4\nAML\t5\t6\n"))
    assert found["MME"].to_dict() == {"1": 1.5, "2": 3, "3": 5}


def test_samples_may_be_named_with_a_traits_word():
    table = LOGS.rename(index="day 3 {}".format)
    assert_same(read_expression(table.T), table)


@pytest.mark.parametrize("seed", range(5))
def test_z_scores_with_a_long_tail_are_not_logged(seed):
    linear = np.random.default_rng(seed).lognormal(0, 1.5, (40, 400))
    z = (linear - linear[:20].mean(axis=0)) / linear[:20].std(axis=0)
    assert z.max() > 40
    table = pd.DataFrame(z).add_prefix("Sample", axis=0).add_prefix("gene")
    assert_same(read_expression(table), table)


def test_numbered_probes_are_told_from_entrez_ids():
    entrez = [str(number) for number in RNG.choice(90_000, 20, replace=False)]
    serial = [str(number) for number in range(601, 621)]
    for ids, header, are_probes in [
        (entrez, "gene", False),
        (entrez, "ID_REF", True),
        (serial, "gene", True),
        (serial, "Entrez", False),
    ]:
        table = LOGS.T.set_axis(pd.Index(ids, name=header))
        assert read_expression(table).attrs["numbered_probes"] == are_probes


def test_a_number_without_annotation_is_no_entrez_id():
    table = LOGS.T.iloc[:2].set_axis(pd.Index(["101", "604"], name="ID_REF"))
    found = read_expression(table, annotation=pd.Series({"101": "MME"}))
    assert list(found) == ["MME", "probe 604"]


def test_a_row_counter_beside_entrez_ids(tmp_path):
    entrez = [str(604 + 97 * n) for n in range(20)]
    LOGS.T.set_axis(entrez).reset_index(names="entrez").to_excel(tmp_path / "t.xlsx")
    assert_same(read_expression(tmp_path / "t.xlsx"), LOGS.set_axis(entrez, axis=1))


@pytest.mark.parametrize("name", ["{} (604)", "{}|604", "ENSG00000113916_{}"])
def test_symbols_beside_ids_show_where_the_genes_are(name):
    table = LOGS.rename(columns=name.format).rename_axis(index=None, columns=None)
    table.index = [f"{a}{b}" for a in "abcde" for b in "uvwxyz"]
    assert_same(read_expression(table), table)


@pytest.mark.parametrize("digits", [2, 6])
def test_logs_of_raw_counts_lose_their_depth_as_the_counts_do(digits):
    rng = np.random.default_rng(3)
    means = 2 ** rng.normal(6, 2.5, 500) * rng.uniform(0.3, 3, (30, 1))
    counts = pd.DataFrame(rng.poisson(means)).add_prefix("Sample", axis=0).add_prefix("gene")
    found = read_expression(np.log2(counts + 1).round(digits))
    np.testing.assert_allclose(found, read_expression(counts), atol=0.02)


def test_depths_can_be_left_to_the_method():
    logs, counts = read_alike([LOGS, COUNTS], even_depths=False)
    assert (logs.attrs["scale"], counts.attrs["scale"]) == ("log", "counts")
    assert_same(counts, np.log2(COUNTS + 1))


@pytest.mark.parametrize("header", ["CodeClass", "Probe Type"])
def test_nanostring_loses_its_controls_and_its_lanes_depths(save, header):
    counts = COUNTS.mul(np.arange(30) % 4 + 1, axis=0)
    classes = ["Endogenous"] * 17 + ["Housekeeping"] * 3 + ["Positive", "Negative"]
    table = counts.assign(**{"POS_A(128)": 20_000, "NEG_A(0)": 0}).T.reset_index(names="Name")
    table.insert(0, header, classes)
    table.insert(2, "Accession", [f"NM_{n:06d}.1" for n in range(22)])
    housekeeping = np.log2(counts[GENES[17:]]).mean(axis=1)
    expected = np.log2(counts).sub(housekeeping - housekeeping.mean(), axis=0)
    assert_same(read_expression(save(table.to_csv(index=False))), expected)


def test_nsolvers_summaries_are_no_samples():
    table = COUNTS.T.add_suffix(".RCC").reset_index(names="Probe Name")
    table.insert(1, "Class Name", "Endogenous")
    table.insert(2, "Max Count", COUNTS.max().to_numpy())
    assert list(read_expression(table).index) == list(COUNTS.index + ".RCC")


def lines(template):
    counts = COUNTS.iloc[0]
    return "".join(template.format(g=g, n=n, half=n // 2, tpm=n / 8) for g, n in counts.items())


GDC = "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\t"
ONE_SAMPLE = {
    "GDC's STAR": GDC
    + "stranded_second\ttpm_unstranded\tfpkm_unstranded\nN_unmapped\t\t\t9\t9\t9\t\t\n"
    + lines("x{g}\t{g}\tprotein_coding\t{n}\t{half}\t{half}\t{tpm}\t1.5\n"),
    "STAR": "N_unmapped\t9\t9\t9\nN_noFeature\t5\t6\t7\n" + lines("{g}\t{n}\t{half}\t{half}\n"),
    "salmon": "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
    + lines("{g}\t900\t750.5\t{tpm}\t{n}\n"),
    "kallisto": "target_id\tlength\teff_length\test_counts\ttpm\n"
    + lines("{g}\t900\t750\t{n}\t{tpm}\n"),
    "RSEM": "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n"
    + lines("{g}\tt1,t2\t900\t750\t{n}\t{tpm}\t1.5\n"),
    "RSEM with intervals": "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\t"
    + "TPM\tFPKM\tposterior_mean_count\tposterior_standard_deviation_of_count\tpme_TPM\tpme_FPKM\t"
    + "TPM_ci_lower_bound\tTPM_ci_upper_bound\tFPKM_ci_lower_bound\tFPKM_ci_upper_bound\n"
    + lines("{g}\tt1,t2\t900\t750\t{n}\t{tpm}" + "\t1.5" * 9 + "\n"),
    "RSEM's isoforms": "transcript_id\tgene_id\tlength\teffective_length\texpected_count\tTPM\n"
    + lines("a{g}\t{g}\t900\t750\t{n}\t{tpm}\nb{g}\t{g}\t900\t750\t0\t0\n"),
    "kallisto on GENCODE": "target_id\tlength\teff_length\test_counts\ttpm\n"
    + lines("ENST00000000001.2|ENSG00000000001.5|-|-|{g}-201|{g}|900|x|\t900\t750\t{n}\t{tpm}\n")
    + lines("ENST00000000002.1|ENSG00000000001.5|-|-|{g}-202|{g}|900|x|\t900\t750\t0\t0\n"),
    "HTSeq": lines("{g}\t{n}\n") + "__no_feature\t900\n__ambiguous\t7\n",
    "HTSeq under a title": "Counts of P0\n\n"
    + lines("{g}\tchr1\t{n}\t\n")
    + "__no_feature\t\t900\t\n",
    "HTSeq with attributes": lines("x{g}\t{g}\tchr1\t{n}\n") + "__no_feature\t\t\t900\n",
}


@pytest.mark.parametrize("program", ONE_SAMPLE)
def test_a_programs_table_is_one_sample(save, program):
    found = read_expression(save(ONE_SAMPLE[program], "P0.tsv"))
    assert_same(found, np.log2(COUNTS.iloc[:1] + 1))


def test_tpm_are_taken_against_a_reference_that_is_not_counts(save):
    _, found = read_alike([2**LOGS / 16, save(ONE_SAMPLE["GDC's STAR"], "P0.tsv")])
    assert_same(found, np.log2(COUNTS.iloc[:1] / 8))


def test_a_genes_transcripts_are_added_up():
    ids = [f"ENST{n:011d}" for n in range(3)]
    tpm = pd.DataFrame({"P0": [60.5, 3.5, 128.0]}, ids)
    found = read_expression(tpm, annotation=pd.Series(["MME", "MME", "MYC"], ids))
    assert found.iloc[0].to_dict() == {"MME": 6, "MYC": 7}


def test_a_programs_table_is_one_sample_as_a_data_frame_too(save):
    frame = pd.read_csv(save(ONE_SAMPLE["salmon"]), sep="\t")
    np.testing.assert_allclose(read_expression(frame), np.log2(COUNTS.iloc[:1] + 1))


def test_a_table_in_an_r_file(tmp_path):
    import rdata

    rdata.write_rds(tmp_path / "t.rds", LOGS.T.astype(float).rename_axis(index=None, columns=None))
    assert_same(read_expression(tmp_path / "t.rds"), LOGS)


def test_tcga_normals_can_be_left_out():
    barcodes = [f"TCGA-ZZ-{n // 2:04}-{['01', '11'][n % 2]}A" for n in range(len(COUNTS))]
    counts = COUNTS.set_axis(barcodes)
    assert len(read_expression(counts)) == len(counts)
    (found,) = read_alike([counts], tumours_only=True)
    assert_same(found, read_expression(counts.iloc[::2]))
    assert any("Left out 15 normal" in note for note in found.attrs["notes"])
    assert list(tcga.tissues(counts.index)["tissue"]) == ["tumour", "normal"] * 15
    assert tcga.tissues(found.index).columns.empty
    with pytest.raises(InputError, match="normal, not tumours"):
        read_alike([counts.iloc[1::2]], tumours_only=True)


def test_classify_calls_no_tcga_normal():
    up_in_abc = load_wright_genes()["higher_in"].eq("ABC")
    signal = np.outer([1, -1] * 20, np.where(up_in_abc, 1, -1))
    values = np.random.default_rng(0).normal(8 + signal, 0.7)
    tumours = pd.DataFrame(values, [f"TCGA-ZZ-{n:04}-01A" for n in range(40)], up_in_abc.index)
    normals = (tumours[:10] / 2).rename(index=lambda barcode: barcode[:-3] + "11A")
    assert_same(classify(pd.concat([normals, tumours])).table, classify(tumours).table)


def test_one_samples_measures_are_no_samples(save):
    path = save("Gene Name\tCoverage\tFPKM\tTPM\n" + lines("{g}\t{half}.5\t{tpm}\t{n}.25\n"))
    with pytest.raises(InputError, match=r"Coverage, FPKM, TPM.*--ignore"):
        read_expression(path)
    assert len(read_expression(path, ignore=["Coverage", "FPKM"])) == 1


def test_a_long_table_of_nanostrings_keeps_its_samples():
    classes = dict.fromkeys(GENES[:17], "Endogenous") | dict.fromkeys(GENES[17:], "Housekeeping")
    long = long_form(COUNTS, "Count").assign(CodeClass=lambda t: t["Target Name"].map(classes))
    wide = COUNTS.T.assign(CodeClass=pd.Series(classes))
    assert_same(read_expression(long), read_expression(wide))


def test_a_qpcr_machines_endogenous_control_makes_no_table_of_nanostrings():
    long = long_form(CT, "Ct")
    long["Task"] = np.where(long["Target Name"] == "ACTB", "ENDOGENOUS", "TARGET")
    assert_same(read_expression(long), LOGS + 6)
