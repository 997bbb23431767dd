"""One call that sets a fit beside a sampler, and says in plain words whether to trust it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varinf.arrays import Array, Progress
from varinf.chains import Chains
from varinf.comparison.discrepancies import Differences, correlation, fit_correlation
from varinf.comparison.restarts import missed_mode
from varinf.comparison.verdict import (
    CAVEAT,
    Finding,
    convergence_findings,
    headline,
    missed_mass,
    mode_findings,
    sampler_findings,
    tail_findings,
)
from varinf.fit import Fit
from varinf.importance import pareto_k
from varinf.message import Message, paragraph
from varinf.output.progress import reporter
from varinf.output.table import Table, number
from varinf.sampler import nuts
from varinf.search.regions import require_few_dimensions


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """A fit beside a sampler. Printing it gives the table and the verdict.

    Everything is on the constrained scale, and each vector has shape `(len(names),)`.

    Attributes:
        fit: The approximation that was judged.
        chains: The sampler's draws. Pass them to `compare` again to judge another fit.
        fit_correlation: The fit's correlations, `(len(names), len(names))`.
        pareto_k: Of the importance weights of the fit's draws.
        findings: What was noticed, with the serious findings first.
        other_mode: A fit to a mode that `fit` misses, if another start found one.
        caveat: What the comparison cannot see.
    """

    fit: Fit
    chains: Chains
    fit_correlation: Array
    pareto_k: float
    findings: list[Finding]
    other_mode: Fit | None = None
    caveat: Message = CAVEAT

    @property
    def names(self) -> list[str]:
        """The parameters' names."""
        return self.fit.names

    @cached_property
    def sampler_correlation(self) -> Array:
        """The sampler's correlations, `(len(names), len(names))`."""
        return correlation(self.chains.draws)

    @property
    def mean_error(self) -> Array:
        """The fit's means less the sampler's, in the sampler's sds."""
        with np.errstate(all="ignore"):
            return (self.fit.mean - self.chains.mean) / self.chains.sd

    @property
    def sd_ratio(self) -> Array:
        """The fit's sds over the sampler's. Below 1, the fit is too sure."""
        with np.errstate(all="ignore"):
            return self.fit.sd / self.chains.sd

    @property
    def most_correlated(self) -> tuple[int, int] | None:
        """The columns of the sampler's most correlated pair, or `None` if there is one column."""
        if len(self.names) < 2:
            return None
        first, second = np.triu_indices(len(self.names), k=1)
        pair = np.argmax(np.abs(self.sampler_correlation[first, second]))
        return int(first[pair]), int(second[pair])

    @property
    def sampler_trusted(self) -> bool:
        """Whether the sampler's draws are good enough to judge by."""
        return not any(each.kind == "sampler" and each.serious for each in self.findings)

    @property
    def trusted(self) -> bool:
        """Whether no finding is serious."""
        return not any(finding.serious for finding in self.findings)

    @property
    def headline(self) -> Message:
        """The verdict without its reasons."""
        return headline(self.findings)

    @property
    def verdict(self) -> Message:
        """The headline, each finding and the caveat, as one paragraph."""
        return paragraph(self._sentences())

    def table(self) -> Table:
        """A row for each parameter, with the verdict below."""
        tail = f"Pareto k is {self.pareto_k:z.2f}."
        if self.pareto_k == -np.inf:
            tail = "The weights are level."
        return Table(
            {
                "": self.names,
                "VI mean": list(map(number, self.fit.mean, self.chains.sd)),
                "MCMC mean": list(map(number, self.chains.mean, self.chains.sd)),
                "VI sd": self.fit.sd,
                "MCMC sd": self.chains.sd,
                "error/sd": [f"{value:+z.2f}" for value in self.mean_error],
                "sd ratio": [f"{value:.2f}" for value in self.sd_ratio],
            },
            f"A {self.fit.family} fit beside the sampler. {tail}",
            self._sentences(),
        )

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()

    def _sentences(self) -> list[Message]:
        return [self.headline, *(finding.message for finding in self.findings), self.caveat]


def compare(
    fit: Fit,
    chains: Chains | None = None,
    seed: int = 0,
    progress: Progress | bool | None = None,
    *,
    draws: int = 20_000,
) -> Comparison:
    """Judge a fit against a sampler, against fits from other starts, and by its Pareto k.

    The fit is trusted if it converged, no other start finds a mode that it misses, the sampler is
    reliable, and the two agree. Agreement means within 0.1 sd in each mean and 15% in each sd,
    with like correlations and quantiles, after allowing for Monte Carlo error. A sampler that
    fails its own checks judges nothing, and the headline says that the result is unknown.

    Args:
        fit: From `advi` or `laplace`.
        chains: Draws for the same model. By default `nuts` makes them, and makes more if its
            noise leaves the verdict in doubt.
        seed: For the sampler, the other starts and the fit's draws.
        progress: `True` for a line on stderr, or a function of the stage and the fraction done.
        draws: How many draws from the fit give its correlations, its quantiles and Pareto k.

    Raises:
        ValueError: If the chains belong to other parameters, or there are too few draws.
        ModelError: If the sampler has to run and cannot, as when the posterior is flat.
    """
    if not isinstance(fit, Fit):
        raise TypeError(f"fit must come from advi or laplace, but is a {type(fit).__name__}.")
    if not isinstance(chains, Chains | None):
        raise TypeError(f"chains must be Chains or None, but is a {type(chains).__name__}.")
    if draws < 1000:
        raise ValueError(f"draws must be at least 1000, but is {draws}.")
    require_few_dimensions(min(fit.model.dim, len(fit.names)), "compare")
    report, near = reporter(progress), [fit.q.mean] if fit.converged else []
    with fit.model.recorded():
        if chains is not None:
            return _judged(fit, chains, seed, report, draws)
        chains = nuts(fit.model, seed, progress=report, near=near)
        first = _judged(fit, chains, seed, report, draws)
        if not (first.trusted and any(each.kind == "borderline" for each in first.findings)):
            return first
        # Rather than leave a close call to the seed, halve the sampler's noise.
        chains = nuts(fit.model, seed, draws=4 * chains.draws.shape[1], progress=report, near=near)
        return _judged(fit, chains, seed, report, draws)


def _judged(fit: Fit, chains: Chains, seed: int, report: Progress, draws: int) -> Comparison:
    if list(chains.names) != fit.names:
        raise ValueError(f"The fit is of {fit.names}, but the chains are of {list(chains.names)}.")

    other = None
    if fit.converged:
        free = chains.unconstrained
        ends = np.empty((0, fit.model.dim)) if free is None else free[:, -1]
        other = missed_mode(fit, ends, seed, report)
    report("weighing draws", 0)
    with np.errstate(all="ignore"):  # A failed fit may be wide enough to overflow.
        sample, log_weights = fit.sample(draws, seed), fit.log_weights(draws, seed)
    # Where the model has no finite density, a draw gets no weight, as it does in the sampler.
    log_weights = np.where(np.isfinite(log_weights), log_weights, -np.inf)
    k = pareto_k(log_weights)
    report("weighing draws", 1)

    doubts = (chains.reliable and missed_mass(fit, chains)) or sampler_findings(chains)
    findings = [*convergence_findings(fit), *mode_findings(fit, other), *doubts]
    if not any(doubt.serious for doubt in doubts):
        findings += Differences(fit, sample, chains).findings()
    findings += tail_findings(k, log_weights, confirmed=not any(f.serious for f in findings))
    findings.sort(key=lambda finding: not finding.serious)
    return Comparison(fit, chains, fit_correlation(fit, sample), k, findings, other)
