"""The portrait explorer: on simulated data with a known answer, and on the built site."""

import dataclasses
import io

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

import lymphlib as ll
from lymphlib.portraits.beyond.explorer import page as explorer
from lymphlib.portraits.beyond.explorer.page import explore

# Names that would break a page which took them for markup, a template or mathematics.
SAMPLE = '</script><img src="x"> $data'
GENE = "<!--<script><b>é</b>"
SET = "<i>R&amp;D</i>"
GROUP = "<u>one</u>"


@pytest.fixture(scope="module")
def cohort():
    """Three groups of ten samples, each high in sixty probes of its own."""
    noise = np.random.default_rng(0).normal(size=(30, 180))
    X = pd.DataFrame(3 * np.kron(np.eye(3), np.ones((10, 60))) + noise)
    return X.rename(columns="p{}".format, index="s{}".format).rename(index={"s0": SAMPLE})


@pytest.fixture(scope="module")
def analysis(cohort):
    return ll.portraits.analyse(cohort, size=8)


@pytest.fixture(scope="module")
def toy(analysis, cohort):
    symbols = pd.Series([GENE] * 60 + [f"G{n}" for n in range(60, 180)], cohort.columns)
    gene_sets = {SET: [f"G{n}" for n in range(60, 110)]}
    groups = pd.Series([GROUP] * 10 + ["rest"] * 19 + [None], cohort.index)[::-1]
    return explore(analysis, gene_sets=gene_sets, symbols=symbols, groups=groups)


@pytest.fixture
def opened(page, toy, tmp_path):
    toy.save(tmp_path / "explorer.html")
    page.goto((tmp_path / "explorer.html").as_uri())
    return page


def spot_of(analysis, sample):
    return analysis.spots.profiles.loc[sample].idxmax()


def position(page, analysis, letter):
    """The middle of one of the spot's nodes, in pixels from the map's corner."""
    row, column = divmod(analysis.spots.nodes.eq(letter).idxmax(), 8)
    side = page.locator("#map").bounding_box()["width"] / 8
    return {"x": (column + 0.5) * side, "y": (row + 0.5) * side}


def visit(page, url):
    page.goto(url)
    if page.get_by_text("This page was not executed").count():
        pytest.skip("The page was built without its data.")


@pytest.mark.site
@pytest.mark.parametrize("choice", ["s12", GROUP])
def test_the_picture_is_the_portrait(opened, analysis, choice):
    opened.locator("#portrait").select_option(
        opened.locator("option", has_text=choice).first.get_attribute("value")
    )
    pixels = "canvas => [...canvas.getContext('2d').getImageData(0, 0, 8, 8).data]"
    drawn = np.reshape(opened.locator("canvas").evaluate(pixels), (8, 8, 4))
    portrait = analysis.portraits.loc["s12"] if choice == "s12" else analysis.portraits[:10].mean()
    image = ll.portraits.plot_portrait(portrait, mpl.figure.Figure().subplots()).images[0]
    np.testing.assert_allclose(drawn, 255 * image.to_rgba(image.get_array()), atol=10)
    expect(opened.locator("#high")).to_have_text(f"+{image.norm.vmax:.2f}")


@pytest.mark.site
def test_pointing_previews_a_spot_and_a_click_keeps_it(opened, analysis):
    first, third = spot_of(analysis, "s1"), spot_of(analysis, "s25")
    opened.locator("#map").click(position=position(opened, analysis, third))
    opened.locator("#map").hover(position=position(opened, analysis, first))
    expect(opened.locator("#title")).to_contain_text(f"Spot {first}")
    opened.locator("#title").hover()
    expect(opened.locator("#title")).to_contain_text(f"Spot {third}")
    probes = analysis.expression[analysis.spots.genes[third]]
    ranked = probes.corrwith(analysis.spots.profiles[third]).sort_values(ascending=False).index
    expect(opened.locator("#genes li")).to_have_text(list(ranked.str.replace("p", "G")))


@pytest.mark.site
def test_a_tap_on_a_phone_chooses_a_spot(browser, toy, analysis):
    with browser.new_page(has_touch=True, viewport={"width": 360, "height": 700}) as phone:
        phone.set_content(toy.html)
        for sample in ["s1", "s25"]:
            letter = spot_of(analysis, sample)
            phone.locator("#map").tap(position=position(phone, analysis, letter))
            expect(phone.locator("#title")).to_contain_text(f"Spot {letter}")
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.site
def test_the_arrow_keys_move_between_spots(opened):
    opened.get_by_role("radio", name="A", exact=True).press("ArrowRight")
    expect(opened.locator("#title")).to_contain_text("Spot B")


