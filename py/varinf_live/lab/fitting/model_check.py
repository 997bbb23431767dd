"""Does the model suit the data? Each draw simulates a table, whose residuals stand beside the real.

A difference counts if nearly every draw shows it, and if it is large enough to matter. With many
rows, any model differs from the data a little.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf_live.lab.design import Design
from varinf_live.lab.fitting.influence import Flagged, flagged_rows
from varinf_live.lab.fitting.specification import Specification
from varinf_live.lab.limits import option

REPLICAS, MOST_ROWS, BINS = 200, 3000, 6
DOMINATES = 2  # sds
Statistic = Callable[[Array], Array]
"""From residuals `(draws, rows)` to a number for each draw."""


class Misfit(NamedTuple):
    """It is `serious` if it makes the estimates or their intervals wrong."""

    message: Message
    serious: bool


@dataclass(frozen=True, eq=False)
class ModelCheck:
    """The `observed` outcomes, their `replicas` `(draws, rows)`, and what is wrong."""

    observed: Array
    replicas: Array
    flagged: list[Flagged]
    misfits: list[Misfit]

    @property
    def fails(self) -> bool:
        return any(each.serious for each in self.misfits)


def check_model(
    design: Design, unknowns: Mapping[str, Array], tell: Callable[[float], None]
) -> ModelCheck:
    """From 1,000 draws of the model function's unknowns."""
    spec, seed = design.specification, design.choices.seed
    rows = spec.base.sampled_rows(MOST_ROWS, seed)
    model, few = spec.function_model(rows), {name: x[:REPLICAS] for name, x in unknowns.items()}
    drawn = model.source.predict(model.join(few, (REPLICAS,), "A draw"), seed, (), {})
    flagged = flagged_rows(spec, unknowns, tell)
    misfits = [Misfit(caution, True) for caution in design.cautions]
    expected, scale = drawn["expected"], 1.0
    if spec.family in ("poisson", "negative-binomial"):
        scale = np.sqrt(expected + (few.get("extra", np.zeros(1))[:, None] * expected) ** 2 + 0.01)
    pair = _Pair(*((y - expected) / scale for y in (spec.y[rows], drawn["y"])))
    spread = list(_spread(spec.family, pair))
    # Under too narrow a model, many a row seems to dominate.
    if not (spread and len(flagged) > 3):
        misfits += [_dominating(design, each) for each in flagged[:3] if each.moves > DOMINATES]
    misfits += [*spread, *_uneven(spec, pair, rows, expected.mean(axis=0))]
    misfits += _shape(spec.family, pair, spec.y[rows], drawn["y"])
    misfits += _curves(design, pair, rows)
    misfits.sort(key=lambda each: not each.serious)
    return ModelCheck(spec.y[rows], drawn["y"], flagged, misfits)


class _Pair(NamedTuple):
    real: Array
    simulated: Array

    def gap(self, statistic: Statistic, among_many: bool = False) -> float:
        """The real less the simulated, in the middle draw, or 0 unless 99% agree on its sign.

        One test `among_many` must also be four of the simulated values' sds out.
        """
        gaps = np.nan_to_num(statistic(self.real) - (simulated := statistic(self.simulated)))
        if among_many and abs(np.median(gaps)) < 4 * np.nanstd(simulated):
            return 0.0
        return float(np.median(gaps)) if max(np.mean(gaps > 0), np.mean(gaps < 0)) > 0.99 else 0.0


def _log_spread(residuals: Array) -> Array:
    return np.log(np.mean(residuals**2, axis=1)) / 2


def _moment(power: int) -> Statistic:
    return lambda r: np.mean((r / r.std(axis=1, keepdims=True)) ** power, axis=1)


def _dominating(design: Design, flagged: Flagged) -> Misfit:
    message = Message(
        "One row dominates the fit: {place}. Without it, {name} would move by {moves:.1f} sds or "
        "more. If it is a mistake or a subtotal, leave its line out{how}.",
        place=design.sheet.place(int(design.rows[flagged.row])),
        name=flagged.name,
        moves=flagged.moves,
        how=option("leave-out"),
    )
    return Misfit(message, True)


