# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     - shipp_orange_DLBCL.tab
#     - Dbio_GPL80.rda
#     - h.all.v6.2.symbols.gmt
#     - c2.cp.reactome.v6.2.symbols.gmt
#     - c5.bp.v6.2.symbols.gmt
#     - c5.cc.v6.2.symbols.gmt
#     - c5.mf.v6.2.symbols.gmt
#     - c2.cgp.v6.2.symbols.gmt
#     parameters:
#       percentile: 98
#       seed: 0
#       size: 50
#     second_values:
#       percentile: 96
#       seed: 1
#       size: 20
# ---

# %% [markdown]
# # Spots, and what their genes do
#
# A red patch is a group of genes that are high together: a **module**. In this notebook we cut
# the patches out, give them letters, and ask what they mean. This gives the counterparts of
# Figs. 1 to 3, on other patients than the paper's.

# %% tags=["parameters"]
percentile = 98  # As in the paper.
size = 50  # Nodes along each side of the map, as in the paper.
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import cdist

import lymphlib as ll
from lymphlib import portraits as lp
from lymphlib.book import Ledger, answer, number, say, show

ll.style.use()
ledger = Ledger("hopp2013")

# The paper says that the size of the map is immaterial, and doesn't give its neighbourhood.
OTHER_MAPS = {f"{side} × {side}": {"size": side} for side in (30, 49, 51, 60)}
OTHER_MAPS |= {f"σ = {sigma}": {"size": size, "sigma": sigma} for sigma in (2.5, 3, 4.5)}

# %%
cohort = ll.datasets.load_rosenwald(labels=True)
published = cohort.samples["subtype"]
X = lp.Normaliser().fit_transform(cohort.expression)
som = ll.SOM(size).fit(X)
portraits = som.transform(X)

# %% [markdown]
# ## Mean portraits
#
# Averaging the portraits of a group cancels what is private to each patient. The map never saw
# Rosenwald's subtypes, so any patch that survives the average is something that it found itself.

# %%
show(
    lp.plot_gallery(lp.group_means(portraits, published), limit=0.6),
    caption="The counterpart of the large portraits in Fig. 1, for the published subtypes.",
    alt="Three mean portraits. The corner that is red for GCB is blue for ABC and Type III, "
    "which each have red patches of their own.",
)

# %% [markdown]
# ## From patches to spots
#
# The paper's rule is simple: in each portrait, take the nodes above the 98th percentile. Each
# connected patch of them is a [**spot**](../../book/glossary.md#spot). A lower percentile gives
# larger spots that mix programmes; a higher one gives too few genes to interpret.
#
# The spots of all patients then go into one map. Simply overlaying them would fuse the whole rim
# into one region, so the library takes the peaks in turn, highest first, and starts a new spot
# only where a peak's profile is unlike those before it.

# %%
spots = lp.find_spots(som, portraits, percentile=percentile)
troughs = lp.find_spots(som, portraits, percentile=percentile, under=True)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.9))
lp.plot_spots(spots, left).set_title("Overexpression")
lp.plot_spots(troughs, right, letters=False).set_title("Underexpression")
show(
    fig,
    caption="The counterparts of Fig. 2a, b and d: each node's most extreme value in any patient, "
    "with the spots outlined. Letters run from the most frequent spot to the rarest.",
    alt="Two maps with strong spots in the corners and along the edges, and faint ones inside.",
)

# %%
frequent = spots.shown.columns[spots.shown.mean() >= 0.05]
say(
    f"There are {len(spots.genes)} overexpression spots, of which {len(frequent)} are shown by at "
    "least one patient in twenty. A spot's **profile** is the mean of its metagenes in each "
    "patient. These few profiles summarise the cohort."
)

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), width_ratios=[3, 2])
lp.plot_spot_profiles(spots.profiles[frequent], published, left)
image = right.imshow(spots.correlations().loc[frequent, frequent], "RdBu_r", vmin=-1, vmax=1)
right.set_xticks(range(len(frequent)), frequent, fontsize=8)
right.set_yticks(range(len(frequent)), frequent, fontsize=8)
right.set(xlabel="Spot", ylabel="Spot")
fig.colorbar(image, label="Correlation", shrink=0.8)
show(
    fig,
    caption="The counterpart of Fig. 2c for the frequent spots, and their correlations.",
    alt="A heat map of spots by patients, in which some rows follow the subtypes and others don't, "
    "beside a matrix of mostly modest correlations.",
)

