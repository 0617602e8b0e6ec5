"""Differential genes by the moderated t test, against limma and voom."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import Race, Scaling, Timing, measure, measure_r
from lymphlib.datasets import fetch
from lymphlib.stats.moderated import moderated_t_test


def simulate(n_samples: int, n_genes: int, n_groups: int) -> tuple[pd.DataFrame, np.ndarray]:
    rng = np.random.default_rng(0)
    labels = np.arange(n_samples) % n_groups
    values = rng.normal(8, np.sqrt(4 / rng.chisquare(4, n_genes)), (n_samples, n_genes))
    values[labels == 0, :500] += 1
    return pd.DataFrame(values, columns=[f"G{gene}" for gene in range(n_genes)]), labels


def limma(X: pd.DataFrame, n_groups: int) -> tuple[Timing, np.ndarray]:
    """Its best of three runs, and its P values. The groups are of equal size."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder, "values").as_posix(), Path(folder, "p").as_posix()
        X.to_numpy().tofile(given)
        setup = f"""
            library(limma)
            values <- matrix(readBin("{given}", "double", {X.size}), {X.shape[1]})
            rownames(values) <- paste0("G", seq_len(nrow(values)))
            k <- {n_groups}
            design <- model.matrix(~ 0 + factor((seq_len(ncol(values)) - 1) %% k))
            contrasts <- (k * diag(k) - 1) / (k - 1)
            if (k == 2) contrasts <- contrasts[, 1, drop = FALSE]  # The other mirrors it.
        """
        timed = """
            fit <- eBayes(contrasts.fit(lmFit(values, design), contrasts))
            tables <- lapply(seq_len(ncol(contrasts)),
                             function(i) topTable(fit, i, number = Inf, sort.by = "none"))
        """
        finish = f'writeBin(as.vector(fit$p.value), "{found}")'
        runs = [measure_r(setup, timed, finish) for _ in range(3)]
        return min(runs, key=lambda run: run.seconds), np.fromfile(found)


def simulate_counts(n_pairs: int, n_genes: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Counts of pairs, and the samples' `group`, `patient`, `purity` and `quality`."""
    rng, turn = np.random.default_rng(0), np.arange(2 * n_pairs)
    samples = pd.DataFrame({"group": turn % 2, "patient": [f"P{n}" for n in turn // 2]})
    samples[["purity", "quality"]] = rng.random((len(turn), 2))
    means = rng.lognormal(4, 2, n_genes) * rng.lognormal(0, 0.4, (n_pairs, n_genes))[turn // 2]
    means *= rng.uniform(0.5, 2, (len(turn), 1))
    means[1::2, :500] *= 2
    counts = rng.poisson(means * rng.gamma(10, 0.1, means.shape))
    return pd.DataFrame(counts, dtype=float).add_prefix("G"), samples


def our_voom(counts: pd.DataFrame, samples: pd.DataFrame) -> pd.DataFrame:
    model = {"patients": samples["patient"], "covariates": samples.iloc[:, 2:]}
    return moderated_t_test(counts, samples["group"], method="voom", **model)


def their_voom(counts: pd.DataFrame, samples: pd.DataFrame) -> tuple[Timing, np.ndarray]:
    """The better of two runs from the filter to the table, and its P values."""
    with tempfile.TemporaryDirectory() as folder:
        given, sheet, found = (Path(folder, name).as_posix() for name in ["x", "samples", "p"])
        counts.to_numpy(dtype=float).tofile(given)
        samples.to_csv(sheet, index=False)
        setup = f"""
            library(edgeR)
            counts <- matrix(readBin("{given}", "double", {counts.size}), {counts.shape[1]})
            samples <- read.csv("{sheet}")
            design <- model.matrix(~ ., samples)
        """
        timed = """
            kept <- calcNormFactors(DGEList(counts[filterByExpr(counts, group = samples$group), ]))
            tests <- topTable(eBayes(lmFit(voom(kept, design), design)), 2, Inf, sort.by = "none")
        """
        runs = [measure_r(setup, timed, f'writeBin(tests$P.Value, "{found}")') for _ in range(2)]
        return min(runs, key=lambda run: run.seconds), np.fromfile(found)


def race(step: str, about: str, peer: str, ours: Timing, theirs: Timing, p: np.ndarray) -> Race:
    gap = np.abs(ours.output["p"].to_numpy()[: len(p)] / p - 1).max()
    quality = f"P values differ by a share of at most {gap:.0e}"
    return Race(step, about, peer, 10, ours, theirs, quality, bool(gap < 1e-5))


def races() -> Iterator[Race]:
    for n_groups in (2, 4):
        X, labels = simulate(240, 30_000, n_groups)
        ours = measure(partial(moderated_t_test, X, labels))
        about = f"simulated, 240 × 30,000, {n_groups} groups"
        step = "Differential genes, by the moderated t test"
        yield race(step, about, "limma", ours, *limma(X, n_groups))

    airway = pd.read_csv(fetch("airway_rawcounts.csv"), index_col=0).T.astype(float)
    sheet = pd.read_csv(fetch("airway_metadata.csv"), index_col=0)
    cohorts = {
        "airway cells, 4 pairs × 64,102": (
            airway,
            sheet[["dex", "celltype"]].set_axis(["group", "patient"], axis=1),
        ),
        "simulated, 30 pairs × 20,000, two covariates": simulate_counts(30, 20_000),
    }
    for about, (counts, samples) in cohorts.items():
        ours = measure(partial(our_voom, counts, samples))
        step = "Differential genes from counts, paired"
        yield race(step, about, "limma-voom", ours, *their_voom(counts, samples))


def scaling() -> Iterator[Scaling]:
    def timed(n_samples: int, n_genes: int) -> Timing:
        return measure(partial(moderated_t_test, *simulate(n_samples, n_genes, 3)))

    step, usual = "Moderated t test, three groups (simulated)", timed(240, 30_000)
    yield Scaling(step, "240 × 30,000", usual, "2,400 × 30,000", timed(2400, 30_000))
    yield Scaling(step, "240 × 30,000", usual, "240 × 300,000", timed(240, 300_000))
    step = "Genes from counts, paired and with covariates (simulated)"
    usual, large = (measure(partial(our_voom, *simulate_counts(n, 20_000))) for n in [30, 300])
    yield Scaling(step, "30 pairs × 20,000", usual, "300 pairs × 20,000", large)
