"""A question names an option, and through the commands that option gives the clean result."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def answered(cli):
    def run(arguments, answer):
        assert answer[0] in cli(*arguments, fails=True)
        return cli(*arguments, *answer)

    return run


@pytest.fixture(scope="module")
def cohort(rosenwald):
    return rosenwald[0].iloc[:60, :120].round(3).rename_axis(columns="gene")


def test_questions_on_expression(cli, answered, cohort):
    clean = cli("classify", cohort)

    stray = cohort.T.assign(dispersion=np.linspace(9, 11, 120))
    assert answered(["classify", stray], ["--ignore", "dispersion"]).equals(clean)

    coded = cohort.copy()
    coded.iloc[::7, 40::9] = -999
    assert answered(["classify", coded], ["--missing", "-999"])["call"].equals(clean["call"])

    long = cohort.stack().to_frame("first").assign(second=lambda table: table["first"][::-1].values)
    assert answered(["classify", long], ["--value-column", "first"]).equals(clean)

    twice = pd.concat({"early": cohort, "late": cohort + 0.1}, names=["visit"]).stack()
    twice = twice.to_frame("value").reset_index("visit")
    both = answered(["classify", twice], ["--sample-column", "sample", "--sample-column", "visit"])
    assert len(both) == 2 * len(clean)


def test_questions_on_clinical_tables(answered, cohort):
    states = ["gone", "well", "ill"] * 20
    clinical = pd.DataFrame({"OS years": np.linspace(1, 9, 60), "vital status": states})
    named = clinical.set_axis(cohort.index)
    told = answered(
        ["classify", cohort, "--clinical", named, "--dead", "gone"],
        ["--alive", "well", "--alive", "ill"],
    )
    assert "20 deaths among 60" in told.attrs["said"]

    named = named.assign(**{"vital status": ["dead", "alive"] * 30})
    rivals = named.assign(relabelled=cohort.index[::-1])
    joined = answered(["classify", cohort, "--clinical", rivals], ["--id-column", "relabelled"])
    assert "by its column relabelled" in joined.attrs["said"]

    prefixed = named.add_prefix("Lab_", axis=0)
    joined = answered(["classify", cohort, "--clinical", prefixed], ["--id-pattern", "[0-9]+"])
    assert "60 of the 60 samples" in joined.attrs["said"]


def test_questions_on_events(cli, answered, chain):
    clean = cli("trees", chain)

    stained = chain.assign(XYZZY=[0, 1] * 150)
    assert answered(["trees", stained], ["--also-count", "none"]).equals(clean)

    listed = chain.rename_axis(index="sample", columns="event").stack().to_frame("first")
    listed = listed.assign(second=1 - listed["first"])
    assert answered(["trees", listed], ["--call-column", "first"])["child"].equals(clean["child"])
