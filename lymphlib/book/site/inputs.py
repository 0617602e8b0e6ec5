"""What a notebook's result depends on: its data, and a digest that tells when anything changed."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from lymphlib.book.ledger.claims import Claim
from lymphlib.book.project import LIBRARY
from lymphlib.book.site.contents import data_files
from lymphlib.book.site.notebooks import Notebook
from lymphlib.datasets.registry import fetch_all, sources
from lymphlib.errors import LymphlibError

NUMERICAL_PACKAGES = ["numpy", "scipy", "pandas", "scikit-learn", "lifelines", "matplotlib"]
# No notebook runs the commands or the site's own code, and only a few run the workflows.
NOT_SHARED = ("cli/", "book/site/", "book/_sources/", "workflows/")


@dataclass
class Data:
    """The registered `files` that are here, a digest of each GEO `series`, and what is `lacking`.

    `lacking` gives the reason for each file or series that could not be had.
    """

    files: dict[str, Path] = field(default_factory=dict)
    series: dict[str, str] = field(default_factory=dict)
    lacking: dict[str, str] = field(default_factory=dict)

    def why_not(self, notebook: Notebook) -> str:
        """Why this notebook can't run, or nothing if it can."""
        names = [name for name in notebook.needs + notebook.geo if name in self.lacking]
        return self.lacking[names[0]] if names else ""


def gather_data(notebooks: list[Notebook]) -> Data:
    """Fetch all that the notebooks declare."""
    data = Data()
    names = sorted({name for notebook in notebooks for name in notebook.needs})
    for name, outcome in fetch_all(names).items():
        if isinstance(outcome, Path):
            data.files[name] = outcome
        else:
            data.lacking[name] = str(outcome)
    for name in sorted({name for notebook in notebooks for name in notebook.geo}):
        try:
            users = [notebook for notebook in notebooks if name in notebook.geo]
            data.series[name] = _series_digest(name, users)
        except LymphlibError as error:
            data.lacking[name] = str(error)
    return data


def _series_digest(name: str, users: list[Notebook]) -> str:
    """Download a series into the cache. GEO has no checksums, so we digest what we read."""
    from lymphlib.datasets.geo import load_geo, load_series

    # Only `load_geo` reads the array's annotation from GEO too.
    needs_annotation = any("load_geo" in repr(notebook.content) for notebook in users)
    cohort = load_geo(name) if needs_annotation else load_series(name)
    labels = cohort.samples.to_csv() + cohort.features.to_csv()
    return _hash([cohort.expression.to_numpy().tobytes(), labels.encode()])


@cache
def library_digest(folder: str = "", without: tuple[str, ...] = ()) -> str:
    """Changes with any file of the library under `folder`, but those in the folders `without`."""
    files = {path.relative_to(LIBRARY).as_posix(): path for path in (LIBRARY / folder).rglob("*")}
    names = [name for name in files if "__pycache__" not in name and not name.startswith(without)]
    return _hash(files[name].read_bytes() for name in sorted(names) if files[name].is_file())


def shared_digest(root: Path) -> str:
    """What every notebook depends on: the methods, the numerical packages, the printed tables."""
    versions = [version(name) for name in NUMERICAL_PACKAGES]
    tables = [path.read_bytes() for path in data_files(root) if path.suffix == ".tsv"]
    return _hash([repr((versions, library_digest(without=NOT_SHARED))).encode(), *tables])


def notebook_digest(notebook: Notebook, claims: list[Claim], data: Data, shared: str) -> str:
    """Changes with the notebook's text, its claims, its data, or the code that it runs."""
    text = repr(notebook.content)
    workflows = library_digest("workflows") if "workflows" in text else ""
    # Pins are left out: every build compares them afresh, and no output depends on them.
    used = [
        replace(claim, pin=None)
        for claim in claims
        if claim.page == notebook.name or (claim.paper in text and claim.name in text)
    ]
    files = [sources()[name].sha256 for name in notebook.needs if name in sources()]
    series = [data.series.get(name) for name in notebook.geo]
    return _hash([repr((shared, workflows, text, used, files, series)).encode()])


def _hash(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
