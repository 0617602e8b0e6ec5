# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       n_genes: 50
#       seed: 0
#     second_values:
#       n_genes: 10
#       seed: 1
# ---

# %% [markdown]
# # Survival, many tests, and leakage
#
# This page is the statistics that the book needs, for a reader who has little. Each of its three
# ideas repairs a mistake that is easy to make.

# %% tags=["parameters"]
n_genes = 50  # In the predictor of Exercises 5 and 6.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.book import answer, number, say, show
from lymphlib.style import GREEN, GREY, INK, RED

ll.style.use()

# %% [markdown]
# ## Survival curves
#
# A study ends before all its patients have died. Of a patient last seen alive after two years, we
# know only that they lived *at least* that long. Their time is **censored**. To drop such patients,
# or to count them as dead, makes the disease look worse than it is.
#
# Kaplan and Meier's cure is to take one death at a time. Of those still followed just before it,
# the patients **at risk**, what share got past it? Survival is the product of those shares:
#
# $$S(t) = \prod_{t_i \le t} \left(1 - \frac{\text{deaths}_i}{\text{at risk}_i}\right).$$
#
# Here are six made-up patients. `event` is 1 for a death, and 0 for a censored time.


# %%
def kaplan_meier(patients):
    table = patients[["time", "event"]].sort_values(["time", "event"], ascending=[True, False])
    table["at risk"] = np.arange(len(table), 0, -1)
    table["survival"] = (1 - table["event"] / table["at risk"]).cumprod()
    return table


toy = kaplan_meier(pd.DataFrame({"time": [1, 2, 3, 4, 6, 7], "event": [1, 0, 1, 0, 1, 0]}))
toy

# %% tags=["hide-input"]
fig, (lives, curve) = plt.subplots(2, figsize=(6.5, 4), sharex=True)
lives.hlines(toy.index, 0, toy["time"], color=GREY)
for event, marker, label in [(1, "x", "Died"), (0, ">", "Last seen alive")]:
    lives.plot(
        toy["time"][toy["event"] == event],
        toy.index[toy["event"] == event],
        marker,
        color=INK,
        label=label,
    )
lives.set(ylabel="Patient", yticks=toy.index, ylim=(5.6, -0.6))
lives.legend(loc="upper right")
curve.step([0, *toy["time"]], [100, *100 * toy["survival"]], where="post", color=INK)
curve.plot(toy.query("event == 0").set_index("time")["survival"] * 100, "|", color=INK, ms=10)
curve.set(xlabel="Years", ylabel="Alive (%)", ylim=(0, 105))
show(
    fig,
    caption="Six made-up patients, and their Kaplan–Meier curve.",
    alt="Six lines of different lengths end in a cross or an arrow. Below, a staircase drops at "
    "each cross, in steps that grow, and has a tick at each arrow.",
)

# %% [markdown]
# A censored patient causes no step, but makes the later steps larger. So the right end of a curve
# rests on few people. The method also assumes that those who left were no sicker than those who
# stayed.
#
# Now real patients: those of Lenz and others (2008), by treatment. Three numbers come with a pair
# of curves.
#
# - The **hazard ratio** compares the groups' risks of dying at any moment, among those still alive.
#   It is 1 if they are equal. **Cox's model** estimates it, and takes it to be constant over time.
# - Its **95% confidence interval** is the range of true values that fit the data. Intervals made in
#   this way hold the truth in 95% of studies.
# - The **P value**, here from the **log-rank test**, is the chance of a gap at least this large if
#   the groups were really alike. It is not the chance that they are alike.

# %%
lenz = ll.datasets.load_lenz().samples
by_regimen = ll.stats.compare_survival(lenz, lenz["regimen"])

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6.5, 4.2))
ll.stats.plot_survival(by_regimen, ax)
show(
    fig,
    caption="Lenz's patients by treatment, with 95% bands and the numbers at risk. The flat "
    "end of the R-CHOP curve rests on a handful of people.",
    alt="Two Kaplan-Meier curves. R-CHOP lies above CHOP. It is flat after five years, when few "
    "patients are still followed.",
)

# %%
ratio, low, high = by_regimen.hazard_ratios.loc["R-CHOP", ["ratio", "low", "high"]]
by_hand = kaplan_meier(lenz[lenz["regimen"] == "R-CHOP"]).query("time <= 5")["survival"].iloc[-1]

# %%
say(
    f"Five years after R-CHOP, {by_regimen.rates.at['R-CHOP', 'survival']:.1f}% are alive; our own "
    f"function gives {by_hand:.1%}. The hazard ratio against CHOP is {number(ratio)}, with an "
    f"interval of {number(low)} to {number(high)}. But these groups were treated in different "
    "years, and not by lot. Anything else that changed with the years is a **confounder**, and "
    "shares the credit."
)

