# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - GSE10846.Metadata.txt
#     - camo_hb.group.rda
#     - camo_hb.rda
#     - camo_mb.group.rda
#     - camo_mb.rda
#     - homologeneData.rda
#     - humanid_hgu133plus2_id.rda
#     parameters:
#       n_genes: 2000
#       n_resamples: 40
#       seed: 0
#       step: 1
#     second_values:
#       n_genes: 400
#       n_resamples: 4
#       seed: 1
#       step: 3
# ---

# %% [markdown]
# # Two real species, and the whole procedure
#
# So far the method has met only simulations, and people standing in for dogs.
# Here it meets two real species.
# We have no second species for lymphoma, so we borrow another question: do mice respond to a burn
# as people do?
# Then we run the paper's central procedure, the two-species leave-one-out, from end to end.
#
# Burns are not lymphoma and mice are not dogs, so **this is an illustration, and gives no
# verdict**.
#
# *The calls are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
n_genes = 2000
n_resamples = 40
step = 1  # For a quick run, 3 keeps every third person in the leave-one-out.
seed = 0

# %%
import matplotlib.pyplot as plt
import pandas as pd

import lymphlib as ll
from lymphlib import mixture
from lymphlib.book import answer, number, say, show

ll.style.use()

# %% [markdown]
# ## How alike are the two responses?
#
# A gene's effect is its mean in the burnt less its mean in the unhurt.
# HomoloGene pairs each mouse gene with its human ortholog.

# %%
people, mice = ll.datasets.load_burns("human"), ll.datasets.load_burns("mouse")
orthologs = ll.datasets.load_homologene("mouse")
GROUPS = ("burn", "control")

in_people = mixture.gene_effects(people.expression, people.samples["group"], GROUPS)
in_mice = mixture.gene_effects(mice.expression, mice.samples["group"], GROUPS)
effects = mixture.pair_effects(in_mice["effect"], in_people["effect"], orthologs)
p_values = mixture.pair_effects(in_mice["p"], in_people["p"], orthologs)
is_changed = p_values.apply(ll.stats.q_values) <= 0.05
in_both = is_changed.all(axis=1)

# %% [markdown]
# Noise alone weakens a correlation, and there are only eight mice.
# To see how much, we compare each species with itself: every other individual against the rest.


# %%
def against_itself(cohort):
    group = cohort.samples["group"]
    is_odd = group.groupby(group).cumcount() % 2 == 1
    halves = [cohort.expression[rows] for rows in (is_odd, ~is_odd)]
    one, other = (mixture.gene_effects(half, group, GROUPS)["effect"] for half in halves)
    return one.corr(other)


correlations = pd.Series(
    {
        "People against people": against_itself(people),
        "Mice against mice": against_itself(mice),
        "Mice against people": effects["animal"].corr(effects["human"]),
    }
)
correlations.round(2).to_frame("correlation of effects")

# %%
up = effects[in_both] > 0
alike = (up["animal"] == up["human"]).mean()
by_chance = up.mean().prod() + (~up).mean().prod()
assert 0 < correlations["Mice against people"] < correlations["Mice against mice"] - 0.2
assert alike > by_chance
say(
    f"Over {len(effects):,} orthologs, the two responses are related, but loosely, and noise does "
    "not explain the gap: two halves of the mice agree far better than mice and people do. "
    f"At a false discovery rate of 5%, {in_both.sum():,} genes change in both species. Of those, "
    f"**{alike:.0%}** move the same way, where chance would give {by_chance:.0%}. So the species "
    "share a core, and many genes go their own ways. The mixture was made for just this case."
)

# %% [markdown]
# ## The mixture
#
# To keep the many fits below quick, we take the genes that vary most among the people.
# That choice does not look at who was burnt, but it does favour genes that change.

# %%
varying = people.expression[effects.index].var().nlargest(n_genes).index
model = ll.TwoSpeciesMixture().fit(effects.loc[varying])
categories = model.predict(effects.loc[varying])

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.6), sharex=True, sharey=True)
mixture.plot_selection(effects, [], left)
left.scatter(*effects[in_both].T.to_numpy(), s=5, color=ll.style.INK, linewidth=0, rasterized=True)
for gene in ["MMP8", "CD177"]:
    left.annotate(gene, effects.loc[gene], (4, 0), textcoords="offset points")
mixture.plot_categories(effects.loc[varying], categories, right, legend=False)
fig.legend(*right.get_legend_handles_labels(), loc="outside lower center", ncols=5, markerscale=2)
mixture.plot_components(model.summary(), right)
left.set(title="All orthologs", xlabel="Effect in mice (log2)", ylabel="Effect in people (log2)")
right.set(title="The paper's mixture", xlabel="Effect in mice (log2)", ylabel="")
show(
    fig,
    caption="Burnt against unhurt, in two real species. Left: black genes change in both, by t "
    "tests; MMP8 and CD177 are genes of neutrophils. Right: the most variable genes by their most "
    "probable category, with the fitted components.",
    alt="A broad cloud with a slight upward tilt, and black genes in all four quarters. On the "
    "right, the variable genes form an upper and a lower band, covered by overlapping ellipses.",
)

# %% [markdown]
# How sure are the fitted components?
# The paper's bootstrap draws new pairs from the fitted model, and fits it again.

# %%
bootstrap = mixture.bootstrap_mixture(model, n_resamples, random_state=seed)
bootstrap

