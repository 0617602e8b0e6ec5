# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - GSE14520-GPL571_series_matrix.txt.gz
#     - GPL96.txt.gz
#     - h.all.v6.2.symbols.gmt
#     parameters:
#       platform: GPL96
#       series: GSE14520-GPL571
#       take_logs: false
#     second_values:
#       platform: gpl96
#       series: gse14520-gpl571
#       take_logs: true
# ---

# %% [markdown]
# # The paper's Table 1, and any series
#
# The paper's Table 1 prints enough counts to repeat every test in it, on its own patients. We do
# that first. Then we portray a series from GEO in one call, as you might one of your own choice.

# %% tags=["parameters"]
series = "GSE14520-GPL571"  # Another accession, or the path of a series matrix.
platform = "GPL96"  # The array. None looks up the series' own.
take_logs = False  # True for a series that was deposited on a linear scale.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import lymphlib as ll
from lymphlib import portraits as lp
from lymphlib.book import Ledger, answer, data_file, number, say, show

ll.style.use()
ledger = Ledger("hopp2013")

# %% [markdown]
# ## Table 1
#
# The paper's four subtypes are a Burkitt-like one (mBL\*), its opposite (non-mBL\*), and two
# between them. The table counts their patients by sixteen features. Here is one: whether the
# *MYC* gene has been moved next to an immunoglobulin gene, the hallmark of Burkitt lymphoma.

# %%
table = pd.read_csv(data_file("hopp2013_table1.tsv"), sep="\t", index_col=["feature", "value"])
table.loc["myc"]

# %% [markdown]
# **Fisher's test** holds the row totals $r_i$ and column totals $c_j$ fixed. If rows and columns
# are unrelated, a table with counts $n_{ij}$ and total $n$ has the probability
#
# $$
# \frac{\prod_i r_i!\,\prod_j c_j!}{n!\,\prod_{ij} n_{ij}!}.
# $$
#
# The P value adds this up over all tables that are no likelier than ours. With two rows we can
# list them by hand: the first row decides the second.

# %%
counts = table.loc["gender"].to_numpy()
men, totals = counts[0].sum(), counts.sum(axis=0)
first_three = np.indices(totals[:3] + 1).reshape(3, -1).T
rows = np.column_stack([first_three, men - first_three.sum(axis=1)])
law = stats.multivariate_hypergeom(totals, men)
chances = law.pmf(rows[(rows[:, 3] >= 0) & (rows[:, 3] <= totals[3])])
by_hand = chances[chances <= law.pmf(counts[0]) * (1 + 1e-7)].sum()

# %%
say(
    f"For sex, the {len(chances):,} possible tables give P = {by_hand:.4f}. The library gives "
    f"{ll.stats.fisher_test(counts).p:.4f}, and is exact for larger tables too. Now all sixteen."
)

# %%
p = pd.Series(
    {name: ll.stats.fisher_test(part).p for name, part in table.groupby("feature", sort=False)}
)
printed = {feature: ledger[f"fisher_{feature}"].reported for feature in p.index}
pd.DataFrame({"The paper's P": printed, "Ours": p.map(number)})

# %% tags=["hide-output"]
for feature, value in p.items():
    ledger.check(f"fisher_{feature}", value)

# %%
pearson = stats.chi2_contingency(table.loc["response"]).pvalue
missed = [feature for feature in p.index if ledger.verdict(f"fisher_{feature}") == "differs"]
assert missed == ["response"] and f"{pearson:.2f}" == printed["response"]
say(
    f"All match but one. For the response to treatment, Fisher's test gives {p['response']:.2f} "
    f"and the paper prints {printed['response']}. Pearson's chi-squared test gives {pearson:.2f}, "
    "so that row may have had another test than the table's footnote says. No conclusion changes."
)
say(
    f"Of these tests, {(p < 0.05 / len(p)).sum()} survive Bonferroni's correction. But most "
    "features mark Burkitt lymphoma, which was known to be distinct. The paper's news is the two "
    "intermediate subtypes, so we look at what it says of those."
)

# %%
share = 100 * table / table.groupby("feature").transform("sum")
features = {
    "ABC": ("coo", "Activated B-cells"),
    "IG-MYC": ("myc", "IG-MYC"),
    "IGH break": ("igh_break", "pos"),
    "BCL2 high": ("bcl2", "high"),
    "t(14;18)": ("t14_18", "pos"),
}
shares = pd.DataFrame({name: share.loc[row] for name, row in features.items()})

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(8, 3.4))
shares.T.plot.bar(ax=ax, rot=0, width=0.8, xlabel="Feature", ylabel="Patients with it (%)")
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
show(
    fig,
    caption="Five features of the paper's subtypes, among the patients who were tested.",
    alt="Grouped bars. Intermediate A has the most ABC tumours and the most BCL2 staining. "
    "IG-MYC is common only in the Burkitt-like subtype.",
)

# %% tags=["hide-input"]
a, b, non = "intermediate A", "intermediate B", "non-mBL*"
dlbcl = table.loc[("diagnosis", "Diffuse large-B-cell lymphoma"), [a, b, non]].sum()
dlbcl = 100 * dlbcl / table.loc["molecular"][[a, b, non]].sum().sum()
ledger.check("dlbcl_share", dlbcl, holds=85 <= dlbcl <= 90)


def p_against(feature, subtype, others):
    """Fisher's P for one row of the table, in one subtype against some others together."""
    name, value = features[feature]
    counts = table.loc[name].groupby(table.loc[name].index == value).sum()
    return ll.stats.fisher_test(np.column_stack([counts[subtype], counts[others].sum(axis=1)])).p


