# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     - NPCluster_dlbcl.rda
#     - DLBCL_dataLym.rda
#     parameters:
#       fdr: 0.01
#       n_folds: 5
#       n_jobs: 1
#       n_repeats: 3
#       seed: 0
#     second_values:
#       fdr: 1.0e-05
#       n_folds: 3
#       n_repeats: 1
#       seed: 1
# ---

# %% [markdown]
# # Three methods against the clinic's index
#
# Now a rule from Su's paper joins the predictor and the map. We see whether the three pick the same
# genes and sort the patients alike. Then comes the test that none of the papers made: does any of
# them foretell survival better than the International Prognostic Index (IPI) alone, in patients
# whom it has never seen?
#
# *The calls are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
fdr = 0.01  # For the long list: the looser of the two in Su's paper.
n_folds = 5
n_repeats = 3
seed = 0
n_jobs = 1

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import RepeatedStratifiedKFold

import lymphlib as ll
from lymphlib import mixture
from lymphlib import portraits as lp
from lymphlib.book import answer, say, show
from lymphlib.stats.concordance import concordance_gains, held_out_risks, plot_gains
from lymphlib.style import GREY, SUBTYPE_COLOURS

ll.style.use()

# %% [markdown]
# ## One recipe for each method
#
# Of our cohorts, only Rosenwald's has both expression and the IPI. **Su's mixture can't take
# part**, since it needs the dogs. We use the rule that [its paper](../su2013/index.md) compares it
# with: a long list of all the genes that differ between the human subtypes, and then k-means.

# %%
cohort = ll.datasets.load_rosenwald(labels=True, annotation=True)
X, samples = cohort.expression, cohort.samples
symbols, published = cohort.features["symbol"], samples["subtype"]

# %% [markdown]
# Each function below learns from the `training` patients alone, and then describes everyone. It
# gives a **group**, as its paper does, and the **score** that lies behind the group. The predictor
# selects its genes afresh. We leave out its filter on signatures, since those were defined on these
# very patients.


# %%
def wright(training):
    labelled = training[published[training] != "Type III"]
    genes = symbols.fillna(cohort.features["unigene"])
    model = ll.LinearPredictor(27, p_threshold=0.001, top_variance=1 / 3, genes=genes)
    calls = model.fit(X.loc[labelled], published).call(X)
    return calls["call"], calls["score"], model.weights_.index


def su(training):
    labelled = training[published[training] != "Type III"]
    tests = ll.stats.t_test(X.loc[labelled], published)
    chosen = X.loc[:, false_discovery_control(tests["p"]) <= fdr]
    model = mixture.KMeansClassifier(random_state=seed).fit(chosen.loc[labelled], published)
    score = chosen @ (model.centroids_.loc["ABC"] - model.centroids_.loc["GCB"])
    return pd.Series(model.predict(chosen), X.index), score, chosen.columns


def hopp(training):
    normalised = lp.Normaliser().fit(X.loc[training]).transform(X)
    som = ll.SOM(size=50).fit(normalised.loc[training])
    portraits = som.transform(normalised)
    spots = lp.find_spots(som, portraits.loc[training])
    prototypes = lp.choose_prototypes(spots, 4)
    subtypes = lp.find_subtypes(portraits.loc[training], spots, prototypes, n_resamples=1)
    profiles = portraits.T.groupby(spots.nodes).mean().T
    return subtypes.centroids.assign(portraits)["subtype"], profiles[prototypes], (som, spots)


# %% [markdown]
# ## The same genes?
#
# First we let all three see every patient. The map makes a common ground, on which we can place the
# genes that the other two choose.

# %%
wright_call, wright_score, wright_features = wright(X.index)
su_call, su_score, su_features = su(X.index)
hopp_subtype, _, (som, spots) = hopp(X.index)

