"""Looking past the draws for mass that they missed, such as a broad base under a narrow peak.

Neither weights nor chains can see a place that they never reach, and a climb finds only peaks. So
walk out from a draw along each free number in turn, in steps that double.
"""

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf.model import Model

STEPS = np.concatenate([-(2.0 ** np.arange(17, -5, -1)), [0], 2.0 ** np.arange(-4, 18)])  # In sds.
MOST_WALKS = 200
MATTERS = 0.3  # The variance that is missed, as a share of the draws' own.


def missed_variance(model: Model, u: Array, z: Array, rng: np.random.Generator) -> Message | None:
    """A message if the draws, free and constrained, leave out enough to change an sd."""
    columns = np.arange(min(model.dim, MOST_WALKS))
    points, masses = _walks(model, u, columns, rng)
    shares = np.array([_share(u[:, j], points[j, :, j], masses[j]) for j in columns])
    for j in np.argsort(-shares)[: min(np.sum(shares > MATTERS), 3)]:
        # One draw may be far from typical, and a free number's long tail may be a scale's nothing.
        points, masses = _walks(model, u, np.full(9, j), rng)
        column = model.names.index(model.free_names[j])
        values = model.constrain(points.reshape(-1, model.dim))[:, column].reshape(masses.shape)
        for draws, places in (u[:, j], points[..., j]), (z[:, column], values):
            if (
                np.median([_share(draws, *walk) for walk in zip(places, masses, strict=True)])
                < MATTERS
            ):
                break
        else:
            return Message(
                "Far beyond the draws of {name}, there is mass enough to change its sd. The "
                "posterior may be a narrow peak on a broad base.",
                name=model.free_names[j],
            )
    return None


def _walks(model: Model, u: Array, columns: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """For each column, points `(steps, dim)` along it from a draw, and each one's share of mass."""
    points = np.repeat(u[rng.integers(len(u), size=len(columns)), None], len(STEPS), axis=1)
    points[np.arange(len(columns)), :, columns] += u[:, columns].std(axis=0)[:, None] * STEPS
    heights = model.log_density(points.reshape(-1, model.dim)).reshape(len(columns), -1)
    heights = np.where(np.isfinite(heights), heights, -np.inf)
    masses = np.exp(heights - heights.max(axis=1, keepdims=True)) * np.gradient(STEPS)
    return points, masses / masses.sum(axis=1, keepdims=True)


def _share(draws: Array, places: Array, masses: Array) -> float:
    """The variance that lies beyond the draws, over their own."""
    beyond = (masses > 0) & ((places < draws.min()) | (places > draws.max()))
    moments = np.where(beyond, masses * ((places - draws.mean()) / draws.std()) ** 2, 0)
    # A tail that still counts at the last step has no variance to get right.
    return float(moments.sum()) if max(moments[0], moments[-1]) < 1e-3 * moments.sum() else 0.0
