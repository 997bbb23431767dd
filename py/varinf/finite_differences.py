"""Finite differences: the slope of a function from its values alone, to hold a gradient against."""

from typing import NamedTuple

import numpy as np

from varinf.arrays import Array, LogDensity

_SHARES = 0.25 ** np.arange(1, 20)


class Mismatch(NamedTuple):
    column: int
    slope: float
    """By finite differences."""


def first_mismatch(
    function: LogDensity, point: Array, claimed: Array, columns: Array, widths: Array, limit: float
) -> Mismatch | None:
    """The first of `columns` in which the gradient is wrong by more than the share `limit`.

    Args:
        function: `(n, dim) → (n,)`.
        point: Where to compare, `(dim,)`.
        claimed: The gradient there, `(dim,)`.
        columns: The entries to check.
        widths: About how far each entry can move before the slope changes, `(dim,)`.
        limit: The relative error to allow, beyond that of the differences themselves.
    """

    def slopes(entries: Array, shares: Array) -> tuple[Array, Array]:
        steps = shares * widths[entries]
        shifts = steps[:, None] * (entries[:, None] == np.arange(len(point)))
        above, below = np.reshape(function(np.vstack([point + shifts, point - shifts])), (2, -1))
        rounding = np.finfo(float).eps * (np.abs(above) + np.abs(below)) / steps
        return (above - below) / (2 * steps), rounding

    with np.errstate(all="ignore"):  # The longer steps may leave the function's domain.
        # One step clears most entries.
        quick, _ = slopes(columns, np.array(1e-3))
        for column in columns[~(np.abs(quick - claimed[columns]) <= limit * np.abs(quick))]:
            # A long step misses the curve and a short one drowns in rounding, so none suits every
            # scale. Take the steadiest, judged by two changes, since one can be zero by chance.
            ladder, rounding = slopes(np.full(len(_SHARES), column), _SHARES)
            change = np.abs(np.diff(ladder))
            errors = change[:-1] + change[1:] + rounding[2:]
            # In single precision, the values of the shortest steps do not differ at all.
            errors[2:][(ladder[4:] == 0) & (ladder[2] != 0)] = np.nan
            if not np.isfinite(errors).any():  # It has no slope here, so no gradient is right.
                return Mismatch(int(column), np.nan)
            best = int(np.nanargmin(errors))
            slope = ladder[best + 1]
            if not abs(claimed[column] - slope) <= limit * abs(slope) + 10 * errors[best]:
                return Mismatch(int(column), float(slope))
    return None
