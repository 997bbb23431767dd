"""Lays out stock Pyodide as a static site, and names the programs that are run on it."""

import shutil
from pathlib import Path

from site_tests.support.course import ROOT
from varinf_site.runtime import wheels

HERE = Path(__file__).parent


def programs(group):
    paths = sorted((HERE.parent / "programs" / group).glob("*.py"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def lay_out(folder):
    pyodide = ROOT / "node_modules" / "pyodide"
    shutil.copytree(pyodide, folder)
    pages = [HERE / "index.html", HERE / "worker.js"]
    for path in [*pages, *(wheel.path for wheel in wheels.libraries(pyodide))]:
        shutil.copy(path, folder)
    return folder
