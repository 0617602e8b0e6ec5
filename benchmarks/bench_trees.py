"""Oncogenetic trees against a loop over networkx, PHYLIP's fitch, R's vegan and coxph, and mhn."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lymphlib as ll
from benchmarks.bench_commands import BARE_READ, LYMPHLIB, best_in_turns
from benchmarks.harness import Budget, Race, Scaling, Timing, measure, measure_r
from lymphlib.trees.beyond.enrichment import events_by_group
from lymphlib.trees.beyond.swaps import swap_null
from lymphlib.trees.fitch import LeastSquares

N_BOOTSTRAPS = 1000
N_SHUFFLES = 1000
MHN_PYTHON = Path(os.environ.get("MHN_PYTHON", Path(__file__).parents[1] / ".venv-mhn/bin/python"))


def commonest_drivers(n: int) -> pd.DataFrame:
    drivers = ll.io.events_from_table(ll.datasets.load_dlbclass().drivers)
    return ll.trees.commonest_events(drivers, n)


def simulated(n_tumours: int, n_events: int) -> pd.DataFrame:
    """Tumours from a random branching, with some wrong calls."""
    rng = np.random.default_rng(0)
    nodes = ["root", *(f"e{i}" for i in range(n_events))]
    rows = [(nodes[rng.integers(i)], nodes[i], rng.uniform(0.4, 0.8)) for i in range(1, len(nodes))]
    edges = pd.DataFrame(rows, columns=["parent", "child", "probability"])
    return ll.trees.simulate_tumours(
        edges, n_tumours, false_positive=0.03, false_negative=0.05, random_state=rng
    )


def networkx_bootstrap(events: pd.DataFrame) -> tuple[float, pd.DataFrame]:
    """The weight of the heaviest branching, and the support of every parent for every child."""
    import networkx as nx

    def branching(calls: np.ndarray) -> nx.DiGraph:
        both = calls.T @ calls / len(calls)
        p = both.diagonal()
        i, j = np.nonzero(both)
        weights = np.log(both[i, j] / (p[i] + p[j]) / p[j])
        graph = nx.DiGraph()
        edges = zip(i.tolist(), j.tolist(), weights.tolist(), strict=True)
        graph.add_weighted_edges_from(edge for edge in edges if edge[1] not in (0, edge[0]))
        return nx.maximum_spanning_arborescence(graph)

    calls = np.column_stack([np.ones(len(events)), events])
    rng = np.random.default_rng(0)
    found = np.zeros((calls.shape[1], calls.shape[1]))
    for _ in range(N_BOOTSTRAPS):
        for edge in branching(calls[rng.integers(len(calls), size=len(calls))]).edges:
            found[edge] += 1
    support = pd.DataFrame(found[:, 1:] / N_BOOTSTRAPS, ["root", *events], events.columns)
    return branching(calls).size(weight="weight"), support


def phylip_fitch(distances: np.ndarray) -> float:
    """The sum of squares of fitch's tree, with global rearrangements."""
    rows = [f"{i:<10}" + " ".join(f"{d:.8f}" for d in row) for i, row in enumerate(distances)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "infile").write_text("\n".join([str(len(rows)), *rows, ""]))
        command = ["phylip", "fitch"]
        subprocess.run(command, input=b"G\nY\n", cwd=folder, capture_output=True, check=True)
        report = Path(folder, "outfile").read_text()
    return float(report.rpartition("Sum of squares =")[2].split()[0]) / 2  # It counts pairs twice.


def branching_race(events: pd.DataFrame, name: str, target: float | None) -> Race:
    ours = measure(lambda: ll.branching_tree(events, n_resamples=N_BOOTSTRAPS))
    theirs = measure(lambda: networkx_bootstrap(events), trace_memory=False)
    weight, support = theirs.output
    gap = (ours.output.parent_support() - support).abs().max(axis=None)
    quality = f"weight {ours.output.weight:.6f} against {weight:.6f}; support within {gap:.3f}"
    # Two runs of 1,000 differ by a standard error of up to 0.022 on each of hundreds of edges.
    as_good = bool(ours.output.weight >= weight - 1e-9 and gap < 0.1)
    return Race(
        "Branching, 1,000 bootstraps", name, "networkx", target, ours, theirs, quality, as_good
    )


