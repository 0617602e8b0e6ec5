# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     - NPCluster_dlbcl.rda
#     - DLBCL_dataLym.rda
#     - SignatureDB_annotation_012422.xlsx
#     parameters:
#       n_bootstraps: 100
#       n_genes: 27
#       n_splits: 60
#       seed: 0
#     second_values:
#       n_bootstraps: 5
#       n_genes: 20
#       n_splits: 45
#       seed: 1
# ---

# %% [markdown]
# # The paper's analysis, from the start
#
# Now we follow the paper's own path. We take the subtypes that Rosenwald and colleagues (2002)
# published, select genes on a training set, and judge the predictor on patients whom it has never
# seen. This gives Figs. 1 and 4 and the paper's headline numbers.
#
# *The calls are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_genes = 27  # As in the paper.
n_splits = 60  # Random training sets. The ledger needs 39 that give a figure.
n_bootstraps = 100
seed = 0

# %%
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import lymphlib as ll
from lymphlib.book import Ledger, answer, number, say, show

ll.style.use()
ledger = Ledger("wright2003")

# %% [markdown]
# ## Training and validation
#
# The published subtypes come from clustering, which left a third group, **Type III**, with
# neither set of genes switched on. We could not obtain Wright's own split of the patients, so we
# use Rosenwald's. Type III tumours take no part in training.

# %%
cohort = ll.datasets.load_rosenwald(labels=True, annotation=True)
X, samples, features = cohort.expression, cohort.samples, cohort.features
subtype = samples["subtype"]

labelled = subtype != "Type III"
training = labelled & (samples["set"] == "Training")
validation = labelled & (samples["set"] == "Validation")
pd.crosstab(samples["set"], subtype)

# %% [markdown]
# ## Four filters
#
# A feature must:
#
# 1. **Differ between the subtypes with P < 0.001.** Of thousands of features, only a handful pass
#    by chance. The cost is weak but real genes.
# 2. **Be in the top third by variance**, because small changes don't survive a change of
#    laboratory. The cost is quiet but reliable genes.
# 3. **Lie outside the proliferation and lymph-node signatures.** These vary within both subtypes,
#    and would blur the line between them.
# 4. **Be the best feature of its gene**, because the array spots many genes several times.
#
# The last two need names, and many features in the public data have none. So a few unnamed
# duplicates or signature genes may slip through.

# %%
signatures = ll.datasets.load_signatures()
filters = {
    "p_threshold": 0.001,
    "top_variance": 1 / 3,
    "exclude": signatures["Proliferation_DLBCL"] + signatures["Lymph_node_DLBCL"],
    "genes": features["symbol"].fillna(features["unigene"]),
}
model = ll.LinearPredictor(n_genes, **filters).fit(X[training], subtype)
calls = model.call(X)

# %%
chosen = features.loc[model.weights_.index]
say(
    f"Of our {model.n_genes_} features, {chosen['symbol'].count()} have a symbol, and "
    f"{chosen['symbol'].isin(ll.datasets.load_wright_genes().index).sum()} of those are among the "
    "paper's own genes, although our training set is not the paper's."
)

# %% tags=["hide-input"]
order = calls.sort_values("score", ascending=False).index
rows = model.weights_.sort_values(ascending=False).index
names = features["symbol"].fillna(features.index.to_series().str.replace("num_gene_", "feature "))
fig, (top, strips, heat) = plt.subplots(3, figsize=(8, 7), height_ratios=[2.4, 1, 9], sharex=True)
ll.predictor.plot_probabilities(calls.loc[order], top)
ll.predictor.plot_calls(
    pd.DataFrame({"Call": calls["call"], "Cluster": subtype}).loc[order], strips
)
image = ll.predictor.plot_heatmap((X - X.mean()).loc[order, rows].rename(columns=names), heat)
heat.set_xlabel("Patients, from the highest score to the lowest")
fig.colorbar(image, ax=heat, label="Centred log₂ ratio", shrink=0.5, extend="both")
fig.legend(*strips.get_legend_handles_labels(), loc="outside upper center", ncols=4)
show(
    fig,
    caption="The counterpart of Fig. 1A: all patients, on genes selected in the training set.",
    alt="Two probability curves cross above strips of labels and a heat map. ABC genes fade from "
    "red to blue, left to right, as GCB genes do the reverse. Type III gathers in the middle.",
)

# %% [markdown]
# The heat map shows a gradient rather than a gap.
#
# ## Agreement with the clusters
#
# This is Fig. 1B. A model that had overfitted would do much better in training than in validation.

