"""What each group of edits to other people's code buys: one program, with the group and without.

The program runs in a new Pyodide under Node, on the browser's files. A return visit restores its
imports from a snapshot, so there only the loader's edits still count, for the same milliseconds.
"""

import os
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from site_tests.support.course import PROJECT
from site_tests.support.stock.site import programs
from varinf.output.table import Table
from varinf_site.node import Node
from varinf_site.problems import Place
from varinf_site.runtime import compiler, linker, tree
from varinf_site.runtime.build import build_runtime
from varinf_site.runtime.compiler.shortcuts import SHORTCUTS

# A group's program, and words that pick out its files or its edits to the loader.
FILES = {
    "NumPy's star import": ("kl", ["array_api_compat"]),
    "SciPy's documentation": ("cavi", ["_distn_infra", "_new_distributions", "_array_api.py"]),
    "scikit-learn's imports": ("mixture", ["fixes.py"]),
    "SciPy's Weibull table": ("kl", ["_morestats"]),
    "Matplotlib's documentation": ("cavi", ["artist.py"]),
    "Matplotlib's parser": ("cavi", ["matplotlib/__init__", "rcsetup", "mathtext", "PIL/"]),
}
LOADER = {
    "unresolved symbols": ("kl", ["GOT", "weakImports"]),
    "package metadata": ("cavi", ["init_loaded_packages"]),
}


def without_shortcuts(runtime, words, folder):
    names = [name for name in SHORTCUTS if any(word in name for word in words)]
    shutil.copytree(runtime.libraries, folder / "tree", copy_function=os.link)
    shutil.copytree(Path(compiler.__file__).parent, folder / "compiler")
    with (folder / "compiler" / "shortcuts.py").open("a") as source:
        source.write("SHORTCUTS.clear()\n")
    for path in (folder / "tree" / tree.SITE / name for name in names):
        for stale in path.parent.glob(f"__pycache__/{path.stem}.*"):
            stale.unlink()
    request = {"pyodide": str(runtime.node.package("pyodide")), "scripts": str(folder)}
    files = [(f"{tree.SITE}/{name}", True) for name in names]
    runtime.node.run("compile", {**request, "root": str(folder / "tree"), "files": files})
    return replace(runtime, libraries=folder / "tree")


def without_mends(runtime, words, folder):
    stock = (runtime.node.package("pyodide") / "pyodide.asm.mjs").read_text(encoding="utf-8")
    kept = {old: new for old, new in linker.MENDS.items() if not any(w in old for w in words)}
    loader = linker.replace_once(stock, kept | linker.HOOKS, "The loader")
    (folder / "loader.mjs").write_text(loader, encoding="utf-8")
    return replace(runtime, loader=folder)


def first_result(runtime, code):
    """Seconds, and the megabytes of library files that were opened."""
    began = time.perf_counter()
    with runtime.interpreter() as python:
        answer = python.ask(Place(Path(__file__), 1), "run", {"code": code})
        seconds = time.perf_counter() - began
    assert not answer.of_kind("error"), answer.of_kind("error")
    opened = (runtime.libraries / name for name in set(answer.result["opened"]))
    return seconds, sum(path.stat().st_size for path in opened if path.is_file()) / 1e6


def groups(bench):
    runtime, rows = build_runtime(Node.set_up(PROJECT), PROJECT), []
    for kind, without in (FILES, without_shortcuts), (LOADER, without_mends):
        for title, (program, words) in kind.items():
            with tempfile.TemporaryDirectory(dir=runtime.libraries.parent) as folder:
                pair, code = (
                    (runtime, without(runtime, words, Path(folder))),
                    programs("main")[program],
                )
                runs = [[first_result(each, code) for each in pair] for _ in range(bench.runs)]
            (ours, ours_mb), (theirs, theirs_mb) = map(min, zip(*runs, strict=True))
            saved = f"{1000 * (theirs - ours):.0f}", f"{theirs / ours - 1:.1%}"
            rows.append((title, program, ours, *saved, f"{theirs_mb / ours_mb - 1:.1%}"))
    headings = "edits", "program", "seconds", "ms saved", "slower without", "larger without"
    print(Table(dict(zip(headings, zip(*rows, strict=True), strict=True))))
