"""Importance weights correct draws from q towards p, and their tail says whether that can work.

The weight of a draw z from q is w = p(x, z) / q(z). Where q is too thin, a few draws get huge
weights. A generalised Pareto distribution fitted to the largest weights measures this by its shape
k: the weights have about 1/k finite moments. The method is from "Pareto smoothed importance
sampling", by Vehtari, Simpson, Gelman, Yao and Gabry.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array

FEWEST_DRAWS = 21  # The largest fifth of them must hold five weights.
EVEN = 0.9  # Weights that are worth this share of their number count as nearly constant.
LEVEL = 1e-4  # Largest weights that are this close to each other, relatively, count as equal.


def pareto_k(log_weights: ArrayLike) -> float:
    """How heavy the tail of the importance weights is. Compare it with `pareto_threshold`.

    Args:
        log_weights: log p(x, z) − log q(z) for S independent draws from q, shape `(S,)`. An added
            constant changes nothing, and −∞ stands for a weight of zero.

    Returns:
        The Pareto shape k. It is −∞ if the largest weights are all equal, as when q is exact,
        since then there is no tail. It is +∞ if fewer than five weights stand above the rest.

    Raises:
        ValueError: If there are fewer than 21 weights, or one is NaN or +∞.
    """
    return smooth(_checked(log_weights))[1]


def pareto_threshold(draws: int) -> float:
    """The largest Pareto k at which `draws` weights give usable estimates."""
    if draws < 2:
        raise ValueError(f"The threshold needs at least 2 draws, but got {draws}.")
    return min(1 - 1 / math.log10(draws), 0.7)


def smoothed_weights(log_weights: ArrayLike) -> Array:
    """Weights that sum to 1, the largest of them replaced by quantiles of the fitted tail.

    Args:
        log_weights: As for `pareto_k`, shape `(S,)`.

    Returns:
        Shape `(S,)`, so that `weights @ f(draws)` estimates the posterior mean of f.
    """
    weights, _ = smooth(_checked(log_weights))
    if not weights.any():
        raise ValueError("Every log weight is −∞: no draw from q is possible under the model.")
    return weights / weights.sum()


def effective_draws(log_weights: Array) -> float:
    """(Σw)² / Σw²: how many independent draws from p the weighted ones are worth."""
    if not log_weights.max() > -np.inf:
        return 0.0
    weights = np.exp(log_weights - log_weights.max())
    return float(weights.sum() ** 2 / (weights @ weights))


def _checked(log_weights: ArrayLike) -> Array:
    values = np.asarray(log_weights, dtype=float)
    if values.ndim != 1:
        raise ValueError(f"log_weights should have shape (S,), but has shape {values.shape}.")
    if len(values) < FEWEST_DRAWS:
        raise ValueError(
            f"Fitting a tail takes at least {FEWEST_DRAWS} log weights, but got {len(values)}."
        )
    if bad := np.count_nonzero(~(values < np.inf)):
        raise ValueError(f"{bad} of the {len(values)} log weights are NaN or +∞.")
    return values


def smooth(log_weights: Array) -> tuple[Array, float]:
    """The smoothed weights, relative to the largest raw one, and k."""
    count = len(log_weights)
    if log_weights.max() == -np.inf:
        return np.zeros(count), math.inf
    weights = np.exp(log_weights - log_weights.max())
    order = np.argsort(log_weights)
    tail_length = math.ceil(min(count / 5, 3 * math.sqrt(count)))
    cutoff = max(weights[order[-tail_length - 1]], np.finfo(float).tiny)
    if cutoff > 1 - LEVEL:
        # k has no unit, so without this it would report on the shape of the rounding errors.
        return weights, -math.inf
    tail = order[weights[order] > cutoff]
    if len(tail) < 5:
        return weights, math.inf

    with np.errstate(all="ignore"):
        k, scale = _fit_pareto(weights[tail] - cutoff)
        levels = (np.arange(len(tail)) + 0.5) / len(tail)
        quantiles = scale * np.expm1(-k * np.log1p(-levels)) / k
    if not math.isfinite(k):  # The weights span more than floating point can hold.
        return weights, math.inf
    weights[tail] = np.minimum(cutoff + quantiles, 1.0)
    return weights, k


def _fit_pareto(excess: Array) -> tuple[float, float]:
    """Shape and scale for sorted positive values, by Zhang and Stephens's posterior mean."""
    count = len(excess)
    points = 30 + math.isqrt(count)
    quartile = excess[int(count / 4 + 0.5) - 1]
    # Given b = −k / scale the best k has a closed form, so only b needs a grid.
    grid = 1 / excess[-1] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartile)
    grid = grid[grid != 0]  # Tied weights can put a point at 0, where b / k is 0 / 0.
    shapes = np.log1p(-grid[:, None] * excess).mean(axis=1)
    log_likelihood = count * (np.log(-grid / shapes) - shapes - 1)
    b = np.average(grid, weights=np.exp(log_likelihood - log_likelihood.max()))
    k = np.log1p(-b * excess).mean()
    # A prior worth ten weights, centred on 0.5, steadies k when the tail is short.
    return float((count * k + 10 * 0.5) / (count + 10)), float(-k / b)
