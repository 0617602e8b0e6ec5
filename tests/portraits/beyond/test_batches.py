import pytest

from lymphlib import InputError
from lymphlib.portraits import remove_batches


def test_a_small_batch_is_refused_or_left_as_it_is():
    X, batch = [[1], [2], [3], [6], [8]], list("aaabb")
    with pytest.raises(InputError, match="fewer: b"):
        remove_batches(X, batch)
    assert remove_batches(X, batch, skip_small=True)[0].tolist() == [3, 4, 5, 6, 8]


def test_a_sample_without_a_batch_is_named():
    with pytest.raises(InputError, match="no batch: 3"):
        remove_batches([[1], [2], [3], [4]], [*"aaa", None])
