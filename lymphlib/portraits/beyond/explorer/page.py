"""A portrait explorer that needs no server: one piece of HTML with its script and data."""

import base64
import json
import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from lymphlib.errors import InputError, name_some, require_unique
from lymphlib.files import write_files
from lymphlib.portraits.beyond.analysis import PortraitAnalysis
from lymphlib.portraits.beyond.explorer.aliases import other_names
from lymphlib.portraits.beyond.groups import MOST_GROUPS
from lymphlib.portraits.beyond.spot_tables import ranked_genes
from lymphlib.portraits.enrichment import GeneSets, enrich, enriched
from lymphlib.stats.alignment import align_to
from lymphlib.style import EXPRESSION_COLOURS, number

MOST_VALUES = 12_500_000  # 5,000 portraits of 50 × 50, which make a page of 17 MB.
MOST_SETS = 8
STEPS = 127  # A node is stored in one signed byte.


@dataclass(frozen=True, repr=False)
class Explorer:
    """What `explore` made. It shows itself in a notebook; `html` fits into any page."""

    html: str

    @property
    def page(self) -> str:
        """A whole page, which opens in any browser. It holds the samples' names and portraits."""
        return Template(_asset("page.html")).substitute(explorer=self.html)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `page` to a file."""
        write_files({Path(path): self.page.encode()}, overwrite=True)

    def __repr__(self) -> str:
        return "A portrait explorer. Show it in a notebook, or `save` it as a page."

    def _repr_html_(self) -> str:
        return self.html


def explore(
    analysis: PortraitAnalysis,
    *,
    gene_sets: GeneSets | None = None,
    symbols: pd.Series | None = None,
    groups: pd.Series | pd.DataFrame | None = None,
) -> Explorer:
    """Browse an analysis: choose a patient or a subtype, then a spot, and see what its genes do.

    It is for research and teaching, not for treating patients. Portraits are stored in 255 steps.
    A page has room for 5,000 of 50 × 50; of more, it shows the first 5,000 and says so.

    Parameters
    ----------
    analysis
        From ``lymphlib.portraits.analyse``.
    gene_sets
        Genes by set. A spot lists its best eight with q below 0.05, as a report does.
    symbols
        The symbol of each probe, where the map holds probes.
    groups
        Further labels of the samples, such as the diagnosis, each with up to 50 groups.
        Every group gets a mean portrait.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> noise = np.random.default_rng(0).normal(size=(30, 120))
    >>> X = pd.DataFrame(3 * np.kron(np.eye(3), np.ones((10, 40))) + noise)
    >>> ll.portraits.explore(ll.portraits.analyse(X, size=5), gene_sets={"first forty": range(40)})
    A portrait explorer. Show it in a notebook, or `save` it as a page.
    """
    if not isinstance(analysis, PortraitAnalysis):
        raise InputError(f"Give the result of `analyse`, not a {type(analysis).__name__}.")
    n_samples, n_nodes = analysis.portraits.shape
    n_shown = min(n_samples, MOST_VALUES // n_nodes)
    left_out = (
        f"One page has room for the first {n_shown:,} of these {n_samples:,} patients. "
        "The means are of all of them."
    )
    nodes = analysis.map.som.nodes_
    names = _gene_names(nodes.index, symbols)
    sets = {} if gene_sets is None else _enriched_sets(analysis, gene_sets, symbols, names)
    colours = mpl.colormaps[EXPRESSION_COLOURS](np.linspace(0, 1, 101))
    data = {
        "size": analysis.map.som.size_,
        "colours": [to_hex(colour) for colour in colours],
        "portraits": _portraits(analysis, _labels(analysis, groups), n_shown),
        "leftOut": left_out if n_shown < n_samples else "",
        "spots": [spot | sets.get(spot["letter"], {}) for spot in _spots(analysis, names)],
        "genes": names.map(str).tolist(),
        "probes": None if symbols is None else nodes.index.map(str).tolist(),
        "otherNames": list(other_names(names.map(str)).items()),
        "geneNodes": nodes.tolist(),
    }
    # Without a "<", no name can close the script element that holds the data.
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    assets = {"style": "explorer.css", "search": "explorer_search.js", "script": "explorer.js"}
    parts = {part: _asset(name) for part, name in assets.items()}
    return Explorer(Template(_asset("explorer.html")).substitute(parts, data=text))


def _asset(name: str) -> str:
    return (files("lymphlib.portraits.beyond.explorer") / name).read_text(encoding="utf-8")


def _gene_names(features: pd.Index, symbols: pd.Series | None) -> pd.Series:
    """Each feature's symbol, or its own name where it has none."""
    own = features.to_series().astype(object)
    if symbols is None:
        return own
    require_unique(symbols.index, "probes", "Give each probe one symbol.")
    named = symbols.reindex(features).astype(object)
    if named.isna().all():
        raise InputError(f"`symbols` must be indexed by the map's probes: {name_some(features)}.")
    return named.where(named.notna(), own)


