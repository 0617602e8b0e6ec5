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
#       n_abc: 5
#       n_draws: 30
#       n_gcb: 9
#       n_jobs: 1
#       seed: 0
#     second_values:
#       n_abc: 10
#       n_draws: 2
#       n_gcb: 12
#       seed: 1
# ---

# %% [markdown]
# # Fourteen lymphomas
#
# The paper's main claim is that 14 dogs, 5 with ABC lymphoma and 9 with GCB, helped to choose a
# short list of genes that classifies patients well.
# **That claim needs the dogs, and we could not obtain their data.**
#
# We can still watch the method at work.
# We copy its design, and let a few real human lymphomas of a second cohort stand in for the dogs.
# It is the kindest case: a second "species" with the same disease, on the same array.
# It can show how much so few individuals are able to add.
# It can't show whether dogs resemble people, so **nothing here gives a verdict**.

# %% tags=["parameters"]
n_abc = 5
n_gcb = 9
n_draws = 30
seed = 0
n_jobs = 1

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

import lymphlib as ll
from lymphlib import mixture
from lymphlib.book import Ledger, answer, say, show

ll.style.use()
ledger = Ledger("su2013")

# %% [markdown]
# ## Two cohorts
#
# The humans are the CHOP patients of [the last notebook](02_the_human_arm.ipynb).
# The stand-in "animals" are drawn at random from the R-CHOP patients of the same study, and each
# gene is its own ortholog.
# The two cohorts were measured in different batches, so we centre each on its own mean.
# Remember that these probes were chosen for their variance, so far more of them change than on a
# whole array, and our lists will be much longer than the paper's.

# %%
lenz = ll.datasets.load_lenz(labels=True)
regimen, labels = lenz.samples["regimen"], lenz.samples["subtype"]
centred = lenz.expression - lenz.expression.groupby(regimen).transform("mean")
X = mixture.average_probes(centred, ll.datasets.load_probe_genes()["symbol"])
humans = X[(regimen == "CHOP") & (labels != "Unclassified")]
pool = X[(regimen == "R-CHOP") & (labels != "Unclassified")]
human = mixture.gene_effects(humans, labels)


def draw_animals(generator):
    subtypes = labels[pool.index]
    abc = pool[subtypes == "ABC"].sample(n_abc, random_state=generator)
    gcb = pool[subtypes == "GCB"].sample(n_gcb, random_state=generator)
    return pd.concat([abc, gcb])


def effects_with(animals):
    animal = mixture.gene_effects(animals, labels)
    return mixture.pair_effects(animal["effect"], human["effect"])


animals = draw_animals(np.random.default_rng(seed))
effects = effects_with(animals)

# %%
spread = effects.std()
assert spread["animal"] > spread["human"]
say(
    f"The {len(effects):,} genes' effects have a standard deviation of {spread['human']:.2f} in "
    f"the {len(humans)} humans, and of {spread['animal']:.2f} in the {len(animals)} stand-ins. "
    "The disease is the same, so the excess is mostly sampling noise."
)

# %% [markdown]
# ## The mixture on real effects
#
# Real effects form one cloud with long tails, not nine islands.
# Watch what the paper's components do with it.
# Beside them we show the model of `lymphlib mixture`, which is ours and not the paper's: it divides
# each effect by its own standard error, so that a noisy gene needs a larger effect.

# %%
model = ll.TwoSpeciesMixture().fit(effects)
papers = model.categorise(effects)

errors, inflation = {}, {}
for species, cohort in {"animal": animals, "human": humans}.items():
    errors[f"{species}_se"] = mixture.effects_with_errors(cohort, labels)["se"]
    inflation[species] = mixture.chance_inflation(cohort, labels)
weighted = mixture.categorise_genes(effects.assign(**errors), inflation=inflation).genes

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 4.9), sharex=True, sharey=True)
mixture.plot_categories(effects, papers["category"], left, legend=False)
mixture.plot_components(model.summary(), left)
fig.legend(title="Changed in", loc="outside lower center", ncols=3, markerscale=2)
confident = weighted["category"].where(weighted["probability"] >= 0.9, 0)
mixture.plot_categories(effects, confident, right, legend=False)
left.set(title="The paper's model", ylabel="Effect in the CHOP patients (log2)")
right.set(title="Each effect weighed by its error", ylabel="")
for ax in (left, right):
    ax.set_xlabel("Effect in the stand-in animals (log2)")
