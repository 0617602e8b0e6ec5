# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - GSE10846.Metadata.txt
#     - homologeneData.rda
#     - humanid_hgu133plus2_id.rda
#     parameters:
#       fault: 2.0
#       n_jobs: 1
#       seed: 0
#     second_values:
#       fault: 0.5
#       seed: 1
# ---

# %% [markdown]
# # The human arm
#
# The paper has two arms.
# One chooses genes from patients and dogs together, and the other from the patients alone.
# **We don't have the dogs' data**: the paper names no public copy, and we found none.
# But its patients are public, so here we test everything that rests on them alone.

# %% tags=["parameters"]
fault = 2.0  # log2; the simulated noise on one array, in the last experiment
seed = 0
n_jobs = 1

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter
from scipy.stats import binomtest

import lymphlib as ll
from lymphlib import mixture
from lymphlib.book import Ledger, answer, say, show

ll.style.use()
ledger = Ledger("su2013")

# %% [markdown]
# ## The paper's own sums
#
# A few of the paper's figures follow from others that it prints, so they need no data.

# %%
diagnoses = {"PMBL": 31, "ABC": 78, "GCB": 80, "Unclassified": 29}
abc, gcb = 77, 79  # with follow-up
abc_called_gcb, gcb_called_abc = 5, 12

ledger.check("patients", sum(diagnoses.values()))
ledger.check("null_pairs", 6566 * 0.823)
ledger.check("printed_error_rate", (abc_called_gcb + gcb_called_abc) / (abc + gcb))
ledger.check("printed_abc_calls", abc - abc_called_gcb + gcb_called_abc)

# %% [markdown]
# ## The patients
#
# The paper pooled two series from GEO, saw two batches, and kept one.
# We take the ABC and GCB patients who had CHOP in the first of those series, that of Lenz and
# others (2008).
# The paper does not list its patients, but their number and survival suggest that ours are nearly
# the same people.
#
# We depart from the paper in two ways.
#
# - Our copy has only 3,833 of the array's 54,675 probes, which others **chose for their high
#   variance**. Genes that differ between the subtypes vary much, so a far larger share of ours
#   differ than on a whole array, and our error rates may be the lower for it.
#   [A later notebook](05_the_whole_arrays.ipynb) fetches them all.
# - The paper normalised the arrays again by LOESS, which straightens each array's curve against a
#   reference. It gives no settings for that step, and we leave it out.
#
# As in the paper, a gene's value is the mean of its probes.

# %%
lenz = ll.datasets.load_lenz(labels=True)
patients = lenz.samples.query("regimen == 'CHOP' and subtype != 'Unclassified'")
labels = patients["subtype"]
probes = lenz.expression.loc[patients.index]
X = mixture.average_probes(probes, ll.datasets.load_probe_genes()["symbol"])
dog_orthologs = mixture.one_to_one(ll.datasets.load_homologene("dog"))["human"]
shared_with_dogs = X.columns.intersection(dog_orthologs)

# %%
assert probes.shape[1] == 3833
say(
    f"We have {(labels == 'ABC').sum()} ABC and {(labels == 'GCB').sum()} GCB patients; the paper "
    f"had {abc} and {gcb}. Their {probes.shape[1]:,} probes give **{X.shape[1]:,}** named genes, "
    f"of which {len(shared_with_dogs):,} have a one-to-one ortholog in the dog."
)
ledger.untestable("ortholog_pairs")

# %% [markdown]
# ## Survival (Fig. 2a and b)
#
# The subtypes matter because their patients fare differently.
# [The primer](../primer/03_survival_tests_and_leakage.ipynb) explains these curves.

# %%
everyone = KaplanMeierFitter().fit(patients["time"], patients["event"])
by_label = ll.stats.compare_survival(patients, labels)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6, 4.2))
ll.stats.plot_survival(by_label, ax)
show(
    fig,
    caption="The counterpart of Fig. 2b: overall survival after CHOP, by the published labels, "
    "with 95% bands.",
    alt="Two Kaplan-Meier curves. The GCB curve lies well above the ABC curve.",
)

# %%
band = 100 * everyone.confidence_interval_.asof(5)
ledger.check("survival_all", 100 * everyone.predict(5), interval=band)
for subtype, row in by_label.rates.iterrows():
    ledger.check(f"survival_{subtype.lower()}", row["survival"], interval=row[["low", "high"]])

hazard = by_label.hazard_ratios.loc["ABC"]
ledger.check("logrank_labels", hazard["ratio"], interval=hazard[["low", "high"]])

medians = {}
for subtype, members in patients.groupby("subtype"):
    curve = KaplanMeierFitter().fit(members["time"], members["event"])
    medians[subtype] = curve.median_survival_time_
ledger.check("median_gap_labels", medians["GCB"] - medians["ABC"])

# %% [markdown]
# ## Leave one out (Table 4)
#
# Genes chosen on some patients will always separate those same patients.
# For an honest error rate, the paper sets one patient aside, and does everything else without them:
#
# 1. Test each gene for a difference between ABC and GCB.
# 2. Keep the genes that pass a false discovery rate (FDR): a strict 0.00001, or a loose 0.01.
# 3. Split the patients in two by k-means on those genes. Name the clusters ABC and GCB, whichever
#    way makes fewer errors.
# 4. Give the patient who was set aside the name of the nearer centroid.
#
# Each such round is a *fold*, and there is one for each patient.
# The calls are for research and teaching, not for treating patients.

# %%
result = mixture.leave_one_out(X, labels, random_state=seed, n_jobs=n_jobs)
STRICT, LOOSE = "FDR 0.00001", "FDR 0.01"
result

