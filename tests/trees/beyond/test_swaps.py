from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from lymphlib.trees.beyond._packed_swaps import shuffled, summed_shuffles
from lymphlib.trees.beyond.swaps import swap_null, traded


def packed_shuffles(calls, n_words, seed):
    """Shuffles × tumours × events."""
    cells = shuffled(calls, n_words, np.random.default_rng(seed))
    return np.unpackbits(cells.view(np.uint8), axis=2, bitorder="little").T


def gappy(seed, n_tumours, n_events):
    rng = np.random.default_rng(seed)
    return rng.choice([0, 1, np.nan], (n_tumours, n_events), p=[0.55, 0.3, 0.15])


@given(seed=st.integers(0, 10**6), n_tumours=st.integers(1, 70), n_events=st.integers(1, 7))
def test_shuffles_keep_every_total_and_every_gap(seed, n_tumours, n_events):
    calls = gappy(seed, n_tumours, n_events)
    tables = packed_shuffles(calls, 1, seed)
    assert (tables.sum(axis=1) == np.nansum(calls, axis=0)).all()
    assert (tables.sum(axis=2) == np.nansum(calls, axis=1)).all()
    assert not tables[:, np.isnan(calls)].any()


def test_every_table_with_the_totals_is_equally_likely():
    calls = np.array([[1, 1, 0, 0], [1, 0, 1, 1], [0, 1, 0, 0], [1, 0, 0, 1]], dtype=float)
    every = np.array(list(product([0, 1], repeat=16))).reshape(-1, 4, 4)
    fits = (every.sum(axis=1) == calls.sum(axis=0)) & (every.sum(axis=2) == calls.sum(axis=1))
    tables = np.concatenate([packed_shuffles(calls, 1, seed) for seed in range(40)])
    found, counts = np.unique(tables, axis=0, return_counts=True)
    assert np.array_equal(found, every[fits.all(axis=1)])
    assert chisquare(counts).pvalue > 0.001


def test_packed_counts_equal_plain_products():
    calls = gappy(0, 131, 6)
    tables = packed_shuffles(calls, 2, 3)[:100, :, :4].astype(float)
    both, squares, first = summed_shuffles(calls, np.zeros(6), 4, np.random.default_rng(3), 100)
    assert np.array_equal(both, (tables.mT @ tables).sum(axis=0))
    assert np.array_equal(squares, ((tables.mT @ tables) ** 2).sum(axis=0))
    assert np.array_equal(first, (tables.mT @ ~np.isnan(calls[:, :4])).sum(axis=0))


@pytest.mark.parametrize("with_gaps", [False, True])
def test_packed_null_agrees_with_plain_trades(random_table, with_gaps):
    rng = np.random.default_rng(0)
    calls = random_table(1, 6, 30).to_numpy(dtype=float)
    if with_gaps:
        calls[rng.random(calls.shape) < 0.15] = np.nan
    table, counts = traded(calls, 500, rng), []
    for _ in range(250):
        table = traded(table, 100, rng)
        counts.append(np.nan_to_num(table).T @ np.nan_to_num(table))
    null = swap_null(calls, 6, 2000)
    assert (np.abs(null.both - np.mean(counts, axis=0)) <= 0.3 * null.sd + 1e-9).all()
    assert np.allclose(null.sd, np.std(counts, axis=0), rtol=0.2, atol=0.05)
