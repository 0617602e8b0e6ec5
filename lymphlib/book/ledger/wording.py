"""How claims and findings are put into words, in notebooks and on the scorecard."""

from collections.abc import Mapping
from html import escape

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
# Why a verdict is inconclusive, by `Finding.why`.
REASONS = {
    "wide": "the interval is too wide to tell",
    "power": "a large P value does not show that there is no effect",
    "support": "some resamples show it and others don't",
    "null": "shuffled data do as well",
    "reading": "the bound that we miss is only our reading of the paper's words",
    "choice": "it turns on {claim.choice}",
    "gap": "the gap could be due to {claim.gap}",
}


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
        return f"{claim.reported}, which we take as {claim.figure}"
    if str(abs(claim.printed or 0)) in claim.reported:
        return claim.reported
    return f"{reported_text(claim)} ({_with_unit(claim.figure, claim)})"


def value_text(claim: Claim, finding: Finding) -> str:
    return "–" if finding.value is None else _with_unit(number(finding.value), claim)


def interval_text(interval: Interval | None) -> str:
    return " to ".join(number(limit) for limit in interval or [])


def reason_text(claim: Claim, finding: Finding) -> str:
    """Why the verdict is inconclusive, or nothing."""
    return REASONS.get(finding.why, "").format(claim=claim)


def small_print(claim: Claim, finding: Finding) -> str:
    """The data and the rule behind a verdict, and whatever else a fair reader must know."""
    parts = [
        ("", claim.where),
        ("Inconclusive because ", reason_text(claim, finding)),
        ("Needs ", claim.needs),
        ("Our value only illustrates, with a stand-in: ", claim.stand_in),
        ("To compute it, run: ", claim.awaits if finding.value is None else ""),
        ("Data: ", claim.data),
        ("Shared patients: ", claim.overlap),
        ("We depart from the paper: ", claim.departure),
        ("Agrees if ", _rule_text(claim)),
        ("It must beat 95% of the results with ", claim.null),
        (f"As we vary {claim.choice}, our value ", _spread_text(finding.spread)),
        ("", claim.note),
    ]
    return " ".join(f"{opening}{text.strip().rstrip('.')}." for opening, text in parts if text)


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
        "direction": f"ours lies clearly {claim.side} what no effect would give",
        "test": "our P value is below 0.05",
        "structure": "95% of resamples show it, and differs if under 1% do",
        "statement": claim.test,
    }.get(claim.rule, "")


def _figure_rule_text(claim: Claim) -> str:
    if claim.bound:
        ours = "our 95% interval" if claim.cohort == "other" else "ours"
        leeway = ", or within 10% of it" if claim.cohort == "part" else ""
        return f"{ours} lies {claim.bound} the bound{leeway}"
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
    """The address of a claim's card, from a page in ``book/``."""
    return f"../notebooks/{claim.page}.html#{claim_anchor(claim)}"


def badge(verdict: str) -> str:
    """A verdict as HTML. Styles are inline so that JupyterLab shows them too."""
    colour = VERDICT_COLOURS[verdict]
    style = f"background:{colour}33;border:1px solid {colour};border-radius:1em;padding:0 .6em"
    return f'<span class="verdict" style="{style};white-space:nowrap">{verdict}</span>'


def claim_card(claim: Claim, finding: Finding, choices: Mapping[str, Finding]) -> str:
    """The paper's figure beside ours, and ours under each of the `choices`, as HTML."""
    parts = [f"Paper: {_figure_html(paper_text(claim), finding.paper_interval)}"]
    if finding.value is not None:
        whose = "Stand-in" if claim.stand_in else "Ours"
        parts.append(f"{whose}: {_figure_html(value_text(claim, finding), finding.interval)}")
    # On a narrow screen the line breaks between the parts, and not after "Ours:".
    figures = " ".join(f"<div>{part}</div>" for part in [*parts, badge(finding.verdict)])
    primary = "<strong>Primary claim.</strong> " if claim.primary else ""
    style = f"border-left:4px solid {VERDICT_COLOURS[finding.verdict]};padding:.2em .8em"
    return (
        f'<div class="claim" id="{claim_anchor(claim)}" style="{style};margin:.6em 0">'
        f"<div>{primary}{escape(claim.statement)}</div>"
        f'<div style="display:flex;flex-wrap:wrap;column-gap:1.5em">{figures}</div>'
        f'<div style="font-size:85%;opacity:.8">{escape(small_print(claim, finding))}</div>'
        f"{_choices_html(claim, choices)}</div>"
    )


def _choices_html(claim: Claim, choices: Mapping[str, Finding]) -> str:
    if not choices:
        return ""
    items = "".join(
        f"<li>{escape(label)}: {_figure_html(value_text(claim, found), found.interval)}, "
        f"{found.verdict}</li>"
        for label, found in choices.items()
    )
    summary = f"<summary>The {len(choices)} analyses, one by one</summary>"
    return f'<details style="font-size:85%">{summary}<ul>{items}</ul></details>'


def _figure_html(text: str, interval: Interval | None) -> str:
    limits = f" (95% interval {interval_text(interval)})" if interval else ""
    return f"<strong>{escape(text)}</strong>{limits}"


def _with_unit(text: str, claim: Claim) -> str:
    unit = claim.unit or claim.quantity.unit
    return f"{text}{unit}" if unit.startswith("%") else f"{text} {unit}".strip()
