"""A trained map with all that new samples need, and the file that stores it.

The file is a NumPy ``.npz`` archive of plain arrays and a JSON header. Version 2 added each
subtype's `reach`, the optional `axes`, the header's `tested`, and maps with no subtypes. It may
also hold `correlations`, which earlier releases neither wrote nor need.
"""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lymphlib.errors import InputError
from lymphlib.files import write_files
from lymphlib.portraits.beyond.centroids import REACH, BoundedCentroids
from lymphlib.portraits.normalisation import Normaliser
from lymphlib.portraits.outliers import Screen
from lymphlib.portraits.som import SOM
from lymphlib.stats.result import Result

FORMAT = "lymphlib portrait map"
VERSION = 2
MOST_BYTES = 10**9  # Unpacked. A map of 200 × 200 nodes with 20 subtypes takes a third of that.


@dataclass(frozen=True, repr=False, eq=False)
class PortraitMap(Result):
    """A frozen map. Hand it to `analyse` as `on`, to portray and subtype new samples.

    It holds figures per gene, node and subtype, and no sample's name or expression.

    Attributes
    ----------
    normaliser : Normaliser
    som : SOM
    spot_nodes : Series
        The spot letter of each node.
    centroids : BoundedCentroids or None
        The subtypes' mean portraits, if there are subtypes.
    screen : Screen
        The test for outliers.
    n_samples : int
        The size of the training cohort.
    tested : bool
        Whether the data chose the subtypes, by `discover_subtypes`. If not, they were forced.
    correlations : Series or None
        How well each gene of a spot followed it in the training cohort, if the map recorded that.
    """

    normaliser: Normaliser
    som: SOM
    spot_nodes: pd.Series
    centroids: BoundedCentroids | None
    screen: Screen
    n_samples: int
    tested: bool = False
    correlations: pd.Series | None = None

    @property
    def subtypes(self) -> list[str]:
        """The subtypes' names."""
        return [] if self.centroids is None else self.centroids.means.index.tolist()

    def heading(self) -> str:
        return f"A {self.som.size_} × {self.som.size_} map of {len(self.som.nodes_):,} genes"

    def summary(self) -> pd.DataFrame:
        counts = {"spots": self.spot_nodes.nunique(), "subtypes": len(self.subtypes)}
        return pd.Series(counts).to_frame("number")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the map, whole or not at all."""
        write_files({Path(path): self.to_bytes()}, overwrite=True)

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        genes = self.normaliser.means_.index
        header = {
            "format": FORMAT,
            "version": VERSION,
            "genes": [gene if isinstance(gene, int) else str(gene) for gene in genes],
            "normaliser": {k: bool(v) for k, v in self.normaliser.get_params().items()},
            "size": self.som.size_,
            "sigma": self.som.sigma_,
            "subtypes": self.subtypes,
            "tested": self.tested,
            "contrast": self.screen.contrast,
            "limit": self.screen.limit,
            "samples": self.n_samples,
        }
        arrays: dict[str, Any] = {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            "quantiles": self.normaliser.quantiles_,
            "means": self.normaliser.means_.to_numpy(),
            "nodes": self.som.nodes_.reindex(genes, fill_value=-1).to_numpy(),
            "spot_nodes": self.spot_nodes.fillna("").to_numpy(dtype=str),
            "medians": self.screen.genes["median"].to_numpy(),
            "spreads": self.screen.genes["spread"].to_numpy(),
            "rare_spots": self.screen.genes["spot"].to_numpy(dtype=str),
        }
        if self.centroids is not None:
            arrays["centroids"] = self.centroids.means.to_numpy()
            arrays["rounds"], arrays["reach"] = self.centroids.rounds, self.centroids.reach
            if self.centroids.axes is not None:
                arrays["axes"] = self.centroids.axes
        if self.correlations is not None:
            arrays["correlations"] = self.correlations.reindex(genes).to_numpy()
        file = BytesIO()
        np.savez_compressed(file, **arrays)
        return file.getvalue()


def load_map(path: str | os.PathLike[str]) -> PortraitMap:
    """Read what `PortraitMap.save` wrote, in this or any earlier version. Nothing is unpickled."""
    # The last two are how zipfile answers a damaged mark of compression or encryption.
    broken = (EOFError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError)
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            sizes = [part.file_size for part in zipfile.ZipFile(file).infolist()]
            _require(sum(sizes) <= MOST_BYTES)
            arrays = dict(archive)
        header = json.loads(arrays["header"].tobytes())
        _require(header["format"] == FORMAT and header["version"] >= 1)
        if header["version"] <= VERSION:
            _check(header, arrays)
            return _read(header, arrays)
    except OSError as error:
        raise InputError(f"The map {path} can't be read: {error.strerror}.") from error
    except (*broken, AttributeError, KeyError, MemoryError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a saved portrait map, or is damaged.") from error
    raise InputError(
        f"{path} is a version {header['version']} map, and this lymphlib reads up to version "
        f"{VERSION}. Upgrade lymphlib."
    )


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("The parts of the map don't fit together.")


def _check(header: dict, arrays: Mapping[str, np.ndarray]) -> None:
    """An archive can be sound and its contents not, and they would give wrong subtypes."""
    n_genes, n_nodes, k = len(header["genes"]), header["size"] ** 2, len(header["subtypes"])
    _require(len(set(header["genes"])) == n_genes and len(set(header["subtypes"])) == k)
    _require(header["size"] >= 2 and isinstance(header["size"], int) and header["samples"] >= 2)
    _require(0 < header["sigma"] < np.inf and 0 < header["limit"] < np.inf)
    _require(0 <= header["contrast"] < np.inf)
    for name in ["quantiles", "means", "nodes", "medians", "spreads"]:
        _require(arrays[name].shape == (n_genes,) and np.isfinite(arrays[name]).all())
    for name, length in [("rare_spots", n_genes), ("spot_nodes", n_nodes)]:
        _require(arrays[name].shape == (length,) and arrays[name].dtype.kind == "U")
    nodes = arrays["nodes"]
    _require(nodes.dtype.kind == "i" and nodes.min() >= -1 and 0 <= nodes.max() < n_nodes)
    _require((arrays["spreads"] > 0).all() and (np.diff(arrays["quantiles"]) >= -1e-9).all())
    _require((arrays["spot_nodes"] != "").any() and (k > 0) == ("centroids" in arrays))
    if k:
        means, rounds = arrays["centroids"], arrays["rounds"]
        _require(means.shape == rounds.shape[1:] == (k, n_nodes) and len(rounds))
        _require(np.isfinite(means).all() and not np.isinf(rounds).any())
        if header["version"] == 1:
            _require(np.isfinite(rounds).all())
        else:
            _require(arrays["reach"].shape == (k,) and (arrays["reach"] >= 0).all())
    if "axes" in arrays:
        axes = arrays["axes"]
        _require(axes.ndim == 2 and len(axes) == n_nodes and axes.any() and np.isfinite(axes).all())


def _read(header: dict, arrays: Mapping[str, np.ndarray]) -> PortraitMap:
    genes, grid = pd.Index(header["genes"]), pd.RangeIndex(header["size"] ** 2, name="node")
    normaliser = Normaliser(**header["normaliser"])
    normaliser.quantiles_ = arrays["quantiles"]
    normaliser.means_ = pd.Series(arrays["means"], genes)
    nodes = pd.Series(arrays["nodes"], genes)
    som = SOM.from_nodes(nodes[nodes >= 0], size=header["size"], sigma=header["sigma"])
    letters = pd.Series(arrays["spot_nodes"], grid, name="spot")
    usual = {"median": arrays["medians"], "spread": arrays["spreads"], "spot": arrays["rare_spots"]}
    screen = Screen(pd.DataFrame(usual, genes), header["contrast"], header["limit"])
    centroids = None
    if header["subtypes"]:
        means, rounds = arrays["centroids"], arrays["rounds"]
        if header["version"] == 1:
            reach = _reach_from_bootstrap(means, rounds, header["samples"])
        else:
            reach = arrays["reach"]
        names = pd.Index(header["subtypes"], name="subtype")
        centroids = BoundedCentroids(
            pd.DataFrame(means, names, grid), rounds, reach, arrays.get("axes")
        )
    spot_nodes, tested = letters.where(letters != ""), header.get("tested", False)
    r = pd.Series(arrays["correlations"], genes, float) if "correlations" in arrays else None
    return PortraitMap(normaliser, som, spot_nodes, centroids, screen, header["samples"], tested, r)


def _reach_from_bootstrap(means: np.ndarray, rounds: np.ndarray, n_samples: int) -> np.ndarray:
    """Version 1 stored no reach, but a mean of m members moves by 1 / √m of their spread."""
    # The portraits were centred, so the subtypes' sizes are the weights that make the means cancel.
    equations = np.vstack([means.T, np.ones(len(means))])
    sizes = np.linalg.lstsq(equations, np.append(np.zeros(means.shape[1]), n_samples))[0].clip(1)
    variances = sizes * ((rounds - means) ** 2).sum(axis=2).mean(axis=0)
    spreads = np.sqrt(np.maximum(variances, np.average(variances, weights=sizes)))
    return REACH * spreads * (1 + np.sqrt(2 / len(rounds)))  # Two standard errors to spare.
