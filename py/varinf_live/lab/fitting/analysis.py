"""Runs the three methods in turn, so that each result can be shown as soon as it exists."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array, Progress
from varinf.automatic import advi
from varinf.chains import Chains
from varinf.comparison import Comparison, compare
from varinf.errors import ModelError
from varinf.fit import Fit
from varinf.gaussian import Gaussian
from varinf.inference.long_run import sampled
from varinf.message import Message
from varinf.output.progress import Pace
from varinf.search.regions import MOST_DENSE
from varinf_live.lab.design import Design
from varinf_live.lab.fitting.many_rows import fit_near
from varinf_live.lab.fitting.model_check import ModelCheck, check_model
from varinf_live.lab.limits import SAMPLER_ROWS, Refusal, option

METHODS = {
    "mean-field": Message("Mean-field VI"),
    "full-rank": Message("Full-rank VI"),
    "nuts": Message("NUTS"),
}
CHECKING_DRAWS = 4000
MOST_FULL_RANK = 200
"""Above this many unknowns, groups' effects included, a full-rank fit is left out."""

Result = Fit | Chains


class Recommended(NamedTuple):
    """The set of estimates to take away. It is `confirmed` unless every method's checks failed."""

    method: str
    result: Result
    rows: int
    confirmed: bool


@dataclass(eq=False)
class Analysis:
    """The results so far, by method. `compared` is of the subsample if the design needs one, and
    only then does `all_rows` hold anything."""

    design: Design
    all_rows: dict[str, Result] = field(default_factory=dict)
    compared: dict[str, Result] = field(default_factory=dict)
    comparisons: dict[str, Comparison] = field(default_factory=dict)
    model_check: ModelCheck | None = None

    @property
    def widest(self) -> Comparison:
        """That of the richest family that was fitted."""
        return list(self.comparisons.values())[-1]

    @cached_property
    def recommended(self) -> Recommended:
        """The sampler's, unless it had only a subsample and that has confirmed full-rank VI."""
        rows, whole = len(self.design.rows), self.all_rows.get("full-rank")
        if isinstance(whole, Fit) and whole.converged and self.widest.trusted:
            return Recommended("full-rank", whole, rows, True)
        used = SAMPLER_ROWS if self.design.subsampled else rows
        return Recommended("nuts", self.widest.chains, used, self.widest.sampler_trusted)

    @cached_property
    def unknowns(self) -> dict[str, Array]:
        """1,000 draws of the model function's unknowns, from the recommended method."""
        result, rng = self.recommended.result, np.random.default_rng(self.design.choices.seed)
        if isinstance(result, Fit):
            return self.design.specification.unknowns(result.model, result.q.sample(1000, rng))
        model = self.widest.fit.model
        u = rng.permutation(np.reshape(result.unconstrained, (-1, model.dim)))[:1000]  # type: ignore[arg-type]
        return self.design.specification.unknowns(model, u)


def analyse(
    design: Design, progress: Callable[[Message, float], None] = lambda *_: None
) -> Iterator[Analysis]:
    """Yield the one growing analysis after each fit, and last with its verdicts."""
    try:
        with ExitStack() as recordings, np.errstate(all="ignore"):
            yield from _stages(Analysis(design), progress, recordings)
    except (ModelError, np.linalg.LinAlgError) as error:
        raise Refusal(
            Message(
                "The fit broke down. Centre the predictors{how}, look for extreme values, or "
                "narrow the priors. The cause: {cause}",
                how=option("centre"),
                cause=str(error),
            )
        ) from error


def _stages(
    analysis: Analysis, progress: Callable[[Message, float], None], recordings: ExitStack
) -> Iterator[Analysis]:
    design, seed = analysis.design, analysis.design.choices.seed

    def stage(name: Message, **parts: tuple[float, float]) -> Progress:
        """One bar for the library's stages, each of which has a start and a share in it."""

        def report(part: str, done: float) -> None:
            start, share = parts.get(part.replace(" ", "_"), (0, 1))
            progress(name, start + share * done)

        progress(name, 0)
        return report

    stage(METHODS["mean-field"])
    model = design.model(subsample=design.subsampled)
    recordings.enter_context(model.recorded())
    families = ["mean-field", "full-rank"][: 1 + (model.dim <= MOST_FULL_RANK)]
    if design.subsampled:
        whole = design.model()
        # A plain model is already measured from its peak, in units of its own sds.
        near = Gaussian(np.zeros(model.dim), np.ones(model.dim))
        if not design.specification.is_plain:
            q = advi(model, "mean-field", seed).q
            near = Gaussian(q.mean, q.scale * (SAMPLER_ROWS / len(design.rows)) ** 0.5)
        for family in families:
            report = stage(Message("{method} on all rows", method=METHODS[family]))
            analysis.all_rows[family] = fit = fit_near(whole, family, near, seed, report)
            near = Gaussian(fit.q.mean, fit.q.conditional_sd)
            yield analysis
    fits, start = {}, None
    for family in families:
        fit = advi(model, family, seed, start=start, progress=stage(METHODS[family]))
        fits[family] = analysis.compared[family] = fit
        start = fit.q.mean if fit.converged else None
        yield analysis

    pace = Pace(stage(METHODS["nuts"], Warming_up=(0, 0.15), Sampling=(0.15, 0.85)))
    home = Gaussian(fit.q.mean, fit.q.factor) if model.dim <= MOST_DENSE else fit.q
    chains = sampled(model, [home], np.random.default_rng(seed), pace, least=1000)
    analysis.compared["nuts"] = chains
    yield analysis
    for family, fit in fits.items():
        name = Message("Checking {method}", method=METHODS[family])
        report = stage(name, other_starts=(0, 0.5), weighing_draws=(0.5, 0.5))
        analysis.comparisons[family] = compare(fit, chains, seed, report, draws=CHECKING_DRAWS)
    report = stage(Message("Checking the model"))
    analysis.model_check = check_model(design, analysis.unknowns, lambda done: report("", done))
    yield analysis


def interval(result: Result) -> Array:
    """The ends of each reported number's central 95% interval, `(2, len(names))`."""
    if isinstance(result, Chains):
        return np.quantile(result.draws, [0.025, 0.975], axis=(0, 1))
    if result.model.tied.any():
        return np.quantile(result.sample(CHECKING_DRAWS), [0.025, 0.975], axis=0)
    # Each parameter rises with its own free number, so it takes over that number's quantiles.
    return result.model.constrain(result.q.mean + np.array([[-1.959964], [1.959964]]) * result.q.sd)
