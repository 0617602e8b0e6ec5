# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       n_replicates: 10000
#       n_studies: 100
#       seed: 0
#     second_values:
#       n_replicates: 500
#       n_studies: 5
#       seed: 1
# ---

# %% [markdown]
# # From counts to a tree
#
# A lymphoma gains and loses pieces of chromosomes as it grows. We see each tumour once, at the
# biopsy, and never watch the changes arrive. But if tumours with change B nearly always have
# change A too, while many have A alone, then perhaps A comes first. An **oncogenetic tree** turns
# that idea into a model.
#
# Jiang and colleagues pooled published results of comparative genomic hybridisation (CGH), which
# shows the gains and losses of a tumour. They recorded them by chromosome arm: p is the short arm
# and q the long one, so the [event](../../book/glossary.md#event) +3q is a gain on the long arm of
# chromosome 3. [The primer](../primer/02_arrays_and_copy_number.ipynb) shows how they are measured.
#
# Here we redo their choice of events from the printed figures, build a tree by hand, and ask how
# much a study of their size can show. Nothing is downloaded.

# %% tags=["parameters"]
n_replicates = 10_000  # Of Brodeur's test, as in the paper.
n_studies = 100  # Simulated studies of each size.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.book import Ledger, answer, data_file, number, say, show
from lymphlib.style import GREEN, GREY, INK, PINK, SKY

ll.style.use()
ledger = Ledger("jiang2007")
paper = pd.read_csv(data_file("jiang2007_events.tsv"), sep="\t", comment="#", index_col="event")
n_tumours = 123

# %% [markdown]
# ## Percentages of what?
#
# The paper doesn't give its table of tumours. It prints the percentages of its commonest
# events, but not their denominator. A percentage must come from a whole number of tumours, so we
# can try every denominator and see which fit.


# %%
def counts_out_of(n):
    return (paper["percent"] * n / 100).round().astype(int)


def fits(n):
    return np.allclose((100 * counts_out_of(n) / n).round(1), paper["percent"])


fitting = [n for n in range(1, n_tumours + 1) if fits(n)]
assert len(fitting) == 1
denominator = fitting[0]
counts = counts_out_of(denominator)
ledger.check("n_abnormal", denominator)

# %% [markdown]
# Only one fits, and it is the number of tumours with any change. So we have the exact counts.
#
# ## Which events are more than chance?
#
# An unstable genome breaks everywhere, and a long arm is a bigger target than a short one.
# The test of Brodeur and others (1982) supposes that each of $N$ aberrations falls on an arm in
# proportion to its length, and is as likely a gain as a loss. An event then has the chance
# $\pi = \text{arm length} / (2 \times \text{total length})$, and we score its count $n$ by
#
# $$z = \frac{n - N\pi}{\sqrt{N\pi(1-\pi)}}.$$
#
# Many events are tested, so we simulate whole studies and keep the highest score of each. An event
# is *nonrandom* if it beats 95% of those maxima. Like the paper, we leave out the arms that CGH
# reads badly.
#
# One number is missing: the paper doesn't print $N$. It is at least the sum of the printed counts.
# We try a wide range, and expect fewer events to pass as $N$ grows.

# %%
totals = range(counts.sum(), 900, 8)
tests = {
    total: ll.trees.nonrandom_events(
        counts, n_aberrations=total, n_resamples=n_replicates, random_state=seed
    )
    for total in totals
}
published = set(paper.index[paper["nonrandom"]])
matching = [total for total, test in tests.items() if set(test.selected) == published]

# %% tags=["hide-input"]
passes = pd.DataFrame({total: test.table["nonrandom"] for total, test in tests.items()})
last_pass = passes.apply(lambda row: row.index[row].max(), axis=1).sort_values(na_position="first")
fig, ax = plt.subplots(figsize=(7, 5))
for is_listed, colour, label in [(True, GREEN, "On the paper's list"), (False, GREY, "Not on it")]:
    rows = np.flatnonzero(paper.loc[last_pass.index, "nonrandom"] == is_listed)
    ax.barh(rows, last_pass.iloc[rows] - totals[0], left=totals[0], color=colour, label=label)
if matching:
    ax.axvspan(matching[0], matching[-1], color=INK, alpha=0.15, label="Exactly the paper's list")
ax.set_yticks(range(len(last_pass)), last_pass.index.str.replace("-", "−"))
ax.set(xlabel="Assumed total of aberrations, N", ylabel="Event", xlim=(totals[0], totals[-1]))
ax.set_ylim(-0.7, len(last_pass) - 0.3)
ax.legend(loc="lower right")
show(
    fig,
    caption="Each bar spans the totals at which an event passes Brodeur's test.",
    alt="Horizontal bars, one per event. All the paper's events have longer bars than all the "
    "others, and a narrow shaded band of totals separates the two kinds.",
)

