# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     - tcga_dlbc_rnaseq_15.rda
#     - tcga_dlbc_rnaseq_28.rda
#     parameters:
#       n_shuffles: 200
#       seed: 0
#     second_values:
#       n_shuffles: 20
#       seed: 1
# ---

# %% [markdown]
# # From arrays to RNA-seq
#
# The paper promised a predictor that works however expression is measured.
# Today it is measured by sequencing RNA, which did not exist in 2003.
# So we set the hardest test of that promise that we can: we train on Rosenwald's spotted arrays,
# and call the lymphomas that The Cancer Genome Atlas (TCGA) sequenced a decade later.
#
# Schmitz and others (2018) published a subtype for most of these tumours.
# They used Wright's method too, so we can measure agreement, and not truth.
# For that reason nothing here gives a verdict.
#
# *The calls are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_shuffles = 200
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.book import answer, say, show

ll.style.use()

# %% [markdown]
# ## Two scales with nothing in common
#
# A Lymphochip value is the log of a ratio against a pool of reference RNA.
# An RNA-seq value is a count of reads, scaled for the depth of sequencing.
# A count can be zero, so we add one before taking logs.

# %%
rosenwald = ll.datasets.load_rosenwald(labels=True)
arrays, subtype = rosenwald.by_symbol(), rosenwald.samples["subtype"]

tcga = ll.datasets.load_tcga_rnaseq()
published = tcga.samples["subtype"]
all_genes = np.log2(tcga.by_symbol() + 1)
shared = arrays.columns.intersection(all_genes.columns)
sequenced = all_genes[shared]


# %%
def abc_less_gcb(table, labels):
    means = table.groupby(labels).mean()
    return means.loc["ABC"] - means.loc["GCB"]


on_arrays, in_reads = abc_less_gcb(arrays[shared], subtype), abc_less_gcb(sequenced, published)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4))
left.scatter(arrays[shared].mean(), sequenced.mean(), color=ll.style.INK, s=16)
left.set(xlabel="On the arrays (log2 ratio)", ylabel="In RNA-seq (log2 count)", title="Mean level")
right.axhline(0, color=ll.style.GREY, linewidth=0.6)
right.axvline(0, color=ll.style.GREY, linewidth=0.6)
right.scatter(on_arrays, in_reads, c=np.where(on_arrays > 0, ll.style.BLUE, ll.style.ORANGE), s=16)
for gene in ["MME", "LMO2", "IRF4"]:
    right.annotate(gene, (on_arrays[gene], in_reads[gene]), (5, -3), textcoords="offset points")
right.set(xlabel="On the arrays (log2)", ylabel="In RNA-seq (log2)", title="ABC less GCB")
show(
    fig,
    caption="Each dot is one of the predictor's genes. Its level on one platform says little "
    "about its level on the other, but its difference between the subtypes carries over.",
    alt="On the left, a shapeless scatter. On the right, the dots rise along a diagonal, with the "
    "GCB genes at the lower left and the ABC genes at the upper right.",
)

# %%
same_side = (np.sign(on_arrays) == np.sign(in_reads)).sum()
assert same_side > 0.75 * len(shared)
say(
    f"TCGA has {len(shared)} of the {arrays.shape[1]} genes that we could place on the Lymphochip, "
    f"and {same_side} of them differ between the subtypes in the same direction on both platforms."
)

# %% [markdown]
# ## The paper's two steps
#
# As [with Shipp's arrays](03_another_platform.ipynb), we refit the score on the shared genes, and
# give each sequenced gene the mean and the variance that it has on the Lymphochip.
# TCGA's labels play no part.

# %%
model = ll.LinearPredictor().fit(arrays[subtype != "Type III"], subtype).restrict(shared)
matched = ll.predictor.match_moments(sequenced, arrays)
calls = model.call(matched)
pd.crosstab(published.fillna("No label").rename("Schmitz's label"), calls["call"])

# %% tags=["hide-input"]
order = calls.sort_values("score").index
genes = on_arrays.sort_values(ascending=False).index
fig, (top, middle, bottom) = plt.subplots(
    3, figsize=(8, 6), sharex=True, height_ratios=[1.6, 0.7, 5]
)
ll.predictor.plot_probabilities(calls.loc[order], top)
labels = pd.DataFrame({"Our call": calls["call"], "Schmitz": published})
ll.predictor.plot_calls(labels.loc[order], middle)
image = ll.predictor.plot_heatmap((matched - matched.mean()).loc[order, genes], bottom)
fig.colorbar(image, ax=bottom, label="Expression, less the gene's mean (log2)", shrink=0.7)
show(
    fig,
    caption="TCGA's lymphomas in the order of their scores, drawn as in the paper's Fig. 3. In "
    "the strips, grey is unclassified, and white has no published label.",
    alt="The probability of ABC rises from left to right. Two strips of calls mostly match, and "
    "the heat map shows ABC genes high on the right and GCB genes high on the left.",
)

# %% [markdown]
# Is it these genes that do it, or would any have done?
# We give the same model as many genes drawn at random from those that TCGA's tumours express.

# %%
is_labelled = published.isin(["ABC", "GCB"])


def agreeing(call):
    return (call == published)[is_labelled].sum()


rng = np.random.default_rng(seed)
expressed = all_genes.loc[:, all_genes.median() > 5]
by_luck = []
for _ in range(n_shuffles):
    others = expressed.sample(len(shared), axis=1, random_state=rng).set_axis(shared, axis=1)
    by_luck.append(agreeing(model.call(ll.predictor.match_moments(others, arrays))["call"]))

# %%
undecided = (calls["call"] == "Unclassified")[is_labelled].sum()
opposite = is_labelled.sum() - agreeing(calls["call"]) - undecided
low, high = ll.stats.proportion_interval(opposite, is_labelled.sum())
assert agreeing(calls["call"]) > max(by_luck)
say(
    f"Of the {is_labelled.sum()} tumours that Schmitz called ABC or GCB, we call "
    f"**{agreeing(calls['call'])}** the same and {opposite} the opposite, and leave {undecided} "
    f"unclassified. Random genes typically agree on {np.median(by_luck):.0f}, and at best on "
    f"{max(by_luck)}. So the predictor does carry over to RNA-seq. But the cohort is small: the "
    f"95% interval for the share of opposite calls runs from {low:.0f}% to {high:.0f}%."
)

# %% [markdown]
# This worked because TCGA's cohort holds both subtypes, as
# [the last notebook](05_how_it_breaks.ipynb) showed that it must.
# For your own RNA-seq, [`lymphlib classify`](../your_data/classify.md) checks that first.
#
# ## Exercises
#
# ### Exercise 8: forget the logs
#
# Match the counts themselves to the Lymphochip, without taking logs, and call the tumours again.
# How many of them change their call?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
unlogged = model.call(ll.predictor.match_moments(tcga.by_symbol()[shared], arrays))
say(
    "Matching gives each gene the right mean and variance, but can't mend its shape. Counts have "
    "a long upper tail, so a few tumours take up most of a gene's variance."
)
answer(
    (unlogged["call"] != calls["call"]).sum(),
    hint="Give `tcga.by_symbol()[shared]` to `match_moments`, and compare the two sets of calls.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
