"""Read the ledger's findings out of the executed notebooks."""

from itertools import chain

from lymphlib.book.ledger.audit import Entry, fail_on
from lymphlib.book.ledger.checks import RECORD_KEY
from lymphlib.book.ledger.claims import Claim, Finding, Paper, finding_from
from lymphlib.book.site.execute import Run
from lymphlib.book.site.notebooks import records


def claims_of(papers: list[Paper]) -> list[Claim]:
    return [claim for paper in papers for claim in paper.claims.values()]


def collect(claims: list[Claim], runs: list[Run]) -> list[Entry]:
    """Pair each claim with its finding. A notebook must check just its own claims."""
    pages = {claim.id: claim.page for claim in claims}
    was_run = {run.notebook.name: run.executed is not None for run in runs}
    found: dict[str, Finding] = {}
    problems = []
    for run in runs:
        for cell in run.executed.cells if run.executed else []:
            for record in chain.from_iterable(records(cell, RECORD_KEY)):
                if pages.get(record["id"]) != run.notebook.name:
                    problems.append(f"{record['id']} does not belong to {run.notebook.name}.")
                elif record["id"] in found:
                    problems.append(f"{record['id']} is checked twice.")
                found[record["id"]] = finding_from(record)
    entries = []
    for claim in claims:
        if claim.page not in was_run:
            problems.append(f"{claim.id} names a notebook that doesn't exist: {claim.page}.")
        elif claim.id in found:
            entries.append(Entry(claim, found[claim.id], checked=True))
        elif claim.awaits:
            entries.append(Entry(claim, Finding("awaits data"), checked=False))
        elif was_run[claim.page]:
            problems.append(f"{claim.id} was left unchecked by {claim.page}.")
        elif claim.pin:
            entries.append(Entry(claim, claim.pin, checked=False))
    fail_on(problems, "The notebooks and the ledger disagree on who checks what:")
    return entries
