# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     - shipp_orange_DLBCL.tab
#     - Dbio_GPL80.rda
#     - c5.bp.v6.2.symbols.gmt
#     - c5.cc.v6.2.symbols.gmt
#     parameters:
#       seed: 0
#       threshold: 0.5
#     second_values:
#       seed: 1
#       threshold: 0.6
# ---

# %% [markdown]
# # Similarity, outliers and batches
#
# With a picture of each patient, we can ask who resembles whom, and who resembles nobody. A
# biopsy that caught some muscle, or an array that failed, can pass for a new kind of tumour. This
# notebook gives the counterparts of Figs. 4 to 6, on other patients than the paper's.

# %% tags=["parameters"]
threshold = 0.5  # The correlation that joins two patients, as in the paper.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import lymphlib as ll
from lymphlib import portraits as lp
from lymphlib.book import Ledger, answer, number, say, show

ll.style.use()
ledger = Ledger("hopp2013")

# The paper says that the size of the map is immaterial, and doesn't give its neighbourhood.
OTHER_MAPS = {f"{size} × {size}": {"size": size} for size in (30, 49, 51, 60)}
OTHER_MAPS |= {f"σ = {sigma}": {"size": 50, "sigma": sigma} for sigma in (2.5, 3, 4.5)}


def portray(expression, size=50, sigma=None):
    X = lp.Normaliser().fit_transform(expression)
    som = ll.SOM(size, sigma=sigma).fit(X)
    portraits = som.transform(X)
    return X, portraits, lp.find_spots(som, portraits)


# %%
cohort = ll.datasets.load_rosenwald(labels=True)
published = cohort.samples["subtype"]
_, portraits, spots = portray(cohort.expression)

# %% [markdown]
# ## Four views of one cohort
#
# **Independent component analysis** (ICA) turns the leading principal components until the
# patients' scores look as little like a bell curve as possible, since mixtures tend to look
# normal. **Neighbour joining** builds a tree whose path lengths approximate the distances between
# portraits. Separate diseases would give separate clouds, and long inner branches.

# %%
tree = lp.neighbour_joining_tree(portraits)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.3))
lp.plot_samples(lp.independent_components(portraits, random_state=seed), published, left)
lp.plot_graph(tree, published, right).get_legend().remove()
show(
    fig,
    caption="The counterpart of Fig. 4: independent components, and the neighbour-joining tree.",
    alt="One cloud of patients, with ABC and GCB on different sides. The tree is a star of "
    "bushes, many of them mostly of one subtype.",
)

# %% [markdown]
# We see one cloud with regions, and a star with bushes. To put a number on the bushes, we count
# how often two leaves on the same twig share a subtype.


# %%
def alike_siblings(tree, subtypes):
    """The percentage of sibling leaves that share a subtype, and the number of such pairs."""
    twigs = [next(iter(tree.graph[leaf])) for leaf in range(len(subtypes))]
    siblings = pd.Series(np.asarray(subtypes)).groupby(twigs).agg(["size", "nunique"])
    siblings = siblings[siblings["size"] == 2]
    return {"value": 100 * (siblings["nunique"] == 1).mean(), "n": len(siblings)}


rng = np.random.default_rng(seed)
by_chance = [alike_siblings(tree, rng.permutation(published))["value"] for _ in range(99)]
choices = {}
for label, settings in OTHER_MAPS.items():
    _, other, _ = portray(cohort.expression, **settings)
    choices[label] = alike_siblings(lp.neighbour_joining_tree(other), published)
ledger.check("tree_bushes", **alike_siblings(tree, published), null=by_chance, choices=choices)

# %%
say(
    f"With the subtypes shuffled, {np.mean(by_chance):.0f}% of the pairs match. "
    "The other two views use the correlation between portraits: as a matrix, and as a "
    "network that joins the pairs above a threshold."
)

# %%
network = lp.correlation_network(portraits, threshold=threshold, random_state=seed)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.1))
lp.plot_correlation_map(lp.sample_correlations(portraits), published, left)
lp.plot_graph(network, published, right)
show(
    fig,
    caption="The counterpart of Fig. 5: the pairwise correlation map, and the network.",
    alt="A noisy matrix with faint red blocks on its diagonal, and a ring-shaped network with two "
    "dense ends, in which the subtypes hold different regions.",
)

# %%
density = network.graph.number_of_edges() / (len(published) * (len(published) - 1) / 2)
say(
    f"At r > {threshold}, the network has {density:.0%} of all possible edges, and its largest "
    f"piece holds {(network.pieces() == 1).sum()} of the {len(published)} patients. The paper "
    "chose its threshold so that its own network would be sparse but whole. That network was a "
    "ring: two dense clusters, joined by two branches, which it took for two new subtypes. "
    "[The next notebook](05_subtypes.ipynb) asks how much such a shape shows."
)

