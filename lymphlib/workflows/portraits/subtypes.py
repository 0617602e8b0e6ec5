"""The subtypes of `lymphlib portraits`: the search, and all that the report says of it."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from lymphlib import portraits as method
from lymphlib.errors import counted, name_some
from lymphlib.stats.components import principal_components
from lymphlib.workflows.notes import Notes
from lymphlib.workflows.portraits.options import PortraitsOptions
from lymphlib.workflows.reports.blocks import ONE_COLUMN, TWO_COLUMNS, Block, Listing, Methods, Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_SUBTYPES, DEFAULT_REFITS = 4, 20
MOST_CORRELATED = 500  # Samples. The page has no more pixels, and memory grows with the square.

SEARCH = (
    "Up to {at_most} subtypes were sought by nested divisions in two, on one sample per patient "
    "(at most 500) and without outliers. Each set of samples was reduced to at most ten "
    "noise-weighted principal components of up to 2,000 of the most variable genes, after each "
    "sample's trend with the genes' levels was removed and the loudest were capped. Its k-means "
    "cluster index, for two to four clusters and for the sharpest cut in two, was compared with "
    "that of 100 simulated unimodal cohorts, after Helgeson and others (2021), at a family-wise "
    "level of 0.01."
)
GRADE = (
    "A division was said to leave a gap if the samples around the border had a dip (Hartigan and "
    "Hartigan 1985) of at least 0.1, with P ≤ 0.01."
)
FORCED = (
    "The samples were divided into a fixed number of {k} subtypes by k-means from spot prototypes, "
    "with no test of whether the cohort has subtypes."
)
STABILITY = (
    "A sample's stability is the share of {refits}, each on a random 80% of the cohort, that set "
    "its subtype apart from all others and kept the sample in it."
)
ON_SAVED_MAP = (
    "Each sample took the subtype with the nearest mean portrait, along the map's discriminant "
    "axes if it has any, unless it lay outside that subtype's range."
)
HELGESON = (
    "Helgeson ES, Vock DM, Bair E (2021). Nonparametric cluster significance testing with "
    "reference to a unimodal null distribution. Biometrics. doi:10.1111/biom.13376."
)
HARTIGAN = (
    "Hartigan JA, Hartigan PM (1985). The dip test of unimodality. Annals of Statistics 13:70–84."
)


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
        analysis, subtypes = self.analysis, self.analysis.samples["subtype"]
        if analysis.n_subtypes == 0:
            return self._why_none()
        k, names = analysis.n_subtypes, analysis.map.subtypes
        listed = ", ".join(f"{(subtypes == name).sum():,} in subtype {name}" for name in names)
        if not isinstance(analysis, method.Discovery):
            sentences = [f"The saved map's subtypes take these samples: {listed}."]
            if not analysis.map.tested:
                sentences.append("Those subtypes were forced, and never tested against a null.")
        elif analysis.map.tested:
            sentences = [f"The samples fall into {k} subtypes: {listed}."]
            sentences += describe_divisions(analysis.divisions) + _describe_stability(analysis)
        else:
            sentences = [
                f"The samples were forced into {k} subtypes: {listed}. Any cohort can be divided "
                "so, and this is no evidence that the groups are real.",
                *_describe_stability(analysis),
            ]
        without = subtypes.index[subtypes.isna()]
        if len(without):
            sentences.append(
                f"No subtype was given to {counted(len(without), 'sample')} unlike them all: "
                f"{name_some(without)}."
            )
        return sentences

    def _why_none(self) -> list[str]:
        if not isinstance(self.analysis, method.Discovery):
            return ["The saved map has no subtypes, so these samples get none."]
        reasons = describe_divisions(self.analysis.divisions)
        return [
            "No subtypes were found.",
            *(reasons or ["No cut leaves enough patients on each side to be tested."]),
            "The samples may still differ along gradients, which the spots show. "
            "--force-subtypes N divides them anyway.",
        ]

    def methods(self) -> Methods:
        """How they were sought."""
        k = self.analysis.n_subtypes
        if not isinstance(self.analysis, method.Discovery):
            return Methods(ON_SAVED_MAP if k else "")
        stability = STABILITY.format(refits=counted(len(self.analysis.refits), "refit"))
        if not self.analysis.map.tested:
            return Methods(f"{FORCED.format(k=k)} {stability}")
        if self.analysis.divisions.empty:
            return Methods("The cohort had too few patients for a search for subtypes.")
        search = SEARCH.format(at_most=self.at_most)
        if k == 0:
            return Methods(f"{search} No division passed.", [HELGESON])
        return Methods(f"{search} {GRADE} {stability}", [HELGESON, HARTIGAN])

    def tables(self) -> dict[str, pd.DataFrame]:
        """The divisions that were tested, if any were."""
        if isinstance(self.analysis, method.Discovery) and len(self.analysis.divisions):
            return {"divisions": self.analysis.divisions}
        return {}

    def blocks(self, labels: pd.Series) -> list[Block]:
        """The report's section. If there are no subtypes, `labels` colour the samples."""
        analysis = self.analysis
        blocks: list[Block] = []
        if analysis.samples["subtype"].notna().any():
            labels = self.labels()
            blocks += [
                "A sample's stability is the share of the refits, each on 80% of the cohort, that "
                "set its subtype apart from all others and kept the sample in it."
                if isinstance(analysis, method.Discovery)
                else "A sample's stability is the share of the saved map's resamples whose "
                "subtypes agree on it.",
                Listing(analysis.summary(), "The subtypes, with their mean stability."),
                subtype_portraits(analysis.portraits, analysis.samples["subtype"]),
            ]
        for divisions in self.tables().values():
            blocks.append(_divisions_listing(divisions))
        if len(labels) >= 3:
            blocks += [
                "Separate groups show as clouds with a gap between them, and as sharp blocks of "
                "correlation. One cloud and gradual shades mean a continuum, or else gradients "
                "that are stronger than the groups' differences and hide them from this view.",
                sample_likeness(analysis.portraits, labels),
            ]
        return blocks


