# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - GSE10846.Metadata.txt
#     - dlbclass_699_163drivers.tsv
#     - dlbclass_tableS1_merged.tsv
#     - tcga_DLBC.CNV.rda
#     parameters:
#       n_shuffles: 200
#       seed: 0
#     second_values:
#       n_shuffles: 20
#       seed: 1
# ---

# %% [markdown]
# # Are they really other patients?
#
# A result is stronger if it holds in several cohorts. But biopsies are precious, and the same ones
# are studied again under new names. Here we measure how far our cohorts overlap. Then we ask how
# well the book's firmest result holds across them: that ABC patients die sooner than GCB patients.

# %% tags=["parameters"]
n_shuffles = 200
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.book import answer, say, show
from lymphlib.style import INK

ll.style.use()

lenz = ll.datasets.load_lenz(labels=True).samples
dlbclass = ll.datasets.load_dlbclass().samples
cohorts = {
    "Lenz, CHOP": lenz[lenz["regimen"] == "CHOP"],
    "Lenz, R-CHOP": lenz[lenz["regimen"] == "R-CHOP"],
    "Schmitz": dlbclass[dlbclass["cohort"] == "Schmitz"],
    "Chapuy": dlbclass[dlbclass["cohort"] == "Chapuy"],
}

# %% [markdown]
# ## By name
#
# DLBclass joins the tumours of Schmitz and others (2018) to those of Chapuy and others (2018). Its
# table gives the barcodes of those that came from TCGA, the other cohort of
# [Jiang's chapter](../jiang2007/index.md).

# %%
tcga_patients = ll.datasets.load_tcga_segments()["Sample"].str[:12].unique()
in_both = dlbclass["tcga"].isin(tcga_patients)

# %%
say(f"Of TCGA's {len(tcga_patients)} tumours, {in_both.sum()} are in DLBclass too.")

# %% [markdown]
# ## By coincidence
#
# Lenz's patients and DLBclass's share no names. But a patient who died has the same age at
# diagnosis, and the same time to death, in every study. (The living are followed for longer in the
# later one.) We count the deaths that have a twin in the other cohort, allowing for rounding: a
# hundredth of a year in time, and a year in age. Some twins arise by chance. To see how many, we
# shuffle the ages.


# %%
def deaths(patients):
    return patients[patients["event"] == 1].dropna(subset="age")


def count_twins(first, second):
    time_gaps = np.subtract.outer(first["time"].to_numpy(), second["time"].to_numpy())
    age_gaps = np.subtract.outer(first["age"].to_numpy(), second["age"].to_numpy())
    are_twins = (abs(time_gaps) <= 0.01) & (abs(age_gaps) <= 1)
    return are_twins.any(axis=1).sum()


rng = np.random.default_rng(seed)
overlap = pd.DataFrame(columns=["Deaths", "With a twin", "By chance", "At most"], dtype=float)
for earlier in ["Lenz, CHOP", "Lenz, R-CHOP"]:
    for later in ["Schmitz", "Chapuy"]:
        first, second = deaths(cohorts[earlier]), deaths(cohorts[later])
        by_chance = []
        for _ in range(n_shuffles):
            by_chance.append(count_twins(first.assign(age=rng.permutation(first["age"])), second))
        row = [len(first), count_twins(first, second), np.mean(by_chance), max(by_chance)]
        overlap.loc[f"{earlier} in {later}"] = row
overlap.round().astype(int)

# %%
shared = overlap.loc["Lenz, R-CHOP in Schmitz"]
assert shared["With a twin"] > 2 * shared["At most"]
say(
    f"Of the {shared['Deaths']:.0f} deaths with a known age among Lenz's R-CHOP patients, "
    f"{shared['With a twin']:.0f} have a twin among Schmitz's, where chance gives about "
    f"{shared['By chance']:.0f}. **These two cohorts share many patients**, so a result "
    "that holds in both has not been confirmed twice."
)