# %%
role = samples["set"].where(labelled, "Not used")
pd.crosstab([role, subtype], calls["call"])

# %% [markdown]
# ## Another training set, another figure
#
# The paper doesn't say how it chose its training set. Another set gives other genes and other
# figures, so we can't expect to match its numbers digit for digit. The fair question is whether its
# figure is one that a random set could give. So we repeat the whole analysis on many random
# training sets of the paper's size. The paper doesn't say which *t* test it used, so every other
# one takes Welch's.

# %%
rng = np.random.default_rng(seed)
training_sets = []
for _ in range(n_splits):
    abc = X[subtype == "ABC"].sample(42, random_state=rng).index
    gcb = X[subtype == "GCB"].sample(67, random_state=rng).index
    training_sets.append(labelled & X.index.isin([*abc, *gcb]))


def analyse(is_training, equal_var=True):
    """Each patient's score and call, beside the labels and the survival."""
    fitted = ll.LinearPredictor(n_genes, equal_var=equal_var, **filters)
    fitted.fit(X[is_training], subtype)
    return samples.join(fitted.call(X)).assign(training=is_training)


main = analyse(training)
others = [analyse(drawn, equal_var=turn % 2 == 0) for turn, drawn in enumerate(training_sets)]


def check(name, measure):
    """Show our figure on Rosenwald's training set, and ask if the paper's lies among the draws."""
    draws = pd.Series([measure(other)["value"] for other in others])
    ledger.check(name, **measure(main), draws=draws.dropna())


def check_direction(name, measure):
    """A direction has no figure to look for, so eight of the analyses vote on it."""
    choices = {f"draw {turn + 1}": measure(other) for turn, other in enumerate(others[:7])}
    ledger.check(name, **measure(main), choices=choices)


# %% [markdown]
# First comes the agreement with the clusters. An unclassified patient counts as a miss.


# %%
def share(is_counted):
    return {"value": 100 * is_counted.mean(), "n": len(is_counted)}


def agreement_in_training(analysis):
    patients = analysis[analysis["training"]]
    return share(patients["call"] == patients["subtype"])


def agreement_in_validation(analysis):
    patients = analysis[labelled & ~analysis["training"]]
    return share(patients["call"] == patients["subtype"])


check("training_agreement", agreement_in_training)
check("validation_agreement", agreement_in_validation)

# %%
held_out = pd.Series([agreement_in_validation(other)["value"] for other in others])
below = (held_out < float(ledger["validation_agreement"].reported)).mean()
say(
    f"Over the random training sets, the agreement in held-out patients runs from "
    f"{held_out.min():.0f}% to {held_out.max():.0f}%, with a median of {held_out.median():.0f}%. "
    f"The paper's figure beats {below:.0%} of them, so a new training set is not sure to match it. "
    "Luck alone moves the figure that far, with the same patients and the same method. "
    "Remember it when one paper's accuracy beats another's by a few points."
)

# %% [markdown]
# Over all patients, the paper calls about a third ABC and a half GCB. It also finds a subtype for
# about half of the Type III tumours.

# %% tags=["hide-input"]
check("abc_share", lambda analysis: share(analysis["call"] == "ABC"))
check("gcb_share", lambda analysis: share(analysis["call"] == "GCB"))
check("type_iii_called", lambda analysis: share(analysis["call"][~labelled] != "Unclassified"))

# %% [markdown]
# The paper says, without showing it, that each subtype's scores look alike in the two sets. A test
# that merely failed to find a difference would not show that. Overfitting draws the subtypes' mean
# scores together in new patients, so we measure how much of their gap is kept, with a bootstrap
# interval.


# %% tags=["hide-input"]
def gap_kept(analysis):
    rng = np.random.default_rng(seed)
    gaps = {}
    for is_training, patients in analysis[labelled].groupby("training"):
        means = {}
        for name, scores in patients.groupby("subtype")["score"]:
            resampled = rng.choice(scores, (1000, len(scores))).mean(axis=1)
            means[name] = np.append(scores.mean(), resampled)  # The observed mean comes first.
        gaps[is_training] = means["ABC"] - means["GCB"]
    kept = gaps[False] / gaps[True]
    return {"value": kept[0], "interval": ll.stats.percentile_interval(kept[1:])}


check_direction("no_overfitting", gap_kept)

