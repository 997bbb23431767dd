"""Working on many points at once: whether a function really does, and how many it can afford."""

import tracemalloc
from collections.abc import Callable

import numpy as np

from varinf.arrays import Array
from varinf.errors import ModelError, ShapeError

BATCH_BYTES = 2**22
"""The working memory to aim for in one call. Arrays that stay in the cache are also faster."""

ADVICE = (
    "It receives one point in each row, so write z[:, 0] for z[0], and sum with axis=1. "
    "To keep a function f of one point, pass lambda z: np.stack([f(row) for row in z])."
)


def require_shape(result: object, shape: tuple[int, ...], what: str) -> Array:
    """`result` as an array of floats, or a `ShapeError` if it does not have this shape."""
    if result is None:
        raise ShapeError(f"{what} returned None. Is its return statement missing?")
    array = np.asarray(result, dtype=float)
    if array.shape != shape:
        raise ShapeError(
            f"{what} returned shape {array.shape} for a batch of {shape[0]} points, "
            f"but should return shape {shape}. {ADVICE}"
        )
    return array


def require_batched(function: Callable[[Array], Array], point: Array, what: str) -> None:
    """Raise a `ShapeError` unless `function` treats each row by itself, near `point` (dim,)."""
    dim = len(point)
    # With as many rows as columns, a function that mixes up the two would have the right shape.
    count = 4 if dim == 3 else 3
    points = point + 0.1 * np.cos(np.arange(count * dim)).reshape(count, dim)
    try:
        together = function(points)
        apart = np.concatenate([function(row[None]) for row in points])
    except ModelError:
        raise
    except (IndexError, TypeError, ValueError) as error:
        raise ShapeError(
            f"{what} failed on a batch of shape (n, {dim}) with {type(error).__name__}: {error}. "
            f"Check the number of parameters, and that it is batched. {ADVICE}"
        ) from error
    finite = np.isfinite(together) & np.isfinite(apart)
    if np.any(np.abs(together - apart)[finite] > 1e-5 * np.abs(apart[finite]).max(initial=1)):
        raise ShapeError(
            f"{what} is not batched, or is random: a point's result changed "
            f"when it was evaluated alone. {ADVICE}"
        )


def affordable_batch(function: Callable[[Array], object], point: Array) -> int:
    """How many points to pass at once, judged by the memory that 8 copies of `point` take.

    A model's data are hidden inside its function, and a thousand points against a hundred
    thousand rows would fill gigabytes. Unlike time, memory measures the same on every run.
    """
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        function(np.tile(point, (8, 1)))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        if not already_tracing:
            tracemalloc.stop()
    points = 8 * BATCH_BYTES // max(peak - before, 1)
    return min(max(1 << points.bit_length(), 8), 1024)
