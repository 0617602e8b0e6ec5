"""The oncoprint and the picture of pairs show what their tables hold."""

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import lymphlib as ll
from lymphlib.trees.beyond.plots import KIND_COLOURS


def colours_along(ax, row, n_tumours):
    """The topmost colour at each tumour of a row."""
    found = [""] * n_tumours
    for bars in ax.collections:
        for tumour in range(n_tumours):
            if any(path.contains_point((tumour + 0.5, row)) for path in bars.get_paths()):
                found[tumour] = to_hex(bars.get_facecolor()[0]).upper()
    return found


def test_oncoprint_is_sorted_by_group_and_coloured_by_kind():
    events = pd.DataFrame({"TP53": [0, 1, 1, 1], "-17p": [1, np.nan, 0, 1]}, list("abcd"))
    rows = [("b", "Missense"), ("c", "Missense"), ("c", "Nonsense"), ("d", "Nonsense")] * 2
    variants = pd.DataFrame(rows, columns=["tumour", "kind"]).assign(event="TP53")
    groups = pd.Series(["ABC", "GCB", "ABC", None], events.index, name=r"$\bad$")
    ax = ll.trees.plot_oncoprint(events, Figure().subplots(), variants=variants, groups=groups)
    kind_of = {colour: kind for kind, colour in reversed(KIND_COLOURS.items())}
    kinds = [[kind_of.get(colour) for colour in colours_along(ax, row, 4)] for row in [0, 1]]
    assert kinds == [
        ["Several", None, "Missense", "Nonsense"],
        [None, "Loss", "Not called", "Loss"],
    ]
    assert colours_along(ax, -1.5, 4) == [ll.style.BLUE, ll.style.BLUE, ll.style.ORANGE, "#FFFFFF"]
    assert not ax.images
    ax.figure.draw_without_rendering()


def test_every_pair_has_its_direction_and_only_findings_have_a_mark(tumours):
    pairs = ll.trees.event_pairs(tumours.add_prefix(r"$\bad$ "))
    ax = ll.trees.plot_pairs(pairs, Figure().subplots())
    marks = [len(line.get_xdata()) for line in ax.lines]
    assert marks == [(pairs.table["finding"] == kind).sum() for kind in ["together", "exclusive"]]
    signs = np.sign(pairs.square(pairs.table["both"] - pairs.table["expected"]).to_numpy())
    assert np.array_equal(np.sign(ax.collections[0].get_array().filled(0)), np.tril(signs, -1))
    ax.figure.draw_without_rendering()
