"""The scorecard, the front page, and the claims on a chapter's pages."""

import pytest
from bs4 import BeautifulSoup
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

    address = page.url
    page.goto(f"{site_url}book/scorecard.html?paper=no_such_paper")
    expect(page.locator(ROWS)).to_have_count(len(CLAIMS))
    page.goto(address)
    expect(page.locator("select[name=paper]")).to_have_value("jiang2007")
    expect(page.locator(ROWS)).to_have_count(len(matching))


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
    expect(page.locator(".claim:target")).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("width", [1280, 375])
def test_the_front_page_tells_each_story_and_leads_to_its_claims(page, site_url, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{site_url}book/welcome.html")
    for part in ["strong:text('It claimed')", "strong:text('We found')", "figure img"]:
        expect(page.locator(f"article {part}")).to_have_count(len(PAPERS))
    expect(page.locator("article .verdict")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.get_by_text("its main results").first.click()
    expect(page.locator(ROWS)).to_have_count(len(PAPERS[0].primary))
    assert page.locator(f"{ROWS} svg circle").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def share_of_words_in_claims(html):
    """Of the words that a page shows before any click. Its code doesn't count as words."""
    article = BeautifulSoup(html, "html.parser").select_one("article.bd-article")
    for unseen in article.select(".cell_input, style, script, details > :not(summary)"):
        unseen.extract()
    in_claims = sum(len(box.text.split()) for box in article.select("details.claim, .claims"))
    return in_claims / len(article.text.split())


@pytest.mark.parametrize("name", sorted({claim.page for claim in CLAIMS}))
def test_claims_take_at_most_a_fifth_of_a_pages_words(site, name):
    html = (site / "notebooks" / f"{name}.html").read_text(encoding="utf-8")
    assert share_of_words_in_claims(html) <= 1 / 5
