# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     - NPCluster_dlbcl.rda
#     - DLBCL_dataLym.rda
#     - SignatureDB_annotation_012422.xlsx
#     - shipp_orange_DLBCL.tab
#     - Dbio_GPL80.rda
#     parameters:
#       n_resamples: 200
#       seed: 0
#     second_values:
#       n_resamples: 20
#       seed: 1
# ---

# %% [markdown]
# # Another platform, and the cell of origin
#
# The paper began with a dispute. Shipp and colleagues (2002) had looked for the two subtypes in
# their own patients, on Affymetrix arrays, and found no difference in survival. Wright carried the
# predictor over to those arrays (Fig. 3). Then the paper asked which normal cells the subtypes
# resemble (Fig. 2). We do both.
#
# *The calls are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_resamples = 200
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from scipy import stats

import lymphlib as ll
from lymphlib.book import Ledger, answer, say, show
from lymphlib.style import SUBTYPE_COLOURS

ll.style.use()
ledger = Ledger("wright2003")

# %% [markdown]
# ## Shipp's arrays
#
# These arrays report an absolute signal, not a ratio. The paper scales each array so that its
# expressed genes have a median of 1,000, raises values under 50 to 50 so that noise can't pass for
# a large fold change, and takes logs. It then drops probes with a median under 200, and averages
# the probes of each gene.
#
# Our copy lacks Affymetrix's present/absent flags. As a stand-in, we count a probe as
# present where it lies in the brighter half of its array.

# %%
shipp = ll.datasets.load_shipp()
signal = shipp.expression[shipp.samples["diagnosis"] == "DLBCL"]


def normalised(share_present=1 / 2):
    present = signal.gt(signal.quantile(1 - share_present, axis=1), axis=0)
    probes = ll.predictor.normalise_affymetrix(signal, present)
    probes = probes.loc[:, probes.median() >= np.log2(200)]
    return probes.T.groupby(shipp.features["symbol"]).mean().T


affymetrix = normalised()

# %% [markdown]
# SignatureDB, from the authors' laboratory, lists nearly all of the predictor's genes. How many of
# them are left on this array? Our stand-in is a choice, so we also try a stricter one.

# %%
signatures = ll.datasets.load_signatures()
published = signatures["ABC_gt_GCB_LC"] + signatures["GCB_gt_ABC_LC"]
shared = affymetrix.columns.intersection(published)
stricter = normalised(share_present=1 / 3)
n_stricter = len(stricter.columns.intersection(published))
ledger.check("shared_genes", len(shared), choices={"brightest third": {"value": n_stricter}})

# %% [markdown]
# ## Carry the predictor across
#
# There are two steps. **Refit** on Rosenwald's patients with only the shared genes, because a
# shorter sum has another distribution. Then **match** each Affymetrix gene to its mean $m_j$ and
# standard deviation $s_j$ on the Lymphochip:
#
# $$x'_j = m_j + s_j \, \frac{x_j - \bar x_j}{\mathrm{sd}(x_j)} .$$
#
# Shipp's data set no weight of the model. From here on we use the paper's own genes, whose placing
# on both arrays is model-inferred.

# %%
rosenwald = ll.datasets.load_rosenwald(labels=True, annotation=True)
panel = ll.datasets.load_rosenwald().by_symbol()
subtype = rosenwald.samples["subtype"]
labelled = subtype != "Type III"

model = ll.LinearPredictor().fit(panel[labelled], subtype)
matched = ll.predictor.match_moments(affymetrix[shared], panel)
calls = model.restrict(shared).call(matched)
call = calls["call"]
call.value_counts().to_frame("patients").T

# %% [markdown]
# Two choices were ours to make: the stand-in for the flags, and the kind of *t* test. So we vary
# both. A verdict stands if three quarters of the analyses give it, and none gives its opposite.


# %% tags=["hide-input"]
def calls_for(table, equal_var=True):
    fitted = ll.LinearPredictor(equal_var=equal_var).fit(panel[labelled], subtype)
    matched = ll.predictor.match_moments(table, panel)
    return fitted.restrict(matched.columns).call(matched)["call"]


variants = {
    "Welch's t": (affymetrix, calls_for(affymetrix, equal_var=False)),
    "brightest third": (stricter, calls_for(stricter)),
}


def check(name, measure, **more):
    """Measure the main analysis and each variant, from its table and its calls."""
    choices = {label: measure(*variant) for label, variant in variants.items()}
    ledger.check(name, **measure(affymetrix, call), choices=choices, **more)


def share(is_counted):
    return {"value": 100 * is_counted.mean(), "n": len(is_counted)}


check("shipp_abc_share", lambda table, call: share(call == "ABC"))
check("shipp_gcb_share", lambda table, call: share(call == "GCB"))

