"""What the three kinds of tree share: groups, Newick, simulation and fit."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np
import pandas as pd

from lymphlib.errors import InputError, name_some
from lymphlib.genome import event_name
from lymphlib.stats.resampling import Seed
from lymphlib.stats.result import Result
from lymphlib.trees import model
from lymphlib.trees.counts import ROOT, binary_table, pair_counts, with_root

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class EdgeTest(Protocol):
    """A test that can judge a tree's edges. The paper has none; `event_pairs` gives ours."""

    def edge_evidence(self, tree: "Tree") -> pd.DataFrame:
        """Each edge's `q` and `note`."""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Tree(Result):
    """A fitted oncogenetic tree.

    Attributes
    ----------
    edges
        A row per edge, parents first: `parent`, `child`, and the `probability` of the child given
        the parent. After resampling, `support` is the share of resamples that agree, from 0 to 1.
        `with_evidence` adds `q` and `note`.
    events
        The 0/1 table that the tree was fitted to, commonest event first. Gaps are NaN.
    false_positive, false_negative
        The rates of wrong calls that the model allows for; see `BranchingTree.with_errors`.
    """

    edges: pd.DataFrame
    events: pd.DataFrame
    false_positive: float = 0.0
    false_negative: float = 0.0

    def children(self) -> dict[str, list[str]]:
        """The children of every node."""
        return model.children(self.edges)

    def clades(self) -> dict[str, list[str]]:
        """The events at or below every node, commonest first."""
        return model.clades(self.edges, list(self.events))

    def depths(self) -> dict[str, float]:
        """Every node's distance from the root: minus the log of its chance of being on."""
        return model.depths(self.edges)

    def groups(self, at_least: int = 2) -> dict[str, list[str]]:
        """The events of each branch that leaves the root.

        A branch is named after an event that most of its tumours have, the commonest if it can.
        Where there is none, it is named after as many as it takes: ``+7p or +12q``.
        Hidden nodes are opened, nearest the root first, until there are `at_least` groups.
        A branching has no hidden nodes, so its groups are always the root's branches.
        """
        children, clades, depths = self.children(), self.clades(), self.depths()
        tops = list(children[ROOT])
        while len(tops) < at_least:
            hidden = [node for node in tops if node not in self.events]
            if not hidden:
                break
            nearest = min(hidden, key=depths.__getitem__)
            place = tops.index(nearest)
            tops[place : place + 1] = children[nearest]
        branches = {top: clades[top] for top in tops}
        branch_of = assigned(self.events, branches)
        return {
            branch_name(self.events.loc[branch_of == top, members]): members
            for top, members in branches.items()
        }

    def assign(
        self,
        events: pd.DataFrame | None = None,
        groups: Mapping[str, Sequence[str]] | None = None,
    ) -> pd.Series:
        """Give each tumour the group of which it has the most events.

        A tie is ``mixed``, and a tumour with none of the events is ``none``. The paper reads its
        groups as subtypes but gives no rule for this, so the rule is ours. The defaults are the
        tree's own tumours and `groups`. For research and teaching, not for treating patients.
        """
        calls = self._matched(events)
        groups = groups or self.groups()
        self._members(event for members in groups.values() for event in members)
        return assigned(calls, groups)

    def with_evidence(self, pairs: EdgeTest) -> Self:
        """The same tree, with each edge's `q` from `event_pairs`, and a `note`.

        An edge passes if its `q` is at most 0.05. An edge from the root joins no pair, and has no
        `q`. Below a hidden node, an edge has the best `q` between an event under it and one under
        its siblings. The note marks a pair that is probably one event, such as a chromosome's arms.
        """
        return replace(self, edges=self.edges.assign(**pairs.edge_evidence(self)))

    def frequencies(self, events: pd.DataFrame | None = None) -> pd.DataFrame:
        """The `observed` and `fitted` share of tumours with both a `first` and a `second` event.

        Rows where the two are the same hold single events. Pass `events` to test on other tumours.
        """
        calls = self._matched(events)
        observed = pair_counts(with_root(calls)).shares()[1:, 1:]
        names = calls.columns
        fitted = model.pair_frequencies(
            self.edges, list(names), self.false_positive, self.false_negative
        )
        i, j = np.triu_indices(len(names))
        columns = {"first": names[i], "second": names[j]}
        return pd.DataFrame({**columns, "observed": observed[i, j], "fitted": fitted[i, j]})

    def log_probabilities(self, events: pd.DataFrame | None = None) -> pd.Series:
        """The log of each tumour's probability; -inf for one that the tree rules out."""
        calls = self._matched(events)
        logs = model.log_probabilities(self.edges, calls, self.false_positive, self.false_negative)
        return pd.Series(logs, calls.index, name="log_probability")

    def simulate(self, n_tumours: int, random_state: Seed = None) -> pd.DataFrame:
        """Draw a 0/1 table of new tumours from the tree."""
        nodes = model.simulate_tumours(
            self.edges,
            n_tumours,
            false_positive=self.false_positive,
            false_negative=self.false_negative,
            random_state=random_state,
        )
        return nodes[self.events.columns]

    def to_newick(self) -> str:
        """The tree in Newick format, from ``root``. A length is minus the log of a probability."""
        children = self.children()
        texts: dict[str, str] = {}

        def spell(node: str) -> str:
            inner = ",".join(texts[child] for child in children[node])
            label = _quoted(node) if node == ROOT or node in self.events else ""
            return f"({inner}){label}" if inner else label

        for _, child, probability in reversed(model.edge_list(self.edges)):
            texts[child] = f"{spell(child)}:{model.edge_length(probability):.8g}"
        return f"{spell(ROOT)};"

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        colours: Mapping[str, str] | None = None,
        part: tuple[int, int] = (1, 1),
    ) -> "Axes":
        """Draw the tree from left to right. `colours` gives each event's; the default is by group.

        An edge that fails (see `with_evidence`) is faint, and one whose direction is undecided has
        no arrowhead. Allow 0.2 inches of height for each event; in less room, the text shrinks.
        A long tree can be drawn in parts: ``part=(2, 3)`` draws the second of three.
        """
        from lymphlib.trees.plots import plot_tree

        return plot_tree(self.edges, list(self.groups().values()), ax, colours, part)

    def summary(self) -> pd.DataFrame:
        return self.edges

    def _size(self) -> str:
        return f"{self.events.shape[1]} events in {len(self.events):,} tumours"

    def _matched(self, events: pd.DataFrame | None) -> pd.DataFrame:
        """Other tumours' calls of this tree's events, however they spell them."""
        if events is None:
            return self.events
        ours = {event_name(event): event for event in self.events}
        events = events.rename(columns=lambda label: ours.get(event_name(label), label))
        absent = [event for event in self.events if event not in events]
        if absent:
            raise InputError(f"The tumours have no calls of {name_some(absent)}.")
        return binary_table(events[self.events.columns])

    def _members(self, group: Iterable[str]) -> np.ndarray:
        """Which of the tree's events are in `group`. An unknown event is refused."""
        group = list(group)
        unknown = [event for event in group if event not in self.events]
        if unknown:
            raise InputError(f"The tree has no event called {name_some(unknown)}.")
        return self.events.columns.isin(group)


def assigned(events: pd.DataFrame, groups: Mapping[str, Sequence[str]]) -> pd.Series:
    """The group of which each tumour has the most events; ``mixed`` for a tie, or ``none``."""
    counts = pd.DataFrame({name: events[list(group)].sum(axis=1) for name, group in groups.items()})
    most = counts.max(axis=1)
    is_tied = counts.eq(most, axis=0).sum(axis=1) > 1
    return counts.idxmax(axis=1).mask(is_tied, "mixed").mask(most == 0, "none").rename("group")


def branch_name(calls: pd.DataFrame) -> str:
    """A name that is true of most of a branch's tumours, from their calls of its events."""
    has = calls == 1
    if has.empty or has.iloc[:, 0].mean() > 0.5:
        return str(calls.columns[0])
    named, uncovered = [], has
    while 2 * len(uncovered) >= len(has):
        named.append(uncovered.sum().idxmax())
        uncovered = uncovered[~uncovered[named[-1]]]
    return " or ".join(named)


def _quoted(label: str) -> str:
    # Newick reads an unquoted underscore as a space, so that needs quotes too.
    is_plain = re.fullmatch(r"[A-Za-z0-9+.-]+", label)
    return label if is_plain else "'" + label.replace("'", "''") + "'"
