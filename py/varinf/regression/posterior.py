"""Linear, logistic and Poisson regression, with priors that follow the data's scale.

The priors are set on standardised coefficients θ: the linear predictor at the average row, and its
change for a typical step in each predictor. So a change of units changes no conclusion. The model's
parameters are the coefficients β in the data's own units, of which θ is a linear function.
"""

import math
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array
from varinf.constraints import Constraint
from varinf.densities import normal_log_density
from varinf.model import Model
from varinf.regression import likelihoods
from varinf.regression.likelihoods import log_constant, log_likelihood
from varinf.regression.rescaled import Rescaled, RescaledPositive

FAMILIES = ("linear", "logistic", "poisson")

Both = tuple[Array, dict[str, Array]]
"""A log density, and its gradient in each parameter."""


@dataclass(frozen=True)
class Priors:
    """Widths, in sds of the outcome (linear), log odds (logistic) or log rate (Poisson).

    Attributes:
        intercept: The normal prior's sd for the linear predictor at the average row.
        slope: The normal prior's sd for the effect of one sd of a predictor or, if it has only two
            values, of the step between them.
        noise: The exponential prior's mean for a linear regression's noise sd.
        group: The same for the sd among groups of an intercept, or of a slope as measured above.
    """

    intercept: float = 2.5
    slope: float = 2.5
    noise: float = 1.0
    group: float = 1.0

    def __post_init__(self) -> None:
        for name, width in vars(self).items():
            if not 0 < width < math.inf:
                raise ValueError(f"The {name} prior's width must be positive, but is {width!r}.")


class Regression:
    """A regression of y `(N,)` on x `(N, P)`, with an intercept. `model()` gives it to `advi`.

    Args:
        family: "linear", "logistic" (y is 0 or 1) or "poisson" (y is a count).
        x: The predictors, without a column of ones.
        y: The outcome.
        priors: By default, `Priors()`.

    Attributes:
        standard: A column of ones and the standardised predictors, `(N, P + 1)`.
        prior_mean: Of θ, `(P + 1,)`. The intercept's is the mean of y, 0, or the log of the mean.
        prior_sd: Of θ, `(P + 1,)`.
        x_mean: Each predictor's mean, `(P,)`.
        x_step: Each predictor's typical step, `(P,)`.
        noise_mean: The prior mean of the noise sd, in the units of y.
    """

    def __init__(
        self, family: str, x: ArrayLike, y: ArrayLike, priors: Priors | None = None
    ) -> None:
        x, y, priors = np.asarray(x, float), np.asarray(y, float), priors or Priors()
        _require_usable(family, x, y)
        self.family, self.y = family, y
        self.x_mean, self.x_step = x.mean(axis=0), np.array([_step(column) for column in x.T])
        self.standard = np.ones((len(y), x.shape[1] + 1))
        np.subtract(x, self.x_mean, out=self.standard[:, 1:])
        self.standard[:, 1:] /= self.x_step

        y_unit = y.std(ddof=1) if family == "linear" else 1.0
        self.prior_sd = y_unit * np.array([priors.intercept, *[priors.slope] * x.shape[1]])
        self.prior_mean, self.noise_mean = np.zeros(len(self.prior_sd)), y_unit * priors.noise
        if family != "logistic":
            self.prior_mean[0] = y.mean() if family == "linear" else np.log(y.mean())

    def sampled_rows(self, count: int, seed: int = 0) -> Array:
        """The indices of up to `count` rows, drawn at random."""
        return np.sort(np.random.default_rng(seed).permutation(len(self.y))[:count])

    def subsample(self, rows: int, seed: int = 0) -> Self:
        """The same regression, with the same priors, on this many rows drawn at random."""
        kept, smaller = self.sampled_rows(rows, seed), copy(self)
        smaller.standard, smaller.y = self.standard[kept], self.y[kept]
        return smaller

    def model(self, names: Sequence[str] | None = None, centre: bool = False) -> Model:
        """The posterior of the intercept, the P slopes and, if linear, the noise sd.

        Args:
            names: A label for each of those.
            centre: Whether the intercept is taken at the average row, and not where every
                predictor is 0. The posterior of the slopes is the same, but far less correlated
                with the intercept, which suits a mean-field fit.
        """
        to_theta = np.diag([1.0, *self.x_step])
        to_theta[0, 1:] = 0 if centre else self.x_mean
        build = self._linear if self.family == "linear" else self._generalised
        return build(to_theta, names)

    def _log_prior(self, to_theta: Array) -> float:
        """The log prior density of β at its peak, with the Jacobian of θ."""
        return normal_log_density(0.0, sd=self.prior_sd / np.diag(to_theta)).sum()

    def _generalised(self, to_theta: Array, names: Sequence[str] | None) -> Model:
        precision = self.prior_sd**-2
        constant = self._log_prior(to_theta) + log_constant(self.family, self.y)
        top = likelihoods.peak(self.family, self.standard, self.y, self.prior_mean, precision)
        curvature = likelihoods.curvature(self.family, self.standard, top) + np.diag(precision)
        both = partial(self._generalised_density, to_theta, constant)
        return _model(both, {"beta": _around(top, curvature, to_theta)}, names)

    def _generalised_density(self, to_theta: Array, constant: float, beta: Array) -> Both:
        theta, precision = beta @ to_theta.T, self.prior_sd**-2
        value, slope = log_likelihood(self.family, self.standard, self.y, theta)
        offset = theta - self.prior_mean
        value += constant - offset**2 @ precision / 2
        return value, {"beta": (slope - offset * precision) @ to_theta}

    def _linear(self, to_theta: Array, names: Sequence[str] | None) -> Model:
        rows, precision = len(self.y), self.prior_sd**-2
        # With [x y] = QR, |y − xθ| = |r_y − r_x θ|: a small triangle stands in for all the rows.
        centre = np.append(np.zeros(len(precision)), self.prior_mean[0])
        r = likelihoods.triangle([self.standard, self.y[:, None]], centre)
        r_x, r_y = r[:, :-1], r[:, -1]
        constant = self._log_prior(to_theta) - rows / 2 * math.log(2 * math.pi)
        constant -= math.log(self.noise_mean)
        noise = abs(r_y[-1]) / math.sqrt(rows) if rows > len(precision) else self.y.std()
        if noise < 1e-10 * self.y.std():
            raise ValueError("x gives y exactly, so the noise sd has no proper posterior.")
        curvature = r_x.T @ r_x / noise**2 + np.diag(precision)
        peak = self.prior_mean + np.linalg.lstsq(curvature, r_y @ r_x / noise**2)[0]
        sigma = RescaledPositive(noise, (2 * rows) ** -0.5)
        both = partial(self._linear_density, to_theta, constant, r_x, r_y)
        return _model(both, {"beta": _around(peak, curvature, to_theta), "sigma": sigma}, names)

    def _linear_density(
        self, to_theta: Array, constant: float, r_x: Array, r_y: Array, beta: Array, sigma: Array
    ) -> Both:
        rows, precision = len(self.y), self.prior_sd**-2
        offset = beta @ to_theta.T - self.prior_mean
        residual = (r_y - offset @ r_x.T) / sigma[:, None]
        squares = (residual**2).sum(axis=1)
        value = constant - rows * np.log(sigma) - squares / 2
        value -= offset**2 @ precision / 2 + sigma / self.noise_mean
        slope = residual @ r_x / sigma[:, None] - offset * precision
        by_sigma = (squares - rows) / sigma - 1 / self.noise_mean
        return value, {"beta": slope @ to_theta, "sigma": by_sigma}


