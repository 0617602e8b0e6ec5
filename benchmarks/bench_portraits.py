"""The SOM, consensus clustering and enrichment, against their peers and at ten times the size."""

import contextlib
import io
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks.harness import Race, Scaling, Timing, measure, measure_r
from benchmarks.subtype_rates import discovery, real_cohorts
from lymphlib.datasets import load_rosenwald
from lymphlib.portraits import (
    SOM,
    PortraitAnalysis,
    analyse,
    consensus_cluster,
    discover_subtypes,
    enrich,
    gsz,
    map_errors,
)

SIZE, EPOCHS, SIGMA = 50, 12, 3.5
# A map is as good as a peer's while its errors are at most so many times the peer's.
MARGINS = pd.Series({"quantisation": 1.05, "topographic": 1.25})


def races() -> Iterator[Race]:
    X = load_rosenwald().expression
    X = X - X.mean()
    yield _xpysom_race()
    yield from _slower_som_races(X, "Rosenwald, 7,399 × 240")
    yield _consensus_race(SOM().fit_transform(X))
    yield _enrichment_race()


def scaling() -> Iterator[Scaling]:
    def pair(step: str, call: Callable[[Any], Any], cases: dict[str, Any]) -> Scaling:
        (small, first), (large, second) = cases.items()
        return Scaling(
            step, small, measure(lambda: call(first)), large, measure(lambda: call(second))
        )

    usual = {"22,000 × 220": _cohort(220, 22_000)}
    yield pair("SOM", SOM().fit_transform, usual | {"220,000 × 220": _cohort(220, 220_000)})
    more_samples = usual | {"22,000 × 2,200": _cohort(2_200, 22_000)}
    yield pair("SOM", SOM().fit_transform, more_samples)
    portraits = {f"{len(X):,} samples": SOM().fit_transform(X) for X in more_samples.values()}
    yield pair("Consensus, 100 resamples", partial(consensus_cluster, n_resamples=100), portraits)
    yield pair("GSZ, 5,000 sets", partial(gsz, gene_sets=_gene_sets(22_000, 5_000)), more_samples)
    del more_samples, portraits
    yield pair(
        "Whole portrait analysis", analyse, usual | {"60,000 × 2,000": _cohort(2_000, 60_000)}
    )
    planted = {f"22,000 × {n:,}": _with_subtypes(n, 22_000) for n in (240, 2_400)}
    subtypes = pair("Subtypes, with their null and 20 refits", discover_subtypes, planted)
    if not (subtypes.usual.output.n_subtypes and subtypes.large.output.n_subtypes):
        raise RuntimeError("The planted subtypes were missed, so no refit was timed.")
    yield subtypes


def _cohort(n_samples: int, n_genes: int) -> pd.DataFrame:
    """Simulated and centred: twenty factors of falling strength, and noise."""
    rng = np.random.default_rng(0)
    loadings = rng.standard_t(5, (20, n_genes)) * 0.3 / np.sqrt(np.arange(1, 21))[:, None]
    values = rng.normal(size=(n_samples, 20)) @ loadings
    for row in values:
        row += rng.normal(0, 0.4, n_genes)
    values -= values.mean(axis=0)
    return pd.DataFrame(values, columns=[f"G{i}" for i in range(n_genes)])