# %% [markdown]
# Bear in mind what agreement means here. The clusters were drawn from these same arrays, so they
# are another opinion, not the truth.
#
# ## How many genes?
#
# The paper chose the number by **leave-one-out**: hold one training patient back, select genes and
# fit on the rest, call that patient, and repeat for everyone. The selection must happen inside
# each fold; [a later notebook](05_how_it_breaks.ipynb) shows what happens otherwise.
#
# Is the best number a property of the disease, or of the split? We repeat the search on the
# random training sets.

# %%
search = ll.LinearPredictor("loo", **filters).fit(X[training], subtype)

curves = []
for is_training in training_sets[:39]:  # The fewest that the ledger takes, as this is slow.
    drawn = X[is_training]
    curves.append(ll.LinearPredictor("loo", **filters).fit(drawn, subtype).loo_errors_["error"])
best = np.array([curve.idxmin() for curve in curves])

# %% tags=["hide-input"]
fig, ax = plt.subplots()
lines = ax.plot(100 * pd.concat(curves, axis=1), color="grey", alpha=0.25, linewidth=0.7)
lines[0].set_label("Random training sets")
ax.plot(best, [100 * curve.min() for curve in curves], "o", ms=4, label="Their minima")
ax.plot(100 * search.loo_errors_["error"], color="black", label="Rosenwald's training set")
ax.axvline(
    float(ledger["n_genes"].reported), ls=":", color=ll.style.RED, label="The paper's choice"
)
ax.set(xlabel="Number of genes", ylabel="Held-out patients not called correctly (%)", ylim=(0, 50))
fig.legend(loc="outside upper center", ncols=2)
show(
    fig,
    caption="Leave-one-out error by number of genes. An unclassified patient counts as an error.",
    alt="Error curves fall steeply over the first twenty genes and then run nearly flat. Their "
    "minima are scattered widely along the flat part.",
)

# %%
ledger.check("n_genes", search.n_genes_, draws=best)
ledger.untestable("gene_list")

# %%
mean_error = 100 * pd.concat(curves, axis=1).mean(axis=1)
papers_number = int(ledger["n_genes"].reported)
say(
    f"On Rosenwald's training set the minimum lies at {search.n_genes_} genes. Over the random "
    f"sets it wanders from {best.min()} to {best.max()}, so the paper's {papers_number} is one "
    "good number among many. The mean error is "
    f"{mean_error[papers_number]:.1f}% with {papers_number} genes, and {mean_error.min():.1f}% at "
    f"its lowest, with {mean_error.idxmin()}."
)

# %% [markdown]
# ## Survival
#
# This is the left half of Fig. 4, beside the same plot for the clusters. Like the paper, we use all
# patients. Survival had no part in our training, so it can't have been overfitted.

# %%
by_call = ll.stats.compare_survival(samples, calls["call"])
by_cluster = ll.stats.compare_survival(samples, subtype)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.4))
ll.stats.plot_survival(by_call, left, bands=False).set_title("By the predictor's call")
ll.stats.plot_survival(by_cluster, right, bands=False).set_title("By published cluster")
show(
    fig,
    caption="The counterpart of Fig. 4. Each P value compares all three curves.",
    alt="Two sets of Kaplan-Meier curves. In both, the GCB curve lies well above the ABC curve.",
)


# %% tags=["hide-input"]
def alive_at_five_years(patients):
    if patients.empty:  # Some draws give no Type III patient this call.
        return {"value": np.nan}
    times = stats.CensoredData.right_censored(patients["time"], patients["event"] == 0)
    return {"value": 100 * stats.ecdf(times).sf.evaluate(5)}  # The Kaplan-Meier curve.


def survival_of(call, analysis):
    return alive_at_five_years(analysis[analysis["call"] == call])


for call in ["GCB", "ABC", "Unclassified"]:
    check(f"survival_{call.lower()}", partial(survival_of, call))

# %% [markdown]
# The paper's "relative risk" we take to be Cox's hazard ratio, among patients called ABC or GCB.
# The ledger asks two things of it: whether ABC patients fare worse at all, and whether by as much
# as the paper says.


# %%
def relative_risk(patients, column="call"):
    is_abc = patients[column].map({"ABC": 1, "GCB": 0})
    risk = ll.stats.cox_by_feature(patients, is_abc.to_frame("ABC")).loc["ABC"]
    return {"value": risk["ratio"], "interval": risk[["low", "high"]], "n": is_abc.count()}


check_direction("logrank_p", relative_risk)
check("relative_risk", relative_risk)