# %% [markdown]
# Some spots follow the subtypes, and many cut across them. A tumour is a mixture of programmes.
#
# ## The paper's rules of thumb
#
# The paper makes several remarks on how such a map is laid out. Most don't depend on Burkitt
# lymphoma, so they should hold here. We turn each into a number. First, where the spots lie: the
# main ones on crowded and variable nodes, and the frequent ones at the edge.


# %%
def where_spots_lie(som, portraits, spots):
    main = spots.nodes.isin(spots.shown.columns[:4])
    crowding = som.population()[main].mean() / som.population().mean()
    variance = portraits.var()[main].mean() / portraits.var().mean()
    centres = spots.centres()
    from_edge = np.minimum(centres, som.size - 1 - centres).min(axis=1)
    trend = stats.spearmanr(spots.shown.sum(), from_edge).statistic
    return {"rich_spots": {"value": min(crowding, variance)}, "frequent_at_edge": {"value": trend}}


# %% [markdown]
# Next, whether distance on the map reflects correlation: neighbours should be alike, and opposite
# corners opposed. Drawing the patients again gives each number an interval.


# %%
def how_spots_correlate(som, spots):
    rng = np.random.default_rng(seed)
    centres, profiles = spots.centres(), spots.profiles.to_numpy()
    neighbour = cdist(centres, centres).argsort(axis=1, kind="stable")[:, 1]
    corners = np.array([[0, 0], [1, 1], [0, 1], [1, 0]]) * (som.size - 1)
    a, b, c, d = cdist(corners, centres).argmin(axis=1)

    def beside_and_across(patients):
        r = np.corrcoef(patients, rowvar=False)
        return np.median(r[range(len(r)), neighbour]), min(r[a, b], r[c, d])

    beside, across = beside_and_across(profiles)
    draws = np.array([beside_and_across(rng.choice(profiles, len(profiles))) for _ in range(200)])
    low, high = np.percentile(draws, [2.5, 97.5], axis=0)
    return {
        "neighbours_correlate": {"value": beside, "interval": (low[0], high[0])},
        "corners_oppose": {"value": across, "interval": (low[1], high[1])},
    }


# %% [markdown]
# The paper sets the underexpression spots aside, because they repeat the others and avoid the
# centre. And it says that the exact percentile doesn't matter, so each of the main spots should
# have a twin when the percentile moves by one.


# %%
def what_troughs_add(som, portraits, spots):
    troughs = lp.find_spots(som, portraits, percentile=percentile, under=True)
    repeats = spots.nodes.notna().groupby(troughs.nodes).mean() > 0.5
    central = ((troughs.centres() - (som.size - 1) / 2).abs() < som.size / 4).all(axis=1)
    return {
        "under_matches_over": {"value": 100 * repeats.mean(), "n": len(repeats)},
        "no_central_trough": {"value": 100 * central.mean(), "n": len(central)},
    }


def poorest_twin(som, portraits, spots):
    frequent = spots.profiles.loc[:, spots.shown.mean() >= 0.05]
    twins = []
    for moved in (percentile - 1, min(percentile + 1, 99.5)):
        others = lp.find_spots(som, portraits, percentile=moved).profiles
        nearest = cdist(frequent.T, others.T, "correlation").argmin(axis=1)
        for letter, twin in zip(frequent, others.columns[nearest], strict=True):
            twins.append(stats.pearsonr(others[twin], frequent[letter]))
    poorest = min(twins, key=lambda twin: twin.statistic)
    interval = poorest.confidence_interval()
    return {"percentile_uncritical": {"value": poorest.statistic, "interval": interval}}


# %% [markdown]
# A map is smooth by construction, so it might obey these rules whatever it was given. We therefore
# measure them three ways: on our map; on others with another size or neighbourhood; and on 19
# like ours, of genes that were each shuffled among the patients. A rule is replicated if it
# holds, and beats every shuffle, on three quarters of the real maps.


# %%
def measure(table, **settings):
    som = ll.SOM(**settings).fit(table)
    portraits = som.transform(table)
    spots = lp.find_spots(som, portraits, percentile=percentile)
    return (
        where_spots_lie(som, portraits, spots)
        | how_spots_correlate(som, spots)
        | what_troughs_add(som, portraits, spots)
        | poorest_twin(som, portraits, spots)
    )


rng = np.random.default_rng(seed)
real = measure(X, size=size)
varied = {label: measure(X, **settings) for label, settings in OTHER_MAPS.items()}
noise = [measure(pd.DataFrame(rng.permuted(X.to_numpy(), axis=0)), size=size) for _ in range(19)]

