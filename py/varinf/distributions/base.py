"""What every distribution can do, and the flat prior."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any, ClassVar, Self

import autograd.numpy as anp
import numpy as np
from autograd.tracer import isbox

from varinf.arrays import Array
from varinf.distributions.constraints import Bounded, Shape, Support, real
from varinf.errors import ModelError, ShapeError


def numbers(value: Any) -> Any:
    """An array of floats, from one, from a list or a pandas column, or from traced values."""
    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise ModelError(
            "An array has masked entries. Leave those out, as in y[~y.mask] and x[~y.mask]."
        )
    if isinstance(value, list | tuple):
        value = anp.array(value)
    return value if isbox(value) else np.asarray(value, dtype=float)[()]


def as_shape(shape: Sequence[int] | int) -> Shape:
    return tuple(map(int, np.atleast_1d(shape)))


class Distribution:
    """A subclass names its `arguments` and `support`, and writes `_log_prob` and `_draw`.

    Attributes:
        arguments: The values that each argument may take.
        batch_shape: Of the independent values that it stands for.
        event_shape: Of one value.
    """

    arguments: ClassVar[dict[str, Support]] = {}
    support: Support = real
    event_shape: Shape = ()

    def __init__(self, **given: Any) -> None:
        self.given = {name: numbers(value) for name, value in given.items() if value is not None}
        vars(self).update(given | self.given)
        shapes = {}
        for name, value in self.given.items():
            if (outer := value.ndim - self.arguments[name].event_dim) < 0:
                raise ShapeError(f"{self}'s {name} has too few axes: its shape is {value.shape}.")
            shapes[name] = value.shape[:outer]
        self.batch_shape = self._together(shapes)

    def __repr__(self) -> str:
        return type(self).__name__

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{self} has no attribute {name!r}")

    def _together(self, shapes: dict[str, Shape]) -> Shape:
        try:
            return np.broadcast_shapes(*shapes.values()) if any(shapes.values()) else ()
        except ValueError:
            listed = " and ".join(f"{name} {shape}" for name, shape in shapes.items())
            raise ShapeError(f"In {self}, the shapes of {listed} do not go together.") from None

    def shape(self, sample_shape: Sequence[int] = ()) -> Shape:
        """The shape of a draw."""
        return (*sample_shape, *self.batch_shape, *self.event_shape)

    def expand(self, batch_shape: Sequence[int]) -> Self:
        """Independent copies, to fill this shape."""
        wider, shape = copy(self), as_shape(batch_shape)
        if self._together({"its arguments": self.batch_shape, "expand": shape}) != shape:
            raise ShapeError(f"{self} of shape {self.batch_shape} cannot expand to {shape}.")
        wider.batch_shape = shape
        return wider

    def to_event(self, reinterpreted_batch_ndims: int | None = None) -> "Independent":
        """The same, with this many of the last batch axes as part of one value. By default, all."""
        count = reinterpreted_batch_ndims
        return Independent(self, len(self.batch_shape) if count is None else count)

    def log_prob(self, value: Any) -> Any:
        """The log density or probability of each value. It is −∞ outside the support."""
        value = numbers(value)
        outer = value.shape[: value.ndim - len(self.event_shape)]
        shape = self._together({"its arguments": self.batch_shape, "the value": outer})
        inside = self.inside(value)
        if inside is not None and isinstance(self.support, Bounded) and not self.event_shape:
            # The gradient would be NaN at a value outside, even where its density is not used.
            middle = self.support.constrain(np.zeros(shape), shape)[0]
            value = anp.where(inside, value, self.support.low if self.support.discrete else middle)
        with np.errstate(divide="ignore", invalid="ignore"):
            each = self._log_prob(value)
        each = each if anp.shape(each) == shape else each + np.zeros(shape)
        return each if inside is None else anp.where(inside, each, -np.inf)

    def inside(self, value: Any) -> Any:
        """Whether each value is in the support, or `None` if all are, whatever the parameters."""
        inside = self.support.contains(value)
        if not isbox(inside) and inside.all():
            return None
        extra = len(self.event_shape) - self.support.event_dim
        return anp.all(inside, axis=tuple(range(-extra, 0))) if extra > 0 else inside

    def total(self, value: Any) -> Any:
        """The sum of `log_prob` over a value of the full shape that is in the support."""
        each, count = self._log_prob(value), value.size // max(math.prod(self.event_shape), 1)
        return anp.sum(each) * (count // max(anp.size(each), 1))

    def sample(
        self, key: np.random.Generator | int | None = None, sample_shape: Sequence[int] = ()
    ) -> Array:
        """Draws of shape `sample_shape + batch_shape + event_shape`, from a seed or a generator."""
        shape = (*as_shape(sample_shape), *self.batch_shape)
        return np.asarray(self._draw(np.random.default_rng(key), shape))[()]

    def _log_prob(self, value: Any) -> Any:
        raise NotImplementedError

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        raise NotImplementedError


class Independent(Distribution):
    """What `to_event` gives. It has the arguments of the distribution that it wraps."""

    def __init__(self, base_dist: Distribution, reinterpreted_batch_ndims: int) -> None:
        if not (outer := len(base_dist.batch_shape) - reinterpreted_batch_ndims) >= 0:
            raise ShapeError(f"{base_dist} of shape {base_dist.batch_shape} has too few axes.")
        vars(self).update(vars(base_dist), support=base_dist.support, arguments=base_dist.arguments)
        self.base_dist, self.joined = base_dist, base_dist.batch_shape[outer:]
        self.batch_shape = base_dist.batch_shape[:outer]
        self.event_shape = self.joined + base_dist.event_shape

    def __repr__(self) -> str:
        return repr(self.base_dist)

    def total(self, value: Any) -> Any:
        return self.base_dist.total(value)

    def _log_prob(self, value: Any) -> Any:
        return anp.sum(self.base_dist.log_prob(value), axis=tuple(range(-len(self.joined), 0)))

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return self.base_dist._draw(rng, shape + self.joined)


def one_of(owner: str, **choices: Any) -> None:
    """Raise unless exactly one of these arguments is given."""
    if sum(value is not None for value in choices.values()) != 1:
        raise ModelError(f"{owner} needs exactly one of {', '.join(choices)}.")


class ImproperUniform(Distribution):
    """A flat prior on any of `distributions.constraints`. Add other terms to it with `factor`."""

    def __init__(
        self, support: Support, batch_shape: Sequence[int] = (), event_shape: Sequence[int] = ()
    ) -> None:
        if not isinstance(support, Support):
            raise ModelError(
                f"ImproperUniform needs one of distributions.constraints, but got {support!r}."
            )
        super().__init__()
        self.support = support
        self.batch_shape, self.event_shape = as_shape(batch_shape), as_shape(event_shape)
        if len(self.event_shape) < support.event_dim:
            raise ShapeError(
                f"A value that is {support.description} needs an event_shape, "
                f"such as {(3,) * support.event_dim}."
            )

    def _log_prob(self, value: Any) -> Any:
        return np.float64(0)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        raise ModelError("Nothing can be drawn from a flat prior. Give it a proper one.")
