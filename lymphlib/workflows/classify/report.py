"""The words, figures and tables of the report of `classify`."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lymphlib import predictor
from lymphlib.predictor.beyond.subtype_model import stored_model
from lymphlib.predictor.score import UNCLASSIFIED
from lymphlib.style import SUBTYPE_COLOURS
from lymphlib.workflows.classify.analysis import Classification
from lymphlib.workflows.reports.blocks import (
    ONE_COLUMN,
    TWO_COLUMNS,
    Block,
    Listing,
    Methods,
    Plot,
    Section,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CAUTION = "For research and teaching, not for treating patients."
CALLS = ["GCB", UNCLASSIFIED, "ABC"]
FEW_GENES = 12
WRIGHT = (
    "Wright G, Tan B, Rosenwald A, Hurt EH, Wiestner A, Staudt LM (2003). A gene expression-based "
    "method to diagnose clinically distinct subgroups of diffuse large B cell lymphoma. "
    "PNAS 100:9991–9996. doi:10.1073/pnas.1732008100."
)
ROSENWALD = (
    "Rosenwald A and others (2002). The use of molecular profiling to predict "
    "survival after chemotherapy for diffuse large-B-cell lymphoma. "
    "New England Journal of Medicine 346:1937–1947. doi:10.1056/NEJMoa012914."
)
COHEN = (
    "Cohen J (1960). A coefficient of agreement for nominal scales. "
    "Educational and Psychological Measurement 20:37–46. doi:10.1177/001316446002000104."
)


def count_calls(calls: pd.Series) -> str:
    """How many samples have each call, and how many have none."""
    counts = [f"{name} {(calls == name).sum():,}" for name in sorted(CALLS)]
    if calls.isna().any():
        counts.append(f"not called {calls.isna().sum():,}")
    return f"Calls: {', '.join(counts)}."


def findings(result: Classification) -> list[str]:
    calls = result.calls
    if len(calls) == 1:
        call, p_abc = calls["call"].item(), calls["p_abc"].item()
        subtype, p = ("ABC", p_abc) if p_abc >= 0.5 else ("GCB", 1 - p_abc)
        first = f"{calls.index[0]} is {call}: the probability of {subtype} is {_percent(p)}."
        first += " A call needs 90%." if call == UNCLASSIFIED else ""
    else:
        count = calls["call"].value_counts().reindex(CALLS, fill_value=0)
        first = (
            f"Of {len(calls):,} samples, {count['ABC']:,} are called ABC and {count['GCB']:,} GCB, "
            f"each with a probability of at least 90%, and {count[UNCLASSIFIED]:,} Unclassified."
        )
        if result.not_called:
            first += f" No call could be made for {len(result.not_called):,}."
    sentences = [first]
    n_genes = result.patients.shape[1]
    if n_genes < FEW_GENES:
        sentences.append(
            f"Only {n_genes} of the predictor's {len(stored_model().genes)} genes were found, so "
            "expect more wrong and unclassified calls than with all of them."
        )
    sentences += [labels.finding() for labels in result.agreements]
    if result.survival:
        sentences.append(result.survival.finding())
    return sentences


def sections(result: Classification) -> list[Section]:
    found = [Section("The calls", _call_blocks(result))]
    if result.agreements:
        found.append(Section("Agreement with your own labels", _agreement_blocks(result)))
    if result.survival:
        introduction = (
            "The predictor never sees survival, so this is an independent check: ABC patients "
            "usually fare worse. In a small cohort the difference may not show."
        )
        found.append(result.survival.section(introduction))
    return [*found, Section("Every sample's call", [_every_call(result)])]


def methods(result: Classification) -> Methods:
    genes = result.patients.columns
    scale = "a reference cohort" if result.has_reference else "the cohort itself"
    text = Methods(
        "Cell of origin was called with lymphlib, by the linear predictor score of Wright and "
        f"others (2003) on {len(genes)} of their genes ({', '.join(genes)}), refitted to the 240 "
        "public patients of Rosenwald and others (2002). Each sample's overall level was "
        "subtracted from its log2 values. Each gene's mean and variance, taken from "
        f"{scale} ({len(result.cohort):,} samples), were matched to those of the training "
        "patients. Unlike the original method, the matching allowed for the cohort's mix of "
        f"subtypes, estimated as {result.abc_share:.0%} ABC among its ABC and GCB tumours. A "
        "sample was called ABC or GCB at a probability of at least 90%, and otherwise "
        "Unclassified.",
        [WRIGHT, ROSENWALD],
    )
    if result.not_called:
        text += Methods(
            f"No call was made for {len(result.not_called):,} sample(s) that had too few genes or "
            "were unlike the cohort."
        )
    if result.agreements:
        text += Methods("Agreement with other labels is given as kappa (Cohen 1960).", [COHEN])
    return text + result.survival.methods() if result.survival else text


def _call_blocks(result: Classification) -> list[Block]:
    blocks: list[Block] = [
        "Each sample gets a score from the predictor's genes, and from the score a probability of "
        "being ABC. ABC tumours are high in the upper genes of the heat map, and GCB tumours in "
        "the lower ones."
    ]
    if result.has_reference:
        blocks.append(
            Plot(
                "reference",
                partial(_draw_among_reference, result),
                (ONE_COLUMN, 2.4),
                caption="The scores of the reference cohort, by their calls. A triangle marks the "
                "score of each of your samples.",
                alt="A histogram of scores, GCB on the left and ABC on the right, with triangles.",
            )
        )
    height = 0.13 * result.patients.shape[1] + 0.18 * len(result.agreements) + 2.1
    blocks.append(
        Plot(
            "calls",
            partial(_draw_calls, result),
            (ONE_COLUMN if len(result.calls) < 20 else TWO_COLUMNS, height),
            caption="The predictor's genes, less each gene's mean and each sample's level; the "
            "calls (ABC blue, GCB orange, Unclassified grey); and their probabilities. The dotted "
            "line is 90%.",
            alt="A heat map of genes by samples, above a strip of calls and their probabilities.",
        )
    )
    return blocks


def _agreement_blocks(result: Classification) -> list[Block]:
    figures = pd.concat([labels.figures() for labels in result.agreements])
    figures = figures.rename(columns=lambda name: name.replace("_", " "))
    caption = (
        "Agreement is a share of the samples. Kappa is 1 for full agreement, and 0 for what chance "
        "gives. The first three columns count the samples that both sides make ABC or GCB, and "
        "the last three take Unclassified as a third class."
    )
    blocks: list[Block] = [Listing(figures, caption)]
    for labels in result.agreements:
        caption = f"The column {labels.labels.name} in rows, and the calls in columns."
        blocks.append(Listing(labels.cross_table(), caption))
    return blocks


def _every_call(result: Classification) -> Listing:
    calls = result.calls
    reasons = {sample: f"not called: {why}" for sample, why in result.not_called.items()}
    table = {
        "call": calls["call"].fillna(reasons),
        "probability of ABC": calls["p_abc"].map(_percent, na_action="ignore"),
        "score": calls["score"],
    }
    return Listing(pd.DataFrame(table), f"In the order of your table. {CAUTION}")


def _percent(probability: float) -> str:
    """Rounded toward a half, so that 89.97% doesn't look like a call."""
    if abs(probability - 0.5) > 0.499:
        return "over 99.9%" if probability > 0.5 else "under 0.1%"
    return f"{50 + np.trunc(1000 * (probability - 0.5)) / 10:.1f}%"


