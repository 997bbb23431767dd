"""The fast runtime gives the answers that stock Pyodide gives."""

import pytest

from site_tests.host import Host
from site_tests.stock.site import lay_out, programs

PROGRAMS = programs("main") | programs("untuned") | programs("broad")
# These read docstrings, so they never start from a snapshot.
FROM_SOURCE = {"docstrings", "documentation"}
pytestmark = pytest.mark.xdist_group("stock")


@pytest.fixture(scope="module")
def stock(browser, site, tmp_path_factory):
    with Host(lay_out(tmp_path_factory.mktemp("stock") / "site")) as host:
        page = browser.new_page()
        page.goto(host.url)
        yield lambda code: page.evaluate("code => run(code)", code)
        page.close()


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_prints_and_draws_the_same(stock, visit, name):
    expected = stock(PROGRAMS[name])

    def check(tab):
        scratch = tab.block("scratch")
        scratch.run(PROGRAMS[name])
        printed = "".join(scratch.output.locator(".vi-stdout").all_text_contents())
        assert printed.split() == expected["text"].split() != []
        assert scratch.figures.count() == expected["figures"]
        return tab

    # Nothing runs ahead of the program, so the second start is from a snapshot of its imports.
    visitor = visit(save_data=True)
    cold = check(visitor.open("playground/"))
    if name not in FROM_SOURCE:
        cold.wait_for_python().page.close()
        check(visitor.open("playground/"))
