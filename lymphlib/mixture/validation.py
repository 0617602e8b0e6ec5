"""The paper's leave-one-out procedure: choose genes, cluster, and call the patient left out."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from lymphlib.errors import InputError, counted, require_unique
from lymphlib.mixture.classifier import KMeansClassifier, require_complete
from lymphlib.mixture.effects import pair_effects
from lymphlib.mixture.model import TwoSpeciesMixture
from lymphlib.mixture.selection import Rule, apply_rules, human_evidence, human_rules, paper_rules
from lymphlib.stats.alignment import align_to
from lymphlib.stats.resampling import Seed, parallel_map
from lymphlib.stats.result import Result
from lymphlib.stats.two_groups import t_test

NO_CALL = "No gene selected"


@dataclass(frozen=True, repr=False, eq=False)
class LeaveOneOut(Result):
    """What `leave_one_out` found. A fold is named after the patient whom it left out.

    `labels` are the true groups, and `calls` has a column per rule. `selected` holds, per rule, a
    folds × genes table of which genes were kept. `parameters` stacks each fold's mixture, if any.
    Where a fold kept no gene, the call is "No gene selected", and counts as an error.
    """

    labels: pd.Series
    calls: pd.DataFrame
    selected: dict[str, pd.DataFrame]
    parameters: pd.DataFrame

    @property
    def errors(self) -> pd.Series:
        """The number of patients whom each rule did not call correctly."""
        return self.calls.ne(self.labels, axis=0).sum()

    def table(self, rule: str) -> pd.DataFrame:
        """The misclassification table of one rule: true groups in rows, calls in columns."""
        counts = pd.crosstab(self.labels.rename("label"), self.calls[rule].rename("call"))
        columns = counts.index.union(counts.columns, sort=False).rename("call")
        return counts.reindex(columns=columns, fill_value=0)

    def union(self, rule: str) -> pd.Index:
        """The genes that any fold kept."""
        return self.selected[rule].columns[self.selected[rule].any()]

    def intersection(self, rule: str) -> pd.Index:
        """The genes that every fold kept."""
        return self.selected[rule].columns[self.selected[rule].all()]

    def heading(self) -> str:
        return f"Leave-one-out over {len(self.labels)} patients"

    def summary(self) -> pd.DataFrame:
        table = pd.DataFrame({"errors": self.errors, "rate": self.errors / len(self.labels)})
        table["genes in any fold"] = [len(self.union(rule)) for rule in table.index]
        table["in every fold"] = [len(self.intersection(rule)) for rule in table.index]
        table["folds with none"] = self.calls.eq(NO_CALL).sum()
        return table


def leave_one_out(
    X: pd.DataFrame,
    labels: pd.Series | ArrayLike,
    animal: pd.Series | None = None,
    orthologs: pd.DataFrame | None = None,
    *,
    groups: tuple[Hashable, Hashable] = ("ABC", "GCB"),
    rules: Mapping[str, Rule] | None = None,
    mixture: TwoSpeciesMixture | None = None,
    classifier: KMeansClassifier | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> LeaveOneOut:
    """Call each patient from genes and clusters that were found without that patient.

    Every fold estimates the human effects, starts and fits the mixture, applies each rule, and
    trains a `KMeansClassifier`, all from its own patients.

    Parameters
    ----------
    X, labels, animal, orthologs, groups, mixture
        As for `gene_evidence`, but the paired genes may have no gaps. Without `animal`, this is
        the paper's analysis of humans alone: all genes count, and no mixture is fitted.
    rules
        By name, functions from the table of `gene_evidence` to a boolean Series of the genes to
        keep. The default is `paper_rules`, or without `animal` its last two.
    classifier
        The settings to cluster with.
    random_state, n_jobs
        Seeds k-means; the number of processes, which doesn't change the result.

    References
    ----------
    .. [1] Su and others (2013). Human Genomics 7:2, "Data analysis". doi:10.1186/1479-7364-7-2

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> truth = np.repeat([4.0, 0.0], [20, 180])
    >>> X = pd.DataFrame(rng.normal(size=(12, 200)) + np.outer([1] * 6 + [0] * 6, truth))
    >>> animal = pd.Series(truth + rng.normal(0, 0.5, 200))
    >>> result = ll.mixture.leave_one_out(X, ["ABC"] * 6 + ["GCB"] * 6, animal)
    >>> int(result.errors["Categories 1–4"])
    0
    """
    require_unique(X.index, "samples", "A sample can't be left out while its copy stays.")
    require_unique(X.columns, "genes", "Average each first.")
    labels = align_to(X.index, labels, "labels").astype(object)
    labels = labels[labels.isin(groups)]
    for group in groups:
        count = (labels == group).sum()
        if count < 3:
            raise InputError(f"Group {group} has {counted(count, 'sample')}; it needs 3.")
    if animal is not None:
        animal = pair_effects(animal, pd.Series(0.0, X.columns), orthologs)["animal"]
        X = X[animal.index]
    if rules is None:
        rules = human_rules() if animal is None else paper_rules()
    study = _Study(
        require_complete(X.loc[labels.index]).astype(float),
        labels,
        animal,
        groups,
        rules,
        mixture or TwoSpeciesMixture(),
        classifier or KMeansClassifier(),
    )
    seeds = np.random.default_rng(random_state).integers(2**63, size=len(labels))
    folds = parallel_map(study.fold, enumerate(seeds), label="Leave-one-out", n_jobs=n_jobs)
    selected = {
        rule: pd.DataFrame(np.array([fold.kept[rule] for fold in folds]), labels.index, X.columns)
        for rule in rules
    }
    calls = pd.DataFrame([fold.calls for fold in folds], labels.index)
    parameters = pd.concat([fold.parameters for fold in folds], keys=labels.index, names=["fold"])
    return LeaveOneOut(labels, calls, selected, parameters)


class _Fold(NamedTuple):
    calls: dict[str, Hashable]
    kept: dict[str, np.ndarray]
    parameters: pd.DataFrame


@dataclass(frozen=True)
class _Study:
    X: pd.DataFrame
    labels: pd.Series
    animal: pd.Series | None
    groups: tuple[Hashable, Hashable]
    rules: Mapping[str, Rule]
    mixture: TwoSpeciesMixture
    classifier: KMeansClassifier

    def fold(self, row_and_seed: tuple[int, int]) -> _Fold:
        """Steps 1 to 5 of the paper's "Data analysis", without the patient of this row."""
        row, seed = row_and_seed
        others = np.arange(len(self.X)) != row
        values, known = self.X.to_numpy(), self.labels.to_numpy()[others]

        # Steps 1 and 4: the human effects, and their t tests.
        evidence = human_evidence(t_test(self.X, self.labels.where(others), self.groups))
        # Step 2: the mixture, and each gene's category.
        parameters = pd.DataFrame()
        if self.animal is not None:
            effects = evidence.assign(animal=self.animal)
            model = clone(self.mixture).fit(effects)
            evidence = model.categorise(effects).join(evidence.drop(columns="human"))
            parameters = model.summary()
        # Steps 3 and 5: cluster on each rule's genes, and call the patient who was left out.
        kept = apply_rules(evidence, self.rules)
        calls: dict[str, Hashable] = dict.fromkeys(self.rules, NO_CALL)
        for rule, genes in kept.items():
            if genes.any():
                chosen = values[:, genes]
                classifier = clone(self.classifier).set_params(random_state=seed)
                calls[rule] = classifier.fit(chosen[others], known).predict(chosen[[row]])[0]
        return _Fold(calls, kept, parameters)
