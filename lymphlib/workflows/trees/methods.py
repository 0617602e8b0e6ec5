"""The methods paragraph of the report of `lymphlib trees`, with its references."""

from lymphlib.errors import counted
from lymphlib.trees.beyond.enrichment import BURDEN_STEP
from lymphlib.trees.beyond.pairs import FEW_EVENTS, LEAST_EXCESS
from lymphlib.trees.support import LARGEST_Q
from lymphlib.workflows.outcomes import COX
from lymphlib.workflows.reports.blocks import Methods
from lymphlib.workflows.trees.analysis import FEWEST_FOLLOWED, EventSurvival, TreesAnalysis

JIANG = (
    "Jiang and others (2007). Construction and analysis of tree models for chromosomal "
    "classification of diffuse large B-cell lymphomas. World Journal of Gastroenterology."
)
DESPER = (
    "Desper R, Jiang F, Kallioniemi OP, Moch H, Papadimitriou CH, Schäffer AA (1999). Inferring "
    "tree models for oncogenesis from comparative genome hybridization data. "
    "Journal of Computational Biology 6:37–51."
)
HEYDEBRECK = (
    "von Heydebreck A, Gunawan B, Füzesi L (2004). Maximum likelihood estimation of oncogenetic "
    "tree models. Biostatistics 5:545–556."
)
SZABO = (
    "Szabo A, Boucher K (2002). Estimating an oncogenetic tree when false negatives and positives "
    "are present. Mathematical Biosciences 176:219–236."
)
STRONA = (
    "Strona G, Nappo D, Boccacci F, Fattorini S, San-Miguel-Ayanz J (2014). A fast and unbiased "
    "procedure to randomize ecological binary matrices with fixed row and column totals. "
    "Nature Communications 5:4114."
)
HEYSE = (
    "Heyse JF (2011). A false discovery rate procedure for categorical data. In: Recent Advances "
    "in Biostatistics, World Scientific, 43–58."
)
BIRCH = (
    "Birch MW (1964). The detection of partial association, I: the 2 × 2 case. Journal of the "
    "Royal Statistical Society B 26:313–324."
)
MODELS = {
    "branching": Methods(
        "a maximum-weight branching (Desper and others 1999), with support from {:,} bootstrap "
        "resamples.",
        [DESPER],
    ),
    "distance": Methods(
        "a distance tree by neighbour joining, with support from {:,} random half-samples."
    ),
    "likelihood": Methods(
        "a maximum-likelihood tree (von Heydebreck and others 2004), with support from {:,} "
        "bootstrap resamples.",
        [HEYDEBRECK],
    ),
}


def methods(result: TreesAnalysis) -> Methods:
    events, model = result.tree.events, MODELS[result.model]
    text = Methods("")
    if result.genome:
        text += Methods(
            "An arm was called gained or lost if segments with a log2 ratio beyond ±0.2 covered "
            f"more than half of it ({result.genome})."
        )
    if result.selection is not None:
        text += Methods("Arm events were selected by Brodeur's test, with 10,000 replicates.")
    text += Methods(
        f"Following Jiang and others (2007), we fitted {counted(events.shape[1], 'event')} in "
        f"{counted(len(events), 'tumour')} with {model.text.format(result.resamples)}",
        [JIANG, *model.references],
    )
    if events.isna().any(axis=None):
        text += Methods("Each pair of events was counted in the tumours called for both.")
        if result.model == "likelihood":
            text += Methods("For the likelihood tree, missing calls were imputed by stochastic EM.")
    if result.batch is not None:
        text += Methods(
            f"All shuffles and tests were stratified by {result.batch}. An event that a stratum "
            "lacked entirely, beyond chance, counted as not measured there."
        )
    if len(result.pairs.table):
        text += _pairs(result)
    if result.held_out is not None:
        text += Methods(
            "Independent events, a branching with error rates (Szabo and Boucher 2002), a distance "
            "tree and a likelihood tree (von Heydebreck and others 2004) were compared by "
            "five-fold cross-validated log-likelihood.",
            [SZABO, HEYDEBRECK],
        )
    if result.branch_events:
        text += Methods(
            "Events joined by accepted edges formed a branch, and each tumour was assigned to the "
            "branch of which it had the most events."
        )
    if result.groups is not None:
        text += _groups(result)
    if result.event_survival is not None:
        text += _survival(result.event_survival)
    if result.group_survival is not None:
        text += result.group_survival.methods()
    if result.survival is not None:
        likewise = Methods("The survival of the branches was compared in the same way.")
        text += likewise if result.group_survival else result.survival.methods()
        text += Methods("The branches' log-rank P was adjusted as one more test beside the events.")
    return text


def _pairs(result: TreesAnalysis) -> Methods:
    apart = ", copy number apart from other events," if result.pairs.two_burdens else ","
    text = Methods(
        f"The calls of {result.pairs.n_shuffled} events were shuffled 1,000 times{apart} keeping "
        "each tumour's and each event's total (Strona and others 2014). Each pair was tested by "
        "Fisher's exact test against two nulls, independence and the pair's odds ratio in the "
        "shuffles, and the larger one-sided P value was doubled. Co-occurrence also required a log "
        f"odds ratio of at least {LEAST_EXCESS} times that in the shuffles. Pairs and edges were "
        f"accepted at a false discovery rate of {LARGEST_Q} over all pairs, by the form of "
        "Benjamini and Hochberg's procedure for discrete tests (Heyse 2011).",
        [STRONA, HEYSE],
    )
    if (result.pairs.table["note"] != "").any():
        text += Methods("Pairs that were probably one event twice were set aside.")
    return text


def _groups(result: TreesAnalysis) -> Methods:
    test = "."
    if result.pairs.n_shuffled >= FEW_EVENTS:
        test = (
            f", with and without strata of burden in steps of {BURDEN_STEP - 1:.0%}. The larger "
            "one-sided P value was doubled, and odds ratios are from the test with those strata."
        )
    return Methods(
        "Each event's frequency in each group was compared with that in the other groups by an "
        f"exact conditional test (Birch 1964){test} The false discovery rate (Heyse 2011) was "
        "taken over all events and groups.",
        [BIRCH, HEYSE],
    )


def _survival(survival: EventSurvival) -> Methods:
    adjusted = f", adjusted for {' and '.join(survival.covariates)}" if survival.covariates else ""
    return Methods(
        f"{survival.endpoint} was related to each event in a Cox (1972) model of its own"
        f"{adjusted}, with Efron's rule for ties. Benjamini and Hochberg's q was computed from the "
        "largest P value of the likelihood-ratio test and the score test, with model-based and "
        f"with permutation variance, over the events with at least {FEWEST_FOLLOWED} followed "
        "patients on each side.",
        [COX],
    )
