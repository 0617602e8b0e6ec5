# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - GSE10846.Metadata.txt
#     - homologeneData.rda
#     - humanid_hgu133plus2_id.rda
#     - immgen_17aug_commonRNA_normalized.txt.gz
#     - immgen_rnaRowLabels.txt
#     parameters:
#       n_markers: 100
#     second_values:
#       n_markers: 30
# ---

# %% [markdown]
# # Spotting contamination
#
# With no dogs to be had, mice are a tempting second species.
# GCB tumours resemble the B cells of the germinal centre, and ABC tumours resemble cells on their
# way out of it, to become plasmablasts.
# The ImmGen project has sorted both kinds of cell from mouse spleens, and measured their genes.
# So "plasmablast minus germinal centre" looks like the mouse's "ABC minus GCB".
#
# The mixture would accept those effects without complaint.
# This notebook shows why we don't use them, and how you can catch the same fault in your own data.
# **These are normal cells, not lymphoma, and they say nothing about the paper.**

# %% tags=["parameters"]
n_markers = 100

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib import mixture
from lymphlib.book import answer, number, say, show

ll.style.use()

# %% [markdown]
# ## Read the top of the list
#
# Each row of the table is a sorted population, and each value is log2 of its mean expression.
# A gene that is not expressed lies near 0.
# Before you fit anything, look at the genes with the largest effects.

# %%
cells = ll.datasets.load_immgen()
plasmablasts = cells.loc["B.PB.Sp"]
plasma_cells = cells.loc["B.PC.Sp"]
macrophages = cells.loc["MF.RP.Sp"]  # Of the spleen's red pulp.
germinal_centre = cells.loc[["B.GC.CB.Sp", "B.GC.CC.Sp"]].mean()

mouse = plasmablasts - germinal_centre
mouse.nlargest(12).to_frame("effect (log2)").round(1)

# %% [markdown]
# You would expect the genes of antibody-secreting cells.
# But you need not know the genes by heart: ask which of all the sorted populations expresses each
# of the top genes most.

# %%
top_genes = mouse.nlargest(n_markers).index
home = cells[top_genes].idxmax()
home.value_counts().head(5).rename_axis("population").to_frame("top genes that peak there")

# %%
n_in_macrophages = home.str.startswith("MF").sum()
assert n_in_macrophages > n_markers / 4
say(
    f"Of the top {n_markers} genes, **{n_in_macrophages}** are highest in macrophages, whose "
    "populations' names begin with MF. Macrophages are no B cells at all."
)

# %% [markdown]
# ## Test the suspicion
#
# Perhaps plasmablasts truly use these genes.
# Or perhaps the sorter let some macrophages through.
# The two explanations predict different things.
#
# If a share $s$ of the RNA comes from macrophages, then *every* gene that only macrophages express
# appears at $s$ times its level there.
# On a log scale those genes lie on a line of slope 1, shifted down by $\log_2 s$.
# A cell that uses some of the genes for its own ends has no reason to keep their proportions.
#
# We choose the macrophage genes without looking at the plasmablasts.
# Plasma cells, which plasmablasts turn into, serve as a control.

# %%
markers = (macrophages - germinal_centre).nlargest(n_markers).index
suspects = pd.DataFrame({"Plasmablasts": plasmablasts, "Plasma cells": plasma_cells}).loc[markers]
shares = 2 ** suspects.sub(macrophages[markers], axis=0).median()

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(8, 3.8), sharex=True, sharey=True)
for ax, name in zip(axes, suspects, strict=True):
    ax.scatter(macrophages[markers], suspects[name], s=12, linewidth=0)
    ax.axline((10, 10), slope=1, color=ll.style.GREY, linewidth=0.8)
    ax.set(title=name, xlabel="In red-pulp macrophages (log2)")
axes[0].set_ylabel("In the sorted B cells (log2)")
show(
    fig,
    caption="Macrophage genes in two populations of normal mouse B cells. The grey line marks the "
    "macrophages' own level.",
    alt="In plasmablasts the genes lie along a line just below the grey one. In plasma cells they "
    "lie far below it, with no such order.",
)

# %%
agreement = suspects.corrwith(macrophages[markers])
assert shares["Plasmablasts"] > 20 * shares["Plasma cells"]
assert agreement["Plasmablasts"] > agreement["Plasma cells"]
say(
    f"In the plasmablasts, the markers follow the macrophages' levels with a correlation of "
    f"{agreement['Plasmablasts']:.2f}, at about **{shares['Plasmablasts']:.0%}** of them. The "
    "simplest reading is that so large a share of the plasmablasts' RNA came from macrophages. In "
    f"the plasma cells, our control, the markers reach only {shares['Plasma cells']:.2%}."
)

# %% [markdown]
# ## Would cleaner cells do?
#
# A second species can help only if its effects have something to do with the patients'.
# We check that for both populations, on the genes that the mouse cells express.

# %%
lenz = ll.datasets.load_lenz(labels=True)
chop = lenz.expression[lenz.samples["regimen"] == "CHOP"]
X = mixture.average_probes(chop, ll.datasets.load_probe_genes()["symbol"])
human = mixture.gene_effects(X, lenz.samples["subtype"])["effect"]
orthologs = ll.datasets.load_homologene("mouse")

correlations = {}
for name, population in {"plasmablasts": plasmablasts, "plasma cells": plasma_cells}.items():
    is_expressed = (population > 3) | (germinal_centre > 3)
    pairs = mixture.pair_effects((population - germinal_centre)[is_expressed], human, orthologs)
    correlations[name] = pairs["animal"].corr(pairs["human"])

# %%
assert max(map(abs, correlations.values())) < 0.15
say(
    f"The correlation with the patients' effects is {number(correlations['plasmablasts'])} for the "
    f"plasmablasts and {number(correlations['plasma cells'])} for the plasma cells. So neither is "
    "a model of what separates the two lymphomas. An analysis that failed with them would tell us "
    "about these cells, and not about the method or the dogs."
)

# %% [markdown]
# The same fault is common in tumours, which are never pure.
# A gene can differ between two groups of biopsies only because one group holds more macrophages or
# T cells.
# In [Hopp's chapter](../hopp2013/index.md), such genes gather in spots of their own.
#
# ## Exercises
#
# ### Exercise 8: a little goes a long way
#
# A gene has a level of 4,000 in macrophages and of 1 in all B cells, on the linear scale.
# One sample of B cells is pure, and in another 1% of the RNA comes from macrophages.
# What is the gene's apparent effect, as log2 of the second sample over the first?
# Give one decimal.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
mixed = 0.99 * 1 + 0.01 * 4000
say("RNA mixes on the linear scale, so a trace of other cells can give a very large effect.")
answer(
    np.log2(mixed),
    digits=1,
    hint="Mix the two levels first, and take the logarithm afterwards.",
    mistakes={mixed: "That is the ratio. The effect is its log2."},
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
