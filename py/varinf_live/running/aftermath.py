"""Looks at what a run did to the interpreter, undoes what it can, and reports what it cannot."""

import ast
import gc
import os
import sys
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, ModuleType
from typing import Any

from varinf_live.running.inventory import Inventory

# What a run does through these, to JavaScript or to raw memory, cannot be seen from Python.
_DOORS = {"js", "pyodide", "pyodide_js", "ctypes"}

_bootstrap: Any = sys.modules["_frozen_importlib"]

# `isolation` and `review` put these back whole.
_inventory = Inventory([sys.modules, sys.path, sys.path_importer_cache, *vars(os.environ).values()])


class Trail:
    """What is known of the latest run: the names that its code spells out, and that code."""

    def __init__(self, main: ModuleType) -> None:
        self.main = main
        self.mentioned: set[str] = set()
        self.imported: set[str] = set()
        self.unloaded: set[str] = set()
        self.code: weakref.WeakSet[CodeType] = weakref.WeakSet()
        self.importing = False
        self._installed = tuple(filter(os.path.isabs, sys.path))

    def compile(self, tree: ast.Module | ast.Expression, name: str) -> CodeType:
        nodes = list(ast.walk(tree))
        star = any(isinstance(node, ast.alias) and node.name == "*" for node in nodes)
        for node in nodes:
            match node:
                case ast.Attribute(attr=word) | ast.Constant(value=str(word)):
                    self.mentioned.add(word)
                case ast.Name(id=word) if star:
                    self.mentioned.add(word)
                case ast.Import(names=aliases):
                    self.imported |= {alias.name.partition(".")[0] for alias in aliases}
                case ast.ImportFrom(module=module, names=aliases):
                    self.imported.add(str(module).partition(".")[0])
                    self.mentioned |= {alias.name for alias in aliases}
        codes = [compile(tree, name, "exec" if isinstance(tree, ast.Module) else "eval")]
        for code in codes:
            codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        self.code.update(codes)
        return codes[0]

    @contextmanager
    def following_imports(self) -> Iterator[None]:
        """Add each library to the inventory once it has loaded, before the run can touch it.

        Afterwards, unload the modules that the run made itself.
        """
        load: Callable[..., Any] = _bootstrap._find_and_load

        def follow(name: str, *rest: object) -> Any:
            if self.importing or name in sys.modules:
                return load(name, *rest)
            self.importing, before, end = True, set(sys.modules), _inventory.begin_import()
            try:
                return load(name, *rest)
            finally:
                self.importing = False
                new = {key: sys.modules[key] for key in sys.modules.keys() - before}
                # multiprocessing gives the run's own module a second name.
                new = {k: module for k, module in new.items() if module is not self.main}
                if all(map(self._is_installed, new.values())):
                    end()
                _inventory.add(
                    {k: module for k, module in new.items() if self._is_installed(module)}
                )

        # Every import of a module that is not yet loaded passes through here, and no public hook
        # is called when one has ended.
        _bootstrap._find_and_load = follow
        try:
            yield
        finally:
            _bootstrap._find_and_load = load
            known = _inventory.modules | {"__main__": self.main}
            self.unloaded |= {k for k, module in known.items() if sys.modules.get(k) is not module}
            for name in sys.modules.keys() - known.keys():
                del sys.modules[name]
            sys.modules.update(known)

    def _is_installed(self, module: object) -> bool:
        """As opposed to a file that the run wrote."""
        spec = getattr(module, "__spec__", None)
        places = [*(getattr(spec, "submodule_search_locations", None) or ())]
        if getattr(spec, "has_location", False):
            places.append(spec.origin)  # type: ignore[union-attr]
        return all(place.startswith(self._installed) for place in places)


latest: Trail | None = None
"""The run that is under way, or that has not been reviewed yet."""


def take_stock() -> None:
    """Add to the inventory what has been imported between runs."""
    if new := sys.modules.keys() - _inventory.modules.keys():
        _inventory.accept()
        _inventory.add({name: sys.modules[name] for name in new})


def begin(main: ModuleType) -> Trail:
    global latest
    review()
    take_stock()
    latest = Trail(main)
    return latest


def review() -> list[str]:
    """Clear up after the latest run. Returns the changes that only a new interpreter can undo."""
    global latest
    trail, latest = latest, None
    if trail is None:
        return []
    # A cached value may have been computed from an altered array, or be altered itself.
    altered = _inventory.restore()
    own = os.environ.get("VARINF_PACKAGES", "").split()
    for function in _inventory.caches:
        if altered or str(getattr(function, "__module__", "")).partition(".")[0] in own:
            function.cache_clear()
    # A figure is a web of cycles, and memory that the interpreter takes is never given back.
    gc.collect()
    if trail.code and not _is_released(trail):
        _inventory.find_hidden_caches()
        if _is_released(trail):
            gc.freeze()
    # Whatever still holds a function of the run's, such as a hook or a task, may yet call it.
    held = [f"the function {code.co_name}" for code in trail.code]
    changed = _inventory.changes(trail.mentioned, {*trail.imported, *own})
    return [*trail.unloaded, *(trail.imported & _DOORS), *held, *changed]


def _is_released(trail: Trail) -> bool:
    """Whether it was only caches that held the run's code."""
    for function in _inventory.caches:
        function.cache_clear()
    gc.collect()
    return not trail.code


def tidy() -> dict[str, Any]:
    """The page asks for this once it has a run's result, so that the reader does not wait."""
    changes = review()
    return {"spent": bool(changes), "changes": changes}
