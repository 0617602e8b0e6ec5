# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
#   lymphlib:
#     needs:
#     - camo_hb.group.rda
#     - camo_hb.rda
#     - camo_mb.group.rda
#     - camo_mb.rda
#     - homologeneData.rda
#     parameters:
#       effects: null
#       options: {}
#     second_values:
#       options:
#         min_effect: 3
# ---

# %% [markdown]
# # Genes that change in two species
#
# Each gene has two effects: the difference between two groups of animals, and that between two
# groups of patients.
# This notebook sorts the genes into the nine categories of Su and others (2013), by whether each
# effect is up, down or absent, and shows the report of [`lymphlib mixture`](mixture.md).
#
# To work on your own data, open your copy of this notebook (`make lab`) and set `effects` to the
# path of your table.
# `options` takes the command's options.
# With a file for each species, leave `effects` as it is, and write
# `{"animal_effects": "dogs.csv", "human_effects": "patients.csv", "orthologs": "dog"}`.

# %% tags=["parameters"]
effects = None
options = {}

# %%
import lymphlib as ll
from lymphlib.book import say

example = {}
is_example = effects is None and not any(name.startswith(("animal", "human")) for name in options)
if is_example:
    mice, people = ll.datasets.load_burns("mouse"), ll.datasets.load_burns("human")
    example = {
        "animal": (mice.expression, mice.samples),
        "human": (people.expression, people.samples),
        "groups": ("burn", "control"),
        "orthologs": "mouse",
    }
    say(
        f"**This example is about burns, and not lymphoma.** It compares the burnt with the unhurt "
        f"among {len(mice.samples)} real mice and {len(people.samples)} real people."
    )

result = ll.workflows.mixture(effects, **example | options)
result

# %% [markdown]
# ## Each gene's category
#
# This is the table that the command prints.

# %%
result.table

# %% [markdown]
# The last step writes the report, with its tables and figures, to a folder.
# The example has a folder of its own. A report of yours is replaced only if you add
# `overwrite=True`.

# %%
if is_example:
    result.save("results/example/mixture", overwrite=True)
else:
    result.save("results/mixture")
