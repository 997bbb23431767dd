"""The logistic and Poisson likelihoods, which share one form: log p(y | η) = yη − A(η) + c(y).

Here η = xθ is a row's linear predictor. A′(η) is the mean of y and A″(η) its variance, so the
gradient in θ is Σ (y − A′) x and the curvature is Σ A″ x xᵀ.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from varinf.arrays import Array
from varinf.fixed_draws import Survey
from varinf.search.newton import POWER, approach
from varinf.search.side_by_side import together
from varinf.search.start import first_survey

BLOCK = 4096
"""Rows are taken this many at a time, so the working memory does not grow with their number."""


def cumulant(family: str, eta: Array) -> tuple[Array, Array]:
    """A(η) and the mean A′(η), element by element, for "logistic" or "poisson"."""
    if family == "poisson":
        rate = np.exp(eta)
        return rate, rate
    # Beyond η = 40, log(1 + exp η) is η to the last bit, and the odds need grow no further.
    odds = np.exp(np.minimum(eta, 40.0))
    total = odds + 1
    return np.maximum(np.log(total), eta), odds / total


def log_constant(family: str, y: Array) -> float:
    """Σ c(y), which makes the ELBO a bound on the real log evidence."""
    if family != "poisson":
        return 0.0
    values, counts = np.unique(y, return_counts=True)
    return -float(counts @ np.array([math.lgamma(value + 1) for value in values]))


def log_likelihood(family: str, x: Array, y: Array, theta: Array) -> tuple[Array, Array]:
    """Σ yη − A(η), `(n,)`, and its gradient `(n, D)`, for x `(N, D)`, y `(N,)` and θ `(n, D)`."""
    value, gradient = np.zeros(len(theta)), np.zeros(theta.shape)
    for start in range(0, len(y), BLOCK):
        rows, outcomes = x[start : start + BLOCK], y[start : start + BLOCK]
        eta = theta @ rows.T
        a, mean = cumulant(family, eta)
        value += eta @ outcomes - a.sum(axis=1)
        gradient += (outcomes - mean) @ rows
    return value, gradient


def curvature(family: str, x: Array, theta: Array) -> Array:
    """Σ A″ x xᵀ, `(D, D)`, at one θ `(D,)`."""
    total = np.zeros((len(theta), len(theta)))
    for start in range(0, len(x), BLOCK):
        rows = x[start : start + BLOCK]
        _, mean = cumulant(family, rows @ theta)
        total += rows.T * (mean if family == "poisson" else mean * (1 - mean)) @ rows
    return total


def triangle(parts: Sequence[Array], centre: Array) -> Array:
    """R of the QR decomposition of the parts `(N, ...)` side by side, less `centre`."""
    r = np.zeros((0, len(centre)))
    for start in range(0, len(parts[0]), BLOCK):
        rows = np.hstack([part[start : start + BLOCK] for part in parts]) - centre
        r = np.asarray(np.linalg.qr(np.vstack([r, rows]), mode="r"))
    return r


def peak(
    family: str,
    x: Array,
    y: Array,
    prior_mean: Array,
    prior_precision: Array,
    is_done: Callable[[Survey], bool] = lambda _: False,
    tolerance: float = 1e-3,
) -> Array:
    """The top of the log posterior, `(D,)`, to within `tolerance` nats."""

    def expansion(points: Array) -> tuple[Array, Array]:
        # The exact curvature costs one pass over the rows, where each draw would cost its own.
        theta = points.mean(axis=0)
        (value,), (slope,) = log_likelihood(family, x, y, theta[None])
        prior_slope = prior_precision * (prior_mean - theta)
        bend = (points - theta) @ (curvature(family, x, theta) + np.diag(prior_precision))
        height = value + prior_slope @ (theta - prior_mean) / 2
        values = height - np.vecdot(bend, points - theta) / 2
        return POWER * values, POWER * (slope + prior_slope - bend)

    size = len(prior_mean)
    noise = math.sqrt(size) * np.vstack([np.eye(size), -np.eye(size)])
    with np.errstate(all="ignore"):  # A step that overflows is refused.
        [first] = together([first_survey(prior_mean, noise, full=True)], expansion)
        return approach(expansion, first, POWER * tolerance, is_done).q.mean
