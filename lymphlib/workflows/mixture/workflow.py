"""`lymphlib mixture`: from files to each gene's category in two species."""

from dataclasses import dataclass

import pandas as pd

from lymphlib import mixture as method
from lymphlib.errors import counted
from lymphlib.mixture.beyond.weighted import (
    GeneCategories,
    categorise_genes,
    describe_genes,
    signs_fit,
)
from lymphlib.mixture.categories import SPECIES
from lymphlib.workflows.mixture import report
from lymphlib.workflows.mixture.analysis import Comparison
from lymphlib.workflows.mixture.options import MixtureOptions
from lymphlib.workflows.mixture.species import read_pairs
from lymphlib.workflows.notes import LOG, Notes
from lymphlib.workflows.options import takes_options
from lymphlib.workflows.result import WorkflowResult, check_outputs, write_result


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MixtureResult(Comparison, WorkflowResult):
    """Each gene's category in two species.

    `effects` holds the pairs as they were weighed, with their errors.
    `categories` has the genes and the components. `from_expression` names the species whose
    effects were computed here, and `min_effect` is 0 if the paper's model was fitted.
    """

    command = "mixture"
    title = "Genes that change in two species"

    def tables(self) -> dict[str, pd.DataFrame]:
        components = method.category_table().join(self.categories.components)
        return {
            "categories": self.categories.genes[["category", "probability", "meaning"]],
            "effects": self.effects,
            "components": components.join(self.categories.summary()),
        }

    findings = report.findings
    sections = report.sections
    methods = report.methods


@takes_options(MixtureOptions)
def mixture(options: MixtureOptions) -> MixtureResult:
    """Sort genes by how they change in two species, weighing each effect by its noise.

    The keywords are the options of ``lymphlib mixture``, and a table may be a DataFrame. Give
    `effects`, with both species. Or give each species on its own: as `animal` or `human`, a pair
    of its expression and its labels, or as `animal_effects` or `human_effects`.

    >>> import numpy as np, pandas as pd
    >>> noise = np.random.default_rng(0).normal(0, 0.1, (500, 2))
    >>> effects = pd.DataFrame(noise, columns=["animal", "human"]).add_prefix("G", axis=0)
    >>> effects[:50] += 1
    >>> result = ll.workflows.mixture(effects.assign(animal_se=0.1, human_se=0.1))
    >>> result.table["meaning"][:50].value_counts().to_dict()
    {'up in both': 50}
    """
    check_outputs("mixture", options)
    notes = Notes()
    pairs, inflation = read_pairs(options, notes)
    if options.min_effect == 0:
        categories = _the_papers_model(pairs, notes)
    else:
        categories = categorise_genes(pairs, min_effect=options.min_effect, inflation=inflation)
        notes.tell(report.noise_note(categories))
    result = MixtureResult(
        notes=notes,
        settings=options.settings(groups=options.groups if options.cohorts else None),
        inputs=options.input_files(),
        effects=pairs,
        categories=categories,
        from_expression=list(options.cohorts),
        min_effect=options.min_effect,
    )
    LOG.info(" ".join(result.findings()))
    write_result(result, options.report, overwrite=options.overwrite)
    return result


def _the_papers_model(pairs: pd.DataFrame, notes: Notes) -> GeneCategories:
    effects = pairs[SPECIES]
    model = method.TwoSpeciesMixture().fit(effects)
    if model.n_pairs_ < len(pairs):
        unfitted = len(pairs) - model.n_pairs_
        notes.tell(
            f"{counted(unfitted, 'gene')} with an effect of exactly 0 took no part in the fit."
        )
    genes = describe_genes(effects, model.predict_proba(effects).T)
    contradicted = ~signs_fit(genes, genes["category"].to_numpy())
    genes.loc[contradicted, "meaning"] = "unclear: its signs contradict its category"
    return GeneCategories(genes, model.summary(), {})
