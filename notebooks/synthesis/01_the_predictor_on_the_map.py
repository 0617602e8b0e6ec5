# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       n_shuffles: 1000
#       n_subtypes: 4
#       seed: 0
#     second_values:
#       n_shuffles: 50
#       n_subtypes: 2
#       seed: 1
# ---

# %% [markdown]
# # The predictor on the map
#
# Wright's predictor is told what to look for. Hopp's map is told nothing. Here both look at the
# same patients, Rosenwald's. Does the map find ABC and GCB by itself? And what does it see that the
# predictor doesn't? Nothing needs a download.
#
# *The calls in this chapter are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_subtypes = 4  # As in Hopp's paper.
n_shuffles = 1000
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import lymphlib as ll
from lymphlib import portraits as lp
from lymphlib.book import answer, say, show
from lymphlib.style import EXPRESSION_COLOURS, INK, SUBTYPE_COLOURS

ll.style.use()

# %% [markdown]
# ## Two opinions of each patient
#
# We use the ready-made caller, and the same map as in [Hopp's chapter](../hopp2013/index.md). We
# ask it for subtypes as the paper does, which always gives some, whether or not they are real. They
# are named after their spots.

# %%
cohort = ll.datasets.load_rosenwald()
calls = ll.call_cell_of_origin(cohort.by_symbol())


def draw_map(expression):
    X = lp.Normaliser().fit_transform(expression)
    som = ll.SOM(size=50).fit(X)
    portraits = som.transform(X)
    spots = lp.find_spots(som, portraits)
    prototypes = lp.choose_prototypes(spots, n_subtypes)
    return som, portraits, spots, lp.find_subtypes(portraits, spots, prototypes).labels


som, portraits, spots, subtype = draw_map(cohort.expression)
table = pd.crosstab(subtype.rename("map's subtype"), calls["call"])
table

# %% [markdown]
# To put one number on such a table, we use the **adjusted Rand index**. It asks of each pair of
# patients whether the two groupings agree on keeping them together. It is 1 for identical
# groupings, and near 0 for unrelated ones.

# %%
share = table.div(table.sum(axis=1), axis=0)
abc_like, gcb_like = share["ABC"].idxmax(), share["GCB"].idxmax()
is_mixed = share[["ABC", "GCB"]].max(axis=1) < 2 / 3
rand = adjusted_rand_score(calls["call"], subtype)
assert rand < 0.5

# %%
say(
    f"The subtype richest in ABC is {abc_like}, with {share.at[abc_like, 'ABC']:.0%}. The richest "
    f"in GCB is {gcb_like}, with {share.at[gcb_like, 'GCB']:.0%}. But "
    f"{subtype.isin(share.index[is_mixed]).mean():.0%} of the patients are in subtypes where "
    f"neither call reaches two thirds. The index is {rand:.2f}, so the groupings are far from the "
    "same."
)

# %% [markdown]
# ## Where the predictor's genes lie
#
# Each gene has a node. If Wright's genes are two programmes, they should sit in two tight groups,
# far apart. Behind them we draw how well each metagene follows the predictor's score.

# %%
genes = cohort.features.query("predictor")[["symbol"]].assign(node=som.nodes_)
genes["higher_in"] = genes["symbol"].map(ll.datasets.load_wright_genes()["higher_in"])
genes["row"], genes["column"] = np.divmod(genes["node"], som.size)
genes["spot"] = genes["node"].map(spots.nodes).fillna("none")
follows_score = portraits.corrwith(calls["score"])

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6.4, 5.4))
lp.plot_map(follows_score, ax, label="Correlation with the ABC score", cmap=EXPRESSION_COLOURS)
ax.images[0].set_clim(-1, 1)
jitter = np.random.default_rng(seed).uniform(0, 1.8, (len(genes), 2))
places = genes[["column", "row"]] + jitter * np.sign(som.size / 2 - genes[["column", "row"]])
for (name, group), marker in zip(places.groupby(genes["higher_in"]), "o^", strict=True):
    look = {"mfc": SUBTYPE_COLOURS[name], "mec": "white", "ms": 7, "clip_on": False}
    ax.plot(group["column"], group["row"], marker, label=f"{name} genes", **look)
lp.outline_spots(spots, ax, only=sorted({*genes["spot"], *subtype} - {"none"}))
fig.legend(loc="outside upper center", ncols=2)
show(
    fig,
    caption="Wright's genes on the map, nudged apart a little. Their placing on the array is "
    "model-inferred. Outlines mark their spots, and the spots that name the subtypes.",
    alt="A mostly pale map with one dark red region, which holds all the ABC genes. Most GCB genes "
    "lie in a dark blue corner, and two in a smaller blue patch.",
)

# %%
genes.groupby(["higher_in", "spot"])["symbol"].agg(", ".join).to_frame("genes")

# %%
spots_of = genes[genes["spot"] != "none"].groupby("higher_in")["spot"].unique()
assert not set(spots_of["ABC"]) & set(spots_of["GCB"])
say(
    f"No spot holds genes of both teams. The ABC genes lie in {' and '.join(spots_of['ABC'])}, and "
    f"the GCB genes in {' and '.join(spots_of['GCB'])}, if in any. "
    "One team for the predictor can be several for the map."
)

