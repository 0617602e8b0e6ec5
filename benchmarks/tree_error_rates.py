"""How often the tests of `lymphlib trees` err, for the manual's tables.

Run ``python -m benchmarks.tree_error_rates``. The test was designed on other seeds.
"""

from itertools import product

import numpy as np
import pandas as pd

import lymphlib as ll
from lymphlib.trees.beyond.enrichment import events_by_group
from lymphlib.workflows.trees.analysis import survival_by_event

SEEDS = range(7000, 7050)
N_SHUFFLES = 200
N_DEALT_OUTCOMES = 1000
N_EVENTS = 15
SHAPES = {  # An event's chance, from its tumour's burden times its own rate.
    "proportional": lambda dose: np.minimum(dose, 1),
    "saturating": lambda dose: 1 - np.exp(-dose),
}


def independent_events(
    rng: np.random.Generator, n_tumours: int, shape: str, scale: np.ndarray | int = 1
) -> pd.DataFrame:
    dose = scale * rng.gamma(1.5, 1 / 1.5, (n_tumours, 1)) * rng.uniform(0.05, 0.45, N_EVENTS)
    calls = rng.random(dose.shape) < SHAPES[shape](dose)
    return pd.DataFrame(calls).astype(int).add_prefix("e")


def plant_pairs(rng: np.random.Generator, events: pd.DataFrame) -> pd.DataFrame:
    """e1 goes with e0 nine times in ten, and e3 is erased wherever e2 is."""
    follows = rng.random(len(events)) < 0.9
    child = np.where(follows, events["e0"] * (rng.random(len(events)) < 0.6), events["e1"])
    return events.assign(e1=child, e3=events["e3"] * (1 - events["e2"]))


def one_cohort(events: pd.DataFrame) -> dict[str, float]:
    events = events.loc[:, events.any()]
    pairs = ll.trees.event_pairs(events)
    edges = ll.branching_tree(events, n_resamples=100).with_evidence(pairs).edges.dropna(subset="q")
    found = {(frozenset([r.first, r.second]), r.finding) for r in pairs.summary().itertuples()}
    return {
        "edges": len(edges),
        "support of 0.7": (edges["support"] >= 0.7).sum(),
        "edges that pass": (edges["q"] <= 0.05).sum(),
        "cohorts with a pair": bool(found),
        "pairs": len(found),
        "planted together": (frozenset(["e0", "e1"]), "together") in found,
        "planted exclusive": (frozenset(["e2", "e3"]), "exclusive") in found,
    }


def shuffled_labels(calls: pd.DataFrame, patients: pd.DataFrame, tested: list[str]) -> pd.Series:
    """The share of runs with any finding, when patients' clinical rows are dealt out at random."""
    patients = patients[["subtype", "time", "event", "ipi"]]
    runs = []
    for seed in range(N_DEALT_OUTCOMES):
        dealt = patients.sample(frac=1, random_state=seed).set_axis(calls.index)
        tables = {
            "survival": survival_by_event(calls[tested], dealt, dealt[[]], None),
            "adjusted survival": survival_by_event(calls[tested], dealt, dealt[["ipi"]], None),
        }
        if seed < N_SHUFFLES:
            tables["by group"] = events_by_group(calls, tested, dealt["subtype"])
        runs.append({name: float((table["q"] <= 0.05).any()) for name, table in tables.items()})
    return pd.DataFrame(runs).mean()


def groups_of_uneven_burden() -> None:
    """One group has thrice the other's burden, and no event of its own."""
    for shape, n_tumours in product(SHAPES, [100, 700, 4000]):
        n_finding = 0
        groups = pd.Series(["high", "low"] * (n_tumours // 2))
        for seed in SEEDS:
            rng = np.random.default_rng(seed)
            scale = groups.map({"high": 1, "low": 1 / 3}).to_numpy()[:, None]
            events = independent_events(rng, n_tumours, shape, scale)
            n_finding += events_by_group(events, list(events), groups)["q"].min() <= 0.05
        print(f"Groups of uneven burden, {shape}, {n_tumours}: {n_finding} of {len(SEEDS)}")


def real_cohorts() -> None:
    cohort = ll.datasets.load_dlbclass()
    calls = ll.io.events_from_table(cohort.drivers)
    rates, pairs = {}, {}
    for n_tumours, n_events in [(699, 163), (699, 30), (100, 30)]:
        some = calls.sample(n_tumours, random_state=0)
        tested = list(ll.trees.commonest_events(some, n_events))
        rates[n_tumours, n_events] = shuffled_labels(some, cohort.samples.loc[some.index], tested)
    print(f"DLBclass, with its clinical rows shuffled\n{pd.DataFrame(rates).T.to_string()}")
    for n_tumours in [699, 100]:
        some = ll.trees.commonest_events(calls.sample(n_tumours, random_state=0), 163).iloc[:, ::4]
        tables = ll.trees.shuffled_tables(some, N_SHUFFLES)
        pairs[some.shape] = np.mean([len(ll.trees.event_pairs(t).summary()) > 0 for t in tables])
    print(f"Shuffles of every fourth driver with any pair: {pairs}")


def simulated_cohorts() -> None:
    cases = [(shape, n, 0.0, False) for shape in SHAPES for n in [100, 700, 4000]]
    cases += [("proportional", 700, 0.2, False)]
    cases += [("proportional", n, 0.0, True) for n in [100, 700, 4000]]
    totals = {}
    for shape, n_tumours, gaps, planted in cases:
        cohorts = []
        for seed in SEEDS:
            rng = np.random.default_rng(seed)
            events = independent_events(rng, n_tumours, shape)
            events = plant_pairs(rng, events) if planted else events
            cohorts.append(one_cohort(events.mask(rng.random(events.shape) < gaps)))
        totals[shape, n_tumours, gaps, planted] = pd.DataFrame(cohorts).sum()
    table = pd.DataFrame(totals).T.rename_axis(["burden", "tumours", "gaps", "planted"])
    print(f"Totals over {len(SEEDS)} cohorts each\n{table.to_string()}")


if __name__ == "__main__":
    simulated_cohorts()
    groups_of_uneven_burden()
    real_cohorts()
