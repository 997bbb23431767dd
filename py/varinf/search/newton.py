"""Finding the posterior from far away, whatever its units: Newton steps on the fixed-draw ELBO.

Each step moves the mean to where the measured curvature puts the peak, and rescales q to match
that curvature. It is kept only if the ELBO rises. So the search needs no mode: the neck of a
funnel has a high density, but a q that fits inside it has too little entropy.
"""

from collections.abc import Callable

import numpy as np

from varinf.arrays import Array
from varinf.fixed_draws import Survey, Target, surveyed
from varinf.gaussian import Gaussian
from varinf.search.side_by_side import Asking, together

MOST_STEPS = 300
WIDEST = 1e20  # A posterior that is wider than this counts as flat.
POWER = 1e6
"""A density raised to this power has the same mode, and a climb on it ends there."""

Ending = Callable[[Survey], bool]


def _never(_: Survey) -> bool:
    return False


def _rescaling(here: Survey) -> tuple[Array | None, Array]:
    """Axes, and the log of the factor by which q should widen along each."""
    if here.q.scale.ndim == 1:
        axes, curvature = None, here.axis_curvature
    else:
        curvature, axes = np.linalg.eigh(here.curvature)
    # Where log p is straight or bends upwards no width matches it, and q widens by the limit.
    return axes, -0.5 * np.log(np.clip(curvature, 1e-3, 1e6))


def _rescaled(q: Gaussian, axes: Array | None, log_factors: Array) -> Array:
    if axes is None:
        return q.scale * np.exp(log_factors)
    return q.scale @ np.linalg.cholesky(axes * np.exp(2 * log_factors) @ axes.T)


def promise(here: Survey, log_factors: Array | None = None) -> float:
    """The nats that a full step would gain, if the posterior were Gaussian."""
    step = here.to_widths(here.mean_slope)
    log_factors = _rescaling(here)[1] if log_factors is None else log_factors
    return float(step @ step / 2 + log_factors @ log_factors)


def ask(q: Gaussian, noise: Array) -> Asking[Survey]:
    """`survey`, for work that runs side by side."""
    return surveyed(q, noise, *(yield q.transform(noise)))


def approach(target: Target, here: Survey, tolerance: float, is_done: Ending = _never) -> Survey:
    """One climb, by itself."""
    return together([climb(here, tolerance, is_done)], target)[0]


def climb(
    here: Survey, tolerance: float, is_done: Ending = _never, most_steps: int = MOST_STEPS
) -> Asking[Survey]:
    """Climb until a step promises less than `tolerance` nats, no step helps, or it `is_done`."""
    for _ in range(most_steps):
        step, (axes, log_factors) = here.to_widths(here.mean_slope), _rescaling(here)
        if promise(here, log_factors) < tolerance or is_done(here):
            break
        q = Gaussian(here.moved_mean(step), _rescaled(here.q, axes, log_factors))
        best = yield from ask(q, here.noise)
        if best.elbo <= here.elbo:
            # Shorten the two halves of the step apart, so that neither holds the other back.
            best = yield from _shift((yield from _stretch(here, axes, log_factors)))
        elif log_factors.max() > 3 or best.elbo - here.elbo > 0.55 * (step @ step) > 10:
            best = yield from _keep_going(here, best, step)
        gain, here = best.elbo - here.elbo, best
        if gain < tolerance / 10 or here.q.sd.max() > WIDEST:
            break
    return here


def _stretch(here: Survey, axes: Array | None, log_factors: Array) -> Asking[Survey]:
    """As much of the rescaling as raises the ELBO."""
    for share in (1, 1 / 3, 1 / 9, 1 / 27):
        q = Gaussian(here.q.mean, _rescaled(here.q, axes, share * log_factors))
        trial = yield from ask(q, here.noise)
        if trial.elbo > here.elbo:
            return trial
    return here


def _shift(here: Survey) -> Asking[Survey]:
    """As much of the mean's step as raises the ELBO."""
    step, (_, widths) = here.to_widths(here.mean_slope), here.reach
    # An axis with next to no curvature asks for an absurd move. So cut the longest moves, as
    # measured by q's own scale, and spare the others.
    limit = min(np.abs(step * widths).max(), 1e9)
    while limit > 1e-3:
        mean = here.moved_mean(np.clip(step, -limit / widths, limit / widths))
        trial = yield from ask(Gaussian(mean, here.q.scale), here.noise)
        if trial.elbo > here.elbo:
            return trial
        limit /= 4 if limit < 1e3 else 30
    return here


def _keep_going(origin: Survey, best: Survey, step: Array) -> Asking[Survey]:
    """Double a step while that helps. Newton's is too short on a saddle or an exponential."""
    for doubling in range(1, 12):
        q = Gaussian(origin.moved_mean(2**doubling * step), best.q.scale)
        trial = yield from ask(q, origin.noise)
        if trial.elbo <= best.elbo:
            break
        best = trial
    return best
