"""The browser, a host for the built site, and pages that fail a test on any stray error."""

from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from site_tests.support.chromium import launch_options
from site_tests.support.host import Host
from site_tests.support.reader import PATIENCE, Visitor

expect.set_options(timeout=PATIENCE)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="package")
def browser():
    options = launch_options()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**options)


@pytest.fixture
def host(browser, site):
    with Host(site) as started:
        yield started


@pytest.fixture
def visit(browser, host):
    """Makes a new visitor, with their own storage. Its arguments are Playwright's for a context."""
    visitors = []

    def make(url=None, **options):
        visitors.append(Visitor(browser, url or host.url, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def visitor(visit):
    return visit()


@pytest.fixture
def scratch(visitor):
    """The playground's cell."""
    return visitor.open("playground/").block("scratch")
