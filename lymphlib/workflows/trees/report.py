"""The body of the report of `lymphlib trees`."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lymphlib import trees
from lymphlib.style import GREY, INK, colours_for
from lymphlib.trees.plots import inches_needed, text_width
from lymphlib.workflows.reports.blocks import ONE_COLUMN, TWO_COLUMNS, Block, Listing, Plot, Section
from lymphlib.workflows.trees.analysis import TreesAnalysis
from lymphlib.workflows.trees.events import MOST_UNCHOSEN, READABLE_EVENTS

FONT_SIZE = 8
LINE = 1.25 * FONT_SIZE / 72  # A label's height in inches.
LISTED_PAIRS = 40


def sections(result: TreesAnalysis) -> list[Section]:
    found = [_tree(result), _pairs(result), _models(result), _branches(result)]
    if result.selection is not None:
        caption = "Brodeur's test: the events that are commoner than their arm's length explains."
        found.insert(
            0, Section("The choice of events", [Listing(result.selection.summary(), caption)])
        )
    if result.survival is not None:
        found.append(result.survival.section())
    return found


def _tree(result: TreesAnalysis) -> Section:
    text = (
        "Any table gives some tree, and tumours with many events make all events look related. An "
        "edge's q says whether its pair is more than chance, given each tumour's number of events "
        "and each event's frequency, and allowing for all the pairs. Support says how often "
        "resampled tumours give the same answer, and can be high for an edge that is only chance."
    )
    if result.model == "branching":
        text += (
            " Pair support is the share of resamples that join the two events. Direction support "
            "is the share of those that point the same way; an arrowhead needs 97.5%."
        )
    else:
        text += (
            " Events lie at the tips, under hidden nodes. An edge has the best q between an event "
            "under it and one under its siblings, and a percentage is the support for a subtree."
        )
    blocks: list[Block] = [text]
    if result.tree.events.shape[1] <= MOST_UNCHOSEN:
        caption = f"The {result.model} tree, coloured by branch."
        blocks.append(_tree_plot("tree", result.tree, _colours(result), caption))
    edges = _with_short_notes(result.table).rename(columns=lambda name: name.replace("_", " "))
    return Section(
        "The tree", [*blocks, Listing(edges, "The edges. Those from the root have no q.")]
    )


def _pairs(result: TreesAnalysis) -> Section:
    shown = result.tree.events.iloc[:, :READABLE_EVENTS]
    which = (
        "the events"
        if shown.shape == result.tree.events.shape
        else f"the {shown.shape[1]} commonest events"
    )
    labels = max(map(text_width, shown.columns)) * FONT_SIZE / 72
    rows = LINE * shown.shape[1]
    blocks: list[Block] = [
        "A tree can't show that two events exclude each other. The test behind each edge's q can, "
        "for every pair. It doesn't say why: a mix of subtypes, or of assays, gives both kinds of "
        "finding. Use --where to look within one.",
        Plot(
            "oncoprint",
            lambda figure: trees.plot_oncoprint(shown, figure.subplots()),
            (_column_width(labels + 2.5), rows + 0.6),
            caption=f"An oncoprint of {which}: a column for each tumour, dark where it has one.",
            alt="A grid of events by tumours, sorted so that tumours with the same events adjoin.",
        ),
    ]
    if len(result.pairs.table):
        side = max(rows, 1.8) + labels + 0.2
        blocks.append(
            Plot(
                "pairs",
                lambda figure: trees.plot_pairs(result.pairs, figure.subplots()),
                (_column_width(side), min(side, TWO_COLUMNS)),
                caption=f"Pairs of {which} that occur together (green) or exclude each other "
                "(pink). A deeper colour is a smaller q, down to one in a million.",
                alt="A triangle of squares, one for each pair, marked where there is a finding.",
            )
        )
    found = result.pairs.summary()
    if len(found):
        caption = "The pairs with a finding: tumours with both events, and the number expected."
        if len(found) > LISTED_PAIRS:
            caption += f" These are the strongest {LISTED_PAIRS}; trees_pairs.csv has all."
        blocks.append(
            Listing(_with_short_notes(found.head(LISTED_PAIRS)).set_index("first"), caption)
        )
    return Section("Co-occurrence and mutual exclusivity", blocks)


def _models(result: TreesAnalysis) -> Section:
    title, fits = "How well the trees predict", result.held_out
    if fits is None:
        return Section(title, ["There are too few tumours or events to hold some out."])
    events = result.tree.events.iloc[:, :READABLE_EVENTS]
    better = fits.index[fits["low"] > 0]
    verdict = "No tree predicts held-out tumours clearly better than independent events do."
    if len(better):
        best = fits.loc[better, "gain"].idxmax()
        verdict = (
            f"{len(better)} of the three trees predict held-out tumours better than independent "
            f"events do. The {best} tree has the highest score: under it, a typical tumour is "
            f"{np.exp(fits.loc[best, 'gain']):.2f} times as probable. Uneven burdens alone give a "
            "gain, so this vouches for no edge."
        )
    blocks: list[Block] = [
        verdict,
        Listing(
            fits.map("{:.2f}".format).rename(columns={"log_likelihood": "log-likelihood"}),
            f"Log-likelihood per held-out tumour on {events.shape[1]} events, by five-fold "
            "cross-validation, with the gain over independence and its 95% interval.",
        ),
        Plot(
            "fit",
            partial(_draw_fit, result.tree.frequencies()),
            (ONE_COLUMN, 3.2),
            caption="Observed against fitted frequency, for every pair of events. A pair far "
            "above the line goes together for a reason that the tree leaves out.",
            alt="A scatter plot of pairs of events around a diagonal line.",
        ),
    ]
    for model, other in result.other_trees.items():
        caption = (
            f"For comparison, the {model} tree in the same colours. It is not resampled: "
            f"--model {model} gives its support."
        )
        blocks.append(_tree_plot(model, other, _colours(result), caption))
    return Section(title, blocks)


def _branches(result: TreesAnalysis) -> Section:
    counts = result.branches.value_counts()
    members = {name: ", ".join(events) for name, events in result.tree.groups().items()}
    table = pd.DataFrame({"events": members | {"mixed": "", "none": ""}}).rename_axis("branch")
    table.insert(0, "tumours", counts.reindex(table.index, fill_value=0))
    text = (
        "Each tumour joins the branch of which it has the most events. A tie is mixed, and a "
        "tumour with none of the events is none. A branch is named after events that most of its "
        "tumours have. It is only as sure as the edges that hold it together. The branches are for "
        "research and teaching, not for treating patients."
    )
    return Section("Branches", [text, Listing(table, "trees_tumours.csv has each tumour's.")])


def _with_short_notes(table: pd.DataFrame) -> pd.DataFrame:
    """A long note would squeeze the other columns on paper."""
    marks = np.where(table["note"] == "", "", "probably")
    rest = table.drop(columns="note")
    return rest.assign(**{"one event": marks}) if any(marks) else rest


def _colours(result: TreesAnalysis) -> dict[str, str]:
    """Each event in its branch's colour. A branch of one event stays grey."""
    groups = [group for group in result.tree.groups().values() if len(group) > 1]
    palette = [c for c in colours_for(range(len(groups) + 2)).values() if c not in (GREY, INK)]
    return {
        event: colour for group, colour in zip(groups, palette, strict=False) for event in group
    }


def _tree_plot(name: str, tree: "trees.Tree", colours: dict[str, str], caption: str) -> Plot:
    width, height = inches_needed(tree.edges, tree.events.shape[1], FONT_SIZE)
    return Plot(
        name,
        lambda figure: tree.plot(figure.subplots(), colours=colours),
        (_column_width(width), height),
        caption=caption,
        alt="A tree with a line for each event. Edges that could be chance are faint.",
    )


def _column_width(inches: float) -> float:
    return min(max(inches, ONE_COLUMN), TWO_COLUMNS)


def _draw_fit(frequencies: pd.DataFrame, figure: Figure) -> None:
    pairs = frequencies[frequencies["first"] != frequencies["second"]]
    ax = figure.subplots()
    ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    ax.scatter(100 * pairs["fitted"], 100 * pairs["observed"], 8, INK, rasterized=len(pairs) > 500)
    ax.set(xlabel="Tumours with both, by the tree (%)", ylabel="Tumours with both, observed (%)")
