"""A record of what the loaded modules hold, from which to tell what a run has changed.

It keeps a shallow copy of every module's and class's names, and of the containers and objects that
those lead to. Python compares such copies by identity first, so a look takes milliseconds.
"""

import dis
import gc
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import attrgetter
from types import FunctionType, ModuleType
from typing import Any

_DEPTH = 3
"""How many steps to follow from a module, through public names only."""
_LONGEST = 300
"""A container with more items than this is watched, but its items are not."""

_ABSENT = object()
_ATOMS = {type(None), bool, int, float, complex, str, bytes, type(len), property, frozenset}
_CACHE = type(lru_cache(len))
_CONTAINERS = (dict, list, set, tuple)
_HEAP_TYPE = 1 << 9  # Only such a class can be given attributes.
_behaviour = attrgetter("__code__", "__defaults__", "__kwdefaults__")


@dataclass(slots=True)
class _Watched:
    live: Any
    saved: Any
    path: tuple[str, ...]
    """The module, and then the names that lead here."""
    package: str

    def differs(self) -> bool:
        try:
            return self.live != self.saved
        except Exception:  # An array has taken another value's place.
            return True

    def changed_keys(self) -> list[Any]:
        live, saved = self.live, self.saved
        return [k for k in {*live, *saved} if live.get(k, _ABSENT) is not saved.get(k, _ABSENT)]


def _is_public(*names: object) -> bool:
    return not any(isinstance(n, str) and n[:1] == "_" for n in names)


class Inventory:
    """`unwatched` are containers that something else puts back."""

    def __init__(self, unwatched: Iterable[object]) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.caches: list[Any] = []
        """The functions that have an `lru_cache`."""
        self._namespaces: list[_Watched] = []
        self._containers: list[_Watched] = []
        self._functions: list[FunctionType] = []
        self._behaviours: list[tuple[object, ...]] = []
        self._restorers: list[Callable[[], bool]] = []
        self._seen = {id(table): table for table in unwatched}

    def add(self, modules: dict[str, ModuleType]) -> None:
        self.modules |= modules
        for name, module in modules.items():
            if isinstance(module, ModuleType):
                self._watch_names(_names_of(module), (name,), name, _DEPTH)

    def accept(self) -> None:
        """Take things as they now are for the starting point."""
        for watched in self._namespaces + self._containers:
            if watched.differs():
                watched.saved = watched.live.copy()

    def find_hidden_caches(self) -> None:
        """Search all of memory for those that no name leads to, as in `typing`. This is slow."""
        gc.unfreeze()
        self.caches = [value for value in gc.get_objects() if type(value) is _CACHE]

    def begin_import(self) -> Callable[[], None]:
        """An import may register things anywhere. Call the result afterwards, to accept those."""
        untouched = [watched for watched in self._containers if not watched.differs()]

        def end() -> None:
            for watched in untouched:
                if watched.differs():
                    watched.saved = watched.live.copy()

        return end

    def restore(self) -> bool:
        """Put back the contents of arrays and generators. Returns whether any had changed."""
        return any([restore() for restore in self._restorers])

    def changes(self, mentioned: Set[str], imported: Set[str]) -> Iterator[str]:
        """What the run changed: under a name that it spelt out, or else in the public state of a
        package that it imported. Other differences are the libraries' own, and are accepted."""
        for watched in self._namespaces:
            if watched.differs():
                for name in watched.changed_keys():
                    named = name in mentioned
                    if (named or watched.package in imported) and _name_counts(
                        watched, name, named
                    ):
                        yield ".".join([*watched.path, str(name)])
                watched.saved = watched.live.copy()
        for watched in self._containers:
            if watched.differs():
                named = not mentioned.isdisjoint(watched.path[1:])
                if named or (watched.package in imported and _contents_count(watched)):
                    yield ".".join(watched.path)
                watched.saved = watched.live.copy()
        if list(map(_behaviour, self._functions)) != self._behaviours:
            yield "a function's code or defaults"

    def _watch_names(self, names: Any, path: tuple[str, ...], owner: str, depth: int) -> None:
        package = owner.partition(".")[0]
        self._seen[id(names)] = names
        self._namespaces.append(_Watched(names, saved := names.copy(), path, package))
        for name, value in saved.items():
            if type(value) not in _ATOMS and id(value) not in self._seen and type(name) is str:
                if name[:1] != "_":
                    self._watch(value, (*path, name), package, depth - 1)
                elif name[-2:] != "__":
                    self._watch(value, (*path, name), package, 0)

    def _watch(self, value: Any, path: tuple[str, ...], package: str, depth: int) -> None:
        kind = type(value)
        self._seen[id(value)] = value
        if kind is FunctionType:
            # Methods are too many to be worth it. One that is replaced shows in its class.
            if value.__qualname__ == path[-1]:
                self._functions.append(value)
                self._behaviours.append(_behaviour(value))
        elif issubclass(kind, type):
            if value.__flags__ & _HEAP_TYPE:
                owner = str(vars(value).get("__module__", package))
                self._watch_names(vars(value), (f"{owner}.{value.__name__}",), owner, 1)
        elif kind is _CACHE:
            self.caches.append(value)
        elif issubclass(kind, _CONTAINERS):
            self._watch_container(value, path, package, depth)
        elif kind.__name__ == "ndarray" and not value.dtype.hasobject:
            self._restorers.append(partial(_restore_array, value, value.shape, value.tobytes()))
        elif kind.__module__ == "numpy.random._generator":
            bits = value.bit_generator
            self._restorers.append(partial(_restore_generator, bits, bits.state))
        elif not depth:
            del self._seen[id(value)]  # There may be a shorter way to it.
        elif kind.__dictoffset__ and not issubclass(kind, ModuleType):
            with suppress(AttributeError):
                self._watch_names(_names_of(value), path, str(kind.__module__), depth)

    def _watch_container(self, value: Any, path: tuple[str, ...], package: str, depth: int) -> None:
        if type(value) is dict and "__spec__" in value:  # A module's names have their own watch.
            return
        # A subclass has methods of its own, which may validate or warn.
        if type(value) in (dict, list, set, defaultdict):
            self._containers.append(_Watched(value, value.copy(), path, package))
        items = dict.values(value) if isinstance(value, dict) else value
        if depth and len(items) <= _LONGEST:
            for item in [item for item in items if type(item) not in _ATOMS]:
                if id(item) not in self._seen:
                    self._watch(item, path, package, depth - 1)


