"""Working on many points at once: whether a function really does, and how many it can afford."""

import tracemalloc
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from varinf.arrays import Array
from varinf.errors import ShapeError

Batched = Callable[[Array], list[Array]]
"""From points `(n, dim)` to results that each have a row for each point."""


def nearby(point: Array, count: int) -> Array:
    """`count` points around this one, in no special position."""
    return point + 0.1 * np.cos(np.arange(count * len(point))).reshape(count, -1)


def require_batched(function: Callable[[Array], Array], point: Array, fault: str) -> None:
    """Raise a `ShapeError` that says `fault`, unless `function` treats each row by itself."""
    # With as many rows as columns, a function that mixes up the two would have the right shape.
    points = nearby(point, 4 if len(point) == 3 else 3)
    together = function(points)
    apart = np.concatenate([function(row[None]) for row in points])
    finite = np.isfinite(together) & np.isfinite(apart)
    if np.any(np.abs(together - apart)[finite] > 1e-5 * np.abs(apart[finite]).max(initial=1)):
        raise ShapeError(fault)


def batch_size(working: int, largest: int) -> int:
    """How many points to pass at once, if one needs these bytes in all and in its largest array.

    Arrays that stay in the processor's cache are faster, but a product of matrices wants 8 rows.
    Past 8 MB the allocator takes fresh pages for each array, which costs more than those rows save.
    """
    largest, working = max(largest, 1), max(working, 1)
    return max(1, min(max(2**17 // largest, 8), 2**23 // largest, 2**27 // working, 4096))


def measured_batch_size(function: Batched, point: Array) -> int:
    """For a function whose data and arrays are hidden inside it, by the memory that it takes."""
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        peaks = []
        for count in 1, 3:
            tracemalloc.reset_peak()
            before, _ = tracemalloc.get_traced_memory()
            function(np.tile(point, (count, 1)))
            peaks.append(tracemalloc.get_traced_memory()[1] - before)
    finally:
        if not already_tracing:
            tracemalloc.stop()
    working = (peaks[1] - peaks[0]) // 2
    return batch_size(working, working // 32)


def stacked(rows: Iterable[Iterable[Any]]) -> list[Array]:
    """From the results for each point in turn, to arrays that each have a row for each point."""
    return [np.array(results) for results in zip(*rows, strict=True)]


def in_batches(function: Batched, points: Array, size: int) -> list[Array]:
    """`function(points)`, at most `size` rows at a time."""
    if len(points) <= size:
        return function(points)
    parts = [function(points[start : start + size]) for start in range(0, len(points), size)]
    return [np.concatenate(part) for part in zip(*parts, strict=True)]
