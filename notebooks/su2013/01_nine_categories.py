# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     parameters:
#       n_pairs: 6566
#       n_resamples: 40
#       n_studies: 25
#       seed: 0
#     second_values:
#       n_pairs: 1500
#       n_resamples: 3
#       n_studies: 3
#       seed: 1
# ---

# %% [markdown]
# # Nine categories
#
# Pet dogs develop diffuse large B-cell lymphoma (DLBCL) on their own, much as people do.
# Suppose that a gene separates the ABC and GCB subtypes in patients, and that its *ortholog*, the
# dog's copy of the same ancestral gene, does so in dogs.
# That gene is less likely to be an accident of one cohort.
# Su and others (2013) turned this idea into a model.
#
# This notebook builds the model by hand, and tests it where we know the truth.
# **All its data are simulated.** They test our code, and say nothing about the paper.

# %% tags=["parameters"]
n_pairs = 6566  # as in the paper
n_resamples = 40
n_studies = 25
seed = 0

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import multivariate_normal, norm

import lymphlib as ll
from lymphlib import mixture
from lymphlib.book import answer, say, show

ll.style.use()

# %% [markdown]
# ## One gene, two effects
#
# In each species, the paper fits a line to each gene's log expression $X$:
#
# $$X = \beta_0 + \beta_1 T + e,$$
#
# where $T$ is 0 for one subtype and 1 for the other, and $e$ is normal noise.
# We let $T = 1$ mean ABC.
# The estimate of $\beta_1$ is then the ABC mean minus the GCB mean, and we call it the gene's
# [effect](../../book/glossary.md#effect).
# On a log2 scale, an effect of 1 is a doubling.

# %%
toy = pd.DataFrame({"gene A": [9.1, 8.7, 9.2, 7.0, 7.3, 6.7], "gene B": [5, 6, 4, 5, 4, 6]})
mixture.gene_effects(toy, ["ABC"] * 3 + ["GCB"] * 3).round(3)

# %% [markdown]
# A pair of orthologs has two effects, so it is a point in a plane.
# In each species the true effect is up, down or zero, which makes nine
# [categories](../../book/glossary.md#category).

# %%
mixture.category_table()

# %% [markdown]
# The paper gives category $k$ a weight $\pi_k$ and a bivariate normal cloud.
# The density of a pair $z$ is the *mixture*
#
# $$f(z) = \sum_{k=0}^{8} \pi_k \, N(z;\ \mu_k, \Sigma_k).$$
#
# Constraints tie each cloud to its meaning.
# A mean is at least zero where the table says up, at most zero where it says down, and exactly zero
# otherwise.
# Only categories 1 to 4, which change in both species, may have a correlation.
#
# We invent such a mixture and draw pairs from it.
# Expect a dense centre with eight faint satellites.

# %%
truth = mixture.example_parameters()
effects, true_categories = mixture.simulate_effects(truth, n_pairs, random_state=seed)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(7.5, 4.6))
mixture.plot_categories(effects, true_categories, ax)
mixture.plot_components(truth, ax)
show(
    fig,
    caption="Simulated pairs, coloured by their true category. Each ellipse lies two standard "
    "deviations from its component's mean.",
    alt="A grey cloud at the origin, with eight smaller numbered clouds on the axes and diagonals.",
)

# %% [markdown]
# In a real study the colours are hidden.
# The task is to get them back from the positions alone.
#
# ## EM by hand
#
# If we knew each gene's category, the parameters would be simple averages.
# If we knew the parameters, Bayes' rule would give each gene's category.
# The *expectation-maximisation* (EM) algorithm guesses one, and then takes turns.
#
# Try it on eight genes of one species, with three categories and a known standard deviation.
# The **E step** shares each gene among the categories:
#
# $$r_{ik} = \frac{\pi_k \, N(z_i;\ \mu_k, \sigma^2)}{f(z_i)}.$$

