# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - Dbio_GPL80.rda
#     - golub_leukemia.tab
#     parameters:
#       n_shuffles: 19
#       seed: 0
#       size: 50
#     second_values:
#       n_shuffles: 3
#       seed: 1
#       size: 30
# ---

# %% [markdown]
# # The recipe at work
#
# Before we take the paper's method apart, let us see it succeed.
# We need a cohort whose true classes are beyond dispute, and Golub and others (1999) measured the
# classic one: acute leukaemias that are either lymphoblastic (ALL) or myeloid (AML).
# The two arise from different kinds of blood cell, and are treated differently.
#
# We hide the diagnoses, follow the paper's recipe, and only then look.
# The next notebooks explain each step, and ask how far it can be trusted on harder cohorts.
# These are not the paper's patients or its disease, so nothing here gives a verdict.
#
# *The subtypes are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
size = 50  # The side of the map, as in the paper.
n_shuffles = 19
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib import portraits as lp
from lymphlib.book import say, show

ll.style.use()

# %% [markdown]
# ## Portraits
#
# These early arrays report a signal that can be negative where a gene is off.
# We raise anything under 20 to 20, so that noise can't pass for a large change, and take logs.
# The rest is [the last notebook](01_a_map_of_genes.ipynb): normalise, train a map, and draw.

# %%
golub = ll.datasets.load_golub()
X = lp.Normaliser().fit_transform(np.log2(golub.expression.clip(lower=20)))
som = ll.SOM(size=size).fit(X)
portraits = som.transform(X)

# %% tags=["hide-input"]
fig = lp.plot_gallery(portraits.sample(16, random_state=seed), columns=8)
show(
    fig,
    caption="Sixteen leukaemias drawn at random. Red genes are above their mean over the cohort, "
    "and blue genes below it. No two are the same, but some patches turn red again and again.",
    alt="Sixteen small square portraits. Each has a few red and blue patches, mostly at its edges "
    "and corners.",
)

# %% [markdown]
# ## Spots
#
# A **spot** is a patch of the map that is among the reddest in some portrait.
# The genes under it rise and fall together.
# Spots are lettered from the commonest, and we list the genes that follow each most closely.

# %%
spots = lp.find_spots(som, portraits)


def leading_genes(letter):
    closeness = X[spots.genes[letter]].corrwith(spots.profiles[letter])
    probes = closeness.sort_values(ascending=False).index
    return golub.features.loc[probes, "symbol"].dropna().unique()[:7]


commonest = pd.DataFrame({"patients": spots.shown.sum().head(7)})
commonest["leading genes"] = [", ".join(leading_genes(letter)) for letter in commonest.index]
commonest


# %% tags=["hide-input"]
def spot_nearest(gene):
    probes = X.columns[golub.features["symbol"].reindex(X.columns) == gene]
    return spots.profiles.corrwith(X[probes].mean(axis=1)).idxmax()


markers = {"B cells": "CD79A", "myeloid cells": "CST3", "T cells": "CD3D", "red cells": "ALAS2"}
letters = {cells: spot_nearest(gene) for cells, gene in markers.items()}
assert len(set(letters.values())) == len(markers)
sentences = [f"spot {letters[c]} follows {gene}, a gene of {c}" for c, gene in markers.items()]
say(
    f"A haematologist would know these lists at once: {'; '.join(sentences)}. "
    "Nobody told the map about kinds of blood cell."
)

# %% [markdown]
# ## Subtypes
#
# The paper now divides the patients by k-means, which it starts from artificial portraits that
# each show one spot.
# We ask for two groups, from the two commonest spots that are unlike each other.
# Then we uncover the diagnoses.


# %%
def two_subtypes(som, portraits):
    spots = lp.find_spots(som, portraits)
    prototypes = lp.choose_prototypes(spots, 2)
    return lp.find_subtypes(portraits, spots, prototypes, n_resamples=20, random_state=seed).labels


found = two_subtypes(som, portraits)
diagnosis = golub.samples["diagnosis"]
pd.crosstab(found.rename("our subtype"), diagnosis)

# %% tags=["hide-input"]
fig = plt.figure(figsize=(9, 3.4))
left, right = fig.subfigures(1, 2, width_ratios=[1.15, 1])
lp.plot_gallery(portraits.groupby(found).mean().add_prefix("Subtype ", axis=0), left, limit=1.5)
for ax in left.axes[:2]:
    lp.outline_spots(spots, ax, only=list(commonest.index))
lp.plot_graph(lp.correlation_network(portraits, random_state=seed), diagnosis, right.subplots())
show(
    fig,
    caption="Left: the mean portrait of each subtype that the recipe found, with the commonest "
    "spots. Right: patients with like portraits are joined, and coloured by their true diagnosis.",
    alt="Two portraits that are each other's negative, and a network in which the ALL and the AML "
    "patients lie apart.",
)

# %% [markdown]
# Could luck do as well?
# We count the patients who have their subtype's commonest diagnosis.
# Then we repeat the whole recipe after shuffling each gene among the patients, which leaves
# nothing to find.


# %%
def matching(labels):
    return pd.crosstab(labels, diagnosis).max(axis=1).sum()


rng = np.random.default_rng(seed)
by_luck = []
for _ in range(n_shuffles):
    shuffled = pd.DataFrame(rng.permuted(X.to_numpy(), axis=0), X.index)
    noise_map = ll.SOM(size=size).fit(shuffled)
    by_luck.append(matching(two_subtypes(noise_map, noise_map.transform(shuffled))))

# %%
assert matching(found) > max(by_luck)
say(
    f"The recipe puts **{matching(found)} of the {len(found)}** patients with their own kind. On "
    f"shuffled genes it manages at most {max(by_luck)}, and calling everyone ALL would give "
    f"{diagnosis.value_counts().max()}."
)

# %% [markdown]
# ## What made this easy
#
# The two leukaemias differ in hundreds of genes, and few patients lie between them.
# We also knew to ask for two groups, and we had the answer to check against.
# Notice that the recipe returned two subtypes for the shuffled genes as well, and gave no sign
# that they meant nothing.
#
# The paper's lymphomas come with none of these comforts.
# The rest of this chapter is about how to tell a real spot or subtype when there is no answer to
# uncover.
