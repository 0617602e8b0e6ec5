"""Many shuffles at once, for speed. The plain version is `swaps.traded`.

Each cell of the table is a row of 64-bit words, and bit s belongs to shuffle s. So one operation
on a word advances 64 shuffles. In a round, all tumours are paired at random, and each pair trades
in a random three quarters of the shuffles. A trade takes the events that just one of the two has,
in a random order, and hands each to the owner of the one before it. That maps the tables with
these totals one to one onto themselves, so it keeps them all equally likely.
"""

import numpy as np

# Most tables forget their start in 15 rounds; those with events from 1% to 90% need about 30.
ROUNDS = 40
ALL_BITS = np.uint64(2**64 - 1)


def summed_shuffles(
    calls: np.ndarray, kinds: np.ndarray, n_tested: int, rng: np.random.Generator, size: int
) -> np.ndarray:
    """Sums over `size` shuffles: the pairs' counts, their squares, and `SwapNull.first`."""
    cells = np.empty((*calls.T.shape, -(-size // 64)), dtype=np.uint64)
    for kind in np.unique(kinds):
        cells[kinds == kind] = shuffled(calls[:, kinds == kind], cells.shape[2], rng)
    carriers = _by_shuffle(cells[:n_tested])[:, :, :size]
    is_gap = np.isnan(calls.T[:n_tested])
    gappy = np.flatnonzero(is_gap.any(axis=1))
    gaps = _words(is_gap[gappy])[:, :, None]
    both, squares, first = sums = np.zeros((3, n_tested, n_tested))
    for i, event in enumerate(carriers):
        counts = np.bitwise_count(event & carriers[: i + 1]).sum(axis=1, dtype=np.int32)
        both[i, : i + 1] = both[: i + 1, i] = counts.sum(axis=1)
        squares[i, : i + 1] = squares[: i + 1, i] = np.square(counts, dtype=float).sum(axis=1)
        first[i] = both[i, i]
        first[i, gappy] -= np.bitwise_count(event & gaps).sum(axis=(1, 2))
    return sums


def shuffled(calls: np.ndarray, n_words: int, rng: np.random.Generator) -> np.ndarray:
    """Events × tumours × words, holding 64 shuffles in each word."""
    cells = np.repeat((calls.T == 1)[:, :, None] * ALL_BITS, n_words, axis=2)
    is_called = ~np.isnan(calls.T)
    has_gaps = not is_called.all()
    n_events, n_tumours = is_called.shape
    half = n_tumours // 2
    place = np.arange(n_tumours)  # The tumour that each row of `cells` now holds.
    for _ in range(ROUNDS):
        order = rng.permutation(n_tumours)
        cells, place = cells.take(order, axis=1), place[order]
        one, other = cells[:, :half], cells[:, half : 2 * half]
        coins = rng.integers(2**64, size=(2, half, n_words), dtype=np.uint64)
        tradable = (one ^ other) & (coins[0] | coins[1])
        if has_gaps:
            in_both = is_called[:, place[:half]] & is_called[:, place[half : 2 * half]]
            tradable *= in_both[:, :, None]
        events = rng.permutation(n_events)
        # Who owns the last tradable event? The first goes to that tumour.
        owner = np.zeros((half, n_words), dtype=np.uint64)
        for event in events:
            owner ^= (owner ^ one[event]) & tradable[event]
        for event in events:
            changes_hands = (owner ^ one[event]) & tradable[event]
            one[event] ^= changes_hands
            other[event] ^= changes_hands
            owner ^= changes_hands
    return cells.take(np.argsort(place), axis=1)


def _by_shuffle(cells: np.ndarray) -> np.ndarray:
    """Turn the bits round, to events × words × shuffles, where a word holds 64 tumours."""
    in_bytes = np.ascontiguousarray(cells.view(np.uint8).transpose(0, 2, 1))
    words = np.stack([_words(in_bytes & (1 << bit)) for bit in range(8)], axis=2)
    words = words.reshape(len(cells), -1, words.shape[-1])
    return np.ascontiguousarray(words.transpose(0, 2, 1))


def _words(flags: np.ndarray) -> np.ndarray:
    """Pack the last axis into 64-bit words."""
    packed = np.packbits(flags, axis=-1)
    padded = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8) * 8), dtype=np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)