def _names_of(value: object) -> dict[str, Any]:
    """Without waking a lazy module or a proxy."""
    return object.__getattribute__(value, "__dict__")


def _name_counts(watched: _Watched, name: str, mentioned: bool) -> bool:
    before, now = watched.saved.get(name, _ABSENT), watched.live.get(name, _ABSENT)
    if before is _ABSENT:
        return mentioned and not _comes_by_itself(watched.live, name, now)
    # Until a library first needs a value, it leaves None there, or a function that replaces itself.
    stand_in = before is None or (type(before) is FunctionType and _assigns(before, name))
    return mentioned or (not stand_in and _is_public(*watched.path[1:], name))


def _assigns(function: FunctionType, name: str) -> bool:
    return any((i.opname, i.argval) == ("STORE_GLOBAL", name) for i in dis.Bytecode(function))


def _comes_by_itself(names: Any, name: str, value: object) -> bool:
    """Whether a new name is a submodule, or one that its module supplies when it is asked."""
    if type(names) is not dict or "__spec__" not in names:
        return False
    if sys.modules.get(f"{names['__name__']}.{name}") is value:
        return True
    del names[name]
    return getattr(sys.modules.get(names["__name__"]), name, _ABSENT) is value


def _contents_count(watched: _Watched) -> bool:
    if not _is_public(*watched.path[1:]):
        return False
    if isinstance(watched.saved, dict):
        return any(key in watched.saved for key in watched.changed_keys())
    return isinstance(watched.saved, list) or not watched.saved <= watched.live


def _restore_array(array: Any, shape: tuple[int, ...], contents: bytes) -> bool:
    if array.shape == shape and array.tobytes() == contents:
        return False
    if array.shape != shape:
        array.resize(shape, refcheck=False)
    array.flat = sys.modules["numpy"].frombuffer(contents, array.dtype)
    return True


def _restore_generator(bits: Any, state: dict[str, Any]) -> bool:
    bits.state = state
    return False
