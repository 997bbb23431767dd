"""Whether the chosen columns can be fitted at all, and what the reader should be warned of."""

import math
from collections.abc import Iterable, Mapping, Sequence, Sized

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf.regression.likelihoods import triangle
from varinf.regression.separation import separates_order, separating_predictors
from varinf_live.lab.fitting.specification import Groups, Specification
from varinf_live.lab.limits import (
    MAX_COEFFICIENTS,
    MAX_GROUP_EFFECTS,
    MAX_GROUPED_ROWS,
    Refusal,
    listing,
    option,
)
from varinf_live.lab.reading.categories import Column

EXACT = 1e-7
"""A column counts as a sum of others if they leave less than this share of its spread."""
FARTHEST = 1e5
"""A predictor whose mean is more sds than this from 0 cannot be fitted without centring."""


def require_few(pieces: Mapping[str, Sized], interactions: Sequence[Sequence[str]]) -> None:
    """Counted before any product is made."""
    count = sum(map(len, pieces.values()))
    count += sum(math.prod(len(pieces[name]) for name in names) for names in interactions)
    if count > MAX_COEFFICIENTS:
        message = Message(
            "These predictors need {count} coefficients, over the limit of {limit}. Choose "
            "fewer predictors, or merge categories.",
            count=count,
            limit=MAX_COEFFICIENTS,
        )
        raise Refusal(message)


def require_few_groups(groups: Sequence[Groups], rows: int) -> None:
    if groups and rows > MAX_GROUPED_ROWS:
        message = Message(
            "A model with groups takes up to {limit:,} rows, and this has {rows:,}. Save the rows "
            "of fewer groups.",
            limit=MAX_GROUPED_ROWS,
            rows=rows,
        )
        raise Refusal(message)
    if (count := sum(each.count * (1 + len(each.columns)) for each in groups)) > MAX_GROUP_EFFECTS:
        message = Message(
            "The groups need {count:,} intercepts and slopes, over the limit of {limit:,}. Let "
            "fewer slopes vary.",
            count=count,
            limit=MAX_GROUP_EFFECTS,
        )
        raise Refusal(message)


def require_rows(rows: int, coefficients: int, columns: Iterable[Column]) -> None:
    for column in columns:
        if np.isnan(column.values).all():
            raise Refusal(Message("{name} has no values. Choose another column.", name=column.name))
    if rows < coefficients + 3:
        message = Message(
            "Too few rows have a value in every chosen column: {rows}, where this model needs "
            "at least {least}. Add rows, or choose fewer predictors.",
            rows=rows,
            least=coefficients + 3,
        )
        raise Refusal(message)


def require_near_zero(x: Array, terms: Sequence[str]) -> None:
    """Refuse a column such as a time stamp, whose slope rounding would merge with the intercept."""
    for name, column in zip(terms, x.T, strict=True):
        if abs(column.mean()) > FARTHEST * column.std():
            raise Refusal(
                Message(
                    "{name} varies too little for its distance from 0 to be told from the "
                    "intercept. Centre the predictors{how}.",
                    how=option("centre"),
                    name=name,
                )
            )


def require_independent(x: Array, terms: Sequence[str], y: Array | None, outcome: str) -> None:
    """Refuse a column of x that follows from those before it, or a y that follows from x."""
    parts = [x] if y is None else [x, y[:, None]]
    r = triangle(parts, np.concatenate([part.mean(axis=0) for part in parts]))
    r /= np.maximum(np.linalg.norm(r, axis=0), 1e-300)
    for j in np.flatnonzero(np.abs(np.diag(r)) < EXACT)[:1].tolist():
        weights = np.linalg.solve(r[:j, :j], r[:j, j])
        others = listing(terms[i] for i in np.flatnonzero(np.abs(weights) > 1e-5).tolist())
        if j == len(terms):
            message = Message(
                "The outcome {name} follows exactly from {others}, which leaves no noise to "
                "model. Leave out the predictor that repeats it.",
                name=outcome,
                others=others,
            )
        else:
            message = Message(
                "{name} duplicates, or follows exactly from, {others}, so their effects cannot be "
                "told apart. Leave one of them out.",
                name=terms[j],
                others=others,
            )
        raise Refusal(message)


def cautions(spec: Specification) -> list[Message]:
    """What is known to be wrong with the model before it is fitted."""
    terms, x = spec.terms.labels, spec.base.standard[:, 1:]
    if (
        separating := separates_order(x, spec.y)
        if spec.categories
        else separating_predictors(spec.base)
    ):
        return [
            Message(
                "Perfect separation: the outcome can be told without error from {names}, in some "
                "or all rows. The data put no limit on that effect, so its size comes from the "
                "prior. Leave the predictor out, merge rare categories, or choose the prior with "
                "care.",
                names=listing(terms[j] for j in separating),
            )
        ]
    return []
