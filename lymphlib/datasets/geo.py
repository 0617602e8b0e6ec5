"""Any expression series of NCBI's Gene Expression Omnibus (GEO), on request."""

import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import pandas as pd

from lymphlib.datasets.cohort import Cohort
from lymphlib.datasets.download import NotOnServer, download
from lymphlib.datasets.registry import cache_folder, cached_if_sound, fetch, in_mirror, sources
from lymphlib.errors import DataUnavailable, InputError, name_some
from lymphlib.io import read_annotation, read_series_matrix
from lymphlib.io.tables.text import FilePath

GEO = "https://ftp.ncbi.nlm.nih.gov/geo"
GEO_QUERY = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
SERIES = re.compile(r"GSE\d+(-GPL\d+)?", re.I)
PLATFORM = re.compile(r"GPL\d+", re.I)

Content = TypeVar("Content")


def load_geo(series: FilePath, platform: FilePath | None = None) -> Cohort:
    """A GEO series: samples × probes, on the scale on which it was deposited.

    `samples` has a column of text per characteristic. `features` has `symbol`, missing where a
    probe has no gene or several, and `symbols`, which lists them all as ``A /// B``.
    Files are looked for in ``LYMPHLIB_MIRROR`` and in the cache before they are downloaded.

    Parameters
    ----------
    series
        An accession such as ``"GSE4475"``, or the path of a series matrix. A series that used
        several arrays has a matrix for each, named as in ``"GSE14520-GPL571"``.
    platform
        The array's annotation: an accession such as ``"GPL96"``, or the path of a file.
        By default, GEO's annotation of the series' own array, or else the submitter's.
    """
    cohort = load_series(series)
    probes = cohort.expression.columns
    platform = platform or _platform_of(cohort.samples, cohort.name)
    symbols = load_platform(platform, list(probes)).reindex(probes)
    single = symbols.mask(symbols.str.contains("///", na=False))
    return replace(cohort, features=pd.DataFrame({"symbol": single, "symbols": symbols}))


def load_series(series: FilePath) -> Cohort:
    """A series as `load_geo` gives it, but without its array's annotation."""
    if isinstance(series, str) and SERIES.fullmatch(series.strip()):
        name = series.strip().upper()
        expression, samples = _series(name)
    else:
        name = Path(series).name.partition("_series_matrix")[0]
        expression, samples = read_series_matrix(series)
    return Cohort(name, expression, samples, pd.DataFrame(index=expression.columns))


def _series(accession: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    folder = f"{_folder('series', accession.partition('-')[0])}/matrix/"
    name = f"{accession}_series_matrix.txt.gz"
    try:
        return _read(folder + name, name, read_series_matrix)
    except NotOnServer as error:
        matrices = _matrices_in(folder)
        if not matrices:
            raise
        raise DataUnavailable(
            f"GEO has no matrix for {accession}, but one for each array of the series. "
            f"Name one of these: {name_some(matrices, 20)}."
        ) from error


def _matrices_in(folder: str) -> list[str]:
    """The series matrices that GEO's page of a folder links to."""
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch) / "GEO's list of matrices"
        try:
            download(folder, listing)
        except NotOnServer:
            return []
        page = listing.read_text(encoding="utf-8", errors="replace")
    return sorted(set(re.findall(r"(GSE\d+(?:-GPL\d+)?)_series_matrix", page)))


def _platform_of(samples: pd.DataFrame, name: str) -> str:
    named = list(samples["platform"].dropna().unique()) if "platform" in samples else []
    if len(named) != 1 or not PLATFORM.fullmatch(named[0]):
        raise InputError(
            f"{name} names no single array ({name_some(named) or 'none'}). Give `platform`."
        )
    return named[0]


def load_platform(platform: FilePath, probes: list[str] | None = None) -> pd.Series:
    """Gene symbols by probe, for an accession such as ``"GPL96"`` or from a file."""
    if not (isinstance(platform, str) and PLATFORM.fullmatch(platform)):
        return read_annotation(platform, probes)
    platform = platform.upper()
    if (registered := f"{platform}.txt.gz") in sources():
        return read_annotation(fetch(registered), probes)
    read = partial(read_annotation, ids=probes)
    curated, submitted = f"{platform}.annot.gz", f"{platform}.soft"
    if _on_this_computer(curated) or not _on_this_computer(submitted):
        # GEO annotates only some arrays itself. For the others, there is the submitter's table.
        with suppress(NotOnServer):
            return _read(f"{_folder('platforms', platform)}/annot/{curated}", curated, read)
    return _read(f"{GEO_QUERY}?targ=self&acc={platform}&form=text&view=full", submitted, read)


def _folder(kind: str, accession: str) -> str:
    """GEO files its records by the thousand: GSE4475 lies in GSE4nnn, and GPL96 in GPLnnn."""
    thousand = re.sub(r"\d{1,3}$", "nnn", accession)
    return f"{GEO}/{kind}/{thousand}/{accession}"


def _on_this_computer(name: str) -> Path | None:
    cached = cache_folder() / name
    return in_mirror(name) or (cached if cached.is_file() else None)


def _read(url: str, name: str, reader: Callable[[Path], Content]) -> Content:
    """GEO publishes no checksums, so a download stays in the cache only if it can be read."""
    if name in sources():
        return reader(fetch(name))
    if path := _on_this_computer(name):
        return reader(path)
    with cached_if_sound(url, name) as draft:
        return reader(draft)
