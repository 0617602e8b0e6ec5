# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       size: 50
#     second_values:
#       size: 15
# ---

# %% [markdown]
# # A map of genes
#
# An array measures thousands of genes in each tumour, and nobody can read thousands of numbers.
# But genes don't act alone. When a cell divides, hundreds rise together; when T cells enter a
# tumour, hundreds of others do. If we lay the genes out on a sheet, with like beside like, each
# such programme becomes a patch, and each tumour a picture that can be taken in at a glance.
#
# Hopp and colleagues call this picture a **portrait**. The sheet is a **self-organising map**
# (SOM). Here we build one by hand, and then portray real patients.

# %% tags=["parameters"]
size = 50  # Nodes along each side, as in the paper.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib import portraits as lp
from lymphlib.book import Ledger, answer, say, show

ll.style.use()
ledger = Ledger("hopp2013")

# %% [markdown]
# ## By hand, with two patients
#
# Note the roles: the map clusters **genes**, and the patients are the coordinates. With two
# patients, a gene is a point in a plane. We simulate three families of genes: high in the first
# patient, high in the second, and low in both.

# %%
families = np.array([[2, -0.5], [-0.5, 2], [-1.5, -1.5]])
genes = np.repeat(families, 40, axis=0) + np.random.default_rng(0).normal(0, 0.45, (120, 2))

# %% [markdown]
# The map is a grid of **nodes**. Node $k$ has a fixed place $r_k$ on the grid, and a movable
# profile $w_k$, its **metagene**. Training repeats two steps.
#
# 1. Each gene $x_i$ finds the node with the nearest metagene:
#    $b_i = \arg\min_k \lVert x_i - w_k \rVert$.
# 2. Each metagene becomes a weighted mean of *all* genes, by how near their nodes are on the grid:
#
# $$
# w_k = \frac{\sum_i h_{ik}\, x_i}{\sum_i h_{ik}},
# $$
#
# $$
# h_{ik} = \exp\left(-\frac{\lVert r_k - r_{b_i} \rVert^2}{2\sigma^2}\right).
# $$
#
# With $\sigma$ near zero this is k-means. With a wider **neighbourhood**, adjacent nodes share
# most of their genes, so they must end up alike. That is all the self-organisation there is.

# %%
grid = np.array([(row, column) for row in range(5) for column in range(5)])


def nearest_nodes(metagenes):
    return np.linalg.norm(genes[:, None] - metagenes, axis=2).argmin(axis=1)


def weighted_means(nodes, sigma):
    h = np.exp(-((grid[nodes, None] - grid) ** 2).sum(axis=2) / (2 * sigma**2))
    return h.T @ genes / h.sum(axis=0)[:, None]


# %% [markdown]
# We start from random metagenes and narrow the neighbourhood epoch by epoch. Expect the tangle to
# straighten first, and then to stretch out to the genes.

# %%
history = [np.random.default_rng(1).normal(size=(25, 2))]
for sigma in np.geomspace(2, 0.7, 12):
    history.append(weighted_means(nearest_nodes(history[-1]), sigma))

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 4, figsize=(9, 2.7), sharex=True, sharey=True)
for ax, epoch in zip(axes, [0, 3, 7, 12], strict=True):
    ax.scatter(*genes.T, s=8, color=ll.style.SKY)
    net = history[epoch].reshape(5, 5, 2)
    for lines in (net, net.transpose(1, 0, 2)):
        ax.plot(lines[..., 0], lines[..., 1], ".-", color=ll.style.INK, lw=0.7, ms=4)
    ax.set(title=f"Epoch {epoch}", xlabel="Expression in patient 1", aspect="equal")
axes[0].set_ylabel("Expression in patient 2")
show(
    fig,
    caption="Simulated genes (blue) and the metagenes (black). Lines join neighbours on the grid.",
    alt="A tangled net becomes a small orderly one, which then stretches over three clouds.",
)

# %% [markdown]
# A patient's portrait is that patient's coordinate of every metagene, drawn on the grid. The
# library adds a better start and short cuts, so it may turn or mirror the sheet. But given where
# it put the genes, its portraits are exactly our step 2.

# %%
toy = pd.DataFrame(genes.T, ["Patient 1", "Patient 2"])
toy_map = ll.SOM(size=5, sigma=0.7).fit(toy)
np.allclose(toy_map.transform(toy).T, weighted_means(toy_map.nodes_, 0.7))