def search_for_subtypes(
    analysis: "method.PortraitAnalysis", options: PortraitsOptions, notes: Notes, ids: pd.Series
) -> SubtypeSearch:
    """Find subtypes, or force them. On a saved map, the samples have theirs already.

    `ids` has each sample's patient.
    """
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
            analysis, at_most, patients=ids, n_refits=n_refits, random_state=seed, n_jobs=jobs
        )
    refitted = options.map is None and analysis.n_subtypes > 0
    search = SubtypeSearch(analysis, at_most, n_refits if refitted else None)
    notes.tell(*search.sentences())
    return search


def describe_divisions(divisions: pd.DataFrame) -> list[str]:
    """What parts the subtypes, and what nearly made more of them."""
    sentences = []
    for subtypes, division in divisions.iterrows():
        who = "The cohort" if subtypes == "all" else f"Subtype {subtypes}"
        chance = f"P = {division['p']:.2g}, where {division['level']:.2g} was needed"
        sides = f"{_named(division['first'])} from {_named(division['second'])}"
        genes = f"They differ most in {division['genes']}."
        if division["verdict"] == "gap":
            sentences.append(f"A gap parts {sides}. {genes}")
        elif division["verdict"] == "possible continuum":
            sentences.append(
                f"No clear gap parts {sides}, so they may be sectors of a continuum. {genes}"
            )
        elif division["verdict"] == "near miss":
            sentences.append(f"{who} nearly divided, into {division['sizes']} ({chance}).")
        elif subtypes == "all":
            sentences.append(f"{who} is no more clustered than one smooth cloud ({chance}).")
    further = sorted(divisions.index[divisions["verdict"] == "beyond the limit"], key=int)
    if further:
        sentences.append(f"A higher --subtypes would also divide {_named(', '.join(further))}.")
    return sentences


def _describe_stability(found: "method.Discovery") -> list[str]:
    means = found.summary()["stability"]
    each = ", ".join(f"{mean:.2f} in subtype {name}" for name, mean in means.items())
    refits = counted(len(found.refits), "refit")
    sentences = [f"In {refits} on 80% of the cohort, the mean stability was {each}."]
    if (means < 0.5).any():
        unstable = _named(", ".join(means.index[means < 0.5]))
        sentences.append(f"So don't rely on the borders of {unstable}: most refits drew others.")
    return sentences


def _named(subtypes: object) -> str:
    """From "1, 2, 4" to "subtypes 1, 2 and 4"."""
    others, _, last = str(subtypes).rpartition(", ")
    return f"subtypes {others} and {last}" if others else f"subtype {last}"


def _divisions_listing(divisions: pd.DataFrame) -> Listing:
    cuts = divisions[["first", "second"]].dropna().astype(str)
    shown = {
        "cut": cuts["first"] + " from " + cuts["second"],
        "patients": divisions["sizes"],
        "z": divisions["z"].round(1),
        # The simulations can't vouch for the far tail.
        "P": [f"{p:.2g}" if p >= 1e-4 else "<0.0001" for p in divisions["p"]],
        "P needed": divisions["level"],
        "dip": divisions["dip"].round(2),
        "P of dip": divisions["dip_p"],
        "verdict": divisions["verdict"],
        "genes that differ most": divisions["genes"],
    }
    return Listing(
        pd.DataFrame(shown, divisions.index),
        "The nested divisions. Each row tests whether these subtypes are more clustered than one "
        "smooth cloud; z says by how many standard deviations. The dip says how much the samples "
        "thin out at the cut, up to 0.25.",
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
        scores, _ = principal_components(portraits.to_numpy(), 2)
        points = pd.DataFrame(scores, portraits.index, names)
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
