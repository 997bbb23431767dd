"""Named parameters, laid side by side in one vector of free numbers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array
from varinf.constraints import Constraint
from varinf.errors import ShapeError


class Block(NamedTuple):
    """One parameter, and its columns among the `free` numbers u and the `allowed` values z."""

    name: str
    constraint: Constraint
    free: slice
    allowed: slice


class Parameters:
    """Applies each parameter's constraint to its own columns of a batch."""

    def __init__(self, constraints: Mapping[str, Constraint]) -> None:
        if not isinstance(constraints, Mapping) or not constraints:
            raise ValueError(f"parameters must map names to constraints, but is {constraints!r}.")
        self.blocks: list[Block] = []
        self.names: list[str] = []
        self.dim = 0
        for name, constraint in constraints.items():
            if not isinstance(constraint, Constraint):
                raise ValueError(
                    f"{name} needs a constraint such as Real(3) or Positive(), not {constraint!r}."
                )
            free = slice(self.dim, self.dim + constraint.dim)
            allowed = slice(len(self.names), len(self.names) + constraint.width)
            self.blocks.append(Block(name, constraint, free, allowed))
            self.dim = free.stop
            size = constraint.size
            self.names += [name] if size is None else [f"{name}[{i}]" for i in range(size)]

    def constrain(self, u: Array) -> Array:
        """`(n, dim) → (n, len(names))`."""
        return np.concatenate([b.constraint.constrain(u[:, b.free]) for b in self.blocks], axis=1)

    def unconstrain(self, z: Array) -> Array:
        """`(n, len(names)) → (n, dim)`."""
        return np.hstack([b.constraint.unconstrain(z[:, b.allowed]) for b in self.blocks])

    def log_jacobian(self, u: Array) -> Array | float:
        """`(n, dim) → (n,)`."""
        return sum(b.constraint.log_jacobian(u[:, b.free]) for b in self.blocks)

    def pull_back(self, u: Array, z: Array, gradient: Array) -> Array:
        """The chain rule of every constraint: `(n, len(names)) → (n, dim)`."""
        parts = [
            b.constraint.pull_back(u[:, b.free], z[:, b.allowed], gradient[:, b.allowed])
            for b in self.blocks
        ]
        return np.concatenate(parts, axis=1)

    def split(self, z: Array) -> dict[str, Array]:
        """Columns by name: `(..., len(names))` to `(...)` for a scalar or `(..., size)`."""
        return {
            b.name: z[..., b.allowed.start if b.constraint.size is None else b.allowed]
            for b in self.blocks
        }

    def join(self, values: Mapping[str, ArrayLike], batch: tuple[int, ...], what: str) -> Array:
        """The inverse of `split`, for leading shape `batch`. An error calls the values `what`."""
        if not isinstance(values, Mapping) or values.keys() != {b.name for b in self.blocks}:
            got = list(values) if isinstance(values, Mapping) else f"a {type(values).__name__}"
            wanted = [b.name for b in self.blocks]
            raise ShapeError(f"{what} must be a dict with the keys {wanted}, but got {got}.")
        z = np.empty((*batch, len(self.names)))
        for name, columns in self.split(z).items():
            if np.shape(values[name]) != columns.shape:
                raise ShapeError(
                    f"{what} has shape {np.shape(values[name])} for {name}, "
                    f"but should have shape {columns.shape}."
                )
            columns[...] = values[name]
        return z
