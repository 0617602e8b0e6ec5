# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - dlbclass_699_163drivers.tsv
#     - dlbclass_tableS1_merged.tsv
#     parameters:
#       n_folds: 5
#       n_repeats: 3
#       seed: 0
#     second_values:
#       n_folds: 3
#       n_repeats: 1
#       seed: 1
# ---

# %% [markdown]
# # Trees, and what today's classifications kept
#
# Jiang's trees need copy number, and the other three methods need expression. **No cohort in this
# book has both.** So we can't set a patient's branch beside their portrait. We have one bridge: the
# DLBclass tumours come with a published cell of origin. Through it the trees meet the rest, and all
# four meet the genetic classifications of today.
#
# *The classes are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_folds = 5
n_repeats = 3
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold

import lymphlib as ll
from lymphlib.book import answer, say, show
from lymphlib.stats.concordance import concordance_gains, held_out_risks, plot_gains
from lymphlib.style import SUBTYPE_COLOURS

ll.style.use()

# %% [markdown]
# ## Branches and the cell of origin
#
# We take the paper's events that this cohort has. Here the tree supplies the groups, so that we can
# later learn them without the test patients. Each branch from the root is named after its commonest
# event, and a tumour goes to the branch of which it has the most events.
# [Jiang's chapter](../jiang2007/index.md) shows that these branches shift when the tumours are
# resampled or more arms are added, so take them as one grouping among several.

# %%
cohort = ll.datasets.load_dlbclass()
samples, drivers = cohort.samples, ll.io.events_from_table(cohort.drivers)
events = drivers[["+18q", "+3q", "+18p", "-6q", "+6p", "-17p", "+13q"]]
origin = samples["subtype"].rename("cell of origin")

tree = ll.branching_tree(events)
branch = tree.assign().rename("branch")
tree.groups()

# %%
pd.crosstab(branch, origin)

# %%
known = origin.notna()
is_abc = (origin == "ABC")[known]

# %%
say(
    f"The +18q branch is {is_abc[branch == '+18q'].mean():.0%} ABC, against "
    f"{is_abc[branch != '+18q'].mean():.0%} for the rest. So we would expect its tumours to show "
    "the ABC spots of the map, though we can't look. The link is loose: it holds only "
    f"{(branch[origin == 'ABC'] == '+18q').mean():.0%} of the ABC tumours, and the adjusted Rand "
    f"index of the two groupings is {adjusted_rand_score(branch[known], origin[known]):.2f}."
)

# %% [markdown]
# ## Two modern classifications
#
# Both read a tumour's DNA, and not its RNA: mutations, copy numbers and translocations.
#
# - **LymphGen**, from 2020, gives the probability of each of several genetic subtypes, by Bayes'
#   rule. A tumour may have more than one, which we call *composite*, or none, which is *Other*.
# - **DLBclass**, from 2025, is a neural network. It puts every tumour in one of five classes, C1 to
#   C5, and states its confidence.
#
# We use the published labels. If the old ideas live on, the classes should differ in their cell of
# origin, and in Jiang's events.

# %%
lymphgen = samples["lymphgen"].mask(samples["lymphgen"].str.contains("/"), "Composite")
classes = {"DLBclass": samples["dlbclass"], "LymphGen": lymphgen}
pd.crosstab(classes["DLBclass"], lymphgen)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(9, 5.6), height_ratios=[5, 8], sharex="col", sharey="row")
for (left, right), (title, labels) in zip(axes, classes.items(), strict=True):
    shares = 100 * pd.crosstab(labels, origin, normalize="index")[["ABC", "Unclassified", "GCB"]]
    shares = shares.sort_values("ABC", ascending=False)
    frequency = 100 * events.groupby(labels).mean().loc[shares.index]
    shares.plot.barh(stacked=True, color=SUBTYPE_COLOURS, width=0.8, legend=False, ax=left)
    right.imshow(frequency, cmap="Greys", vmin=0, vmax=100, aspect="auto")
    for (row, column), value in np.ndenumerate(frequency):
        colour = "white" if value > 55 else "black"
        right.text(column, row, f"{value:.0f}", ha="center", va="center", color=colour)
    left.set(ylabel=title, xlim=(0, 100), xlabel="Cell of origin, where known (%)")
