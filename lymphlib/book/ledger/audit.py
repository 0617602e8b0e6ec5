"""Compare what the notebooks found with the ledger's pins."""

import csv
import io
import math
from dataclasses import asdict, dataclass
from pathlib import Path

import tomlkit

from lymphlib.book.ledger.claims import Claim, Finding
from lymphlib.book.ledger.quantities import KINDS
from lymphlib.errors import BuildError

# Room for another processor's rounding, and no more.
RELATIVE_TOLERANCE = 1e-6
PINNED_DIGITS = 9


@dataclass(frozen=True)
class Entry:
    """A claim with this build's finding or, where its notebook was not run, the pinned one."""

    claim: Claim
    finding: Finding
    checked: bool

    @property
    def status(self) -> str:
        return "checked" if self.checked else "not run"


def check_pins(entries: list[Entry]) -> None:
    """Fail if a value has drifted, a verdict has changed, or a claim has no pin."""
    problems = [
        f"{entry.claim.id}: pinned {_describe(entry.claim.pin)}, found {_describe(entry.finding)}"
        for entry in entries
        if _has_moved(entry)
    ]
    fail_on(
        problems,
        "Claims have moved. If you changed the code or a notebook only to experiment, undo that. "
        "If the change is meant for the book, run `lymphlib pin` and read the diff:",
    )


def write_pins(root: Path, entries: list[Entry]) -> list[str]:
    """Pin the findings that have moved, keeping the files' layout. Returns what changed."""
    moved = {entry.claim.id: entry for entry in entries if _has_moved(entry)}
    for paper in {entry.claim.paper for entry in moved.values()}:
        path = root / "data" / "claims" / f"{paper}.toml"
        document = tomlkit.parse(path.read_text(encoding="utf-8"))
        for table in document.get("claim", []):
            if table["id"] in moved:
                table["pin"] = _as_toml(moved[table["id"]].finding)
        unfinished = path.with_suffix(".part")
        unfinished.write_text(tomlkit.dumps(document), encoding="utf-8")
        unfinished.replace(path)
    return [f"{name}: {_describe(entry.finding)}" for name, entry in moved.items()]


def ledger_csv(entries: list[Entry]) -> str:
    """The table that ``lymphlib claims`` prints."""
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(["id", "reported", "value", "verdict", "status"])
    for entry in entries:
        claim, finding = entry.claim, entry.finding
        value = "" if finding.value is None else f"{finding.value:.6g}"
        writer.writerow([claim.id, claim.reported, value, finding.verdict, entry.status])
    return table.getvalue()


def _figures(finding: Finding) -> list[float]:
    intervals = [finding.interval, finding.paper_interval, finding.spread]
    limits = [limit for interval in intervals for limit in interval or []]
    return [] if finding.value is None else [finding.value, *limits]


def _conclusion(finding: Finding) -> tuple:
    return finding.verdict, finding.why, finding.votes


def _has_moved(entry: Entry) -> bool:
    pin, finding = entry.claim.pin, entry.finding
    if entry.claim.awaits:  # Only some builds have its data, so it is never pinned.
        return False
    if pin is None or _conclusion(pin) != _conclusion(finding):
        return True
    pinned, found = _figures(pin), _figures(finding)
    # A P value may be tiny, so its tolerance is only relative. Elsewhere 0 may be 1e-16.
    floor = 0 if entry.claim.quantity is KINDS["p value"] else 1e-12
    return len(pinned) != len(found) or not all(
        math.isclose(a, b, rel_tol=RELATIVE_TOLERANCE, abs_tol=floor)
        for a, b in zip(pinned, found, strict=True)
    )


def _describe(finding: Finding | None) -> str:
    if finding is None:
        return "nothing"
    value, *interval = [f"{figure:.{PINNED_DIGITS}g}" for figure in _figures(finding)] or [""]
    limits = f" [{', '.join(interval)}]" if interval else ""
    return f"{value}{limits} ({finding.verdict})".strip()


def _as_toml(finding: Finding) -> tomlkit.items.InlineTable:
    pin = tomlkit.inline_table()
    for field, content in asdict(finding).items():
        if field == "votes" and content:
            pin[field] = list(content)
        elif isinstance(content, tuple):
            pin[field] = [_rounded(limit) for limit in content]
        elif isinstance(content, float | int):
            pin[field] = _rounded(content)
        elif content:
            pin[field] = content
    return pin


def _rounded(figure: float) -> float:
    return float(f"{figure:.{PINNED_DIGITS}g}")


def fail_on(problems: list[str], heading: str) -> None:
    if problems:
        raise BuildError("\n  ".join([heading, *problems]))