@pytest.mark.site
def test_a_gene_set_marks_its_members(opened, analysis):
    letter = spot_of(analysis, "s15")
    opened.get_by_role("radio", name=letter, exact=True).check()
    opened.get_by_role("button", name=SET).click()
    members = {f"G{p[1:]}" for p in analysis.spots.genes[letter] if 60 <= int(p[1:]) < 110}
    assert set(opened.locator("#genes .marked").all_text_contents()) == members
    expect(opened.locator("#sets td").nth(1)).to_have_text(str(len(members)))


@pytest.mark.site
def test_a_search_finds_a_genes_spot(opened, analysis):
    letter = spot_of(analysis, "s25")
    gene = analysis.spots.genes[letter][0].replace("p", "G")
    opened.get_by_label("Find a gene").fill(f" {gene.lower()}")
    expect(opened.locator("#title")).to_contain_text(f"Spot {letter}")
    expect(opened.locator("#genes .marked")).to_have_text([gene])
    opened.get_by_label("Find a gene").fill("nothing")
    expect(opened.locator("#found")).to_contain_text("not on the map")


@pytest.fixture
def named(page, analysis, cohort):
    """A page on which the first gene of each spot, and a second of spot A, have known names."""
    a, b, c = (analysis.spots.genes[letter] for letter in "ABC")
    symbols = cohort.columns.to_series()
    symbols[[a[0], a[1], b[0], b[1], c[0], c[1]]] = [
        "MME",
        "BCL6",
        "CD4",
        "BCL6",
        "CD44",
        "MKI67|4288",
    ]
    page.set_content(explore(analysis, symbols=symbols).page)
    page.get_by_role("radio", name="A", exact=True).check()
    return page


@pytest.mark.site
def test_the_search_waits_until_a_name_is_whole(named):
    find, title = named.get_by_label("Find a gene"), named.locator("#title")
    for letter in "CD4":
        find.press(letter)
        assert title.inner_text().startswith("Spot A")
    expect(named.locator("#suggestions button")).to_have_text(["CD4", "CD44"])
    find.press("4")
    expect(title).to_contain_text("Spot C")
    find.press("Backspace")
    find.press("Enter")
    expect(title).to_contain_text("Spot B")
    find.fill("cd")
    named.get_by_role("button", name="CD44").click()
    expect(title).to_contain_text("Spot C")


@pytest.mark.site
@pytest.mark.parametrize(("alias", "gene", "spot"), [("cd10", "MME", "A"), ("Ki-67", "MKI67", "C")])
def test_the_search_knows_aliases(named, alias, gene, spot):
    named.get_by_role("radio", name="B", exact=True).check()
    named.get_by_label("Find a gene").fill(alias)
    expect(named.locator("#found")).to_contain_text(f"stands for {gene}")
    expect(named.locator("#title")).to_contain_text(f"Spot {spot}")


@pytest.mark.site
def test_a_name_of_two_genes_gives_a_choice(page, analysis, cohort):
    symbols = cohort.columns.to_series()
    symbols[[analysis.spots.genes[letter][0] for letter in "BC"]] = ["MUM1", "IRF4"]
    page.set_content(explore(analysis, symbols=symbols).page)
    page.get_by_label("Find a gene").fill("mum1")
    expect(page.locator("#marks circle")).to_have_count(0)
    for gene, spot in [("IRF4", "C"), ("MUM1", "B")]:
        page.get_by_role("button", name=gene).click()
        expect(page.locator("#found")).to_contain_text(f"{gene} is in spot {spot}")
        expect(page.locator("#title")).to_contain_text(f"Spot {spot}")


@pytest.mark.site
def test_all_of_a_spots_genes_are_printed(page, analysis, cohort):
    symbols = cohort.columns.to_series() + "_with_a_name_that_fills_several_lines" * 8
    page.set_content(explore(analysis, symbols=symbols).page)
    page.get_by_role("radio", name=spot_of(analysis, "s25"), exact=True).check()
    genes = page.locator("#genes li").all_inner_texts()
    assert page.locator("#genes").evaluate("list => list.scrollHeight > 2 * list.clientHeight")
    printed = "".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
    assert all(gene.partition("with")[0] in printed for gene in genes)


@pytest.mark.site
def test_the_search_explains_a_genes_probes(named, analysis):
    named.get_by_label("Find a gene").fill("BCL6")
    expect(named.locator("#marks circle")).to_have_count(2)
    expect(named.locator("#found")).to_contain_text("2 probes")
    for spot in "AB":
        probe = analysis.spots.genes[spot][1]
        expect(named.locator("#found")).to_contain_text(f"{probe} is in spot {spot}")


