# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     geo:
#     - GSE4475
#     needs:
#     - GPL96.txt.gz
#     - c2.cgp.v6.2.symbols.gmt
#     - c5.bp.v6.2.symbols.gmt
#     parameters:
#       n_rounds: 200
#       seed: 0
#     second_values:
#       n_rounds: 50
#       seed: 1
# ---

# %% [markdown]
# # The paper's own arrays
#
# The paper's main claims are about its own patients: the 221 lymphomas of Hummel and others
# (2006), which are in GEO as series GSE4475. This notebook runs the whole analysis on them.
#
# **It needs a connection to GEO,** so an ordinary build shows it without results. Run it in
# JupyterLab, or build the book with `lymphlib build --geo`. Its tests were fixed without sight of
# the real arrays, and were tried only on a made-up series with planted subtypes.
#
# The paper began from the raw arrays, and GEO's matrix was normalised in another way. So we expect
# the same patterns and not the same numbers, and a near miss of a figure is inconclusive.
# A wide miss, or a reversed direction, differs.
#
# *The subtypes are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_rounds = 200  # Of consensus clustering.
seed = 0

# %%
import math
from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

import lymphlib as ll
from lymphlib import portraits as lp
from lymphlib.book import Ledger, data_file, say, show

ll.style.use()
ledger = Ledger("hopp2013")

# %%
cohort = ll.datasets.load_hummel()
samples, diagnosis = cohort.samples, cohort.samples["diagnosis"]
symbols = cohort.features["symbol"]
gene_sets = ll.datasets.load_gene_sets("literature", "go_process")
X = lp.Normaliser().fit_transform(cohort.expression)
cohort

# %%
unread = samples.loc[samples["event"].isna(), "status"].dropna().value_counts()
if len(unread):
    words = ", ".join(f"`{word}` ({count})" for word, count in unread.items())
    say(f"We can't read these survival statuses: {words}. Survival leaves those patients out.")

# %% [markdown]
# ## The maps
#
# Hummel's classes are molecular Burkitt lymphoma (mBL), its opposite (non-mBL), and the
# intermediate cases. As in [the earlier notebooks](03_spots.ipynb), we train the paper's map and
# some others that would be as reasonable. A verdict stands if three quarters of them give it, and
# none gives its opposite.


# %%
@dataclass
class Map:
    som: ll.SOM
    portraits: pd.DataFrame
    spots: lp.Spots


def train(table, **settings):
    som = ll.SOM(**settings).fit(table)
    portraits = som.transform(table)
    return Map(som, portraits, lp.find_spots(som, portraits))


OTHER_MAPS = {f"{size} × {size}": {"size": size} for size in (30, 49, 51, 60)}
OTHER_MAPS |= {f"σ = {sigma}": {"size": 50, "sigma": sigma} for sigma in (2.5, 3, 4.5)}
main = train(X, size=50)
others = {name: train(X, **settings) for name, settings in OTHER_MAPS.items()}


def check(claim, measure, main, others, null=None):
    choices = {name: measure(other) for name, other in others.items()}
    ledger.check(claim, **measure(main), null=null, choices=choices)


# %% tags=["hide-input"]
fig = plt.figure(figsize=(9, 6.4))
top, bottom = fig.subfigures(2, height_ratios=[2.6, 3.8])
means = lp.group_means(main.portraits, diagnosis).loc[["mBL", "intermediate", "non-mBL"]]
lp.plot_gallery(means, top, limit=float(means.abs().max(axis=None)))
left, right = bottom.subplots(1, 2)
lp.plot_spots(main.spots, left)
lp.plot_graph(lp.correlation_network(main.portraits, random_state=seed), diagnosis, right)
show(
    fig,
    caption="The counterparts of Figs. 1, 2b and 5b: the mean portraits of Hummel's classes, the "
    "spots, and the correlation network. A map may be turned or mirrored against the paper's.",
    alt="Three mean portraits, above a map of lettered spots and a network of patients.",
)

# %% [markdown]
# ## Burkitt's corners
#
# The paper's mBL and non-mBL portraits peak in opposite corners. Whether the two ends of a map
# are corners or edges depends on how its training starts, so we ask only that the peaks lie far
# apart. Any two halves of a centred cohort have opposite means, so the peak must also be higher
# than shuffled diagnoses make it.


# %%
def corners(found, classes=diagnosis):
    means, size = lp.group_means(found.portraits, classes), found.som.size
    burkitt = divmod(means.loc["mBL"].argmax(), size)
    other = divmod(means.loc["non-mBL"].argmax(), size)
    return {"value": means.loc["mBL"].max(), "holds": math.dist(burkitt, other) >= 0.75 * size}