# %%
z = np.array([-1.9, -0.4, -0.1, 0.0, 0.2, 0.7, 1.6, 2.2])
first_weights = np.array([1 / 3, 1 / 3, 1 / 3])  # A guess: down, unchanged and up.
first_means = np.array([-1.0, 0.0, 1.0])


def e_step(weights, means):
    joint = weights * norm.pdf(z[:, None], means, 0.5)
    density = joint.sum(axis=1, keepdims=True)
    return joint / density, np.log(density).sum()


shares, _ = e_step(first_weights, first_means)
pd.DataFrame(shares.T, ["down", "unchanged", "up"], z).round(2)

# %% [markdown]
# The **M step** takes averages, weighted by those shares, and applies the constraints:
#
# $$\pi_k = \frac{1}{n} \sum_i r_{ik}, \qquad \mu_k = \frac{\sum_i r_{ik} z_i}{\sum_i r_{ik}}.$$
#
# No round can lower the log-likelihood, $\sum_i \log f(z_i)$.


# %%
def m_step(shares):
    down, _, up = z @ shares / shares.sum(axis=0)
    allowed_means = np.array([min(down, 0), 0, max(up, 0)])
    return shares.mean(axis=0), allowed_means


weights, means, rounds = first_weights, first_means, []
for _ in range(6):
    shares, log_likelihood = e_step(weights, means)
    rounds.append([log_likelihood, weights[1], means[0], means[2]])
    weights, means = m_step(shares)
pd.DataFrame(rounds, columns=["log-likelihood", "weight unchanged", "mean down", "mean up"])

# %% [markdown]
# ### Clipping is not enough
#
# With two species there is a trap.
# Say the genes of category 1 average $(-0.5, 1)$, with unit variances and a correlation $\rho$ of
# 0.8.
# The animal mean may not be negative, so it stops at zero.
# But the cloud is tilted: to stay close to the genes, the human mean must slide along the
# regression line,
#
# $$\mu_h = \bar z_h - \rho \frac{\sigma_h}{\sigma_a} \bar z_a.$$

# %%
centre, tilted = [-0.5, 1.0], [[1, 0.8], [0.8, 1]]
candidates = {"clipped": [0, 1.0], "slid": [0, 1.0 + 0.8 * 0.5]}
fits = {name: multivariate_normal(mean, tilted).logpdf(centre) for name, mean in candidates.items()}
assert fits["slid"] > fits["clipped"]
pd.Series(fits).to_frame("log density at the genes' centre")

# %% [markdown]
# The mean that slid fits better.
# An EM that only clips does not maximise, and may never settle.
#
# ## The same from the library
#
# `TwoSpeciesMixture` takes the exact M step, which you can read in `lymphlib/mixture/em.py`.
# Plain EM crawls where clouds overlap, so it puts a Newton step between every two EM steps.
# It also keeps each cloud from shrinking onto a single point, where the likelihood would be
# infinite.
#
# EM climbs to the nearest peak of the likelihood, and there are many.
# The paper names no starting values, so the library climbs from three and keeps the best.

# %%
model = ll.TwoSpeciesMixture().fit(effects)
called = model.predict(effects)
correct = called == true_categories
pd.crosstab(pd.Series(true_categories, name="true"), pd.Series(called, name="called"))

# %%
say(
    f"The fit converged in {model.n_iter_} steps. It puts {correct.mean():.0%} of the pairs in "
    f"their true category, and {correct[true_categories > 0].mean():.0%} of those that truly "
    "change. Where clouds overlap, even the true parameters would leave doubt."
)

# %% [markdown]
# ## How sure are the parameters?
#
# The paper's *parametric bootstrap* treats the fit as the truth.
# It draws a new set of pairs from the fit, refits, and repeats.
# The spread of the refitted values is the standard error.
# The table gives it in brackets; a dash is a parameter that is fixed at zero.

# %%
bootstrap = mixture.bootstrap_mixture(model, n_resamples, random_state=seed + 1)
bootstrap.summary()[["weight", "mean animal", "mean human", "correlation"]]

