"""The result of a fit: a Gaussian on the free scale, reported on the scale of the model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from varinf.arrays import Array
from varinf.constraints import Constraint, Real
from varinf.gaussian import Gaussian
from varinf.model import Model
from varinf.output import to_arviz as export
from varinf.output.table import Table, number


def constrained_moments(constraint: Constraint, q: Gaussian, free: slice) -> tuple[Array, Array]:
    """The mean and sd, each `(width,)`, of one parameter whose free numbers are `q`'s `free`."""
    if isinstance(constraint, Real):
        return q.mean[free], q.sd[free]
    if constraint.elementwise:
        # One-dimensional integrals against a bell curve, for which an even grid is nearly exact.
        noise = np.linspace(-12, 12, 481)
        weights = np.exp(-(noise**2) / 2)
        u = q.mean[free] + q.sd[free] * noise[:, None]
    else:
        rows = q.factor[free]
        noise = np.random.default_rng(0).standard_normal((10_000, constraint.dim))
        shifts = noise @ np.linalg.qr(rows.T, mode="r")
        weights = np.ones(2 * len(noise))
        u = q.mean[free] + np.vstack([shifts, -shifts])
    with np.errstate(all="ignore"):  # A failed fit may be wide enough to overflow.
        z = constraint.constrain(u)
        mean = np.average(z, axis=0, weights=weights)
        return mean, np.sqrt(np.average((z - mean) ** 2, axis=0, weights=weights))


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A Gaussian approximation to a model's posterior.

    Attributes:
        model: What was fitted.
        q: The Gaussian, on the unconstrained scale.
        family: "mean-field", "full-rank" or "laplace".
        elbo: An unbiased estimate of q's ELBO, from draws that played no part in choosing q.
        elbo_error: The Monte Carlo standard error of `elbo`.
        converged: Whether the search reached an optimum. It does not say that the optimum is the
            best one, or that a Gaussian suits the posterior: `compare` looks into those.
        reason: Why not, or "" if it did.
    """

    model: Model
    q: Gaussian
    family: str
    elbo: float
    elbo_error: float
    converged: bool
    reason: str = ""

    @property
    def names(self) -> list[str]:
        """A label for each entry of `mean` and `sd`."""
        return self.model.names

    @cached_property
    def _moments(self) -> Array:
        blocks = self.model.parameters.blocks
        return np.hstack([constrained_moments(b.constraint, self.q, b.free) for b in blocks])

    @property
    def mean(self) -> Array:
        """The means on the constrained scale, `(len(names),)`."""
        return self._moments[0]

    @property
    def sd(self) -> Array:
        """The standard deviations on the constrained scale, `(len(names),)`."""
        return self._moments[1]

    def sample(self, n: int, seed: int = 0) -> Array:
        """Independent draws on the constrained scale, `(n, len(names))`."""
        return self.model.constrain(self.q.transform(self._noise(n, seed)))

    def log_weights(self, n: int, seed: int = 0) -> Array:
        """log p − log q, `(n,)`, at the draws that `sample(n, seed)` gives."""
        noise = self._noise(n, seed)
        return self.model.log_density(self.q.transform(noise)) - self.q.log_density_of_noise(noise)

    def to_arviz(self, n: int = 4000, seed: int = 0) -> Any:
        """`n` draws as one chain for ArviZ, which must be installed."""
        return export.to_arviz(posterior=self.model.by_name(self.sample(n, seed)[None]))

    def table(self) -> Table:
        """The means and sds, with the ELBO and whether the fit converged."""
        columns: dict[str, Any] = {
            "": self.names,
            "mean": [*map(number, self.mean, self.sd)],
            "sd": self.sd,
        }
        state = "converged" if self.converged else "NOT CONVERGED"
        elbo = f"ELBO {self.elbo:z.2f} ± {max(self.elbo_error, 0.01):.2f}"
        return Table(columns, f"{self.family.capitalize()} fit, {state}", [elbo, self.reason])

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()

    def _noise(self, n: int, seed: int) -> Array:
        if not isinstance(n, int | np.integer) or n < 1:
            raise ValueError(f"n must be a whole number of at least 1, but is {n!r}.")
        return np.random.default_rng(seed).standard_normal((n, self.q.dim))
