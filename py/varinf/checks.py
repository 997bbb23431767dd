"""Checks for inference code. Each compares it with something that is known by another route.

A bug in variational inference seldom crashes: the optimiser converges to the wrong answer. Each
function here returns a `Check`, which prints what it found and is true only if it passed.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import fill

import numpy as np
from numpy.typing import ArrayLike

from varinf.arrays import Array, Gradient, LogDensity
from varinf.finite_differences import first_mismatch
from varinf.message import Message
from varinf.quadrature import quadrature

STANDARD_ERRORS = 4.5  # Gaussian noise strays this far about once in 150,000 tries.


@dataclass(frozen=True, repr=False)
class Check:
    """The outcome of a check. In a test, write `assert check, check.message`.

    Attributes:
        passed: Whether the code agreed with what is known.
        message: What was compared, with the numbers if they differ.
    """

    passed: bool
    message: Message

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return fill(f"{'PASS' if self else 'FAIL'}  {self.message}", 68, subsequent_indent=" " * 6)


def check_identity(
    elbo: Callable[[Array, Array], float], kl: Callable[[Array, Array], float], seed: int = 0
) -> Check:
    """ELBO + KL must equal the log evidence, for every q. Tries random models of 2 to 6 states.

    Args:
        elbo: `elbo(q, log_joint)`, from two arrays of shape `(K,)`.
        kl: `kl(q, posterior)`, from two arrays of probabilities of shape `(K,)`.
        seed: Chooses the models and each q.
    """
    rng = np.random.default_rng(seed)
    for states in range(2, 7):
        q, posterior = rng.dirichlet(np.ones(states), size=2)
        log_evidence = -rng.uniform(1, 5)
        total = float(elbo(q, np.log(posterior) + log_evidence) + kl(q, posterior))
        if not abs(total - log_evidence) < 1e-8:
            message = Message(
                "With {states} states, ELBO + KL is {total:.4f}, but the log evidence is "
                "{evidence:.4f}.",
                states=states,
                total=total,
                evidence=log_evidence,
            )
            return Check(False, message)
    return Check(True, Message("ELBO + KL equals the log evidence on five random models."))


def check_gradient(function: LogDensity, gradient: Gradient, points: ArrayLike) -> Check:
    """A gradient must match finite differences of its function, whatever the parameters' scale.

    Args:
        function: `(n, dim) → (n,)`. If it draws random numbers, hold them fixed.
        gradient: `(n, dim) → (n, dim)`.
        points: Where to compare, shape `(n, dim)` or `(dim,)`. Avoid 0 and 1, which hide mistakes.
    """
    points = np.atleast_2d(np.asarray(points, dtype=float))
    claimed = _shaped("The gradient", gradient(points), points.shape)
    values = _shaped("The function", function(points), points.shape[:1])
    if not np.isfinite(values).all():
        raise ValueError(f"The function is not finite at {points[~np.isfinite(values)][0]}.")
    for row, point in enumerate(points):
        columns, widths = np.arange(len(point)), 1 + np.abs(point)
        if wrong := first_mismatch(function, point, claimed[row], columns, widths, limit=1e-5):
            message = Message(
                "At point {row}, entry {index} of the gradient is {given:.5g}, but finite "
                "differences give {slope:.5g}.",
                row=row,
                index=wrong.column,
                given=float(claimed[row, wrong.column]),
                slope=wrong.slope,
            )
            return Check(False, message)
    return Check(True, Message("The gradient matches finite differences."))


def check_rising(trace: ArrayLike) -> Check:
    """Under coordinate ascent or EM the ELBO can never fall. This does not hold for noisy steps.

    Args:
        trace: The ELBO after each update, shape `(updates,)`.
    """
    trace = np.asarray(trace, dtype=float)
    if trace.ndim != 1 or len(trace) < 2:
        raise ValueError(f"trace must be a list of two or more ELBOs, but has shape {trace.shape}.")
    if not np.isfinite(trace).all():
        first = int(np.argmin(np.isfinite(trace)))
        return Check(False, Message("Entry {index} of the trace is not finite.", index=first))
    falls = trace[:-1] - trace[1:]
    beyond_rounding = falls > 1e-10 * (1 + np.abs(trace[1:]))
    if beyond_rounding.any():
        first = int(np.argmax(beyond_rounding))
        message = Message(
            "The ELBO falls by {fall:.3g} at entry {index} of the trace.",
            fall=float(falls[first]),
            index=first + 1,
        )
        return Check(False, message)
    return Check(True, Message("The ELBO never falls."))


def check_normalised(log_density: LogDensity, ranges: Sequence[tuple[float, float]]) -> Check:
    """A prior, a likelihood or a q must integrate to 1, also after a change of variables.

    Args:
        log_density: With all its constants, `(n, dim) → (n,)`, in one or two dimensions.
        ranges: A (low, high) pair for each dimension, wide enough to hold the mass.
    """
    log_total = quadrature(log_density, ranges).log_evidence
    if abs(log_total) < 1e-3:
        return Check(True, Message("The density integrates to 1."))
    with np.errstate(over="ignore"):
        total = float(np.exp(log_total))
    return Check(False, Message("The density integrates to {total:.4g}, not 1.", total=total))


def check_unbiased(estimates: ArrayLike, exact: ArrayLike) -> Check:
    """Many independent noisy estimates must average to the exact value, within their own noise.

    Args:
        estimates: At least 100 of them, along the first axis.
        exact: The value that each one estimates, of the shape of one estimate.
    """
    estimates, exact = np.asarray(estimates, dtype=float), np.asarray(exact, dtype=float)
    if estimates.ndim == 0 or estimates.shape[1:] != exact.shape or len(estimates) < 100:
        raise ValueError(
            f"There must be at least 100 estimates, each of shape {exact.shape}, but together "
            f"they have shape {estimates.shape}."
        )
    errors = estimates.std(axis=0, ddof=1) / math.sqrt(len(estimates))
    for average, error, value in np.broadcast(estimates.mean(axis=0), errors, exact):
        if not abs(average - value) <= STANDARD_ERRORS * error + 1e-9 * abs(value):
            message = Message(
                "The estimates average {average:.4g} ± {error:.2g}, but the exact value is "
                "{exact:.4g}.",
                average=float(average),
                error=float(error),
                exact=float(value),
            )
            return Check(False, message)
    return Check(True, Message("The estimates average to the exact value, within their noise."))


def check_moments(draws: ArrayLike, mean: float, sd: float) -> Check:
    """A library's draws must have the mean and sd that you meant to ask for.

    Args:
        draws: At least 100 independent draws of one quantity, shape `(S,)`.
        mean: The mean that they should have.
        sd: The standard deviation that they should have.
    """
    draws = np.asarray(draws, dtype=float)
    if check_unbiased(draws, mean) and check_unbiased((draws - mean) ** 2, sd**2):
        return Check(True, Message("The draws have the intended mean and sd."))
    message = Message(
        "The draws have mean {got_mean:.3g} and sd {got_sd:.3g}, but should have mean {mean:.3g} "
        "and sd {sd:.3g}.",
        got_mean=float(draws.mean()),
        got_sd=float(draws.std(ddof=1)),
        mean=mean,
        sd=sd,
    )
    return Check(False, message)


def check_agreement(means: ArrayLike, sds: ArrayLike, tolerance: float = 0.2) -> Check:
    """Fits from different seeds, starts or priors should tell the same story.

    Args:
        means: Each fit's means, shape `(fits, dim)`, such as `[fit.mean for fit in fits]`.
        sds: Each fit's standard deviations, of the same shape.
        tolerance: How far apart two means, or two sds, may be, in units of the smallest sd.
    """
    means, sds = np.asarray(means, dtype=float), np.asarray(sds, dtype=float)
    if means.shape != sds.shape or means.ndim not in (1, 2) or len(means) < 2:
        raise ValueError(
            "means and sds must both have shape (fits, dim), with two or more fits, but have "
            f"{means.shape} and {sds.shape}."
        )
    if not (np.isfinite(means) & np.isfinite(sds) & (sds > 0)).all():
        return Check(False, Message("A mean or an sd is not finite, or an sd is not positive."))
    gaps = np.maximum(np.ptp(means, axis=0), np.ptp(sds, axis=0)) / sds.min(axis=0)
    if gaps.max() <= tolerance:
        return Check(True, Message("The fits agree to within {limit:g} sd.", limit=tolerance))
    message = Message(
        "The fits differ by {gap:.1f} sd in parameter {index}.",
        gap=float(gaps.max()),
        index=int(gaps.argmax()),
    )
    return Check(False, message)


def _shaped(what: str, result: ArrayLike, shape: tuple[int, ...]) -> Array:
    result = np.asarray(result, dtype=float)
    if result.shape != shape:
        raise ValueError(f"{what} should return shape {shape}, but returned {result.shape}.")
    return result
