"""`lymphlib classify`: files to ABC/GCB calls."""

from dataclasses import dataclass

import pandas as pd

from lymphlib import io, predictor
from lymphlib.errors import InputError
from lymphlib.predictor.beyond.genes import predictor_genes
from lymphlib.workflows.classify import report as classify_report
from lymphlib.workflows.classify.labels import LabelAgreement, compare_labels
from lymphlib.workflows.inputs import FilePath, TableSource, symbols_from
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.options import ClinicalOptions, settings_from
from lymphlib.workflows.outcomes import GroupSurvival, compare_groups
from lymphlib.workflows.patients import ClinicalSource, Names, read_patients
from lymphlib.workflows.reports.blocks import Methods, Section
from lymphlib.workflows.result import WorkflowResult, check_destinations, write_result

ENOUGH_TO_CHECK = 10


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ClassifyResult(WorkflowResult):
    """The result of `classify`. For research and teaching, not for treating patients.

    Attributes
    ----------
    calls
        Each sample's `score`, `p_abc` and `call`; missing if the sample could not be called.
    not_called
        The reason for each such sample.
    patients, cohort
        The predictor's genes in the samples, and in the cohort that set the scale.
    has_reference
        Whether that cohort is a separate reference.
    abc_share
        Its estimated share of ABC, among its ABC and GCB tumours.
    agreements
        The calls held against each clinical column of ABC/GCB labels.
    survival
        Survival by call, if the clinical table has any.
    """

    command = "classify"
    title = "ABC or GCB?"

    calls: pd.DataFrame
    not_called: dict[str, str]
    patients: pd.DataFrame
    cohort: pd.DataFrame
    has_reference: bool
    abc_share: float
    agreements: list[LabelAgreement]
    survival: GroupSurvival | None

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


def classify(
    expression: TableSource,
    *,
    reference: TableSource | None = None,
    annotation: FilePath | pd.Series | None = None,
    genes_in: str | None = None,
    scale: str | None = None,
    clinical: ClinicalSource = None,
    time: str | None = None,
    event: str | None = None,
    time_unit: str | None = None,
    dead: str | None = None,
    where: Names = (),
    adjust: Names = (),
    horizon: float | None = None,
    decimal: str | None = None,
    report: FilePath | None = None,
    overwrite: bool = False,
) -> ClassifyResult:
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
    check_destinations("classify", report, overwrite=overwrite)
    notes = Notes()
    options = ClinicalOptions(
        clinical=clinical,
        time=time,
        event=event,
        time_unit=time_unit,
        dead=dead,
        where=where,
        adjust=adjust,
        horizon=horizon,
    )
    options.check()
    tables = io.read_alike(
        [expression] if reference is None else [reference, expression],
        genes_in=genes_in,
        scale=scale,
        annotation=symbols_from(annotation),
        decimal=decimal,
        even_depths=False,  # The caller removes each sample's level itself.
        tumours_only=True,
    )
    X = _predictors_columns(notes.take(tables.pop()))
    cohort = _predictors_columns(notes.take(tables.pop())) if tables else None
    patients = read_patients(X.index, options, notes, decimal=decimal)
    X = X.loc[patients.samples]
    if cohort is not None:
        _require_one_kind(X, cohort)

    calls = notes.take(predictor.call_cell_of_origin(X, cohort))
    facts, calls.attrs = calls.attrs, {}
    notes.tell(f"{classify_report.count_calls(calls['call'])} {classify_report.CAUTION}")
    agreements = compare_labels(patients.features, calls["call"])
    notes.tell(*(labels.finding() for labels in agreements))
    survival = compare_groups(patients, calls["call"], notes, by="call")

    patients_genes, cohorts_genes = predictor_genes(X, cohort)
    settings = settings_from(
        expression=expression,
        reference=reference,
        annotation=annotation,
        genes_in=genes_in,
        scale=scale,
        decimal=decimal,
    )
    result = ClassifyResult(
        notes=notes,
        settings=settings | options.settings(),
        calls=calls,
        not_called=facts["not_called"],
        patients=patients_genes.set_axis(X.index),
        cohort=cohorts_genes,
        has_reference=reference is not None,
        abc_share=facts["abc_share"],
        agreements=agreements,
        survival=survival,
    )
    write_result(result, report, overwrite=overwrite)
    return result


def _predictors_columns(table: pd.DataFrame) -> pd.DataFrame:
    if table.attrs.get("numbered_probes"):
        raise InputError(
            "The genes seem to be named by an array's own numbers, which would be mistaken for "
            "Entrez ids. Give their symbols with --annotation."
        )
    return table.loc[:, predictor.match_genes(table.columns).notna().to_numpy()]


def _require_one_kind(X: pd.DataFrame, reference: pd.DataFrame) -> None:
    """Counts differ from TPM by each gene's length. A group shows that; a few samples don't."""
    ours, theirs = X.attrs["scale"], reference.attrs["scale"]
    if ours != theirs and {ours, theirs} != {"log", "linear"} and len(X) < ENOUGH_TO_CHECK:
        raise InputError(
            f"The samples' scale is {ours} and the reference's is {theirs}, and {len(X)} sample(s) "
            "are too few to show that the two are alike. Measure and normalise them in one way. "
            "If they already are, state their scale with --scale."
        )
