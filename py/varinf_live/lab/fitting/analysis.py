"""Runs the three methods in turn, so that each result can be shown as soon as it exists."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from varinf.arrays import Array, Progress
from varinf.automatic import advi
from varinf.chains import Chains
from varinf.comparison import Comparison, compare
from varinf.errors import ModelError
from varinf.fit import Fit
from varinf.message import Message
from varinf.sampler import nuts
from varinf_live.lab.design import Design
from varinf_live.lab.limits import Refusal

METHODS = {
    "mean-field": Message("Mean-field VI"),
    "full-rank": Message("Full-rank VI"),
    "nuts": Message("NUTS"),
}
VI_FAMILIES = ("mean-field", "full-rank")
CHECKING_DRAWS = 4000

Result = Fit | Chains


@dataclass(eq=False)
class Analysis:
    """The results so far, by method. `compared` is of the subsample if the design needs one, and
    only then does `all_rows` hold anything."""

    design: Design
    all_rows: dict[str, Result] = field(default_factory=dict)
    compared: dict[str, Result] = field(default_factory=dict)
    comparisons: dict[str, Comparison] = field(default_factory=dict)


def analyse(design: Design, progress: Callable[[Message, float], None]) -> Iterator[Analysis]:
    """Yield the one growing analysis after each fit, and last with its comparisons."""
    analysis, seed = Analysis(design), design.choices.seed

    def stage(name: Message, **parts: tuple[float, float]) -> Progress:
        """One bar for the library's stages, each of which has a start and a share in it."""

        def report(part: str, done: float) -> None:
            start, share = parts.get(part.replace("-", "_").replace(" ", "_"), (0, 1))
            progress(name, start + share * done)

        progress(name, 0)
        return report

    try:
        if design.subsampled:
            model = design.model()
            for family in VI_FAMILIES:
                report = stage(Message("{method} on all rows", method=METHODS[family]))
                analysis.all_rows[family] = advi(model, family, seed, progress=report)
                yield analysis
        model, fits = design.model(subsample=design.subsampled), {}
        for family in VI_FAMILIES:
            fits[family] = advi(model, family, seed, progress=stage(METHODS[family]))
            analysis.compared[family] = fits[family]
            yield analysis
        report = stage(METHODS["nuts"], warm_up=(0, 0.25), sampling=(0.25, 0.75))
        analysis.compared["nuts"] = chains = nuts(model, seed, progress=report)
        yield analysis
        for family, fit in fits.items():
            name = Message("Checking {method}", method=METHODS[family])
            report = stage(name, other_starts=(0, 0.5), weighing_draws=(0.5, 0.5))
            analysis.comparisons[family] = compare(fit, chains, seed, report, draws=CHECKING_DRAWS)
        yield analysis
    except (ModelError, np.linalg.LinAlgError) as error:
        raise Refusal(
            Message(
                "The fit broke down. Centre the predictors (on the command line, --centre), look "
                "for extreme values, or narrow the priors. The cause: {cause}",
                cause=str(error),
            )
        ) from error


def interval(result: Result) -> Array:
    """The ends of each parameter's central 95% interval, `(2, len(names))`."""
    if isinstance(result, Chains):
        return np.quantile(result.draws, [0.025, 0.975], axis=(0, 1))
    # Each parameter rises with its own free number, so it takes over that number's quantiles.
    return result.model.constrain(result.q.mean + np.array([[-1.959964], [1.959964]]) * result.q.sd)
