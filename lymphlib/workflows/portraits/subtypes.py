"""The subtypes of `lymphlib portraits`: the search, and all that the report says of it."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import name_some
from lymphlib.portraits.components import principal_components
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.portraits.options import PortraitsOptions
from lymphlib.workflows.reports.blocks import ONE_COLUMN, TWO_COLUMNS, Block, Listing, Methods, Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_SUBTYPES, DEFAULT_REFITS = 4, 20
MOST_CORRELATED = 500  # Samples. The page has no more pixels, and memory grows with the square.


@dataclass(frozen=True, eq=False)
class SubtypeSearch:
    """The `analysis` with its subtypes, and how they were sought.

    `at_most` is None unless the data chose their number, and `n_refits` unless there were refits.
    """

    analysis: "method.PortraitAnalysis"
    at_most: int | None
    n_refits: int | None

    def labels(self) -> pd.Series:
        """Each sample's subtype, as a figure names it."""
        subtypes = self.analysis.samples["subtype"]
        if subtypes.isna().all():
            return pd.Series("All samples", subtypes.index)
        return ("Subtype " + subtypes).fillna("No subtype")

    def sentences(self) -> list[str]:
        """How many subtypes there are, on what grounds, and how stable they are."""
        return _sentences(self.analysis, self.at_most)

    def methods(self) -> Methods:
        """How they were sought."""
        return Methods(_methods(self.analysis, self.at_most))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Further tables to save."""
        return {}

    def blocks(self, labels: pd.Series) -> list[Block]:
        """The report's section. If there are no subtypes, `labels` colour the samples."""
        analysis = self.analysis
        blocks: list[Block] = []
        if analysis.samples["subtype"].notna().any():
            labels = self.labels()
            blocks += [
                "A sample's stability is the share of the refits, each with a map of its own, "
                "that gave it the same subtype."
                if isinstance(analysis, method.Discovery)
                else "A sample's stability is the share of the saved map's resamples whose "
                "subtypes agree on it.",
                Listing(analysis.summary(), "The subtypes, with their mean stability."),
                subtype_portraits(analysis.portraits, analysis.samples["subtype"]),
            ]
        if isinstance(analysis, method.Discovery) and len(analysis.borders):
            blocks.append(
                Listing(
                    analysis.borders.set_index("first")
                    .rename_axis("subtype")
                    .rename(columns={"second": "against"}),
                    "For every two subtypes, the chance that one normal cloud would be cut as "
                    "sharply. A hundred simulated clouds can show none below 0.01.",
                )
            )
        if len(labels) >= 3:
            blocks += [
                "Separate groups show as clouds with a gap between them, and as sharp blocks of "
                "correlation. One cloud and gradual shades mean a continuum, or else gradients "
                "that are stronger than the groups' differences and hide them from this view.",
                sample_likeness(analysis.portraits, labels),
            ]
        return blocks


def search_for_subtypes(
    analysis: "method.PortraitAnalysis", options: PortraitsOptions, notes: Notes
) -> SubtypeSearch:
    """Find subtypes, or force them. On a saved map, the samples have theirs already."""
    at_most = None
    n_refits = DEFAULT_REFITS if options.resamples is None else options.resamples
    seed, jobs = options.seed, options.jobs
    if options.force_subtypes:
        analysis = method.force_subtypes(
            analysis, options.force_subtypes, n_refits=n_refits, random_state=seed, n_jobs=jobs
        )
    elif options.map is None:
        at_most = options.subtypes or DEFAULT_SUBTYPES
        analysis = method.discover_subtypes(
            analysis, at_most, n_refits=n_refits, random_state=seed, n_jobs=jobs
        )
    refitted = options.map is None and analysis.n_subtypes > 0
    search = SubtypeSearch(analysis, at_most, n_refits if refitted else None)
    notes.tell(*search.sentences())
    return search