rng = np.random.default_rng(seed)
by_chance = [corners(main, rng.permutation(diagnosis))["value"] for _ in range(99)]
check("burkitt_corners", corners, main, others, null=by_chance)

# %% [markdown]
# The spots at the two ends of a diagonal should also oppose each other from patient to patient.


# %%
def opposition(found):
    places = np.array([[0, 0], [1, 1], [0, 1], [1, 0]]) * (found.som.size - 1)
    a, b, c, d = cdist(places, found.spots.centres()).argmin(axis=1)
    r = found.spots.correlations().to_numpy()
    return {"value": min(r[a, b], r[c, d])}


check("corners_oppose", opposition, main, others)

# %% [markdown]
# Three figures describe the map itself: its numbers of spots, and the shape that a rule of thumb
# suggests, which is the ratio of the genes' spreads along their first two principal components.

# %%
ledger.check("n_over_spots", len(main.spots.genes))
ledger.check("n_under_spots", len(lp.find_spots(main.som, main.portraits, under=True).genes))
second, first = np.linalg.eigvalsh(np.cov(X))[-2:]
ledger.check("optimal_size", np.sqrt(first / second))

# %% [markdown]
# ## What the spots hold
#
# Hummel's signature of Burkitt lymphoma has a half that is high in mBL, and a half that is low.
# Each should gather in a spot of its own class. Rare spots should hold the cytochromes P450, which
# break down drugs, and the G antigens. The paper's threshold is $P < 10^{-5}$.


# %%
def signature(found):
    halves = {"mBL": "HUMMEL_BURKITTS_LYMPHOMA_UP", "non-mBL": "HUMMEL_BURKITTS_LYMPHOMA_DN"}
    sets = {group: gene_sets[name] for group, name in halves.items()}
    tests = lp.enrich(found.spots.genes, sets, X.columns, symbols=symbols)
    highest_in = found.spots.profiles.groupby(diagnosis).mean().idxmax()
    at_home = tests[tests["spot"].map(highest_in) == tests["gene_set"]]
    p = at_home.groupby("gene_set")["p"].min().reindex(list(halves), fill_value=1).max()
    return {"value": -np.log10(max(p, 1e-300)), "holds": p < 1e-5}


def rare_families(found):
    # The G antigens are so alike that a probe measures several, so these are sets of probes.
    names = cohort.features["symbols"].dropna()
    families = {stem: names.index[names.str.match(rf"{stem}\d")] for stem in ["CYP", "GAGE"]}
    tests = lp.enrich(found.spots.genes, families, X.columns)
    rare = tests["spot"].map(found.spots.shown.mean()) < 0.05
    n_found = tests.loc[rare & (tests["p"] < 1e-5), "gene_set"].nunique()
    return {"value": n_found, "holds": n_found == 2}


check("hummel_signature", signature, main, others)
check("named_outliers", rare_families, main, others)

# %% [markdown]
# ## Who resembles whom
#
# The three classes should line up along the first independent component, and the network should be
# in one piece.


# %%
def first_axis(found, seed=seed, classes=diagnosis):
    components = lp.independent_components(found.portraits, random_state=seed)
    by_class = components.groupby(classes)
    explained = by_class.transform("mean").var() / components.var()
    in_the_middle = by_class.mean().iloc[:, 0].sort_values().index[1] == "intermediate"
    first, second = explained
    return {"value": 100 * first, "holds": in_the_middle and first > second}


def edges(portraits):
    """Samples × samples: whether the correlation network joins two patients."""
    return (lp.sample_correlations(portraits) > 0.5) & ~np.eye(len(portraits), dtype=bool)


def connected(found):
    return {"value": 100 * (lp.correlation_network(found.portraits).pieces() == 1).mean()}


rng = np.random.default_rng(seed)
choices = {name: first_axis(other) for name, other in others.items()}
choices["another seed"] = first_axis(main, seed + 1)
by_chance = [first_axis(main, classes=rng.permutation(diagnosis))["value"] for _ in range(39)]
ledger.check("ica_axis", **first_axis(main), null=by_chance, choices=choices)
check("network_connected", connected, main, others)

# %% [markdown]
# ## The four subtypes
#
# Like the paper, we first remove the genes of outlier spots and train again. It then started
# k-means from four spots that its authors chose by eye. We follow their description by rule. Two
# are the spots that are highest in mBL and in non-mBL. The other two are those that intermediate
# cases show most often, and that are unlike the rest. Of these two subtypes, intermediate A is the
# one that is higher in some of the ABC genes of [Wright's predictor](../wright2003/index.md).