lean = ll.stats.t_test(X, published)["t"].gt(0).map({True: "ABC", False: "GCB"})

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(8.5, 4.8), sharey=True)
panels = {"The predictor": wright_features, "The long list": su_features}
rng = np.random.default_rng(seed)
for ax, (title, features) in zip(axes, panels.items(), strict=True):
    for (name, nodes), marker in zip(som.nodes_[features].groupby(lean), "o^", strict=True):
        row, column = np.divmod(nodes.to_numpy(), som.size) + rng.uniform(
            -0.5, 0.5, (2, len(nodes))
        )
        look = {"color": SUBTYPE_COLOURS[name], "ms": 3.5, "mew": 0, "alpha": 0.8, "clip_on": False}
        ax.plot(column, row, marker, label=f"Higher in {name}", **look)
    lp.outline_spots(spots, ax, only=list(spots.shown.columns[spots.shown.mean() >= 0.05]))
    ax.set(title=f"{title}: {len(features)} features", xlabel="Map column")
    ax.spines[:].set(visible=True, color=GREY)
axes[0].set_ylabel("Map row")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
show(
    fig,
    caption="Two gene lists on one map, with its frequent spots.",
    alt="On the left, points gather in two small regions. On the right, many more points crowd "
    "into the same regions, and others are scattered far from them.",
)

# %%
in_both = wright_features.intersection(su_features)
say(
    f"The long list has {len(su_features):,} features, among them {len(in_both)} of the "
    f"predictor's {len(wright_features)}. The predictor's lie on "
    f"{som.nodes_[wright_features].nunique()} nodes of the map, and the long list's on "
    f"{som.nodes_[su_features].nunique()}."
)

# %% [markdown]
# ## The same patients?
#
# Different genes may still give the same groups. The table has the adjusted Rand index of each
# pair of groupings. The IPI is there too, as the one opinion that owes nothing to the array.

# %%
groupings = pd.DataFrame(
    {"Predictor": wright_call, "Long list": su_call, "Map": hopp_subtype, "IPI": samples["ipi"]}
)
groupings = groupings.dropna()
rand = pd.DataFrame(index=groupings.columns, columns=groupings.columns, dtype=float)
for first in groupings:
    for second in groupings:
        rand.loc[first, second] = adjusted_rand_score(groupings[first], groupings[second])
rand.round(2) + 0.0  # Adding zero turns -0.00 into 0.00.

# %%
called = wright_call != "Unclassified"
assert rand["IPI"].drop("IPI").abs().max() < 0.1

# %%
say(
    f"Where the predictor makes a call, the long list agrees for "
    f"{(su_call == wright_call)[called].mean():.0%}, and their scores have a correlation of "
    f"{wright_score.corr(su_score):.2f}. None of the three has much to do with the IPI. That is "
    "hopeful, since only a marker that differs from the IPI can add to it."
)

# %% [markdown]
# ## A fair contest
#
# We judge a risk score by its **concordance**. Take two patients of whom we know who died first.
# Did the score rank them rightly? A coin gets 50% of such pairs, and a tie counts as a half.
#
# The patients are dealt into folds. For each fold we:
#
# 1. learn everything again without it: gene lists, normalisation, map, spots and subtypes;
# 2. fit Cox models, also without it: the IPI alone, and the IPI with each marker;
# 3. score the fold's patients, and compare them in pairs.
#
# One deal can be lucky, so we deal several times. Random numbers enter as a control, and should
# gain nothing.


# %%
def indicators(groups):
    return pd.get_dummies(groups, drop_first=True).rename(columns=str)


patients = samples.dropna(subset="ipi")
ipi = indicators(patients["ipi"])
noise = pd.Series(np.random.default_rng(seed).normal(size=len(X)), X.index)


def score_fold(held_out):
    training = X.index.drop(held_out)
    markers = {}
    for name, method in {"Predictor": wright, "Long list": su, "Map": hopp}.items():
        group, score, _ = method(training)
        markers[f"{name}: group"] = indicators(group)
        markers[f"{name}: score"] = score
    markers["Random numbers"] = noise
    return held_out_risks(patients, ipi, markers, held_out)


dealer = RepeatedStratifiedKFold(n_splits=n_folds, n_repeats=n_repeats, random_state=seed)
folds = [patients.index[rows] for _, rows in dealer.split(patients, patients["event"])]
risks = ll.stats.parallel_map(score_fold, folds, label="Folds", n_jobs=n_jobs)
gains = concordance_gains(patients, risks, random_state=seed)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.4))
plot_gains(gains, ax).set_ylabel("Added to the IPI")
show(
    fig,
    caption="What each marker adds to the IPI in held-out patients, with 95% intervals. The map's "
    "score is the profiles of its four prototype spots.",
    alt="The six real markers gain a few points at most, with wide intervals that overlap and "
    "begin near zero. Random numbers gain nothing.",
)

