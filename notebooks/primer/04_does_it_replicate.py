# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       n_ours: 620
#       seed: 0
#     second_values:
#       n_ours: 50
#       seed: 1
# ---

# %% [markdown]
# # Does it replicate?
#
# A paper reports a number. We measure the same thing in other patients, and get another number.
# Was the paper wrong? This page builds the rules by which the book answers. Each rule repairs a way
# of being unfair to the paper, or too kind to it.

# %% tags=["parameters"]
n_ours = 620  # The number of tumours in our simulated study.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

import lymphlib as ll
from lymphlib.book import answer, say, show
from lymphlib.book.ledger.quantities import KINDS, difference_interval, share_interval
from lymphlib.book.ledger.wording import VERDICT_COLOURS
from lymphlib.style import GREY, INK

ll.style.use()

# %% [markdown]
# ## Two honest studies disagree
#
# We **simulate** a world in which 30% of tumours have some change. The paper counts it in 116
# tumours, as [Jiang's paper](../jiang2007/index.md) did, and we count it in ours. Nobody makes a
# mistake. A percentage $p$ of $n$ tumours has a **standard error** of $\sqrt{p(100 - p)/n}$, and
# its 95% interval reaches 1.96 standard errors to each side.
#
# The obvious rule says that the paper *differs* if its figure lies outside our interval. We try
# that on thousands of pairs of studies.

# %%
n_paper = 116


def simulate_studies(true_percent, n, stream):
    rng = np.random.default_rng([seed, stream])
    return 100 * rng.binomial(n, true_percent / 100, size=5000) / n


def standard_error(percent, n):
    return np.sqrt(percent * (100 - percent) / n)


paper = simulate_studies(30, n_paper, stream=1)
ours = simulate_studies(30, n_ours, stream=2)
outside_ours = abs(ours - paper) > 1.96 * standard_error(ours, n_ours)

# %%
say(
    f"The paper is right every time, yet this rule says *differs* in {outside_ours.mean():.0%} of "
    "the pairs. It treats the paper's figure as exact, when that too came from a sample. And the "
    "more tumours we have, the narrower our interval, and the more unfair the rule."
)

# %% [markdown]
# ## Count both errors
#
# The question is about the *difference* between the studies. For independent studies, the squares
# of the standard errors add up (Spence and Stanley (2016) give the argument in full):
#
# $$\mathrm{SE}_\text{difference} = \sqrt{\mathrm{SE}_\text{ours}^2 + \mathrm{SE}_\text{paper}^2}.$$


# %%
def interval_of_difference(ours, n_ours, paper, n_paper):
    error = np.sqrt(standard_error(ours, n_ours) ** 2 + standard_error(paper, n_paper) ** 2)
    return ours - paper - 1.96 * error, ours - paper + 1.96 * error


low, high = interval_of_difference(ours, n_ours, paper, n_paper)
excludes_zero = (low > 0) | (high < 0)

# %%
say(
    f"This interval excludes zero in {excludes_zero.mean():.0%} of the pairs. A 95% interval "
    "should err about one time in twenty, so among many true claims a few will still differ. For a "
    "table of like claims, the book therefore widens the intervals to allow for their number."
)

# %% [markdown]
# ## Not different is not the same
#
# Now the rule is too kind. A study of ten tumours has so wide an interval that it contradicts
# almost nothing, and we shouldn't call that a success. So we fix a **margin**, the largest gap that
# wouldn't matter, as Lakens (2017) advises. For percentages of a count, the book's is 15 points.
# That gives three verdicts.


# %%
def verdict(low, high, margin=15):
    if low > 0 or high < 0:
        return "differs"
    if -margin <= low and high <= margin:
        return "replicated"
    return "inconclusive"


def share_of_verdicts(our_true_percent, n):
    ours = simulate_studies(our_true_percent, n, stream=2)
    lows, highs = interval_of_difference(ours, n, paper, n_paper)
    verdicts = [verdict(low, high) for low, high in zip(lows, highs, strict=True)]
    return 100 * pd.Series(verdicts).value_counts(normalize=True)