# %%
is_used = bootstrap.estimates["weight"] > 0.05
relative = (bootstrap.standard_errors["weight"] / bootstrap.estimates["weight"])[is_used]
say(
    f"Among the components that hold over 5% of the genes, a weight's standard error is typically "
    f"{relative.median():.0%} of the weight itself. Even that flatters the fit. The bootstrap "
    "draws independent genes from the model, so it knows nothing of genes that move together, or "
    "of how another eight mice would differ."
)

# %% [markdown]
# ## The two-species leave-one-out
#
# This is the procedure behind the paper's main table.
# Leave one person out, and from the others:
#
# 1. estimate each gene's human effect;
# 2. fit the mixture to the animal and human effects;
# 3. keep the genes of categories 1 to 4, which change in both species, or those of 1 to 6, which
#    change in humans;
# 4. for comparison, keep genes by their human false discovery rate (FDR) alone;
# 5. cluster the people on each list by k-means, and call the one who was left out.

# %%
burns = mixture.leave_one_out(
    people.expression[varying].iloc[::step],
    people.samples["group"],
    in_mice["effect"],
    orthologs,
    groups=GROUPS,
    random_state=seed,
)
burns

# %%
ever, always = burns.union("Categories 1–4"), burns.intersection("Categories 1–4")
assert burns.errors.max() <= 0.2 * len(burns.labels)
say(
    f"None of the four rules makes more than {burns.errors.max()} errors. A burn changes "
    "so many genes that any list tells the groups apart, with the mice or without them.\n\n"
    f"But look at the lists. {len(ever):,} genes are in categories 1 to 4 in some fold, and only "
    f"{len(always):,} in every fold. Leaving out one person can be enough for the overlapping "
    "components to swap roles, so a good error rate does not make a list trustworthy."
)

# %% [markdown]
# Subtypes of lymphoma are a harder task, and their patients have a survival to compare.
# So we return to the stand-in of [Fourteen lymphomas](03_fourteen_lymphomas.ipynb): the CHOP
# patients are the humans, and fourteen R-CHOP patients take the place of the dogs.

# %%
lenz = ll.datasets.load_lenz(labels=True)
regimen, labels = lenz.samples["regimen"], lenz.samples["subtype"]
centred = lenz.expression - lenz.expression.groupby(regimen).transform("mean")
X = mixture.average_probes(centred, ll.datasets.load_probe_genes()["symbol"])

pool = X[regimen == "R-CHOP"].groupby(labels)
drawn = [pool.get_group(name).sample(n, random_state=seed) for name, n in [("ABC", 5), ("GCB", 9)]]
stand_ins = mixture.gene_effects(pd.concat(drawn), labels)["effect"]
humans = X[regimen == "CHOP"].iloc[::step]
lymphomas = mixture.leave_one_out(humans, labels, stand_ins, random_state=seed)
lymphomas

# %%
errors = lymphomas.errors
with_animals, without = errors.iloc[:2].min(), errors.iloc[2:].min()
say(
    f"Categories 1 to 4 make {errors['Categories 1–4']} errors in {len(lymphomas.labels)} "
    f"patients, and categories 1 to 6 make {errors['Categories 1–6']}. The better of the two lists "
    f"from humans alone makes {without}. "
    + (
        "A gap of so few patients can't rank the rules."
        if abs(with_animals - without) <= 5
        else "That is one draw of stand-ins, and another may rank the rules otherwise."
    )
)

# %% [markdown]
# The paper ends with its Fig. 2c, the survival of the patients by their left-out calls.

# %% tags=["hide-input"]
patients = lenz.samples.loc[lymphomas.labels.index]
by_label = ll.stats.compare_survival(patients, lymphomas.labels)
by_call = ll.stats.compare_survival(patients, lymphomas.calls["Categories 1–4"])

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.2))
ll.stats.plot_survival(by_label, left, until=10).set_title("By the published label")
ll.stats.plot_survival(by_call, right, until=10).set_title("By the call from categories 1–4")
show(
    fig,
    caption="The counterparts of the paper's Figs. 2b and 2c, with R-CHOP patients as a stand-in "
    "for the dogs. The survival is that of the real CHOP patients.",
    alt="Two nearly equal pairs of Kaplan-Meier curves. In both, GCB patients fare better.",
)

# %%
say(
    f"The log-rank P is {number(by_label.logrank_p)} by the labels, and "
    f"{number(by_call.logrank_p)} by the calls. The second is no new discovery. Calls that mostly "
    "agree with the labels inherit their difference in survival, as any good classifier's would."
)

# %% [markdown]
# [`lymphlib mixture`](../your_data/04_mixture.ipynb) sorts the same mice and people with our own
# model, which allows for each gene's noise.
#
# ## Exercises
#
# ### Exercise 9: choose the genes, choose the answer
#
# Correlate the two species' effects over only the genes of `in_both`, to one decimal.
# Why would someone who defends mice as models prefer this figure, and a critic the one above?

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
say(
    "It leaves out every gene that changes in only one species, and those are where the model "
    "fails. It answers whether shared changes agree, and not how much is shared."
)
answer(
    effects.loc[in_both, "animal"].corr(effects.loc[in_both, "human"]),
    digits=1,
    hint="Take the rows `effects[in_both]`, and Pearson's correlation of their two columns.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
