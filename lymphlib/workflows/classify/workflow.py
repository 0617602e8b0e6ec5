"""`lymphlib classify`: from files to calls."""

from dataclasses import dataclass

import pandas as pd

from lymphlib.errors import InputError, counted
from lymphlib.io.expression.read import Expression, read_cohorts
from lymphlib.predictor.beyond.cell_of_origin import call_lymphomas, genes_used
from lymphlib.workflows.classify import report
from lymphlib.workflows.classify.analysis import Classification
from lymphlib.workflows.classify.labels import compare_labels
from lymphlib.workflows.classify.options import ClassifyOptions
from lymphlib.workflows.classify.training import train_and_call
from lymphlib.workflows.expression import hints_from
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import takes_options
from lymphlib.workflows.outcomes import compare_groups
from lymphlib.workflows.patients import read_patients
from lymphlib.workflows.result import WorkflowResult, check_outputs, write_result

ENOUGH_TO_CHECK = 10


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ClassifyResult(Classification, WorkflowResult):
    """The result of `classify`. For research and teaching, not for treating patients.

    Attributes
    ----------
    calls, not_called
        Each sample's score, probability and call, and the reason for each sample that has none.
    patients, cohort, has_reference
        The predictor's genes in the samples and in the cohort that set the scale, and whether
        that cohort is a separate reference.
    training
        With ``train``: the cross-validated `error`, its `p` value, and the `held_out` scores.
    agreements, survival
        The calls held against each clinical column of labels, and survival by call.
    """

    command = "classify"

    @property
    def title(self) -> str:  # type: ignore[override]
        return " or ".join(self.model.classes) + "?"

    @property
    def abc_share(self) -> float:
        """The estimated share of ABC, or of your first class, in the cohort that set the scale."""
        return self.scale.first_share if self.scale else float("nan")

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"calls": self.calls}
        if self.training:
            tables |= {"genes": self.model.gene_table(), "held_out": self.training.held_out}
        if self.agreements:
            tables["agreement"] = pd.concat([labels.figures() for labels in self.agreements])
        return tables | (self.survival.tables() if self.survival else {})

    findings = report.findings
    sections = report.sections
    methods = report.methods


@takes_options(ClassifyOptions)
def classify(options: ClassifyOptions) -> ClassifyResult:
    """Call each lymphoma ABC, GCB or Unclassified, as ``lymphlib classify`` does.

    Each keyword is the command's option of the same name, and a table may be a path or a
    DataFrame. The calls are those of `call_cell_of_origin`. With ``train=(table, labels)`` and
    `groups`, they come from a predictor for your own two classes, under the same guards. They are
    for research and teaching, not for treating patients.

    Examples
    --------
    >>> X = ll.datasets.load_rosenwald().by_symbol()
    >>> ll.workflows.classify(X).table.columns.tolist()
    ['score', 'p_abc', 'call']
    """
    check_outputs("classify", options)
    notes = Notes()
    tables = _read_expression(options, notes)
    X, reference = tables[0].values, None
    patients = read_patients(X.index, options.for_samples(), notes, decimal=options.decimal)
    if options.where:
        X = X.loc[patients.samples]
    if options.reference is not None:
        reference = tables[1].values
        _require_one_kind(tables[0].scale, tables[1].scale, len(X))

    if options.train is None:
        found, training = call_lymphomas(X, reference), None
        notes.tell(genes_used(found.model))
    else:
        found, training = train_and_call(X, tables[-1].values, options, notes)
        notes.tell(report.validation_finding(training))
    notes.tell(*found.remarks(), report.count_calls(found))

    calls, agreements, survival = found.calls["call"], [], None
    if calls.notna().any():
        agreements = compare_labels(patients.features, calls, found.model.classes)
        notes.tell(*(labels.finding() for labels in agreements))
        survival = compare_groups(patients, calls, notes, by="call")
    result = ClassifyResult(
        **vars(found),
        training=training,
        agreements=agreements,
        survival=survival,
        notes=notes,
        settings=options.settings(groups=options.groups if training else None),
        inputs=options.input_files(),
    )
    write_result(result, options.report, overwrite=options.overwrite)
    return result


def _read_expression(options: ClassifyOptions, notes: Notes) -> list[Expression]:
    """The samples to call, and then the reference if there is one."""
    sources = [table for table in (options.reference, options.expression) if table is not None]
    # Depths are left uneven, as the caller removes each sample's level itself.
    tables = read_cohorts(sources, hints_from(options), even_depths=False, tumours_only=True)[::-1]
    for table in tables:
        notes.tell(*table.notes)
        if table.numbered_probes and options.train is None:
            raise InputError(
                "The genes seem to be named by an array's own numbers, which would be mistaken for "
                "Entrez ids. Give their symbols with --annotation."
            )
    return tables


def _require_one_kind(ours: str, theirs: str, n_samples: int) -> None:
    """Counts differ from TPM by each gene's length. A group shows that; a few samples don't."""
    if ours != theirs and {ours, theirs} != {"log", "linear"} and n_samples < ENOUGH_TO_CHECK:
        raise InputError(
            f"The samples' scale is {ours} and the reference's is {theirs}, and "
            f"{counted(n_samples, 'sample')} can't show that the two are alike. Measure and "
            "normalise them in one way. If they already are, state their scale with --scale."
        )
