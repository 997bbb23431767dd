"""Where a search can begin: at points where the model is finite, and not ruinously low."""

import math

import numpy as np

from varinf.arrays import Array
from varinf.errors import DensityError, GradientError, ModelError
from varinf.fixed_draws import Survey
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.search.newton import ask
from varinf.search.side_by_side import Asking
from varinf.search.wording import describe, why_not_finite


def drawn_in(model: Model, wanted: Array, anchor: Array | float = 0.0, far: bool = True) -> Array:
    """Each point of `wanted`, moved towards `anchor` until it is usable. Others are dropped.

    A coefficient of 2 is absurd on an input of 10,000. A `far` start may be much lower than the
    best place on its way in, since it is meant to find another mode.
    """
    rays = anchor + (wanted - anchor)[:, None] * 0.1 ** np.arange(8)[:, None]
    values = model.log_density(rays.reshape(-1, model.dim)).reshape(rays.shape[:2])
    values = np.where(np.isfinite(values), values, -np.inf)
    best = values.max(axis=1, keepdims=True)
    chosen = np.argmax(values >= best - (1e3 * (10 + np.abs(best)) if far else 10), axis=1)
    return rays[np.arange(len(rays)), chosen][best[:, 0] > -np.inf]


def scattered(model: Model, wanted: Array, rng: np.random.Generator, far: bool = True) -> Array:
    """`wanted`, drawn in towards 0. If none is usable, one finite point from much further out."""
    if len(points := drawn_in(model, wanted, far=far)):
        return points
    wide = rng.uniform(-1, 1, (64, model.dim)) * np.geomspace(1, 1e4, 64)[:, None]
    wide = np.vstack([np.abs(wide), wide])
    finite = np.isfinite(model.log_density(wide))
    return wide[finite][:1] if finite.any() else wanted[:1]


def first_survey(start: Array, noise: Array, full: bool) -> Asking[Survey]:
    """A survey of a very narrow q at `start`. Its ELBO is −∞ if even the narrowest is."""
    for width in (1e-3, 1e-6, 1e-9):
        scale = width * np.maximum(1, 1e-6 * np.abs(start))
        here = yield from ask(Gaussian(start, np.diag(scale) if full else scale), noise)
        if here.elbo > -math.inf:
            break
    return here


def unusable(model: Model, here: Survey) -> ModelError:
    """The error that says what is not finite at a start."""
    points = np.vstack([here.q.mean, here.q.transform(here.noise)])
    values, gradients = model.value_and_gradient(points)
    if not np.isfinite(values).all():
        row = np.argmin(np.isfinite(values))
        return DensityError(
            f"The log density is {values[row]} at {describe(model, points[row])}, and no finite "
            f"place to start was found. {why_not_finite(model, points[row])} "
            "Or pass a start= where it is finite."
        )
    row, column = np.unravel_index(np.argmax(np.abs(gradients)), gradients.shape)
    return GradientError(
        f"The gradient in {model.free_names[column]} is {gradients[row, column]:.4g} at "
        f"{describe(model, points[row])}, where the log density is {values[row]:.4g}. "
        "It must be finite: correct it, or pass a start= nearer to the posterior."
    )