# %% [markdown]
# ## Thousands of tests
#
# Which genes go with an early death? We split the patients of Rosenwald and others (2002) by
# whether they were alive at three years, leaving out the few who were censored sooner.
# A ***t* test** compares each feature's mean in the two groups.
# As a control we **shuffle** the outcomes, which breaks every real link.

# %%
cohort = ll.datasets.load_rosenwald()
known = cohort.samples.query("time >= 3 or event == 1")
X = cohort.expression.loc[known.index]
outcome = (known["time"] < 3).map({True: "died", False: "lived"})
shuffled = pd.Series(np.random.default_rng(seed).permutation(outcome), X.index)


def p_values(table, outcomes):
    return ll.stats.t_test(table, outcomes, ("died", "lived"))["p"]


p = pd.DataFrame({"Real": p_values(X, outcome), "Shuffled": p_values(X, shuffled)})

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(8, 3), sharey=True)
for ax, name in zip(axes, p, strict=True):
    ax.hist(p[name], np.linspace(0, 1, 21), color=GREY, rwidth=0.92)
    ax.axhline(len(p) / 20, color=INK, ls=":")
    ax.set(title=f"{name} outcomes", xlabel="P value")
axes[0].set_ylabel("Features")
show(
    fig,
    caption="One P value per feature. The dotted line is what chance gives on average.",
    alt="Two histograms. With real outcomes the first bar stands well above the dotted line. With "
    "shuffled outcomes all bars are near it.",
)

# %% [markdown]
# By chance alone, one test in twenty has P < 0.05. With thousands of tests, that is hundreds of
# false leads. There are two usual repairs, for $m$ tests.
#
# - **Bonferroni** asks for P < 0.05 / $m$. Then even one false lead is unlikely, but many true ones
#   are missed.
# - **Benjamini and Hochberg** limit the **false discovery rate (FDR)**, the expected share of the
#   list that is false. Sort the P values, and keep all up to the last rank $k$ with
#   $P_{(k)} \le \mathrm{FDR} \cdot k / m$.


# %%
def count_discoveries(column, fdr):
    ranks = np.arange(1, len(column) + 1)
    passes = np.sort(column) <= fdr * ranks / len(ranks)
    return ranks[passes].max(initial=0)


rules = {
    "P < 0.05": (p < 0.05).sum(),
    "FDR 10%": p.apply(count_discoveries, fdr=0.1),
    "Bonferroni": (p < 0.05 / len(p)).sum(),
}
found = pd.DataFrame(rules).rename_axis(columns="Features found")
found

# %%
say(
    f"With shuffled outcomes, the repairs cut {found.at['Shuffled', 'P < 0.05']} false leads to "
    f"{found.at['Shuffled', 'FDR 10%']} and {found.at['Shuffled', 'Bonferroni']}. With the real "
    f"ones, the FDR keeps a list of {found.at['Real', 'FDR 10%']}, where Bonferroni keeps "
    f"{found.at['Real', 'Bonferroni']}."
)

# %% [markdown]
# ## Cross-validation, and leakage
#
# A predictor must be judged on patients whom it hasn't seen. **Cross-validation** deals the
# patients into **folds**, and predicts each fold from a model trained on the others.
#
# Our predictor is simple. It takes the mean profile of those who died and of those who lived, and
# gives a new patient the outcome whose profile is nearer. We try it on Wright's genes, which were
# chosen without a look at survival.


# %%
def predict(training, training_outcomes, test):
    profiles = training.groupby(training_outcomes).mean()
    to_died = ((test - profiles.loc["died"]) ** 2).sum(axis=1)
    to_lived = ((test - profiles.loc["lived"]) ** 2).sum(axis=1)
    return np.where(to_died < to_lived, "died", "lived")


fold = np.arange(len(X)) % 5


def cross_validate(table, outcomes):
    correct = 0
    for held_out in range(5):
        training, test = table[fold != held_out], table[fold == held_out]
        predictions = predict(training, outcomes[training.index], test)
        correct += (predictions == outcomes[test.index]).sum()
    return 100 * correct / len(table)


wrights_genes = cohort.by_symbol().loc[X.index]
print(f"Real outcomes: {cross_validate(wrights_genes, outcome):.0f}% right")
print(f"Shuffled outcomes: {cross_validate(wrights_genes, shuffled):.0f}% right")

# %% [markdown]
# Shuffled outcomes can't be predicted, so a sound method gets about half of them right. It is
# tempting to do better by picking the genes that go best with the outcome, and then
# cross-validating as before. But the held-out patients would have helped to pick them, so their
# outcomes would **leak** into the training. Every step that learns from the data belongs inside
# the fold. In Exercises 5 and 6 you write that leak, see how much it flatters, and repair it.