# %%
if matching:
    say(
        f"Of the totals tried, those from {matching[0]} to {matching[-1]} select exactly the "
        f"paper's list. That is about {np.mean(matching) / denominator:.1f} aberrations per "
        "abnormal tumour. No total could give the list unless our score ranked all of the paper's "
        "events above all the others. But we fitted this number, and other totals give other "
        "lists, so the ledger can't call the result reproduced."
    )
else:
    say("With these replicates, none of the totals tried selects exactly the paper's list.")

# %% [markdown]
# Short arms such as 18p pass on few tumours, while a common event on a long arm, such as +1q, can
# fail. The authors then dropped the events seen in under 20% of tumours, but kept +6p and +18p to
# study them beside −6q and +18q.

# %%
n_failing = len(counts) - len(tests[totals[0]].selected)
ledger.check("common_not_nonrandom", n_failing, holds=n_failing > 0)

results = {}
for total in [*matching[:1], totals[0], totals[-1]]:
    selected = tests[total].selected
    results[f"N = {total}"] = {"value": len(selected), "holds": set(selected) == published}
main = results.pop(next(iter(results)))
ledger.check("nonrandom_events", **main, choices=results)

kept = {e for e in published if paper.loc[e, "percent"] >= 20 or e in ["+6p", "+18p"]}
ledger.check("nine_events", len(kept), holds=kept == set(paper["group"].dropna().index))

# %% [markdown]
# ## A tree by hand
#
# The model starts from a **root**, the normal cell, which every tumour has. An event can occur only
# once its parent has, and then does so with the probability of its edge. Here are a dozen invented
# tumours, one per column.

# %%
toy = pd.DataFrame(
    {
        "+18q": [1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0],
        "+3q": [1, 1, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0],
        "-6q": [1, 0, 0, 0, 1, 0, 0, 1, 1, 1, 0, 0],
        "+6p": [0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0],
    }
)
toy.T

# %% [markdown]
# Let $p_i$ be the share of tumours with event $i$, and $p_{ij}$ the share with both $i$ and $j$.
# Desper and colleagues give the edge from $i$ to $j$ the weight
#
# $$w_{ij} = \ln\frac{p_{ij}}{p_i\,p_j} + \ln\frac{p_i}{p_i + p_j}.$$
#
# The first term rewards events that go together more often than by chance. The second favours the
# commoner event as the parent. Events never seen together get $-\infty$.

# %%
calls = toy.assign(root=1)
both = calls.T @ calls / len(calls)
p_j = calls.mean().to_numpy()
p_i = p_j[:, None]
with np.errstate(divide="ignore"):
    weights = np.log(both / (p_i * p_j)) + np.log(p_i / (p_i + p_j))
weights = weights.mask(np.eye(len(both), dtype=bool)).drop(columns="root")
weights.rename_axis(index="parent", columns="child").round(2).fillna("")

# %% [markdown]
# We want the tree with the greatest total weight. First let each event take its best parent, the
# largest entry of its column.

# %%
parents = weights.idxmax()
parents.to_frame("best parent").T

# %% [markdown]
# +3q and +18q choose each other. That is a cycle, cut off from the root. **Edmonds' algorithm**
# treats a cycle as one node and asks which edge from outside enters it most cheaply. An edge that
# enters must replace the one that its child has now, so its cost is the difference.

# %%
cycle = ["+18q", "+3q"]
assert parents[cycle].tolist() == ["+3q", "+18q"]
cost = (weights[cycle].max() - weights[cycle]).drop(index=cycle)
new_parent, entry = cost.stack().idxmin()
mended = parents.copy()
mended[entry] = new_parent
mended.to_frame("parent").T

# %% [markdown]
# With more events, merged nodes can form new cycles, and the step repeats. The library should give
# the same tree. It adds each edge's probability, $p_{ij} / p_i$.

# %%
tree = ll.branching_tree(toy)
assert tree.edges.set_index("child")["parent"].to_dict() == mended.to_dict()

fig, ax = plt.subplots(figsize=(4.5, 2))
tree.plot(ax, colours={"+18q": PINK, "+3q": PINK, "-6q": SKY, "+6p": SKY})
show(
    fig,
    caption="The maximum-weight branching of the dozen invented tumours.",
    alt="Two paths leave the root: +18q and then +3q; −6q and then +6p.",
)

# %% [markdown]
# ## How many tumours does it take?
#
# With enough tumours from a true tree, the method finds that tree. Is the paper's number enough?
# We invent a truth that resembles its result: the same events and groups, with probabilities that
# give the printed frequencies.