right.set_xticks(range(events.shape[1]), events.columns.str.replace("-", "−"))
right.set_xlabel("Tumours with each of Jiang's events (%)")
fig.legend(*left.get_legend_handles_labels(), loc="outside upper left", ncols=3)
show(
    fig,
    caption="Today's classes by cell of origin (left) and by Jiang's events (right).",
    alt="C5, MCD and N1 are nearly all ABC, and rich in gains of 18q and 3q. C3 and EZB are nearly "
    "all GCB, with few of the events. C2 and A53 have many events, above all the loss of 17p.",
)

# %%
is_named = ~lymphgen.isin(["Other", "Composite"])
partners = pd.crosstab(classes["DLBclass"][is_named], lymphgen[is_named]).idxmax(axis=1)
agree = (classes["DLBclass"].map(partners) == lymphgen)[is_named].mean()
pairs = ", ".join(f"{name} with {partner}" for name, partner in partners.items())
say(f"Where LymphGen names one subtype, the two systems pair up for {agree:.0%}: {pairs}.")

# %% [markdown]
# Wright's poles survive as the two ends, C5 and C3. Between them lie classes that draw on both
# subtypes, and C1 and BN2 are rich in the tumours that expression left unclassified. Jiang's +18q
# branch is common in C5. But C2 is rich in *both* branches: its mark is many changes, and not one
# path.
#
# The two halves of the figure are not equally good evidence. The cell of origin comes from another
# assay. But the events are among the classifiers' own inputs, so their side shows what the classes
# are made of, and confirms nothing.
#
# ## How much was already known?
#
# Suppose that we had only the tools of 2007. How often could we name a tumour's DLBclass class? We
# cross-validate a logistic regression on the cell of origin, on the events, and on both.

# %%
target = classes["DLBclass"][known]
old_tools = {"Cell of origin": pd.get_dummies(origin[known]), "Jiang's events": events[known]}
old_tools["Both"] = pd.concat(old_tools.values(), axis=1)
splits = list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(target, target))


def guess_classes(table):
    guesses = pd.Series("", table.index)
    for training, test in splits:
        model = LogisticRegression().fit(table.iloc[training], target.iloc[training])
        guesses.iloc[test] = model.predict(table.iloc[test])
    return guesses


right = pd.DataFrame({name: guess_classes(table) == target for name, table in old_tools.items()})
found = 100 * right.groupby(target).mean().T.assign(All=right.mean())
found.round().astype(int).rename_axis(columns="Named rightly (%)")

# %%
low, high = ll.stats.proportion_interval(right["Both"].sum(), len(right))

# %%
say(
    f"Together they name {found.at['Both', 'All']:.0f}% ({low:.0f} to {high:.0f}), where always "
    f"guessing the commonest class gets {target.value_counts(normalize=True).max():.0%}. They do "
    f"worst on {found.loc['Both'].idxmin()}, with {found.loc['Both'].min():.0f}%. It took "
    "sequencing to see that class."
)

# %% [markdown]
# ## What adds to the IPI?
#
# We repeat the last notebook's contest on patients who had R-CHOP or the like. The IPI is now the
# full count of points. The tree is learnt afresh for each fold. LymphGen's rare subtypes are too
# small for a Cox model, and join *Other*. The patients come from two studies, and
# [the next notebook](04_other_patients.ipynb) shows that the cell of origin matters more in one.

# %%
patients = samples[samples["r_chop"].fillna(False)].dropna(subset=["time", "ipi", "subtype"])
ipi = patients[["ipi"]]


def indicators(groups):
    return pd.get_dummies(groups[patients.index], drop_first=True)


sizes = lymphgen[patients.index].value_counts()
common = lymphgen.where(lymphgen.isin(sizes.index[sizes >= 20]), "Other")
given = {"Cell of origin": origin, "LymphGen": common, "DLBclass": classes["DLBclass"]}


def score_fold(held_out):
    learnt = ll.branching_tree(events.drop(index=held_out)).assign(events)
    markers = {"Branch": indicators(learnt)}
    for name, groups in given.items():
        markers[name] = indicators(groups)
    return held_out_risks(patients, ipi, markers, held_out)


