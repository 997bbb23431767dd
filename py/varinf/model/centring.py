"""Choosing how far to centre each member of a hierarchy.

For θ ~ N(μ, τ), the free number θ makes a funnel with τ when the data say little about θ, and
(θ − μ) / τ makes one when they say much. Suppose that they were one normal observation of θ. Then
θ given μ and τ would be normal too, and its standardised value would depend on neither. That is
the free number used here. Any such observation gives the same posterior, so a rough one will do.
"""

from typing import Any, NamedTuple

import autograd.numpy as anp
import numpy as np

from varinf.arrays import Array


class Pull(NamedTuple):
    """The data's log likelihood for θ, as `shift` θ − `precision` θ² / 2, for each entry."""

    shift: Array
    precision: Array

    @classmethod
    def measured(cls, theta: Array, slopes: Array) -> "Pull":
        """From that likelihood's slopes at draws `(n, ...)` with independent entries."""
        gaps = theta - theta.mean(axis=0)
        precision = np.nan_to_num(-np.mean(gaps * slopes, axis=0) / np.mean(gaps**2, axis=0))
        shift = np.nan_to_num(slopes.mean(axis=0) + precision * theta.mean(axis=0))
        return cls(np.where(precision > 0, shift, 0), np.maximum(precision, 0))

    def given(self, loc: Any, scale: Any) -> tuple[Any, Any]:
        """The mean and sd of θ, under a prior with this location and scale."""
        variance = scale**2
        shrinkage = 1 + self.precision * variance
        return (loc + self.shift * variance) / shrinkage, scale / anp.sqrt(shrinkage)
