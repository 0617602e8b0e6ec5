# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     parameters:
#       n_null: 39
#       n_resamples: 1000
#       n_subtypes: 4
#       seed: 0
#       size: 50
#     second_values:
#       n_null: 19
#       n_resamples: 50
#       n_subtypes: 3
#       seed: 1
#       size: 20
# ---

# %% [markdown]
# # Subtypes, and whether to believe them
#
# The paper's boldest step is from pictures to a new classification: four subtypes, said to be
# stable and to differ in survival. We follow its recipe on Rosenwald's patients, for the
# counterparts of Figs. 7 to 9. With no Burkitt lymphoma here, our subtypes can't be the paper's.
# What we test is the kind of evidence that it offers.
# [A later notebook](07_the_papers_arrays.ipynb) repeats the recipe on the paper's own patients.
#
# *The subtypes are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_subtypes = 4  # As in the paper.
n_resamples = 1000
n_null = 39
size = 50  # Nodes along each side of the map, as in the paper.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib import portraits as lp
from lymphlib.book import Ledger, answer, number, say, show

ll.style.use()
ledger = Ledger("hopp2013")

# The paper says that the size of the map is immaterial, and doesn't give its neighbourhood.
OTHER_MAPS = {f"{side} × {side}": {"size": side} for side in (30, 49, 51, 60)}
OTHER_MAPS |= {f"σ = {sigma}": {"size": size, "sigma": sigma} for sigma in (2.5, 3, 4.5)}

# %%
cohort = ll.datasets.load_rosenwald(labels=True)
samples, published = cohort.samples, cohort.samples["subtype"]
X = lp.Normaliser().fit_transform(cohort.expression)
som = ll.SOM(size).fit(X)
portraits = som.transform(X)
spots = lp.find_spots(som, portraits)

# %% [markdown]
# ## k-means, guided by spots
#
# k-means gives each patient to the nearest of $k$ centres, moves each centre to the mean of its
# patients, and repeats. Where it ends depends on where it starts. The paper starts from
# **prototypes**: artificial portraits that each show one spot and nothing else. Its authors chose
# the spots by eye. We take the most frequent spots that are unlike each other, and name each
# subtype after its spot.

# %%
prototypes = lp.choose_prototypes(spots, n_subtypes)
subtypes = lp.find_subtypes(
    portraits, spots, prototypes, n_resamples=n_resamples, random_state=seed
)
labels = subtypes.labels

# %% tags=["hide-input"]
fig = plt.figure(figsize=(9, 4.2))
left, right = fig.subfigures(1, 2)
lp.plot_gallery(subtypes.centroids.means.add_prefix("Subtype ", axis=0), left, columns=2, limit=1)
for ax, letter in zip(left.axes, subtypes.centroids.means.index, strict=False):
    lp.outline_spots(spots, ax, only=[letter], letters=False)
lp.plot_graph(lp.correlation_network(portraits, random_state=seed), labels, right.subplots())
show(
    fig,
    caption="The counterpart of Fig. 7: each subtype's mean portrait with its prototype spot "
    "outlined, and the correlation network.",
    alt="Mean portraits, with the prototype spots outlined. In the network the subtypes are "
    "adjacent sectors of one cloud.",
)

# %% [markdown]
# The paper then sets its subtypes against clinical features, by Fisher's test. Here are ours
# against the published subtypes, the prognostic index (IPI) and, as a control that should show
# nothing, the split into training and validation sets.

# %%
pd.crosstab(labels.rename("ours"), published.rename("published"))

# %%
tests = lp.clinical_associations(labels, samples[["subtype", "ipi", "set"]])
tests.assign(p=tests["p"].map(number))

# %% [markdown]
# ## Are they stable?
#
# Draw patients with replacement, and run k-means again from the subtypes' means. A patient's
# [**stability**](../../book/glossary.md#stability) is the share of the rounds that drew them in
# which they kept their subtype. The paper finds its four subtypes more stable than the three
# earlier classes.

# %%
earlier = lp.bootstrap_stability(portraits, published, n_resamples=n_resamples, random_state=seed)
gain = subtypes.stability.mean() - earlier.stability.mean()

# %% [markdown]
# But is the contest fair? Our subtypes were made by k-means on these portraits, and are judged by
# k-means on these portraits. So we run it again with no biology at all, on genes that were each
# shuffled among the patients. We also run it on other maps of the real genes.


# %%
def divide(table, **settings):
    """The whole recipe: the subtypes, and their gain in stability over the published ones."""
    som = ll.SOM(**settings).fit(table)
    portraits = som.transform(table)
    spots = lp.find_spots(som, portraits)
    prototypes = lp.choose_prototypes(spots, n_subtypes)
    found = lp.find_subtypes(portraits, spots, prototypes, n_resamples=30, random_state=seed)
    old = lp.bootstrap_stability(portraits, published, n_resamples=30, random_state=seed)
    return found, found.stability.mean() - old.stability.mean()