def _draw_calls(result: Classification, figure: "Figure") -> None:
    calls = result.calls.dropna().sort_values("score")
    model = stored_model().subset(list(result.patients.columns))
    genes = result.patients.loc[calls.index] - result.cohort.mean()
    genes = genes.sub(model.level(genes.to_numpy()), axis=0)
    genes = genes.iloc[:, np.argsort(-model.groups.weights)]
    labels = [labels.subtypes for labels in result.agreements]
    strips = pd.concat([calls["call"].rename("Call"), *labels], axis=1).loc[calls.index]
    strips = strips.rename(columns=lambda name: name if len(name) < 20 else f"{name[:18]}…")

    heights = [0.13 * genes.shape[1], 0.18 * strips.shape[1], 1.0]
    top, middle, bottom = figure.subplots(3, height_ratios=heights, sharex=True)
    image = predictor.plot_heatmap(genes, top)
    figure.colorbar(image, ax=top, label="Centred log2", extend="both")
    predictor.plot_calls(strips, middle)
    predictor.plot_probabilities(calls, bottom)
    bottom.set_xlabel("Samples, by rising score")


def _draw_among_reference(result: Classification, figure: "Figure") -> None:
    own = result.cohort_calls
    ax = figure.subplots()
    scores = [own.loc[own["call"] == name, "score"] for name in CALLS]
    ax.hist(scores, 20, stacked=True, color=[SUBTYPE_COLOURS[name] for name in CALLS], label=CALLS)
    yours = result.calls["score"].dropna()
    ax.plot(yours, np.full(len(yours), 1.1 * ax.get_ylim()[1]), "kv", rasterized=len(yours) > 500)
    ax.set(xlabel="Score", ylabel="Reference samples")
    figure.legend(loc="outside upper center", ncols=3)
