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
#     - ov.cgh.rda
#     - kidney.rda
#     parameters:
#       n_bootstraps: 1000
#       n_shuffles: 200
#       seed: 0
#     second_values:
#       n_bootstraps: 100
#       n_shuffles: 20
#       seed: 1
# ---

# %% [markdown]
# # What an arrow means
#
# A tree looks like a history: first this, then that. But it was fitted to one snapshot of each
# tumour. Here we go beyond the paper, and change things that have nothing to do with history: which
# tumours and events are included, how well an event is detected, and which program is run. If the
# arrows move, they were telling us about something else.

# %% tags=["parameters"]
n_bootstraps = 1000
n_shuffles = 200
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.book import answer, say, show
from lymphlib.style import GREEN, GREY, PINK, SKY

ll.style.use()
cohort = ll.datasets.load_dlbclass()
drivers = ll.io.events_from_table(cohort.drivers)
arms = ll.trees.arm_events(drivers)
colours = {"-17p": GREEN, "+13q": GREEN, "+3q": PINK, "+18q": PINK, "+18p": PINK}
colours |= {"-6q": SKY, "+6p": SKY}
events = drivers[list(colours)]

# %% [markdown]
# ## The choice of tumours
#
# It seems harmless to leave out tumours with no events, since they say nothing about order. The
# paper's own percentages do so. We fit the branching to all tumours, to those with any arm event,
# and to those with one of our seven.

# %%
choices = {
    "All tumours": events,
    "With any arm event": events[arms.any(axis=1)],
    "With one of the seven": events[events.any(axis=1)],
}
trees = {
    name: ll.branching_tree(table, n_resamples=n_bootstraps, random_state=seed)
    for name, table in choices.items()
}
n_branches = [len(tree.groups()) for tree in trees.values()]
assert n_branches[:2] == [2, 3] and n_branches[2] > 3

# %% tags=["hide-input"]
fig, axes = plt.subplots(3, figsize=(6.5, 8.5))
for ax, (name, tree) in zip(axes, trees.items(), strict=True):
    tree.plot(ax, colours=colours)
    ax.set_title(f"{name} ({len(tree.events)})", loc="left", fontweight="bold")
for ax in axes[:-1]:
    ax.set_xlabel("")
show(
    fig,
    caption="One cohort, three rules for inclusion. Colours are the paper's groups.",
    alt="Three trees. The first has two branches. The second has three, one of each colour. In the "
    "third, nearly every event hangs straight from the root.",
)

# %% [markdown]
# The middle tree has exactly the paper's three groups. The last has hardly any structure, and its
# edges have high support too. Picking the middle one now would be choosing the answer, so the
# ledger counts both of the first two.
#
# Why so much change? An edge needs $p_{ij} / (p_i p_j)$ to be well above 1. Dropping empty tumours
# raises every share by the same factor, which lowers that ratio for every pair. Quiet tumours make
# all events look related, and selecting on the events makes them look opposed. **The bootstrap
# can't see this**, since it resamples whatever it is given.
#
# ## The choice of events
#
# An event's parent is the best of those on offer. The paper dropped +7p for being too rare, but it
# is common in these tumours. So we offer +6p every arm event as a parent, and see whether it keeps
# the one that the paper gave it.

# %%
resampling = {"n_resamples": n_bootstraps, "random_state": seed}
wide_tree = ll.branching_tree(arms, **resampling)
narrow = trees["All tumours"].parent_support()["+6p"]
wide = wide_tree.parent_support()["+6p"]

# %%
say(
    f"Among the seven events, −6q is the parent of +6p in {narrow['-6q']:.0%} of resamples. Among "
    f"all arm events, it is in {wide['-6q']:.0%}, and the favourite is {wide.idxmax()}, with "
    f"{wide.max():.0%}. The paper's pathway is firm only within the paper's list."
)

# %% [markdown]
# ## A tree from burden alone
#
# Some genomes are unstable and gain or lose many arms, and others hardly any. A tumour's number of
# events is its **burden**. To see what burden does by itself, we shuffle the table so that every
# tumour keeps its burden and every event its frequency. No link between events is left.

# %%
shuffled = ll.trees.shuffled_tables(arms, 1, seed)[0]
shuffled_edges = ll.branching_tree(shuffled, **resampling).edges
links = shuffled_edges[shuffled_edges["parent"] != "root"]
held_out = ll.trees.held_out_fit(ll.trees.commonest_events(shuffled, 10), random_state=seed)

