# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     parameters:
#       n_cohorts: 10
#       seed: 0
#     second_values:
#       n_cohorts: 3
#       seed: 1
# ---

# %% [markdown]
# # Beyond the paper: two ways to be confidently wrong
#
# A method is understood when you can break it. The first break lies in the paper's own step of
# matching platforms. The second is a mistake that the paper avoided, and many others have made.
#
# *The calls are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_cohorts = 10  # Draws for each kind of cohort.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_score

import lymphlib as ll
from lymphlib.book import say, show
from lymphlib.style import SUBTYPE_COLOURS

ll.style.use()

# %% [markdown]
# ## A cohort of one subtype
#
# Matching gives every gene the mean that it has in Rosenwald's cohort. That is right if the new
# cohort has the same mix of subtypes. But suppose that a trial enrols only ABC patients. Matching
# makes their average tumour look like an average *mixed* tumour. What happens to the half that lie
# below that average?

# %%
cohort = ll.datasets.load_rosenwald(labels=True)
X, subtype = cohort.by_symbol(), cohort.samples["subtype"]
model = ll.LinearPredictor().fit(X[subtype != "Type III"], subtype)


def papers_method(new):
    return model.call(ll.predictor.match_moments(new, X))


only_abc = X[subtype == "ABC"]
before, after = model.call(only_abc), papers_method(only_abc)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(7, 4.2), sharex=True, sharey=True)
bins = np.linspace(*model.call(X)["score"].agg(["min", "max"]) * 1.02, 36)
for ax, calls, title in zip(axes, [before, after], ["As measured", "After matching"], strict=True):
    names = ["GCB", "Unclassified", "ABC"]
    scores = [calls.loc[calls["call"] == name, "score"] for name in names]
    ax.hist(scores, bins, stacked=True, color=[SUBTYPE_COLOURS[n] for n in names], label=names)
    ax.set(title=title, ylabel="ABC patients")
axes[0].legend(title="Called", loc="upper left")
axes[1].set_xlabel("Linear predictor score")
show(
    fig,
    caption="Rosenwald's ABC patients, before and after the paper's matching is applied to them "
    "alone.",
    alt="Two histograms. Before matching nearly all patients are called ABC. After it the "
    "histogram has moved left, and a large part is called GCB.",
)

# %%
say(
    f"Of {len(only_abc)} ABC patients, {(after['call'] == 'GCB').sum()} are now called GCB with at "
    "least 90% certainty. Nothing in the output looks wrong."
)

# %% [markdown]
# ## What gives it away
#
# Standardising erases each gene's mean, but two traces of the mix remain.
#
# 1. **The spread of the scores.** In a mixed cohort the genes rise and fall together, because all
#    follow the subtype. In a pure cohort they are nearly independent, and a sum of independent
#    terms spreads less.
# 2. **The shape of the scores.** They form two humps, whose sizes are the two subtypes' shares.
#
# `call_cell_of_origin` uses the first to refuse. The spread must be nearer to a mixed cohort's than
# to a pure one's, and beyond chance for that many patients and genes.

# %%
try:
    ll.call_cell_of_origin(only_abc)
except ll.InputError as refusal:
    say(f"> {refusal}")
else:
    raise AssertionError("A cohort of one subtype was called.")

# %% [markdown]
# It uses the second to estimate the mix. It matches the genes to a cohort of *that* mix, and
# averages the probabilities over all mixes that the data allow. To compare it with the paper's
# method, we draw cohorts of 60 real patients with a chosen share of ABC, and count the confident
# calls that contradict the published label.


# %%
def percent_wrong(calls):
    opposite = subtype[calls.index].map({"ABC": "GCB", "GCB": "ABC"})
    return 100 * (calls["call"] == opposite).mean()


rng = np.random.default_rng(seed)
results = []
for n_abc in range(0, 61, 6):
    for _ in range(n_cohorts):
        abc = X[subtype == "ABC"].sample(n_abc, random_state=rng)
        gcb = X[subtype == "GCB"].sample(60 - n_abc, random_state=rng)
        new = pd.concat([abc, gcb])
        try:
            ours = percent_wrong(ll.call_cell_of_origin(new))
        except ll.InputError:
            ours = np.nan
        paper = percent_wrong(papers_method(new))
        results.append({"abc": 100 * n_abc / 60, "paper": paper, "ours": ours})
by_mix = pd.DataFrame(results).groupby("abc")

# %% tags=["hide-input"]
wrong = by_mix.mean()
refused = 100 * (1 - by_mix["ours"].count() / by_mix.size())
fig, (upper, lower) = plt.subplots(2, figsize=(7, 4.8), height_ratios=[3, 1], sharex=True)
upper.plot(wrong["paper"], "o-", color=ll.style.RED, label="The paper's matching")
upper.plot(wrong["ours"], "s-", color=ll.style.GREEN, label="call_cell_of_origin, where it answers")
upper.set_ylabel("Confidently wrong (%)")
fig.legend(loc="outside upper center", ncols=2)
lower.bar(refused.index, refused, 4, color=ll.style.GREEN)
lower.set(xlabel="Share of ABC in the cohort (%)", ylabel="Refused (%)")
show(
    fig,
    caption="Cohorts of 60 drawn from Rosenwald's patients, with all of the genes.",
    alt="The paper's error forms a U that climbs steeply toward pure cohorts. Ours stays low, and "
    "bars show that it refuses at both ends.",
)

# %%
paper = wrong["paper"]
say(
    f"The paper's method gets {paper[40]:.0f}% wrong at 40% ABC, near Rosenwald's own mix, "
    f"but {paper[0]:.0f}% with no ABC and {paper[100]:.0f}% with no GCB. Ours refuses "
    f"{refused[[0, 100]].mean():.0f}% of the pure cohorts. Where it answers, its worst average is "
    f"{wrong['ours'].max():.0f}% wrong."
)

