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
#       n_drivers: 30
#       n_shuffles: 1000
#       seed: 0
#     second_values:
#       n_drivers: 20
#       n_shuffles: 200
#       seed: 1
# ---

# %% [markdown]
# # What no tree can show
#
# In a tree, one event can only make another more likely. Events on different branches are
# independent, so no tree can say that two events *avoid* each other. Yet that is how lymphomas are
# now divided: DLBclass and LymphGen both rest on sets of mutations that come together in some
# tumours and stay out of others.
#
# This notebook goes beyond the paper, and gives no verdict on it. We test pairs of drivers in
# Schmitz's tumours, and then ask whether the pairs hold in Chapuy's.

# %% tags=["parameters"]
n_drivers = 30
n_shuffles = 1000
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

import lymphlib as ll
from lymphlib.book import answer, say, show
from lymphlib.style import GREEN, GREY, INK, PINK

ll.style.use()
cohort = ll.datasets.load_dlbclass()

# %% [markdown]
# We keep the mutations and the rearrangements, whose names begin with `SV`. The table also splits
# MYD88's mutations into two kinds. Those would pair with MYD88 itself by definition, so we leave
# them out. The drivers to test are chosen on Schmitz's tumours alone.

# %%
is_kept = cohort.features["kind"].isin(["mutation", "rearrangement"])
drivers = (cohort.drivers.loc[:, is_kept] > 0).astype(int)
drivers = drivers.drop(columns=["MYD88.L265P", "MYD88.OTHER"])
schmitz = drivers[cohort.samples["cohort"] == "Schmitz"]
chapuy = drivers[cohort.samples["cohort"] == "Chapuy"]
tested = list(ll.trees.commonest_events(schmitz, n_drivers))

# %% [markdown]
# ## A shuffle that keeps the burdens
#
# A tumour with many mutations is likely to have both of any two. So chance must be judged among
# tables in which each tumour has the same number of drivers as in ours, and each driver the same
# number of tumours. We reach them by **trades**, as in Strona and others (2014). Two tumours pool
# the drivers that only one of them has, and each draws as many as it put in. Here is one trade
# between two invented tumours.

# %%
rng = np.random.default_rng(seed)
toy = pd.DataFrame([[1, 1, 1, 0, 0, 0], [1, 0, 0, 1, 1, 0]], ["one", "other"], list("ABCDEF"))

traded = toy.copy()
pool = toy.columns[toy.sum() == 1]
traded.loc["one", pool] = rng.permutation(toy.loc["one", pool])
traded.loc["other", pool] = 1 - traded.loc["one", pool]

assert traded.sum(axis=0).equals(toy.sum(axis=0))
assert traded.sum(axis=1).equals(toy.sum(axis=1))
pd.concat({"before": toy, "after": traded})

# %% [markdown]
# After many trades between random tumours, every table with these totals is equally likely. The
# library makes such tables. We count the tumours with both drivers of a pair in each, for one pair
# that seems to go together and one that seems not to.

# %%
shuffles = ll.trees.shuffled_tables(schmitz, n_shuffles, seed)
examples = [("MYD88", "CD79B"), ("PIM1", "TNFRSF14")]
by_hand = {}
for first, second in examples:
    by_hand[first, second] = [(table[first] * table[second]).sum() for table in shuffles]

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(8, 3), sharey=True)
for ax, ((first, second), counts) in zip(axes, by_hand.items(), strict=True):
    ax.bar(*np.unique(counts, return_counts=True), color=GREY, label="Shuffles")
    independent = schmitz[first].sum() * schmitz[second].mean()
    ax.axvline(independent, color=INK, ls=":", label="Independence")
    ax.axvline((schmitz[first] * schmitz[second]).sum(), color=INK, label="Observed")
    ax.set(title=f"{first} and {second}", xlabel="Tumours with both")