# %% [markdown]
# Could another training set have given the paper's share of GCB? We refit the predictor on
# bootstrap draws of Rosenwald's patients.

# %%
rng = np.random.default_rng(seed)
gcb_shares = []
for _ in range(n_resamples):
    drawn = panel.loc[labelled, shared].sample(frac=1, replace=True, random_state=rng)
    refitted = ll.LinearPredictor().fit(drawn, subtype).call(matched)
    gcb_shares.append(100 * (refitted["call"] == "GCB").mean())

# %%
low, high = ll.stats.percentile_interval(gcb_shares)
if low <= float(ledger["shipp_gcb_share"].reported) <= high:
    reading = "So the training set alone could explain the gap."
else:
    reading = (
        "So the training set alone hardly explains the gap. The cause may be that we can't be sure "
        "of using the paper's very features, or of normalising as it did."
    )
say(
    f"The middle 95% of the refits call {low:.0f}% to {high:.0f}% of the patients GCB, and the "
    f"paper has {ledger.reported('shipp_gcb_share')}. {reading}"
)

# %% [markdown]
# ## Are the groups real?
#
# Any score splits patients into high and low. The test is whether *other* genes follow the split.
# Like the paper, we use Wilcoxon's rank-sum test at P < 0.001.


# %%
def differing(table, call):
    """The genes that differ between the calls, from the most ABC-like to the most GCB-like."""
    tests = ll.stats.rank_sum_test(table, call)
    return tests[tests["p"] < 0.001].sort_values("auc", ascending=False).index


differential = differing(affymetrix, call)

# %% tags=["hide-input"]
order = calls.sort_values("score", ascending=False).index
shown = (affymetrix - affymetrix.mean()).loc[order, [*differential, "REL"]]
shown = shown.rename(columns={gene: f"{gene} *" for gene in shared})
fig, (top, strip, heat) = plt.subplots(3, figsize=(8, 7.4), height_ratios=[2, 0.4, 9], sharex=True)
ll.predictor.plot_probabilities(calls.loc[order], top)
ll.predictor.plot_calls(call[order].to_frame("Call"), strip)
image = ll.predictor.plot_heatmap(shown, heat)
heat.set_xlabel("Shipp's patients, from the highest score to the lowest")
fig.colorbar(image, ax=heat, label="Centred log₂ signal", shrink=0.5, extend="both")
show(
    fig,
    caption="The counterpart of Fig. 3: genes that differ between the calls at P < 0.001, and REL. "
    "Stars mark the predictor's own genes.",
    alt="Probability curves above a heat map of Shipp's patients. Genes with and without a star "
    "form two opposed blocks.",
)

# %% [markdown]
# What would chance give? We shuffle the calls among the patients and count again, leaving out the
# predictor's own genes, which must differ.

# %%
others = affymetrix.drop(columns=shared)
new_genes = differential.difference(shared)
rng = np.random.default_rng(seed)
by_chance = [len(differing(others, rng.permutation(call))) for _ in range(n_resamples)]


# %% tags=["hide-input"]
def count_new_genes(table, call):
    return {"value": len(differing(table, call).difference(published))}


check("differential_genes", lambda table, call: {"value": len(differing(table, call))})
check("more_than_chance", count_new_genes, null=by_chance)

# %% [markdown]
# That is the paper's argument, but it is weaker than it looks. Genes rise and fall together, so a
# score of *any* genes carries others along. Let us split the patients by random genes with random
# signs, into groups of the same sizes.