sizes = [20, 50, 120, 300, 1000]
if_true = pd.DataFrame({n: share_of_verdicts(30, n) for n in sizes})
if_false = pd.DataFrame({n: share_of_verdicts(50, n) for n in sizes})

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(7.5, 3.4), sharey=True)
worlds = {"Truly 30% in both": if_true, "Truly 30% there, 50% here": if_false}
for ax, (title, shares) in zip(axes, worlds.items(), strict=True):
    shares = shares.reindex(["replicated", "inconclusive", "differs"]).fillna(0)
    shares.T.plot.bar(stacked=True, color=VERDICT_COLOURS, rot=0, legend=False, width=0.8, ax=ax)
    ax.set(title=title, xlabel="Tumours in our study", ylabel="Simulated pairs of studies (%)")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
show(
    fig,
    caption="Verdicts on simulated studies, when the paper's figure holds in our patients (left) "
    "and when it doesn't (right).",
    alt="Stacked bars. Small studies are mostly inconclusive on both sides. As they grow, the left "
    "side becomes mostly replicated and the right side nearly all differs.",
)

# %% [markdown]
# *Inconclusive* describes the evidence, and is no mark against the paper. It never quite goes away,
# since no number of our tumours can shrink the paper's own error.
#
# ## A claim of direction
#
# Many claims say only that one group does better. Then we ask whether our interval excludes *no
# effect*, on the paper's side. If it doesn't, have we refuted the claim? In
# [the last notebook](03_survival_tests_and_leakage.ipynb), Lenz's patients lived longer after
# R-CHOP than after CHOP. Let us draw small studies from those same patients.

# %%
lenz = ll.datasets.load_lenz().samples


def hazard_ratio(patients, in_group):
    fit = ll.stats.cox_by_feature(patients, in_group.to_frame("group"))
    return fit.loc["group", ["ratio", "low", "high"]]


rng = np.random.default_rng(seed)
everyone = hazard_ratio(lenz, lenz["regimen"] == "R-CHOP")
small_studies = pd.DataFrame(columns=everyone.index, dtype=float)
for study in range(20):
    patients = lenz.sample(80, random_state=rng)
    small_studies.loc[study] = hazard_ratio(patients, patients["regimen"] == "R-CHOP")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6.5, 3.4))
for study, row in small_studies.iterrows():
    colour = VERDICT_COLOURS["replicated" if row["high"] < 1 else "inconclusive"]
    ax.vlines(study + 1, row["low"], row["high"], color=colour)
    ax.plot(study + 1, row["ratio"], "o", color=colour)
ax.axhline(1, color=INK, ls=":", label="No effect")
ax.axhline(everyone["ratio"], color=GREY, label="All of Lenz's patients")
ax.set(yscale="log", xlabel="Small study", ylabel="Hazard ratio, R-CHOP against CHOP")
ax.set(xticks=[1, 5, 10, 15, 20])
ax.set_yticks([0.25, 0.5, 1, 2], ["0.25", "0.5", "1", "2"])
ax.minorticks_off()
fig.legend(loc="outside upper center", ncols=2)
show(
    fig,
    caption="Twenty draws of 80 of Lenz's patients. Blue intervals lie below no effect.",
    alt="Twenty intervals scatter around the whole cohort's ratio, and many cross the line at one.",
)

# %%
unclear = small_studies[small_studies["high"] >= 1]
still_fits = unclear["low"] <= everyone["ratio"]
say(
    f"Of the {len(small_studies)} studies, {len(unclear)} fail to show the effect. But "
    f"{still_fits.sum()} of those have an interval that includes the whole cohort's ratio, "
    f"{everyone['ratio']:.2f}. They are too small to tell. So the book says that a direction "
    "*differs* only if we can exclude the paper's effect, or the margin if it prints none."
)

# %% [markdown]
# ## A check that can't fail
#
# Suppose that a paper finds two subtypes, and reports that they differ sharply in their genes. We
# split **simulated noise** into two groups along its first principal component, and test whether
# the groups differ along it.

# %%
noise = np.random.default_rng(seed).normal(size=(100, 50))
directions = np.linalg.svd(noise - noise.mean(axis=0), full_matrices=False).Vh
component = noise @ directions[0]
is_high = component > np.median(component)
print(f"P = {ttest_ind(component[is_high], component[~is_high]).pvalue:.0e}")

