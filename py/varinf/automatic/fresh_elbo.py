"""The ELBO of a finished fit, from draws that played no part in choosing it.

The value that the optimiser reached is too high, since q was tuned to those very draws.
"""

import math

import numpy as np

from varinf.arrays import Array
from varinf.gaussian import Gaussian
from varinf.model import Model


def fresh_elbo(
    model: Model, q: Gaussian, rng: np.random.Generator, curvature: Array | None = None
) -> tuple[float, float]:
    """An unbiased estimate of the ELBO, and its standard error.

    Args:
        model: Gives log p.
        q: The approximation.
        rng: Gives the draws.
        curvature: A guess `(dim, dim)` at −∇² log p in units of q's scale. The part of
            log p − log q that it explains has a known mean, so taking that part out removes noise
            and adds no bias, however poor the guess.

    Returns:
        The estimate and its error, or −∞ and NaN if the density is not finite at some draw.
    """
    excess = None if curvature is None else curvature - np.eye(q.dim)

    def pairs(count: int) -> Array:
        noise = rng.standard_normal((count, q.dim))
        # Averaging over ±ε cancels whatever is odd in ε.
        log_p = model.log_density(q.transform(np.vstack([noise, -noise]))).reshape(2, count)
        terms = log_p.mean(axis=0) - q.log_density_of_noise(noise)
        if excess is None:
            return terms
        return terms + (np.sum(noise @ excess * noise, axis=1) - np.trace(excess)) / 2

    # A pilot sets the number of draws and is thrown away. To stop as soon as the error looks
    # small would favour runs that had missed the rare low values.
    terms = pairs(32)
    if np.isfinite(terms).all():
        wanted = terms.var() / 0.002**2
        terms = pairs(int(min(np.clip(wanted, 256, 2**15), max(64, 2**21 // q.dim))))
    if not np.isfinite(terms).all():
        return -math.inf, math.nan
    return float(terms.mean()), float(terms.std(ddof=1)) / math.sqrt(len(terms))