def _with_subtypes(n_samples: int, n_genes: int) -> PortraitAnalysis:
    """Four groups, each higher in 500 genes of its own."""
    X = _cohort(n_samples, n_genes)
    X += 2 * (np.arange(n_samples)[:, None] % 4 == np.arange(n_genes) // 500)
    return analyse(X, n_subtypes=None)


def _gene_sets(n_genes: int, n_sets: int) -> dict[str, list[str]]:
    rng = np.random.default_rng(1)
    sizes = rng.lognormal(3.8, 1, n_sets).clip(10, 2_000).astype(int)
    draws = (rng.permutation(n_genes)[:size] for size in sizes)
    return {f"S{i}": [f"G{gene}" for gene in draw] for i, draw in enumerate(draws)}


def _xpysom_race() -> Race:
    """Geometric means over the real cohorts, each with the genes and the grid of the command."""
    rows = []
    for _, table, _ in real_cohorts():
        found = discovery(table, resamples=1)
        X, size = found.expression[found.map.som.nodes_.index], found.map.som.size_
        ours = measure(partial(SOM(size).fit_transform, X), trace_memory=False)
        theirs = _xpysom(np.ascontiguousarray(X.to_numpy().T), size)
        # One torn gene is added to both sides, as a map may have none.
        mine, other = (
            map_errors(X, p) + np.array([0, 1 / X.shape[1]]) for p in (ours.output, theirs.output.T)
        )
        rows.append({"ours": ours.seconds, "theirs": theirs.seconds, **(mine / other)})
    figures = pd.DataFrame(rows)
    means = figures.apply(gmean)
    quality = "; ".join(
        f"our {error} error is {means[error]:.2f} times its "
        f"({figures[error].min():.2f} to {figures[error].max():.2f})"
        for error in MARGINS.index
    )
    ours, theirs = (Timing(means[side], float("nan")) for side in ["ours", "theirs"])
    about = f"Geometric means over {len(rows)} real cohorts"
    as_good = bool((means[MARGINS.index] <= MARGINS).all())
    return Race("SOM", about, "XPySom, 12 epochs", 10, ours, theirs, quality, as_good)


def _slower_som_races(X: pd.DataFrame, name: str) -> Iterator[Race]:
    """Peers end at our neighbourhood's width, which trades one error against the other."""
    genes = np.ascontiguousarray(X.to_numpy().T)
    ours = measure(lambda: SOM().fit_transform(X))
    mine = map_errors(X, ours.output)
    for peer, run in [
        ("kohonen, batch, 12 epochs", _kohonen),
        ("MiniSom, 1 epoch of 12", _minisom),
    ]:
        theirs = run(genes)
        other = map_errors(X, theirs.output.T)
        quality = "; ".join(
            f"{error} error {mine[error]:.3g} against {other[error]:.3g}" for error in mine.index
        )
        as_good = bool((mine <= MARGINS * other).all())
        yield Race("SOM, 50 × 50", name, peer, 10, ours, theirs, quality, as_good)


def _xpysom(genes: np.ndarray, size: int) -> Timing:
    with contextlib.redirect_stdout(io.StringIO()):  # It announces that it has no GPU.
        from xpysom import XPySom

    def train() -> np.ndarray:
        # Its Gaussian has half the width that it is given, and its last epoch stops a step short
        # of `sigmaN`: at 3.4 nodes of 50.
        som = XPySom(size, size, genes.shape[1], sigmaN=6 * size / SIZE, random_seed=0, xp=np)
        som.train(genes, EPOCHS)
        return som.get_weights().reshape(size**2, -1)

    return measure(train, trace_memory=False)


def _minisom(genes: np.ndarray) -> Timing:
    """One epoch only: all twelve take minutes."""
    from minisom import MiniSom

    def train() -> np.ndarray:
        # Its width falls to a third of the first.
        som = MiniSom(SIZE, SIZE, genes.shape[1], sigma=3 * SIGMA, random_seed=0)
        som.train(genes, len(genes), random_order=True)
        return som.get_weights().reshape(SIZE**2, -1)

    return measure(train, trace_memory=False)


def _kohonen(genes: np.ndarray) -> Timing:
    grid = f'somgrid({SIZE}, {SIZE}, neighbourhood.fct = "gaussian")'
    call = f'som(x, {grid}, {EPOCHS}, radius = c({SIZE / 4}, {SIGMA}), mode = "pbatch")'
    return _in_r("kohonen", genes, call, "t(result$codes[[1]])", SIZE**2)


def _in_r(package: str, values: np.ndarray, call: str, output: str, n_rows: int) -> Timing:
    """Time `call` on the matrix `x`, and bring back `output`, which R writes column by column."""
    with tempfile.TemporaryDirectory() as folder:
        given, taken = Path(folder) / "given", Path(folder) / "taken"
        values.T.tofile(given)
        setup = f"""library({package}); pdf(NULL); set.seed(0)
            x <- matrix(readBin("{given.as_posix()}", "double", {values.size}), {len(values)})"""
        finish = f'writeBin(as.vector({output}), "{taken.as_posix()}")'
        timing = measure_r(setup, f"result <- {call}", finish)
        return Timing(timing.seconds, timing.megabytes, np.fromfile(taken).reshape(n_rows, -1))


def _consensus_race(portraits: pd.DataFrame) -> Race:
    ours = measure(lambda: consensus_cluster(portraits))
    call = "ConsensusClusterPlus(x, maxK = 6, reps = 1000, seed = 1)"
    output = "sapply(2:6, function(k) result[[k]]$consensusMatrix)"
    theirs = _in_r("ConsensusClusterPlus", portraits.to_numpy().T, call, output, 5)
    matrices = np.reshape(list(ours.output.matrices.values()), (5, -1))
    reseeded = consensus_cluster(portraits, random_state=1).matrices.values()
    gap, chance = (
        np.abs(matrices - np.reshape(m, (5, -1))).mean() for m in (theirs.output, list(reseeded))
    )
    quality = (
        f"consensus differs by {gap:.3f} on average; between two of our seeds, by {chance:.3f}"
    )
    step, size = "Consensus, 1,000 resamples, k = 2 to 6", "Rosenwald's portraits, 240 × 2,500"
    return Race(step, size, "ConsensusClusterPlus", 10, ours, theirs, quality, gap < 1.5 * chance)


def _enrichment_race() -> Race:
    """We compute the GSZ profiles too; the peer only the enrichment."""
    import gseapy

    X, sets = _cohort(221, 13_000), _gene_sets(13_000, 5_000)
    genes = list(X.columns)
    spots = {f"spot {i}": genes[200 * i : 200 * i + 150] + sets[f"S{i}"][:50] for i in range(25)}

    def peer() -> pd.Series:
        tables = {
            spot: gseapy.enrich(members, sets, background=genes, outdir=None).results
            for spot, members in spots.items()
        }
        return pd.concat({spot: t.set_index("Term")["P-value"] for spot, t in tables.items()})

    ours, theirs = (
        measure(lambda: (enrich(spots, sets, genes), gsz(X, sets))),
        measure(peer, trace_memory=False),
    )
    p = ours.output[0].set_index(["spot", "gene_set"])["p"]
    gap = np.abs(p[theirs.output.index] / theirs.output - 1).max()
    quality = f"P values agree to a relative {gap:.0e}"
    size = "simulated: 5,000 sets, 25 spots, 221 samples"
    return Race("Enrichment and GSZ", size, "gseapy", 10, ours, theirs, quality, gap < 1e-6)