# %% tags=["hide-input"]
titles = {
    "rich_spots": "Main spots' richness (ratio)",
    "frequent_at_edge": "Frequency and depth (r)",
    "neighbours_correlate": "Neighbours (r)",
    "corners_oppose": "Opposite corners (r)",
    "under_matches_over": "Troughs on spots (%)",
    "no_central_trough": "Central troughs (%)",
    "percentile_uncritical": "Poorest twin (r)",
}
rows = {"Shuffled": noise, "Other maps": varied.values(), "Our map": [real]}
colours = [ll.style.GREY, ll.style.SKY, ll.style.RED]
fig, axes = plt.subplots(3, 3, figsize=(8.5, 4.8), sharey=True)
for ax, (name, title) in zip(axes.flat, titles.items(), strict=False):
    for (label, maps), colour in zip(rows.items(), colours, strict=True):
        values = [each[name]["value"] for each in maps]
        ax.plot(values, [label] * len(values), "o", color=colour, alpha=0.7, ms=5)
    ax.set(xlabel=title, ylim=(-0.6, 2.6))
for ax in axes.flat[len(titles) :]:
    ax.set_axis_off()
show(
    fig,
    caption="The paper's rules of thumb, on Rosenwald's patients and on shuffled genes. Each dot "
    "is a map. A rule that the grey dots obey as well says nothing about lymphoma.",
    alt="Seven strips of dots. In some the real maps lie among the shuffled ones, and in others "
    "they lie apart.",
)

# %%
judged = [name for name in real if name != "corners_oppose"]
for name in judged:
    choices = {label: each[name] for label, each in varied.items()}
    ledger.check(name, **real[name], null=[each[name]["value"] for each in noise], choices=choices)

# %%
verdicts = pd.Series({name: ledger.verdict(name) for name in judged})
say(
    "The paper's opposite corners were those of Burkitt and other lymphomas, so that rule is "
    "judged on [its own arrays](07_the_papers_arrays.ipynb). "
    f"Of the other {len(verdicts)} rules, we replicate {(verdicts == 'replicated').sum()} and "
    f"can't settle {(verdicts == 'inconclusive').sum()}. A rule that shuffled genes obey "
    "too can be quite true: it then describes the algorithm, and is no finding about tumours."
)

# %% [markdown]
# ## Beyond the paper: do spots find known biology unaided?
#
# Rosenwald and colleagues published four signatures, each the mean of genes that they chose with
# survival in view. The map knows nothing of them. If spots are real programmes, each signature
# should have a spot that tracks it. To see what chance would give, we also shuffle the patients.

# %%
signatures = cohort.samples[["germinal_centre", "lymph_node", "proliferation", "mhc_class_ii"]]
match = signatures.apply(spots.profiles.corrwith)
shuffled = signatures.sample(frac=1, random_state=seed).set_axis(signatures.index)
by_chance = shuffled.apply(spots.profiles.corrwith).max()
pd.DataFrame({"best spot": match.idxmax(), "r": match.max(), "best r, shuffled": by_chance})

# %%
say(
    f"The four signatures find {match.idxmax().nunique()} different spots, with correlations from "
    f"{match.max().min():.2f} to {match.max().max():.2f}. Both come from the same arrays, so this "
    "is no new evidence for the signatures. It shows that the map finds them without being told."
)

# %% [markdown]
# ## What do the genes do?
#
# For that we need gene names, which most of Rosenwald's features lack. So we turn to Shipp's
# cohort: DLBCL and follicular lymphoma (FL), a slow-growing relative. Its signal is linear, and we
# floor it and take logs first. The gene sets come from MSigDB.

# %%
shipp = ll.datasets.load_shipp()
symbols, diagnosis = shipp.features["symbol"], shipp.samples["diagnosis"]
Y = lp.Normaliser().fit_transform(ll.predictor.normalise_affymetrix(shipp.expression))
shipp_som = ll.SOM(size=50).fit(Y)
shipp_portraits = shipp_som.transform(Y)
shipp_spots = lp.find_spots(shipp_som, shipp_portraits)
gene_sets = ll.datasets.load_gene_sets()

# %% [markdown]
# Suppose that $N$ genes were measured, $m$ of them belong to a set, and a spot holds $n$. If the
# spot were a random draw, the chance of $k$ or more members in it would be
#
# $$
# P = \sum_{j \ge k} \binom{m}{j} \binom{N - m}{n - j} \Big/ \binom{N}{n}.
# $$
#
# $N$ must count the genes *on the array*, not in the genome: the array's makers chose well-known
# genes, which are in many sets already. This is Fisher's one-sided test. **The paper uses a
# "modified" form of it** and doesn't say how it is modified, so our P values may not be the ones
# that its authors would get. Here is one test by hand, beside the library's.

