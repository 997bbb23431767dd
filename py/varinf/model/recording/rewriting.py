"""Turning each of autograd's primitives into the few kinds of step that can be lifted to a batch.

Work that changes nothing, such as multiplying by 1, is dropped on the way.
"""

from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import builtins, tracer
from autograd.core import VJPNode, primitive_vjps
from autograd.extend import defvjp, primitive
from autograd.numpy import numpy_wrapper

from varinf.arrays import Array
from varinf.model.recording.moves import JOINS, MOVES, gather, is_range, scatter
from varinf.model.recording.tape import Step, Tape

_ELEMENTWISE = {anp.clip, anp.nan_to_num, anp.isclose}
# In any other, whole numbers might set a shape.
_COUNTING = {anp.matmul, numpy_wrapper._astype, anp.sum, anp.mean, anp.any, anp.all}
_SHAPED_BY_VALUE = {anp.argwhere, anp.nonzero, anp.flatnonzero}
# The second argument that leaves the first as it is.
_NEUTRAL = {anp.add: 0, anp.subtract: 0, anp.multiply: 1, anp.true_divide: 1, anp.power: 1}

determinant_sign = primitive(lambda matrix: np.linalg.slogdet(matrix)[0])
log_determinant = primitive(lambda matrix: np.linalg.slogdet(matrix)[1])
tracer.register_notrace(VJPNode, determinant_sign)
defvjp(
    log_determinant,
    lambda _, matrix: (
        lambda g: (
            anp.reshape(g, (*np.shape(g), 1, 1)) * anp.swapaxes(anp.linalg.inv(matrix), -1, -2)
        )
    ),
)


def is_elementwise(fun: Any, args: list[Any], kwargs: dict[str, Any]) -> bool:
    """Whether each entry of the result comes from the same entry of each argument."""
    raw = fun.fun
    if isinstance(raw, np.ufunc):
        return raw.signature is None and len(args) == raw.nin and not kwargs
    marked = fun in _ELEMENTWISE or getattr(raw, "elementwise", False)
    return not kwargs and (marked or (fun is anp.where and len(args) == 3))


def note(tape: Tape, fun: Any, args: list[Any], kwargs: dict[str, Any], value: Any) -> Step:
    """The step whose result is `value`, which is `fun(*args, **kwargs)`."""
    if fun is anp.linalg.slogdet:  # Its two results are taken apart below, and it is never run.
        return tape.add(fun, args, kwargs, value[1])
    if fun is builtins.container_take and args[0].fun is anp.linalg.slogdet:
        return tape.add((determinant_sign, log_determinant)[args[1]], args[0].args, {}, value)
    if not isinstance(value, np.ndarray | np.generic | float | bool):
        tape.refuse(f"uses {fun.__name__}, whose result is not one array")
    value = np.asarray(value)
    if value.dtype.kind not in "biuf":
        tape.refuse(f"uses {fun.__name__} on something other than real numbers")
    if fun is gather:
        return _gathered(tape, args[0], np.asarray(args[1]), value)
    if fun is scatter:
        return _scattered(tape, args[1], args[2:], value)
    if fun in MOVES:
        return _moved(tape, fun, args, kwargs, value)
    if fun in JOINS:
        return _joined(tape, fun, args, value)
    if is_elementwise(fun, args, kwargs):
        return _elementwise(tape, fun, args, value)
    if fun in (anp.dot, anp.outer) and not kwargs:
        return _product(tape, fun, args, value)
    if fun is anp.sum and (args[0].value.size, args[0].value.dtype) == (value.size, value.dtype):
        return _gathered(tape, args[0], np.arange(value.size).reshape(value.shape), value)
    is_known = fun in primitive_vjps or fun in tracer.notrace_primitives[VJPNode]
    if not is_known or fun in _SHAPED_BY_VALUE:
        tape.refuse(f"uses {fun.__name__}, whose result may change its shape")
    takes_whole = any(type(arg) is Step and arg.value.dtype.kind != "f" for arg in args)
    if takes_whole and fun not in _COUNTING:
        tape.refuse(f"gives {fun.__name__} whole numbers that depend on a parameter")
    return tape.add(fun, args, kwargs, value)


