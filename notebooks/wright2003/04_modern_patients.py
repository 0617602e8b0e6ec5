# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - rosenwald_patients.csv
#     - GSE10846.Metadata.txt
#     parameters:
#       regimen: R-CHOP
#     second_values:
#       regimen: CHOP
# ---

# %% [markdown]
# # Beyond the paper: a new treatment, and the clinic's own index
#
# The paper's patients had chemotherapy alone. Soon afterwards, the antibody rituximab was added
# (R-CHOP), and a marker can lose its meaning when the treatment changes. We ask two questions that
# the paper didn't. Does the subtype still matter under R-CHOP? And does it tell a doctor anything
# that the patient's chart does not?
#
# *The calls are for research and teaching, not for treating patients.*

# %% tags=["parameters"]
regimen = "R-CHOP"  # Or "CHOP".

# %%
import matplotlib.pyplot as plt
import pandas as pd
from scipy import stats

import lymphlib as ll
from lymphlib.book import Ledger, answer, number, say, show

ll.style.use()
ledger = Ledger("wright2003")

# %% [markdown]
# ## Lenz's patients
#
# Lenz and colleagues (2008) used a later Affymetrix array. Their CHOP patients overlap Rosenwald's,
# but their R-CHOP patients are new: other people, another platform, another treatment. The public
# subset of probes keeps only a few of the predictor's genes, which makes this a hard test.

# %%
lenz = ll.datasets.load_lenz(labels=True)
patients = lenz.samples[lenz.samples["regimen"] == regimen]
X = lenz.by_symbol().loc[patients.index]
X.head(3)

# %% [markdown]
# We call them as the paper called Shipp's patients: refit on the shared genes, and match each
# gene's mean and variance to the Lymphochip.

# %%
rosenwald = ll.datasets.load_rosenwald(labels=True)
panel, subtype = rosenwald.by_symbol(), rosenwald.samples["subtype"]


def papers_calls(table, equal_var=True):
    model = ll.LinearPredictor(equal_var=equal_var).fit(panel[subtype != "Type III"], subtype)
    return model.restrict(table.columns).call(ll.predictor.match_moments(table, panel))


calls = papers_calls(X)
pd.crosstab(patients["subtype"].rename("Lenz's label"), calls["call"])

# %%
decided = (calls["call"] != "Unclassified") & (patients["subtype"] != "Unclassified")
agreement = (calls["call"] == patients["subtype"])[decided].mean()
say(
    f"With {X.shape[1]} genes we leave {(calls['call'] == 'Unclassified').mean():.0%} of the "
    f"{regimen} patients unclassified. Where both we and Lenz make a call, {agreement:.0%} agree. "
    "If the subtype made no difference under this treatment, the curves would coincide."
)

# %% tags=["hide-input"]
ours = ll.stats.compare_survival(patients, calls["call"])
theirs = ll.stats.compare_survival(patients, patients["subtype"])

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 4.4))
for ax, result, title in [(left, ours, "By our call"), (right, theirs, "By Lenz's label")]:
    ll.stats.plot_survival(result, ax, until=6, bands=False).set_title(title)
show(
    fig,
    caption=f"Overall survival of Lenz's {regimen} patients. Each P value compares three curves.",
    alt="Two sets of Kaplan-Meier curves. In both, GCB patients fare better than ABC patients.",
)


# %%
def relative_risk(patients, call):
    is_abc = call.map({"ABC": 1, "GCB": 0})
    risk = ll.stats.cox_regression(patients, is_abc.to_frame("ABC")).loc["ABC"]
    return {"value": risk["ratio"], "interval": risk[["low", "high"]], "n": is_abc.count()}


risk = relative_risk(patients, calls["call"])
if regimen == "R-CHOP":  # The CHOP patients are not new, so they can't replicate anything.
    welch = relative_risk(patients, papers_calls(X, equal_var=False)["call"])
    ledger.check("any_platform", **risk, choices={"Welch's t": welch})

# %%
low, high = risk["interval"]
if regimen == "R-CHOP":
    weight = "None of these patients had any part in choosing the genes, so this is a real test."
else:
    weight = "Many of these patients are Rosenwald's, so this tests the platform and no more."
