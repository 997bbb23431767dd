"""Where a distribution's values lie, under NumPyro's names.

A support maps a flat vector of free numbers onto itself. Its bounds may depend on other parameters.
"""

import math
from collections.abc import Callable
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.tracer import getval, isbox

from varinf.arrays import Array
from varinf.constraints import Constraint, Ordered, Simplex
from varinf.distributions.special import softplus

Shape = tuple[int, ...]


class Support:
    """A set of values. This one is only for checking: no free numbers map onto it.

    Attributes:
        description: Completes "It must be …".
        event_dim: How many trailing axes make one value.
        discrete: Whether it holds only whole numbers.
    """

    discrete = False

    def __init__(self, description: str, event_dim: int, test: Callable[[Any], Any]) -> None:
        self.description, self.event_dim, self.contains = description, event_dim, test

    def free_size(self, shape: Shape) -> int:
        """How many free numbers set an array of this shape."""
        return math.prod(shape)

    def constrain(self, u: Any, shape: Shape) -> tuple[Any, Any]:
        """The value for the free numbers u, and the log of the Jacobian."""
        raise ValueError(f"A parameter cannot be {self.description}.")

    def unconstrain(self, value: Array) -> Array:
        """The free numbers, which are not finite for a value outside the set."""
        raise ValueError(f"A parameter cannot be {self.description}.")


class Bounded(Support):
    """Numbers between two bounds, either of which may be `None` or infinite."""

    event_dim = 0

    def __init__(self, low: Any = None, high: Any = None, *, strict: bool = False) -> None:
        self.low, self.high = (
            None if b is None or (not isbox(b) and np.isinf(b).all()) else b for b in (low, high)
        )
        self._strict = strict

    @property
    def description(self) -> str:  # type: ignore[override]
        words = ("above", "below") if self._strict else ("at least", "at most")
        ends = [
            f"{word} {'its bound' if np.ndim(bound) else f'{bound:g}'}"
            for word, bound in zip(words, map(getval, (self.low, self.high)), strict=True)
            if bound is not None
        ]
        return " and ".join(ends) or "a finite number"

    def contains(self, value: Any) -> Any:
        below, inside = anp.less if self._strict else anp.less_equal, np.True_
        if self.low is not None:
            inside = below(self.low, value)
        return inside if self.high is None else inside & below(value, self.high)

    def constrain(self, u: Any, shape: Shape) -> tuple[Any, Any]:
        u = anp.reshape(u, shape)
        if self.low is None and self.high is None:
            return u, 0.0
        if self.low is None or self.high is None:
            return self.high - anp.exp(u) if self.low is None else self.low + anp.exp(u), anp.sum(u)
        width, log_share = self.high - self.low, -softplus(-u)
        return self.low + width * anp.exp(log_share), anp.sum(anp.log(width) + 2 * log_share - u)

    def unconstrain(self, value: Array) -> Array:
        if self.low is None and self.high is None:
            return np.ravel(value)
        above = 0 if self.low is None else np.log(value - self.low)
        below = 0 if self.high is None else np.log(self.high - value)
        return np.ravel(below if self.low is None else above - below)


class Integers(Bounded):
    """Whole numbers between two bounds."""

    discrete = True

    @property
    def description(self) -> str:  # type: ignore[override]
        return f"a whole number, {super().description}"

    def contains(self, value: Any) -> Any:
        return super().contains(value) & (anp.floor(value) == value)


class Vectors(Support):
    """Vectors that each obey one of the library's constraints, which `make` gives for a length."""

    def __init__(
        self, description: str, make: Callable[[int], Constraint], test: Callable[[Any], Any]
    ) -> None:
        super().__init__(description, 1, test)
        self._make = make

    def free_size(self, shape: Shape) -> int:
        return math.prod(shape[:-1]) * self._make(shape[-1]).dim

    def constrain(self, u: Any, shape: Shape) -> tuple[Any, Any]:
        constraint = self._make(shape[-1])
        rows = anp.reshape(u, (-1, constraint.dim))
        return anp.reshape(constraint.constrain(rows), shape), anp.sum(
            constraint.log_jacobian(rows)
        )

    def unconstrain(self, value: Array) -> Array:
        return self._make(value.shape[-1]).unconstrain(value.reshape(-1, value.shape[-1])).ravel()


