# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - GSE10846.Expression.txt
#     - GSE10846.Metadata.txt
#     parameters:
#       expression: null
#       options: {}
#     second_values:
#       options:
#         horizon: 2
# ---

# %% [markdown]
# # ABC or GCB?
#
# Each lymphoma gets a score from the genes of Wright and others (2003), and from the score a
# probability of being ABC. It is called ABC or GCB only when that is at least 90% certain.
# The calls are for research and teaching, not for treating patients.
#
# This notebook does what [`lymphlib classify`](classify.md) does, and shows its report.
# [Wright's chapter](../wright2003/index.md) explains the method.
#
# To work on your own cohort, open your copy of this notebook with `make lab`, and set `expression`
# to its path. `options` takes the command's options, as in
# `{"clinical": "patients.csv", "time_unit": "months"}`. For two classes of your own, add
# `"train": ("training.tsv", "labels.csv")` and `"groups": ("FL", "DLBCL")`.

# %% tags=["parameters"]
expression = None
options = {}

# %%
import lymphlib as ll
from lymphlib.book import say

ll.style.use()

# %%
is_example = expression is None
if is_example:
    say(
        "The example is the patients of Lenz and others (2008), in a table with only some of the "
        "predictor's genes. Their survival is adjusted for age and for the chemotherapy."
    )
    example = {
        "expression": ll.datasets.fetch("GSE10846.Expression.txt"),
        "clinical": ll.datasets.fetch("GSE10846.Metadata.txt"),
        "adjust": ["age", "Chemotherapy"],
    }
    result = ll.workflows.classify(**example | options)
else:
    result = ll.workflows.classify(expression, **options)
result

# %% [markdown]
# ## Keep the results
#
# `result.table` has each sample's call, as the command prints it.

# %%
result.table

# %% [markdown]
# The last step writes the report to a folder, with its tables and its figures.
# The example has a folder of its own. A report of yours is replaced only if you add
# `overwrite=True`.

# %%
if is_example:
    result.save("results/example/classify", overwrite=True)
else:
    result.save("results/classify")
