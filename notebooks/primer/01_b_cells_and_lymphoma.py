# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       abc_marker: IRF4
#       gcb_marker: MME
#     second_values:
#       abc_marker: FOXP1
#       gcb_marker: BCL6
# ---

# %% [markdown]
# # B cells and lymphoma
#
# This page is the biology that the book needs, for a reader who has none. It ends with a first
# look at real tumours. Nothing needs a download.

# %% tags=["parameters"]
gcb_marker = "MME"  # Any two columns of X, below.
abc_marker = "IRF4"

# %%
import matplotlib.pyplot as plt
import numpy as np

import lymphlib as ll
from lymphlib.book import answer, number, say, show
from lymphlib.style import EXPRESSION_COLOURS, GREY, INK, SUBTYPE_COLOURS

ll.style.use()

# %% [markdown]
# ## Genes, and how much they are used
#
# Nearly every cell of the body carries the same DNA, with about 20,000 **genes** that describe
# proteins. To use a gene, a cell copies it into **RNA**, and builds the protein from that copy. The
# amount of a gene's RNA is its **expression**.
#
# Cells differ in which genes they express. So a list of expression levels says what kind of cell we
# have, and what it is doing. Genes work in teams, and the members of a team rise and fall together.
# For a statistician: the columns of the table are many, and strongly correlated.
#
# Genes have short names called **symbols**, such as *MME*. Their proteins often go by other names:
# pathologists know *MME* as CD10, and *IRF4* as MUM1.
#
# ## The life of a B cell
#
# B cells are the white blood cells that make antibodies. Each makes just one kind. When a B cell
# meets something that its antibody fits, it can enter a **germinal centre**, a temporary structure
# in a lymph node. There it divides fast and mutates its antibody genes on purpose. The daughters
# whose antibodies fit better survive. Some leave as memory cells, and some become **plasma cells**,
# which pour out antibody.

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(8.5, 4))
ax.set(xlim=(0, 17), ylim=(0, 8), aspect="equal")
ax.set_axis_off()


def cell(x, y, name, colour=GREY):
    ax.add_patch(plt.Circle((x, y), 0.6, facecolor=colour, alpha=0.35, lw=0))
    ax.add_patch(plt.Circle((x - 0.1, y - 0.05), 0.33, color=colour))
    ax.text(x, y - 0.8, name, ha="center", va="top", fontsize=9)


def arrow(start, end, bend=0.0, **style):
    look = {"arrowstyle": "-|>", "color": INK, "connectionstyle": f"arc3,rad={bend}"}
    ax.annotate("", end, start, arrowprops=look | style)


ax.add_patch(plt.Rectangle((3, 3), 6.4, 3.9, color=SUBTYPE_COLOURS["GCB"], alpha=0.1, lw=0))
ax.text(6.2, 6.4, "Germinal centre", ha="center", weight="bold")
cell(1.2, 5, "Naive B cell")
cell(4.6, 5, "Divides and\nmutates", SUBTYPE_COLOURS["GCB"])
cell(7.8, 5, "Is tested and\nselected", SUBTYPE_COLOURS["GCB"])
cell(12, 5, "Plasmablast", SUBTYPE_COLOURS["ABC"])
cell(15.6, 5, "Plasma cell")
cell(12, 7.3, "Memory cell")
for start, end in [(1.9, 3.9), (8.5, 11.3), (12.7, 14.9)]:
    arrow((start, 5), (end, 5))
arrow((5.3, 5.2), (7.1, 5.2), -0.3)
arrow((7.1, 4.8), (5.3, 4.8), -0.3)
arrow((8.4, 5.4), (11.3, 7.1))
for x, top, name, genes in [
    (6.2, 3, "GCB", "MME, BCL6, LMO2"),
    (12, 3.6, "ABC", "IRF4, FOXP1, PIM1"),
]:
    arrow((x, 2), (x, top), linestyle=":", color=GREY)
    ax.text(x + 0.2, 2.3, "resembles", fontsize=8, color=INK)
    box = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": SUBTYPE_COLOURS[name]}
    ax.text(x, 1.1, f"{name} lymphoma\nhigh {genes}", ha="center", va="center", bbox=box)
show(
    fig,
    caption="A schematic of a B cell's life, and the stages that the two subtypes of diffuse large "
    "B-cell lymphoma resemble.",
    alt="A naive B cell enters a germinal centre, cycles between mutation and selection, and "
    "leaves as a memory cell, or as a plasmablast that becomes a plasma cell. GCB lymphoma points "
    "to the germinal centre, and ABC lymphoma to the plasmablast.",
)

