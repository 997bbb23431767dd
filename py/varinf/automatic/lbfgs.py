"""L-BFGS: climb a smooth function, learning its curvature from the last few changes of gradient.

This one expects whitened coordinates, in which a step equal to the gradient is about right.
It stands in for `scipy.optimize`, which takes longer to import than most fits take to run.
"""

from collections import deque
from collections.abc import Callable, Sequence

from varinf.arrays import Array


def _direction(gradient: Array, history: Sequence[tuple[Array, Array]]) -> Array:
    """The gradient times the inverse curvature implied by (step, fall in gradient) pairs."""
    direction, shares = gradient, []
    for step, fall in reversed(history):
        shares.append(step @ direction / (step @ fall))
        direction = direction - shares[-1] * fall
    if history:
        step, fall = history[-1]
        direction = direction * (step @ fall) / (fall @ fall)
    for (step, fall), share in zip(history, reversed(shares), strict=True):
        direction = direction + (share - fall @ direction / (step @ fall)) * step
    return direction


def maximise(
    function: Callable[[Array], tuple[float, Array]],
    point: Array,
    start: tuple[float, Array],
    tolerance: float,
    most_steps: int,
) -> tuple[Array, float]:
    """The point and value once ½|gradient|² falls below `tolerance`, or the steps run out.

    Args:
        function: Gives the value and the gradient at a point. The value may be −∞.
        point: Where to begin, `(size,)`.
        start: `function(point)`, which must be finite.
        tolerance: In whitened coordinates, the height that may be left unclimbed.
        most_steps: The limit on steps.
    """
    value, gradient = start
    history: deque[tuple[Array, Array]] = deque(maxlen=20)
    for _ in range(most_steps):
        if gradient @ gradient / 2 < tolerance:
            break
        step = _direction(gradient, history)
        # Go no further than a few widths, or than the way already come.
        step = step / max(1, abs(step).max() / (5 + abs(point).max()))
        for _ in range(15):
            new_value, new_gradient = function(point + step)
            if new_value >= value + 1e-4 * (gradient @ step):
                break
            step = step / 3
        else:
            break
        fall = gradient - new_gradient
        if step @ fall > 1e-10 * (fall @ fall):  # Only a downward bend says where the top is.
            history.append((step, fall))
        point, value, gradient = point + step, new_value, new_gradient
    return point, value
