"""Keeps one run from changing the next.

Settings that programs commonly change are put back. Code that reaches further into the
interpreter is recognised, so that the page can replace the interpreter afterwards.
"""

import ast
import builtins
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FunctionType, ModuleType
from typing import NoReturn

from varinf_live.errors import NoInput
from varinf_live.output import Stream

BACKEND = "module://varinf_live.figures"

# Modules and functions that hold state which nothing below puts back.
_FAR_REACHING = {
    *("builtins", "__builtins__", "ctypes", "gc", "importlib", "js", "pyodide", "pyodide_js"),
    *("asyncio", "logging", "locale", "atexit", "tracemalloc"),
    *("setattr", "delattr", "exec", "eval", "__import__", "__dict__", "vars"),
    *("modules", "meta_path", "path_hooks", "addaudithook", "setswitchinterval"),
    *("set_int_max_str_digits", "register", "rmtree", "unlink", "chmod"),
}


def configure() -> None:
    """The settings that every run starts from."""
    os.environ["MPLBACKEND"] = BACKEND
    os.environ["MATPLOTLIBRC"] = str(Path(__file__).with_name("matplotlibrc"))
    if sys.platform == "emscripten":
        import asyncio

        from varinf_live import event_loop

        asyncio.run = event_loop.run
        # scikit-learn's k-means uses threadpoolctl, which calls something that Pyodide deprecates.
        warnings.filterwarnings("ignore", category=RuntimeWarning, module="threadpoolctl")


def reaches_far(tree: ast.AST, namespace: dict[str, object]) -> bool:
    """Whether the code, which left `namespace`, may have altered a module or the interpreter."""
    nodes = list(ast.walk(tree))
    aliases = [node for node in nodes if isinstance(node, ast.alias)]
    imported = {alias.asname or alias.name.partition(".")[0] for alias in aliases}
    imported |= {name for name, value in namespace.items() if _is_shared(value)}
    words = {alias.name.partition(".")[0] for alias in aliases}
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()) if _root(node) in imported:
                return True
            case ast.Attribute(attr=word) | ast.Name(id=word) | ast.ImportFrom(module=str(word)):
                words.add(word.partition(".")[0])
    return not words.isdisjoint(_FAR_REACHING)


def _is_shared(value: object) -> bool:
    """Whether it is a module, or a class or function that the cell did not define."""
    defined = isinstance(value, type | FunctionType)
    return isinstance(value, ModuleType) or (defined and value.__module__ != "__main__")


def _root(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def _no_input(*_: object) -> NoReturn:
    raise NoInput("input() is not available here: a cell cannot wait for the keyboard")


def _refill(target: dict, saved: dict) -> None:
    for name in target.keys() - saved.keys():
        del target[name]
    target.update(saved)


def reseed() -> None:
    """Give the global random generators fresh entropy."""
    for name in "random", "numpy.random":
        if module := sys.modules.get(name):
            module.seed()


def _reset_libraries() -> None:
    loaded = sys.modules.get
    if pyplot := loaded("matplotlib.pyplot"):
        pyplot.close("all")
        if pyplot.get_backend() != BACKEND:
            pyplot.switch_backend(BACKEND)
    if matplotlib := loaded("matplotlib"):
        matplotlib.rc_file_defaults()
    reseed()
    if sklearn_config := loaded("sklearn._config"):
        vars(sklearn_config._threadlocal).clear()


@contextmanager
def isolated(main: object) -> Iterator[None]:
    """Give a run its own `__main__` and streams, and put the interpreter's settings back after.

    NumPy's print options and error state and `decimal`'s precision are context variables, so the
    runner resets those by running in a new context.
    """
    with ExitStack() as undo:
        undo.callback(_reset_libraries)
        undo.enter_context(warnings.catch_warnings())
        undo.callback(os.chdir, os.getcwd())
        undo.callback(_refill, os.environ, dict(os.environ))  # type: ignore[arg-type]
        undo.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        undo.callback(sys.path.__setitem__, slice(None), sys.path[:])
        undo.callback(_refill, vars(sys), dict(vars(sys)))
        restore_builtins = vars(builtins).update, dict(vars(builtins))
        put_back = [
            (sys.setrecursionlimit, sys.getrecursionlimit()),
            (sys.settrace, sys.gettrace()),
            (sys.setprofile, sys.getprofile()),
            restore_builtins,
        ]
        sys.modules["__main__"] = main  # type: ignore[assignment]
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), Stream("stdout"), Stream("stderr")
        builtins.input = _no_input
        try:
            yield
        finally:
            # These come first, because the other steps cannot run without them.
            for restore, saved in put_back:
                restore(saved)  # type: ignore[operator]