axes[0].set_ylabel("Shuffles")
fig.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
show(
    fig,
    caption="Two pairs in Schmitz's tumours, against shuffles that keep every burden.",
    alt="Two histograms, each centred a little above independence. The observed count lies in "
    "the far upper tail of the first, and below all of the second.",
)

# %% [markdown]
# ## Every pair
#
# Hundreds of pairs need smaller P values than the shuffles can count. So `event_pairs` takes from
# the shuffles the odds ratio that burden alone gives a pair, and applies Fisher's exact test
# against that. It is cautious: the pair must also depart from plain independence, and to count as
# together it must have twice the log odds ratio that burden gives. A pair's *q* is its
# [false discovery rate](../../book/glossary.md#false-discovery-rate) among all the pairs.

# %%
options = {"tested": tested, "n_resamples": n_shuffles, "random_state": seed}
pairs = ll.trees.event_pairs(schmitz, **options)

expected = pairs.square(pairs.table["expected"])
for (first, second), counts in by_hand.items():
    assert abs(expected.loc[first, second] - np.mean(counts)) < 1.5
pairs

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(10, 6), width_ratios=[2, 3])
ll.trees.plot_oncoprint(pairs.events, left)
ll.trees.plot_pairs(pairs, right, most=n_drivers)
for ax in (left, right):
    ax.tick_params(labelsize=8)
show(
    fig,
    caption="Schmitz's tumours. Left: an oncoprint, with a column for each tumour. Right: pairs "
    "that occur together more (green) or less (pink) than in the shuffles. Only those marked + or "
    "− pass.",
    alt="A grid of drivers by tumours, and a triangle of pairs. Most pairs are pale. Marked green "
    "squares link PIM1, MYD88 and CD79B, and a few pink ones set them against other drivers.",
)

# %% [markdown]
# ## What the trees make of exclusive pairs
#
# We fit the most flexible of the paper's models, the likelihood tree, and ask how many tumours it
# expects with both drivers of each exclusive pair. The least that a tree can give is independence.

# %%
tree = ll.likelihood_tree(schmitz[tested], n_starts=3, random_state=seed)
fitted = tree.frequencies().set_index(["first", "second"])["fitted"] * len(schmitz)
found = pairs.summary().set_index(["first", "second"])
exclusive = found.loc[found["finding"] == "exclusive", ["both"]].assign(by_the_tree=fitted)
assert (exclusive["both"] < exclusive["by_the_tree"]).all()
exclusive.round(1)

# %% [markdown]
# ## Do the pairs hold in Chapuy's tumours?
#
# The two cohorts are different patients, although one pipeline called both. For each pair we take
# its excess: how many standard deviations of the shuffles its count lies above their mean. A pair
# *holds* if Chapuy's tumours give it the same sign, with P < 0.05.


# %%
def by_pair(result):
    """The table with each pair's excess, indexed by the pair's names in alphabetical order."""
    table = result.table
    names = [" and ".join(sorted(pair)) for pair in table[["first", "second"]].to_numpy()]
    return table.assign(excess=(table["both"] - table["expected"]) / table["sd"]).set_axis(names)


there = by_pair(pairs)
here = by_pair(ll.trees.event_pairs(chapuy, **options)).loc[there.index]
is_found = there["finding"] != ""
same_sign = np.sign(here["excess"]) == np.sign(there["excess"])
holds = same_sign & (here["p"] < 0.05)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6, 4.6))
ax.axhline(0, color=GREY, lw=0.8)
ax.axvline(0, color=GREY, lw=0.8)
kinds = [("", GREY, ".", "No finding"), ("together", GREEN, "o", "Together")]
for finding, colour, marker, label in [*kinds, ("exclusive", PINK, "s", "Exclusive")]:
    rows = there["finding"] == finding
    ax.plot(there.loc[rows, "excess"], here.loc[rows, "excess"], marker, color=colour, label=label)
