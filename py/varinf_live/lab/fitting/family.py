"""The kind of regression to propose, which must not be one that the data plainly contradict."""

import math

import numpy as np

from varinf.arrays import Array
from varinf.message import Message
from varinf.regression import Regression
from varinf.regression.likelihoods import peak
from varinf.regression.separation import separates_order
from varinf_live.lab.reading.categories import Column

FAMILIES = {
    "linear": Message("Linear"),
    "student-t": Message("Student t"),
    "logistic": Message("Logistic"),
    "ordinal": Message("Ordinal"),
    "poisson": Message("Poisson"),
    "negative-binomial": Message("Negative binomial"),
}


def suggested_family(outcome: Column, y: Array, x: Array) -> str:
    """By the outcome's values and, for counts, by how much they vary around a Poisson fit."""
    values = np.unique(y)
    if len(values) == 2:
        return "logistic"
    if outcome.levels is not None:
        return "ordinal"
    if not 0 <= values[0] <= 5 or np.any(values % 1):
        return "linear"
    spread, score = _dispersion(x, y)
    if spread > 1.2 and score > 2.5:
        return "negative-binomial"
    if spread < 0.8 and score < -2.5:
        is_scale = values[-1] - values[0] <= 10 and not separates_order(x, y)
        return "ordinal" if is_scale else "linear"
    return "poisson"


def _dispersion(x: Array, y: Array) -> tuple[float, float]:
    """The counts' variance around the fit over their mean, which is near 1 for a Poisson, and how
    many standard errors it is from that, by Wilson and Hilferty's cube root."""
    fit = Regression("poisson", x, y)
    theta = peak("poisson", fit.standard, y, fit.prior_mean, fit.prior_sd**-2)
    rate = np.exp(fit.standard @ theta)
    # A few large rates carry most of the evidence, and the fit follows those rows closely.
    root = np.linalg.qr(fit.standard * np.sqrt(rate)[:, None]).Q
    left = rate * (1 - np.sum(root**2, axis=1))
    spread = float(np.sum((y - rate) ** 2) / max(left.sum(), 1e-12))
    variance = 2 * (left @ rate) / (9 * max(left.sum(), 1e-12) ** 2) + 1e-12
    return spread, (spread ** (1 / 3) - 1 + variance) / math.sqrt(variance)
