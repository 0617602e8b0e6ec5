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
#       horizon: 5
#     second_values:
#       horizon: 3
# ---

# %% [markdown]
# # Branches, subtypes and survival
#
# Gene expression divides this lymphoma by its **cell of origin**. One subtype resembles germinal
# centre B cells (GCB). The rest, mostly like activated B cells (ABC), do worse. The paper had no
# subtypes and no outcomes for its tumours, so its Fig. 4 argues from the map of the genome:
#
# | Marker | Points to | Lies on | Which is gained in |
# |---|---|---|---|
# | CD10 and BCL6 | GCB | 3q | Group 2 |
# | MUM1 | Non-GCB | 6p | Group 3 |
#
# It concluded that the groups match the subtypes, that the pathway from −6q to +6p belongs to
# non-GCB lymphoma, and that −6q may mark a poor prognosis. We have the labels, and can look.
# [Wright's chapter](../wright2003/index.md) shows where such labels come from.
#
# *The groups are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
horizon = 5  # Years.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import lymphlib as ll
from lymphlib.book import Ledger, answer, data_file, number, say, show
from lymphlib.style import GREEN, GREY, INK, PINK, SKY, SUBTYPE_COLOURS

ll.style.use()
ledger = Ledger("jiang2007")
paper = pd.read_csv(data_file("jiang2007_events.tsv"), sep="\t", comment="#", index_col="event")

cohort = ll.datasets.load_dlbclass()
samples, arms = cohort.samples, ll.datasets.load_dlbclass_arms()
group_of = paper.loc[paper.index.isin(arms.columns), "group"].dropna().sort_values(kind="stable")
events = arms[group_of.index]

# %% [markdown]
# As [before](02_modern_tumours.ipynb), the figures use all tumours, and two other ways of counting
# have a vote on each verdict.

# %%
other_tables = {
    "tumours with an arm event": arms[arms.any(axis=1)],
    "any part of an arm": ll.datasets.load_dlbclass_arms(partial=True),
}


def check(name, measure):
    """Hand the ledger what `measure` finds in each table."""
    choices = {label: measure(table) for label, table in other_tables.items()}
    ledger.check(name, **measure(arms), choices=choices)


# %% [markdown]
# ## From groups of events to groups of tumours
#
# A tree groups events, not patients, and one tumour can advance along several branches. The paper
# gives no rule for that. We put a tumour in the group of which it has the most events. A tie is
# *mixed*, and a tumour without any is *none*. We use the paper's groups, less X.

# %%
groups = {name: list(members) for name, members in group_of.groupby(group_of).groups.items()}
tree = ll.branching_tree(events)
branch = tree.assign(groups=groups)
by_subtype = pd.crosstab(branch, samples["subtype"])
by_subtype

# %% [markdown]
# The paper says that the groups and the subtypes are related, but not firmly which goes with which.
# So we learn in Chapuy's tumours which groups lean to non-GCB, and test that leaning in Schmitz's.
# An **odds ratio** above 1 means that it holds there too.

# %%
known = samples["subtype"].notna()
is_non_gcb = samples.loc[known, "subtype"] != "GCB"


def odds_ratio(counts):
    odds = stats.contingency.odds_ratio(counts, kind="sample")
    return {"value": odds.statistic, "interval": tuple(odds.confidence_interval())}


def leaning_holds(table):
    tumours = samples.assign(group=tree.assign(table, groups), non_gcb=is_non_gcb)
    tumours = tumours[known & tumours["group"].isin(list(groups))]
    chapuy, schmitz = (tumours[tumours["cohort"] == name] for name in ["Chapuy", "Schmitz"])
    leans = chapuy.groupby("group")["non_gcb"].mean() > chapuy["non_gcb"].mean()
    return odds_ratio(pd.crosstab(schmitz["group"].map(leans), schmitz["non_gcb"]))


check("groups_and_subtypes", leaning_holds)

# %%
abc_share = by_subtype["ABC"] / by_subtype.sum(axis=1)
assert abc_share[list(groups)].idxmax() == "Group 2"
say(
    f"The two are related, but not as the map suggests. Group 2 has the arm of the GCB markers, "
    f"yet {abc_share['Group 2']:.0%} of its tumours are **ABC**, against "
    f"{abc_share['Group 3']:.0%} in Group 3. And {(~branch.isin(list(groups))).mean():.0%} of all "
    "tumours fall in no single group, so the tree is a poor way to classify a patient."
)

# %% [markdown]
# ## Event by event
#
# If the paper is right, −6q and +6p should both be commoner outside GCB, and so should the two
# together.

# %%
marks = events.assign(**{"-6q, +6p": events["-6q"] * events["+6p"]})[known]
subtype = samples.loc[known, "subtype"]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(8, 3.5))
for shift, name in zip([-0.27, 0, 0.27], ["ABC", "Unclassified", "GCB"], strict=True):
    part = marks[subtype == name]
    limits = np.array([ll.stats.proportion_interval(n, len(part)) for n in part.sum()])
    x = np.arange(part.shape[1]) + shift
    ax.bar(x, 100 * part.mean(), 0.26, color=SUBTYPE_COLOURS[name], label=name)
    ax.vlines(x, *limits.T, color=INK, lw=1)