# %%
true_parents = {"+Xq": "root", "+Xp": "+Xq", "-17p": "+Xq", "+13q": "-17p"}
true_parents |= {"+3q": "root", "+18q": "+3q", "+18p": "+18q"}
true_parents |= {"-6q": "root", "+6p": "-6q"}
with_root = {"root": n_tumours, **counts}
truth = pd.DataFrame({"parent": true_parents.values(), "child": true_parents.keys()})
truth["probability"] = truth["child"].map(with_root) / truth["parent"].map(with_root)

# %% [markdown]
# Real calls are not perfect. So we simulate studies with none, some and many wrong calls, fit a
# tree to each, and count the edges that come out right.


# %%
def edges_right(size, error, rng):
    events = ll.trees.simulate_tumours(
        truth, size, false_positive=error / 2, false_negative=error, random_state=rng
    )
    found = ll.branching_tree(events.loc[:, events.any()]).edges
    return (found["child"].map(true_parents) == found["parent"]).sum()


rng = np.random.default_rng(seed)
sizes, errors = [30, 60, n_tumours, 300, 699, 2000], [0, 0.1, 0.2]
share_of_edges = pd.DataFrame(index=sizes, columns=errors, dtype=float)
whole_tree = share_of_edges.copy()
for error in errors:
    for size in sizes:
        right = np.array([edges_right(size, error, rng) for _ in range(n_studies)])
        share_of_edges.loc[size, error] = right.mean() / len(truth)
        whole_tree.loc[size, error] = (right == len(truth)).mean()

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(8, 3.4), sharey=True)
panels = {"Edges that are right": share_of_edges, "Studies with the whole tree right": whole_tree}
for ax, (title, shares) in zip(axes, panels.items(), strict=True):
    for error, marker in zip(errors, "os^", strict=True):
        label = f"{error:.0%} missed, {error / 2:.0%} false"
        ax.plot(100 * shares[error], marker=marker, label=label)
    ax.axvline(n_tumours, color=GREY, ls=":")
    ax.set(xscale="log", xlabel="Simulated tumours", title=title, ylim=(-3, 103))
    ax.set_xticks(sizes, sizes)
    ax.minorticks_off()
axes[0].set_ylabel("Share (%)")
axes[0].legend(loc="lower right")
show(
    fig,
    caption="Recovery of a known tree from simulated tumours. The dotted line is the paper's size.",
    alt="Two panels of rising curves. Most edges are right even in small studies, but with wrong "
    "calls the whole tree is seldom right at the paper's size.",
)

# %%
say(
    f"In simulations of {n_tumours} tumours with perfect calls, the whole tree is right in "
    f"{whole_tree.loc[n_tumours, 0]:.0%} of studies. If {errors[1]:.0%} of present events are "
    f"missed and {errors[1] / 2:.0%} of absent ones are called, it is right in "
    f"{whole_tree.loc[n_tumours, errors[1]]:.0%}, with "
    f"{share_of_edges.loc[n_tumours, errors[1]]:.0%} of the edges right. The weights "
    f"take direction from frequency, so they can barely order +3q "
    f"({counts['+3q']} tumours in the paper) "
    f"and +18q ({counts['+18q']})."
)

# %% [markdown]
# So a study of this size can suggest which events belong together. It can't settle every arrow,
# even if the model is true. That is the reason to try again with more tumours.
#
# ## Exercises
#
# ### Exercise 1: an edge's weight
#
# Of 100 tumours, 40 have event A, 20 have B and 16 have both. What is the weight of the edge from
# A to B, with natural logarithms? Give two decimals. Then compare it with the root's edge to B.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
from_a = np.log(0.16 / (0.4 * 0.2)) + np.log(0.4 / (0.4 + 0.2))
from_root = np.log(0.2 / (1 * 0.2)) + np.log(1 / (1 + 0.2))
say(f"The root's edge weighs {number(from_root)}, so A is the better parent.")
answer(
    from_a,
    digits=2,
    hint="Turn the counts into shares, and add the two terms of the weight.",
    mistakes={
        np.log(2): "That is the first term alone.",
        np.log(2) + np.log(0.2 / 0.6): "That is the edge from B to A.",
    },
)

# %% [markdown]
# ### Exercise 2: turn an arrow round
#
# Add tumours with +3q alone to `toy`, one at a time. How many does it take before
# `ll.branching_tree` makes +3q the parent of +18q?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
for added in range(1, 10):
    extra = pd.DataFrame({"+3q": [1] * added}).reindex(columns=toy.columns, fill_value=0)
    edges = ll.branching_tree(pd.concat([toy, extra], ignore_index=True)).edges
    if edges.set_index("child").loc["+18q", "parent"] == "+3q":
        break
assert added == 2
say("One tumour makes a tie, which goes by name. The next makes +3q the commoner event.")
answer(added, hint="Count the tumours with each of the two events, and refit to be sure.")

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
