"""Finding a posterior that has no end along a curve, as when only a product ab matters.

A Gaussian cannot follow a bend, so its ELBO has a top even there. But hold one parameter far out
and fit the others: that ELBO is a lower bound on the log marginal density so far away.
"""

import math

import numpy as np

from varinf.arrays import Array
from varinf.fixed_draws import Survey, Target, balanced_noise, survey
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.search.newton import approach
from varinf.search.propriety import improper


def endless_ridge(model: Model, here: Survey, rng: np.random.Generator) -> str:
    """A message if a bent ridge still has mass to speak of a million sds away, or else ""."""
    if model.dim == 1 or not here.sees_correlation:
        return ""
    # A straight line leaves a bent ridge at both ends, and falls much faster than a parabola.
    steps = 30 * np.vstack([np.eye(model.dim), -np.eye(model.dim)])
    points = np.array([here.moved_mean(step) for step in steps])
    falls = (model.log_density(here.q.mean[None]) - model.log_density(points)).reshape(2, -1)
    bends = np.nan_to_num(falls.min(axis=0)) / (30**2 / 2)
    if bends.max() < 3:
        return ""
    along = np.abs(points[bends.argmax()] - here.q.mean) / here.q.sd
    noise = balanced_noise(max(16, 2 * model.dim), model.dim - 1, rng)
    for column in np.argsort(-along)[:2]:
        for sign in (1, -1):
            if (involved := _follow(model, here, column, sign, noise)) is not None:
                return improper(model, involved)
    return ""


def _follow(model: Model, fitted: Survey, column: int, sign: int, noise: Array) -> Array | None:
    """Which free numbers change on the way out along one of them, or `None` if the mass ends.

    The mass goes on if the marginal density times the distance stays about level.
    """
    q = first = Gaussian(np.delete(fitted.q.mean, column), np.delete(fitted.q.sd, column))
    for sds in (30, 1e3, 3e4, 1e6):
        distance = sds * fitted.q.sd[column]
        target = _held(model, column, fitted.q.mean[column] + sign * distance)
        here = survey(target, q, noise)
        if here.elbo > -math.inf:
            here = approach(target, here, tolerance=0.5)
        # By the last distance, even a Cauchy tail has fallen 14 nats.
        if here.elbo + math.log(distance) < fitted.elbo - 7:
            return None
        q = here.q
    moved = np.abs(q.mean - first.mean) > 10 * np.minimum(q.sd, first.sd)
    return np.insert(moved, column, True)


def _held(model: Model, column: int, value: float) -> Target:
    """The model as a function of the other free numbers, with one of them held at `value`."""

    def target(others: Array) -> tuple[Array, Array]:
        values, gradients = model.value_and_gradient(np.insert(others, column, value, axis=1))
        return values, np.delete(gradients, column, axis=1)

    return target
