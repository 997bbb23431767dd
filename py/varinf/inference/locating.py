"""Finding the posterior's heaviest region, and fitting a Gaussian to it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array
from varinf.errors import DensityError
from varinf.fixed_draws import Survey, balanced_noise, survey
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.search.newton import approach
from varinf.search.other_modes import other_regions
from varinf.search.propriety import endless_tails
from varinf.search.regions import MOST_DENSE, climbs, default_start, search_noise, vetted

Note = Callable[[Survey], bool]
"""Shown each step of a climb, which it could end."""


class Located(NamedTuple):
    """A fit to the heaviest region, and rough ones to any others that would move the answer."""

    top: Survey
    others: list[Gaussian]


def promising(model: Model, rng: np.random.Generator) -> Array:
    """Points `(n, dim)` to climb from, best first. A prior knows the parameters' units."""
    points = model.source.prior_points(12, rng)
    if len(points) < 3:
        return default_start(model, None, rng)[None]
    low, centre, high = np.quantile(points, [0.16, 0.5, 0.84], axis=0)
    cloud = Gaussian(centre, (high - low) / 2).sample(min(2000, 2**18 // model.dim + 1), rng)
    points = np.vstack([centre, points, cloud])
    heights = np.nan_to_num(model.log_density(points), nan=-np.inf, posinf=-np.inf)
    best = [row for row in np.argsort(-heights)[:3] if heights[row] > -1e300]
    return np.vstack([points[best], default_start(model, None, rng)])


def well_centred(
    model: Model, rng: np.random.Generator, note: Note = lambda _: False
) -> tuple[Model, Array]:
    """The model in free numbers that suit its hierarchy, if it is one, and points to climb from."""
    with model.recorded():
        starts = promising(model, rng)
        if not model.source.is_hierarchy:
            return model, starts
        noise = search_noise(model.dim, False, rng)
        regions = climbs(model, starts[:2], noise, False, 0.05 * model.dim, note)
        rough = max((region.top for region in regions), key=lambda top: top.elbo)
        if rough.elbo == -math.inf:
            return model, starts
        moved = Model.from_source(model.source.recentred(rough.q, model.gradient))
    start = moved.source.unconstrain(model.constrain(rough.q.mean[None]))
    return moved, np.vstack([np.nan_to_num(start), np.zeros_like(start)])


def locate(model: Model, starts: Array, rng: np.random.Generator, note: Note) -> Located:
    """Climb, look for other regions, and move to any that is heavier.

    Raises:
        ModelError: If the density is nowhere finite or is flat, or the gradient is wrong.
    """
    for _ in range(4):
        top = _fitted(model, starts, rng, note)
        # A peak too narrow for a climb to find may still catch one of many draws.
        cloud = Gaussian(top.q.mean, 3 * top.q.scale).sample(min(256, 2**18 // model.dim + 1), rng)
        highest = cloud[[np.argmax(np.nan_to_num(model.log_density(cloud), nan=-np.inf))]]
        home, others = other_regions(model, top.q, top.elbo, rng, highest)
        if not others or others[0].elbo < home.elbo + 2:
            break
        starts = others[0].q.mean[None]
    return Located(top, [other.q for other in others if _matters(other, home, top.q)])


def _fitted(model: Model, starts: Array, rng: np.random.Generator, note: Note) -> Survey:
    dim, full = model.dim, model.dim <= MOST_DENSE
    regions = climbs(model, starts, search_noise(dim, full, rng), full, 0.05 * dim, note)
    (_, top), reason = vetted(model, regions, rng)
    if reason := reason or endless_tails(model, top.q):
        raise DensityError(reason)
    noise = balanced_noise(max(64, 6 * dim) if full else 32, dim, rng)
    closer = survey(model.value_and_gradient, top.q, noise)
    if closer.elbo == -math.inf:
        return top
    return approach(model.value_and_gradient, closer, 0.01 + 0.002 * dim, note)


def _matters(other: Survey, home: Survey, q: Gaussian) -> bool:
    """Whether it has 1% of the mass, or is so far off that less would change an sd."""
    distance = np.max(np.abs(other.q.mean - q.mean) / q.sd)
    return bool(other.elbo - home.elbo > math.log(min(0.01, 0.1 / (1 + distance**2))))