# %% [markdown]
# We can't make this test for Rosenwald's patients, whose times are rounded more coarsely and whose
# ages we lack. Lenz's CHOP group is known to include some of them, so the book doesn't treat those
# two as independent either.
#
# ## One result, cohort by cohort
#
# We take each study's published subtypes, so that none of our own calls come into it.


# %%
def abc_against_gcb(patients):
    patients = patients[patients["subtype"].isin(["ABC", "GCB"])].dropna(subset="time")
    is_abc = (patients["subtype"] == "ABC").to_frame("ABC")
    ratio, low, high = ll.stats.cox_regression(patients, is_abc).loc["ABC", "ratio":"high"]
    return {"patients": len(patients), "ratio": ratio, "low": low, "high": high}


ratios = pd.DataFrame([abc_against_gcb(patients) for patients in cohorts.values()], [*cohorts])
ratios.round(2)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6.5, 2.8))
rows = range(len(ratios))
ax.axvline(1, color=INK, ls=":")
ax.hlines(rows, ratios["low"], ratios["high"], color=INK)
ax.plot(ratios["ratio"], rows, "o", color=INK)
ax.plot([8.2, 8.6, 8.6, 8.2], [1, 1, 2, 2], color=INK, lw=0.8)
ax.text(9, 1.5, "Shared\npatients", va="center")
ax.set(xscale="log", xlim=(0.5, 14), ylim=(3.5, -0.5), xlabel="Hazard ratio, ABC against GCB")
ax.set_xticks([0.5, 1, 2, 4, 8], ["0.5", "1", "2", "4", "8"])
ax.set_yticks(rows, ratios.index)
ax.minorticks_off()
show(
    fig,
    caption="The hazard of death in ABC against GCB patients, with 95% intervals.",
    alt="Three intervals lie well above one. The fourth, Chapuy's, is centred a little above one "
    "and crosses it.",
)

# %% [markdown]
# Chapuy's interval includes 1, and Schmitz's doesn't. That alone wouldn't show that they disagree.
# As in [the primer](../primer/04_does_it_replicate.ipynb), we need the interval of the difference,
# which for ratios is taken on the log scale.

# %%
log_errors = np.log(ratios["high"] / ratios["low"]) / (2 * 1.96)
times_larger = ratios.at["Schmitz", "ratio"] / ratios.at["Chapuy", "ratio"]
reach = np.exp(1.96 * np.hypot(log_errors["Schmitz"], log_errors["Chapuy"]))

# %%
assert 1 < times_larger / reach < 1.2
assert ratios.at["Chapuy", "low"] < 1 < 1.5 < ratios.at["Chapuy", "high"]
say(
    f"The hazard ratio is {ratios.at['Schmitz', 'ratio']:.2f} in Schmitz's patients and "
    f"{ratios.at['Chapuy', 'ratio']:.2f} in Chapuy's. The first is {times_larger:.1f} times the "
    f"second, with an interval of {times_larger / reach:.2f} to {times_larger * reach:.1f}. That "
    "only just excludes 1, and we picked the pair after seeing it. Chapuy's patients leave room "
    f"for a real effect, of up to {ratios.at['Chapuy', 'high']:.2f}, but they don't show one."
)

# %% [markdown]
# We don't know why the two differ. The patients, the assay that called the subtypes, and luck could
# each play a part. To pool them as "DLBclass" hides the question.
#
# ## Exercises
#
# ### Exercise 7: the pooled answer
#
# What is the hazard ratio of ABC against GCB in all of `dlbclass`, with no account taken of the two
# studies? Give one decimal. Would you have suspected Chapuy's result from it?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
pooled = abc_against_gcb(dlbclass)
answer(
    pooled["ratio"],
    digits=1,
    hint="Fit one model to both studies' patients. `abc_against_gcb` takes any table of them.",
)

# %% tags=["solution"]
assert pooled["low"] > 1
say(
    f"Its interval, {pooled['low']:.1f} to {pooled['high']:.1f}, is clear of 1, and gives no hint "
    "that one study carries it. Look at the parts of a cohort before you trust the whole."
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