clear = shares["ABC"].idxmax() == a and p_against("ABC", a, ["mBL*", b, non]) < 0.05
ledger.check("abc_in_a", shares.loc[a, "ABC"], holds=clear)

myc, igh = shares["IG-MYC"], shares["IGH break"]
bcl2, t14_18 = shares["BCL2 high"], shares["t(14;18)"]
ledger.check("myc_in_b", myc[b], holds=myc[b] > myc[[a, non]].max())
ledger.check("igh_in_a", igh[a], holds=igh.idxmin() == a)
ledger.check("bcl2_in_a", bcl2[a], holds=bcl2.idxmin() == a)
ledger.check("t14_18_in_b", t14_18[[b, non]].min(), holds=set(t14_18.nlargest(2).index) == {b, non})

# %%
say(
    "These verdicts say only whether the paper's sentences match its table. The counts behind some "
    "are small. Among the three subtypes that are not Burkitt-like, the excess of IG-MYC in "
    f"intermediate B has P = {number(p_against('IG-MYC', b, [a, non]))}, and the lack of IGH "
    f"breaks in intermediate A has P = {number(p_against('IGH break', a, [b, non]))}, before any "
    "allowance for the many comparisons that the table offers."
)

# %% [markdown]
# ## Any series from GEO
#
# Set `series` at the top to any accession, and the rest of this page portrays it. The paper's own
# series has [the next notebook](07_the_papers_arrays.ipynb) to itself.
#
# The book's choice is a **stand-in**: a real series of *liver* samples, on an array with the same
# probes as the paper's. It shows the route, and says nothing about lymphoma.

# %%
cohort = ll.datasets.load_geo(series, platform=platform)
logs = np.log2(cohort.expression.clip(lower=1)) if take_logs else cohort.expression
result = lp.analyse(logs)
result

# %% [markdown]
# That one call normalised the arrays, trained the map, screened for outliers and found subtypes,
# which are for research and teaching, not for treating patients. Like the paper, it divides the
# cohort whether or not there are true clusters; we test that below.

# %% tags=["hide-input"]
labels = result.samples["subtype"]
fig = plt.figure(figsize=(9, 6))
top, bottom = fig.subfigures(2, height_ratios=[2, 3.4])
means = lp.group_means(result.portraits, labels).add_prefix("Subtype ", axis=0)
lp.plot_gallery(means, top, limit=float(means.abs().max(axis=None)))
left, right = bottom.subplots(1, 2)
lp.plot_spots(result.spots, left)
lp.plot_graph(lp.correlation_network(result.portraits), labels, right)
show(
    fig,
    caption=f"{cohort.name}: mean portraits, spots and the correlation network. "
    "The book's own series is a stand-in of liver samples.",
    alt="Mean portraits of the subtypes, above a map of lettered spots and a network of samples.",
)

# %% [markdown]
# What do the most frequent spots hold? And do the subtypes follow anything that the depositors
# recorded? We test every characteristic that has a few distinct values.

# %%
hallmarks, symbols = ll.datasets.load_gene_sets("hallmark"), cohort.features["symbol"]
enriched = lp.enrich(result.spots.genes, hallmarks, result.map.som.nodes_.index, symbols=symbols)
described = lp.describe_spots(result, enriched).head(6)
described[["genes", "samples", "gene_set"]]

# %%
recorded = cohort.samples.loc[:, cohort.samples.nunique().between(2, 6)]
tests = lp.clinical_associations(labels, recorded)
tests.assign(p=tests["p"].map(number))

# %% [markdown]
# Last, the test of [the previous notebook](05_subtypes.ipynb):
# does this cohort cluster more sharply than a smooth cloud? A cohort that mixes two tissues, or
# two diseases, should do so at k = 2.

# %%
sharpness = lp.compare_with_null(result.portraits)
sharpness

# %%
if sharpness.p[2] < 0.05:
    say(f"It does, at P = {number(sharpness.p[2])}.")
else:
    say(
        f"At k = 2, {sharpness.observed[2]:.0%} of the pairs are ambiguous, yet P is only "
        f"{number(sharpness.p[2])}. The book's series mixes tumours with healthy liver, so there "
        "**the test misses a positive control**. The gap between two tissues is itself the longest "
        "direction of the null's cloud, and so long a cloud, of so few samples, is sometimes cut "
        "just as cleanly. So a large P from this test, here or in the last notebook, does not show "
        "that a cohort has no subtypes."
    )

# %% [markdown]
# To portray later samples from the same laboratory, keep the map with
# `result.map.save("cohort.npz")`, and call `lp.analyse(new, on=lp.load_map("cohort.npz"))`.
#
# ## Exercises
#
# ### Exercise 9: without Burkitt lymphoma
#
# Drop the mBL\* column from Table 1, and repeat the sixteen tests. How many now have P < 0.05?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
rest = (
    table.drop(columns="mBL*").groupby("feature").apply(lambda part: ll.stats.fisher_test(part).p)
)
assert rest.idxmin() == "coo"
rest.nsmallest(4)

# %% tags=["solution"]
answer(
    (rest < 0.05).sum(),
    hint="Keep the other three columns, and make no correction for the number of tests.",
)

# %% [markdown] tags=["solution"]
# Most of the table's evidence is about Burkitt lymphoma. What best separates the other three
# subtypes is the ABC/GCB type, and that was itself called from the same arrays.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
