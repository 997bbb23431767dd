"""For each step on one point, the NumPy call that does it for a batch along a new first axis."""

import inspect
import math
import operator
import string
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import autograd.numpy as anp
import numpy as np
from autograd.numpy import numpy_wrapper

from varinf.arrays import Array
from varinf.model.recording.moves import gather, is_range, scatter
from varinf.model.recording.rewriting import determinant_sign, is_elementwise, log_determinant
from varinf.model.recording.tape import Step

EVERY = slice(None)
_REDUCTIONS = {anp.sum, anp.prod, anp.mean, anp.var, anp.std, anp.any, anp.all}
_REDUCTIONS |= {anp.max, anp.min, anp.amax, anp.amin}
_ALONG_AN_AXIS = {anp.cumsum, anp.diff, anp.argmax, anp.argmin}
_ON_MATRICES = {anp.linalg.cholesky, anp.linalg.inv, anp.linalg.det}
_ON_MATRICES |= {determinant_sign, log_determinant}


class Padded(NamedTuple):
    """A step's batch with `axes` of length 1 after the first, so that it broadcasts as it did."""

    step: Step
    axes: int


Call = tuple[Callable[..., Any], list[Any]]
"""A function and its arguments: steps, padded steps and constants."""


def lifted(step: Step) -> Call:
    fun, args, value = step.fun, step.args, step.value
    if not value.size or not any(parent.value.size for parent in step.parents):
        # As with a model that has no data: what comes of no numbers is the same at every point.
        return lambda point: np.repeat(value[None], len(point), axis=0), [step.tape.root]
    if fun is gather:
        return _gather(*args)
    if fun is scatter:
        return _scatter(step)
    if is_elementwise(fun, args, step.kwargs):
        return fun.fun, [_aligned(arg, step.value.ndim, step) for arg in args]
    if fun is numpy_wrapper._astype or fun in _ON_MATRICES:
        return partial(fun.fun, **step.kwargs), args
    if fun in _REDUCTIONS or fun in _ALONG_AN_AXIS or getattr(fun.fun, "reduction", False):
        return _reduction(step) or _looped(step)
    if fun in (anp.matmul, anp.linalg.solve) and not step.kwargs:
        return _matrices(step)
    if fun is anp.einsum and isinstance(args[0], str):
        return _einsum(step)
    return _looped(step)


def _aligned(arg: Any, ndim: int, step: Step) -> Any:
    if type(arg) is Step:
        return Padded(arg, ndim - arg.value.ndim) if arg.value.ndim < ndim else arg
    # NumPy would turn a Python number into an array at every call.
    return np.array(arg, float) if isinstance(arg, float) and step.value.dtype == float else arg


def _slot(index: Array) -> int | slice | Array:
    """Flat positions in the form that indexes fastest."""
    if not index.ndim:
        return int(index)
    first = int(index.flat[0]) if index.size else 0
    return slice(first, first + index.size) if is_range(index) else index.ravel()


def _gather(source: Step, index: Array) -> Call:
    slot, size = _slot(index), source.value.size
    if not isinstance(slot, np.ndarray):
        if source.value.ndim == 1 and index.ndim <= 1:
            return operator.getitem, [source, (EVERY, slot)]
        if index.size == size:
            return np.ndarray.reshape, [source, (-1, *index.shape)]
        return lambda x: x.reshape(-1, size)[:, slot].reshape(-1, *index.shape), [source]
    return lambda x: x.reshape(-1, size).take(index, axis=1), [source]


def _scatter(step: Step) -> Call:
    shape, indices, *parts = step.args
    size, dtype = math.prod(shape), step.value.dtype
    written, plan = np.zeros(size, dtype=bool), []
    for index, part in zip(indices, parts, strict=True):
        flatten, index = _summing_repeats(index)
        plan.append(((EVERY, _slot(index)), flatten, type(part) is Step, written[index].any()))
        written[index] = True

    def run(point: Array, *batches: Array) -> Array:
        out = np.zeros((len(point), size), dtype)
        for (slot, flatten, is_batch, adds), x in zip(plan, batches, strict=True):
            x = flatten(x if is_batch else np.asarray(x)[None]) if flatten else x
            if adds:
                out[slot] += x
            else:
                out[slot] = x
        return out.reshape(len(point), *shape)

    return run, [step.tape.root, *parts]


