# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       purity: 0.6
#       seed: 0
#     second_values:
#       purity: 0.25
#       seed: 1
# ---

# %% [markdown]
# # Arrays and copy number
#
# The papers measure two things: how much RNA each gene makes, and how many copies of each stretch
# of DNA a tumour has. Here we see where those numbers come from, and how they mislead.

# %% tags=["parameters"]
purity = 0.6  # The share of cancer cells in the simulated biopsy.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.book import answer, number, say, show
from lymphlib.style import GREEN, GREY, INK, PINK, RED, SKY

ll.style.use()

# %% [markdown]
# ## What an array measures
#
# A strand of DNA or RNA sticks to its matching strand. A **microarray** is a slide with thousands
# of known strands, the **probes**, each at its own place. A sample is copied, dyed and washed over
# the slide. The more RNA a gene made, the brighter its probe glows.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(8, 3.3))
designs = {
    "Two colours (Lymphochip)": ({"Tumour": PINK, "Reference pool": GREEN}, "tumour / reference"),
    "One colour (Affymetrix)": ({"Tumour": PINK}, "brightness"),
}
amounts = {"Tumour": [4, 2, 1], "Reference pool": [1, 2, 4]}
for ax, (title, (dyes, measure)) in zip(axes, designs.items(), strict=True):
    ax.plot([-0.5, 2.5], [0, 0], color=GREY, lw=5)
    for probe in range(3):
        strands = probe + np.linspace(-0.3, 0.3, 5)
        ax.vlines(strands, 0, 1, color=INK, lw=1)
        stuck = [dye for name, dye in dyes.items() for _ in range(amounts[name][probe])]
        ax.vlines(strands[: len(stuck)] + 0.04, 0.2, 1.3, colors=stuck, lw=2)
        ax.scatter(strands[: len(stuck)] + 0.04, [1.35] * len(stuck), c=stuck, s=45)
        value = amounts["Tumour"][probe] / (
            amounts["Reference pool"][probe] if len(dyes) > 1 else 1
        )
        ax.text(probe, -0.3, f"Gene {'XYZ'[probe]}", ha="center")
        ax.text(probe, -0.62, number(np.log2(value)), ha="center", weight="bold", fontsize=12)
    for name, dye in dyes.items():
        ax.plot([], "o", color=dye, label=name)
    ax.text(1, -1, f"Recorded as log₂({measure})", ha="center")
    ax.legend(loc="upper center", ncols=2)
    ax.set(title=title, ylim=(-1.1, 2.1))
    ax.set_axis_off()
show(
    fig,
    caption="A schematic of the two kinds of array. Black strands are probes; dyed strands from "
    "the samples stick to them. The same tumour gives different numbers on each.",
    alt="Two slides with three probes each. On the left, tumour and reference strands compete, "
    "giving log ratios of 2, 0 and minus 2. On the right, tumour strands alone give 2, 1 and 0.",
)

# %% [markdown]
# We work with **log₂** values, so that doubling is +1 and halving is −1. A difference of logs is a
# *log fold change*. Three warnings follow from the picture.
#
# - Probes differ in stickiness. Compare one gene across patients, and not two genes in one patient.
# - A gene may have several probes, or none. A column of the table is a *feature*, not yet a gene.
# - Numbers from two **platforms** are in different units.
#
# ## Batches
#
# Even one platform drifts with the reagents, the scanner and the day. Lenz and colleagues (2008)
# measured two groups of patients, treated with CHOP and with R-CHOP. The biopsies were taken
# *before* treatment, so the groups should look alike.
#
# To see thousands of features at once we use **principal components**: the weighted sums of
# features along which the patients differ most.

# %%
lenz = ll.datasets.load_lenz()
X, regimen = lenz.expression, lenz.samples["regimen"]


def two_components(table):
    centred = table - table.mean()
    variances, directions = np.linalg.eigh(centred @ centred.T)
    return pd.DataFrame(directions[:, [-1, -2]] * np.sqrt(variances[[-1, -2]]), table.index)


before = two_components(X)
after = two_components(X - X.groupby(regimen).transform("mean"))

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(8, 3.5), sharex=True, sharey=True)
panels = {"As published": before, "Each group centred on its own means": after}
for ax, (title, points) in zip(axes, panels.items(), strict=True):
    for (name, group), marker in zip(points.groupby(regimen), "o^", strict=True):
        ax.plot(group[0], group[1], marker, ms=4, alpha=0.7, mew=0, label=name)
    ax.set(title=title, xlabel="First component")
axes[0].set_ylabel("Second component")
axes[1].legend()
show(
    fig,
    caption="Lenz's patients, before and after a simple correction for batch.",
    alt="On the left, CHOP and R-CHOP patients form two clouds side by side. On the right, the "
    "clouds overlap.",
)

# %%
with_regimen = abs(before[0].corr(regimen == "CHOP"))
assert with_regimen > 0.5
say(
    "The largest pattern in the data follows a treatment that had not yet been given "
    f"(correlation {with_regimen:.2f}). That is a **batch effect**, and "
    "clustering would report it as two subtypes. Centring each group removes the shift, along with "
    "any real difference between the groups. No correction can tell the two apart."
)