dealer = RepeatedStratifiedKFold(n_splits=n_folds, n_repeats=n_repeats, random_state=seed)
folds = [patients.index[rows] for _, rows in dealer.split(patients, patients["event"])]
risks = ll.stats.parallel_map(score_fold, folds, label="Folds")
gains = concordance_gains(patients, risks, random_state=seed)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 2.5))
plot_gains(gains, ax).set_ylabel("Added to the IPI")
show(
    fig,
    caption="What each grouping adds to the IPI in held-out patients, with 95% intervals.",
    alt="Four gains, all near zero, with intervals that cross it.",
)

# %%
added = gains.drop(index="baseline")

# %%
say(
    f"Among these {len(patients)} patients, the IPI alone ranks "
    f"{gains.at['baseline', 'concordance']:.0f}% of the pairs rightly. The best grouping adds "
    f"{added['gain'].max():.1f} points, and {(added['low'] <= 0).sum()} of the {len(added)} "
    f"intervals include zero. None reaches above {added['high'].max():.1f} points. "
    "Don't read this against the last notebook's figure: the patients, the treatment and "
    "the IPI's detail all differ."
)

# %% [markdown]
# Only the tree and the Cox weights are held out here. LymphGen and DLBclass were themselves built
# on many of these tumours, which may flatter them. And they were built to find shared mechanisms
# that a drug might attack, which a test of prognosis doesn't measure.
#
# ## What was kept
#
# - **Of Wright 2003,** the most. ABC and GCB are still the poles. Both systems give a probability
#   for each patient, and LymphGen, like the predictor, may decline to make a call. What went is the
#   idea of just two diseases.
# - **Of Jiang 2007,** the idea that changes which occur together define a class, and one such
#   group: +18q with +3q. What went are the arrows, and whole arms as the only evidence.
# - **Of Hopp 2013,** a way of working. C1 to C5 were also found without labels, by consensus
#   clustering. The map itself plays no part.
# - **Of Su 2013,** nothing that we can trace. Neither system uses a second species.
#
# The first two rest on the figure of the classes. The last two compare methods only: without
# expression, we can't ask which spots a modern class shows. And a likeness of
# ideas is not a claim that one paper led to another.
#
# ## Exercises
#
# ### Exercise 5: expressed, and mutated
#
# A few of Wright's genes, listed by `ll.datasets.load_wright_genes()`, are also columns of
# `drivers`, where they count mutations. Which has the largest gap, in percentage points, between
# the shares of ABC and of GCB tumours in which it is mutated? Give its symbol. Then see whether it
# is mutated more in the subtype that expresses it more.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
higher_in = ll.datasets.load_wright_genes()["higher_in"]
mutated = 100 * drivers.filter(higher_in.index).groupby(origin).mean().T[["ABC", "GCB"]]
mutated.round().astype(int).assign(expressed_more_in=higher_in).rename_axis(columns="Mutated (%)")

# %% tags=["solution"]
gene = (mutated["ABC"] - mutated["GCB"]).abs().idxmax()
assert higher_in[gene] == mutated.loc[gene].idxmax() == "ABC"
answer(gene, hint="Compare the shares by subtracting them, and not by dividing.")

# %% [markdown] tags=["solution"]
# Yes: it is both expressed more and mutated more in ABC. That doesn't say which is the cause. The
# enzyme that mutates antibody genes also strays onto other genes that are in heavy use.

# %% [markdown]
# ### Exercise 6, a project: your own classes
#
# Fit a branching to the 20 commonest drivers of any kind, and give each tumour a branch. Compare
# the branches with DLBclass by the adjusted Rand index. Do they agree *better* or *worse* than the
# branches of Jiang's events? Answer with one word. Then try other numbers of drivers. What would
# you need before you called your best tree a classification?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
commonest = drivers[drivers.sum().nlargest(20).index]
wider = ll.branching_tree(commonest).assign()
old = adjusted_rand_score(classes["DLBclass"], branch)
new = adjusted_rand_score(classes["DLBclass"], wider)
say(
    f"The index goes from {old:.2f} to {new:.2f}. But DLBclass was built from this same table, and "
    "each further try is tuned to it. A classification needs to recur in other tumours, and to "
    "tell us something that it wasn't built from."
)
answer(
    "better" if new > old else "worse",
    hint="Take the 20 columns of `drivers` with the largest sums. A larger index is better.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