show(
    fig,
    caption="Real effects, ABC minus GCB, with R-CHOP patients as a stand-in for the dogs. Colours "
    "show each gene's most probable category; on the right, only where it is 90% sure. Ellipses "
    "are the paper's fitted components.",
    alt="The same tilted cloud twice. On the left, several components overlap near the origin. "
    "On the right, the centre is grey and only the top and bottom are coloured.",
)

# %%
table = model.summary().round(2)
table.insert(0, "genes", np.bincount(papers["category"], minlength=9))
table.columns = ["genes", "weight", "mean A", "mean H", "sd A", "sd H", "corr."]
table

# %% [markdown]
# In the table, A is the animal and H the human.
# The paper's constraints let a mean come as close to zero as it likes.
# A component that does so has swapped roles: it keeps its name, but describes part of the central
# cloud, on *both* sides of zero.
# A simple check is to count the genes whose own effect points against their category.

# %%
signs = mixture.category_table().map({"down": -1, "unchanged": 0, "up": 1}.get).to_numpy()
points_against = (signs[papers["category"]] * effects < 0).any(axis=1)

# %%
say(
    f"Under the paper's model, {points_against.sum()} of the {len(effects):,} genes point against "
    "their category. Always read the fitted means before you trust a category's name. The rest of "
    "this notebook keeps to the paper's model, as it is the paper that we illustrate."
)
ledger.illustrate("null_weight", model.weights_[0])

# %% [markdown]
# ## Would other animals give the same list?
#
# The paper found 21 genes in categories 1 to 4, and 14 of them in every fold of its leave-one-out.
# That looks stable, but every fold used the same dogs.
# We can draw new animals, keep the humans fixed, and see how the list moves.
#
# We also score each list.
# The k-means classifier learns from the humans, and calls the R-CHOP patients who were not drawn as
# animals, and so had no part in choosing anything.
# Its calls are for research and teaching, not for treating patients.


# %%
def changed_in_both(effects):
    categories = ll.TwoSpeciesMixture().fit(effects).predict(effects)
    return effects.index[np.isin(categories, [1, 2, 3, 4])]


def error_rate(genes, new_patients):
    if len(genes) == 0:
        return 50.0  # With no gene, one can only guess.
    classifier = mixture.KMeansClassifier(random_state=seed).fit(humans[genes], labels)
    return 100 * (classifier.predict(new_patients) != labels[new_patients.index]).mean()


# %% [markdown]
# A good error rate alone would not show that the animals helped.
# So each draw gets two controls that the paper lacks.
#
# - **As many human genes.** The same number of genes, chosen by the human P value alone.
# - **Shuffled orthologs.** Every human gene gets the animal effect of a random gene.
#   Each species keeps its effects, and only the link between them is broken.

# %%
by_human_p = human.sort_values("p").index


def one_study(study_seed):
    generator = np.random.default_rng(study_seed)
    drawn = draw_animals(generator)
    new_patients = pool.drop(drawn.index)
    pairs = effects_with(drawn)
    listed = changed_in_both(pairs)
    shuffled = pairs.assign(animal=generator.permutation(pairs["animal"]))
    return {
        "list": listed,
        "Categories 1–4": error_rate(listed, new_patients),
        "As many human genes": error_rate(by_human_p[: len(listed)], new_patients),
        "Shuffled orthologs": error_rate(changed_in_both(shuffled), new_patients),
    }


study_seeds = np.random.default_rng(seed).integers(2**32, size=n_draws)
studies = pd.DataFrame(ll.stats.parallel_map(one_study, study_seeds, label="Draws", n_jobs=n_jobs))
is_listed = pd.DataFrame([X.columns.isin(genes) for genes in studies["list"]], columns=X.columns)
rates = studies.drop(columns="list")
lengths = is_listed.sum(axis=1)
overlaps = 1 - pdist(is_listed, "jaccard")  # Genes in both lists, over genes in either.

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.8))
left.scatter(human["effect"], 100 * is_listed.mean(), s=6, alpha=0.5, linewidth=0)
left.set(xlabel="Effect in the CHOP patients (log2)", ylabel="Draws that list the gene (%)")
right.plot(rates.T.to_numpy(), "o-", color=ll.style.GREY, markersize=3, linewidth=0.5, alpha=0.6)
right.plot(rates.median().to_numpy(), "_", color=ll.style.RED, markersize=30, markeredgewidth=2.5)
right.set_xticks(range(3), ["Categories\n1–4", "As many\nhuman genes", "Shuffled\northologs"])
right.set(ylabel="Errors in new patients (%)", xlim=(-0.4, 2.4), ylim=(0, None))
show(
    fig,
    caption="Repeated draws of stand-in animals. Left: how often each gene falls in categories "
    "1–4. Right: each draw's errors, joined by a line, with the medians in red.",
    alt="A U-shaped scatter, in which genes with large human effects are listed most often; and "
    "three columns of error rates.",
)