# %% [markdown]
# Would any genes look as close? We measure the mean distance between genes of one team, and
# compare it with that of teams drawn at random from the array.


# %%
def spread(nodes):
    places = np.column_stack(np.divmod(nodes, som.size))
    is_abc = genes["higher_in"].to_numpy() == "ABC"
    distances = np.concatenate([pdist(places[is_abc]), pdist(places[~is_abc])])
    return distances.mean()


rng = np.random.default_rng(seed)
by_chance = np.empty(n_shuffles)
for draw in range(n_shuffles):
    by_chance[draw] = spread(rng.choice(som.nodes_, len(genes), replace=False))

# %%
say(
    f"Team-mates lie {spread(genes['node'].to_numpy()):.1f} nodes apart. Random teams average "
    f"{by_chance.mean():.0f}, and the tightest of {n_shuffles:,} has {by_chance.min():.0f}."
)

# %% [markdown]
# ## A map without those genes
#
# Part of that is circular, since the score's own genes helped to make the metagenes. So we draw the
# map again without them, and pick one spot that follows the score and one that opposes it. Other
# probes of the same genes may remain, as this copy of the data doesn't name them.

# %%
_, _, blind_spots, blind_subtype = draw_map(cohort.expression.drop(columns=genes.index))
r = blind_spots.profiles.corrwith(calls["score"])
contrast = blind_spots.profiles[r.idxmax()] - blind_spots.profiles[r.idxmin()]
assert contrast.corr(calls["score"]) > 0.8

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6, 4))
for (name, score), marker in zip(calls["score"].groupby(calls["call"]), "o^s", strict=True):
    ax.plot(score, contrast[score.index], marker, color=SUBTYPE_COLOURS[name], ms=4, label=name)
ax.set(xlabel="Wright's score", ylabel="One spot less the other (log₂)")
ax.legend(title="Call")
show(
    fig,
    caption="The predictor's score beside two spots of a map that lacks the predictor's features.",
    alt="Points lie along a rising line, from GCB patients at the lower left through unclassified "
    "ones to ABC at the upper right.",
)

# %%
say(
    f"The correlation is {contrast.corr(calls['score']):.2f}. We used the score to pick the two "
    "spots, but not to make them. The axis from GCB to ABC is in the data, and doesn't depend on "
    "one list of genes."
)

# %% [markdown]
# ## What else the map sees
#
# If the map holds the axis so well, why do its subtypes agree so little with the calls? k-means
# follows the largest variation. So we ask how much each frequent spot varies, and how much of that
# the score explains.

# %%
frequent = spots.profiles.loc[:, spots.shown.mean() >= 0.05]
explained = frequent.var() * frequent.corrwith(calls["score"]) ** 2
parts = pd.DataFrame({"Follows the score": explained, "Does not": frequent.var() - explained})

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6.5, 3.2))
parts.plot.bar(stacked=True, color=[INK, "lightgrey"], rot=0, ax=ax)
ax.set(xlabel="Spot, from the most frequent", ylabel="Variance across patients")
show(
    fig,
    caption="The variance of each frequent spot, split by a regression on Wright's score.",
    alt="Stacked bars. The score explains most of a few bars, and little of the others, "
    "several of which are as tall.",
)

# %%
overall = np.average(follows_score**2, weights=portraits.var())

# %%
say(
    f"Over the whole map, the score explains {overall:.0%} of the variance. The rest is other "
    "programmes, the normal cells in the biopsy, and the array's own faults. The two methods "
    "answer different questions: the predictor asks where a tumour lies on one axis, and the map "
    "asks how tumours differ most. Neither asks what matters to the patient. "
    "[The next notebook](02_against_the_ipi.ipynb) does."
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: a map against itself
#
# `blind_subtype` holds the subtypes of the second map. What is their adjusted Rand index with
# `subtype`? Give one decimal. Why can't you simply count the patients whose letters are equal?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
with_itself = adjusted_rand_score(subtype, blind_subtype)
answer(with_itself, digits=1, hint="`adjusted_rand_score` takes the two groupings, as they are.")

# %% tags=["solution"]
say(
    "Each map letters its own spots, so equal letters needn't mean equal groups. The index ignores "
    f"names. We removed only {len(genes)} features, and it went from 1 to {with_itself:.2f}. We "
    "can't expect another method to agree with these subtypes better than they do with themselves."
)

# %% [markdown]
# ### Exercise 2: a spot that the predictor ignores
#
# Within the patients called GCB, which of the spots in `frequent` has the largest variance? Give
# its letter.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
answer(
    frequent[calls["call"] == "GCB"].var().idxmax(),
    hint="Keep the rows of `frequent` whose call is GCB, and compare the columns.",
)

# %% [markdown] tags=["solution"]
# Patients with one call still differ widely. A subtype is a summary of one axis, and not a
# description of the tumour.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
