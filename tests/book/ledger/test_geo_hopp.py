"""Hopp's analysis on a made-up series with the patients and layout of GSE4475."""

import numpy as np
import pandas as pd
import pytest

from lymphlib import InputError
from lymphlib.datasets import load_gene_sets, load_hummel
from lymphlib.datasets.geo import load_platform

pytestmark = pytest.mark.needs("GPL96.txt.gz", "c2.cgp.v6.2.symbols.gmt", "c5.bp.v6.2.symbols.gmt")

NOTEBOOK = "hopp2013/07_the_papers_arrays"
# Patients by subtype (mBL*, A, B, non-mBL*) and class, as the paper's Table 1 counts them.
COUNTS = {"mBL": [44, 0, 0, 0], "intermediate": [18, 11, 10, 9], "non-mBL": [0, 31, 34, 64]}
SUBTYPE = np.concatenate([np.repeat(range(4), counts) for counts in COUNTS.values()])
SAMPLES = [f"GSM{900_000 + number}" for number in range(221)]
MARKERS = {
    "GO_INFLAMMATORY_RESPONSE": 3,
    "GO_INNATE_IMMUNE_RESPONSE": 1,
    "GO_CELL_DIVISION": 0,
    "HUMMEL_BURKITTS_LYMPHOMA_UP": 0,
    "HUMMEL_BURKITTS_LYMPHOMA_DN": 3,
}
ABC_GENES = ["IRF4", "PIM1", "CCND2", "SH3BP5", "ENTPD1"]
HAZARDS = np.array([0.3, 4, 4, 1])


def characteristics(hazards=HAZARDS):
    rng = np.random.default_rng(1)
    death, last_seen = rng.exponential(60 / hazards[SUBTYPE]), rng.uniform(30, 150, 221)
    columns = {
        "Age": rng.integers(5, 90, 221),
        "Morphologic.diagnosis": np.where(SUBTYPE == 0, "atypical BL", "DLBCL"),
        "Molecular.Diagnosis": np.repeat(list(COUNTS), [sum(row) for row in COUNTS.values()]),
        "Survival.Status": np.where(death < last_seen, "dead", "alive"),
        "FollowupTime": np.minimum(death, last_seen).round(1) + 0.1,
    }
    table = pd.DataFrame(columns, SAMPLES).astype(str)
    table.loc[SAMPLES[::4], ["Survival.Status", "FollowupTime"]] = "NA"
    return table


def arrays(subtype_of=SUBTYPE):
    """Each subtype raises its own probes, and lowers those of the subtype opposite."""
    rng, names = np.random.default_rng(0), load_platform("GPL96")
    sets = load_gene_sets("literature", "go_process")
    marked = [*ABC_GENES, *(gene for name in MARKERS for gene in sets[name][:60])]
    names = names[names.isin(marked) | (rng.random(len(names)) < 0.17)]  # Enough for 60 × 60 nodes.
    values = rng.normal(8, 1.5, len(names)) + rng.normal(0, 0.5, (221, len(names)))
    owner = np.full(len(names), -1)
    owner[rng.choice(len(names), 400, replace=False)] = np.arange(400) % 4
    for name, subtype in MARKERS.items():
        owner[names.isin(sets[name])] = subtype
    owner[names.isin(ABC_GENES)] = 1
    strength = rng.uniform(0.8, 1.6, len(names)) * np.where(np.isin(owner, [0, 3]), 1.5, 1)
    for subtype in range(4):
        values[subtype_of == subtype] += strength * (owner == subtype)
        values[subtype_of == subtype] -= strength * (owner == 3 - subtype)
    return pd.DataFrame(values, SAMPLES, names.index)


def serve(geo, values, described):
    geo.add_series("GSE4475", values, described, platform="GPL96", layout="{key} : {value}")


def verdicts(real_book):
    entries = real_book.entries.values()
    return {e.claim.name: e.finding.verdict for e in entries if e.claim.page == NOTEBOOK}


def test_planted_subtypes_and_their_survival_are_reproduced(geo, real_book):
    described = characteristics()
    described.loc[SAMPLES[1:4], "Survival.Status"] = "emigrated"
    serve(geo, arrays(), described)
    run = real_book.run("hopp2013/07", geo=True)[NOTEBOOK]
    assert run.executed, run.why_not
    found = verdicts(real_book)
    assert "`emigrated` (3)" in str(run.executed.cells)
    assert "awaits data" not in found.values()
    planted = ["burkitt_corners", "hummel_signature", "four_subtypes", "hallmarks"]
    planted += ["consensus_agrees", "burkitt_survival", "intermediate_survival"]
    assert {name: found[name] for name in planted} == dict.fromkeys(planted, "reproduced")
    assert real_book.entries["hopp2013.four_subtypes"].finding.value == 4
    # Four tight clusters have no ring, and nobody's biopsy is contaminated.
    assert "reproduced" not in [found["ring"], found["network_connected"], found["named_outliers"]]


def test_intermediate_subtypes_that_survive_best_differ(geo, real_book):
    serve(geo, arrays(), characteristics(hazards=np.array([4, 0.5, 0.5, 2])))
    run = real_book.run("hopp2013/07", geo=True)[NOTEBOOK]
    assert run.executed, run.why_not
    found = verdicts(real_book)
    assert found["intermediate_survival"] == found["burkitt_survival"] == "differs"


def test_only_two_subtypes_differ_though_no_death_can_be_read(geo, real_book):
    only_two = np.where(SUBTYPE == 0, 0, 3)
    serve(geo, arrays(only_two), characteristics().replace({"dead": "maybe"}))
    run = real_book.run("hopp2013/07", geo=True)[NOTEBOOK]
    assert run.executed, run.why_not
    found = verdicts(real_book)
    assert found["four_subtypes"] == "differs"
    assert found["intermediate_survival"] == "awaits data"


def test_an_unexpected_series_is_described_and_its_claims_still_await(geo, real_book):
    described = characteristics().rename(columns={"Molecular.Diagnosis": "Class"})
    serve(geo, pd.DataFrame(8.0, SAMPLES, ["1007_s_at", "1053_at"]), described)
    run = real_book.run("hopp2013/07", geo=True)[NOTEBOOK]
    assert not run.executed
    assert "Expected Molecular.Diagnosis" in run.why_not
    assert "Class" in run.why_not
    assert set(verdicts(real_book).values()) == {"awaits data"}


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ("class", r"found non-mBL \(129\), intermediate \(48\), BL \(44\)"),
        ("probes", "none of the table's ids"),
        ("scale", "found values from 256.0 to 256.0"),
    ],
)
def test_the_loader_says_what_it_found(geo, change, found):
    probes = load_platform("GPL96").dropna().index[:20] + ("_x" if change == "probes" else "")
    values = pd.DataFrame(256.0 if change == "scale" else 12.0, SAMPLES, probes)
    serve(geo, values, characteristics().replace({"mBL": "BL"} if change == "class" else {}))
    with pytest.raises(InputError, match=found):
        load_hummel()
