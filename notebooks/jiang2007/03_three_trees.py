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
#       n_bootstraps: 1000
#       n_half_samples: 200
#       n_likelihood_bootstraps: 200
#       n_shuffles: 39
#       seed: 0
#     second_values:
#       n_bootstraps: 100
#       n_half_samples: 10
#       n_likelihood_bootstraps: 5
#       n_shuffles: 19
#       seed: 1
# ---

# %% [markdown]
# # Three kinds of tree
#
# The paper fitted three models to its events. Two of them gave the same three groups, and two
# pathways: −6q before +6p, and +3q before +18q. The third model disagreed, and the authors urged
# caution. We redraw Figs. 1 to 3 on the DLBclass tumours, and then test the trees on tumours that
# they have never seen.

# %% tags=["parameters"]
n_bootstraps = 1000
n_half_samples = 200  # The paper took 100.
n_likelihood_bootstraps = 200
n_shuffles = 39
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.book import Ledger, answer, data_file, say, show
from lymphlib.style import GREEN, GREY, PINK, SKY

ll.style.use()
ledger = Ledger("jiang2007")
paper = pd.read_csv(data_file("jiang2007_events.tsv"), sep="\t", comment="#", index_col="event")

# %% [markdown]
# DLBclass has no calls on X, so the first group lacks two of its events. Every figure colours the
# events by the paper's groups: the first green, the second pink and the third blue.

# %%
cohort = ll.datasets.load_dlbclass()
arms = ll.datasets.load_dlbclass_arms()
group_of = paper.loc[paper.index.isin(arms.columns), "group"].dropna()
seven = list(group_of.index)
events = arms[seven]

groups = {name: list(members) for name, members in group_of.groupby(group_of).groups.items()}
colours = group_of.map({"Group 1": GREEN, "Group 2": PINK, "Group 3": SKY}).to_dict()
groups

# %% [markdown]
# Our main analysis takes all tumours, as the paper's trees did. We also count in the other two
# ways of [the last notebook](02_modern_tumours.ipynb), and the analyses vote on each verdict.
#
# A tree can also come from nothing but tumours' differing numbers of events. So we make shuffled
# tables, in which each tumour keeps its number and each event its frequency. A subtree that we call
# replicated must have more support than it has in those.

# %%
MAIN = "all tumours"
tables = {
    MAIN: arms,
    "tumours with an arm event": arms[arms.any(axis=1)],
    "any part of an arm": ll.datasets.load_dlbclass_arms(partial=True),
}
shuffles = [table[seven] for table in ll.trees.shuffled_tables(arms, n_shuffles, seed)]


def check(name, supports, null=None):
    """Hand the ledger the support, in percent, under each choice."""
    choices = {label: {"value": value} for label, value in supports.items() if label != MAIN}
    ledger.check(name, supports[MAIN], choices=choices, null=null)


# %% [markdown]
# ## The branching (Fig. 1)
#
# Any table gives some tree, so we need to know how firm each edge is. We draw the tumours again
# with replacement and refit, many times. An edge's
# [support](../../book/glossary.md#support) is the share of those trees that have it. The figure
# splits it in two: how often the pair is joined at all, and how often it then points this way.

# %%
resampling = {"n_resamples": n_bootstraps, "random_state": seed}
branchings = {label: ll.branching_tree(t[seven], **resampling) for label, t in tables.items()}
branching = branchings[MAIN]

fig, ax = plt.subplots(figsize=(6, 3.2))
branching.plot(ax, colours=colours)
show(
    fig,
    caption="The branching of all the DLBclass tumours, on seven of the paper's events.",
    alt="From the root, +18q leads to +3q and +18p. −6q leads to +6p and to −17p, which leads to "
    "+13q by a faint line.",
)

# %% [markdown]
# The second group is a branch of its own, but it starts with +18q, not +3q. The pathway from −6q
# to +6p is there. The first group hangs loosely below −6q. How often do the resamples give each
# group, with no other event in it?

