"""The result of a fit: a Gaussian on the free scale, reported on the scale of the model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from varinf.arrays import Array
from varinf.gaussian import Gaussian
from varinf.importance import EVEN, effective_draws, pareto_k, pareto_threshold
from varinf.message import Message
from varinf.model import Model
from varinf.output import to_arviz as export
from varinf.output.table import Table, number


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
        return self.model.moments(self.q)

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
        with self.model.recorded():
            log_p = self.model.log_density(self.q.transform(noise))
        return log_p - self.q.log_density_of_noise(noise)

    @cached_property
    def weights_verdict(self) -> Message:
        """What the fit's own importance weights say of it. They cannot see a missed mode."""
        log_weights = self.log_weights(count := int(np.clip(2**22 // self.q.dim, 500, 2000)))
        log_weights = np.where(np.isfinite(log_weights), log_weights, -np.inf)
        share, k = effective_draws(log_weights) / count, pareto_k(log_weights)
        if not self.converged:
            return Message("DO NOT RELY ON IT: it did not converge (Pareto k {k:z.1f}).", k=k)
        if share >= EVEN:
            return Message("Close to the posterior here: its weights are nearly even.")
        if share >= (0.1 if k <= pareto_threshold(count) else 0.5):
            return Message(
                "Roughly right at best: its weights are uneven (Pareto k {k:z.1f}).", k=k
            )
        return Message("DO NOT RELY ON IT: a few draws outweigh the rest (Pareto k {k:z.1f}).", k=k)

    def to_arviz(self, n: int = 4000, seed: int = 0) -> Any:
        """`n` draws as one chain for ArviZ, which must be installed."""
        return export.to_arviz(posterior=self.model.by_name(self.sample(n, seed)[None]))

    def table(self) -> Table:
        """What its weights say of it, then the means and sds, the ELBO, and its convergence."""
        columns: dict[str, Any] = {
            "": self.names,
            "mean": [*map(number, self.mean, self.sd)],
            "sd": self.sd,
        }
        state = "converged" if self.converged else "NOT CONVERGED"
        elbo = f"ELBO {self.elbo:z.2f} ± {max(self.elbo_error, 0.01):.2f}"
        title = f"{self.weights_verdict}\n{self.family.capitalize()} fit, {state}"
        return Table(columns, title, [elbo, self.reason])

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()

    def _noise(self, n: int, seed: int) -> Array:
        if not isinstance(n, int | np.integer) or n < 1:
            raise ValueError(f"n must be a whole number of at least 1, but is {n!r}.")
        return np.random.default_rng(seed).standard_normal((n, self.q.dim))
