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
#     - tcga_DLBC.CNV.rda
#     - progenetix_cCGH_iscn_no_dlbcl.tsv
#     - progenetix_cCGH_iscn_no_dlbcl.pgxseg
#     parameters:
#       min_share: 0.5
#       seed: 0
#       threshold: 0.2
#     second_values:
#       min_share: 0.7
#       seed: 1
#       threshold: 0.3
# ---

# %% [markdown]
# # The same events in modern tumours
#
# The paper's tumours can't be gathered again, so we turn to two later cohorts. DLBclass has
# hundreds of tumours but only some arms. The Cancer Genome Atlas (TCGA) has every arm but few
# tumours. Each comes in its own format, and CGH results come in a third. We turn all three
# into the same table of zeros and ones, and ask whether the paper's events are as common as it
# said.
#
# Neither cohort is known to share patients with the paper. They do share a few with each other:
# see [the overlaps between cohorts](../synthesis/04_other_patients.ipynb).

# %% tags=["parameters"]
threshold = 0.2  # The log2 ratio beyond which a segment is gained or lost.
min_share = 0.5  # The share of an arm that must change.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats

import lymphlib as ll
from lymphlib.book import Ledger, answer, data_file, say, show
from lymphlib.style import GREEN, GREY, INK, PINK

ll.style.use()
ledger = Ledger("jiang2007")
paper = pd.read_csv(data_file("jiang2007_events.tsv"), sep="\t", comment="#", index_col="event")

# %% [markdown]
# ## From a table of calls: DLBclass
#
# The DLBclass study called the exomes of two earlier cohorts, Schmitz's and Chapuy's, with one
# pipeline. Its table grades each change, and mixes arms such as `18Q.AMP` with mutations and small
# regions. We keep the arms, and count any grade as present.

# %%
dlbclass = ll.datasets.load_dlbclass_arms()
nine = paper["group"].dropna().index

# %%
say(
    f"That gives {len(dlbclass)} tumours and {dlbclass.shape[1]} arm events, among them "
    f"{nine.isin(dlbclass.columns).sum()} of the paper's {len(nine)}. The study lists only arms "
    "that it found significant, and none on X. So we can't select events afresh here."
)

# %% [markdown]
# ## From segments: TCGA
#
# A SNP array gives **segments**: stretches of a chromosome with one log₂ ratio of tumour to normal.
# Calling an arm takes two choices.
#
# - **The ratio that counts as a change.** The book takes 1.15, the mildest cut-off of the paper's
#   sources. Too low, and noise becomes events. Too high, and tumours mixed with normal cells lose
#   theirs.
# - **The share of the arm that must change.** The book takes half. Too low, and small inherited
#   variants count for a whole arm. Too high, and we miss the partial changes that CGH counted.
#
# The patients' normal samples are a control: they should have almost no events.

# %%
segments = ll.datasets.load_tcga_segments()
rule = {"genome": "hg19", "threshold": threshold, "min_share": min_share}
tcga = ll.io.events_from_segments(segments, **rule)
normals = ll.io.events_from_segments(ll.datasets.load_tcga_segments(normals=True), **rule)

# %%
say(
    f"Of {len(tcga)} tumours, {tcga.any(axis=1).sum()} have an arm event. "
    f"Among {len(normals)} normal samples, the count is {normals.any(axis=1).sum()}."
)

# %% [markdown]
# The paper's two commonest events are on X, so we look at X before we trust it. A tumour that has
# gained a whole chromosome should have a high mean ratio along it.

# %%
weighted = segments.assign(total=segments["Segment_Mean"] * segments["Num_Probes"])
sums = weighted.groupby(["Chromosome", "Sample"])[["total", "Num_Probes"]].sum()
mean_ratio = sums["total"] / sums["Num_Probes"]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(8, 3.2))
position = mean_ratio.index.get_level_values("Chromosome")
jitter = np.random.default_rng(seed).uniform(-0.25, 0.25, len(position))
ax.scatter(position + jitter, mean_ratio, s=8, c=np.where(position == 23, PINK, GREY), lw=0)
for level in [-threshold, threshold]:
    ax.axhline(level, color=INK, ls=":", lw=1)