# %%
by_hand = pd.DataFrame(history[-1].T, toy.index)
both = pd.concat({"By hand": by_hand, "Library": toy_map.transform(toy)})
show(
    lp.plot_gallery(both.set_axis(both.index.map(": ".join)), limit=2),
    caption="Portraits of the two simulated patients. Each tile is a node.",
    alt="Four small mosaics. Each patient has one red region, in a different part of the grid.",
)

# %% [markdown]
# ## Real patients
#
# The paper studied aggressive B-cell lymphomas from GEO series GSE4475, with Burkitt lymphomas
# among them. That series must be fetched on request, and
# [a later notebook](07_the_papers_arrays.ipynb) does so. Until then we use the cohort of
# Rosenwald and others (2002), which [Wright's chapter](../wright2003/index.md) introduces.
# **These are not the paper's patients, and none has Burkitt lymphoma.** On them we can test the
# method, and what the paper says of portraits in general, but not its four subtypes.
#
# The data are already logs. Two steps remain.
#
# - **Quantile normalisation** gives every array the same distribution: each value is replaced by
#   the cohort's mean value at its rank. It removes differences in brightness and contrast, at the
#   cost of any real difference of that kind.
# - **Centring** subtracts each gene's mean. Without it the map would sort genes by how abundant
#   they are, and all portraits would look the same. Rosenwald's values are ratios to a common
#   reference, so here it changes little.

# %%
cohort = ll.datasets.load_rosenwald()
normaliser = lp.Normaliser()
X = normaliser.fit_transform(cohort.expression)
cohort

# %% tags=["hide-input"]
stages = {
    "As published": cohort.expression,
    "Quantiles matched": lp.Normaliser(centre=False).fit_transform(cohort.expression),
    "Genes centred": X,
}
fig, axes = plt.subplots(1, 3, figsize=(9, 2.8), sharey=True)
for ax, (title, table) in zip(axes, stages.items(), strict=True):
    ax.boxplot(table.iloc[:12].T, whis=(1, 99), showfliers=False)
    ax.set(title=title, xlabel="Patient")
axes[0].set_ylabel("Log₂ ratio")
show(
    fig,
    caption="The first twelve arrays. Whiskers reach the 1st and 99th percentiles.",
    alt="Box plots of uneven height become identical, and then nearly identical.",
)

# %% [markdown]
# Now the map. A tile stands for the same genes in every portrait, so pictures can be compared by
# eye. Red means above the cohort's mean, and blue below.

# %%
som = ll.SOM(size).fit(X)
portraits = som.transform(X)
show(
    lp.plot_gallery(portraits.iloc[:24], columns=6, limit=1.2),
    caption="The counterpart of the gallery in Fig. 1: the first 24 patients, on one scale.",
    alt="Smooth red and blue pictures. The strongest patches sit in corners and along edges, and "
    "the same few patches recur in different combinations.",
)

# %% [markdown]
# A few patches recur in different combinations, mostly at the rim. Two supporting maps say why.
# Genes that vary much lie far from the rest, so the sheet reaches them with its edges. Genes that
# hardly vary are left in the middle.

# %%
fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.6))
lp.plot_map(som.population(), left, label="Genes", cmap="Greys").set_title("Population")
lp.plot_map(portraits.var(), right, label="Variance across patients").set_title("Variance")
show(
    fig,
    caption="How many genes each node holds, and how much its metagene varies.",
    alt="Genes are spread over the map and crowd its rim. Variance is high only in the corners "
    "and at a few places on the edges.",
)

# %% [markdown]
# ## Turning the knobs
#
# Two errors measure a map. The **quantisation error** is the mean distance from a gene to its
# nearest metagene. The **topographic error** is the share of genes whose two nearest metagenes
# are not adjacent, a sign that the sheet is folded. A narrow neighbourhood should lower the first
# and raise the second.

# %%
maps = {f"σ = {sigma}": ll.SOM(size, sigma=sigma).fit(X) for sigma in [1, 2, 3.5, 6]}
pd.DataFrame({name: each.errors(X) for name, each in maps.items()})

# %%
one_patient = {name: each.transform(X.iloc[:1]).iloc[0] for name, each in maps.items()}
show(
    lp.plot_gallery(pd.DataFrame(one_patient).T, limit=1.2),
    caption="One patient on four maps. The default for the paper's grid is σ = 3.5.",
    alt="The portrait goes from grainy to smooth, and then to a pale blur.",
)

