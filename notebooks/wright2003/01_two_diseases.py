# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       certainty: 0.9
#     second_values:
#       certainty: 0.5
# ---

# %% [markdown]
# # Two diseases under one name
#
# Under the microscope, one diffuse large B-cell lymphoma (DLBCL) looks much like another. Yet
# chemotherapy cures some patients and fails others. Gene expression suggested a reason: some
# tumours resemble **germinal-centre B cells (GCB)**, and some resemble **activated B cells (ABC)**.
#
# Here we find the two groups in real patients, build Wright's predictor by hand, and ask whether
# its calls say anything about survival. Nothing needs a download.
#
# *The calls in this chapter are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
certainty = 0.9  # The probability that a call needs: from 0.5 to below 1.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy

import lymphlib as ll
from lymphlib.book import Ledger, answer, number, say, show
from lymphlib.style import SUBTYPE_COLOURS

ll.style.use()
ledger = Ledger("wright2003")

# %% [markdown]
# ## The patients
#
# Rosenwald and colleagues (2002) measured biopsies taken before treatment on the Lymphochip, an
# array of spotted DNA ([the primer](../primer/02_arrays_and_copy_number.ipynb) explains arrays).
# Each value is a log₂ ratio of the tumour to a reference pool, so a difference of
# 1 means twice as much RNA. Most of the patients that Wright used are public.

# %%
cohort = ll.datasets.load_rosenwald()
cohort

# %% [markdown]
# This copy has survival, but neither subtypes nor gene names. We have placed most of the paper's
# predictor genes on it. That placing is model-inferred, from clone names and matching values.

# %%
X = cohort.by_symbol()
X.iloc[:4, :8]

# %% [markdown]
# ## Find the groups
#
# Call two patients close when their centred profiles correlate, with distance $1 - r$. Average
# linkage joins the closest patients, then the closest groups, until one tree is left. If there are
# two diseases, the tree should have two large branches. We name them by *MME* (CD10), which
# pathologists use to mark germinal-centre cells.

# %%
centred = X - X.mean()
tree = hierarchy.linkage(centred, method="average", metric="correlation")
branch = pd.Series(hierarchy.fcluster(tree, 2, criterion="maxclust"), X.index)
gcb_branch = X["MME"].groupby(branch).mean().idxmax()
cluster = (branch == gcb_branch).map({True: "GCB", False: "ABC"}).rename("cluster")

# %% tags=["hide-input"]
fig, (top, strip, heat) = plt.subplots(3, figsize=(8, 5.8), height_ratios=[3, 0.5, 9])
leaves = hierarchy.dendrogram(tree, ax=top, no_labels=True, link_color_func=lambda _: "grey")
plt.setp(top.collections, linewidth=0.7)
top.set_ylabel("1 − r")
patients = X.index[leaves["leaves"]]
gene_order = ll.stats.t_test(X, cluster)["t"].sort_values(ascending=False).index
ll.predictor.plot_calls(cluster[patients].to_frame("Cluster"), strip).set_xticks([])
image = ll.predictor.plot_heatmap(centred.loc[patients, gene_order], heat)
heat.set_xlabel("Patients, in the order of the tree")
fig.colorbar(image, ax=heat, label="Centred log₂ ratio", shrink=0.6, extend="both")
fig.legend(*strip.get_legend_handles_labels(), loc="upper right")
show(
    fig,
    caption="Rosenwald's patients, clustered on the predictor's genes.",
    alt="A tree with two large branches above a heat map. One block of genes is high under one "
    "branch, and the other block under the other.",
)

# %%
say(
    f"The tree splits {(cluster == 'ABC').sum()} patients from {(cluster == 'GCB').sum()}, and "
    "the genes fall into two opposed blocks. That is no discovery: these genes were chosen "
    "because they separate the subtypes. Notice instead what clustering can't do. It puts every "
    "patient on one side, even the pale columns. It gives no measure of doubt. And a new patient "
    "means a new tree, in which the old patients may move."
)