# %%
say(
    f"The shuffled table's tree still has {len(links)} edges between events, the best with "
    f"{links['support'].max():.0%} support. On its ten commonest events, a likelihood tree makes a "
    f"held-out tumour {np.exp(held_out.loc['likelihood', 'gain']):.2f} times as probable as "
    "independence does. So neither an edge nor a good prediction shows that events are linked."
)

# %% [markdown]
# The cure is to compare each pair with many such shuffles, which
# [the next notebook](06_beyond_trees.ipynb) does by hand. That gives each edge a **q**: the share
# of false findings to expect if we accept it and all stronger ones. `lymphlib trees` prints it.

# %%
judged = wide_tree.with_evidence(ll.trees.event_pairs(arms, random_state=seed))

fig, ax = plt.subplots(figsize=(7, 6.8))
judged.plot(ax)
show(
    fig,
    caption="The branching of all the real arm events, with each edge's evidence.",
    alt="A tree of twenty events. Thick lines join the two arms of a chromosome. Most other edges "
    "are faint, but that from +18q to +3q is not.",
)

# %%
passing = judged.edges[judged.edges["q"] <= 0.05]
across = passing[passing["note"] == ""]
say(
    f"Of {judged.edges['q'].count()} edges between events, {len(passing)} pass, and "
    f"{len(passing) - len(across)} of those join the two arms of one chromosome. That leaves "
    f"{', '.join(across['parent'] + ' with ' + across['child']).replace('-', '−')}. "
    "An edge that fails may still be real: the test is cautious, and these tumours can't show "
    "every weak link."
)

# %% [markdown]
# ## An edge without a cause
#
# A cohort that mixes two diseases can have edges that neither disease has. We
# shuffle each event among the tumours of one subtype. That keeps its frequency in each subtype, and
# destroys every link between events. Then we ask how strongly +3q and +18q still go together.


# %%
def lift(table):
    """How many times more often +3q and +18q occur together than independence predicts."""
    return (table["+3q"] * table["+18q"]).mean() / (table["+3q"].mean() * table["+18q"].mean())


subtype = cohort.samples["subtype"]
pair = events.loc[subtype.isin(["ABC", "GCB"]), ["+3q", "+18q"]]


rng = np.random.default_rng(seed)
lifts = []
for _ in range(n_shuffles):
    mixed = pair.copy()
    mixed["+3q"] = pair["+3q"].groupby(subtype).transform(rng.permutation)
    lifts.append(lift(mixed))

# %%
low, high = ll.stats.percentile_interval(lifts)
assert 1 < np.mean(lifts) < lift(pair)
say(
    f"In the real ABC and GCB tumours, the two occur together {lift(pair):.2f} times as often as "
    f"independence predicts. Shuffled, it is still {np.mean(lifts):.2f} times (95% of shuffles: "
    f"{low:.2f} to {high:.2f}), only because both are common in ABC. So part of this edge is the "
    "mix of subtypes, and part is a link within them."
)

# %% [markdown]
# ## Direction is frequency
#
# Reverse an edge, and the term for association stays the same. All that changes is
#
# $$w_{ij} - w_{ji} = \ln \frac{p_i}{p_j}.$$
#
# So an arrow mostly points from the commoner event to the rarer. In a true tree with perfect calls,
# that is the order in time. But an event can also be rare because it is hard to detect. We imitate
# a poorer assay by erasing some calls of +18q at random. The tumours' histories stay as they were.

# %%
rng = np.random.default_rng(seed)
carriers = rng.permutation(events.index[events["+18q"] == 1])
supports = {}
for missed in range(0, 40, 4):
    thinned = events.copy()
    thinned.loc[carriers[: len(carriers) * missed // 100], "+18q"] = 0
    tree = ll.branching_tree(thinned, n_resamples=n_bootstraps, random_state=seed)
    support = 100 * tree.parent_support()
    supports[missed] = {
        "+18q → +3q": support.loc["+18q", "+3q"],
        "+3q → +18q": support.loc["+3q", "+18q"],
    }
supports = pd.DataFrame(supports).T
equally_common = 100 * (1 - events["+3q"].sum() / events["+18q"].sum())

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 3.4))
for (label, support), marker in zip(supports.items(), "os", strict=True):
    ax.plot(support, marker=marker, label=label)