# %%
assert branching.groups() == {
    "+18q": ["+18q", "+3q", "+18p"],
    "-6q": ["-6q", "-17p", "+6p", "+13q"],
}
group_support = pd.DataFrame(index=list(tables))
for name, members in groups.items():
    group_support[name] = [100 * tree.support_for(members) for tree in branchings.values()]
group_support["All three"] = [100 * t.support_for(*groups.values()) for t in branchings.values()]
group_support.round()

# %%
check("branching_groups", group_support["All three"])
for number in [1, 2, 3]:
    check(f"branching_group_{number}", group_support[f"Group {number}"])

# %%
of_main = group_support.loc[MAIN, list(groups)]
say(
    f"On all tumours the groups have from {of_main.min():.0f}% to {of_main.max():.0f}% support. "
    "The ledger asks for 95% to call a structure replicated, and under 1% to say that it differs."
)

# %% [markdown]
# An edge has a further choice behind it. An event's parent is the best of those on offer, and the
# paper's rule for choosing events would choose others in these tumours. So we also let all of
# DLBclass's arm events compete.

# %%
with_all_arms = branchings | {"all arm events": ll.branching_tree(arms, **resampling)}
parents = {label: 100 * tree.parent_support() for label, tree in with_all_arms.items()}


def edge_support(parent, child):
    return {label: support.loc[parent, child] for label, support in parents.items()}


shuffled_parents = [100 * ll.branching_tree(t, **resampling).parent_support() for t in shuffles]
null = [support.loc["root", "-6q"] for support in shuffled_parents]
check("pathway_6", edge_support("-6q", "+6p"))
check("pathway_18", edge_support("+3q", "+18q"))
check("main_3q", edge_support("root", "+3q"))
check("early_6q", edge_support("root", "-6q"), null)

# %%
pathway = edge_support("-6q", "+6p")
joined = edge_support("+3q", "+18q")[MAIN] + edge_support("+18q", "+3q")[MAIN]
assert joined >= 95
say(
    f"The edge from −6q to +6p has {pathway[MAIN]:.0f}% support among the seven events, as the "
    f"paper would have it. But among all {arms.shape[1]} events it has "
    f"{pathway['all arm events']:.0f}%: support only says that no better parent was on offer.\n\n"
    f"As for +3q and +18q, **the pair itself replicates**: they are joined in {joined:.0f}% of the "
    "resamples. Only the arrow is reversed. That +3q starts no pathway here is the same fact over "
    "again, and the scorecard counts it once."
)

# %% [markdown]
# ## The distance tree (Fig. 2)
#
# A branching forbids a child without its parent. The next two models are gentler. They put every
# event at a tip, below **hidden nodes** that stand for steps we can't see, such as a loss of
# control over cell division. Two events go together because they share a hidden step.
#
# Give each edge the length $-\ln(\text{probability})$. Probabilities multiply along a path, so
# lengths add, and the path between two events has the length
#
# $$d_{ij} = \ln p_i + \ln p_j - 2 \ln p_{ij}.$$
#
# We can measure that. For the two arms of chromosome 18:

# %%
p_long, p_short = events["+18q"].mean(), events["+18p"].mean()
p_both = (events["+18q"] * events["+18p"]).mean()
by_hand = np.log(p_long) + np.log(p_short) - 2 * np.log(p_both)

distances = ll.trees.event_distances(events)
assert np.isclose(by_hand, distances.loc["+18q", "+18p"])
distances.round(2)

# %% [markdown]
# Finding a tree that fits a table of distances is an old problem in the study of evolution. The
# paper used three of its methods. **Neighbour joining** merges the closest pair, again and again.
# **Fitch-Margoliash** seeks the least squared relative error. **Minimum evolution** seeks the
# shortest tree. For support, the paper kept each tumour with probability one half and refitted.

# %%
halving = {"n_resamples": n_half_samples, "random_state": seed}
distance_trees = {label: ll.distance_tree(t[seven], **halving) for label, t in tables.items()}
distance_trees["Fitch-Margoliash"] = ll.distance_tree(events, method="fitch_margoliash", **halving)
distance_trees["minimum evolution"] = ll.distance_tree(
    events, method="minimum_evolution", **halving
)