ready_made = relative_risk(patients, ll.call_cell_of_origin(X)["call"])
say(
    f"Under {regimen}, patients called ABC have {number(risk['value'])} times the hazard of those "
    f"called GCB (95% interval {number(low)} to {number(high)}), so the gap "
    f"{'is there' if low > 1 else 'is not shown'}. {weight} Our ready-made caller, "
    "`call_cell_of_origin`, which [the next notebook](05_how_it_breaks.ipynb) explains, gives "
    f"{ready_made['value']:.2f}."
)

# %% [markdown]
# This is one cohort. Many of its R-CHOP patients turn up again in a later study, which is therefore
# no second confirmation, and the gap is not as clear in every modern cohort.
# [The synthesis](../synthesis/04_other_patients.ipynb) shows both.
#
# ## What does the subtype add to the IPI?
#
# The International Prognostic Index counts five risk factors: age, stage, performance status, the
# enzyme LDH, and spread outside the lymph nodes. It costs almost nothing. If ABC patients were
# simply older and sicker, the subtype would add nothing to it. Rosenwald's cohort has the IPI in
# three groups.

# %%
samples = rosenwald.samples.assign(call=papers_calls(panel)["call"])
samples = samples[samples["ipi"].notna() & (samples["call"] != "Unclassified")]
pd.crosstab(samples["call"], samples["ipi"])

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 3, figsize=(9, 3.8))
for ax, (ipi, group) in zip(axes, samples.groupby("ipi", observed=True), strict=True):
    ll.stats.plot_survival(ll.stats.compare_survival(group, group["call"]), ax, bands=False)
    ax.set_title(f"{ipi} IPI")
show(
    fig,
    caption="Survival by call within each IPI group of Rosenwald's cohort.",
    alt="Three panels of Kaplan-Meier curves. Survival falls from low to high IPI, and ABC mostly "
    "lies below GCB within a panel.",
)

# %% [markdown]
# The panels are small, so we pool them in a Cox model. It gives the hazard ratio of ABC between
# patients of the *same* IPI group. A likelihood-ratio test compares it with the IPI alone.

# %%
ipi = pd.get_dummies(samples["ipi"], drop_first=True).add_suffix(" IPI")
is_abc = (samples["call"] == "ABC").to_frame("ABC")

alone = ll.stats.cox_regression(samples, is_abc)
ipi_only = ll.stats.cox_regression(samples, ipi)
together = ll.stats.cox_regression(samples, ipi.join(is_abc))
together.assign(p=together["p"].map(number))

# %%
gain = 2 * (together.attrs["log_likelihood"] - ipi_only.attrs["log_likelihood"])
assert together.at["ABC", "low"] > 1
assert together.at["High IPI", "ratio"] > together.at["ABC", "ratio"]
say(
    f"Among these {len(samples)} patients, ABC carries a hazard ratio of "
    f"{number(alone.at['ABC', 'ratio'])} alone, and {number(together.at['ABC', 'ratio'])} given "
    f"the IPI (likelihood-ratio P = {number(stats.chi2.sf(gain, 1))}). So the subtype is not the "
    "IPI in disguise. But a high IPI against a low one carries a larger ratio still, "
    f"{number(together.at['High IPI', 'ratio'])}. "
    "[The synthesis](../synthesis/02_against_the_ipi.ipynb) asks the same question out of sample."
)

# %% [markdown]
# ## Limits
#
# A hazard ratio compares groups. It does not foretell one patient's course: many ABC patients are
# cured, and many GCB patients die. Nor does a prognostic marker show that a subtype should be
# *treated* differently. That takes a trial.
#
# ## Exercises
#
# ### Exercise 6: is it age?
#
# The table `patients` has the age of each ABC and GCB patient. Using Lenz's labels, in its column
# `subtype`, fit one Cox model with the subtype and the age in years. What is the hazard ratio of
# ABC against GCB? Give one decimal.

# %% [markdown] tags=["solution"]
# #### Solution

# %% tags=["solution"]
covariates = patients[["age"]].assign(abc=patients["subtype"].map({"ABC": 1, "GCB": 0}))
unadjusted = ll.stats.cox_regression(patients, covariates[["abc"]]).at["abc", "ratio"]
answer(
    ll.stats.cox_regression(patients, covariates).at["abc", "ratio"],
    digits=1,
    hint="Code ABC as 1 and GCB as 0, and give `cox_regression` both columns at once.",
    mistakes={unadjusted: "That is the ratio without age in the model."},
)

# %% [markdown] tags=["remove-cell"]
# #### End of the exercises