def _gathered(tape: Tape, source: Step, index: Array, value: Array) -> Step:
    if source.fun is gather:
        source, index = source.args[0], np.asarray(source.args[1].ravel()[index])
    if index.shape == source.shape and is_range(index):
        return source
    return tape.add(gather, [source, index], {}, value)


def _scattered(tape: Tape, indices: Any, parts: list[Any], value: Array) -> Step:
    if len(parts) == 1 and indices[0].size == value.size and is_range(indices[0]):
        return _gathered(tape, parts[0], indices[0].reshape(value.shape), value)
    return tape.add(scatter, [value.shape, tuple(indices), *parts], {}, value)


def _moved(tape: Tape, fun: Any, args: list[Any], kwargs: dict[str, Any], value: Array) -> Step:
    """Find where each entry went by making the same move on an array of positions."""
    source = args[MOVES[fun]]
    if type(source) is not Step or sum(type(arg) is Step for arg in args) > 1:
        tape.refuse("indexes by something that depends on a parameter, where np.where would not")
    if source.value.dtype != value.dtype:
        tape.refuse("changes the type of a parameter")
    if source.positions is None:
        source.positions = np.arange(1, source.value.size + 1).reshape(source.shape)
    moved = fun(*(source.positions if arg is source else arg for arg in args), **kwargs)
    index = np.asarray(moved - 1, dtype=np.intp)
    if (index >= 0).all():
        return _gathered(tape, source, index, value)
    filled = np.flatnonzero(index >= 0)
    part = _gathered(tape, source, index.ravel()[filled], value.ravel()[filled])
    return _scattered(tape, [filled], [part], value)


def _joined(tape: Tape, fun: Any, args: list[Any], value: Array) -> Step:
    parts = [arg if type(arg) is Step else np.asarray(arg) for arg in args[JOINS[fun] :]]
    shapes = [part.shape for part in parts]
    ends = np.cumsum([np.prod(shape, dtype=int) for shape in shapes])
    counted = np.split(np.arange(ends[-1]), ends[:-1])
    positions = [each.reshape(shape) for each, shape in zip(counted, shapes, strict=True)]
    destination = np.argsort(fun(*args[: JOINS[fun]], *positions), axis=None)
    return _scattered(tape, [np.asarray(destination[each]) for each in positions], parts, value)


def _elementwise(tape: Tape, fun: Any, args: list[Any], value: Array) -> Step:
    args = [np.array(arg) if type(arg) in (list, tuple) else arg for arg in args]
    if len(args) != 2 or value.dtype != float or not isinstance(fun.fun, np.ufunc):
        return tape.add(fun, args, {}, value)
    if fun in (anp.add, anp.multiply) and type(args[0]) is not Step:
        args.reverse()
    for this, other in (0, 1), (1, 0):
        if type(whole := args[other]) is Step and whole.shape == value.shape:
            args[this] = _compact(args[this]) if whole.value.dtype == float else args[this]
    first, second = args
    if type(second) is not Step and np.ndim(second) == 0 and first.value.dtype == float:
        if _NEUTRAL.get(fun) == second:
            return first
        if fun is anp.power and second == 2:
            return tape.add(anp.square, [first], {}, value)
    return tape.add(fun, args, {}, value)


def _compact(arg: Any) -> Any:
    """The least that broadcasts to `arg`. A sum's gradient is spread out by adding zeros to it."""
    if type(arg) is Step:
        is_spread = arg.fun is anp.add and type(zeros := arg.args[1]) is np.ndarray
        return arg.args[0] if is_spread and zeros.size > 1 and not zeros.any() else arg
    if type(arg) is np.ndarray and arg.size and (arg == arg.flat[0]).all():
        return np.float64(arg.flat[0])
    return arg


def _product(tape: Tape, fun: Any, args: list[Any], value: Array) -> Step:
    left, right = (arg.box if type(arg) is Step else np.asarray(arg) for arg in args)
    if fun is anp.outer:
        return (anp.reshape(left, (-1, 1)) * anp.ravel(right))._node
    if 0 in (left.ndim, right.ndim):
        return (left * right)._node
    if right.ndim > 2:
        return tape.add(fun, args, {}, value)
    return anp.matmul(left, right)._node