# %% [markdown]
# ## When it goes wrong
#
# Dividing fast while damaging one's own DNA is dangerous. A stray mutation can jam on a gene that
# drives growth (an **oncogene**), or break one that restrains it (a **tumour suppressor**). A cell
# that gathers several such **drivers** founds a clone that never stops: a **lymphoma**.
#
# | Lymphoma | Course | In this book |
# |---|---|---|
# | Diffuse large B-cell (DLBCL) | Fast, often curable; the commonest in adults | Every chapter |
# | Burkitt | Very fast, and driven by the gene *MYC* | [Hopp's chapter](../hopp2013/index.md) |
# | Follicular | Slow, and tends to come back | As a contrast to DLBCL |
#
# A tumour keeps much of the expression of a normal stage, its **cell of origin**. In DLBCL there
# are two main kinds: **germinal-centre B-cell-like (GCB)** and **activated B-cell-like (ABC)**. The
# name is a statement of likeness. It doesn't prove where the first cancer cell arose.
#
# ## Real tumours
#
# Here are biopsies from DLBCL patients, measured by Rosenwald and colleagues (2002). A row is a
# patient and a column is a gene. One unit more means twice as much RNA;
# [the next notebook](02_arrays_and_copy_number.ipynb) says why.

# %%
X = ll.datasets.load_rosenwald().by_symbol()
X[["MME", "BCL6", "LMO2", "IRF4", "FOXP1", "PIM1"]].head(4)

# %% [markdown]
# These few genes were picked by Wright and colleagues (2003) for telling the subtypes apart. If
# they form two teams, a gene should correlate with its own team, and against the other.

# %%
higher_in = ll.datasets.load_wright_genes()["higher_in"].sort_values(kind="stable")
correlations = X[higher_in.index].corr()

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.2), width_ratios=[2, 3])
left.plot(X[gcb_marker], X[abc_marker], "o", color=INK, alpha=0.5, ms=4, mew=0)
left.set(xlabel=f"{gcb_marker} (log₂ ratio)", ylabel=f"{abc_marker} (log₂ ratio)")
image = right.imshow(correlations, cmap=EXPRESSION_COLOURS, vmin=-1, vmax=1)
right.set_xticks(range(len(higher_in)), higher_in.index, rotation=90, fontsize=7.5)
right.set_yticks(range(len(higher_in)), higher_in.index, fontsize=7.5)
right.set(xlabel="ABC genes, then GCB genes", ylabel="GCB genes below, ABC genes above")
fig.colorbar(image, label="Correlation across patients", shrink=0.8)
show(
    fig,
    caption="Left: two marker genes, with a dot for each patient. Right: the correlations of "
    "Wright's genes. Their placing on this array is model-inferred.",
    alt="A loose cloud of points that slopes down. Beside it, a matrix with two red blocks on the "
    "diagonal and blue blocks off it.",
)

# %% [markdown]
# The teams are plain, but two genes give only a loose cloud. One gene is a noisy witness. The mean
# of a team should be a better one, since the members' own noise partly cancels.

# %%
teams = X.T.groupby(higher_in).mean().T
pair = np.corrcoef(X[gcb_marker], X[abc_marker])[0, 1]

# %%
say(
    f"*{gcb_marker}* and *{abc_marker}* have a correlation of {number(pair)}. The two teams' means "
    f"have {number(teams['ABC'].corr(teams['GCB']))}. A team used in this way is a **signature**, "
    "and three of our four papers are ways to find or weigh one."
)

# %% [markdown]
# Remember what was measured. A biopsy is ground up whole, with its T cells, blood vessels and
# connective tissue. Some signatures describe those neighbours, and not the cancer cells at all.
#
# ## In the clinic
#
# The earlier patients in this book had **CHOP**, a mix of four drugs, or something like it. Later
# ones also had the antibody rituximab (**R-CHOP**), which cures more of them.
#
# Doctors judge the outlook by the **International Prognostic Index (IPI)**. It gives a point for
# each of five findings:
#
# - age over 60;
# - an advanced stage, III or IV;
# - a raised level of the enzyme LDH in the blood;
# - being too ill to do light work;
# - disease in more than one site outside the lymph nodes.
#
# The IPI costs almost nothing, so a molecular test must add to it to be worth its price. A marker
# that foretells the outcome is **prognostic**. One that tells which treatment will work is
# **predictive**, and showing that takes a trial. This book is for research and teaching, not for
# treating patients.
#
# ## Exercises
#
# ### Exercise 1: the most ABC-like tumour
#
# Find the patient whose mean of the ABC genes most exceeds their mean of the GCB genes. What is
# that patient's *BCL6*, less the mean *BCL6* of all patients? Give it in log₂ units, to one
# decimal. Guess its sign first.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
patient = (teams["ABC"] - teams["GCB"]).idxmax()
answer(
    X.at[patient, "BCL6"] - X["BCL6"].mean(),
    digits=1,
    hint="`teams` holds each patient's two means. Find where their difference is largest.",
)

# %% [markdown] tags=["solution"]
# *BCL6* keeps a cell in the germinal centre, and is turned down on the way out. It is also one of
# the genes by which we picked this patient, so the result is partly circular.
# [The third notebook](03_survival_tests_and_leakage.ipynb) returns to that.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
