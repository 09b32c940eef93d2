"""The built site and its slides, as headless Chromium shows them."""

from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from pypdf import PdfReader
from tools import course, pairs, pdf, slides
from tools.browser import chromium, visit

PAGES = sorted((pairs.SITE / "book").rglob("*.html"))
CHAPTERS = [pairs.SITE / "book" / f"{chapter.stem}.html" for chapter in pairs.chapters()]


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error, missing file or outside request."""
    context, faults = browser.new_context(), []
    context.route("http*://**", lambda route: route.abort())
    page = context.new_page()
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error.message))
    yield page
    context.close()
    # The theme includes its script for Thebe twice, and we do not use Thebe.
    assert [fault for fault in faults if "THEBE_JS_URL" not in fault] == []


@cache
def text_of(path):
    return path.read_text("utf-8")


def assert_maths_is_set(page):
    assert page.locator(".math:not(:has(mjx-container)), mjx-merror, [data-mjx-error]").count() == 0


def assert_sliders_work(page):
    for figure in page.locator(".wisense:has(input[type=range])").all():
        slider, pictures = figure.locator("input"), []
        for key in ("Home", "End"):
            slider.press(key)
            pictures.append(figure.locator("img:visible").get_attribute("src"))
        assert pictures[0] != pictures[1]


def test_every_chapter_was_built():
    assert set(CHAPTERS) < set(PAGES)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_page(path, page):
    assert path.stat().st_size < 3e6
    visit(page, path)
    assert_maths_is_set(page)
    assert page.evaluate("[...document.images].every(i => i.alt && i.naturalWidth)")
    assert_sliders_work(page)
    assert (page.locator("input[type=range]").count() > 0) == (path in CHAPTERS)
    for link in map(urlsplit, set(page.evaluate("[...document.links].map(a => a.href)"))):
        if link.scheme == "file":
            assert (target := Path(url2pathname(link.path))).is_file()
            assert not link.fragment or f'id="{unquote(link.fragment)}"' in text_of(target)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_menu_opens_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, CHAPTERS[1])
    page.locator(".primary-toggle:visible").first.click()
    page.get_by_role("link", name="0. Start here").first.click()
    assert page.url.endswith(CHAPTERS[0].name)


def test_slides_work_offline(page, tmp_path):
    slides.write(course.for_instructors(pairs.chapters()[1]), path := tmp_path / "deck.html")
    visit(page, path)
    assert page.locator(".math").count() > 3
    assert_maths_is_set(page)
    page.keyboard.press("ArrowRight")
    assert page.locator("section").nth(1).bounding_box()["y"] == pytest.approx(0, abs=2)
    assert_sliders_work(page)


def test_a_chapter_prints_with_its_figures_and_without_its_solutions(page, tmp_path):
    pdf.write(page, CHAPTERS[:1], path := tmp_path / "book.pdf")
    printed = PdfReader(path)
    text = " ".join(sheet.extract_text() for sheet in printed.pages)
    assert printed.outline[0].title == "0. Start here"
    assert "Start here" in text[:20]
    assert "def in_decibels" in text
    assert "np.log10" not in text
    assert sum(len(sheet.images) for sheet in printed.pages) >= 3
