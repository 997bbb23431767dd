"""What a sampler returns: its draws, their summaries, and its own reasons for doubt."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from varinf import convergence
from varinf.arrays import Array
from varinf.message import Message
from varinf.output import to_arviz as export
from varinf.output.table import Table, number

LARGEST_R_HAT = 1.01
SMALLEST_ESS = 400  # Below this, R-hat and the ESS are themselves too noisy to rely on.
# Among many parameters and thousands of draws, a sound sampler now and then has an R-hat just
# above 1.01 or a stray divergence. Up to these limits that is reported, but decides nothing.
TOLERATED_R_HAT = 1.02
TOLERATED_DIVERGENCES = 0.001


@dataclass(frozen=True, repr=False, eq=False)
class Chains:
    """Draws from several Markov chains, without their warm-up.

    Any sampler's output can be summarised as `Chains(draws, names)`.

    Attributes:
        draws: On the constrained scale, shape `(chain, draw, len(names))`.
        names: One for each column of the draws.
        by_name: Groups the columns into named parameters for ArviZ, as `Model.by_name` does.
        unconstrained: The same draws as the sampler saw them, shape `(chain, draw, dim)`.
        diverging: Whether each draw's trajectory diverged, shape `(chain, draw)`.
        steps: The leapfrog steps, and so the gradients, that each draw took, shape `(chain, draw)`.
        step_size: Each chain's step size, shape `(chain,)`.
    """

    draws: Array
    names: Sequence[str]
    _: KW_ONLY
    by_name: Callable[[Array], dict[str, Array]] | None = None
    unconstrained: Array | None = None
    diverging: Array | None = None
    steps: Array | None = None
    step_size: Array | None = None

    def __post_init__(self) -> None:
        shape = np.shape(self.draws)
        if len(shape) != 3 or shape[1] < 4 or shape[2] != len(self.names):
            raise ValueError(
                f"draws should have shape (chain, draw, {len(self.names)}), with at least 4 draws "
                f"in a chain, but has shape {shape}."
            )

    @cached_property
    def mean(self) -> Array:
        """The posterior means, shape `(len(names),)` like every summary."""
        return self.draws.mean(axis=(0, 1))

    @cached_property
    def sd(self) -> Array:
        """The posterior standard deviations."""
        return self.draws.std(axis=(0, 1), ddof=1)

    @cached_property
    def mcse(self) -> Array:
        """The Monte Carlo standard error of each mean."""
        return self._each(convergence.mcse)

    @cached_property
    def sd_noise(self) -> Array:
        """The Monte Carlo error of each sd, as a share of it."""
        return self._each(convergence.sd_noise)

    @cached_property
    def r_hat(self) -> Array:
        """Rank-normalised split R-hat. It is NaN for a parameter that never moved."""
        return self._each(convergence.r_hat)

    @cached_property
    def ess(self) -> Array:
        """The bulk effective sample size, of all chains together."""
        return self._each(convergence.ess)

    @cached_property
    def tail_ess(self) -> Array:
        """The effective sample size for the 5% and 95% quantiles, whichever is less."""
        return self._each(convergence.tail_ess)

    @property
    def divergences(self) -> int:
        """How many draws came from a trajectory that diverged."""
        return 0 if self.diverging is None else int(self.diverging.sum())

    @property
    def problems(self) -> list[Message]:
        """Each reason not to rely on the draws. No check can see a mode that no chain found."""
        # NaN counts as the extreme in both searches, and fails both comparisons.
        worst, least = int(np.argmax(self.r_hat)), int(np.argmin(self.ess))
        problems = []
        if np.isnan(self.r_hat[worst]):
            problems.append(
                Message("{name} never moved, or is not finite.", name=self.names[worst])
            )
        if self.r_hat[worst] > LARGEST_R_HAT:
            problems.append(
                Message(
                    "The chains disagree about {name}: R-hat is {r_hat:.3f}, above {limit}. There "
                    "may be several modes, or the chains may need more draws.",
                    name=self.names[worst],
                    r_hat=float(self.r_hat[worst]),
                    limit=LARGEST_R_HAT,
                )
            )
        if self.ess[least] < SMALLEST_ESS:
            problems.append(
                Message(
                    "The draws of {name} are worth {ess:.0f} independent ones, fewer than {limit}.",
                    name=self.names[least],
                    ess=float(self.ess[least]),
                    limit=SMALLEST_ESS,
                )
            )
        elif self.tail_ess.min() < SMALLEST_ESS:
            problems.append(
                Message(
                    "In the tails of {name}, the draws are worth {ess:.0f} independent ones, "
                    "fewer than {limit}.",
                    name=self.names[int(np.argmin(self.tail_ess))],
                    ess=float(self.tail_ess.min()),
                    limit=SMALLEST_ESS,
                )
            )
        if self.divergences:
            problems.append(
                Message(
                    "{count} of the trajectories diverged: they met a sharp bend, or a density "
                    "that is zero or NaN, so part of the posterior may be missing.",
                    count=self.divergences,
                )
            )
        return problems

    @property
    def converged(self) -> bool:
        """Whether there are no `problems`."""
        return not self.problems

    @property
    def diverges(self) -> bool:
        """Whether more than a stray trajectory diverged."""
        return self.divergences > TOLERATED_DIVERGENCES * self.draws[..., 0].size

    @property
    def reliable(self) -> bool:
        """Whether the draws are good enough to use, though there may be a slight doubt."""
        return bool(
            not self.diverges
            and np.all(self.ess >= SMALLEST_ESS)
            and np.all(self.r_hat <= TOLERATED_R_HAT)
            and not np.any(self.tail_ess < SMALLEST_ESS)
        )

    def to_arviz(self) -> Any:
        """The draws for ArviZ, which must be installed."""
        columns = dict(zip(self.names, np.moveaxis(self.draws, 2, 0), strict=True))
        statistics = {"diverging": self.diverging, "n_steps": self.steps}
        return export.to_arviz(
            posterior=self.by_name(self.draws) if self.by_name else columns,
            sample_stats={key: value for key, value in statistics.items() if value is not None},
        )

    def table(self) -> Table:
        """A row for each parameter, with any problems below."""
        chains, draws, _ = self.draws.shape
        status = "no problems found" if self.converged else "NOT CONVERGED"
        return Table(
            {
                "": self.names,
                "mean": list(map(number, self.mean, self.sd)),
                "sd": self.sd,
                "MCSE": list(map(number, self.mcse, self.sd)),
                "ESS": [f"{value:.0f}" for value in self.ess],
                "R-hat": [f"{value:.3f}" for value in self.r_hat],
            },
            f"{chains} × {draws} draws: {status}",
            self.problems,
        )

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()

    def _each(self, statistic: Callable[[Array], float]) -> Array:
        return np.array([statistic(column) for column in np.moveaxis(self.draws, 2, 0)])