def fitch_race(events: pd.DataFrame, name: str) -> Race:
    ours = measure(lambda: ll.distance_tree(events, method="fitch_margoliash"))
    distances = ll.trees.event_distances(events).to_numpy()
    theirs = measure(lambda: phylip_fitch(distances), trace_memory=False)
    bits = {event: 1 << i for i, event in enumerate(ours.output.events)}
    clades = frozenset(sum(map(bits.__getitem__, c)) for c in ours.output.clades().values())
    error = LeastSquares(distances).fit(clades)[0]
    quality = f"sum of squares {error:.4f} against {theirs.output:.4f}"
    as_good = error <= theirs.output + 1e-4
    return Race("Fitch-Margoliash tree", name, "PHYLIP fitch", 10, ours, theirs, quality, as_good)


def swap_race(events: pd.DataFrame, name: str) -> Race:
    """Every pair's mean and spread in 1,000 shuffles, against vegan's curveball.

    Its chain is thinned to five trades per tumour, the usual figure. At fewer, one table is much
    like the last. vegan's other unbiased methods, quasiswap and tswap, are slower.
    """
    n_events = events.shape[1]
    ours = measure(lambda: swap_null(events.to_numpy(dtype=float), n_events, N_SHUFFLES))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "events.csv")
        events.to_csv(path, index=False)
        theirs = measure_r(
            f'library(vegan); set.seed(1); x <- as.matrix(read.csv("{path.as_posix()}"))',
            f"""tables <- simulate(nullmodel(x, "curveball"), {N_SHUFFLES},
                                   burnin = 20 * nrow(x), thin = 5 * nrow(x))
                both <- apply(tables, 3, crossprod)""",
            "cat(rowMeans(both), apply(both, 1, sd))",
        )
    pairs = np.triu_indices(n_events, 1)
    mean, sd = np.array(theirs.output.split(), dtype=float).reshape(2, n_events, n_events)
    gap = np.abs((ours.output.both - mean)[pairs] / sd[pairs]).max()
    spread = np.mean(ours.output.sd[pairs] / sd[pairs])
    quality = f"every pair's mean within {gap:.2f} SD; spreads in the ratio {spread:.3f}"
    # Two runs of 1,000 differ by a standard error of 0.045 SD on each of up to thousands of pairs.
    as_good = bool(gap < 0.25 and abs(spread - 1) < 0.02)
    return Race("Swap null, 1,000 shuffles", name, "R's vegan", 10, ours, theirs, quality, as_good)


def mhn_race(events: pd.DataFrame, name: str) -> Race:
    """Held-out log-likelihood on the same five folds. The network has one penalty, 1/n."""
    ours = measure(lambda: ll.trees.held_out_fit(events, random_state=0))
    fold_of = np.random.default_rng(0).permutation(len(events)) % 5
    command = [MHN_PYTHON, Path(__file__).with_name("mhn_held_out.py")]
    table = events.assign(fold=fold_of).to_csv(index=False)
    run = subprocess.run(command, input=table, capture_output=True, text=True, check=True)
    seconds, network = map(float, run.stdout.split()[-2:])
    scores = ours.output["log_likelihood"]
    listed = ", ".join(f"{model} {score:.2f}" for model, score in scores.items())
    quality = f"per held-out tumour, {listed}; the network {network:.2f}"
    as_good = bool(scores.max() >= network - 0.05)
    theirs = Timing(seconds, float("nan"))
    step = "Three trees, cross-validated"
    return Race(step, name, "a mutual hazard network (mhn)", None, ours, theirs, quality, as_good)


