"""Hold the noise ε fixed, and the Monte Carlo ELBO becomes an ordinary smooth function of q.

It can then be climbed with line searches, and it has a top at which to stop. The same draws also
measure the posterior's curvature, by Stein's identity E[∇f(ε) εᵀ] = E[∇²f(ε)].
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varinf.arrays import Array
from varinf.gaussian import Gaussian

Target = Callable[[Array], tuple[Array, Array]]
"""A log density with its gradient: `(n, dim) → (n,), (n, dim)`."""


def balanced_noise(draws: int, dim: int, rng: np.random.Generator) -> Array:
    """Noise `(draws, dim)` in pairs ±ε, adjusted so that its covariance is exactly the identity.

    Its averages are then exact for any cubic polynomial, and so for a Gaussian posterior.
    """
    half = rng.standard_normal((draws // 2, dim))
    if len(half) >= dim:
        factor = np.linalg.cholesky(half.T @ half / len(half))
        half = half @ np.linalg.inv(factor).T
    else:  # Too few draws to fix the correlations, so fix only the variances.
        half = half / np.sqrt(np.mean(half**2, axis=0))
    return np.vstack([half, -half])


@dataclass(frozen=True, eq=False)
class Survey:
    """What one set of draws says about the ELBO at q. Slopes are in units of q's own scale.

    Attributes:
        q: Where the draws were made.
        noise: The draws ε, `(draws, dim)`.
        elbo: Their estimate of the ELBO, or −∞ if a density or a gradient was not finite.
        slopes: The gradient of log p(m + Lε) in ε at each draw, `(draws, dim)`.
    """

    q: Gaussian
    noise: Array
    elbo: float
    slopes: Array

    @cached_property
    def mean_slope(self) -> Array:
        """The average slope `(dim,)`, which is 0 at the best mean."""
        return self.slopes.mean(axis=0)

    @cached_property
    def curvature(self) -> Array:
        """The average of −∇² log p, `(dim, dim)`, which is the identity at the best full-rank q."""
        return (self.mean_slope - self.slopes).T @ self.noise / len(self.noise)

    @cached_property
    def axis_curvature(self) -> Array:
        """The diagonal `(dim,)` of `curvature`, which is all 1 at the best mean-field q."""
        return np.mean((self.mean_slope - self.slopes) * self.noise, axis=0)

    @property
    def sees_correlation(self) -> bool:
        """Whether there are draws enough to estimate the whole of `curvature`."""
        return len(self.noise) >= 2 * self.q.dim and (self.q.dim <= 400 or self.q.scale.ndim == 2)

    @cached_property
    def reach(self) -> tuple[Array | None, Array]:
        """The curvature's axes, in columns, and the posterior's width `(dim,)` along each.

        The axes are `None` if they are taken to be the coordinates.
        """
        if not self.sees_correlation:
            return None, np.maximum(np.abs(self.axis_curvature), 1e-6) ** -0.5
        # Along a narrow ridge the slopes are small however noisy the draws. The left singular
        # vectors keep that precision, which making the matrix symmetric would lose.
        axes, sizes, _ = np.linalg.svd(self.curvature)
        return axes, np.maximum(sizes, 1e-15 * sizes[0] + 1e-100) ** -0.5

    def to_widths(self, slope: Array) -> Array:
        """A slope `(dim,)`, per posterior width along each axis of `reach`."""
        axes, widths = self.reach
        return widths * (slope if axes is None else slope @ axes)

    def moved_mean(self, step: Array) -> Array:
        """The mean after a step `(dim,)`, counted in posterior widths along each axis."""
        axes, widths = self.reach
        return self.q.transform(widths * step if axes is None else axes @ (widths * step))


def survey(target: Target, q: Gaussian, noise: Array) -> Survey:
    """Evaluate the model at the draws m + Lε."""
    return surveyed(q, noise, *target(q.transform(noise)))


def surveyed(q: Gaussian, noise: Array, values: Array, gradients: Array) -> Survey:
    """From the model's values and gradients at those draws."""
    slopes = q.per_noise(gradients)
    elbo = float(values.mean()) + q.entropy
    finite = math.isfinite(elbo) and np.abs(slopes).max() < 1e150  # Squares must be finite too.
    return Survey(q, noise, elbo if finite else -math.inf, slopes)