# %% [markdown]
# Can those errors be trusted?
# Here we can do what no real study can: repeat the whole study many times.
# An estimate should fall within 1.96 standard errors of the truth in about 95% of the repeats.
# To save time, every repeat uses the standard errors above.


# %%
def repeat_study(study_seed):
    pairs, _ = mixture.simulate_effects(truth, n_pairs, random_state=study_seed)
    return ll.TwoSpeciesMixture().fit(pairs).summary().stack()


study_seeds = np.random.default_rng(seed).integers(2**32, size=n_studies)
estimates = pd.DataFrame(ll.stats.parallel_map(repeat_study, study_seeds, label="Studies"))
errors = bootstrap.standard_errors.stack()
errors = errors[errors > 0]  # The other parameters are fixed at zero.
estimates = estimates[errors.index]
known = truth.stack()[errors.index]
covered = (estimates - known).abs() <= 1.96 * errors

# %% tags=["hide-input"]
fig, (left, right) = plt.subplots(1, 2, figsize=(8.5, 3.6))
left.axline((0, 0), slope=1, color=ll.style.GREY, linewidth=0.8)
left.errorbar(known, model.summary().stack()[errors.index], 1.96 * errors, fmt="o", markersize=3)
left.set(xlabel="True value", ylabel="Estimate, with 95% interval", title="Recovery")
right.axline((0.01, 0.01), (0.1, 0.1), color=ll.style.GREY, linewidth=0.8)
right.loglog(estimates.std(), errors, "o", markersize=4)
right.set(xlabel="Spread over repeated studies", ylabel="Bootstrap standard error", title="Errors")
show(
    fig,
    caption="Simulated data; one point per estimated parameter. Left: the first study's estimates. "
    "Right: its bootstrap errors against the spread that they are meant to estimate.",
    alt="Two scatter plots in which the points lie close to the line of equality.",
)

# %%
judgement = "about right" if 0.9 <= covered.mean(axis=None) <= 0.98 else "far from 95%"
say(
    f"Over {len(errors)} parameters and {n_studies} studies, **{covered.mean(axis=None):.0%}** "
    f"of the intervals cover the truth, which is {judgement}. But the worst parameter reaches "
    f"only {covered.mean().min():.0%}, so a single standard error can be well off. Here the model "
    "is true and the genes are independent. Real genes rise and fall together, which the "
    "bootstrap ignores."
)

# %% [markdown]
# ## Exercises
#
# ### Exercise 1: name the category
#
# A gene is lower in ABC than in GCB dogs, and higher in ABC than in GCB patients.
# Give the number of its category.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
answer(
    mixture.category_table().query("animal == 'down' and human == 'up'").index[0],
    hint="An effect is ABC minus GCB. Find the two directions in `mixture.category_table()`.",
    mistakes={3: "Check which species goes up: an effect is ABC minus GCB."},
)

# %% [markdown]
# ### Exercise 2: borrowed strength
#
# A gene has an effect of 0.35 in humans.
# Use `model.predict_proba` to find the probability that it is truly up in humans (categories 1, 4
# and 5), first with an animal effect of 0, then of 1.2.
# Give the second probability, as a number from 0 to 1 with one decimal.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
up_in_humans = model.predict_proba([[0, 0.35], [1.2, 0.35]])[:, [1, 4, 5]].sum(axis=1)
say(f"The animal's evidence moves it from {up_in_humans[0]:.2f} to {up_in_humans[1]:.2f}.")
answer(
    up_in_humans[1],
    digits=1,
    hint="A pair is [animal, human]. Add the probabilities of the three categories.",
)

# %% [markdown]
# ### Exercise 3: other units
#
# Multiply the animal effects by 1,000 and refit.
# How many genes change category?
# Decide before you run it.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
rescaled = effects * [1000, 1]
say("Every component has its own means and variances, and these absorb the change of units.")
answer(
    (ll.TwoSpeciesMixture().fit(rescaled).predict(rescaled) != called).sum(),
    hint="Fit a new model to the rescaled effects, and let it predict those same effects.",
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
