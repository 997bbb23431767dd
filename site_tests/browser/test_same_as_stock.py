"""The fast runtime gives the answers that stock Pyodide gives."""

import pytest

from site_tests.support.host import Host
from site_tests.support.reader import ORIGIN
from site_tests.support.stock.site import lay_out, programs

PROGRAMS = programs("main") | programs("untuned") | programs("broad")
# These read docstrings, so they never start from a snapshot.
FROM_SOURCE = {"docstrings", "documentation"}
PLAIN_STYLE = "import matplotlib; matplotlib.rcdefaults()"
FIGURE_HASHES = """import hashlib, io, sys
for number in (pyplot := sys.modules.get("matplotlib.pyplot")) and pyplot.get_fignums() or ():
    pyplot.rc("svg", hashsalt="same")
    pyplot.figure(number).savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    print("figure-hash", hashlib.sha256(svg.getvalue()).hexdigest())"""
pytestmark = pytest.mark.xdist_group("stock")


@pytest.fixture(scope="module")
def stock(browser, site, tmp_path_factory):
    with Host(lay_out(tmp_path_factory.mktemp("stock") / "site")) as host:
        page = browser.new_page()
        page.goto(host.url)
        yield lambda code: page.evaluate("code => run(code)", code)
        page.close()


def with_figures_as_text(program):
    """The program, in Matplotlib's own style, ending with a hash of each figure's SVG."""
    if "matplotlib" not in program:
        return program
    return f"{PLAIN_STYLE}\n{program.replace('plt.show()', 'pass')}\n{FIGURE_HASHES}"


@pytest.mark.parametrize("name", PROGRAMS)
def test_program_prints_and_draws_the_same(stock, visit, name):
    code = with_figures_as_text(PROGRAMS[name])
    expected = stock(code)
    assert expected["text"].count("figure-hash") == expected["figures"]

    def check(tab):
        scratch = tab.block("scratch")
        scratch.run(f"{code}\nprint({ORIGIN})")
        *printed, origin = "".join(scratch.output.locator(".vi-stdout").all_text_contents()).split()
        assert printed == expected["text"].split() != []
        assert scratch.figures.count() == expected["figures"]
        return origin

    # Nothing runs ahead of the program, so the second start is from a snapshot of its imports.
    visitor = visit(save_data=True)
    origin = check(cold := visitor.open("playground/"))
    if name not in FROM_SOURCE:
        cold.wait_for_python().page.close()
        assert check(visitor.open("playground/")) == origin, "no snapshot was used"