# %% [markdown]
# These are the patients on whom the model was fitted, so the picture flatters us. And a guard has a
# second error: it can turn an ordinary cohort away. [The manual](../your_data/classify.md) gives
# both rates, on other cohorts too. The fewer the patients and the genes, the harder it is for a
# mixed cohort to prove that it is mixed.
#
# The cure for a pure cohort, or a single patient, is a **reference**: a mixed cohort from the same
# laboratory, which sets the scale.

# %%
reference = X[cohort.samples["set"] == "Training"]
new_patients = only_abc.drop(index=reference.index, errors="ignore")
ll.call_cell_of_origin(new_patients, reference)["call"].value_counts().to_frame("ABC patients").T

# %% [markdown]
# A reference brings a trap of its own. If the new patients were measured in another way, each gene
# is shifted by its own amount, and the shifts add up to a false subtype. A shift that is the same
# for all genes can be taken out, and `call_cell_of_origin` does so for every sample. Other shifts
# it can only notice, and refuse. Here we **simulate** some.

# %%
shifted = new_patients + np.random.default_rng(seed).normal(0, 1.5, X.shape[1])
try:
    ll.call_cell_of_origin(shifted, reference)
except ll.InputError as refusal:
    say(f"> {refusal}")
else:
    say("This time the shifts were too small to be noticed.")

# %% [markdown]
# ## A splendid predictor of nothing
#
# Now the second break. These data are **simulated noise**: random numbers, with labels that have
# nothing to do with them. No honest method can beat a coin.
#
# Here is a recipe that sounds careful: pick the best genes, then test a predictor on them by
# five-fold cross-validation. Beside it is the paper's way, which picks genes afresh in every fold.
# One data set can be lucky under either recipe, so we average over several.

# %%
rng = np.random.default_rng(seed)
labels = np.repeat(["ABC", "GCB"], 50)
results = []
for _ in range(n_cohorts):
    noise = rng.normal(size=(100, 2000))
    for n_genes in [1, 5, 20, 50, 100]:
        predictor = ll.LinearPredictor(n_genes)

        # The leak: every sample helps to pick the genes, and only then is held out.
        best = predictor.fit(noise, labels).weights_.index
        leaky = cross_val_score(predictor, noise[:, best], labels, cv=5).mean()

        # No leak: `cross_val_score` fits afresh in each fold, and fitting picks the genes.
        honest = cross_val_score(predictor, noise, labels, cv=5).mean()
        results.append({"genes": n_genes, "leaky": 1 - leaky, "honest": 1 - honest})

errors = pd.DataFrame(results).groupby("genes").mean()
leaky, honest = errors["leaky"], errors["honest"]

# %% tags=["hide-input"]
fig, ax = plt.subplots()
ax.plot(100 * honest, "o-", color=ll.style.GREEN, label="Genes selected inside each fold")
ax.plot(100 * leaky, "s-", color=ll.style.RED, label="Genes selected once, on everyone")
ax.axhline(50, color="black", linestyle=":", label="A coin")
ax.set(xlabel="Number of genes", ylabel="Cross-validated error (%)", ylim=(-2, 100))
ax.legend(loc="upper right")
show(
    fig,
    caption="Simulated noise. Selecting genes before cross-validation makes nothing look like a "
    "near-perfect predictor.",
    alt="One error curve stays near fifty percent. The other falls to zero as genes are added.",
)

# %%
say(
    f"With {leaky.index[-1]} genes, the leaky recipe errs for {leaky.iloc[-1]:.0%} of the samples "
    f"and the honest one for {honest.iloc[-1]:.0%}. Of thousands of genes, some match any labels "
    "by luck, and the held-out sample had already helped to find them. Whatever looks at the "
    "labels belongs inside the fold. "
    "[The primer](../primer/03_survival_tests_and_leakage.ipynb) has you write such a leak on real "
    "patients, and repair it."
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 7, a project: design a cheaper test
#
# A clinical assay pays for each gene. Using only Rosenwald's training patients and the genes in
# `X`, choose panels of 2 to 12 genes. Plot how many validation patients each calls correctly, calls
# wrongly and leaves unclassified. Which panel would you propose, and what would you want to see
# before anyone used it?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
labelled = subtype != "Type III"
is_training = cohort.samples["set"] == "Training"
outcomes = {}
for size in range(2, 13):
    panel = ll.LinearPredictor(size).fit(X[labelled & is_training], subtype)
    calls = panel.call(X[labelled & ~is_training])
    unsure, errors = 100 * (calls["call"] == "Unclassified").mean(), percent_wrong(calls)
    outcomes[size] = {"Correct": 100 - unsure - errors, "Wrong": errors, "Unclassified": unsure}

fig, ax = plt.subplots()
pd.DataFrame(outcomes).T.plot(ax=ax, marker="o", xlabel="Genes", ylabel="Validation patients (%)")
show(
    fig,
    caption="Small panels on the validation patients.",
    alt="As genes are added, correct calls rise and unclassified patients fall. Wrong calls stay "
    "near zero.",
)

# %% tags=["solution"]
smallest, largest = outcomes[2], outcomes[12]
say(
    f"Two genes leave {smallest['Unclassified']:.0f}% unclassified and call "
    f"{smallest['Wrong']:.0f}% wrongly. With twelve, the figures are "
    f"{largest['Unclassified']:.0f}% and {largest['Wrong']:.0f}%. "
    "But these curves are optimistic: the paper chose its genes on patients who overlap our "
    "validation set, and choosing a size from this plot uses that set once more. A panel needs a "
    "new cohort, on the assay itself."
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
