"""Noting the operations that depend on a point, through autograd's own tracer.

The danger is a value that is taken for a constant when it is not. So comparisons are noted like
any other operation, constants are copied, and whatever reads a traced value ends the recording.
"""

import sys
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import autograd.numpy as anp
import numpy as np
from autograd import tracer
from autograd.core import VJPNode, vspace
from autograd.numpy.numpy_boxes import ArrayBox

from varinf.arrays import Array

_SHAPE_ONLY = {"shape", "ndim", "iscomplexobj", "result_type", "metadata", "parse_einsum_input"}
_SHAPE_ONLY |= {"type", "isinstance"}
_NUMBERS = (np.ndarray, float, np.float64, np.float32, bool, np.bool_, np.intp, np.int64, np.int32)
_SWAP = threading.RLock()


class Unrecordable(Exception):
    """The function may do other things at another point. The message says why."""


class Step(tracer.Node):
    """One operation. An argument that depends on the point is another `Step`.

    Attributes:
        value: Its result at the recorded point, which gives its shape and type.
        active: Whether a gradient flows through it.
    """

    __slots__ = ("active", "args", "fun", "kwargs", "positions", "tape", "value")
    tape: "Tape"
    fun: Any
    args: list[Any]
    kwargs: dict[str, Any]
    value: Any
    active: bool
    positions: Array | None

    def __new__(cls, value: Any, fun: Any, args: Any, kwargs: Any, at: Any, parents: Any) -> Any:
        # autograd calls this for each primitive, and takes whichever node it gets back.
        from varinf.model.recording.rewriting import note

        args = list(args)
        for position, parent in zip(at, parents, strict=True):
            args[position] = parent
        return note(parents[0].tape, fun, args, kwargs, value)

    def __init__(self, *_: object) -> None:
        pass

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    @property
    def box(self) -> "Traced":
        """What a function is given, so that its operations on this result are noted too."""
        return Traced(self.value, self.tape.level, self)

    @property
    def parents(self) -> list["Step"]:
        return [arg for arg in self.args if type(arg) is Step]


class Traced(ArrayBox):
    """An array under recording. Unlike autograd's own box, it does not give its value away."""

    __slots__ = ("raw",)
    shape = property(lambda self: np.shape(self.raw))
    ndim = property(lambda self: np.ndim(self.raw))
    size = property(lambda self: np.size(self.raw))
    dtype = property(lambda self: self.raw.dtype)

    @property
    def _value(self) -> Any:
        reader = sys._getframe(1)
        if reader.f_code is tracer.getval.__code__:
            while reader.f_code is tracer.getval.__code__:
                reader = reader.f_back or reader
            asker = getattr(reader.f_locals.get("f_raw"), "__name__", "")
            if asker not in _SHAPE_ONLY and reader.f_code is not vspace.__code__:
                self._read("takes a parameter's value out of autograd")
        elif reader.f_globals is not vars(tracer):
            self._read("takes a parameter's value out of autograd")
        return self.raw

    @_value.setter
    def _value(self, value: Any) -> None:
        self.raw = value

    def _read(self, how: str) -> Any:
        if type(self._node) is Step:
            self._node.tape.refuse(how)
        return self.raw

    def __bool__(self) -> bool:
        return bool(self._read("branches on a parameter's value, where np.where would not"))

    def __str__(self) -> str:
        return str(self._read("prints a parameter's value"))

    def __len__(self) -> int:
        return len(self.raw)

    def __and__(self, other: Any) -> Any:
        return anp.bitwise_and(self, other)

    def __or__(self, other: Any) -> Any:
        return anp.bitwise_or(self, other)

    def __invert__(self) -> Any:
        return anp.invert(self)

    __rand__, __ror__ = __and__, __or__


tracer.Box.types.add(Traced)
tracer.Box.type_mappings[Traced] = ArrayBox
for _shape_only in anp.size, anp.isscalar, anp.zeros_like, anp.ones_like:
    tracer.register_notrace(Step, _shape_only)


class Tape:
    """The steps from the `root`, which is the point, in the order in which they ran."""

    def __init__(self, point: Array) -> None:
        self.steps: list[Step] = []
        self.level = 0
        self._known: dict[Hashable, Step] = {}
        self._copies: dict[int, Array] = {}
        self._refusal = ""
        self.root = self.add(None, [], {}, point.copy())
        self.root.active = True

    @contextmanager
    def running(self) -> Iterator[None]:
        """While this lasts, autograd puts numbers in `Traced` boxes."""
        boxes = tracer.Box.type_mappings
        with _SWAP, tracer.trace_stack.new_trace() as self.level:
            usual = {kind: boxes.pop(kind) for kind in _NUMBERS if kind in boxes}
            boxes.update(dict.fromkeys(_NUMBERS, Traced))
            try:
                yield
            finally:
                for kind in _NUMBERS:
                    boxes.pop(kind, None)
                boxes.update(usual)
        if self._refusal:  # The function may have caught the exception itself.
            raise Unrecordable(self._refusal)

    def refuse(self, why: str) -> NoReturn:
        self._refusal = self._refusal or why
        raise Unrecordable(why)

    def add(self, fun: Any, args: list[Any], kwargs: dict[str, Any], value: Any) -> Step:
        """A new step, or an earlier one that did the same."""
        args = [arg if type(arg) is Step else self._kept(arg) for arg in args]
        kwargs = {name: self._kept(arg) for name, arg in kwargs.items()}
        key = (fun, *map(_key, args), *((name, _key(arg)) for name, arg in kwargs.items()))
        if (step := self._known.get(key)) is None:
            step = self._known[key] = object.__new__(Step)
            step.tape, step.fun, step.args, step.kwargs = self, fun, args, kwargs
            step.value, step.positions = np.asarray(value)[()], None
            step.active = (
                step.value.dtype.kind == "f"
                and fun not in tracer.notrace_primitives[VJPNode]
                and any(type(arg) is Step and arg.active for arg in args)
            )
            self.steps.append(step)
        return step

    def _kept(self, constant: Any) -> Any:
        """A copy, since the function may go on to change its array."""
        if type(constant) is np.ndarray:
            if constant.size <= 16:
                return constant.copy()
            copy = self._copies.get(id(constant))
            if copy is None or copy.dtype != constant.dtype or not np.array_equal(copy, constant):
                copy = self._copies[id(constant)] = constant.copy("K")
            return copy
        if type(constant) in (list, tuple):
            return type(constant)(map(self._kept, constant))
        if tracer.isbox(constant):
            self.refuse("hides a parameter inside another argument")
        return constant


def _key(arg: Any) -> Hashable:
    if type(arg) is np.ndarray and arg.size <= 16:
        return arg.shape, arg.dtype, arg.tobytes()
    if isinstance(arg, int | float | str | None):
        return type(arg).__name__, repr(arg)
    return tuple(map(_key, arg)) if type(arg) is tuple else id(arg)