def _sentences(analysis: "method.PortraitAnalysis", at_most: int | None) -> list[str]:
    subtypes, k = analysis.samples["subtype"], analysis.n_subtypes
    sizes = subtypes.value_counts().reindex(analysis.map.subtypes, fill_value=0)
    listed = ", ".join(f"{n:,} in subtype {name}" for name, n in sizes.items())
    if not isinstance(analysis, method.Discovery):
        if k == 0:
            return ["The saved map has no subtypes, so these samples get none."]
        sentences = [f"The saved map's subtypes take these samples: {listed}."]
        if not analysis.map.tested:
            sentences.append("Those subtypes were forced, and never tested against a null.")
    elif k == 0:
        return [
            "No subtypes were found: no division of the samples both leaves a gap and beats the "
            "null. The samples may still differ along gradients, which the spots show. "
            "--force-subtypes N divides them anyway."
        ]
    else:
        if analysis.map.tested:
            sentences = [f"The samples fall into {k} subtypes that beat the null: {listed}."]
        else:
            sentences = [
                f"The samples were forced into {k} subtypes: {listed}. Any cohort can be divided "
                "so, and this is no evidence that the groups are real."
            ]
        refits = analysis.refits
        stability = f"The median stability is {analysis.samples['stability'].median():.2f}, in "
        stability += f"{len(refits)} refit(s) of the map on 80% of the samples"
        again = f", of which {(refits == k).sum()} found {k} subtypes again."
        sentences.append(stability + (again if analysis.map.tested else "."))
        if k == at_most:
            sentences.append(f"No more than {k} were looked for; --subtypes raises that limit.")
    without = subtypes.index[subtypes.isna()]
    if len(without):
        sentences.append(
            f"{len(without):,} sample(s) are unlike all subtypes, and have none: "
            f"{name_some(without)}."
        )
    return sentences


def _methods(analysis: "method.PortraitAnalysis", at_most: int | None) -> str:
    if not isinstance(analysis, method.Discovery):
        if analysis.n_subtypes == 0:
            return ""
        return (
            "Each sample took the subtype with the nearest mean portrait, along the map's "
            "discriminant axes if it has any, unless it lay outside that subtype's range."
        )
    if analysis.map.tested:
        text = (
            f"Up to {at_most} subtypes were sought by k-means on the portraits' leading "
            "principal components. Every two had to be parted by a valley in the density of "
            "samples, and to have a lower sum of squares, along the line between them, than 100 "
            "simulated normal cohorts of the same covariance (P < 0.01, after Bonferroni's "
            "correction for the pairs). A second search, on components scaled to equal spread, "
            "sought groups that gradients run across; these had to lie nine standard deviations "
            "apart, and pass the same simulation."
        )
        if analysis.n_subtypes == 0:
            return f"{text} None passed."
    else:
        text = (
            f"The samples were divided into a fixed number of {analysis.n_subtypes} subtypes by "
            "k-means from spot prototypes, with no test of whether the cohort has subtypes."
        )
    return (
        f"{text} A sample's stability is the share of {len(analysis.refits)} refits of the map and "
        "the subtypes, each on a random 80% of the samples, that gave it the same subtype."
    )


def subtype_portraits(portraits: pd.DataFrame, subtypes: pd.Series) -> Plot:
    means = method.group_means(portraits, subtypes).add_prefix("Subtype ", axis=0)
    limit = float(means.abs().max(axis=None))
    columns = min(len(means), 4)
    return Plot(
        "subtypes",
        lambda figure: method.plot_gallery(means, figure, columns=columns, limit=limit),
        (ONE_COLUMN if columns <= 2 else TWO_COLUMNS, 1.7 * math.ceil(len(means) / columns)),
        caption="The mean portrait of each subtype, on one scale.",
        alt="A square portrait for each subtype, with red and blue patches.",
    )


def sample_likeness(portraits: pd.DataFrame, labels: pd.Series) -> Plot:
    some = portraits.iloc[:: math.ceil(len(portraits) / MOST_CORRELATED)]

    def draw(figure: "Figure") -> None:
        left, right = figure.subplots(1, 2)
        names = ["First principal component", "Second principal component"]
        points = pd.DataFrame(principal_components(portraits.to_numpy(), 2), portraits.index, names)
        method.plot_samples(points, labels, left)
        method.plot_correlation_map(method.sample_correlations(some), labels[some.index], right)

    who = "all" if len(some) == len(portraits) else f"{len(some)} of the"
    return Plot(
        "samples",
        draw,
        (TWO_COLUMNS, 3.3),
        caption="Left: the two directions in which the portraits differ most. "
        f"Right: the correlations of {who} portraits.",
        alt="A scatter plot of the samples, beside a heat map of samples by samples.",
    )
