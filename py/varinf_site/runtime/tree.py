"""Lays out the files of Pyodide's /lib/python3.14 on disk, each module beside its bytecode."""

import ast
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from varinf_site import cache
from varinf_site.node import Node
from varinf_site.problems import Place, Problem
from varinf_site.progress import WORKERS, in_parallel
from varinf_site.runtime import linker
from varinf_site.runtime.compiler.shortcuts import SHORTCUTS
from varinf_site.runtime.wheels import Wheel

SITE = "site-packages"
_HERE = Path(__file__).parent
_COMPILER = sorted((_HERE / "compiler").glob("*.py"))
# Only compilers and type checkers read these.
_UNUSED = {".pyi", ".pxd", ".pxi", ".pyx", ".tp", ".h", ".hpp", ".c", ".cpp", ".a", ".build"}
# Changes to what a library does. They go into its source, which some interpreters import.
_MENDS = {
    "numpy/linalg/_linalg.py": {
        "from numpy.linalg import _umath_linalg\n": (
            "from numpy.linalg import _umath_linalg; "
            "from varinf_live.library_hooks.linear_algebra import "
            "raising as _raising; _umath_linalg = _raising(_umath_linalg)\n"
        ),
    },
}


def libraries(node: Node, wheels: Sequence[Wheel]) -> Path:
    """The standard library and the wheels."""
    stdlib = node.package("pyodide") / "python_stdlib.zip"

    def make(root: Path) -> None:
        _extract(stdlib, root)
        for wheel in wheels:
            _extract(wheel.path, root / SITE)
        for name, patches in _MENDS.items():
            source = (root / SITE / name).read_text(encoding="utf-8")
            (root / SITE / name).write_bytes(linker.replace_once(source, patches, name).encode())
        for name in [name for name in SHORTCUTS if not (root / SITE / name).is_file()]:
            raise Problem(f"{name} has a shortcut, but is not in the wheels.")
        _compile(node, root, "Compiling the Python libraries (once)", WORKERS, lean=True)

    key = cache.digest(stdlib, [wheel.sha256 for wheel in wheels], Path(__file__), *_COMPILER)
    return cache.entry("libraries", key, make)


def further(node: Node, wheels: Sequence[Wheel]) -> Path:
    """The course's own wheels. Nothing is known of them, so they are compiled as they are."""

    def make(root: Path) -> None:
        for wheel in wheels:
            _extract(wheel.path, root / SITE)
        if wheels:
            _compile(node, root, "Compiling the course's packages (once)", WORKERS, lean=False)

    key = cache.digest([wheel.sha256 for wheel in wheels], Path(__file__), *_COMPILER)
    return cache.entry("libraries", key, make)


def own_code(node: Node, files: Mapping[str, Path]) -> Path:
    """The engine's Python and the course's, with their docstrings."""

    def make(root: Path) -> None:
        for name, path in files.items():
            if path.suffix == ".py":
                _check_syntax(path)
            cache.write(root / SITE / name, path.read_bytes())
        _compile(node, root, "Compiling the course's Python", 1, lean=False)

    return cache.entry("code", cache.digest(list(files), *files.values(), *_COMPILER), make)


def listing(root: Path) -> dict[str, int]:
    """The size of each file, by its path from `root`."""
    paths = sorted(path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.stat().st_size for path in paths}


def _check_syntax(path: Path) -> None:
    try:
        ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise Place(path, error.lineno or 1).problem(f"SyntaxError: {error.msg}") from None


def _extract(archive: Path, target: Path) -> None:
    with zipfile.ZipFile(archive) as opened:
        paths = map(PurePosixPath, opened.namelist())
        kept = [p for p in paths if p.suffix not in _UNUSED and "tests" not in p.parts]
        opened.extractall(target, set(map(str, kept)) & set(opened.namelist()))


def _compile(node: Node, root: Path, title: str, shares: int, *, lean: bool) -> None:
    files = [(n, lean and n.startswith(f"{SITE}/")) for n in listing(root) if n.endswith(".py")]
    request = {"pyodide": str(node.package("pyodide")), "scripts": str(_HERE), "root": str(root)}
    requests = [{**request, "files": files[share::shares]} for share in range(shares)]
    in_parallel(title, lambda one: node.run("compile", one), requests)
