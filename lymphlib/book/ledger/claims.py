"""What a paper claims, as its ledger file records it. ``book/ledger.md`` describes the fields."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from lymphlib.book.ledger.quantities import KINDS, Interval, Kind
from lymphlib.errors import BuildError

VERDICTS = ["reproduced", "replicated", "inconclusive", "differs", "awaits data", "untestable"]
COHORTS = ["whole", "part", "other"]
# Each rule, with the fields that its entries must fill.
RULES = {
    "figure": ["cohort", "data"],
    "direction": ["cohort", "data", "side"],
    "test": ["cohort", "data"],
    "structure": ["cohort", "data"],
    "statement": ["cohort", "data", "test"],
    "untestable": ["needs"],
}
KIND_OF_RULE = {"test": "p value", "structure": "support"}
FIGURE = re.compile(r"([<>≤≥]?) ?([-−]?\d[\d,]*(?:\.\d+)?(?:e-?\d+)?)")


@dataclass(frozen=True)
class Finding:
    """Our side of a claim: computed by a notebook, or pinned in the ledger.

    `spread` is the range of the value over the choices or the draws. `votes` counts the analyses
    that give the verdict, and all of them. `why` is a key of ``wording.REASONS``.
    """

    verdict: str
    value: float | None = None
    interval: Interval | None = None
    paper_interval: Interval | None = None
    spread: Interval | None = None
    votes: tuple[int, int] | None = None
    why: str = ""


@dataclass(frozen=True)
class Claim:
    """One entry of ``data/claims/<paper>.toml``."""

    id: str
    notebook: str
    where: str
    statement: str
    reported: str
    rule: str
    primary: str = ""
    kind: str = ""
    unit: str = ""
    figure: str = ""
    n: int | None = None
    interval: Interval | None = None
    side: str = ""
    test: str = ""
    cohort: str = ""
    data: str = ""
    overlap: str = ""
    departure: str = ""
    gap: str = ""
    null: str = ""
    choice: str = ""
    draw: str = ""
    family: str = ""
    family_size: int = 1
    same_as: str = ""
    awaits: str = ""
    needs: str = ""
    stand_in: str = ""
    note: str = ""
    pin: Finding | None = None

    def __post_init__(self) -> None:
        for name, allowed in [
            ("rule", list(RULES)),
            ("cohort", ["", *COHORTS]),
            ("kind", ["", *KINDS]),
            ("side", ["", "above", "below", "neither"]),
        ]:
            if getattr(self, name) not in allowed:
                raise ValueError(f"the {name} must be one of {', '.join(filter(None, allowed))}")
        absent = [name for name in RULES[self.rule] if not getattr(self, name)]
        if absent:
            raise ValueError(f"the rule '{self.rule}' needs {', '.join(absent)}")
        faults = _faults(self)
        if faults:
            raise ValueError("; ".join(faults))

    @property
    def paper(self) -> str:
        return self.id.partition(".")[0]

    @property
    def name(self) -> str:
        return self.id.partition(".")[2]

    @property
    def page(self) -> str:
        """The notebook that checks it, as ``chapter/stem``."""
        return f"{self.paper}/{self.notebook}"

    @property
    def quantity(self) -> Kind:
        return KINDS[KIND_OF_RULE.get(self.rule) or self.kind or "number"]

    @property
    def printed(self) -> Decimal | None:
        """The paper's number on the scale of our value, with its digits, if there is one."""
        match = self._figure
        return Decimal(match[2].replace(",", "").replace("−", "-")) if match else None

    @property
    def bound(self) -> str:
        """The side, above or below, if the paper's number is only a bound such as ``<0.001``."""
        sign = self._figure[1] if self._figure else ""
        return {"": "", ">": "above", "≥": "above", "<": "below", "≤": "below"}[sign]

    @property
    def is_our_reading(self) -> bool:
        """Whether a bound is our number for the paper's words. "Most" needs no reading."""
        if not self.bound or self.printed is None or (self.kind, self.printed) == ("share", 50):
            return False
        return bool(self.figure) and str(abs(self.printed)) not in self.reported

    @property
    def _figure(self) -> re.Match[str] | None:
        # A direction's `reported` may be a P value, so its effect is never read from there.
        return FIGURE.fullmatch(self.figure or (self.reported if self.rule == "figure" else ""))


