# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     geo:
#     - GSE10846
#     - GSE11318-GPL570
#     needs:
#     - homologeneData.rda
#     - humanid_hgu133plus2_id.rda
#     parameters:
#       n_jobs: 1
#       seed: 0
#     second_values:
#       seed: 1
# ---

# %% [markdown]
# # The whole arrays
#
# The paper's patients are in GEO, with all their probes.
# This notebook fetches both of its series and repeats its human arm on them: the batches, the gene
# counts and the 79 errors.
# It runs with `lymphlib build --geo`, or in JupyterLab on a computer that can reach GEO.
#
# We could not reach GEO ourselves.
# So we fixed every rule below without seeing these files, and tested the notebook only on made-up
# series of the same layout.
# If the real ones are not as we expect, it stops and says what it found.

# %% tags=["parameters"]
seed = 0
n_jobs = 1

# %%
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

import lymphlib as ll
from lymphlib import mixture
from lymphlib.book import Ledger, say, show
from lymphlib.errors import InputError

ll.style.use()
ledger = Ledger("su2013")

# %% [markdown]
# ## Two series
#
# The series are GSE10846 and GSE11318.
# We count an array that is in both only once.
#
# The paper normalised the arrays again by LOESS, with settings that it does not give.
# We depart from it here: we only shift each array to the same median.

# %%
cohort = ll.datasets.load_su_arrays()
samples = cohort.samples
probes = cohort.expression.sub(cohort.expression.median(axis=1), axis=0)
pd.crosstab(samples["series"], samples["diagnosis"], margins=True)

# %%
ledger.check("arrays", len(samples))

# %% [markdown]
# ## Two batches
#
# The paper saw two distinct groups among the principal components, and took them for batches.
# Any cloud can be cut in two, so we need a rule for "distinct".
# We cut each of the first two components by k-means, and ask what share of its variance lies
# between the two groups.
# One normal cloud gives about 64%, and evenly spread points 75%.
# We ask for 80%, and for at least a tenth of the arrays on each side.

# %%
components = PCA(2, random_state=seed).fit_transform(probes.to_numpy())
sides, separation = {}, {}
for number, scores in enumerate(components.T, start=1):
    cut = KMeans(2, n_init=10, random_state=seed).fit(scores[:, None])
    sides[number] = pd.Series(cut.labels_, samples.index)
    separation[number] = 100 * (1 - cut.inertia_ / (len(scores) * scores.var()))

is_balanced = {number: 0.1 <= side.mean() <= 0.9 for number, side in sides.items()}
best = max(sides, key=lambda number: (is_balanced[number], separation[number]))
has_batches = is_balanced[best] and separation[best] >= 80
ledger.check("batches", separation[best], holds=has_batches)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6.5, 4.4))
for diagnosis, colour in ll.style.colours_for(sorted(samples["diagnosis"].unique())).items():
    members = components[(samples["diagnosis"] == diagnosis).to_numpy()]
    ax.scatter(members[:, 0], members[:, 1], s=14, color=colour, linewidth=0, label=diagnosis)
ax.set(xlabel="First principal component", ylabel="Second principal component")
fig.legend(loc="outside upper center", ncols=4)
show(
    fig,
    caption="The arrays of both series. A batch is a group that holds every diagnosis.",
    alt="A scatter plot of the arrays on two principal components, coloured by diagnosis.",
)

# %% [markdown]
# The paper's batch held 31 mediastinal lymphomas (PMBL), so we keep the batch with more of those.
# If there are no batches, we keep all arrays.
# Like the paper, we then keep the ABC and GCB patients whose survival is known.

# %%
batch = samples
if has_batches:
    n_pmbl = (samples["diagnosis"] == "PMBL").groupby(sides[best]).sum()
    if n_pmbl[0] == n_pmbl[1]:
        raise InputError(f"Expected most PMBL in one batch; found {n_pmbl[0]} in each.")
    batch = samples[sides[best] == n_pmbl.idxmax()]
patients = batch[batch["diagnosis"].isin(["ABC", "GCB"])].dropna(subset=["time", "event"])
labels = patients["diagnosis"]
if min((labels == "ABC").sum(), (labels == "GCB").sum()) < 20:
    found = batch["diagnosis"].value_counts().to_dict()
    raise InputError(f"Expected about 77 ABC and 79 GCB patients in the batch; found {found}.")
ledger.check("patients_analysed", len(patients))

# %% [markdown]
# ## The gene counts
#
# We average each gene's probes, and keep the genes with a one-to-one ortholog in the dog.
# The paper kept only the 6,566 that were also on its canine array, and does not list them.
# So we scale our counts to that number of genes.

# %%
X = mixture.average_probes(probes.loc[labels.index], ll.datasets.load_probe_genes()["symbol"])
dog_orthologs = mixture.one_to_one(ll.datasets.load_homologene("dog"))["human"]
X = X[X.columns.intersection(dog_orthologs)]
PAPERS_GENES = 6566
if X.shape[1] < PAPERS_GENES:
    raise InputError(f"Expected over 6,566 genes with a dog ortholog; found {X.shape[1]:,}.")

STRICT, LOOSE = "FDR 0.00001", "FDR 0.01"
result = mixture.leave_one_out(X, labels, random_state=seed, n_jobs=n_jobs)
result

# %%
scale = PAPERS_GENES / X.shape[1]
for name, rule in {"genes_strict_fdr": STRICT, "genes_loose_fdr": LOOSE}.items():
    ledger.check(name, scale * len(result.union(rule)))
    ledger.check(f"{name}_every_fold", scale * len(result.intersection(rule)))

# %% [markdown]
# ## The 79 errors
#
# The paper leaves open how k-means was started, and we don't know its genes.
# So beside the analysis above, we run two others on a random 6,566 of the genes.
# One has good starts.
# The other starts from the furthest pair and moves the centroids once, which
# [can ruin the clustering](02_the_human_arm.ipynb).
# A verdict needs three quarters of the analyses, so here all three.
# The calls are for research and teaching, not for treating patients.

# %%
some_genes = X.sample(PAPERS_GENES, axis=1, random_state=seed)
classifiers = {
    "6,566 genes, best of ten starts": mixture.KMeansClassifier(),
    "6,566 genes, furthest pair": mixture.KMeansClassifier(init="furthest", max_iter=1),
}
others = {}
for name, classifier in classifiers.items():
    others[name] = mixture.leave_one_out(
        some_genes, labels, classifier=classifier, random_state=seed, n_jobs=n_jobs
    )
runs = {"all genes, best of ten starts": result, **others}
pd.DataFrame({name: run.errors for name, run in runs.items()}).T.rename_axis(columns="Errors")


# %%
def percent_wrong(run, among):
    return 100 * (run.calls.loc[among, LOOSE] != labels[among]).mean()


groups = {"errors_loose_fdr": labels.index, "all_abc_wrong": labels.index[labels == "ABC"]}
for claim, among in groups.items():
    choices = {name: {"value": percent_wrong(run, among)} for name, run in others.items()}
    ledger.check(claim, percent_wrong(result, among), n=len(among), choices=choices)

# %%
meanings = {
    "reproduced": "The failure recurs however the clustering is started.",
    "differs": "None of our analyses fails as the paper's did.",
    "inconclusive": "Whether it fails as the paper's did turns on choices that the paper omits.",
}
errors = [run.errors[LOOSE] for run in runs.values()]
say(
    f"The loose human rule makes from **{min(errors)}** to **{max(errors)}** errors in "
    f"{len(labels)} patients. {meanings[ledger.verdict('errors_loose_fdr')]}"
)
