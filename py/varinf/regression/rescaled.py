"""Constraints that only change units, so that a search starts near the answer and steps by sds.

Each acts on one coordinate at a time. A mean-field Gaussian therefore stays mean-field, and the
best fit of either family is the same with them as without.
"""

import numpy as np

from varinf.arrays import Array
from varinf.constraints import Constraint


class Rescaled(Constraint):
    """Any real numbers: z = centre + unit × u, with `centre` and `unit` of shape `(size,)`."""

    def __init__(self, centre: Array, unit: Array) -> None:
        super().__init__(len(centre))
        self.centre, self.unit = centre, unit
        self._log_units = float(np.log(unit).sum())

    def constrain(self, u: Array) -> Array:
        return self.centre + self.unit * u

    def unconstrain(self, z: Array) -> Array:
        return (z - self.centre) / self.unit

    def log_jacobian(self, u: Array) -> float:
        return self._log_units

    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        return gradient * self.unit


class RescaledPositive(Constraint):
    """One positive number: z = centre × exp(unit × u)."""

    def __init__(self, centre: float, unit: float) -> None:
        super().__init__()
        self.centre, self.unit = centre, unit

    def constrain(self, u: Array) -> Array:
        return self.centre * np.exp(self.unit * u)

    def unconstrain(self, z: Array) -> Array:
        return np.log(z / self.centre) / self.unit

    def log_jacobian(self, u: Array) -> Array:
        return np.log(self.centre * self.unit) + self.unit * u[:, 0]

    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        return (gradient * z + 1) * self.unit