def _summing_repeats(index: Array) -> tuple[Callable[[Array], Array] | None, Array]:
    """A function that adds up a batch's entries that go to one place, and the distinct places."""
    if not index.ndim:
        return None, index
    flat = index.ravel()
    order = np.argsort(flat, kind="stable")
    starts = np.flatnonzero(np.diff(flat[order], prepend=-1))
    if len(starts) == len(flat):
        return (None if index.ndim == 1 else lambda x: x.reshape(len(x), len(flat))), flat
    is_sorted = is_range(order)

    def add_up(x: Array) -> Array:
        x = x.reshape(len(x), -1)
        return np.add.reduceat(x if is_sorted else x.take(order, axis=1), starts, axis=1)

    return add_up, flat[order[starts]]


def _reduction(step: Step) -> Call | None:
    source, raw = step.args[0], step.fun.fun
    if step.parents != [source]:
        return None
    given = inspect.signature(raw).bind(*step.args, **step.kwargs).arguments
    _, *options = given.items()
    kwargs = {name: value for name, value in options if value is not None}
    axis, ndim = kwargs.pop("axis", -1 if step.fun is anp.diff else None), source.value.ndim
    if any(np.ndim(value) for value in kwargs.values()) or not ndim:
        return None
    if step.fun in _ALONG_AN_AXIS:
        if axis is None and ndim > 1:
            return None
        return partial(raw, axis=(axis or 0) % ndim + 1, **kwargs), [source]
    axes = tuple(np.ravel(range(ndim) if axis is None else axis) % ndim + 1)
    if step.fun is anp.sum and source.value.dtype == float:
        raw = np.add.reduce
    return partial(raw, axis=axes, **kwargs), [source]


def _matrices(step: Step) -> Call:
    left, right = (arg if type(arg) is Step else np.asarray(arg) for arg in step.args)
    shape = (-1, *step.shape)
    # With one side fixed, the whole batch is a single product of matrices.
    if step.fun is anp.matmul and type(right) is not Step and right.ndim <= 2:
        return lambda x: (x.reshape(-1, len(right)) @ right).reshape(shape), [left]
    is_one_column = math.prod(right.shape) == (inner := left.shape[-1]) == right.shape[-2:][0]
    if step.fun is anp.matmul and type(left) is not Step and left.ndim <= 2 and is_one_column:
        return lambda x: (x.reshape(-1, inner) @ left.T).reshape(shape), [right]
    if len(left.shape) == len(right.shape) == 1:
        return np.vecdot, [left, right]
    shapes = [
        (1, *left.shape) if len(left.shape) == 1 else left.shape,
        (*right.shape, 1) if len(right.shape) == 1 else right.shape,
    ]
    ndim, raw = max(map(len, shapes)), step.fun.fun
    first, second = ((-1, *[1] * (ndim - len(each)), *each) for each in shapes)
    return lambda x, y: raw(x.reshape(first), y.reshape(second)).reshape(shape), [left, right]


def _einsum(step: Step) -> Call:
    text, *operands = step.args
    values = [arg.value if type(arg) is Step else arg for arg in operands]
    inputs, output, _ = anp.parse_einsum_input(text, *values)
    batch = next(letter for letter in string.ascii_letters if letter not in inputs)
    terms = zip(operands, inputs.split(","), strict=True)
    inputs = ",".join(batch * (type(arg) is Step) + term for arg, term in terms)
    return partial(np.einsum, **step.kwargs), [f"{inputs}->{batch}{output}", *operands]


def _looped(step: Step) -> Call:
    """With no rule of its own, it is done for one point after another."""
    fun, args, kwargs, parents = step.fun, step.args, step.kwargs, step.parents
    places = [place for place, arg in enumerate(args) if type(arg) is Step]
    constants = [None if type(arg) is Step else arg for arg in args]

    def one(*values: Array) -> Array:
        given = constants.copy()
        for place, value in zip(places, values, strict=True):
            given[place] = value.copy()
        return fun(*given, **kwargs)

    return lambda *batches: np.array(list(map(one, *batches))), parents
