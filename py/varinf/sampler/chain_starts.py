"""Where to start the chains: far enough apart to expose a second mode, and where there is mass."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from varinf.arrays import Array
from varinf.automatic import advi
from varinf.errors import DensityError, ModelError, ShapeError
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.search.propriety import endless_tails
from varinf.search.regions import MOST_DENSE, Region, Start, climbs, search_noise, vetted
from varinf.search.start import scattered, unusable

RADII = (2, 2, 10, 30)  # Most posteriors are near the origin; the far starts look for other modes.


def starting_points(
    model: Model, chains: int, start: Start, rng: np.random.Generator, also: Sequence[Array] = ()
) -> tuple[Array, Array]:
    """A point for each chain, `(chains, dim)`, and a first scale, as a `Gaussian` has.

    Without a `start`, the search also climbs from the points in `also`.
    """
    if start is None:
        half = np.array(RADII)[:, None] * rng.uniform(-1, 1, (len(RADII), model.dim))
        origins = np.vstack([*also, scattered(model, np.vstack([half, -half]), rng)])
    else:
        origins = _given(model, chains, start)
    full = model.dim <= MOST_DENSE
    noise, tolerance = search_noise(model.dim, full, rng), 0.05 * model.dim
    regions = climbs(model, origins, noise, full, tolerance)
    if start is None and np.ptp([region.top.elbo for region in regions]) > 0.5:
        # Climbs that disagree may all be down a funnel, whose gentle slope only a fit follows.
        with suppress(ModelError):
            fit = advi(model, seed=int(rng.integers(2**31)))
            regions += climbs(model, fit.q.mean[None], noise, full, tolerance)
    for region in regions if start is not None else ():
        if region.first.elbo == -np.inf:
            raise unusable(model, region.first)
    best, reason = vetted(model, regions, rng)
    if reason := reason or endless_tails(model, best.top.q):
        raise DensityError(reason)
    if start is None:
        return spread_over(model, _most_varied(best, regions, chains), rng), best.top.q.scale
    points = [_within_reach(model, r.top.q, z) for r, z in zip(regions, origins, strict=True)]
    return np.resize(points, (chains, model.dim)), best.top.q.scale


def spread_over(model: Model, homes: Sequence[Gaussian], rng: np.random.Generator) -> Array:
    """A point for each of `homes`, wider than it, so that agreement between chains means much."""
    noise = 2 * rng.standard_normal((len(homes), model.dim))
    return np.array(
        [_within_reach(model, q, q.transform(e)) for q, e in zip(homes, noise, strict=True)]
    )


def _given(model: Model, chains: int, start: Any) -> Array:
    rows = start if np.ndim(start) == 2 else [start]
    if len(rows) not in (1, chains):
        raise ShapeError(f"start has {len(rows)} rows, but there are {chains} chains.")
    return np.array([model.free_point(row) for row in rows])


def _most_varied(best: Region, regions: list[Region], count: int) -> list[Gaussian]:
    """`count` of the regions that matter: the heaviest, then each time the furthest from the rest.

    A chain in a mode of next to no mass would only spoil the others' answer.
    """
    homes = [region.top.q for region in regions if region.top.elbo >= best.top.elbo - 10]
    places = best.top.q.noise_of(np.array([q.mean for q in homes]))
    chosen, distances = [best.top.q], np.linalg.norm(places, axis=1)
    while len(chosen) < count and distances.max() > 1:
        furthest = int(np.argmax(distances))
        chosen.append(homes[furthest])
        distances = np.minimum(distances, np.linalg.norm(places - places[furthest], axis=1))
    return [chosen[chain % len(chosen)] for chain in range(count)]


def _within_reach(model: Model, q: Gaussian, z: Array) -> Array:
    """z, or if its density is negligible, a point on the way from it to q's mean."""
    way = q.mean + (z - q.mean) * np.append(0.5 ** np.arange(30), 0)[:, None]
    heights, forces = model.value_and_gradient(way)
    usable = np.isfinite(heights) & np.isfinite(forces).all(axis=1)
    return way[np.argmax(usable & ~(heights < heights[-1] - 2 * model.dim - 10))]
