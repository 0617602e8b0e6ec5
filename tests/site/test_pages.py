import re
from functools import cache
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import lymphlib
from lymphlib.book.site.kernel import run_notebook
from lymphlib.book.site.notebooks import notebook_paths

pytestmark = pytest.mark.site
PHONE = {"width": 390, "height": 800}
DESKTOP = {"width": 1366, "height": 800}
PARTS = 4  # So that the cores share the pages.
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def pages(site):
    found = [*site.glob("book/*.html"), *site.glob("notebooks/*/*.html")]
    assert found
    return sorted(found)


def settle(page):
    """Wait until the mathematics is set, which moves everything below it."""
    page.wait_for_load_state()
    page.evaluate("window.MathJax?.startup?.promise")
    page.wait_for_timeout(500)


@cache
def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.mark.parametrize("part", range(PARTS))
def test_every_page_is_whole_and_fits_a_phone_and_a_desktop(site, site_url, page, part):
    formulas, cut_off = 0, {}
    for path in pages(site)[part::PARTS]:
        page.set_viewport_size(PHONE)
        page.goto(site_url + path.relative_to(site).as_posix())
        if count := page.locator(".math").count():
            page.evaluate("MathJax.startup.promise")
            assert page.locator(".math mjx-container").count() == count, path
            assert not page.locator("mjx-merror").count(), path
            formulas += count
        broken = "images => images.filter(i => !i.naturalWidth || !i.alt).length"
        # In a gallery, each portrait's name stands under it as text.
        assert not page.locator("article img:not(.gallery img)").evaluate_all(broken), path
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        clipped = "found => found.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.id)"
        assert not page.locator("div.math, div.math mjx-container").evaluate_all(clipped), path
        split = "found => found.filter(e => e.getClientRects().length > 1).map(e => e.textContent)"
        assert not page.locator("table code .pre").evaluate_all(split), path
        unsaid = page.locator("article .pst-scrollable-table-container:not(.scrolls)")
        page.evaluate(NEXT_FRAME)
        assert not unsaid.evaluate_all(clipped), path
        page.set_viewport_size(DESKTOP)
        page.evaluate(NEXT_FRAME)
        holders = page.locator("article :has(> table), article .text_html:has(table)")
        cut_off[path.stem] = holders.evaluate_all(
            clipped.replace("e.id", "e.innerText.slice(0, 60)")
        )
    assert formulas
    assert not {name: tables for name, tables in cut_off.items() if tables}


def test_every_link_within_the_site_has_its_target(site):
    for path in pages(site):
        for link in soup(path).select("a[href]"):
            url = urlsplit(link["href"])
            if url.scheme:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            assert target.is_file(), f"{path}: {link['href']}"
            if url.fragment:
                assert unquote(url.fragment) in anchors(target), f"{path}: {link['href']}"


@cache
def anchors(path):
    return {element["id"] for element in soup(path).select("[id]")}


def test_every_notebook_is_a_page(site, pytestconfig):
    for source in notebook_paths(pytestconfig.rootpath):
        assert (site / source.relative_to(pytestconfig.rootpath).with_suffix(".html")).is_file()


@pytest.mark.parametrize("from_disk", [False, True])
def test_a_search_lands_on_the_marked_passage_each_time(site, site_url, page, from_disk):
    page.goto(f"{site.as_uri() + '/' if from_disk else site_url}search.html?q=Edmonds")
    for _ in range(2):
        page.locator("#search-results .search-summary:has-text('found')").wait_for()
        page.locator("#search-results a[href*=jiang2007]").first.click()
        page.wait_for_url("**/jiang2007/*")
        mark = page.locator("article span.highlighted").first
        settle(page)
        expect(mark).to_have_text("Edmonds")
        expect(mark).to_be_in_viewport()
        assert page.evaluate("scrollY") > 0
        page.go_back()


@pytest.mark.parametrize(
    ("query", "name", "marked", "passage"),
    [
        ("censoring", "primer/03", "censored", "Their time is censored"),
        ("Kaplan-Meier", "primer/03", "Kaplan", "Kaplan and Meier"),
        ("leaks", "primer/03", "leak", "leak"),
        ("the false discovery rates", "primer/03", "false", "false discovery rate (FDR)"),
    ],
)
def test_a_search_lands_on_the_passage_with_the_stems_of_most_words(
    site_url, page, query, name, marked, passage
):
    page.goto(f"{site_url}search.html?q={query}")
    page.locator("#search-results .search-summary:has-text('found')").wait_for()
    page.locator(f"#search-results a[href*='{name}']:not([href*='#'])").first.click()
    page.wait_for_url(f"**/{name}*")
    settle(page)
    middle = """marks => marks.filter(mark => {
        const box = mark.getBoundingClientRect();
        return Math.abs(box.top - innerHeight / 2) < 80;
    }).map(mark => [mark.textContent, mark.closest("p, figcaption").innerText])"""
    found = page.locator("article :is(p, figcaption) span.highlighted").evaluate_all(middle)
    assert [word for word, text in found if word == marked and passage in text], found
    assert not page.locator("span.highlighted:text-is('the')").count()


