"""ABC/GCB calls for any table of lymphomas, with a refusal where they can't be trusted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.predictor.beyond.genes import predictor_genes
from lymphlib.predictor.beyond.outliers import OutlierScreen, count_tumours, require_most_on_scale
from lymphlib.predictor.beyond.subtype_mix import (
    MIX_ABC_SHARES,
    MIXES,
    as_if_mixed,
    mix_posterior,
    score_spread,
)
from lymphlib.predictor.beyond.subtype_model import SubtypeModel, stored_model
from lymphlib.predictor.score import decide, probability

CERTAINTY = 0.9
FEWEST_PATIENTS = 20
FEWEST_TUMOURS = 15  # Below `FEWEST_PATIENTS`, because two tumours can look alike by chance.
SMALLEST_MINORITY = 0.08


class _UnsoundScale(InputError):
    """A cohort can't set the genes' scale. The message goes on from that cohort's name."""


@dataclass(frozen=True, eq=False)
class Calls:
    """The `table` of calls, and all that was learnt on the way to it.

    `patients` and `cohort` hold the predictor's genes in the samples, and in the cohort that set
    the scale. `cohort_table` has that cohort's own calls.
    """

    table: pd.DataFrame
    cohort_table: pd.DataFrame
    patients: pd.DataFrame
    cohort: pd.DataFrame
    abc_share: float
    spread: float
    not_called: dict[str, str]
    notes: list[str]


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
    calls = call_samples(X, reference)
    calls.table.attrs = {
        "genes": list(calls.patients.columns),
        "abc_share": calls.abc_share,
        "spread": calls.spread,
        "not_called": calls.not_called,
        "notes": calls.notes,
    }
    return calls.table


def call_samples(X: pd.DataFrame, reference: pd.DataFrame | None = None) -> Calls:
    """As `call_cell_of_origin`, with all that a report needs."""
    try:
        return _call(X, reference)
    except _UnsoundScale as fault:
        if reference is None:
            cure = "Call them against a mixed reference cohort from the same laboratory."
            raise InputError(f"The cohort {fault} {cure}") from None
        cure = "Use a larger reference, with both subtypes."
        raise InputError(f"The reference cohort {fault} {cure}") from None


def _call(X: pd.DataFrame, reference: pd.DataFrame | None) -> Calls:
    # 1. Find the shared genes, and refit the model on them. The `cohort` sets the scale.
    _require_patients(X if reference is None else reference)
    all_patients, whole_cohort = predictor_genes(X, reference)
    patients, cohort = all_patients, whole_cohort
    model = stored_model().subset(list(cohort.columns)).without_level()

    # 2. Set aside what can't be compared. A failed array must not set the scale either.
    screen = OutlierScreen(cohort, model)
    faults = screen.faults(patients)
    cohort = cohort[screen.faults(cohort).isna()]
    _require_patients(cohort)
    require_most_on_scale(faults)
    patients = patients[faults.isna()]
    if reference is not None:
        screen.require_alike_as_a_group(patients)

    # 3. Remove each sample's level, standardise each gene, and find the mix of subtypes.
    patients, cohort = screen.remove_level(patients), screen.remove_level(cohort)
    patients = (patients - cohort.mean()) / cohort.std()
    cohort = (cohort - cohort.mean()) / cohort.std()
    n_tumours = count_tumours(cohort, model)
    spread = _require_both_subtypes(model, cohort, n_tumours)
    posterior, abc_share = _estimate_mix(model, cohort, n_tumours)

    # 4. Match the genes to Rosenwald's, score (equation 1), and apply Bayes' rule (equation 2).
    calls = _average_over_mixes(model, patients, posterior)
    not_called = faults.set_axis(X.index).dropna()
    return Calls(
        table=calls.reindex(faults.index).set_axis(X.index),
        cohort_table=_average_over_mixes(model, cohort, posterior),
        patients=all_patients.set_axis(X.index),
        cohort=whole_cohort,
        abc_share=abc_share,
        spread=spread,
        not_called=not_called.to_dict(),
        notes=_notes(model.genes, abc_share, not_called, len(cohort), n_tumours),
    )


def _require_patients(cohort: pd.DataFrame) -> None:
    if len(cohort) < FEWEST_PATIENTS:
        raise _UnsoundScale(
            f"has {len(cohort)} usable patient(s), and setting the genes' scale takes at least "
            f"{FEWEST_PATIENTS}."
        )


def _require_both_subtypes(model: SubtypeModel, cohort: pd.DataFrame, n_tumours: int) -> float:
    """The spread of the scores, if it is too wide for a cohort of one subtype."""
    if n_tumours < FEWEST_TUMOURS:
        raise _UnsoundScale(
            f"seems to hold replicates, batches or another tissue: its {len(cohort)} samples "
            f"count as about {n_tumours} different tumours, too few to set the genes' scale."
        )
    spread = score_spread(model, cohort, n_tumours)
    if not spread.observed >= spread.needed:
        raise _UnsoundScale(
            "can't be told from a cohort of one subtype, or from another tissue, where calls would "
            f"be confidently wrong: its scores spread {spread.observed:.2f} times as widely as a "
            f"usual mix, and {n_tumours} different tumours with {len(model.genes)} genes need "
            f"{spread.needed:.2f}."
        )
    return spread.observed


def _estimate_mix(
    model: SubtypeModel, cohort: pd.DataFrame, n_tumours: int
) -> tuple[np.ndarray, float]:
    """The probability of each mix, and the expected share of ABC."""
    posterior = mix_posterior(model, cohort.to_numpy(), n_tumours)
    abc_share = float(posterior @ MIX_ABC_SHARES)
    if min(abc_share, 1 - abc_share) < SMALLEST_MINORITY:
        raise _UnsoundScale("seems to hold almost only one subtype, so its scale is unknown.")
    return posterior, abc_share


def _average_over_mixes(
    model: SubtypeModel, standardised: pd.DataFrame, posterior: np.ndarray
) -> pd.DataFrame:
    score, p_abc = np.zeros(len(standardised)), np.zeros(len(standardised))
    for mix, weight in zip(MIXES, posterior, strict=True):
        matched = as_if_mixed(model, standardised.to_numpy(), mix)
        score += weight * model.caller.score(matched)
        p_abc += weight * probability(model.caller.log_odds(matched))
    p_abc = np.minimum(p_abc, 1)
    calls = decide(p_abc, ["ABC", "GCB"], CERTAINTY)
    return pd.DataFrame({"score": score, "p_abc": p_abc, "call": calls}, standardised.index)


def _notes(
    genes: list[str], abc_share: float, not_called: pd.Series, n_samples: int, n_tumours: int
) -> list[str]:
    notes = [
        f"Used {len(genes)} of the predictor's {len(stored_model().genes)} genes: "
        f"{', '.join(genes)}.",
        f"Estimated mix of the cohort that sets the scale: {abc_share:.0%} ABC, "
        f"{1 - abc_share:.0%} GCB.",
    ]
    if n_tumours < 0.8 * n_samples:
        notes.append(
            f"That cohort seems to hold replicates or batches: its {n_samples:,} samples count as "
            f"about {n_tumours:,} different tumours."
        )
    for fault, samples in not_called.groupby(not_called.to_numpy()):
        notes.append(f"Not called ({fault}): {name_some(samples.index)}.")
    return notes
