"""The body of the report of `lymphlib trees`."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lymphlib import trees
from lymphlib.stats.survival import with_interval
from lymphlib.style import GREY, INK, colours_for, number, short_label
from lymphlib.trees.beyond.pairs import FEW_EVENTS
from lymphlib.trees.beyond.plots import KEY_COLUMNS, plot_forest
from lymphlib.trees.plots import inches_needed, label_of, text_width
from lymphlib.trees.support import LARGEST_Q
from lymphlib.workflows.reports.blocks import ONE_COLUMN, TWO_COLUMNS, Block, Listing, Plot, Section
from lymphlib.workflows.trees.analysis import FEWEST_FOLLOWED, EventSurvival, TreesAnalysis
from lymphlib.workflows.trees.events import MOST_UNCHOSEN, READABLE_EVENTS
from lymphlib.workflows.trees.findings import leading_rows

FONT_SIZE = 8
LINE = 1.25 * FONT_SIZE / 72  # A label's height in inches.
PAGE_HEIGHT = 9
LISTED_ROWS = 40


def sections(result: TreesAnalysis) -> list[Section]:
    found = [_cohort(result)]
    if result.selection is not None:
        caption = "Brodeur's test: the events that are commoner than their arm's length explains."
        found.append(
            Section("The choice of events", [Listing(result.selection.summary(), caption)])
        )
    if result.groups is not None and result.by_group is not None:
        colours = colours_for(result.groups.dropna())
        by_burden = result.pairs.n_shuffled >= FEW_EVENTS
        found.append(_groups(result.by_group, str(result.groups.name), colours, by_burden))
        if result.group_survival is not None:
            found.append(result.group_survival.section(name="group_survival", colours=colours))
    if result.event_survival is not None:
        found.append(_event_survival(result.event_survival))
    if len(result.pairs.table):
        found.append(_pairs(result))
    found.append(_tree(result))
    if result.branch_events:
        found.append(_branches(result))
    if result.survival is not None:
        found.append(result.survival.section(colours=_branch_colours(result)))
    return [*found, _models(result)]


def _cohort(result: TreesAnalysis) -> Section:
    shown = result.tree.events.iloc[:, :READABLE_EVENTS]
    n_tracks = result.tracks.shape[1] + (result.groups is not None)
    n_keys = 8 + n_tracks + result.tracks.nunique().clip(upper=7).sum()
    n_keys += 0 if result.groups is None else result.groups.nunique()
    order = "" if result.groups is None else f", sorted by {result.groups.name}"
    oncoprint = Plot(
        "oncoprint",
        lambda figure: trees.plot_oncoprint(
            shown,
            figure.subplots(),
            variants=result.variants,
            groups=result.groups,
            tracks=result.tracks,
        ),
        (TWO_COLUMNS, 1.2 * LINE * (shown.shape[1] + n_tracks + n_keys / KEY_COLUMNS) + 0.4),
        caption=f"An oncoprint of {_shown_events(result)}, with a column for each tumour{order}. "
        "The colour is the kind of change.",
        alt="A grid of events by tumours, sorted so that tumours with the same events adjoin.",
    )
    return Section("The cohort", [oncoprint])


def _groups(by_group: pd.DataFrame, column: str, colours: dict, by_burden: bool) -> Section:
    text = "Each event is compared between one group and all the others. "
    if by_burden:
        text += (
            "The odds ratio sets tumours against others with about as many events, so a group does "
            "not win every gene merely by having more mutations."
        )
    else:
        text += f"With under {FEW_EVENTS} events, the tumours' burdens can't be allowed for."
    rows = leading_rows(by_group).dropna(subset="odds_ratio").head(READABLE_EVENTS)
    rows = rows.sort_values("group", kind="stable")
    labels = [f"{label_of(r.event)} in {short_label(r.group, 16)}" for r in rows.itertuples()]
    texts = [
        f"{r.frequency:.0%} against {r.frequency_in_rest:.0%}, q = {number(r.q)}"
        for r in rows.itertuples()
    ]
    rows = rows.assign(
        ratio=rows["odds_ratio"], label=labels, text=texts, colour=rows["group"].map(colours)
    )
    caption = (
        "The events that differ most, each in its most telling group. trees_groups.csv has all."
    )
    return Section(
        f"Events by {column}",
        [text, *_forest("groups", rows, "Odds ratio against the rest", caption)],
    )


def _event_survival(survival: EventSurvival) -> Section:
    adjusted = (
        f", which also holds {' and '.join(survival.covariates)}" if survival.covariates else ""
    )
    text = (
        f"Each event has a Cox model of its own{adjusted}. A hazard ratio above 1 means a worse "
        "outcome. An interval is for one event alone, whereas q allows for them all. An event that "
        f"under {FEWEST_FOLLOWED} followed patients have, or lack, has no q."
    )
    rows = (
        survival.table.dropna(subset="q")
        .head(READABLE_EVENTS)
        .rename(columns={"hazard_ratio": "ratio"})
    )
    ratios = with_interval(
        rows.assign(ratio=rows["ratio"].where(rows["low"].notna())), "ratio", digits=2
    )
    rows = rows.assign(
        label=[f"{label_of(event)} ({n:,})" for event, n in rows["with_event"].items()],
        text=[f"{ratio}, q = {number(q)}" for ratio, q in zip(ratios, rows["q"], strict=True)],
        colour=INK,
    )
    caption = (
        "The events with the smallest q, and the number of followed patients who have each. "
        "trees_event_survival.csv has all."
    )
    return Section(
        f"{survival.endpoint} by event",
        [text, *_forest("event_survival", rows, "Hazard ratio", caption)],
    )


def _forest(name: str, rows: pd.DataFrame, ratio: str, caption: str) -> list[Plot]:
    plot = Plot(
        name,
        lambda figure: plot_forest(rows, figure.subplots(), f"{ratio} (95% CI)"),
        (TWO_COLUMNS, 1.2 * LINE * len(rows) + 0.7),
        caption=f"{caption} A filled mark has q ≤ {LARGEST_Q}; an arrowhead is off the scale.",
        alt="A forest plot, with a point and an interval for each event.",
    )
    return [plot] if len(rows) else []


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
        caption = f"The {result.model} tree. Events in no branch are grey."
        blocks += tree_plots("tree", result.tree, _colours(result), caption)
    edges, caption = result.table, "The edges. Those from the root have no q."
    if len(edges) > LISTED_ROWS:
        edges, caption = (
            edges[edges["q"] <= LARGEST_Q],
            "The edges that pass. trees_edges.csv has all.",
        )
    marks = np.where(edges["note"] == "", "", "probably")  # A note would squeeze the other columns.
    edges = edges.drop(columns="note").rename(columns=lambda name: name.replace("_", " "))
    if len(edges):
        blocks.append(
            Listing(edges.assign(**{"one event": marks}) if any(marks) else edges, caption)
        )
    return Section("The tree", blocks)


def _pairs(result: TreesAnalysis) -> Section:
    shown = result.tree.events.columns[:READABLE_EVENTS]
    side = max(LINE * len(shown), 2.2) + max(map(text_width, shown)) * FONT_SIZE / 72 + 0.2
    blocks: list[Block] = [
        "A tree can't show that two events exclude each other. The test behind each edge's q can, "
        "for every pair. It doesn't say why: a mix of subtypes, or of assays, gives both kinds of "
        "finding. Use --batch or --where to look within one.",
        Plot(
            "pairs",
            lambda figure: trees.plot_pairs(result.pairs, figure.subplots()),
            (_column_width(side + 0.7), min(side, TWO_COLUMNS)),
            caption=f"Pairs of {_shown_events(result)}. Green pairs occur together more than "
            "the tumours' burdens predict, and pink ones less. Only those marked + or − pass.",
            alt="A triangle of coloured squares, one for each pair, marked where it passes.",
        ),
    ]
    found = result.pairs.summary().drop(columns="note").set_index("first")
    if len(found):
        caption = "The pairs with a finding: tumours with both events, and the number expected."
        if len(found) > LISTED_ROWS:
            caption += f" These are the strongest {LISTED_ROWS}; trees_pairs.csv has all."
        blocks.append(Listing(found.head(LISTED_ROWS), caption))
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
            f"Held-out tumours are predicted better by {len(better)} of the three trees than by "
            f"independent events. The {best} tree has the highest score: under it, a typical "
            f"tumour is {np.exp(fits.loc[best, 'gain']):.2f} times as probable. Uneven burdens "
            "alone give a gain, so this vouches for no edge."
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
        blocks += tree_plots(model, other, _colours(result), caption)
    return Section(title, blocks)


def _branches(result: TreesAnalysis) -> Section:
    counts = result.branches.value_counts()
    members = {name: ", ".join(events) for name, events in result.branch_events.items()}
    table = pd.DataFrame({"events": members | {"mixed": "", "none": ""}}).rename_axis("branch")
    table.insert(0, "tumours", counts.reindex(table.index, fill_value=0))
    text = (
        "A branch is a set of events that the tree joins by edges that pass. Each tumour joins the "
        "branch of which it has the most events, so it need not have any particular one of them. A "
        "tie is mixed, and a tumour with no event of any branch is none. The branches are for "
        "research and teaching, not for treating patients."
    )
    return Section(
        "Branches", [text, Listing(table, "trees_tumours.csv has each tumour's branch.")]
    )


def _shown_events(result: TreesAnalysis) -> str:
    is_cut = result.tree.events.shape[1] > READABLE_EVENTS
    return f"the {READABLE_EVENTS} commonest events" if is_cut else "the events"


def _branch_colours(result: TreesAnalysis) -> dict:
    """Grey and black are kept for the tumours of no single branch."""
    spare = colours_for(f"{place:03}" for place in range(len(result.branch_events) + 2)).values()
    palette = [colour for colour in spare if colour not in (GREY, INK)]
    return dict(zip(result.branch_events, palette, strict=False)) | {"mixed": INK, "none": GREY}


def _colours(result: TreesAnalysis) -> dict[str, str]:
    colours = _branch_colours(result)
    return {
        event: colours[name] for name, events in result.branch_events.items() for event in events
    }


def tree_plots(name: str, tree: "trees.Tree", colours: dict[str, str], caption: str) -> list[Plot]:
    """As many parts as it takes to print the text at its full size."""
    events = list(tree.events)
    n_parts = 1
    while inches_needed(tree.edges, events, FONT_SIZE, n_parts)[1] > PAGE_HEIGHT:
        n_parts += 1
    width, height = inches_needed(tree.edges, events, FONT_SIZE, n_parts)

    def draw(part: int, figure: Figure) -> None:
        tree.plot(figure.subplots(), colours=colours, part=(part, n_parts))

    return [
        Plot(
            name if part == 1 else f"{name}_{part}",
            partial(draw, part),
            (_column_width(width), height),
            caption=caption if n_parts == 1 else f"{caption} Part {part} of {n_parts}.",
            alt="A tree with a line for each event. Edges that could be chance are faint.",
        )
        for part in range(1, n_parts + 1)
    ]


def _column_width(inches: float) -> float:
    return min(max(inches, ONE_COLUMN), TWO_COLUMNS)


def _draw_fit(frequencies: pd.DataFrame, figure: Figure) -> None:
    pairs = frequencies[frequencies["first"] != frequencies["second"]]
    ax = figure.subplots()
    ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    ax.scatter(100 * pairs["fitted"], 100 * pairs["observed"], 8, INK, rasterized=len(pairs) > 500)
    ax.set(xlabel="Tumours with both, by the tree (%)", ylabel="Tumours with both, observed (%)")