def subtree_support(*subtrees):
    return {label: 100 * tree.support_for(*subtrees) for label, tree in distance_trees.items()}


pd.DataFrame({name: subtree_support(members) for name, members in groups.items()}).round()

# %% [markdown]
# The first three rows use neighbour joining, and the last two use all tumours. The paper doesn't
# say which method gave its figure, so that is one more choice. The **consensus** takes the subtrees
# that the half-samples found most often.

# %%
consensus = distance_trees[MAIN].consensus()

fig, ax = plt.subplots(figsize=(8, 4.4))
consensus.plot(ax, colours=colours)
show(
    fig,
    caption="The consensus of neighbour joining. Each percentage is the support for the subtree "
    "to its right.",
    alt="One subtree holds +18q, +18p and +3q. The other holds the pair −6q and +6p, with −17p and "
    "+13q near them.",
)

# %%
check("distance_groups", subtree_support(*groups.values()))
ledger.illustrate("distance_2_and_3", subtree_support(groups["Group 2"] + groups["Group 3"])[MAIN])

shuffled_trees = [ll.distance_tree(table, **halving) for table in shuffles]
subtrees = {
    "distance_18": ["+18q", "+18p"],
    "distance_3q_18": groups["Group 2"],
    "distance_6": groups["Group 3"],
}
for name, members in subtrees.items():
    null = [100 * tree.support_for(members) for tree in shuffled_trees]
    check(name, subtree_support(members), null)

# %% [markdown]
# ## The likelihood tree (Fig. 3)
#
# Distances use only pairs of events. The likelihood tree fits the same model to each tumour's whole
# pattern. Its core is small enough to do by hand. Suppose that a hidden node is on in $M$ tumours,
# and that its two events then occur independently, in $n_i$ and $n_j$ of them. We expect both in
# $n_{ij} = n_i n_j / M$ tumours, so
#
# $$\hat M = \frac{n_i\, n_j}{n_{ij}}.$$
#
# An ecologist counts fish in the same way, by catching twice. For chromosome 6:

# %%
n_loss, n_gain = events["-6q"].sum(), events["+6p"].sum()
hidden = n_loss * n_gain / (events["-6q"] * events["+6p"]).sum()

likelihood = ll.likelihood_tree(events, n_resamples=n_likelihood_bootstraps, random_state=seed)
fitted = likelihood.edges.set_index("child").loc["-6q", "probability"]

# %%
say(
    f"The hidden step is on in about {hidden:.0f} tumours, and −6q follows it with probability "
    f"{n_loss} / {hidden:.0f} = {n_loss / hidden:.3f}. The library, which searches among trees for "
    f"the likeliest, gives {fitted:.3f}."
)

# %%
fig, ax = plt.subplots(figsize=(8, 4.4))
likelihood.plot(ax, colours=colours)
show(
    fig,
    caption="The maximum-likelihood tree, with bootstrap support.",
    alt="Three subtrees, one of each colour: +18q, +18p and +3q; −6q and +6p; −17p and +13q.",
)

# %% [markdown]
# The authors reported their own likelihood tree as a puzzle of their sample, which other tumours
# can't test. Ours is an illustration, and gets no verdict.

# %%
found = [set(members) for members in likelihood.clades().values()]
n_groups = sum(set(members) in found for members in groups.values())
n_pairs = sum(pair in found for pair in [{"-6q", "+6p"}, {"+18q", "+18p"}])
say(
    f"The model that troubled the authors gives {n_groups} of their three groups here. All three "
    f"appear together in {likelihood.support_for(*groups.values()):.0%} of its resamples."
)
ledger.illustrate("likelihood_groups", n_groups)
ledger.illustrate("likelihood_pairs", n_pairs)
ledger.untestable(
    "likelihood_groups", "likelihood_pairs", "distance_2_and_3", "x_in_group_1", "own_trees"
)

