"""The words, figures and tables of the report of `classify`."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from lymphlib import predictor
from lymphlib.errors import counted
from lymphlib.predictor.beyond.caller import Calls
from lymphlib.predictor.beyond.genes import gene_names
from lymphlib.predictor.beyond.training import N_FOLDS, N_SHUFFLES, Training
from lymphlib.predictor.score import UNCLASSIFIED
from lymphlib.style import colours_for, short_label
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
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CAUTION = "For research and teaching, not for treating patients."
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
RADMACHER = (
    "Radmacher MD, McShane LM, Simon R (2002). A paradigm for class prediction using gene "
    "expression profiles. Journal of Computational Biology 9:505–511."
)
COHEN = (
    "Cohen J (1960). A coefficient of agreement for nominal scales. "
    "Educational and Psychological Measurement 20:37–46. doi:10.1177/001316446002000104."
)


def count_calls(found: Calls) -> str:
    """How many samples have each call, and how many have none."""
    calls = found.calls["call"]
    counts = [f"{name} {(calls == name).sum():,}" for name in [*found.model.classes, UNCLASSIFIED]]
    if found.not_called:
        counts.append(f"not called {len(found.not_called):,}")
    return f"Calls: {', '.join(counts)}. {CAUTION}"


def validation_finding(training: Training) -> str:
    """How well a trained predictor does, and whether that is better than chance."""
    wrong = training.held_out.groupby("label")["wrong"]
    each = [f"{wrong.sum()[name]:,} of {wrong.size()[name]:,} {name}" for name in wrong.groups]
    text = (
        f"In cross-validation, the predictor put {' and '.join(each)} samples in the wrong class: "
        f"an error of {training.error:.0%}, where guessing gives 50%. "
    )
    text += f"Of {N_SHUFFLES} shuffles of the labels, {training.n_as_good or 'none'} did as well"
    if training.beats_chance:
        return f"{text}, so that is better than chance."
    return f"{text}. That is no better than chance, and no sample is called."


def findings(result: Classification) -> list[str]:
    sentences = [_calls_finding(result)] if result.scale else []
    n_genes = len(result.model.genes)
    if result.training:
        sentences.append(validation_finding(result.training))
    elif n_genes < FEW_GENES:
        sentences.append(
            f"Only {n_genes} of the predictor's {len(gene_names())} genes were found, so "
            "expect more wrong and unclassified calls than with all of them."
        )
    sentences += [labels.finding() for labels in result.agreements]
    if result.survival:
        sentences.append(result.survival.finding())
    return sentences


def sections(result: Classification) -> list[Section]:
    found = [Section("The calls", _call_blocks(result))] if result.scale else []
    if result.training:
        found.append(Section("Your predictor", _training_blocks(result.training)))
    if result.agreements:
        found.append(Section("Agreement with your own labels", _agreement_blocks(result)))
    if result.survival:
        introduction = (
            "The predictor never sees survival, so this is an independent check: ABC patients "
            "usually fare worse. In a small cohort the difference may not show."
        )
        colours = colours_for([*result.model.classes, UNCLASSIFIED])
        introduction = "" if result.training else introduction
        found.append(result.survival.section(introduction, colours=colours))
    if result.scale:
        found.append(Section("Every sample's call", [_every_call(result)]))
    return found


def methods(result: Classification) -> Methods:
    first, second = result.model.classes
    if result.training:
        text = _training_methods(result.training)
    else:
        text = Methods(
            "Cell of origin was called with lymphlib, by the linear predictor score of Wright and "
            f"others (2003) on {len(result.model.genes)} of their genes "
            f"({', '.join(result.model.genes)}), refitted to the 240 public patients of Rosenwald "
            "and others (2002).",
            [WRIGHT, ROSENWALD],
        )
    if result.scale is None:
        return text + Methods("The predictor did no better than chance, so no call was made.")
    text += Methods(
        "Each sample's overall level was subtracted from its log2 values. Each gene's mean and "
        f"variance, taken from {'a reference' if result.has_reference else 'the same'} cohort "
        f"({len(result.scale.calls):,} samples), were matched to those of the training patients. "
        "Unlike the original method, the matching allowed for that cohort's mix of classes, about "
        f"{result.scale.first_share:.0%} {first} among the two. A sample was called {first} or "
        f"{second} at a probability of at least 90%, and otherwise Unclassified."
    )
    if result.not_called:
        text += Methods(
            f"No call was made for {counted(len(result.not_called), 'sample')} with too few genes, "
            "or unlike the cohort."
        )
    if result.agreements:
        text += Methods("Agreement with other labels is given as kappa (Cohen 1960).", [COHEN])
    return text + result.survival.methods() if result.survival else text


def _training_methods(training: Training) -> Methods:
    return Methods(
        "A linear predictor score (Wright and others 2003) was trained with lymphlib on "
        f"{len(training.held_out):,} samples of {training.n_patients:,} patients. Among the "
        f"{training.n_candidates:,} genes that the cohorts shared, the "
        f"{len(training.model.genes)} with the highest and the lowest t statistics were chosen, "
        f"and weighted by them. The error, as the mean of the two classes' rates, was estimated by "
        f"{N_FOLDS}-fold cross-validation by patient, with the genes chosen anew in each fold, and "
        f"was compared with that under {N_SHUFFLES} permutations of the labels (Radmacher and "
        "others 2002). The score's distribution in each class was set by the held-out scores.",
        [WRIGHT, RADMACHER],
    )


def _calls_finding(result: Classification) -> str:
    calls, (first, second) = result.calls, result.model.classes
    if len(calls) == 1:
        call, p_first = calls["call"].item(), calls[result.model.probability_column].item()
        likelier, p = (first, p_first) if p_first >= 0.5 else (second, 1 - p_first)
        text = f"{calls.index[0]} is {call}: the probability of {likelier} is {_percent(p)}."
        return text + (" A call needs 90%." if call == UNCLASSIFIED else "")
    count = calls["call"].value_counts().reindex([first, second, UNCLASSIFIED], fill_value=0)
    text = (
        f"Of {len(calls):,} samples, {counted(count[first], 'is', 'are')} called {first} and "
        f"{count[second]:,} {second}, each with a probability of at least 90%, and "
        f"{count[UNCLASSIFIED]:,} Unclassified."
    )
    if result.not_called:
        text += f" No call could be made for {len(result.not_called):,}."
    return text


def _call_blocks(result: Classification) -> list[Block]:
    first, second = result.model.classes
    blocks: list[Block] = [
        "Each sample gets a score from the predictor's genes, and from the score a probability of "
        f"being {first}. The upper genes of the heat map are high in {first}, and the lower ones "
        f"in {second}."
    ]
    if result.has_reference:
        blocks.append(
            Plot(
                "reference",
                partial(_draw_among_reference, result),
                (ONE_COLUMN, 2.4),
                caption="The scores of the reference cohort, by their calls. A triangle marks the "
                "score of each of your samples.",
                alt=f"A histogram of scores, {second} on the left and {first} on the right.",
            )
        )
    height = 0.13 * result.patients.shape[1] + 0.18 * len(result.agreements) + 2.1
    blocks.append(
        Plot(
            "calls",
            partial(_draw_calls, result),
            (1.5 * ONE_COLUMN if len(result.calls) < 20 else TWO_COLUMNS, height),
            caption="The predictor's genes, less each gene's mean and each sample's level; the "
            "calls, with Unclassified in grey; and their probabilities. The dotted line is 90%.",
            alt="A heat map of genes by samples, above a strip of calls and their probabilities.",
        )
    )
    return blocks


def _training_blocks(training: Training) -> list[Block]:
    return [
        "Each training patient was scored by a predictor whose genes and weights were found "
        "without that patient. This error is the one to expect on the training platform, with "
        "every sample put in one class or the other. On another platform it is usually higher.",
        Plot(
            "held_out",
            partial(_draw_held_out, training),
            (ONE_COLUMN, 2.4),
            caption="The held-out scores of the training samples, by their labels. The dotted "
            "line divides the classes.",
            alt="A histogram of the scores of the two classes.",
        ),
        Listing(
            training.model.gene_table().rename(columns={"higher_in": "higher in"}),
            "The genes. A weight is the gene's t statistic in the whole training cohort."
            + ("" if training.beats_chance else " Chance alone gives weights like these."),
        ),
    ]


def _agreement_blocks(result: Classification) -> list[Block]:
    figures = pd.concat([labels.figures() for labels in result.agreements])
    figures = figures.rename(columns=lambda name: name.replace("_", " "))
    caption = (
        "Agreement is a share of the samples. Kappa is 1 for full agreement, and 0 for what chance "
        "gives. The first three columns count the samples that both sides put in a class, and "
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
        f"probability of {result.model.classes[0]}": calls[result.model.probability_column].map(
            _percent, na_action="ignore"
        ),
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
    model = result.model
    genes = result.patients.loc[calls.index] - result.cohort.mean()
    genes = genes.sub(model.level(genes.to_numpy()), axis=0)
    genes = genes[model.gene_table().index]
    labels = [labels.subtypes for labels in result.agreements]
    strips = pd.concat([calls["call"].rename("Call"), *labels], axis=1).loc[calls.index]

    heights = [0.13 * genes.shape[1], 0.18 * strips.shape[1], 1.0]
    top, middle, bottom = figure.subplots(3, height_ratios=heights, sharex=True)
    image = predictor.plot_heatmap(genes, top)
    figure.colorbar(
        image, top.inset_axes((1.02, 0.2, 0.025, 0.6)), label="Centred log2", extend="both"
    )
    predictor.plot_calls(strips, middle, classes=model.classes)
    predictor.plot_probabilities(calls, bottom, classes=model.classes)
    bottom.set_xlabel("Samples, by rising score")


def _draw_among_reference(result: Classification, figure: "Figure") -> None:
    assert result.scale is not None
    own = result.scale.calls
    ax = _histogram(own["score"], own["call"], result.model.classes, figure)
    yours = result.calls["score"].dropna()
    ax.plot(yours, np.full(len(yours), 1.1 * ax.get_ylim()[1]), "kv", rasterized=len(yours) > 500)
    ax.set(xlabel="Score", ylabel="Reference samples")


def _draw_held_out(training: Training, figure: "Figure") -> None:
    held_out = training.held_out
    ax = _histogram(held_out["score"], held_out["label"], training.model.classes, figure)
    ax.axvline(0, color="black", linestyle=":", linewidth=0.8)
    ax.set(xlabel="Held-out score", ylabel="Training samples")


def _histogram(
    scores: pd.Series, groups: pd.Series, classes: tuple[str, str], figure: "Figure"
) -> "Axes":
    colours = colours_for([classes[1], UNCLASSIFIED, classes[0]])
    names = [name for name in colours if (groups == name).any()]
    ax = figure.subplots()
    ax.hist(
        [scores[groups == name] for name in names],
        20,
        stacked=True,
        color=[colours[name] for name in names],
        label=[short_label(name, 16) for name in names],
    )
    figure.legend(loc="outside upper center", ncols=3, handlelength=1, columnspacing=1)
    return ax
