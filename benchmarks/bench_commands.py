"""The four commands as a user runs them: a new process, from start-up to the last line."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import MOST_REPEATS, Budget, Scaling, Timing
from lymphlib.datasets import load_wright_genes
from lymphlib.mixture import example_parameters, simulate_effects

LYMPHLIB = [sys.executable, "-c", "from lymphlib.cli import main; main()"]
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
BARE_READ = "import sys, pandas; pandas.read_csv(sys.argv[1], sep='\\t')"
BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def run(command: list[str]) -> Timing:
    """The wall time, and the peak resident memory of the largest process."""
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", MEASURE, *command],
        capture_output=True,
        text=True,
        env=os.environ | {"LYMPHLIB_PROGRESS": "0"},
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(done.stderr)
    *output, peak = done.stdout.splitlines()
    return Timing(seconds, int(peak) * BYTES_PER_UNIT / 1e6, output)


def best_in_turns(commands: list[list[str]]) -> list[Timing]:
    """Each command's best time. They take turns, so that a busy spell slows them alike."""
    rounds = [[run(command) for command in commands] for _ in range(MOST_REPEATS)]
    by_command = zip(*rounds, strict=True)
    return [min(timings, key=lambda timing: timing.seconds) for timings in by_command]


def write_expression(path: Path, genes: int, samples: int) -> str:
    """Simulated log values: ABC and GCB in the predictor's genes, and eight other programmes.

    Three clear groups lie in a tenth of the genes, so that `portraits` has subtypes to refit.
    """
    rng = np.random.default_rng(0)
    markers = load_wright_genes()["higher_in"].map({"ABC": 0.7, "GCB": -0.7})
    names = [*markers.index, *(f"GENE{number}" for number in range(genes - len(markers)))]
    subtype, programmes = rng.choice([-1, 1], samples), rng.normal(size=(8, samples))
    group = rng.integers(3, size=samples)
    spelt = np.array([f"{hundredths / 100:.2f}" for hundredths in range(2000)], dtype=object)
    with path.open("w") as file:
        print("gene", *(f"S{number}" for number in range(samples)), sep="\t", file=file)
        for row, name in enumerate(names):
            signal = (
                markers[name] * subtype
                if name in markers
                else programmes[row % 8] * rng.normal(0, 0.6)
            )
            if name not in markers and row < genes / 10:
                signal = signal + 2 * (group == row % 3)
            values = rng.normal(8 + signal, 0.8)
            print(
                name,
                "\t".join(spelt[(100 * values).astype(int).clip(0, 1999)]),
                sep="\t",
                file=file,
            )
    return f"{genes:,} genes × {samples:,} samples"


def write_events(path: Path, tumours: int) -> str:
    """Simulated calls of 20 arm events, each likelier after an earlier one."""
    rng = np.random.default_rng(0)
    calls = [np.ones(tumours, dtype=bool)]
    for _ in range(20):
        calls.append(rng.random(tumours) < np.where(calls[rng.integers(len(calls))], 0.5, 0.05))
    table = pd.DataFrame({f"+{number}q": calls[number] for number in range(1, 21)})
    table.astype(int).rename_axis("tumour").to_csv(path)
    return f"{tumours:,} tumours × 20 events"


def write_effects(path: Path, pairs: int) -> str:
    effects, _ = simulate_effects(example_parameters(), pairs, random_state=0)
    effects = effects.assign(animal_se=0.3, human_se=0.15)
    effects.add_prefix("GENE", axis=0).rename_axis("gene").to_csv(path)
    return f"{pairs:,} pairs"


def write_clinical(path: Path, samples: int) -> None:
    """Simulated follow-up and features, for the samples of `write_expression`."""
    rng = np.random.default_rng(1)
    columns = {
        "os_years": rng.exponential(6, samples).round(2),
        "os_status": rng.integers(0, 2, samples),
        "ipi": rng.integers(0, 6, samples),
        "diagnosis": rng.choice(["first", "second", "third"], samples),
        "centre": rng.choice(["north", "south"], samples),
        "included": rng.choice(["yes", "no"], samples, p=[0.95, 0.05]),
    }
    pd.DataFrame(columns).add_prefix("S", axis=0).rename_axis("sample").to_csv(path)


def budgets() -> Iterator[Budget]:
    with tempfile.TemporaryDirectory() as scratch:
        rows, columns, long = (Path(scratch) / f"{name}.tsv" for name in ["a", "b", "c"])
        size = write_expression(rows, 30_000, 240)
        table = pd.read_csv(rows, sep="\t", index_col=0)
        table.T.rename_axis("sample").to_csv(columns, sep="\t")
        values = table.iloc[:20_000, :100].rename_axis(columns="sample").T.stack()
        values.rename("value").to_csv(long, sep="\t")
        report = ["--report", scratch, "--overwrite"]
        jobs = [
            ("classify", rows, [], size, 1.3),
            ("classify", columns, [], "The same, with genes in columns", 1.3),
            ("classify", long, [], "A long table of 20,000 genes × 100 samples", 2),
            ("classify", rows, report, size, 3),
            ("portraits", rows, report, size, 10),
        ]
        for command, path, options, about, at_most in jobs:
            whole = [*LYMPHLIB, command, str(path), *options]
            ours, bare = best_in_turns([whole, [sys.executable, "-c", BARE_READ, str(path)]])
            job = f"`{' '.join([command, *options[:1]])}`"
            yield Budget(job, about, ours, bare, at_most, 400 if path == long else float("inf"))


def scaling() -> Iterator[Scaling]:
    survival = "--clinical clinical.csv --where included=yes --adjust ipi"
    commands = [
        "classify expression.tsv",
        f"classify expression.tsv {survival} --report out",
        "portraits expression.tsv",
        "portraits expression.tsv --clinical clinical.csv --groups diagnosis --batch centre "
        "--report out",
        "trees events.csv",
        "trees events.csv --model likelihood --newick tree.txt --report out",
        "mixture effects.csv",
        "mixture effects.csv --report out",
    ]
    sizes, timings = [], []
    for times in [1, 10]:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            write_clinical(Path("clinical.csv"), 200 * times)
            sizes.append(
                {
                    "expression.tsv": write_expression(Path("expression.tsv"), 20_000, 200 * times),
                    "events.csv": write_events(Path("events.csv"), 700 * times),
                    "effects.csv": write_effects(Path("effects.csv"), 6_500 * times),
                }
            )
            timings.append([run([*LYMPHLIB, *line.split(), "--overwrite"]) for line in commands])
    for line, usual, large in zip(commands, *timings, strict=True):
        command, file, *options = line.split()
        step = " ".join(
            f"`{word}`" for word in [command, *options] if word == command or word[0] == "-"
        )
        yield Scaling(step, sizes[0][file], usual, sizes[1][file], large)
