"""The methods paragraph of the report of `lymphlib trees`, with its references."""

from lymphlib.trees.beyond.pairs import LARGEST_Q, LEAST_EXCESS
from lymphlib.workflows.reports.blocks import Methods
from lymphlib.workflows.trees.analysis import TreesAnalysis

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
        f"Following Jiang and others (2007), {events.shape[1]} events in {len(events):,} tumours "
        f"were fitted with {model.text.format(result.resamples)}",
        [JIANG, *model.references],
    )
    if events.isna().any(axis=None):
        text += Methods("Each pair of events was counted in the tumours called for both.")
        if result.model == "likelihood":
            text += Methods("For the likelihood tree, missing calls were imputed by stochastic EM.")
    apart = ", copy number apart from other events," if result.pairs.two_burdens else ","
    text += Methods(
        f"The calls of {result.pairs.n_shuffled} events were shuffled 1,000 times{apart} keeping "
        "each tumour's and each event's total (Strona and others 2014). Each pair was tested by "
        "Fisher's exact test against two nulls, independence and the pair's odds ratio in the "
        "shuffles, and the larger one-sided P value was doubled. Co-occurrence also required a log "
        f"odds ratio of at least {LEAST_EXCESS} times that in the shuffles. "
        f"Pairs and edges were accepted at a Benjamini-Hochberg q of {LARGEST_Q}, over all pairs.",
        [STRONA],
    )
    if result.held_out is not None:
        text += Methods(
            "Independent events, a branching with error rates (Szabo and Boucher 2002), a distance "
            "tree and a likelihood tree (von Heydebreck and others 2004) were compared by "
            "five-fold cross-validated log-likelihood.",
            [SZABO, HEYDEBRECK],
        )
    text += Methods("Each tumour was assigned to the branch of which it had the most events.")
    return text + result.survival.methods() if result.survival else text