# %%
gain = rates["As many human genes"] - rates["Categories 1–4"]
typical = rates.median()
say(
    f"The lists hold from {lengths.min()} to {lengths.max():,} genes, and two of them typically "
    f"overlap by **{np.median(overlaps):.0%}**. The draws share some patients and all the humans, "
    "so truly new studies would agree less.\n\n"
    f"The mixture's list typically makes **{typical['Categories 1–4']:.1f}%** errors. As many "
    f"human genes make **{typical['As many human genes']:.1f}%**, and shuffled orthologs "
    f"{typical['Shuffled orthologs']:.1f}%. The mixture beats the human genes in "
    f"{(gain > 0).sum()} of the {n_draws} draws, and loses in {(gain < 0).sum()}. "
    + (
        "So here the second cohort does help."
        if gain.median() > 1
        else "So even in the kindest case, the mixture does little or no better than the humans "
        "alone. That is natural: to predict a human label, the humans are the direct evidence."
    )
)

# %% [markdown]
# A second species may still help to choose genes for experiments in that species.
#
# ## The paper's claims, with the stand-in beside them
#
# The paper discusses five of its 21 genes: ENTPD1 (CD39), LRMP (JAW1), LMO2, RGS13 and FOXP1.
# Our part of the array has two of them, both markers of the germinal centre.

# %%
times_listed = 100 * is_listed[["LMO2", "RGS13"]].mean()
say(
    f"Our draws list LMO2 in {times_listed['LMO2']:.0f}% of the studies, and RGS13 in "
    f"{times_listed['RGS13']:.0f}%."
)

# %% [markdown]
# Its Fig. 2c shows that the patients whom the 21 genes call ABC die sooner.
# Calls that mostly agree with the published labels inherit those labels' difference in survival,
# so any good classifier would show much the same.
#
# All of these claims need the dogs.
# Where our draws give a counterpart, the table has their median, and the middle 95% of them.

# %% tags=["hide-input"]
n_strict = (ll.stats.q_values(human["p"]) <= 0.00001).sum()
counterparts = {
    "genes_both_species": lengths,
    "shorter_list": lengths / n_strict,
    "errors_both_species": rates["Categories 1–4"],
    "two_species_better": gain,
}
for name, values in counterparts.items():
    ledger.illustrate(name, np.median(values), interval=ll.stats.percentile_interval(values))
for gene, percent in times_listed.items():
    ledger.illustrate(gene.lower(), percent)
claims = ledger.paper.claims.values()
ledger.untestable(*(claim.name for claim in claims if claim.notebook == "03_fourteen_lymphomas"))

# %% [markdown]
# ## Exercises
#
# ### Exercise 6: all the animals
#
# Use every patient of `pool` as the animals.
# Give the correlation between the two cohorts' effects, to one decimal, and compare it with that
# from the few in `effects`.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
few = effects["animal"].corr(effects["human"])
everyone = effects_with(pool)
say(f"With {len(animals)} animals it was {few:.2f}. Noise in either effect weakens a correlation.")
answer(
    everyone["animal"].corr(everyone["human"]),
    digits=1,
    hint="Pass `pool` to `effects_with`, and take Pearson's correlation of the two columns.",
)

# %% [markdown]
# ### Exercise 7: nothing to find
#
# Give the humans and the animals meaningless labels: ABC to the first patient of each table, GCB to
# the second, and so on in turn.
# Fit the paper's model to the new effects.
# Does it put more than 100 genes outside category 0? Answer yes or no.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
meaningless = {}
for species, cohort in {"animal": animals, "human": humans}.items():
    in_turn = np.resize(["ABC", "GCB"], len(cohort))
    meaningless[species] = mixture.gene_effects(cohort, in_turn)["effect"]
noise = pd.DataFrame(meaningless)
n_changed = (ll.TwoSpeciesMixture().fit(noise).predict(noise) > 0).sum()
say(
    f"It puts {n_changed:,} there. Genes differ in their noise, and the model has only its changed "
    "categories with which to describe the noisy ones. That is why `lymphlib mixture` weighs each "
    "effect by its error."
)
answer(
    "yes" if n_changed > 100 else "no",
    hint="Compute both species' effects with the new labels, fit, and count `predict(...) > 0`.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