# %% [markdown]
# ## A planted contamination
#
# The paper found its outliers by eye: a few portraits had a spot that no others had. The library
# looks for the same thing by rule. A value is *extreme* if it lies four robust standard
# deviations from its gene's median. A rare spot is an **outlier spot** if a quarter of its genes
# are extreme in one sample. A sample with very many extreme genes is flagged too, wherever they
# lie. Looser rules would flag rare but real tumours; stricter ones miss mild contamination.
#
# We try this where we know the truth. In a **simulated** accident, three biopsies catch a foreign
# tissue, which raises genes that are otherwise quiet.

# %%
rng = np.random.default_rng(seed)
victims = list(published.groupby(published).nth(20).index)  # One patient of each subtype.
markers = rng.choice(cohort.expression.std().nsmallest(1500).index, 200, replace=False)
spoilt = cohort.expression.copy()
spoilt.loc[victims, markers] += 4

X_before, before, spoilt_spots = portray(spoilt)
outliers = lp.find_outliers(spoilt, spoilt_spots)
assert outliers.genes.isin(markers).sum() > len(markers) / 2
outliers

# %% [markdown]
# The cure is the paper's: remove the genes of the outlier spot from *all* samples, and train
# again. The patients stay in the study.

# %%
_, after, _ = portray(spoilt.drop(columns=outliers.genes))

# %% tags=["hide-input"]
fig = plt.figure(figsize=(9, 4.2))
left, right = fig.subfigures(1, 2, width_ratios=[4, 5])
score = lp.gsz(X_before, {"planted": markers})["planted"]
lp.plot_profile(score, published, left.subplots(), label="GSZ of the planted genes")
stages = {"before": before, "after": after}
gallery = pd.concat([p.loc[victims].add_suffix(f", {s}", axis=0) for s, p in stages.items()])
lp.plot_gallery(gallery, right, columns=3)
for ax in right.axes[:3]:
    lp.outline_spots(spoilt_spots, ax, only=outliers.spots, letters=False)
show(
    fig,
    caption="The counterpart of Fig. 6, with a simulated contamination of real patients. The "
    "outlier spot is outlined. Each portrait has its own scale, and the second map its own layout.",
    alt="Three bars tower over the rest. Three portraits share one red spot before the "
    "correction, and lack it afterwards.",
)

# %% [markdown]
# Did it work? A patient's correlations with all the others should return to what they were before
# the accident.

# %%
truth = lp.sample_correlations(portraits)[victims].drop(victims)
mended = pd.DataFrame(
    {stage: lp.sample_correlations(p)[victims].corrwith(truth) for stage, p in stages.items()}
)
mended.rename_axis(index=None, columns="Agreement with the truth")

# %%
unplanted = outliers.summary().index.difference(victims)
say(
    f"The agreement goes from {mended['before'].mean():.3f} to {mended['after'].mean():.3f}. "
    "A spot is a small part of the map, so there was little harm to mend. "
    f"The correction removed {outliers.genes.isin(markers).sum()} of the {len(markers)} planted "
    f"genes and {(~outliers.genes.isin(markers)).sum()} others. The screen also flags "
    f"{len(unplanted)} patients whom we never touched: they are arrays to look at again."
)

# %% [markdown]
# ## Real outliers
#
# Now Shipp's cohort, untouched, where genes have names. For each outlier spot we list its samples,
# its most extreme genes and its leading gene set.

# %%
shipp = ll.datasets.load_shipp()
logs, symbols = ll.predictor.normalise_affymetrix(shipp.expression), shipp.features["symbol"]
Y, real_before, real_spots = portray(logs)
real = lp.find_outliers(logs, real_spots, Y.columns)
gene_sets = ll.datasets.load_gene_sets("go_process", "go_component")
enriched = lp.enrich(real_spots.genes, gene_sets, Y.columns, symbols=symbols)

# %% tags=["hide-input"]
carried = real.samples["spots"].str.split().explode().dropna()
rows = {}
for letter in real.spots:
    members = carried.index[carried == letter]
    highest = Y.loc[members, real_spots.genes[letter]].mean().sort_values(ascending=False)
    term = enriched[enriched["spot"] == letter].iloc[0]
    rows[letter] = {
        "samples": ", ".join(members),
        "highest genes": ", ".join(symbols[highest.index].dropna().unique()[:5]),
        "leading set": term["gene_set"][3:].replace("_", " ").lower(),
        "Bonferroni P": number(term["bonferroni"]),
    }
assert any(
    "muscle" in row["leading set"] or "contractile" in row["leading set"] for row in rows.values()
)
pd.DataFrame(rows).T

# %%
_, real_after, _ = portray(logs.drop(columns=real.genes))

# %% tags=["hide-input"]
worst = list(dict.fromkeys(real_spots.profiles[real.spots].idxmax()))
stages = {"before": real_before, "after": real_after}
gallery = pd.concat([p.loc[worst].add_suffix(f", {s}", axis=0) for s, p in stages.items()])
fig = lp.plot_gallery(gallery, columns=len(worst))
for ax, sample in zip(fig.axes, worst, strict=False):
    lp.outline_spots(real_spots, ax, only=list(carried[carried.index == sample]), letters=False)
show(
    fig,
    caption="The strongest carrier of each real outlier spot, before and after the correction.",
    alt="Portraits that are dominated by one outlined spot, above the same samples on a new map.",
)

