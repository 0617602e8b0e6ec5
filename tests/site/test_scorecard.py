"""The scorecard and the front page's primary claims, in the browser."""

import pytest
from playwright.sync_api import expect

from lymphlib.book.ledger.claims import read_papers
from lymphlib.book.project import packaged_sources

pytestmark = pytest.mark.site
PAPERS = read_papers(packaged_sources())
CLAIMS = [claim for paper in PAPERS for claim in paper.claims.values()]
ROWS = "table.scorecard tbody tr:visible"


def test_the_filters_show_just_the_claims_that_match(page, site_url):
    page.goto(f"{site_url}book/scorecard.html")
    expect(page.locator(ROWS)).to_have_count(len(CLAIMS))
    matching = CLAIMS
    for menu, choice, matches in [
        ("data", "other", lambda claim: claim.cohort == "other"),
        ("paper", "jiang2007", lambda claim: claim.paper == "jiang2007"),
        ("verdict", "inconclusive", lambda claim: claim.pin.verdict == "inconclusive"),
        ("weight", "primary", lambda claim: claim.primary),
    ]:
        page.select_option(f"select[name={menu}]", choice)
        matching = [claim for claim in matching if matches(claim)]
        expect(page.locator(ROWS)).to_have_count(len(matching))
        expect(page.locator(".claim-filters output")).to_contain_text(f" {len(matching)} of ")
    expect(page.locator("article h2", has_text="Wright 2003")).to_be_hidden()


def test_every_link_leads_to_its_claim(page, site_url, site):
    page.goto(f"{site_url}book/scorecard.html")
    checked = "table.scorecard tr[data-status=checked] a"
    links = page.locator(checked).evaluate_all("links => links.map(a => a.getAttribute('href'))")
    assert links
    for link in links:
        path, anchor = link.split("#")
        assert (site / "book" / path).read_text(encoding="utf-8").count(f'id="{anchor}"') == 1, link


@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("paper", PAPERS, ids=lambda paper: paper.key)
def test_a_link_lands_on_its_claim(page, site_url, paper, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{site_url}book/scorecard.html")
    rows = f"tr[data-paper={paper.key}][data-status=checked]"
    if not page.locator(rows).count():
        pytest.skip("This build ran none of the paper's notebooks.")
    page.locator(f"{rows} a").last.click()
    page.wait_for_load_state("networkidle")
    expect(page.locator(".claim:target > div").first).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("width", [1280, 375])
def test_the_front_page_shows_each_primary_claim_and_fits(page, site_url, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{site_url}book/welcome.html")
    labels = [claim.primary for claim in CLAIMS if claim.primary]
    expect(page.locator(".headline .primary a")).to_have_text(labels)
    assert page.locator(".headline svg circle").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