varied, gains = {}, {}
for label, settings in OTHER_MAPS.items():
    varied[label], gains[label] = divide(X, **settings)

rng = np.random.default_rng(seed)
noise_stability, noise_gains = [], []
for _ in range(19):
    found, noise_gain = divide(pd.DataFrame(rng.permuted(X.to_numpy(), axis=0), X.index), size=size)
    noise_stability.append(found.stability.mean())
    noise_gains.append(noise_gain)

choices = {label: {"value": each} for label, each in gains.items()}
ledger.check("four_more_stable", gain, null=noise_gains, choices=choices)

# %%
assert min(noise_gains) > 0
say(
    f"Our subtypes have a mean stability of {subtypes.stability.mean():.2f}, and the published "
    f"ones {earlier.stability.mean():.2f}. But subtypes of shuffled genes have "
    f"{np.mean(noise_stability):.2f}, and win the contest every time. k-means that starts from its "
    "own answer tends to stay there. The score shows which patients lie near a border; it can't "
    "show that the border is real."
)

# %% [markdown]
# ## Consensus clustering
#
# The paper's second check starts afresh each time. Draw 80% of the patients, cluster them
# hierarchically into $k$ groups, and repeat. The **consensus** of two patients is
#
# $$
# M_{ij} = \frac{\text{rounds that put } i \text{ with } j}{\text{rounds that drew both}}.
# $$
#
# Real clusters give values near 0 or 1: crisp squares, and a cumulative distribution that is flat
# in the middle. Pairs between 0.1 and 0.9 are called *ambiguous*.

# %%
consensus = ll.consensus_cluster(
    portraits, k=range(2, 7), n_resamples=n_resamples, random_state=seed
)
consensus

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(7.5, 6.6))
for ax, k in zip(axes.flat, [2, 3, 4], strict=False):
    lp.plot_consensus(consensus, k, ax)
fig.colorbar(axes[0, 1].images[0], label="Consensus", shrink=0.8)
lp.plot_consensus_cdf(consensus.cdf(), axes[1, 1])
show(
    fig,
    caption="The counterpart of Fig. 8: consensus matrices, and their cumulative distributions.",
    alt="Blue squares with blurred edges and much pale blue between them. The curves rise "
    "steadily, with no flat middle.",
)

# %% [markdown]
# In the paper, four consensus clusters matched the four subtypes, and further ones took only
# outliers. That is a statement about its own cohort. Here is how the two methods cut ours.

# %%
pd.crosstab(labels.rename("subtype"), consensus.labels[4].rename("consensus cluster"))

# %% [markdown]
# ## Beyond the paper: better than no structure?
#
# Squares appear even when one smooth cloud is cut up, as long as the cloud is longer in some
# directions than in others. So we need a null: cohorts with exactly the same covariance between
# metagenes, but no clusters. Mixing the patients by a random rotation gives that. If the subtypes
# are distinct groups, the real cohort should have *fewer* ambiguous pairs than these.

# %%
null = lp.compare_with_null(portraits, n_null=n_null, random_state=seed)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8))
left.plot(100 * null.null.T, color=ll.style.GREY, alpha=0.4, lw=0.8)[0].set_label("Simulated nulls")
left.plot(100 * null.observed, "o-", color=ll.style.RED, label="Rosenwald's patients")
left.set(xlabel="Number of clusters, k", ylabel="Ambiguous pairs (%)", xticks=null.observed.index)
left.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
cloud = lp.null_cohort(portraits, random_state=seed)
network = lp.correlation_network(cloud, random_state=seed)
lp.plot_graph(network, pd.Series("Simulated null", cloud.index), right)
show(
    fig,
    caption="Ambiguity of the real cohort and of simulated cohorts with no clusters, and the "
    "correlation network of one such simulated cohort.",
    alt="The real cohort's line runs among or above the grey lines, never below them. The "
    "simulated network has two dense ends, joined by branches.",
)

# %%
sharper = null.p.min() < 0.05 / len(null.p)
say(
    f"At k = 4, P = {null.p[4]:.2f}, and the smallest P for any k is {null.p.min():.2f}. This test "
    f"{'finds' if sharper else 'does not find'} the cohort more clustered than a smooth cloud. It "
    "can miss real clusters, so `lymphlib portraits` uses a more sensitive one. "
    "The paper made no such test; with Burkitt lymphoma in its cohort, it may well "
    "have had a true cluster."
)

# %% [markdown]
# The null's network has two dense ends with branches between them, just as the real one has.
# Correlation ignores how strong a portrait is, so it spreads a centred cloud over a sphere, and
# crowds the two ends of its longest axis. That shape alone is no evidence of subtypes.
#
# ## Survival
#
# A sector of a continuum can still be useful, as "high blood pressure" is. The paper's subtypes
# differed in survival, and the one richest in ABC tumours did badly.

