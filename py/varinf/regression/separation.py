"""Separation: a direction in which the likelihood rises for ever, so only the prior stops it.

It happens when some predictors tell the outcome without error, in all rows or in a group of them.
Without a prior, Newton's steps then settle into that very direction instead of shrinking to zero.
"""

import numpy as np

from varinf.arrays import Array
from varinf.fixed_draws import Survey
from varinf.regression import Regression
from varinf.regression.likelihoods import peak


def separating_predictors(regression: Regression) -> list[int]:
    """The columns of x that separate the outcome, alone or together. Usually there are none."""
    family, x, y = regression.family, regression.standard, regression.y
    if family == "linear":
        return []
    alone = [j for j, column in enumerate(x.T[1:]) if _separates_alone(family, column, y)]
    if alone:
        return alone
    found: list[int] = []

    def is_settled(here: Survey) -> bool:
        step = here.moved_mean(here.to_widths(here.mean_slope)) - here.q.mean
        change = x @ step
        largest = np.abs(change).max()
        # No row may get less likely. A positive count does if its rate moves either way at all.
        harm = np.where(y == 0, change, np.abs(change) if family == "poisson" else -change)
        if largest > 1e-4 and harm.max() < 1e-7 * largest:
            slopes = np.abs(step[1:])
            found.extend(np.flatnonzero(slopes > 0.01 * slopes.max(initial=0)).tolist())
        return bool(found)

    peak(family, x, y, regression.prior_mean, np.zeros(x.shape[1]), is_settled, tolerance=1e-9)
    return found


def separates_order(x: Array, y: Array) -> list[int]:
    """The columns of x along which an ordinal outcome never falls, or never rises."""

    def is_sorted(column: Array) -> bool:
        return bool(np.all(np.diff(y[np.lexsort([y, column])]) >= 0))

    return [j for j, column in enumerate(x.T) if is_sorted(column) or is_sorted(-column)]


def _separates_alone(family: str, column: Array, y: Array) -> bool:
    zeros, others = column[y == 0], column[y != 0]
    if not (zeros.size and others.size) or (family == "poisson" and np.ptp(others) > 0):
        return False
    return bool(zeros.max() <= others.min() or others.max() <= zeros.min())