@pytest.mark.site
def test_a_spots_genes_can_be_copied_and_downloaded(opened, analysis):
    letter = spot_of(analysis, "s25")
    opened.get_by_role("radio", name=letter, exact=True).check()
    genes = opened.locator("#genes li").all_text_contents()
    assert len(genes) == len(analysis.spots.genes[letter])
    with opened.expect_download() as started:
        opened.get_by_role("button", name="Download genes").click()
    assert started.value.suggested_filename == f"spot_{letter}_genes.txt"
    assert started.value.path().read_text().splitlines() == genes
    opened.get_by_role("button", name="Copy genes").click()
    expect(opened.locator("#copied")).to_contain_text("Copied")
    opened.context.grant_permissions(["clipboard-read"])
    assert opened.evaluate("navigator.clipboard.readText()").splitlines() == genes


@pytest.mark.site
def test_names_stay_text(opened, analysis):
    expect(opened.locator("#sets button")).to_have_text([SET])
    expect(opened.locator("optgroup[label=Patients] option").first).to_contain_text(SAMPLE)
    opened.get_by_role("radio", name=spot_of(analysis, "s1"), exact=True).check()
    expect(opened.locator("#genes li")).to_have_text([GENE])
    expect(opened.locator("#level")).to_contain_text(f"{GROUP} (mean of 10)")
    expect(opened.locator("img, b, i, u")).to_have_count(0)


@pytest.mark.site
def test_two_explorers_share_a_page_and_one_new_patient_is_enough(page, toy, analysis, cohort):
    alone = explore(ll.portraits.analyse(cohort.loc[["s25"]], on=analysis.map))
    page.set_content(toy.html + alone.html)
    first, second = page.locator(".portrait-explorer").all()
    first.get_by_role("radio", name="B", exact=True).check()
    second.get_by_role("radio", name="C", exact=True).check()
    expect(first.get_by_role("radio", name="B", exact=True)).to_be_checked()
    expect(second.locator("#title")).to_contain_text("Spot C")
    expect(second.locator("#no-sets")).to_have_text("No gene sets were given.")


@pytest.mark.site
@pytest.mark.parametrize("served", [True, False], ids=["served", "from disk"])
def test_the_sites_explorer_answers_a_click(page, site, site_url, served):
    base = site_url if served else f"{site.resolve().as_uri()}/"
    visit(page, f"{base}notebooks/explore/01_portraits.html")
    page.get_by_label("Find a gene").fill("MYOM1")
    muscle = page.locator("#title").inner_text().split()[1].rstrip(":")
    page.reload()
    expect(page.locator("#sets")).not_to_contain_text("MYOGENESIS")
    page.locator("#letters").get_by_text(muscle, exact=True).click()
    expect(page.locator("#sets")).to_contain_text("HALLMARK MYOGENESIS")
    expect(page.locator("#genes")).to_contain_text("MYOM1")
    expect(page.locator(".notice")).to_contain_text("not for treating patients")


@pytest.mark.site
def test_the_widgets_page_has_stills_and_no_dead_widget(page, site_url):
    visit(page, f"{site_url}notebooks/explore/02_widgets.html")
    expect(page.locator(".cell_output")).to_have_count(2)
    expect(page.locator(".cell_output figure img")).to_have_count(2)
    assert "jupyter.widget" not in page.content()


def test_a_table_is_no_analysis(cohort):
    with pytest.raises(ll.InputError, match="result of `analyse`"):
        explore(cohort)


@pytest.mark.site
def test_a_page_without_room_for_every_patient_says_so(page, analysis, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_VALUES", 64 * 12)
    page.set_content(explore(analysis).page)
    expect(page.locator("optgroup[label=Patients] option")).to_have_count(12)
    expect(page.locator("#left-out")).to_contain_text("first 12 of these 30")


@pytest.mark.site
def test_a_cohort_without_subtypes_lists_its_patients_alone(page, analysis):
    samples = analysis.samples.assign(subtype=np.nan, outlier=False)
    page.set_content(explore(dataclasses.replace(analysis, samples=samples)).page)
    expect(page.locator("option")).to_have_text(list(samples.index))


def test_groups_that_lack_a_sample_are_refused(analysis, cohort):
    with pytest.raises(ll.InputError, match="lack these samples: s29"):
        explore(analysis, groups=pd.Series("a", cohort.index[:-1]))


def test_a_measurement_is_no_grouping(analysis, cohort, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_GROUPS", 20)
    with pytest.raises(ll.InputError, match="age has 30 values"):
        explore(analysis, groups=pd.DataFrame({"age": range(30)}, cohort.index))


def test_symbols_of_another_platform_are_refused(analysis):
    with pytest.raises(ll.InputError, match="the map's probes"):
        explore(analysis, symbols=pd.Series({"1007_s_at": "DDR1"}))


def test_a_probe_with_two_symbols_is_refused(analysis):
    with pytest.raises(ll.InputError, match="p0"):
        explore(analysis, symbols=pd.Series(["BCL6", "IRF4"], ["p0", "p0"]))


def test_saving_onto_a_folder_names_the_cause(toy, tmp_path):
    with pytest.raises(ll.InputError, match="can't be written"):
        toy.save(tmp_path)