def _labels(analysis: PortraitAnalysis, groups: pd.Series | pd.DataFrame | None) -> list[pd.Series]:
    subtypes = analysis.samples["subtype"].map("Subtype {}".format, na_action="ignore")
    given = [each for _, each in groups.items()] if isinstance(groups, pd.DataFrame) else [groups]
    aligned = [align_to(subtypes.index, each, "groups") for each in given if each is not None]
    for label in aligned:
        if label.nunique() > MOST_GROUPS:
            raise InputError(
                f"{label.name} has {label.nunique()} values. Cut it into a few groups."
            )
    return [*aligned, subtypes]


def _portraits(
    analysis: PortraitAnalysis, labels: list[pd.Series], n_shown: int
) -> list[dict[str, Any]]:
    """The entries of the menu: the groups' means, then the patients."""
    values, profiles = analysis.portraits, analysis.spots.profiles
    entries = []
    for label in labels:
        section = f"Means by {'group' if label.name is None else label.name}"
        for group, members in values.groupby(label, observed=True):
            about = {"section": section, "name": f"{group} (mean of {len(members):,})"}
            entries.append(about | _pixels(members.mean(), profiles.loc[members.index].mean()))
    for row, sample in enumerate(values.index[:n_shown]):
        notes = [str(label.iloc[row]) for label in labels if pd.notna(label.iloc[row])]
        notes += ["outlier"] if analysis.samples["outlier"].iloc[row] else []
        name = f"{sample} ({', '.join(notes)})" if notes else str(sample)
        about = {"section": "Patients", "name": name}
        entries.append(about | _pixels(values.iloc[row], profiles.iloc[row]))
    return entries


def _pixels(portrait: pd.Series, profile: pd.Series) -> dict[str, Any]:
    """A portrait in bytes, saturating where `plot_portrait` does, and the level of each spot."""
    values = portrait.to_numpy()
    limit = float(np.quantile(np.abs(values), 0.99)) or 1.0
    steps = np.round(STEPS * np.clip(values / limit, -1, 1)).astype(np.int8)
    return {
        "limit": limit,
        "pixels": base64.b64encode(steps.tobytes()).decode(),
        "levels": [round(float(level), 2) for level in profile],
    }


def _spots(analysis: PortraitAnalysis, names: pd.Series) -> list[dict[str, Any]]:
    """Each spot's place and its genes, those that follow its profile best first."""
    spots = analysis.spots
    return [
        {
            "letter": letter,
            "nodes": np.flatnonzero(spots.nodes == letter).tolist(),
            "shown": f"{spots.shown[letter].sum():,} of {len(spots.shown):,}",
            "genes": names.loc[ranked["gene"]].map(str).unique().tolist(),
        }
        for letter, ranked in ranked_genes(analysis).groupby("spot", sort=False)
    ]


def _enriched_sets(
    analysis: PortraitAnalysis, gene_sets: GeneSets, symbols: pd.Series | None, names: pd.Series
) -> dict[str, dict[str, Any]]:
    modules = analysis.spots.genes
    table = enrich(modules, gene_sets, names.index, symbols=symbols)
    best = enriched(table).groupby("spot").head(MOST_SETS)
    found: dict[str, dict[str, Any]] = {letter: {"sets": []} for letter in modules}
    for row in best.itertuples():
        inside = (names if symbols is None else symbols).reindex(modules[row.spot])
        members = inside[inside.isin(list(gene_sets[row.gene_set]))].map(str).unique()
        found[row.spot]["sets"].append(
            {
                "name": str(row.gene_set),
                "genes": members.tolist(),
                "expected": f"{row.expected:.1f}",
                "q": number(row.q),
            }
        )
    return found
