"""Distributions of vectors and matrices."""

import math
from typing import Any, ClassVar

import autograd.numpy as anp
import numpy as np

from varinf.distributions.base import Distribution, numbers, one_of
from varinf.distributions.constraints import (
    Bounded,
    Shape,
    Support,
    corr_cholesky,
    lower_cholesky,
    positive,
    real_vector,
    simplex,
    symmetric,
)
from varinf.distributions.special import LOG_ROOT_2PI, gammaln, log_beta, xlogy
from varinf.errors import ShapeError

_positive_vector = Bounded(0.0, strict=True)
_positive_vector.event_dim = 1


def _diagonal(matrix: Any) -> Any:
    along = np.arange(matrix.shape[-1])
    return matrix[..., along, along]


class Dirichlet(Distribution):
    """Weights that sum to 1, with means in proportion to `concentration`."""

    arguments: ClassVar[dict[str, Support]] = {"concentration": _positive_vector}
    support = simplex

    def __init__(self, concentration: Any) -> None:
        super().__init__(concentration=concentration)
        self.event_shape = self.concentration.shape[-1:]

    def _log_prob(self, value: Any) -> Any:
        a = self.concentration
        constant = gammaln(anp.sum(a, axis=-1)) - anp.sum(gammaln(a), axis=-1)
        return anp.sum(xlogy(a - 1, value), axis=-1) + constant

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        # In logarithms, since under a small concentration every Gamma draw may underflow.
        a, shape = self.concentration, (*shape, *self.event_shape)
        logs = np.log(rng.standard_gamma(a + 1, shape)) - rng.standard_exponential(shape) / a
        weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
        return weights / weights.sum(axis=-1, keepdims=True)


class MultivariateNormal(Distribution):
    """With mean `loc`, and one of the covariance, its inverse, or its lower Cholesky factor."""

    arguments: ClassVar[dict[str, Support]] = {
        "loc": real_vector,
        "covariance_matrix": symmetric,
        "precision_matrix": symmetric,
        "scale_tril": lower_cholesky,
    }
    support = real_vector

    def __init__(
        self,
        loc: Any = 0.0,
        covariance_matrix: Any = None,
        precision_matrix: Any = None,
        scale_tril: Any = None,
    ) -> None:
        matrices = {
            "covariance_matrix": covariance_matrix,
            "precision_matrix": precision_matrix,
            "scale_tril": scale_tril,
        }
        one_of(repr(self), **matrices)
        loc = numbers(loc)
        super().__init__(loc=loc if loc.ndim else anp.reshape(loc, (1,)), **matrices)
        *_, matrix = self.given.values()
        self.event_shape = matrix.shape[-1:]
        if matrix.shape[-2] != matrix.shape[-1] or self.loc.shape[-1] not in (1, matrix.shape[-1]):
            raise ShapeError(
                f"{self} needs a square matrix as wide as loc, but their shapes are "
                f"{matrix.shape} and {self.loc.shape}."
            )

    def _whitening(self) -> Any:
        """A triangular W for which W (x − loc) is standard normal."""
        if self.precision_matrix is not None:
            return anp.swapaxes(anp.linalg.cholesky(self.precision_matrix), -1, -2)
        if self.scale_tril is not None:
            return anp.linalg.inv(self.scale_tril)
        return anp.linalg.inv(anp.linalg.cholesky(self.covariance_matrix))

    def _log_prob(self, value: Any) -> Any:
        whitening, gaps = self._whitening(), value - self.loc
        if whitening.ndim == 2:
            noise = gaps @ whitening.T
        else:
            noise = anp.sum(whitening * gaps[..., None, :], axis=-1)
        constant = anp.sum(anp.log(_diagonal(whitening)) - LOG_ROOT_2PI, axis=-1)
        return constant - anp.sum(noise**2, axis=-1) / 2

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        noise = rng.standard_normal((*shape, *self.event_shape, 1))
        return self.loc + (np.linalg.inv(self._whitening()) @ noise)[..., 0]


class LKJCholesky(Distribution):
    """The Cholesky factor L of a correlation matrix, whose density goes as its determinant to the
    power `concentration` − 1. With sds s, a `scale_tril` is `s[:, None] * L`."""

    arguments: ClassVar[dict[str, Support]] = {"concentration": positive}
    support = corr_cholesky

    def __init__(self, dimension: int, concentration: Any = 1.0) -> None:
        if not isinstance(dimension, int | np.integer) or dimension < 2:
            raise ShapeError(f"{self}'s dimension must be 2 or more, but is {dimension!r}.")
        super().__init__(concentration=concentration)
        self.event_shape = (int(dimension),) * 2

    def _column_shapes(self) -> Any:
        """The partial correlations are independent: Beta(a, a) on (−1, 1), with one a a column."""
        return self.concentration[..., None] + np.arange(self.event_shape[0] - 2, -1, -1) / 2

    def _log_prob(self, value: Any) -> Any:
        a, rows = self._column_shapes(), np.arange(self.event_shape[0] - 1, 0, -1)
        constant = anp.sum(rows * ((2 * a - 1) * math.log(2) + log_beta(a, a)), axis=-1)
        powers = rows - 3 + 2 * self.concentration[..., None]
        return anp.sum(powers * anp.log(_diagonal(value)[..., 1:]), axis=-1) - constant

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        _, columns = np.tril_indices(self.event_shape[0], -1)
        a = self._column_shapes()[..., columns]
        partial = np.clip(2 * rng.beta(a, a, (*shape, len(columns))) - 1, -1 + 1e-16, 1 - 1e-16)
        return corr_cholesky.constrain(np.arctanh(partial).ravel(), (*shape, *self.event_shape))[0]