def _faults(claim: Claim) -> list[str]:
    """What would let an entry escape the rules of evidence."""
    rule, kind, on_others = claim.rule, claim.quantity, claim.cohort == "other"
    has_value = rule != "untestable" or claim.stand_in
    is_estimate = rule in {"figure", "direction"} and claim.printed is not None and not claim.bound
    lacks_error = on_others and is_estimate and not (claim.n or claim.interval)
    lacks_baseline = rule == "direction" and kind.no_effect is None and not claim.null
    is_figure = rule == "figure" and not claim.bound
    lacks_side = not (claim.bound or rule in KIND_OF_RULE or claim.side in {"above", "below"})
    checks = {
        "our value needs a `unit`": has_value and not (claim.unit or kind.unit),
        "it needs a `kind`": rule in {"figure", "direction"} and not claim.kind,
        "`reported`, or else `figure`, must be a number or a bound": (
            (rule == "figure" or claim.figure) and claim.printed is None
        ),
        "a bound goes with the rule 'figure'": rule == "direction" and claim.bound,
        "other patients need the paper's `n` or `interval`": lacks_error,
        "other patients need `overlap`, if only 'none known'": on_others and not claim.overlap,
        "a statement can't be judged on other patients": on_others and rule == "statement",
        "a P value is a figure only on the paper's whole data; use 'direction' or 'test'": (
            rule == "figure" and claim.kind == "p value" and claim.cohort != "whole"
        ),
        "this kind has no value that means no effect; use 'points', or a bound": lacks_baseline,
        "the side 'neither' needs a kind with a margin": (
            claim.side == "neither" and kind.margin is None
        ),
        "a `null` needs a `side`, above or below": claim.null and lacks_side,
        "`gap` goes with a figure on the cohort 'part', where a margin bounds it": (
            claim.gap and (rule, claim.cohort) != ("figure", "part")
        ),
        "`draw` goes with a figure on the paper's own data": (
            claim.draw and (on_others or not is_figure)
        ),
        "`family` goes with a figure on other patients": (
            claim.family and not (on_others and is_figure)
        ),
        "a primary claim must be able to differ, and the rule 'test' can't": (
            claim.primary and rule == "test"
        ),
        "a stand-in gives no verdict: use 'untestable'": claim.stand_in and rule != "untestable",
        "a claim that awaits data has a rule, and no pin": (
            claim.awaits and (claim.pin or rule == "untestable")
        ),
    }
    return [fault for fault, is_present in checks.items() if is_present]


@dataclass(frozen=True)
class Paper:
    """A paper's ledger file: its short `title`, its `topic`, and its claims by name.

    `story` is what the front page and the README say of it. ``book/ledger.md`` lists its fields.
    """

    key: str
    title: str
    topic: str
    claims: dict[str, Claim]
    story: dict[str, Any] = field(default_factory=dict)

    @property
    def primary(self) -> list[Claim]:
        return [claim for claim in self.claims.values() if claim.primary]


def finding_from(fields: dict) -> Finding:
    """A finding from its TOML or JSON form."""
    return Finding(**_with_tuples({key: fields[key] for key in fields if key != "id"}))


def _with_tuples(fields: dict) -> dict[str, Any]:
    return {key: tuple(item) if isinstance(item, list) else item for key, item in fields.items()}


def read_paper(path: Path) -> Paper:
    """Read and validate one ledger file."""
    where = path.name
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8"))
        claims: dict[str, Claim] = {}
        for entry in document["claim"]:
            where = f"{path.name}, {entry.get('id', 'an entry without an id')}"
            pin = entry.pop("pin", None)
            claim = Claim(**_with_tuples(entry), pin=finding_from(pin) if pin else None)
            if claim.paper != path.stem or claim.name in claims:
                raise ValueError(f"ids must be unique, and start with '{path.stem}.'")
            claims[claim.name] = claim
        where = path.name
        story = document.get("story", {})
        return Paper(path.stem, document["title"], document["topic"], _related(claims), story)
    except KeyError as error:
        raise BuildError(f"{where}: the field {error} is missing.") from error
    except (TypeError, ValueError) as error:
        raise BuildError(f"{where}: {error}.") from error


def _related(claims: dict[str, Claim]) -> dict[str, Claim]:
    """The claims, each with the size of its family."""
    for claim in claims.values():
        if claim.same_as and claim.same_as not in claims:
            raise ValueError(f"{claim.name} is the same as {claim.same_as}, which is no claim")
    sizes = Counter(claim.family for claim in claims.values() if claim.family)
    return {
        name: replace(claim, family_size=sizes.get(claim.family, 1))
        for name, claim in claims.items()
    }


def read_papers(root: Path) -> list[Paper]:
    """Every ledger file of a book, in the order of its table of contents."""
    contents = (root / "_toc.yml").read_text(encoding="utf-8")
    paths = sorted((root / "data" / "claims").glob("*.toml"))
    paths.sort(key=lambda path: contents.find(f"/{path.stem}/"))
    return [read_paper(path) for path in paths]
