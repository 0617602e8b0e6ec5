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
#     - h.all.v6.2.symbols.gmt
#     parameters:
#       expression: null
#       options: {}
#     second_values:
#       options:
#         batch: null
#         resamples: 2
#         size: 12
# ---

# %% [markdown]
# # Portraits of a cohort
#
# A self-organising map lays the genes out so that those which move together lie together, as in
# Hopp and others (2013).
# Each sample then becomes a picture, red where its genes are high and blue where they are low.
# This notebook shows the report of [`lymphlib portraits`](portraits.md).
#
# To work on your own cohort, open your copy of this notebook with `make lab`, and set `expression`
# to its path. `options` takes the command's options, as in
# `{"clinical": "patients.csv", "groups": "diagnosis", "gene_sets": ["hallmark"]}`.

# %% tags=["parameters"]
expression = None
options = {}

# %%
import lymphlib as ll
from lymphlib.book import say

is_example = expression is None
if is_example:
    example = {
        "expression": ll.datasets.fetch("GSE10846.Expression.txt"),
        "clinical": ll.datasets.fetch("GSE10846.Metadata.txt"),
        "groups": "dlbcl.type",
        "batch": "Chemotherapy",
        "gene_sets": ["hallmark"],
    }
    say(
        "The example is the patients of Lenz and others (2008), in a table with only some of "
        "their genes. Their groups are ABC and GCB. The arrays of the two chemotherapies differ as "
        'batches do: with `{"batch": None}`, see what that does to the subtypes.'
    )
    result = ll.workflows.portraits(**example | options)
else:
    result = ll.workflows.portraits(expression, **options)
result

# %% [markdown]
# ## Each sample's result
#
# This is the table that the command prints.
# `subtype` and `stability` are empty for a sample that has no subtype.

# %%
result.table

# %% [markdown]
# The last step writes the report to a folder, with its tables, its figures and the explorer.
# The example has a folder of its own. A report of yours is replaced only if you add
# `overwrite=True`.

# %%
if is_example:
    result.save("results/example/portraits", overwrite=True)
else:
    result.save("results/portraits")
