"""Named parameters, laid side by side in one vector."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array
from varinf.errors import ShapeError


class Parameter(NamedTuple):
    """One named unknown.

    Attributes:
        dim: How many free numbers set it.
        elementwise: Whether each entry depends on its own free number alone.
        fixed: Its entries that never vary, with NaN for the others. They get no column.
    """

    name: str
    shape: tuple[int, ...]
    dim: int
    elementwise: bool = False
    fixed: Array | None = None

    @property
    def varying(self) -> Array:
        """The flat positions of the entries that have columns."""
        if self.fixed is None:
            return np.arange(math.prod(self.shape))
        return np.flatnonzero(np.isnan(self.fixed))


class Block(NamedTuple):
    """A parameter's columns among the `free` numbers u and the `allowed` values z."""

    parameter: Parameter
    free: slice
    allowed: slice


def labels(name: str, shape: tuple[int, ...]) -> list[str]:
    """One for each entry, such as `theta[0]` or `L[1,0]`."""
    return [f"{name}[{','.join(map(str, at))}]" if at else name for at in np.ndindex(shape)]


def fixed_entries(one: Array, another: Array) -> Array | None:
    """`Parameter.fixed`, from the parameter's values at two points in no special position."""
    return np.where(one == another, one, np.nan) if np.any(one == another) else None


class Layout:
    """Which columns belong to which parameter."""

    def __init__(self, parameters: Iterable[Parameter]) -> None:
        self.blocks: dict[str, Block] = {}
        self.names: list[str] = []
        self.dim = 0
        for parameter in parameters:
            start, every = len(self.names), labels(parameter.name, parameter.shape)
            self.names += [every[position] for position in parameter.varying]
            free = slice(self.dim, self.dim + parameter.dim)
            self.blocks[parameter.name] = Block(parameter, free, slice(start, len(self.names)))
            self.dim = free.stop

    def split(self, z: Any) -> dict[str, Any]:
        """Columns by name: `(..., len(names))` to `(..., *shape)` for each parameter."""
        values = {}
        for name, (parameter, _, allowed) in self.blocks.items():
            columns = z[..., allowed if parameter.shape else allowed.start]
            if parameter.fixed is not None:
                varies = np.isnan(parameter.fixed).ravel()
                spread = columns[..., np.cumsum(varies) - 1]
                columns = spread * varies + np.nan_to_num(parameter.fixed).ravel()
            if len(parameter.shape) > 1:
                columns = columns.reshape((*z.shape[:-1], *parameter.shape))
            values[name] = columns
        return values

    def join(self, values: Mapping[str, ArrayLike], batch: tuple[int, ...], what: str) -> Array:
        """The inverse of `split`, for leading shape `batch`. An error calls the values `what`."""
        if not isinstance(values, Mapping) or values.keys() != self.blocks.keys():
            got = list(values) if isinstance(values, Mapping) else f"a {type(values).__name__}"
            wanted = list(self.blocks)
            raise ShapeError(f"{what} must be a dict with the keys {wanted}, but got {got}.")
        z = np.empty((*batch, len(self.names)))
        for name, (parameter, _, allowed) in self.blocks.items():
            value, shape = np.asarray(values[name]), (*batch, *parameter.shape)
            if value.shape != shape:
                raise ShapeError(
                    f"{what} has shape {value.shape} for {name}, but should have shape {shape}."
                )
            flat = value.reshape(*batch, -1)
            z[..., allowed] = flat if parameter.fixed is None else flat[..., parameter.varying]
        return z
