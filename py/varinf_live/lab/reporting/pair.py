"""The chart of the two parameters that the sampler finds most correlated."""

import numpy as np

from varinf.arrays import Array
from varinf.fit import Fit
from varinf.message import Message
from varinf_live.charts import Axis, Chart, Dots, Line
from varinf_live.ellipse import ellipse
from varinf_live.lab.fitting.analysis import METHODS, Analysis

HOLDS_95 = 2.448
"""The radius, in sds, of the ellipse that holds 95% of a two-dimensional Gaussian."""


def pair_chart(analysis: Analysis) -> Chart:
    """The sampler's draws, under the outline that holds 95% of each fit."""
    mean_field, full_rank = analysis.comparisons.values()
    i, j = full_rank.most_correlated or (0, 0)
    names = analysis.design.names
    draws = full_rank.chains.draws[:, ::7, [i, j]].reshape(-1, 2).T
    narrow, tilted = (_outline(each.fit, [i, j]) for each in (mean_field, full_rank))
    points = np.hstack([draws, narrow, tilted])
    margin = 0.05 * np.ptp(points, axis=1)
    low, high = (points.min(axis=1) - margin).tolist(), (points.max(axis=1) + margin).tolist()
    description = Message(
        "{first} and {second} have correlation {sampled:z.3f} in the sampler's draws, "
        "{fitted:z.3f} in full-rank VI and 0 in mean-field VI. Each outline holds 95% of a fit.",
        first=names[i],
        second=names[j],
        sampled=float(full_rank.sampler_correlation[i, j]),
        fitted=float(full_rank.fit.q.correlation[i, j]),
    )
    shade = np.full(draws.shape[1], 0.4)
    marks = [
        Dots(draws[0], draws[1], colour="p", label=METHODS["nuts"], radius=2, shade=shade),
        Line(tilted[0], tilted[1], colour="third", label=METHODS["full-rank"], dashed=True),
        Line(narrow[0], narrow[1], colour="q", label=METHODS["mean-field"]),
    ]
    return Chart(
        description, Axis(names[i], low[0], high[0]), Axis(names[j], low[1], high[1]), marks
    )


def _outline(fit: Fit, pair: list[int]) -> Array:
    """The ellipse on the free scale, carried to the data's units, `(2, points)`."""
    # The jitter keeps the covariance positive definite when the correlation rounds to ±1.
    covariance = fit.q.covariance[np.ix_(pair, pair)] * (1 + 1e-12 * np.eye(2))
    curve = np.column_stack(ellipse(fit.q.mean[pair], covariance, HOLDS_95))
    points = np.tile(fit.q.mean, (len(curve), 1))
    points[:, pair] = curve
    return fit.model.constrain(points)[:, pair].T
