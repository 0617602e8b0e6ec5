"""The survival of a workflow's groups, and its part of the report."""

import warnings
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
    """

    by: str
    comparison: "stats.SurvivalComparison"
    adjusted: "stats.AdjustedHazards | None"
    doubts: list[str]

    def finding(self) -> str:
        """The result in a sentence or two."""
        comparison = self.comparison
        verb = "differs" if comparison.logrank_p < 0.05 else "shows no clear difference"
        text = f"{comparison.endpoint} {verb} by {self.by} "
        text += f"(log-rank P = {number(comparison.logrank_p)})."
        rates = comparison.rates["survival"].dropna()
        if len(rates):
            # A bare number does not read as a group's name.
            prefix = f"{self.by} " if any(str(group)[:1].isdigit() for group in rates.index) else ""
            listed = name_some([f"{r:.0f}% for {prefix}{group}" for group, r in rates.items()], 8)
            text += f" At {comparison.horizon_text}: {listed}."
        if self.adjusted is not None:
            text += f" {self.adjusted.heading()}."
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

    def section(self, introduction: str = "") -> Section:
        """The curves and the hazard ratios."""
        comparison = self.comparison
        blocks: list[Block] = [introduction] if introduction else []
        blocks += [
            Plot(
                "survival",
                self._draw,
                (4.0, 2.9 + 0.22 * len(comparison.curves)),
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
        return Section(comparison.endpoint, [*blocks, *self.doubts])

    def methods(self) -> Methods:
        """How survival was compared."""
        methods = Methods(
            f"{self.comparison.endpoint} was estimated for each {self.by} by the method of Kaplan "
            "and Meier (1958) and compared by the log-rank test. Hazard ratios are from Cox (1972) "
            "models, with Efron's rule for ties.",
            [KAPLAN_MEIER, COX],
        )
        if self.adjusted is not None:
            methods += Methods(
                f"A further model adjusted for {', '.join(self.adjusted.covariates)}. Its "
                "proportional hazards were checked by the score test of Grambsch and Therneau "
                "(1994), with time on the Kaplan-Meier scale.",
                [GRAMBSCH],
            )
        return methods

    def _draw(self, figure: "Figure") -> None:
        few = len(self.comparison.curves) <= 4
        stats.plot_survival(self.comparison, figure.subplots(), bands=few)


def compare_groups(
    patients: Patients, groups: pd.Series, notes: Notes, *, by: str
) -> GroupSurvival | None:
    """Compare the groups' survival. Gives None if there is none to compare, and says why."""
    if patients.outcomes is None:
        return None
    outcomes = patients.outcomes.loc[groups.index]
    horizon = patients.options.horizon or _horizon_within(outcomes["time"].dropna())
    compare, adjust = stats.compare_survival, stats.adjust_hazards
    adjusted = None
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            comparison = compare(outcomes, groups, horizon=horizon, endpoint=patients.endpoint)
        except InputError as error:
            notes.tell(f"Survival was not compared. {error}")
            return None
        if patients.options.adjust:
            covariates = patients.covariates().loc[groups.index]
            adjusted = adjust(outcomes, groups, covariates, reference=comparison.reference)

    doubts = []
    if any("Convergence" in warning.category.__name__ for warning in caught or []):
        doubts.append("The hazard ratios are unreliable: a group is tiny, or has almost no events.")
    if adjusted is not None and adjusted.proportional_p < 0.05:
        doubts.append(
            f"The hazards are not proportional (P = {number(adjusted.proportional_p)}), so an "
            "adjusted ratio is an average over the follow-up."
        )
    survival = GroupSurvival(by, comparison, adjusted, doubts)
    notes.tell(survival.finding(), *doubts)
    return survival


def _horizon_within(times: pd.Series) -> float:
    """Five years, or the longest usual horizon to which enough of the patients were followed."""
    reached = [years for years in HORIZONS if (times >= years).mean() >= STILL_FOLLOWED]
    return max(reached, default=HORIZONS[-1])