# %%
ours = ll.stats.compare_survival(samples, labels)
theirs = ll.stats.compare_survival(samples, published)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.6))
ll.stats.plot_survival(theirs, left, bands=False).set_title("Published subtypes")
ll.stats.plot_survival(ours, right, bands=False).set_title("Portrait subtypes")
show(
    fig,
    caption="The counterpart of Fig. 9, on Rosenwald's patients.",
    alt="On the left, GCB lies clearly above the other curves. On the right, the curves lie "
    "closer together.",
)

# %% [markdown]
# Some patients change subtype when the map gains a single row, or its neighbourhood narrows. So we
# ask the question of all eight maps.


# %%
def abc_rich_hazard(labels):
    abc_rich = (published == "ABC").groupby(labels).mean().idxmax()
    risk = ll.stats.cox_regression(samples, (labels == abc_rich).to_frame()).iloc[0]
    return {"value": risk["ratio"], "interval": (risk["low"], risk["high"])}


log_ranks, hazards = {}, {}
for label, found in varied.items():
    log_ranks[label] = {"value": ll.stats.compare_survival(samples, found.labels).logrank_p}
    hazards[label] = abc_rich_hazard(found.labels)
ledger.check("survival_differs", ours.logrank_p, choices=log_ranks)
ledger.check("abc_rich_worse", **abc_rich_hazard(labels), choices=hazards)
ledger.awaits(
    "four_subtypes",
    "consensus_agrees",
    "consensus_stops",
    "hallmarks",
    "burkitt_survival",
    "intermediate_survival",
)

# %%
every_p = [ours.logrank_p, *(each["value"] for each in log_ranks.values())]
say(
    f"The patients are the same on all {len(every_p)} maps, yet the log-rank P runs from "
    f"{number(min(every_p))} to {number(max(every_p))}, and is below 0.05 on "
    f"{sum(p < 0.05 for p in every_p)} of them. A study that shows one map shows one of these."
)

# %% [markdown]
# ## Beyond the paper: other patients
#
# The paper found its subtypes and judged them in one cohort. With a frozen map we can be
# stricter. `analyse` runs every step so far on Rosenwald's training patients. The validation
# patients are then normalised, drawn and assigned with nothing learnt from them. This is a new
# map, so its subtypes are its own. A patient who is unlike all of them gets none.

# %%
training = samples["set"] == "Training"
learnt = lp.analyse(cohort.expression[training], n_subtypes=n_subtypes, random_state=seed)
held_out = lp.analyse(cohort.expression[~training], on=learnt.map)
survival = {
    name: ll.stats.compare_survival(samples.loc[result.samples.index], result.samples["subtype"])
    for name, result in {"Training": learnt, "Validation": held_out}.items()
}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(9, 4.6))
colours = ll.style.colours_for(survival["Training"].curves)
for ax, (name, comparison) in zip(axes, survival.items(), strict=True):
    ll.stats.plot_survival(comparison, ax, bands=False, colours=colours).set_title(name)
show(
    fig,
    caption="Subtypes learnt on the training patients, and carried to the validation patients.",
    alt="Two sets of Kaplan-Meier curves, one for each subtype, which overlap and cross.",
)

# %%
seen, unseen = (comparison.logrank_p for comparison in survival.values())
say(
    f"The log-rank P is {number(seen)} in training, and {number(unseen)} among the "
    f"{held_out.samples['subtype'].count()} validation patients with a subtype: the subtypes "
    f"{'do' if unseen < 0.05 else 'are not shown to'} separate survival in new patients. "
    "Those groups are small, so a modest effect could be missed. But nothing in the method looks "
    "for prognosis: it follows the largest variation, whatever that means for the patient."
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 7: on the border
#
# How many patients have a stability below 0.8? Look at some of their portraits.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
answer(
    (subtypes.stability < 0.8).sum(),
    hint="Use our subtypes' stability, not that of the published ones.",
)

# %% [markdown]
# ### Exercise 8: a project, without subtypes
#
# Cutting a continuum throws information away. Among the training patients, find the frequent spot
# (shown by at least 5%) whose profile has the smallest Cox P value. Then test that one spot in
# the validation patients. What is its hazard ratio there, per training standard deviation? Give
# two decimals. Why would it be wrong to quote the training P value?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
scale = learnt.spots.profiles.std()


def hazard(result, letter):
    return ll.stats.cox_regression(samples, result.spots.profiles[[letter]] / scale[letter]).iloc[0]


candidates = scale.index[learnt.spots.shown.mean() >= 0.05]
chosen = min(candidates, key=lambda letter: hazard(learnt, letter)["p"])
verdict = pd.DataFrame({"Training": hazard(learnt, chosen), "Validation": hazard(held_out, chosen)})
verdict.T

# %% tags=["solution"]
answer(
    verdict.loc["ratio", "Validation"],
    digits=2,
    hint="Choose the spot on `learnt` alone, and divide both profiles by its training deviation.",
    mistakes={verdict.loc["ratio", "Training"]: "That is the ratio in the training patients."},
)

# %% [markdown] tags=["solution"]
# The training P value is the best of many, so it flatters. The validation patients took no part
# in the map or in the choice, and their single test can be read as it stands.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
