"""Whether the chosen columns can be fitted at all, and what the reader should be warned of."""

from collections.abc import Sequence

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf.regression import Regression
from varinf.regression.likelihoods import peak
from varinf.regression.separation import separating_predictors
from varinf_live.lab.limits import Refusal, listing

EXACT = 1e-7
"""A column counts as a sum of others if they leave less than this share of its spread."""
FARTHEST = 1e5
"""A predictor whose mean is more sds than this from 0 cannot be fitted without centring."""


def require_near_zero(x: Array, terms: Sequence[str]) -> None:
    """Refuse a column such as a time stamp, whose slope rounding would merge with the intercept."""
    for name, column in zip(terms, x.T, strict=True):
        if abs(column.mean()) > FARTHEST * column.std():
            raise Refusal(
                Message(
                    "{name} varies too little for its distance from 0 to be told from the "
                    "intercept. Centre the predictors (on the command line, --centre).",
                    name=name,
                )
            )


def require_independent(x: Array, terms: Sequence[str], y: Array | None, outcome: str) -> None:
    """Refuse a column of x that follows from those before it, or a y that follows from x."""
    table = np.column_stack([x] if y is None else [x, y])
    table -= table.mean(axis=0)
    table /= np.linalg.norm(table, axis=0)
    r = np.asarray(np.linalg.qr(table, mode="r"))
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


def cautions(regression: Regression, terms: Sequence[str]) -> list[Message]:
    """What is wrong with the model itself, which no comparison of methods would show."""
    if separating := separating_predictors(regression):
        return [
            Message(
                "Perfect separation: the outcome can be told without error from {names}, in some "
                "or all rows. The data put no limit on that effect, so its size comes from the "
                "prior. Leave the predictor out, merge rare categories, or choose the prior with "
                "care.",
                names=listing(terms[j] for j in separating),
            )
        ]
    if regression.family == "poisson" and (spread := _dispersion(regression)) > 2:
        return [
            Message(
                "The counts vary {spread:.1f} times as much as a Poisson model allows, so the "
                "intervals of all three methods are too narrow. Consider a linear regression.",
                spread=spread,
            )
        ]
    return []


def _dispersion(regression: Regression) -> float:
    """Pearson's statistic for each degree of freedom, which is near 1 for Poisson counts."""
    x, y = regression.standard, regression.y
    theta = peak("poisson", x, y, regression.prior_mean, regression.prior_sd**-2)
    rate = np.maximum(np.exp(x @ theta), 1e-12)
    return float(np.sum((y - rate) ** 2 / rate) / (len(y) - len(theta)))
