"""Search finds what people type, and a change of language keeps their place."""

import pytest
from playwright.sync_api import expect

# As a Bengali keyboard sends them: য় and ড় are single characters, which the pages never use.
POSTERIOR = "পোস্টেরি\u09dfর"
QUERIES = {
    "": {
        "reparameterization": "lessons/black-box/",
        "optimizer": "lessons/",
        "ELBO?": "lessons/elbo/",
        "coordinate acsent": "lessons/cavi/",
        "KL散度": "zh/",
        POSTERIOR: "bn/lessons/",
    },
    "bn/": {POSTERIOR: "bn/lessons/", "গ্রেডি\u09dfেন্ট": "bn/lessons/", "nuts": "bn/lessons/"},
    "zh/": {
        "KL散度": "zh/lessons/kl/",
        "证据下界": "zh/lessons/elbo/",
        "ＥＬＢＯ？": "zh/lessons/",
    },
}


@pytest.mark.parametrize("folder", QUERIES)
def test_the_first_result_is_a_lesson_and_no_excerpt_has_tex(visit, host, folder):
    page = visit(save_data=True).open(f"{folder}glossary/").wait_for_blocks().page
    box, found = page.locator(".md-search__input"), page.locator(".md-search-result__link")
    for query, first in QUERIES[folder].items():
        box.click()
        box.fill("")
        expect(found).to_have_count(0)
        page.keyboard.insert_text(query)  # An input method presses no key.
        assert found.first.get_attribute("href").startswith(host.url + first), query
        assert found.locator("mark").count()
        assert "\\" not in "".join(found.all_text_contents())


@pytest.mark.parametrize("landmark", ["[data-cell] >> nth=2", "article h2 >> nth=3"])
def test_a_change_of_language_keeps_the_place(visit, landmark):
    page = visit(save_data=True).open("lessons/cavi/").wait_for_blocks().page
    page.locator(landmark).evaluate("at => scrollBy(0, at.getBoundingClientRect().top - 100)")
    # The driver's own pointer would scroll the page on its way to the header.
    page.locator("a[hreflang=zh]").dispatch_event("click")
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    expect(page.locator(landmark)).to_be_in_viewport()
    assert page.locator(landmark).bounding_box()["y"] == pytest.approx(100, abs=60)