# %% [markdown]
# The paper tested only genes that dogs have too, so we repeat the analysis on those.

# %%
in_dogs = mixture.leave_one_out(X[shared_with_dogs], labels, random_state=seed, n_jobs=n_jobs)
rate, rate_in_dogs = (100 * run.errors[STRICT] / len(labels) for run in (result, in_dogs))
choices = {"only genes with a dog ortholog": {"value": rate_in_dogs}}
ledger.check("errors_strict_fdr", rate, n=len(labels), choices=choices)

# %%
say(
    f"Human genes alone make **{result.errors[STRICT]}** errors at the strict rate and "
    f"**{result.errors[LOOSE]}** at the loose one. The paper has 19 and 79. But our loose list has "
    f"only {len(result.union(LOOSE))} genes against its {ledger['genes_loose_fdr'].printed}, so "
    "the verdict on the 79 has to wait for [the whole arrays](05_the_whole_arrays.ipynb)."
)

# %% [markdown]
# ## What the paper's case rests on
#
# The paper's two rules with dogs made 17 and 16 errors, and its strict human rule made 19.
# Could so small a lead mean anything?
# Two rules are compared on the patients whom just one of them gets wrong.
# If they are equally good, those patients split like tosses of a coin: this is McNemar's test.
# The paper does not say who erred, but the best case for 16 against 19 is three patients, all on
# one side.

# %%
best_case = binomtest(19 - 16, 19 - 16).pvalue
assert best_case > 0.05
say(f"Even then P is {best_case:.2f}. So the case for a second species rests on the 79 errors.")

# %% [markdown]
# ## The 79 errors
#
# With its loose list, the paper misclassified 79 of 156 patients, among them all 77 with ABC.
# So it called all but two patients GCB.
#
# Useless genes would not do that: they would give two fair-sized clusters, and errors in both
# subtypes.
# It is the pattern of one cluster that holds nearly everyone, and takes the name of the larger
# subtype.
# The paper clustered with SAS's FASTCLUS, and does not say how it was started or how long it ran.
# We did not run SAS, but we can ask which kinds of start produce that pattern.
#
# One common start is the two patients who lie furthest apart.
# Its danger is that an odd array becomes a centroid, and attracts no one else.
# To see that, we add a **simulated** fault: noise, of a size that we chose, on one ABC patient's
# array.

# %%
faulty = probes.copy()
first_abc = labels.index[labels == "ABC"][0]
faulty.loc[first_abc] += np.random.default_rng(seed).normal(0, fault, probes.shape[1])

ten_starts = mixture.KMeansClassifier()
furthest = mixture.KMeansClassifier(init="furthest")
experiments = {
    "Best of ten starts": (probes, ten_starts),
    "Furthest pair": (probes, furthest),
    "Simulated ABC fault, best of ten": (faulty, ten_starts),
    "Simulated ABC fault, furthest pair": (faulty, furthest),
}

# %% [markdown]
# Each experiment is a whole leave-one-out.
# Each fold keeps its 935 best probes, so that the list is as long as the paper's.


# %%
def best_935(evidence):
    return evidence["p"].rank() <= 935


rules = {"935": best_935}
rows = {}
for name, (values, classifier) in experiments.items():
    run = mixture.leave_one_out(
        values, labels, rules=rules, classifier=classifier, random_state=seed, n_jobs=n_jobs
    )
    is_wrong = run.calls["935"] != labels
    rows[name] = is_wrong.groupby(labels).sum()
wrong = pd.DataFrame(rows).T.rename_axis(columns="Called wrongly")
wrong

# %%
sound = wrong.loc["Best of ten starts"].sum()
ruined = wrong.loc["Simulated ABC fault, furthest pair"]
n_abc = (labels == "ABC").sum()
is_the_pattern = ruined["ABC"] > 0.9 * n_abc and ruined["GCB"] < 10
assert sound < len(labels) / 4
say(
    f"With good starts, 935 probes make only **{sound}** errors, so a long list does not fail by "
    f"itself. With one faulty ABC array, the furthest pair misses {ruined['ABC']} of the {n_abc} "
    f"ABC patients and {ruined['GCB']} with GCB. "
    + (
        "That is the paper's pattern. It does not prove that this is what happened, but it shows "
        "that the 79 errors need not be the fault of using one species."
        if is_the_pattern
        else "A fault of this size does not give the paper's pattern."
    )
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 4: the price of a small cohort
#
# The standard error of an effect is $\sigma \sqrt{1/n_\text{ABC} + 1/n_\text{GCB}}$.
# The paper had 5 ABC and 9 GCB dogs, and 77 ABC and 79 GCB patients.
# For equal $\sigma$, how many times larger is the error in the dogs?
# Give one decimal.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
variance_ratio = (1 / 5 + 1 / 9) / (1 / abc + 1 / gcb)
answer(
    np.sqrt(variance_ratio),
    digits=1,
    hint="Work out the formula for each species, and divide the dogs' by the patients'.",
    mistakes={
        variance_ratio: "That is the ratio of the variances.",
        np.sqrt(156 / 14): "The two groups of dogs are of unequal size, and that costs a little.",
    },
)

# %% [markdown]
# ### Exercise 5: patients whom no list gets right
#
# `result.calls` has a column for each of the two human rules.
# How many patients do both rules call wrongly?
# Compare that with what you would expect if the rules erred independently.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
errs = result.calls.ne(labels, axis=0)
say(
    f"Independent errors would give {len(errs) * errs.mean().prod():.2f}. The rules share genes, "
    "and some tumours lie between the subtypes, where the published label is itself a prediction."
)
answer(
    errs.all(axis=1).sum(),
    hint="Compare each column with `labels`, and count the rows in which both differ.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
