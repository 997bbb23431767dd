"""Where a posterior has its mass, and its rough shape there. Every method begins with this.

A region is a survey at the top of a climb: its q has the region's centre and scale, and its ELBO
is about the log of the region's mass.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array
from varinf.errors import ModelError
from varinf.fixed_draws import Survey, balanced_noise
from varinf.model import Model
from varinf.search.gradient_check import require_right_gradient
from varinf.search.newton import MOST_STEPS, climb
from varinf.search.propriety import flatness
from varinf.search.side_by_side import Asking, together
from varinf.search.start import first_survey, scattered, unusable

Start = ArrayLike | Mapping[str, ArrayLike] | None
"""Free numbers `(dim,)`, a dict of constrained values by name, or nothing."""

MOST_DENSE = 400
"""Above this many dimensions, a search keeps a scale for each and no correlations."""
MOST_DIMENSIONS = 2000
"""A method that holds many matrices `(dim, dim)` takes gigabytes and minutes beyond this."""


def require_few_dimensions(dim: int, method: str) -> None:
    if dim > MOST_DIMENSIONS:
        raise ModelError(
            f"{method} works with up to {MOST_DIMENSIONS:,} free numbers, but the model has "
            f"{dim:,}. Use infer, nuts or a mean-field fit, which have no such limit."
        )


class Region(NamedTuple):
    """A climb's `first` survey, and its `top` one."""

    first: Survey
    top: Survey


def climbs(
    model: Model,
    starts: Array,
    noise: Array,
    full: bool,
    tolerance: float,
    is_known: Callable[[Survey], bool] = lambda _: False,
    most_steps: int = MOST_STEPS,
) -> list[Region]:
    """A climb from each start `(n, dim)`, all at once. Each ends early where it `is_known`."""

    def one(start: Array) -> Asking[Region]:
        first = yield from first_survey(start, noise, full)
        if first.elbo == -math.inf:
            return Region(first, first)
        return Region(first, (yield from climb(first, tolerance, is_known, most_steps)))

    # A full-rank climb holds several matrices, so only so many can be under way.
    at_once = max(1, 2**21 // noise.size)
    groups = np.split(starts, range(at_once, len(starts), at_once))
    return [
        region
        for group in groups
        for region in together([one(start) for start in group], model.value_and_gradient)
    ]


def search_noise(dim: int, full: bool, rng: np.random.Generator) -> Array:
    """The fewest draws that measure the curvature: all of it if `full`, or else its diagonal."""
    return balanced_noise(2 * dim + 4 if full else 16, dim, rng)


def default_start(model: Model, start: Start, rng: np.random.Generator) -> Array:
    """`start` as a point `(dim,)`, or else one near 0. Symmetry often makes 0 itself a saddle."""
    if start is not None:
        return model.free_point(start)
    return scattered(model, rng.uniform(-0.5, 0.5, (1, model.dim)), rng, far=False)[0]


def vetted(model: Model, regions: list[Region], rng: np.random.Generator) -> tuple[Region, str]:
    """The heaviest region, and a message if the posterior is flat there.

    Raises:
        ModelError: If the model is finite at no start, or its gradient is wrong.
    """
    best = max(regions, key=lambda region: region.top.elbo)
    if best.top.elbo == -math.inf:
        raise unusable(model, best.first)
    reason = flatness(model, best.top)
    # Far along a flat direction, rounding spoils the finite differences.
    require_right_gradient(model, best.first.q if reason else best.top.q, rng)
    return best, reason
