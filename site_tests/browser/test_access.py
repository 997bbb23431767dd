"""Every page, for every reader: WCAG 2.2 AA in both themes, a phone's width, print, less motion."""

import pytest
from playwright.sync_api import expect

from site_tests.support.course import address, readable_pages

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}


PATHS = [address(page) for page in readable_pages()]
# A page's own faults show in either theme, and a theme's in any page with that kind of part.
EVERY_PART = ["", "lessons/kl/", "lessons/mcmc/", "lab/", "manual/library/", "reference/fitting/"]
TRANSLATED = [path for path in PATHS if path[:3] in ("bn/", "zh/")]
SCANS = [(path, "dark", PHONE) for path in PATHS if path not in TRANSLATED]
SCANS += [(path, "light", DESKTOP) for path in [*EVERY_PART, "bn/lessons/why/", "zh/"]]


def unfolded(visitor, path):
    tab = visitor.open(path).wait_for_blocks()
    tab.page.evaluate(
        """async () => {
          for (const fold of document.querySelectorAll("details")) fold.open = true;
          await document.fonts.ready;
          await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
        }"""
    )
    return tab


@pytest.mark.parametrize(("path", "scheme", "size"), SCANS)
def test_page_has_no_violations_and_fits_its_window(visit, path, scheme, size):
    options = {"color_scheme": scheme, "viewport": size, "service_workers": "block"}
    tab = unfolded(visit(save_data=True, **options), path)
    assert tab.overflow() == 0
    assert tab.violations() == []


def test_every_translation_fits_a_phone(visit):
    visitor = visit(save_data=True, viewport=PHONE, service_workers="block")
    for path in TRANSLATED:
        tab = unfolded(visitor, path)
        assert tab.overflow() == 0, path
        tab.page.close()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_results_errors_and_notices_have_no_violations(visit, scheme):
    tab = visit(color_scheme=scheme, viewport=PHONE).open("playground/")
    scratch = tab.block("scratch").write("mine = 1").press("reset")
    scratch.run(
        "import sys, matplotlib.pyplot as plt\nprint(1, file=sys.stderr)\nplt.plot()\ninput()",
        "error",
    )
    expect(scratch.press("share").notice("link")).to_be_visible()
    assert tab.overflow() == 0
    assert tab.violations() == []


def test_with_reduced_motion_a_chart_jumps_to_its_frame(visit):
    stepper = visit(save_data=True, reduced_motion="reduce").open("lessons/kl/").block("kl")
    expect(stepper.press("next").root.locator(".vi-counter")).to_have_text("Step 2 of 9")
    at_once = stepper.figures.last.inner_html()
    stepper.page.wait_for_timeout(400)
    assert stepper.figures.last.inner_html() == at_once


def test_the_menu_scrolls_to_its_end_in_a_low_window(visit):
    page = visit(save_data=True, viewport={"width": 1280, "height": 500}).open("lessons/kl/").page
    last = page.locator(".md-nav--primary > ul > li").last
    expect(page.locator("html.js")).to_have_count(1)
    page.locator(".md-sidebar--primary .md-nav__title").first.hover()
    page.mouse.wheel(0, 600)
    expect(last).to_be_in_viewport()
    assert page.evaluate("scrollY") == 0


def test_a_printed_lesson_has_its_code_and_notes_in_dark_ink_and_no_buttons(visit):
    tab = visit(save_data=True, color_scheme="dark").open("lessons/cavi/").wait_for_blocks()
    tab.page.emulate_media(media="print")
    tab.page.evaluate("dispatchEvent(new Event('beforeprint'))")
    cell = tab.block("cavi-sweeps")
    expect(cell.root.locator(".vi-printed")).to_contain_text("plt.", use_inner_text=True)
    expect(cell.output).to_be_visible()
    expect(cell.action("run")).to_be_hidden()
    expect(tab.page.locator("details.note p").first).to_be_visible()
    expect(tab.page.locator("h1")).to_have_css("color", "rgb(28, 36, 48)")


def test_a_printed_lesson_has_its_formulas(visit):
    page = visit(save_data=True).open("lessons/kl/").wait_for_blocks().page
    page.evaluate("document.fonts.ready.then(() => {})")
    # A PDF names only the fonts that something was drawn in.
    printed = page.pdf()
    assert b"KaTeX_Main-Regular" in printed and b"KaTeX_Math-Italic" in printed