# %% [markdown]
# There are no subtypes here, yet the claim "replicates". A test that data with nothing in them pass
# too is no evidence. For such claims the book repeats the whole analysis on shuffled data, and asks
# that the real data beat 95% of the shuffles.
#
# ## A verdict that turns on a choice
#
# Papers leave choices unstated: a threshold, a seed, which patients count. Suppose that one says
# that a "high" level of some gene goes with survival, and not where "high" begins. We try several
# reasonable cuts, as Steegen and others (2016) propose, for six marker genes in Rosenwald's
# patients. A star marks a hazard ratio whose interval excludes 1.

# %%
rosenwald = ll.datasets.load_rosenwald()
markers = rosenwald.by_symbol()[["MME", "BCL6", "LMO2", "IRF4", "FOXP1", "PIM1"]]

ratios = pd.DataFrame(index=markers.columns)
is_clear = pd.DataFrame(index=markers.columns, dtype=bool)
for top_percent in [20, 33, 50, 67, 80]:
    is_high = markers > markers.quantile(1 - top_percent / 100)
    fits = pd.DataFrame({gene: hazard_ratio(rosenwald.samples, is_high[gene]) for gene in markers})
    ratios[f"Top {top_percent}%"] = fits.loc["ratio"]
    is_clear[f"Top {top_percent}%"] = (fits.loc["low"] > 1) | (fits.loc["high"] < 1)
ratios.map("{:.2f}".format) + np.where(is_clear, " *", "")

# %%
turns = is_clear.any(axis=1) & ~is_clear.all(axis=1)
say(
    f"For {turns.sum()} of the {len(turns)} genes, some cuts show an effect and others don't. By "
    "picking the cut, we could report either. The book shows every such choice, and lets them "
    "vote: a verdict stands if three quarters give it, and none gives its opposite. To ask for "
    "all would let one weak analysis veto the rest."
)

# %% [markdown]
# Some choices are random draws, such as which patients a paper kept for training. Then we draw many
# times ourselves, and ask whether the paper's figure lies among our results.
#
# ## What else to ask
#
# - **Whose patients?** To get the paper's figure from the paper's own data is to *reproduce* it.
#   That checks the arithmetic, and says nothing of other patients.
# - **Are they really other patients?** Cohorts are reused under new names. The
#   [synthesis](../synthesis/04_other_patients.ipynb) finds two of ours that overlap.
# - **Is it the same question?** Another species or disease can illustrate a method, but it can't
#   judge a claim.
# - **When were the rules written?** Ours came after a first look at the data, which is weaker than
#   a plan made beforehand. [The rules of evidence](../../book/ledger.md) give them in full. They
#   use the intervals of Wilson (1927), which do better than ours above for small counts. Near the
#   edge of a rule, the two kinds can give different verdicts.
#
# ## Exercises
#
# ### Exercise 8: judge a claim
#
# A paper finds a change in 22% of 116 tumours, and you find it in 35% of 620. What is the verdict:
# *replicated*, *inconclusive* or *differs*? Then suppose that you had found 25%.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
by_hand = {ours: interval_of_difference(ours, 620, 22, 116) for ours in [35, 25]}
answer(
    verdict(*by_hand[35]),
    hint="Answer for 35%. Work out the interval of the difference, and see first if it holds zero.",
)

# %% tags=["solution"]
for percent, limits in by_hand.items():  # The book's own intervals give the same verdicts.
    both = percent, share_interval(percent, 620), 22, share_interval(22, 116)
    assert verdict(*difference_interval(KINDS["share"], *both)) == verdict(*limits)
say(
    f"With 25% the verdict would be *{verdict(*by_hand[25])}*. Between the two lies an edge, so "
    "read the intervals as well as the word."
)

# %% [markdown]
# ### Exercise 9: the limit of a replication
#
# A paper finds a change in 30% of 116 tumours. You find it in 30% of a million. How far does the
# interval of the difference reach above zero, in percentage points? Give one decimal.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
answer(
    interval_of_difference(30, 1_000_000, 30, 116)[1],
    digits=1,
    hint="Your own error has all but vanished. Whose is left?",
    mistakes={standard_error(30, 116): "That is one standard error. How many make an interval?"},
)

# %% [markdown] tags=["solution"]
# All of that is the paper's own error. A small paper can never be confirmed precisely, though a
# large study can replace it.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