# %%
rng = np.random.default_rng(seed)
in_order = call[order].to_numpy()
by_random_genes = []
for _ in range(n_resamples // 4):
    genes = others.sample(len(shared), axis=1, random_state=rng)
    score = stats.zscore(genes) @ rng.choice([-1, 1], len(shared))
    split = pd.Series(in_order, others.index[np.argsort(score)])
    by_random_genes.append(len(differing(others.drop(columns=genes.columns), split)))

# %%
as_many = np.mean(np.array(by_random_genes) >= len(new_genes))
say(
    f"Outside the predictor, {len(new_genes)} genes differ. Shuffled calls give "
    f"{np.mean(by_chance):.1f} on average, and {as_many:.0%} of the random scores give as many as "
    "ours. What matters more is *which* genes differ. Do the "
    "genes of the paper's Fig. 3 lean the same way for us, and do our new genes differ on the "
    "Lymphochip too?"
)

# %%
high_in_abc = dict.fromkeys(signatures["ABC_gt_GCB_Affy"], True)
high_in_abc |= dict.fromkeys(signatures["GCB_gt_ABC_Affy"], False)


def lean_as_in_the_paper(table, call):
    expected = pd.Series(high_in_abc).filter(table.columns.difference(published))
    return (ll.stats.rank_sum_test(table[expected.index], call)["auc"] > 0.5) == expected


same_way = lean_as_in_the_paper(affymetrix, call)
check("fig3_genes", lambda table, call: share(lean_as_in_the_paper(table, call)))

# %%
lymphochip = rosenwald.by_symbol()
lymphochip_call = model.call(panel)["call"]
lymphochip_tests = ll.stats.rank_sum_test(lymphochip, lymphochip_call)
confirmed = lymphochip_tests["p"].filter(new_genes) < 0.001
ledger.illustrate("confirmed_on_lymphochip", 100 * confirmed.mean())

# %%
exceptions = ", ".join(same_way.index[~same_way]) or "none"
say(
    f"We can test {len(same_way)} genes of Fig. 3, and these lean the other way: *{exceptions}*. "
    f"Only {len(confirmed)} of our new genes can be found by name on the Lymphochip. Of those, "
    f"{confirmed.sum()} differ there too, which is encouraging, but too few for a verdict."
)

# %% [markdown]
# ## Two genes with a history
#
# *REL* is amplified in some GCB tumours, so it should be very high in a few of them and in no ABC
# tumour. *PRKCB* was Shipp's marker of poor outcome. If it is merely an ABC gene, the two studies
# were seeing the same thing.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(8, 3.6))
for ax, gene in zip(axes, ["REL", "PRKCB"], strict=True):
    groups = ["ABC", "Unclassified", "GCB"]
    sns.swarmplot(
        x=call, y=affymetrix[gene], hue=call, order=groups, palette=SUBTYPE_COLOURS, size=4, ax=ax
    )
    ax.set(title=gene, xlabel="Call", ylabel="log₂ signal")
high_rel = affymetrix["REL"].median() + 1
axes[0].axhline(high_rel, linestyle=":", color="black", linewidth=0.8)
show(
    fig,
    caption="REL and PRKCB in Shipp's patients. The dotted line is twice the median of REL.",
    alt="Two swarm plots. REL has a tail of high values among GCB and unclassified tumours. PRKCB "
    "is higher on average in ABC, with much overlap.",
)


# %% tags=["hide-input"]
def abc_minus_gcb(values, call):
    in_abc, in_gcb = values[call == "ABC"], values[call == "GCB"]
    interval = stats.ttest_ind(in_abc, in_gcb).confidence_interval()
    return {"value": in_abc.mean() - in_gcb.mean(), "interval": interval}


def rel_above(times_the_median):
    rng = np.random.default_rng(seed)
    is_high = affymetrix["REL"] > affymetrix["REL"].median() + np.log2(times_the_median)
    in_abc, share_of_gcb = is_high[call == "ABC"].sum(), is_high[call == "GCB"].mean()
    shuffled = [is_high[rng.permutation(call) == "ABC"].sum() for _ in range(5 * n_resamples)]
    return {"value": in_abc, "holds": in_abc == 0 and 0 < share_of_gcb < 1, "null": shuffled}


check("rel_p", lambda table, call: abc_minus_gcb(table["REL"], call))
other_lines = {f"{times} times the median": rel_above(times) for times in [1.5, 3]}
ledger.check("rel_subset", **rel_above(2), choices=other_lines)
check("prkcb_affymetrix_p", lambda table, call: abc_minus_gcb(table["PRKCB"], call))
ledger.check("prkcb_lymphochip_p", **abc_minus_gcb(lymphochip["PRKCB"], lymphochip_call))

# %% [markdown]
# ## What we could not check
#
# The paper's punch line is that Shipp's patients, once called, *do* differ in survival. Our
# copy has no survival times, and we could not obtain them.
# [The next notebook](04_modern_patients.ipynb) asks the same question of a larger cohort.

# %%
ledger.untestable(
    "shipp_survival_gcb",
    "shipp_survival_abc",
    "shipp_logrank_p",
    "shipp_relative_risk",
    "shipp_clusters",
    "array_genes",
    "confirmed_on_lymphochip",
    "normal_cell_counts",
)

# %% [markdown]
# ## Which normal cells do the subtypes resemble?
#
# Fig. 2 takes genes that mark one stage of a normal B cell's life, and asks which subtype has more
# of them. We could not obtain its arrays of sorted B cells, but SignatureDB has two lists of
# human genes: the paper's own for plasma cells, and one from a later study for germinal-centre
# cells. We keep the genes that have a name on the Lymphochip. We drop the predictor's own, since
# they made the calls.

# %%
outside = lymphochip.drop(columns=lymphochip.columns.intersection([*panel, *published]))
germinal = outside.columns.intersection(signatures["GC_B_cell_U133Plus"])
plasma = outside.columns.intersection(signatures["Plasma_cell_gt_mature_Bcell"])
between_subtypes = ll.stats.t_test(outside, lymphochip_call)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(8, 5.4), sharey=True)
for ax, genes, cells in zip(
    axes, [germinal, plasma], ["Germinal-centre", "Plasma-cell"], strict=True
):
    t = between_subtypes.loc[genes, "t"].sort_values()
    ax.bar(t.index, t, color=np.where(t > 0, SUBTYPE_COLOURS["ABC"], SUBTYPE_COLOURS["GCB"]))
    ax.tick_params(axis="x", rotation=90, labelsize=8)
    ax.set(title=f"{cells} genes", ylabel="t, ABC minus GCB")