ax.set(xlabel="Excess in Schmitz's tumours (SD)", ylabel="Excess in Chapuy's tumours (SD)")
fig.legend(loc="outside upper center", ncols=3, title="Found in Schmitz's tumours")
show(
    fig,
    caption="Each pair in the two cohorts. Only Schmitz's tumours decide the colours.",
    alt="A scatter plot that rises to the right. Most green pairs lie above zero in Chapuy's "
    "tumours too, and most pink ones below.",
)

# %%
say(
    f"Of the {is_found.sum()} pairs found in Schmitz's {len(schmitz)} tumours, "
    f"{same_sign[is_found].sum()} have the same sign in Chapuy's {len(chapuy)}, and "
    f"{holds[is_found].sum()} hold: {holds[there['finding'] == 'together'].sum()} of "
    f"{(there['finding'] == 'together').sum()} that occur together, and "
    f"{holds[there['finding'] == 'exclusive'].sum()} of {len(exclusive)} exclusive ones. Of the "
    f"pairs with no finding, {holds[~is_found].mean():.0%} meet the same test. A pair that misses "
    "it is not refuted. The second cohort is smaller, and a pair that was picked for its strength "
    "in the first tends to look weaker in any other."
)
pd.DataFrame({"finding": there["finding"], "P in Chapuy": here["p"], "holds": holds})[is_found]

# %% [markdown]
# ## Why do they go together?
#
# Two drivers may cooperate, or one may make the other needless. But they may also just belong to
# the same subtype, as +3q and +18q [partly did](05_what_an_arrow_means.ipynb), or to different
# ones. We look again within each cell of origin, and add up the counts.

# %%
subtype = cohort.samples["subtype"]
expected_within = pd.Series(0.0, there.index)
for _, tumours in schmitz.groupby(subtype):
    seen = [driver for driver in tested if tumours[driver].any()]
    within = by_pair(ll.trees.event_pairs(tumours, **options | {"tested": seen}))
    expected_within = expected_within.add(within["expected"], fill_value=0)

explained = (expected_within - there["expected"]) / (there["both"] - there["expected"])
shares = explained.groupby(there["finding"]).median()

# %%
say(
    "For the median pair that occurs together, the mix of subtypes accounts for "
    f"{shares['together']:.0%} of the gap between its count and the shuffles'. For the median "
    f"exclusive pair it accounts for {shares['exclusive']:.0%}. What is left may be finer "
    "subtypes, or one process that mutates several genes. A table of tumours can't tell "
    "these from cooperation."
)

# %% [markdown]
# To test your own tumours in this way, see [`lymphlib trees`](../your_data/trees.md).
#
# ## Exercises
#
# ### Exercise 9: forget the burdens
#
# Take the 20 commonest drivers of `schmitz`, from `ll.trees.commonest_events`. Of their 190 pairs,
# how many occur together more often than independence predicts? Then count the same in a table
# from `ll.trees.shuffled_tables`, which has no links. Give the first count.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
twenty = list(ll.trees.commonest_events(schmitz, 20))


def above_independence(table):
    correlations = table[twenty].corr().to_numpy()
    return (correlations[np.triu_indices(20, 1)] > 0).sum()


say(
    f"The shuffled table has {above_independence(shuffles[0])}, where independent events would "
    "give about 95. Burden alone makes most pairs look related."
)
answer(
    above_independence(schmitz),
    hint="A pair is above independence if its correlation is positive. Count each pair once.",
)

# %% [markdown]
# ### Exercise 10: how rare is too rare?
#
# Two drivers are each in 10% of tumours, and never in the same one. With 100, 200, 300 tumours and
# so on, take the one-sided P value of Fisher's exact test. What is the smallest of these sizes at
# which it falls below 0.05 / 435, the level for one finding among the pairs of 30 drivers?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
for size in range(100, 2000, 100):
    tenth = size // 10
    if fisher_exact([[0, tenth], [tenth, 8 * tenth]], alternative="less").pvalue < 0.05 / 435:
        break
say("Even perfect exclusivity takes a large cohort to show, so most exclusive pairs go unseen.")
answer(size, hint='Write down the 2 × 2 table for each size, and use alternative="less".')

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
