"""Climbing again from far away, to find regions of mass beside the one that is known."""

import math

import numpy as np

from varinf.arrays import Array
from varinf.fixed_draws import Survey
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.search.regions import climbs, search_noise
from varinf.search.start import drawn_in

APART = 1.0  # Two peaks within this many sds are one, whatever lies between them.
SMALLEST_SHARE = 0.01  # A mode with less mass than this, relative to the known one, is let go.
_MOST_DENSE = 30  # With so many climbs, measuring correlations soon costs more than it saves.
_MOST_STEPS = 25  # A longer climb is lost on a plateau, and would hold up all the others.


def dispersed_starts(q: Gaussian, rng: np.random.Generator) -> Array:
    """Unconstrained points `(n, dim)` in opposite pairs, at many distances from q and from 0."""
    noise = rng.standard_normal((7, q.dim))
    noise /= np.sqrt(np.mean(noise**2, axis=1, keepdims=True))
    in_sds = np.array([[5], [15], [100], [1000]]) * q.sd * noise[:4]
    in_units = np.array([[1], [10], [100]]) * noise[4:]
    # The commonest symmetries of a model are a change of sign and a swap of labels.
    mirrored = [-q.mean, q.mean[::-1]]
    return np.vstack([mirrored, q.mean + in_sds, q.mean - in_sds, in_units, -in_units])


def other_regions(
    model: Model, q: Gaussian, log_mass: float, rng: np.random.Generator, also: Array
) -> tuple[Survey, list[Survey]]:
    """The region uphill of q's mean, and the others that may hold appreciable mass, heaviest first.

    Args:
        model: The posterior.
        q: A fit to the known region. If it is wide, it may straddle two, with a valley at its mean.
        log_mass: Its ELBO.
        rng: Gives the starts.
        also: More starts, `(n, dim)`.
    """
    full = model.dim <= _MOST_DENSE
    noise, tolerance = search_noise(model.dim, full, rng), 0.05 * model.dim
    with np.errstate(all="ignore"):
        [(_, uphill)] = climbs(model, q.mean[None], noise, full, tolerance)
        home = uphill.q

        def is_home(here: Survey) -> bool:
            return bool(np.mean(home.noise_of(here.q.mean[None]) ** 2) < APART)

        starts = drawn_in(model, np.vstack([also, dispersed_starts(q, rng)]), q.mean)
        far = climbs(model, starts, noise, full, tolerance, is_home, _MOST_STEPS)
        tops = [uphill, *(region.top for region in far)]
        # A climb's estimate of the mass is rough, so it is given the benefit of the doubt.
        least = min(log_mass, uphill.elbo) + math.log(SMALLEST_SHARE) - 5
        others: list[Survey] = []
        for top in sorted((top for top in tops if top.elbo > least), key=lambda top: -top.elbo):
            is_away = any(is_separate(model, top.q, known.mean) for known in (q, home))
            if is_away and all(is_separate(model, top.q, other.q.mean) for other in others):
                others.append(top)
    return uphill, others


def is_separate(model: Model, q: Gaussian, point: Array) -> bool:
    """Whether `point` is far from q, with a valley between them."""
    if not np.linalg.norm(q.noise_of(point[None])) > APART:
        return False
    heights = model.log_density(np.linspace(q.mean, point, 21))
    return not heights[1:-1].min() > min(heights[0], heights[-1]) - 0.1