show(
    fig,
    caption="The counterpart of Fig. 2. Blue genes are higher in ABC tumours, and orange in GCB.",
    alt="Two bar charts. Most germinal-centre genes point toward GCB. The plasma-cell genes "
    "point both ways.",
)

# %% [markdown]
# The paper keeps the genes of a list that differ between the subtypes at P < 0.001, and counts
# which way they point. A few genes can point one way by luck, so the count must also beat that of
# as many genes drawn at random from all that differ.
#
# That threshold leaves us so few plasma-cell genes that no result could beat chance. So for them we
# take P < 0.05, and add Shipp's arrays for the genes that have no name on the Lymphochip.


# %%
def leaning(tests, genes, threshold, sign):
    """Which differing genes of a list lean one way; and the share of random ones that do."""
    rng = np.random.default_rng(seed)
    leans = np.sign(tests.loc[tests["p"] < threshold, "t"]) == sign
    listed = leans.filter(genes)
    at_random = [100 * rng.choice(leans, len(listed), replace=False).mean() for _ in range(999)]
    assert np.quantile(at_random, 0.95) < 100  # Enough genes for the claim to be able to pass.
    return listed, at_random


in_gcb, at_random = leaning(between_subtypes, germinal, 0.001, sign=-1)
ledger.check("germinal_centre_genes", **share(in_gcb), null=at_random)

either_array = between_subtypes.combine_first(ll.stats.t_test(others, call))
in_abc, at_random = leaning(either_array, signatures["Plasma_cell_gt_mature_Bcell"], 0.05, sign=1)
ledger.check("plasma_cell_genes", **share(in_abc), null=at_random)

# %%
say(
    f"Of the germinal-centre genes that differ, {in_gcb.sum()} of {len(in_gcb)} are higher in GCB. "
    f"Of the plasma-cell genes, {in_abc.sum()} of {len(in_abc)} are higher in ABC, where random "
    f"genes give {np.mean(at_random):.0f}%. The first likeness is much the plainer, and the paper "
    "too claims only that ABC tumours express some of the plasma cell's genes."
)

# %% [markdown]
# The paper reads ABC as a cell that has set out to become a plasma cell and stalled: *XBP1* is up,
# but the master switch *PRDM1* (Blimp-1) is said not to be.

# %%
ledger.check("xbp1", **abc_minus_gcb(lymphochip["XBP1"], lymphochip_call))
prdm1 = abc_minus_gcb(lymphochip["PRDM1"], lymphochip_call)
ledger.check("blimp1", **prdm1)

# %%
low, high = 2 ** np.array(prdm1["interval"])
assert 1 < low < 1.5 < high
say(
    f"Unlike the paper, we find more *PRDM1* in ABC: {low:.2f} to {high:.2f} times as much. "
    "The ledger asks for a change beyond 1.5-fold before it says that a claim of no difference "
    "fails, and this interval leaves that open. An array also says nothing of whether the protein "
    "works."
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 5: skip the matching
#
# Give `model.restrict(shared)` Shipp's log signal, `affymetrix`, as it is, without `match_moments`.
# Its `call` refuses, so use `linear_score`. How many of the 58 patients score above the mean of
# Rosenwald's ABC patients? Then work out why.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
restricted = model.restrict(shared)
typical_abc = restricted.linear_score(panel[subtype == "ABC"]).mean()
with_matching = (restricted.linear_score(matched) > typical_abc).sum()
answer(
    (restricted.linear_score(affymetrix) > typical_abc).sum(),
    hint='Score `affymetrix` and `panel[subtype == "ABC"]` with the same restricted model.',
    mistakes={with_matching: "That is the count with the matching."},
)

# %% tags=["solution"]
offset = restricted.weights_ @ (affymetrix[shared].mean() - panel[shared].mean())
assert offset > 0
say(
    f"With the matching, {with_matching} do. Log signals lie around "
    f"{affymetrix[shared].mean().mean():.0f}, and log ratios around zero. Weighted and added up, "
    f"the genes' offsets move the average score by {offset:.0f}, toward ABC, where the scores of "
    f"Rosenwald's patients have a standard deviation of {restricted.linear_score(panel).std():.0f}."
    " A formula doesn't know when it is given the wrong units, which is why `call` checks them."
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