ax.set_xticks(range(1, 24), [*range(1, 23), "X"])
ax.set(xlabel="Chromosome", ylabel="Mean log₂ ratio")
show(
    fig,
    caption="Each TCGA tumour's mean along each chromosome. Dotted lines mark our threshold.",
    alt="Most chromosomes have some tumours far above or below zero. On X, all lie at zero.",
)

# %%
assert mean_ratio[23].abs().max() < 0.1
say(
    f"On X, no tumour is further than {mean_ratio[23].abs().max():.2f} from zero. Real tumours are "
    "not so tidy. X seems to have been centred in each sample, which would hide the difference "
    "between men and women, and any gain of the whole chromosome with it. **These data can show "
    "only partial gains of X,** so they can't test the paper's figures."
)
ledger.untestable("gain_xq", "gain_xp")

# %% [markdown]
# ## Are the events as common as the paper says?
#
# We use DLBclass for the events that it lists, and TCGA for the rest. Two things can't be matched
# exactly, so this chapter computes each result in three ways. A verdict needs three quarters of
# the analyses, which here means all of them.
#
# - **All tumours.** This is our main analysis, here and for the trees.
# - **Tumours with an arm event.** The paper's percentages leave out its few tumours with no change.
#   Ours with no arm event are not quite like those, since they may have smaller changes.
# - **Any part of an arm.** CGH counted those smaller changes too, if they were large enough to see.
#   We add DLBclass's focal changes, and in TCGA we ask for only a tenth of the arm.

# %%
whole_arms = {"DLBclass": dlbclass, "TCGA": tcga}
any_part = {
    "DLBclass": ll.datasets.load_dlbclass_arms(partial=True),
    "TCGA": ll.io.events_from_segments(segments, **rule | {"min_share": 0.1}),
}


def share_with(event, table):
    carriers = table[event].sum() if event in table else 0
    return {"value": 100 * carriers / len(table), "n": len(table)}


off_x = paper[~paper.index.str.contains("X")]
source = pd.Series(np.where(off_x.index.isin(dlbclass.columns), "DLBclass", "TCGA"), off_x.index)
ours, choices = {}, {}
for event in off_x.index:
    table = whole_arms[source[event]]
    ours[event] = share_with(event, table)
    choices[event] = {
        "tumours with an arm event": share_with(event, table[table.any(axis=1)]),
        "any part of an arm": share_with(event, any_part[source[event]]),
    }

# %% [markdown]
# The paper's percentages come from 116 tumours, so they are uncertain too. The
# [ledger's rule](../../book/ledger.md) takes the interval of the *difference*, with both studies'
# errors. And among twenty comparisons, one would differ by chance, so a difference must also
# survive Bonferroni's correction for their number.

# %% tags=["hide-output"]
verdicts = pd.Series(index=off_x.index, dtype=str)
for event in off_x.index:
    name = event.replace("+", "gain_").replace("-", "loss_")
    ledger.check(name, **ours[event], choices=choices[event])
    verdicts[event] = ledger.verdict(name)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7, 6.5))
ordered = off_x["percent"].sort_values(kind="stable")
styles = {"Jiang 2007": (INK, "x"), "DLBclass": (GREEN, "o"), "TCGA": (PINK, "s")}
for row, (event, printed) in enumerate(ordered.items()):
    studies = [("Jiang 2007", printed, 116, 0.17), (source[event], *ours[event].values(), -0.17)]
    for study, percent, n, shift in studies:
        colour, marker = styles[study]
        limits = ll.stats.proportion_interval(round(percent * n / 100), n)
        ax.plot(limits, [row + shift] * 2, color=colour, lw=1.2)
        ax.plot(percent, row + shift, marker, color=colour, markersize=5, label=study)
    ax.text(1.01, row, verdicts[event], va="center", size=9, transform=ax.get_yaxis_transform())
handles, labels = ax.get_legend_handles_labels()
fig.legend([handles[labels.index(s)] for s in styles], styles, loc="outside upper center", ncols=3)
ax.set_yticks(range(len(ordered)), ordered.index.str.replace("-", "−"))
ax.set(xlabel="Tumours with the event (%)", ylabel="Event", xlim=(0, 50))
show(
    fig,
    caption="The paper's frequencies above those of all modern tumours, both with 95% intervals. "
    "The verdicts also allow for the other two ways of counting.",
    alt="A pair of intervals for each event. Most pairs overlap. Gains of 18p and 7p are much "
    "commoner in DLBclass than in the paper.",
)

