"""Continuous distributions that end on one side or on both."""

import math
from statistics import NormalDist
from typing import Any, ClassVar

import autograd.numpy as anp
import numpy as np

from varinf.distributions.base import Distribution
from varinf.distributions.constraints import (
    Bounded,
    Shape,
    Support,
    nonnegative,
    positive,
    real,
    unit_interval,
)
from varinf.distributions.location_scale import Cauchy, LocationScale, Normal
from varinf.distributions.special import gammaln, log_beta, log_ndtr, ndtr, xlogy


class _Half(Distribution):
    arguments: ClassVar[dict[str, Support]] = {"scale": positive}
    support = nonnegative
    whole: ClassVar[type[LocationScale]]

    def __init__(self, scale: Any = 1.0) -> None:
        super().__init__(scale=scale)

    def _log_prob(self, value: Any) -> Any:
        return self.whole(0.0, self.scale)._log_prob(value) + math.log(2)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return np.abs(self.whole(0.0, self.scale)._draw(rng, shape))


class HalfNormal(_Half):
    """The size of a Normal(0, `scale`) draw."""

    whole = Normal


class HalfCauchy(_Half):
    """The size of a Cauchy(0, `scale`) draw."""

    whole = Cauchy


class LogNormal(LocationScale):
    """Its logarithm is Normal(`loc`, `scale`)."""

    support = positive

    def _log_prob(self, value: Any) -> Any:
        log_value = anp.log(value)
        return Normal(self.loc, self.scale)._log_prob(log_value) - log_value

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.lognormal(self.loc, self.scale, shape)


class Exponential(Distribution):
    """With mean 1 / `rate`."""

    arguments: ClassVar[dict[str, Support]] = {"rate": positive}
    support = nonnegative

    def __init__(self, rate: Any = 1.0) -> None:
        super().__init__(rate=rate)

    def _log_prob(self, value: Any) -> Any:
        return anp.log(self.rate) - self.rate * value

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.standard_exponential(shape) / self.rate


class Gamma(Distribution):
    """With shape `concentration`, and mean `concentration` / `rate`."""

    arguments: ClassVar[dict[str, Support]] = {"concentration": positive, "rate": positive}
    support = positive

    def __init__(self, concentration: Any, rate: Any = 1.0) -> None:
        super().__init__(concentration=concentration, rate=rate)

    def _log_prob(self, value: Any) -> Any:
        a, b = self.concentration, self.rate
        return (a - 1) * anp.log(value) - b * value + (a * anp.log(b) - gammaln(a))

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.standard_gamma(self.concentration, shape) / self.rate


class InverseGamma(Gamma):
    """Its reciprocal is Gamma(`concentration`, `rate`)."""

    def _log_prob(self, value: Any) -> Any:
        return super()._log_prob(1 / value) - 2 * anp.log(value)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return 1 / np.asarray(super()._draw(rng, shape))


class Beta(Distribution):
    """Between 0 and 1, with mean `concentration1` over the sum of the two."""

    arguments: ClassVar[dict[str, Support]] = {
        "concentration1": positive,
        "concentration0": positive,
    }
    support = unit_interval

    def __init__(self, concentration1: Any, concentration0: Any) -> None:
        super().__init__(concentration1=concentration1, concentration0=concentration0)

    def _log_prob(self, value: Any) -> Any:
        a, b = self.concentration1, self.concentration0
        return xlogy(a - 1, value) + xlogy(b - 1, 1 - value) - log_beta(a, b)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.beta(self.concentration1, self.concentration0, shape)


class Uniform(Distribution):
    """Flat between `low` and `high`."""

    arguments: ClassVar[dict[str, Support]] = {"low": real, "high": real}

    def __init__(self, low: Any = 0.0, high: Any = 1.0) -> None:
        super().__init__(low=low, high=high)
        self.support = Bounded(self.low, self.high)

    def _log_prob(self, value: Any) -> Any:
        return -anp.log(self.high - self.low)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return rng.uniform(self.low, self.high, shape)


class TruncatedNormal(Distribution):
    """Normal(`loc`, `scale`), kept between `low` and `high`. Either bound may be left out."""

    arguments: ClassVar[dict[str, Support]] = {
        **Normal.arguments,
        "low": real,
        "high": real,
    }
    support: Bounded

    def __init__(
        self, loc: Any = 0.0, scale: Any = 1.0, *, low: Any = None, high: Any = None
    ) -> None:
        ends = Bounded(low, high)
        super().__init__(loc=loc, scale=scale, low=ends.low, high=ends.high)
        self.support = Bounded(self.low, self.high)

    def _ends(self) -> tuple[Any, Any, Any]:
        """Standardised bounds, mirrored by a sign into the lower tail, where digits are kept."""
        low, high = (b if b is None else (b - self.loc) / self.scale for b in (self.low, self.high))
        if low is None or high is None:
            return (None, high, 1.0) if low is None else (None, -low, -1.0)
        sign = 1.0 - 2.0 * (low + high > 0)
        return anp.minimum(sign * low, sign * high), anp.maximum(sign * low, sign * high), sign

    def _log_prob(self, value: Any) -> Any:
        low, high, _ = self._ends()
        log_mass = 0.0 if high is None else log_ndtr(high)
        if low is not None:
            log_mass = log_mass + anp.log(-anp.expm1(log_ndtr(low) - log_mass))
        return Normal(self.loc, self.scale)._log_prob(value) - log_mass

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        low, high, sign = self._ends()
        levels = rng.uniform(
            0 if low is None else ndtr(low), 1 if high is None else ndtr(high), shape
        )
        if np.min(levels) > 0:
            return self.loc + self.scale * sign * np.vectorize(NormalDist().inv_cdf)(levels)
        from scipy.stats import truncnorm  # Beyond 38 sds, the levels themselves underflow.

        low, high = -np.inf if low is None else low, np.inf if high is None else high
        return self.loc + self.scale * sign * truncnorm.rvs(low, high, size=shape, random_state=rng)
