"""``classify --train``: from a labelled cohort to a model, and from that to the calls."""

from pathlib import Path

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, counted, name_some
from lymphlib.genes import match_symbols
from lymphlib.io.expression.read import read_cohorts
from lymphlib.io.tables.text import TableSource
from lymphlib.predictor.beyond.caller import Calls, UnsoundScale, call_samples, require_samples
from lymphlib.predictor.beyond.genes import FEWEST_GENES, are_usable
from lymphlib.predictor.beyond.training import Training, train
from lymphlib.workflows.classify.options import ClassifyOptions
from lymphlib.workflows.expression import hints_from
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import ClinicalOptions
from lymphlib.workflows.patients import read_patients
from lymphlib.workflows.two_groups import group_labels

NO_BETTER = "the labels can't be predicted better than by chance"


def train_and_call(
    X: pd.DataFrame, whole: pd.DataFrame, options: ClassifyOptions, notes: Notes
) -> tuple[Calls, Training]:
    """Train on the genes that the tables share, and call `X` if the model beats chance.

    `whole` is the reference, or else the table from which ``--where`` took `X`. If it is the
    training table too, its labelled samples set the scale.
    """
    assert options.train is not None
    source, classes = options.train[0], options.classes
    notes.tell("The training cohort:")
    reference = None if options.reference is None else whole
    cohort = X if reference is None else reference
    sets_scale = _is_same(source, options.expression if reference is None else options.reference)
    table = whole if sets_scale else _read_training(source, options, notes)
    labels, patients = _read_labels(table.index, options, notes)
    if len(labels) < len(table):
        table = table.loc[labels.index]
    if _is_same(source, options.expression):
        notes.tell("The labelled samples trained the predictor, so their own calls flatter it.")
    if sets_scale:
        cohort = reference = table

    try:
        if not sets_scale:
            require_samples(cohort, reference is not None)
        shared = _shared_genes(table, X, cohort)
        training = train(shared, labels, classes, patients)
        model = training.model
        X, cohort = X[model.genes], cohort[model.genes]
        if training.beats_chance:
            reference = None if reference is None else cohort
            return call_samples(model, X, reference, is_training_cohort=sets_scale), training
    except UnsoundScale as refusal:
        raise InputError(
            f"{refusal} If the training cohort was measured just like your samples, give its table "
            "as --reference too."
        ) from None
    no_calls = Calls(
        calls=pd.DataFrame(np.nan, X.index, ["score", model.probability_column, "call"]),
        not_called=dict.fromkeys(X.index, NO_BETTER),
        model=model,
        patients=X,
        cohort=cohort,
        has_reference=reference is not None,
        scale=None,
    )
    return no_calls, training


def _read_training(source: TableSource, options: ClassifyOptions, notes: Notes) -> pd.DataFrame:
    """Another platform has its own scale and probes, so those options are its own."""
    hints = hints_from(options, scale=options.train_scale, annotation=options.train_annotation)
    try:
        return notes.take(read_cohorts([source], hints)[0])
    except InputError as error:
        renamed = str(error).replace("--scale", "--train-scale")
        raise InputError(renamed.replace("--annotation", "--train-annotation")) from None


def _read_labels(
    samples: pd.Index, options: ClassifyOptions, notes: Notes
) -> tuple[pd.Series, pd.Series]:
    """The class and the patient of each training sample that is in one of the two classes."""
    assert options.train is not None
    clinical = ClinicalOptions(
        clinical=options.train[1],
        id_column=options.id_column,
        id_pattern=options.id_pattern,
        patient=options.patient,
    )
    known = read_patients(samples, clinical, notes, decimal=options.decimal, survival=False)
    whose = "the training cohort"
    labels = group_labels(known.features, options.classes, options.group_column, whose, notes)
    return labels, known.ids[labels.index]


def _shared_genes(table: pd.DataFrame, X: pd.DataFrame, cohort: pd.DataFrame) -> pd.DataFrame:
    """The training table's genes that are usable in all tables, under the names that `X` has."""
    measured = X.columns[X.notna().any()].intersection(cohort.columns[are_usable(cohort)])
    usable = table.columns[are_usable(table)]
    equal = usable.intersection(measured)
    others = match_symbols(usable.drop(equal), measured.drop(equal))
    names = pd.concat([equal.to_series(), pd.Series(others, dtype=object)]).drop_duplicates()
    if len(names) < FEWEST_GENES:
        raise InputError(
            f"The training table ({name_some(table.columns, 3)}) and your samples "
            f"({name_some(X.columns, 3)}) share {counted(len(names), 'usable gene')}, and a "
            f"predictor needs {FEWEST_GENES}. Name both tables' genes in one way, with "
            "--train-annotation or --annotation."
        )
    shared = table[names.index]
    shared.columns = pd.Index(names, name="gene")
    return shared


def _is_same(one: object, other: object) -> bool:
    if isinstance(one, str | Path) and isinstance(other, str | Path):
        return Path(one).expanduser().resolve() == Path(other).expanduser().resolve()
    return one is other
