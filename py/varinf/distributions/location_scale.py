"""Distributions on the whole line, each a standard shape that is shifted and stretched."""

import math
from typing import Any, ClassVar

import autograd.numpy as anp
import numpy as np

from varinf.distributions.base import Distribution
from varinf.distributions.constraints import Shape, Support, positive, real
from varinf.distributions.special import LOG_ROOT_2PI, gammaln


class LocationScale(Distribution):
    """A parameter's free number is `loc + scale * noise`. `infer` can move its centring."""

    arguments: ClassVar[dict[str, Support]] = {"loc": real, "scale": positive}

    def __init__(self, loc: Any = 0.0, scale: Any = 1.0) -> None:
        super().__init__(loc=loc, scale=scale)

    def _log_prob(self, value: Any) -> Any:
        return self._standard((value - self.loc) / self.scale) - anp.log(self.scale)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return self.loc + self.scale * self._noise(rng, shape)

    def _standard(self, x: Any) -> Any:
        raise NotImplementedError

    def _noise(self, rng: np.random.Generator, shape: Shape) -> Any:
        raise NotImplementedError


class Normal(LocationScale):
    """With mean `loc` and sd `scale`."""

    def _standard(self, x: Any) -> Any:
        return -0.5 * x**2 - LOG_ROOT_2PI

    def _noise(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.standard_normal(shape)

    def total(self, value: Any) -> Any:
        # The fewest passes over the rows, since most of a large model's time is spent here.
        gaps, scale = value - self.loc, self.scale
        if not value.ndim:
            return -0.5 * (gaps / scale) ** 2 - (anp.log(scale) + LOG_ROOT_2PI)
        gaps = anp.ravel(gaps / scale if scale.ndim else gaps)
        squares = anp.dot(gaps, gaps) / (1.0 if scale.ndim else scale**2)
        log_scales = anp.sum(anp.log(scale)) * (value.size // max(scale.size, 1))
        return -0.5 * squares - (log_scales + value.size * LOG_ROOT_2PI)


class Cauchy(LocationScale):
    """With median `loc`, and half of its mass within `scale` of that."""

    def _standard(self, x: Any) -> Any:
        return -math.log(math.pi) - anp.log1p(x**2)

    def _noise(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.standard_cauchy(shape)


class Laplace(LocationScale):
    """Two exponential tails of mean `scale`, back to back at `loc`."""

    def _standard(self, x: Any) -> Any:
        return -math.log(2) - anp.abs(x)

    def _noise(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.laplace(size=shape)


class StudentT(LocationScale):
    """With `df` degrees of freedom: the fewer, the heavier its tails."""

    arguments: ClassVar[dict[str, Support]] = {"df": positive, "loc": real, "scale": positive}

    def __init__(self, df: Any, loc: Any = 0.0, scale: Any = 1.0) -> None:
        Distribution.__init__(self, df=df, loc=loc, scale=scale)

    def _standard(self, x: Any) -> Any:
        df = self.df
        constant = gammaln((df + 1) / 2) - gammaln(df / 2) - anp.log(math.pi * df) / 2
        return constant - (df + 1) / 2 * anp.log1p(x**2 / df)

    def _noise(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.standard_t(self.df, shape)
