"""The lab's charts: VI beside the sampler, the data beside the model, and the effects."""

from collections.abc import Iterator

import numpy as np

from varinf.arrays import Array
from varinf.comparison import Comparison
from varinf.message import Message
from varinf.output.table import number
from varinf_live.charts import Area, Axis, Bars, Chart, Dots, Line, Mark
from varinf_live.ellipse import ellipse
from varinf_live.lab.fitting.analysis import METHODS, Analysis
from varinf_live.lab.fitting.model_check import ModelCheck
from varinf_live.lab.limits import shortened

HOLDS_95 = 2.448
"""The radius, in sds, of the ellipse that holds 95% of a two-dimensional Gaussian."""
MOST_TICKS = 8


def _axis(label: str, *values: Array) -> Axis:
    low, high = (
        float(end(np.concatenate([np.ravel(v) for v in values]))) for end in (np.min, np.max)
    )
    margin = 0.05 * (high - low) or 0.5
    return Axis(label, low - margin, high + margin)


def _named(label: str, names: list[str]) -> Axis:
    ticks = [(i, name if len(name) <= 14 else f"{name[:13]}…") for i, name in enumerate(names)][
        :: -(-len(names) // MOST_TICKS)
    ]
    return Axis(label, -0.6, len(names) - 0.4, ticks=ticks)


def pair_chart(analysis: Analysis) -> Chart:
    """For the most correlated pair, the sampler's draws under an outline for each fit."""
    widest, names = analysis.widest, analysis.design.names
    i, j = widest.most_correlated or (0, 0)
    draws = widest.chains.draws[..., [i, j]].reshape(-1, 2)
    x, y = draws[:: 1 + len(draws) // 600].T
    marks: list[Mark] = [Dots(x, y, colour="p", label=METHODS["nuts"], radius=2, shade=0.4)]
    for method, comparison in reversed(analysis.comparisons.items()):
        is_full = method == "full-rank"
        style = {"colour": "third" if is_full else "q", "label": METHODS[method]}
        marks.append(Line(*_outline(comparison, [i, j]), dashed=is_full, **style))  # type: ignore[arg-type]
    description = Message(
        "{first} and {second} have correlation {sampled:z.3f} in the sampler's draws. Each outline "
        "holds about 95% of a fit.",
        first=names[i],
        second=names[j],
        sampled=float(widest.sampler_correlation[i, j]),
    )
    xs, ys = zip(*((np.asarray(mark.x), np.asarray(mark.y)) for mark in marks), strict=True)
    return Chart(description, _axis(names[i], *xs), _axis(names[j], *ys), marks)


def _outline(comparison: Comparison, pair: list[int]) -> Array:
    # The jitter keeps the matrix positive definite when the correlation rounds to ±1.
    correlation = comparison.fit_correlation[np.ix_(pair, pair)] + 1e-9 * np.eye(2)
    curve = np.array(ellipse([0, 0], correlation, HOLDS_95))
    return comparison.fit.mean[pair, None] + comparison.fit.sd[pair, None] * curve


def predictive_chart(analysis: Analysis, check: ModelCheck) -> Chart:
    """A histogram of the outcome, with the range of each bar's height in the simulated tables."""
    spec, y, outcome = (
        analysis.design.specification,
        check.observed,
        analysis.design.choices.outcome,
    )
    low, high = np.quantile(check.replicas, [0.005, 0.995])
    low, high = (
        max(min(low, y.min()), y.min() - np.ptp(y)),
        min(max(high, y.max()), y.max() + np.ptp(y)),
    )
    edges = np.linspace(low, high, int(np.clip(len(y) ** 0.5, 6, 25)) + 1)
    if spec.family not in ("linear", "student-t"):
        width = np.ceil((high - low + 1) / 25)
        edges = np.arange(np.floor(low) - 0.5, high + width, width)
    middles, counts = (edges[1:] + edges[:-1]) / 2, np.histogram(y, edges)[0]
    simulated = [np.histogram(each, edges)[0] for each in check.replicas]
    least, middle, most = np.quantile(simulated, [0.025, 0.5, 0.975], axis=0)
    model = Message("simulated by the model")
    marks = [
        Bars(
            middles,
            counts,
            width=0.9 * (edges[1] - edges[0]),
            colour="muted",
            opacity=0.4,
            label=Message("your data"),
        ),
        _whiskers(middles, least, most, "first"),
        Dots(middles, middle, colour="first", radius=3, label=model),
    ]
    description = Message(
        "The bars count the rows at each value of {name}. Each line holds 95% of the counts in "
        "tables that the model simulates. Bars outside their line: {outside} of {bars}.",
        name=outcome,
        outside=int(np.sum((counts < least) | (counts > most))),
        bars=len(counts),
    )
    labels = list(spec.categories) or (["0", "1"] if spec.family == "logistic" else [])
    x_axis = _named(outcome, labels) if labels else _axis(outcome, edges)
    return Chart(
        description, x_axis, Axis(Message("rows"), 0, 1.05 * max(counts.max(), most.max())), marks
    )


def _whiskers(x: Array, low: Array, high: Array, colour: str) -> Line:
    gaps = np.full(len(x), np.nan)
    return Line(
        *(np.column_stack(each).ravel() for each in ([x, x, gaps], [low, high, gaps])),
        colour=colour,
    )


def effect_charts(analysis: Analysis) -> Iterator[Chart]:
    """The expected outcome along each predictor, with the others at their averages."""
    design = analysis.design
    outcome = design.choices.outcome
    y_label = {
        "logistic": Message("chance that {name} is 1", name=outcome),
        "ordinal": Message("mean rank of {name}, from 0", name=outcome),
    }.get(design.specification.family, Message("expected {name}", name=outcome))
    for name, span in design.spans.items():
        is_number = isinstance(span, tuple)
        grid = np.linspace(*span, 25) if isinstance(span, tuple) else np.array(list(span))
        marks: list[Mark] = []
        cases = _cases(analysis, name)
        bands = [_band(analysis, {name: grid, **held}, len(grid)) for _, held in cases]
        for k, ((label, _), (low, middle, high)) in enumerate(zip(cases, bands, strict=True)):
            colour = ("first", "second", "third", "fourth")[k]
            if is_number:
                marks += [
                    Area(grid, high, base=low, colour=colour),
                    Line(grid, middle, colour=colour, label=label),
                ]
            else:
                at = np.arange(len(grid)) + 0.15 * (k - (len(cases) - 1) / 2)
                marks += [
                    _whiskers(at, low, high, colour),
                    Dots(at, middle, colour=colour, label=label),
                ]
        description = Message(
            "Along {name}, {outcome} runs from {first} to {last}, with a 95% band.",
            name=name,
            outcome=y_label,
            first=number(bands[0][1, 0]),
            last=number(bands[0][1, -1]),
        )
        x_axis = _axis(name, grid) if isinstance(span, tuple) else _named(name, list(span.values()))
        yield Chart(description, x_axis, _axis(y_label, *bands), marks)


def _cases(analysis: Analysis, name: str) -> list[tuple[str, dict[str, float]]]:
    """A predictor in an interaction gets a curve for each of a few values of its first partner."""
    together = (names for names in analysis.design.choices.interactions if name in names)
    if (
        partner := next((other for names in together for other in names if other != name), None)
    ) is None:
        return [("", {})]
    span = analysis.design.spans[partner]
    values = {end: number(end) for end in span} if isinstance(span, tuple) else span
    return [(shortened(f"{partner}: {label}"), {partner: code}) for code, label in values.items()][
        :4
    ]


def _band(analysis: Analysis, given: dict, count: int) -> Array:
    """The expected outcome's 2.5%, 50% and 97.5% points, `(3, count)`, in a typical group."""
    spec = analysis.design.specification
    values = {
        name: np.broadcast_to(given.get(name, np.nan), count) for name in analysis.design.spans
    }
    model = spec.function_model(x=spec.terms.matrix(values, count))
    unknowns = {name: analysis.unknowns[name] for name in model.layout.blocks}
    z = model.join(unknowns, (len(next(iter(unknowns.values()))),), "A draw")
    return np.quantile(
        model.source.derived(z, ["expected"])["expected"], [0.025, 0.5, 0.975], axis=0
    )
