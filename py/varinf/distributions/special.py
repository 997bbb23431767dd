"""Special functions that autograd can follow.

SciPy is a download of megabytes in the browser. It is imported only when one of its functions has
to be differentiated, and the standard library serves for constants.
"""

import math
from collections.abc import Callable
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd.extend import defvjp, primitive
from autograd.tracer import isbox

from varinf import densities
from varinf.arrays import Array

LOG_ROOT_2PI = math.log(2 * math.pi) / 2


def _elementwise(function: Callable[..., Array]) -> Any:
    function.elementwise = True  # type: ignore[attr-defined]  # A recording lifts these directly.
    return primitive(function)


def _from_scipy(name: str) -> Any:
    def call(x: Array) -> Array:
        from scipy import special

        return getattr(special, name)(x)

    return _elementwise(call)


_gammaln, _digamma, _log_ndtr = map(_from_scipy, ("gammaln", "digamma", "log_ndtr"))
defvjp(_gammaln, lambda _, x: lambda g: g * _digamma(x))
defvjp(_digamma)
defvjp(_log_ndtr, lambda ans, x: lambda g: g * anp.exp(-(x**2) / 2 - LOG_ROOT_2PI - ans))


def _each(function: Callable[[float], float], x: Array) -> Array:
    values, where = np.unique(x, return_inverse=True)
    return np.array(list(map(function, values.tolist())))[where].reshape(np.shape(x))[()]


def gammaln(x: Any) -> Any:
    """log Γ(x), for x above 0."""
    if isbox(x):
        return _gammaln(x)
    return _each(lambda a: math.lgamma(a) if 0 < a < 1e300 else math.inf, x)


def ndtr(x: Array) -> Array:
    """The standard normal's cumulative probability, for constants."""
    return _each(lambda a: math.erfc(-a / math.sqrt(2)) / 2, x)


def log_ndtr(x: Any) -> Any:
    """Its logarithm, which holds far into the tail."""
    return _log_ndtr(x) if isbox(x) or np.min(x) < -30 else np.log(ndtr(x))


def log_beta(a: Any, b: Any) -> Any:
    return gammaln(a) + gammaln(b) - gammaln(a + b)


@_elementwise
def softplus(x: Array) -> Array:
    """log(1 + exp x). NumPy's `logaddexp` takes several times as long."""
    rest = np.copysign(x, -1, out=np.empty_like(x, float))
    np.log1p(np.exp(rest, out=rest), out=rest)
    return np.add(rest, np.maximum(x, 0), out=rest)[()]


defvjp(softplus, lambda ans, x: lambda g: g * anp.exp(x - ans))


def xlogy(x: Any, y: Any) -> Any:
    """x log y, which is 0 where both are 0."""
    if isbox(x) or (x == 0).any():
        y = y + anp.logical_and(x == 0, y == 0)
    return x * anp.log(y)


def _logsumexp(values: Array, axis: Any = None, keepdims: bool = False) -> Array:
    return densities.logsumexp(values, axis, keepdims)


_logsumexp.reduction = True  # type: ignore[attr-defined]
_reduced = primitive(_logsumexp)
defvjp(_reduced, lambda ans, values, *_: lambda g: g * anp.exp(values - ans))


def logsumexp(values: Any, axis: int) -> Any:
    """log Σ exp(values) along one axis, which stays with length 1."""
    return _reduced(values, axis, True)