# %% [markdown]
# The paper says that the size of the grid hardly matters. Two maps may be mirror images, so we
# can't compare them tile by tile. We ask instead whether they agree on which patients are alike.

# %%
sides = [3 * size // 5, 6 * size // 5]  # For the paper's map, these are its 30 and 60.
pairs = np.triu_indices(len(X), 1)


def likenesses(table):
    """For a small and for a large map, the correlation between each two patients' portraits."""
    return [np.corrcoef(ll.SOM(side).fit_transform(table)) for side in sides]


def agreement(small, large, patients):
    first, second = patients[pairs[0]], patients[pairs[1]]
    different = first != second  # A bootstrap draws some patients twice.
    return np.corrcoef(small[first, second][different], large[first, second][different])[0, 1]


rng = np.random.default_rng(0)
everyone = np.arange(len(X))
small, large = likenesses(X)
observed = agreement(small, large, everyone)
draws = [agreement(small, large, rng.choice(everyone, len(X))) for _ in range(200)]

# %% [markdown]
# Before we take a high agreement as support, we ask what data with nothing in them would give. We
# shuffle each gene among the patients, on its own, so that no two genes have anything in common.
# The real value must beat all of 19 such shuffles, which chance does once in twenty. The book's
# [rules of evidence](../../book/ledger.md) ask this of any test that noise might pass.

# %%
rng = np.random.default_rng(0)
shuffled = []
for _ in range(19):
    noise = rng.permuted(X.to_numpy(), axis=0)
    shuffled.append(agreement(*likenesses(noise), everyone))
ledger.check("map_size", observed, interval=ll.stats.percentile_interval(draws), null=shuffled)
ledger.awaits("optimal_size")

# %%
say(
    f"The two maps agree at {observed:.3f}. With shuffled genes they agree at {min(shuffled):.2f} "
    f"to {max(shuffled):.2f}. This says that the broad likeness of patients survives a change of "
    "size. Single spots and the borders of subtypes need not, so the next notebooks repeat their "
    "tests on other maps."
)

# %% [markdown]
# ## A new patient
#
# In the paper, a new patient means a new map, on which every spot may move. But look again at
# step 2: once the genes have their nodes, the weights $h_{ik}$ are fixed, and apply to any
# patient. We hide the last four patients from both the normalisation and the map, then draw them.

# %%
known, new = cohort.expression.iloc[:-4], cohort.expression.iloc[-4:]
steps = lp.Normaliser().fit(known)
frozen = ll.SOM(size).fit(steps.transform(known))
newcomers = frozen.transform(steps.transform(new))

# %% tags=["hide-input"]
twins = lp.sample_correlations(frozen.transform(steps.transform(cohort.expression)))
twins = twins.loc[new.index, known.index].idxmax(axis=1)
matches = frozen.transform(steps.transform(known.loc[twins.unique()])).loc[twins]
gallery = pd.concat([newcomers.add_prefix("New: ", axis=0), matches.add_prefix("Known: ", axis=0)])
show(
    lp.plot_gallery(gallery, columns=4, limit=1.2),
    caption="Four patients whom the map has never seen, above the most similar known patients.",
    alt="Two rows of portraits. Each upper one resembles the one below it.",
)

# %% [markdown]
# We have gone from thousands of numbers per patient to a picture with a handful of patches.
# [Spots](03_spots.ipynb) finds out what those patches are.
#
# ## Exercises
#
# ### Exercise 1: who goes where?
#
# Does a node of this map collect *genes* or *patients*? Answer "genes" or "patients".

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
answer("genes", also=["gene"], hint="Look at step 1 of the training: what finds its nearest node?")

# %% [markdown] tags=["solution"]
# Every patient has a value at every node. That is why a patient is a whole picture, not a point.

# %% [markdown]
# ### Exercise 2: forget to centre
#
# Give each gene a level of its own, as a one-colour array would: add
# `np.linspace(4, 12, X.shape[1])` to `X`. Train a map on that. What is the median correlation
# between the portraits of two different patients? Give two decimals.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
uncentred = ll.SOM(size).fit_transform(X + np.linspace(4, 12, X.shape[1]))
answer(
    np.median(np.corrcoef(uncentred)[pairs]),
    digits=2,
    hint="Train on the shifted table with no `Normaliser`, and correlate the portraits' rows.",
)

# %% [markdown] tags=["solution"]
# The portraits now show which genes are abundant, and that is the same in everyone.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
