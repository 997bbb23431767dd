"""The site on careless hosts, broken links, plain HTTP and a disk."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from site_tests.support.host import Host

NUMPY = "import numpy as np\nprint(np.arange(3).sum())"


def test_a_careless_host_gives_a_working_site_at_about_the_same_size(visit, site, host):
    assert visit().open("playground/").wait_for_python().block("scratch").run(NUMPY) == "3"
    with Host(site, "/", careless=True) as careless:
        tab = visit(careless.url).open("playground/").wait_for_python()
        assert tab.block("scratch").run(NUMPY) == "3"
        assert careless.bytes_sent < 1.15 * host.bytes_sent


@pytest.mark.parametrize("fault", ["404", "cut", "garbled", "stall"])
def test_a_bad_download_gives_a_message_and_retry_mends_it(visitor, host, site, fault):
    visitor.expects_failed_downloads = True
    large = {p.name for p in site.glob("assets/python/*") if 900_000 < p.stat().st_size < 2e6}
    host.fault = lambda path: fault if path.rpartition("/")[2] in large else None
    tab = visitor.open("playground/")
    scratch = tab.block("scratch")
    scratch.run(NUMPY, "error")
    expect(scratch.notice("failure")).to_contain_text("could not be downloaded")
    host.fault = lambda path: None
    assert (scratch.press("retry").wait(), scratch.text) == ("done", "3")
    assert visitor.open("playground/").block("scratch").run() == "3"


def test_a_failure_while_reading_offers_retry(visitor, host):
    visitor.expects_failed_downloads = True
    host.fault = lambda path: "404" if path.endswith(".zst") else None
    tab = visitor.open("playground/").wait_for_python("failed")
    host.fault = lambda path: None
    tab.page.locator("[data-action=retry-python]").click()
    tab.wait_for_python()


def test_a_file_fetched_in_the_middle_of_a_run_can_fail_and_be_retried(visitor, host):
    visitor.expects_failed_downloads = True
    scratch = visitor.open("playground/").wait_for_python().block("scratch")
    host.fault = lambda path: "cut" if path.endswith(".zst") else None
    scratch.run("print(__import__('sqlite3').connect(':memory:').total_changes)", "error")
    host.fault = lambda path: None
    assert (scratch.press("retry").wait(), scratch.text) == ("done", "0")


@pytest.mark.parametrize("script", ["main-", "cell-"])
def test_a_missing_script_gives_a_message_and_retry(visitor, host, script):
    visitor.expects_failed_downloads = True
    host.fault = lambda path: "404" if script in path and path.endswith(".js") else None
    tab = visitor.open("playground/")
    retry = tab.page.locator("#vi-page").get_by_role("button", name="Retry")
    expect(retry).to_be_visible()
    host.fault = lambda path: None
    retry.click()
    assert tab.block("scratch").run("print(1)") == "1"


def test_plain_http_runs_and_shares_and_says_what_is_missing(visit, host):
    visitor = visit(host.url.replace("127.0.0.1", "classroom.test"))
    scratch = visitor.open("playground/").block("scratch")
    assert not scratch.page.evaluate("isSecureContext")
    assert scratch.run(NUMPY) == "3"
    expect(scratch.press("share").notice("link")).to_contain_text("Copy this link")
    expect(visitor.open("").page.locator("[data-offline]")).to_contain_text("needs HTTPS")


def test_from_disk_the_lessons_are_readable_and_name_the_command(visit, site):
    page = visit(site.as_uri() + "/").open("index.html").page
    expect(page.get_by_text("python3 serve.py")).to_be_visible()
    page.get_by_role("link", name="Start the first lesson").click()
    expect(page.locator("h1")).to_contain_text("Why approximate")
    expect(page.locator("[data-cell] [data-figure] img").first).to_be_visible()


def test_without_javascript_a_lesson_shows_code_output_figures_and_formulas(visit):
    tab = visit(java_script_enabled=False).open("lessons/cavi/")
    cell = tab.block("cavi-sweeps")
    expect(cell.root).to_contain_text("def update_precision")
    expect(cell.output).to_contain_text("1.802")
    expect(cell.root.get_by_text("Recorded output")).to_be_visible()
    expect(cell.figures.first).to_be_visible()
    expect(tab.page.locator(".katex-display").first).to_be_visible()


def test_an_unknown_address_gets_the_english_404_page_and_a_way_home(visitor, host):
    visitor.expects_failed_downloads = True
    page = visitor.open("zh/lessons/nowhere/").page
    assert page.locator("html").get_attribute("lang") == "en"
    assert page.get_by_role("link").get_attribute("href") == host.url
    assert [sent.path for sent in host.log] == ["zh/lessons/nowhere/index.html"]


def test_a_page_without_blocks_loads_no_python(visitor, host):
    tab = visitor.open("glossary/")
    tab.page.wait_for_load_state("networkidle")
    tab.wait_for_python("off")
    assert not [sent for sent in host.log if re.search(r"\.zst$|search_index", sent.path)]


def test_a_lesson_is_readable_in_400_kb_and_runs_in_10_mb(visit, host):
    tab = visit(save_data=True).open("lessons/why/")
    tab.page.wait_for_load_state("networkidle")
    assert host.bytes_sent < 400_000
    tab.page.locator("[data-cell]:has([data-figure]) [data-action=run]").first.click()
    tab.wait_for_python()
    assert host.bytes_sent < 10_000_000


def test_a_second_lesson_fetches_no_byte_twice(visitor, host):
    for lesson in "kl", "cavi":
        visitor.open(f"lessons/{lesson}/").wait_for_python().page.close()
    times = Counter(sent.path for sent in host.log if sent.size)
    assert [path for path, count in times.items() if count > 1] == []


def test_memory_does_not_grow_with_each_run(scratch):
    # The address of a new array shows how far up the interpreter's memory is in use.
    scratch.write(
        "import matplotlib.pyplot as plt, numpy as np\nplt.plot([1, 2])\n"
        "plt.gca().ballast = ballast = np.ones(2_000_000)\nprint(ballast.ctypes.data)"
    )
    addresses = [int(scratch.run()) for _ in range(20)]
    assert max(addresses) - min(addresses) < 3 * 16e6
