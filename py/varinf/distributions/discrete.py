"""Distributions of counts and categories. They are for observations: unknowns are continuous."""

from typing import Any, ClassVar

import autograd.numpy as anp
import numpy as np

from varinf.arrays import Array
from varinf.distributions.base import Distribution, one_of
from varinf.distributions.constraints import (
    Integers,
    Shape,
    Support,
    nonnegative,
    nonnegative_integer,
    ordered_vector,
    positive,
    real,
    real_vector,
    simplex,
    unit_interval,
)
from varinf.distributions.special import gammaln, logsumexp, softplus, xlogy


class Binomial(Distribution):
    """Successes in `total_count` tries, each with chance `probs` or with log odds `logits`."""

    arguments: ClassVar[dict[str, Support]] = {
        "total_count": nonnegative_integer,
        "probs": unit_interval,
        "logits": real,
    }

    def __init__(self, total_count: Any = 1, probs: Any = None, logits: Any = None) -> None:
        one_of(repr(self), probs=probs, logits=logits)
        super().__init__(total_count=total_count, probs=probs, logits=logits)
        self.support = Integers(0, self.total_count)

    def _log_prob(self, value: Any) -> Any:
        count, misses = self.total_count, self.total_count - value
        ways = gammaln(count + 1) - gammaln(value + 1) - gammaln(misses + 1)
        if self.logits is None:
            return xlogy(value, self.probs) + xlogy(misses, 1 - self.probs) + ways
        return value * self.logits - count * softplus(self.logits) + ways

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        chance = np.exp(-softplus(-self.logits)) if self.probs is None else self.probs
        return rng.binomial(self.total_count.astype(int), chance, shape)


class Bernoulli(Binomial):
    """1 with chance `probs` or with log odds `logits`, and otherwise 0."""

    def __init__(self, probs: Any = None, logits: Any = None) -> None:
        super().__init__(1, probs, logits)

    def _log_prob(self, value: Any) -> Any:
        if self.logits is None:
            return xlogy(value, self.probs) + xlogy(1 - value, 1 - self.probs)
        return -softplus((1 - 2 * value) * self.logits)

    def total(self, value: Any) -> Any:
        if self.logits is None:
            return super().total(value)
        return -anp.sum(softplus((1 - 2 * value) * self.logits))


class Poisson(Distribution):
    """A count with mean and variance `rate`."""

    arguments: ClassVar[dict[str, Support]] = {"rate": nonnegative}
    support = nonnegative_integer

    def __init__(self, rate: Any) -> None:
        super().__init__(rate=rate)

    def _log_prob(self, value: Any) -> Any:
        return xlogy(value, self.rate) - self.rate - gammaln(value + 1)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return _poisson(rng, np.broadcast_to(self.rate, shape))


class NegativeBinomial2(Distribution):
    """A count with this `mean`, and variance mean + mean² / `concentration`."""

    arguments: ClassVar[dict[str, Support]] = {"mean": positive, "concentration": positive}
    support = nonnegative_integer

    def __init__(self, mean: Any, concentration: Any) -> None:
        super().__init__(mean=mean, concentration=concentration)

    def _log_prob(self, value: Any) -> Any:
        a, ratio = self.concentration, self.mean / self.concentration
        if a.ndim == 0 and isinstance(value, np.ndarray):  # Few different counts fill many rows.
            counts, where = np.unique(value, return_inverse=True)
            rising = (gammaln(counts + a) - gammaln(a) - gammaln(counts + 1))[where]
        else:
            rising = gammaln(value + a) - gammaln(a) - gammaln(value + 1)
        return rising + value * anp.log(ratio) - (value + a) * anp.log1p(ratio)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        return _poisson(rng, rng.gamma(self.concentration, self.mean / self.concentration, shape))


def _poisson(rng: np.random.Generator, rate: Array) -> Array:
    """A vague prior gives rates beyond NumPy's integers. There a normal is as good."""
    huge = rate > 1e9
    counts = rng.poisson(np.where(huge, 0, rate))
    return (
        np.where(huge, np.round(rng.normal(rate, np.sqrt(rate))), counts)
        if np.any(huge)
        else counts
    )


def _picked(table: Any, index: Any) -> Any:
    """`table[..., index]`, entry by entry. An index that is out of range is moved into it."""
    count = table.shape[-1]
    rows = np.arange(table.size // count).reshape(table.shape[:-1])
    return anp.ravel(table)[rows * count + np.clip(np.nan_to_num(index), 0, count - 1).astype(int)]


class Categorical(Distribution):
    """One of 0 … K − 1. The last axis of `probs`, or of the unnormalised `logits`, has length K."""

    arguments: ClassVar[dict[str, Support]] = {"probs": simplex, "logits": real_vector}

    def __init__(self, probs: Any = None, logits: Any = None) -> None:
        one_of(repr(self), probs=probs, logits=logits)
        super().__init__(probs=probs, logits=logits)
        self.count = (self.logits if probs is None else self.probs).shape[-1]
        self.support = Integers(0, self.count - 1)

    @property
    def log_probs(self) -> Any:
        """The log probability of each category, along the last axis."""
        if self.probs is None:
            return self.logits - logsumexp(self.logits, -1)
        return anp.log(self.probs)

    def _log_prob(self, value: Any) -> Any:
        if self.probs is None:
            return _picked(self.log_probs, value)
        return anp.log(_picked(self.probs, value))

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        with np.errstate(divide="ignore"):
            below = np.cumsum(np.exp(self.log_probs), axis=-1)[..., :-1]
        return np.sum(below <= rng.random((*shape, 1)), axis=-1)


class OrderedLogistic(Distribution):
    """How many of the increasing `cutpoints` lie below `predictor` plus logistic noise."""

    arguments: ClassVar[dict[str, Support]] = {"predictor": real, "cutpoints": ordered_vector}

    def __init__(self, predictor: Any, cutpoints: Any) -> None:
        super().__init__(predictor=predictor, cutpoints=cutpoints)
        self.support = Integers(0, self.cutpoints.shape[-1])

    def _log_prob(self, value: Any) -> Any:
        # σ(b) − σ(a) = σ(b) σ(−a) (1 − exp(a − b)), which subtracts no two small numbers.
        cuts, has_lower, has_upper = self.cutpoints, value > 0, value < self.cutpoints.shape[-1]
        each = -softplus(_picked(cuts, value - 1) - self.predictor) * has_lower
        each = each - softplus(self.predictor - _picked(cuts, value)) * has_upper
        if cuts.shape[-1] == 1:
            return each
        log_gaps = anp.log(-anp.expm1(cuts[..., :-1] - cuts[..., 1:]))
        return each + _picked(log_gaps, value - 1) * (has_lower & has_upper)

    def _draw(self, rng: np.random.Generator, shape: Shape) -> Any:
        noisy = np.asarray(self.predictor + rng.logistic(size=shape))
        return np.sum(self.cutpoints < noisy[..., None], axis=-1)
