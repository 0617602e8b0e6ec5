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
#     parameters:
#       events: null
#       options: {}
#     second_values:
#       options:
#         model: distance
#         resamples: 20
#         top: 6
# ---

# %% [markdown]
# # Trees of genetic events
#
# This notebook shows the report of [`lymphlib trees`](trees.md). The command says which events go
# with a subtype, with survival and with each other, and joins them in a tree, as in
# Jiang and others (2007). The results are for research and teaching, not for treating patients.
#
# To work on your own tumours, open your copy of this notebook with `make lab`, and set `events` to
# their path. `options` takes the command's options, as in
# `{"clinical": "patients.csv", "groups": "subtype", "top": 20}`.

# %% tags=["parameters"]
events = None
options = {}

# %%
import lymphlib as ll
from lymphlib.book import say

# %%
is_example = events is None
if is_example:
    say(
        "The example is the commonest drivers in the DLBclass tumours of Chapuy and others (2025), "
        "against their cell of origin and survival. The tests are made within each of its cohorts."
    )
    example = {
        "events": ll.datasets.fetch("dlbclass_699_163drivers.tsv"),
        "clinical": ll.datasets.fetch("dlbclass_tableS1_merged.tsv"),
        "top": 20,
        "groups": "COO",
        "batch": "Cohort",
        "time_unit": "years",
    }
    result = ll.workflows.trees(**example | options)
else:
    result = ll.workflows.trees(events, **options)
result

# %% [markdown]
# ## The results as tables
#
# `result.table` holds the edges that the command prints, and `result.pairs.table` every pair. Here
# is each tumour's branch, beside its calls of the commonest events.

# %%
result.tables()["tumours"].iloc[:, :9]

# %% [markdown]
# The last step writes the report to a folder, with its tables and its figures.
# The example has a folder of its own. A report of yours is replaced only if you add
# `overwrite=True`.

# %%
if is_example:
    result.save("results/example/trees", overwrite=True)
else:
    result.save("results/trees")