# %% [markdown]
# ## A test on other tumours
#
# Support measures how stable a tree is, not whether it is any good. So we fit on Schmitz's tumours
# and predict Chapuy's, which the paper had no means to do. The baseline is a model in which all
# events are independent.
#
# A strict branching gives probability zero to a child without its parent. Szabo and Boucher's
# version allows for wrong calls, and estimates their rates. We try both.

# %%
is_schmitz = cohort.samples["cohort"] == "Schmitz"
training, test = events[is_schmitz], events[~is_schmitz]
strict = ll.branching_tree(training)
models = {
    "Branching with errors": strict.with_errors(),
    "Distance tree": ll.distance_tree(training, method="fitch_margoliash"),
    "Likelihood tree": ll.likelihood_tree(training, random_state=seed),
}
independent = np.log(np.where(test, training.mean(), 1 - training.mean())).sum(axis=1)
gain = pd.DataFrame({name: m.log_probabilities(test) - independent for name, m in models.items()})
gain.agg(["mean", "sem"]).T.set_axis(["gain in log probability", "standard error"], axis=1)

# %%
assert (gain.mean() > 0).all()
assert gain.mean().idxmin() == "Branching with errors"
say(
    f"The strict branching rules out {np.isinf(strict.log_probabilities(test)).mean():.0%} of "
    "Chapuy's tumours. To explain the like, the version with errors needs false calls at a rate "
    f"of {models['Branching with errors'].false_positive:.0%}, which more likely means that events "
    "often occur off the tree. All three models beat independence. Under the likelihood tree a "
    f"typical new tumour is {np.exp(gain['Likelihood tree'].mean()):.1f} times as probable."
)

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 3, figsize=(8.5, 3.3), sharex=True, sharey=True)
for ax, (name, model) in zip(axes, models.items(), strict=True):
    table = model.frequencies(test)
    is_single = table["first"] == table["second"]
    ax.axline((0, 0), slope=1, color=GREY, lw=1)
    for label, rows, marker in [("Pairs", ~is_single, "o"), ("Single events", is_single, "s")]:
        part = 100 * table.loc[rows, ["fitted", "observed"]]
        ax.plot(part["fitted"], part["observed"], marker, markersize=4, label=label)
    ax.set(title=name, xlabel="Fitted on Schmitz (%)", aspect="equal")
axes[0].set_ylabel("Observed in Chapuy (%)")
axes[0].legend(loc="lower right", handletextpad=0)
show(
    fig,
    caption="How often each event, and each pair, occurs in tumours that the trees never saw.",
    alt="Three scatter plots with points along the diagonal. The branching's points stray most.",
)

# %% [markdown]
# The trees with hidden nodes predict best. They claim less than a branching does, since no event
# has to wait for another. Beating independence is a low bar, though. Differing burdens are enough
# for that, as [a later notebook](05_what_an_arrow_means.ipynb) shows.
#
# ## Exercises
#
# ### Exercise 4: back to the paper's size
#
# Take the first 123 of Chapuy's tumours, `test.head(123)`, and fit a branching with 1,000
# resamples and `random_state=0`. How many of its edges have a `support` of at least 0.8?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
small = ll.branching_tree(test.head(123), n_resamples=1000, random_state=0)
say(f"With all the tumours, {(branching.edges['support'] >= 0.8).sum()} edges do.")
answer(
    (small.edges["support"] >= 0.8).sum(),
    hint="Use the column `support` of `edges`, and count the edges from the root too.",
)

# %% [markdown]
# ### Exercise 5: all the arms
#
# Fit a branching to `arms`, all of DLBclass's arm events. How many of its edges join
# the two arms of one chromosome? Then think what single accident of cell division would explain
# such an edge between two gains.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
wide = ll.branching_tree(arms)
say("A gain of the whole chromosome changes both arms at once. Such an edge is not an order.")
answer(
    (wide.edges["parent"].str[1:-1] == wide.edges["child"].str[1:-1]).sum(),
    hint="Compare the chromosome's number in each edge's parent and child, whatever their signs.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
