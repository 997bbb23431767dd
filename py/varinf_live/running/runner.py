"""Runs one cell or exercise. The browser, the build and the tests all come through here."""

import ast
import contextvars
import linecache
import sys
import types
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from varinf_live.library_hooks.docstrings import DocstringsNeeded
from varinf_live.running import aftermath, errors, isolation, output
from varinf_live.running.errors import CELL

CHECK = "<check>"


def run(
    code: str, emit: output.Emit, check: str = "", quotes: Sequence[str] = ()
) -> dict[str, Any]:
    """Run `code` in a fresh namespace, passing what it shows to `emit` as it happens.

    Args:
        check: An exercise's check, run afterwards on a copy of the namespace.
        quotes: Expressions to evaluate afterwards, for the numbers that prose quotes.

    Returns:
        `ok`; `values`, a number or an error's text for each quote; `spent`, if it ran out of
        memory; and `from_source`, if it must start again in an interpreter that has docstrings.
        Whether the interpreter is fit for another run is then for `aftermath.tidy` to say.
    """
    return contextvars.Context().run(_run, code, emit, check, quotes)


def _run(code: str, emit: output.Emit, check: str, quotes: Sequence[str]) -> dict[str, Any]:
    output.current.set(output.Output(emit))
    main = types.ModuleType("__main__")
    result: dict[str, Any] = {"ok": True, "values": [], "spent": False}
    trail = aftermath.begin(main)
    linecache.cache[CELL] = (len(code), None, [f"{line}\n" for line in code.split("\n")], CELL)
    try:
        with isolation.isolated(main), trail.following_imports():
            try:
                _execute(ast.parse(code, CELL), vars(main), trail)
            finally:
                if _open_figures():
                    import_module("varinf_live.running.figures").show_all()
            result["values"] = [_quote(expression, vars(main)) for expression in quotes]
            exec(trail.compile(ast.parse(check, CHECK), CHECK), dict(vars(main)))
    except DocstringsNeeded:
        result |= {"ok": False, "from_source": True}
    except BaseException as error:
        result["ok"] = False
        result["spent"] = isinstance(error, MemoryError)
        failed_check = isinstance(error, AssertionError) and _raised_by_check(error)
        emit({"kind": "feedback", "text": str(error)} if failed_check else errors.describe(error))
    # Functions and their globals form cycles, which would hold large arrays until a collection.
    vars(main).clear()
    linecache.cache.pop(CELL, None)
    return result


def _execute(tree: ast.Module, namespace: dict[str, Any], trail: aftermath.Trail) -> None:
    last = tree.body[-1] if tree.body else None
    try:
        if not isinstance(last, ast.Expr):
            exec(trail.compile(tree, CELL), namespace)
            return
        exec(trail.compile(ast.Module(tree.body[:-1], []), CELL), namespace)
        value, drew = _evaluate(last.value, namespace, trail)
    except SystemExit as stop:
        if stop.code:
            raise
        return
    if value is not None and not drew and not _holds_artist(value):
        print(repr(value))


def _evaluate(
    last: ast.expr, namespace: dict[str, Any], trail: aftermath.Trail
) -> tuple[Any, bool]:
    """The last line's value, and whether that line was a call by which Matplotlib drew."""
    if not isinstance(last, ast.Call):
        return eval(trail.compile(ast.Expression(last), CELL), namespace), False
    called = eval(trail.compile(ast.Expression(last.func), CELL), namespace)
    # The call takes its function out of the namespace again, so the reader never sees it there.
    namespace["<called>"] = lambda: namespace.pop("<called>") and called
    last.func = ast.copy_location(ast.Call(ast.Name("<called>", ast.Load()), [], []), last.func)
    call = trail.compile(ast.fix_missing_locations(ast.Expression(last)), CELL)
    if not str(getattr(called, "__module__", "")).startswith(("matplotlib", "mpl_toolkits")):
        return eval(call, namespace), False
    for figure in _open_figures():
        figure.stale = False
    return eval(call, namespace), any(figure.stale for figure in _open_figures())


def _holds_artist(value: object, depth: int = 3) -> bool:
    """Whether it is a part of a figure, or has one near its top, as what `plt.hist` returns has."""
    if not (artist := sys.modules.get("matplotlib.artist")) or isinstance(value, artist.Artist):
        return bool(artist)
    if isinstance(value, dict):
        value = list(value.values())
    elif isinstance(value, sys.modules["numpy"].ndarray) and value.dtype == object:
        value = list(value.flat)
    if not depth or not isinstance(value, list | tuple):
        return False
    return any(_holds_artist(item, depth - 1) for item in value[:10])


def _open_figures() -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return [each.canvas.figure for each in helpers.Gcf.get_all_fig_managers()] if helpers else []


def _quote(expression: str, namespace: dict[str, Any]) -> float | str:
    try:
        return float(eval(expression, namespace))
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def _raised_by_check(error: BaseException) -> bool:
    trace, files = error.__traceback__, set()
    while trace:
        files.add(trace.tb_frame.f_code.co_filename)
        trace = trace.tb_next
    return CHECK in files and CELL not in files
