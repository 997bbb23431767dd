"""Constraints: smooth, invertible maps z = T(u) from free numbers u to allowed values z.

A Gaussian reaches everywhere, so it is fitted to u. The density of u is p(T(u)) |det T′(u)|, and
each constraint supplies the map, the logarithm of that Jacobian, and the chain rule back to u.
Every method works on a batch, with one point in each row, and autograd can follow the first two.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from varinf.arrays import Array


def _numpy(u: Array) -> Any:
    """NumPy, or autograd's version of it if u is being traced."""
    return u.__array_namespace__()


def _log_sigmoid(u: Array) -> Array:
    return -_numpy(u).logaddexp(0.0, -u)


def _sums_from_the_right(values: Array) -> Array:
    return np.cumsum(values[:, ::-1], axis=1)[:, ::-1]


class Constraint(ABC):
    """The values that a parameter may take. `size` makes it a vector; without, it is a scalar.

    Attributes:
        width: How many numbers z has.
        dim: How many free numbers u has.
        elementwise: Whether each z depends on its own u alone.
    """

    elementwise = True

    def __init__(self, size: int | None = None) -> None:
        if size is not None and (not isinstance(size, int | np.integer) or size < 1):
            raise ValueError(f"size must be a whole number of at least 1, but is {size!r}.")
        self.size = size
        self.width = self.dim = 1 if size is None else int(size)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.size or ''})"

    @abstractmethod
    def constrain(self, u: Array) -> Array:
        """z = T(u): `(n, dim) → (n, width)`."""

    @abstractmethod
    def unconstrain(self, z: Array) -> Array:
        """u = T⁻¹(z): `(n, width) → (n, dim)`. It is not finite where z is not allowed."""

    @abstractmethod
    def log_jacobian(self, u: Array) -> Array | float:
        """log |det T′(u)|: `(n, dim) → (n,)`."""

    @abstractmethod
    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        """From the gradient of log p in z, the gradient of log p + log Jacobian in u."""


class Real(Constraint):
    """Any real number: z = u."""

    def constrain(self, u: Array) -> Array:
        return u

    def unconstrain(self, z: Array) -> Array:
        return z

    def log_jacobian(self, u: Array) -> float:
        return 0.0

    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        return gradient


class Positive(Constraint):
    """Above zero, like a scale or a rate: z = exp(u)."""

    def constrain(self, u: Array) -> Array:
        return _numpy(u).exp(u)

    def unconstrain(self, z: Array) -> Array:
        return np.log(z)

    def log_jacobian(self, u: Array) -> Array:
        return u.sum(axis=1)

    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        return gradient * z + 1


class Interval(Constraint):
    """Between two finite bounds, like a probability: z = low + (high − low) σ(u)."""

    def __init__(self, low: float = 0.0, high: float = 1.0, size: int | None = None) -> None:
        if not -math.inf < low < high < math.inf:
            raise ValueError(f"An interval needs finite low < high, but has {low} and {high}.")
        super().__init__(size)
        self.low, self.high = low, high

    def __repr__(self) -> str:
        return f"Interval({self.low}, {self.high}{f', {self.size}' if self.size else ''})"

    def constrain(self, u: Array) -> Array:
        return self.low + (self.high - self.low) * _numpy(u).exp(_log_sigmoid(u))

    def unconstrain(self, z: Array) -> Array:
        return np.log(z - self.low) - np.log(self.high - z)

    def log_jacobian(self, u: Array) -> Array:
        return (math.log(self.high - self.low) + 2 * _log_sigmoid(u) - u).sum(axis=1)

    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        slope = (self.high - self.low) * np.exp(2 * _log_sigmoid(u) - u)
        return gradient * slope - np.tanh(u / 2)


class Ordered(Constraint):
    """An increasing vector: the first entry is free, and each gap after it is exp(u)."""

    elementwise = False

    def __init__(self, size: int) -> None:
        super().__init__(size)

    def constrain(self, u: Array) -> Array:
        xp = _numpy(u)
        return xp.cumsum(xp.concatenate([u[:, :1], xp.exp(u[:, 1:])], axis=1), axis=1)

    def unconstrain(self, z: Array) -> Array:
        return np.hstack([z[:, :1], np.log(np.diff(z, axis=1))])

    def log_jacobian(self, u: Array) -> Array:
        return u[:, 1:].sum(axis=1)

    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        # Widening one gap moves every entry after it.
        moved = _sums_from_the_right(gradient)
        return np.hstack([moved[:, :1], moved[:, 1:] * np.exp(u[:, 1:]) + 1])


class Simplex(Constraint):
    """Positive weights that sum to 1. Each takes a share σ(u) of the stick that is left.

    There is one free number fewer than weights, and u = 0 gives equal weights.
    """

    elementwise = False

    def __init__(self, size: int) -> None:
        super().__init__(size)
        if size < 2:
            raise ValueError(f"A simplex needs at least 2 weights, but size is {size}.")
        self.dim = size - 1
        self._offset = np.log(np.arange(size - 1, 0, -1))

    def _log_weights(self, u: Array) -> Array:
        xp, zero = _numpy(u), np.zeros((len(u), 1))
        log_left = xp.cumsum(_log_sigmoid(self._offset - u), axis=1)
        return xp.hstack([_log_sigmoid(u - self._offset), zero]) + xp.hstack([zero, log_left])

    def constrain(self, u: Array) -> Array:
        return _numpy(u).exp(self._log_weights(u))

    def unconstrain(self, z: Array) -> Array:
        u = np.log(z[:, :-1]) - np.log(_sums_from_the_right(z)[:, 1:]) + self._offset
        return np.where(np.isclose(z.sum(axis=1, keepdims=True), 1), u, np.nan)

    def log_jacobian(self, u: Array) -> Array:
        # The Jacobian is triangular, and its diagonal multiplies out to the product of the weights.
        return self._log_weights(u).sum(axis=1)

    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        by_log_weight = gradient * z + 1
        share = np.exp(_log_sigmoid(u - self._offset))
        return by_log_weight[:, :-1] - share * _sums_from_the_right(by_log_weight)[:, :-1]