# %%
different = verdicts.index[verdicts == "differs"]
say(
    f"Of {len(verdicts)} frequencies, {(verdicts == 'replicated').sum()} are replicated and "
    f"{len(different)} differ ({', '.join(different).replace('-', '−')}). The other "
    f"{(verdicts == 'inconclusive').sum()} are inconclusive: the interval is too wide, the gap "
    "may be chance among so many, or the verdict changes with the way of counting. A difference "
    "need not be anyone's error. The "
    "patients differ, and CGH missed changes that were in a minority of a sample's cells."
)

# %% [markdown]
# ## Would we choose the same events?
#
# TCGA has every arm, so Brodeur's test needs no guess at the total. With so few tumours we expect a
# shorter list. The question is whether the paper's events have better odds of being on it than the
# others. We leave out X, and the arms that the paper left out.

# %%
unreliable = ["1p", "13p", "14p", "15p", "16p", "19p", "19q", "21p", "22p", "22q", "Yp", "Yq"]
excluded = [*unreliable, "Xp", "Xq"]
n_possible = 2 * (len(ll.genome.arm_limits()) - len(excluded))  # A gain and a loss for each arm.
listed = off_x.index[off_x["nonrandom"]]


def overlap(selection):
    shared = listed.isin(selection.selected).sum()
    new = len(selection.selected) - shared
    counts = [[shared, len(listed) - shared], [new, n_possible - len(listed) - new]]
    odds = stats.contingency.odds_ratio(counts)
    return {"value": odds.statistic, "interval": odds.confidence_interval()}


selection = ll.trees.nonrandom_events(tcga, excluded=excluded, random_state=seed)
of_parts = ll.trees.nonrandom_events(any_part["TCGA"], excluded=excluded, random_state=seed)
selection.summary().assign(on_papers_list=pd.Index(selection.selected).isin(listed))

# %%
ledger.check("selection_tcga", **overlap(selection), choices={"any part": overlap(of_parts)})

# %% [markdown]
# ## From CGH strings
#
# CGH studies often report each tumour as a string, where `enh` is a gain and `dim` a loss.
# A change to any part of an arm counts for the arm.

# %%
ll.io.parse_cgh("rev ish enh(3q,18) dim(6q21q23)")

# %% [markdown]
# A reader of such strings is easy to get subtly wrong. The Progenetix database has real strings
# from other cancers, with its own reading of each as segments. We compare the two readings on every
# chromosome but Y, which we don't call from segments.

# %%
samples, their_segments = ll.datasets.load_progenetix()
theirs = ll.io.events_from_segments(their_segments, genome="hg38", min_share=0)

disagreements = {}
for sample, text in samples["cgh"].items():
    try:
        read = {event for event in ll.io.parse_cgh(text) if "Y" not in event}
    except ll.InputError as error:
        disagreements[sample] = f"Refused: {error}"
        continue
    disputed = read ^ set(theirs.columns[theirs.loc[sample] == 1])
    if disputed:
        disagreements[sample] = f"Read differently: {', '.join(sorted(disputed))}"
pd.Series(disagreements).to_frame("what happened")

# %%
say(
    f"The readings agree on {len(samples) - len(disagreements):,} of {len(samples):,} strings. "
    "There are two kinds of disagreement. `11p10q10` is a centromere alone: Progenetix gives it "
    "to an arm, and we give it to neither. `qp13p31` is a typing error with no chromosome: "
    "Progenetix reads the rest of that string, and we stop and ask."
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 3: a lax rule
#
# Call events in TCGA's normal samples with `min_share=0`, so that any segment beyond ±0.2 counts
# for its arm. What is the median number of events per normal sample? Give one decimal. Then
# think about where they come from.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
normal_segments = ll.datasets.load_tcga_segments(normals=True)
lax = ll.io.events_from_segments(normal_segments, genome="hg19", min_share=0)
say(
    "Everyone inherits small gains and losses, and short segments are noisy. An array sees both, "
    "where CGH saw neither. The paper's rule of any part of an arm doesn't carry over."
)
answer(
    lax.sum(axis=1).median(),
    digits=1,
    hint="Load the segments with normals=True, and sum along each sample's row.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
