"""The survival of a workflow's groups, and its part of the report."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from lymphlib import stats
from lymphlib.errors import InputError, name_some
from lymphlib.style import number
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.patients import Patients
from lymphlib.workflows.reports.blocks import Block, Listing, Methods, Plot, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HORIZONS = [5, 3, 2, 1, 1 / 2, 1 / 4, 1 / 12, 1 / 52]  # In years.
# A rate that rests on fewer of the patients than this is too unsure to lead with.
STILL_FOLLOWED = 0.1
KAPLAN_MEIER = (
    "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete observations. "
    "Journal of the American Statistical Association 53:457–481."
)
COX = (
    "Cox DR (1972). Regression models and life-tables. "
    "Journal of the Royal Statistical Society B 34:187–220."
)
GRAMBSCH = (
    "Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics based on "
    "weighted residuals. Biometrika 81:515–526."
)


@dataclass(frozen=True, eq=False)
class GroupSurvival:
    """The `comparison` of the groups, and their hazard ratios after ``--adjust``.

    `by` says what the groups are, such as "call". `doubts` are reasons not to trust the ratios.
    `batch` names the column within whose batches the patients were compared, if any. `q` is set if
    the comparison is one of many tests of this outcome.
    """

    by: str
    comparison: "stats.SurvivalComparison"
    adjusted: "stats.AdjustedHazards | None"
    doubts: list[str]
    batch: str | None = None
    q: float | None = None

    def finding(self) -> str:
        """The result in a sentence or two."""
        comparison = self.comparison
        differs = (comparison.logrank_p if self.q is None else self.q) < 0.05
        verb = "differs" if differs else "shows no clear difference"
        text = f"{comparison.endpoint} {verb} by {self.by} "
        if self.batch is not None:
            text += f"within the batches of {self.batch} "
        among = "" if self.q is None else f"; q = {number(self.q)}, as one test of many"
        text += f"(log-rank P = {number(comparison.logrank_p)}{among})."
        rates = comparison.rates["survival"].dropna()
        if len(rates):
            # A bare number does not read as a group's name.
            prefix = f"{self.by} " if any(str(group)[:1].isdigit() for group in rates.index) else ""
            listed = name_some([f"{r:.0f}% for {prefix}{group}" for group, r in rates.items()], 8)
            pooled = "" if self.batch is None else ", with the batches pooled"
            text += f" At {comparison.horizon_text}{pooled}: {listed}."
        if self.adjusted is not None and (differs or self.q is None):
            ratios = self.adjusted.summary().iloc[: self.adjusted.n_groups - 1, 0]
            against = f" against {comparison.reference}"
            listed = name_some(
                [f"{r} for {term.removesuffix(against)}" for term, r in ratios.items()], 4
            )
            text += f" {self.adjusted.heading()}. The adjusted hazard ratio{against}, "
            text += f"with its 95% interval, is {listed}."
        return text

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables to save."""
        comparison = self.comparison
        table = comparison.rates.join(comparison.hazard_ratios, rsuffix="_ratio")
        table = table.rename(columns={"deaths": comparison.events_name})
        tables = {"survival": table.assign(horizon_years=comparison.horizon).rename_axis("group")}
        if self.adjusted is not None:
            tables["adjusted"] = self.adjusted.ratios
        return tables

    def section(
        self,
        introduction: str = "",
        *,
        name: str = "survival",
        colours: Mapping[Hashable, str] | None = None,
    ) -> Section:
        """The curves, in a figure of this `name`, and the hazard ratios."""
        from lymphlib.stats.plots import lines_per_group

        comparison = self.comparison
        n_groups = len(comparison.curves)

        def draw(figure: "Figure") -> None:
            stats.plot_survival(comparison, figure.subplots(), colours=colours, bands=n_groups <= 4)

        blocks: list[Block] = [introduction] if introduction else []
        if self.batch is not None:
            blocks.append(
                f"The P values and hazard ratios compare patients within each {self.batch}. "
                "The curves and rates pool the batches, so they can differ where the ratios don't."
            )
        blocks += [
            Plot(
                name,
                draw,
                (4.0, 2.9 + 0.22 * n_groups * lines_per_group(comparison)),
                caption=f"{comparison.endpoint} by {self.by}. Ticks mark the ends of follow-up, "
                "and any bands are 95% intervals.",
                alt=f"A Kaplan-Meier curve for each {self.by}, with the numbers at risk below.",
            ),
            Listing(comparison.summary().rename_axis(self.by), f"{comparison.heading()}."),
        ]
        if self.adjusted is not None:
            caption = (
                f"One Cox model of the {self.adjusted.patients:,} patients who have every value. "
                "A small P for proportional hazards means that the ratio changes with time."
            )
            blocks.append(Listing(self.adjusted.summary(), caption))
        return Section(f"{comparison.endpoint} by {self.by}", [*blocks, *self.doubts])

    def methods(self) -> Methods:
        """How survival was compared."""
        methods = Methods(
            f"{self.comparison.endpoint} was estimated for each {self.by} by the method of Kaplan "
            "and Meier (1958) and compared by the log-rank test. Hazard ratios are from Cox (1972) "
            "models, with Efron's rule for ties.",
            [KAPLAN_MEIER, COX],
        )
        if self.batch is not None:
            methods += Methods(f"The test and the models were stratified by {self.batch}.")
        if self.adjusted is not None:
            methods += Methods(
                f"A further model adjusted for {', '.join(self.adjusted.covariates)}. Its "
                "proportional hazards were checked by the score test of Grambsch and Therneau "
                "(1994), with time on the Kaplan-Meier scale.",
                [GRAMBSCH],
            )
        return methods