def follow_up(n_patients: int) -> pd.DataFrame:
    """Simulated survival in whole days, with two covariates."""
    rng = np.random.default_rng(1)
    ipi, age = rng.integers(6, size=n_patients), rng.normal(60, 10, n_patients).round()
    death, end = rng.exponential(8, n_patients) / 1.3**ipi, rng.uniform(0, 10, n_patients)
    time = np.ceil(365 * np.minimum(death, end)) / 365
    return pd.DataFrame({"time": time, "event": (death < end).astype(int), "ipi": ipi, "age": age})


def cox_race(events: pd.DataFrame, patients: pd.DataFrame, name: str) -> Race:
    """A model for each event, with every covariate of `patients`."""
    covariates = patients.drop(columns=["time", "event"])
    ours = measure(lambda: ll.stats.cox_by_feature(patients, events, covariates))
    with tempfile.TemporaryDirectory() as folder:
        events.to_csv(Path(folder, "events.csv"), index=False)
        patients.to_csv(Path(folder, "patients.csv"), index=False)
        theirs = measure_r(
            f"""library(survival); setwd("{Path(folder).as_posix()}")
                events <- read.csv("events.csv"); patients <- read.csv("patients.csv")""",
            f"""beta <- sapply(events, function(x) coef(suppressWarnings(
                  coxph(Surv(time, event) ~ {" + ".join(["x", *covariates])}, patients)))[1])""",
            "cat(format(exp(beta), digits = 12))",
        )
    gap = np.abs(ours.output["ratio"] - np.array(theirs.output.split(), dtype=float)).max()
    quality = f"every hazard ratio within {gap:.0e}"
    step, peer = "Survival by event", "a loop over R's coxph"
    return Race(step, name, peer, 10, ours, theirs, quality, bool(gap < 1e-5))


def support_race(events: pd.DataFrame, name: str) -> Race:
    """The command's quick search of each resample, against ten full searches of each."""
    fit = partial(ll.likelihood_tree, events, n_resamples=100)
    ours = measure(partial(fit, quick_resamples=True), trace_memory=False)
    theirs = measure(fit, trace_memory=False)
    is_hidden = ~ours.output.edges["child"].isin(events.columns)
    gaps = (ours.output.edges["support"] - theirs.output.edges["support"])[is_hidden]
    quality = (
        f"support differs by {gaps.mean():+.3f} on average, and at most {gaps.abs().max():.2f}"
    )
    # Two runs of 100 differ by a standard error of up to 0.07 on each of a dozen nodes.
    as_good = bool(gaps.abs().max() < 0.2 and abs(gaps.mean()) < 0.05)
    step, peer = "Likelihood tree, 100 bootstraps", "our own thorough search"
    return Race(step, name, peer, None, ours, theirs, quality, as_good)


def write_maf(path: Path, n_rows: int, n_tumours: int) -> None:
    """Simulated exomes: 18,000 genes of uneven rates, in tumours of uneven burdens."""
    rng = np.random.default_rng(0)
    rates, burdens = rng.lognormal(0, 1.2, 18_000), rng.lognormal(0, 1, n_tumours)
    genes = pd.Series(rng.choice(len(rates), n_rows, p=rates / rates.sum()))
    tumours = pd.Series(np.sort(rng.choice(n_tumours, n_rows, p=burdens / burdens.sum())))
    start = 10_000 * genes + rng.integers(10_000, size=n_rows)
    classes = ["Missense_Mutation", "Silent", "Nonsense_Mutation", "Frame_Shift_Del", "Splice_Site"]
    columns = {
        "Hugo_Symbol": "GENE" + genes.astype(str),
        "Entrez_Gene_Id": genes,
        "NCBI_Build": "GRCh38",
        "Chromosome": 1 + genes % 22,
        "Start_Position": start,
        "End_Position": start,
        "Variant_Classification": rng.choice(classes, n_rows, p=[0.6, 0.25, 0.06, 0.05, 0.04]),
        "Variant_Type": "SNP",
        "Reference_Allele": rng.choice(list("ACGT"), n_rows),
        "Tumor_Seq_Allele2": rng.choice(list("ACGT"), n_rows),
        "Tumor_Sample_Barcode": "Tumour" + tumours.astype(str),
        "HGVSp_Short": "p.R" + (start % 1000).astype(str) + "H",
    }
    pd.DataFrame(columns).to_csv(path, sep="\t", index=False)