def _model(
    both: Callable[..., Both], parameters: dict[str, Constraint], names: Sequence[str] | None
) -> Model:
    """Made of partial functions and not of closures, so that it and its fits can be pickled."""
    return Model(partial(_value, both), parameters=parameters, names=names, value_and_gradient=both)


def _value(both: Callable[..., Both], **values: Array) -> Array:
    return both(**values)[0]


def _around(peak: Array, curvature: Array, to_theta: Array) -> Rescaled:
    """Measure β from θ's `peak`, each entry in units of its sd when the others are held."""
    held_sd = np.sum(to_theta * (curvature @ to_theta), axis=0) ** -0.5
    return Rescaled(np.linalg.solve(to_theta, peak), held_sd)


def _step(column: Array) -> float:
    # A rare category has a tiny sd, which would give its effect an absurdly wide prior.
    low, high = column.min(), column.max()
    return high - low if np.all((column == low) | (column == high)) else column.std(ddof=1)


def _require_usable(family: str, x: Array, y: Array) -> None:
    if family not in FAMILIES:
        raise ValueError(f"family must be one of {FAMILIES}, but is {family!r}.")
    if x.ndim != 2 or y.shape != x.shape[:1] or len(y) < 2:
        raise ValueError(f"x must be (N, P) and y (N,), N ≥ 2, but are {x.shape} and {y.shape}.")
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise ValueError("x and y must be finite, but hold NaN or infinity.")
    if (constant := np.flatnonzero(np.ptp(x, axis=0) == 0)).size:
        raise ValueError(f"Column {constant[0]} of x is constant. The intercept is added for you.")
    if family == "logistic" and (wrong := y[(y != 0) & (y != 1)]).size:
        raise ValueError(f"A logistic outcome must be 0 or 1, but y holds {wrong[0]:g}.")
    if family == "poisson" and (wrong := y[(y < 0) | (y % 1 != 0)]).size:
        raise ValueError(f"A Poisson outcome must be a count, but y holds {wrong[0]:g}.")
    if (family == "linear" and np.ptp(y) == 0) or (family == "poisson" and not y.any()):
        raise ValueError(f"y is always {y[0]:g}, so it gives the priors no scale.")
