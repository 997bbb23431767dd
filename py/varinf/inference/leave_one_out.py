"""How well a model predicts each observation from the others, without fitting it again.

Dividing the posterior by one observation's likelihood leaves the posterior without it. So the
reciprocals of that likelihood are importance weights, which Pareto smoothing steadies.
"""

import math
from dataclasses import dataclass
from textwrap import fill

import numpy as np

from varinf.arrays import Array
from varinf.densities import logsumexp
from varinf.importance import pareto_threshold, smooth
from varinf.message import Message


@dataclass(frozen=True, repr=False, eq=False)
class LeaveOneOut:
    """Leave-one-out cross-validation. Of two models for the same data, prefer the higher `elpd`.

    Attributes:
        pointwise: The log density of each observation, given the others, `(observations,)`.
        pareto_k: Of each one's weights. A high k marks one on which the fit leans hard.
        p_loo: How much lower `elpd` is than within the sample: the effective number of parameters.
        largest_k: Above this, an observation's estimate cannot be relied on.
    """

    pointwise: Array
    pareto_k: Array
    p_loo: float
    largest_k: float

    @property
    def elpd(self) -> float:
        """The sum of `pointwise`."""
        return float(self.pointwise.sum())

    @property
    def se(self) -> float:
        """Its standard error, from the spread among the observations."""
        return math.sqrt(len(self.pointwise) * self.pointwise.var())

    @property
    def doubtful(self) -> Array:
        """The positions of the observations whose k is too high."""
        return np.flatnonzero(self.pareto_k > self.largest_k)

    def __repr__(self) -> str:
        text = f"Leave-one-out: elpd {self.elpd:.1f} ± {self.se:.1f}, p_loo {self.p_loo:z.1f}"
        if not len(self.doubtful):
            return text
        doubt = Message(
            "Pareto k is above {limit:.2g} for {count} of the {total} observations, so elpd may "
            "be too high. The worst is number {worst}, counting from 0.",
            limit=self.largest_k,
            count=len(self.doubtful),
            total=len(self.pointwise),
            worst=int(self.pareto_k.argmax()),
        )
        return f"{text}\n{fill(doubt, 68)}"


def leave_one_out(log_likelihood: Array) -> LeaveOneOut:
    """From each draw's log likelihood for each observation, `(draws, observations)`."""
    rows = []
    for column in log_likelihood.T:
        column = np.ascontiguousarray(column)
        weights, k = smooth(-column)
        with np.errstate(divide="ignore"):
            left_out = logsumexp(np.log(weights / weights.sum()) + column)
        rows.append((left_out, k, logsumexp(column) - math.log(len(column))))
    pointwise, k, within = np.array(rows).T
    limit = pareto_threshold(len(log_likelihood))
    return LeaveOneOut(pointwise, k, float(np.sum(within - pointwise)), limit)
