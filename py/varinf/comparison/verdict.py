"""From evidence to plain words: what is wrong with a fit, and what no check can see."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from varinf.arrays import Array
from varinf.chains import SMALLEST_ESS, Chains
from varinf.densities import logsumexp
from varinf.fit import Fit
from varinf.importance import pareto_threshold
from varinf.message import Message
from varinf.output.table import number

# Among many parameters and thousands of draws, a sound sampler now and then has an R-hat just
# above 1.01 or a stray divergence. Up to these limits that is reported, but decides nothing.
TOLERATED_R_HAT = 1.02
TOLERATED_DIVERGENCES = 0.001

EVEN_WEIGHTS = 0.9  # Weights that are worth this share of their number count as nearly constant.

CAVEAT = Message(
    "These checks cannot see a mode that no start found, or a mistake in the model itself, which "
    "the fit and the sampler share."
)


@dataclass(frozen=True)
class Finding:
    """One thing that a comparison noticed.

    Attributes:
        kind: "unconverged", "mode", "sampler", "mean", "sd", "correlation", "shape", "tails"
            or "borderline".
        message: What it noticed, with the numbers.
        lesson: The name of the lesson that explains it.
        serious: Whether it is a reason not to trust the fit, or only a remark.
    """

    kind: str
    message: Message
    lesson: str
    serious: bool = True


def convergence_findings(fit: Fit) -> list[Finding]:
    """Did the optimiser finish?"""
    if fit.converged:
        return []
    message = Message("The fit did not converge. {reason}", reason=fit.reason)
    return [Finding("unconverged", message, "advi")]


def mode_findings(fit: Fit, other: Fit | None) -> list[Finding]:
    """Report `other`, a fit to a mode that `fit` misses, if one was found."""
    if other is None:
        return []
    column = int(np.argmax(np.abs(other.mean - fit.mean) / fit.sd))
    message = Message(
        "The posterior has more than one mode. From another start, {name} settles at {there} "
        "instead of {here}, and the ELBO changes by {change:+z.1f}.",
        name=fit.names[column],
        there=number(other.mean[column], other.sd[column]),
        here=number(fit.mean[column], fit.sd[column]),
        change=other.elbo - fit.elbo,
    )
    return [Finding("mode", message, "kl")]


def reliable(chains: Chains) -> bool:
    """Whether the sampler's draws are good enough to judge a fit by."""
    return bool(
        np.all(chains.r_hat <= TOLERATED_R_HAT)
        and np.all(chains.ess >= SMALLEST_ESS)
        and chains.divergences <= TOLERATED_DIVERGENCES * math.prod(chains.draws.shape[:2])
    )


def sampler_findings(chains: Chains) -> list[Finding]:
    """The sampler's own reasons for doubt, as one finding."""
    if not chains.problems:
        return []
    problems = paragraph(chains.problems)
    if reliable(chains):
        message = Message("The sampler is usable, with a slight doubt. {why}", why=problems)
        return [Finding("sampler", message, "mcmc", serious=False)]
    message = Message("The sampler cannot be trusted here. {why}", why=problems)
    return [Finding("sampler", message, "mcmc")]


def tail_findings(k: float, log_weights: Array, confirmed: bool) -> list[Finding]:
    """What Pareto k says. It is only a remark if a reliable sampler has `confirmed` the fit."""
    limit = pareto_threshold(len(log_weights))
    if k <= limit:
        return []
    # k measures the shape of the largest weights and not their size, so it is erratic when they
    # hardly vary, as they do when the fit is nearly exact.
    with np.errstate(invalid="ignore"):
        worth = np.exp(2 * logsumexp(log_weights) - logsumexp(2 * log_weights))
    if worth >= EVEN_WEIGHTS * len(log_weights):
        message = Message(
            "Pareto k is above {limit:.2g}, but the importance weights are nearly constant, so "
            "it says little here.",
            limit=limit,
        )
        return [Finding("tails", message, "mcmc", serious=False)]
    message = Message(
        "Pareto k is above {limit:.2g}: the fit's tails are too thin for rare events or for "
        "importance sampling.",
        limit=limit,
    )
    return [Finding("tails", message, "mcmc", serious=not confirmed)]


def headline(findings: Sequence[Finding]) -> Message:
    """The verdict in a sentence or two."""
    kinds = {finding.kind for finding in findings if finding.serious}
    if not kinds:
        return Message("The fit agrees with the sampler, and no start found another mode.")
    if kinds == {"sampler"}:
        return Message("The fit is unconfirmed, because there is nothing reliable to compare with.")
    return Message("Do not trust this fit.")


def paragraph(sentences: Sequence[Message]) -> Message:
    """One or more messages in a row, which can still be translated."""
    return reduce(lambda a, b: Message("{first} {second}", first=a, second=b), sentences)
