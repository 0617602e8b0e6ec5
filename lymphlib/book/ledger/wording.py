"""How claims and findings are put into words, and into the HTML of ``templates/``."""

from functools import cache
from typing import Any

import jinja2

from lymphlib.book.ledger.claims import FIGURE, Claim, Finding
from lymphlib.book.ledger.quantities import RELATIVE_MARGIN, Interval
from lymphlib.style import GREEN, GREY, PINK, RED, SKY, YELLOW, number

VERDICT_COLOURS = {
    "reproduced": GREEN,
    "replicated": SKY,
    "inconclusive": PINK,
    "differs": RED,
    "awaits data": YELLOW,
    "untestable": GREY,
}
# By `Finding.why`.
REASONS = {
    "draws": "luck can explain it",
    "wide": "too uncertain to tell",
    "power": "a large P value settles nothing",
    "support": "only some resamples show it",
    "null": "shuffled data do as well",
    "reading": "near a bound that is only ours",
    "choice": "our analyses disagree",
    "gap": "our other data or method may explain it",
    "family": "may be chance, among so many tests",
}
# Otherwise, by the form of the claim: why it agrees, and why it differs.
PLAIN_REASONS = {
    "whole": ("equal to the printed digits", "not what is printed"),
    "part": ("within 10%", "too far off"),
    "other": ("alike within both studies' errors", "beyond both studies' errors"),
    "bound": ("on the paper's side", "on the other side"),
    "direction": ("clearly so", "we rule out a sizeable effect"),
    "test": ("unlikely by chance", ""),
    "structure": ("nearly all resamples show it", "hardly any resample shows it"),
    "statement": ("it holds", "it does not hold"),
}


def render(template: str, **values: Any) -> str:
    """Fill one of ``templates/``, which may call this module's functions."""
    return _templates().get_template(template).render(**values)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("lymphlib.book.ledger"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    functions = [claim_anchor, claim_link, interval_text, number, paper_text, reason_text]
    functions += [small_print, value_text]
    templates.globals |= {function.__name__: function for function in functions}
    templates.globals["colours"] = VERDICT_COLOURS
    return templates


def reported_text(claim: Claim) -> str:
    """What the paper prints: a number with its unit, or its finding in words."""
    if not FIGURE.fullmatch(claim.reported):
        return claim.reported
    is_scientific = "e-" in claim.reported and claim.reported[0].isdigit()
    text = number(float(claim.reported)) if is_scientific else claim.reported
    is_our_quantity = claim.rule != "direction" or claim.figure == claim.reported
    return _with_unit(text, claim) if is_our_quantity else text


def paper_text(claim: Claim) -> str:
    """What the paper prints and, where that is in other terms, its figure in our value's unit."""
    if claim.figure in {"", claim.reported}:
        return reported_text(claim)
    if claim.is_our_reading:
        return f"{claim.reported} (we take {claim.figure})"
    if str(abs(claim.printed or 0)) in claim.reported:
        return claim.reported
    return f"{reported_text(claim)} ({_with_unit(claim.figure, claim)})"


def value_text(claim: Claim, finding: Finding) -> str:
    return "–" if finding.value is None else _with_unit(number(finding.value), claim)


def interval_text(interval: Interval | None) -> str:
    return " to ".join(number(limit) for limit in interval or [])


def reason_text(claim: Claim, finding: Finding) -> str:
    """Why the claim got its verdict, in a few words."""
    if finding.verdict in {"untestable", "awaits data"}:
        return f"needs {claim.needs}" if claim.needs else f"run {claim.awaits}"
    if finding.why:
        return REASONS[finding.why]
    form = claim.rule
    if form == "figure":
        form = "bound" if claim.bound else claim.cohort
    if_agrees, if_differs = PLAIN_REASONS[form]
    reason = if_differs if finding.verdict == "differs" else if_agrees
    agreeing, analyses = finding.votes or (1, 1)
    return reason if agreeing == analyses else f"{reason}, in {agreeing} of {analyses} analyses"


def small_print(claim: Claim, finding: Finding) -> str:
    """The data and the rule behind a verdict, and whatever else a fair reader must know."""
    family = f"{claim.family_size} {claim.family}" if claim.family else ""
    excuse = f"A miss of up to {_margin_text(claim)} is inconclusive, because of "
    parts = [
        ("", claim.where),
        ("", claim.note),
        ("It is counted once, as the same fact as ", claim.same_as),
        ("Our 95% interval is ", "" if claim.stand_in else interval_text(finding.interval)),
        ("The paper's 95% interval is ", interval_text(finding.paper_interval)),
        ("Our value only illustrates, with a stand-in: ", claim.stand_in),
        ("Data: ", claim.data),
        ("Shared patients: ", claim.overlap),
        ("We depart from the paper: ", claim.departure),
        ("Agrees if ", _rule_text(claim)),
        (excuse, claim.gap),
        ("To differ, it must allow for being one of ", family),
        ("It must beat 95% of the results with ", claim.null),
        (f"As we vary {claim.choice or claim.draw}, our value ", _spread_text(finding.spread)),
    ]
    sentences = [f"{opening}{text.strip().rstrip('.')}." for opening, text in parts if text]
    return " ".join(" ".join(sentences).split())  # A blank line would end a block of HTML.


def _spread_text(spread: Interval | None) -> str:
    if spread is None:
        return ""
    low, high = map(number, spread)
    return f"stays at {low}" if low == high else f"runs from {low} to {high}"


def _rule_text(claim: Claim) -> str:
    if claim.rule == "figure":
        return _figure_rule_text(claim)
    if claim.rule == "direction" and claim.side == "neither":
        return f"our 95% interval stays within {_margin_text(claim)} of no effect"
    return {
        "direction": f"ours lies clearly {claim.side} what no effect would give. Failing that, "
        "it differs if our interval excludes the paper's effect, or the margin if none is printed",
        "test": "our P value is below 0.05",
        "structure": "95% of resamples show it, and differs if under 1% do",
        "statement": claim.test,
    }.get(claim.rule, "")


def _figure_rule_text(claim: Claim) -> str:
    if claim.bound:
        return f"ours lies {claim.bound} the bound, with its 95% interval if it has one"
    if claim.draw:
        return "the middle 95% of our draws span the paper's figure, or their median meets it"
    return {
        "whole": "it is equal to the printed digits",
        "part": "it is within 10% of the paper's figure",
        "other": "the 95% interval of the difference, with both studies' errors, "
        f"includes zero and stays within {_margin_text(claim)}",
    }[claim.cohort]


def _margin_text(claim: Claim) -> str:
    margin = claim.quantity.margin
    if margin is None:
        return f"{RELATIVE_MARGIN:.0%} of the paper's figure"
    form = {"ratio": "a factor of {}", "log2": "{} in log2", "correlation": "{} in Fisher's z"}
    return form.get(claim.kind, "{} points").format(number(margin))


def claim_anchor(claim: Claim) -> str:
    return "claim-" + claim.id.replace(".", "-").replace("_", "-")


def claim_link(claim: Claim) -> str:
    """The address of a claim's line, from a page in ``book/``."""
    return f"../notebooks/{claim.page}.html#{claim_anchor(claim)}"


def _with_unit(text: str, claim: Claim) -> str:
    unit = claim.unit or claim.quantity.unit
    if unit.endswith("="):  # As in "P = 0.02", and "P <0.001".
        return f"{unit.removesuffix(' =') if text[0] in '<>≤≥' else unit} {text}"
    return f"{text}{unit}" if unit.startswith("%") else f"{text} {unit}".strip()