# %%
real = gains.drop(index=["baseline", "Random numbers"])
best = real["gain"].idxmax()
gain, low, high = gains.loc[best, ["gain", "low", "high"]]

# %%
say(
    f"Among these {len(patients)} patients, the IPI alone ranks "
    f"{gains.at['baseline', 'concordance']:.0f}% of the pairs rightly. The markers add "
    f"{real['gain'].min():.1f} to {gain:.1f} points. The largest gain is that of *{best}*, with an "
    f"interval of {low:.1f} to {high:.1f}. Does that rank the methods? To compare two "
    "models we need the interval of their difference, on the same patients."
)

# %%
scores = ["Predictor: score", "Long list: score", "Map: score"]
over_predictor = concordance_gains(patients, [fold[scores] for fold in risks], random_state=seed)
over_predictor.round(1)

# %%
rivals = over_predictor.iloc[1:]
apart = rivals.index[(rivals["low"] > 0) | (rivals["high"] < 0)]
if apart.empty:
    say("Both intervals include zero, so **this cohort can't rank the methods**.")
else:
    say(
        f"The interval of *{' and '.join(apart)}* excludes zero. But we looked at several, and "
        "they may be too narrow (see below), so that is weak evidence for a ranking."
    )
say(f"Against the IPI alone, {(real['low'] > 0).sum()} of the {len(real)} gains are clear of zero.")

# %% [markdown]
# [Wright's chapter](../wright2003/index.md) found a clear hazard ratio for ABC, given the IPI. A
# small gain here is no contradiction. A hazard ratio says that two groups differ on average.
# Concordance asks how often knowing the group puts two patients in the right order, and even a real
# difference moves it only a little.
#
# ## Limits
#
# - The intervals resample the patients, but take the fitted models as given. So they may be too
#   narrow. We also looked at several, and one that just clears zero is weak evidence.
# - Two steps came before our folds. The published subtypes, which train the predictor and the
#   long list, came from clustering all patients. So did the filling of gaps in the arrays.
# - The IPI here has only three levels, which makes it easier to improve on.
#
# ## Exercises
#
# ### Exercise 3: concordance by hand
#
# Four patients have risks of 3, 1, 2 and 0. The first two died after one and two years, the third
# was last seen alive after three, and the fourth died after four. What is the concordance, as a
# whole percentage?

# %% [markdown] tags=["solution"]
# #### Solution

# %% [markdown] tags=["solution"]
# The last two can't be ordered, which leaves five pairs. Only the second patient against the third
# is ranked wrongly.

# %% tags=["solution"]
four = pd.DataFrame({"time": [1, 2, 3, 4], "event": [1, 1, 0, 1], "risk": [3, 1, 2, 0]})
answer(
    concordance_gains(four, [four[["risk"]]]).at["risk", "concordance"],
    hint="List the pairs in which you know who died first. The higher risk should die first.",
    mistakes={100 * 4 / 6: "One of the six pairs can't be ordered, and doesn't count."},
)

# %% [markdown]
# ### Exercise 4: marking your own homework
#
# Fit one Cox model to all of `patients`, with `ipi` and the profile of every spot in `spots` that
# at least 2% of the patients show (`spots.shown`). Score the same patients with it. What is the
# concordance, as a whole percentage? Why is it not to be believed?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
covariates = ipi.join(spots.profiles.loc[:, spots.shown.mean() >= 0.02])
risk = covariates.astype(float) @ np.log(ll.stats.cox_regression(patients, covariates)["ratio"])
own_marks = concordance_gains(patients, [risk.to_frame()], n_resamples=1)["concordance"].item()
answer(own_marks, hint="A patient's risk is their covariates, weighted by the log hazard ratios.")

# %% tags=["solution"]
say(
    f"The best held-out score above was {gains['concordance'].max():.0f}%. Here each weight was "
    "tuned to these very deaths, so each further spot tends to help, even one of pure noise."
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