# %% [markdown]
# ## The score, by hand
#
# Wright's answer has three steps. We take them with three genes, so that every number fits on
# the page.
#
# **Step 1: weigh each gene** by how well it separates the groups. The weight is Student's
# $t$ statistic, the difference of the means in units of its standard error:
#
# $$a_j = \frac{\bar x_{j,\mathrm{ABC}} - \bar x_{j,\mathrm{GCB}}}
# {s_j \sqrt{1/n_\mathrm{ABC} + 1/n_\mathrm{GCB}}},$$
#
# where $s_j^2$ is the gene's variance within the groups, pooled. The paper says only "t test";
# `lymphlib` offers Welch's as well.

# %%
genes = ["IRF4", "FOXP1", "MME"]
abc, gcb = X.loc[cluster == "ABC", genes], X.loc[cluster == "GCB", genes]

pooled = ((len(abc) - 1) * abc.var() + (len(gcb) - 1) * gcb.var()) / (len(X) - 2)
weights = (abc.mean() - gcb.mean()) / np.sqrt(pooled * (1 / len(abc) + 1 / len(gcb)))
pd.DataFrame({"mean in ABC": abc.mean(), "mean in GCB": gcb.mean(), "weight": weights})

# %% [markdown]
# **Step 2: add up.** A patient's *linear predictor score* is
#
# $$\mathrm{LPS}(x) = \sum_j a_j x_j .$$
#
# Genes that are high in ABC push it up, and genes that are high in GCB push it down.

# %%
score = X[genes] @ weights
X[genes].assign(score=score, cluster=cluster).head(4)

# %% [markdown]
# **Step 3: turn the score into a probability.** A sum of many terms is close to normal. So fit a
# normal density $\varphi$ to each group's scores, and apply Bayes' rule with even prior odds:
#
# $$P(\mathrm{ABC} \mid x) = \frac{\varphi_\mathrm{ABC}(\mathrm{LPS})}
# {\varphi_\mathrm{ABC}(\mathrm{LPS}) + \varphi_\mathrm{GCB}(\mathrm{LPS})} .$$

# %%
normal = {name: stats.norm(group.mean(), group.std()) for name, group in score.groupby(cluster)}


def p_abc(score):
    return normal["ABC"].pdf(score) / (normal["ABC"].pdf(score) + normal["GCB"].pdf(score))


# %% tags=["hide-input"]
grid = np.linspace(score.min(), score.max(), 400)
fig, (upper, lower) = plt.subplots(2, figsize=(7, 4.8), sharex=True)
for name, group in score.groupby(cluster):
    upper.hist(group, grid[::14], density=True, color=SUBTYPE_COLOURS[name], alpha=0.35)
    upper.plot(grid, normal[name].pdf(grid), color=SUBTYPE_COLOURS[name], label=f"{name} cluster")
upper.set_ylabel("Density")
upper.legend()
unsure = abs(p_abc(grid) - 0.5) < certainty - 0.5
lower.fill_between(grid, 0, 1, where=unsure, color="grey", alpha=0.2, lw=0, label="Unclassified")
lower.plot(grid, p_abc(grid), color="black")
lower.set(xlabel="Linear predictor score, three genes", ylabel="P(ABC)")
lower.legend(loc="upper left")
show(
    fig,
    caption="From score to probability. Where the densities overlap, the predictor makes no call.",
    alt="Two overlapping histograms with normal curves. Below, an S-shaped probability curve "
    "crosses a grey band of unclassified scores.",
)

# %% [markdown]
# The grey band is the paper's best idea. A patient is called only when one subtype reaches a chosen
# `certainty`, and is otherwise **unclassified**. The paper asks for 90%. A higher bar means fewer
# wrong calls, and more patients with no answer.
#
# ## The same, from `lymphlib`
#
# `LinearPredictor` takes the same three steps. It should agree with ours to rounding error.

# %%
small = ll.LinearPredictor(certainty=certainty).fit(X[genes], cluster)
np.allclose(small.call(X)["p_abc"], p_abc(score))

# %% [markdown]
# It differs only far from the data. There our formula divides zero by zero; and if one density is
# wider, that subtype wins in *both* tails. The library works with logarithms, and never lets a
# more ABC-like score lower the probability of ABC.
#
# With all the genes, the two humps move apart and the grey band should hold fewer patients.

# %%
model = ll.LinearPredictor(certainty=certainty).fit(X, cluster)
calls = model.call(X)
pd.crosstab(cluster, calls["call"])

