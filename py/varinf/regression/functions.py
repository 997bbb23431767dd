"""Regressions as a model function: six kinds of outcome, with intercepts and slopes that may vary.

The lab's script prints these functions for its reader to carry on from.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import autograd.numpy as np

from varinf import distributions as dist
from varinf.arrays import Array
from varinf.model.sites import deterministic, factor, sample


class Scales(NamedTuple):
    """The priors, in the data's own units.

    Attributes:
        level_mean: Of the linear predictor at the average row.
        level_sd: The same one's sd.
        slope_sd: For each column of x.
        noise_mean: Of the noise's scale.
        cutpoints: How many an ordinal outcome has.
    """

    level_mean: float
    level_sd: float
    slope_sd: Array
    noise_mean: float
    cutpoints: int = 0


class Grouping(NamedTuple):
    """Each row's group from 0 to `size` − 1, the `columns` of x whose slopes vary with it, and the
    prior means of the sds among groups, for the intercept and then each of those slopes."""

    name: str
    member: Array
    size: int
    columns: Sequence[int]
    sd_means: Array


def regression(
    outcome: Any, x: Array, scales: Scales, groupings: Sequence[Grouping] = (), y: Any = None
) -> None:
    """`outcome` is one of `OUTCOMES`, and x holds the predictors less their averages."""
    level, slopes = 0.0, np.zeros(0)
    if not scales.cutpoints:  # An ordinal outcome's cutpoints take the intercept's place.
        level = sample("level", dist.Normal(scales.level_mean, scales.level_sd))
    eta = level + np.zeros(len(x))
    if x.shape[1]:
        slopes = sample("slopes", dist.Normal(0, scales.slope_sd))
        eta = eta + x @ slopes
    for position, grouping in enumerate(groupings):
        # Centring one grouping on the overall line keeps the two from trading off.
        means = [level, *(slopes[j] for j in grouping.columns)]
        intercepts, *others = varying(grouping, [0.0] * len(means) if position else means)
        eta = eta + intercepts[grouping.member]
        for j, extra in zip(grouping.columns, others, strict=True):
            eta = eta + extra[grouping.member] * x[:, j]
    sample("y", outcome(eta, scales), obs=y)


def varying(grouping: Grouping, means: Sequence[Any]) -> list[Any]:
    """How far each group's coefficients are from `means`. They are correlated normals."""
    name, size = grouping.name, len(means)
    sds = sample(f"{name}_sds", dist.Exponential(1 / grouping.sd_means))
    root = sample(f"{name}_root", dist.LKJCholesky(size, 2)) if size > 1 else np.ones((1, 1))
    noises: list[Any] = []
    gaps = []
    for j, mean in enumerate(means):  # Each is normal, given those before it.
        centre = mean + sds[j] * sum(root[j, k] * noise for k, noise in enumerate(noises))
        spread = sds[j] * root[j, j]
        value = sample(f"{name}_{j}", dist.Normal(centre, spread).expand([grouping.size]))
        noises.append((value - centre) / spread)
        gaps.append(value - mean)
    return gaps


def linear(eta: Any, scales: Scales) -> dist.Distribution:
    sigma = sample("sigma", dist.Exponential(1 / scales.noise_mean))
    return dist.Normal(deterministic("expected", eta), sigma)


def student_t(eta: Any, scales: Scales) -> dist.Distribution:
    sigma = sample("sigma", dist.Exponential(1 / scales.noise_mean))
    return dist.StudentT(sample("df", dist.Gamma(2, 0.1)), deterministic("expected", eta), sigma)


def logistic(eta: Any, scales: Scales) -> dist.Distribution:
    deterministic("expected", (1 + np.tanh(eta / 2)) / 2)
    return dist.Bernoulli(logits=eta)


def ordinal(eta: Any, scales: Scales) -> dist.Distribution:
    ordered = dist.ImproperUniform(dist.constraints.ordered_vector, (), (scales.cutpoints,))
    cutpoints = sample("cutpoints", ordered)
    factor("cutpoints_prior", dist.Normal(0, 2 * scales.level_sd).log_prob(cutpoints))
    deterministic("expected", np.sum(1 + np.tanh((eta[:, None] - cutpoints) / 2), axis=1) / 2)
    return dist.OrderedLogistic(eta, cutpoints)


def poisson(eta: Any, scales: Scales) -> dist.Distribution:
    return dist.Poisson(deterministic("expected", np.exp(eta)))


def negative_binomial(eta: Any, scales: Scales) -> dist.Distribution:
    # The variance is mean + (extra × mean)². The floor keeps the arithmetic exact near Poisson.
    extra = sample("extra", dist.Exponential(1))
    return dist.NegativeBinomial2(deterministic("expected", np.exp(eta)), 1 / (extra**2 + 1e-6))


OUTCOMES = {
    "linear": linear,
    "student-t": student_t,
    "logistic": logistic,
    "ordinal": ordinal,
    "poisson": poisson,
    "negative-binomial": negative_binomial,
}
