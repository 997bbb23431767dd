"""A model: a log density that works on batches, seen on a scale where every point is allowed."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array
from varinf.constraints import Constraint, Real
from varinf.errors import ShapeError
from varinf.model.batches import affordable_batch, require_batched, require_shape
from varinf.model.parameters import Parameters


class Model:
    """The log joint density log p(x, z), as a function of the unknowns z.

    With `dim`, the functions take an array `(n, dim)` of real numbers. With `parameters`, they
    take one keyword argument for each, `(n,)` for a scalar and `(n, size)` for a vector, already
    constrained, and a gradient is a dict of the same shapes. The model adds the Jacobian.

    Args:
        log_density: Returns `(n,)`. Constants may be dropped, which shifts the ELBO.
        dim: The number of unknowns, when none is constrained.
        gradient: The gradient of `log_density`. Without it or `value_and_gradient`, autograd
            supplies it, and `log_density` must be written with `autograd.numpy`.
        parameters: Each parameter's constraint, as in `{"mu": Real(), "tau": Positive()}`.
        names: A label for each of the `dim` unknowns.
        value_and_gradient: Returns the pair, for a model in which the two share their work.

    Attributes:
        dim: The number of free numbers u.
        names: A label for each column of the constrained values, such as `theta[0]`.
    """

    def __init__(
        self,
        log_density: Callable[..., Any],
        dim: int | None = None,
        gradient: Callable[..., Any] | None = None,
        *,
        parameters: Mapping[str, Constraint] | None = None,
        names: Sequence[str] | None = None,
        value_and_gradient: Callable[..., Any] | None = None,
    ) -> None:
        if not callable(log_density):
            raise TypeError(f"log_density must be a function, but is {log_density!r}.")
        for function in (gradient, value_and_gradient):
            if function is not None and not callable(function):
                raise TypeError(f"A gradient must be a function, but is {function!r}.")
        self._named = parameters is not None
        if parameters is None:
            dim = len(names) if dim is None and names is not None else dim
            if not isinstance(dim, int | np.integer) or dim < 1:
                raise ValueError(f"Give parameters, or a whole dim of at least 1; dim is {dim!r}.")
            parameters = {"z": Real(int(dim))}
        self.parameters = Parameters(parameters)
        self.dim = self.parameters.dim
        if dim not in (None, self.dim):
            raise ValueError(f"dim is {dim}, but the parameters have {self.dim} free numbers.")
        self.names = list(self.parameters.names if names is None else names)
        if not len(self.names) == len(set(self.names)) == len(self.parameters.names):
            raise ValueError(f"Give {len(self.parameters.names)} different names, not {names!r}.")
        self._log_density, self._gradient, self._both = log_density, gradient, value_and_gradient
        self._batch_sizes: dict[str, int] = {}

    def __repr__(self) -> str:
        return f"Model({', '.join(f'{b.name}: {b.constraint}' for b in self.parameters.blocks)})"

    @cached_property
    def free_names(self) -> list[str]:
        """For each of the `dim` free numbers, the name of the value that it chiefly sets."""
        blocks = self.parameters.blocks
        return [name for b in blocks for name in self.names[b.allowed][: b.constraint.dim]]

    @property
    def batch_size(self) -> int:
        """How many points go into one call. It is 8 for a model that takes much memory, or that
        has not been used yet, and up to 1,024 for a light one."""
        return min(self._batch_sizes.values(), default=8)

    def constrain(self, u: Array) -> Array:
        """The allowed values for free numbers: `(n, dim) → (n, len(names))`."""
        return self.parameters.constrain(self._points(u))

    def by_name(self, z: Array) -> dict[str, Array]:
        """Constrained draws `(..., len(names))` as one array for each parameter."""
        if self.names == self.parameters.names:
            return self.parameters.split(z)
        return {name: z[..., column] for column, name in enumerate(self.names)}

    def free_point(self, start: ArrayLike | Mapping[str, ArrayLike]) -> Array:
        """One point `(dim,)`, from free numbers or from a dict of constrained values."""
        if isinstance(start, Mapping):
            layout = self.parameters
            if self.names != layout.names and start.keys() != {b.name for b in layout.blocks}:
                layout = Parameters(dict.fromkeys(self.names, Real()))  # one number for each label
            with np.errstate(all="ignore"):
                point = self.parameters.unconstrain(layout.join(start, (), "start")[None])
        else:
            point = np.atleast_1d(np.asarray(start, dtype=float))[None]
        if point.shape != (1, self.dim):
            raise ShapeError(f"start has shape {point.shape[1:]}, but needs shape ({self.dim},).")
        if not np.isfinite(point).all():
            raise ValueError(f"start must be finite and obey the constraints, but is {start!r}.")
        return point[0]

    def log_density(self, u: Array) -> Array:
        """The log density of the free numbers, Jacobian included: `(n, dim) → (n,)`."""
        return self._in_batches(self._value, u)[0]

    def gradient(self, u: Array) -> Array:
        """The gradient of `log_density`: `(n, dim) → (n, dim)`."""
        return self._in_batches(self._slope, u)[0]

    def value_and_gradient(self, u: Array) -> tuple[Array, Array]:
        """Both at once: `(n, dim) → (n,), (n, dim)`."""
        values, gradients = self._in_batches(self._value_and_slope, u)
        return values, gradients

    def _points(self, u: Array) -> Array:
        u = np.asarray(u, dtype=float)
        if u.ndim != 2 or u.shape[1] != self.dim or not len(u):
            raise ShapeError(f"The model takes points of shape (n, {self.dim}), not {u.shape}.")
        return u

    def _in_batches(self, evaluate: Callable[[Array], list[Array]], u: Array) -> list[Array]:
        u = self._points(u)
        # Searches visit absurd points, where overflow is expected. They look at the values.
        with np.errstate(all="ignore"):
            size = self._batch_sizes.get(evaluate.__name__) or self._first_use(evaluate, u[0])
            if len(u) <= size:
                return evaluate(u)
            parts = [evaluate(u[start : start + size]) for start in range(0, len(u), size)]
        return [np.concatenate(part) for part in zip(*parts, strict=True)]

    def _first_use(self, evaluate: Callable[[Array], list[Array]], point: Array) -> int:
        require_batched(lambda u: self._value(u)[0], point, "The log density")
        if evaluate != self._value:
            require_batched(lambda u: evaluate(u)[-1], point, "The gradient")
        self._batch_sizes[evaluate.__name__] = affordable_batch(evaluate, point)
        return self._batch_sizes[evaluate.__name__]

    def _call(self, function: Callable[..., Any], z: Array) -> Any:
        return function(**self.parameters.split(z)) if self._named else function(z)

    def _allowed(self, u: Array) -> Array:
        # A copy, since the caller's points must survive a function that works in place.
        return self.parameters.constrain(u) if self._named else u.copy()

    def _free_value(self, u: Array, values: object) -> Array:
        checked = require_shape(values, (len(u),), "The log density")
        return checked + self.parameters.log_jacobian(u) if self._named else checked

    def _free_slope(self, u: Array, z: Array, slopes: Any) -> Array:
        if not self._named:
            return require_shape(slopes, u.shape, "The gradient")
        joined = self.parameters.join(slopes, (len(u),), "The gradient")
        return self.parameters.pull_back(u, z, joined)

    def _value(self, u: Array) -> list[Array]:
        return [self._free_value(u, self._call(self._log_density, self._allowed(u)))]

    def _slope(self, u: Array) -> list[Array]:
        if self._gradient is None:
            return self._value_and_slope(u)[1:]
        z = self._allowed(u)
        return [self._free_slope(u, z, self._call(self._gradient, z))]

    def _value_and_slope(self, u: Array) -> list[Array]:
        z = self._allowed(u)
        if self._both is not None:
            values, slopes = self._call(self._both, z)
        elif self._gradient is not None:
            values, slopes = self._call(self._log_density, z.copy()), self._call(self._gradient, z)
        else:
            from varinf.model.autodiff import differentiate

            if self._named:
                named = self.parameters.split(z)
                values, slopes = differentiate(lambda each: self._log_density(**each), named)
            else:
                values, slopes = differentiate(self._log_density, z)
        return [self._free_value(u, values), self._free_slope(u, z, slopes)]


def require_model(model: object) -> None:
    """Raise a `TypeError` that says how to make a `Model`, unless this is one."""
    if not isinstance(model, Model):
        raise TypeError(f"Expected Model(log_density, dim=...), but got {model!r}.")