# %% [markdown]
# ## Copy number
#
# DNA comes in 23 pairs of **chromosomes**. A waist, the centromere, divides each into a short arm,
# **p**, and a long arm, **q**. A normal cell has two copies of each arm, the sex chromosomes aside.
# Cancer cells often gain or lose one. We write +3q for a gain of the long arm of chromosome 3, and
# −6q for a loss. Each such change is an **event**.
#
# **Comparative genomic hybridisation (CGH)** is the two-colour trick again, with DNA in the place
# of RNA: tumour against normal. But a biopsy also holds normal cells. If a share $f$ of its cells,
# the **purity**, have $c$ copies, we expect
#
# $$\log_2 \frac{f c + 2 (1 - f)}{2} .$$


# %%
def log_ratio(copies, purity):
    return np.log2((purity * copies + 2 * (1 - purity)) / 2)


copies = pd.Series({"One lost": 1, "Normal": 2, "One gained": 3})
pd.DataFrame({f"purity {f:.0%}": log_ratio(copies, f) for f in [1, 0.6, 0.3]}).round(2)

# %% [markdown]
# Normal cells pull every change toward zero. Now we **simulate** a tumour with three events, and
# measure it with a noisy probe every million bases. One probe says little, so we average along each
# arm, and call an event where the mean is further than 0.2 from zero.

# %%
arms = ll.genome.arm_limits().query("chromosome in ['3', '6', '17', '18']")
true_copies = pd.Series({"3q": 3, "6q": 1, "18q": 3}).reindex(arms.index, fill_value=2)

arm_of_probe = arms.index.repeat(arms["length"] // 1_000_000)
noise = np.random.default_rng(seed).normal(0, 0.25, len(arm_of_probe))
probes = log_ratio(true_copies, purity)[arm_of_probe] + noise
means = probes.groupby(level="arm", sort=False).mean()
print("Called gained:", list(means.index[means > 0.2]))
print("Called lost:", list(means.index[means < -0.2]))

# %% tags=["hide-input"]
fig, (top, bottom) = plt.subplots(2, figsize=(8, 3.8), height_ratios=[1, 7], sharex=True)
middles = []
for arm, mean in means.items():
    gaps = 15 * list(arms["chromosome"].unique()).index(arms.at[arm, "chromosome"])
    x = np.flatnonzero(arm_of_probe == arm) + gaps
    colour = RED if mean > 0.2 else SKY if mean < -0.2 else GREY
    top.plot([x[0] + 6, x[-1] - 6], [0, 0], lw=10, color=colour, solid_capstyle="round")
    bottom.plot(x, probes[arm], ".", color=colour, ms=3)
    bottom.hlines(mean, x[0], x[-1], color=INK)
    middles.append(x.mean())
top.set_axis_off()
for level in [-0.2, 0.2]:
    bottom.axhline(level, color=INK, ls=":", lw=0.8)
bottom.set_xticks(middles, means.index)
bottom.set(xlabel="Position along four chromosomes, by arm", ylabel="log₂(tumour / normal)")
show(
    fig,
    caption="A simulated tumour. Dots are probes, solid lines are the arms' means, and dotted "
    "lines are the thresholds. Arms called gained are red, and those called lost are blue.",
    alt="Four chromosomes drawn above a noisy band of dots. The band steps up along 3q and 18q, "
    "and down along 6q.",
)

# %% [markdown]
# Real changes needn't fill an arm, so real software first cuts the genome into **segments** of
# equal level. The end is the same: a table of tumours by events, holding zeros and ones.
# [Jiang's trees](../jiang2007/index.md) start from that table.
#
# Copy number misses two other kinds of driver: a **mutation** of a few letters, and a
# **translocation**, which joins two chromosomes with nothing gained or lost. Sequencing can find
# both, and today's classifications use all three.
#
# ## Exercises
#
# ### Exercise 2: read a log
#
# A gene's log₂ ratio is 1.5 in one tumour and −1.5 in another. How many times as much of its RNA
# has the first? Give a whole number.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
answer(
    2 ** (1.5 - -1.5),
    hint="Each unit of log₂ is one doubling.",
    mistakes={3: "That is the number of doublings.", 9: "Three doublings are not three squared."},
)

# %% [markdown]
# ### Exercise 3: the gain that got away
#
# Below what purity does a gain of one copy fall under the threshold of 0.2, even with no noise?
# Give a share between 0 and 1, to two decimals. Then think: is a loss easier or harder to see?

# %% [markdown] tags=["solution"]
# #### Solution

# %% [markdown] tags=["solution"]
# Solve $\log_2(1 + f/2) = 0.2$. A loss is a little easier, since going from two copies to one is a
# larger ratio than going from two to three. Either way, an impure biopsy seems to have no events.

# %% tags=["solution"]
answer(
    2 * (2**0.2 - 1),
    digits=2,
    hint="Put three copies into the formula for the log ratio, and set it equal to the threshold.",
    mistakes={2 * (1 - 2**-0.2): "That is the purity for a loss."},
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
