"""How often `classify` refuses, leaves samples unclassified, and is wrong: the manual's tables.

    python -m benchmarks.classify_rates [--draws 200] [--seed 9991]

The thresholds were set with other seeds than the default.
"""

import argparse
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.predictor.beyond.caller import call_samples
from lymphlib.predictor.beyond.genes import are_usable
from lymphlib.predictor.beyond.training import train

OPPOSITE = {"ABC": "GCB", "GCB": "ABC"}
Rng = np.random.Generator
# A trial draws the patients, and a reference or None.
Trial = Callable[[Rng], tuple[pd.DataFrame, pd.DataFrame | None]]


def with_replicates(X: pd.DataFrame, rng: Rng) -> pd.DataFrame:
    """A quarter of the tumours, each measured four times with simulated noise."""
    repeated = pd.concat([X[: len(X) // 4]] * 4)
    return repeated + rng.normal(0, 0.3, repeated.shape)


def alone(pools: list[pd.DataFrame], n: int, measure: Callable | None, rng: Rng) -> tuple:
    X = pools[rng.integers(len(pools))].sample(n, random_state=rng)
    return (measure(X, rng) if measure else X), None


def against(pool: pd.DataFrame, n: int, level: float, each_gene: float, rng: Rng) -> tuple:
    """Patients against 60 others, shifted as a whole and gene by gene, in doublings."""
    X = pool.sample(n + 60, random_state=rng)
    return X[:n] + level + rng.normal(0, each_gene, X.shape[1]), X[n:]


def rates(trial: Trial, labels: pd.Series, draws: int, rng: Rng) -> str:
    """The share of draws refused; and in the rest, of samples unclassified and called wrongly."""
    answers = []
    for _ in range(draws):
        with suppress(ll.InputError):
            answers.append(ll.call_cell_of_origin(*trial(rng))["call"])
    return summary(answers, draws, labels.map(OPPOSITE))


def summary(answers: list[pd.Series], draws: int, opposite: pd.Series) -> str:
    refused = f"{100 * (1 - len(answers) / draws):.3g}%"
    if not answers:
        return refused
    calls = pd.concat(answers)
    opposite = opposite.reindex(calls.index)
    wrong = f", {(calls == opposite)[opposite.notna()].mean():.1%}" if opposite.count() else ""
    return f"{refused} ({(calls == 'Unclassified').mean():.0%}{wrong})"


def whole(calls: pd.Series, labels: pd.Series) -> str:
    opposite = labels.reindex(calls.index).map(OPPOSITE)
    unclassified = calls == "Unclassified"
    return (
        f"{len(calls)} | {unclassified.sum()} ({unclassified.mean():.0%}) | "
        f"{(calls == opposite).sum()} of {opposite.count()}"
    )


def print_training(X: pd.DataFrame, is_first: pd.Series, draws: int, rng: Rng) -> None:
    """Train on a random half. Call the other half, on its own scale, and its larger class alone."""
    labels = is_first.map({True: "ABC", False: "GCB"})
    errors, by_chance = [], 0
    mixed: list[pd.Series] = []
    pure: list[pd.Series] = []
    for _ in range(draws):
        known = labels.groupby(labels).sample(frac=0.5, random_state=rng)
        ours, new = X.loc[known.index], X.loc[labels.index.drop(known.index)]
        ours = ours.loc[:, are_usable(ours) & are_usable(new)]
        fit = partial(train, ours, classes=("ABC", "GCB"), patients=known.index.to_series())
        by_chance += fit(pd.Series(rng.permutation(known), known.index)).beats_chance
        training = fit(known)
        errors.append(training.error)
        new = new[training.model.genes]
        for answers, table in [(mixed, new), (pure, new[labels[new.index] == labels.mode()[0]])]:
            with suppress(ll.InputError):
                if training.beats_chance:
                    answers.append(call_samples(training.model, table).calls["call"])
    opposite = labels.map(OPPOSITE)
    print(
        f"{is_first.sum()} and {(~is_first).sum()} | {np.mean(errors):.0%} | "
        f"{summary(mixed, draws, opposite)} | {summary(pure, draws, opposite)} | "
        f"{by_chance} of {draws} |",
        flush=True,
    )


def print_own_classes(draws: int, rng: Rng) -> None:
    print("\n| Classes | Samples | Error | Mixed | One class | Shuffled labels pass |")
    for name, cohort, first in [
        ("Golub: AML, ALL", ll.datasets.load_golub(), "AML"),
        ("Sarcomas: synovial, the rest", ll.datasets.load_sarcomas(), "synovial sarcoma"),
        ("Breast cancers: class 1, the rest", ll.datasets.load_breast_cancers(), "1"),
        ("Shipp: DLBCL, follicular", ll.datasets.load_shipp(), "DLBCL"),
    ]:
        print(f"| {name} | ", end="")
        X = ll.read_expression(cohort.expression, genes_in="columns")
        print_training(X, cohort.samples["diagnosis"] == first, draws, rng)


def print_across_platforms(tables: dict[str, pd.DataFrame], labels: pd.Series) -> None:
    print("\n| Trained on | Called | Samples | Unclassified | Wrong |")
    for source, target in permutations(tables, 2):
        known = labels[tables[source].index].rename("subtype").rename_axis("sample").to_frame()
        try:
            result = ll.workflows.classify(
                tables[target], train=(tables[source], known), genes_in="columns"
            )
            print(f"| {source} | {target} | {whole(result.table['call'], labels)} |")
        except ll.InputError as refusal:
            print(f"| {source} | {target} | {refusal} |")


def main(draws: int, seed: int) -> None:
    rosenwald, lenz = ll.datasets.load_rosenwald(labels=True), ll.datasets.load_lenz(labels=True)
    shipp, tcga = ll.datasets.load_shipp(), ll.datasets.load_tcga_rnaseq()
    labels = pd.concat([cohort.samples["subtype"] for cohort in (rosenwald, lenz, tcga)])
    lymphochip = rosenwald.by_symbol()
    is_r_chop = lenz.samples["regimen"] == "R-CHOP"
    r_chop = lenz.by_symbol()[is_r_chop]
    hu6800 = ll.read_expression(shipp.expression)[shipp.samples["diagnosis"] == "DLBCL"]
    rna_seq = ll.read_expression(tcga.expression)
    measured = partial(rates, labels=labels, draws=draws, rng=np.random.default_rng(seed))

    print("| Cohort | Samples | Unclassified | Wrong |")
    wholes = {"Rosenwald": lymphochip, "Shipp": hu6800, "TCGA": rna_seq, "Lenz, R-CHOP": r_chop}
    for name, X in wholes.items():
        print(f"| {name} | {whole(ll.call_cell_of_origin(X)['call'], labels)} |")
    probes = ll.mixture.average_probes(lenz.expression, ll.datasets.load_probe_genes()["symbol"])
    named = ll.datasets.load_rosenwald(annotation=True).by_symbol()
    print_across_platforms({"Rosenwald": named, "Lenz": probes[is_r_chop], "TCGA": rna_seq}, labels)
    print_own_classes(draws // 5, np.random.default_rng(seed))

    hu6800, rna_seq = (X.loc[:, ll.predictor.match_genes(X).notna()] for X in (hu6800, rna_seq))
    print("\n| Cohort | Samples | Mixed | One subtype |")
    for name, X, measure, sizes in [
        ("Rosenwald's, 22 genes", lymphochip, None, [20, 40]),
        ("TCGA's RNA-seq, 21 genes", rna_seq, None, [20]),
        ("Rosenwald's, in simulated replicates", lymphochip, with_replicates, [60]),
        ("Shipp's, 14 genes", hu6800, None, [20, 40]),
        ("Lenz's R-CHOP patients, 5 genes", r_chop, None, [20, 80]),
        ("Lenz's, in simulated replicates", r_chop, with_replicates, [60]),
    ]:
        pure = [X[labels.reindex(X.index) == subtype] for subtype in OPPOSITE]
        for n in sizes:
            mixed = measured(partial(alone, [X], n, measure))
            pools = [pool for pool in pure if len(pool) >= n]
            one = measured(partial(alone, pools, n, measure)) if pools else "no labels"
            print(f"| {name} | {n} | {mixed} | {one} |", flush=True)

    print("\n| Shift from the reference | One patient | 30 patients |")
    for name, level, each_gene in [
        ("None", 0, 0),
        ("All genes by two doublings", 2, 0),
        ("Each gene by its own amount, SD half a doubling", 0, 0.5),
        ("The same, SD one doubling", 0, 1),
        ("The same, SD two doublings", 0, 2),
    ]:
        trials = [partial(against, lymphochip, n, level, each_gene) for n in (1, 30)]
        print(f"| {name} | {' | '.join(measured(t) for t in trials)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--seed", type=int, default=9991)
    main(**vars(parser.parse_args()))