# %%
say(
    f"At a certainty of {certainty:.0%}, three genes leave "
    f"{(small.call(X)['call'] == 'Unclassified').sum()} patients unclassified, and all "
    f"{model.n_genes_} genes leave {(calls['call'] == 'Unclassified').sum()}."
)

# %% [markdown]
# Now we can start the **ledger**, which sets each result that the paper reports beside ours. A
# claim takes one line. Click it to see the data and the [rule](../../book/ledger.md) behind its
# verdict.
#
# The paper says that ABC tumours have turned *BCL6* down and *IRF4* up, as a B cell does when
# it leaves the germinal centre. Testing a gene between groups that it helped to define would be
# circular, so we call the patients again without these two.

# %%
without = model.restrict(X.columns.drop(["BCL6", "IRF4"])).call(X)["call"]
for gene in ["BCL6", "IRF4"]:
    in_abc, in_gcb = X.loc[without == "ABC", gene], X.loc[without == "GCB", gene]
    interval = stats.ttest_ind(in_abc, in_gcb).confidence_interval()
    ledger.check(gene.lower(), in_abc.mean() - in_gcb.mean(), interval=interval)

# %% [markdown]
# ## Does it matter to the patient?
#
# Survival has played no part so far. If the subtypes are different diseases, their Kaplan–Meier
# curves should part. [The primer](../primer/03_survival_tests_and_leakage.ipynb) shows how to read
# them.

# %%
survival = ll.stats.compare_survival(cohort.samples, calls["call"])
survival

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 4.6))
ll.stats.plot_survival(survival, ax)
show(
    fig,
    caption="Overall survival by call, with 95% bands. Ticks mark patients last seen alive.",
    alt="Kaplan-Meier curves. The GCB curve stays well above the ABC curve from the first year on.",
)

# %%
say(
    f"After five years, {survival.rates.at['GCB', 'survival']:.0f}% of the GCB patients are alive, "
    f"against {survival.rates.at['ABC', 'survival']:.0f}% of the ABC patients; the paper has "
    f"{ledger.reported('survival_gcb')} and {ledger.reported('survival_abc')}. Averaged over the "
    "follow-up, an ABC patient's risk of death is "
    f"{number(survival.hazard_ratios.at['ABC', 'ratio'])} times as high."
)
if "Unclassified" in survival.rates.index:
    say(
        f"Of the unclassified patients, {survival.rates.at['Unclassified', 'survival']:.0f}% are "
        f"alive. That figure is fragile: it rests on {(calls['call'] == 'Unclassified').sum()} "
        "patients."
    )

# %% [markdown]
# ## Limits
#
# We borrowed the paper's genes, made our own labels from them, and then called the patients on
# whom we had trained. That shows how the method works, but not that it would work on anyone else.
# The next notebook selects genes afresh, and holds patients back.
#
# ## Exercises
#
# ### Exercise 1: Bayes' rule
#
# At some score, the ABC density is 0.012 and the GCB density is 0.002. With the paper's bar of
# 90%, is the call ABC, GCB or Unclassified?

# %% [markdown] tags=["solution"]
# #### Solution

# %% [markdown] tags=["solution"]
# ABC is six times as likely as GCB, but a call needs nine to one.

# %% tags=["solution"]
p = 0.012 / (0.012 + 0.002)
answer(
    "ABC" if p >= 0.9 else "Unclassified",
    hint="Put the two densities into Bayes' rule, and hold the result against 90%.",
    mistakes={"ABC": "ABC is the likelier. But is it likely enough?"},
)

# %% [markdown]
# ### Exercise 2: the price of certainty
#
# Fit the predictor to `cluster` with all the genes of `X`. How many of the patients are
# unclassified if a call needs 99%?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
strict = ll.LinearPredictor(certainty=0.99).fit(X, cluster).call(X)
three_genes = ll.LinearPredictor(certainty=0.99).fit(X[genes], cluster).call(X)
answer(
    (strict["call"] == "Unclassified").sum(),
    hint="`LinearPredictor` takes `certainty` as a fraction. Count in the column `call`.",
    mistakes={(three_genes["call"] == "Unclassified").sum(): "That is with three genes only."},
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
