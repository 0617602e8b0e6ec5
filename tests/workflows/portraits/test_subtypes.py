import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.workflows.portraits.subtypes import describe_divisions


def test_the_findings_grade_each_division_and_name_near_misses():
    rows = [
        ("all", "1, 3, 4", "2", "30 and 20", 1e-9, 0.01, "gap"),
        ("2", None, None, "12 and 8", 0.01, 0.004, "near miss"),
        ("1, 3, 4", "1", "3, 4", "20 and 10", 1e-5, 0.006, "possible continuum"),
        ("1", None, None, "11 and 9", 1e-4, 0.004, "beyond the limit"),
        ("3", None, None, "3 and 3", 0.6, 0.001, "one cloud"),
    ]
    columns = ["subtypes", "first", "second", "sizes", "p", "level", "verdict"]
    divisions = pd.DataFrame(rows, columns=columns).set_index("subtypes").assign(genes="MYC")
    assert describe_divisions(divisions) == [
        "A gap parts subtypes 1, 3 and 4 from subtype 2. They differ most in MYC.",
        "Subtype 2 nearly divided, into 12 and 8 (P = 0.01, where 0.004 was needed).",
        "No clear gap parts subtype 1 from subtypes 3 and 4, so they may be "
        "sectors of a continuum. They differ most in MYC.",
        "A higher --subtypes would also divide subtype 1.",
    ]


def test_the_divisions_are_saved_and_the_methods_cite_the_test(three_groups):
    result = ll.workflows.portraits(three_groups, size=4, resamples=1)
    assert result.tables()["divisions"].loc["all", "sizes"] == "24 and 12"
    assert "Helgeson" in result.methods().text


def test_the_samples_of_three_patients_are_too_few_to_divide(three_groups):
    sheet = pd.DataFrame({"donor": np.repeat(["a", "b", "c"], 12)}, three_groups.index)
    result = ll.workflows.portraits(three_groups, clinical=sheet, patient="donor", size=4)
    assert result.table["subtype"].isna().all()
    assert "enough patients" in " ".join(result.findings())
    assert "was compared" not in result.methods().text