ax.axvline(equally_common, color=GREY, ls=":", label="Equally common")
ax.set(xlabel="Calls of +18q erased (%)", ylabel="Support (%)")
ax.legend(loc="center left")
show(
    fig,
    caption="Real tumours with simulated misses: a less sensitive assay turns the arrow round. "
    "With still more misses, the two events drift apart and neither edge holds.",
    alt="Support for +18q before +3q falls as calls are erased, and support for the reverse rises. "
    "They cross near the point where the two events are equally common.",
)

# %%
orphans = 1 - events.loc[events["+6p"] == 1, "-6q"].mean()
say(
    f"Missing about {equally_common:.0f}% of one event is enough to make the two equally common. "
    "So our disagreement with the paper over this arrow may be a disagreement between assays. "
    f"Nor is an arrow a rule: {orphans:.0%} of the tumours with +6p lack −6q."
)

# %% [markdown]
# ## The choice of program
#
# The R package Oncotree gives each event its best parent among the strictly commoner events. That
# is simpler than Edmonds' algorithm, but need not find the heaviest tree. Its own example, a set of
# ovarian tumours, shows the difference.

# %%
ovarian = ll.io.events_from_table(ll.datasets.load_ovarian())
fig, axes = plt.subplots(2, figsize=(6.5, 6))
for ax, method in zip(axes, ["greedy", "edmonds"], strict=True):
    tree = ll.branching_tree(ovarian, method=method, n_resamples=n_bootstraps, random_state=seed)
    tree.plot(ax)
    ax.set_title(f"{method.capitalize()}: weight {tree.weight:.2f}".replace("-", "−"), loc="left")
axes[0].set_xlabel("")
show(
    fig,
    caption="Two rules on the same ovarian tumours. Colours mark each tree's own branches.",
    alt="In the greedy tree, −5q comes before −8p. In Edmonds' tree, −8p comes before −5q.",
)

# %% [markdown]
# The weights are close, and the stories are opposite: −5q before −8p, or after it.
#
# ## What to believe
#
# | A tree says | Trust it |
# |---|---|
# | These events go together | If they beat burden, in another cohort too, and within subtypes |
# | This event comes first | Only as far as "this event is called more often" |
# | This event causes that one | Not from these data |
#
# Order can be measured more directly: from two biopsies of one patient, or from the share of a
# tumour's cells that carry each change.
#
# ## Exercises
#
# ### Exercise 7: does the search get stuck?
#
# The likelihood tree is found by a search that can stop short of the best tree. Fit the renal
# carcinomas of `ll.datasets.load_kidney()` with `n_starts=1` and the seeds 0 to 19. What is
# the best log-likelihood, to one decimal? Look also at whether all the seeds reach it.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
kidney = ll.datasets.load_kidney()
fits = [ll.likelihood_tree(kidney, n_starts=1, random_state=i).log_likelihood for i in range(20)]
say(f"{np.isclose(fits, max(fits)).sum()} of {len(fits)} seeds reach it. More events are harder.")
answer(max(fits), digits=1, hint="Read each tree's `log_likelihood`, and take the highest.")

# %% [markdown]
# ### Exercise 8: a project with mutations
#
# `drivers` has mutations and rearrangements too. Keep its 15 commonest events with
# `ll.trees.commonest_events`, and fit a branching to Schmitz's tumours and another to Chapuy's
# (`cohort.samples["cohort"]`). How many edges do they share, with the same parent and child?
# Count those from the root too. Then, for each shared edge, think whether a whole chromosome, a
# subtype or an order in time explains it best.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
common = ll.trees.commonest_events(drivers, 15)
is_schmitz = cohort.samples["cohort"] == "Schmitz"
first = ll.branching_tree(common[is_schmitz]).edges
second = ll.branching_tree(common[~is_schmitz]).edges
shared = first.merge(second, on=["parent", "child"])
say(
    f"They share {', '.join(shared['parent'] + ' → ' + shared['child'])}. An edge from the root "
    "claims no link at all, and one between two gains of a chromosome is likely a single event. "
    "For the rest, fit again within each subtype and see which survive."
)
answer(len(shared), hint="Choose the events on all tumours first. Then merge the two `edges`.")

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
