"""The ledger as a notebook sees it: hand over a value, see it beside the paper's."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from IPython.display import display

from lymphlib.book.ledger.claims import Claim, Finding, read_paper
from lymphlib.book.ledger.quantities import Interval
from lymphlib.book.ledger.rules import Evidence, judge, over_choices
from lymphlib.book.ledger.wording import claim_card, reported_text, value_text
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
        choices: Mapping[Any, Mapping[str, Any]] | None = None,
    ) -> None:
        """Judge our `value` by the claim's rule, and show it beside the paper's.

        `interval` is our 95% interval, and `n` the number of patients behind it. For a statement,
        say whether it `holds`. `null` is the same value on each of 19 or more shuffles. `choices`
        maps the name of each other reasonable analysis to its own `value`, `interval` and so on;
        it takes `n` and `null` from the main one unless it has its own.
        """
        claim = self[name]
        if bool(choices) != bool(claim.choice):
            raise BuildError(f"{claim.id}: a `choice` in the ledger goes with `choices` here.")
        main = _evidence(value, interval, n, holds, null)
        inherited = {"n": main.n, "null": main.null}
        others = {
            str(label): judge(claim, _evidence(**{**inherited, **fields}))
            for label, fields in (choices or {}).items()
        }
        finding = judge(claim, main)
        if others:
            finding, others = over_choices(finding, [*others.values()]), {"main": finding} | others
        self._show(claim, finding, others)

    def untestable(self, *names: str) -> None:
        """Show claims whose data can't be had."""
        for name in names:
            if self[name].rule != "untestable":
                raise BuildError(f"{self[name].id} is testable: hand a value to Ledger.check.")
            self._show(self[name], Finding("untestable"))

    def illustrate(
        self, name: str, value: float, *, interval: Iterable[float] | None = None
    ) -> None:
        """Show an untestable claim beside the `value` that a stand-in gives. It gets no verdict."""
        if not self[name].stand_in:
            raise BuildError(f"{self[name].id} names no `stand_in`.")
        self._show(self[name], Finding("untestable", float(value), _pair(interval)))

    def awaits(self, *names: str) -> None:
        """Show claims whose data are public but not in this build, with the command to run."""
        for name in names:
            if not self[name].awaits:
                raise BuildError(f"{self[name].id} names no command under `awaits`.")
            self._show(self[name], Finding("awaits data"))

    def _show(
        self, claim: Claim, finding: Finding, choices: Mapping[str, Finding] | None = None
    ) -> None:
        self._found[claim.name] = finding
        ours = value_text(claim, finding)
        text = f"{claim.id}: paper {reported_text(claim)}, ours {ours}: {finding.verdict}"
        # Any page may say that a claim awaits data, so that leaves no record.
        is_record = finding.verdict != "awaits data"
        display(
            {"text/html": claim_card(claim, finding, choices or {}), "text/plain": text},
            raw=True,
            metadata={RECORD_KEY: {"id": claim.id, **asdict(finding)}} if is_record else {},
        )


def _evidence(
    value: float,
    interval: Iterable[float] | None = None,
    n: int | None = None,
    holds: bool | None = None,
    null: Iterable[float] | None = None,
) -> Evidence:
    """Plain numbers, from whatever numpy and pandas give."""
    shuffles = None if null is None else [float(shuffled) for shuffled in null]
    return Evidence(float(value), _pair(interval), None if n is None else int(n), holds, shuffles)


def _pair(interval: Iterable[float] | None) -> Interval | None:
    if interval is None:
        return None
    low, high = interval
    return float(low), float(high)
