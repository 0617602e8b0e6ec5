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
#       n_parts: 5
#       n_shuffles: 19
#       seed: 0
#     second_values:
#       n_parts: 4
#       n_shuffles: 3
#       seed: 1
# ---

# %% [markdown]
# # Today's answer: genetic classes
#
# The paper asked whether lymphomas fall into kinds by their genetic changes, and read the branches
# of its trees as those kinds.
# The field's answer today is yes, but it came from clustering the tumours, and not from trees.
# Chapuy and others (2018) found five clusters, C1 to C5, and DLBclass gives one of them to each of
# our tumours.
#
# Would a tree have found these classes? We hold its branches against them, beside the method by
# which they were found. The paper made no claim about them, so nothing here gives a verdict.
#
# *The classes are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_parts = 5  # As many as there are published classes.
n_shuffles = 19
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_rand_score

import lymphlib as ll
from lymphlib.book import answer, say, show

ll.style.use()
cohort = ll.datasets.load_dlbclass()
drivers = ll.io.events_from_table(cohort.drivers)
classes = cohort.samples["dlbclass"]

# %% [markdown]
# ## Two ways to sort tumours
#
# A **tree** sorts the events into branches.
# We then give each tumour to the branch of which it has the most events.
# Every branch counts here, as in the paper, whether or not its edges pass a test.
#
# **Non-negative matrix factorisation** (NMF; Lee and Seung, 1999) writes the table $X$ of tumours
# by events as a product of two thin tables with no negative entry:
#
# $$X \approx W H.$$
#
# Each row of $H$ is a *part*, a pattern of events that come together.
# Each row of $W$ says how much of each part a tumour has.
# We give a tumour to the part that accounts for the most of its events.
# Unlike a branch, a part can share an event with another part.


# %%
def by_branch(events):
    return ll.branching_tree(events, n_resamples=0).assign()


def factorise(events):
    model = NMF(n_parts, init="nndsvda", max_iter=2000, random_state=seed)
    amounts = model.fit_transform(events)
    names = [f"Part {number + 1}" for number in range(n_parts)]
    parts = pd.DataFrame(model.components_, names, events.columns)
    # The scale of a part is arbitrary, so we count the events that each accounts for.
    return parts, pd.DataFrame(amounts, events.index, names) * parts.sum(axis=1)


def by_part(events):
    return factorise(events)[1].idxmax(axis=1)


parts, _ = factorise(drivers)
parts.apply(lambda part: ", ".join(part.nlargest(6).index), axis=1).to_frame("leading events")

# %% tags=["hide-input"]
sortings = {"Branches of the tree": by_branch(drivers), "Parts of the NMF": by_part(drivers)}
fig, axes = plt.subplots(1, 2, figsize=(9, 3.8))
for ax, (title, found) in zip(axes, sortings.items(), strict=True):
    counts = pd.crosstab(found, classes)
    counts = counts.loc[counts.idxmax(axis=1).sort_values(kind="stable").index]
    ax.imshow(counts, cmap="Greys", vmin=0, vmax=classes.value_counts().max(), aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > classes.value_counts().max() / 2 else "black"
        ax.text(column, row, count, ha="center", va="center", color=colour)
    ax.set_xticks(range(counts.shape[1]), counts.columns)
    ax.set_yticks(range(len(counts)), counts.index)
    ax.set(title=title, xlabel="Published class")
show(
    fig,
    caption="The tumours of each published class, by branch and by part, from all the drivers. A "
    "branch is named after its leading events, and a tumour that ties between branches is mixed.",
    alt="Two tables of counts. The tree puts most tumours of several classes in one or two "
    "branches. The parts of the NMF lie more nearly along a diagonal.",
)

# %% [markdown]
# ## How well do they agree?
#
# Take any two tumours.
# Two sortings agree about them if both put them together, or both put them apart.
# The **adjusted Rand index** (Hubert and Arabie, 1985) rescales the share of such pairs, so that
# chance gives 0 and the same sorting gives 1.
#
# We score both methods on several sets of events, as neither should win by our choice of one.
# The classes may differ in how many changes their tumours carry, and a method might pick up that
# alone. So we also score shuffled tables, which keep each tumour's burden and each event's
# frequency, and nothing else.


# %%
def scores(events):
    return {
        "Tree": adjusted_rand_score(classes, by_branch(events)),
        "NMF": adjusted_rand_score(classes, by_part(events)),
    }


tables = {
    "Whole arms, as in the paper": ll.trees.arm_events(drivers),
    "The 30 commonest drivers": ll.trees.commonest_events(drivers, 30),
    "The 60 commonest drivers": ll.trees.commonest_events(drivers, 60),
    "All drivers": drivers,
}
agreement = pd.DataFrame({name: scores(events) for name, events in tables.items()}).T
shuffled = pd.DataFrame(map(scores, ll.trees.shuffled_tables(drivers, n_shuffles, seed)))
pd.concat([agreement, shuffled.max().to_frame("All drivers, the best shuffle").T]).round(2)

# %%
tree, nmf = agreement.loc["All drivers"]
wins = (agreement["NMF"] > agreement["Tree"]).sum()
assert nmf > tree > shuffled["Tree"].max()
say(
    f"With all the drivers, the branches reach **{tree:.2f}** and the NMF **{nmf:.2f}**. The NMF "
    f"is ahead on {wins} of the {len(tables)} sets of events. The branches do better than on "
    "shuffled tables, so they hold some of the classes' pattern, but they are far from being the "
    f"classes. From whole arms alone, which is all that the paper had, neither method gets past "
    f"{agreement.iloc[0].max():.2f}."
)

# %% [markdown]
# ## Why the tree loses
#
# Every event must have exactly one parent, however weak the link.
# So common events gather long chains of others, and a branch joins events that seldom meet.
# Many tumours then have more events on the largest branch than on any other.
# A tree also can't use the best evidence for classes, that
# [some events exclude each other](06_beyond_trees.ipynb).
#
# The contest is not quite fair.
# The published classes descend from an NMF of some of these very tumours, so they favour an NMF,
# and they are one group's classification, not the truth.
# Even so our plain NMF recovers them only in part: the published work weighted the grades of the
# changes, and pooled many runs.
#
# ## Exercises
#
# ### Exercise 11: a second opinion
#
# LymphGen is another group's classification, in `cohort.samples["lymphgen"]`.
# What is its adjusted Rand index against the DLBclass classes, over the tumours that have a
# LymphGen label? Give one decimal, and compare it with the two above.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
lymphgen = cohort.samples["lymphgen"].dropna()
say(
    "Two published classifications of the same tumours are far from agreeing too, in part because "
    "LymphGen leaves many tumours as “Other”. So an index of 1 was never within reach."
)
answer(
    adjusted_rand_score(classes[lymphgen.index], lymphgen),
    digits=1,
    hint="Drop the missing labels, and give the same tumours' two labels to `adjusted_rand_score`.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
