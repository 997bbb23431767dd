"""The Gaussian family: standard normal noise ε, stretched and shifted into u = m + Lε."""

import math
from dataclasses import dataclass

import numpy as np

from varinf.arrays import Array


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A Gaussian with covariance LLᵀ.

    Attributes:
        mean: m, `(dim,)`.
        scale: The sds `(dim,)` of a mean-field Gaussian, or the lower triangular L `(dim, dim)`
            of a full-rank one, with a positive diagonal.
    """

    mean: Array
    scale: Array

    @property
    def dim(self) -> int:
        return len(self.mean)

    @property
    def factor(self) -> Array:
        """L as a matrix `(dim, dim)`, for either family."""
        return np.diag(self.scale) if self.scale.ndim == 1 else self.scale

    @property
    def sd(self) -> Array:
        """The marginal sds `(dim,)`."""
        return self.scale if self.scale.ndim == 1 else np.linalg.norm(self.scale, axis=1)

    @property
    def conditional_sd(self) -> Array:
        """Each entry's sd when the others are held, `(dim,)`."""
        if self.scale.ndim == 1:
            return self.scale
        return 1 / np.linalg.norm(np.linalg.inv(self.scale), axis=0)

    @property
    def covariance(self) -> Array:
        """`(dim, dim)`."""
        return self.factor @ self.factor.T

    @property
    def correlation(self) -> Array:
        """`(dim, dim)`."""
        return self.covariance / np.outer(self.sd, self.sd)

    @property
    def entropy(self) -> float:
        """−E[log q] = log det L + (dim / 2) log 2πe."""
        diagonal = self.scale if self.scale.ndim == 1 else np.diag(self.scale)
        return float(np.log(diagonal).sum()) + self.dim / 2 * math.log(2 * math.pi * math.e)

    def transform(self, noise: Array) -> Array:
        """m + Lε for each row ε: `(n, dim) → (n, dim)`."""
        return self.mean + (noise * self.scale if self.scale.ndim == 1 else noise @ self.scale.T)

    def noise_of(self, u: Array) -> Array:
        """The inverse of `transform`."""
        if self.scale.ndim == 1:
            return (u - self.mean) / self.scale
        return np.linalg.solve(self.scale, (u - self.mean).T).T

    def per_noise(self, gradients: Array) -> Array:
        """Gradients in u, `(n, dim)`, as gradients in ε."""
        return gradients * self.scale if self.scale.ndim == 1 else gradients @ self.scale

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """Independent draws `(n, dim)`."""
        return self.transform(rng.standard_normal((n, self.dim)))

    def log_density_of_noise(self, noise: Array) -> Array:
        """log q at `transform(noise)`, which needs no solving: `(n, dim) → (n,)`."""
        return (self.dim - np.sum(noise**2, axis=1)) / 2 - self.entropy

    def log_density(self, u: Array) -> Array:
        """log q(u): `(n, dim) → (n,)`."""
        return self.log_density_of_noise(self.noise_of(u))