# %% [markdown]
# The paper says that corrected samples rejoin the rest. We measure how far each carrier's best
# correlation with an unflagged sample rises. Any new map moves these a little, so for a null we
# remove as many genes at random.


# %%
def rise(before, after, outliers):
    carriers = outliers.samples["spots"] != ""
    usual = ~outliers.samples["outlier"]
    old = lp.sample_correlations(before).loc[carriers, usual].max(axis=1)
    new = lp.sample_correlations(after).loc[carriers, usual].max(axis=1)
    return {
        "value": (new - old).mean(),
        "interval": stats.ttest_rel(new, old).confidence_interval(),
    }


rng = np.random.default_rng(seed)
at_random = []
for _ in range(19):
    fewer = Y.drop(columns=rng.choice(Y.columns, len(real.genes), replace=False))
    at_random.append(rise(real_before, ll.SOM(50).fit_transform(fewer), real)["value"])

choices = {}
for label, settings in OTHER_MAPS.items():
    _, uncorrected, found_spots = portray(logs, **settings)
    found = lp.find_outliers(logs, found_spots, Y.columns)
    _, corrected, _ = portray(logs.drop(columns=found.genes), **settings)
    choices[label] = rise(uncorrected, corrected, found)
helped = rise(real_before, real_after, real)
ledger.check("correction_helps", **helped, null=at_random, choices=choices)
ledger.awaits("named_outliers", "ica_axis", "network_connected", "ring")

# %%
rises = [helped["value"], *(each["value"] for each in choices.values())]
say(
    f"The correction helps on {sum(rise > 0 for rise in rises)} of the {len(rises)} maps, by "
    f"{min(rises):.2f} to {max(rises):.2f}. But that rests on only "
    f"{(real.samples['spots'] != '').sum()} samples, so its size is uncertain."
)

# %% [markdown]
# One spot is skeletal muscle, as its genes in the table show. Those biopsies probably caught some
# of the tissue around the tumour, as the paper's caught healthy lymphoid tissue, and the correction
# takes the spot away. A spot whose genes share no function is another matter. It suggests a faulty
# array, and removing a few hundred genes doesn't cure that.
#
# A rule can't tell contamination from a rare kind of tumour. Read the genes before you remove
# them.
#
# ## Beyond the paper: a batch effect
#
# Lenz's cohort has two groups of patients, treated with CHOP or with R-CHOP. The biopsies were
# taken *before* treatment, so the drugs can't have changed them, and the two mean portraits
# should both be blank. [Su's chapter](../su2013/index.md) meets the same two batches.

# %%
lenz = ll.datasets.load_lenz()
regimen = lenz.samples["regimen"]
_, mixed, mixed_spots = portray(lenz.expression)
_, apart, _ = portray(lenz.expression - lenz.expression.groupby(regimen).transform("mean"))

# %% tags=["hide-input"]
fig = plt.figure(figsize=(9, 5.6))
top, bottom = fig.subfigures(2, height_ratios=[2, 3])
versions = {"as published": mixed, "centred apart": apart}
means = [lp.group_means(p, regimen).add_suffix(f", {name}", axis=0) for name, p in versions.items()]
lp.plot_gallery(pd.concat(means), top, limit=1.5)
for ax, (name, p) in zip(bottom.subplots(1, 2), versions.items(), strict=True):
    components = lp.independent_components(p, random_state=seed)
    lp.plot_samples(components, regimen, ax).set_title(name.capitalize(), loc="right")
show(
    fig,
    caption="Lenz's patients by regimen: mean portraits, and independent components.",
    alt="As published, the two mean portraits are negatives of each other and the patients form "
    "two clouds. With each group centred apart, the portraits are blank and the clouds merge.",
)

# %%
flagged = lp.find_outliers(lenz.expression, mixed_spots).samples["outlier"].sum()
say(
    f"This is a **batch effect**, and it looks just like two diseases. The outlier screen flags "
    f"only {flagged} of the {len(regimen)} samples, because a batch isn't rare. Only the records "
    "give it away. Centring each batch on its own, as `lymphlib portraits --batch` does, "
    "removes it, along with any real difference "
    "between the two groups."
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 5: break the network
#
# Raise the threshold for Rosenwald's patients to 0.7. How many then lie outside the largest
# connected piece?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
answer(
    (lp.correlation_network(portraits, threshold=0.7).pieces() > 1).sum(),
    hint="A network's `pieces()` numbers the largest piece 1. Count patients, not pieces.",
)

# %% [markdown]
# ### Exercise 6: a milder accident
#
# Plant the same genes in the same three patients, but raise them by 1 instead of 4. How many of
# the three are flagged?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
mild = cohort.expression.copy()
mild.loc[victims, markers] += 1
answer(
    lp.find_outliers(mild, portray(mild)[2]).samples.loc[victims, "outlier"].sum(),
    hint="Train a new map on the mildly spoilt table, and count only the three victims.",
)

# %% [markdown] tags=["solution"]
# A doubling is near the usual range of a gene, so few single values stand out. If you suspect a
# particular tissue, the GSZ of its markers is far more sensitive than a blind screen.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
