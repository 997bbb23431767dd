"""Coordinates for q in which the ELBO is nearly a round hill, with curvature 1 every way.

The mean is counted in posterior widths, and the scale as a multiple LT of the present L. Then
½|gradient|² estimates how much ELBO is left to gain, in nats, whatever the model's units.
"""

import math

import numpy as np

from varinf.arrays import Array
from varinf.automatic.lbfgs import maximise
from varinf.fixed_draws import Survey, Target, survey
from varinf.gaussian import Gaussian

ROOT_2 = math.sqrt(2)  # The ELBO's curvature in a log sd is 2.


def _unpack(origin: Survey, point: Array) -> tuple[Gaussian, Array]:
    """The q at `point`, which holds the mean's step, T's log diagonal and the rest of T; and T."""
    dim = origin.q.dim
    mean, stretch = origin.moved_mean(point[:dim]), np.exp(point[dim : 2 * dim] / ROOT_2)
    if origin.q.scale.ndim == 1:
        return Gaussian(mean, origin.q.scale * stretch), stretch
    stretch = np.diag(stretch)
    stretch[np.tri(dim, k=-1, dtype=bool)] = point[2 * dim :]
    return Gaussian(mean, origin.q.scale @ stretch), stretch


def _gradient(origin: Survey, here: Survey, stretch: Array) -> Array:
    """The ELBO's gradient at `here`, in the coordinates of `origin`. Each 1 is the entropy's."""
    if stretch.ndim == 1:
        by_log_diagonal = 1 - here.axis_curvature
        return np.concatenate(
            [origin.to_widths(here.mean_slope / stretch), by_log_diagonal / ROOT_2]
        )
    back = np.linalg.inv(stretch).T
    by_stretch = -back @ here.curvature
    by_log_diagonal = 1 + np.diag(by_stretch) * np.diag(stretch)
    below = by_stretch[np.tri(len(stretch), k=-1, dtype=bool)]
    return np.concatenate(
        [origin.to_widths(back @ here.mean_slope), by_log_diagonal / ROOT_2, below]
    )


def polish(target: Target, origin: Survey, most_steps: int) -> tuple[Gaussian, float]:
    """The best q for the draws of `origin`, and how far `origin` fell short of it, in nats."""

    def elbo_and_gradient(point: Array) -> tuple[float, Array]:
        q, stretch = _unpack(origin, point)
        here = survey(target, q, origin.noise)
        return here.elbo, _gradient(origin, here, stretch)

    dim = origin.q.dim
    gradient = _gradient(origin, origin, np.ones(dim) if origin.q.scale.ndim == 1 else np.eye(dim))
    # Up a funnel all the scales must grow together, and the slope left is only about 1/√dim.
    tolerance = min(1e-4, 0.002 / dim)
    zero = np.zeros(len(gradient))
    top, elbo = maximise(elbo_and_gradient, zero, (origin.elbo, gradient), tolerance, most_steps)
    # A search that is stuck gains nothing, but the gradient still shows that there was more.
    return _unpack(origin, top)[0], max(elbo - origin.elbo, gradient @ gradient / 2)
