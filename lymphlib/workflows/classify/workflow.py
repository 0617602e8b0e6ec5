"""`lymphlib classify`: files to ABC/GCB calls."""

from dataclasses import dataclass

import pandas as pd

from lymphlib.errors import InputError
from lymphlib.io.expression.read import Expression, read_cohorts
from lymphlib.predictor.beyond.cell_of_origin import call_samples
from lymphlib.workflows.classify import report as classify_report
from lymphlib.workflows.classify.analysis import Classification
from lymphlib.workflows.classify.labels import compare_labels
from lymphlib.workflows.classify.options import ClassifyOptions
from lymphlib.workflows.expression import hints_from
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import takes_options
from lymphlib.workflows.outcomes import compare_groups
from lymphlib.workflows.patients import read_patients
from lymphlib.workflows.reports.blocks import Methods, Section
from lymphlib.workflows.result import WorkflowResult, check_destinations, write_result

ENOUGH_TO_CHECK = 10


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ClassifyResult(Classification, WorkflowResult):
    """The result of `classify`. For research and teaching, not for treating patients.

    `calls` has each sample's score, probability and call, and `not_called` the reason for each
    sample that has none. `agreements` and `survival` hold the calls against the clinical table.
    """

    command = "classify"
    title = "ABC or GCB?"

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"calls": self.calls}
        if self.agreements:
            tables["agreement"] = pd.concat([labels.figures() for labels in self.agreements])
        return tables | (self.survival.tables() if self.survival else {})

    def findings(self) -> list[str]:
        return classify_report.findings(self)

    def sections(self) -> list[Section]:
        return classify_report.sections(self)

    def methods(self) -> Methods:
        return classify_report.methods(self)


@takes_options(ClassifyOptions)
def classify(options: ClassifyOptions) -> ClassifyResult:
    """Call each lymphoma ABC, GCB or Unclassified, as ``lymphlib classify`` does.

    Each keyword is the command's option of the same name, and a table may be a path or a
    DataFrame. The calls are those of `call_cell_of_origin`. They are for research and teaching,
    not for treating patients.

    Examples
    --------
    >>> X = ll.datasets.load_rosenwald().by_symbol()
    >>> ll.workflows.classify(X).table.columns.tolist()
    ['score', 'p_abc', 'call']
    """
    check_destinations("classify", options.report, overwrite=options.overwrite)
    notes = Notes()
    tables = _read_expression(options, notes)
    patients = read_patients(tables[0].values.index, options, notes, decimal=options.decimal)
    X, reference = tables[0].values.loc[patients.samples], None
    if options.reference is not None:
        reference = tables[1].values
        _require_one_kind(tables[0].scale, tables[1].scale, len(X))

    found = call_samples(X, reference)
    calls = found.table["call"]
    notes.tell(*found.notes, f"{classify_report.count_calls(calls)} {classify_report.CAUTION}")
    agreements = compare_labels(patients.features, calls)
    notes.tell(*(labels.finding() for labels in agreements))
    survival = compare_groups(patients, calls, notes, by="call")

    result = ClassifyResult(
        notes=notes,
        settings=options.settings(),
        calls=found.table,
        not_called=found.not_called,
        patients=found.patients,
        cohort=found.cohort,
        has_reference=reference is not None,
        cohort_calls=found.cohort_table,
        abc_share=found.abc_share,
        agreements=agreements,
        survival=survival,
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
        if table.numbered_probes:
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
            f"{n_samples} sample(s) are too few to show that the two are alike. Measure and "
            "normalise them in one way. If they already are, state their scale with --scale."
        )
