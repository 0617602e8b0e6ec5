"""The ready-made model of ABC and GCB, fitted on Rosenwald's patients."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lymphlib.predictor.beyond.caller import Calls, call_samples, require_samples
from lymphlib.predictor.beyond.class_model import ClassModel
from lymphlib.predictor.beyond.genes import gene_names, predictor_genes
from lymphlib.predictor.score import ScoreModel

STORED = Path(__file__).with_name("rosenwald_model.json")
# Large cohorts of these lymphomas are seldom lopsided: this puts ABC at 23% to 77% of them, nine
# times in ten. A vaguer prior leaves many calls undecided where the scores show no clear humps.
PRIOR_PATIENTS = 3


def call_cell_of_origin(X: pd.DataFrame, reference: pd.DataFrame | None = None) -> pd.DataFrame:
    """Call each diffuse large B-cell lymphoma ABC, GCB or Unclassified.

    For research and teaching, not for treating patients.

    This is how Wright and others [1]_ carried their predictor to another platform: refit it on
    the shared genes, match each gene's mean and variance to the patients of Rosenwald and
    others [2]_, add up the score, and apply Bayes' rule. We depart from it in three ways.

    - Each sample's overall level is removed first, so that sequencing depth or an array's
      brightness changes no call.
    - The paper's matching assumes Rosenwald's mix of subtypes. We estimate the mix, and average
      the probabilities over what it could be.
    - Samples unlike the cohort that sets the scale get no call.

    Parameters
    ----------
    X : DataFrame
        Log2 expression, samples by genes, under any names that `match_genes` knows.
    reference : DataFrame, optional
        A mixed cohort measured like `X`. It sets the scale, so `X` may then be one patient, or
        patients of one subtype.

    Returns
    -------
    DataFrame
        `score`, `p_abc` and `call` by sample. All three are missing for a sample that could not
        be called. ``attrs`` holds the `genes` used, the estimated `abc_share`, the score's
        `spread`, the reason why each sample is `not_called`, and `notes` for the user.

    Raises
    ------
    InputError
        If there are under five genes; if the cohort that sets the scale is too small, or can't
        be told from a cohort of one subtype; or if the samples as a group are unlike it.

    References
    ----------
    .. [1] Wright G, Tan B, Rosenwald A, Hurt EH, Wiestner A, Staudt LM (2003).
       PNAS 100:9991–9996. doi:10.1073/pnas.1732008100. Methods, and equations 1 and 2.
    .. [2] Rosenwald A and others (2002). N Engl J Med 346:1937–1947.

    Examples
    --------
    >>> X = ll.datasets.load_rosenwald().by_symbol()
    >>> ll.call_cell_of_origin(X)["call"].head(3).tolist()
    ['GCB', 'GCB', 'GCB']

    One patient needs a reference cohort.

    >>> ll.call_cell_of_origin(X[:1], reference=X[1:])["call"].tolist()
    ['GCB']
    """
    found = call_lymphomas(X, reference)
    assert found.scale is not None
    found.calls.attrs = {
        "genes": found.model.genes,
        "abc_share": found.scale.first_share,
        "spread": found.scale.spread,
        "not_called": found.not_called,
        "notes": [genes_used(found.model), *found.remarks()],
    }
    return found.calls


def call_lymphomas(X: pd.DataFrame, reference: pd.DataFrame | None = None) -> Calls:
    """As `call_cell_of_origin`, with all that a report needs."""
    require_samples(X if reference is None else reference, reference is not None)
    patients, cohort = predictor_genes(X, reference)
    model = stored_model().subset(list(patients.columns))
    return call_samples(model, patients, None if reference is None else cohort)


def genes_used(model: ClassModel) -> str:
    """A sentence on the genes that were found."""
    genes = model.genes
    return f"Used {len(genes)} of the predictor's {len(gene_names())} genes: {', '.join(genes)}."


@cache
def stored_model() -> ClassModel:
    """The model of ABC, GCB and Type III that ships with the library. A test refits it."""
    fields = json.loads(STORED.read_text(encoding="utf-8"))
    groups = ScoreModel(*(np.array(fields[name]) for name in ["weights", "means", "covariances"]))
    shares = np.array(fields["shares"])
    return ClassModel(("ABC", "GCB"), fields["genes"], shares, groups, PRIOR_PATIENTS)