class _PositiveOrdered(Support):
    def constrain(self, u: Any, shape: Shape) -> tuple[Any, Any]:
        return anp.cumsum(anp.exp(anp.reshape(u, shape)), axis=-1), anp.sum(u)

    def unconstrain(self, value: Array) -> Array:
        return np.log(np.diff(value, prepend=0)).ravel()


class _CorrelationCholesky(Support):
    """Each row has length 1. An entry takes a share tanh(u) of the length that is left."""

    def free_size(self, shape: Shape) -> int:
        return math.prod(shape[:-1]) * (shape[-1] - 1) // 2

    def constrain(self, u: Any, shape: Shape) -> tuple[Any, Any]:
        below = np.broadcast_to(np.tri(shape[-1], k=-1, dtype=bool), shape)
        u = u[np.cumsum(below).reshape(shape) - 1] * below
        log_kept = 2 * (math.log(2) - u - softplus(-2 * u)) * below  # log(1 − tanh² u)
        log_left = (anp.cumsum(log_kept, axis=-1) - log_kept) / 2
        value = (anp.tanh(u) + np.eye(shape[-1])) * anp.exp(log_left)
        return value, anp.sum(log_kept + log_left * below)

    def unconstrain(self, value: Array) -> Array:
        below = np.tri(value.shape[-1], k=-1, dtype=bool)
        left = np.sqrt(1 - (np.cumsum(value**2, axis=-1) - value**2)[..., below])
        return np.arctanh(value[..., below] / left).ravel()


def _rises(value: Any) -> Any:
    return anp.all(value[..., 1:] > value[..., :-1], axis=-1)


def _is_near(value: Any, other: Any) -> Any:
    return anp.abs(value - other) < 1e-6


def _is_lower(value: Any) -> Any:
    above = ~np.tri(value.shape[-1], dtype=bool)
    return anp.all(value * above == 0, axis=(-2, -1))


def _is_symmetric(value: Any) -> Any:
    scale = anp.max(anp.abs(value))
    return anp.all(_is_near(value / scale, anp.swapaxes(value, -1, -2) / scale), axis=(-2, -1))


real = Bounded()
positive = Bounded(0.0, strict=True)
nonnegative = Bounded(0.0)
unit_interval = Bounded(0.0, 1.0)
nonnegative_integer = Integers(0)
real_vector = Bounded()
real_vector.event_dim = 1
ordered_vector = Vectors("increasing", Ordered, _rises)
positive_ordered_vector = _PositiveOrdered(
    "positive and increasing", 1, lambda value: _rises(value) & (value[..., 0] > 0)
)
simplex = Vectors(
    "weights that sum to 1",
    Simplex,
    lambda value: anp.all(value >= 0, axis=-1) & _is_near(anp.sum(value, axis=-1), 1),
)
corr_cholesky = _CorrelationCholesky(
    "the Cholesky factor of a correlation matrix",
    2,
    lambda value: _is_lower(value) & anp.all(_is_near(anp.sum(value**2, axis=-1), 1), axis=-1),
)
lower_cholesky = Support("lower triangular", 2, _is_lower)
symmetric = Support("symmetric", 2, _is_symmetric)


def interval(lower_bound: Any, upper_bound: Any) -> Bounded:
    return Bounded(lower_bound, upper_bound)


def greater_than(lower_bound: Any) -> Bounded:
    return Bounded(lower_bound)


def less_than(upper_bound: Any) -> Bounded:
    return Bounded(None, upper_bound)
