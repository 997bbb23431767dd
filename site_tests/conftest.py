"""Settings for every test: repeatable property tests, and what to do without ../shared."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from site_tests.support.course import PROJECT
from varinf_site.interpreter import Interpreter

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

POSTERIORS = Path(__file__).parents[2] / "shared" / "posteriors"


@pytest.fixture(scope="session")
def posteriors_folder():
    return POSTERIORS


def pytest_sessionstart():
    if os.environ.get("VARINF_REQUIRE_SHARED") and not POSTERIORS.is_dir():
        raise pytest.UsageError(f"VARINF_REQUIRE_SHARED is set, but {POSTERIORS} is missing.")


def pytest_collection_modifyitems(config, items):
    if not POSTERIORS.is_dir():
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("shared")])
        items[:] = [item for item in items if not item.get_closest_marker("shared")]


def pytest_terminal_summary(terminalreporter):
    if not POSTERIORS.is_dir():
        terminalreporter.write_line(
            "Left out the tests against reference posteriors and tables: ../shared is missing.",
            yellow=True,
        )


@pytest.fixture(scope="session")
def python():
    """The runner in CPython, in a child process so that a cell that never ends can be stopped."""
    with Interpreter.native(PROJECT) as interpreter:
        yield interpreter


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """The built site. Parallel workers share one build; `VARINF_SITE` names one made already."""
    if built := os.environ.get("VARINF_SITE"):
        return Path(built)
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "site"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            command = [sys.executable, "-m", "varinf_site", "build", "--out", folder]
            subprocess.run(command, cwd=PROJECT.root, check=True)
    return folder
