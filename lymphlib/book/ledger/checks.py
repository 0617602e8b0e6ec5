"""The ledger as a notebook sees it: hand over a value, see it beside the paper's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from IPython.display import display

from lymphlib.book.ledger.claims import Claim, Finding, read_paper
from lymphlib.book.ledger.quantities import Interval
from lymphlib.book.ledger.rules import Evidence, judge, over_choices
from lymphlib.book.ledger.wording import render, reported_text, value_text
from lymphlib.book.project import data_file
from lymphlib.errors import BuildError

# The build reads findings back from the executed notebook, under this key of an output's metadata.
RECORD_KEY = "lymphlib_claim"


class Ledger:
    """One paper's claims, such as ``Ledger("wright2003")``.

    Checking a claim only shows it. The build compares what was shown with the pins, so a reader
    can change a notebook's parameters in JupyterLab and watch the verdicts move.
    """

    def __init__(self, paper: str) -> None:
        self.paper = read_paper(data_file(f"claims/{paper}.toml"))
        self._found: dict[str, Finding] = {}

    def __getitem__(self, name: str) -> Claim:
        if name not in self.paper.claims:
            raise BuildError(f"The ledger of {self.paper.key} has no claim called {name}.")
        return self.paper.claims[name]

    def reported(self, name: str) -> str:
        """The paper's figure with its unit, for use in a sentence."""
        return reported_text(self[name])

    def verdict(self, name: str) -> str:
        """The verdict on a claim that this notebook has checked, for use in a sentence."""
        if self[name].name not in self._found:
            raise BuildError(f"{self[name].id} has not been checked in this notebook yet.")
        return self._found[name].verdict

    def check(
        self,
        name: str,
        value: float,
        *,
        interval: Iterable[float] | None = None,
        n: int | None = None,
        holds: bool | None = None,
        null: Iterable[float] | None = None,
        draws: Iterable[float] | None = None,
        choices: Mapping[Any, Mapping[str, Any]] | None = None,
    ) -> None:
        """Judge our `value` by the claim's rule, and show it beside the paper's in one line.

        `interval` is our 95% interval, and `n` the number of patients behind it. For a statement,
        say whether it `holds`. `null` is the same value on each of 19 or more shuffles, and
        `draws` on each of 39 or more random draws, such as training sets. `choices` maps the name
        of each other reasonable analysis to its own `value`, `interval` and so on; it takes `n`
        and `null` from the main one unless it has its own.
        """
        claim = self[name]
        if bool(choices) != bool(claim.choice):
            raise BuildError(f"{claim.id}: a `choice` in the ledger goes with `choices` here.")
        main = _evidence(value, interval, n, holds, null, draws)
        inherited = {"n": main.n, "null": main.null}
        analyses = {"main": judge(claim, main)}
        for label, fields in (choices or {}).items():
            analyses[str(label)] = judge(claim, _evidence(**{**inherited, **fields}))
        finding, *others = analyses.values()
        if others:
            finding = over_choices(finding, others)
        self._found[name] = finding
        self._show([name], render("line.html", claim=claim, finding=finding, analyses=analyses))

    def illustrate(
        self, name: str, value: float, *, interval: Iterable[float] | None = None
    ) -> None:
        """Keep the `value` that a stand-in gives for a claim, which `untestable` then shows."""
        if not self[name].stand_in:
            raise BuildError(f"{self[name].id} names no `stand_in`.")
        self._found[name] = Finding("untestable", float(value), _pair(interval))

    def untestable(self, *names: str) -> None:
        """Show, in one table, claims whose data we could not obtain."""
        for name in names:
            if self[name].rule != "untestable":
                raise BuildError(f"{self[name].id} is testable: hand a value to Ledger.check.")
            self._found.setdefault(name, Finding("untestable"))
        self._show_table(names)

    def awaits(self, *names: str) -> None:
        """Show, in one table, claims whose data are public but not in this build."""
        for name in names:
            if not self[name].awaits:
                raise BuildError(f"{self[name].id} names no command under `awaits`.")
            self._found[name] = Finding("awaits data")
        self._show_table(names)

    def _show_table(self, names: Sequence[str]) -> None:
        rows = [(self[name], self._found[name]) for name in names]
        self._show(names, render("unjudged.html", rows=rows))

    def _show(self, names: Sequence[str], markup: str) -> None:
        lines, records = [], []
        for name in names:
            claim, finding = self[name], self._found[name]
            figures = f"paper {reported_text(claim)}, ours {value_text(claim, finding)}"
            lines.append(f"{claim.id}: {figures}: {finding.verdict}")
            # Any page may say that a claim awaits data, so that leaves no record.
            if finding.verdict != "awaits data":
                records.append({"id": claim.id, **asdict(finding)})
        shown = {"text/html": markup, "text/plain": "\n".join(lines)}
        display(shown, raw=True, metadata={RECORD_KEY: records})


def _evidence(
    value: float,
    interval: Iterable[float] | None = None,
    n: int | None = None,
    holds: bool | None = None,
    null: Iterable[float] | None = None,
    draws: Iterable[float] | None = None,
) -> Evidence:
    """Plain numbers, from whatever numpy and pandas give."""
    size = None if n is None else int(n)
    return Evidence(float(value), _pair(interval), size, holds, _floats(null), _floats(draws))


def _floats(values: Iterable[float] | None) -> list[float]:
    return [] if values is None else [float(value) for value in values]


def _pair(interval: Iterable[float] | None) -> Interval | None:
    if interval is None:
        return None
    low, high = interval
    return float(low), float(high)