def test_a_link_lands_on_its_claim_and_going_back_returns_to_where_one_was(site, site_url, page):
    links = soup(site / "book/scorecard.html").select("a[href*='jiang2007/01'][href*='#claim-']")
    page.goto(f"{site_url}book/{links[0]['href']}")
    settle(page)
    expect(page.locator(":target")).to_be_in_viewport()
    onward = page.locator("a.right-next")
    onward.scroll_into_view_if_needed()
    settle(page)
    left_at = page.evaluate("scrollY")
    onward.click()
    page.wait_for_url("**/jiang2007/02*")
    page.evaluate("history.back()")
    page.wait_for_url("**/jiang2007/01*")
    settle(page)
    assert page.evaluate("scrollY") == pytest.approx(left_at, abs=30)
    expect(page.locator(":target")).not_to_be_in_viewport()


def test_every_chapter_links_to_the_glossary_the_bibliography_and_another_chapter(site):
    for opening in site.glob("notebooks/*20*/index.html"):
        texts = [soup(path).select_one("article") for path in opening.parent.glob("*.html")]
        links = " ".join(link["href"] for text in texts for link in text.select("a[href]"))
        assert "glossary.html#" in links, opening
        assert "bibliography.html#" in links, opening
        assert re.search(r"(^| )\.\./\w+/", links), opening


def test_no_caption_or_hint_stands_in_the_code_and_no_placeholder_in_the_text(site):
    for path in site.glob("notebooks/*/*.html"):
        article = soup(path).select_one("article")
        if "This page was not executed" not in article.text:
            assert not [code for code in article.select(".cell_input") if "alt=" in code.text], path
            assert not [text for text in article.select("p") if "{{ " in text.text], path
        assert not [code for code in article.select(".cell_input") if "hint=" in code.text], path
        assert "End of the exercises" not in article.text


def test_a_tap_shows_a_figure_at_a_size_that_can_be_read(site_url, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}notebooks/wright2003/01_two_diseases.html")
    figure = page.locator("figure.shown img").first
    figure.click()
    enlarged = page.locator("dialog.enlarged img")
    assert enlarged.bounding_box()["width"] >= int(figure.get_attribute("width"))
    page.get_by_role("button", name="Close", exact=True).click()
    expect(enlarged).to_have_count(0)


def test_the_api_page_keeps_underscores_and_copies_code_without_prompts(site_url, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(f"{site_url}book/api.html")
    entry = page.locator("dl:has(> [id='lymphlib.predictor.LinearPredictor'])")
    assert "n_genes_" in entry.locator("strong").all_inner_texts()
    entry.locator("div.highlight").first.hover()
    entry.locator("button.copybtn").first.click()
    code = page.evaluate("navigator.clipboard.readText()")
    assert "LinearPredictor" in code
    exec(code, {"ll": lymphlib})


def test_the_api_page_has_the_workflows_keywords_and_the_genome(site):
    api = soup(site / "book/api.html")
    assert "events, *, " in api.find(id="lymphlib.workflows.trees").text
    assert "model='branching'" in api.find(id="lymphlib.workflows.trees").text
    assert api.find(id="lymphlib.genome.arm_limits")


def test_there_is_one_search_box(site_url, page):
    page.goto(f"{site_url}book/welcome.html")
    assert page.locator(".search-button__button:visible").count() == 1


def test_the_menu_opens_on_a_phone(site_url, page):
    page.set_viewport_size(PHONE)
    page.goto(f"{site_url}book/welcome.html")
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav a:has-text('Scorecard')").click(timeout=5000)
    page.wait_for_url("**/scorecard.html")


def test_solutions_are_folded_until_clicked(site_url, page):
    page.goto(f"{site_url}notebooks/wright2003/01_two_diseases.html")
    solution = page.locator("details.solution").first
    assert not solution.get_by_text("Answer:").is_visible()
    solution.locator("summary").first.click()
    assert solution.get_by_text("Answer:").is_visible()


def test_a_notebook_downloads_from_a_site_on_disk_and_runs(site, page, tmp_path):
    page.goto((site / "notebooks/wright2003/01_two_diseases.html").as_uri())
    page.locator(".dropdown-download-buttons > button").click()
    with page.expect_download() as download:
        page.locator("a.btn-download-source-button").click()
    assert download.value.suggested_filename == "01_two_diseases.ipynb"
    notebook = nbformat.read(download.value.path(), as_version=4)
    executed = run_notebook(notebook, name="The download", folder=tmp_path)
    assert "wright2003.bcl6" in nbformat.writes(executed)