ax.set_xticks(range(marks.shape[1]), marks.columns.str.replace("-", "−"))
ax.set(xlabel="Event", ylabel="Tumours with the event (%)")
ax.legend()
show(
    fig,
    caption="Events by cell of origin, with 95% intervals. The last bars count tumours with both.",
    alt="Grouped bars. +3q, +18q and +18p are much commoner in ABC, and −6q somewhat. "
    "+6p, alone or with −6q, is not.",
)

# %% [markdown]
# Now an odds ratio above 1 means that an event is commoner in non-GCB tumours, which are the ABC
# and the unclassified ones.


# %%
def against_subtype(table, *required):
    """The 2 × 2 table of having all the required events, against being non-GCB."""
    return pd.crosstab(table[list(required)].all(axis=1), is_non_gcb)


def with_6q(table):
    return odds_ratio(against_subtype(table, "-6q"))


def with_6p(table):
    return odds_ratio(against_subtype(table, "+6p"))


def with_both(table):
    return odds_ratio(against_subtype(table, "-6q", "+6p"))


def larger_p(table):
    tests = [stats.fisher_exact(against_subtype(table, event)) for event in ["+3q", "+18q"]]
    return {"value": max(test.pvalue for test in tests)}


check("non_gcb_6q", with_6q)
check("non_gcb_6p", with_6p)
check("non_gcb_pathway", with_both)
check("markers_3q_18q", larger_p)
ledger.untestable("hans_stains")

# %%
say(
    f"On all tumours, −6q has {with_6q(arms)['value']:.2f} times the odds outside GCB, +6p "
    f"{with_6p(arms)['value']:.2f} times, and the two together {with_both(arms)['value']:.2f} "
    "times. An arm carries hundreds of genes, so the address of one marker says little about why "
    "the arm is gained."
)

# %% [markdown]
# ## Survival
#
# If −6q marks a poor prognosis, its curve should lie below the other. We also compare the groups.
# Many of these patients are also in Lenz's R-CHOP group, so the two are
# [not independent evidence](../synthesis/04_other_patients.ipynb).

# %%
has_6q = events["-6q"].map({0: "No −6q", 1: "−6q"})
by_6q = ll.stats.compare_survival(samples, has_6q, reference="No −6q", horizon=horizon)
by_branch = ll.stats.compare_survival(samples, branch, reference="none", horizon=horizon)
by_branch

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.6), gridspec_kw={"wspace": 0.08})
ll.stats.plot_survival(by_6q, left, colours={"No −6q": GREY, "−6q": SKY})
palette = {"Group 1": GREEN, "Group 2": PINK, "Group 3": SKY, "mixed": INK, "none": GREY}
ll.stats.plot_survival(by_branch, right, colours=palette, bands=False)
show(
    fig,
    caption="Overall survival by loss of 6q (left, with 95% bands) and by group (right).",
    alt="On the left, two curves overlap. On the right, Group 2 lies lowest, and Group 3 and the "
    "tumours in no group highest.",
)


# %%
def hazard_of_6q(table):
    model = ll.stats.cox_regression(samples.loc[table.index], table[["-6q"]])
    return {"value": model.loc["-6q", "ratio"], "interval": model.loc["-6q", ["low", "high"]]}


check("prognosis_6q", hazard_of_6q)

# %% [markdown]
# Group 2 has the highest hazard. But that group is rich in ABC tumours, and doctors have the
# International Prognostic Index (IPI), a score from age, stage and three other findings. Does the
# group add to them? We fit both models to the same patients.

# %%
assert by_branch.hazard_ratios["ratio"].idxmax() == "Group 2"
covariates = pd.DataFrame(
    {
        "Group 2": branch == "Group 2",
        "ABC": (samples["subtype"] == "ABC").where(known),
        "IPI, per point": samples["ipi"],
    }
).dropna()
alone = ll.stats.cox_regression(samples, covariates[["Group 2"]])
adjusted = ll.stats.cox_regression(samples, covariates)
models = pd.concat({"alone": alone, "together": adjusted})
models.assign(p=models["p"].map(number))

# %%
ratio, low, high, _ = adjusted.loc["Group 2"]
assert low > 1
say(
    f"Among {adjusted.attrs['patients']} patients with all three, the hazard ratio of Group 2 is "
    f"{alone.loc['Group 2', 'ratio']:.2f} alone, and {ratio:.2f} ({low:.2f} to {high:.2f}) given "
    "the subtype and the IPI. So it seems to add something. But we picked this group after seeing "
    "the curves, which flatters it. It needs a test on other patients."
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 6: a smaller loss
#
# CGH counted any visible part of 6q. `cohort.drivers` has a small deletion there, `6Q21.DEL`.
# What is the hazard ratio for death of the tumours with any grade of it, against all others? Give
# two decimals.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
small_loss = cohort.drivers[["6Q21.DEL"]] > 0
ratio, low, high, _ = ll.stats.cox_regression(samples, small_loss).iloc[0]
say(f"Its 95% interval runs from {low:.2f} to {high:.2f}.")
answer(ratio, digits=2, hint="Turn the grades into true and false before ll.stats.cox_regression.")

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