# %%
outliers = lp.find_outliers(cohort.expression, main.spots, X.columns)
corrected = X.drop(columns=outliers.genes)
SUBTYPES = ["mBL*", "intermediate A", "intermediate B", "non-mBL*"]
ABC_GENES = ["IRF4", "PIM1", "CCND2", "SH3BP5", "ENTPD1", "BLNK", "FUT8", "ETV6"]
abc_score = lp.gsz(X, {"ABC": ABC_GENES}, symbols=symbols)["ABC"]


def prototypes_of(spots):
    levels = spots.profiles.groupby(diagnosis).mean()
    mbl = levels.loc["mBL"].idxmax()
    chosen = [mbl, levels.loc["non-mBL"].drop(mbl).idxmax()]
    frequency = spots.shown[diagnosis == "intermediate"].sum().drop(chosen)
    candidates = list(frequency.sort_values(ascending=False, kind="stable").index)
    for letter in candidates:
        if spots.correlations().loc[letter, chosen].max() <= 0.5:
            chosen.append(letter)
    chosen += [letter for letter in candidates if letter not in chosen]  # If too few are unlike.
    mbl, non_mbl, one, another = chosen[:4]
    return dict(zip(SUBTYPES, [mbl, one, another, non_mbl], strict=True))


def starts(found):
    """The spots. A map with too few must get its verdict too, so it is cut into modules."""
    has_four = len(found.spots.genes) >= 4
    return found.spots if has_four else lp.kmeans_modules(found.som, found.portraits)


def divide(portraits, spots):
    labels = lp.find_subtypes(portraits, spots, prototypes_of(spots), n_resamples=1).labels
    abc = abc_score.groupby(labels).mean().reindex(SUBTYPES)
    if abc["intermediate B"] > abc["intermediate A"]:
        swap = {"intermediate A": "intermediate B", "intermediate B": "intermediate A"}
        labels = labels.replace(swap)
    return labels


@dataclass
class Division:
    portraits: pd.DataFrame
    labels: pd.Series
    clusters: pd.DataFrame


def classify(portraits, spots):
    """The subtypes, and consensus clustering's own four and six clusters."""
    consensus = ll.consensus_cluster(portraits, k=[4, 6], n_resamples=n_rounds, random_state=seed)
    return Division(portraits, divide(portraits, spots), consensus.labels)


final = train(corrected, size=50)
ours = classify(final.portraits, starts(final))
divisions = {}
for name, settings in OTHER_MAPS.items():
    other = train(corrected, **settings)
    divisions[name] = classify(other.portraits, starts(other))

# %% [markdown]
# The paper's Table 1 counts its subtypes by Hummel's classes. Here are ours beside them.

# %%
table = pd.read_csv(data_file("hopp2013_table1.tsv"), sep="\t", index_col=["feature", "value"])
printed = table.loc["molecular"]
found = pd.crosstab(diagnosis, ours.labels).reindex(printed.index).reindex(columns=SUBTYPES)
pd.concat({"The paper": printed, "Ours": found.fillna(0).astype(int)})

# %% [markdown]
# k-means always returns four groups, so their mere number shows nothing. We count a subtype as
# found if it has about the paper's size, and if consensus clustering, which starts afresh, makes a
# cluster of it too. The paper's other evidence is the ring in its network. A smooth cloud
# [can give both](05_subtypes.ipynb), so each must beat 19 **simulated** cohorts with the same
# covariance and no clusters.


# %%
def mutual_majorities(division):
    """Subtypes × clusters: the patients that they share, if those are most of both."""
    overlap = pd.crosstab(division.labels, division.clusters[4])
    mutual = overlap.gt(overlap.sum(axis=1) / 2, axis=0) & overlap.gt(overlap.sum() / 2, axis=1)
    return overlap.where(mutual, 0).reindex(SUBTYPES, fill_value=0)


def subtypes_found(division):
    sizes = division.labels.value_counts().reindex(SUBTYPES, fill_value=0)
    has_the_size = (sizes / printed.sum() - 1).abs() <= 0.25
    return {"value": (has_the_size & mutual_majorities(division).any(axis=1)).sum()}


def ring(division):
    members = pd.get_dummies(division.labels, dtype=int).reindex(columns=SUBTYPES, fill_value=0)
    between = members.T @ edges(division.portraits).astype(int) @ members
    ends, middles = ["mBL*", "non-mBL*"], ["intermediate A", "intermediate B"]
    around = between.loc[ends, middles].to_numpy().ravel()
    across = np.array([between.at[ends[0], ends[1]], between.at[middles[0], middles[1]]])
    share = around.sum() / max(around.sum() + across.sum(), 1)
    return {"value": 100 * share, "holds": around.min() > across.max()}