# %%
enriched = lp.enrich(shipp_spots.genes, gene_sets, Y.columns, symbols=symbols)
best = enriched.loc[enriched.groupby("gene_set")["p"].idxmin()].set_index("gene_set")
division, inflammation = "GO_CELL_DIVISION", "GO_INFLAMMATORY_RESPONSE"

measured = set(symbols[Y.columns].dropna())
in_set = measured & set(gene_sets[division])
in_spot = set(symbols[shipp_spots.genes[best.loc[division, "spot"]]].dropna())
p = stats.hypergeom.sf(len(in_set & in_spot) - 1, len(measured), len(in_set), len(in_spot))

# %%
say(
    f"Spot {best.loc[division, 'spot']} holds {len(in_set & in_spot)} cell-division genes where "
    f"{best.loc[division, 'expected']:.1f} are expected: P = {number(p)} by hand, and "
    f"{number(best.loc[division, 'p'])} from the library. We test {len(best):,} sets in each "
    "spot, so small P values are cheap. The table gives each spot's leading Gene Ontology term, "
    "where it survives Bonferroni's correction."
)

# %% tags=["hide-input"]
terms = enriched[enriched["gene_set"].str.startswith("GO_") & (enriched["bonferroni"] < 0.05)]
leading = terms.groupby("spot", sort=False).head(1).set_index("spot")
for word in ["CHROMOSOME", "LEUKOCYTE", "MUSCLE"]:
    assert leading["gene_set"].str.contains(word).any()
leading.assign(
    gene_set=leading["gene_set"].str[3:].str.replace("_", " ").str.lower(),
    expected=leading["expected"].round(1),
    bonferroni=leading["bonferroni"].map(number),
)[["gene_set", "overlap", "expected", "bonferroni"]]

# %% [markdown]
# That table is our Fig. 3a. Chromosomes and active white cells belong in a lymphoma.
# Muscle doesn't, and the next notebook follows that up. A term that rests on a handful of genes
# deserves little trust, whatever its P value.
#
# To follow one set across patients, the paper uses the **gene set
# Z-score**: how far the members' mean lies from the mean of all genes, in standard errors.
#
# $$
# \mathrm{GSZ} = \sqrt{m}\;\frac{\bar e_{\text{set}} - \bar e_{\text{all}}}{s_{\text{all}}}
# $$
#
# Follicular lymphoma grows slowly, so expect it to score low for cell division.

# %%
scores = lp.gsz(Y, {name: gene_sets[name] for name in (division, inflammation)}, symbols=symbols)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(9, 6), width_ratios=[3, 2])
for (left, right), name in zip(axes, scores, strict=True):
    lp.plot_profile(scores[name], diagnosis, left).set_title(
        name[3:].replace("_", " ").capitalize()
    )
    members = lp.gene_set_population(shipp_som, gene_sets[name], symbols=symbols)
    lp.plot_map(members, right, label="Probes of the set")
    lp.outline_spots(shipp_spots, right, only=[best.loc[name, "spot"]], letters=False)
show(
    fig,
    caption="The counterpart of Fig. 3b, on Shipp's patients: each set's GSZ profile, and where "
    "its genes lie. The most enriched spot is outlined.",
    alt="Cell division is low in most follicular lymphomas; inflammation varies in both. Each "
    "set's genes are scattered over the map, with one spot outlined.",
)

# %% [markdown]
# The paper saw these two sets move against each other. It also found a spot for each. But the best
# of many spots is somewhat enriched for any set, so we hold each against random sets of as many
# genes, and repeat the search on the other maps.

# %%
both = stats.pearsonr(scores[division], scores[inflammation])
ledger.check("division_opposes_inflammation", both.statistic, interval=both.confidence_interval())

# %%
shipp_maps = {}
for label, settings in OTHER_MAPS.items():
    other = ll.SOM(**settings).fit(Y)
    shipp_maps[label] = other, other.transform(Y)
other_spots = {label: lp.find_spots(*each) for label, each in shipp_maps.items()}


def best_scores(spots, sets):
    """For each set, −log₁₀ of its lowest P in any spot."""
    tests = lp.enrich(spots.genes, sets, Y.columns, symbols=symbols)
    return -np.log10(tests.groupby("gene_set")["p"].min())