def compare_groups(
    patients: Patients,
    groups: pd.Series,
    notes: Notes,
    *,
    by: str,
    batch: pd.Series | None = None,
    other_p: Sequence[float] = (),
) -> GroupSurvival | None:
    """Compare the groups' survival, with each patient once, and within any `batch`.

    `other_p` has the P values of the other tests of this outcome, if it is one of many. Gives None
    if there is no survival to compare, and says why.
    """
    if patients.outcomes is None:
        return None
    outcomes = patients.outcomes_once(groups, notes)
    horizon = patients.options.horizon or _horizon_within(outcomes["time"].dropna())
    compare = stats.compare_survival  # Imported now, so that its imports' warnings aren't caught.
    adjusted = None
    doubts: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            comparison = compare(
                outcomes, groups, horizon=horizon, endpoint=patients.endpoint, strata=batch
            )
        except InputError as error:
            notes.tell(f"Survival was not compared. {error}")
            return None
        covariates = _distinct_covariates(
            patients.covariates(), groups[outcomes.dropna().index], doubts
        )
        try:
            if not covariates.columns.empty:
                adjusted = stats.adjust_hazards(
                    outcomes, groups, covariates, reference=comparison.reference, strata=batch
                )
        except InputError as error:
            doubts.append(f"Survival by {by} was not adjusted. {error}")

    if any("Convergence" in warning.category.__name__ for warning in caught or []):
        doubts.append("The hazard ratios are unreliable: a group is tiny, or has almost no events.")
    if adjusted is not None and adjusted.proportional_p < 0.05:
        doubts.append(
            f"The hazards are not proportional (P = {number(adjusted.proportional_p)}), so an "
            "adjusted ratio is an average over the follow-up."
        )
    q = float(stats.q_values([comparison.logrank_p, *other_p])[0]) if other_p else None
    batch_name = None if batch is None else str(batch.name)
    survival = GroupSurvival(by, comparison, adjusted, doubts, batch_name, q)
    notes.tell(survival.finding(), *doubts)
    return survival


def _distinct_covariates(
    covariates: pd.DataFrame, groups: pd.Series, doubts: list[str]
) -> pd.DataFrame:
    """Leave out each covariate that only repeats the groups, and add a doubt that says so."""
    from lymphlib.stats.design import repeats_groups  # SciPy would slow a run without survival.

    for name, column in covariates.items():
        known = groups[column.notna()].dropna()
        if known.nunique() > 1 and repeats_groups(column[known.index], known):
            covariates = covariates.drop(columns=name)
            doubts.append(
                f"Survival was not adjusted for {name}, which can't be told from the groups."
            )
    return covariates


def _horizon_within(times: pd.Series) -> float:
    """Five years, or the longest usual horizon to which enough of the patients were followed."""
    reached = [years for years in HORIZONS if (times >= years).mean() >= STILL_FOLLOWED]
    return max(reached, default=HORIZONS[-1])
