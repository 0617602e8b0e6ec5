"""Leave-one-out over 1 to 100 genes, against scikit-learn refitted in every fold; and training."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import f_classif
from sklearn.model_selection import LeaveOneOut
from sklearn.naive_bayes import GaussianNB

import lymphlib as ll
from benchmarks.bench_commands import BARE_READ, LYMPHLIB, best_in_turns, run, write_expression
from benchmarks.harness import Budget, Race, Scaling, Timing, measure

MOST_GENES = 100


class RunningScores(TransformerMixin, BaseEstimator):
    """The score of the best 1, 2, ... genes. The peer, too, selects only once per fold."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RunningScores":
        f, _ = f_classif(X, y)
        self.best_ = np.argsort(-f)[:MOST_GENES]
        difference = X[y == 0][:, self.best_].mean(axis=0) - X[y == 1][:, self.best_].mean(axis=0)
        self.weights_ = np.sign(difference) * np.sqrt(f[self.best_])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.cumsum(X[:, self.best_] * self.weights_, axis=1)


def peer_errors(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The usual way: select in each fold, then fit and predict once per number of genes."""
    wrong = np.empty((len(y), MOST_GENES))
    for train, (test,) in LeaveOneOut().split(X):
        scores = RunningScores().fit(X[train], y[train]).transform(X)
        for size in range(MOST_GENES):
            model = GaussianNB(priors=[0.5, 0.5]).fit(scores[train, size, None], y[train])
            wrong[test, size] = model.predict(scores[[test], size, None])[0] != y[test]
    return wrong.mean(axis=0)


def our_errors(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    search = ll.LinearPredictor("loo", max_genes=MOST_GENES).fit(X, y)
    return search.loo_errors_["wrong_side"].to_numpy()


def races() -> Iterator[Race]:
    cohort = ll.datasets.load_rosenwald(labels=True)
    subtype = cohort.samples["subtype"][cohort.samples["subtype"] != "Type III"]
    X, y = cohort.expression.loc[subtype.index].to_numpy(), (subtype == "GCB").to_numpy(int)
    ours = measure(lambda: our_errors(X, y))
    theirs = measure(lambda: peer_errors(X, y), trace_memory=False)
    yield Race(
        "Leave-one-out over 1 to 100 genes",
        "Rosenwald, 188 × 7,399",
        "scikit-learn, refitted per fold and size",
        50,
        ours,
        theirs,
        f"mean error {ours.output.mean():.4f} against {theirs.output.mean():.4f}",
        # GaussianNB divides by n where the paper divides by n - 1, which can tip a close call.
        bool(ours.output.mean() <= theirs.output.mean() + 1 / len(y)),
    )


def training_command(folder: Path, genes: int, samples: int) -> list[str]:
    """Write two simulated tables of this size: one to train on, and one to call."""
    table, new, labels = (folder / name for name in ["cohort.tsv", "new.tsv", "labels.csv"])
    write_expression(table, genes, samples)
    new.write_bytes(table.read_bytes())
    markers = pd.read_csv(table, sep="\t", index_col=0, nrows=22)
    signs = ll.datasets.load_wright_genes()["higher_in"].map({"ABC": 1, "GCB": -1})
    score = signs @ markers
    is_abc = score > score.mean()
    is_abc.map({True: "ABC", False: "GCB"}).rename("class").rename_axis("sample").to_csv(labels)
    return [*LYMPHLIB, "classify", str(new), "--train", str(table), str(labels)]


def budgets() -> Iterator[Budget]:
    with tempfile.TemporaryDirectory() as scratch:
        command = training_command(Path(scratch), 30_000, 240)
        ours, bare = best_in_turns([command, [sys.executable, "-c", BARE_READ, command[-2]]])
        about = "Two tables of 30,000 genes × 240 samples, against the read of one"
        yield Budget("`classify --train`", about, ours, bare, 4)


def scaling() -> Iterator[Scaling]:
    def timed(n_samples: int, n_features: int) -> Timing:
        X = np.random.default_rng(0).normal(size=(n_samples, n_features))
        y = np.resize([0, 1], n_samples)
        X[y == 1, :200] += 0.5
        return measure(lambda: our_errors(X, y))

    step, usual = "Predictor, leave-one-out (simulated)", timed(220, 22_000)
    yield Scaling(step, "220 × 22,000", usual, "2,200 × 22,000", timed(2200, 22_000))
    yield Scaling(step, "220 × 22,000", usual, "220 × 220,000", timed(220, 220_000))

    with tempfile.TemporaryDirectory() as scratch:
        usual, large = (run(training_command(Path(scratch), 20_000, n)) for n in (200, 2000))
    yield Scaling("`classify` `--train`", "200 × 20,000", usual, "2,000 × 20,000", large)