def agreement(division):
    shared = mutual_majorities(division).sum(axis=1)
    return {"value": 100 * shared.sum() / len(division.labels), "holds": (shared > 0).all()}


def fifth_cluster(division):
    size = division.clusters[6].value_counts().iloc[4]
    return {"value": size, "holds": size < 0.05 * len(division.labels)}


rng = np.random.default_rng(seed)
clouds = [
    classify(lp.null_cohort(final.portraits, random_state=rng), starts(final)) for _ in range(19)
]
measures = {"four_subtypes": subtypes_found, "consensus_agrees": agreement, "ring": ring}
for claim, measure in measures.items():
    check(claim, measure, ours, divisions, null=[measure(cloud)["value"] for cloud in clouds])
check("consensus_stops", fifth_cluster, ours, divisions)

# %% [markdown]
# Each subtype is said to have a hallmark. We look for the subtype in which each scores highest.

# %%
HALLMARKS = {
    "mBL*": "GO_CELL_DIVISION",
    "intermediate A": "GO_INNATE_IMMUNE_RESPONSE",
    "non-mBL*": "GO_INFLAMMATORY_RESPONSE",
}
scores = lp.gsz(X, {name: gene_sets[name] for name in HALLMARKS.values()}, symbols=symbols)
scores.groupby(ours.labels).mean()


# %%
def hallmarks(division):
    highest_in = scores.groupby(division.labels).mean().idxmax()
    n_right = sum(highest_in[name] == subtype for subtype, name in HALLMARKS.items())
    return {"value": n_right, "holds": n_right == 3}


check("hallmarks", hallmarks, ours, divisions)

# %% [markdown]
# ## Survival
#
# Burkitt lymphoma was known to do well with the right treatment. The paper's news is that both
# intermediate subtypes do worse than the other two.

# %%
followed = samples.dropna(subset=["time", "event"])
has_survival = followed["event"].nunique() == 2  # Both deaths and survivors could be read.

# %% tags=["hide-input"]
if has_survival:
    fig, axes = plt.subplots(1, 2, figsize=(9, 4.8))
    for ax, groups in zip(axes, [diagnosis, ours.labels], strict=True):
        ll.stats.plot_survival(ll.stats.compare_survival(samples, groups), ax, bands=False)
        ax.set_xlabel("Follow-up, in the series' own unit")
    show(
        fig,
        caption="The counterpart of Fig. 9: survival by Hummel's classes, and by the subtypes.",
        alt="Kaplan-Meier curves for three classes on the left, and four subtypes on the right.",
    )


# %%
def hazard(in_group):
    risk = ll.stats.cox_by_feature(samples.loc[in_group.index], in_group.to_frame()).iloc[0]
    return {"value": risk["ratio"], "interval": (risk["low"], risk["high"])}


def intermediate_hazard(division):
    return hazard(division.labels.str.startswith("intermediate"))


def can_be_estimated(risks):
    """A group that is empty, or has no death, has no hazard ratio."""
    return np.isfinite([risk["interval"] for risk in risks]).all()


waiting = ["burkitt_survival", "intermediate_survival"]
if has_survival and can_be_estimated([hazard(diagnosis == "mBL")]):
    ledger.check("burkitt_survival", **hazard(diagnosis == "mBL"))
    waiting.remove("burkitt_survival")
if has_survival and can_be_estimated(map(intermediate_hazard, [ours, *divisions.values()])):
    check("intermediate_survival", intermediate_hazard, ours, divisions)
    waiting.remove("intermediate_survival")
if waiting:
    say("Too few deaths can be read in these groups for the following to be judged.")
    ledger.awaits(*waiting)

# %% [markdown]
# ## Beyond the paper: more than Burkitt lymphoma?
#
# The intermediate subtypes would look bad beside the other two merely because mBL\* does well. The
# sharper question is whether they do worse than non-mBL\* alone.

# %%
if "intermediate_survival" not in waiting:
    rest = ours.labels[ours.labels != "mBL*"]
    sharper = hazard(rest != "non-mBL*")
    low, high = sharper["interval"]
    say(
        f"Of the {len(samples)} patients, {len(followed)} have follow-up. Without mBL\\*, the "
        f"intermediate subtypes have {sharper['value']:.2f} times the hazard of non-mBL\\* (95% "
        f"interval {low:.2f} to {high:.2f}), so they {'do' if low > 1 else 'are not shown to do'} "
        "worse. These are the patients in whom the subtypes were found, and age and treatment are "
        "not allowed for."
    )
