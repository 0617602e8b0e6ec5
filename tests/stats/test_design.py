import numpy as np
import pandas as pd
import pytest

from lymphlib import InputError
from lymphlib.stats.design import design_for

SAMPLES = pd.RangeIndex(8)


@pytest.mark.parametrize(
    ("groups", "patients", "pairing", "sizes"),
    [
        ("abababab", "12345678", "unpaired", [4, 4]),
        ("abababab", "11223344", "paired", [4, 4]),
        ("aaaabbbb", "11223344", "unpaired", [2, 2]),
        ("abababab", "11112222", "paired", [2, 2]),
        ("abababab", "11223345", "partly paired", [4, 4]),
        ("ababcdcd", "11223344", "partly paired", [2, 2, 2, 2]),
        ("abababab", [1, 1, *[None] * 6], "unpaired", [4, 4]),
    ],
)
def test_a_patient_has_one_vote_in_each_of_their_groups(groups, patients, pairing, sizes):
    design = design_for(SAMPLES, list(groups), patients=list(patients))
    assert (design.pairing, design.sizes.tolist()) == (pairing, sizes)


def test_a_covariate_that_repeats_the_groups_is_left_out_and_so_is_a_sample_that_lacks_one():
    covariates = pd.DataFrame(
        {"dose": [0, 5] * 4, "age": [np.nan, 1, 5, 2, 7, 3, 3, 9], "sex": "f"}
    )
    design = design_for(SAMPLES, list("abababab"), covariates=covariates)
    assert (design.confounded, design.allowed_for) == (["dose"], ["age", "sex"])
    assert (design.sizes.tolist(), design.freedom) == ([3, 4], 4)


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        ("12121212", "shares no batch"),
        ("11234567", "no samples are left"),
        ([1] * 7 + [None], "no batch: 7"),
    ],
)
def test_batches_that_cant_be_allowed_for_are_refused(batch, cause):
    with pytest.raises(InputError, match=cause):
        design_for(SAMPLES, list("abababab"), batch=list(batch))