def _spread(family: str, pair: _Pair) -> Iterator[Misfit]:
    if family in ("poisson", "negative-binomial"):
        ratio = float(np.exp(2 * pair.gap(_log_spread)))
        if ratio > 1.4 and family == "poisson":
            message = Message(
                "The counts vary {ratio:.1f} times as much as the model allows, so the intervals "
                "are too narrow. Choose a negative binomial regression.",
                ratio=ratio,
            )
            yield Misfit(message, True)
        if ratio < 1 / 1.4:
            message = Message(
                "The outcome varies only {ratio:.2f} times as much as the model expects, so the "
                "intervals are too wide. Choose an ordinal or a linear regression.",
                ratio=ratio,
            )
            yield Misfit(message, True)


def _uneven(spec: Specification, pair: _Pair, rows: Array, expected: Array) -> Iterator[Misfit]:
    """Noise that differs between the ends of the predictions, or of one column of x."""
    if spec.base.family != "linear":
        return
    columns = zip(spec.terms.labels, spec.base.standard[rows, 1:].T, strict=True)
    roots = _Pair(
        *(np.sqrt(np.abs(each)) for each in pair)
    )  # One wild value then counts for little.
    for label, x in [(Message("the prediction"), expected), *columns]:
        low, high = np.quantile(x, [1 / 3, 2 / 3])
        lower, upper = (x <= low, x >= high) if low < high else (x == low, x != low)
        if min(lower.sum(), upper.sum()) < 10:
            continue

        def log_ratio(r: Array, lower: Array = lower, upper: Array = upper) -> Array:
            return 2 * np.log(r[:, upper].mean(axis=1) / r[:, lower].mean(axis=1))

        if abs(gap := roots.gap(log_ratio, among_many=True)) > np.log(1.8):
            message = Message(
                "The noise changes {ratio:.1f} times over along {name}, but the model holds it "
                "constant, so the intervals are wrong. Try the logarithm of the outcome, or a "
                "model for counts.",
                ratio=float(np.exp(abs(gap))),
                name=label,
            )
            yield Misfit(message, True)
            return


def _shape(family: str, pair: _Pair, y: Array, replicas: Array) -> Iterator[Misfit]:
    if family == "linear" and abs(pair.gap(_moment(3))) > 0.8:
        message = Message(
            "The residuals lean to one side, so predictions for single rows will be off. Look for "
            "extreme values, or try the logarithm of the outcome."
        )
        yield Misfit(message, False)
    elif family == "linear" and pair.gap(_moment(4)) > 2:
        message = Message(
            "There are more extreme values than a normal allows. A Student t regression would "
            "give them less weight."
        )
        yield Misfit(message, False)
    if family in ("poisson", "negative-binomial"):
        zeros = _Pair(y[None] == 0, replicas == 0).gap(lambda is_zero: is_zero.mean(axis=1))
        if abs(zeros) > 0.05:
            real = float(np.mean(y == 0))
            message = Message(
                "{real:.0%} of the outcomes are 0, where the model expects {expected:.0%}.",
                real=real,
                expected=real - zeros,
            )
            yield Misfit(message, False)


def _curves(design: Design, pair: _Pair, rows: Array) -> Iterator[Misfit]:
    """A predictor whose effect bends leaves residuals with different means along it."""
    spec, found = design.specification, {}
    for name in (name for name, span in design.spans.items() if isinstance(span, tuple)):
        [column] = spec.terms.columns_of([name])
        x = spec.base.standard[rows, 1 + column]
        _, bins = np.unique(
            np.searchsorted(np.quantile(x, np.arange(1, BINS) / BINS), x), return_inverse=True
        )
        members = 1.0 * (bins[:, None] == np.arange(bins.max() + 1))

        def explained(r: Array, members: Array = members) -> Array:
            return np.sum((r @ members) ** 2 / members.sum(axis=0), axis=1) / np.sum(r**2, axis=1)

        found[name] = pair.gap(explained, among_many=True)
    for name in sorted(found, key=lambda name: -found[name])[:3]:
        if found[name] > 0.03:
            message = Message(
                "The effect of {name} is not a straight line: a curve would explain {share:.0%} of "
                "what is left. Try its logarithm, or add its square as a column.",
                name=name,
                share=found[name],
            )
            yield Misfit(message, found[name] > 0.15)