rng = np.random.default_rng(seed)
for claim, name in [("division_spot", division), ("inflammation_spot", inflammation)]:
    n_members, names = best.loc[name, "set_size"], sorted(measured)
    random_sets = {turn: rng.choice(names, n_members, replace=False) for turn in range(199)}
    choices = {}
    for label, each in other_spots.items():
        choices[label] = {"value": best_scores(each, {name: gene_sets[name]})[name]}
    score = -np.log10(best.loc[name, "p"])
    ledger.check(claim, score, null=best_scores(shipp_spots, random_sets), choices=choices)

# %%
say(
    f"The best spot has P = {number(best.loc[inflammation, 'p'])} for inflammation, but only "
    f"{number(best.loc[division, 'p'])} for cell division, where the paper has under 0.00001 for "
    "both. Such a broad set is scattered over the map, as the figure shows, and this array has a "
    "third of the paper's probes. So a real programme can fail to stand out in any one spot."
)

# %% [markdown]
# ## Other ways to cut the map
#
# The paper names three alternatives to spots: k-means on the metagenes, hierarchical clustering of
# them, and patches that correlate with a seed. They draw very different borders. Do they lead to
# the same biology?

# %%
cuts = {
    "Spots": shipp_spots,
    "k-means": lp.kmeans_modules(shipp_som, shipp_portraits),
    "Hierarchical": lp.hierarchical_modules(shipp_som, shipp_portraits),
    "Correlation": lp.correlation_modules(shipp_som, shipp_portraits),
}

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(7, 7))
for ax, (title, modules) in zip(axes.flat, cuts.items(), strict=True):
    lp.plot_portrait(modules.summary_map, ax, title=title)
    lp.outline_spots(modules, ax)
show(
    fig,
    caption="Four ways to cut the summary map of Shipp's patients. Each has its own letters.",
    alt="Spots are small islands. The two clusterings tile the whole map, and correlation "
    "modules cover parts of it.",
)

# %% [markdown]
# We take each spot's leading set, where it passes the paper's threshold of $10^{-5}$, and ask
# whether the other methods find it too. The paper doesn't say how many modules they should draw.


# %%
def passing_sets(modules, sets):
    tests = lp.enrich(modules.genes, sets, Y.columns, symbols=symbols)
    return tests[tests["p"] < 1e-5]


def found_again(som, portraits, spots, n_modules=20):
    passing = passing_sets(spots, gene_sets)
    wanted = passing.drop_duplicates("spot")["gene_set"]
    sets = {name: gene_sets[name] for name in wanted}
    shares = []
    for method in (lp.kmeans_modules, lp.hierarchical_modules, lp.correlation_modules):
        found = passing_sets(method(som, portraits, n_modules=n_modules), sets)["gene_set"]
        shares.append(100 * wanted.isin(found).mean())
    return {"value": min(shares), "n": len(wanted)}


again = found_again(shipp_som, shipp_portraits, shipp_spots)
choices = {label: found_again(*each, other_spots[label]) for label, each in shipp_maps.items()}
choices["40 modules"] = found_again(shipp_som, shipp_portraits, shipp_spots, n_modules=40)
ledger.check("module_method", **again, choices=choices)

# %%
say(
    f"Of the spots' {again['n']} leading sets, the poorest method finds {again['value']:.0f}%. "
    "Some functions depend on where the borders are drawn, so check one in a second way before you "
    "name a spot after it."
)
assert again["value"] < 100

# %% [markdown]
# The paper's other claims about spots concern Burkitt lymphoma, or count its own spots.

# %%
ledger.awaits(
    "burkitt_corners", "corners_oppose", "n_over_spots", "n_under_spots", "hummel_signature"
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 3: the wrong background
#
# Repeat the test for cell division by hand, as if 20,000 genes had been measured, with the same
# set and spot. By how many powers of ten does P shrink? Round to a whole number.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
too_small = stats.hypergeom.sf(len(in_set & in_spot) - 1, 20_000, len(in_set), len(in_spot))
answer(
    np.log10(p / too_small), hint="Change only N, and take the log₁₀ of the old P over the new one."
)

# %% [markdown]
# ### Exercise 4: is a GSZ a z-score?
#
# A true z-score has a standard deviation of 1. What is that of the cell-division GSZ across
# Shipp's patients? Give one decimal, and explain it.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
answer(
    scores[division].std(),
    digits=1,
    hint="Take the standard deviation, not the variance, of that column of `scores`.",
)

# %% [markdown] tags=["solution"]
# The $\sqrt{m}$ assumes that the members are independent, and a set is interesting precisely
# because they aren't. Compare GSZ between patients, but don't turn it into a P value.

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