def budgets() -> Iterator[Budget]:
    def timed(path: Path, *options: str) -> list[Timing]:
        whole = [*LYMPHLIB, "trees", str(path), *options]
        return best_in_turns([whole, [sys.executable, "-c", BARE_READ, str(path)]])

    drivers = ll.datasets.fetch("dlbclass_699_163drivers.tsv")
    ours, bare = timed(drivers, "--model", "likelihood", "--top", "20")
    yield Budget("`trees --model likelihood --top 20`", "699 tumours × 163 events", ours, bare, 20)
    with tempfile.TemporaryDirectory() as scratch:
        write_maf(Path(scratch, "exomes.maf"), 1_000_000, 10_000)
        ours, bare = timed(Path(scratch, "exomes.maf"))
    yield Budget("`trees`", "A MAF of a million rows and 10,000 tumours", ours, bare, 6, 600)


def races() -> Iterator[Race]:
    events = ll.datasets.load_dlbclass_arms()
    yield branching_race(events, "699 × 20", target=20)
    yield branching_race(ll.datasets.load_ovarian(), "87 × 7", target=10)
    if shutil.which("phylip"):
        yield fitch_race(events, "699 × 20")
        yield fitch_race(simulated(10_000, 40), "10,000 × 40, simulated")
    if shutil.which("Rscript"):
        yield swap_race(events, "699 × 20")
        yield swap_race(commonest_drivers(60), "699 × 60")
        drivers = commonest_drivers(163)
        patients = ll.datasets.load_dlbclass().samples.loc[drivers.index, ["time", "event", "ipi"]]
        yield cox_race(drivers, patients, "699 × 163, adjusted for the IPI")
        name = "7,000 × 163, simulated, with two covariates"
        yield cox_race(simulated(7000, 163), follow_up(7000), name)
    yield support_race(commonest_drivers(20), "699 × 20")
    if MHN_PYTHON.exists():
        yield mhn_race(commonest_drivers(12), "699 × 12")


def in_turn(events: pd.DataFrame, n_labels: int) -> pd.Series:
    return pd.Series(np.arange(len(events)) % n_labels, events.index)


def scaling() -> Iterator[Scaling]:
    steps: dict[str, Callable[[pd.DataFrame], object]] = {
        "Branching, 1,000 bootstraps": partial(ll.branching_tree, n_resamples=N_BOOTSTRAPS),
        "Neighbour joining, 100 half-samples": partial(ll.distance_tree, n_resamples=100),
        "Test of all pairs, 1,000 shuffles": ll.trees.event_pairs,
        "The same, in five batches": lambda e: ll.trees.event_pairs(e, batch=in_turn(e, 5)),
        "Events in three groups": lambda e: events_by_group(e, list(e), in_turn(e, 3)),
        "Survival by event": lambda e: ll.stats.cox_by_feature(follow_up(len(e)), e),
        "Likelihood tree, 10 starts": ll.likelihood_tree,
    }
    for step, fit in steps.items():
        usual = measure(partial(fit, simulated(700, 20)))
        for n_tumours, n_events in [(7000, 20), (10_000, 40)]:
            large = measure(partial(fit, simulated(n_tumours, n_events)))
            yield Scaling(step, "700 × 20", usual, f"{n_tumours:,} × {n_events}", large)