# %% [markdown]
# ## Is the predictor better than the clusters?
#
# The paper thinks so, because its relative risk is a little higher. First, the clusters' figures.

# %%
ledger.check("clustering_relative_risk", **relative_risk(main, "subtype"))

# %% [markdown]
# The paper also quotes the clusters' five-year survival from Rosenwald's study. Nothing was trained
# for those figures, so they only check that our copy of the data is sound.

# %% tags=["hide-output"]
for name, claim in {"GCB": "gcb", "ABC": "abc", "Type III": "type_iii"}.items():
    ledger.check(f"clustering_survival_{claim}", **alive_at_five_years(main[subtype == name]))

# %% [markdown]
# The paper puts no interval on the gain. We can: draw patients with replacement, and compute both
# risks in each draw.


# %%
def gain(patients):
    return relative_risk(patients, "call")["value"] / relative_risk(patients, "subtype")["value"]


rng = np.random.default_rng(seed)
gains = []
for _ in range(n_bootstraps):
    gains.append(gain(main.sample(frac=1, replace=True, random_state=rng, ignore_index=True)))
low, high = ll.stats.percentile_interval(gains)
ledger.check("improves_on_clustering", gain(main), interval=(low, high))

# %%
if low <= 1 <= high:
    reading = "includes 1, so these patients can't show that either method is the sharper"
else:
    reading = f"excludes 1, in favour of the {'predictor' if low > 1 else 'clusters'}"
say(
    f"The interval, {number(low)} to {number(high)}, {reading}. The predictor has other merits: "
    "it can be carried to new patients, and it can express doubt."
)

# %% [markdown]
# Last, the paper reports that Type III patients fare as their new calls suggest. These rates rest
# on about ten patients each, so the draws span almost anything, and agreement means little.


# %% tags=["hide-input"]
def type_iii_survival_of(call, analysis):
    return survival_of(call, analysis[~labelled])


for call in ["GCB", "ABC"]:
    check(f"type_iii_survival_{call.lower()}", partial(type_iii_survival_of, call))

# %% [markdown]
# ## Exercises
#
# ### Exercise 3: Welch's t
#
# Fit the predictor again on `training`, with the same `n_genes` and `filters` but with
# `equal_var=False`. How many of all 240 patients get another call? A move to or from Unclassified
# counts.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
welch = ll.LinearPredictor(n_genes, equal_var=False, **filters).fit(X[training], subtype)
answer(
    (welch.call(X)["call"] != calls["call"]).sum(),
    hint='Pass `**filters` again, call all of `X`, and compare with `calls["call"]`.',
)

# %% [markdown]
# ### Exercise 4: are the genes special?
#
# Select again without the genes that won. Add two lists to the signatures in `filters["exclude"]`:
# the selected features, `model.weights_.index`, and their names in `filters["genes"]`, where they
# have one, which shuts out other spots of the same genes. Keep `n_genes` and the other filters.
#
# What percentage of the patients in `validation` is now called as their published subtype? An
# unclassified patient counts as a miss. Give a whole number.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
winners = list(model.weights_.index)
their_genes = list(filters["genes"][winners].dropna())


def calls_without(excluded, table=X):
    stricter = filters | {"exclude": filters["exclude"] + excluded}
    return ll.LinearPredictor(n_genes, **stricter).fit(table[training], subtype).call(X)["call"]


def percent_right(call, patients=validation):
    return 100 * (call == subtype)[patients].mean()


second = calls_without(winners + their_genes)
answer(
    percent_right(second),
    hint="`exclude` takes features and gene names alike. Fit on `training`; judge on `validation`.",
    # Dropping the columns is as sound, though it moves the line of the top third a little.
    also=[percent_right(calls_without(their_genes, X.drop(columns=winners)))],
    mistakes={
        percent_right(calls_without(winners)): "Other spots of the same genes came back in.",
        percent_right(calls_without(their_genes)): "Features without a name came back in.",
        percent_right(second, validation & (second != "Unclassified")): (
            "Count an unclassified patient as a miss."
        ),
        percent_right(second, samples["set"] == "Validation"): "Leave out Type III.",
    },
)

# %% tags=["solution"]
say(
    f"The runners-up call {percent_right(second):.0f}% rightly, and the winners "
    f"{percent_right(calls['call']):.0f}%."
)

# %% [markdown] tags=["solution"]
# A subtype is a broad programme of many genes, so a gene's place on a list is weak evidence that it
# drives the disease.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