# %% [markdown]
# ## Exercises
#
# ### Exercise 4: drop the censored
#
# Keep only those of Lenz's R-CHOP patients whose fate at five years is known: they died sooner, or
# were followed that long. What percentage of them lived five years? Give a whole number, and
# compare it with the Kaplan–Meier estimate.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
decided = lenz.query("regimen == 'R-CHOP' and (time >= 5 or event == 1)")
answer(
    100 * (decided["time"] >= 5).mean(),
    hint="Keep the R-CHOP rows with an event or a time of 5 or more, and count those who reach 5.",
    mistakes={100 * by_hand: "That is the Kaplan–Meier estimate, which keeps the censored."},
)

# %% [markdown] tags=["solution"]
# Far too low. A recent patient can enter this count only by dying. We took the same short cut with
# Rosenwald's patients above, where it does little harm, since nearly all were followed long enough.

# %% [markdown]
# ### Exercise 5: write the leak
#
# Use the `shuffled` outcomes. With `p_values`, pick the `n_genes` features of `X` that have the
# smallest P among all the patients. Then pass just those columns to `cross_validate`. What
# percentage of the patients does it get right? Give a whole number.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
picked_on_everyone = p_values(X, shuffled).nsmallest(n_genes).index
leaky = cross_validate(X[picked_on_everyone], shuffled)
answer(leaky, hint="Use the shuffled outcomes twice: to pick the features, and to cross-validate.")

# %% [markdown] tags=["solution"]
# There is nothing to predict, and no patient was in a training set when they were tested. Yet the
# score beats a coin's. Among thousands of features some fit any outcomes, the held-out included.

# %% [markdown]
# ### Exercise 6: repair it
#
# Copy `cross_validate`, and change it to pick the `n_genes` features inside the loop, from the
# training patients alone. Run it on all of `X`, with the `shuffled` outcomes. What percentage does
# it get right now? Give a whole number.


# %% [markdown] tags=["solution"]
# #### Solution


# %% tags=["solution"]
def cross_validate_honestly(table, outcomes):
    correct = 0
    for held_out in range(5):
        training, test = table[fold != held_out], table[fold == held_out]
        picked = p_values(training, outcomes[training.index]).nsmallest(n_genes).index
        predictions = predict(training[picked], outcomes[training.index], test[picked])
        correct += (predictions == outcomes[test.index]).sum()
    return 100 * correct / len(table)


honest = cross_validate_honestly(X, shuffled)
answer(
    honest,
    hint="Give `p_values` only the training rows, and use its features for training and test.",
    mistakes={leaky: "The held-out patients still help to pick the features."},
)

# %% tags=["solution"]
picked_on_everyone = p["Real"].nsmallest(n_genes).index
scores = pd.DataFrame(
    {
        "Picked on everyone": [cross_validate(X[picked_on_everyone], outcome), leaky],
        "Picked inside each fold": [cross_validate_honestly(X, outcome), honest],
    },
    index=["Real", "Shuffled"],
)
fig, ax = plt.subplots(figsize=(6.5, 3.4))
scores.plot.bar(ax=ax, color=[RED, GREEN], rot=0)
for bars in ax.containers:
    ax.bar_label(bars, fmt="%.0f", label_type="center", color="white", weight="bold")
ax.axhline(50, color=INK, ls=":", label="A coin")
ax.set(xlabel="Outcomes", ylabel="Held-out patients correct (%)", ylim=(0, 100))
ax.legend(loc="upper center", ncols=3, fontsize=9)
show(
    fig,
    caption="Predicting who is alive at three years, with and without a leak.",
    alt="Paired bars. With features picked on everyone, even shuffled outcomes are predicted well "
    "above fifty percent. With features picked inside each fold, they fall to a coin's level.",
)

# %% [markdown] tags=["solution"]
# With real outcomes, the leaky score would have looked like a discovery. A run on shuffled outcomes
# is the cheapest way to catch such a leak.

# %% [markdown]
# ### Exercise 7, a project: how far can chance go?
#
# Shuffle the outcomes 40 times, and each time count the features with P < 0.05. If the features
# were independent, that count would have a standard deviation of $\sqrt{m \cdot 0.05 \cdot 0.95}$.
# Is yours *larger* or *smaller*? Answer with one word. What does that mean for a paper that finds
# "more genes than chance would give"?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
rng = np.random.default_rng(seed)
counts = []
for _ in range(40):
    counts.append((p_values(X, rng.permutation(outcome)) < 0.05).sum())
spread, if_independent = np.std(counts, ddof=1), np.sqrt(len(p) * 0.05 * 0.95)
say(
    f"The counts run from {min(counts)} to {max(counts)}, with a standard deviation of "
    f"{spread:.0f} in the place of {if_independent:.0f}. Genes move in teams, so a whole team can "
    "be lucky at once. Judge a count against shuffles of the patients, and not against a formula."
)
answer(
    "larger" if spread > if_independent else "smaller",
    hint="Shuffle the outcomes, and not each feature: the features must keep their correlations.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
